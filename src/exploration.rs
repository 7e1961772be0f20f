//! Counting a state space.

use std::path::Path;
use std::time::Duration;

use spelunk_explicit::Handwritten;

use crate::store::Statistics;
use crate::{
    Backend, Counts, Cutoff, Diagnostic, Error, LoadOptions, Model, Options, PhaseTimes, Run, Source, Stop, Usage,
};

/// What an exploration found.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Exploration {
    /// The size of the state space, or of the part that was seen.
    pub counts: Counts,
    /// Why the counts are not those of the whole state space.
    pub stopped: Option<Stop>,
    /// For a net, the most tokens in one place.
    pub max_token_in_place: Option<u64>,
    /// For a net, the most tokens in one marking.
    pub max_token_per_marking: Option<u64>,
    /// The width of a packed state.
    pub state_bits: usize,
    /// What was running at the end: never [`Backend::Auto`].
    pub backend: Backend,
    /// The store at the end, if the run got as far as having one.
    pub store: Option<Statistics>,
    /// The time of the search, without that of compiling before it.
    pub search_time: Duration,
    /// In a profile, where that time went, summed over threads.
    pub phases: Option<PhaseTimes>,
    /// What the user should be told, such as why there was no native code. A [`Run`] [keeps](Run::take_messages) these.
    pub warnings: Vec<Diagnostic>,
    /// What the run has taken.
    pub usage: Usage,
    /// Where the model comes from.
    pub source: Source,
    /// The name of the store, or without one of the kind that was asked for.
    pub(crate) store_name: &'static str,
}

impl Exploration {
    /// Whether the counts are those of the whole state space.
    pub fn is_complete(&self) -> bool {
        self.stopped.is_none()
    }

    /// What `run` has counted, for a caller who has no result from it because of `cutoff`.
    pub fn cut_short(run: &Run, cutoff: Cutoff) -> Self {
        Self::new(spelunk_explicit::Exploration::cut_short(run.monitor(), Stop::Cutoff(cutoff)), Source::default(), run)
    }

    pub(crate) fn new(found: spelunk_explicit::Exploration, source: Source, run: &Run) -> Self {
        let spelunk_explicit::Exploration { counts, stopped, tokens, store, status, peak_bytes, .. } = found;
        Self {
            counts,
            stopped,
            max_token_in_place: tokens.map(|most| most.in_place as u64),
            max_token_per_marking: tokens.map(|most| most.per_marking as u64),
            state_bits: status.state_bits,
            backend: if status.native { Backend::Native } else { Backend::Interpret },
            store_name: store.as_ref().map_or(run.options().settings.store.name(), |store| store.name),
            store,
            search_time: status.seconds.search,
            phases: None,
            warnings: Vec::new(),
            usage: Usage { peak_bytes, ..Usage::new(&status, run.options()) },
            source,
        }
    }
}

impl Model {
    /// Visits every reachable state. With a property process, those are the states of the product.
    pub fn explore(&self, options: &Options) -> Result<Exploration, Error> {
        let run = options.start();
        run.explore(self).map(|exploration| Exploration { warnings: run.take_messages(), ..exploration })
    }
}

impl Run {
    /// As [`Model::explore`].
    pub fn explore(&self, model: &Model) -> Result<Exploration, Error> {
        let explore = match (self.options().reduce, self.options().symmetry) {
            (false, false) => spelunk_explicit::explore,
            (true, false) => spelunk_explicit::explore_reduced,
            (false, true) => spelunk_explicit::symmetry::explore,
            (true, true) => return Err(Error::unsupported("stubborn sets and symmetry cannot be combined")),
        };
        let search = |model: &Model| self.drive(Some(model), |context| explore(model.ir(), context));
        let found = self.widening(model, search, |found| &mut found.stopped)?;
        Ok(Exploration::new(found, model.source().clone(), self))
    }

    /// The same for a model that [is written in C](crate::files::is_handwritten), whose parameters are macros. This runs its
    /// code, which must be trusted like a program.
    pub fn explore_handwritten(&self, path: impl AsRef<Path>, how: &LoadOptions) -> Result<Exploration, Error> {
        let (path, LoadOptions(how)) = (path.as_ref(), how);
        let refuse = |cause: &dyn std::fmt::Display| Error::unsupported(format!("{}: {cause}", path.display()));
        let macros = Vec::from_iter(how.settings.iter().map(|setting| (&*setting.name, &*setting.value)));
        let is_source = spelunk_load::is_c_source(path);
        let has_other_choices = how.instance.is_some() || !how.initial.is_empty() || how.overflow.is_some();
        if self.options().reduce || self.options().symmetry || self.options().settings.backend == Backend::Interpret {
            return Err(refuse(&"a model that is written in C cannot be reduced or interpreted"));
        } else if has_other_choices || !is_source && !macros.is_empty() {
            return Err(refuse(&"a model that is written in C is changed only by -D, and only as source"));
        }
        let code = if is_source { Handwritten::Source(path, &macros) } else { Handwritten::Library(path) };
        match self.drive(None, |context| spelunk_explicit::explore_handwritten(code, context)) {
            Ok(found) => Ok(Exploration::new(found, Source::of_file(path), self)),
            Err(Error::Native { message }) => Err(Error::Native { message: refuse(&message).to_string() }),
            Err(error @ Error::Cutoff(_)) => Err(error),
            Err(error) => Err(refuse(&error)),
        }
    }
}
