//! Reading a model.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use spelunk_load::{Described, Format, LoadError, Loaded};

use crate::dve::{Overflow, Setting};
use crate::{Diagnostic, Error, Optimisation, Options, Run, Source};

/// A model that has been read and checked for mistakes. Clones share it.
#[derive(Clone, Debug)]
pub struct Model {
    pub(crate) loaded: Arc<Loaded>,
    path: Option<PathBuf>,
    source: Source,
    without_property: Arc<OnceLock<spelunk_ir::Model>>,
    warnings: Arc<[Diagnostic]>,
    notes: Arc<[Diagnostic]>,
}

/// How a model is to be read.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct LoadOptions(pub(crate) spelunk_load::LoadOptions);

impl LoadOptions {
    /// As the file has it.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets a parameter of a template, or a global `const` of plain DVE or of ABCD.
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

    /// The same as an express choice, which a net warns of and a compiled library refuses.
    pub fn overflow(mut self, overflow: Overflow) -> Self {
        self.0.overflow = Some(overflow);
        self
    }
}

impl Model {
    /// Reads a DVE file or template, a BEEM description, ABCD, a net for Tina or LoLA, PNML (plain or gzipped), a contest instance
    /// (folder or `.tgz`) or a compiled library. A library is code, and must be trusted like a program.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::load_with(path, &LoadOptions::new())
    }

    /// As [`Model::load`], with parameters or another initial marking.
    ///
    /// ```
    /// use spelunk::{LoadOptions, Model};
    ///
    /// let model = Model::load_with("models/queens.dve", &LoadOptions::new().parameter("N", 5))?;
    /// # assert!(model.warnings().is_empty());
    /// # Ok::<(), spelunk::Error>(())
    /// ```
    pub fn load_with(path: impl AsRef<Path>, options: &LoadOptions) -> Result<Self, Error> {
        Options::new().start().load(path, options).map_err(Error::without_warnings)
    }

    /// Reads DVE from a text.
    pub fn from_dve(text: &str) -> Result<Self, Error> {
        let read = |how: &_| spelunk_load::dve("model.dve", text.as_bytes(), how, &[]);
        Options::new().start().read(None, &LoadOptions::new(), read).map_err(Error::without_warnings)
    }

    /// `ir` has been verified.
    pub(crate) fn of_ir(ir: spelunk_ir::Model) -> Self {
        Self::new(Loaded::new(ir.into(), Format::Dve), None)
    }

    fn new(mut loaded: Loaded, path: Option<&Path>) -> Self {
        Self {
            warnings: loaded.warnings.drain(..).map(|warning| Diagnostic::of_reader(&warning, path)).collect(),
            notes: Arc::default(),
            source: Source(loaded.model.source.clone().into()),
            loaded: loaded.into(),
            path: path.map(Into::into),
            without_property: Arc::default(),
        }
    }

    /// The same model in another unfolding.
    pub(crate) fn replaced(&self, loaded: Arc<Loaded>) -> Self {
        Self { loaded, without_property: Arc::default(), ..self.clone() }
    }

    /// Reasons why it may not be what its author meant.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// What else is worth knowing about how it was read.
    pub fn notes(&self) -> &[Diagnostic] {
        &self.notes
    }

    /// Where it comes from.
    pub fn source(&self) -> &Source {
        &self.source
    }

    /// Whether it is a Petri net.
    pub fn is_net(&self) -> bool {
        self.ir().is_net()
    }

    /// What formulas call the transitions of a net.
    pub fn transitions(&self) -> Vec<String> {
        self.ir().transitions().into_iter().map(|transition| transition.name.to_string()).collect()
    }

    /// Whether it is the unfolding of a coloured net.
    pub fn is_unfolded(&self) -> bool {
        self.loaded.coloured.is_some() && self.loaded.net.is_some()
    }

    /// Whether it is a net that declares markings in which it may stop.
    pub fn has_final_markings(&self) -> bool {
        self.ir().finals.is_some()
    }

    /// Refuses a coloured net whose markings are too wide to be stored or shown. Such a net can only be checked.
    pub fn require_whole_states(&self) -> Result<(), Error> {
        let refusal = "a marking of this net has more than 4,194,304 pairs of a place and a colour, so it can be checked, \
                       but not explored, compiled or simulated";
        if self.ir().is_vast() { Err(Error::unsupported(refusal)) } else { Ok(()) }
    }

    /// Whether it declares some of its actions fair.
    pub fn has_fairness(&self) -> bool {
        !self.ir().fairness.is_empty()
    }

    /// The same model without the net or the DVE that it was made from, which can be large. It can be searched and checked,
    /// but no longer exported or described in full.
    #[must_use]
    pub fn stripped(mut self) -> Self {
        let loaded = Arc::make_mut(&mut self.loaded);
        (loaded.net, loaded.coloured, loaded.instance) = (None, None, None);
        self
    }

    pub(crate) fn ir(&self) -> &Arc<spelunk_ir::Model> {
        &self.loaded.model
    }

    /// The model on which a trace without the property process runs.
    pub(crate) fn without_property(&self) -> &spelunk_ir::Model {
        match self.ir().property {
            Some(_) => {
                self.without_property.get_or_init(|| spelunk_ir::Model { property: None, ..(**self.ir()).clone() })
            }
            None => self.ir(),
        }
    }

    /// The file of its BEEM description, and what that says.
    pub(crate) fn described(&self) -> Option<(&Path, &Described)> {
        self.path.as_deref().zip(self.loaded.described.as_deref())
    }
}

impl Run {
    /// As [`Model::load_with`], within the limits. They are polled with each piece of input, and between the phases of reading.
    pub fn load(&self, path: impl AsRef<Path>, how: &LoadOptions) -> Result<Model, Error> {
        let path = path.as_ref();
        self.read(Some(path), how, |how| spelunk_load::load(path, how))
    }

    /// The same for a `text` in any notation. `name` stands for its file, whose ending may tell which.
    pub fn load_text(&self, name: &str, text: &str, how: &LoadOptions) -> Result<Model, Error> {
        self.read(None, how, |how| spelunk_load::load_text(name, text, how))
    }

    pub(crate) fn read(
        &self,
        path: Option<&Path>,
        how: &LoadOptions,
        read: impl FnOnce(&spelunk_load::LoadOptions) -> Result<Loaded, LoadError> + Send,
    ) -> Result<Model, Error> {
        let mut how = how.0.clone();
        how.keep_folded = !self.options().uses(Optimisation::Unfolding);
        how.control = self.control.clone();
        let loaded = self.supervise(|| read(&how).map_err(|error| Error::of_reader(error, path)))?;
        Ok(Model { notes: notes(&loaded, &how).into(), ..Model::new(loaded, path) })
    }
}

fn notes(loaded: &Loaded, how: &spelunk_load::LoadOptions) -> Vec<Diagnostic> {
    let mut notes = Vec::new();
    if let Some(reason) = &loaded.not_unfolded {
        notes.push(Diagnostic::note(format!(
            "the net stays folded, which is slower and leaves fewer techniques: {reason}"
        )));
    }
    let has_instances = loaded.described.as_ref().is_some_and(|described| !described.description.instances.is_empty());
    if has_instances && how.instance.is_none() && how.settings.is_empty() {
        notes.push(Diagnostic::note("without --instance, the parameters have the template's defaults"));
    }
    notes
}
