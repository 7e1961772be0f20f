//! The files that `lint` and `fmt` work on. `-` is stdin.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use super::{Failed, messages};

const OTHER_ENDINGS: [&str; 4] = ["abcd", "net", "ndr", "lola"];

pub fn is_stdin(path: &Path) -> bool {
    path == "-"
}

/// What messages call the file.
pub fn name(path: &Path) -> String {
    if is_stdin(path) { "<stdin>".to_owned() } else { path.display().to_string() }
}

pub fn open(path: &Path) -> Result<Box<dyn Read>, Failed> {
    if is_stdin(path) {
        return Ok(Box::new(io::stdin()));
    } else if path
        .extension()
        .is_some_and(|ending| OTHER_ENDINGS.iter().any(|other| ending.eq_ignore_ascii_case(other)))
    {
        return Err(messages::error(format!(
            "{}: this command is for DVE; `info` shows the mistakes in a net",
            path.display()
        )));
    }
    Ok(Box::new(File::open(path).map_err(|error| messages::unreadable(path, &error))?))
}
