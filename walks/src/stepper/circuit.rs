//! Guards and questions as one network of conditions, in which equal parts are shared.

use std::hash::BuildHasher;
use std::ops::Not;

use foldhash::HashMap;
use spelunk_ir::access::Access;
use spelunk_ir::{BinaryOp, CommandId, Expr, Id, IdVec, IntType, Model, UnaryOp, VarId, define_id};

define_id! {
    /// A condition of a [`Circuit`]. The first are the guards, in the order of their commands.
    pub(crate) GateId
}

/// A condition or its negation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Literal {
    pub gate: GateId,
    pub holds: bool,
}

/// A position in a state.
pub(super) type Cell = u32;

define_id! {
    /// A [`Cell`], as the key of a table.
    pub(super) CellId
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Gate {
    /// The weighted sum of cells is at least the number.
    AtLeast(Vec<(Cell, i64)>, i64),
    And(Vec<Literal>),
    /// Only the reference semantics can tell. Where it faults, it counts as false.
    Opaque(Expr),
}

/// No sum of a gate, nor any part of one, can have a greater magnitude. So nothing wraps.
const LARGEST: i128 = 1 << 61;

#[derive(Debug)]
pub(crate) struct Circuit<'m> {
    pub(super) model: &'m Model,
    pub(super) gates: IdVec<GateId, Gate>,
    pub(super) starts: IdVec<VarId, Cell>,
    /// Gates by their hashes. Of two with the same hash, only the first is shared.
    known: HashMap<u64, GateId>,
}

/// A sum of cells and a constant, and the most that its magnitude can be.
#[derive(Default)]
struct Sum {
    /// A cell may be in several.
    terms: Vec<(Cell, i128)>,
    constant: i128,
    magnitude: i128,
}

impl Not for Literal {
    type Output = Self;

    fn not(self) -> Self {
        Self { holds: !self.holds, ..self }
    }
}

impl Literal {
    pub fn enabled(command: CommandId) -> Self {
        GateId(command.0).into()
    }

    /// Itself if `value` is true, and else its negation.
    pub fn is(self, value: bool) -> Self {
        if value { self } else { !self }
    }
}

/// Twice the number of its gate, and one more if it is no negation.
impl Id for Literal {
    fn new(index: usize) -> Self {
        Self { gate: GateId::new(index / 2), holds: index % 2 == 1 }
    }

    fn index(self) -> usize {
        2 * self.gate.index() + usize::from(self.holds)
    }
}

impl From<GateId> for Literal {
    fn from(gate: GateId) -> Self {
        Self { gate, holds: true }
    }
}

impl<'m> Circuit<'m> {
    /// The guards of `model`, unless some command has binders.
    pub fn new(model: &'m Model) -> Option<Self> {
        if model.commands.iter().any(|command| !command.binders.is_empty()) {
            return None;
        }
        let start = |next: &mut u32, length| Some(std::mem::replace(next, *next + length));
        let starts = model.variables.iter().map(|variable| variable.initial.len() as u32).scan(0, start).collect();
        let gates = model.commands.iter().map(|_| Gate::And(Vec::new())).collect();
        let mut circuit = Self { model, gates, starts, known: HashMap::default() };
        // Most arcs of a net test the same as some other.
        let mut tests = HashMap::default();
        for (id, command) in model.commands.entries() {
            let conjuncts = command.guard.iter().map(|conjunct| match conjunct.as_with_constant() {
                Some(test) => *tests.entry(test).or_insert_with(|| circuit.literal(conjunct)),
                None => circuit.literal(conjunct),
            });
            let guard = Gate::And(distinct(conjuncts.collect()));
            circuit.known.entry(circuit.known.hasher().hash_one(&guard)).or_insert(GateId(id.0));
            circuit.gates[GateId(id.0)] = guard;
        }
        Some(circuit)
    }

    /// The condition that `expr` is not zero.
    pub fn literal(&mut self, expr: &Expr) -> Literal {
        match expr {
            Expr::Unary(UnaryOp::Not, operand) => !self.literal(operand),
            Expr::And(operands) => {
                let operands = operands.iter().map(|operand| self.literal(operand)).collect();
                self.all(operands)
            }
            Expr::Or(operands) => {
                let operands = operands.iter().map(|operand| !self.literal(operand)).collect();
                !self.all(operands)
            }
            Expr::Deadlock => self.all(self.model.commands.ids().map(|command| !Literal::enabled(command)).collect()),
            _ => self.comparison(expr).unwrap_or_else(|| self.intern(Gate::Opaque(expr.clone()))),
        }
    }

    /// A gate of its own for `value >= least`, whose threshold a [`Stepper`](super::Stepper) may raise.
    pub fn meter(&mut self, value: &Expr, least: i64) -> Option<Literal> {
        let sum = self.sum(value).filter(|_| i128::from(least).abs() <= LARGEST)?;
        Some(self.gates.push(Gate::AtLeast(sum.terms(), (i128::from(least) - sum.constant) as i64)).into())
    }

    /// The cells that an opaque gate reads. One that asks for a deadlock reads all.
    pub(super) fn cells_of(&self, expr: &Expr) -> Vec<Cell> {
        let mut reads_all = false;
        expr.walk(&mut |part| reads_all |= *part == Expr::Deadlock);
        let whole = |variable| spelunk_ir::access::Cell { variable, element: None };
        let reads =
            if reads_all { self.model.variables.ids().map(whole).collect() } else { Access::of_expr(expr).reads };
        reads.into_iter().flat_map(|cell| self.cells(cell)).collect()
    }

    pub(super) fn cells(&self, cell: spelunk_ir::access::Cell) -> std::ops::Range<Cell> {
        let (start, length) = (self.starts[cell.variable], self.model.variables[cell.variable].initial.len() as u32);
        match cell.element {
            Some(element) => start + element.min(length)..start + element.saturating_add(1).min(length),
            None => start..start + length,
        }
    }

    /// The condition that all `operands` hold.
    pub fn all(&mut self, operands: Vec<Literal>) -> Literal {
        match distinct(operands) {
            operands if operands.len() == 1 => operands[0],
            operands => self.intern(Gate::And(operands)),
        }
    }

    fn intern(&mut self, gate: Gate) -> Literal {
        let known = *self.known.entry(self.known.hasher().hash_one(&gate)).or_insert(GateId::new(self.gates.len()));
        if self.gates.get(known.index()) == Some(&gate) { known } else { self.gates.push(gate) }.into()
    }

    fn comparison(&mut self, expr: &Expr) -> Option<Literal> {
        use BinaryOp::{Eq, Ge, Gt, Le, Lt, Ne};
        let (op, left, right) = match expr {
            Expr::Binary(op @ (Eq | Ne | Lt | Le | Gt | Ge), left, right) => (*op, &**left, &**right),
            _ => (Ne, expr, &Expr::Const(0)),
        };
        let difference = self.sum(left)?.plus(self.sum(right)?, -1)?;
        Some(match op {
            Ge => self.at_least(&difference, 0),
            Gt => self.at_least(&difference, 1),
            Lt => !self.at_least(&difference, 0),
            Le => !self.at_least(&difference, 1),
            _ => {
                let bounds = vec![self.at_least(&difference, 0), !self.at_least(&difference, 1)];
                if op == Eq { self.all(bounds) } else { !self.all(bounds) }
            }
        })
    }

    /// The first factor is made positive, so that a test and its opposite share a gate.
    fn at_least(&mut self, sum: &Sum, least: i128) -> Literal {
        let mut terms = sum.terms();
        if terms.first().is_none_or(|&(_, factor)| factor > 0) {
            return self.intern(Gate::AtLeast(terms, (least - sum.constant) as i64));
        }
        terms.iter_mut().for_each(|(_, factor)| *factor = -*factor);
        !self.intern(Gate::AtLeast(terms, (sum.constant - least + 1) as i64))
    }

    fn sum(&self, expr: &Expr) -> Option<Sum> {
        match expr {
            &Expr::Const(value) => {
                Some(Sum { constant: value.into(), magnitude: i128::from(value).abs(), ..Sum::default() })
            }
            Expr::Var(variable) => self.cell(*variable, 0),
            Expr::Element(array, index) => {
                if let Expr::Const(index) = **index {
                    self.cell(*array, index)
                } else {
                    None
                }
            }
            Expr::Unary(UnaryOp::Negate, operand) => Sum::default().plus(self.sum(operand)?, -1),
            Expr::Unary(UnaryOp::Wrap(IntType::I32), operand) => {
                self.sum(operand).filter(|sum| sum.magnitude <= i32::MAX.into())
            }
            Expr::Binary(BinaryOp::Add, left, right) => self.sum(left)?.plus(self.sum(right)?, 1),
            Expr::Binary(BinaryOp::Sub, left, right) => self.sum(left)?.plus(self.sum(right)?, -1),
            Expr::Binary(BinaryOp::Mul, left, right) => match (&**left, &**right) {
                (&Expr::Const(factor), other) | (other, &Expr::Const(factor)) => {
                    Sum::default().plus(self.sum(other)?, factor)
                }
                _ => None,
            },
            Expr::Sum(operands) => {
                operands.iter().try_fold(Sum::default(), |sum, operand| sum.plus(self.sum(operand)?, 1))
            }
            _ => None,
        }
        .filter(|sum| sum.magnitude <= LARGEST)
    }

    fn cell(&self, id: VarId, index: i64) -> Option<Sum> {
        let variable = &self.model.variables[id];
        let index = u32::try_from(index).ok().filter(|&index| (index as usize) < variable.initial.len())?;
        let magnitude = i128::from(variable.range.min).abs().max(i128::from(variable.range.max).abs()).max(1);
        Some(Sum { terms: [(self.starts[id] + index, 1)].into(), constant: 0, magnitude })
    }

    /// Whether `gate` is the guard of a command, and of which.
    pub(super) fn command_of(&self, gate: GateId) -> Option<CommandId> {
        (gate.index() < self.model.commands.len()).then_some(CommandId(gate.0))
    }
}

impl Sum {
    fn plus(mut self, other: Self, factor: i64) -> Option<Self> {
        let factor = i128::from(factor);
        self.magnitude += other.magnitude * factor.abs();
        self.constant += other.constant * factor;
        self.terms.extend(other.terms.into_iter().map(|(cell, own)| (cell, own * factor)));
        (self.magnitude <= LARGEST).then_some(self)
    }

    /// Each cell once, in order.
    fn terms(&self) -> Vec<(Cell, i64)> {
        let mut terms = Vec::from_iter(self.terms.iter().map(|&(cell, factor)| (cell, factor as i64)));
        terms.sort_unstable();
        terms.dedup_by(|later, first| {
            first.1 += if later.0 == first.0 { later.1 } else { 0 };
            later.0 == first.0
        });
        terms.retain(|&(_, factor)| factor != 0);
        terms
    }
}

fn distinct(mut literals: Vec<Literal>) -> Vec<Literal> {
    literals.sort_unstable();
    literals.dedup();
    literals
}
