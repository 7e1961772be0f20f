//! The small textual notations for nets.

use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use spelunk_ir::Diagnostic;
use spelunk_notations::{MAX_BYTES, Reading, lola, ndr, tina};
use spelunk_petri::AnyNet;

use crate::{LoadError, LoadOptions, Loaded, Remark, has_ending, net, read_past_limit};

pub(crate) struct Notation {
    name: &'static str,
    ending: &'static str,
    recognises: fn(&str) -> bool,
    read: fn(&str) -> Result<Reading, Diagnostic>,
}

static NOTATIONS: [Notation; 3] = [
    Notation { name: "Tina .net", ending: "net", recognises: tina::recognises, read: tina::read },
    Notation { name: "Tina .ndr", ending: "ndr", recognises: ndr::recognises, read: ndr::read },
    Notation { name: "LoLA", ending: "lola", recognises: lola::recognises, read: lola::read },
];

impl Notation {
    /// The name helps where the content cannot: after pages of comments, or when the first word is mistyped.
    pub fn of(path: &Path, start: &str) -> Option<&'static Self> {
        let by_content = NOTATIONS.iter().find(|notation| (notation.recognises)(start));
        by_content.or_else(|| NOTATIONS.iter().find(|notation| has_ending(path, &[notation.ending])))
    }

    pub fn load(&self, name: &str, content: impl Read, options: &LoadOptions) -> Result<Loaded, LoadError> {
        let bytes = read_past_limit(content, MAX_BYTES)?;
        let text: Arc<str> = encoding_rs::UTF_8.decode(&bytes).0.into();
        let at = |diagnostic| Remark::At { diagnostic, text: text.clone() };
        let reading = (self.read)(&text).map_err(|error| LoadError::Notation(at(error)))?;
        let dialect = format!("{}, place/transition net", self.name);
        let mut loaded = net(name, AnyNet::Plain(reading.net), dialect, reading.ignored, options)?;
        loaded.warnings.splice(..0, reading.warnings.into_iter().map(at));
        Ok(loaded)
    }
}
