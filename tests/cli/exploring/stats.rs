//! `spelunk stats`, on models whose structure is known by arithmetic.

use serde_json::json;

use crate::support::{Sandbox, looping, net};

/// Eight bits, each of which can be set once: a cube whose edges all point up.
fn cube() -> String {
    let steps = Vec::from_iter((0..8).map(|bit| format!("guard b[{bit}] == 0; effect b[{bit}] = 1;")));
    looping("byte b[8];", &Vec::from_iter(steps.iter().map(String::as_str).chain(["guard false;"])))
}

#[test]
fn a_cube_has_binomial_levels() {
    let sandbox = Sandbox::with("cube.dve", cube());
    let run = sandbox.run("stats cube.dve --json").exits(0);
    let report = run.reports(json!({"states": 256, "transitions": 1024, "deadlocks": 1, "diamonds": 256 - 9})).json();
    assert_eq!(report["bfs"]["states_by_level"], json!({"width": 1, "counts": [1, 8, 28, 56, 70, 56, 28, 8, 1]}));
    let figures = ["/bfs/max_level", "/bfs/back_level_edges", "/degree/max_in", "/degree/out/2", "/scc/height"];
    assert_eq!(figures.map(|it| report.pointer(it).unwrap().clone()), [70, 0, 8, 28, 8]);
    assert_eq!((&report["dfs"]["max_stack"], &report["dfs"]["shortest_cycle"]), (&json!(9), &json!(null)));
    assert_eq!((&report["commands"][0]["edges"], &report["commands"][8]["edges"]), (&json!(128), &json!(0)));
    sandbox.run("stats cube.dve").exits(0).prints("States by level\n           70 │").prints("1 command never fired.");
}

#[test]
fn nothing_but_the_seed_changes_the_figures() {
    let sandbox = Sandbox::new();
    let figures = |flags: &str| {
        let report = sandbox.run(&format!("stats models/conveyor.pnml --json {flags}")).exits(0).json();
        ["bfs", "degree", "scc", "dfs", "commands", "walk"].map(|field| report[field].clone())
    };
    let (plain, seeded) = (figures("--threads 1 --backend interpret"), figures("--backend interpret --seed 1"));
    assert_eq!(figures("--threads 3 --backend native --disable invariants"), plain);
    assert!(seeded[..5] == plain[..5] && seeded[5] != plain[5]);
}

#[test]
fn a_single_state_has_statistics() {
    let sandbox = Sandbox::with("still.pnml", net(&[("p", 1)], &[], ""));
    let report = sandbox.run("stats still.pnml --json --html page.html").exits(0).json();
    assert_eq!((&report["scc"]["terminal"], &report["bfs"]["levels"]), (&json!(1), &json!(1)));
    assert!(!String::from_utf8(sandbox.read("page.html")).unwrap().contains("NaN"));
    assert!(!sandbox.run("stats still.pnml").exits(0).stdout.contains("NaN"));
}

#[test]
fn part_of_a_state_space_has_none() {
    let sandbox = Sandbox::with("fault.dve", looping("byte x;", &["effect x = x + 100;"]));
    sandbox.write("old", "");
    let cases = [
        ("fault.dve", 1, "fault"),
        ("models/overflowing-inbox.pnml", 3, "unbounded"),
        ("models/hanoi.dve --max-states 100", 3, "states"),
        ("models/philosophers.dve --memory 40M --backend interpret", 3, "memory"),
    ];
    for (arguments, exit, stopped) in cases {
        let run = sandbox.run(&format!("stats {arguments} --json --html old")).exits(exit).says("no page is written");
        run.reports(json!({"stopped": stopped, "complete": false, "bfs": null, "scc": null}));
    }
    assert_eq!(sandbox.read("old"), b"");
}

#[test]
fn the_page_stands_alone_and_names_stay_text() {
    let sandbox = Sandbox::with("<b>.net", "pl p (3)\ntr {<script>} p -> q\ntr back q -> p\n");
    sandbox.run("stats '<b>.net' --html page.html").exits(0);
    let page = String::from_utf8(sandbox.read("page.html")).unwrap();
    assert!(page.contains("<h1>State space of &lt;b&gt;.net</h1>") && page.contains(">&lt;script&gt;"));
    assert_eq!(page.matches("<figure").count(), 6);
    for outside in ["<script", "src=", "href=", "http", "@import"] {
        assert!(!page.contains(outside), "{outside}");
    }
}
