//! Expressions for what a source can say and the IR has no operator for: choices, quantifiers and positions in arrays.
//!
//! Constants are folded. Folding never removes an operand that would be evaluated, and leaves a division by zero in
//! place, so it hides no fault.

use crate::{BinaryOp, Expr, IntType, Model, Range, TempId, UnaryOp};

/// How the instances of a quantified condition make one value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quantifier {
    /// 1 if all are true.
    Forall,
    /// 1 if some are.
    Exists,
    /// How many are.
    Count,
}

impl Quantifier {
    /// The one that `word` names.
    pub fn of_word(word: &str) -> Option<Self> {
        [Self::Forall, Self::Exists, Self::Count].into_iter().find(|quantifier| quantifier.word() == word)
    }

    /// Its name.
    pub fn word(self) -> &'static str {
        match self {
            Self::Forall => "forall",
            Self::Exists => "exists",
            Self::Count => "count",
        }
    }
}

impl Expr {
    /// `op operand`, folded.
    pub fn folded_unary(op: UnaryOp, operand: Self) -> Self {
        if let Self::Const(value) = operand { Self::Const(op.apply(value)) } else { Self::unary(op, operand) }
    }

    /// `left op right`, folded.
    pub fn folded_binary(op: BinaryOp, left: Self, right: Self) -> Self {
        let folded = match (&left, &right) {
            (Self::Const(left), Self::Const(right)) => op.apply(*left, *right),
            _ => None,
        };
        folded.map_or_else(|| Self::binary(op, left, right), Self::Const)
    }

    /// `left and right`, folded.
    pub fn both(left: Self, right: Self) -> Self {
        match (left, right) {
            (Self::Const(0), _) => Self::Const(0),
            (Self::Const(_), other) | (other, Self::Const(..=-1 | 1..)) => other.truth(),
            (left, right) => Self::And(concatenate(left.conjuncts(), right.conjuncts())),
        }
    }

    /// `left or right`, folded.
    pub fn either(left: Self, right: Self) -> Self {
        let disjuncts = |condition| if let Self::Or(operands) = condition { operands } else { vec![condition] };
        match (left, right) {
            (Self::Const(0), other) | (other, Self::Const(0)) => other.truth(),
            (Self::Const(_), _) => Self::Const(1),
            (left, right) => Self::Or(concatenate(disjuncts(left), disjuncts(right))),
        }
    }

    /// The sum of `terms`, with the constants among them as one, at the end.
    pub fn total(terms: impl IntoIterator<Item = Self>) -> Self {
        let (mut others, mut constant) = (Vec::new(), 0i64);
        for term in terms {
            match term {
                Self::Const(value) => constant = constant.wrapping_add(value),
                other => others.push(other),
            }
        }
        if constant != 0 || others.is_empty() {
            others.push(Self::Const(constant));
        }
        if others.len() == 1 { others.remove(0) } else { Self::Sum(others) }
    }

    /// `value + amount`, folded.
    pub fn offset(value: Self, amount: i64) -> Self {
        Self::total([value, Self::Const(amount)])
    }

    /// The position of the element at `coordinate` in the `row` of an array whose rows have `size` elements.
    pub fn position(row: Self, size: usize, coordinate: Self) -> Self {
        Self::total([Self::folded_binary(BinaryOp::Mul, row, Self::Const(size as i64)), coordinate])
    }

    /// Conditions that all hold, in this order, exactly when this one does.
    pub fn conjuncts(self) -> Vec<Self> {
        match self {
            Self::And(operands) => operands,
            Self::Const(value) if value != 0 => Vec::new(),
            other => vec![other],
        }
    }

    /// 1 if this is true, and else 0.
    #[must_use]
    pub fn truth(self) -> Self {
        use BinaryOp::*;
        match self {
            Self::And(_)
            | Self::Or(_)
            | Self::Unary(UnaryOp::Not, _)
            | Self::Binary(Eq | Ne | Lt | Le | Gt | Ge, ..) => self,
            _ => Self::folded_binary(Ne, self, Self::Const(0)),
        }
    }

    /// The number of its operators and operands.
    pub fn size(&self) -> usize {
        1 + self.operands().map(Self::size).sum::<usize>()
    }

    /// How deep it nests. A leaf has depth 1.
    pub fn depth(&self) -> usize {
        1 + self.operands().map(Self::depth).max().unwrap_or(0)
    }
}

impl Model {
    /// Whether evaluating `expr` might be a fault, as far as its form shows.
    pub fn may_fault(&self, expr: &Expr) -> bool {
        expr.may_fault(&|array| self.variables[array].initial.len())
    }

    /// Covers the values of `expr`, judged by the declared ranges alone. A temporary has 32 bits.
    pub fn declared_range(&self, expr: &Expr) -> Range {
        self.range_under(expr, &[])
    }

    /// Whether `expr` might fault even within the declared ranges, where each of `binders` lies below its size.
    pub fn may_fault_under(&self, expr: &Expr, binders: &[(TempId, u32)]) -> bool {
        let leaves = |index, length: usize| !Range::new(0, length as i64 - 1).covers(self.range_under(index, binders));
        let here = match expr {
            Expr::Exists(temp, size, operand) => {
                return self.may_fault_under(operand, &[binders, &[(*temp, *size)]].concat());
            }
            Expr::Element(array, index) => leaves(index, self.variables[*array].initial.len()),
            Expr::Lookup(table, index) => leaves(index, self.tables[*table].values.len()),
            Expr::Binary(BinaryOp::Div | BinaryOp::Rem, _, divisor) => {
                self.range_under(divisor, binders).covers(Range::single(0))
            }
            _ => false,
        };
        here || expr.operands().any(|operand| self.may_fault_under(operand, binders))
    }

    fn range_under(&self, expr: &Expr, binders: &[(TempId, u32)]) -> Range {
        let range = |operand| self.range_under(operand, binders);
        match expr {
            Expr::Const(value) => Range::single(*value),
            Expr::Var(variable) | Expr::Element(variable, _) => self.variables[*variable].range,
            Expr::Total(_) => Range::ALL,
            Expr::Lookup(table, _) => self.tables[*table].range(),
            Expr::Unary(op, operand) => op.range(range(operand)),
            Expr::Binary(op, left, right) => op.range(range(left), range(right)),
            Expr::Sum(terms) => terms.iter().fold(Range::single(0), |sum, term| BinaryOp::Add.range(sum, range(term))),
            Expr::And(_) | Expr::Or(_) | Expr::Deadlock | Expr::Exists(..) => Range::new(0, 1),
            Expr::Temp(temp) => match binders.iter().rfind(|(binder, _)| binder == temp) {
                Some(&(_, size)) => Range::new(0, i64::from(size.max(1)) - 1),
                None => IntType::I32.range(),
            },
        }
    }

    /// `then` where `condition` is true, and else `otherwise`. Only the one that is chosen can fault.
    pub fn choice(&self, condition: Expr, then: Expr, otherwise: Expr) -> Expr {
        let condition = condition.truth();
        match (&condition, then, otherwise) {
            (Expr::Const(0), _, otherwise) => otherwise,
            (Expr::Const(_), then, _) => then,
            (_, Expr::Const(then), Expr::Const(otherwise)) => Expr::offset(
                Expr::binary(BinaryOp::Mul, condition, Expr::Const(then.wrapping_sub(otherwise))),
                otherwise,
            ),
            (_, then, otherwise) => {
                let opposite = Expr::unary(UnaryOp::Not, condition.clone());
                Expr::total([self.when(&condition, &then), self.when(&opposite, &otherwise)])
            }
        }
    }

    /// `value` where `condition` is 1. Where that is 0 so is this, and `value` does not fault.
    pub fn when(&self, condition: &Expr, value: &Expr) -> Expr {
        match value {
            Expr::Const(0) => Expr::Const(0),
            _ => Expr::binary(BinaryOp::Mul, condition.clone(), self.disarmed(condition, value)),
        }
    }

    /// The IR evaluates both sides of a product. So where `condition` is 0, each index becomes 0 and each divisor 1.
    fn disarmed(&self, condition: &Expr, expr: &Expr) -> Expr {
        match expr {
            _ if !self.may_fault(expr) => expr.clone(),
            Expr::Element(..) | Expr::Lookup(..) => expr.map_operands(|index| self.when(condition, index)),
            Expr::Binary(op @ (BinaryOp::Div | BinaryOp::Rem), left, right) => {
                let divisor = Expr::total([self.when(condition, right), Expr::unary(UnaryOp::Not, condition.clone())]);
                Expr::binary(*op, self.disarmed(condition, left), divisor)
            }
            Expr::And(_) | Expr::Or(_) => Expr::both(condition.clone(), expr.clone()),
            _ => expr.map_operands(|operand| self.disarmed(condition, operand)),
        }
    }

    /// The value of a quantifier with these `instances`. Without an order among them, all are evaluated: it must not
    /// depend on the order whether a fault is met.
    pub fn quantified(&self, quantifier: Quantifier, instances: Vec<Expr>, is_ordered: bool) -> Expr {
        let stops_early = is_ordered || !instances.iter().any(|instance| self.may_fault(instance));
        let all = Expr::Const(instances.len() as i64);
        let count = |instances: Vec<Expr>| Expr::total(instances.into_iter().map(Expr::truth));
        match quantifier {
            Quantifier::Forall if stops_early => instances.into_iter().fold(Expr::Const(1), Expr::both),
            Quantifier::Exists if stops_early => instances.into_iter().fold(Expr::Const(0), Expr::either),
            Quantifier::Forall => Expr::folded_binary(BinaryOp::Eq, count(instances), all),
            Quantifier::Exists => count(instances).truth(),
            Quantifier::Count => count(instances),
        }
    }

    /// `expr`, folded, with each part replaced for which `known` has something. It is asked from the leaves up.
    pub fn folded(&self, expr: &Expr, known: &impl Fn(&Expr) -> Option<Expr>) -> Expr {
        let part = |operand: &Expr| self.folded(operand, known);
        let folded = match expr {
            Expr::Exists(..) => return expr.clone(),
            Expr::Unary(op, operand) => Expr::folded_unary(*op, part(operand)),
            Expr::Binary(op, left, right) => self.folded_operation(*op, part(left), part(right)),
            Expr::And(operands) => operands.iter().map(part).fold(Expr::Const(1), Expr::both),
            Expr::Or(operands) => operands.iter().map(part).fold(Expr::Const(0), Expr::either),
            Expr::Sum(terms) => Expr::total(terms.iter().map(part)),
            Expr::Lookup(table, index) => match part(index) {
                Expr::Const(index) if let Some(entry) = self.tables[*table].entry(index) => Expr::Const(entry),
                index => Expr::Lookup(*table, index.into()),
            },
            _ => expr.map_operands(part),
        };
        known(&folded).unwrap_or(folded)
    }

    /// A [choice](Self::choice) whose condition has become known leaves products with 0 and with 1.
    fn folded_operation(&self, op: BinaryOp, left: Expr, right: Expr) -> Expr {
        match (op, &left) {
            (BinaryOp::Mul, Expr::Const(0)) if !self.may_fault(&right) => left,
            (BinaryOp::Mul, Expr::Const(1)) => right,
            _ => Expr::folded_binary(op, left, right),
        }
    }
}

fn concatenate(mut first: Vec<Expr>, second: Vec<Expr>) -> Vec<Expr> {
    first.extend(second);
    first
}
