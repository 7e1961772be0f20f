//! What it costs a search to be on several processes.

use spelunk::{Exploration, Phase};

use super::ratio;

pub struct Traffic {
    /// The share of the time that goes to exchanging states and to waiting for them.
    pub communication: Option<f64>,
    pub sent_bytes: u64,
    pub bytes_per_edge: Option<f64>,
    /// The states of the fullest rank over the mean.
    pub balance: Option<f64>,
}

impl Traffic {
    /// There is none on one process.
    pub fn of(Exploration { counts, phases, usage, .. }: &Exploration) -> Option<Self> {
        let (times, fullest) = (phases.unwrap_or_default(), usage.ranks.iter().map(|rank| rank.states).max()?);
        let sent_bytes = usage.ranks.iter().map(|rank| rank.sent_bytes).sum();
        Some(Self {
            communication: ratio(
                (times[Phase::Exchanging] + times[Phase::Waiting]).as_secs_f64(),
                times.total().as_secs_f64(),
            ),
            sent_bytes,
            bytes_per_edge: ratio(sent_bytes as f64, counts.transitions as f64),
            balance: ratio(fullest as f64 * usage.ranks.len() as f64, counts.states as f64),
        })
    }
}
