//! The values that an expression can have, by interval arithmetic in one pass.
//!
//! A variable ranges over its type, narrowed by the comparisons that must have held for the evaluation to get this far.
//! What `and`, `or` and `imply` would never evaluate is not looked at, so `N > 0 and a[N - 1]` is fine for any `N`.

use spelunk_ir::{BinaryOp, Diagnostic, IdVec, IntType, Range, UnaryOp};

use crate::symbols::{BinderId, ProcessId, Symbol, Symbols, VariableId};
use crate::syntax::ast::{Expr, ExprKind, Infix, Level, Links, Name, Operands, Reference, Selector, Span};
use crate::types::{Scalar, Type};

pub const FALSE: Range = Range::single(0);
pub const TRUE: Range = Range::single(1);

/// All that is known of what is no plain number.
const ANY: Range = Scalar::NUMBER.range;

/// Later facts are not kept, so that looking one up takes constant time.
const MOST_FACTS: usize = 64;

/// One value of a state.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Cell {
    Element(VariableId, u32),
    Location(ProcessId),
    Parameter(BinderId),
}

#[derive(Clone, Copy)]
struct Operand {
    range: Range,
    /// Present if the operand is nothing but this cell.
    cell: Option<Cell>,
}

pub struct Values<'a> {
    symbols: &'a Symbols,
    assigned: IdVec<VariableId, bool>,
    /// What holds at this point of the evaluation. A later fact about a cell is narrower.
    facts: Vec<(Cell, Range)>,
    /// Operations that fault, or are pointless, whenever they are reached.
    pub findings: Vec<Diagnostic>,
}

impl From<Range> for Operand {
    fn from(range: Range) -> Self {
        Self { range, cell: None }
    }
}

impl<'a> Values<'a> {
    pub fn new(symbols: &'a Symbols, assigned: IdVec<VariableId, bool>) -> Self {
        Self { symbols, assigned, facts: Vec::new(), findings: Vec::new() }
    }

    /// Whether nothing ever gives `variable` a value. One that only has an initial value is taken for a parameter.
    pub fn stays_zero(&self, variable: VariableId) -> bool {
        let declared = &self.symbols.variables[variable];
        !self.assigned[variable] && !declared.initialised && !declared.constant && declared.is_plain
    }

    pub fn forget(&mut self) {
        self.facts.clear();
    }

    pub fn assume_at(&mut self, process: ProcessId, location: u32) {
        self.facts.push((Cell::Location(process), Range::single(location.into())));
    }

    /// The truth of `condition`, which is assumed to hold from now on.
    pub fn assume(&mut self, condition: &Expr) -> Range {
        let operand = self.evaluate(condition);
        self.compare(BinaryOp::Ne, operand, FALSE.into())
    }

    pub fn range(&mut self, expr: &Expr) -> Range {
        self.operand(expr).range
    }

    /// The type of `reference`, and the values that its last index can have.
    pub fn follow(&mut self, reference: &Reference) -> (Type, Range) {
        let (symbols, mut last) = (self.symbols, FALSE);
        let ty = symbols.follow(reference, |selector, domain| {
            let Selector::Index(index) = selector else { return };
            let (range, valid) = (self.range(index), domain.range);
            last = range.meet(valid).unwrap_or_else(|| {
                let array = reference.names().filter(|name| name.span.end <= index.span.start).last();
                let (array, index_is) = (array.map_or("", |name| name.text), spell(range));
                let message =
                    format!("index {index_is} is outside `{array}`, which has indices {} to {}", valid.min, valid.max);
                self.fault(&index.span, message);
                valid
            });
        });
        (ty, last)
    }

    fn operand(&mut self, expr: &Expr) -> Operand {
        let known = self.facts.len();
        let operand = self.evaluate(expr);
        self.facts.truncate(known);
        operand
    }

    /// Leaves facts that hold if the value is not 0.
    fn evaluate(&mut self, expr: &Expr) -> Operand {
        match expr.kind() {
            ExprKind::Number(value) => Range::single(value.into()).into(),
            ExprKind::Group(inner) => self.evaluate(&inner),
            ExprKind::Reference(reference) => self.read(&reference),
            ExprKind::Prefix(UnaryOp::Not, inner) => {
                let operand = self.operand(&inner);
                self.compare(BinaryOp::Eq, operand, FALSE.into()).into()
            }
            ExprKind::Prefix(op, inner) => wrap(op.range(self.range(&inner))).into(),
            ExprKind::Chain(first, links) if links.level() <= Level::Logic => self.logic(&first, links).into(),
            ExprKind::Chain(first, links) => self.strict(&first, links),
            ExprKind::Conditional(operands) => self.conditional(operands).into(),
            ExprKind::Quantified(_, operands) => {
                let (names, _, body) = operands.quantified();
                if self.has_rounds(&names) {
                    self.range(&body);
                }
                Range::new(0, ANY.max).into()
            }
            ExprKind::Record(_, operands) => {
                operands.for_each(|operand| _ = self.range(&operand));
                ANY.into()
            }
            ExprKind::Call(name, arguments) if matches!(self.symbols.meanings[name.id], Some(Symbol::Function(_))) => {
                arguments.for_each(|argument| _ = self.range(&argument));
                ANY.into()
            }
            ExprKind::Call(..) | ExprKind::Range(_) | ExprKind::Temporal(..) => ANY.into(),
        }
    }

    /// Whether the variables of a quantifier or a loop, or the parameters of a transition, have any values.
    pub fn has_rounds<'n>(&self, names: impl IntoIterator<Item = &'n Name<'n>>) -> bool {
        names.into_iter().all(|name| self.symbols.type_of(name).as_scalar().is_some_and(|domain| domain.size() > 0))
    }

    fn conditional(&mut self, operands: Operands) -> Range {
        let ([condition, then, otherwise], known) = (operands.all(), self.facts.len());
        let truth = self.assume(&condition);
        let then = (truth != FALSE).then(|| self.range(&then));
        self.facts.truncate(known);
        then.into_iter().chain((truth != TRUE).then(|| self.range(&otherwise))).reduce(Range::join).unwrap_or(ANY)
    }

    fn read(&mut self, reference: &Reference) -> Operand {
        let (ty, index) = self.follow(reference);
        let Some(whole) = ty.as_scalar().filter(|scalar| !scalar.is_optional).map(|scalar| scalar.range) else {
            return ANY.into();
        };
        let last = reference.names().last().and_then(|name| self.symbols.meanings[name.id]);
        match (self.symbols.meanings[reference.name.id], last) {
            // Which process of an array it is about is not followed.
            (Some(Symbol::Process(id)), _) if !self.symbols.processes[id].indices.is_empty() => whole.into(),
            (Some(Symbol::Process(id)), Some(Symbol::Location(number))) => {
                let location = self.cell(Cell::Location(id), Range::new(0, u32::MAX.into()));
                self.compare(BinaryOp::Eq, location, Range::single(number.into()).into()).into()
            }
            (_, Some(Symbol::Variable(id))) => self.element(id, index, whole),
            (_, Some(Symbol::Binder(id))) if reference.selectors.is_empty() => self.cell(Cell::Parameter(id), whole),
            (_, Some(Symbol::Enumerator(_, position))) => Range::single(position.into()).into(),
            _ => whole.into(),
        }
    }

    fn element(&self, id: VariableId, index: Range, whole: Range) -> Operand {
        let variable = &self.symbols.variables[id];
        let whole = if self.stays_zero(id) { FALSE } else { whole };
        let position = match (&variable.columns[0].indices[..], index.as_single()) {
            ([], _) => 0,
            ([domain], Some(index)) => (index - domain.range.min) as usize,
            _ => return whole.into(),
        };
        if !variable.constant {
            return self.cell(Cell::Element(id, position as u32), whole);
        }
        let members = variable.initial.iter().skip(position).step_by(variable.ty.cells());
        members.map(|&value| Range::single(value)).reduce(Range::join).unwrap_or(whole).into()
    }

    fn cell(&self, cell: Cell, whole: Range) -> Operand {
        let fact = self.facts.iter().rfind(|(about, _)| *about == cell);
        Operand { range: fact.map_or(whole, |&(_, range)| range), cell: Some(cell) }
    }

    fn logic(&mut self, first: &Expr, links: Links) -> Range {
        let known = self.facts.len();
        let mut truth = self.assume(first);
        for (op, right) in links {
            if op == Infix::And {
                let right = if truth == FALSE { FALSE } else { self.assume(&right) };
                truth = Range::new(truth.min & right.min, truth.max & right.max);
                continue;
            }
            self.facts.truncate(known);
            let left = if op == Infix::Imply { UnaryOp::Not.range(truth) } else { truth };
            let right = if left == TRUE { TRUE } else { self.assume(&right) };
            self.facts.truncate(known);
            truth = Range::new(left.min | right.min, left.max | right.max);
        }
        truth
    }

    fn strict(&mut self, first: &Expr, links: Links) -> Operand {
        use BinaryOp::*;
        let (known, mut left) = (self.facts.len(), self.operand(first));
        for (op, expr) in links {
            let Infix::Strict(op) = op else { unreachable!("the operators of a chain have one level") };
            self.facts.truncate(known);
            let right = self.operand(&expr);
            left = Operand::from(match op {
                Eq | Ne => {
                    self.demand_comparable(left, right, &expr.span);
                    self.demand_comparable(right, left, &first.span);
                    self.compare(op, left, right)
                }
                Lt | Le | Gt | Ge => self.compare(op, left, right),
                Div | Rem if right.range == FALSE => {
                    self.fault(&expr.span, "division by zero".to_owned());
                    IntType::I32.range()
                }
                Shl | Shr => wrap(op.range(left.range, BitAnd.range(right.range, Range::single(31)))),
                _ => wrap(op.range(left.range, right.range)),
            });
        }
        left
    }

    /// The truth of a comparison, which is assumed to hold from now on.
    #[inline]
    fn compare(&mut self, op: BinaryOp, left: Operand, right: Operand) -> Range {
        let truth = op.range(left.range, right.range);
        if truth.min < truth.max && self.facts.len() < MOST_FACTS {
            self.facts.extend(left.cell.map(|cell| (cell, narrow(left.range, op, right.range))));
            self.facts.extend(right.cell.map(|cell| (cell, narrow(right.range, mirror(op), left.range))));
        }
        truth
    }

    #[inline]
    fn demand_comparable(&mut self, variable: Operand, other: Operand, span: &Span) {
        let Some(Cell::Element(id, _)) = variable.cell else { return };
        let ty = self.symbols.variables[id].columns[0].scalar;
        if other.cell.is_none() && other.range.as_single().is_some_and(|value| !ty.range.contains(value)) {
            let message = format!("{} can never equal {}", other.range.min, self.symbols.type_name(ty));
            self.findings.push(Diagnostic::warning(span.clone(), message));
        }
    }

    fn fault(&mut self, span: &Span, message: String) {
        self.findings.push(Diagnostic::warning(span.clone(), message).with_help("evaluating this is a fault"));
    }
}

/// The values of `range` as a message names them.
pub fn spell(range: Range) -> String {
    range.as_single().map_or_else(|| format!("{} to {}", range.min, range.max), |value| value.to_string())
}

fn wrap(range: Range) -> Range {
    UnaryOp::Wrap(IntType::I32).range(range)
}

/// The part of `own` for which `own op other` can hold, given that there is one.
fn narrow(own: Range, op: BinaryOp, other: Range) -> Range {
    let excluded = |end| i64::from(other == Range::single(end));
    let (min, max) = match op {
        BinaryOp::Eq => (other.min, other.max),
        BinaryOp::Lt => (own.min, other.max - 1),
        BinaryOp::Le => (own.min, other.max),
        BinaryOp::Gt => (other.min + 1, own.max),
        BinaryOp::Ge => (other.min, own.max),
        _ => (own.min + excluded(own.min), own.max - excluded(own.max)),
    };
    Range::new(own.min.max(min), own.max.min(max))
}

/// The comparison with its sides swapped.
fn mirror(op: BinaryOp) -> BinaryOp {
    match op {
        BinaryOp::Lt => BinaryOp::Gt,
        BinaryOp::Le => BinaryOp::Ge,
        BinaryOp::Gt => BinaryOp::Lt,
        BinaryOp::Ge => BinaryOp::Le,
        symmetric => symmetric,
    }
}
