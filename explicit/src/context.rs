//! What a search works with: its settings, and the live things that it shares with the rest of its run.

use std::sync::Arc;

use spelunk_ir::Model;
use spelunk_ir::symmetry::Group;
use spelunk_runtime::Control;
use spelunk_runtime::executor::{Executor, Local};
use spelunk_runtime::search::Order;

use crate::{Error, Monitor, Optimisation, Pool, Settings};

/// One run, or a part of one. Clones share all but the settings.
#[derive(Clone, Debug)]
pub struct Context {
    /// How the model is to be run.
    pub settings: Settings,
    /// The deadline and the interrupt.
    pub control: Control,
    /// Where the run shows what it is doing.
    pub monitor: Monitor,
    /// Where searches run.
    pub executor: Arc<dyn Executor>,
    /// The memory that all searches of the run share.
    pub pool: Arc<Pool>,
    /// This part of the run has one in so many parts of the time.
    pub crowd: u32,
    /// If there is one, searches keep one state of each orbit. It must keep the model and all that is asked about it.
    pub group: Option<Arc<Group>>,
}

impl Context {
    /// A run in this process, without a deadline. Its monitor's clock starts now.
    pub fn new(settings: Settings) -> Self {
        let (pool, executor) = (Pool::new(settings.memory).into(), Arc::new(Local));
        Self {
            settings,
            control: Control::default(),
            monitor: Monitor::default(),
            executor,
            pool,
            crowd: 1,
            group: None,
        }
    }

    /// The same run with other settings. It keeps its memory.
    #[must_use]
    pub fn with(&self, change: impl FnOnce(&mut Settings)) -> Self {
        let mut context = self.clone();
        change(&mut context.settings);
        context
    }

    /// If the run is saved or shared, and so can only search all states level by level, a phrase for that.
    pub fn restriction(&self) -> Option<&'static str> {
        self.settings.checkpoints.as_ref().map(|_| "with checkpoints").or(self.executor.restriction())
    }

    /// Refuses `what` if the run has a [restriction](Self::restriction).
    pub fn require_freedom(&self, what: &str) -> Result<(), Error> {
        self.restriction().map_or(Ok(()), |how| Err(Error::Unsupported(format!("{what} is not possible {how}"))))
    }

    /// Waits for the other processes of the run, which must have the same model and the same `purpose`.
    pub fn begin(&self, model: &Model, purpose: impl Fn() -> String + Sync) -> Result<(), Error> {
        let settings = &self.settings;
        if settings.order != Order::BreadthFirst {
            self.require_freedom("a depth-first search")?;
        }
        let subject = || {
            let used = Vec::from_iter(Optimisation::ALL.iter().map(|&optimisation| settings.uses(optimisation)));
            let shared = (used, settings.store.name(), settings.max_states, settings.checkpoints.is_some());
            let lossy = (settings.lossy_bytes, settings.store_tuning().hashes);
            format!("{}{shared:?}{lossy:?}{}", without_lines(model), purpose())
        };
        self.executor.join(&subject, &self.control).map_err(Error::Refused)
    }
}

/// The copies of a model on two machines may differ in their names and comments.
pub(crate) fn without_lines(model: &Model) -> Model {
    let mut model = Model { source: Default::default(), outline: Default::default(), ..model.clone() };
    model.commands.iter_mut().for_each(|command| command.line = 0);
    model.assertions.iter_mut().for_each(|assertion| assertion.line = 0);
    model.property.iter_mut().flat_map(|property| &mut property.edges).for_each(|edge| edge.line = 0);
    model
}
