//! BEEM's descriptions.

use serde_json::json;

use crate::checking::check::verdicts;
use crate::support::{Run, Sandbox};

const TEMPLATE: &str = "default(TOP, 2)\nbyte x, done;
process P { state s; init s; trans s -> s { guard x < TOP; effect x = x + 1; }; } system async;";

const DESCRIPTION: &str = r#"<?xml version="1.0"?>
<!DOCTYPE model SYSTEM "../model.dtd">
<model type="toy">
  <long-description>By <b>G&ouml;del</b></long-description>
  <ap parametrized="yes"><ap-name> done </ap-name><ap-expression>x == GOAL</ap-expression></ap>
  <ap><ap-name>low</ap-name><ap-expression>x &lt; 3 &amp;&amp; P.s</ap-expression></ap>
  <ap><ap-name>absent</ap-name><ap-expression>Q.s</ap-expression></ap>
  <property id="1" prop-type="reachability"><formula>done</formula></property>
  <property id="2" prop-type="LTL"><formula><![CDATA[G (low && true)]]></formula></property>
  <instance id="a"><parameters>GOAL=2</parameters><result property="1">no</result></instance>
  <instance id="b"><parameters> TOP = 3, GOAL=4, </parameters></instance>
</model>"#;

fn sandbox(description: impl AsRef<[u8]>) -> Sandbox {
    let sandbox = Sandbox::with("m.xml", description);
    sandbox.write("m.mdve", TEMPLATE);
    sandbox
}

fn run(description: &str, line: &str) -> Run {
    sandbox(description).run(line)
}

#[test]
fn an_instance_gets_all_properties_whatever_results_are_recorded() {
    for (flags, expected) in [("a", [true, true]), ("b", [false, false]), ("b -D GOAL=3", [true, false])] {
        let run = run(DESCRIPTION, &format!("check m.xml --json --instance {flags}"));
        assert_eq!((verdicts(&run), &*run.stderr), (json!(expected), ""), "{run}");
    }
}

#[test]
fn flags_replace_the_properties_and_keep_the_propositions() {
    let check = |flags| verdicts(&run(DESCRIPTION, &format!("check m.xml --instance a --json {flags}")));
    assert_eq!(check("--invariant low --ctl 'AG done'"), json!([true, false]));
    assert_eq!(check("--define low=0"), json!([true, false]));
}

#[test]
fn a_proposition_with_a_mistake_matters_only_where_it_is_used_and_still_hides_its_namesake() {
    run(DESCRIPTION, "check m.xml --instance a --reach absent").refuses("unknown process `Q`").says("m.xml:7");
    run(DESCRIPTION, "check m.xml").exits(2).says("`GOAL`").says("--instance");
    run(DESCRIPTION, "check m.xml --define done=1").exits(0);
}

#[test]
fn other_commands_take_an_instance() {
    let sandbox = sandbox(DESCRIPTION);
    sandbox.run("explore m.xml --instance b --json").exits(0).reports(json!({"states": 4}));
    sandbox.run("simulate m.xml --instance b --steps 9 --trace t").exits(0);
    sandbox.run("replay m.xml --instance b t").exits(0);
    sandbox.run("replay m.xml --instance a t").exits(1);
    let instances =
        json!([{"id": "a", "parameters": {"GOAL": "2"}}, {"id": "b", "parameters": {"TOP": "3", "GOAL": "4"}}]);
    sandbox.run("info m.xml --json").exits(0).reports(json!({"instances": instances}));
    sandbox.run("info m.xml").prints("ltl 2: G (low && true)");
    sandbox.run("check m.xml --instance a --trace m.mdve").refuses("it is the model");
}

#[test]
fn it_reads_the_same_however_it_was_saved() {
    let wide: Vec<u8> = format!("\u{feff}{DESCRIPTION}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let windows = format!("\u{feff}{}", DESCRIPTION.replace('\n', "\r\n"));
    for bytes in [&wide, windows.as_bytes()] {
        assert_eq!(verdicts(&sandbox(bytes).run("check m.xml --instance a --json")), json!([true, true]));
    }
}

#[test]
fn mistakes_are_named_with_their_place() {
    for (old, new, message, place) in [
        ("&amp; P.s", "&amp; P.t", "no location `t`", "m.xml:6"),
        ("<![CDATA[G (low && true)]]>", "G (low &amp;&amp; lou)", "unknown name `lou`", "m.xml:9:63"),
        ("<![CDATA[G (low && true)]]>", "G (low && true)", "`&amp;`", "m.xml:9"),
        ("<formula>done", "<formula>done<br/>", "found a tag", "m.xml:8"),
        ("<formula>done</formula>", "", "lacks its <formula>", "m.xml:8:3"),
        ("</formula>", "</formula><formula/>", "the second <formula>", "m.xml:8"),
        ("\"LTL\"", "\"PCTL\"", "not `PCTL`", "m.xml:9:3"),
        ("id=\"b\"", "id=\"a\"", "is called `a` too", "m.xml:11:3"),
        ("3, GOAL", "3 GOAL", "commas", "m.xml:11"),
        ("</model>", "", "ends before", "m.xml:3:1"),
        ("</model>", "</model><model/>", "after the end", "m.xml:12"),
    ] {
        run(&DESCRIPTION.replacen(old, new, 1), "check m.xml --instance a").refuses(message).says(place);
    }
    run(&DESCRIPTION.replace("</model>", "<propety/></model>"), "info m.xml").exits(0).says("`property`");
}

#[test]
fn a_wrong_instance_or_template_is_refused() {
    run(DESCRIPTION, "explore m.xml --instance c").refuses("no instance `c`; it has a, b");
    run(DESCRIPTION, "explore m.mdve --instance a").refuses("description");
    Sandbox::with("m.xml", DESCRIPTION).run("info m.xml").refuses("m.mdve: no such file");
    let sandbox = sandbox(DESCRIPTION);
    sandbox.write("m.mdve", TEMPLATE.replace("x + 1", "y + 1"));
    sandbox.run("explore m.xml --instance a").refuses("m.mdve:3");
}
