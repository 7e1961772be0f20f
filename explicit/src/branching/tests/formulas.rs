//! CTL.

use spelunk_ir::random::{self, Halt, MAX_STATES};
use spelunk_logic::ctl::{CtlOp, Quantifier};
use spelunk_runtime::Cutoff;

use super::*;

#[track_caller]
fn check(model: &Model, cases: &[(&str, &str)]) {
    let questions: Vec<_> = cases.iter().map(|(formula, _)| ctl(model, formula)).collect();
    for (finding, (formula, expected)) in findings(model, &questions).iter().zip(cases) {
        let found = match finding {
            Finding::Done(answer) => summary(model, answer),
            Finding::Stopped(Stop::Unbounded(_)) => "unbounded".into(),
            Finding::Stopped(Stop::Fault(report)) => {
                format!("{} after {}", report.fault, report.trace.as_ref().unwrap().steps.len())
            }
            Finding::Stopped(stop) => panic!("{stop:?}"),
        };
        assert_eq!(&found, expected, "{formula}");
    }
}

#[test]
fn atoms_are_read_in_the_right_state() {
    let cases = [("AX !(p==1)", "true"), ("EX p==1", "false"), ("AG q==0", "false [t]"), ("AG p==0", "false []")];
    check(&net("p=1; t: p -> q"), &cases);
    check(&net("p=3000000000"), &[("AG p>=1", "true")]);
    check(&net("z=5 p=1; t: p -> q"), &[("AG z==5", "true"), ("EF z==5 && EF q==1", "true [t]")]);
}

#[test]
fn formulas_do_not_disturb_each_other() {
    let mut cases = [("AG p==1", "false [t]"), ("EF p<p", "false"), ("EG p<=p", "true [t]")].repeat(5);
    cases.insert(7, ("AG p<=p", "true"));
    check(&net("p=1; t: p -> q"), &cases);
}

#[test]
fn a_path_ends_at_a_deadlock() {
    let cases = [
        ("EX true", "false"),
        ("AX false", "true"),
        ("EG p==1", "true []"),
        ("AF p==0", "false []"),
        ("A[p==1 U p==0]", "false []"),
        ("AG deadlock", "true"),
    ];
    check(&net("p=1"), &cases);
}

#[test]
fn a_path_goes_on_while_one_path_can() {
    let model = net("idle=1; ask: idle -> wait; spin: wait -> busy; back: busy -> wait; serve: wait -> done");
    let cases = [
        ("AG (wait==1 -> AF done==1)", "false [ask loop spin back]"),
        ("AG EF idle==1", "false [ask]"),
        ("EF (busy==1 && EX EX done==1)", "true [ask spin back serve]"),
        ("EF (EX busy==1 && EX done==1)", "true [ask]"),
        ("EF busy==1 && EF done==1", "true"),
        ("AF done==1 && AG busy==0 && AG wait==0", "false [ask]"),
        ("A[busy==0 U done==1]", "false [ask spin]"),
        ("EG busy==0", "true [ask serve]"),
    ];
    check(&model, &cases);
}

#[test]
fn a_faulting_atom_costs_only_its_formula() {
    let cases = [("EF 4/p==4", "division by zero after 2"), ("EF p==0", "true [t t]"), ("AG (p==0 || 4/p>1)", "true")];
    check(&net("p=2; t: p -> q"), &cases);
}

#[test]
fn a_pump_decides_what_it_can() {
    let cases = [
        ("AG q<3", "false [t t t]"),
        ("EX E[q<2 U q==2]", "true [t t]"),
        ("p==1 || AG EF q==0", "true []"),
        ("EG q>0", "false []"),
        ("AG p==1", "unbounded"),
        ("EF r==1", "unbounded"),
        ("AX q==1", "unbounded"),
    ];
    check(&net("p=1 s=0; t: p -> p q; u: s -> r"), &cases);
}

#[test]
fn a_graph_that_outgrows_its_widths_or_its_limits_gives_no_wrong_answer() {
    let model = Arc::new(net("a=40 c=40; s: a -> b; t: b -> d d d; u: c -> d"));
    check(&model, &[("AF d==160", "true"), ("AG d<=160", "true")]);
    let mut few = context(2);
    few.settings.max_states = Some(1000);
    let findings = decide(&model, &[ctl(&model, "AF d==160"), Question::Sound], &few).unwrap();
    assert_eq!(findings[0], Finding::Stopped(Stop::Cutoff(Cutoff::States)));
    assert!(matches!(&findings[1], Finding::Done(answer) if !answer.holds));
}

/// Whether `path`, read as a run, shows the value of the outermost operator. Over plain atoms there must be such a path.
fn shows(model: &Model, kripke: &Kripke, formula: &Ctl, value: bool, path: Option<&Path>) -> bool {
    let operator = match formula {
        Ctl::Not(operand) => return shows(model, kripke, operand, !value, path),
        Ctl::Temporal(operator) => &**operator,
        _ => return path.is_none_or(|path| !visited(model, kripke, path).is_empty()),
    };
    let (CtlOp::Next(paths, f) | CtlOp::Finally(paths, f) | CtlOp::Globally(paths, f) | CtlOp::Until(paths, _, f)) =
        operator;
    let is_simple = matches!(f, Ctl::Atom(_));
    if (*paths == Quantifier::Exists) != value {
        return true;
    }
    let Some(path) = path else { return !is_simple };
    let (states, f) = (visited(model, kripke, path), kripke.ctl_states(f));
    let is_maximal = path.loop_from.is_some() || kripke.successors[states[path.steps.len()]].is_empty();
    let first = states.iter().position(|&state| f[state] == value);
    let always = is_maximal && states.iter().all(|&state| f[state] == value);
    match (operator, value) {
        (CtlOp::Next(..), _) => states.len() > 1 && f[states[1]] == value,
        (CtlOp::Finally(..), true) | (CtlOp::Globally(..), false) => {
            first == distance(kripke, |state| f[state] == value)
        }
        (CtlOp::Finally(..) | CtlOp::Globally(..), _) => always,
        (CtlOp::Until(_, before, _), _) => {
            let before = kripke.ctl_states(before);
            let end = states.iter().find(|&&state| f[state] || !before[state]);
            end.map_or(always && !value, |&end| f[end] == value)
        }
    }
}

#[test]
fn random_verdicts_are_those_of_the_naive_checker() {
    let (mut verdicts, mut lassos) = ([0; 2], 0);
    for seed in 0..160 {
        let model = Model { property: None, ..[random::net, random::program][seed as usize % 2](seed) };
        let texts: Vec<_> = (0..12)
            .map(|offset| spelunk_logic::random::ctl(&model, 12 * seed + offset, 1 + offset as usize / 2))
            .collect();
        let questions: Vec<_> = texts.iter().map(|text| ctl(&model, text)).collect();
        let mut kripke = match Kripke::new(&model, &Default::default(), MAX_STATES) {
            Ok(kripke) => kripke,
            Err(Halt::TooManyStates) => continue,
            Err(Halt::Fault(_)) => {
                let finding = &decide(&Arc::new(model), &questions, &context(7)).unwrap()[0];
                assert!(matches!(finding, Finding::Stopped(Stop::Fault(_))), "seed {seed}");
                continue;
            }
        };
        let semantics = Semantics::new(&model);
        for ((answer, question), text) in answers(&model, &questions).iter().zip(&questions).zip(&texts) {
            let Question::Ctl(Temporal { formula, atoms }) = question else { unreachable!() };
            let letter = |state| atoms.iter().map(|atom| semantics.evaluate(&atom.expr, state) != Ok(0)).collect();
            kripke.letters = kripke.states.iter().map(letter).collect();
            assert_eq!(answer.holds, kripke.satisfies_ctl(formula), "seed {seed}: {text}");
            let path = answer.path.as_ref();
            assert!(shows(&model, &kripke, formula, answer.holds, path), "seed {seed}: {text}: {path:?}");
            verdicts[usize::from(answer.holds)] += 1;
            lassos += usize::from(path.is_some_and(|path| path.loop_from.is_some()));
        }
    }
    spelunk_ir::floor!(verdicts.iter().all(|&count| count > 300) && lassos > 30, "{verdicts:?} {lassos}");
}

#[test]
fn ltl_on_the_graph_agrees_with_the_naive_checker() {
    let mut verdicts = [0, 0];
    for seed in 0..200 {
        let model = if seed % 2 == 0 { spelunk_ir::random::net(seed) } else { spelunk_ir::random::program(seed) };
        let model = Model { property: None, ..model };
        if Semantics::new(&model).explore(200).is_err() {
            continue;
        }
        let read = |number| Scope::new(&model).ltl(&spelunk_logic::random::ltl(&model, 8 * seed + number, 5)).unwrap();
        let formulas = Vec::from_iter((0..8).map(|number| read(number).value));
        let questions = Vec::from_iter(formulas.iter().cloned().map(Question::Ltl));
        for (ltl, answer) in formulas.iter().zip(answers(&model, &questions)) {
            let holds = Kripke::new(&model, &ltl.atoms, 200).unwrap().satisfies_ltl(&ltl.formula);
            assert_eq!(answer.holds, holds, "seed {seed}: {ltl:?}");
            verdicts[usize::from(holds)] += 1;
        }
    }
    spelunk_ir::floor!(verdicts.iter().all(|&count| count > 100), "{verdicts:?}");
}
