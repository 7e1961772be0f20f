//! The time of a search, divided into three parts and their phases.

use std::time::Duration;

use crate::{Phase, PhaseTimes};

/// A part of the search, and the phases that count towards it.
pub struct Part {
    pub name: &'static str,
    pub phases: &'static [(&'static str, Phase)],
}

pub const PARTS: [Part; 3] = [
    Part { name: "successors", phases: &[("generating", Phase::Generating), ("observing", Phase::Observing)] },
    Part {
        name: "storage",
        phases: &[("hashing", Phase::Hashing), ("probing", Phase::Probing), ("growth", Phase::Growth)],
    },
    Part {
        name: "queue",
        phases: &[("queueing", Phase::Queueing), ("exchanging", Phase::Exchanging), ("waiting", Phase::Waiting)],
    },
];

/// The time of a part or a phase.
#[derive(Clone, Copy)]
pub struct Slice {
    pub name: &'static str,
    pub time: Duration,
    pub share: f64,
}

/// Each part with its phases. Shares are multiples of `1 / steps`. Their running total is what gets rounded, so those of
/// the phases add up to their part's, and those of the parts to 1. Of no time at all, the first phase has the whole.
pub fn split(times: &PhaseTimes, steps: u32) -> [(Slice, Vec<Slice>); 3] {
    let (total, steps) = (times.total().as_secs_f64(), f64::from(steps));
    let (mut elapsed, mut given) = (Duration::ZERO, 0.0);
    let mut slice = |&(name, phase): &(&'static str, Phase)| {
        elapsed += times[phase];
        let due = (if total > 0.0 { elapsed.as_secs_f64() / total } else { 1.0 } * steps).round();
        Slice { name, time: times[phase], share: (due - std::mem::replace(&mut given, due)) / steps }
    };
    PARTS.map(|part| {
        let phases: Vec<Slice> = part.phases.iter().map(&mut slice).collect();
        let (time, share) = (phases.iter().map(|phase| phase.time).sum(), phases.iter().map(|phase| phase.share).sum());
        (Slice { name: part.name, time, share }, phases)
    })
}

/// The share of each part. They add up to exactly 1.
pub fn shares(times: &PhaseTimes) -> [f64; 3] {
    split(times, 1024).map(|(part, _)| part.share)
}

impl Slice {
    /// Nanoseconds for each of `count` things, if there are any.
    pub fn nanos_per(&self, count: u64) -> Option<f64> {
        (count > 0).then(|| self.time.as_nanos() as f64 / count as f64)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_phase_counts_towards_one_part() {
        assert_eq!(Vec::from_iter(PARTS.iter().flat_map(|part| part.phases).map(|phase| phase.1)), Phase::ALL);
    }

    #[test]
    fn shares_are_near_the_truth_and_add_up_exactly() {
        for seed in 0..500_u64 {
            let mut times = PhaseTimes::default();
            for (&phase, factor) in Phase::ALL.iter().zip(3_u64..) {
                times[phase] = Duration::from_nanos(seed * factor.pow(7) % 1009);
            }
            let parts = split(&times, 1024);
            assert_eq!(parts.iter().map(|(part, _)| part.share).sum::<f64>(), 1.0);
            for phase in parts.iter().flat_map(|(_, phases)| phases).filter(|_| seed > 0) {
                assert!((phase.share - phase.time.div_duration_f64(times.total())).abs() <= 1.0 / 1024.0);
            }
        }
    }
}
