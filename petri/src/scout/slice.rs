//! Picks, from the end of a firing sequence backwards, a part of it that can fire by itself.
//!
//! Karp and Miller (JCSS 1969) look for an earlier marking that the last one covers. In a net with much concurrency
//! the other parts seldom stand where they stood, so a slice may leave out every step that it does not depend on.
//! The invariant: the steps picked so far can fire, in their order, from the marking that the scan has gone back to.
//! That looks at needs alone, so with special arcs a slice is only a candidate.

use std::rc::Rc;

use spelunk_ir::{Change, IdVec, VarId};

use super::net::Net;
use super::step::Step;

/// Which steps to pick, beside those without which the picked ones could not fire.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Goal {
    /// All of them, until they add tokens and take none.
    Cover,
    /// Those that refill a place or drain a capped one, until they add to this place and take from none.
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
    /// Whether a picked step is in the way of a gain.
    is_capped: bool,
}

impl Account {
    /// Whether the picked steps could not be repeated because of this place.
    fn is_unsettled(self) -> bool {
        self.balance < 0 || self.is_capped && self.balance > 0
    }
}

pub(super) struct Slicer<'n> {
    net: &'n Net<'n>,
    accounts: IdVec<VarId, Account>,
    touched: Vec<VarId>,
    /// How many accounts are unsettled, and the sum of all balances.
    unsettled: usize,
    total: i128,
    /// Visits to arcs so far.
    pub work: usize,
}

impl<'n> Slicer<'n> {
    pub fn new(net: &'n Net) -> Self {
        let accounts = vec![Account::default(); net.initial.len()].into();
        Self { net, accounts, touched: Vec::new(), unsettled: 0, total: 0, work: 0 }
    }

    /// Steps of `path`, which leads to `tokens`, that can fire on the way there and leave more tokens than they found.
    pub fn cycle(&mut self, path: &[Rc<Step>], tokens: &IdVec<VarId, i64>, goal: Goal) -> Option<Vec<Rc<Step>>> {
        self.reset();
        if let Goal::Grow(place) = goal {
            self.touched.push(place);
            self.credit(place, -1, false);
        }
        let mut picked = Vec::new();
        for step in path.iter().rev() {
            let settles = |arc: &Change| {
                let account = self.accounts[arc.variable];
                account.is_unsettled() && i128::from(arc.adds).signum() == -account.balance.signum()
            };
            let is_wanted = goal == Goal::Cover || step.arcs.iter().any(settles);
            if self.step_back(step, tokens) || is_wanted {
                self.pick(step, &mut picked);
                if matches!(goal, Goal::Grow(place) if self.accounts[place].is_capped) {
                    return None;
                }
                if self.unsettled == 0 && (goal != Goal::Cover || self.total > 0) {
                    picked.reverse();
                    return Some(picked);
                }
            }
        }
        None
    }

    /// The steps of `path` that `cycle` depends on, up to the first marking from which it can fire.
    pub fn prefix(&mut self, path: &[Rc<Step>], cycle: &[Rc<Step>]) -> Option<Vec<Rc<Step>>> {
        self.reset();
        cycle.iter().rev().for_each(|step| self.pick(step, &mut Vec::new()));
        let (mut tokens, mut length) = (self.net.initial.clone(), 0);
        let lacks = |place, tokens: &IdVec<VarId, i64>| self.accounts[place].needs > tokens[place].into();
        let mut lacking = tokens.ids().filter(|&place| lacks(place, &tokens)).count();
        while lacking > 0 {
            for arc in &path.get(length)?.arcs {
                lacking -= usize::from(lacks(arc.variable, &tokens));
                tokens[arc.variable] += arc.adds;
                lacking += usize::from(lacks(arc.variable, &tokens));
            }
            length += 1;
        }
        let mut picked = Vec::new();
        for step in path[..length].iter().rev() {
            if self.step_back(step, &tokens) {
                self.pick(step, &mut picked);
            }
        }
        picked.reverse();
        Some(picked)
    }

    fn reset(&mut self) {
        self.touched.drain(..).for_each(|place| self.accounts[place] = Account::default());
        (self.unsettled, self.total) = (0, 0);
    }

    /// Goes back over one step of a path that ends in `tokens`. Says whether the picked steps cannot do without it.
    fn step_back(&mut self, step: &Step, tokens: &IdVec<VarId, i64>) -> bool {
        let mut is_needed = false;
        self.work += step.size();
        for arc in &step.arcs {
            let account = &mut self.accounts[arc.variable];
            if account.scanned == 0 {
                self.touched.push(arc.variable);
            }
            account.scanned += i128::from(arc.adds);
            is_needed |= account.needs > i128::from(tokens[arc.variable]) - account.scanned;
        }
        is_needed
    }

    fn pick(&mut self, step: &Rc<Step>, picked: &mut Vec<Rc<Step>>) {
        picked.push(step.clone());
        self.work += step.size();
        for &place in &step.capped {
            self.touched.push(place);
            self.credit(place, 0, true);
        }
        for arc in &step.arcs {
            self.touched.push(arc.variable);
            let needs = &mut self.accounts[arc.variable].needs;
            *needs = (*needs - i128::from(arc.adds)).max(arc.needs.into());
            self.credit(arc.variable, arc.adds.into(), false);
        }
    }

    fn credit(&mut self, place: VarId, amount: i128, caps: bool) {
        let account = &mut self.accounts[place];
        self.unsettled -= usize::from(account.is_unsettled());
        account.balance += amount;
        account.is_capped |= caps;
        self.unsettled += usize::from(account.is_unsettled());
        self.total += amount;
    }
}
