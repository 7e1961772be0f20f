//! Random formulas can be answered, and not at a glance.

use super::rows;
use crate::support::Sandbox;

#[test]
fn mcc_reads_the_xml_and_check_the_text() {
    let sandbox = Sandbox::new();
    sandbox.write("model.pnml", sandbox.read("models/coloured-philosophers.pnml"));
    for examination in ["ReachabilityCardinality", "CTLFireability", "LTLCardinality"] {
        let generate = format!("formulas model.pnml --examination {examination} --count 5 --seed 7");
        sandbox.run(&format!("{generate} -o {examination}.xml")).exits(0);
        sandbox.run(&format!("{generate} -o text")).exits(0);
        let results = &sandbox.run("check model.pnml --properties text --json --backend interpret").json()["results"];
        let mcc = sandbox.run(&format!("mcc --examination {examination} --backend interpret")).exits(0);
        assert_eq!((mcc.stdout.lines().count(), rows(results, "name").len()), (5, 5));
        let line = |row: &str| format!("FORMULA {} ", row.replace(" true", " TRUE").replace(" false", " FALSE"));
        rows(results, "name holds").iter().fold(mcc, |mcc, row| mcc.prints(&line(row)));
    }
}

#[test]
fn a_shorter_search_decides_none() {
    let sandbox = Sandbox::new();
    sandbox.run("formulas models/conveyor.pnml --examination ReachabilityFireability -o text").exits(0);
    let check = "check models/conveyor.pnml --properties text --json --only search --threads 1 --max-states 50";
    assert_eq!(rows(&sandbox.run(check).json()["results"], "holds"), ["null"; 16]);
}

#[test]
fn what_has_no_formulas_says_so() {
    let sandbox = Sandbox::with("still.net", "pl p (1)");
    sandbox.run("formulas models/bank.dve --examination UpperBounds").refuses("this model is none");
    sandbox.run("formulas still.net --examination Liveness").refuses("always asks the same");
    sandbox.run("formulas still.net --examination CTLFireability").refuses("no transitions");
    sandbox.run("formulas still.net --examination UpperBounds").exits(0).says("only 1 of 16");
    sandbox.run("formulas still.net --examination CTLCardinality -o f.xml").exits(3).says("a short search decides");
    assert!(!sandbox.path("f.xml").exists());
    sandbox.write("s.toml", "examinations = ['CTLCardinality', 'OneSafe']\n[[models]]\nfiles = 'still.net'");
    sandbox.run("bench s.toml").exits(0).says("still, CTLCardinality is left out").prints("1 run\n");
}
