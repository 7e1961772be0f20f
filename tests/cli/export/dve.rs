//! `spelunk export` on DVE models. Spin judges the Promela in `judges.rs`.

use crate::support::{Sandbox, files, looping};

#[test]
fn an_expanded_template_is_plain_dve_with_the_same_states() {
    let sandbox = Sandbox::new();
    let counts = |model: &str| {
        let report = sandbox.run(&format!("explore {model} --json --backend interpret")).exits(0).json();
        ["states", "transitions", "deadlocks"].map(|field| report[field].as_u64().unwrap())
    };
    for template in files("models").iter().filter(|path| path.extension().is_some_and(|it| it == "mdve")) {
        let template = format!("models/{}", template.file_name().unwrap().display());
        sandbox.run(&format!("export {template} --to dve -o plain.dve")).exits(0);
        sandbox.run("fmt plain.dve").exits(0);
        assert_eq!(counts("plain.dve"), counts(&template), "{template}");
    }
}

#[test]
fn a_picture_shows_marks_and_clauses_but_no_comments() {
    let model = r#"
        byte x;
        process P {
            state a, b; init b; commit a;
            trans b -> a { guard x /* "}\ */ &&x<2; effect x = 1; }, -> b {};
        }
        process L { state q; init q; accept q; }
        system async property L;"#;
    let picture = r#"digraph processes {
  edge [fontsize=10];
  subgraph cluster_0 {
    label="process P";
    p0_0 [label="a", style=filled];
    p0_1 [label="b"];
    p0 [shape=point];
    p0 -> p0_1;
    p0_1 -> p0_0 [label="guard x &amp;&amp;x<2\neffect x = 1"];
    p0_1 -> p0_1 [label=""];
  }
  subgraph cluster_1 {
    label="property L";
    p1_0 [label="q", peripheries=2];
    p1 [shape=point];
    p1 -> p1_0;
  }
}
"#;
    assert_eq!(Sandbox::with("m.dve", model).run("export m.dve --to dot").exits(0).stdout, picture);
}

#[test]
fn a_long_label_is_wrapped_and_cut_off() {
    let guard = format!("guard {};", ["x == 1"; 1000].join(" or "));
    let run = Sandbox::with("m.dve", looping("byte x;", &[&guard])).run("export m.dve --to dot").prints(" ...\"];");
    let edge = run.stdout.lines().find(|line| line.contains("guard")).unwrap();
    assert!(edge.len() < 2200 && edge.split(r"\n").all(|line| line.len() < 80), "{edge}");
}

#[test]
fn a_file_name_stays_within_its_comment_in_promela() {
    let sandbox = Sandbox::with("a\n#error *\\", looping("", &[""]));
    let run = sandbox.run("export 'a\n#error *\\' --to promela").exits(0);
    assert!(run.stdout.starts_with("/* a_#error *_: "), "{run}");
}

#[test]
fn what_a_never_claim_cannot_do_is_refused() {
    for (system, property, cause) in [("", "effect n = 1;", "has an effect"), ("guard L.q;", "", "`L` is tested")] {
        let model = format!(
            "process P {{ state s; init s; trans s -> s {{ {system} }}; }}
            process L {{ byte n; state q, r; init q; trans q -> r {{ {property} }}; }} system async property L;"
        );
        Sandbox::with("m.dve", model).run("export m.dve --to promela").refuses(cause);
    }
}

#[test]
fn a_net_is_refused() {
    for notation in ["dve", "promela"] {
        Sandbox::new().run(&format!("export models/conveyor.pnml --to {notation}")).refuses("is for DVE models");
    }
}
