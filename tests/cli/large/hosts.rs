//! Ranks that are started one by one, and find each other over TCP.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};

use super::*;

/// Writes `hosts` and `secret`, and returns the addresses.
fn hosts(sandbox: &Sandbox) -> [String; 3] {
    let listeners = [(); 3].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
    let addresses = listeners.map(|listener| listener.local_addr().unwrap().to_string());
    sandbox.write("hosts", format!("\u{feff}{}", addresses.join("\r\n")));
    sandbox.write("secret", "open sesame\n");
    addresses
}

fn rank(sandbox: &Sandbox, rank: usize, flags: &str) -> Running {
    Running::start(
        sandbox.command(&format!("{EXPLORE} --hosts hosts --secret secret --rank {rank} --threads 1 {flags}")),
    )
}

#[test]
fn ranks_come_in_any_order_and_only_the_first_speaks() {
    let sandbox = grid(5);
    hosts(&sandbox);
    sandbox.write("copy.dve", [&b"// A comment moves every line.\n"[..], &sandbox.read("grid.dve")].concat());
    let mut command = sandbox.command("explore copy.dve --hosts hosts --rank 2 --threads 3 --backend interpret");
    command.env("SPELUNK_SECRET", "open sesame");
    let [last, second, first] = [Running::start(command), rank(&sandbox, 1, ""), rank(&sandbox, 0, "--threads 2")];
    first.finish().exits(0).reports(counts(5)).reports(json!({"processes": 3, "threads": 1}));
    for run in [second, last].map(|rank| rank.finish().exits(0)) {
        assert!(run.stdout.is_empty() && run.stderr.is_empty(), "{run}");
    }
}

#[test]
fn a_wrong_secret_another_model_and_noise_do_the_run_no_harm() {
    let (sandbox, other) = (grid(5), grid(4));
    let [address, ..] = hosts(&sandbox);
    for file in ["hosts", "secret"] {
        other.write(file, sandbox.read(file));
    }
    sandbox.write("wrong", "open barley");
    let [first, last] = [0, 2].map(|it| rank(&sandbox, it, ""));
    rank(&sandbox, 1, "--secret wrong").finish().refuses("the secrets differ");
    rank(&other, 1, "").finish().refuses("the models differ");
    rank(&sandbox, 1, "--disable packing").finish().refuses("optimisations");
    let (_silent, mut dice) = (TcpStream::connect(&address).unwrap(), fastrand::Rng::with_seed(1));
    for start in [&b""[..], b"spelunk?"] {
        let mut stream = TcpStream::connect(&address).unwrap();
        let _ = stream.write_all(&[start, &Vec::from_iter((0..5000).map(|_| dice.u8(..)))].concat());
        let _ = stream.read_to_end(&mut Vec::new());
    }
    let second = rank(&sandbox, 1, "");
    let run = first.finish().exits(0).reports(counts(5));
    run.says("turned away: the secrets differ").says("the models differ").says("does not speak spelunk's protocol");
    [second, last].into_iter().for_each(|rank| drop(rank.finish().exits(0)));
}

#[test]
fn ranks_agree_on_the_shape_of_a_lossy_store() {
    let sandbox = grid(3);
    hosts(&sandbox);
    let lossy = |number, flags: &str| rank(&sandbox, number, &format!("--store bitstate {flags}"));
    let [first, last] = [0, 2].map(|number| lossy(number, ""));
    lossy(1, "--hashes 2").finish().refuses("stores");
    lossy(1, "--store-size 2M").finish().refuses("stores");
    let second = lossy(1, "--hashes 4");
    first.finish().exits(3).reports(json!({"stopped": "lossy", "processes": 3}));
    [second, last].into_iter().for_each(|rank| drop(rank.finish().exits(3)));
}

#[test]
fn a_rank_that_never_comes_is_named() {
    let sandbox = grid(3);
    let [.., address] = hosts(&sandbox);
    let run = rank(&sandbox, 0, "--peer-timeout 200ms").finish().exits(3).says("has not come within 0.2 s");
    run.reports(json!({"complete": false, "lost_rank": 1}));
    sandbox.write("hosts", format!("{address}\n{address}"));
    rank(&sandbox, 0, "").finish().refuses("hosts: line 2");
    sandbox.write("hosts", address);
    rank(&sandbox, 1, "").finish().refuses("there is no rank 1");
    Run::of(sandbox.command("explore grid.dve --hosts hosts --rank 0").env_remove("SPELUNK_SECRET"))
        .refuses("need a secret");
}

#[test]
fn a_rank_that_dies_or_hangs_ends_the_others_and_the_checkpoint_goes_on() {
    let sandbox = grid(6);
    for (victim, signal, cause) in
        [(1, Signal::KILL, "has died"), (0, Signal::KILL, "has died"), (2, Signal::STOP, "has not answered")]
    {
        let (addresses, before) = (hosts(&sandbox), saved_states(&sandbox));
        let flags = "--checkpoint saved --resume saved --checkpoint-interval 0 --peer-timeout 3s";
        let mut ranks = Vec::from_iter((0..3).map(|it| rank(&sandbox, it, flags)));
        wait_until(|| saved_states(&sandbox) > before);
        let lost = ranks.remove(victim);
        lost.signal(signal);
        for run in ranks.into_iter().map(Running::finish) {
            let run = run.exits(3).says(&format!("rank {victim} at {} {cause}", addresses[victim]));
            assert!(run.stdout.is_empty() || run.json()["complete"] == false, "{run}");
        }
    }
    let before = saved_states(&sandbox);
    let run = sandbox.run(&format!("{EXPLORE} --resume saved --processes 2")).exits(0);
    run.reports(counts(6)).reports(json!({"resumed_from": before}));
}

#[test]
fn ranks_that_do_not_share_the_folder_are_refused() {
    let sandbox = grid(12);
    hosts(&sandbox);
    let ranks = [(0, "saved"), (1, "saved"), (2, "other")]
        .map(|(it, folder)| rank(&sandbox, it, &format!("--checkpoint {folder}")));
    ranks.into_iter().for_each(|rank| drop(rank.finish().refuses("some rank does not see this folder")));
}
