//! From solutions of the state equation to runs, after Wimmel and Wolf's Sara (LMCS 2012).
//!
//! Where the counts of a solution cannot be put in order, the next solution must either bring more tokens to a place that
//! lacked them (an increment), or fire a transition less often (a jump). These are guesses, and never part of a proof.

use spelunk_base::{GaveUp, Meter};
use spelunk_ir::{Id, Threshold};
use spelunk_solver::{Lit, Terms};

use super::Reasoner;
use super::formula::Formula;
use super::net::{ClassId, changes};
use super::order::{Attempt, Timetable, obstacle};
use super::relaxation::{Rigour, count};
use super::samples::SampleId;

/// The longest run that is looked for.
const MAX_STEPS: u64 = 1 << 24;
/// The most guesses that are held at once.
const MAX_GUESSES: usize = 60;

impl Reasoner {
    /// Adds a sample that satisfies `goal`, and says so. `false` if there is none.
    pub(super) fn pursue(&mut self, goal: &Formula, meter: &Meter) -> Result<bool, GaveUp> {
        let mut goals = self.relaxation.assume(goal, meter)?;
        let fixed = goals.len();
        loop {
            if !self.relaxation.satisfy(&self.net, &goals, Rigour::Run, meter)? {
                if goals.len() == fixed {
                    return Ok(false);
                }
                goals.truncate(if self.rng.u8(..8) == 0 { fixed } else { goals.len() - 1 });
                continue;
            }
            let attempt = self.follow(goal, 8, meter)?;
            if goal.holds(&attempt.marking) {
                self.samples.add(SampleId::INITIAL, attempt.steps, &attempt.marking);
                return Ok(true);
            }
            if goals.len() >= fixed + MAX_GUESSES {
                goals.truncate(fixed);
            }
            goals.extend(self.guess(&attempt));
        }
    }

    /// Tries to fire the solver's counts. Returns an attempt that ends in `goal`, or else the one that got furthest.
    pub(super) fn follow(&mut self, goal: &Formula, patience: u32, meter: &Meter) -> Result<Attempt, GaveUp> {
        let classes = (0..self.net.classes.count()).map(ClassId::new);
        let counts = Vec::from_iter(classes.map(|class| (class, self.count(class) as u64)).filter(|count| count.1 > 0));
        meter.spend(3 * self.net.classes.count())?;
        if counts.iter().fold(0, |sum: u64, count| sum.saturating_add(count.1)) > MAX_STEPS {
            return Err(GaveUp);
        }
        let mut timetable = Timetable::new(&self.net, &counts, &mut self.rng);
        let (mut best, mut failures) = (timetable.attempt(&mut self.rng, meter)?, 1);
        while failures < patience && !best.left.is_empty() && !goal.holds(&best.marking) {
            meter.spend(4 * goal.size())?;
            let attempt = timetable.attempt(&mut self.rng, meter)?;
            failures += 1;
            if attempt.steps.len() > best.steps.len() || goal.holds(&attempt.marking) {
                (best, failures) = (attempt, 1);
            }
        }
        Ok(best)
    }

    fn count(&self, class: ClassId) -> i64 {
        self.relaxation.solver.value(count(&self.net, class)).round() as i64
    }

    /// A constraint that rules out the solver's counts, and may help with what was `stuck`.
    fn guess(&mut self, stuck: &Attempt) -> Option<Lit> {
        let fired = stuck.steps.iter().map(|&id| self.net.class_of[id]);
        let class = match self.rng.choice(&stuck.left) {
            Some(&(class, _)) if self.rng.u8(..8) > 0 || stuck.steps.is_empty() => class,
            _ => self.rng.choice(fired)?,
        };
        let member = *self.rng.choice(&self.net.classes[class])?;
        let lacking = obstacle(&self.net.firings[member], &stuck.marking).filter(|_| self.rng.u8(..3) > 0);
        let increment = lacking.and_then(|test| self.increment(test, stuck));
        increment.or(Some(count(&self.net, class).at_most(self.count(class) - 1)))
    }

    /// That the transitions which are not `stuck` do more towards `test`.
    fn increment(&mut self, test: Threshold, stuck: &Attempt) -> Option<Lit> {
        let (place, sign, lack) = match test {
            Threshold::AtLeast(place, least) => (place, 1, least - stuck.marking[place]),
            Threshold::Below(place, ceiling) => (place, -1, stuck.marking[place] - ceiling.max(0) + 1),
        };
        let mut helpers = Vec::from_iter(self.net.movers[place].iter().map(|&id| self.net.class_of[id]));
        helpers.sort_unstable();
        helpers.dedup();
        helpers.retain(|class| stuck.left.binary_search_by_key(class, |count| count.0).is_err());
        let (mut terms, mut least) = (Terms::new(), lack);
        for class in helpers {
            let change = changes(self.net.effect(class)).find(|arc| arc.variable == place);
            let help = change.map_or(1, |arc| sign * arc.adds);
            if help > 0 {
                terms.push((count(&self.net, class), help));
                least = least.saturating_add(help.saturating_mul(self.count(class)));
            }
        }
        (!terms.is_empty() && least < 1 << 50).then(|| self.relaxation.solver.at_least(terms, least))
    }
}
