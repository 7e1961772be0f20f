//! Simpler terms that mean the same in every reachable state of a net, given what is known of its goals.
//!
//! After Bønneland, Dyhr, Jensen, Johannsen and Srba (Petri Nets 2018). There the state equation is asked while
//! rewriting. Here the conditions that would help become goals, and the term is rewritten again when one is settled.

use spelunk_ir::Expr;

use super::goals::{Condition, Goals};
use super::term::{Paths, Term};
use crate::facts::GoalId;

pub(super) struct Rewriter<'a, 'm> {
    pub goals: &'a mut Goals<'m>,
    /// The goals that would simplify the term if they were constants, the innermost first.
    pub hopes: Vec<GoalId>,
}

/// Conditions on a state, of which the first implies a term and the second follows from it.
pub(super) type Estimate = (Condition, Condition);

impl Rewriter<'_, '_> {
    pub fn simplify(&mut self, term: &Term) -> Term {
        let simpler = match term {
            &Term::State(condition) => return Term::State(self.condition(condition)),
            Term::Not(operand) => return !self.simplify(operand),
            Term::And(operands) => {
                let operands = operands.iter().map(|operand| self.simplify(operand)).collect();
                self.all(operands)
            }
            Term::Next(paths, operand) => match (paths, self.simplify(operand)) {
                (Paths::Some, operand) if operand.as_constant() == Some(true) => Term::State(self.can_move()),
                (_, operand) if operand.as_constant().is_some() => operand,
                (_, operand) => Term::Next(*paths, operand.into()),
            },
            Term::Until(paths, left, right) => {
                let (left, right) = (self.simplify(left), self.simplify(right));
                self.until(*paths, left, right)
            }
        };
        let (sufficient, necessary) = self.estimate(&simpler, Condition::TRUE);
        match [sufficient, necessary].map(|condition| self.condition(condition).as_constant()) {
            [Some(true), _] => Term::constant(true),
            [_, Some(false)] => Term::constant(false),
            _ if sufficient == necessary => Term::State(self.condition(sufficient)),
            _ => simpler,
        }
    }

    pub fn condition(&mut self, condition: Condition) -> Condition {
        self.goals.simplify(condition, &mut self.hopes)
    }

    pub fn can_move(&mut self) -> Condition {
        let deadlock = self.goals.condition(&Expr::Deadlock);
        !self.condition(deadlock)
    }

    pub fn all(&mut self, operands: Vec<Term>) -> Term {
        let (mut states, mut others) = (Vec::new(), Vec::new());
        for operand in
            operands.into_iter().flat_map(|term| if let Term::And(inner) = term { inner } else { vec![term] })
        {
            match operand {
                Term::State(condition) => states.push(condition),
                _ if others.contains(&!operand.clone()) => return Term::constant(false),
                _ if others.contains(&operand) => {}
                _ => others.push(operand),
            }
        }
        let state = self.goals.all(states);
        match (state.as_constant(), others.len()) {
            (Some(false), _) | (_, 0) => Term::State(state),
            (Some(true), 1) => others.remove(0),
            (Some(true), _) => Term::And(others),
            (None, _) => Term::And([Term::State(state)].into_iter().chain(others).collect()),
        }
    }

    fn until(&mut self, paths: Paths, left: Term, right: Term) -> Term {
        let absorbing = if paths == Paths::Own { Paths::Own } else { Paths::Some };
        let is_trivial = right.as_constant().is_some() || left.as_constant() == Some(false) || left == right;
        if is_trivial || right.as_finally(absorbing).is_some() {
            return right;
        }
        let either = [&left, &right].map(|operand| self.estimate(operand, Condition::TRUE).0);
        let either = self.goals.any(either);
        if self.condition(either).as_constant() == Some(true) {
            self.finally(paths, right)
        } else {
            Term::until(paths, left, right)
        }
    }

    fn finally(&mut self, paths: Paths, operand: Term) -> Term {
        match operand {
            Term::Until(inner, _, goal) if inner == paths || paths == Paths::Some => self.finally(paths, *goal),
            Term::Not(inner) if paths == Paths::Some && matches!(*inner, Term::And(_)) => {
                let Term::And(operands) = *inner else { unreachable!("it has just been matched") };
                let never = operands.into_iter().map(|operand| !self.finally(paths, !operand)).collect();
                !self.all(never)
            }
            _ => Term::finally(paths, operand),
        }
    }

    /// `can_move` must hold in every state that has a step. In any other, a term is about that state alone.
    pub fn estimate(&mut self, term: &Term, can_move: Condition) -> Estimate {
        match term {
            &Term::State(condition) => (condition, condition),
            Term::Not(operand) => {
                let (sufficient, necessary) = self.estimate(operand, can_move);
                (!necessary, !sufficient)
            }
            Term::And(operands) => {
                let (sufficient, necessary): (Vec<_>, Vec<_>) =
                    operands.iter().map(|operand| self.estimate(operand, can_move)).unzip();
                (self.goals.all(sufficient), self.goals.all(necessary))
            }
            Term::Next(Paths::Own, operand) => {
                let (sufficient, necessary) = self.estimate(operand, can_move);
                (self.goals.all([!can_move, sufficient]), self.goals.any([can_move, necessary]))
            }
            Term::Next(_, operand) => {
                let (sufficient, _) = self.estimate(operand, can_move);
                (if self.goals.can_idle(sufficient) { sufficient } else { !Condition::TRUE }, can_move)
            }
            Term::Until(paths, left, right) => {
                let ((_, waits), (sufficient, necessary)) =
                    (self.estimate(left, can_move), self.estimate(right, can_move));
                if *paths == Paths::All && self.goals.can_idle(necessary) {
                    return (sufficient, necessary);
                }
                let later = self.goals.all([waits, can_move]);
                (sufficient, self.goals.any([necessary, later]))
            }
        }
    }
}
