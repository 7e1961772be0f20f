//! From pest's flat sequences of operators and operands to a tree, by precedence climbing.

use std::collections::VecDeque;

use pest::iterators::{Pair, Pairs};
use spelunk_ir::Diagnostic;

use super::Rule;
use super::scan::unquote;
use super::tree::{Access, BINARY, Modality, Name, Node, Span, Tree};
use crate::ctl::Quantifier;
use crate::limits;

/// How tightly an operator binds, from the loosest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Iff,
    Implies,
    Or,
    And,
    Until,
    Comparison,
    Sum,
    Product,
    Operand,
}

type Tokens<'c> = VecDeque<Pair<'c, Rule>>;
type Built = Result<Tree, Diagnostic>;

struct Builder<'t> {
    text: &'t str,
    warnings: Vec<Diagnostic>,
}

pub fn formula(text: &str, pairs: Pairs<Rule>) -> Result<(Tree, Vec<Diagnostic>), Diagnostic> {
    let mut builder = Builder { text, warnings: Vec::new() };
    let tree = builder.operation(&mut tokens(pairs), Level::Iff, 0)?;
    builder.warnings.sort_by_key(|warning| warning.span.start);
    Ok((tree, builder.warnings))
}

fn tokens(pairs: Pairs<Rule>) -> Tokens {
    let punctuation = [Rule::EOI, Rule::close_paren, Rule::close_bracket, Rule::comma, Rule::kw_fireable];
    pairs.filter(|pair| !punctuation.contains(&pair.as_rule())).collect()
}

fn span(pair: &Pair<Rule>) -> Span {
    pair.as_span().start()..pair.as_span().end()
}

/// An infix operator's node, its level, and the loosest level in its right operand.
fn infix(spelling: &str) -> (Node, Level, Level) {
    let until = |modality| (Node::Temporal(None, modality), Level::Until, Level::Until);
    match spelling {
        "<->" => (Node::Iff, Level::Iff, Level::Iff),
        "->" => (Node::Implies, Level::Implies, Level::Implies),
        "||" | "or" => (Node::Or, Level::Or, Level::And),
        "&&" | "and" => (Node::And, Level::And, Level::Until),
        "U" => until(Modality::Until),
        "R" => until(Modality::Release),
        "W" => until(Modality::WeakUntil),
        "+" | "-" => (Node::Sum(vec![false, spelling == "-"]), Level::Sum, Level::Product),
        _ => {
            let (_, op) =
                BINARY.iter().find(|(symbol, _)| *symbol == spelling).expect("the grammar has no other operator");
            let node = Node::Binary(*op);
            if node.is_comparison() {
                (node, Level::Comparison, Level::Sum)
            } else {
                (node, Level::Product, Level::Operand)
            }
        }
    }
}

fn too_deep(operator: Span) -> Diagnostic {
    Diagnostic::error(operator, format!("operators nest deeper than the limit of {}", limits::NESTING))
}

fn apply(node: Node, operator: Span, operands: Vec<Tree>) -> Built {
    let tree = Tree::new(node, operator, operands);
    if tree.height > limits::NESTING { Err(too_deep(tree.operator)) } else { Ok(tree) }
}

/// Applies a run such as `GF` or `AGEF`, from its end.
fn apply_run(run: &str, start: usize, mut tree: Tree) -> Built {
    let mut rest = run;
    while !rest.is_empty() {
        let end = rest.len();
        let modality;
        (modality, rest) = match rest.as_bytes() {
            b"[]" => (Modality::Globally, ""),
            b"<>" => (Modality::Finally, ""),
            [.., b'X'] => (Modality::Next, &rest[..end - 1]),
            [.., b'F'] => (Modality::Finally, &rest[..end - 1]),
            _ => (Modality::Globally, &rest[..end - 1]),
        };
        let quantifier = rest.get(rest.len().saturating_sub(1)..).and_then(quantifier);
        rest = &rest[..rest.len() - usize::from(quantifier.is_some())];
        tree = apply(Node::Temporal(quantifier, modality), start + rest.len()..start + end, vec![tree])?;
    }
    Ok(tree)
}

fn quantifier(word: &str) -> Option<Quantifier> {
    match word {
        "E" => Some(Quantifier::Exists),
        "A" => Some(Quantifier::All),
        _ => None,
    }
}

impl Builder<'_> {
    /// The longest operation at the front of `tokens` whose operators are no looser than `loosest`.
    fn operation(&mut self, tokens: &mut Tokens, loosest: Level, depth: usize) -> Built {
        let mut left = self.operand(tokens, depth)?;
        while let Some(token) = tokens.front() {
            let (operator, (node, level, right_level)) = (span(token), infix(token.as_str()));
            if level < loosest {
                break;
            }
            tokens.pop_front();
            let (mut nodes, mut operands) = (vec![node], vec![left]);
            operands.push(self.operation(tokens, right_level, depth + 1)?);
            while let Some(token) =
                tokens.front().filter(|token| level != Level::Product && infix(token.as_str()).1 == level)
            {
                if level == Level::Comparison {
                    let error = Diagnostic::error(span(token), "comparisons do not chain");
                    return Err(error.with_help("write `a < b && b < c`, or add brackets"));
                }
                nodes.push(infix(token.as_str()).0);
                tokens.pop_front();
                operands.push(self.operation(tokens, right_level, depth + 1)?);
            }
            let node = match level {
                Level::Sum => {
                    let signs = nodes.iter().map(|node| matches!(node, Node::Sum(signs) if signs[1]));
                    Node::Sum([false].into_iter().chain(signs).collect())
                }
                _ => nodes.swap_remove(0),
            };
            left = self.checked(apply(node, operator, operands)?);
        }
        Ok(left)
    }

    fn operand(&mut self, tokens: &mut Tokens, depth: usize) -> Built {
        let token = tokens.pop_front().expect("the grammar puts an operand after each operator");
        let (here, spelling) = (span(&token), token.as_str());
        if depth > limits::NESTING {
            return Err(too_deep(here));
        }
        let leaf = |node| Ok(Tree::new(node, here.clone(), Vec::new()));
        match token.as_rule() {
            Rule::prefix if spelling == "-" => apply(Node::Negate, here, vec![self.operand(tokens, depth + 1)?]),
            Rule::prefix => {
                let operand = self.operation(tokens, Level::Comparison, depth + 1)?;
                Ok(self.checked(apply(Node::Not, here, vec![operand])?))
            }
            Rule::temporal => apply_run(spelling, here.start, self.operation(tokens, Level::Comparison, depth + 1)?),
            Rule::group => {
                let inner = self.operation(&mut self::tokens(token.into_inner()), Level::Iff, depth)?;
                Ok(Tree { bracketed: true, span: here, ..inner })
            }
            Rule::number => match spelling.parse() {
                Ok(value) => leaf(Node::Number(value)),
                Err(_) => Err(Diagnostic::error(here, "this number does not fit in 64 bits")),
            },
            Rule::truth => leaf(Node::Truth(spelling == "true")),
            Rule::deadlock => leaf(Node::Deadlock),
            Rule::fireable => {
                leaf(Node::Fireable(self::tokens(token.into_inner()).iter().map(|token| self.name(token)).collect()))
            }
            _ => self.reference(token, depth),
        }
    }

    fn reference(&mut self, reference: Pair<Rule>, depth: usize) -> Built {
        let mut parts = reference.into_inner().peekable();
        let name = self.name(&parts.next().expect("a reference starts with a name"));
        let member = parts.next_if(|part| part.as_rule() == Rule::dot).map(|dot| {
            let access = if &self.text[span(&dot)] == "." { Access::Dot } else { Access::Arrow };
            (access, self.name(&parts.next().expect("a name follows the dot")))
        });
        let path = name.span.start..member.as_ref().map_or(name.span.end, |(_, member)| member.span.end);
        let Some(index) = parts.next() else { return apply(Node::Reference(name, member), path, Vec::new()) };
        let whole = path.start..span(&index).end;
        let (rule, mut inside) = (index.as_rule(), tokens(index.into_inner()));
        if rule == Rule::colour {
            let place = Name {
                text: member.map_or(name.text.clone(), |(_, member)| format!("{}.{}", name.text, member.text)),
                span: path,
            };
            return apply(
                Node::Colour(place, inside.iter().map(|value| self.name(value)).collect()),
                whole,
                Vec::new(),
            );
        }
        let until = inside.iter().position(|token| token.as_rule() == Rule::infix && token.as_str() == "U");
        let (node, parts) = match (quantifier(&self.text[path]), until) {
            (Some(quantifier), Some(until)) => {
                let right = inside.split_off(until + 1);
                inside.pop_back();
                (Node::Temporal(Some(quantifier), Modality::Until), vec![inside, right])
            }
            _ => (Node::Reference(name, member), vec![inside]),
        };
        let operands = parts.into_iter().map(|mut part| self.operation(&mut part, Level::Iff, depth + 1));
        apply(node, whole, operands.collect::<Result<_, _>>()?)
    }

    fn name(&self, pair: &Pair<Rule>) -> Name {
        let written = &self.text[span(pair)];
        Name {
            text: if pair.as_rule() == Rule::quoted { unquote(written) } else { written.to_owned() },
            span: span(pair),
        }
    }

    /// Warns if `tree` is one of the two forms that DVE groups otherwise.
    fn checked(&mut self, tree: Tree) -> Tree {
        let open = |operand: &Tree, is: fn(&Node) -> bool| !operand.bracketed && is(&operand.node);
        let message = match tree.node {
            Node::Not if open(&tree.operands[0], Node::is_comparison) => {
                "a formula reads `not a == b` as `not (a == b)`, unlike DVE"
            }
            Node::Or if tree.operands[1..].iter().any(|operand| open(operand, |node| *node == Node::And)) => {
                "a formula reads `a or b and c` as `a or (b and c)`, unlike DVE"
            }
            _ => return tree,
        };
        self.warnings
            .push(Diagnostic::warning(tree.span.clone(), message).with_help("add brackets to say which is meant"));
        tree
    }
}
