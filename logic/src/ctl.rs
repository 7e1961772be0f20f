//! Computation tree logic over maximal paths: a path goes on for ever, or ends in a deadlock.

use foldhash::HashMap;
use spelunk_ir::{Id, IdVec, define_id};

use crate::{AtomId, Formula};

/// A CTL formula.
pub type Ctl = Formula<CtlOp>;

/// Which of the maximal paths from a state are meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quantifier {
    /// `E`: some path.
    Exists,
    /// `A`: every path.
    All,
}

/// A temporal operator of CTL.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CtlOp {
    /// `EX f` and `AX f`. In a deadlock the first is false and the second true.
    Next(Quantifier, Ctl),
    /// `EF f` and `AF f`.
    Finally(Quantifier, Ctl),
    /// `EG f` and `AG f`.
    Globally(Quantifier, Ctl),
    /// `E[f U g]` and `A[f U g]`.
    Until(Quantifier, Ctl, Ctl),
}

impl Ctl {
    /// Whether its having the value `holds` says that some path exists, and nothing beside.
    pub fn is_about_one_path(&self, holds: bool) -> bool {
        match self {
            Self::Not(operand) => operand.is_about_one_path(!holds),
            Self::Temporal(operator) => {
                let (CtlOp::Next(paths, _)
                | CtlOp::Finally(paths, _)
                | CtlOp::Globally(paths, _)
                | CtlOp::Until(paths, ..)) = **operator;
                holds == (paths == Quantifier::Exists)
            }
            _ => false,
        }
    }

    /// The atom and its value, if the formula says just that a state with that value is reachable.
    pub fn as_reach(&self) -> Option<(AtomId, bool)> {
        let (operator, holds) = match self {
            Self::Temporal(operator) => (&**operator, true),
            Self::Not(operand) if let Self::Temporal(operator) = &**operand => (&**operator, false),
            _ => return None,
        };
        match (operator, holds) {
            (&CtlOp::Finally(Quantifier::Exists, Self::Atom(atom)), true)
            | (&CtlOp::Globally(Quantifier::All, Self::Atom(atom)), false) => Some((atom, holds)),
            _ => None,
        }
    }

    /// Whether it has `EX` or `AX`. One without cannot tell a state from its repetition.
    pub fn has_next(&self) -> bool {
        self.any_operator(&|operator| match operator {
            CtlOp::Next(..) => true,
            CtlOp::Finally(_, f) | CtlOp::Globally(_, f) => f.has_next(),
            CtlOp::Until(_, f, g) => f.has_next() || g.has_next(),
        })
    }
}

define_id! {
    /// A set of states in a [`Plan`].
    pub SetId
}

/// A set of states, in terms of earlier ones.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Set {
    /// Every state.
    All,
    /// The states where an atom holds.
    Atom(AtomId),
    /// The complement.
    Not(SetId),
    /// The intersection of two or more sets.
    And(Vec<SetId>),
    /// `EX f`: the states with a successor in `f`.
    ExistsNext(SetId),
    /// `E[f U g]`: the least `Z` with `Z = g ∪ (f ∩ EX Z)`.
    ExistsUntil(SetId, SetId),
    /// `EG f`: the greatest `Z` with `Z = f ∩ (deadlocks ∪ EX Z)`.
    ExistsGlobally(SetId),
}

/// A formula in terms of `EX`, `EU` and `EG`, as sets to compute in order. None is listed twice, and each is needed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Plan {
    /// Each refers only to the ones before it. The last holds the states that satisfy the formula.
    pub sets: IdVec<SetId, Set>,
}

impl Plan {
    /// Rewrites `formula`. The plan is linear in its size.
    pub fn new(formula: &Ctl) -> Self {
        let mut planner = Planner::default();
        planner.intern(Set::All);
        let root = planner.formula(formula);
        let mut needed = Planner::default();
        needed.copy(&planner, root, &mut HashMap::default());
        Self { sets: needed.sets }
    }

    /// The set of the states that satisfy the formula.
    pub fn root(&self) -> SetId {
        SetId::new(self.sets.len() - 1)
    }
}

const ALL: SetId = SetId(0);

#[derive(Default)]
struct Planner {
    sets: IdVec<SetId, Set>,
    ids: HashMap<Set, SetId>,
}

impl Planner {
    fn formula(&mut self, formula: &Ctl) -> SetId {
        match formula {
            Ctl::Const(true) => ALL,
            Ctl::Const(false) => self.not(ALL),
            Ctl::Atom(atom) => self.intern(Set::Atom(*atom)),
            Ctl::Not(operand) => self.negation(operand),
            Ctl::And(operands) => {
                let operands = operands.iter().map(|operand| self.formula(operand)).collect();
                self.and(operands)
            }
            Ctl::Or(operands) => {
                let operands = operands.iter().map(|operand| self.negation(operand)).collect();
                self.not_all(operands)
            }
            Ctl::Implies(left, right) => {
                let operands = vec![self.formula(left), self.negation(right)];
                self.not_all(operands)
            }
            Ctl::Iff(left, right) => {
                let (left, right) = (self.formula(left), self.formula(right));
                let (only_left, only_right) = (vec![left, self.not(right)], vec![self.not(left), right]);
                let operands = vec![self.not_all(only_left), self.not_all(only_right)];
                self.and(operands)
            }
            Ctl::Temporal(operator) => self.temporal(operator),
        }
    }

    fn temporal(&mut self, operator: &CtlOp) -> SetId {
        use Quantifier::{All, Exists};
        let (quantifier, set) = match operator {
            CtlOp::Next(Exists, f) => (Exists, Set::ExistsNext(self.formula(f))),
            CtlOp::Next(All, f) => (All, Set::ExistsNext(self.negation(f))),
            CtlOp::Finally(Exists, f) => (Exists, Set::ExistsUntil(ALL, self.formula(f))),
            CtlOp::Finally(All, f) => (All, Set::ExistsGlobally(self.negation(f))),
            CtlOp::Globally(Exists, f) => (Exists, Set::ExistsGlobally(self.formula(f))),
            CtlOp::Globally(All, f) => (All, Set::ExistsUntil(ALL, self.negation(f))),
            CtlOp::Until(Exists, f, g) => (Exists, Set::ExistsUntil(self.formula(f), self.formula(g))),
            CtlOp::Until(All, f, g) => {
                let (not_f, not_g) = (self.negation(f), self.negation(g));
                let neither = self.and(vec![not_f, not_g]);
                let failures = [Set::ExistsUntil(not_g, neither), Set::ExistsGlobally(not_g)];
                let excluded = failures.map(|failure| self.quantified(All, failure));
                return self.and(excluded.into());
            }
        };
        self.quantified(quantifier, set)
    }

    /// `paths` itself if they are witnesses, and its complement if they are counterexamples.
    fn quantified(&mut self, quantifier: Quantifier, paths: Set) -> SetId {
        let none = self.not(ALL);
        // `EX true` stays: it is false in a deadlock.
        let set = match paths {
            Set::ExistsNext(f) if f == none => none,
            Set::ExistsGlobally(f) if f == none || f == ALL || matches!(self.sets[f], Set::ExistsGlobally(_)) => f,
            Set::ExistsUntil(f, g)
                if f == none || f == g || g == none || matches!(self.sets[g], Set::All | Set::ExistsUntil(ALL, _)) =>
            {
                g
            }
            _ => self.intern(paths),
        };
        if quantifier == Quantifier::All { self.not(set) } else { set }
    }

    fn negation(&mut self, formula: &Ctl) -> SetId {
        let set = self.formula(formula);
        self.not(set)
    }

    fn not(&mut self, set: SetId) -> SetId {
        if let Set::Not(inner) = self.sets[set] { inner } else { self.intern(Set::Not(set)) }
    }

    fn not_all(&mut self, operands: Vec<SetId>) -> SetId {
        let all = self.and(operands);
        self.not(all)
    }

    fn and(&mut self, mut operands: Vec<SetId>) -> SetId {
        let none = self.not(ALL);
        operands.retain(|&operand| operand != ALL);
        operands.sort_unstable();
        operands.dedup();
        match operands[..] {
            [] => ALL,
            [only] => only,
            _ if operands.contains(&none) => none,
            _ => self.intern(Set::And(operands)),
        }
    }

    fn intern(&mut self, set: Set) -> SetId {
        *self.ids.entry(set).or_insert_with_key(|set| self.sets.push(set.clone()))
    }

    /// Takes over one set of `other`, after those that it needs.
    fn copy(&mut self, other: &Self, id: SetId, copies: &mut HashMap<SetId, SetId>) -> SetId {
        if let Some(&copy) = copies.get(&id) {
            return copy;
        }
        let mut set = other.sets[id].clone();
        let operands = match &mut set {
            Set::All | Set::Atom(_) => Vec::new(),
            Set::Not(f) | Set::ExistsNext(f) | Set::ExistsGlobally(f) => vec![f],
            Set::ExistsUntil(f, g) => vec![f, g],
            Set::And(operands) => operands.iter_mut().collect(),
        };
        operands.into_iter().for_each(|operand| *operand = self.copy(other, *operand, copies));
        *copies.entry(id).or_insert(self.sets.push(set))
    }
}
