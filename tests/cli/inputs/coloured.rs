//! Coloured nets from end to end.

use serde_json::{Value, json};

use crate::support::{Sandbox, repository};

/// The flags for a net that is unfolded, and for one that stays folded.
pub const FORMS: [&str; 2] = ["", "--disable unfolding"];

/// A net with the sort `S` of these constants, and the variable `x` of that sort.
pub fn net(constants: &[&str], nodes: &[String]) -> String {
    let constant = |(at, name)| format!("<feconstant id='c{at}' name='{name}'/>");
    let constants: String = constants.iter().enumerate().map(constant).collect();
    let declarations = format!(
        "<declaration><structure><declarations><namedsort id='S'><cyclicenumeration>{constants}</cyclicenumeration>\
         </namedsort><variabledecl id='x'><usersort declaration='S'/></variabledecl></declarations></structure></declaration>"
    );
    crate::support::net(&[], &[], &format!("{declarations}\n{}", nodes.join("\n")))
}

pub fn place(id: &str, term: &str) -> String {
    let marking = Some(term).filter(|term| !term.is_empty()).map(|term| label("hlinitialMarking", term));
    format!("<place id='{id}'>{}{}</place>", label("type", "<usersort declaration='S'/>"), marking.unwrap_or_default())
}

pub fn arc(source: &str, target: &str, term: &str) -> String {
    format!("<arc source='{source}' target='{target}'>{}</arc>", label("hlinscription", term))
}

/// The constant at this position.
pub fn one(position: usize) -> String {
    format!("<useroperator declaration='c{position}'/>")
}

pub fn variable() -> String {
    "<variable refvariable='x'/>".into()
}

pub fn successor() -> String {
    format!("<successor><subterm>{}</subterm></successor>", variable())
}

fn label(tag: &str, term: &str) -> String {
    format!("<{tag}><structure>{term}</structure></{tag}>")
}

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

#[test]
fn a_trace_has_bindings_and_multisets_and_replays_in_either_form() {
    let (sandbox, model) = (Sandbox::new(), "models/replicated-database.pnml");
    let goal = "--reach 'Applying(b, d) == 1 && Sent == 2'";
    for (form, other) in FORMS.into_iter().zip(FORMS.into_iter().rev()) {
        let report = sandbox.run(&format!("check {model} {goal} --json --trace t {form}")).exits(0).json();
        let trace = &report["results"][0]["trace"];
        assert_eq!((&trace["initial"]["Lock"], &trace["initial"]["Sent"]), (&json!(1), &json!({})));
        assert_eq!(
            (&trace["steps"][0]["label"], &trace["steps"][1]["label"]),
            (&json!("update(s=b)"), &json!("receive(s=b, r=d)"))
        );
        assert_eq!(
            trace["steps"][1]["changes"],
            json!({"Idle": {"a": 1, "c": 1}, "Sent": {"b,a": 1, "b,c": 1}, "Applying": {"b,d": 1}})
        );
        sandbox.run(&format!("replay {model} t {other}")).exits(0);
        sandbox.write("t", String::from_utf8(sandbox.read("t")).unwrap().replace("receive(s=b", "receive(s=a"));
        sandbox.run(&format!("replay {model} t {other}")).exits(1).prints("step 2 (receive(s=a, r=d))");
    }
}

#[test]
fn a_library_keeps_the_coloured_names() {
    let sandbox = Sandbox::new();
    for form in FORMS {
        sandbox.run(&format!("compile models/coloured-philosophers.pnml -o m.so {form}")).exits(0);
        let run = sandbox.run_without_rustc("check m.so --invariant 'Fork(3) == 1 || Wait > 1'");
        run.exits(1).prints("take_left(x=3)").prints("Fork = {1, 2, 4, 5}");
    }
}

#[test]
fn colours_with_odd_names_stay_text() {
    let nodes = [
        place("CPU", &one(0)),
        "<transition id='t'/>".into(),
        arc("CPU", "t", &variable()),
        arc("t", "CPU", &successor()),
    ];
    let sandbox = Sandbox::with("m.pnml", net(&["a&quot;&#10;&lt;b>", "(c, d)"], &nodes));
    for form in FORMS {
        sandbox
            .run(&format!(r#"check m.pnml --reach '"CPU"("(c, d)") == 1' --trace t {form}"#))
            .exits(0)
            .prints(r#"t(x=a"\n<b>)"#);
        sandbox.run("replay m.pnml t").exits(0);
        sandbox.run(&format!("info m.pnml {form}")).exits(0).prints(r#"CPU = {a"\n<b>} of 2 colours"#);
    }
    sandbox.run("export m.pnml --to pnml -o unfolded").exits(0);
    assert_eq!(counts(&sandbox, "unfolded"), counts(&sandbox, "m.pnml"));
}

#[test]
fn info_gives_the_coloured_nodes_and_says_whether_they_are_unfolded() {
    let names = Vec::from_iter((1..=14).map(|number| number.to_string()));
    let nodes = [
        place("All", "<all><usersort declaration='S'/></all>"),
        place("One", &one(1)),
        format!("<transition id='t'/>{}", arc("One", "t", &variable())),
    ];
    let sandbox = Sandbox::with("m.pnml", net(&Vec::from_iter(names.iter().map(String::as_str)), &nodes));
    let bindings = |unfolded: Value| json!([{"transition": "t", "variables": ["x"], "unfolded": unfolded}]);
    let expected = [
        json!({"unfolded": true, "unfolded_places": 15, "unfolded_transitions": 1, "bindings": bindings(1.into())}),
        json!({"unfolded": false, "folded_because": null, "bindings": bindings(Value::Null)}),
    ];
    for (form, expected) in FORMS.into_iter().zip(expected) {
        let run = sandbox.run(&format!("info m.pnml --json {form}")).exits(0).reports(expected);
        let marking = &run.reports(json!({"places": 2, "transitions": 1, "arcs": 1, "tokens": 15})).json()["marking"];
        assert_eq!(marking[0]["tokens"].as_object().unwrap().len(), 14);
        assert_eq!(marking[1], json!({"place": "One", "colours": 14, "tokens": {"2": 1}}));
        sandbox.run(&format!("info m.pnml {form}")).prints("11, 12} and 2 more, of 14 colours");
    }
}

#[test]
fn a_net_past_the_limits_of_unfolding_is_explored_folded_and_not_exported() {
    let sort = "<finiteintrange start='1' end='1500'/>";
    let declared = |name| format!("<variabledecl id='{name}'>{sort}</variabledecl>");
    let [y, z] = ["y", "z"].map(|name| format!("<subterm><variable refvariable='{name}'/></subterm>"));
    let nodes = [
        label("declaration", &format!("<declarations>{}{}</declarations>", declared("y"), declared("z"))),
        place("P", &one(0)),
        format!("<transition id='t'>{}</transition>", label("condition", &format!("<lessthan>{y}{z}</lessthan>"))),
        arc("P", "t", &variable()),
    ];
    let sandbox = Sandbox::with("m.pnml", net(&["a"], &nodes));
    let reason = r#"line 5: transition "t": the unfolding exceeds the limit of 1048576 transitions"#;
    sandbox.run("info m.pnml --json").exits(0).reports(json!({"unfolded": false, "folded_because": reason}));
    sandbox.run("export m.pnml --to pnml").refuses(reason);
    assert_eq!(counts(&sandbox, "m.pnml"), [2, 1500 * 1499 / 2, 1, 1, 1].map(Value::from));
}

#[test]
fn a_net_with_millions_of_colours_is_checked_on_sparse_markings() {
    let sort = "<finiteintrange start='1' end='3000000'/>";
    let wide = |id: &str| format!("<place id='{id}'>{}</place>", label("type", sort));
    let any = "<variable refvariable='y'/>";
    let nodes = [
        label("declaration", &format!("<declarations><variabledecl id='y'>{sort}</variabledecl></declarations>")),
        place("Start", &one(0)),
        wide("Chosen"),
        wide("Done"),
        "<transition id='choose'/><transition id='finish'/>".into(),
        arc("Start", "choose", &variable()),
        arc("choose", "Chosen", any),
        arc("Chosen", "finish", any),
        arc("finish", "Done", any),
    ];
    let sandbox = Sandbox::with("m.pnml", net(&["a"], &nodes));
    let asked = "--reach 'Done == 1' --invariant 'Chosen + Done <= 1' --ltl 'X Done == 0' --live --bound Done";
    let report = sandbox.run(&format!("check m.pnml --disable unfolding --traces 0 --json {asked}")).exits(1).json();
    let results = report["results"].as_array().unwrap();
    let verdicts = Value::from_iter(results.iter().map(|result| result["holds"].clone()));
    assert_eq!((verdicts, &results[4]["bound"]), (json!([true, true, true, false, true]), &json!(1)));
    sandbox.run("info m.pnml --disable unfolding --json").exits(0).reports(json!({"places": 3, "tokens": 1}));
    for command in ["explore", "simulate --steps 1"] {
        sandbox.run(&format!("{command} m.pnml --disable unfolding")).refuses("it can be checked, but not explored");
    }
}
