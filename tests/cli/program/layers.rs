//! The program is a client of the library, and so can do nothing that another program cannot.

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::repository;

/// The crates that know no models, or that only the program has.
const ALLOWED: [&str; 3] = ["spelunk_lab", "spelunk_lsp", "spelunk_platform"];

fn files(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| files(&entry.unwrap().path())).collect(),
        Err(_) => vec![path.into()],
    }
}

#[test]
fn the_program_names_no_crate_below_the_library() {
    for file in files(&repository("src/cli")) {
        let text = fs::read_to_string(&file).unwrap();
        let code = text.lines().filter(|line| !line.trim_start().starts_with("//"));
        for word in code.flat_map(|line| line.split(|letter: char| !letter.is_alphanumeric() && letter != '_')) {
            let is_internal = word.starts_with("spelunk_") && !ALLOWED.contains(&word);
            assert!(!is_internal, "{} names `{word}`", file.display());
        }
    }
}
