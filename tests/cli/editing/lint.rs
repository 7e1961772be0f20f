//! `spelunk lint`, and how messages about DVE look.

use serde_json::json;

use crate::support::{Sandbox, files, looping};

const WORKSHOP: &str = include_str!("../../fixtures/workshop.dve");

/// A case of `mistakes.txt` is a title, a piece of the model, what is typed in its place, and the messages.
/// `SNAPSHOTS=overwrite` writes the present messages into the file.
#[test]
fn typical_mistakes_get_their_cause_and_their_place() {
    let (snapshot, sandbox) = (snapbox::file!["mistakes.txt": Text], Sandbox::new());
    let cases = format!("\n{}", snapshot.render().unwrap().replace('\r', ""));
    let answer = |case: &str| {
        let [title, right, wrong] = case.lines().take(3).collect::<Vec<_>>()[..] else { panic!("{case}") };
        assert_eq!(WORKSHOP.matches(&right[2..]).count(), 1, "{title}");
        sandbox.write("workshop.dve", WORKSHOP.replace(&right[2..], &wrong[2..]));
        let run = sandbox.run("lint workshop.dve").says("--> workshop.dve:");
        format!("# {title}\n{right}\n{wrong}\n{}", run.stderr)
    };
    let answers: Vec<_> = cases.split("\n# ").skip(1).map(answer).collect();
    assert!(answers.len() >= 40);
    snapbox::assert_data_eq!(answers.join("\n"), snapshot.raw());
}

#[test]
fn the_examples_get_no_warning() {
    let is_dve = |name: &String| name.ends_with("dve");
    let names: Vec<_> = files("models")
        .iter()
        .map(|it| format!("models/{}", it.file_name().unwrap().display()))
        .filter(is_dve)
        .collect();
    let run = Sandbox::with("workshop.dve", WORKSHOP).run(&format!("lint workshop.dve {}", names.join(" "))).exits(0);
    assert_eq!((&*run.stdout, &*run.stderr), ("", ""));
}

#[test]
fn the_status_is_that_of_the_worst_file() {
    let sandbox = Sandbox::with("doubtful.dve", looping("byte x;", &["effect x = 256;"]));
    sandbox.write("wrong.dve", looping("", &["guard y;"]));
    sandbox.run("lint doubtful.dve").exits(0).says("warning: 256 does not fit");
    sandbox.run("lint --deny-warnings doubtful.dve").exits(1);
    sandbox.run("lint --deny-warnings --overflow wrap doubtful.dve").exits(0);
    sandbox.run("lint --deny-warnings --overflow wrap -D TYPO=1 doubtful.dve").exits(1);
    sandbox.run("lint wrong.dve absent.dve doubtful.dve").exits(2).says("`y`").says("no such file").says("256");
    sandbox.run("lint models/conveyor.pnml").refuses("this command is for DVE");
}

#[test]
fn json_counts_lines_and_characters_from_one() {
    let text = looping("byte count;", &["/* größe */ guard cuont;"]).replace('\n', "\r\n");
    let run = Sandbox::with("m.dve", format!("\u{feff}{text}")).run("lint --json m.dve").exits(2);
    let diagnostic = json!({
        "file": "m.dve", "line": 3, "column": 28, "end_line": 3, "end_column": 33,
        "severity": "error", "message": "unknown variable `cuont`", "help": "did you mean `count`?",
    });
    assert_eq!((run.json(), &*run.stderr), (json!({ "errors": 1, "warnings": 0, "diagnostics": [diagnostic] }), ""));
}

#[test]
fn a_template_is_judged_as_its_instance() {
    let template = format!("default(N, 2)\n{}", looping("byte v[3];", &["guard N == 1;", "effect v[N] = 1;"]));
    let sandbox = Sandbox::with("m.mdve", template);
    assert_eq!(sandbox.run("lint m.mdve").exits(0).stderr, "");
    sandbox.run("lint m.mdve -D N=3").says("index 3 is outside `v`").says("m.mdve:5:19");
    sandbox.run("lint m.mdve -D M=3").says("does not use `M`");
}

#[test]
fn what_means_other_than_it_reads_is_not_left_to_lint() {
    let sandbox = Sandbox::with("m.dve", looping("byte p, v[2] = {0, 0, 1};", &["guard v imply p imply p;"]));
    for command in ["explore", "check", "info", "export --to promela", "simulate --steps 1"] {
        let run = sandbox.run(&format!("{command} m.dve"));
        run.says("`v` has no index").says("`(p imply q) imply r`").says("has room for 2 of these 3");
    }
    sandbox.write("m.mdve", looping("byte v[2];", &[""]));
    sandbox.run("check m.mdve --define 'low = v == 0' --invariant low").exits(0).says("`v` has no index");
    sandbox.write("m.xml", "<model><ap><ap-name>low</ap-name><ap-expression>v == 0</ap-expression></ap></model>");
    sandbox.run("check m.xml --invariant low").exits(0).says("`v` has no index").says("m.xml:1:");
}
