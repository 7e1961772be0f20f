//! Whether some reachable state satisfies a goal, with sets that are directed at it, after Kristensen, Schmidt and
//! Valmari (2006) and Bønneland et al. (2019).
//!
//! Every path to the goal has a command of the set, and the first of those moves to the front. So the goal stays as
//! near as it was, and no proviso is needed, other than for faults.

use std::ops::ControlFlow;
use std::sync::Arc;

use spelunk_ir::{Expr, Model};
use spelunk_runtime::Cutoff;
use spelunk_runtime::search::{Ending, Hop, Observer, Order, Visit, Watcher};
use spelunk_runtime::stubborn::{Plan, Reduced, Strategy};
use spelunk_trace::Path;

use super::analysis::Analysis;
use super::reduction::{Bench, Reduction};
use super::{TOO_MANY, TRIALS, unless_aside};
use crate::{Context, Error, Finding, Settings, safety};

/// Looks for a state that satisfies `goal` in a verified model without a property, or steps aside.
///
/// `Done(None)` proves that there is none, and that no step faults. A path need not be a shortest one, but unless a
/// limit is reached it is the same on every run. The store is always lossless.
pub fn reach(model: &Arc<Model>, goal: &Expr, context: &Context) -> Result<Option<Finding<Option<Path>>>, Error> {
    let settings = &context.settings;
    let prepare = || {
        let mut analysis = Analysis::new(model)?;
        let goal = analysis.question(goal)?;
        Some((Reduction::new(analysis, settings)?, goal))
    };
    let applies = model.property.is_none();
    let Some((reduction, goal)) = applies.then(prepare).flatten() else { return Ok(None) };
    let strategy = &reduction.strategy(Plan { goal, ..Plan::default() });
    let finding = reduction.run(model, context, |bench| Quest { bench, strategy, settings }.decide())?;
    Ok(unless_aside(finding))
}

struct Quest<'a> {
    bench: &'a Bench<'a>,
    strategy: &'a Strategy,
    settings: &'a Settings,
}

impl Quest<'_> {
    /// The trials are depth first. That shows them more typical states, and finds many a distant goal.
    fn decide(&self) -> Result<Option<Option<Path>>, Ending> {
        let limit = self.settings.max_states.unwrap_or(u64::MAX);
        for (states, share) in TRIALS {
            let trial = self.bench.reduced(self.strategy);
            match self.route(&trial, Order::DepthFirst, limit.min(states)) {
                Err(TOO_MANY) if limit > states => {}
                outcome => return outcome.map(Some),
            }
            if trial.share_taken() > share {
                return Ok(None);
            }
        }
        let is_endless = self.bench.unbounded.is_some() && self.settings.max_states.is_none();
        let limit = if is_endless { safety::glance(self.bench.engine.model) } else { limit };
        let outcome = match self.settings.threads == 1 || self.is_met(limit)? {
            true => self.route(&self.bench.reduced(self.strategy), Order::BreadthFirst, limit),
            false => Ok(None),
        };
        if is_endless && outcome == Err(TOO_MANY) { Ok(None) } else { outcome.map(Some) }
    }

    /// Searches on all threads. A fault counts too: the search for a path tells which comes first.
    fn is_met(&self, max_states: u64) -> Result<bool, Ending> {
        let system = self.bench.reduced(self.strategy);
        let mut search = self.bench.search(&system);
        (search.order, search.max_states) = (Order::BreadthFirst, max_states);
        match search.run(&mut self.bench.engine.store(self.settings.store.or_lossless())?, &[&Lookout(&system)]) {
            Ending::Exhausted => Ok(false),
            Ending::Satisfied | Ending::Fault(_) => Ok(true),
            ending => Err(ending),
        }
    }

    /// Keeps the way to each state. The system notes the goal that is expanded first, so it takes one thread to be repeatable.
    fn route(&self, system: &Reduced<'_>, order: Order, max_states: u64) -> Result<Option<Path>, Ending> {
        let mut search = self.bench.search(system);
        (search.order, search.threads, search.max_states) = (order, 1, max_states);
        let mut pick = |visit: &Visit<'_>, picks: &mut Vec<usize>| {
            picks
                .extend(system.goal().and_then(|goal| visit.states.chunks(goal.len()).position(|state| state == goal)));
            if picks.is_empty() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        };
        match search.routes(&mut self.bench.engine.store(self.settings.store.or_lossless())?, &mut pick) {
            (Ending::Exhausted, _) => Ok(None),
            (Ending::Satisfied, paths) => self.unpack(&paths[0]).map(Some),
            (ending, _) => Err(ending),
        }
    }

    fn unpack(&self, hops: &[Hop]) -> Result<Path, Ending> {
        let engine = self.bench.engine;
        if !safety::is_affordable(hops.len(), engine.model, self.settings) {
            return Err(Cutoff::Memory.into());
        }
        Ok(Path { steps: hops.iter().map(|hop| engine.unpack(hop)).collect(), loop_from: None })
    }
}

/// Ends a search once its system has met the goal.
#[derive(Clone, Copy)]
struct Lookout<'a>(&'a Reduced<'a>);

impl Observer for Lookout<'_> {
    fn watcher(&self) -> Box<dyn Watcher + '_> {
        Box::new(*self)
    }
}

impl Watcher for Lookout<'_> {
    fn expanded(&mut self, _: &Visit<'_>) -> ControlFlow<()> {
        if self.0.goal().is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }
}
