//! Counts work, so that a net is reduced alike in every run, and gives the caller a say at regular distances.

use std::cell::Cell;

/// The steps between two questions to the caller. A step is about one visit to an arc.
const STEPS_PER_QUESTION: usize = 1 << 15;

pub(super) struct Meter<'c> {
    go_on: &'c dyn Fn() -> bool,
    spent: Cell<usize>,
    next_question: Cell<usize>,
    is_cancelled: Cell<bool>,
}

impl<'c> Meter<'c> {
    pub fn new(go_on: &'c dyn Fn() -> bool) -> Self {
        Self { go_on, spent: 0.into(), next_question: STEPS_PER_QUESTION.into(), is_cancelled: false.into() }
    }

    pub fn spend(&self, steps: usize) {
        self.spent.set(self.spent.get() + steps);
        if self.spent.get() >= self.next_question.get() {
            self.ask();
        }
    }

    /// Whether the caller still wants a result. One refusal is final.
    pub fn ask(&self) -> bool {
        self.next_question.set(self.spent.get() + STEPS_PER_QUESTION);
        self.is_cancelled.set(self.is_cancelled.get() || !(self.go_on)());
        !self.is_cancelled.get()
    }

    pub fn spent(&self) -> usize {
        self.spent.get()
    }

    pub fn is_cancelled(&self) -> bool {
        self.is_cancelled.get()
    }
}
