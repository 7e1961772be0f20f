//! `BenchKit_head.sh`, run as the contest runs it.

use std::fs::Permissions;
use std::io::{BufRead, BufReader, Read};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Stdio};

use super::{countdown, instance, switches, xml};
use crate::support::{Run, Sandbox, repository};

/// The second fails, but only in the last state. It names every bit, so that no reduction can take one away.
fn easy_and_hard() -> [String; 3] {
    let bits = Vec::from_iter((0..60).map(|at| format!("b{at}"))).join(" ");
    [
        "exists-path(finally(integer-le(2 tokens-count(b0 b1))))".into(),
        format!("all-paths(globally(integer-le(tokens-count({bits}) 59)))"),
        "all-paths(globally(integer-le(tokens-count(b2) 0)))".into(),
    ]
}

/// A binary counter of sixty bits, each of which is a token in `a` or in `b`. It stops when all are set.
fn counter() -> Sandbox {
    let names = Vec::from_iter((0..60).map(|at| [format!("a{at}"), format!("b{at}")]));
    let places = Vec::from_iter(names.iter().flat_map(|[a, b]| [(&a[..], 1), (&b[..], 0)]));
    let side =
        |bit: usize, own: usize| Vec::from_iter((0..=bit).map(|at| (&names[at][own ^ usize::from(at < bit)][..], 1)));
    let sides = Vec::from_iter((0..60).map(|bit| [side(bit, 0), side(bit, 1)]));
    instance(&places, &Vec::from_iter(sides.iter().map(|[takes, gives]| (&takes[..], &gives[..]))))
}

fn head(instance: &Sandbox, examination: &str, seconds: &str) -> Command {
    // The nets here are to be too large, which they are only for techniques that visit states one by one.
    let script = format!("#!/bin/sh\nexec '{}' \"$@\" --disable diagrams,symmetry\n", env!("CARGO_BIN_EXE_spelunk"));
    instance.write("spelunk", script);
    let program = instance.path("spelunk");
    std::fs::set_permissions(&program, Permissions::from_mode(0o755)).unwrap();
    let folder = program.parent().unwrap();
    let mut command = instance.program(repository("BenchKit_head.sh").to_str().unwrap());
    command.envs([("BK_EXAMINATION", examination), ("BK_INPUT", "Switches-PT-60"), ("BK_TOOL", "spelunk")]);
    command.envs([("BK_TIME_CONFINEMENT", seconds), ("BK_MEMORY_CONFINEMENT", "16384")]);
    // A killed run could not clear away what rustc leaves.
    command.env("BK_BIN_PATH", format!("{}/", folder.display())).env("RUSTC", "absent");
    command
}

#[test]
fn answers_that_were_printed_survive_a_kill() {
    let instance = counter();
    instance.write("ReachabilityCardinality.xml", xml(&easy_and_hard().each_ref().map(String::as_str)));
    let mut command = head(&instance, "ReachabilityCardinality", "3600");
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let (mut stdout, mut printed) = (BufReader::new(child.stdout.take().unwrap()), String::new());
    (0..2).for_each(|_| assert!(stdout.read_line(&mut printed).unwrap() > 0));
    child.kill().unwrap();
    assert_eq!(child.wait().unwrap().signal(), Some(9), "the answers came while it was still searching");
    // This ends only if the kill has left nobody behind who holds the pipe.
    stdout.read_to_string(&mut printed).unwrap();
    Run { command: format!("{command:?}"), code: None, stdout: printed, stderr: String::new() }.answers("TRUE FALSE");
}

#[test]
fn the_confinement_is_kept_to() {
    let (instance, counter) = (switches(), counter());
    counter.write("ReachabilityCardinality.xml", xml(&[&easy_and_hard()[1]]));
    Run::of(&mut head(&counter, "ReachabilityCardinality", "1")).exits(0).answers("CANNOT_COMPUTE").says("time limit");
    let run = Run::of(head(&instance, "StateSpace", "3600").env("BK_MEMORY_CONFINEMENT", "48"));
    run.exits(0).answers("CANNOT_COMPUTE").says("memory limit");
}

#[test]
fn the_environment_names_the_examination_unless_a_flag_does() {
    let instance = countdown();
    Run::of(&mut head(&instance, "StateSpace", "3600")).exits(0).answers("4 3 3 3");
    Run::of(&mut head(&instance, "Tomorrow", "3600")).exits(0).answers("DO_NOT_COMPETE");
    Run::of(&mut head(&instance, "", "3600")).refuses("name an examination");
    Run::of(&mut head(&instance, "OneSafe", "an hour")).refuses("BK_TIME_CONFINEMENT");
    Run::of(instance.command("mcc --examination OneSafe").env("BK_EXAMINATION", "StateSpace")).answers("FALSE");
}
