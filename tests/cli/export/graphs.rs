//! `export --graph`.

use serde_json::{Value, json};

use crate::support::{Sandbox, looping, net};

/// A counter that goes up to `top`.
fn counter(top: u32) -> String {
    looping("int n;", &[&format!("guard n < {top}; effect n = n + 1;")])
}

#[test]
fn a_graph_has_the_counts_of_explore_whatever_the_options() {
    let sandbox = Sandbox::new();
    for model in ["models/peterson.dve", "models/starvation.dve", "models/dining-table.pnml"] {
        let counts = sandbox.run(&format!("explore {model} --json")).exits(0).json();
        let export = |more: &str| sandbox.run(&format!("export {model} --graph --to {more}")).exits(0);
        let run = export("json --threads 1").reports(json!({"states": counts["states"], "version": 1}));
        for options in ["--threads 4 --order dfs", "--store bitstate --memory 1G", "--disable sieve"] {
            assert_eq!(export(&format!("json {options}")).stdout, run.stdout, "{model} {options}");
        }

        let graph = run.json();
        let nodes = graph["nodes"].as_array().unwrap();
        let lines = |(id, node): (usize, &Value)| {
            assert_eq!(node["id"], id);
            let steps = node["steps"].as_array().unwrap().iter();
            Vec::from_iter(steps.map(|step| format!("({id}, {}, {})\n", step["label"], step["to"])))
        };
        let lines = Vec::from_iter(nodes.iter().enumerate().flat_map(lines));
        assert_eq!(json!([nodes.len(), lines.len()]), json!([counts["states"], counts["transitions"]]));
        assert_eq!(export("aut").stdout, format!("des (0, {}, {})\n{}", lines.len(), nodes.len(), lines.concat()));
        assert_eq!(export("dot").stdout.lines().count(), 3 + nodes.len() + lines.len());
    }
}

#[test]
fn version_1_of_the_json_stays_as_it_is() {
    let sandbox = Sandbox::with("net", net(&[("a", 1), ("b", 0)], &[(&[("a", 1)], &[("b", 2)])], ""));
    let expected = json!({
        "format": "spelunk-graph", "version": 1, "states": 2, "transitions": 1, "initial": 0,
        "nodes": [
            {"id": 0, "values": {"a": 1, "b": 0}, "steps": [{"label": "t0", "to": 1}]},
            {"id": 1, "values": {"a": 0, "b": 2}, "steps": []},
        ],
    });
    assert_eq!(sandbox.run("export net --graph --to json").exits(0).json(), expected);
}

/// Three colours move from `p` to `q`, two at a time.
fn coloured_net() -> String {
    let sort = "<structure><usersort declaration='C'/></structure>";
    let variable = |name| format!("<subterm><variable refvariable='{name}'/></subterm>");
    let both =
        format!("<hlinscription><structure><add>{}{}</add></structure></hlinscription>", variable("x"), variable("y"));
    format!(
        "<pnml><net id='n' type='http://www.pnml.org/version-2009/grammar/symmetricnet'><page id='g'>\
         <place id='p'><type>{sort}</type><hlinitialMarking><structure><all><usersort declaration='C'/></all>\
         </structure></hlinitialMarking></place><place id='q'><type>{sort}</type></place><transition id='t'/>\
         <arc id='in' source='p' target='t'>{both}</arc><arc id='out' source='t' target='q'>{both}</arc></page>\
         <declaration><structure><declarations><namedsort id='C' name='C'><cyclicenumeration>\
         <feconstant id='a' name='a'/><feconstant id='b' name='b'/><feconstant id='c' name='c'/>\
         </cyclicenumeration></namedsort>\
         <variabledecl id='x' name='x'><usersort declaration='C'/></variabledecl>\
         <variabledecl id='y' name='y'><usersort declaration='C'/></variabledecl>\
         </declarations></structure></declaration></net></pnml>"
    )
}

#[test]
fn a_step_of_a_coloured_net_names_its_binding() {
    let sandbox = Sandbox::with("net", coloured_net());
    for options in ["", "--disable unfolding"] {
        let graph = sandbox.run(&format!("export net --graph --to json {options}")).exits(0).json();
        let steps = graph["nodes"][0]["steps"].as_array().unwrap();
        assert_eq!(steps.len(), 6);
        for step in steps {
            let moved = &graph["nodes"][step["to"].as_u64().unwrap() as usize]["values"]["q"];
            let [x, y] = Vec::from_iter(moved.as_object().unwrap().keys())[..] else { panic!("{moved}") };
            assert!(
                [format!("t(x={x}, y={y})"), format!("t(x={y}, y={x})")].iter().any(|it| step["label"] == *it),
                "{step}"
            );
        }
    }
}

#[test]
fn names_stay_text() {
    let name = r#"a"b\N&#10;&lt;i&gt;&amp;lt;"#;
    let text = format!(
        "<pnml><net id='n'><page id='g'><transition id='t{name}'/>\
         <place id='p{name}'><initialMarking><text>1</text></initialMarking></place></page></net></pnml>"
    );
    let sandbox = Sandbox::with("net", text);
    let export = |format: &str| sandbox.run(&format!("export net --graph --to {format}")).exits(0);
    let node = json!({"id": 0, "values": {"pa\"b\\N\n<i>&lt;": 1}, "steps": [{"label": "ta\"b\\N\n<i>&lt;", "to": 0}]});
    export("json").reports(json!({"nodes": [node]}));
    export("aut").prints(r#"(0, "ta\x22b\x5cN\x0a<i>&lt;", 0)"#);
    export("dot").prints(r#"[label="pa\"b\\N\n<i>&amp;lt; = 1""#).prints(r#"[label="ta\"b\\N\n<i>&amp;lt;"];"#);
}

#[test]
fn a_picture_has_a_limit() {
    let sandbox = Sandbox::with("most.dve", counter(9_999));
    sandbox.write("more.dve", counter(10_000));
    sandbox.write("dense.dve", looping("int n;", &["guard n < 9999; effect n = n + 1;"; 11]));
    sandbox.run("export most.dve --graph --to dot").exits(0).prints("9998 -> 9999");
    sandbox.run("export more.dve --graph --to dot").refuses("more than 10,000 states");
    sandbox.run("export dense.dve --graph --to dot").refuses("more than 100,000 transitions");
    sandbox.run("export more.dve --graph --to aut").exits(0).prints("des (0, 10000, 10001)");
}

#[test]
fn only_a_whole_graph_is_written() {
    let sandbox = Sandbox::with("kept", "des (0, 0, 1)");
    sandbox.write("long.dve", counter(500));
    sandbox.write("faulty.dve", looping("byte n;", &["effect n = n + 100;"]));
    sandbox.write("endless", net(&[("p", 1)], &[(&[], &[("p", 1)])], ""));
    for (arguments, code, cause) in [
        ("long.dve --max-states 100", 3, "limit on states"),
        ("long.dve --time-limit 0", 3, "time limit"),
        ("faulty.dve", 1, "It happens after 2 steps"),
        ("endless", 3, "grows without end"),
    ] {
        for output in ["kept", "-"] {
            let run = sandbox.run(&format!("export {arguments} --graph --to dot -o {output}")).exits(code).says(cause);
            assert!(run.stdout.is_empty() && sandbox.read("kept") == b"des (0, 0, 1)", "{run}");
        }
    }
}

#[test]
fn a_graph_and_a_model_have_their_own_notations() {
    let sandbox = Sandbox::new();
    sandbox.run("export models/conveyor.pnml --graph --to pnml").refuses("`dot`, `json` or `aut`");
    sandbox.run("export models/conveyor.pnml --to aut").refuses("--graph");
}
