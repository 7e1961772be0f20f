//! Bad input gets one message with its place, and exit status 2.

use crate::support::{Sandbox, looping, net};

/// Every command that reads a model refuses `content` with all of `parts` in its message.
#[track_caller]
fn assert_refused(name: &str, content: impl AsRef<[u8]>, parts: &[&str]) {
    let sandbox = Sandbox::with(name, content);
    for command in ["explore", "explore --json", "info", "compile -o out"] {
        parts.iter().fold(sandbox.run(&format!("{command} {name}")).refuses(name), |run, part| run.says(part));
    }
    assert!(!sandbox.path("out").exists());
}

#[test]
fn a_syntax_error_shows_its_line() {
    let model = "byte x;\nprocess P { state a; init a; trans a => a {}; }\nsystem async;";
    assert_refused("m.dve", model, &["m.dve:2:38", "trans a => a"]);
}

#[test]
fn an_unknown_name_shows_its_line() {
    assert_refused("m.dve", looping("byte count;", &["guard cuont;"]), &["m.dve:3:16", "`cuont`"]);
}

#[test]
fn an_arc_to_nowhere_names_its_line_and_its_end() {
    assert_refused("m.pnml", net(&[("p", 1)], &[(&[], &[("nowhere", 1)])], ""), &["line 4", "nowhere"]);
}

#[test]
fn a_truncated_archive_is_never_read_as_a_smaller_net() {
    let archive = crate::inputs::spellings::archive("conveyor.pnml");
    for length in [20, archive.len() / 2, archive.len() - 4] {
        assert_refused("m.tgz", &archive[..length], &["truncated"]);
    }
}

#[test]
fn an_empty_file_is_called_empty() {
    for name in ["m.dve", "m.pnml", "m.tgz", "m.so"] {
        assert_refused(name, "", &["empty"]);
    }
}

#[test]
fn a_missing_file_and_a_folder_without_a_model() {
    let sandbox = Sandbox::new();
    sandbox.run("explore absent.dve").refuses("absent.dve: no such file");
    std::fs::create_dir(sandbox.path("folder")).unwrap();
    sandbox.run("explore folder").refuses("model.pnml");
}

#[test]
fn deep_nesting_is_refused_with_the_limit() {
    let guard = format!("guard {}1{};", "(".repeat(100_000), ")".repeat(100_000));
    assert_refused("m.dve", looping("", &[&guard]), &["128"]);
    assert_refused("m.pnml", net(&[], &[], &"<page id='g'>".repeat(100_000)), &["200"]);
}

#[test]
fn bad_values_of_flags_name_the_flag() {
    for flag in ["--threads 0", "--memory 4", "--time-limit soon", "--max-states 0", "--store heap", "--disable all"] {
        let (name, _) = flag.split_once(' ').unwrap();
        Sandbox::new().run(&format!("explore models/peterson.dve {flag}")).refuses(name);
    }
}

#[test]
fn the_format_of_another_tool_is_named_in_one_line() {
    for (name, content, format) in [
        ("m.ll_net", "PEP\nPTNet\nFORMAT_N\nPL\n", "PEP's format"),
        ("m.txt", "\u{feff}.name \"n\"\r\n.type LPN\r\n.places\r\n", "APT's format"),
        ("m.net", "|0|\n|\nf 0 1 0 1 0 0 0\n", "GreatSPN's format"),
        ("m.xml", "<project name='p'><gspn name='n'/></project>", "GreatSPN's format"),
        ("m.cpn", "<?xml version='1.0'?><workspaceElements/>", "CPN Tools"),
        ("m.pn", "<Snoopy version='2'/>", "Snoopy's format"),
        ("m.xml", "<definitions xmlns='http://www.omg.org/spec/BPMN/20100524/MODEL'/>", "BPMN"),
        ("m.txt", "byte x;\nactive proctype P() { x++ }", "Promela"),
        ("m.pml", "init { skip }", "Promela"),
    ] {
        let run = Sandbox::with(name, content).run(&format!("explore {name}")).refuses(format);
        assert_eq!(run.stderr.trim().lines().count(), 1, "{}", run.stderr);
    }
    Sandbox::with("m.pml", looping("", &[""])).run("explore m.pml").exits(0);
}
