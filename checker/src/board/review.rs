//! One look at the plan of a claim: its verdict if that follows by now, and else what it waits for.

use spelunk_explicit::Unbounded;
use spelunk_ir::Expr;
use spelunk_logic::contest::Bounds;
use spelunk_trace::Trace;

use super::goals::{Condition, Goal};
use super::home::{Home, IMPROPER};
use super::maxima::Maxima;
use super::plan::Plan;
use super::rewrite::Rewriter;
use super::term::{Paths, Term};
use super::{Part, Parts, ends};
use crate::facts::{GoalId, Growth, Need};
use crate::{Figure, Property, Technique};

/// Of the goals of one claim, only so many at a time get searches of their own.
const MOST_PARTS: usize = 4;

pub(super) struct Review<'a, 'm> {
    pub rewriter: Rewriter<'a, 'm>,
    pub settled: &'a Parts,
    /// Whether conditions may be simplified.
    pub rewrites: bool,
    pub notes: Notes,
}

/// What a review has come across.
#[derive(Default)]
pub(super) struct Notes {
    pub needs: Vec<(GoalId, Need)>,
    pub parts: Vec<Part>,
    /// The latest path that the verdict may rest on.
    pub evidence: Option<Evidence>,
    /// The places or transitions that decide it, by their positions.
    pub subjects: Vec<usize>,
    pub culprits: Vec<String>,
    pub greatest: Option<i64>,
    pub maxima: Vec<(Figure, i64)>,
    pub pump: Option<Unbounded>,
    pub aids: Vec<Technique>,
}

pub(super) enum Evidence {
    InitialState,
    Goal(GoalId),
    /// It is absent if there is one to be found.
    Trace(Option<Trace>),
}

impl Review<'_, '_> {
    /// Simplifies `plan`, unless that gives the verdict: its evidence may have to be looked up again.
    pub fn verdict(&mut self, plan: &mut Plan, property: &Property) -> Option<bool> {
        match plan {
            Plan::Whole => None,
            Plan::Reach(condition, holds) => {
                *condition = if self.rewrites { self.rewriter.condition(*condition) } else { *condition };
                self.reach(*condition, Need::Verdict).map(|is_reachable| is_reachable == *holds)
            }
            Plan::Ctl(term) => self.formula(term, Self::branching),
            Plan::Ltl(term) => self.formula(term, Self::linear),
            Plan::Greatest(values) => self.greatest(values, property),
            Plan::Subjects(open) => self.subjects(open, property),
            Plan::Maxima(maxima) => self.maxima(maxima),
            Plan::Home(home) => self.home(home),
        }
    }

    /// A state that refutes the claim goes before the formula, since it comes with a path.
    fn home(&mut self, Home { term, lost, stuck, improper, transitions }: &mut Home) -> Option<bool> {
        let can_return = self.formula(term, Self::branching);
        let of_formula = self.notes.evidence.take();
        let [is_stuck, is_improper] = [(*stuck, Need::Witness), (*improper, Need::Verdict)].map(|(flaw, need)| {
            let is_reached = self.reach(flaw, need);
            (is_reached, self.notes.evidence.take())
        });
        let (culprit, evidence) = match (is_stuck, is_improper) {
            (_, (Some(true), evidence)) => (IMPROPER, evidence),
            ((Some(true), evidence), _) => (*lost, evidence),
            _ if can_return == Some(false) => {
                (*lost, of_formula.filter(|evidence| matches!(evidence, Evidence::Trace(Some(_)))))
            }
            (_, (is_improper, _)) => {
                let all_fire = self.subjects(transitions, &Property::QuasiLive)?;
                return (!all_fire || can_return.is_some() && is_improper.is_some()).then_some(all_fire);
            }
        };
        (self.notes.culprits, self.notes.evidence) = (vec![culprit.into()], evidence);
        Some(false)
    }

    /// The goals get no searches of their own, since those would be as large as the count's. Only a pump is a verdict.
    fn maxima(&mut self, maxima: &mut Maxima) -> Option<bool> {
        let goals = &*self.rewriter.goals;
        self.notes.pump = maxima.goals().find_map(|goal| goals[goal].growth.as_ref()?.pump.clone());
        self.notes.maxima = maxima.settled(goals);
        self.notes.needs.extend(maxima.goals().filter(|&goal| goals[goal].is_open()).map(|goal| (goal, Need::Verdict)));
        self.notes.pump.is_some().then_some(false)
    }

    fn reach(&mut self, condition: Condition, need: Need) -> Option<bool> {
        if self.rewrites {
            self.rewriter.goals.infer_deadlock(condition);
        }
        let is_reachable = self.rewriter.goals.is_reachable(condition);
        match is_reachable {
            Some(true) if self.rewriter.goals.initially(condition) => {
                self.notes.evidence = Some(Evidence::InitialState)
            }
            Some(true) => self.notes.evidence = Some(Evidence::Goal(condition.goal)),
            Some(false) => {}
            None => self.want(condition.goal, need),
        }
        is_reachable
    }

    fn want(&mut self, goal: GoalId, need: Need) {
        self.notes.needs.push((goal, need));
        if need == Need::Verdict && self.notes.parts.len() < MOST_PARTS {
            self.notes.parts.push(Part::Goal(goal));
        }
    }

    fn greatest(&mut self, values: &[GoalId], property: &Property) -> Option<bool> {
        let known = Vec::from_iter(values.iter().map(|&goal| self.rewriter.goals[goal].known));
        let open = values.iter().zip(&known).filter(|(_, known)| known.min < known.max);
        open.for_each(|(&goal, _)| self.want(goal, Need::Verdict));
        if let Property::Bounds(bounds) = property {
            let range = |goal: &Goal| if goal.growth.is_some() { Bounds::ENDLESS } else { goal.known };
            return bounds.decide(&Vec::from_iter(values.iter().map(|&goal| range(&self.rewriter.goals[goal]))));
        }
        if let Some(Growth { pump }) = &self.rewriter.goals[values[0]].growth {
            self.notes.pump.clone_from(pump);
            self.notes
                .culprits
                .extend(pump.is_none().then(|| "it grows without end, by a pump of a reduced net".into()));
            return Some(false);
        }
        (self.notes.greatest, self.notes.evidence) = (known[0].as_single(), Some(Evidence::Goal(values[0])));
        self.notes.greatest.map(|_| true)
    }

    fn subjects(&mut self, open: &mut Vec<(usize, Condition)>, property: &Property) -> Option<bool> {
        // Whether one that is reached decides the claim, or one that is not; and the verdict then.
        let (decisive, verdict) = (*property == Property::Safe, *property == Property::StableMarking);
        let need = if *property == Property::Live { Need::Proof } else { Need::Verdict };
        open.retain(|&(_, condition)| self.rewriter.goals.is_reachable(condition) != Some(!decisive));
        if let Some(&(position, _)) = open.iter().find(|&&(_, condition)| self.reach(condition, need).is_some()) {
            self.notes.subjects.push(position);
            return Some(verdict);
        }
        if *property != Property::Live {
            return open.is_empty().then_some(!verdict);
        }
        let deadlock = self.rewriter.goals.condition(&Expr::Deadlock);
        self.notes.culprits.push("every transition can become dead for good".into());
        (self.reach(deadlock, Need::Witness) == Some(true)).then_some(false)
    }

    fn formula(&mut self, term: &mut Term, split: fn(&mut Self, Term) -> Term) -> Option<bool> {
        let simpler = self.rewriter.simplify(term);
        let rest = self.at_start(&simpler);
        let rest = split(self, rest);
        let verdict = rest.as_constant();
        if verdict.is_none() && rest != *term {
            // What has gone from the term is no longer hoped or hunted for.
            (*term, self.rewriter.hopes, self.notes) =
                (rest, Vec::new(), Notes { aids: std::mem::take(&mut self.notes.aids), ..Notes::default() });
            return self.formula(term, split);
        }
        verdict
    }

    /// A term that means the same in the initial state.
    fn at_start(&mut self, term: &Term) -> Term {
        match term {
            &Term::State(condition) => Term::constant(self.rewriter.goals.initially(condition)),
            Term::Not(operand) => !self.at_start(operand),
            Term::And(operands) => {
                let operands = operands.iter().map(|operand| self.at_start(operand)).collect();
                self.rewriter.all(operands)
            }
            Term::Next(Paths::Some, _) | Term::Until(Paths::All, ..) if let Some(holds) = self.by_idling(term) => {
                Term::constant(holds)
            }
            Term::Next(..) => term.clone(),
            Term::Until(_, left, right) => {
                let (before, waits) = (self.notes.evidence.take(), self.at_start(left));
                self.notes.evidence = before;
                let arrives = self.at_start(right);
                if arrives.as_constant() == Some(true) || waits.as_constant() == Some(false) {
                    self.notes.evidence =
                        self.notes.evidence.take().or(arrives.as_constant().map(|_| Evidence::InitialState));
                    return arrives;
                }
                let is_witnessed = term.as_finally(Paths::Some).is_some_and(|goal| self.is_witnessed(goal));
                if is_witnessed { Term::constant(true) } else { term.clone() }
            }
        }
    }

    /// The value of `term` in the initial state, if a step that is always possible shows it.
    fn by_idling(&mut self, term: &Term) -> Option<bool> {
        if !self.rewriter.goals.can_idle(Condition::TRUE) {
            return None;
        }
        let (sufficient, necessary) = self.rewriter.estimate(term, Condition::TRUE);
        let holds = self.rewriter.goals.initially(sufficient);
        (holds == self.rewriter.goals.initially(necessary)).then(|| {
            self.notes.evidence = Some(Evidence::Trace(None));
            holds
        })
    }

    /// Whether some state is known to be reachable in which `term` holds for a reason that lies in that state.
    fn is_witnessed(&mut self, term: &Term) -> bool {
        let can_move = if matches!(term, Term::State(_)) { Condition::TRUE } else { self.rewriter.can_move() };
        let (sufficient, _) = self.rewriter.estimate(term, can_move);
        let sufficient = self.rewriter.goals.simplify(sufficient, &mut Vec::new());
        self.reach(sufficient, Need::Witness) == Some(true)
    }

    /// In CTL, each operand of a connective has a verdict of its own.
    fn branching(&mut self, term: Term) -> Term {
        match (term.as_reach(), term) {
            (Some(condition), term) => self.reach(condition, Need::Verdict).map_or(term, Term::constant),
            (_, term @ Term::State(_)) => term,
            (_, Term::Not(operand)) => !self.branching(*operand),
            (_, Term::And(operands)) => {
                let operands = operands.into_iter().map(|operand| self.branching(operand)).collect();
                self.rewriter.all(operands)
            }
            (_, term) => self.part(Part::Ctl(term.clone())).map_or(term, Term::constant),
        }
    }

    /// In LTL, only each conjunct has.
    fn linear(&mut self, term: Term) -> Term {
        match term {
            Term::State(_) => term,
            Term::And(operands) => {
                let operands = operands.into_iter().map(|operand| self.linear(operand)).collect();
                self.rewriter.all(operands)
            }
            _ if (!term.clone()).as_finally(Paths::Own).is_some_and(|bad| self.is_witnessed(bad)) => {
                Term::constant(false)
            }
            _ if let Some(holds) = ends::by_start(&term, self.rewriter.goals) => {
                self.notes.evidence = if holds { self.notes.evidence.take() } else { Some(Evidence::Trace(None)) };
                Term::constant(holds)
            }
            _ if self.holds_by_its_end(&term) => Term::constant(true),
            _ => self.part(Part::Ltl(term.clone())).map_or(term, Term::constant),
        }
    }

    /// Whether every run ends in a deadlock that makes `term` true.
    fn holds_by_its_end(&mut self, term: &Term) -> bool {
        let goals = &mut *self.rewriter.goals;
        let always = if goals.terminates() { ends::end(term, goals).always } else { !Condition::TRUE };
        if always == !Condition::TRUE {
            return false;
        }
        let deadlock = goals.condition(&Expr::Deadlock);
        let bad_end = goals.all([deadlock, !always]);
        let is_reachable = goals.is_reachable(bad_end);
        self.notes.needs.extend(is_reachable.is_none().then_some((bad_end.goal, Need::Proof)));
        is_reachable == Some(false)
    }

    fn part(&mut self, part: Part) -> Option<bool> {
        let Some(outcome) = self.settled.get(&part).and_then(|state| state.outcome.as_ref()) else {
            self.notes.parts.push(part);
            return None;
        };
        if outcome.lacks_trace || !outcome.traces.is_empty() {
            self.notes.evidence = Some(Evidence::Trace(outcome.traces.first().cloned()));
        }
        self.notes.aids.extend(&outcome.aids);
        outcome.holds()
    }
}
