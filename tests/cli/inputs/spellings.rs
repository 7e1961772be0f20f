//! However a model is saved or packed, and whatever its names are, it has the same state space.

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::json;

use crate::support::{Sandbox, looping, net, repository};

pub fn gzip(content: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(content).unwrap();
    encoder.finish().unwrap()
}

/// An example net as the contest packs its instances.
pub fn archive(example: &str) -> Vec<u8> {
    let mut builder = tar::Builder::new(Vec::new());
    builder.append_path_with_name(repository("models").join(example), "instance/model.pnml").unwrap();
    gzip(&builder.into_inner().unwrap())
}

#[test]
fn line_ends_and_byte_order_marks_change_nothing() {
    let sandbox = Sandbox::new();
    for (example, states) in [("peterson.dve", 20), ("dining-table.pnml", 14)] {
        let text = String::from_utf8(sandbox.read(&format!("models/{example}"))).unwrap();
        let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        let utf16 = windows.replace("UTF-8", "UTF-16").encode_utf16().flat_map(u16::to_le_bytes).collect();
        for content in [text.replace('\n', "\r").into_bytes(), windows.into_bytes(), utf16] {
            sandbox.write(example, content);
            sandbox.run(&format!("explore {example} --json")).exits(0).reports(json!({"states": states}));
        }
    }
}

#[test]
fn a_net_is_recognised_by_its_content_in_every_container() {
    let sandbox = Sandbox::with("instance.tgz", archive("dining-table.pnml"));
    let plain = sandbox.read("models/dining-table.pnml");
    std::fs::create_dir(sandbox.path("folder")).unwrap();
    sandbox.write("folder/model.pnml", &plain);
    sandbox.write("misnamed.dve", &plain);
    sandbox.write("net.gz", gzip(&plain));
    for path in ["instance.tgz", "folder", "misnamed.dve", "net.gz"] {
        sandbox.run(&format!("explore {path} --json")).exits(0).reports(json!({"states": 14}));
    }
}

/// Compiles the model, runs its library, and checks that rustc accepts the source that people read.
fn assert_names_stay_text(name: &str, model: &str, states: u64) {
    let (sandbox, name) = (Sandbox::with(name, model), shlex::try_quote(name).unwrap());
    sandbox.run(&format!("compile {name} -o m.so")).exits(0);
    sandbox.run_without_rustc("explore m.so --json").exits(0).reports(json!({"states": states, "backend": "native"}));
    sandbox.run(&format!("compile {name} --emit rust -o m.rs")).exits(0);
    crate::native::libraries::build(&sandbox, "m.rs", "read.so");
    sandbox.run("explore read.so --json").exits(0).reports(json!({"states": states}));
}

#[test]
fn names_of_places_and_files_never_become_code() {
    let names = ["&quot;; compile_error!(); //", "*/ \\", "a&#10;ir&#10;compile_error!();", "\u{202e}é#{}"];
    let places = names.map(|name| (name, 1));
    let transitions: Vec<_> = places.chunks(1).map(|place| (place, &[][..])).collect();
    assert_names_stay_text("\"\ncompile_error!();.pnml", &net(&places, &transitions, ""), 16);
}

#[test]
fn rust_keywords_and_comments_in_dve_never_become_code() {
    let step = "guard fn * fn < 9; effect fn = fn + 1, unsafe[fn % 2] = self; /* \"; compile_error!(); \\ */";
    assert_names_stay_text("m.dve", &looping("byte fn, self = 1, unsafe[2];", &[step]), 4);
}
