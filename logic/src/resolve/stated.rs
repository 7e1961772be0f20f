//! The properties that a model states itself. Their names have been resolved by its front end.

use spelunk_ir::specification::{Formula, Kind, Operator, Paths, Specification};
use spelunk_ir::{Diagnostic, Expr};

use super::{Parsed, Scope, temporal_formula};
use crate::ctl::Quantifier;
use crate::properties::Property;
use crate::syntax::tree::{Node, Tree};

impl Scope<'_> {
    /// What a specification of the model claims. It is refused only where it passes a limit, and the error has no place.
    pub fn stated(&self, specification: &Specification) -> Result<Parsed<Property>, Diagnostic> {
        let tree = tree(&specification.formula);
        let parsed = match specification.kind {
            Kind::Invariant => self.resolve(&tree, |resolver, tree| resolver.state(tree))?.map(Property::Invariant),
            Kind::Reach => self.resolve(&tree, |resolver, tree| resolver.state(tree))?.map(Property::Reach),
            Kind::Ltl => self.resolve(&tree, temporal_formula)?.map(Property::Ltl),
            Kind::Ctl => self.resolve(&tree, temporal_formula)?.map(Property::Ctl),
        };
        Ok(Parsed { echo: specification.text.clone(), ..parsed })
    }
}

fn tree(formula: &Formula) -> Tree {
    let (node, operands) = match formula {
        Formula::State(_, Expr::Const(value)) => (Node::Truth(*value != 0), &[][..]),
        Formula::State(text, condition) => (Node::Given(text.clone(), condition.clone()), &[][..]),
        Formula::Apply(operator, operands) => (node(*operator), &operands[..]),
    };
    Tree::new(node, 0..0, operands.iter().map(tree).collect())
}

fn node(operator: Operator) -> Node {
    let quantifier = |paths| if paths == Paths::All { Quantifier::All } else { Quantifier::Exists };
    match operator {
        Operator::Not => Node::Not,
        Operator::And => Node::And,
        Operator::Or => Node::Or,
        Operator::Implies => Node::Implies,
        Operator::Temporal(paths, modality) => Node::Temporal(paths.map(quantifier), modality),
    }
}
