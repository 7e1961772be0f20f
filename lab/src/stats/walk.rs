//! How much of the states a random walk sees.

use fastrand::Rng;
use serde::Serialize;
use spelunk_runtime::Cutoff;
use spelunk_runtime::graph::INITIAL;

use super::Pass;

const STEPS_PER_STATE: u64 = 10;
/// Each step waits for memory, so more would take longer than all other passes.
const MOST_STEPS: u64 = 10_000_000;
/// A walk starts over after so many steps for each breadth-first level, so that no terminal component keeps it.
const STEPS_PER_LEVEL: u64 = 10;
/// The coverage is sampled about so many times.
const SAMPLES: u64 = 100;

/// A walk that takes each edge of a state with the same chance. Going back to the initial state counts as a step.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Walk {
    /// Its length.
    pub steps: u64,
    /// The states that it saw.
    pub covered: u64,
    /// How often it went back, from a deadlock or after a long way.
    pub restarts: u64,
    /// At even intervals, the steps and the states seen so far.
    pub coverage: Vec<(u64, u64)>,
}

impl Walk {
    pub(super) fn new(pass: &mut Pass<'_>, levels: u64, seed: u64) -> Result<Self, Cutoff> {
        let steps = (STEPS_PER_STATE * pass.graph.state_count() as u64).min(MOST_STEPS);
        let mut walk = Self { steps, covered: 1, restarts: 0, coverage: vec![(0, 1)] };
        let (mut rng, mut seen, interval) = (Rng::with_seed(seed), pass.graph.empty_set()?, steps.div_ceil(SAMPLES));
        let (mut state, mut length) = (INITIAL, 0);
        seen.insert(INITIAL);
        for step in 1..=steps {
            (state, length) = match rng.choice(pass.successors(state)?) {
                Some(&next) if length < STEPS_PER_LEVEL * levels => (next, length + 1),
                _ => (INITIAL, 0),
            };
            walk.restarts += u64::from(length == 0);
            walk.covered += u64::from(!seen.contains(state));
            seen.insert(state);
            walk.coverage.extend((step.is_multiple_of(interval) || step == steps).then_some((step, walk.covered)));
        }
        Ok(walk)
    }
}
