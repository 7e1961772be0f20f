//! From pest's pairs to declarations and processes. The `expect`s here restate the grammar.

use spelunk_ir::{Diagnostic, Id, IntType};

use super::Rule;
use super::ast::*;

pub type Pair<'c> = pest::iterators::Pair<'c, Rule>;
pub type Pairs<'c> = pest::iterators::Pairs<'c, Rule>;
pub type Built<T> = Result<T, Diagnostic>;

/// DiVinE ignores the rest of a longer name.
const SIGNIFICANT_CHARACTERS: usize = 63;

/// Numbers the names as it meets them.
pub struct Builder<'t> {
    text: &'t str,
    names: usize,
}

pub fn file<'t>(text: &'t str, pairs: Pairs) -> Built<File<'t>> {
    let mut builder = Builder { text, names: 0 };
    let mut items = Vec::new();
    for pair in pairs {
        items.push(match pair.as_rule() {
            Rule::variables => Item::Variables(builder.variables(pair)?),
            Rule::channels => Item::Channels(builder.channels(pair)?),
            Rule::process => Item::Process(builder.process(pair)?),
            _ => return Ok(File { text, items, system: builder.system(pair), names: builder.names }),
        });
    }
    unreachable!("a file ends with its system line")
}

pub fn question<'t>(text: &'t str, mut pairs: Pairs) -> Built<Expr<'t>> {
    Builder { text, names: 0 }.expr(pairs.next().expect("a question is an expression"))
}

pub fn span(pair: &Pair) -> Span {
    let span = pair.as_span();
    span.start()..span.end()
}

/// The children of `pair` that match `rule`.
fn children<'c>(pair: &Pair<'c>, rule: Rule) -> impl Iterator<Item = Pair<'c>> + use<'c> {
    pair.clone().into_inner().filter(move |child| child.as_rule() == rule)
}

fn child<'c>(pair: &Pair<'c>, rule: Rule) -> Option<Pair<'c>> {
    children(pair, rule).next()
}

fn types(pair: &Pair) -> impl Iterator<Item = IntType> {
    pair.clone().into_inner().filter_map(|child| match child.as_rule() {
        Rule::kw_byte => Some(IntType::U8),
        Rule::kw_int => Some(IntType::I16),
        _ => None,
    })
}

impl<'t> Builder<'t> {
    pub fn name(&mut self, pair: &Pair) -> Name<'t> {
        let span = span(pair);
        let text = &self.text[span.start..span.end.min(span.start + SIGNIFICANT_CHARACTERS)];
        self.names += 1;
        Name { id: NameId::new(self.names - 1), text, span }
    }

    fn name_in(&mut self, pair: &Pair) -> Name<'t> {
        self.name(&child(pair, Rule::name).expect("the rule has a name"))
    }

    /// The names in every child that matches `rule`.
    fn names_under(&mut self, pair: &Pair, rule: Rule) -> Vec<Name<'t>> {
        children(pair, rule).flat_map(|list| children(&list, Rule::name)).map(|name| self.name(&name)).collect()
    }

    fn exprs_in(&mut self, pair: &Pair) -> Built<Vec<Expr<'t>>> {
        children(pair, Rule::expr).map(|expr| self.expr(expr)).collect()
    }

    fn size_in(&mut self, pair: &Pair) -> Built<Option<Expr<'t>>> {
        child(pair, Rule::size).and_then(|size| child(&size, Rule::expr)).map(|expr| self.expr(expr)).transpose()
    }

    fn system(&mut self, pair: Pair) -> System<'t> {
        System {
            synchronous: child(&pair, Rule::kw_sync).is_some(),
            property: child(&pair, Rule::name).map(|name| self.name(&name)),
            span: span(&pair),
        }
    }

    fn variables(&mut self, pair: Pair) -> Built<Variables<'t>> {
        Ok(Variables {
            constant: child(&pair, Rule::kw_const).is_some(),
            ty: types(&pair).next().expect("variables have a type"),
            variables: children(&pair, Rule::variable).map(|it| self.variable(it)).collect::<Built<_>>()?,
        })
    }

    fn variable(&mut self, pair: Pair) -> Built<Variable<'t>> {
        let (name, size) = (self.name_in(&pair), self.size_in(&pair)?);
        let initialiser = match child(&pair, Rule::list) {
            Some(list) => Some(Initialiser::List(self.exprs_in(&list)?, span(&list))),
            None => self.exprs_in(&pair)?.pop().map(Initialiser::Value),
        };
        Ok(Variable { name, size, initialiser })
    }

    fn channels(&mut self, pair: Pair) -> Built<Channels<'t>> {
        let channel = |it| Ok(Channel { name: self.name_in(&it), capacity: self.size_in(&it)? });
        Ok(Channels {
            types: child(&pair, Rule::types).map_or_else(Vec::new, |list| types(&list).collect()),
            channels: children(&pair, Rule::channel).map(channel).collect::<Built<_>>()?,
        })
    }

    fn process(&mut self, pair: Pair) -> Built<Process<'t>> {
        Ok(Process {
            name: self.name_in(&pair),
            locals: children(&pair, Rule::variables).map(|it| self.variables(it)).collect::<Built<_>>()?,
            locations: self.names_under(&pair, Rule::locations),
            initial: self.names_under(&pair, Rule::initial).pop().expect("a process has an initial location"),
            committed: self.names_under(&pair, Rule::committed),
            accepting: self.names_under(&pair, Rule::accepting),
            assertions: children(&pair, Rule::assertion).map(|it| self.assertion(it)).collect::<Built<_>>()?,
            transitions: children(&pair, Rule::transition).map(|it| self.transition(it)).collect::<Built<_>>()?,
        })
    }

    fn assertion(&mut self, pair: Pair) -> Built<Assertion<'t>> {
        let location = self.name_in(&pair);
        Ok(Assertion { location, condition: self.exprs_in(&pair)?.pop().expect("an assertion has a condition") })
    }

    fn transition(&mut self, pair: Pair) -> Built<Transition<'t>> {
        let span = span(&pair);
        let mut parts = pair.into_inner();
        let from = parts.next().filter(|first| first.as_rule() == Rule::name).map(|name| self.name(&name));
        let to = self.name(&next(&mut parts, Rule::name));
        let mut transition = Transition { from, to, guard: None, sync: None, effect: Vec::new(), span };
        while let Some(part) = parts.next() {
            match part.as_rule() {
                Rule::kw_guard => transition.guard = Some(self.expr(next(&mut parts, Rule::expr))?),
                Rule::kw_sync => transition.sync = Some(self.sync(&mut parts)?),
                Rule::place => transition
                    .effect
                    .push(Assignment { target: self.place(part)?, value: self.expr(next(&mut parts, Rule::expr))? }),
                _ => {}
            }
        }
        Ok(transition)
    }

    fn sync(&mut self, parts: &mut Pairs) -> Built<Sync<'t>> {
        let channel = self.name(&next(parts, Rule::name));
        let pair = parts.next().expect("a send or a receive follows the channel");
        let message = match pair.as_rule() {
            Rule::send => Message::Send(self.exprs_in(&pair)?),
            _ => Message::Receive(children(&pair, Rule::place).map(|it| self.place(it)).collect::<Built<_>>()?),
        };
        Ok(Sync { channel, message })
    }
}

/// Skips to the next pair that matches `rule`.
fn next<'c>(pairs: &mut Pairs<'c>, rule: Rule) -> Pair<'c> {
    pairs.find(|pair| pair.as_rule() == rule).expect("the grammar requires this part")
}
