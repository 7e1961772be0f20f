//! A model on one layout, ready to be searched.

use std::sync::Arc;

use spelunk_compiler::{Layout, Program};
use spelunk_ir::semantics::{Fault, Semantics, Step};
use spelunk_ir::{CommandId, Expr, Model, VarId, commutation};
use spelunk_runtime::batch::NO_COMMAND;
use spelunk_runtime::executor::{Executor, Picker, Task};
use spelunk_runtime::memory::{Budget, OutOfMemory};
use spelunk_runtime::search::{Ending, Hop, Order, Progress, Search};
use spelunk_runtime::store::{Kind, Resources, Store};
use spelunk_runtime::{Control, Cutoff, System};
use spelunk_trace::Trace;

use crate::backend::Switch;
use crate::context::without_lines;
use crate::past_faults::{self, PastFaults};
use crate::symmetry::Quotient;
use crate::{Context, Error, Optimisation, Stage, Stop};

/// The path to an overflow is searched for a pump if that takes no more states than this, or widening has not helped.
const CHEAP_ROUTE: u64 = 500_000;
/// With less memory than this for each thread, their buffers would crowd out the states, so fewer are started.
const SPARE_PER_THREAD: usize = 4 << 20;
/// What a step of a path takes at most, in the usual model, once it is spelt out in names and printed.
const BYTES_PER_STEP: usize = 2048;

pub(crate) struct Engine<'a> {
    pub model: &'a Model,
    pub context: &'a Context,
    pub layout: Layout,
    pub program: Arc<Program>,
    pub budget: Budget,
    pub threads: usize,
    /// Whether an overflow is worth the search for the way to it.
    pub seeks_pump: bool,
    /// What is searched instead of the model, if the context has a group.
    pub quotient: Option<Quotient>,
    probes: &'a [Expr],
    manner: Manner,
    switch: Arc<Switch>,
    system: Arc<dyn System>,
    skip_sets: Vec<u64>,
}

/// Which steps a search takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Manner {
    /// All of them, and so it may skip those that commute.
    Plain,
    /// Those of a stubborn set.
    Reduced,
    /// Those that do not fault.
    PastFaults,
}

/// Why an attempt on one layout has no answer.
pub(crate) enum Halt {
    Stopped(Box<Stop>),
    Outgrown(Overflow),
    Failed(Error),
}

/// A step whose target does not fit the layout.
pub(crate) struct Overflow {
    pub misfits: Vec<VarId>,
    /// The way to it, if that was sought.
    pub path: Vec<CommandId>,
}

impl<'a> Engine<'a> {
    pub fn new(
        model: &'a Arc<Model>,
        context: &'a Context,
        layout: Layout,
        program: Program,
        probes: &'a [Expr],
        manner: Manner,
    ) -> Result<Self, Halt> {
        let skip_sets = match context.group {
            _ if manner != Manner::Plain || !context.settings.uses(Optimisation::Skipping) => Vec::new(),
            Some(_) => Quotient::skip_sets(model),
            None => commutation::skippable(model).unwrap_or_default(),
        };
        let (program, before) = (Arc::new(program), context.pool.spare());
        let mut spare = before;
        let switch = Switch::new(&program, model, context, &mut spare);
        context.control.check()?;
        let switch = Arc::new(switch?);
        let system: Arc<dyn System> = match manner {
            Manner::PastFaults => Arc::new(PastFaults::new(switch.clone(), model.clone(), layout.clone())),
            Manner::Plain | Manner::Reduced => switch.clone(),
        };
        let quotient =
            context.group.as_ref().map(|group| Quotient::new(system.clone(), model, &layout, group, &context.control));
        let threads = fitting_threads(context, spare);
        context.monitor.update(|status| status.threads = threads);
        let budget = context.pool.budget(threads, before - spare);
        Ok(Self {
            model,
            context,
            layout,
            program,
            budget,
            threads,
            seeks_pump: false,
            quotient,
            probes,
            manner,
            switch,
            system,
            skip_sets,
        })
    }

    pub fn system(&self) -> &dyn System {
        self.quotient.as_ref().map_or(&*self.system, |quotient| quotient)
    }

    /// Lets a library that is under way reach the cache, unless others wait for their turn.
    pub fn finish_building(&self) {
        if self.context.crowd == 1 {
            self.context.monitor.enter(Stage::Compiling);
            self.switch.finish_building();
        }
    }

    pub fn resources(&self) -> Resources {
        Resources { budget: self.budget.clone(), tuning: self.context.settings.store_tuning() }
    }

    pub fn store(&self, kind: &Kind) -> Result<Box<dyn Store>, OutOfMemory> {
        kind.create(self.system.shape(), &self.resources())
    }

    /// A search as the settings have it, which the monitor follows.
    pub fn search(&self) -> Search<'_> {
        let Context { settings, monitor, .. } = self.context;
        monitor.enter(Stage::Searching);
        let mut search = self.search_with(monitor.progress());
        (search.order, search.max_states) = (settings.order, settings.max_states.unwrap_or(u64::MAX));
        search
    }

    fn search_with<'s>(&'s self, progress: &'s Progress) -> Search<'s> {
        let mut search = Search::new(self.system(), &self.budget, progress);
        (search.skip_sets, search.control, search.threads) =
            (&self.skip_sets, self.context.control.clone(), self.threads);
        search
    }

    /// Hands `work` the executor, and what that has to know about this engine.
    pub fn execute<R>(&self, work: impl FnOnce(&dyn Executor, Task<'_>) -> R) -> R {
        let fingerprint =
            || format!("{:?}{:?}{:?}", without_lines(self.model).property, self.layout.readings(), self.probes);
        work(&*self.context.executor, Task { fingerprint: &fingerprint, tuning: self.context.settings.store_tuning() })
    }

    /// Paths to all the states that `picker` picks, as [`Search::routes`] gives them, under limits of their own.
    pub fn routes(
        &self,
        control: Control,
        order: Order,
        max_states: u64,
        picker: &mut dyn Picker<'_>,
    ) -> (Ending, Vec<Vec<Hop>>) {
        self.context.monitor.enter(Stage::Tracing);
        let progress = Progress::default();
        let mut search = self.search_with(&progress);
        (search.control, search.order, search.max_states) = (control, order, max_states);
        let (ending, routes) = self.execute(|executor, task| executor.routes(&search, &task, picker));
        match &self.quotient {
            Some(quotient) => quotient.lift_routes(ending, &routes, &self.budget),
            None => (ending, routes),
        }
    }

    /// The first state that faults or overflows, and a shortest path to it. On one process it is the same on every run.
    fn first_trouble(&self) -> Option<(Vec<u64>, Vec<Hop>)> {
        let (ending, mut paths) = self.routes(self.context.control.clone(), Order::BreadthFirst, u64::MAX, &mut ());
        let (Ending::Fault(culprit) | Ending::Outgrown(culprit)) = ending else { return None };
        Some((culprit, paths.pop().filter(|hops| !is_too_long(hops, &self.budget))?))
    }

    /// The step of `hop`, in the model's own values.
    pub fn unpack(&self, hop: &Hop) -> Step {
        let command = (hop.command != NO_COMMAND).then_some(CommandId(hop.command));
        Step { command, target: self.layout.unpack(&hop.target) }
    }

    pub fn trace(&self, hops: &[Hop]) -> Trace {
        Trace::of_steps(self.model, hops.iter().map(|hop| self.unpack(hop)))
    }

    /// What follows from a search that has ended without an answer. A fault is the nearest, with the steps to it, if the
    /// limits allow finding those.
    pub fn halt(&self, ending: Ending) -> Halt {
        let met = match ending {
            Ending::Cutoff(cutoff) => return cutoff.into(),
            Ending::Fault(culprit) | Ending::Outgrown(culprit) => match self.fault(&culprit) {
                Ok(fault) => fault,
                Err(halt) => return halt,
            },
            ending => unreachable!("a search that ends with {ending:?} has an answer"),
        };
        let nearest = if met.is_limit() { None } else { self.first_trouble() };
        let successors = |state: &[u64]| Semantics::new(self.model).successors(&self.layout.unpack(state));
        match nearest.and_then(|(culprit, hops)| Some((successors(&culprit).err()?, hops))) {
            Some((fault, hops)) => Stop::at(fault, Some(self.trace(&hops))).into(),
            None => Stop::at(met, None).into(),
        }
    }

    /// Why a back end has refused to expand `culprit`: a fault, or else an overflow.
    pub fn fault(&self, culprit: &[u64]) -> Result<Fault, Halt> {
        let (semantics, state) = (Semantics::new(self.model), self.layout.unpack(culprit));
        let steps = match self.manner {
            Manner::PastFaults => past_faults::steps(&semantics, &state),
            Manner::Plain | Manner::Reduced => match semantics.successors(&state) {
                Ok(steps) => steps,
                Err(fault) => return Ok(fault),
            },
        };
        let mut overflow = Overflow::of(&self.layout, &steps);
        assert!(!overflow.misfits.is_empty(), "a back end reports an overflow only where a successor does not fit");
        let is_cheap = self.context.monitor.status().search.counts.states <= CHEAP_ROUTE;
        if self.seeks_pump && (is_cheap || overflow.misfits.iter().any(|&place| self.layout.range(place).max >= 255)) {
            overflow
                .path
                .extend(self.first_trouble().into_iter().flat_map(|(_, hops)| hops).map(|hop| CommandId(hop.command)));
        }
        Err(Halt::Outgrown(overflow))
    }
}

impl Overflow {
    /// What `layout` has no room for in the targets of `steps`.
    pub fn of(layout: &Layout, steps: &[Step]) -> Self {
        let misfits = steps.iter().filter_map(|step| layout.pack(&step.target).err()).flatten().collect();
        Self { misfits, path: Vec::new() }
    }
}

impl From<Stop> for Halt {
    fn from(stop: Stop) -> Self {
        Self::Stopped(stop.into())
    }
}

impl From<Cutoff> for Halt {
    fn from(cutoff: Cutoff) -> Self {
        Stop::Cutoff(cutoff).into()
    }
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

/// As many of the threads that are asked for as `spare_bytes` allow.
pub(crate) fn fitting_threads(context: &Context, spare_bytes: usize) -> usize {
    context.settings.threads.min(spare_bytes / SPARE_PER_THREAD).max(1)
}

/// Whether a path would not fit in memory as a trace.
pub(crate) fn is_too_long(hops: &[Hop], budget: &Budget) -> bool {
    hops.len() > budget.limit() / BYTES_PER_STEP
}
