//! Where a model comes from.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;
use std::sync::Arc;

/// Enough of a model's file to quote it in a message.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Source(pub(crate) Arc<spelunk_ir::Source>);

impl Source {
    pub(crate) fn of_file(path: &Path) -> Self {
        let name = path.file_name().unwrap_or_default().to_string_lossy().into();
        Self(spelunk_ir::Source { name, ..Default::default() }.into())
    }

    /// The name of the file. It is empty if a limit came before the model was read.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The text of a line that a step or a fault refers to, if it is worth quoting.
    pub fn line(&self, number: u32) -> Option<&str> {
        self.0.lines.get(&number).map(String::as_str)
    }

    /// The values that its parameters were given.
    pub fn parameters(&self) -> &BTreeMap<String, String> {
        &self.0.parameters
    }

    /// The same as in `BUG=1, N=3`, if there are any.
    pub fn spell_parameters(&self) -> Option<String> {
        self.0.spell_parameters()
    }
}

impl fmt::Debug for Source {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Source").field("name", &self.0.name).finish_non_exhaustive()
    }
}
