//! Trace files on disk.

use std::io::BufWriter;

use spelunk::Source;
use spelunk::trace::{self, Entry, Saved};

use super::draft::Draft;
use super::{Failed, messages};

/// Writes all traces of a run. Without any, those of an earlier run are worth more than an empty list.
pub fn save(draft: Draft, source: &Source, traces: &[Entry<'_>]) -> Result<(), Failed> {
    if traces.is_empty() {
        draft.abandon("no verdict has a trace");
        return Ok(());
    }
    trace::write(BufWriter::new(draft.file()), source, traces)
        .map_err(|error| messages::error(format!("cannot write the traces: {error}")))?;
    draft.finish(&[])
}

/// Warns if `saved` was made with other values of parameters than those of `source`.
pub fn compare_parameters(saved: &Saved, source: &Source) {
    for (name, then) in saved.parameters.iter() {
        let now = source.parameters().get(name);
        if now != Some(then) {
            let now = now.map_or(format!("`{name}` is not set"), |now| format!("it is {now}"));
            messages::warning(format!("the trace was made with -D {name}={then}, but here {now}"));
        }
    }
}
