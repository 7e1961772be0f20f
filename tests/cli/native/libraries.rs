//! A compiled library stands alone, and its manifest decides whether its code is run.

use serde_json::json;
use spelunk_runtime::abi;

use crate::support::{Run, Sandbox};

/// Has rustc make a dynamic library of a source file.
pub fn build(sandbox: &Sandbox, source: &str, library: &str) {
    let flags = ["--crate-type=cdylib", "--edition=2024", "-Cpanic=abort", "-O", source, "-o", library];
    Run::of(sandbox.program(&std::env::var("RUSTC").unwrap_or("rustc".into())).args(flags)).exits(0);
}

/// A sandbox with `m.so`, whose model is gone.
fn compiled(example: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.run(&format!("compile models/{example} -o m.so")).exits(0);
    std::fs::remove_file(sandbox.path("models")).unwrap();
    sandbox
}

/// Copies `m.so` to `patched.so`, with `new` written over the place where `old` starts.
fn patch(sandbox: &Sandbox, old: &str, new: &str) {
    let mut bytes = sandbox.read("m.so");
    let start = bytes.windows(old.len()).position(|window| window == old.as_bytes()).expect("the manifest has it");
    bytes[start..][..new.len()].copy_from_slice(new.as_bytes());
    sandbox.write("patched.so", bytes);
}

#[test]
fn a_library_needs_neither_its_model_nor_rustc() {
    for (example, states) in [("hanoi.dve", 2187), ("conveyor.pnml", 10626)] {
        let sandbox = compiled(example);
        for line in ["explore m.so --json", "explore m.so --json --backend native"] {
            sandbox.run_without_rustc(line).exits(0).reports(json!({"states": states, "backend": "native"}));
        }
        sandbox.run_without_rustc("info m.so").exits(0).prints(example);
    }
}

#[test]
fn a_library_explains_a_fault_by_its_source_line() {
    let sandbox = Sandbox::with("m.dve", crate::support::looping("byte x = 254;", &["effect x = x + 1;"]));
    sandbox.run("compile m.dve -o m.so").exits(0);
    std::fs::remove_file(sandbox.path("m.dve")).unwrap();
    sandbox.run_without_rustc("explore m.so").exits(1).prints("m.dve:3").prints("x = x + 1");
}

#[test]
fn one_for_another_machine_or_an_older_abi_runs_from_its_ir() {
    let (sandbox, version) = (compiled("peterson.dve"), format!("spelunk-abi {}", abi::VERSION));
    let target = format!("\ntarget {}", std::env::consts::ARCH);
    for (old, new) in [(&version[..], "spelunk-abi 0"), (&target, "\ntarget z"), ("\nfeatures ", "\nfeaturesz")] {
        patch(&sandbox, old, new);
        let run = sandbox.run_without_rustc("explore patched.so --json");
        run.exits(0).reports(json!({"states": 20, "backend": "interpret"}));
        let run = sandbox.run("explore patched.so --json --backend native");
        run.exits(0).reports(json!({"states": 20, "backend": "native"}));
        std::fs::remove_dir_all(sandbox.path("cache")).unwrap();
    }
}

#[test]
fn a_newer_or_truncated_one_is_refused() {
    let sandbox = compiled("peterson.dve");
    patch(&sandbox, &format!("spelunk-abi {}", abi::VERSION), "spelunk-abi 9");
    sandbox.run("explore patched.so").refuses("patched.so: the library has ABI version 9");
    let whole = sandbox.read("m.so");
    for length in [4, 64, whole.len() / 2, whole.len() - 1] {
        sandbox.write("cut.so", &whole[..length]);
        sandbox.run("explore cut.so").refuses("cut.so: the library is truncated");
    }
}

#[test]
fn one_that_is_not_ours_is_refused() {
    let sandbox = Sandbox::with("other.rs", "#[unsafe(no_mangle)] static answer: u8 = 42;");
    build(&sandbox, "other.rs", "other.so");
    sandbox.run("explore other.so").refuses("other.so: this library was not compiled by spelunk");
}

/// The fixture never changes. Code is good for one machine only, so the fixture is the manifest, which must be enough.
#[test]
fn version_1_always_opens() {
    let manifest = concat!(include_str!("../../fixtures/library.v1.manifest"), "\0").as_bytes();
    let source = format!("#[unsafe(no_mangle)] static spelunk_manifest: [u8; {}] = {manifest:?};", manifest.len());
    let sandbox = Sandbox::with("v1.rs", source);
    build(&sandbox, "v1.rs", "v1.so");
    sandbox.run("explore v1.so --json").exits(0).reports(json!({"states": 20, "transitions": 34, "deadlocks": 0}));
}

#[test]
fn damaged_code_is_not_run_and_a_damaged_model_is_refused() {
    let sandbox = compiled("peterson.dve");
    let mut bytes = sandbox.read("m.so");
    let last_before_seal = bytes.len() - 79;
    bytes[last_before_seal] ^= 1;
    sandbox.write("flipped.so", bytes);
    let run = sandbox.run_without_rustc("explore flipped.so --json");
    run.exits(0).reports(json!({"states": 20, "backend": "interpret"}));
    patch(&sandbox, "\nlayout\n", "\nLayout\n");
    sandbox.run("explore patched.so").refuses("its model does not match its checksum");
}

#[test]
fn only_a_file_with_the_ending_of_a_library_is_code() {
    let sandbox = compiled("peterson.dve");
    for name in ["model.dve", "model.pnml", "model", "m.so.net"] {
        sandbox.write(name, sandbox.read("m.so"));
        for command in ["explore", "check", "info"] {
            sandbox.run(&format!("{command} {name}")).refuses("only run from a file whose name ends in .so");
        }
    }
}

#[test]
fn a_library_records_its_parameters_and_keeps_them() {
    let model = crate::support::looping("const byte N = 2; byte x;", &["guard x < N; effect x = x + 1;"]);
    let sandbox = Sandbox::with("m.dve", model);
    sandbox.run("compile m.dve -D N=5 -o m.so").exits(0);
    let parameters = json!([{"name": "N", "default": null, "value": "5"}]);
    sandbox.run("info m.so --json").exits(0).reports(json!({ "parameters": parameters }));
    sandbox.run("explore m.so -D N=3").refuses("here N=5");
    sandbox.run("explore m.so --overflow wrap").refuses("compile the model again");
    sandbox.run("profile m.so --json").exits(0).reports(json!({"states": 6, "parameters": {"N": "5"}}));
}
