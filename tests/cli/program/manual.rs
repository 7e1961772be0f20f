//! Runs each `console` block of the README and of `docs/`.
//!
//! A line that starts with `$ ` is a shell command, and the lines below it are what it writes to stdout and stderr.
//! There, `[..]` stands for any text within a line, and a line `...` for any lines. A page's commands share a sandbox.
//! It holds each block whose fence names a file after the language, as in `dve counter.dve`.

use std::path::Path;

use crate::support::{Run, Sandbox, files, repository};

/// The commands of a page, each with its output.
fn examples(page: &str) -> Vec<(&str, String)> {
    let mut examples: Vec<(&str, String)> = Vec::new();
    for block in page.split("```console\n").skip(1) {
        for line in block.lines().take_while(|&line| line != "```") {
            match line.strip_prefix("$ ") {
                Some(command) => examples.push((command, String::new())),
                None => examples.last_mut().expect("a block starts with a command").1 += &format!("{line}\n"),
            }
        }
    }
    examples
}

/// The name and the content of each block that is a file.
fn named_blocks(page: &str) -> impl Iterator<Item = (&str, String)> {
    page.split("\n```").skip(1).step_by(2).filter_map(|block| {
        let (fence, content) = block.split_once('\n')?;
        Some((fence.split_once(' ')?.1, format!("{content}\n")))
    })
}

/// Returns how many commands were run.
fn check(page: &Path) -> usize {
    let (sandbox, text, mut status) = (Sandbox::new(), std::fs::read_to_string(page).unwrap(), 0);
    named_blocks(&text).for_each(|(name, content)| sandbox.write(name, content));
    let examples = examples(&text);
    for (command, expected) in &examples {
        println!("{}: {command}", page.display());
        let script = format!("spelunk() {{ \"$0\" \"$@\"; }}; exec 2>&1; (exit {status}); {command}");
        let run = Run::of(sandbox.program("sh").args(["-c", &script, env!("CARGO_BIN_EXE_spelunk")]));
        status = run.code.expect("no signal ends a command");
        // On a busy machine, even a small model takes long enough for a verdict to be announced.
        let lines = run.stdout.split_inclusive('\n').filter(|line| !line.starts_with("note: still to find the trace"));
        snapbox::assert_data_eq!(String::from_iter(lines), expected.as_str());
    }
    examples.len()
}

#[test]
fn the_readme_shows_what_happens() {
    assert!(check(&repository("README.md")) > 0);
}

#[test]
fn the_manual_shows_what_happens() {
    let pages = files("docs").into_iter().filter(|path| path.extension().is_some_and(|it| it == "md"));
    // A thread to a page, so that one run shows every page that is wrong.
    let checks: Vec<_> = pages.map(|page| std::thread::spawn(move || check(&page))).collect();
    let results: Vec<_> = checks.into_iter().map(|check| check.join().ok()).collect();
    assert!(results.into_iter().sum::<Option<usize>>() > Some(0));
}
