//! Spin finds what spelunk finds: on exported Promela, and on the twins of our models in `tests/promela`.
//!
//! A twin shares no code with spelunk. In it each DVE transition is one indivisible step, so both have the same graph.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::support::{Run, Sandbox, files, repository};

/// Spin takes too long on more.
const MOST_STATES: u32 = 50_000;

/// Builds Spin's verifier for `model.pml`, and returns its report. Each of the three programs gets its flags.
fn verify(sandbox: &Sandbox, [spin, cc, pan]: [&str; 3]) -> String {
    let run = |program, flags: String| Run::of(sandbox.program(program).args(flags.split_whitespace())).exits(0);
    run("spin", format!("{spin} -a model.pml"));
    run("cc", format!("{cc} -DNOREDUCE -fwrapv -w pan.c -o pan"));
    run("./pan", format!("{pan} -n -m{} -w16", 4 * MOST_STATES)).stdout
}

/// The number that Spin's verifier prints in front of `label`.
fn figure(report: &str, label: &str) -> u64 {
    report.split_once(label).and_then(|(before, _)| before.split_whitespace().last()?.parse().ok()).expect(report)
}

/// The counts of a search that went on past every deadlock, in spelunk's terms.
fn counts(report: &str) -> Value {
    let errors = report.split_once("errors: ").and_then(|(_, after)| after.lines().next()?.parse::<u64>().ok());
    json!({
        "states": figure(report, "states, stored"),
        // Spin counts the arrival in the initial state as a transition.
        "transitions": figure(report, "transitions (=") - 1,
        "deadlocks": errors.expect(report),
    })
}

#[test]
#[ignore = "needs Spin"]
fn twins_have_the_same_counts() {
    let twins = files("tests/promela");
    assert!(!twins.is_empty());
    for twin in twins {
        let sandbox = Sandbox::with("model.pml", std::fs::read(&twin).unwrap());
        // Without these flags, Spin merges steps and forgets values that are not read again.
        let report = verify(&sandbox, ["-o1 -o2 -o3", "-DSAFETY", "-c0"]);
        let example = twin.file_stem().unwrap().display();
        sandbox.run(&format!("explore models/{example} --json")).exits(0).reports(counts(&report));
    }
}

fn dve_models() -> impl Iterator<Item = PathBuf> {
    let paths = [files("models"), files("dve/tests/models"), vec![repository("tests/fixtures/awkward.dve")]].concat();
    paths.into_iter().filter(|path| path.extension().is_some_and(|it| it == "dve" || it == "mdve"))
}

#[test]
#[ignore = "needs Spin"]
fn exported_promela_has_the_same_counts_faults_and_verdicts() {
    let mut compared = 0;
    for path in dve_models() {
        println!("{}", path.display());
        let text = std::fs::read_to_string(&path).unwrap();
        let sandbox = Sandbox::with("m.dve", &text);
        let model = if text.contains("// overflow: wrap") { "m.dve --overflow wrap" } else { "m.dve" };
        let run = |command, flags: &str| sandbox.run(&format!("{command} {model} {flags}"));
        let ours = run("explore", &format!("--json --backend interpret --max-states {MOST_STATES}"));
        let export = run("export", "--to promela -o model.pml");
        // The manual lists these as what Promela cannot express.
        if ours.code == Some(3) || export.stderr.contains("never claim") || text.contains("// fault: division") {
            continue;
        }
        export.exits(0);
        let promela = String::from_utf8(sandbox.read("model.pml")).unwrap();
        let finds = |flags, error: &str| verify(&sandbox, flags).contains(&format!("pan:1: {error}"));
        if ours.json()["stopped"] == "fault" {
            assert!(finds(["-DNO_ASSERTIONS", "-DSAFETY", "-E"], "assertion violated"));
        } else if promela.contains("\nnever {") {
            run("check", "--backend interpret").exits(finds(["", "", "-a"], "acceptance cycle").into());
        } else {
            ours.exits(0).reports(counts(&verify(&sandbox, ["-DNO_ASSERTIONS", "-DSAFETY", "-c0"])));
            if promela.contains("#ifndef NO_ASSERTIONS") {
                let violated = finds(["", "-DSAFETY", "-E"], "assertion violated");
                run("check", "--invariant true --backend interpret").exits(violated.into());
            }
        }
        compared += 1;
    }
    assert!(compared > 50, "only {compared} were compared");
}
