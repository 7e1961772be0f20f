//! Conditions on the greatest values of several sums, which may be reached in different states.

use spelunk_ir::{BinaryOp, Diagnostic, Expr, Id, Range, UnaryOp};

use crate::resolve::Resolver;
use crate::syntax::tree::Tree;

/// A condition on the greatest values that some expressions have in the reachable states.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Bounds {
    values: Vec<Expr>,
    /// Each temporary in it is the greatest of the value with its number.
    condition: Expr,
}

impl Bounds {
    /// What stands for the bound of a value that grows without end. Every constant of a formula is below it.
    pub const ENDLESS: Range = Range::new(1 << 62, i64::MAX);

    pub(super) fn new(resolver: &mut Resolver<'_>, tree: &Tree) -> Result<Self, Diagnostic> {
        let condition = resolver.state(tree)?;
        Ok(Self { values: std::mem::take(&mut resolver.maximised), condition })
    }

    /// The expressions whose greatest values are asked about.
    pub fn values(&self) -> &[Expr] {
        &self.values
    }

    /// Whether the condition holds, if it settles that to know each greatest value within its range of `greatest`.
    pub fn decide(&self, greatest: &[Range]) -> Option<bool> {
        range(&self.condition, greatest).as_single().map(|truth| truth != 0)
    }
}

/// The operands of a connective are 0 or 1, since the XML keeps numbers and truth values apart.
fn range(expr: &Expr, greatest: &[Range]) -> Range {
    let of = |operand| range(operand, greatest);
    let fold =
        |start, op: BinaryOp| expr.operands().map(of).fold(Range::single(start), |all, range| op.range(all, range));
    match expr {
        Expr::Const(value) => Range::single(*value),
        Expr::Temp(number) => greatest[number.index()],
        Expr::Unary(op, operand) => op.range(of(operand)),
        Expr::Binary(op, left, right) => op.range(of(left), of(right)),
        Expr::Sum(_) => fold(0, BinaryOp::Add),
        Expr::And(_) => fold(1, BinaryOp::Mul),
        Expr::Or(_) => UnaryOp::Not.range(UnaryOp::Not.range(fold(0, BinaryOp::Add))),
        _ => Range::ALL,
    }
}
