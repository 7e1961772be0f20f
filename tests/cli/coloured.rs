//! Coloured nets from end to end.

use serde_json::Value;

use crate::support::{Sandbox, repository};

fn counts(sandbox: &Sandbox, model: &str) -> [Value; 5] {
    let report = sandbox.run(&format!("explore {model} --json --backend interpret")).exits(0).json();
    let fields = ["states", "transitions", "deadlocks", "max_token_in_place", "max_token_per_marking"];
    assert!(fields.iter().all(|field| report[field].is_u64()), "{report}");
    fields.map(|field| report[field].clone())
}

#[test]
fn an_exported_unfolding_has_the_counts_of_its_coloured_net() {
    let sandbox = Sandbox::new();
    for name in ["coloured-philosophers", "replicated-database", "swap-sort"] {
        let model = format!("models/{name}.pnml");
        sandbox.run(&format!("export {model} --to pnml -o unfolded.pnml")).exits(0);
        assert!(!String::from_utf8(sandbox.read("unfolded.pnml")).unwrap().contains("hlinscription"));
        assert_eq!(counts(&sandbox, "unfolded.pnml"), counts(&sandbox, &model), "{name}");
    }
}

#[test]
fn a_folded_net_has_the_verdicts_of_its_unfolding() {
    let sandbox = Sandbox::new();
    let claims = "--ltl 'G F Eat >= 1' --ltl 'G F (Eat >= 1 or deadlock)' --ltl 'F deadlock' --ctl 'AG EF deadlock' \
                  --ctl 'AG EF Eat >= 1' --live --quasi-live --reversible";
    for flags in ["", "--fair", "--disable sharing --shortest", "--threads 4"] {
        let verdicts = |folding: &str| {
            let line = format!("check models/coloured-philosophers.pnml {claims} --json {flags} {folding}");
            let report = sandbox.run(&line).exits(1).json();
            Vec::from_iter(report["results"].as_array().unwrap().iter().map(|it| it["holds"].as_bool()))
        };
        let folded = verdicts("--disable unfolding");
        assert_eq!(folded[..3], [false, true, false].map(Some), "{flags}");
        assert_eq!(folded, verdicts(""), "{flags}");
    }
}

#[test]
fn an_ill_typed_term_is_refused_with_its_arc_and_its_line() {
    let text = std::fs::read_to_string(repository("models/replicated-database.pnml")).unwrap();
    let term = "<dotconstant/></structure></hlinscription>";
    let line = 1 + text.lines().position(|line| line.contains(term)).unwrap();
    let damaged = text.replacen(term, &term.replace("dotconstant", "variable refvariable='s'"), 1);
    let run = Sandbox::with("net.pnml", damaged).run("explore net.pnml");
    run.refuses(&format!(r#"line {line}: arc "a1": expected a term of the sort dot, found one of the sort "Site""#));
}
