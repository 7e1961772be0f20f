//! Shared expressions that are evaluated one level at a time.
//!
//! Putting the local state of a term's highest level into it leaves a *residue* about the levels below. Equal residues
//! are one term, so they are the states of an automaton that reads a path of a diagram from the top, and that is built
//! only as far as paths lead. Guards, effects and the atoms of formulas all work this way.
//!
//! Terms are total, so their operands may be reordered. Whether the expression behind one faults is a term of its own.

use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexMap;
use spelunk_base::{Id, define_id};
use spelunk_ir::{BinaryOp, Range, UnaryOp};

use crate::cells::CellId;
use crate::levels::{BOTTOM, Level, LocalState, Value, content};

define_id! {
    /// A term.
    pub(crate) TermId
}

pub(crate) const FALSE: TermId = TermId(0);
pub(crate) const TRUE: TermId = TermId(1);
pub(crate) const NOTHING: TermId = TermId(2);

const BOOLEAN: Range = Range::new(0, 1);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Shape {
    Constant(i64),
    Cell(CellId),
    /// No value at all, for a branch of a choice that does not count.
    Nothing,
    Unary(UnaryOp, TermId),
    Binary(BinaryOp, TermId, TermId),
    /// The first operand, and the others. They are sorted from the highest level down, so a residue shares its tail.
    Chain(Connective, TermId, TermId),
    /// A condition, the value if it holds, and the value if not.
    Choice(TermId, TermId, TermId),
    /// That a cell has this value after a step. An *event* is a conjunction of these and of conditions.
    Write(CellId, TermId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Connective {
    And,
    Or,
    Sum,
}

#[derive(Clone, Copy)]
struct Traits {
    reach: Reach,
    range: Range,
}

/// The highest and the lowest level that a term mentions.
#[derive(Clone, Copy)]
struct Reach {
    top: Level,
    bottom: Level,
    /// Whether it is about one level, or a chain of such terms.
    is_flat: bool,
}

pub(crate) struct Terms {
    all: IndexMap<Shape, Traits, RandomState>,
    residues: HashMap<(TermId, Value), TermId>,
}

/// A level with one of its local states.
#[derive(Clone, Copy)]
pub(crate) struct Reading<'a> {
    pub level: Level,
    pub value: Value,
    pub local: &'a LocalState,
}

impl Reach {
    const NOWHERE: Self = Self { top: BOTTOM, bottom: Level(u32::MAX), is_flat: true };

    fn at(level: Level) -> Self {
        Self { top: level, bottom: level, is_flat: true }
    }

    fn join(self, other: Self) -> Self {
        let (top, bottom) = (self.top.max(other.top), self.bottom.min(other.bottom));
        Self { top, bottom, is_flat: top <= bottom }
    }
}

impl Connective {
    /// The value without operands.
    fn neutral(self) -> TermId {
        if self == Self::And { TRUE } else { FALSE }
    }

    /// The value that one operand can force.
    fn absorbing(self) -> Option<TermId> {
        match self {
            Self::And => Some(FALSE),
            Self::Or => Some(TRUE),
            Self::Sum => None,
        }
    }
}

impl Default for Terms {
    fn default() -> Self {
        let mut terms = Self { all: IndexMap::default(), residues: HashMap::default() };
        let first = [terms.constant(0), terms.constant(1), terms.intern(Shape::Nothing, Reach::NOWHERE, Range::ALL)];
        debug_assert_eq!(first, [FALSE, TRUE, NOTHING]);
        terms
    }
}

impl Terms {
    pub fn len(&self) -> usize {
        self.all.len()
    }

    pub fn bytes(&self) -> usize {
        80 * self.all.capacity() + 16 * self.residues.capacity()
    }

    pub fn shape(&self, term: TermId) -> Shape {
        *self.all.get_index(term.index()).expect("terms are never removed").0
    }

    fn reach(&self, term: TermId) -> Reach {
        self.all[term.index()].reach
    }

    /// The highest level that it mentions.
    pub fn top(&self, term: TermId) -> Level {
        self.reach(term).top
    }

    /// The lowest, if it mentions any.
    pub fn bottom(&self, term: TermId) -> Level {
        self.reach(term).bottom
    }

    /// Whether it is about one level, or a chain of such terms. As a condition it then has one open residue at each level.
    pub fn is_flat(&self, term: TermId) -> bool {
        self.reach(term).is_flat
    }

    pub fn is_write(&self, term: TermId) -> bool {
        matches!(self.shape(term), Shape::Write(..))
    }

    pub fn range(&self, term: TermId) -> Range {
        self.all[term.index()].range
    }

    pub fn as_constant(&self, term: TermId) -> Option<i64> {
        self.range(term).as_single()
    }

    /// The operands of `term` as a chain of `connective`, from the highest level down.
    pub fn operands(&self, connective: Connective, mut term: TermId) -> impl Iterator<Item = TermId> {
        std::iter::from_fn(move || {
            let (first, rest) = self.split(connective, term)?;
            term = rest;
            Some(first)
        })
    }

    /// The first of those operands, and the others.
    pub fn split(&self, connective: Connective, term: TermId) -> Option<(TermId, TermId)> {
        match self.shape(term) {
            Shape::Chain(own, first, rest) if own == connective => Some((first, rest)),
            _ => (term != connective.neutral()).then_some((term, connective.neutral())),
        }
    }

    /// The same, if the first reaches up to `level`.
    pub fn split_at(&self, connective: Connective, term: TermId, level: Level) -> Option<(TermId, TermId)> {
        self.split(connective, term).filter(|&(first, _)| self.top(first) == level)
    }

    pub fn constant(&mut self, value: i64) -> TermId {
        match value {
            0 | 1 if self.all.len() > 1 => TermId(value as u32),
            _ => self.intern(Shape::Constant(value), Reach::NOWHERE, Range::single(value)),
        }
    }

    pub fn cell(&mut self, cell: CellId, level: Level, range: Range) -> TermId {
        self.make(Shape::Cell(cell), Reach::at(level), range)
    }

    pub fn write(&mut self, cell: CellId, level: Level, value: TermId) -> TermId {
        if level == BOTTOM || self.shape(value) == Shape::Cell(cell) {
            return TRUE;
        }
        self.intern(Shape::Write(cell, value), Reach::at(level).join(self.reach(value)), BOOLEAN)
    }

    pub fn unary(&mut self, op: UnaryOp, operand: TermId) -> TermId {
        let range = self.range(operand);
        match op {
            UnaryOp::Not => self.not(operand),
            UnaryOp::Wrap(target) if target.range().covers(range) => operand,
            _ => self.make(Shape::Unary(op, operand), self.reach(operand), op.range(range)),
        }
    }

    /// A division by zero gives any value.
    pub fn binary(&mut self, op: BinaryOp, left: TermId, right: TermId) -> TermId {
        let ranges = [self.range(left), self.range(right)];
        if let [Some(left), Some(right)] = ranges.map(Range::as_single) {
            return self.constant(op.apply(left, right).unwrap_or(0));
        }
        let are_conditions = ranges.iter().all(|&range| BOOLEAN.covers(range));
        match op {
            BinaryOp::BitAnd if are_conditions => self.chain(Connective::And, [left, right]),
            BinaryOp::BitOr if are_conditions => self.chain(Connective::Or, [left, right]),
            BinaryOp::Add => self.chain(Connective::Sum, [left, right]),
            BinaryOp::Sub if let Some(amount) = ranges[1].as_single() => {
                let negated = self.constant(amount.wrapping_neg());
                self.chain(Connective::Sum, [left, negated])
            }
            _ => {
                let reach = self.reach(left).join(self.reach(right));
                self.make(Shape::Binary(op, left, right), reach, op.range(ranges[0], ranges[1]))
            }
        }
    }

    pub fn with_constant(&mut self, op: BinaryOp, left: TermId, right: i64) -> TermId {
        let right = self.constant(right);
        self.binary(op, left, right)
    }

    /// 1 where `term` is not zero, and else 0.
    pub fn truth(&mut self, term: TermId) -> TermId {
        if BOOLEAN.covers(self.range(term)) { term } else { self.binary(BinaryOp::Ne, term, FALSE) }
    }

    /// Negations are pushed down to the comparisons, so that no set has to be complemented.
    pub fn not(&mut self, term: TermId) -> TermId {
        match self.shape(term) {
            Shape::Binary(op, left, right) if let Some(opposite) = op.negated() => self.binary(opposite, left, right),
            Shape::Chain(own @ (Connective::And | Connective::Or), ..) => {
                let operands = Vec::from_iter(self.operands(own, term));
                let negated = Vec::from_iter(operands.into_iter().map(|operand| self.not(operand)));
                self.chain(if own == Connective::And { Connective::Or } else { Connective::And }, negated)
            }
            _ => self.binary(BinaryOp::Eq, term, FALSE),
        }
    }

    pub fn choice(&mut self, condition: TermId, then: TermId, otherwise: TermId) -> TermId {
        match self.truth(condition) {
            TRUE => then,
            FALSE => otherwise,
            _ if then == otherwise => then,
            condition => {
                let reach = self.reach(condition).join(self.reach(then)).join(self.reach(otherwise));
                self.make(
                    Shape::Choice(condition, then, otherwise),
                    reach,
                    self.range(then).join(self.range(otherwise)),
                )
            }
        }
    }

    pub fn chain(&mut self, connective: Connective, operands: impl IntoIterator<Item = TermId>) -> TermId {
        self.chain_onto(connective, operands, connective.neutral())
    }

    /// The chain of `operands` and of those of `tail`. It takes `tail` apart only as far down as they reach.
    pub fn chain_onto(
        &mut self,
        connective: Connective,
        operands: impl IntoIterator<Item = TermId>,
        mut tail: TermId,
    ) -> TermId {
        let mut flat = Vec::new();
        for operand in operands {
            let operand = if connective == Connective::Sum { operand } else { self.truth(operand) };
            if Some(operand) == connective.absorbing() {
                return operand;
            }
            flat.extend(self.operands(connective, operand));
        }
        let Some(last) = flat.iter().map(|&operand| self.rank(operand)).max() else { return tail };
        while let Some((first, rest)) = self.split(connective, tail).filter(|&(first, _)| self.rank(first) <= last) {
            flat.push(first);
            tail = rest;
        }
        flat.sort_unstable_by_key(|&operand| self.rank(operand));
        if connective != Connective::Sum {
            flat.dedup();
        }
        flat.into_iter().rev().fold(tail, |rest, first| self.link(connective, first, rest))
    }

    /// Where an operand stands in a chain. The constant of a sum comes first, since it changes at every level.
    fn rank(&self, operand: TermId) -> (u32, TermId) {
        if self.top(operand) == BOTTOM { (0, FALSE) } else { (u32::MAX - self.top(operand).0, operand) }
    }

    fn link(&mut self, connective: Connective, first: TermId, rest: TermId) -> TermId {
        let Some((second, others)) = self.split(connective, rest) else { return first };
        if first == connective.neutral() {
            return rest;
        }
        if let (Some(one), Some(other)) = (self.as_constant(first), self.as_constant(second)) {
            let total = self.constant(one.wrapping_add(other));
            return self.link(connective, total, others);
        }
        let range = match connective {
            Connective::Sum => BinaryOp::Add.range(self.range(first), self.range(rest)),
            Connective::And | Connective::Or => BOOLEAN,
        };
        let is_local = |operand| self.top(operand) <= self.bottom(operand);
        let is_flat = is_local(first) && is_local(second) && self.is_flat(rest);
        let reach = Reach { is_flat, ..self.reach(first).join(self.reach(rest)) };
        self.make(Shape::Chain(connective, first, rest), reach, range)
    }

    /// What is left of a term that lies no higher than the level that is read.
    pub fn residue(&mut self, term: TermId, reading: Reading<'_>) -> TermId {
        if self.top(term) < reading.level {
            return term;
        }
        if let Some(value) = self.simple_value(term, reading.local) {
            return self.constant(value);
        }
        if let Some(&known) = self.residues.get(&(term, reading.value)) {
            return known;
        }
        let residue = self.substitute(term, reading);
        self.residues.insert((term, reading.value), residue);
        residue
    }

    /// The arcs of a net are too many, and too cheap, to be remembered for each value.
    fn simple_value(&self, term: TermId, local: &LocalState) -> Option<i64> {
        let of_leaf = |leaf| match self.shape(leaf) {
            Shape::Cell(cell) => Some(content(local, cell)),
            Shape::Constant(value) => Some(value),
            _ => None,
        };
        match self.shape(term) {
            Shape::Cell(cell) => Some(content(local, cell)),
            Shape::Binary(op, left, right) => op.apply(of_leaf(left)?, self.as_constant(right)?),
            Shape::Chain(Connective::Sum, first, rest) => Some(self.as_constant(first)?.wrapping_add(of_leaf(rest)?)),
            _ => None,
        }
    }

    fn substitute(&mut self, term: TermId, reading: Reading<'_>) -> TermId {
        match self.shape(term) {
            Shape::Constant(_) | Shape::Nothing | Shape::Cell(_) => unreachable!("a leaf needs no substitution"),
            Shape::Unary(op, operand) => {
                let operand = self.residue(operand, reading);
                self.unary(op, operand)
            }
            Shape::Binary(op, left, right) => {
                let [left, right] = [left, right].map(|operand| self.residue(operand, reading));
                self.binary(op, left, right)
            }
            Shape::Choice(condition, then, otherwise) => {
                let [condition, then, otherwise] = [condition, then, otherwise].map(|part| self.residue(part, reading));
                self.choice(condition, then, otherwise)
            }
            Shape::Chain(connective, ..) => {
                let (mut residues, mut tail) = (Vec::new(), term);
                while let Some((first, rest)) = self.split(connective, tail).filter(|_| self.top(tail) == reading.level)
                {
                    residues.push(self.residue(first, reading));
                    tail = rest;
                }
                self.chain_onto(connective, residues, tail)
            }
            Shape::Write(..) => unreachable!("a relation takes its events apart"),
        }
    }

    fn make(&mut self, shape: Shape, reach: Reach, range: Range) -> TermId {
        match range.as_single() {
            Some(value) => self.constant(value),
            None => self.intern(shape, reach, range),
        }
    }

    fn intern(&mut self, shape: Shape, reach: Reach, range: Range) -> TermId {
        TermId::new(self.all.insert_full(shape, Traits { reach, range }).0)
    }
}
