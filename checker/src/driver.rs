//! From a model to something that can be searched, and again with more room whenever a guessed width is outgrown.
//!
//! A search starts over after a widening. Widths at least double, and most are outgrown in the first levels.

use std::path::PathBuf;
use std::sync::Arc;

use spelunk_cluster::Refusal;
use spelunk_compiler::native::{BuildError, Inexpressible};
use spelunk_compiler::{Guesses, Layout, Program, TooLarge};
use spelunk_ir::access::Access;
use spelunk_ir::scout::{Pump, pump_on, scout};
use spelunk_ir::semantics::Semantics;
use spelunk_ir::{CommandId, Expr, Model, Role, VarId, commutation};
use spelunk_runtime::library::LibraryError;
use spelunk_runtime::memory::{Budget, OutOfMemory};
use spelunk_runtime::search::{Ending, Hop, Order, Progress, Route, Search};
use spelunk_runtime::store::{Kind, Resources, Store};
use spelunk_runtime::{Control, Cutoff, System};

use crate::backend::Switch;
use crate::checkpoint::Folder;
use crate::past_faults::{self, PastFaults};
use crate::spread::{self, Picking};
use crate::{Monitor, Optimisation, Options, Stage, Stop, Trace, Unusable};

/// The path to an overflow is searched for a pump if that takes no more states than this, or widening has not helped.
const CHEAP_ROUTE: u64 = 500_000;

/// With less memory than this for each thread, their buffers would crowd out the states, so fewer are started.
const SPARE_PER_THREAD: usize = 4 << 20;
/// What a step of a path takes at most, in the usual model, once it is spelt out in names and printed.
const BYTES_PER_STEP: usize = 2048;

/// Why a model cannot be run at all.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum Error {
    #[error(transparent)]
    TooLarge(#[from] TooLarge),
    #[error(transparent)]
    Build(#[from] BuildError),
    #[error(transparent)]
    Library(#[from] LibraryError),
    #[error(transparent)]
    Dve2c(#[from] Inexpressible),
    #[error("the dump cannot be written: {0}")]
    Dump(std::io::Error),
    #[error("{}: {cause}", folder.display())]
    Checkpoint { folder: PathBuf, cause: Unusable },
    #[error("rank 0 has turned this process away: {0}")]
    Refused(#[from] Refusal),
    #[error("{0}")]
    Unsupported(String),
}

pub(crate) struct Driver<'a> {
    pub model: &'a Arc<Model>,
    pub options: &'a Options,
    pub monitor: &'a Monitor,
    pub guesses: Guesses,
    /// A proof that the model is unbounded, once one is known.
    pub pump: Option<Pump>,
    /// Whether a step that faults is left out, where it would end the search.
    pub passes_faults: bool,
    folder: Option<Arc<Folder>>,
}

/// A model on one layout, ready to be searched.
pub(crate) struct Engine<'a> {
    pub model: &'a Model,
    pub layout: Layout,
    pub program: Arc<Program>,
    pub budget: Budget,
    pub threads: usize,
    pub options: &'a Options,
    pub monitor: &'a Monitor,
    pub guesses: Guesses,
    /// Where its search of all states is saved.
    pub folder: Option<Arc<Folder>>,
    /// On several processes, what their engines must agree on.
    pub task: String,
    system: Box<dyn System>,
    skip_sets: Vec<u64>,
}

impl<'a> Driver<'a> {
    pub fn new(model: &'a Arc<Model>, options: &'a Options, monitor: &'a Monitor) -> Self {
        monitor.update(|status| status.stage = Stage::Compiling);
        let mut driver = Self {
            model,
            options,
            monitor,
            guesses: Guesses::new(model),
            pump: None,
            passes_faults: false,
            folder: None,
        };
        driver.look_around(1);
        driver
    }

    /// Has the search of all states saved, if the options ask for that. `question` says what the search is for.
    pub fn open_checkpoints(&mut self, question: impl FnOnce() -> String) -> Result<(), Error> {
        let Self { model, options, monitor, .. } = *self;
        let open = |settings| Folder::open(settings, question(), model, &mut self.guesses, options, monitor);
        self.folder = options.checkpoints.as_ref().map(open).transpose()?.map(Arc::new);
        Ok(())
    }

    fn look_around(&mut self, effort: u32) {
        let net = net_under_property(self.model);
        if let Some(sighting) = scout(net.as_ref().unwrap_or(self.model), effort) {
            self.guesses.learn(&sighting.most, &sighting.broken_units);
            // The property may block a pump, so the product can be finite all the same.
            self.pump = self.pump.take().or(sighting.pump.filter(|_| net.is_none()));
        }
    }

    /// The layout under the present guesses, on which `probes` can be evaluated.
    pub fn layout(&self, probes: &[Expr]) -> Layout {
        self.monitor.update(|status| status.stage = Stage::Compiling);
        let probed: Vec<Access> = probes.iter().map(Access::of_expr).collect();
        let layout = Layout::new(self.model, &probed, &self.guesses, self.options.compiler_tuning());
        self.monitor.update(|status| status.state_bits = layout.bits());
        layout
    }

    pub fn program(&self, layout: &Layout, probes: &[Expr]) -> Result<Program, Error> {
        Ok(Program::new(self.model, layout, probes, self.options.compiler_tuning())?)
    }

    /// The inner error is a limit that was reached while waiting for rustc.
    pub fn engine(&self, layout: Layout, probes: &[Expr]) -> Result<Result<Engine<'a>, Cutoff>, Error> {
        let Self { model, options, monitor, .. } = *self;
        let program = Arc::new(self.program(&layout, probes)?);
        let skips = options.uses(Optimisation::Skipping) && !self.passes_faults;
        let skip_sets = skips.then(|| commutation::skippable(model)).flatten();
        let pool = options.pool();
        let mut spare = pool.spare();
        let before = spare;
        let system = match (Switch::new(&program, model, options, monitor, &mut spare), options.control.check()) {
            (_, Err(cutoff)) => return Ok(Err(cutoff)),
            (system, Ok(())) => system?,
        };
        let system: Box<dyn System> = match self.passes_faults {
            true => Box::new(PastFaults::new(system, model.clone(), layout.clone())),
            false => Box::new(system),
        };
        let threads = fitting_threads(options, spare);
        monitor.update(|status| status.threads = threads);
        let budget = pool.budget(threads, before - spare);
        let skip_sets = skip_sets.unwrap_or_default();
        let (guesses, folder) = (self.guesses.clone(), self.folder.clone());
        let task = options.cluster.as_ref().map(|_| spread::task(model, &layout, probes)).unwrap_or_default();
        Ok(Ok(Engine {
            model,
            layout,
            program,
            budget,
            threads,
            options,
            monitor,
            guesses,
            folder,
            task,
            system,
            skip_sets,
        }))
    }

    /// Makes room for the successors of `culprit`, and returns what did not fit, unless the state really faults.
    pub fn make_room(&mut self, layout: &Layout, culprit: &[u64]) -> Option<Vec<VarId>> {
        let (semantics, state) = (Semantics::new(self.model), layout.unpack(culprit));
        let steps = if self.passes_faults {
            past_faults::steps(&semantics, &state)
        } else {
            semantics.successors(&state).ok()?
        };
        let misfits: Vec<VarId> = steps.iter().filter_map(|it| layout.pack(&it.target).err()).flatten().collect();
        assert!(!misfits.is_empty(), "a back end reports an overflow only where a successor does not fit");
        self.guesses.widen(self.model, &misfits);
        let widenings = self.guesses.widenings();
        self.monitor.update(|status| status.widenings = widenings);
        self.look_around((1 + widenings).min(5));
        Some(misfits)
    }

    /// Makes room, and looks for a pump on the way to an overflow. Returns `false` if the state really faults.
    pub fn widen(&mut self, engine: &Engine<'_>, culprit: &[u64]) -> bool {
        let Some(misfits) = self.make_room(&engine.layout, culprit) else { return false };
        let is_cheap = self.monitor.status().search.counts.states <= CHEAP_ROUTE;
        let may_pump = self.pump.is_none() && self.model.property.is_none();
        if may_pump && (is_cheap || misfits.iter().any(|&place| engine.layout.range(place).max >= 255)) {
            let path: Vec<CommandId> = engine.route().hops.iter().map(|hop| CommandId(hop.command)).collect();
            self.pump = pump_on(self.model, &path);
        }
        true
    }
}

/// As many of the threads that are asked for as `spare_bytes` allow.
pub(crate) fn fitting_threads(options: &Options, spare_bytes: usize) -> usize {
    options.threads.min(spare_bytes / SPARE_PER_THREAD).max(1)
}

/// Whether a path would not fit in memory as a trace.
pub(crate) fn is_too_long(hops: &[Hop], budget: &Budget) -> bool {
    hops.len() > budget.limit() / BYTES_PER_STEP
}

/// Of the product of a net, the net, with an isolated place where the property's location was.
fn net_under_property(model: &Model) -> Option<Model> {
    let location = model.property.as_ref().filter(|_| model.processes.is_empty())?.location;
    let mut net = Model { property: None, ..model.clone() };
    net.variables[location].role = Role::Tokens;
    Some(net)
}

impl Engine<'_> {
    pub fn system(&self) -> &dyn System {
        &*self.system
    }

    pub fn resources(&self) -> Resources {
        Resources { budget: self.budget.clone(), tuning: self.options.store_tuning() }
    }

    pub fn store(&self, kind: &Kind) -> Result<Box<dyn Store>, OutOfMemory> {
        kind.create(self.system.shape(), &self.resources())
    }

    /// A search as the options have it, which the monitor follows.
    pub fn search(&self) -> Search<'_> {
        self.monitor.update(|status| status.stage = Stage::Searching);
        let mut search = self.search_with(self.monitor.progress());
        (search.order, search.threads) = (self.options.order, self.threads);
        search.max_states = self.options.max_states.unwrap_or(u64::MAX);
        search
    }

    fn search_with<'s>(&'s self, progress: &'s Progress) -> Search<'s> {
        let mut search = Search::new(self.system(), &self.budget, progress);
        (search.skip_sets, search.control) = (&self.skip_sets, self.options.control.clone());
        search
    }

    /// A shortest path to the first state that faults or overflows. On one process it is the same on every run.
    fn route(&self) -> Route {
        let (ending, mut paths) = self.routes(self.options.control.clone(), Order::BreadthFirst, u64::MAX, &mut ());
        match paths.pop().unwrap_or_default() {
            hops if is_too_long(&hops, &self.budget) => Route::cut_short(Cutoff::Memory),
            hops => Route::new(ending, hops),
        }
    }

    /// Paths to all the states that `picker` picks, as [`Search::routes`] gives them, under limits of their own.
    pub fn routes(
        &self,
        control: Control,
        order: Order,
        max_states: u64,
        picker: &mut impl Picking,
    ) -> (Ending, Vec<Vec<Hop>>) {
        self.monitor.update(|status| status.stage = Stage::Tracing);
        let progress = Progress::default();
        let mut search = self.search_with(&progress);
        (search.control, search.order, search.max_states) = (control, order, max_states);
        if let Some(cluster) = &self.options.cluster {
            search.threads = self.threads;
            return spread::routes(self, cluster, &search, picker);
        }
        let Ok(mut store) = self.store(&Kind::Auto) else { return (Ending::Cutoff(Cutoff::Memory), Vec::new()) };
        search.routes(&mut store, |visit, positions| picker.pick(visit, positions))
    }

    /// Why a search has stopped at `culprit`. A fault is the nearest, with the steps to it, if the limits allow finding those.
    pub fn explain_fault(&self, culprit: &[u64]) -> Stop {
        let semantics = Semantics::new(self.model);
        let fault_at = |state| {
            semantics.successors(&self.layout.unpack(state)).expect_err("back ends fault as the reference does")
        };
        let met = fault_at(culprit);
        if met.is_limit() {
            return Stop::Cutoff(Cutoff::Tokens);
        }
        let route = self.route();
        match &route.ending {
            Ending::Fault(nearest) => {
                Stop::at(fault_at(nearest), Some(Trace::of_hops(self.model, &self.layout, &route.hops)))
            }
            _ => Stop::at(met, None),
        }
    }
}
