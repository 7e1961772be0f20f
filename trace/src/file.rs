//! The stored form of traces, as `docs/reference/formats.md` describes it.
//!
//! All that a [`Trace`] says is written. Only names and values are read back, so a file outlives edits of its model
//! that move lines or reorder declarations.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::sync::Arc;

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::ser::{Formatter, Serializer};
use spelunk_ir::Source;

use super::{Name, Trace, Values};

const FORMAT: &str = "spelunk-traces";

/// Raised by any change that an older reader would misread.
const VERSION: u64 = 1;

/// A trace to be saved, and what it is a trace of.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Entry<'a> {
    /// The name of the property.
    pub name: &'a str,
    /// What is wrong with the model in its last state, where the values alone do not say so.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ends_in: Option<Failure>,
    /// Its formula, if it has one.
    pub formula: Option<&'a str>,
    /// The trace.
    pub trace: &'a Trace,
}

/// Something that an edit of the model can take away from a state without changing its values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Failure {
    /// A step faults.
    Fault,
    /// An assertion does not hold.
    Assertion,
}

/// A trace as it was read, which only a [`Replayer`](super::Replayer) can confirm.
#[derive(Clone, Debug, Deserialize)]
#[non_exhaustive]
pub struct Saved {
    /// The name of the property.
    pub name: String,
    /// Its formula, if it has one.
    pub formula: Option<String>,
    /// As [`Entry::ends_in`].
    pub ends_in: Option<Failure>,
    /// Those of the model that it was made on, which the file gives once for all its traces.
    #[serde(skip)]
    pub parameters: Arc<BTreeMap<String, String>>,
    pub(super) trace: SavedTrace,
}

#[derive(Clone, Debug, Deserialize)]
pub(super) struct SavedTrace {
    pub initial: Values,
    pub steps: Vec<SavedStep>,
    pub loop_from: Option<usize>,
    pub automaton: Option<Name>,
    pub deadlock: Option<IgnoredAny>,
}

#[derive(Clone, Debug, Deserialize)]
pub(super) struct SavedStep {
    pub label: Name,
    pub changes: Values,
}

/// Why a text holds no traces.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum ReadError {
    #[error("this is not a valid trace file: {0}")]
    Malformed(String),
    #[error("this is not a trace file, which `check --trace` writes: it lacks `\"format\": \"{FORMAT}\"`")]
    Foreign,
    #[error("this is version {0} of the trace format, and only version {VERSION} can be read")]
    Version(u64),
    #[error("the loop of `{name}` starts at index {start}, beyond the end of its steps")]
    Loop { name: String, start: usize },
}

impl From<serde_json::Error> for ReadError {
    fn from(error: serde_json::Error) -> Self {
        Self::Malformed(error.to_string())
    }
}

impl Saved {
    /// How many steps it has.
    pub fn steps(&self) -> usize {
        self.trace.steps.len()
    }

    /// As [`Trace::loop_from`].
    pub fn loop_from(&self) -> Option<usize> {
        self.trace.loop_from
    }

    /// Whether it is said to end in a deadlock.
    pub fn ends_in_deadlock(&self) -> bool {
        self.trace.deadlock.is_some() || self.loop_from() == Some(self.steps())
    }

    /// Whether the model's property runs along.
    pub fn has_automaton(&self) -> bool {
        self.trace.automaton.is_some()
    }
}

/// Writes the traces of one run. The name and the parameters of the model's `source` are for people.
pub fn write(mut out: impl Write, source: &Source, traces: &[Entry<'_>]) -> io::Result<()> {
    #[derive(Serialize)]
    struct File<'a> {
        format: &'a str,
        version: u64,
        model: &'a str,
        #[serde(skip_serializing_if = "BTreeMap::is_empty")]
        parameters: &'a BTreeMap<String, String>,
        traces: &'a [Entry<'a>],
    }
    let file = File { format: FORMAT, version: VERSION, model: &source.name, parameters: &source.parameters, traces };
    file.serialize(&mut Serializer::with_formatter(&mut out, StepPerLine::default()))?;
    writeln!(out).and_then(|()| out.flush())
}

/// Reads what [`write()`] has written.
pub fn read(text: &str) -> Result<Vec<Saved>, ReadError> {
    #[derive(Deserialize)]
    #[serde(expecting = "an object")]
    struct Header {
        format: Option<String>,
    }
    #[derive(Deserialize)]
    struct Version {
        version: u64,
    }
    #[derive(Deserialize)]
    struct Body {
        #[serde(default)]
        parameters: BTreeMap<String, String>,
        traces: Vec<Saved>,
    }
    // Each part is read by itself, since the one before it says whether it has the expected form at all.
    if serde_json::from_str::<Header>(text)?.format.as_deref() != Some(FORMAT) {
        return Err(ReadError::Foreign);
    }
    let Version { version } = serde_json::from_str(text)?;
    if version != VERSION {
        return Err(ReadError::Version(version));
    }
    let Body { parameters, mut traces } = serde_json::from_str(text)?;
    let parameters = Arc::new(parameters);
    traces.iter_mut().for_each(|saved| saved.parameters = parameters.clone());
    let beyond = |saved: &Saved| Some((saved.name.clone(), saved.loop_from().filter(|&start| start > saved.steps())?));
    match traces.iter().find_map(beyond) {
        Some((name, start)) => Err(ReadError::Loop { name, start }),
        None => Ok(traces),
    }
}

/// Indents down to the steps and keeps each on one line, so that files can be read and compared line by line.
#[derive(Default)]
struct StepPerLine {
    depth: usize,
    has_items: bool,
}

impl StepPerLine {
    /// The file, its traces, one entry, its trace, and the steps of that.
    const INDENTED: usize = 5;

    fn open<W: ?Sized + Write>(&mut self, out: &mut W, bracket: &str) -> io::Result<()> {
        (self.depth, self.has_items) = (self.depth + 1, false);
        out.write_all(bracket.as_bytes())
    }

    fn close<W: ?Sized + Write>(&mut self, out: &mut W, bracket: &str) -> io::Result<()> {
        self.depth -= 1;
        if std::mem::replace(&mut self.has_items, true) && self.depth < Self::INDENTED {
            write!(out, "\n{:1$}", "", 2 * self.depth)?;
        }
        out.write_all(bracket.as_bytes())
    }

    fn item<W: ?Sized + Write>(&mut self, out: &mut W, is_first: bool) -> io::Result<()> {
        self.has_items = true;
        match (self.depth <= Self::INDENTED, is_first) {
            (true, _) => write!(out, "{}\n{:2$}", if is_first { "" } else { "," }, "", 2 * self.depth),
            (false, true) => Ok(()),
            (false, false) => out.write_all(b", "),
        }
    }
}

impl Formatter for StepPerLine {
    fn begin_array<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        self.open(out, "[")
    }

    fn end_array<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        self.close(out, "]")
    }

    fn begin_array_value<W: ?Sized + Write>(&mut self, out: &mut W, is_first: bool) -> io::Result<()> {
        self.item(out, is_first)
    }

    fn begin_object<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        self.open(out, "{")
    }

    fn end_object<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        self.close(out, "}")
    }

    fn begin_object_key<W: ?Sized + Write>(&mut self, out: &mut W, is_first: bool) -> io::Result<()> {
        self.item(out, is_first)
    }

    fn begin_object_value<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        out.write_all(b": ")
    }
}
