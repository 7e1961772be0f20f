//! Upper bounds on sums of tokens, by bisection between what is proved and what is not.

use spelunk_base::{GaveUp, Meter};
use spelunk_solver::Lit;

use super::Reasoner;
use super::formula::{Atom, Formula, Sum};
use super::relaxation::{Rigour, terms};

/// A sum that the relaxation lets rise this far above what was reached counts as having no bound.
const HORIZON: i64 = 1 << 30;

impl Reasoner {
    /// Lowers `best`, a proved bound on `sum`, as far as it can, but not below `reached`.
    pub(super) fn tighten(
        &mut self,
        sum: &Sum,
        reached: i64,
        best: &mut Option<i64>,
        meter: &Meter,
    ) -> Result<(), GaveUp> {
        let mut descend = |reasoner: &mut Self, meter: &Meter| {
            let result = meter.share(2, |meter| reasoner.bisect(sum, reached, best, meter));
            reasoner.relaxation.end_question();
            result.is_ok() && *best <= Some(reached) && best.is_some()
        };
        if descend(self, meter) || self.close_pairs(meter) && descend(self, meter) {
            return Ok(());
        }
        // The stronger techniques try for the exact bound, and then for one less than the known one.
        let mut is_above = |most: i64, meter: &Meter| {
            let goal = Formula::from(Atom { sum: sum.clone(), least: most + 1 });
            matches!(self.refute(&goal, meter), Ok(Some(_)))
        };
        if meter.share(2, |meter| is_above(reached, meter)) {
            *best = Some(best.map_or(reached, |best| best.min(reached)));
        }
        while let Some(most) = best.filter(|&most| most > reached + 1 && is_above(most - 1, meter)) {
            *best = Some(most - 1);
        }
        Ok(())
    }

    fn bisect(&mut self, sum: &Sum, reached: i64, best: &mut Option<i64>, meter: &Meter) -> Result<(), GaveUp> {
        let (side, factor) = self.relaxation.solver.sum(terms(sum));
        let (mut possible, mut is_first) = (reached.div_euclid(factor), true);
        loop {
            self.relaxation.solver.settle()?;
            let known = self.relaxation.solver.trail().most(side);
            *best = known.and_then(|most| most.checked_mul(factor)).into_iter().chain(*best).min();
            let probe = match best.map(|best| best.div_euclid(factor)) {
                Some(most) if most <= possible => return Ok(()),
                _ if std::mem::take(&mut is_first) => possible + 1,
                Some(most) => possible + (most - possible + 1) / 2,
                None if possible > reached + HORIZON / 2 => return Ok(()),
                None => possible + 1 + ((possible - reached).abs() * 1000).min(HORIZON),
            };
            let above = Lit { side, least: probe };
            if self.relaxation.satisfy(&self.net, &[above], Rigour::Marking, meter)? {
                possible = probe;
            } else {
                self.relaxation.solver.add_fact(!above);
            }
        }
    }
}
