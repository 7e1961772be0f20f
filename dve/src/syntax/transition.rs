//! Transitions. Their clauses are read in any order, and a wrong one is reported.

use spelunk_ir::{Diagnostic, Strength};

use super::advice;
use super::ast::*;
use super::lists::List;
use super::parser::Parser;
use super::token::Kind;

const CLAUSE: &str = "`guard`, `sync`, `effect` or `}`";

impl<'t> Parser<'t, '_> {
    pub fn transition(&mut self) -> Transition<'t> {
        let start = self.token.start;
        let (fairness, (name, parameters)) = (self.fairness(), self.heading());
        if name.is_some() && self.at(Kind::OpenBrace) {
            self.unexpected_with("a location", advice::TRANSITION);
        }
        let from = (!self.at(Kind::Arrow)).then(|| self.name("a transition"));
        self.arrow();
        let to = self.name("a location");
        let mut transition = Transition {
            fairness,
            name,
            parameters,
            from,
            to,
            guard: None,
            sync: None,
            effect: Vec::new(),
            span: start..start,
        };
        if matches!(self.token.kind, Kind::Comma | Kind::Semicolon) {
            self.missing("{}", "the location");
        } else {
            self.open_brace();
            self.clauses(&mut transition);
        }
        transition.span.end = self.previous.end.max(start);
        transition
    }

    /// `fair` or `strong fair`, if that comes next. Either word may also be a location or the transition's name.
    fn fairness(&mut self) -> Option<Strength> {
        let word = self.word();
        if !matches!(word, "fair" | "strong" | "weak") || self.peek() != [Kind::Name; 2] {
            return None;
        }
        self.is_typed = true;
        if word == "weak" {
            self.unexpected_with("`fair`", "`fair` alone is weak fairness");
        }
        self.bump();
        if word != "fair" && !self.eat_word("fair") {
            self.unexpected_with("`fair`", "write `strong fair`");
        }
        Some(if word == "strong" { Strength::Strong } else { Strength::Weak })
    }

    /// `Name(parameters):`, if that comes next.
    fn heading(&mut self) -> (Option<Name<'t>>, Vec<Parameters<'t>>) {
        if !matches!(self.peek(), [Kind::Name, Kind::Colon | Kind::OpenParen]) {
            return (None, Vec::new());
        }
        self.is_typed = true;
        let name = self.name("a name");
        let parameters = if self.at(Kind::OpenParen) { self.parameters() } else { Vec::new() };
        self.expect(Kind::Colon);
        (Some(name), parameters)
    }

    fn arrow(&mut self) {
        if self.eat(Kind::Arrow) {
            return;
        }
        if self.word() == "=>" && self.peek() == [Kind::Foreign, Kind::OpenBrace] {
            self.unexpected_with("`->`", "probabilistic transitions are not supported");
        } else {
            self.unexpected_with("`->`", advice::TRANSITION);
        }
        self.skip_to(|kind| matches!(kind, Kind::Name | Kind::Comma) || kind == Kind::Arrow);
        self.eat(Kind::Arrow);
    }

    fn clauses(&mut self, transition: &mut Transition<'t>) {
        let mut last = None;
        while !self.eat(Kind::CloseBrace) {
            let clause = match self.token.kind {
                keyword if Kind::CLAUSES.contains(&keyword) => {
                    self.demand_clause_order(last);
                    self.bump().kind
                }
                _ if self.past_transition() => return self.missing("}", "the transition"),
                _ => match self.mend_clause() {
                    Some(keyword) => keyword,
                    None => continue,
                },
            };
            last = Some(clause);
            match clause {
                Kind::Guard => {
                    transition.guard = Some(self.expr());
                    self.close(Kind::Semicolon, "the guard");
                }
                Kind::Sync => transition.sync = Some(self.sync()),
                _ => transition.effect.extend(self.list(List::Assignments, Self::statement)),
            }
        }
    }

    fn demand_clause_order(&mut self, last: Option<Kind>) {
        let (kind, span) = (self.token.kind, self.token.span());
        let rank = |keyword| Kind::CLAUSES.iter().position(|&it| it == keyword);
        let Some(last) = last.filter(|&last| rank(last) >= rank(kind)) else { return };
        let help = match kind {
            _ if last != kind => "the order is: `guard`, `sync`, `effect`",
            Kind::Guard => "join the conditions with `and`",
            Kind::Sync => "use two transitions, with a location between them",
            _ => "write one `effect`, with `,` between its assignments",
        };
        let message = if last == kind {
            format!("this transition already has its `{}`", kind.spelling())
        } else {
            format!("`{}` must come before `{}`", kind.spelling(), last.spelling())
        };
        self.error(Diagnostic::error(span, message).with_help(help));
    }

    /// Whether the next tokens belong after the `}` of a transition.
    fn past_transition(&self) -> bool {
        use Kind::*;
        match self.peek() {
            [Comma, _, _, _]
            | [Name, Arrow, Name, OpenBrace]
            | [Arrow, Name, OpenBrace, _]
            | [Name, Colon, Name, Arrow] => true,
            [Semicolon, CloseBrace, next, _] => !matches!(next, Comma | Semicolon),
            [next, ..] => next.is_anchor(),
        }
    }

    /// Reports what starts no clause. Returns the keyword that is misspelt or missing there, if any.
    fn mend_clause(&mut self) -> Option<Kind> {
        use Kind::*;
        let next = self.peek();
        if matches!(next, [Name, second] if second.starts_expression()) && self.mend_keyword(Kind::CLAUSES, CLAUSE) {
            return Some(self.bump().kind);
        }
        let keyword = match next {
            [Name, Equals] => Effect,
            [Name, Bang | Query] => Sync,
            [Name, Infix(_) | Dot | Arrow] | [Not | OpenParen, _] => Guard,
            _ => {
                self.unexpected(CLAUSE);
                self.skip();
                if self.previous.kind != Semicolon {
                    self.skip_to(|_| false);
                    self.eat(Semicolon);
                }
                return None;
            }
        };
        self.unexpected_with(CLAUSE, format!("add `{}` before it", keyword.spelling()));
        Some(keyword)
    }

    fn sync(&mut self) -> Sync<'t> {
        let errors = self.errors;
        let (channel, indices) = (self.name("a channel"), self.sizes());
        let message = if self.eat(Kind::Query) {
            Message::Receive(self.message(List::Targets, |it| it.target("a variable to receive into")))
        } else {
            if !self.eat(Kind::Bang) {
                self.unexpected_with("`!` or `?`", format!("`{0}!` sends, and `{0}?` receives", channel.text));
            }
            Message::Send(self.message(List::Values, Self::expr))
        };
        if self.at(Kind::Comma) && matches!(self.peek(), [_, next] if next.starts_expression()) {
            self.unexpected_with("`;` after the message", "several values stand in braces: `c!{a, b}`");
        }
        self.close(Kind::Semicolon, "the message");
        if self.errors > errors {
            self.doubtful.insert(channel.text);
        }
        Sync { channel, indices, message }
    }

    fn message<T>(&mut self, list: List, mut member: impl FnMut(&mut Self) -> T) -> Vec<T> {
        if self.eat(Kind::OpenBrace) {
            self.list(list, member)
        } else if self.token.kind.starts_expression() || self.at_reserved_name() {
            vec![member(self)]
        } else {
            Vec::new()
        }
    }
}
