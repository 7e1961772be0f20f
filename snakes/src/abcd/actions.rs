//! From actions to transitions.

use spelunk_ir::Diagnostic;

use super::build::{Builder, Meaning};
use super::syntax::{Access, Action, Direction, Tokens, inside};
use crate::net::{Input, Output, Term, Transition, TransitionId};
use crate::python::lexer::{self, Kind, Token};

impl<'a> Builder<'a> {
    pub(super) fn action(&mut self, action: &Action<'a>) -> Result<TransitionId, Diagnostic> {
        let (span, line) = (lexer::span(action.whole), action.whole[0].line);
        let guard = action.guard.map(|guard| self.code(guard));
        let mut transition = Transition { name: self.spelling(action.whole), line, guard, ..Transition::default() };
        action.accesses.iter().try_for_each(|access| self.access(access, &mut transition))?;
        let variables = transition.variables();
        transition.expressions().try_for_each(|code| code.check(&variables, self.machine.interpreter.is_some()))?;
        if let Some(flaw) = transition.flaw() {
            return Err(Diagnostic::error(span, format!("this action has no meaning: {flaw}")));
        }
        if let Some(reason) = transition.idleness() {
            self.warn(Diagnostic::warning(span.clone(), format!("this action never happens: {reason}")));
        }
        self.add_transition(transition, span)
    }

    fn access(&mut self, access: &Access<'a>, transition: &mut Transition) -> Result<(), Diagnostic> {
        let (place, operand) = (self.place(access.buffer)?, access.operand);
        let Transition { inputs, outputs, .. } = transition;
        match (access.direction, inside(operand)) {
            (Direction::Take, _) => inputs.push((place, Input::Take(self.pattern(operand)?, 1))),
            (Direction::Test, _) => inputs.push((place, Input::Test(vec![self.pattern(operand)?]))),
            (Direction::Give, _) => outputs.push((place, Output::Give(self.term(operand), 1))),
            (Direction::Fill, _) => outputs.push((place, Output::Fill(self.code(operand)))),
            (Direction::Flush, [name]) if self.is_variable(name) => {
                inputs.push((place, Input::Flush { variable: name.text.into(), keeps: false }))
            }
            (Direction::Flush, _) => return Err(Diagnostic::error(lexer::span(operand), "a flush takes one variable")),
            (Direction::Swap, both) => {
                let equals = lexer::outermost(both).find(|&position| both[position].text == "=");
                let Some(equals) = equals.filter(|equals| (1..both.len() - 1).contains(equals)) else {
                    return Err(Diagnostic::error(lexer::span(operand), "a swap takes `pattern=expression`"));
                };
                inputs.push((place, Input::Take(self.pattern(&both[..equals])?, 1)));
                outputs.push((place, Output::Give(self.term(&both[equals + 1..]), 1)));
            }
        }
        Ok(())
    }

    fn is_variable(&self, token: &Token<'_>) -> bool {
        let is_constant = matches!(token.text, "True" | "False" | "None" | "dot");
        token.kind == Kind::Word && !is_constant && !matches!(self.meaning(token.text), Some(Meaning::Value(_)))
    }

    fn term(&self, tokens: Tokens<'a>) -> Term {
        let pieces = lexer::split_at_commas(tokens);
        let is_tuple = pieces.len() > 1 || tokens.last().is_some_and(|last| last.text == ",");
        let has_loop = lexer::outermost(tokens).any(|position| matches!(tokens[position].text, "for" | "lambda"));
        match tokens {
            _ if has_loop || pieces.iter().any(|piece| piece.is_empty()) => Term::Expression(self.code(tokens)),
            _ if is_tuple => Term::Tuple(pieces.into_iter().map(|piece| self.term(piece)).collect()),
            [Token { text: "(", reach, .. }, _, _, ..] if reach + 1 == tokens.len() => {
                match self.term(inside(tokens)) {
                    // A generator needs its brackets.
                    Term::Expression(_) => Term::Expression(self.code(tokens)),
                    term => term,
                }
            }
            [name] if self.is_variable(name) => Term::Variable(name.text.into()),
            _ => Term::Expression(self.code(tokens)),
        }
    }

    fn pattern(&mut self, tokens: Tokens<'a>) -> Result<Term, Diagnostic> {
        let term = self.term(tokens);
        self.fold(term)
    }

    /// In a pattern, an expression has to be constant.
    fn fold(&mut self, term: Term) -> Result<Term, Diagnostic> {
        Ok(match term {
            Term::Tuple(terms) => Term::Tuple(terms.into_iter().map(|term| self.fold(term)).collect::<Result<_, _>>()?),
            Term::Expression(code) => Term::Value(self.token(&code).map_err(|error| {
                error.with_help(
                    "a pattern is made of constants, variables and tuples; take a variable, and test it after `if`",
                )
            })?),
            other => other,
        })
    }
}
