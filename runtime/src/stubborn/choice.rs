//! Which of the stubborn sets of a state to take: one with few enabled commands.
//!
//! Each false conjunct of the goal gives a base. Where that is not enough, each enabled command is tried as a seed on top
//! of it. An attempt ends when it is no better than the best so far, or when it takes in a seed that was no better. So
//! most end at once.

use super::closure::{Closure, Set};
use super::commands::ones;
use super::packed::Packed;
use super::{Condition, Plan, Strategy};

/// Of a goal with more conjuncts than this, only the one that seems cheapest gives a base.
const MOST_BASES: usize = 8;

/// So many seeds in a state may fail only for what makes them keys, and still be let into the sets of later ones.
const SECOND_CHANCES: u32 = 4;

/// Which steps of a state to take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Choice {
    /// The goal of the plan holds.
    Goal,
    All,
    /// Those that the chooser [has](Chooser::has).
    Some,
}

pub(super) struct Chooser<'a> {
    pub closure: Closure<'a, Packed<'a>>,
    pub strategy: &'a Strategy,
    pub base: &'a mut [u64],
    pub best: &'a mut [u64],
}

impl<'a> Chooser<'a> {
    #[inline(always)]
    pub fn has(&self, command: usize) -> bool {
        self.best[command / 64] >> (command % 64) & 1 != 0
    }

    #[inline(always)]
    pub fn choose(&mut self, state: &'a [u64], enabled: impl Iterator<Item = usize>, plan: &'a Plan) -> Choice {
        let all = self.closure.start(enabled);
        self.closure.situation.turn_to(state, plan, all == 0);
        self.closure.avoid(&plan.barred);
        let parts = match &plan.goal {
            Condition::All(parts) if parts.len() <= MOST_BASES => parts,
            whole => std::slice::from_ref(whole),
        };
        let mut least = None;
        for part in parts {
            if least == Some(0) {
                break;
            }
            self.closure.empty();
            if self.closure.keep_false(part) {
                least = Some(self.try_base(plan, least.unwrap_or(all)));
            }
        }
        least.map_or(Choice::Goal, |least| if least < all { Choice::Some } else { Choice::All })
    }

    /// Returns how many enabled commands the best set has, or `least` if none has fewer.
    #[inline(always)]
    fn try_base(&mut self, plan: &Plan, least: u32) -> u32 {
        let needs_key = plan.needs_key || self.closure.wants_key;
        if (needs_key && least <= 1) || !self.closure.close(least) {
            least
        } else if !needs_key && self.hides_no_fault() {
            self.best.copy_from_slice(self.closure.set.members);
            self.closure.set.size
        } else {
            self.try_seeds(plan, needs_key, least)
        }
    }

    #[inline(always)]
    fn try_seeds(&mut self, plan: &Plan, needs_key: bool, mut least: u32) -> u32 {
        self.base.copy_from_slice(self.closure.set.members);
        let (base_size, mut chances) = (self.closure.set.size, SECOND_CHANCES);
        // A seed within the base may add nothing at all.
        for outside in [0, u64::MAX].into_iter().skip(usize::from(base_size == 0)) {
            for word in 0..self.base.len() {
                let seeds =
                    self.closure.set.enabled[word] & !self.closure.set.avoided[word] & (self.base[word] ^ outside);
                for bit in ones(if seeds == 0 { 0 } else { seeds & !plan.no_keys.word(word) }) {
                    self.closure.set.members.copy_from_slice(self.base);
                    self.closure.set.resume(base_size);
                    self.closure.insert(64 * word + bit);
                    let is_promising = self.closure.close(least);
                    if is_promising && self.complete(needs_key.then_some(64 * word + bit), least) {
                        self.best.copy_from_slice(self.closure.set.members);
                        least = self.closure.set.size;
                        if least <= base_size.max(1) {
                            return least;
                        }
                    } else if is_promising && chances > 0 {
                        chances -= 1;
                        continue;
                    }
                    self.closure.set.avoided[word] |= 1 << bit & outside;
                }
            }
        }
        least
    }

    /// Makes a member a key, and sees to faults.
    #[inline(always)]
    fn complete(&mut self, key: Option<usize>, limit: u32) -> bool {
        if let Some(key) = key {
            self.closure.set.add(&self.closure.situation.reduced.rules.commands[key].threats);
        }
        let mut has_risky = false;
        while self.closure.close(limit) {
            if has_risky || self.hides_no_fault() {
                return true;
            }
            self.closure.set.add(&self.strategy.risky);
            has_risky = true;
        }
        false
    }

    #[inline(always)]
    fn hides_no_fault(&self) -> bool {
        let (Strategy { risky, sticky, .. }, Set { members, enabled, .. }) = (self.strategy, &self.closure.set);
        let taken = members.iter().zip(&**enabled).map(|(members, enabled)| members & enabled);
        risky.is_empty() || taken.enumerate().any(|(word, taken)| taken != 0 && taken & !sticky.word(word) != 0)
    }
}
