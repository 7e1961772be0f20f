//! Closing the states that no cycle leads to, in topological order, after Kahn (CACM 1962).
//!
//! A depth-first search waits for memory at each state. Here a whole wave of states is known early, so their memory can
//! be asked for ahead, and threads can share them.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use spelunk_platform::cpu;

use super::bits::Bits;
use crate::graph::{Edges, StateSet};
use crate::memory::Array;
use crate::store::StateId;
use crate::{Crew, Cutoff};

/// The states that are peeled off at once.
const BATCH: usize = 128;

#[derive(Clone, Copy)]
struct Peeler<'a> {
    edges: &'a Edges,
    closed: &'a Bits,
    /// For each state, the steps into it from those that are not closed.
    degrees: &'a [AtomicU32],
}

/// What a thread keeps from wave to wave.
struct Lane {
    next_wave: Array<StateId>,
    targets: Vec<StateId>,
}

/// Adds to `closed`, which has all states but those `within`.
pub(super) fn peel(edges: &Edges, within: &StateSet, closed: &Bits) -> Result<(), Cutoff> {
    // No count may wrap around.
    if edges.steps() > u32::MAX as usize {
        return Ok(());
    }
    let (means, degrees) = (&edges.means, edges.means.resources.region(edges.ids().div_ceil(2))?);
    let peeler = Peeler { edges, closed, degrees: degrees.shared_halves() };
    let threads = means.threads_for(edges.steps() as u64);
    Crew::new(threads, &means.control).share(within.parts(), |states, (): &mut ()| {
        states.for_each(|state| edges.targets(state).iter().for_each(|&target| _ = peeler.add(target, 1, threads > 1)));
    })?;

    let lane = |_| Ok(Lane { next_wave: means.array(0)?, targets: Vec::new() });
    let (mut lanes, mut wave) = ((0..threads).map(lane).collect::<Result<Vec<_>, Cutoff>>()?, means.array(0)?);
    within
        .iter()
        .filter(|&state| peeler.degrees[state as usize].load(Relaxed) == 0)
        .try_for_each(|state| wave.push(state))?;
    while !wave.is_empty() {
        let threads = means.threads_for(wave.len() as u64 * edges.steps().div_ceil(edges.ids()) as u64).min(threads);
        let shares = lanes.iter_mut().zip(wave.chunks(wave.len().div_ceil(threads)));
        let outcomes = Crew::each(shares, |(lane, states)| peeler.close(states, lane, threads > 1));
        outcomes.into_iter().collect::<Result<(), _>>()?;
        wave.truncate(0);
        for Lane { next_wave, .. } in &mut lanes {
            wave.extend(next_wave.iter().copied())?;
            next_wave.truncate(0);
        }
    }
    Ok(())
}

impl Peeler<'_> {
    /// Changes the count of `state`, and returns what it was.
    #[inline(always)]
    fn add(&self, state: StateId, change: i32, is_shared: bool) -> u32 {
        let degree = &self.degrees[state as usize];
        if is_shared {
            return degree.fetch_add(change.cast_unsigned(), Relaxed);
        }
        let before = degree.load(Relaxed);
        degree.store(before.wrapping_add_signed(change), Relaxed);
        before
    }

    /// Closes `states`, and lists those that no other step leads to any more.
    fn close(&self, states: &[StateId], lane: &mut Lane, is_shared: bool) -> Result<(), Cutoff> {
        let (Self { edges, closed, degrees }, Lane { next_wave, targets }) = (*self, lane);
        for (start, batch) in (0..).step_by(BATCH).zip(states.chunks(BATCH)) {
            edges.means.pace(start)?;
            batch.iter().for_each(|&state| cpu::prefetch(edges.targets(state), 0));
            states[start..].iter().skip(BATCH).take(BATCH).for_each(|&later| edges.prefetch_row(later));
            batch.iter().for_each(|&state| closed.add(state));
            targets.clear();
            batch.iter().for_each(|&state| targets.extend_from_slice(edges.targets(state)));
            targets.iter().for_each(|&target| cpu::prefetch(degrees, target as usize));
            let mut freed = 0;
            for position in 0..targets.len() {
                let target = targets[position];
                targets[freed] = target;
                freed += usize::from((self.add(target, -1, is_shared) == 1) & !closed.has(target));
            }
            next_wave.extend(targets[..freed].iter().copied())?;
        }
        Ok(())
    }
}
