//! Work counted in steps rather than by a clock, so that a net has the same facts on every machine and in every run.

/// The steps that an analysis may still take. A step is about one visit to an entry of a sparse matrix.
pub(super) struct Budget(usize);

impl Budget {
    /// `effort` shares of what a net with `size` places and arcs deserves.
    ///
    /// Small nets get many passes, which are cheap, and the widest only a few.
    pub fn for_net(size: usize, effort: usize) -> Self {
        Self(effort * ((20_000 + 250 * size).min(1_000_000) + 3 * size))
    }

    pub fn spend(&mut self, steps: usize) {
        self.0 = self.0.saturating_sub(steps);
    }

    pub fn is_spent(&self) -> bool {
        self.0 == 0
    }
}
