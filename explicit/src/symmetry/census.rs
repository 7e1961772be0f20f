//! The size of a whole state space, from one state of each orbit.
//!
//! An orbit has as many states as the group has elements, divided by the number of those that keep one of them.

use std::collections::HashMap;
use std::ops::ControlFlow;
use std::sync::{Arc, Mutex};

use num_bigint::BigUint;
use spelunk_ir::Model;
use spelunk_runtime::search::{Observer, Visit, Watcher};

use super::order;
use crate::engine::Engine;
use crate::explore::explore_with;
use crate::{Context, Error, Finding, Stop, TokenMaxima};

/// The figures of a state space.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Census {
    /// Its states.
    pub states: BigUint,
    /// The steps between them.
    pub transitions: BigUint,
    /// The states without a step.
    pub deadlocks: BigUint,
    /// For a net, the most tokens.
    pub tokens: Option<TokenMaxima>,
}

/// What has been seen of the representatives.
#[derive(Default)]
struct Tally {
    /// Their number, their steps and their deadlocks, by the factors of the order of their stabilisers.
    counts: HashMap<Vec<u64>, [u64; 3]>,
    in_place: i64,
    per_marking: i64,
}

#[derive(Clone, Copy)]
struct Counter<'a> {
    engine: &'a Engine<'a>,
    tally: &'a Mutex<Tally>,
}

/// Counts the states of a verified model, in the product with its property if it has one. `context` has a group.
pub fn count(model: &Arc<Model>, context: &Context) -> Result<Finding<Census>, Error> {
    let (order, mut tally) = (order(context.group.as_ref().expect("the caller has found a group")), Mutex::default());
    let exploration = explore_with(model, context, |sweeper, _| {
        tally = Mutex::default();
        sweeper.sweep(&sweeper.engine.search(), &[&Counter { engine: sweeper.engine, tally: &tally }])
    })?;
    // A canoniser that is cut off leaves a state as it is, and so its orbit may have been counted twice.
    if let Some(stop) = exploration.stopped.or(context.control.peek().err().map(Stop::Cutoff)) {
        return Ok(Finding::Stopped(stop));
    }
    let Tally { counts, in_place, per_marking } = tally.into_inner().expect("a panic ends the search");
    let total = |figure: usize| {
        let weighed = |(stabiliser, counts): (&Vec<u64>, &[u64; 3])| {
            &order / stabiliser.iter().product::<BigUint>() * counts[figure]
        };
        counts.iter().map(weighed).sum()
    };
    let tokens = model.is_net().then_some(TokenMaxima { in_place, per_marking });
    Ok(Finding::Done(Census { states: total(0), transitions: total(1), deadlocks: total(2), tokens }))
}

impl Observer for Counter<'_> {
    fn watcher(&self) -> Box<dyn Watcher + '_> {
        Box::new(*self)
    }
}

impl Watcher for Counter<'_> {
    fn expanded(&mut self, visit: &Visit<'_>) -> ControlFlow<()> {
        let Engine { model, layout, quotient, .. } = self.engine;
        let stabilisers = quotient.as_ref().expect("there is a group").stabilisers(visit.states);
        let states = visit.states.chunks_exact(layout.words());
        let markings = states.take(if model.is_net() { usize::MAX } else { 0 }).map(|state| layout.unpack(state).0);
        let tokens =
            Vec::from_iter(markings.map(|marking| (marking.iter().copied().fold(0, i64::max), marking.iter().sum())));
        let tally = &mut *self.tally.lock().expect("a panic ends the search");
        for (stabiliser, &degree) in stabilisers.into_iter().zip(visit.degrees) {
            let [states, transitions, deadlocks] = tally.counts.entry(stabiliser).or_default();
            (*states, *transitions, *deadlocks) =
                (*states + 1, *transitions + u64::from(degree), *deadlocks + u64::from(degree == 0));
        }
        for (in_place, per_marking) in tokens {
            (tally.in_place, tally.per_marking) = (tally.in_place.max(in_place), tally.per_marking.max(per_marking));
        }
        ControlFlow::Continue(())
    }
}
