//! CTL as shared terms over `EX` and one path operator, rewritten so that less has to be searched.
//!
//! A term *lasts* if it holds in every successor of a state in which it holds, as `AG f` does. Its negation then *fades*:
//! once false, it stays so. Most rules follow from that.

use std::ops::{Index, Not};

use foldhash::{HashMap, HashSet};
use spelunk_ir::{IdVec, define_id};

use super::{Ctl, CtlOp, Quantifier};
use crate::AtomId;

define_id! {
    /// A node of a [`NormalForm`]. Its operands come before it.
    pub NodeId
}

/// A node or its negation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Term {
    /// The node.
    pub node: NodeId,
    /// If not, the negation is meant.
    pub holds: bool,
}

/// An operator with its operands.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    /// A question about one state.
    Atom(AtomId),
    /// The cheapest operands come first. If some are temporal, the others are gathered into one.
    And(Vec<Term>),
    /// `EX`: some successor satisfies the term.
    Next(Term),
    /// `EU`, and in its weak form also `EG` and the negation of `AU`.
    Until(Until),
}

/// Some path stays in `through` until it meets `goal`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Until {
    /// What holds on the way.
    pub through: Term,
    /// What holds at the end.
    pub goal: Term,
    /// Whether a maximal path in `through` will do as well. If so, `goal` implies `through`.
    pub is_weak: bool,
}

#[derive(Clone, Copy, Debug)]
struct Traits {
    /// The temporal operators in it, written out as a tree.
    size: u32,
    /// Whether its negation lasts, and whether it does.
    lasts: [bool; 2],
}

/// Formulas whose equal parts are shared. It grows linearly with each that is added.
#[derive(Debug)]
pub struct NormalForm {
    /// Simplifying leaves some that nothing needs.
    pub nodes: IdVec<NodeId, Node>,
    traits: IdVec<NodeId, Traits>,
    known: HashMap<Node, NodeId>,
    /// Whether all reachable states reach each other, so that what fades also lasts.
    is_reversible: bool,
    /// Whether the rules that split, merge or swap path operators are left out.
    keeps_paths: bool,
}

/// What has been learnt about all reachable states.
#[derive(Debug, Default)]
pub struct GlobalFacts {
    /// The nodes that have one value everywhere.
    pub constants: HashMap<NodeId, bool>,
    /// The weak operators that only their goal can make true.
    pub strong: HashSet<NodeId>,
    /// Whether they all reach each other.
    pub is_reversible: bool,
}

impl GlobalFacts {
    /// Whether nothing has been learnt.
    pub fn is_empty(&self) -> bool {
        self.constants.is_empty() && self.strong.is_empty() && !self.is_reversible
    }
}

/// The empty conjunction.
pub const TRUE: Term = Term { node: NodeId(0), holds: true };
const FALSE: Term = Term { node: NodeId(0), holds: false };

impl Not for Term {
    type Output = Self;

    fn not(self) -> Self {
        Self { holds: !self.holds, ..self }
    }
}

impl From<NodeId> for Term {
    fn from(node: NodeId) -> Self {
        Self { node, holds: true }
    }
}

impl Term {
    /// Itself if `value` is true, and else its negation.
    pub fn is(self, value: bool) -> Self {
        if value { self } else { !self }
    }
}

impl Index<Term> for NormalForm {
    type Output = Node;

    fn index(&self, term: Term) -> &Node {
        &self.nodes[term.node]
    }
}

impl Default for NormalForm {
    fn default() -> Self {
        let (nodes, traits, known) = Default::default();
        let mut formula = Self { nodes, traits, known, is_reversible: false, keeps_paths: false };
        formula.intern(Node::And(Vec::new()));
        formula
    }
}

impl NormalForm {
    /// One in which a shortest witness of a term is a shortest one of the formula as it was written.
    ///
    /// `EF E[f U g]` and `EF g` are equivalent, but the nearest `g` need not lie behind the nearest `E[f U g]`.
    pub fn keeping_paths() -> Self {
        Self { keeps_paths: true, ..Self::default() }
    }

    /// The temporal operators in `term`, if it is written out as a tree.
    pub fn size(&self, term: Term) -> u32 {
        self.traits[term.node].size
    }

    /// Whether it speaks of one state only.
    pub fn is_plain(&self, term: Term) -> bool {
        self.size(term) == 0
    }

    /// Whether it is known to stay true once it is.
    pub fn lasts(&self, term: Term) -> bool {
        let lasts = self.traits[term.node].lasts;
        lasts[usize::from(term.holds)] || self.is_reversible && lasts[usize::from(!term.holds)]
    }

    /// Whether it is known to stay false once it is.
    pub fn fades(&self, term: Term) -> bool {
        self.lasts(!term)
    }

    /// The simplified term for `ctl`.
    pub fn add(&mut self, ctl: &Ctl) -> Term {
        match ctl {
            Ctl::Const(value) => TRUE.is(*value),
            Ctl::Atom(atom) => self.intern(Node::Atom(*atom)),
            Ctl::Not(operand) => !self.add(operand),
            Ctl::And(operands) | Ctl::Or(operands) => {
                let is_and = matches!(ctl, Ctl::And(_));
                let operands = Vec::from_iter(operands.iter().map(|operand| self.add(operand).is(is_and)));
                self.and(operands).is(is_and)
            }
            Ctl::Implies(left, right) => {
                let operands = [!self.add(left), self.add(right)];
                self.or(operands)
            }
            Ctl::Iff(left, right) => {
                let (left, right) = (self.add(left), self.add(right));
                let cases = [self.and([left, right]), self.and([!left, !right])];
                self.or(cases)
            }
            Ctl::Temporal(operator) => self.temporal(operator),
        }
    }

    fn temporal(&mut self, operator: &CtlOp) -> Term {
        let (CtlOp::Next(paths, f) | CtlOp::Finally(paths, f) | CtlOp::Globally(paths, f) | CtlOp::Until(paths, _, f)) =
            operator;
        let exists = *paths == Quantifier::Exists;
        let f = self.add(f).is(exists);
        let witnesses = match (operator, exists) {
            (CtlOp::Next(..), _) => self.next(f),
            (CtlOp::Finally(..), true) | (CtlOp::Globally(..), false) => self.finally(f),
            (CtlOp::Finally(..) | CtlOp::Globally(..), _) => self.release(FALSE, f),
            (CtlOp::Until(_, before, _), _) => match self.add(before) {
                before if exists => self.until(before, f),
                before => self.release(!before, f),
            },
        };
        witnesses.is(exists)
    }

    /// A formula with just `root`, made simpler by `facts`.
    pub fn rewritten(&self, root: Term, facts: &GlobalFacts) -> (Self, Term) {
        let is_reversible = self.is_reversible || facts.is_reversible;
        let mut formula = Self { is_reversible, keeps_paths: self.keeps_paths, ..Self::default() };
        let mut copies = facts.constants.iter().map(|(&node, &value)| (node, TRUE.is(value))).collect();
        let root = formula.copy((self, facts), root, &mut copies);
        (formula, root)
    }

    fn copy(&mut self, source: (&Self, &GlobalFacts), term: Term, copies: &mut HashMap<NodeId, Term>) -> Term {
        let (other, facts) = source;
        if let Some(copy) = copies.get(&term.node) {
            return copy.is(term.holds);
        }
        let copy = match other[term] {
            Node::Atom(atom) => self.intern(Node::Atom(atom)),
            Node::And(ref operands) => {
                let operands = Vec::from_iter(operands.iter().map(|&operand| self.copy(source, operand, copies)));
                self.and(operands)
            }
            Node::Next(operand) => {
                let operand = self.copy(source, operand, copies);
                self.next(operand)
            }
            Node::Until(Until { through, goal, is_weak }) => {
                let [through, goal] = [through, goal].map(|operand| self.copy(source, operand, copies));
                if is_weak && !facts.strong.contains(&term.node) {
                    self.release(goal, through)
                } else {
                    self.until(through, goal)
                }
            }
        };
        copies.insert(term.node, copy);
        copy.is(term.holds)
    }

    /// The nodes that `root` depends on, with its own and without that of [`TRUE`].
    pub fn below(&self, root: Term) -> Vec<NodeId> {
        let mut is_needed: IdVec<NodeId, bool> = self.nodes.ids().map(|id| id == root.node).collect();
        for (id, node) in self.nodes.entries().rev() {
            if is_needed[id] {
                node.operands().into_iter().for_each(|operand| is_needed[operand.node] = true);
            }
        }
        self.nodes.ids().skip(1).filter(|&id| is_needed[id]).collect()
    }

    fn conjuncts(&self, term: Term) -> Vec<Term> {
        match &self[term] {
            Node::And(operands) if term.holds => operands.iter().flat_map(|&operand| self.conjuncts(operand)).collect(),
            _ => vec![term],
        }
    }

    fn disjuncts(&self, term: Term) -> Vec<Term> {
        self.conjuncts(!term).into_iter().map(Not::not).collect()
    }

    fn and(&mut self, operands: impl IntoIterator<Item = Term>) -> Term {
        let mut operands = Vec::from_iter(operands.into_iter().flat_map(|operand| self.conjuncts(operand)));
        operands.sort_unstable_by_key(|&operand| (self.size(operand), operand));
        operands.dedup();
        if operands.contains(&FALSE) || operands.windows(2).any(|pair| pair[0] == !pair[1]) {
            return FALSE;
        }
        let plain = operands.partition_point(|&operand| self.is_plain(operand));
        if 1 < plain && plain < operands.len() {
            let gathered = self.intern(Node::And(operands.drain(..plain).collect()));
            operands.insert(0, gathered);
        }
        if let [only] = operands[..] { only } else { self.intern(Node::And(operands)) }
    }

    fn or(&mut self, operands: impl IntoIterator<Item = Term>) -> Term {
        !self.and(operands.into_iter().map(Not::not))
    }

    fn next(&mut self, operand: Term) -> Term {
        if operand == FALSE { FALSE } else { self.intern(Node::Next(operand)) }
    }

    /// `EF goal`. Each temporal disjunct gets a search of its own.
    pub fn finally(&mut self, goal: Term) -> Term {
        if self.fades(goal) {
            return goal;
        }
        match (&self[goal], goal.holds) {
            _ if self.keeps_paths => self.search(TRUE, goal),
            (Node::And(operands), false) if !self.is_plain(goal) => {
                let cases = Vec::from_iter(operands.clone().into_iter().map(|operand| self.finally(!operand)));
                self.or(cases)
            }
            (&Node::Next(operand), true) if operand != TRUE => {
                let later = self.finally(operand);
                self.next(later)
            }
            (&Node::Until(Until { goal, is_weak: false, .. }), true) => self.finally(goal),
            (&Node::Until(Until { through, is_weak: true, .. }), false) => self.finally(!through),
            _ => self.search(TRUE, goal),
        }
    }

    /// `E[through U goal]`. What fades and holds at the end of a path holds at its start.
    fn until(&mut self, through: Term, goal: Term) -> Term {
        if through == FALSE || through == goal || self.fades(goal) {
            return goal;
        }
        if self.keeps_paths {
            return self.search(through, goal);
        }
        let (mut cases, rest): (Vec<_>, Vec<_>) =
            self.disjuncts(goal).into_iter().partition(|&disjunct| self.fades(disjunct));
        let (lasting, others): (Vec<_>, Vec<_>) =
            self.conjuncts(through).into_iter().partition(|&conjunct| self.lasts(conjunct));
        let (goal, through) = (self.or(rest), self.and(others));
        let is_unhindered = through == TRUE || through == !goal || goal == FALSE;
        let search = if is_unhindered { self.finally(goal) } else { self.search(through, goal) };
        cases.extend((!lasting.is_empty()).then_some(goal));
        cases.push(self.and(lasting.into_iter().chain([search])));
        self.or(cases)
    }

    fn search(&mut self, through: Term, goal: Term) -> Term {
        self.intern(Node::Until(Until { through, goal, is_weak: false }))
    }

    /// `E[release R held]`: on some maximal path `held` holds for ever, or up to and including a state with `release`.
    fn release(&mut self, release: Term, held: Term) -> Term {
        let moves_out = |&conjunct: &Term| conjunct == FALSE || !self.keeps_paths && self.lasts(conjunct);
        let (mut parts, others): (Vec<_>, Vec<_>) = self.conjuncts(held).into_iter().partition(moves_out);
        let through = self.and(others);
        let goal = self.and([release, through]);
        parts.push(match self[through] {
            _ if through == TRUE || goal == through => through,
            Node::Until(inner) if goal == FALSE && through.holds && inner.is_weak => self.release(FALSE, inner.through),
            _ => self.intern(Node::Until(Until { through, goal, is_weak: true })),
        });
        self.and(parts)
    }

    fn intern(&mut self, node: Node) -> Term {
        if let Some(&id) = self.known.get(&node) {
            return id.into();
        }
        let own = u32::from(matches!(node, Node::Next(_) | Node::Until(_)));
        let size = node.operands().into_iter().map(|operand| self.size(operand)).fold(own, u32::saturating_add);
        let lasts = match &node {
            Node::Atom(_) => [false; 2],
            Node::And(operands) => {
                [false, true].map(|value| operands.iter().all(|operand| self.lasts(operand.is(value))))
            }
            Node::Next(operand) => [self.fades(*operand), false],
            Node::Until(until) => [until.through == TRUE || until.is_weak && self.fades(until.through), false],
        };
        self.traits.push(Traits { size, lasts });
        let id = self.nodes.push(node.clone());
        self.known.insert(node, id);
        id.into()
    }
}

impl Node {
    /// The terms that it is made of.
    pub fn operands(&self) -> Vec<Term> {
        match self {
            Self::Atom(_) => Vec::new(),
            Self::And(operands) => operands.clone(),
            Self::Next(operand) => vec![*operand],
            Self::Until(until) => vec![until.through, until.goal],
        }
    }
}
