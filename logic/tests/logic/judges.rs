//! The translator before Spot, whose programs have to be on PATH. `--nocapture` shows the sizes.

use std::path::PathBuf;
use std::process::Command;

use spelunk_logic::hoa;
use spelunk_logic::random::Lasso;
use spelunk_logic::{Budget, Scope, parse_ltl};

use crate::{net, translate};

const FORMULAS: usize = 2000;

fn lines(command: &mut Command) -> Vec<String> {
    let output = command.output().unwrap_or_else(|error| panic!("{:?}: {error}", command.get_program()));
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap().lines().map(str::to_owned).collect()
}

fn random_formulas() -> Vec<String> {
    lines(Command::new("randltl").args(["4", "--seed=1", "--tree-size=15..20", &format!("-n{FORMULAS}")]))
}

fn spot(program: &str, options: &[&str], formulas: &[String]) -> Vec<String> {
    lines(Command::new(program).args(options).args(formulas.iter().flat_map(|formula| ["-f", formula])))
}

fn in_our_syntax(formulas: &[String]) -> Vec<String> {
    spot("ltlfilt", &["--spin", "--full-parentheses"], formulas).iter().map(|line| line.replace(" V ", " R ")).collect()
}

/// Cargo builds the examples beside the tests, unless it is asked for one test target alone.
fn translator() -> PathBuf {
    std::env::current_exe().unwrap().parent().unwrap().with_file_name("examples").join("ltl2hoa")
}

/// `ltlcross` checks each formula and its negation, and fails on any fault.
fn cross_check(quarter: usize) {
    let ours = format!("'{}' %s>%O", translator().display());
    let options = [
        "--quiet",
        "--fail-on-timeout",
        "--stop-on-error",
        "--states=50",
        "--reference=ltl2tgba --low --any %f>%O",
        &ours,
    ];
    spot("ltlcross", &options, random_formulas().chunks(FORMULAS / 4).nth(quarter).unwrap());
}

#[test]
#[ignore = "needs Spot"]
fn ltlcross_first_quarter() {
    cross_check(0);
}

#[test]
#[ignore = "needs Spot"]
fn ltlcross_second_quarter() {
    cross_check(1);
}

#[test]
#[ignore = "needs Spot"]
fn ltlcross_third_quarter() {
    cross_check(2);
}

#[test]
#[ignore = "needs Spot"]
fn ltlcross_fourth_quarter() {
    cross_check(3);
}

#[test]
#[ignore = "needs Spot"]
fn automata_are_nearly_as_small_as_those_of_spot() {
    let mut formulas = random_formulas();
    formulas.extend(spot("ltlfilt", &["--negate"], &formulas));
    let theirs = spot("ltl2tgba", &["--ba", "--small", "--high", "--stats=%s"], &formulas);
    let ratio = |(formula, theirs): (&String, &String)| {
        translate(formula).states().len() as f64 / theirs.parse::<f64>().unwrap()
    };
    let ratios: Vec<_> = in_our_syntax(&formulas).iter().zip(&theirs).map(ratio).collect();
    assert_eq!(ratios.len(), 2 * FORMULAS);
    let mean = (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp();
    let (smaller, larger) =
        (ratios.iter().filter(|&&ratio| ratio < 1.0).count(), ratios.iter().filter(|&&ratio| ratio > 1.0).count());
    let worst = ratios.iter().copied().fold(0.0, f64::max);
    println!("geometric mean {mean:.3}, {smaller} smaller, {larger} larger, at worst {worst:.1} times");
    assert!(mean <= 1.5);
}

#[test]
#[ignore = "needs Spot"]
fn automata_that_spot_writes_are_read() {
    let (formulas, model) = (&random_formulas()[..100], net("p0=0 p1=0 p2=0 p3=0"));
    for options in [&["--tgba"][..], &["--ba", "-Hi"], &["--gba", "--state-based-acceptance", "--complete", "-Hl"]] {
        let all = spot("ltl2tgba", options, formulas).join("\n");
        for (text, formula) in all.split_inclusive("--END--").zip(in_our_syntax(formulas)) {
            let (automaton, _) = hoa::read(text, &Scope::new(&model), Budget::default()).unwrap();
            // Naming the propositions first gives them the automaton's numbers.
            let names = automaton.atoms.iter().map(|atom| format!(" || {}", atom.text)).collect::<String>();
            let (formula, atoms) = parse_ltl(&format!("(true{names}) && ({formula})")).unwrap();
            for word in (0..30).map(|seed| Lasso::random(atoms.len(), seed)) {
                assert_eq!(word.is_accepted_by(&automaton.formula), word.satisfies(&formula), "{text}");
            }
        }
    }
}
