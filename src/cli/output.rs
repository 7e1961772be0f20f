//! Results on stdout.

use std::fmt::Write as _;
use std::io::{self, Write};

pub use spelunk_lab::page::{counted, printable};

use super::stream::Stream;
use super::{Failed, messages};

/// Prints a result. A reader that has seen enough and closed the pipe is no error.
pub fn print(text: impl AsRef<[u8]>) -> Result<(), Failed> {
    match Stream(io::stdout().lock()).write_all(text.as_ref()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(messages::error(format!("cannot print: {error}")))
        }
        _ => Ok(()),
    }
}

pub fn print_json(value: &serde_json::Value) -> Result<(), Failed> {
    print(format!("{value:#}\n"))
}

/// Names and values in two columns.
pub fn table(rows: &[(&str, String)]) -> String {
    let width = rows.iter().map(|(name, _)| name.len()).max().unwrap_or(0);
    rows.iter().fold(String::new(), |mut text, (name, value)| {
        writeln!(text, "{name:width$}  {value}").expect("a string takes any text");
        text
    })
}

/// A rate or a large count in three digits or so, such as `31.4 M`.
pub fn roughly(value: f64) -> String {
    match value {
        1e9.. => format!("{:.2} G", value / 1e9),
        1e6.. => format!("{:.1} M", value / 1e6),
        1e3.. => format!("{:.0} k", value / 1e3),
        _ => format!("{value:.0}"),
    }
}
