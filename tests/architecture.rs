//! The table of crates in `docs/architecture.md` is true of each `Cargo.toml`.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(Path::new(ROOT).join(path)).unwrap()
}

fn entries(folder: impl AsRef<Path>) -> impl Iterator<Item = PathBuf> {
    fs::read_dir(Path::new(ROOT).join(folder)).unwrap().map(|entry| entry.unwrap().path())
}

/// The crates of the workspace that a manifest needs outside its tests.
fn dependencies(manifest: &str) -> BTreeSet<&str> {
    let section = manifest.lines().skip_while(|&line| line != "[dependencies]").skip(1);
    let names = section.take_while(|line| !line.starts_with('[')).filter_map(|line| line.strip_prefix("spelunk-"));
    names.filter_map(|rest| rest.split(['.', ' ']).next()).collect()
}

#[test]
fn each_crate_uses_what_its_row_says() {
    let page = read("docs/architecture.md");
    let crates = entries(".").filter(|folder| folder.join("src/lib.rs").exists() && folder.join("Cargo.toml").exists());
    let mut compared = 0;
    for folder in crates {
        let start = format!("| `{}/` |", folder.file_name().unwrap().to_str().unwrap());
        let row = page.lines().find(|line| line.starts_with(&start)).unwrap_or_else(|| panic!("no row {start}"));
        let uses =
            BTreeSet::from_iter(row.split('|').nth(3).unwrap().split([',', ' ']).filter(|name| !name.is_empty()));
        if !uses.contains("any") {
            assert_eq!(dependencies(&read(folder.join("Cargo.toml"))), uses, "{start}");
            compared += 1;
        }
    }
    assert!(compared > 10);
}
