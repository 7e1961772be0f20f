//! Reading a model.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use spelunk_compiler::native::package::Precompiled;
use spelunk_dve::{Overflow, Setting};
use spelunk_load::{Described, Format, LoadError, Loaded};

use crate::run::on_deep_stack;
use crate::{Diagnostic, Error};

/// A model that has been read and checked for mistakes. Clones share it.
#[derive(Clone, Debug)]
pub struct Model {
    pub(crate) ir: Arc<spelunk_ir::Model>,
    pub(crate) precompiled: Option<Precompiled>,
    /// Its BEEM description, and the file of that.
    pub(crate) described: Option<(PathBuf, Arc<Described>)>,
    warnings: Arc<[Diagnostic]>,
}

/// How a model is to be read.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct LoadOptions(spelunk_load::LoadOptions);

impl LoadOptions {
    /// As the file has it.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets a parameter of a template, or a global `const` of plain DVE.
    pub fn parameter(mut self, name: &str, value: impl ToString) -> Self {
        self.0.settings.push(Setting { name: name.into(), value: value.to_string() });
        self
    }

    /// Takes the parameters of this instance of a BEEM description.
    pub fn instance(mut self, id: &str) -> Self {
        self.0.instance = Some(id.into());
        self
    }

    /// Starts a place of a place/transition net with so many tokens.
    pub fn initial(mut self, place: &str, tokens: u64) -> Self {
        self.0.initial.push((place.into(), tokens));
        self
    }

    /// Whether a DVE value that is out of range wraps around. Otherwise it is a fault.
    pub fn wrapping(mut self, wraps: bool) -> Self {
        self.0.overflow = wraps.then_some(Overflow::Wrap);
        self
    }
}

impl Model {
    /// Reads a DVE file or template, a BEEM description, a net for Tina or LoLA, PNML (plain or gzipped), a contest instance
    /// (folder or `.tgz`) or a compiled library. A library is code, and must be trusted like a program.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::load_with(path, &LoadOptions::new())
    }

    /// As [`Model::load`], with parameters or another initial marking.
    ///
    /// ```
    /// use spelunk::{LoadOptions, Model};
    ///
    /// let model = Model::load_with("models/queens.mdve", &LoadOptions::new().parameter("N", 5))?;
    /// # assert!(model.warnings().is_empty());
    /// # Ok::<(), spelunk::Error>(())
    /// ```
    pub fn load_with(path: impl AsRef<Path>, options: &LoadOptions) -> Result<Self, Error> {
        let path = path.as_ref();
        Self::read(Some(path), || spelunk_load::load(path, &options.0))
    }

    /// Reads DVE from a text.
    pub fn from_dve(text: &str) -> Result<Self, Error> {
        Self::read(None, || spelunk_load::dve("model.dve", text.as_bytes(), &Default::default(), &[]))
    }

    fn read(path: Option<&Path>, read: impl FnOnce() -> Result<Loaded, LoadError> + Send) -> Result<Self, Error> {
        let loaded = on_deep_stack(read, || {}).map_err(|error| Error::of_reader(error, path))?;
        let precompiled = if let Format::Library(library) = loaded.format { Some(library) } else { None };
        let warnings = loaded.warnings.iter().map(|warning| Diagnostic::of_reader(warning, path)).collect();
        let described = path.map(Into::into).zip(loaded.described);
        Ok(Self { ir: loaded.model, precompiled, described, warnings })
    }

    /// `ir` has been verified.
    pub(crate) fn of_ir(ir: spelunk_ir::Model) -> Self {
        Self { ir: ir.into(), precompiled: None, described: None, warnings: Arc::default() }
    }

    /// Reasons why it may not be what its author meant.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }
}
