//! `spelunk portal`, on the examples and on a made-up campaign.

mod campaign;
mod judges;

use std::collections::BTreeSet;
use std::fs;

use serde_json::{Value, json};

use crate::support::{Run, Sandbox, looping, repository};

/// Writes the folder `site`, without a wait for rustc.
fn build(sandbox: &Sandbox, inputs: &str) -> Run {
    sandbox.run(&format!("portal {inputs} -o site --backend interpret"))
}

fn page(sandbox: &Sandbox, name: &str) -> String {
    String::from_utf8(sandbox.read(&format!("site/{name}"))).unwrap()
}

/// The text of each row of a page's tables, with `|` after each cell.
fn rows(page: &str) -> Vec<String> {
    let row = |line: &str| {
        String::from_iter(line.replace("</td>", "|").split('<').filter_map(|it| Some(it.split_once('>')?.1)))
    };
    page.lines().filter(|line| line.starts_with("<tr>")).map(row).collect()
}

#[track_caller]
fn assert_has_row(page: &str, start: &str) {
    assert!(rows(page).iter().any(|row| row.starts_with(start)), "no {start:?} in {:#?}", rows(page));
}

fn index(sandbox: &Sandbox) -> Value {
    serde_json::from_slice(&sandbox.read("site/index.json")).unwrap()
}

/// One field of every instance in the index.
fn column(sandbox: &Sandbox, field: &str) -> Value {
    let index = index(sandbox);
    let instances = index["models"].as_array().unwrap().iter().flat_map(|it| it["instances"].as_array().unwrap());
    instances.map(|it| it[field].clone()).collect()
}

fn listing(sandbox: &Sandbox) -> BTreeSet<String> {
    fs::read_dir(sandbox.path("site")).unwrap().map(|it| it.unwrap().file_name().into_string().unwrap()).collect()
}

#[test]
fn the_index_is_as_in_version_1() {
    let sandbox =
        Sandbox::with("c.dve", format!("// Counts.\n{}", looping("byte x;", &["guard x < 9; effect x = x + 1;"])));
    build(&sandbox, "c.dve --title Counters").exits(0).prints("1 model, 1 instance and 0 runs on 3 pages");
    let fixture: Value =
        serde_json::from_slice(&fs::read(repository("tests/fixtures/portal.v1.json")).unwrap()).unwrap();
    assert_eq!(index(&sandbox), fixture);
}

#[test]
fn a_description_gives_instances_and_their_verdicts() {
    let sandbox = Sandbox::new();
    build(&sandbox, "models/filter_lock.xml models/filter_lock.mdve").exits(0).prints("1 model, 3 instances");
    let page = page(&sandbox, "model-filter-lock.html");
    assert_has_row(&page, "filter_lock.2|774|1,884|0|");
    assert_has_row(&page, "filter_lock.2|✓ holds|unreachable|");
    assert_has_row(&page, "filter_lock.3|✓ holds|reachable|");
    for part in [
        "<p>Peterson&#39;s filter lock for N processes",
        "reach 1: Two are inside",
        "process P0 and 1 other",
        "default(N, 3)",
    ] {
        assert!(page.contains(part), "{part}");
    }
}

#[test]
fn a_file_of_properties_belongs_to_the_models_that_are_named_like_it() {
    let sandbox = Sandbox::with("a_x.net", "pl p (2)\ntr t p -> q\n");
    sandbox.write("a_y.net", "pl r (1)\n");
    sandbox.write("a_z.net", "pl r (1)\n");
    sandbox.write("a.properties", "bound most: q\nreach full: q == 3\ndeadlock-free\n");
    sandbox.write("a_z.properties", "invariant wrong: nowhere\n");
    let run = build(&sandbox, "a_x.net a_y.net a_z.net").exits(0).says("a_z.properties:1");
    assert!(!run.to_string().contains("a.properties"), "{run}");
    let fitting = page(&sandbox, "model-a-x.html");
    assert_has_row(&fitting, "bound most|maximum 2|q|");
    assert_has_row(&fitting, "reach full|unreachable|q == 3|");
    assert_eq!(rows(&fitting).iter().filter(|row| row.starts_with("deadlock-free")).count(), 1);
    assert!(fitting.contains("The properties of a.properties are among these."));
    assert!(page(&sandbox, "model-a-z.html").contains("a_z.properties are left out, since it has a mistake."));
    for other in ["model-a-y.html", "model-a-z.html"] {
        assert_has_row(&page(&sandbox, other), "safe|yes|");
    }
}

#[test]
fn what_cannot_be_measured_is_listed_with_the_reason() {
    let sandbox = Sandbox::new();
    fs::create_dir_all(sandbox.path("all/deep")).unwrap();
    sandbox.write("all/a10.net", "pl p (1)\ntr t p -> q\n");
    sandbox.write("all/a9.net", "tr t -> p\n");
    sandbox.write("all/broken.dve", "process {");
    sandbox.write("all/deep/fault.dve", looping("byte x;", &["effect x = x + 100;"]));
    sandbox.write("all/deep/large.dve", looping("byte x;", &["effect x = (x + 1) % 200;"]));
    sandbox.write("all/large.net", "pl p (1)\ntr t p -> p\n");
    sandbox.write("all/notes.txt", "no model");
    build(&sandbox, "all --max-states 100").exits(0).says("warning: broken: it cannot be read");
    assert_eq!(column(&sandbox, "name"), json!(["a9", "a10", "broken", "fault", "large", "large in all/large.net"]));
    assert_eq!(column(&sandbox, "states"), json!(["+inf", 2, null, null, 200, 1]));
    let properties = column(&sandbox, "properties");
    assert_eq!(
        (&properties[1], &properties[3]),
        (&json!(["deadlock", "safe", "sound", "acyclic"]), &json!(["faulty"]))
    );
    assert!(page(&sandbox, "model-large.html").contains("since it has more than 100 states"));
    build(&sandbox, "all --time-limit 0").exits(0).says("6 instances went unmeasured");
}

#[test]
fn the_report_has_the_scores_and_every_run() {
    let sandbox = Sandbox::new();
    campaign::write(&sandbox, 12, 2);
    build(&sandbox, "results.db").exits(0).prints("1 model, 12 instances and 192 runs on 17 pages");
    // On all 24 lines, `quick` is right and gets both bonuses. `liar` is wrong about every third deadlock.
    let report = page(&sandbox, "report.html");
    assert_has_row(&report, &format!("quick|{}||100.0 %|36|0|0|24|24|", 12 * (10 + 2 + 16) + 24 * 4));
    // Only two tools agree on its last lie, so that one does not count against its reliability: 32 of 35, and 8 of 11.
    assert_has_row(&report, &format!("liar|{}||91.4 %|32|4|", 12 * (10 + 2) + 8 * 16));
    assert_has_row(&report, "ReachabilityDeadlock|100.0 %|100.0 %|72.7 %|100.0 %|");
    assert_has_row(
        &report,
        "count-N=3|ReachabilityDeadlock|TRUE from &lt;i&gt;steady, quick, slow; FALSE from liar|TRUE|",
    );
    assert_has_row(
        &page(&sandbox, "examination-reachabilitydeadlock.html"),
        "count-N=12|120 ms|240 ms|timeout|1 wrong|",
    );
    assert_eq!(page(&sandbox, "instance-count-n-5.html").matches("class=\"course\"").count(), 16);
    // The results stand in for a model that has gone.
    fs::remove_file(sandbox.path("count.dve")).unwrap();
    build(&sandbox, "results.db").exits(0).says("its file is not there").says("7 other instances");
    assert_eq!(
        (&column(&sandbox, "states")[11], &column(&sandbox, "properties")[11]),
        (&json!(13), &json!(["deadlock"]))
    );
}

#[test]
fn a_long_search_is_split_into_its_parts() {
    let sandbox = Sandbox::new();
    build(&sandbox, "models/conveyor.pnml models/peterson.dve").exits(0);
    let models = &index(&sandbox)["models"];
    let (split, none) = (&models[0]["split"], &models[1]["split"]);
    assert_eq!((&split["states"], &split["native"], none), (&json!(10_626), &json!(false), &Value::Null));
    assert!((split["shares"].as_array().unwrap().iter().filter_map(Value::as_f64).sum::<f64>() - 1.0).abs() < 1e-9);
    assert_has_row(&page(&sandbox, "report.html"), "conveyor||");
}

#[test]
fn names_stay_text_and_get_pages_of_their_own() {
    let sandbox = Sandbox::with("<b>.net", "# <script>\npl {<script>} (1)\ntr {\"><script>} {<script>} -> q\n");
    sandbox.write("[B].net", "pl p");
    build(&sandbox, "'<b>.net' '[B].net' --title '<script>'").exits(0);
    assert_eq!(column(&sandbox, "page"), json!(["model-b.html", "model-b_2.html"]));
    for name in listing(&sandbox).iter().filter(|name| name.ends_with(".html")) {
        assert_eq!(page(&sandbox, name).matches("<script").count(), 1, "{name}");
    }
}

#[test]
fn only_a_portal_s_own_files_are_replaced() {
    let sandbox = Sandbox::with("a.net", "pl p");
    sandbox.write("b.net", "pl p");
    build(&sandbox, "a.net").exits(0);
    sandbox.write("site/model-mine.html", "kept");
    build(&sandbox, "b.net").exits(0);
    let expected =
        ["index.html", "index.json", "model-b.html", "model-mine.html", "portal.css", "portal.js", "report.html"];
    assert_eq!(Vec::from_iter(listing(&sandbox)), expected);
    sandbox.run("portal a.net -o .").refuses("it has other files");
    sandbox.run("portal a.net -o b.net").refuses("cannot write b.net");
}

#[test]
fn bad_input_writes_nothing() {
    let sandbox = Sandbox::with("bad.net", "tr ->");
    sandbox.write("other.db", b"SQLite format 3\0 and no more");
    fs::create_dir(sandbox.path("empty")).unwrap();
    build(&sandbox, "absent").refuses("no such file");
    build(&sandbox, "models/suite.toml").refuses("which `spelunk bench` writes");
    build(&sandbox, "empty").refuses("it has no models");
    build(&sandbox, "bad.net").refuses("bad.net:1");
    build(&sandbox, "other.db").refuses("other.db: ");
    build(&sandbox, "other.db other.db").refuses("one file of results");
    assert!(!sandbox.path("site").exists());
}

/// Prints how long a portal of this size takes. Run it with `--ignored --nocapture` on an idle machine.
#[test]
#[ignore = "a measurement"]
fn a_large_portal() {
    let sandbox = Sandbox::new();
    campaign::write(&sandbox, 2000, 7);
    let started = std::time::Instant::now();
    let run = sandbox.run("portal results.db -o site").exits(0).prints("2,000 instances and 112,000 runs");
    println!("{run}\n{:.1?}", started.elapsed());
}
