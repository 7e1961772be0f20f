//! Making a model in code, as guarded commands over bounded integers.
//!
//! In each state, every command whose guard holds is one step. Values have 64 bits and wrap around, and any but 0 is true.
//! A division by zero, an index outside an array and a value outside its variable's range are run-time faults.
//!
//! ```
#![doc = include_str!("../examples/build.rs")]
//! ```

use std::ops::{self, RangeInclusive};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use spelunk_ir::{self as ir, BinaryOp, Range, Role, Stmt, Target, UnaryOp, VarId};

use crate::run::on_deep_stack;
use crate::{Diagnostic, Error, Model};

/// A model that is being made. Its mistakes show when it is [built](Self::build).
#[derive(Clone, Debug)]
pub struct Builder {
    model: ir::Model,
    origin: Origin,
    /// The first mistake of those that the IR cannot hold.
    mistake: Option<String>,
}

/// The builders whose variables an expression has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Origin {
    None,
    One(u64),
    Several,
}

impl Origin {
    fn with(self, other: Self) -> Self {
        match (self, other) {
            (Self::None, only) | (only, Self::None) => only,
            _ if self == other => self,
            _ => Self::Several,
        }
    }
}

/// An integer expression over the variables of one [`Builder`]. It has the operators `+ - * / %` and the logical `!`.
#[derive(Clone, Debug)]
#[must_use]
pub struct Expr(ir::Expr, Origin);

/// An array of a [`Builder`].
#[derive(Clone, Copy, Debug)]
pub struct Array(VarId, Origin);

/// One part of a command's effect.
#[derive(Clone, Debug)]
#[must_use]
pub struct Assignment(Expr, Expr);

impl Builder {
    /// An empty model. Messages call it by `name`.
    pub fn new(name: &str) -> Self {
        static MADE: AtomicU64 = AtomicU64::new(0);
        let mut model = ir::Model::default();
        model.source.name = name.into();
        Self { model, origin: Origin::One(MADE.fetch_add(1, Relaxed)), mistake: None }
    }

    /// Adds a variable, which formulas know by `name`.
    pub fn variable(&mut self, name: &str, range: RangeInclusive<i64>, initial: i64) -> Expr {
        Expr(ir::Expr::Var(self.declare(name, range, false, &[initial])), self.origin)
    }

    /// Adds an array with as many elements as `initial` has.
    pub fn array(&mut self, name: &str, range: RangeInclusive<i64>, initial: &[i64]) -> Array {
        Array(self.declare(name, range, true, initial), self.origin)
    }

    fn declare(&mut self, name: &str, range: RangeInclusive<i64>, is_array: bool, initial: &[i64]) -> VarId {
        let (name, range) = (name.into(), Range::new(*range.start(), *range.end()));
        self.model.variables.push(ir::Variable { name, role: Role::Data, range, is_array, initial: initial.into() })
    }

    /// Adds a command, which traces call by `label`. Each assignment sees what those before it wrote.
    pub fn command(&mut self, label: &str, guard: impl Into<Expr>, effect: impl IntoIterator<Item = Assignment>) {
        let guard = conjuncts(self.adopt(label, guard.into()));
        let statement = |Assignment(target, value)| match (self.adopt(label, target), self.adopt(label, value)) {
            (ir::Expr::Var(variable), value) => Some(Stmt::assign(variable, value)),
            (ir::Expr::Element(variable, index), value) => {
                Some(Stmt::Assign(Target { variable, index: Some(*index) }, value))
            }
            _ => None,
        };
        let Some(effect) = effect.into_iter().map(statement).collect() else {
            self.mistake
                .get_or_insert(format!("command `{label}`: only a variable or an element of an array can be set"));
            return;
        };
        self.model.commands.push(ir::Command { label: label.into(), guard, effect, ..ir::Command::default() });
    }

    /// Adds a claim about every reachable state, which [`Model::check`] always decides.
    pub fn assertion(&mut self, label: &str, condition: impl Into<Expr>) {
        let condition = self.adopt(label, condition.into());
        self.model.assertions.push(ir::Assertion { label: label.into(), line: 0, condition });
    }

    fn adopt(&mut self, label: &str, Expr(expr, origin): Expr) -> ir::Expr {
        if self.origin.with(origin) != self.origin {
            self.mistake.get_or_insert(format!("`{label}` has a variable of another builder"));
        }
        expr
    }

    /// The model, or its first mistake.
    pub fn build(self) -> Result<Model, Error> {
        let Self { model, mistake, .. } = self;
        let mistake = match (mistake, on_deep_stack(|| ir::verify(&model))?) {
            (Some(mistake), _) => mistake,
            (None, Ok(())) => return Ok(Model::of_ir(model)),
            (None, Err(error)) => match error.site {
                ir::Site::Variable(id) => format!("variable `{}`: {}", model.variables[id].name, error.flaw),
                ir::Site::Command(id) => format!("command `{}`: {}", model.commands[id].label, error.flaw),
                _ => error.to_string(),
            },
        };
        Err(Error::Model(vec![Diagnostic::error(mistake)]))
    }
}

impl Array {
    /// The element at `index`, from 0.
    pub fn at(self, index: impl Into<Expr>) -> Expr {
        let Expr(index, origin) = index.into();
        Expr(ir::Expr::Element(self.0, index.into()), self.1.with(origin))
    }
}

macro_rules! comparisons {
    ($($method:ident $op:ident $symbol:literal,)*) => {$(
        #[doc = concat!("`self ", $symbol, " other`, which is 1 or 0.")]
        pub fn $method(&self, other: impl Into<Self>) -> Self {
            self.clone().combine(BinaryOp::$op, other.into())
        }
    )*};
}

impl Expr {
    comparisons! { eq Eq "==", ne Ne "!=", lt Lt "<", le Le "<=", gt Gt ">", ge Ge ">=", }

    /// Whether both are true. `other` is only evaluated if `self` is.
    pub fn and(self, other: impl Into<Self>) -> Self {
        let (mut operands, Self(other, origin)) = (conjuncts(self.0), other.into());
        operands.extend(conjuncts(other));
        Self(ir::Expr::And(operands), self.1.with(origin))
    }

    /// Whether either is true. `other` is only evaluated if `self` is not.
    pub fn or(self, other: impl Into<Self>) -> Self {
        let mut operands = if let ir::Expr::Or(operands) = self.0 { operands } else { vec![self.0] };
        let Self(other, origin) = other.into();
        operands.push(other);
        Self(ir::Expr::Or(operands), self.1.with(origin))
    }

    /// Gives this variable, or element of an array, a new value.
    pub fn set(&self, value: impl Into<Self>) -> Assignment {
        Assignment(self.clone(), value.into())
    }

    /// A long sum stays flat, since expressions may nest only so deep.
    fn combine(self, op: BinaryOp, other: Self) -> Self {
        let expr = match (op, self.0) {
            (BinaryOp::Add, ir::Expr::Sum(mut terms)) => {
                terms.push(other.0);
                ir::Expr::Sum(terms)
            }
            (BinaryOp::Add, ir::Expr::Binary(BinaryOp::Add, first, second)) => {
                ir::Expr::Sum(vec![*first, *second, other.0])
            }
            (_, own) => ir::Expr::binary(op, own, other.0),
        };
        Self(expr, self.1.with(other.1))
    }
}

fn conjuncts(expr: ir::Expr) -> Vec<ir::Expr> {
    if let ir::Expr::And(operands) = expr { operands } else { vec![expr] }
}

impl From<i64> for Expr {
    fn from(value: i64) -> Self {
        Self(ir::Expr::Const(value), Origin::None)
    }
}

impl From<bool> for Expr {
    fn from(value: bool) -> Self {
        i64::from(value).into()
    }
}

impl From<&Self> for Expr {
    fn from(expr: &Self) -> Self {
        expr.clone()
    }
}

macro_rules! operators {
    ($($op:ident $method:ident,)*) => {$(
        impl<T: Into<Expr>> ops::$op<T> for Expr {
            type Output = Expr;

            fn $method(self, other: T) -> Expr {
                self.combine(BinaryOp::$op, other.into())
            }
        }

        impl<T: Into<Expr>> ops::$op<T> for &Expr {
            type Output = Expr;

            fn $method(self, other: T) -> Expr {
                self.clone().combine(BinaryOp::$op, other.into())
            }
        }
    )*};
}

operators! { Add add, Sub sub, Mul mul, Div div, Rem rem, }

impl ops::Not for Expr {
    type Output = Self;

    fn not(self) -> Self {
        Self(ir::Expr::unary(UnaryOp::Not, self.0), self.1)
    }
}
