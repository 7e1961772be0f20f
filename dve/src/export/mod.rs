//! Writes a DVE model in other notations.

mod code;
mod diagram;
mod names;
mod plain;
mod promela;

use std::io::{self, Write};

use spelunk_ir::Model;

pub use self::diagram::{Diagram, Location, diagrams};
use self::plain::Plain;
pub use self::promela::Promela;
use crate::report::Report;
use crate::{Instance, syntax};

/// Writes `instance`, which has been read as `model`, in plain DVE. What that cannot express is invalid data.
pub fn dve(instance: &Instance, model: &Model, out: &mut dyn Write) -> io::Result<()> {
    if !syntax::parse(instance.text(), &mut Report::default()).is_typed {
        return as_it_is(instance, out);
    }
    Plain::new(model).map_err(|cause| io::Error::new(io::ErrorKind::InvalidData, cause))?.write(out)
}

/// Without the runs of empty lines that definitions leave behind.
fn as_it_is(instance: &Instance, out: &mut dyn Write) -> io::Result<()> {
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
