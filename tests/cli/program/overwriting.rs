//! A result replaces only an earlier result of its kind.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use crate::support::{Sandbox, net};

/// Every way to write a file, whose name goes at the end. `inst` has a net that deadlocks.
const WRITERS: [&str; 18] = [
    "check inst --trace",
    "check inst --chart",
    "simulate inst --steps 1 --trace",
    "stats inst --html",
    "profile inst --backend interpret --html",
    "profile inst --backend interpret --dump",
    "compile inst -o",
    "compile inst --emit ir -o",
    "compile inst --emit rust -o",
    "export inst --to pnml -o",
    "export inst --to net -o",
    "export inst --to dot -o",
    "export inst --graph --to json -o",
    "export inst --graph --to aut -o",
    "export models/peterson.dve --to dve -o",
    "export models/peterson.dve --to promela -o",
    "formulas models/conveyor.pnml --examination UpperBounds -o",
    "formulas models/conveyor.pnml --examination UpperBounds --to xml -o",
];

fn instance() -> Sandbox {
    let sandbox = Sandbox::new();
    fs::create_dir(sandbox.path("inst")).unwrap();
    sandbox.write("inst/model.pnml", net(&[("p", 1), ("q", 0)], &[(&[("p", 1)], &[("q", 1)])], ""));
    sandbox
}

#[test]
fn no_result_replaces_a_file_of_the_user_s() {
    let sandbox = instance();
    sandbox.write("p.dve", sandbox.read("models/peterson.dve"));
    sandbox.write("inst/CTLFireability.xml", sandbox.read("models/instance/CTLFireability.xml"));
    sandbox.write("notes.html", "<!doctype html>\n<title>Mine</title>\n");
    for file in ["inst/model.pnml", "inst/CTLFireability.xml", "p.dve", "notes.html"] {
        let before = sandbox.read(file);
        for writer in WRITERS {
            sandbox.run(&format!("{writer} {file}")).refuses(&format!("cannot write {file}"));
        }
        assert_eq!(sandbox.read(file), before);
    }
}

#[test]
fn a_result_replaces_an_empty_file_or_its_like_and_keeps_the_permissions() {
    let sandbox = instance();
    for writer in WRITERS {
        sandbox.write("out", "");
        for mode in [0o600, 0o664] {
            fs::set_permissions(sandbox.path("out"), Permissions::from_mode(mode)).unwrap();
            let run = sandbox.run(&format!("{writer} out"));
            assert!(matches!(run.code, Some(0 | 1)) && !sandbox.read("out").is_empty(), "{run}");
            assert_eq!(fs::metadata(sandbox.path("out")).unwrap().permissions().mode() & 0o777, mode, "{run}");
        }
    }
}

#[test]
fn a_link_to_a_file_that_is_not_there_yet_stays_a_link() {
    let sandbox = instance();
    for (link, target) in [("latest", "today"), ("today", "saved"), ("circle", "circle")] {
        std::os::unix::fs::symlink(target, sandbox.path(link)).unwrap();
    }
    sandbox.run("check inst --trace latest").exits(1);
    sandbox.run("replay inst saved").prints("fits");
    sandbox.run("check inst --trace circle").refuses("cannot write circle");
    assert!(["latest", "today", "circle"].iter().all(|link| sandbox.path(link).is_symlink()));
}

#[test]
fn a_name_that_ends_in_a_slash_is_no_file() {
    let sandbox = instance();
    sandbox.run("check inst --trace out/").refuses("it names a folder");
    assert!(!sandbox.path("out").exists());
}

#[test]
fn an_input_is_spared_even_if_it_is_an_earlier_result() {
    let sandbox = instance();
    sandbox.run("check inst --trace saved").exits(1);
    sandbox.run("simulate inst --from saved --steps 1 --trace ./saved").refuses("it is an input");
    sandbox.run("export inst --to pnml -o copy").exits(0);
    fs::rename(sandbox.path("copy"), sandbox.path("inst/model.pnml")).unwrap();
    sandbox.run("export inst --to net -o inst/model.pnml").refuses("it is the model");
}

#[test]
fn a_run_without_a_trace_leaves_the_saved_counterexample() {
    let sandbox = instance();
    sandbox.run("check inst --trace saved --chart drawn").exits(1);
    let before = ["saved", "drawn"].map(|file| sandbox.read(file));
    sandbox.run("check inst --invariant true --trace saved --chart drawn").exits(0).says("saved stays as it was");
    assert_eq!(["saved", "drawn"].map(|file| sandbox.read(file)), before);
    sandbox.run("check inst --invariant true --trace new").exits(0).says("new is not written");
    assert!(!sandbox.path("new").exists());
}

#[test]
fn a_file_without_a_trace_does_not_replay() {
    let sandbox = instance();
    sandbox.write("none", r#"{"format": "spelunk-traces", "version": 1, "model": "inst", "traces": []}"#);
    sandbox.run("replay inst none").refuses("it holds no trace");
    sandbox.run("replay inst none --json").refuses("it holds no trace");
}

#[test]
fn a_checkpoint_takes_no_name_that_a_user_s_file_has() {
    let (sandbox, files) = (instance(), ["inst/manifest.new", "inst/lock"]);
    files.iter().for_each(|file| sandbox.write(file, "mine"));
    sandbox.run("explore inst --checkpoint inst").exits(0);
    assert_eq!(files.map(|file| sandbox.read(file)), [b"mine"; 2]);
    sandbox.write("inst/manifest", "mine");
    sandbox.run("explore inst --checkpoint inst").refuses("manifest");
    assert_eq!(sandbox.read("inst/manifest"), b"mine");
}

#[test]
fn a_portal_neither_replaces_nor_removes_a_user_s_file() {
    let sandbox = Sandbox::with("a.net", "pl p");
    sandbox.write("b.net", "pl p");
    sandbox.run("portal a.net --backend interpret").exits(0);
    sandbox.write("portal/model-a-copy.html", sandbox.read("portal/model-a.html"));
    for file in ["model-b.html", "index.html", "portal.css"] {
        let (path, index) = (format!("portal/{file}"), sandbox.read("portal/index.json"));
        sandbox.write(&path, r#"<link rel="stylesheet" href="portal.css">"#);
        sandbox.run("portal b.net --backend interpret").refuses(&format!("its {file} is not a portal's"));
        assert_eq!(sandbox.read("portal/index.json"), index);
        fs::remove_file(sandbox.path(&path)).unwrap();
    }
    sandbox.run("portal b.net --backend interpret").exits(0);
    assert!(sandbox.path("portal/model-a-copy.html").exists() && !sandbox.path("portal/model-a.html").exists());
}
