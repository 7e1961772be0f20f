//! When a search changes its partition. Every worker has the same figures, and so comes to the same decisions.
//!
//! A move costs about half of what it took to find the states so far. So it is made early, or else when staying has
//! already wasted about as much.

/// A round of messages takes as long as one worker needs for about so many states.
const ROUND: u64 = 2048;
/// Every search starts with narrow levels, so only this many say something. It is also the most between two reviews.
const LEVELS: u64 = 128;
/// Bits are chosen when there are so many states, and so many in the level.
const STATES_TO_LEARN: u64 = 8000;
const LEVEL_TO_LEARN: u64 = 1024;

/// How states are shared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sharing {
    /// By a hash of the whole state, until more is known.
    Provisional,
    /// The first worker has all, and goes from level to level without a message.
    Gathered,
    /// By a hash of bits that few steps change.
    Local,
    /// By a hash of the whole state, which is the most even.
    Even,
}

/// A count of all workers, and how many times the mean the largest share of it is.
#[derive(Clone, Copy, Debug)]
pub struct Spread {
    pub total: u64,
    pub skew: f64,
}

impl Spread {
    pub fn of(shares: impl ExactSizeIterator<Item = u64> + Clone) -> Self {
        let (workers, total) = (shares.len(), shares.clone().sum());
        Self { total, skew: shares.max().unwrap_or(0) as f64 * workers as f64 / u64::max(total, 1) as f64 }
    }
}

/// The search at the start of a level.
#[derive(Clone, Copy, Debug)]
pub struct Survey {
    pub depth: u64,
    pub states: Spread,
    pub level: Spread,
    /// Whether some worker would soon have no room for a second store beside its own.
    pub is_tight: bool,
    /// Whether one worker could take all states, and be far from that.
    pub fits_one: bool,
}

pub struct Plan {
    pub sharing: Sharing,
    /// The states and the depth at the last review.
    states: u64,
    depth: u64,
    /// The time that workers have waited for the one with most states since the last move, in states.
    idle: f64,
    was_tight: bool,
}

impl Plan {
    pub fn new() -> Self {
        Self { sharing: Sharing::Provisional, states: 0, depth: 0, idle: 0.0, was_tight: false }
    }

    /// The next review comes at so many states, if not before.
    pub fn due_at(&self) -> u64 {
        self.states + self.states / 4 + 4096
    }

    pub fn is_due(&self, states: u64, depth: u64) -> bool {
        states >= self.due_at() || depth >= self.depth + LEVELS
    }

    /// The sharing to move to, if any. [`Sharing::Local`] may follow itself, with other bits.
    pub fn review(&mut self, survey: &Survey) -> Option<Sharing> {
        let Survey { depth, states, level, .. } = *survey;
        self.idle += states.total.saturating_sub(self.states) as f64 * (level.skew - 1.0).max(0.0);
        (self.states, self.depth, self.was_tight) = (states.total, depth, self.was_tight || survey.is_tight);
        let (width, can_learn) = (states.total / depth.max(1), level.total >= LEVEL_TO_LEARN);
        match self.sharing {
            Sharing::Even if self.was_tight => None,
            Sharing::Local if self.was_tight && states.skew < 1.1 => None,
            _ if self.was_tight => Some(Sharing::Even),
            Sharing::Gathered if width > 2 * ROUND => Some(Sharing::Local),
            Sharing::Gathered => None,
            _ if depth >= LEVELS && width < ROUND && survey.fits_one => Some(Sharing::Gathered),
            Sharing::Provisional if can_learn && states.total >= STATES_TO_LEARN => Some(Sharing::Local),
            Sharing::Local if can_learn && self.idle > states.total as f64 / 2.0 => Some(Sharing::Local),
            _ => None,
        }
    }

    pub fn moved_to(&mut self, sharing: Sharing) {
        (self.sharing, self.idle) = (sharing, 0.0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The moves in a search with levels of these `widths`, all with one `skew`, that is tight from so many states on.
    fn moves(widths: impl Iterator<Item = u64>, skew: f64, tight_at: u64) -> Vec<Sharing> {
        let (mut plan, mut total, mut moves) = (Plan::new(), 0, Vec::new());
        for (depth, width) in (0..).zip(widths) {
            total += width;
            let (states, level) = (Spread { total, skew }, Spread { total: width, skew });
            let survey = Survey { depth, states, level, is_tight: total >= tight_at, fits_one: true };
            if let Some(sharing) = plan.is_due(total, depth).then(|| plan.review(&survey)).flatten() {
                plan.moved_to(sharing);
                moves.push(sharing);
            }
        }
        moves
    }

    #[test]
    fn narrow_levels_are_gathered_until_they_widen_or_fill_the_memory() {
        let narrow = || std::iter::repeat_n(100, 10_000);
        assert_eq!(moves(narrow(), 1.0, u64::MAX), [Sharing::Gathered]);
        assert_eq!(moves(narrow(), 1.0, 500_000), [Sharing::Gathered, Sharing::Even]);
        assert_eq!(moves(narrow().chain([1 << 20; 100]), 1.0, u64::MAX), [Sharing::Gathered, Sharing::Local]);
    }

    #[test]
    fn bits_are_kept_while_they_share_evenly() {
        let wide = || (0..30).map(|depth| 1 << depth);
        assert_eq!(moves(wide(), 1.05, 1 << 25), [Sharing::Local]);
        assert_eq!(moves(wide(), 1.2, 1 << 25), [Sharing::Local, Sharing::Even]);
        assert_eq!(moves(wide(), 1.9, u64::MAX)[..2], [Sharing::Local, Sharing::Local]);
    }
}
