//! What the techniques know together, and what is left of each claim.
//!
//! A claim is taken apart into [goals](goals), which are about single states, and parts, each of which is a property
//! for a search of its own. Techniques post what they find, and the claims that this concerns are reviewed.

mod ends;
mod goals;
mod home;
mod idlers;
mod maxima;
mod plan;
mod review;
mod rewrite;
mod term;

use std::sync::Arc;

use foldhash::HashSet;
use indexmap::IndexMap;
use spelunk_ir::{Expr, Id, Model, Range, define_id};
use spelunk_trace::Run;

use self::goals::Goals;
use self::plan::Plan;
use self::review::{Evidence, Notes, Review};
use self::rewrite::Rewriter;
use self::term::Term;
use crate::facts::{Fact, GoalId, Lead, Need};
use crate::method::{Method, Requirement, Traces};
use crate::{Counted, Doubt, Outcome, Property, Request, Technique, subjects};

define_id! {
    /// A property that is left of a claim.
    pub(crate) PartId
}

/// Of the conditions that might simplify a claim, only so many become leads: the outermost.
const MOST_HOPES: usize = 256;

#[derive(Clone, PartialEq, Eq, Hash)]
enum Part {
    Claim(usize),
    Goal(GoalId),
    Ctl(Term),
    Ltl(Term),
}

struct PartState {
    property: Arc<Property>,
    may_fault: bool,
    /// Set when it has a verdict.
    outcome: Option<Outcome>,
}

type Parts = IndexMap<Part, PartState>;

/// What is left of one claim.
struct Entry {
    plan: Plan,
    needs: Vec<(GoalId, Need)>,
    parts: Vec<PartId>,
    aids: Vec<Technique>,
    is_decided: bool,
}

pub(crate) struct Board<'a> {
    model: &'a Model,
    request: &'a Request,
    goals: Goals<'a>,
    parts: Parts,
    entries: Vec<Entry>,
    rewrites: bool,
    /// Counts the changes to the leads.
    pub version: u64,
}

impl<'a> Board<'a> {
    /// No claim is taken apart yet.
    pub fn new(model: &'a Model, request: &'a Request) -> Self {
        let (goals, parts, entries) = (Goals::new(model), Parts::default(), Vec::new());
        let mut board = Self { model, request, goals, parts, entries, rewrites: false, version: 0 };
        for claim in 0..request.claims.len() {
            let parts = Vec::from_iter(board.whole(claim));
            board.entries.push(Entry {
                plan: Plan::Whole,
                needs: Vec::new(),
                parts,
                aids: Vec::new(),
                is_decided: false,
            });
        }
        board
    }

    /// Takes a claim apart, and returns its outcome if that is all it takes.
    pub fn open(&mut self, claim: usize, rewrites: bool) -> Option<Outcome> {
        self.rewrites = rewrites && self.model.is_net();
        let plan = Plan::new(self.property_of(claim), self.model, self.request, &mut self.goals, self.rewrites)?;
        self.entries[claim].plan = plan;
        self.review(claim, if self.rewrites { Technique::REWRITING } else { Technique::INITIAL_STATE })
    }

    /// Returns the outcomes that follow from `facts`.
    pub fn learn(&mut self, facts: Vec<Fact>, technique: Technique) -> Vec<(usize, Outcome)> {
        let mut changed = HashSet::default();
        for Fact { goal: id, within, trace, growth } in facts {
            let goal = &mut self.goals[id];
            let Some(known) = goal.known.meet(within) else {
                return self.discredit(
                    Doubt::Inconsistent(format!("`{}` contradicts what was known", technique.name())).into(),
                );
            };
            let is_shown =
                within.min == known.min && (known.min > goal.known.min || goal.trace.is_none() && trace.is_some());
            changed.extend((known != goal.known || is_shown).then_some(id));
            goal.known = known;
            if is_shown {
                (goal.trace, goal.growth) = (trace, growth);
            }
        }
        self.version += u64::from(!changed.is_empty());
        let matters = |&(goal, need): &(GoalId, Need)| {
            changed.contains(&goal) && (need > Need::Proof || self.goals[goal].known.max == 0)
        };
        let concerned =
            Vec::from_iter((0..self.entries.len()).filter(|&claim| self.entries[claim].needs.iter().any(matters)));
        self.review_all(concerned, technique)
    }

    /// Returns the outcomes that follow from the `outcome` of a part. A doubt is passed on as the reason for having none.
    pub fn settle(&mut self, part: PartId, outcome: Outcome) -> Vec<(usize, Outcome)> {
        let concerned =
            Vec::from_iter((0..self.entries.len()).filter(|&claim| self.entries[claim].parts.contains(&part)));
        let (key, state) = self.parts.get_index_mut(part.index()).expect("parts are never removed");
        if let Some(doubt) = state.outcome.as_ref().and_then(|known| known.contradiction(&outcome)) {
            return self.discredit(doubt);
        }
        let (technique, aids) = (outcome.technique, outcome.aids.clone());
        let is_plain = outcome.is_plain;
        let mut outcomes = match (key, technique) {
            (&Part::Claim(claim), _) => vec![(claim, outcome)],
            (&Part::Goal(goal), Some(technique)) => {
                let fact = fact(goal, self.goals[goal].is_value(), outcome);
                concerned.iter().for_each(|&claim| self.entries[claim].aids.extend(&aids));
                self.learn(Vec::from_iter(fact), technique)
            }
            (_, Some(technique)) => {
                state.outcome = Some(outcome);
                self.review_all(concerned, technique)
            }
            (_, None) => concerned.into_iter().map(|claim| (claim, outcome.clone())).collect(),
        };
        outcomes.iter_mut().for_each(|(_, outcome)| outcome.is_plain = is_plain);
        outcomes
    }

    /// A wrong fact may have gone into any claim that was taken apart, so all those get the `doubt`.
    pub fn discredit(&self, doubt: Outcome) -> Vec<(usize, Outcome)> {
        let opened = (0..self.entries.len()).filter(|&claim| !matches!(self.entries[claim].plan, Plan::Whole));
        opened.map(|claim| (claim, doubt.clone())).collect()
    }

    pub fn give_up(&mut self, goal: GoalId, technique: Technique) {
        self.goals[goal].given_up.push(technique);
    }

    /// The goals of `claim` that `method` may help with.
    pub fn needs(&self, claim: usize, method: &Method) -> impl Iterator<Item = (GoalId, Need)> {
        let Entry { needs, is_decided, .. } = &self.entries[claim];
        let gives_trace = *is_decided && self.request.takes_any_trace() && method.traces != Traces::None;
        needs.iter().copied().filter(move |&(goal, _)| {
            let goal = &self.goals[goal];
            let is_barred =
                goal.given_up.contains(&method.technique) || goal.may_fault && method.needs(Requirement::NoFault);
            (goal.is_open() || gives_trace && goal.trace.is_none()) && !is_barred
        })
    }

    /// Whether `part` meets what `method` requires of a question.
    pub fn suits(&self, part: PartId, method: &Method) -> bool {
        let PartState { property, may_fault, .. } = &self.parts[part.index()];
        let is_fair = self.request.is_fair(self.model) && property.is_about_runs();
        !(*may_fault && method.needs(Requirement::NoFault) || is_fair && method.needs(Requirement::NoFairness))
    }

    /// Those of all the `claims`, each goal once, with the greatest need first.
    pub fn leads(&self, claims: &[usize], method: &Method) -> Vec<Lead> {
        let needs =
            claims.iter().flat_map(|&claim| self.needs(claim, method).map(move |(goal, need)| (claim, goal, need)));
        let (mut needs, mut seen) = (Vec::from_iter(needs), HashSet::default());
        needs.sort_by_key(|&(.., need)| std::cmp::Reverse(need));
        needs.retain(|&(_, goal, _)| seen.insert(goal));
        let lead = |(claim, goal, need)| {
            let has_trace = !matches!(
                self.property_of(claim),
                Property::QuasiLive | Property::StableMarking | Property::Bounds(_) | Property::Count
            );
            let is_final = !self.goals[goal].is_value() || !self.goals[goal].is_open();
            Lead {
                need,
                wants_trace: self.request.takes_any_trace() && has_trace && is_final && need > Need::Proof,
                ..self.lead(goal)
            }
        };
        needs.into_iter().map(lead).collect()
    }

    pub fn is_open(&self, goal: GoalId) -> bool {
        self.goals[goal].is_open()
    }

    pub fn parts(&self, claim: usize) -> &[PartId] {
        &self.entries[claim].parts
    }

    pub fn property(&self, part: PartId) -> &Arc<Property> {
        &self.parts[part.index()].property
    }

    /// What is known of a part that is a goal.
    pub fn lead_of(&self, part: PartId) -> Option<Lead> {
        let (&Part::Goal(goal), _) = self.parts.get_index(part.index())? else { return None };
        Some(Lead { wants_trace: self.request.takes_any_trace() && !self.goals[goal].is_value(), ..self.lead(goal) })
    }

    fn lead(&self, goal: GoalId) -> Lead {
        let (expr, is_value, known) = (self.goals.expr(goal), self.goals[goal].is_value(), self.goals[goal].known);
        Lead { goal, need: Need::Verdict, expr, is_value, known, wants_trace: false }
    }

    fn property_of(&self, claim: usize) -> &'a Property {
        &self.request.claims[claim].property
    }

    /// The claim as it was asked, if techniques take such a one as a part.
    fn whole(&mut self, claim: usize) -> Option<PartId> {
        use Property::{Automaton, Ctl, Live, Ltl, Process};
        matches!(self.property_of(claim), Ltl(_) | Automaton(_) | Process | Ctl(_) | Live)
            .then(|| self.intern(Part::Claim(claim)))
    }

    fn intern(&mut self, part: Part) -> PartId {
        let position = self.parts.get_index_of(&part).unwrap_or_else(|| {
            let property = match &part {
                &Part::Claim(claim) => self.property_of(claim).clone(),
                &Part::Goal(goal) if self.goals[goal].is_value() => {
                    Property::Bound(Expr::clone(&self.goals.expr(goal)))
                }
                &Part::Goal(goal) => Property::Reach(Expr::clone(&self.goals.expr(goal))),
                Part::Ctl(term) => Property::Ctl(term.spell(&self.goals)),
                Part::Ltl(term) => Property::Ltl(term.spell(&self.goals)),
            };
            let may_fault = property.conditions().into_iter().any(|expr| subjects::may_fault(expr, self.model));
            self.parts.insert_full(part, PartState { property: property.into(), may_fault, outcome: None }).0
        });
        PartId::new(position)
    }

    fn review_all(&mut self, claims: Vec<usize>, technique: Technique) -> Vec<(usize, Outcome)> {
        claims.into_iter().filter_map(|claim| Some((claim, self.review(claim, technique)?))).collect()
    }

    /// `technique` has brought the news.
    fn review(&mut self, claim: usize, technique: Technique) -> Option<Outcome> {
        let (property, rewriter) = (self.property_of(claim), Rewriter { goals: &mut self.goals, hopes: Vec::new() });
        let mut review = Review { rewriter, settled: &self.parts, rewrites: self.rewrites, notes: Notes::default() };
        let verdict = review.verdict(&mut self.entries[claim].plan, property);
        let (mut notes, hopes) = (review.notes, review.rewriter.hopes);
        self.version += 1;
        self.entries[claim].aids.append(&mut notes.aids);
        if let Some(holds) = verdict {
            return Some(self.conclude(claim, holds, notes, technique));
        }
        let mut seen = HashSet::default();
        let hopes = hopes.into_iter().rev().filter(|&goal| self.goals[goal].is_open() && seen.insert(goal));
        notes.needs.extend(hopes.take(MOST_HOPES).map(|goal| (goal, Need::Proof)));
        let is_whole = matches!((&self.entries[claim].plan, property), (Plan::Whole, _) | (_, Property::Live));
        let whole = if is_whole { self.whole(claim) } else { None };
        let parts = notes.parts.into_iter().map(|part| self.intern(part)).chain(whole).collect();
        let entry = &mut self.entries[claim];
        entry.aids.extend(
            (!matches!(technique, Technique::REWRITING | Technique::INITIAL_STATE) && !entry.aids.contains(&technique))
                .then_some(technique),
        );
        (entry.needs, entry.parts) = (notes.needs, parts);
        let counted = |&(figure, tokens): &(_, i64)| Counted { figure, value: tokens.unsigned_abs().into(), technique };
        (!notes.maxima.is_empty()).then(|| Outcome::so_far(notes.maxima.iter().map(counted).collect()))
    }

    /// A claim that lacks its trace keeps the goal or the part that would give one.
    fn conclude(&mut self, claim: usize, holds: bool, notes: Notes, technique: Technique) -> Outcome {
        let property = self.property_of(claim);
        let evidence = match (property, notes.evidence) {
            (Property::Ltl(_), _) if holds => None,
            (Property::Ltl(_), evidence) => {
                evidence.filter(|evidence| !matches!(evidence, Evidence::InitialState)).or(Some(Evidence::Trace(None)))
            }
            (Property::Ctl(ctl), _) if !ctl.formula.is_about_one_path(holds) => None,
            (_, evidence) => evidence,
        };
        let needs = if let Some(Evidence::Goal(goal)) = evidence { vec![(goal, Need::Witness)] } else { Vec::new() };
        let trace = evidence.filter(|_| self.request.traces > 0).map(|evidence| match evidence {
            Evidence::InitialState if self.model.is_vast() => None,
            Evidence::InitialState => Run::default().trace(self.model).filter(|_| self.request.traces == 1),
            Evidence::Goal(goal) => self.goals[goal].trace.clone(),
            Evidence::Trace(trace) => trace,
        });
        let (greatest, unbounded) = (notes.greatest, notes.pump);
        let mut culprits = if notes.subjects.is_empty() {
            notes.culprits
        } else {
            vec![subjects::finding(property, self.model, &notes.subjects)]
        };
        if let (Property::Sound, Some(Some(trace))) = (property, &trace) {
            culprits.extend(subjects::tokens_left(trace));
        }
        let parts = Vec::from_iter(self.whole(claim));
        let (entry, mut seen) = (&mut self.entries[claim], HashSet::from_iter([technique]));
        (entry.needs, entry.parts, entry.is_decided) = (needs, parts, true);
        let aids = entry.aids.iter().copied().filter(|&aid| seen.insert(aid)).collect();
        let (lacks_trace, traces) = (trace == Some(None), Vec::from_iter(trace.flatten()));
        Outcome { aids, greatest, unbounded, traces, lacks_trace, culprits, ..holds.into() }.by(technique)
    }
}

/// What the verdict on the part for a goal says about it.
fn fact(goal: GoalId, is_value: bool, mut outcome: Outcome) -> Option<Fact> {
    let greatest = match (is_value, outcome.holds()?) {
        (true, true) => outcome.greatest?,
        (true, false) => return Some(Fact::endless(goal, outcome.unbounded)),
        (false, is_reached) => is_reached.into(),
    };
    Some(Fact { goal, within: Range::single(greatest), trace: outcome.traces.pop(), growth: None })
}
