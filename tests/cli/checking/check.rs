//! `spelunk check`.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::support::{Run, Sandbox};

/// The PNML for a net such as `a=1,b=2; t1: a,b -> c; t2: c ->`. Each mention of a place by a transition is an arc.
pub fn net(text: &str) -> String {
    let items = |list: &str| Vec::from_iter(list.split(',').map(|it| it.trim().to_owned()).filter(|it| !it.is_empty()));
    let (mut places, mut body) = (BTreeMap::new(), String::new());
    for part in text.split(';') {
        let Some((transition, arcs)) = part.split_once(':') else {
            places.extend(items(part).iter().map(|it| it.split_once('=').map(|(a, b)| (a.into(), b.into())).unwrap()));
            continue;
        };
        let (transition, (inputs, outputs)) = (transition.trim(), arcs.split_once("->").unwrap());
        body += &format!("<transition id='{transition}'/>\n");
        for (list, is_input) in [(inputs, true), (outputs, false)] {
            for place in items(list) {
                let (source, target) = if is_input { (&*place, transition) } else { (transition, &*place) };
                body += &format!("<arc id='arc{}' source='{source}' target='{target}'/>\n", body.len());
                places.entry(place).or_insert("0".to_owned());
            }
        }
    }
    let place =
        |(id, tokens)| format!("<place id='{id}'><initialMarking><text>{tokens}</text></initialMarking></place>\n");
    let places: String = places.iter().map(place).collect();
    format!(
        "<pnml><net id='net' type='http://www.pnml.org/version-2009/grammar/ptnet'><page id='page'>\n{places}{body}</page></net></pnml>"
    )
}

/// One field of each result.
fn column(run: &Run, field: &str) -> Value {
    run.json()["results"].as_array().unwrap().iter().map(|result| result[field].clone()).collect()
}

pub fn verdicts(run: &Run) -> Value {
    column(run, "holds")
}

pub fn labels(trace: &Value) -> Vec<&str> {
    trace["steps"].as_array().unwrap().iter().map(|step| step["label"].as_str().unwrap()).collect()
}

fn check(model: &str, flags: &str) -> Run {
    Sandbox::with("model", model).run(&format!("check model {flags}"))
}

#[track_caller]
fn decides(model: &str, flags: &str, exit: i32, expected: Value) -> Run {
    let run = check(model, &format!("{flags} --json")).exits(exit);
    assert_eq!(verdicts(&run), expected, "{run}");
    run
}

const COUNTER: &str = "byte n, a[2];
process P { state run, done; init run; trans run -> run { guard n < 3; effect n = n + 1; }, run -> done {}; }
system async;";
const OVERFLOWING: &str =
    "byte n = 253; process P { state s; init s; trans s -> s { effect n = n + 1; }; } system async;";
const WATCHED: &str = "process P { state a, b; init a; trans a -> b {}, b -> a {}; }
process Never { state q, bad; init q; accept bad; trans q -> q {}, q -> bad { guard P.b; }, bad -> bad {}; }
system async property Never;";

/// So many switches that no search of them ends.
fn switches() -> String {
    let process = |it| format!("process P{it} {{ state off, on; init off; trans off -> on {{}}, on -> off {{}}; }}\n");
    (0..60).map(process).collect::<String>() + "system async;"
}

#[test]
fn results_keep_the_order_of_the_flags_and_assertions_follow() {
    let flags = "--ctl 'EF turn' --deadlock-free --bound turn --ltl 'G F turn' --reach turn --deadlock-free";
    let run = Sandbox::new().run(&format!("check models/peterson.dve {flags} --json")).exits(1);
    let kinds = ["ctl", "deadlock-free", "bound", "ltl", "reach", "deadlock-free", "assertion", "assertion"];
    assert_eq!(column(&run, "kind"), json!(kinds));
    assert_eq!(verdicts(&run), json!([true, true, true, false, true, true, true, true]));
    assert_eq!(column(&run, "bound")[2], 1);
    run.reports(json!({"stopped": null}));
}

#[test]
fn the_property_process_is_the_default_and_is_left_out_otherwise() {
    assert_eq!(column(&decides(WATCHED, "", 1, json!([false])), "name"), json!(["Never"]));
    decides(WATCHED, "--deadlock-free --ltl 'GF P.b' --ctl 'AG EF P.a'", 0, json!([true, true, true]));
    for flags in ["", "--reach P.b --ltl 'G P.a'"] {
        let sandbox = Sandbox::with("model", WATCHED);
        sandbox.run(&format!("check model {flags} --trace saved")).exits(1);
        sandbox.run("replay model saved").exits(0);
    }
}

#[test]
fn final_states_excuse_a_stop_but_are_still_deadlocks() {
    decides(COUNTER, "--final P.done", 0, json!([true]));
    decides(COUNTER, "--final P.done --deadlock-free --reach deadlock", 0, json!([true, true]));
    let run = decides(COUNTER, "--final 'n != 2'", 1, json!([false]));
    assert_eq!(labels(&column(&run, "trace")[0]).len(), 3);
    check(COUNTER, "--final P.done --reach n").exits(0).says("--final has no effect");
}

#[test]
fn several_traces_end_differently() {
    let run = decides(COUNTER, "--traces 9", 1, json!([false]));
    let more = column(&run, "more_traces");
    assert_eq!(Vec::from_iter(more[0].as_array().unwrap().iter().map(|it| labels(it).len())), [2, 3, 4]);
    check(COUNTER, "--traces 2").prints("Counterexample 2 of 2, 2 steps");
}

#[test]
fn definitions_are_in_the_language_of_the_model() {
    decides(COUNTER, "--define 'n=(n << 1) == 6 imply P.done' --invariant n", 1, json!([false]));
    decides(&net("X=1; t: X -> G"), "--define a=X+G --define b=a==1 --invariant b", 0, json!([true]));
    check(COUNTER, "--define n==3 --reach n").refuses("expected `NAME=EXPRESSION`");
    check(COUNTER, "--define big=m+1 --reach big").refuses("big=m+1");
}

#[test]
fn a_file_names_its_properties_and_keeps_its_definitions() {
    let sandbox = Sandbox::with("model", COUNTER);
    let file = "# limits\ndefine full = n == 3\nreach fills: full\ninvariant small: n < top // no\n";
    let [clean, saved_on_windows] = [file.to_owned(), format!("\u{feff}{}", file.replace('\n', "\r\n"))].map(|file| {
        sandbox.write("claims", file);
        sandbox.run("check model --define top=3 --properties claims --reach n").exits(1)
    });
    assert_eq!(clean.stdout, saved_on_windows.stdout);
    clean.prints("holds    reach fills: full").prints("FAILS    invariant small: n < top");
    sandbox.run("check model --properties claims").refuses("claims:4:22");
    sandbox.run("check model --define top=3 --properties claims --reach full").refuses("`full`");
    sandbox.run("check model --properties claims --trace claims").refuses("is not a trace file");
    sandbox.run("check model --ltl claims").refuses("--properties");
}

#[test]
fn mistakes_are_drawn_under_the_formula() {
    check(COUNTER, "--reach 'n == 1 && P.don'").refuses("n == 1 && P.don").says("done");
    check(COUNTER, "--ltl 'G EF n'").refuses("CTL");
    check(COUNTER, "--safe").refuses("about nets");
    let run = check(COUNTER, "--reach x --invariant y").exits(2);
    run.says("`x`").says("`y`");
}

#[test]
fn an_automaton_that_was_printed_gives_the_verdict_of_its_formula() {
    for (formula, holds) in [("F P.done", true), ("F n == 3", false)] {
        let sandbox = Sandbox::with("model", COUNTER);
        sandbox.write("claim.hoa", sandbox.run(&format!("check model --ltl '{formula}' --print-hoa")).exits(0).stdout);
        assert_eq!(verdicts(&sandbox.run("check model --hoa claim.hoa --json")), json!([holds]));
    }
    check(COUNTER, "--print-hoa").refuses("needs an LTL formula");
}

#[test]
fn a_fault_of_the_model_leaves_only_what_a_path_shows() {
    let flags = "--reach n==255 --invariant n!=254 --invariant n>0 --ltl 'n == 253' --ltl 'G n > 0' --ctl 'AG n > 0'";
    let run = decides(OVERFLOWING, flags, 1, json!([true, false, null, null, null, null]));
    assert_eq!(labels(&run.reports(json!({"stopped": "fault"})).json()["fault"]["trace"]).len(), 2);
    assert_eq!(check(OVERFLOWING, flags).stdout.matches("Fault: 256 does not fit").count(), 1);
    decides(OVERFLOWING, "--ltl 'n == 253'", 1, json!([null]));
    decides(OVERFLOWING, "--reach n==254", 0, json!([true]));
    let sandbox = Sandbox::with("model", OVERFLOWING);
    sandbox.run("check model --ltl 'G n > 0' --trace saved").exits(1);
    sandbox.run("replay model saved").exits(0);
}

#[test]
fn a_formula_that_faults_costs_no_other_its_verdict() {
    let flags = "--invariant a[n]==0 --invariant n<4 --bound '6/(2-n)' --ltl 'G a[n]==0' --ltl 'F P.done'";
    let run = decides(COUNTER, flags, 1, json!([null, true, null, null, true]));
    assert_eq!([0, 2, 3].map(|it| labels(&column(&run, "trace")[it]).len()), [2; 3]);
    check(COUNTER, flags).prints("index 2 is outside `a`").prints("division by zero");
    decides(COUNTER, "--ctl 'AG a[n]==0' --ctl 'AF P.done'", 1, json!([null, true]));
}

#[test]
fn a_lossy_store_refutes_but_never_proves() {
    for store in ["hash", "bitstate"] {
        let flags = format!("--store {store} --reach n==3 --reach n==4 --invariant n<4 --bound n");
        let run = decides(COUNTER, &flags, 3, json!([true, null, null, null])).reports(json!({"stopped": "lossy"}));
        assert_eq!((&column(&run, "bound")[3], &column(&run, "at_least")[3]), (&Value::Null, &json!(3)));
    }
}

#[test]
fn the_search_stops_when_all_is_decided() {
    decides(&switches(), "--reach 'P3.on && P7.on' --invariant P9.off", 1, json!([true, false]));
}

#[test]
fn a_limit_keeps_the_verdicts_that_were_reached() {
    let run =
        decides(&switches(), "--deadlock-free --reach P3.on --max-states 5000 --only search", 3, json!([null, true]));
    assert_eq!(labels(&column(&run.reports(json!({"stopped": "states"})), "trace")[1]).len(), 1);
}

#[test]
fn hard_claims_leave_time_for_easy_ones() {
    let flags =
        "--deadlock-free --reach P3.on --ctl 'AG EF P0.on' --ltl P0.on --time-limit 3s --backend interpret --threads 1";
    let model = switches().replace("system", "process Z { state s; init s; trans s -> s {}; } system");
    let run = check(&model, &format!("{flags} --only search --json"));
    assert_eq!(
        (&verdicts(&run)[0], &verdicts(&run)[1], &verdicts(&run)[3]),
        (&Value::Null, &json!(true), &json!(false))
    );
}

#[test]
fn an_automaton_that_is_too_large_is_one_unknown() {
    let huge = Vec::from_iter((0..70).map(|it| format!("G n != {it}"))).join(" || ");
    let run = decides(COUNTER, &format!("--ltl '{huge}' --ltl 'F P.done'"), 3, json!([null, true]));
    assert!(column(&run, "reason")[0].as_str().unwrap().contains("limit"), "{run}");
}

#[test]
fn properties_of_nets_name_their_culprits() {
    let model = net("a=1,b=1; merge: a -> b; stuck: c -> a");
    decides(&model, "--bounded --safe --quasi-live --live --reversible", 1, json!([true, false, false, false, false]));
    check(&model, "--safe --quasi-live").prints("place `b`").prints("transition `stuck`");
    let cycle = net("a=1; t1: a -> b; t2: b -> a");
    decides(&cycle, "--bounded --safe --quasi-live --live --reversible", 0, json!(vec![true; 5]));
    decides(&net("i=1; t: i -> o"), "--sound", 0, json!([true]));
}

#[test]
fn an_unbounded_net_gets_what_a_search_or_the_pump_gives() {
    let model = net("on=1; make: on -> on,p; stop: on -> off");
    let flags =
        "--bounded --safe --quasi-live --deadlock-free --bound p --reach p==5000000 --bound on --invariant on+off==1";
    decides(&model, flags, 1, json!([false, false, true, false, false, true, true, true]));
    let flags = format!("{flags} --only search");
    let run = decides(&model, &flags, 1, json!([false, false, true, false, false, true, null, null]));
    let pump = &column(&run.reports(json!({"stopped": "unbounded"})), "unbounded")[0];
    assert_eq!((&pump["place"], &pump["cycle"]), (&json!("p"), &json!(["make"])));
    let flags = "--ltl 'G on + off == 1' --ltl 'G off == 0' --ltl 'X p < 2'";
    decides(&model, flags, 1, json!([true, false, true]));
    let run = decides(&model, &format!("{flags} --only search"), 1, json!([null, false, true]));
    run.reports(json!({"stopped": "unbounded"}));
}

#[test]
fn each_bound_gets_a_pump_of_its_own() {
    let model = net("on=1; make: on -> on,p; turn: on -> off; other: off -> off,q");
    let run = decides(&model, "--bound p --bound q --bound off", 1, json!([false, false, true]));
    let places = Vec::from_iter(column(&run, "unbounded").as_array().unwrap().iter().map(|it| it["place"].clone()));
    assert_eq!(places, [json!("p"), json!("q"), Value::Null]);
}

#[test]
fn a_far_witness_in_a_vast_net_gets_a_short_trace() {
    let (places, transitions): (Vec<_>, Vec<_>) =
        (0..60).map(|it| (format!("a{it}=1"), format!("on{it}: a{it} -> b{it}; off{it}: b{it} -> a{it}"))).unzip();
    let model = net(&format!("{}; {}", places.join(","), transitions.join("; ")));
    let goal = Vec::from_iter((0..12).map(|it| format!("b{it}"))).join("+");
    for technique in ["walk", "best-first", "stubborn", "reductions"] {
        let run = decides(&model, &format!("--reach {goal}==12 --only {technique}"), 0, json!([true]));
        assert_eq!((labels(&column(&run, "trace")[0]).len(), &column(&run, "technique")[0]), (12, &json!(technique)));
    }
    decides(&model, "--deadlock-free --only walk --max-states 100", 3, json!([null]));
}

#[test]
fn success_that_may_be_empty_gets_a_warning() {
    let model = "byte n; process P { state a, b, lost, error; init a; assert error: false;
                 trans a -> b {}, b -> a {},
                 a -> b { guard n; }, a -> lost { guard n; }, lost -> a {}, a -> error { guard n; }; } system async;";
    let parts = ["never reached: `P.lost`", "never fired: `P: a -> b` (line 3)"];
    decides(model, "", 0, json!([true, true])).reports(json!({"warnings": parts}));
    let without_assertion = model.replace("assert error: false;", "");
    for flags in ["--invariant 'n == 1 -> P.b'", "--ltl 'G (n == 1 -> F P.b)'", "--ctl 'AG (n == 1 -> AF P.b)'"] {
        check(&without_assertion, flags).exits(0).says("`n == 1` never holds").says("`P.lost`, `P.error`");
    }
    check(&net("a=1; t: a -> a; u: b -> a"), "").exits(0).says("transition `u`");
    assert_eq!(check(&without_assertion, "--reach P.b").exits(0).stderr, "");
}

#[test]
fn the_example_models_get_no_warning() {
    for model in ["alternating_bit", "bank", "hanoi", "leader_election", "peterson", "philosophers", "starvation"] {
        let run = Sandbox::new().run(&format!("check models/{model}.dve --invariant true --json"));
        run.reports(json!({"warnings": []}));
    }
}

#[test]
fn a_lasso_that_starves_a_process_points_to_fairness() {
    let model = "process Busy { state s; init s; trans s -> s {}; }
                 process Slow { state s, t; init s; trans s -> t {}; } system async;";
    check(model, "--ltl 'F Slow.t'").exits(1).prints("starves Slow").prints("--fair");
    decides(model, "--ltl 'F Slow.t' --fair", 0, json!([true]));
}

#[test]
fn compiled_code_gives_the_same_report() {
    // On a busy machine, a walk would win while the search waits for rustc.
    let flags = "--invariant 'n < 3' --bound 'n * 2' --invariant a[n]==0 --deadlock-free --only search --json";
    let results = |backend| check(COUNTER, &format!("{flags} --backend {backend}")).exits(1).json()["results"].clone();
    assert_eq!(results("native"), results("interpret"));
}
