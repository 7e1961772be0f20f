//! A search resumes from a changed checkpoint.
//!
//! The input is the manifest's JSON, which gets a valid checksum so that changes reach what is behind that. After a zero
//! byte come bytes that are written over the start of each file of states.

#![no_main]

use std::fs;
use std::sync::{Arc, LazyLock};

use spelunk_explicit::{Backend, Checkpoints, Context, Settings, explore};
use spelunk_ir::Model;
use xxhash_rust::xxh3::xxh3_64;

const FIXTURE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/fixtures/checkpoint-1");

static MODEL: LazyLock<Arc<Model>> =
    LazyLock::new(|| spelunk_fuzz::net(include_str!("../../tests/fixtures/checkpoint-1.net")).into());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (json, patch) = bytes.split_at(bytes.iter().position(|&byte| byte == 0).unwrap_or(bytes.len()));
    let folder = tempfile::tempdir().unwrap();
    for file in fs::read_dir(FIXTURE).unwrap().map(Result::unwrap) {
        let mut content = fs::read(file.path()).unwrap();
        content.iter_mut().zip(patch.iter().skip(1)).for_each(|(old, new)| *old = *new);
        fs::write(folder.path().join(file.file_name()), content).unwrap();
    }
    let head = format!("spelunk-checkpoint 1 {:016x}\n", xxh3_64(json));
    fs::write(folder.path().join("manifest"), [head.as_bytes(), json].concat()).unwrap();
    let (backend, checkpoints) = (Backend::Interpret, Some(Checkpoints::new(folder.path())));
    let settings = Settings { backend, threads: 1, max_states: Some(2000), checkpoints, ..Settings::default() };
    let _ = explore(&MODEL, &Context::new(settings));
});
