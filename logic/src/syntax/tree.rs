//! A formula as it was written. Numbers, state formulas and temporal formulas share one tree.

use spelunk_ir::BinaryOp;

use crate::ctl::Quantifier;

pub type Span = std::ops::Range<usize>;

#[derive(Clone, Debug)]
pub struct Tree {
    pub node: Node,
    pub operands: Vec<Tree>,
    pub span: Span,
    /// Where the operator itself stands.
    pub operator: Span,
    pub bracketed: bool,
    /// The most operators on a way down from here.
    pub height: usize,
    /// Whether a temporal operator is here or below.
    pub temporal: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Node {
    Number(i64),
    Truth(bool),
    Deadlock,
    Fireable(Vec<Name>),
    /// Its operand, if it has one, is the index.
    Reference(Name, Option<(Access, Name)>),
    /// The tokens of one colour in a place.
    Colour(Name, Vec<Name>),
    /// The greatest value of its operand in any reachable state. Only the contest's XML has it.
    Greatest,
    Negate,
    /// Whether each operand is subtracted.
    Sum(Vec<bool>),
    /// A product, a quotient, a remainder or a comparison.
    Binary(BinaryOp),
    Not,
    And,
    Or,
    Implies,
    Iff,
    Temporal(Option<Quantifier>, Modality),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Modality {
    Next,
    Finally,
    Globally,
    Until,
    Release,
    WeakUntil,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// `P.location`
    Dot,
    /// `P->local`
    Arrow,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Name {
    /// Without quotes.
    pub text: String,
    pub span: Span,
}

/// The spelling of each [`Node::Binary`].
pub const BINARY: [(&str, BinaryOp); 9] = {
    use BinaryOp::*;
    [("*", Mul), ("/", Div), ("%", Rem), ("==", Eq), ("!=", Ne), ("<", Lt), ("<=", Le), (">", Gt), (">=", Ge)]
};

impl Tree {
    pub fn new(node: Node, operator: Span, operands: Vec<Tree>) -> Self {
        let span = operands
            .iter()
            .fold(operator.clone(), |all, operand| all.start.min(operand.span.start)..all.end.max(operand.span.end));
        let height = operands.iter().map(|operand| operand.height + 1).max().unwrap_or(0);
        let temporal = matches!(node, Node::Temporal(..)) || operands.iter().any(|operand| operand.temporal);
        Self { node, operands, span, operator, bracketed: false, height, temporal }
    }

    /// The outermost temporal operator, and of several the first.
    pub fn first_temporal(&self) -> Option<&Self> {
        match self.node {
            Node::Temporal(..) => Some(self),
            _ => self.operands.iter().find(|operand| operand.temporal)?.first_temporal(),
        }
    }
}

impl Node {
    pub fn is_connective(&self) -> bool {
        matches!(self, Self::Not | Self::And | Self::Or | Self::Implies | Self::Iff)
    }

    pub fn is_comparison(&self) -> bool {
        matches!(self, Self::Binary(op) if !matches!(op, BinaryOp::Mul | BinaryOp::Div | BinaryOp::Rem))
    }
}
