//! The types of buffers, each as the text of a condition on a token.

use spelunk_ir::Diagnostic;

use super::build::{Builder, Meaning};
use super::syntax::{Parser, Tokens, inside};
use crate::python::lexer::{self, Token};
use crate::python::{Class, Value};

/// Types that name each other can double in length with each line.
const MOST_BYTES: usize = 1 << 20;
const MOST_DEPTH: usize = 30;

type Condition = Result<String, Diagnostic>;

impl<'a> Builder<'a> {
    /// That the value of the expression `subject` is of the type `tokens`, which come after `before`.
    pub(super) fn condition(&self, tokens: Tokens<'a>, before: &Token<'_>, subject: &str, depth: usize) -> Condition {
        let mut parser = Parser::new(tokens, before);
        if depth > MOST_DEPTH {
            return Err(Diagnostic::error(before.span(), format!("types may nest at most {MOST_DEPTH} deep")));
        }
        let mut text = self.product(&mut parser, subject, depth)?;
        while let Some((_, word)) = [("|", "or"), ("&", "and")].into_iter().find(|(sign, _)| parser.eat(sign)) {
            text += &format!(" {word} {}", self.product(&mut parser, subject, depth)?);
        }
        if text.len() > MOST_BYTES {
            return Err(Diagnostic::error(before.span(), "this type is too large"));
        }
        parser.finish("`|`, `&` or `*`", format!("({text})"))
    }

    fn product(&self, parser: &mut Parser<'a>, subject: &str, depth: usize) -> Condition {
        let ends = |&position: &usize| matches!(parser.tokens[position].text, "|" | "&");
        let own = lexer::outermost(parser.tokens).take_while(|position| !ends(position));
        let length = 1 + own.filter(|&position| parser.tokens[position].text == "*").count();
        if length == 1 {
            return self.simple(parser, subject, depth);
        }
        let mut text = format!("(isinstance({subject}, tuple) and len({subject}) == {length}");
        for nth in 0..length {
            if nth > 0 && !parser.eat("*") {
                return Err(parser.expected("`*`"));
            }
            text += &format!(" and {}", self.simple(parser, &format!("{subject}[{nth}]"), depth)?);
        }
        Ok(text + ")")
    }

    fn simple(&self, parser: &mut Parser<'a>, subject: &str, depth: usize) -> Condition {
        if parser.peek() == "(" {
            let brackets = parser.brackets()?;
            return self.condition(inside(brackets), &brackets[0], subject, depth + 1);
        }
        let name = parser.name().map_err(|_| parser.expected("a type"))?;
        if parser.peek() == "(" {
            return self.container(name, parser.brackets()?, subject, depth + 1);
        }
        let class = name.text;
        match self.meaning(class) {
            Some(Meaning::Type(tokens)) => self.condition(tokens, name, subject, depth + 1),
            Some(Meaning::Value(Value::Foreign(_))) => {
                Ok(format!("(isinstance({subject}, {class}) if isinstance({class}, type) else {class}({subject}))"))
            }
            Some(Meaning::Value(Value::Class(_))) => Ok(format!("isinstance({subject}, {class})")),
            None if Class::named(class).is_some() => Ok(format!("isinstance({subject}, {class})")),
            _ => Err(Diagnostic::error(name.span(), format!("`{class}` is no type"))
                .with_help("there are `int`, `bool`, `str`, `BlackToken`, `object`, `enum(...)` and `tuple(...)`")),
        }
    }

    fn container(&self, name: &Token<'_>, brackets: Tokens<'a>, subject: &str, depth: usize) -> Condition {
        let item = format!("_item{depth}");
        let each = |tokens, item: &str| self.condition(tokens, &brackets[0], item, depth);
        let of_items = match (name.text, &lexer::split_at_commas(inside(brackets))[..]) {
            ("enum", [_, ..]) => {
                let values = self.source(inside(brackets));
                self.code(inside(brackets)).check(&[], self.machine.interpreter.is_some())?;
                return Ok(format!("({subject} in [{values}\n])"));
            }
            ("tuple" | "list" | "set", [ty]) => each(ty, &item)?,
            ("dict", [keys, values]) => {
                format!("{} and {}", each(keys, &item)?, each(values, &format!("{subject}[{item}]"))?)
            }
            _ => {
                let error = Diagnostic::error(name.span(), format!("`{}` with these arguments is no type", name.text));
                return Err(error
                    .with_help("there are `enum(1, 2)`, `tuple(int)`, `list(int)`, `set(int)` and `dict(str, int)`"));
            }
        };
        let class = if name.text == "set" { "(set, frozenset)" } else { name.text };
        Ok(format!("(isinstance({subject}, {class}) and all({of_items} for {item} in {subject}))"))
    }
}
