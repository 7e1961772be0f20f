//! Trace files on disk.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, BufWriter, Read};
use std::path::Path;

use spelunk_checker::trace::file::{self, Entry, Saved};
use spelunk_ir::Model;

use super::draft::Draft;
use super::{Failed, messages};

/// Some ten million steps.
const FILE_BYTES: u64 = 2 << 30;

/// Writes all traces of a run. Without any, those of an earlier run are worth more than an empty list.
pub fn save(draft: Draft, model: &Model, traces: &[Entry<'_>]) -> Result<(), Failed> {
    if traces.is_empty() {
        draft.abandon("no verdict has a trace");
        return Ok(());
    }
    file::write(BufWriter::new(draft.file()), &model.source, traces)
        .map_err(|error| messages::error(format!("cannot write the traces: {error}")))?;
    draft.finish(&[])
}

pub fn load(path: &Path) -> Result<Vec<Saved>, Failed> {
    let refuse = |cause: &dyn std::fmt::Display| messages::error(format!("{}: {cause}", path.display()));
    let mut bytes = Vec::new();
    match File::open(path).and_then(|file| file.take(FILE_BYTES + 1).read_to_end(&mut bytes)) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Err(refuse(&"no such file")),
        Err(error) => Err(refuse(&error)),
        Ok(length) if length as u64 > FILE_BYTES => Err(refuse(&"a trace file may have at most 2 GiB")),
        Ok(_) => file::read(&encoding_rs::UTF_8.decode(&bytes).0).map_err(|error| refuse(&error)),
    }
}

/// Warns if `saved` was made with other values of parameters than `model` has.
pub fn compare_parameters(saved: &Saved, model: &Model) {
    for (name, then) in saved.parameters.iter() {
        let now = model.source.parameters.get(name);
        if now != Some(then) {
            let now = now.map_or(format!("`{name}` is not set"), |now| format!("it is {now}"));
            messages::warning(format!("the trace was made with -D {name}={then}, but here {now}"));
        }
    }
}

/// The model on which a trace without the property process runs.
pub fn without_property(model: &Model) -> Cow<'_, Model> {
    if model.property.is_some() { Cow::Owned(Model { property: None, ..model.clone() }) } else { Cow::Borrowed(model) }
}
