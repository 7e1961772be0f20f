//! A search goes on from where it was saved, and a checkpoint that is not right is never used.

use std::fs;
use std::time::Duration;

use super::*;
use crate::exploring::widening::{DELAY, late};
use crate::support::{files, repository};

fn saved_file(sandbox: &Sandbox, prefix: &str) -> String {
    let mut names =
        fs::read_dir(sandbox.path("saved")).unwrap().map(|it| it.unwrap().file_name().into_string().unwrap());
    format!("saved/{}", names.find(|name| name.starts_with(prefix)).unwrap())
}

#[test]
fn a_run_goes_on_with_another_store_threads_processes_and_layout() {
    let sandbox = grid(5);
    sandbox.run(&format!("{EXPLORE} --checkpoint saved --max-states 5000")).exits(3).says("--resume saved");
    for (flags, limit) in [
        ("--store compact --threads 3 --disable packing", 15_000),
        ("--processes 3", 30_000),
        ("--processes 2 --threads 2 --disable ranges,skipping", 50_000),
    ] {
        let before = saved_states(&sandbox);
        let run = sandbox.run(&format!("{EXPLORE} --resume saved {flags} --max-states {limit}")).exits(3);
        run.reports(json!({"resumed_from": before, "stopped": "states", "checkpoints": 1}));
        assert!(saved_states(&sandbox) > Some(limit));
    }
    for _ in 0..2 {
        sandbox.run(&format!("{EXPLORE} --resume saved")).exits(0).reports(counts(5));
    }
}

#[test]
fn a_run_that_is_killed_again_and_again_ends_with_the_exact_counts() {
    let (sandbox, mut dice) = (grid(6), fastrand::Rng::with_seed(1));
    let line = format!("{EXPLORE} --checkpoint saved --resume saved --threads 2");
    for _ in 0..8 {
        let before = saved_states(&sandbox);
        let running = Running::start(sandbox.command(&format!("{line} --checkpoint-interval 0")));
        wait_until(|| saved_states(&sandbox) > before || before == Some(1_000_000));
        std::thread::sleep(Duration::from_micros(dice.u64(..5000)));
        drop(running);
        assert!(saved_states(&sandbox) >= before);
    }
    let before = saved_states(&sandbox);
    sandbox.run(&line).exits(0).reports(counts(6)).reports(json!({"resumed_from": before}));
}

#[test]
fn a_signal_saves_the_search_and_no_second_run_shares_its_folder() {
    let sandbox = grid(12);
    let line = format!("{EXPLORE} --checkpoint saved --resume saved --threads 1");
    let running = Running::start(sandbox.command(&line));
    wait_until(|| fs::read_dir(sandbox.path("saved")).is_ok_and(|files| files.count() > 1));
    sandbox.run(&line).refuses("another run is using it");
    running.signal(Signal::TERM);
    let run = running.finish().exits(3);
    run.reports(json!({"stopped": "interrupt", "checkpoints": 1, "states": saved_states(&sandbox)}));
}

#[test]
fn a_run_that_is_out_of_memory_goes_on_with_more() {
    for flags in ["--threads 2", "--processes 2"] {
        let (sandbox, wide) = (grid(6), format!("{EXPLORE} --disable ranges,packing --store exact"));
        let model = String::from_utf8(sandbox.read("grid.dve")).unwrap();
        sandbox.write("grid.dve", model.replace("byte x[6]", "int x[32]"));
        let run = sandbox.run(&format!("{wide} --checkpoint saved --memory 56M {flags}")).exits(3);
        run.reports(json!({"stopped": "memory", "checkpoints": 1}));
        sandbox.run(&format!("{wide} --resume saved")).exits(0).reports(counts(6));
    }
}

#[test]
fn a_widening_keeps_the_states_so_far() {
    let (sandbox, line) = (late(&[("a", 1 << 20)], ""), "explore m.pnml --json --backend interpret --threads 1");
    sandbox.run(&format!("{line} --checkpoint saved --max-states 1000")).exits(3);
    for _ in 0..2 {
        let run = sandbox.run(&format!("{line} --resume saved")).exits(0);
        assert_ne!(run.json()["widenings"], 0, "{run}");
        run.reports(json!({"states": DELAY + 2, "transitions": DELAY + 1, "max_token_in_place": 1 << 20}));
    }
}

#[test]
fn verdicts_are_kept_and_get_their_traces() {
    let sandbox = grid(5);
    let line = "check grid.dve --json --backend interpret --reach 'x[0] == 2' --deadlock-free --bound '2 - x[1]'";
    let answers = |run: Run| {
        let results = run.json()["results"].as_array().unwrap().clone();
        json!(Vec::from_iter(results.iter().map(|it| json!([
            it["holds"],
            it["trace"]["steps"].as_array().map(Vec::len),
            it["bound"]
        ]))))
    };
    for flags in ["--checkpoint saved --max-states 20000", "--resume saved --max-states 1"] {
        let run = sandbox.run(&format!("{line} {flags}")).exits(3);
        assert_eq!(answers(run), json!([[true, 2, null], [null, null, null], [null, null, null]]));
    }
    let run = sandbox.run(&format!("{line} --resume saved --processes 2")).exits(1);
    assert_eq!(answers(run), json!([[true, 2, null], [false, 45, null], [true, 0, 2]]));
}

#[test]
fn a_checkpoint_is_only_for_its_own_model_and_question() {
    let sandbox = grid(4);
    let model = String::from_utf8(sandbox.read("grid.dve")).unwrap();
    sandbox.run(&format!("{EXPLORE} --resume saved")).refuses("no checkpoint to resume");
    sandbox.run(&format!("{EXPLORE} --checkpoint saved --max-states 100")).exits(3);
    sandbox.run(&format!("{EXPLORE} --checkpoint saved")).refuses("has a checkpoint already");
    sandbox.run(&format!("{EXPLORE} --resume saved --checkpoint other")).refuses("different folders");
    sandbox.run("check grid.dve --resume saved").refuses("for other properties");
    sandbox.run("explore models/hanoi.dve --resume saved").refuses("another model: the variables differ");
    sandbox.write("other.dve", model.replacen("< 9", "< 8", 1));
    sandbox.run("explore other.dve --resume saved").refuses("another model: the transitions differ");
    sandbox.write("same.dve", format!("// A comment moves every line.\n{model}"));
    sandbox.run("explore same.dve --resume ./saved --checkpoint saved").exits(0);
}

#[test]
fn a_lossy_store_neither_spoils_a_checkpoint_nor_leads_to_a_proof() {
    let sandbox = grid(4);
    sandbox.run(&format!("{EXPLORE} --checkpoint saved --max-states 100")).exits(3);
    let before = saved_states(&sandbox);
    for flags in ["--store hash", "--store bitstate --memory 64M --processes 2"] {
        sandbox.run(&format!("{EXPLORE} --resume saved {flags}")).exits(3).says("the exact checkpoint stays");
    }
    sandbox.run(&format!("{EXPLORE} --resume saved --max-states 1")).reports(json!({"states": before}));
    sandbox.run(&format!("{EXPLORE} --resume saved")).exits(0).reports(counts(4));
    sandbox.run(&format!("{EXPLORE} --checkpoint lossy --store hash --max-states 100")).exits(3);
    sandbox.run(&format!("{EXPLORE} --resume lossy")).refuses("comes from a lossy store");
}

#[test]
fn other_files_in_the_folder_are_left_alone() {
    let (sandbox, names) = (grid(3), ["saved/lock", "saved/waiting-room.states"]);
    fs::create_dir(sandbox.path("saved")).unwrap();
    names.iter().for_each(|name| sandbox.write(name, "precious"));
    sandbox.run(&format!("{EXPLORE} --checkpoint saved")).exits(0);
    assert!(names.iter().all(|name| sandbox.read(name) == b"precious"));
}

#[test]
fn a_run_under_nohup_outlives_its_terminal() {
    let sandbox = grid(12);
    let mut command = sandbox.program("sh");
    let script = format!("trap '' HUP; exec \"$0\" {EXPLORE} --checkpoint saved --checkpoint-interval 0");
    command.args(["-c", &script, env!("CARGO_BIN_EXE_spelunk")]);
    let running = Running::start(command);
    for _ in 0..20 {
        let before = saved_states(&sandbox);
        wait_until(|| saved_states(&sandbox) > before);
        running.signal(Signal::HUP);
    }
    running.signal(Signal::KILL);
    assert_eq!(running.finish().code, None);
}

#[test]
fn damage_anywhere_is_refused() {
    let (sandbox, mut dice) = (grid(4), fastrand::Rng::with_seed(2));
    sandbox.run(&format!("{EXPLORE} --checkpoint saved --max-states 5000 --threads 1")).exits(3);
    for file in ["manifest", "expanded", "waiting"].map(|prefix| saved_file(&sandbox, prefix)) {
        let whole = sandbox.read(&file);
        let flipped = [0, 8, 16, 23, dice.usize(24..whole.len()), whole.len() - 1].map(|position| {
            let mut bytes = whole.clone();
            bytes[position] ^= 1;
            bytes
        });
        for (nth, bytes) in flipped.iter().map(Vec::as_slice).chain([&whole[..whole.len() / 2], &[]]).enumerate() {
            sandbox.write(&file, bytes);
            let processes = if nth == 4 { 2 } else { 1 };
            sandbox.run(&format!("{EXPLORE} --resume saved --processes {processes}")).refuses("is damaged");
        }
        sandbox.write(&file, whole);
    }
    let manifest = String::from_utf8(sandbox.read("saved/manifest")).unwrap();
    sandbox.write("saved/manifest", manifest.replacen("checkpoint 1", "checkpoint 2", 1));
    sandbox.run(&format!("{EXPLORE} --resume saved")).refuses("a later version");
    sandbox.write("saved/manifest", manifest);
    sandbox.run(&format!("{EXPLORE} --resume saved")).exits(0).reports(counts(4));
}

/// A limit on the size of files stands for it.
#[test]
fn a_full_disk_is_a_warning_and_leaves_the_last_checkpoint() {
    let sandbox = grid(5);
    sandbox.run(&format!("{EXPLORE} --checkpoint saved --max-states 1000")).exits(3);
    let before = saved_states(&sandbox);
    for flags in ["--threads 2", "--processes 2"] {
        let script = format!("trap '' XFSZ; ulimit -f 32; exec \"$0\" {EXPLORE} --resume saved {flags}");
        let run = Run::of(sandbox.program("sh").args(["-c", &script, env!("CARGO_BIN_EXE_spelunk")]));
        run.exits(0).says("warning: no checkpoint was saved in saved, nor can any later one").reports(counts(5));
    }
    sandbox.run(&format!("{EXPLORE} --resume saved")).reports(counts(5)).reports(json!({"resumed_from": before}));
}

#[test]
fn a_checkpoint_of_format_1_opens() {
    let sandbox = Sandbox::new();
    fs::create_dir(sandbox.path("saved")).unwrap();
    for file in files("tests/fixtures/checkpoint-1") {
        fs::copy(&file, sandbox.path("saved").join(file.file_name().unwrap())).unwrap();
    }
    fs::copy(repository("tests/fixtures/checkpoint-1.net"), sandbox.path("m.net")).unwrap();
    let run = sandbox.run("explore m.net --json --resume saved").exits(0);
    assert!(run.json()["resumed_from"].as_u64() > Some(100), "{run}");
    // Twelve tokens in a ring of four places, beside one in a ring of three: C(15, 3) * 3 markings.
    run.reports(json!({"states": 455 * 3, "transitions": 4 * 364 * 3 + 455 * 3, "max_token_per_marking": 13}));
}
