//! A tree as text that shows every grouping, and that parses to the same tree.

use std::fmt::{Display, Formatter, Result};

use pest::Parser;

use super::tree::{BINARY, Modality, Name, Node, Selector, Tree};
use super::{Grammar, Rule};
use crate::ctl::Quantifier;

fn is_wholly(rule: Rule, word: &str) -> bool {
    Grammar::parse(rule, word).is_ok_and(|pairs| pairs.as_str() == word)
}

pub fn is_temporal_word(word: &str) -> bool {
    is_wholly(Rule::temporal, word)
}

/// `text` in double quotes, as formulas and HOA write it.
pub fn quote(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}

/// How a formula has to write `name`.
pub fn spell(name: &str) -> String {
    let keyword = matches!(name, "not" | "true" | "false" | "deadlock" | "fireable") || is_temporal_word(name);
    if is_wholly(Rule::name, name) && !keyword { name.to_owned() } else { quote(name) }
}

/// A tree where it is an operand.
struct Operand<'t>(&'t Tree);

impl Display for Operand<'_> {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match self.0.node {
            Node::Reference(..) | Node::Call(_) | Node::Greatest | Node::Temporal(Some(_), Modality::Until) => {
                self.0.fmt(f)
            }
            _ if self.0.operands.is_empty() => self.0.fmt(f),
            _ => write!(f, "({})", self.0),
        }
    }
}

impl Tree {
    /// The spelling of this tree's operator. A sum has none of its own.
    pub fn symbol(&self) -> String {
        let symbol = match &self.node {
            Node::Negate => "-",
            Node::Not => "!",
            Node::And => "&&",
            Node::Or => "||",
            Node::Implies => "->",
            Node::Iff => "<->",
            Node::Binary(op) => BINARY.iter().find(|(_, listed)| listed == op).map_or("", |(spelling, _)| spelling),
            Node::Temporal(Some(Quantifier::All), Modality::Until) => "A[ U ]",
            Node::Temporal(Some(Quantifier::Exists), Modality::Until) => "E[ U ]",
            Node::Temporal(quantifier, modality) => {
                let quantifier = quantifier.map_or("", |paths| if paths == Quantifier::All { "A" } else { "E" });
                return format!("{quantifier}{}", modality.letter());
            }
            _ => "",
        };
        symbol.to_owned()
    }
}

impl Display for Tree {
    fn fmt(&self, f: &mut Formatter) -> Result {
        let symbol = self.symbol();
        match (&self.node, self.operands.as_slice()) {
            (Node::Number(value), _) => value.fmt(f),
            (Node::Truth(value), _) => value.fmt(f),
            (Node::Deadlock, _) => f.write_str("deadlock"),
            (Node::Fireable(names), _) => {
                write!(f, "fireable({})", names.iter().map(|name| spell(&name.text)).collect::<Vec<_>>().join(", "))
            }
            (Node::Colour(place, values), _) => {
                let is_plain = |text: &str| {
                    [Rule::bare, Rule::integer, Rule::python].into_iter().any(|rule| is_wholly(rule, text))
                };
                let value = |name: &Name| if is_plain(&name.text) { name.text.clone() } else { quote(&name.text) };
                // Before a bracket, the last letter of `CPU` would be an operator.
                let place = if place.text.ends_with(['U', 'R', 'W']) { quote(&place.text) } else { spell(&place.text) };
                write!(f, "{place}({})", Vec::from_iter(values.iter().map(value)).join(", "))
            }
            (Node::Reference(name, selectors), indices) => write_reference(f, name, selectors, indices),
            (Node::Given(text, _), _) => f.write_str(text),
            (Node::Call(name), arguments) => {
                write!(f, "{}({})", name.text, Vec::from_iter(arguments.iter().map(Tree::to_string)).join(", "))
            }
            (Node::Quantified(binding), [domain @ .., body]) => {
                let names = Vec::from_iter(binding.names.iter().map(|name| &*name.text)).join(", ");
                let domain = Vec::from_iter(domain.iter().map(|end| Operand(end).to_string())).join("..");
                write!(f, "{} {names} in {domain}: {}", binding.quantifier.word(), Operand(body))
            }
            (Node::Greatest, [operand]) => write!(f, "bound({operand})"),
            (Node::Temporal(Some(_), _), [left, right]) => {
                write!(f, "{}[{} U {}]", &symbol[..1], Operand(left), Operand(right))
            }
            (Node::Temporal(..), [operand]) => write!(f, "{symbol} {}", Operand(operand)),
            (_, [operand]) => write!(f, "{symbol}{}", Operand(operand)),
            (node, operands) => operands.iter().enumerate().try_for_each(|(at, operand)| match node {
                _ if at == 0 => Operand(operand).fmt(f),
                Node::Sum(subtracted) => write!(f, " {} {}", if subtracted[at] { '-' } else { '+' }, Operand(operand)),
                _ => write!(f, " {symbol} {}", Operand(operand)),
            }),
        }
    }
}

fn write_reference(f: &mut Formatter, name: &Name, selectors: &[Selector], indices: &[Tree]) -> Result {
    let has_local = selectors.iter().any(|selector| matches!(selector, Selector::Arrow(_)));
    f.write_str(&if has_local { name.text.clone() } else { spell(&name.text) })?;
    let mut indices = indices.iter();
    selectors.iter().try_for_each(|selector| match selector {
        Selector::Index => write!(f, "[{}]", indices.next().expect("each index has its operand")),
        Selector::Dot(member) => write!(f, ".{}", spell(&member.text)),
        Selector::Arrow(member) => write!(f, "->{}", spell(&member.text)),
    })
}
