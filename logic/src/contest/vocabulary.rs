//! What each element of a formula means. An element, an attribute or a text that has no meaning here is refused.

use spelunk_ir::BinaryOp;

use super::element::{Element, too_deep};
use super::{Bounds, Error, Time};
use crate::ctl::Quantifier::{self, All, Exists};
use crate::limits;
use crate::syntax::tree::Modality::{self, Finally, Globally, Next, Until};
use crate::syntax::tree::{Name, Node, Tree};

/// The logic that a formula belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Ltl,
    Ctl,
    /// One place bound, or a condition on place bounds.
    Bounds,
}

/// The children with which 2014 tuned its operators, each with the value that gives today's meaning.
const SETTINGS: [(&str, &str, &str); 3] =
    [("next", "if-no-successor", "false"), ("next", "steps", "1"), ("until", "strength", "strong")];

type Built = Result<Tree, Error>;

/// The content of a `<formula>`. LTL loses the quantifier at its root.
pub fn formula(wrapper: &Element, time: Time) -> Result<(Shape, Tree), Error> {
    let [root] = exactly(wrapper)?;
    let path = if root.name == "all-paths" { exactly::<1>(root)?[0] } else { root };
    let is_linear = !path.any(&is_quantifier);
    let is_branching = !wrapper
        .any(&|element| !is_path_quantifier(element) && element.children.iter().any(|child| modality(child).is_some()));
    let (shape, tree) = match root.name.as_str() {
        "place-bound" => (Shape::Bounds, Shape::Bounds.number(root)),
        _ if root.any(&|element| element.name == "place-bound") => (Shape::Bounds, Shape::Bounds.truth(root)),
        _ if is_linear && (time == Time::Linear || !is_branching) => (Shape::Ltl, Shape::Ltl.truth(path)),
        _ => (Shape::Ctl, Shape::Ctl.truth(root)),
    };
    Ok((shape, tree?))
}

impl Shape {
    fn truth(self, element: &Element) -> Built {
        let compare = |op| node(element, Node::Binary(op), exactly::<2>(element)?.map(|operand| self.number(operand)));
        let unary = |operator| node(element, operator, exactly::<1>(element)?.map(|operand| self.truth(operand)));
        let binary = |operator| node(element, operator, exactly::<2>(element)?.map(|operand| self.truth(operand)));
        let chain = |operator| chain(element, operator, some(element)?.into_iter().map(|operand| self.truth(operand)));
        let leaf = |operator| exactly::<0>(element).and_then(|_| node(element, operator, []));
        match element.name.as_str() {
            "true" => leaf(Node::Truth(true)),
            "false" => leaf(Node::Truth(false)),
            "negation" => unary(Node::Not),
            "conjunction" => chain(Node::And),
            "disjunction" => chain(Node::Or),
            "implication" => binary(Node::Implies),
            "equivalence" => binary(Node::Iff),
            "exclusive-disjunction" => node(element, Node::Not, [binary(Node::Iff)]),
            "integer-eq" => compare(BinaryOp::Eq),
            "integer-ne" => compare(BinaryOp::Ne),
            "integer-lt" => compare(BinaryOp::Lt),
            "integer-le" => compare(BinaryOp::Le),
            "integer-gt" => compare(BinaryOp::Gt),
            "integer-ge" => compare(BinaryOp::Ge),
            _ if self == Self::Bounds => Err(element.error("cannot stand in a condition on place bounds")),
            "deadlock" => leaf(Node::Deadlock),
            "is-fireable" => node(element, Node::Fireable(names(element, "transition")?), []),
            "all-paths" => self.quantified(All, exactly::<1>(element)?[0]),
            "exists-path" => self.quantified(Exists, exactly::<1>(element)?[0]),
            "possibility" => unary(Node::Temporal(Some(Exists), Finally)),
            "invariant" => unary(Node::Temporal(Some(All), Globally)),
            "impossibility" => node(element, Node::Temporal(Some(All), Globally), [unary(Node::Not)]),
            _ => match modality(element) {
                Some(modality) if self == Self::Ltl => self.temporal(None, modality, element),
                Some(_) => Err(element.error("has no quantifier of its own, so this is neither CTL nor LTL")),
                None => Err(element.error("is not known as a formula that is true or false")),
            },
        }
    }

    /// A quantifier says nothing about a state formula.
    fn quantified(self, quantifier: Quantifier, path: &Element) -> Built {
        modality(path).map_or_else(|| self.truth(path), |modality| self.temporal(Some(quantifier), modality, path))
    }

    fn temporal(self, quantifier: Option<Quantifier>, modality: Modality, element: &Element) -> Built {
        let operands = match modality {
            Until => {
                exactly::<2>(element)?;
                [exactly::<1>(element.child("before")?)?, exactly(element.child("reach")?)?].concat()
            }
            _ => exactly::<1>(element)?.into(),
        };
        node(element, Node::Temporal(quantifier, modality), operands.into_iter().map(|operand| self.truth(operand)))
    }

    fn number(self, element: &Element) -> Built {
        let terms = || Ok::<_, Error>(some(element)?.into_iter().map(|term| self.number(term)));
        let signs = |minus: bool| Node::Sum((0..element.children.len()).map(|at| minus && at > 0).collect());
        let tokens = || {
            let place = |name: Name| Ok(Tree::new(Node::Reference(name.clone(), Vec::new()), name.span, Vec::new()));
            chain(element, signs(false), names(element, "place")?.into_iter().map(place))
        };
        match element.name.as_str() {
            "integer-constant" => node(element, Node::Number(constant(element)?), []),
            "integer-sum" => chain(element, signs(false), terms()?),
            "integer-difference" => chain(element, signs(true), terms()?),
            "integer-product" => {
                let times = |left, right| node(element, Node::Binary(BinaryOp::Mul), [left, right]);
                terms()?.reduce(times).expect("there is some term")
            }
            "tokens-count" if self == Self::Bounds => Err(element.error("cannot stand in a condition on place bounds")),
            "tokens-count" => tokens(),
            "place-bound" => node(element, Node::Greatest, [tokens()]),
            _ => Err(element.error("is not known as a number")),
        }
    }
}

fn is_path_quantifier(element: &Element) -> bool {
    matches!(&*element.name, "all-paths" | "exists-path")
}

fn is_quantifier(element: &Element) -> bool {
    is_path_quantifier(element) || matches!(&*element.name, "possibility" | "impossibility" | "invariant")
}

fn modality(element: &Element) -> Option<Modality> {
    let modalities = [("next", Next), ("finally", Finally), ("globally", Globally), ("until", Until)];
    modalities.into_iter().find(|(name, _)| *name == element.name).map(|(_, modality)| modality)
}

fn node(element: &Element, operator: Node, operands: impl IntoIterator<Item = Built>) -> Built {
    let tree = Tree::new(operator, element.line..element.line, operands.into_iter().collect::<Result<_, _>>()?);
    if tree.height > limits::NESTING { Err(too_deep(element.line)) } else { Ok(tree) }
}

/// A chain of one operand is that operand.
fn chain(element: &Element, operator: Node, mut operands: impl ExactSizeIterator<Item = Built>) -> Built {
    match operands.len() {
        1 => operands.next().expect("there is one"),
        _ => node(element, operator, operands),
    }
}

/// The children of an operator, without its settings.
fn operands(element: &Element) -> Result<Vec<&Element>, Error> {
    if !element.text.trim().is_empty() {
        return Err(element.error(format!("holds the text `{}`, which has no meaning there", element.text.trim())));
    }
    let mut operands = Vec::new();
    for child in &element.children {
        match SETTINGS.iter().find(|(parent, name, _)| *parent == element.name && *name == child.name) {
            _ if child.has_attribute => return Err(child.error("has an attribute, which has no meaning there")),
            Some(&(.., usual)) if child.word()? == usual => {}
            Some((.., usual)) => return Err(child.error(format!("is only supported with the value `{usual}`"))),
            None => operands.push(child),
        }
    }
    Ok(operands)
}

fn exactly<const N: usize>(element: &Element) -> Result<[&Element; N], Error> {
    let takes = ["no operand", "one operand", "two operands"][N];
    operands(element)?.try_into().map_err(|all: Vec<_>| element.error(format!("takes {takes}, but has {}", all.len())))
}

fn some(element: &Element) -> Result<Vec<&Element>, Error> {
    Some(operands(element)?).filter(|all| !all.is_empty()).ok_or_else(|| element.error("is empty"))
}

/// The ids of the places or the transitions in `element`.
fn names(element: &Element, kind: &str) -> Result<Vec<Name>, Error> {
    let name = |child: &Element| match child.name == kind {
        true => Ok(Name { text: child.word()?.into(), span: child.line..child.line }),
        false => Err(child.error(format!("stands where a <{kind}> is expected"))),
    };
    some(element)?.into_iter().map(name).collect()
}

fn constant(element: &Element) -> Result<i64, Error> {
    let (word, limit) = (element.word()?, Bounds::ENDLESS.min);
    let value = word.parse().ok().filter(|value| (1 - limit..limit).contains(value));
    value.ok_or_else(|| element.error(format!("must hold a whole number below 2^62, not `{word}`")))
}
