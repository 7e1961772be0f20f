//! Accepting cycles by OWCTY (Černá and Pelánek, SPIN 2003), which needs nothing but breadth-first waves.
//!
//! It keeps the states that accepting ones reach, peels off those without a predecessor among them, and repeats. What
//! is left lies on or behind an accepting cycle. No edge is stored: each wave generates the successors again.
//! Unlike the paper's, this one also examines the levels so far, each time the product has grown by a constant factor,
//! since a cycle among the expanded states is a cycle of the product.

use std::ops::ControlFlow;

use spelunk_runtime::Cutoff;
use spelunk_runtime::batch::NO_COMMAND;
use spelunk_runtime::cycle::{Emptiness, Lasso};
use spelunk_runtime::executor::{Acceptance, Task};
use spelunk_runtime::search::{Ending, Search, Snapshot, Visit, Watcher};

use super::member::Member;
use super::product::{Pass, Product};
use super::queue::Queue;
use super::trail::{self, Target};
use super::wave::{Keeper, Wave};
use crate::Cluster;

/// The states at the first examination, and their growth from one to the next.
const FIRST_LOOK: u64 = 1 << 12;
const GROWTH: u64 = 8;

impl Cluster {
    /// Does this rank's part in looking for an accepting cycle of `search`, which skips no steps.
    pub(super) fn find_lasso(&self, search: &Search<'_>, task: &Task<'_>, accepts: Acceptance<'_>) -> Emptiness {
        search.progress.set(&Snapshot::default());
        let outcome = self.work(search, format!("lasso {}", (task.fingerprint)()).as_bytes(), |member| {
            let product = Product::new(member.search, task.tuning, accepts);
            let mut product = member.agree(product)?;
            decide(member, &mut product)
        });
        outcome.unwrap_or_else(|cutoff| Emptiness::Stopped(cutoff.into()))
    }
}

fn decide(member: &mut Member<'_>, product: &mut Product<'_>) -> Result<Emptiness, Cutoff> {
    let (mut wave, mut next_look) = (Wave::new(member.search, 1, true), FIRST_LOOK);
    wave.filters = true;
    wave.start(member, product);
    loop {
        product.pass = Pass::Discover;
        let sum = wave.advance(member, product)?;
        member.show(sum.counts);
        match sum.halt {
            None if sum.has_rest || sum.counts.states < next_look => continue,
            None | Some(Ending::Exhausted | Ending::Fault(_) | Ending::Cutoff(Cutoff::States)) => {}
            Some(ending) => return Ok(Emptiness::Stopped(ending)),
        }
        // A worker may have had no room for the last states, and the waves to come would meet those.
        member.agree(if let Some(Ending::Cutoff(cutoff)) = wave.halt { Err(cutoff) } else { Ok(()) })?;
        next_look = GROWTH * sum.counts.states;
        product.revive(&wave.queue);
        if has_cycle(member, product)? {
            return Ok(Emptiness::Accepted(lasso(member, product, &wave.queue).ok()));
        }
        match sum.halt {
            None => {}
            Some(Ending::Exhausted) => return Ok(Emptiness::Empty),
            Some(ending) => return Ok(Emptiness::Stopped(ending)),
        }
    }
}

fn has_cycle(member: &mut Member<'_>, product: &mut Product<'_>) -> Result<bool, Cutoff> {
    loop {
        if !flood(member, product, Pass::Count)? {
            return Ok(false);
        } else if !flood(member, product, Pass::Peel)? {
            return Ok(true);
        }
    }
}

/// Runs a pass from the states at which it starts, and returns whether there were any.
fn flood(member: &mut Member<'_>, product: &mut Product<'_>, pass: Pass) -> Result<bool, Cutoff> {
    let mut wave = Wave::new(member.search, 1, false);
    wave.halt = product.begin(pass, &mut wave.queue).err().map(Ending::from);
    wave.queue.turn_over();
    match wave.finish(member, product)? {
        Ending::Cutoff(cutoff) => Err(cutoff),
        Ending::Exhausted => Ok(wave.depth > 0),
        ending => unreachable!("states that have been expanded once do not end a wave with {ending:?}"),
    }
}

/// Tries the accepting states that are left, nearest first. One that is on no cycle is dropped with all that it reaches,
/// which leaves the cycles from which all the rest is reached.
fn lasso(member: &mut Member<'_>, product: &mut Product<'_>, levels: &Queue) -> Result<Lasso, Cutoff> {
    let mut position = 0;
    loop {
        let own = product.next_accepting(levels, &mut position);
        let mut bid = vec![u64::MAX; 1 + member.search.system.shape().words()];
        if let Some(handle) = own {
            bid[0] = levels.depth_at(position);
            product.fetch(&[handle], &mut bid[1..]);
        }
        let best = member.gather(bid.clone())?.into_iter().min().expect("there is a worker");
        assert_ne!(best[0], u64::MAX, "OWCTY leaves an accepting cycle");
        let knot = Target { state: best[1..].to_vec(), depth: best[0] };

        let mut wave = Wave::new(member.search, 1, true);
        wave.watchers.push(Homecoming(knot.state.clone()));
        product.pass = Pass::Drop;
        if let Some(handle) = own.filter(|_| bid == best) {
            product.drop_state(handle);
            wave.halt = wave.queue.push(&[handle], [NO_COMMAND].into_iter()).err().map(Ending::from);
        }
        wave.queue.turn_over();
        match wave.finish(member, product)? {
            Ending::Cutoff(cutoff) => return Err(cutoff),
            Ending::Satisfied => {}
            _ => continue,
        }
        let again = Target { depth: wave.depth + 1, ..knot.clone() };
        let cycle = trail::paths(member, product, &wave.queue, vec![again])?.remove(0);
        let stem = trail::paths(member, product, levels, vec![knot])?.remove(0);
        let loop_from = stem.len();
        return Ok(Lasso::new([stem, cycle].concat(), loop_from));
    }
}

/// Stops a wave at a step into this state.
struct Homecoming(Vec<u64>);

impl Watcher for Homecoming {
    fn expanded(&mut self, visit: &Visit<'_>) -> ControlFlow<()> {
        let is_home = visit.targets.chunks_exact(self.0.len()).any(|target| target == self.0);
        if is_home { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }
}
