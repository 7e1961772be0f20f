//! The files that `lint` and `fmt` work on. `-` is stdin.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use spelunk_load::LoadError;
pub use spelunk_load::place_after;

use super::{Failed, messages};

/// Whatever its encoding, a text that is cut off here is still too long for the reader, which then says so.
const MOST_BYTES: u64 = 2 * spelunk_dve::limits::FILE_BYTES as u64 + 8;

pub fn is_stdin(path: &Path) -> bool {
    path == "-"
}

/// What messages call the file.
pub fn name(path: &Path) -> String {
    if is_stdin(path) { "<stdin>".to_owned() } else { path.display().to_string() }
}

pub fn read(path: &Path) -> Result<Vec<u8>, Failed> {
    let mut bytes = Vec::new();
    let read = if is_stdin(path) {
        io::stdin().take(MOST_BYTES).read_to_end(&mut bytes)
    } else {
        File::open(path).and_then(|file| file.take(MOST_BYTES).read_to_end(&mut bytes))
    };
    read.map_err(|error| messages::load_error(path, &LoadError::Io(error)))?;
    if spelunk_pnml::recognises(&bytes) {
        return Err(messages::error(format!(
            "{}: this command is for DVE, and this looks like XML or an archive",
            name(path)
        )));
    }
    Ok(bytes)
}
