//! Writes a DVE model in other notations.

mod diagram;
mod promela;

use std::io::{self, Write};

pub use self::diagram::{Diagram, Location, diagrams};
pub use self::promela::Promela;
use crate::Instance;

/// Writes the plain DVE of `instance`, without the runs of empty lines that definitions leave behind.
pub fn dve(instance: &Instance, out: &mut dyn Write) -> io::Result<()> {
    let text = instance.text().trim_start_matches('\u{feff}').trim().replace("\r\n", "\n");
    let mut after_gap = false;
    for line in text.split(['\n', '\r']).map(str::trim_end) {
        if !(line.is_empty() && after_gap) {
            writeln!(out, "{line}")?;
        }
        after_gap = line.is_empty();
    }
    Ok(())
}
