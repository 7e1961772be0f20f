//! A packed state of a [`Reduced`] system, as a closure sees it.

use super::{Atom, Commands, Condition, Plan, Reduced, Situation, Test};
use crate::batch::Query;

pub(super) struct Packed<'a> {
    pub reduced: &'a Reduced<'a>,
    /// The state and its plan.
    place: Option<(&'a [u64], &'a Plan)>,
    is_deadlock: bool,
    /// For each probe, one bit for whether it has been asked in this state, and one for the answer.
    asked: &'a mut [u64],
    answers: &'a mut [u64],
    registers: &'a mut [u64],
}

impl<'a> Packed<'a> {
    /// The words of scratch memory that it takes, beside those of the system.
    pub fn scratch_words(probes: usize) -> usize {
        2 * probes.div_ceil(64)
    }

    pub fn new(reduced: &'a Reduced<'a>, scratch: &'a mut [u64]) -> Self {
        let (asked, scratch) = scratch.split_at_mut(reduced.probes.div_ceil(64));
        let (answers, registers) = scratch.split_at_mut(asked.len());
        Self { reduced, place: None, is_deadlock: false, asked, answers, registers }
    }

    #[inline(always)]
    pub fn turn_to(&mut self, state: &'a [u64], plan: &'a Plan, is_deadlock: bool) {
        self.asked.fill(0);
        (self.place, self.is_deadlock) = (Some((state, plan)), is_deadlock);
    }

    fn ask(&mut self, state: &[u64], probe: u32) -> bool {
        let (word, bit) = (probe as usize / 64, 1 << (probe % 64));
        if self.asked[word] & bit == 0 {
            let mut query = [Query { probe, deadlock: self.is_deadlock.into(), ..Query::default() }];
            self.reduced.system.evaluate(state, &mut query, self.registers);
            let is_true = query[0].value != 0 || query[0].fault != 0;
            self.asked[word] |= bit;
            self.answers[word] = self.answers[word] & !bit | if is_true { bit } else { 0 };
        }
        self.answers[word] & bit != 0
    }
}

impl<'a> Situation<'a> for Packed<'a> {
    #[inline(always)]
    fn guard(&mut self, command: usize) -> &'a Condition {
        &self.reduced.rules.commands[command].guard
    }

    #[inline(always)]
    fn conflicts(&mut self, command: usize, mut add: impl FnMut(&Commands)) {
        add(&self.reduced.rules.commands[command].conflicts);
        if let Some((_, plan)) = self.place.filter(|(_, plan)| plan.triggers.contains(command)) {
            add(&plan.implied);
        }
    }

    #[inline(always)]
    fn false_atom(&mut self, number: usize) -> Option<(&'a Atom, usize)> {
        let (state, _) = self.place?;
        let value = match &self.reduced.tests[number] {
            Test::Field(test) => Some(test.value(state)).filter(|&value| !test.accepts(value))?,
            Test::Probe(probe) => (!self.ask(state, *probe)).then_some(-1)?,
        };
        Some((&self.reduced.rules.atoms[number], value as usize))
    }
}
