//! Runs each `console` block of the README and of `docs/`, and follows their links.
//!
//! A line that starts with `$ ` is a shell command, and the lines below it are what it writes to stdout and stderr.
//! There, `[..]` stands for any text within a line, and a line `...` for any lines. A page's commands share a sandbox.
//! It holds each block whose fence names a file after the language, as in `dve counter.dve`.

use std::path::{Path, PathBuf};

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

fn pages() -> impl Iterator<Item = PathBuf> {
    let folders = ["docs", "docs/tutorials", "docs/guides", "docs/reference", "docs/internals"];
    folders.into_iter().flat_map(files).filter(|path| path.extension().is_some_and(|ending| ending == "md"))
}

/// The lines of a page that are no code.
fn prose(page: &Path) -> String {
    std::fs::read_to_string(page).unwrap().split("\n```").step_by(2).collect()
}

fn anchors(page: &Path) -> Vec<String> {
    let slug = |heading: &str| {
        heading.to_lowercase().replace(' ', "-").replace(|c: char| !c.is_alphanumeric() && c != '-', "")
    };
    prose(page)
        .lines()
        .filter(|line| line.starts_with('#'))
        .map(|line| slug(line.trim_start_matches(['#', ' '])))
        .collect()
}

#[test]
fn every_link_leads_somewhere_and_the_readme_leads_to_every_page() {
    let (mut broken, mut listed) = (Vec::new(), Vec::new());
    for page in pages().chain(["README.md", "CONTRIBUTING.md", "CHANGELOG.md"].map(repository)) {
        let text = prose(&page);
        let links = text.split("](").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0));
        for link in links.filter(|link| !link.starts_with("http")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            if !target.exists() || !anchor.is_empty() && !anchors(&target).iter().any(|own| own == anchor) {
                broken.push(format!("{}: {link}", page.display()));
            }
            listed.extend(page.ends_with("README.md").then_some(target));
        }
    }
    broken
        .extend(pages().filter(|page| !listed.contains(page)).map(|page| format!("{} is not listed", page.display())));
    assert_eq!(broken, [""; 0]);
}

#[test]
fn the_readme_shows_what_happens() {
    assert!(check(&repository("README.md")) > 0);
}

#[test]
fn the_manual_shows_what_happens() {
    // A thread to a page, so that one run shows every page that is wrong.
    let checks: Vec<_> = pages().map(|page| std::thread::spawn(move || check(&page))).collect();
    let results: Vec<_> = checks.into_iter().map(|check| check.join().ok()).collect();
    assert!(results.into_iter().sum::<Option<usize>>() > Some(0));
}
