//! From pest's flat sequences of operators and operands to a tree, by precedence climbing.

use std::collections::VecDeque;

use pest::iterators::{Pair, Pairs};
use spelunk_ir::Diagnostic;

use super::Rule;
use super::scan::unquote;
use super::tree::{BINARY, Binding, Modality, Name, Node, Selector, Span, Tree, path};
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
    let punctuation =
        [Rule::EOI, Rule::close_paren, Rule::close_bracket, Rule::comma, Rule::kw_fireable, Rule::kw_in, Rule::colon];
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
        "->" | "imply" => (Node::Implies, Level::Implies, Level::Implies),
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
            Rule::prefix | Rule::sign if spelling == "-" => {
                apply(Node::Negate, here, vec![self.operand(tokens, depth + 1)?])
            }
            Rule::prefix => {
                let operand = self.operation(tokens, Level::Comparison, depth + 1)?;
                Ok(self.checked(apply(Node::Not, here, vec![operand])?))
            }
            Rule::temporal => apply_run(spelling, here.start, self.operation(tokens, Level::Comparison, depth + 1)?),
            Rule::quantifier => self.quantified(token, tokens, depth),
            Rule::call => self.call(token, depth),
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

    fn inner(&mut self, pair: Pair<Rule>, depth: usize) -> Built {
        self.operation(&mut tokens(pair.into_inner()), Level::Iff, depth + 1)
    }

    /// The body is all that is left of `rest`.
    fn quantified(&mut self, head: Pair<Rule>, rest: &mut Tokens, depth: usize) -> Built {
        let (here, mut parts) = (span(&head), tokens(head.into_inner()));
        let word = parts.pop_front().and_then(|word| spelunk_ir::Quantifier::of_word(word.as_str()));
        let (names, ends): (Vec<_>, Vec<_>) = parts.into_iter().partition(|part| part.as_rule() == Rule::name);
        let names = names.iter().map(|name| self.name(name)).collect();
        let mut operands: Vec<_> = ends.into_iter().map(|end| self.inner(end, depth)).collect::<Result<_, _>>()?;
        operands.push(self.operation(rest, Level::Iff, depth + 1)?);
        apply(Node::Quantified(Binding { quantifier: word.expect("the grammar has no other"), names }), here, operands)
    }

    fn call(&mut self, call: Pair<Rule>, depth: usize) -> Built {
        let (whole, mut parts) = (span(&call), tokens(call.into_inner()));
        let name = self.name(&parts.pop_front().expect("a call starts with a name"));
        let arguments = parts.into_iter().map(|argument| self.inner(argument, depth));
        apply(Node::Call(name), whole, arguments.collect::<Result<_, _>>()?)
    }

    fn reference(&mut self, reference: Pair<Rule>, depth: usize) -> Built {
        let mut parts = reference.into_inner();
        let name = self.name(&parts.next().expect("a reference starts with a name"));
        let (mut whole, mut selectors, mut indices) = (name.span.clone(), Vec::new(), Vec::new());
        while let Some(mut part) = parts.next() {
            let (before, sign) = (whole.clone(), &self.text[span(&part)]);
            if part.as_rule() == Rule::dot {
                part = parts.next().expect("a name follows the dot");
            }
            whole.end = span(&part).end;
            match part.as_rule() {
                Rule::colour if indices.is_empty() => {
                    let values = tokens(part.into_inner()).iter().map(|value| self.name(value)).collect();
                    return apply(
                        Node::Colour(Name { text: path(&name, &selectors), span: before }, values),
                        whole,
                        Vec::new(),
                    );
                }
                Rule::colour => return Err(Diagnostic::error(span(&part), "an element has no colours")),
                Rule::index if let Some(until) = self.until(&before, &part, depth) => return until,
                Rule::index => {
                    selectors.push(Selector::Index);
                    indices.push(self.inner(part, depth)?);
                }
                _ if sign == "." => selectors.push(Selector::Dot(self.name(&part))),
                _ => selectors.push(Selector::Arrow(self.name(&part))),
            }
        }
        apply(Node::Reference(name, selectors), whole, indices)
    }

    /// `E[f U g]` or `A[f U g]`, if the text at `head` and `index` are one.
    fn until(&mut self, head: &Span, index: &Pair<Rule>, depth: usize) -> Option<Built> {
        let node = Node::Temporal(Some(quantifier(&self.text[head.clone()])?), Modality::Until);
        let mut left = tokens(index.clone().into_inner());
        let right =
            left.split_off(left.iter().position(|token| token.as_rule() == Rule::infix && token.as_str() == "U")? + 1);
        left.pop_back();
        let operands = [left, right].into_iter().map(|mut part| self.operation(&mut part, Level::Iff, depth + 1));
        Some(operands.collect::<Result<_, _>>().and_then(|operands| apply(node, head.start..span(index).end, operands)))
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
