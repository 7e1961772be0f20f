//! Paths, found by searching again, so that stores need not keep a parent for each state.
//!
//! The search numbers states in the order in which it finds them, and logs the step by which it found each. That is
//! enough to walk back, with any store. The order depends on neither the run nor the threads, and so the paths do not.

mod depth_first;
mod levels;
mod log;
mod share;
mod sifter;

use std::ops::ControlFlow;

use self::log::Log;
use super::{Ending, Order, Search, Visit};
use crate::batch::{Batch, NO_COMMAND};
use crate::executor::Picker;
use crate::store::Store;
use crate::{Cutoff, Expander};

/// A path of up to so many steps is still given when the search that found it has run out of time.
const SHORT_PATH: usize = 1 << 14;

/// One step of a path.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Hop {
    /// The command that fires, or [`NO_COMMAND`].
    pub command: u32,
    /// The state after it.
    pub target: Vec<u64>,
}

impl Hop {
    /// The step by `command` to `target`.
    pub fn new(command: u32, target: Vec<u64>) -> Self {
        Self { command, target }
    }
}

/// What a search leaves behind to make paths of.
struct Trail {
    log: Log,
    /// The numbers of the states that were picked, and then that of the one that faults or overflows.
    ends: Vec<u64>,
}

/// A function is a picker that goes by the visit alone.
impl<'p, F: Fn(&Visit<'_>, &mut Vec<usize>) -> ControlFlow<()> + Clone + Send + 'p> Picker<'p> for F {
    fn pick(&mut self, visit: &Visit<'_>, positions: &mut Vec<usize>) -> ControlFlow<()> {
        self(visit, positions)
    }

    fn fork(&self) -> Box<dyn Picker<'p> + 'p> {
        Box::new(self.clone())
    }
}

impl Search<'_> {
    /// Finds paths to all the states that `picker` picks, until it has had enough. Breadth first, the paths are shortest
    /// and the search uses all threads. Depth first, it uses one.
    ///
    /// The paths are in the order of the picks, and the one to a state that faults or overflows comes last. After a
    /// cutoff the last picks may have none.
    pub fn routes(&self, store: &mut Box<dyn Store>, picker: &mut dyn Picker<'_>) -> (Ending, Vec<Vec<Hop>>) {
        let mut trail = Trail { log: Log::new(&self.budget), ends: Vec::new() };
        let ending = match self.order {
            Order::BreadthFirst => levels::search(self, store, picker, &mut trail),
            Order::DepthFirst => depth_first::search(self, store, picker, &mut trail),
        };
        let mut paths = Vec::new();
        for &state in &trail.ends {
            match self.replay(&trail.log.steps_to(state)) {
                Ok(path) => paths.push(path),
                Err(cutoff) => return (cutoff.into(), paths),
            }
        }
        (ending, paths)
    }

    fn replay(&self, steps: &[u32]) -> Result<Vec<Hop>, Cutoff> {
        let mut expander = Expander::new(self.system, &self.budget);
        let mut lease = self.budget.lease();
        lease.resize(steps.len() * (size_of::<Hop>() + 16 + 8 * self.system.shape().words()))?;
        let (mut hops, mut via) = (Vec::<Hop>::with_capacity(steps.len()), NO_COMMAND);
        let skip_sets = if self.order == Order::BreadthFirst { self.skip_sets } else { &[] };
        for &step in steps {
            if hops.len() >= SHORT_PATH {
                self.control.check()?;
            }
            let state = hops.last().map_or(&self.system.shape().initial, |hop| &hop.target);
            expander.expand(Batch { states: state, skip_rows: &[via], skip_sets })?;
            let target = &expander.targets()[step as usize * state.len()..][..state.len()];
            via = expander.edges()[step as usize].command;
            hops.push(Hop { command: via, target: target.to_vec() });
        }
        Ok(hops)
    }
}

#[cfg(test)]
mod tests;
