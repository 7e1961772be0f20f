//! A formula as it was written. Numbers, state formulas and temporal formulas share one tree.

pub use spelunk_ir::specification::Modality;
use spelunk_ir::typing::HOLE;
use spelunk_ir::{BinaryOp, Expr};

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
    /// Its operands are the indices among its selectors.
    Reference(Name, Vec<Selector>),
    /// What has its meaning already, and how that is written.
    Given(String, Expr),
    /// Its operands are the arguments.
    Call(Name),
    /// Its operands are the name of a type or the ends of a range, and then the body.
    Quantified(Binding),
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

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Selector {
    Index,
    /// A location or a field.
    Dot(Name),
    /// A local.
    Arrow(Name),
}

/// `forall i, j`
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Binding {
    pub quantifier: spelunk_ir::Quantifier,
    pub names: Vec<Name>,
}

/// A reference as one name, with a hole for each index.
pub fn path(name: &Name, selectors: &[Selector]) -> String {
    selectors.iter().fold(name.text.clone(), |path, selector| match selector {
        Selector::Index => path + HOLE,
        Selector::Dot(member) => format!("{path}.{}", member.text),
        Selector::Arrow(member) => format!("{path}->{}", member.text),
    })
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

    /// The number of its nodes.
    pub fn size(&self) -> usize {
        1 + self.operands.iter().map(Self::size).sum::<usize>()
    }

    /// This tree with `node` in place of the plain `name`, wherever no quantifier hides that.
    pub fn with(&self, name: &str, node: &Node) -> Self {
        let hidden = match &self.node {
            Node::Reference(own, selectors) if own.text == name && selectors.is_empty() => {
                return Self { node: node.clone(), ..self.clone() };
            }
            Node::Quantified(binding) if binding.names.iter().any(|own| own.text == name) => self.operands.len() - 1,
            _ => self.operands.len(),
        };
        let (open, hidden) = self.operands.split_at(hidden);
        let operands = open.iter().map(|operand| operand.with(name, node)).chain(hidden.iter().cloned()).collect();
        Self { node: self.node.clone(), operands, span: self.span.clone(), operator: self.operator.clone(), ..*self }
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
