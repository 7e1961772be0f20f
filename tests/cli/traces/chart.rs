//! `check --chart`.

use crate::support::{Sandbox, looping, net};

fn chart(model: &str, flags: &str) -> String {
    let sandbox = Sandbox::with("model", model);
    sandbox.run(&format!("check model --backend interpret --chart c.svg {flags}"));
    String::from_utf8(sandbox.read("c.svg")).unwrap()
}

/// The texts of one class, in order.
fn texts<'s>(svg: &'s str, class: &str) -> Vec<&'s str> {
    let elements = svg.lines().filter_map(|line| line.strip_prefix(&format!("<text class=\"{class}\"")));
    elements.map(|rest| rest.split_once('>').unwrap().1.trim_end_matches("</text>")).collect()
}

/// For each line of one class, how far it goes down.
fn drops(svg: &str, class: &str) -> Vec<i32> {
    let lines = svg.lines().filter_map(|line| line.strip_prefix(&format!("<polyline class=\"{class}\" points=\"")));
    let height = |point: Option<&str>| point.unwrap().split_once(',').unwrap().1.parse::<i32>().unwrap();
    let points = lines.map(|rest| rest.trim_end_matches("\"/>").split(' '));
    points.map(|mut points| height(points.next_back()) - height(points.next())).collect()
}

#[test]
fn a_rendezvous_is_level_and_buffered_messages_arrive_in_order() {
    let model = "channel go; channel {byte} q[3];
        process A { state a, b, c, d, e; init a;
                    trans a -> b { sync q!1; }, b -> c { sync q!2; }, c -> d { sync q!3; }, d -> e { sync go!; }; }
        process B { byte v; state a, b, c, d; init a;
                    trans a -> b { sync go?; }, b -> c { sync q?v; }, c -> d { sync q?v; }; } system async;";
    let svg = chart(model, "");
    assert_eq!(texts(&svg, "message"), ["q!1", "q!2", "q!3", "go!"]);
    assert_eq!((drops(&svg, "rendezvous"), drops(&svg, "waiting")), (vec![0], vec![0]));
    assert!(matches!(drops(&svg, "buffered")[..], [first, second] if first > 0 && first == second), "{svg}");
    assert_eq!(texts(&svg, "change").last(), Some(&"q = [3], B-&gt;v = 2"));
    assert_eq!(texts(&svg, "note")[0], "Deadlock: nothing can move.");
}

#[test]
fn a_counterexample_comes_before_a_witness_and_its_loop_is_framed() {
    let svg = chart(&looping("byte x;", &["effect x = 1;"]), "--reach x --ltl 'GF x < 1'");
    assert_eq!(texts(&svg, "heading"), ["FAILS    ltl G (F (x &lt; 1))"]);
    assert_eq!(texts(&svg, "loop-title"), ["loop from step 2"]);
}

#[test]
fn a_long_trace_keeps_its_ends_and_its_loop() {
    let model = looping("int x;", &["guard x < 900; effect x = x + 1;", "guard x == 900; effect x = 400;"]);
    let svg = chart(&model, "--ltl 'F x < 0'");
    let changes = texts(&svg, "change");
    assert_eq!((changes.len(), changes[249], changes[250], changes[499]), (500, "x = 250", "x = 652", "x = 400"));
    assert!(svg.contains("401 more steps") && texts(&svg, "loop-title") == ["loop from step 401"]);
}

#[test]
fn names_stay_text() {
    let model = net(&[("&lt;/text&gt;&amp;", 1)], &[(&[("&lt;/text&gt;&amp;", 1)], &[])], "");
    let svg = chart(&model.replace("t0", "&lt;script&gt;"), "");
    assert!(!svg.contains("<script") && texts(&svg, "name").contains(&"&lt;script&gt;"), "{svg}");
    assert_eq!(texts(&svg, "change"), ["&lt;/text&gt;&amp; = 0"]);
}

#[test]
fn no_other_file_is_lost() {
    let sandbox = Sandbox::with("model", looping("", &[""]));
    sandbox.run("check model --chart model").refuses("it is the model");
    sandbox.run("check model --chart new --trace ./new").refuses("the same file");
}

#[test]
fn the_picture_in_the_manual_is_up_to_date() {
    let sandbox = Sandbox::new();
    sandbox.run("check models/alternating_bit.dve --ltl 'GF Receiver.deliver' --fair --chart chart.svg").exits(1);
    let is_current = sandbox.read("chart.svg") == include_bytes!("../../../docs/chart.svg");
    assert!(is_current, "draw docs/chart.svg again, as docs/guides/traces.md does");
}
