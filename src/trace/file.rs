//! Files of traces, and holding those against a model.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use spelunk_trace::{Replayer, file};

use super::{Entry, Misfit, Saved, Walk};
use crate::{Diagnostic, Error, Model, Source};

/// Some ten million steps.
const FILE_BYTES: u64 = 2 << 30;

/// Writes traces of the model from `source`, such as [those of a report](crate::Report::traces).
pub fn write(out: impl Write, source: &Source, traces: &[Entry<'_>]) -> io::Result<()> {
    file::write(out, &source.0, traces)
}

/// Reads a file that [`write()`] has written.
pub fn load(path: impl AsRef<Path>) -> Result<Vec<Saved>, Error> {
    let (path, mut bytes) = (path.as_ref(), Vec::new());
    let refuse = |cause: String| Error::Model(vec![Diagnostic::error(cause).about(Some(path))]);
    match File::open(path).and_then(|file| file.take(FILE_BYTES + 1).read_to_end(&mut bytes)) {
        Err(source) => Err(Error::Io { path: path.into(), source }),
        Ok(length) if length as u64 > FILE_BYTES => Err(refuse("a trace file may have at most 2 GiB".into())),
        Ok(_) => file::read(&encoding_rs::UTF_8.decode(&bytes).0).map_err(|error| refuse(error.to_string())),
    }
}

impl Model {
    /// For each of `traces`, where it stops being a path of this model, if it does.
    pub fn replay(&self, traces: &[Saved]) -> Vec<Option<Box<Misfit>>> {
        let model = traces.iter().fold(self.clone(), |model, saved| model.covering(saved));
        let (mut alone, mut in_product) = (Replayer::new(model.without_property()), Replayer::new(model.ir()));
        let replay = |saved: &Saved| if saved.has_automaton() { in_product.replay(saved) } else { alone.replay(saved) };
        traces.iter().map(replay).map(Result::err).collect()
    }

    /// A walk along `saved` as far as that fits, and why it fits no further.
    pub fn walk_along(&self, saved: &Saved) -> (Walk<'_>, Option<Box<Misfit>>) {
        let mut replayer = Replayer::new(if saved.has_automaton() { self.ir() } else { self.without_property() });
        let misfit = replayer.replay(saved).err();
        (Walk(replayer.into_walk()), misfit)
    }
}
