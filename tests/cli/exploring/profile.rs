//! `spelunk profile`.

use std::collections::HashSet;

use serde_json::{Value, json};

use crate::support::{Run, Sandbox, repository};

/// Ten states. `x` goes up in nine of them and back to 0 in five, and the last command is never enabled.
const COUNTER: &str = "byte x;
process P { state s; init s; trans
    s -> s { guard x < 9; effect x = x + 1; },
    s -> s { guard x >= 5; effect x = 0; },
    s -> s { guard x * x == 2; };
}
system async;";

/// 2^`count` states, in each of which every one of `count` independent commands is enabled.
fn toggles(count: usize) -> String {
    let toggle = |number| format!("process P{number} {{ state a, b; init a; trans a -> b {{}}, b -> a {{}}; }}\n");
    (0..count).map(toggle).collect::<String>() + "system async;"
}

fn column(rows: &Value, field: &str) -> Vec<Value> {
    rows.as_array().unwrap().iter().map(|row| row[field].clone()).collect()
}

fn total(rows: &Value, field: &str) -> u64 {
    column(rows, field).iter().map(|it| it.as_u64().unwrap()).sum()
}

#[test]
fn shares_add_up_however_a_run_ends() {
    let sandbox = Sandbox::with("still.dve", "process P { state s; init s; } system async;");
    sandbox
        .write("fault.dve", "byte x; process P { state s; init s; trans s -> s { effect x = 1 / x; }; } system async;");
    for (arguments, code, stopped) in [
        ("models/hanoi.dve --threads 3", 0, None),
        ("still.dve", 0, None),
        ("fault.dve --compare", 1, Some("fault")),
        ("models/hanoi.dve --max-states 100", 3, Some("states")),
        ("models/hanoi.dve --store hash", 3, Some("lossy")),
        ("models/hanoi.dve --time-limit 0 --compare", 3, Some("time")),
        ("models/overflowing-inbox.pnml --compare", 3, Some("unbounded")),
    ] {
        let line = format!("profile {arguments} --backend interpret --html page.html");
        let report = sandbox.run(&format!("{line} --json")).exits(code).reports(json!({"stopped": stopped})).json();
        let shares = report["share"].as_object().unwrap().values();
        let phases = report["phases"].as_object().unwrap().values().map(|phase| &phase["share"]);
        assert_eq!(shares.map(|it| it.as_f64().unwrap()).sum::<f64>(), 1.0, "{line}");
        assert_eq!(phases.map(|it| it.as_f64().unwrap()).sum::<f64>(), 1.0, "{line}");
        let shown = sandbox.run(&line).exits(code).stdout + &String::from_utf8(sandbox.read("page.html")).unwrap();
        assert!(!shown.contains("NaN") && !shown.contains("inf"), "{shown}");
    }
}

#[test]
fn commands_are_counted_by_line() {
    let sandbox = Sandbox::with("counter.dve", COUNTER);
    let report = sandbox.run("profile counter.dve --json").reports(json!({"commands_estimated": false})).json();
    assert_eq!(column(&report["commands"], "line"), [3, 4, 5]);
    assert_eq!(column(&report["commands"], "fired"), [9, 5, 0]);
    assert_eq!(column(&report["commands"], "new"), [9, 0, 0]);
    sandbox.run("profile counter.dve").exits(0).prints("P: s -> s (line 4)").prints("1 command never fired");
}

#[test]
fn a_large_search_is_sampled_unless_exact_counts_are_asked_for() {
    let (sandbox, edges) = (Sandbox::with("toggles.dve", toggles(19)), 19 << 19);
    let run = |flags: &str| sandbox.run(&format!("profile toggles.dve --backend interpret --threads 2 {flags}"));
    let sampled = run("--json").reports(json!({"commands_estimated": true})).json();
    assert!(total(&sampled["commands"], "fired").abs_diff(edges) < edges / 100);
    assert_eq!(total(&sampled["commands"], "new"), (1 << 19) - 1);
    let exact = run("--json --exact-counts").reports(json!({"commands_estimated": false})).json();
    assert_eq!(column(&exact["commands"], "fired"), [1 << 18; 38]);
    run("--max-states 9999").prints("~ is an estimate").prints("--all-commands lists 28 more");
    assert_eq!(run("--max-states 9999 --all-commands").stdout.matches("(line ").count(), 38);
}

#[test]
fn comparing_covers_back_ends_stores_and_optimisations() {
    let report = Sandbox::with("counter.dve", COUNTER).run("profile counter.dve --compare --json").exits(0).json();
    let rows = &report["compare"]["rows"];
    let row = |name: &str| rows.as_array().unwrap().iter().find(|row| row["name"] == name).expect(name);
    assert_eq!((&row("default")["backend"], &row("default")["ratio"]), (&json!("native"), &json!(1.0)));
    assert_eq!(row("--backend interpret")["backend"], "interpret");
    assert_eq!(row("--store bitstate")["stopped"], "lossy");
    assert_eq!(row("--disable packing")["state_bits"], 8);
    assert_eq!(row("--disable sieve,index")["against"]["name"], "--disable sieve");
    assert!(column(rows, "states").iter().all(|states| states == 10));
    assert_eq!(report["compare"]["agree"], true);
}

#[test]
fn comparing_without_rustc_interprets() {
    let sandbox = Sandbox::with("counter.dve", COUNTER);
    let run = Run::of(sandbox.command("profile counter.dve --compare --json").env("RUSTC", sandbox.path("absent")));
    let report = run.exits(0).says("comparing on the interpreter").json();
    let backends = column(&report["compare"]["rows"], "backend");
    assert!(backends.len() > 5 && backends.iter().all(|backend| backend == "interpret"), "{backends:?}");
}

#[test]
fn only_the_switches_that_apply_have_a_row_and_a_line() {
    let sandbox = Sandbox::with("counter.dve", COUNTER);
    sandbox.write("wide.dve", toggles(50));
    for (arguments, present, absent) in [
        ("counter.dve", "packing recent grouping bitmap", "unfolding invariants units numbering skipping sharing"),
        ("counter.dve --store hash", "prefetch quotient", "recent grouping bitmap"),
        ("wide.dve --max-states 500", "numbering skipping", "bitmap"),
        ("wide.dve --max-states 500 --store exact --disable skipping", "grouping", "numbering skipping"),
        ("models/coloured-philosophers.pnml", "unfolding invariants", "sharing"),
    ] {
        let text =
            sandbox.run(&format!("profile {arguments} --backend interpret --repeats 1")).prints("A ratio is").stdout;
        let section = |title: &str| text.split("\n\n").find(|section| section.starts_with(title)).expect(title);
        for section in ["Comparison", "Optimisations"].map(section) {
            assert!(present.split(' ').all(|name| section.contains(name)), "{arguments}: {section}");
            assert!(!absent.split(' ').any(|name| section.contains(&format!(" {name} "))), "{arguments}: {section}");
        }
    }
}

#[test]
fn rows_and_repeats_can_be_chosen() {
    let rows = "--row '--store  compact --threads 2' --row default --row '--disable unfolding'";
    let line =
        format!("profile models/coloured-philosophers.pnml --backend interpret --threads 1 {rows} --repeats 7 --json");
    let report = Sandbox::new().run(&line).exits(0).json();
    let rows = &report["compare"]["rows"];
    assert_eq!(column(rows, "name"), ["default", "--store compact --threads 2", "--disable unfolding"]);
    assert_eq!(column(rows, "repeats"), [7; 3]);
    assert_eq!(column(rows, "threads"), [1, 2, 1]);
    assert_eq!(rows[1]["store"], "compact");
    assert_ne!(rows[2]["state_bits"], rows[0]["state_bits"], "a folded net has no invariants");
    for spread in [column(rows, "wall_seconds"), column(rows, "cpu_seconds")].concat() {
        let seconds = ["least", "median", "most"].map(|name| spread[name].as_f64().unwrap());
        assert!(seconds.is_sorted() && seconds[2] > 0.0, "{spread}");
    }
}

#[test]
fn mistakes_in_rows_are_refused() {
    let sandbox = Sandbox::with("counter.dve", COUNTER);
    for (flags, message) in [
        ("--row compact", "A row takes --threads"),
        ("--row '--disable walk'", "invalid value 'walk'"),
        ("--row '--threads 0'", "a number from 1 to"),
        ("--row '--hashes 2'", "in the row `--hashes 2`: only the store `bitstate`"),
        ("--repeats 0", "--repeats"),
        ("--csv --json", "cannot be used with"),
        ("--csv --processes 2", "not possible on several processes"),
    ] {
        sandbox.run(&format!("profile counter.dve {flags}")).refuses(message);
    }
}

#[test]
fn csv_records_the_setup_and_text_stays_text() {
    let sandbox = Sandbox::with("=a,b.dve", format!("const byte N = 1; {COUNTER}"));
    let line = "profile =a,b.dve -D N=3 --backend interpret --threads 1 --row '--order dfs' --repeats 2 --csv";
    let csv = sandbox.run(line).exits(0).stdout;
    let [headings, default, other] = Vec::from_iter(csv.lines())[..] else { panic!("{csv}") };
    assert!(headings.starts_with("model,parameters,row,repeats,wall_median,"), "{csv}");
    assert!(default.starts_with("\"'=a,b.dve\",N=3,default,2,") && other.contains(",'--order dfs,2,"), "{csv}");
    assert!(default.contains(",1.0,10,14,0,,1,interpret,exact,4,"), "{csv}");
    assert!(default.contains(",'-D N=3 --threads 1 --backend interpret --store auto --order bfs "), "{csv}");
    assert!(default.contains(concat!("M,", env!("CARGO_PKG_VERSION"), ",")), "{csv}");
}

#[test]
fn the_serial_share_and_the_bare_probe_are_shown_where_they_are_measured() {
    let sandbox = Sandbox::with("toggles.dve", toggles(12));
    let run = |flags: &str| sandbox.run(&format!("profile toggles.dve --backend interpret --disable bitmap {flags}"));
    for threads in [1, 3] {
        let report = run(&format!("--threads {threads} --json")).exits(0).json();
        let [share, most] = ["share", "most_speedup"].map(|name| report["serial"][name].as_f64().unwrap());
        assert!(0.0 < share && share < 1.0 && (share * most - 1.0).abs() < 1e-9, "{}", report["serial"]);
        assert!(["ns_per_probe", "ns_per_bare_probe"].iter().all(|name| report["storage"][name].is_f64()));
    }
    run("--threads 1").prints("times as fast as 1 thread.").prints("ns per bare probe").prints("Measured with");
    run("--processes 2 --json").reports(json!({"serial": null}));
}

#[test]
fn the_page_stands_alone_and_names_stay_text() {
    let net = r#"<pnml><net id="n" type="http://www.pnml.org/version-2009/grammar/ptnet"><page id="g">
        <place id="p"><initialMarking><text>1</text></initialMarking></place><transition id="&lt;script&gt;"/>
        <arc id="a" source="p" target="&lt;script&gt;"/></page></net></pnml>"#;
    let sandbox = Sandbox::with("<b>&.pnml", net);
    sandbox.run("profile '<b>&.pnml' --html page.html").exits(0).prints("<script>");
    let page = String::from_utf8(sandbox.read("page.html")).unwrap();
    assert!(page.contains("<h1>Profile of &lt;b&gt;&amp;.pnml</h1>") && page.contains("<td>&lt;script&gt;"));
    assert_eq!(page.matches("<figure").count(), 4);
    for outside in ["<script", "src=", "href=", "http", "@import"] {
        assert!(!page.contains(outside), "{outside}");
    }
}

/// The bits in a state and the states of a dump, read as the manual describes it.
fn read_dump(bytes: &[u8]) -> (usize, Vec<&[u8]>) {
    let number = |place: usize| u32::from_le_bytes(bytes[8 + 4 * place..][..4].try_into().unwrap()) as usize;
    let [version, words, bits, middle] = [0, 1, 2, 3].map(number);
    assert_eq!((&bytes[..8], version, (bytes.len() - 24) % (8 * words)), (&b"spelunkS"[..], 1, 0));
    assert!(bits.max(middle) <= 64 * words);
    (bits, bytes[24..].chunks(8 * words).collect())
}

#[test]
fn a_dump_is_as_in_version_1() {
    let fixture = std::fs::read(repository("tests/fixtures/counter.v1.dump")).unwrap();
    let (bits, states) = read_dump(&fixture);
    let values = Vec::from_iter(states.iter().map(|&state| u64::from_le_bytes(state.try_into().unwrap())));
    assert_eq!((bits, values), (4, vec![0, 1, 2, 3, 4, 5, 6, 0, 7, 0, 8, 0, 9, 0, 0]));
    let sandbox = Sandbox::with("counter.dve", COUNTER);
    sandbox.run("profile counter.dve --threads 1 --dump states").exits(0);
    assert_eq!(read_dump(&sandbox.read("states")).1.len(), states.len());
}

#[test]
fn a_dump_has_every_edge_that_was_not_skipped() {
    let sandbox = Sandbox::with("toggles.dve", toggles(10));
    for (flags, skips) in [("", true), ("--disable skipping,packing", false)] {
        let report = sandbox.run(&format!("profile toggles.dve --threads 3 --dump states --json {flags}")).json();
        let (dump, skipped) = (sandbox.read("states"), report["storage"]["skipped_edges"].as_u64().unwrap() as usize);
        let (_, states) = read_dump(&dump);
        assert_eq!((states.len() + skipped, skipped > 0), (1 + (10 << 10), skips));
        assert_eq!(HashSet::<_>::from_iter(states).len(), 1 << 10);
    }
}

#[test]
fn files_are_replaced_only_by_results() {
    let sandbox = Sandbox::with("counter.dve", COUNTER);
    sandbox.write("old", "");
    sandbox.run("profile absent.dve --html old").refuses("no such file");
    sandbox.run("profile counter.dve --dump counter.dve").refuses("it is the model");
    sandbox.run("profile counter.dve --html absent/page.html").refuses("cannot write");
    sandbox.run("profile counter.dve --html old --dump ./old").refuses("the same file");
    sandbox.run("profile models/overflowing-inbox.pnml --dump old").exits(3).says("no dump is written");
    assert_eq!(sandbox.read("old"), b"");
}
