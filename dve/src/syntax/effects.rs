//! The statements of an effect.

use super::ast::*;
use super::lists::List;
use super::parser::Parser;
use super::token::Kind;

impl<'t> Parser<'t, '_> {
    pub fn statement(&mut self) -> Statement<'t> {
        match self.statement_keyword() {
            Some("if") => self.conditional_statement(),
            Some(_) => self.repetition(),
            None => Statement::Assign(self.assignment()),
        }
    }

    /// `if` or `for`, where that comes next and is not the name of what is assigned.
    pub fn statement_keyword(&self) -> Option<&'t str> {
        let word = self.word();
        (matches!(word, "if" | "for") && matches!(self.peek(), [_, next] if next.starts_expression())).then_some(word)
    }

    fn conditional_statement(&mut self) -> Statement<'t> {
        self.bump();
        let (condition, then) = (self.expr(), self.block());
        let otherwise = match self.eat_word("else") {
            true if self.word() == "if" => Vec::from_iter(self.nested("statements", Self::conditional_statement)),
            true => self.block(),
            false => Vec::new(),
        };
        Statement::If { condition, then, otherwise }
    }

    fn repetition(&mut self) -> Statement<'t> {
        self.bump();
        let names = self.names();
        self.expect_in();
        Statement::For { names, domain: self.domain(), body: self.block() }
    }

    fn block(&mut self) -> Vec<Statement<'t>> {
        self.is_typed = true;
        if !self.at(Kind::OpenBrace) {
            self.unexpected_with("`{`", "the statements of an `if` or a `for` stand in braces");
            self.skip_to(|kind| kind == Kind::Comma);
            return Vec::new();
        }
        let statements = |it: &mut Self| {
            it.bump();
            it.list(List::Statements, Self::inner_statement).into_iter().flatten().collect()
        };
        self.nested("statements", statements).unwrap_or_default()
    }

    fn inner_statement(&mut self) -> Option<Statement<'t>> {
        if self.peek() != [Kind::Sync, Kind::Name] {
            return Some(self.statement());
        }
        let help = "a step has one `sync`, before its `effect`; to send to several, take a step for each";
        self.unexpected_with("a statement", help);
        self.skip();
        self.skip_to(|kind| kind == Kind::Comma);
        None
    }

    fn assignment(&mut self) -> Assignment<'t> {
        let target = self.target("a variable");
        if self.word() == "==" {
            self.unexpected_with("`=`", "assign with `=`");
            self.skip();
        } else if !self.eat(Kind::Equals) {
            self.unexpected("`=`");
            if self.at(Kind::Foreign) {
                self.skip();
            }
        }
        Assignment { target, value: self.expr() }
    }
}
