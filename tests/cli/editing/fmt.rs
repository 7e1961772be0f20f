//! `spelunk fmt`, and the care that it takes of files.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::PermissionsExt;

use crate::support::{Run, Sandbox, files};

const UNTIDY: &str = "process P{state a;init a;}system async; // größe";
const TIDY: &str = "process P {\n    state a;\n    init a;\n}\n\nsystem async; // größe\n";

#[test]
fn the_examples_have_the_standard_layout() {
    let examples = files("models").into_iter().filter(|path| path.extension().is_some_and(|it| it == "dve"));
    Run::of(Sandbox::new().command("fmt --check").args(examples)).exits(0);
}

#[test]
fn check_lists_what_would_change_and_changes_nothing() {
    let sandbox = Sandbox::with("untidy.dve", UNTIDY);
    sandbox.write("tidy.dve", TIDY);
    assert_eq!(sandbox.run("fmt --check tidy.dve untidy.dve").exits(1).stdout, "untidy.dve\n");
    assert_eq!(sandbox.read("untidy.dve"), UNTIDY.as_bytes());
}

#[test]
fn stdin_goes_to_stdout() {
    for text in [UNTIDY, TIDY] {
        let sandbox = Sandbox::with("m.dve", text);
        let run = Run::of(sandbox.command("fmt -").stdin(File::open(sandbox.path("m.dve")).unwrap())).exits(0);
        assert_eq!((&*run.stdout, sandbox.read("m.dve")), (TIDY, text.into()));
    }
}

#[test]
fn a_rewritten_file_keeps_its_permissions_and_its_link() {
    let sandbox = Sandbox::with("m.dve", UNTIDY);
    fs::set_permissions(sandbox.path("m.dve"), Permissions::from_mode(0o600)).unwrap();
    std::os::unix::fs::symlink("m.dve", sandbox.path("link.dve")).unwrap();
    sandbox.run("fmt link.dve").exits(0);
    assert_eq!(sandbox.read("m.dve"), TIDY.as_bytes());
    assert_eq!(sandbox.path("m.dve").metadata().unwrap().permissions().mode() & 0o777, 0o600);
    assert!(sandbox.path("link.dve").is_symlink());
}

#[test]
fn what_cannot_be_formatted_is_untouched_and_stops_no_other_file() {
    let latin: Vec<_> = format!("\n{UNTIDY}").chars().map(|it| u8::try_from(it).unwrap()).collect();
    let wide: Vec<_> = format!("\u{feff}{UNTIDY}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (name, content, cause) in [
        ("m.dve", UNTIDY.replace("a;i", "a i").into_bytes(), "expected `;`"),
        ("m.dve", UNTIDY.replace("init a", "init b").into_bytes(), "no location `b`"),
        ("m.dve", latin, "line 2 is not UTF-8"),
        ("m.dve", wide, "line 1 is not UTF-8"),
        ("m.mdve", UNTIDY.into(), "a template cannot be formatted"),
        ("m.dve", format!("default(N, 2)\n{UNTIDY}").into_bytes(), "a template cannot be formatted"),
        ("locked.dve", UNTIDY.into(), "read-only"),
    ] {
        let sandbox = Sandbox::with(name, &content);
        let mode = if name == "locked.dve" { 0o444 } else { 0o644 };
        fs::set_permissions(sandbox.path(name), Permissions::from_mode(mode)).unwrap();
        sandbox.write("other.dve", UNTIDY);
        sandbox.run(&format!("fmt {name} other.dve")).refuses(cause);
        assert_eq!((sandbox.read(name), sandbox.read("other.dve")), (content, TIDY.into()));
    }
}
