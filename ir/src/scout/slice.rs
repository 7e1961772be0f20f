//! Picks, from the end of a firing sequence backwards, a part of it that can fire by itself.
//!
//! Karp and Miller (JCSS 1969) look for an earlier marking that the last one covers. In a net with much concurrency
//! the other parts seldom stand where they stood, so a slice may leave out every step that it does not depend on.
//! The invariant: the steps picked so far can fire, in their order, from the marking that the scan has gone back to.

use super::net::Net;
use crate::{Change, CommandId, IdVec, VarId};

/// Which steps to pick, beside those without which the picked ones could not fire.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Goal {
    /// All of them, until they add tokens and take none.
    Cover,
    /// Those that refill a place, until they add to this place and take from none.
    Grow(VarId),
}

/// Amounts are bounded by the length of a sequence times the most tokens in a place.
#[derive(Clone, Copy, Default)]
struct Account {
    /// What all steps scanned add.
    scanned: i128,
    /// What the picked steps add, less what the goal asks for.
    balance: i128,
    /// What the picked steps need at their start.
    needs: i128,
}

pub(super) struct Slicer<'n> {
    net: &'n Net<'n>,
    accounts: IdVec<VarId, Account>,
    touched: Vec<VarId>,
    /// How many balances are negative, and their sum.
    debts: usize,
    total: i128,
    /// Visits to arcs so far.
    pub work: usize,
}

impl<'n> Slicer<'n> {
    pub fn new(net: &'n Net) -> Self {
        let accounts = vec![Account::default(); net.initial.len()].into();
        Self { net, accounts, touched: Vec::new(), debts: 0, total: 0, work: 0 }
    }

    /// Steps of `path`, which leads to `tokens`, that can fire on the way there and leave more tokens than they found.
    pub fn cycle(&mut self, path: &[CommandId], tokens: &IdVec<VarId, i64>, goal: Goal) -> Option<Vec<CommandId>> {
        self.reset();
        if let Goal::Grow(place) = goal {
            self.touched.push(place);
            self.credit(place, -1);
        }
        let mut picked = Vec::new();
        for &transition in path.iter().rev() {
            let refills = |arc: &Change| arc.adds > 0 && self.accounts[arc.variable].balance < 0;
            let is_wanted = goal == Goal::Cover || self.net.arcs[transition].iter().any(refills);
            if self.step_back(transition, tokens) || is_wanted {
                self.pick(transition, &mut picked);
                if self.debts == 0 && (goal != Goal::Cover || self.total > 0) {
                    picked.reverse();
                    return Some(picked);
                }
            }
        }
        None
    }

    /// The steps of `path` that `cycle` depends on, up to the first marking from which it can fire.
    pub fn prefix(&mut self, path: &[CommandId], cycle: &[CommandId]) -> Option<Vec<CommandId>> {
        self.reset();
        cycle.iter().rev().for_each(|&transition| self.pick(transition, &mut Vec::new()));
        let (mut tokens, mut length) = (self.net.initial.clone(), 0);
        let lacks = |place, tokens: &IdVec<VarId, i64>| self.accounts[place].needs > tokens[place].into();
        let mut lacking = tokens.ids().filter(|&place| lacks(place, &tokens)).count();
        while lacking > 0 {
            for arc in &self.net.arcs[*path.get(length)?] {
                lacking -= usize::from(lacks(arc.variable, &tokens));
                tokens[arc.variable] += arc.adds;
                lacking += usize::from(lacks(arc.variable, &tokens));
            }
            length += 1;
        }
        let mut picked = Vec::new();
        for &transition in path[..length].iter().rev() {
            if self.step_back(transition, &tokens) {
                self.pick(transition, &mut picked);
            }
        }
        picked.reverse();
        Some(picked)
    }

    fn reset(&mut self) {
        self.touched.drain(..).for_each(|place| self.accounts[place] = Account::default());
        (self.debts, self.total) = (0, 0);
    }

    /// Goes back over one step of a path that ends in `tokens`. Says whether the picked steps cannot do without it.
    fn step_back(&mut self, transition: CommandId, tokens: &IdVec<VarId, i64>) -> bool {
        let mut is_needed = false;
        self.work += 1 + self.net.arcs[transition].len();
        for arc in &self.net.arcs[transition] {
            let account = &mut self.accounts[arc.variable];
            if account.scanned == 0 {
                self.touched.push(arc.variable);
            }
            account.scanned += i128::from(arc.adds);
            is_needed |= account.needs > i128::from(tokens[arc.variable]) - account.scanned;
        }
        is_needed
    }

    fn pick(&mut self, transition: CommandId, picked: &mut Vec<CommandId>) {
        picked.push(transition);
        self.work += self.net.arcs[transition].len();
        for arc in &self.net.arcs[transition] {
            self.touched.push(arc.variable);
            let needs = &mut self.accounts[arc.variable].needs;
            *needs = (*needs - i128::from(arc.adds)).max(arc.needs.into());
            self.credit(arc.variable, arc.adds.into());
        }
    }

    fn credit(&mut self, place: VarId, amount: i128) {
        let balance = &mut self.accounts[place].balance;
        self.debts = self.debts + usize::from(*balance + amount < 0) - usize::from(*balance < 0);
        *balance += amount;
        self.total += amount;
    }
}
