//! Expressions and statements. Values are 64-bit and arithmetic wraps; any non-zero value is true.

use crate::{Range, TableId, TempId, VarId};

/// An integer expression. Long chains use the n-ary forms, so that depth stays small enough to recurse.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Expr {
    /// A number.
    Const(i64),
    /// A scalar variable.
    Var(VarId),
    /// An element of an array. An index out of range is a fault.
    Element(VarId, Box<Expr>),
    /// The sum of all elements of an array. Only a formula about a [vast](crate::Model::is_vast) model has it.
    Total(VarId),
    /// An entry of a constant table. An index out of range is a fault.
    Lookup(TableId, Box<Expr>),
    /// A binder, or a temporary that an earlier [`Stmt::Let`] of this or an enclosing block has set.
    Temp(TempId),
    /// 1 when no command is enabled. Only the guards of a property and questions about a state may ask.
    Deadlock,
    /// 1 when the operand is true with the temporary at some value from 0 to below the number. Stops at the first.
    /// It may stand where [`Expr::Deadlock`] may.
    Exists(TempId, u32, Box<Expr>),
    /// An operator on one value.
    Unary(UnaryOp, Box<Expr>),
    /// An operator on two values, both evaluated.
    Binary(BinaryOp, Box<Expr>, Box<Expr>),
    /// 1 when all operands are true. Stops at the first false one.
    And(Vec<Expr>),
    /// 1 when some operand is true. Stops at the first true one.
    Or(Vec<Expr>),
    /// The sum of all operands.
    Sum(Vec<Expr>),
}

/// An operator on one value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    /// Arithmetic negation.
    Negate,
    /// Bitwise complement.
    Complement,
    /// 1 for 0, and 0 for anything else.
    Not,
    /// Truncation to a narrower type, as a C cast does it.
    Wrap(IntType),
}

/// A machine integer that a value can be truncated to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "named as in Rust")]
pub enum IntType {
    U8,
    I16,
    I32,
}

/// An operator on two values. Comparisons give 0 or 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "named as in Rust; the ones with a subtlety are documented")]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    /// Rounds toward zero. A zero divisor is a fault.
    Div,
    /// Has the sign of the dividend. A zero divisor is a fault.
    Rem,
    /// Shifts by the low six bits of the right operand.
    Shl,
    /// Shifts by the low six bits of the right operand, and keeps the sign.
    Shr,
    BitAnd,
    BitOr,
    BitXor,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
}

/// What an assignment writes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Target {
    /// The scalar or the array.
    pub variable: VarId,
    /// Present exactly for an array. An index out of range is a fault.
    pub index: Option<Expr>,
}

/// One part of an effect. Each statement sees what the ones before it wrote.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Stmt {
    /// Stores a value. One outside the variable's range is a fault.
    Assign(Target, Expr),
    /// Names a value for the rest of the block. An effect sets each temporary in one place only.
    Let(TempId, Expr),
    /// Runs the first block if the condition is true, and else the second.
    If(Expr, Vec<Stmt>, Vec<Stmt>),
    /// A fault that the input language defines, with its description.
    Fail(String),
}

impl IntType {
    /// The values of this type.
    pub fn range(self) -> Range {
        match self {
            Self::U8 => Range::new(0, u8::MAX.into()),
            Self::I16 => Range::new(i16::MIN.into(), i16::MAX.into()),
            Self::I32 => Range::new(i32::MIN.into(), i32::MAX.into()),
        }
    }
}

impl UnaryOp {
    /// The operator's value.
    pub fn apply(self, value: i64) -> i64 {
        match self {
            Self::Negate => value.wrapping_neg(),
            Self::Complement => !value,
            Self::Not => (value == 0).into(),
            Self::Wrap(IntType::U8) => (value as u8).into(),
            Self::Wrap(IntType::I16) => (value as i16).into(),
            Self::Wrap(IntType::I32) => (value as i32).into(),
        }
    }
}

impl BinaryOp {
    /// The operator's value, or `None` for a division by zero.
    pub fn apply(self, left: i64, right: i64) -> Option<i64> {
        Some(match self {
            Self::Div | Self::Rem if right == 0 => return None,
            Self::Add => left.wrapping_add(right),
            Self::Sub => left.wrapping_sub(right),
            Self::Mul => left.wrapping_mul(right),
            Self::Div => left.wrapping_div(right),
            Self::Rem => left.wrapping_rem(right),
            Self::Shl => left << (right & 63),
            Self::Shr => left >> (right & 63),
            Self::BitAnd => left & right,
            Self::BitOr => left | right,
            Self::BitXor => left ^ right,
            Self::Eq => (left == right).into(),
            Self::Ne => (left != right).into(),
            Self::Lt => (left < right).into(),
            Self::Le => (left <= right).into(),
            Self::Gt => (left > right).into(),
            Self::Ge => (left >= right).into(),
        })
    }
}

impl Expr {
    /// `op operand`.
    pub fn unary(op: UnaryOp, operand: Self) -> Self {
        Self::Unary(op, Box::new(operand))
    }

    /// The condition that this one has the truth value `holds`: itself, or its negation.
    #[must_use]
    pub fn signed(self, holds: bool) -> Self {
        if holds { self } else { Self::unary(UnaryOp::Not, self) }
    }

    /// `left op right`.
    pub fn binary(op: BinaryOp, left: Self, right: Self) -> Self {
        Self::Binary(op, Box::new(left), Box::new(right))
    }

    /// `variable op value`, the form in which analyses look for locations, token tests and counters.
    pub fn with_constant(op: BinaryOp, variable: VarId, value: i64) -> Self {
        Self::binary(op, Self::Var(variable), Self::Const(value))
    }

    /// The inverse of [`Expr::with_constant`].
    pub fn as_with_constant(&self) -> Option<(BinaryOp, VarId, i64)> {
        match self {
            Self::Binary(op, left, right) => match (&**left, &**right) {
                (&Self::Var(variable), &Self::Const(value)) => Some((*op, variable, value)),
                _ => None,
            },
            _ => None,
        }
    }

    /// The direct subexpressions, in the order of evaluation.
    pub fn operands(&self) -> impl Iterator<Item = &Self> {
        let (first, rest): (Option<&Self>, &[Self]) = match self {
            Self::Const(_) | Self::Var(_) | Self::Total(_) | Self::Temp(_) | Self::Deadlock => (None, &[]),
            Self::Element(_, operand)
            | Self::Lookup(_, operand)
            | Self::Unary(_, operand)
            | Self::Exists(.., operand) => (Some(operand), &[]),
            Self::Binary(_, left, right) => (Some(left), std::slice::from_ref(right)),
            Self::And(operands) | Self::Or(operands) | Self::Sum(operands) => (None, operands),
        };
        first.into_iter().chain(rest)
    }

    /// The same operator on what `change` makes of each of the [operands](Self::operands), in their order.
    #[must_use]
    pub fn map_operands(&self, mut change: impl FnMut(&Self) -> Self) -> Self {
        match self {
            Self::Const(_) | Self::Var(_) | Self::Total(_) | Self::Temp(_) | Self::Deadlock => self.clone(),
            Self::Element(array, index) => Self::Element(*array, change(index).into()),
            Self::Lookup(table, index) => Self::Lookup(*table, change(index).into()),
            Self::Exists(temp, size, operand) => Self::Exists(*temp, *size, change(operand).into()),
            Self::Unary(op, operand) => Self::unary(*op, change(operand)),
            Self::Binary(op, left, right) => Self::binary(*op, change(left), change(right)),
            Self::And(operands) => Self::And(operands.iter().map(change).collect()),
            Self::Or(operands) => Self::Or(operands.iter().map(change).collect()),
            Self::Sum(operands) => Self::Sum(operands.iter().map(change).collect()),
        }
    }

    /// The expression with the `value` of each scalar variable in its place.
    #[must_use]
    pub fn substitute(&self, value: &impl Fn(VarId) -> Self) -> Self {
        if let Self::Var(variable) = self {
            value(*variable)
        } else {
            self.map_operands(|operand| operand.substitute(value))
        }
    }

    /// Whether evaluating it might be a fault, as far as its form shows. `length` gives an array's number of elements.
    /// [`Expr::Deadlock`] does not count, although it evaluates the guards of the model.
    pub fn may_fault(&self, length: &impl Fn(VarId) -> usize) -> bool {
        let inside = |array, index| usize::try_from(index).is_ok_and(|index| index < length(array));
        let here = match self {
            Self::Element(array, index) => !matches!(**index, Self::Const(index) if inside(*array, index)),
            Self::Lookup(..) => true,
            Self::Binary(BinaryOp::Div | BinaryOp::Rem, _, divisor) => !matches!(**divisor, Self::Const(..=-1 | 1..)),
            _ => false,
        };
        here || self.operands().any(|operand| operand.may_fault(length))
    }

    /// Calls `visit` on this expression and on every one inside it.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        visit(self);
        self.operands().for_each(|operand| operand.walk(visit));
    }
}

impl Stmt {
    /// `variable = value`, for a scalar.
    pub fn assign(variable: VarId, value: Expr) -> Self {
        Self::Assign(Target { variable, index: None }, value)
    }

    /// Calls `visit` on this statement and on every one inside it.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        visit(self);
        if let Self::If(_, then, otherwise) = self {
            then.iter().chain(otherwise).for_each(|statement| statement.walk(visit));
        }
    }

    /// The expressions of this statement itself, without those of the blocks inside it.
    pub fn expressions(&self) -> impl Iterator<Item = &Expr> {
        let (index, value) = match self {
            Self::Assign(target, value) => (target.index.as_ref(), Some(value)),
            Self::Let(_, value) | Self::If(value, ..) => (None, Some(value)),
            Self::Fail(_) => (None, None),
        };
        index.into_iter().chain(value)
    }
}
