//! Work counted in steps rather than by a clock, so that a net has the same facts on every machine and in every run.

/// The steps that an analysis may still take. A step is about one visit to an entry of a sparse matrix.
pub(super) struct Budget(usize);

/// Steps that nobody notices: some milliseconds.
const MOMENT: usize = 1_000_000;
/// The size from which a net outgrows the caches, so that each step takes several times as long.
const HUGE: usize = 200_000;

impl Budget {
    /// `effort` shares of what a net with `size` places and arcs deserves.
    ///
    /// A share is hundreds of passes over a small net, and some twenty over a large one. It shrinks again for a huge
    /// net, down to a single pass.
    pub fn for_net(size: usize, effort: usize) -> Self {
        let share = |size: usize| (20_000 + 150 * size).min(MOMENT) + 20 * size;
        Self(effort * if size <= HUGE { share(size) } else { (share(HUGE) / size.div_ceil(HUGE)).max(size) })
    }

    /// `effort` shares for a net that serves one question only. A share is a few passes.
    pub fn hurried(size: usize, effort: usize) -> Self {
        Self((effort * (20_000 + 4 * size)).min(Self::for_net(size, effort).0))
    }

    /// Caps what is left, for work that only polishes a result and so need not grow with the net.
    pub fn keep_for_polish(&mut self) {
        self.0 = self.0.min(MOMENT);
    }

    pub fn spend(&mut self, steps: usize) {
        self.0 = self.0.saturating_sub(steps);
    }

    pub fn is_spent(&self) -> bool {
        self.0 == 0
    }
}
