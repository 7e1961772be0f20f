//! Named properties, and the temporal operators that their formulas have beside the operators of an expression.

use spelunk_ir::specification::{Kind as Logic, Modality, Operator, Paths};

use super::ast::*;
use super::expression::{Depth, Nested};
use super::lexer::Lexer;
use super::nodes::Form;
use super::parser::Parser;
use super::token::Kind;

impl<'t> Parser<'t, '_> {
    /// `invariant name: formula;`
    pub fn specification(&mut self, kind: Logic) -> Specification<'t> {
        self.bump();
        self.is_typed = true;
        let is_unnamed = self.quantifier().is_some();
        if is_unnamed || self.at(Kind::Colon) {
            self.unexpected_with("a name", format!("a property has a name: `{} name: ...;`", kind.word()));
        }
        let name = if is_unnamed { self.missing_name() } else { self.name("a name") };
        self.expect(Kind::Colon);
        self.logic = Some(kind);
        let formula = self.expr();
        self.logic = None;
        self.close(Kind::Semicolon, "the property");
        Specification { kind, name, formula }
    }

    /// Whether a `->` after `name` and its indices leads to a local. In a property it is otherwise an implication.
    pub fn owns_locals(&self, name: &str) -> bool {
        let declared = || {
            let tokens = Vec::from_iter(Lexer::new(self.text).filter(|token| token.kind != Kind::Comment));
            let pairs = tokens.windows(2).filter(|pair| pair[0].kind == Kind::Process);
            pairs.map(|pair| &self.text[pair[1].span()]).collect()
        };
        self.logic.is_none() || self.processes.get_or_init(declared).contains(name)
    }

    /// The operators that the next word stands for, as `GF` does for two, if an operand follows it.
    pub fn temporal_prefixes(&self) -> Option<Vec<Operator>> {
        self.logic?;
        let (mut operators, mut letters) = (Vec::new(), self.word().chars().peekable());
        while let Some(&first) = letters.peek() {
            let paths = Paths::of_letter(first).inspect(|_| _ = letters.next());
            let operator = Operator::Temporal(paths, Modality::of_letter(letters.next()?)?);
            operators.push(Some(operator).filter(|operator| operator.arity() == Some(1))?);
        }
        matches!(self.peek(), [Kind::Name, next] if next.starts_expression() && next != Kind::MINUS)
            .then_some(operators)
    }

    /// A word of [temporal prefixes](Self::temporal_prefixes), and a comparison or anything tighter.
    pub fn temporal(&mut self, operators: Vec<Operator>, outer: Depth) -> Nested {
        let at = self.bump().span();
        let inner = self.deeper(outer, &at)?;
        let (mut node, mut depth) = self.tighter_than(Some(Level::Until), inner)?;
        for operator in operators.into_iter().rev() {
            (node, depth) = self.compound(Form::Temporal(operator), &[(node, depth)], at.start, &at)?;
        }
        Ok((node, depth))
    }

    /// LTL's `U`, `R` or `W`, if one comes next.
    pub fn temporal_infix(&self) -> Option<Operator> {
        let letter = (self.logic? != Logic::Ctl || !self.closers.contains(&Kind::CloseBracket)).then(|| self.word())?;
        let operator = Operator::Temporal(None, Modality::of_letter(letter.parse().ok()?)?);
        (operator.arity() == Some(2)).then_some(operator)
    }

    /// The paths of the `A[f U g]` or `E[f U g]` that comes next, if one does.
    pub fn until_paths(&self) -> Option<Paths> {
        let paths = Paths::of_letter(self.logic.and(self.word().parse().ok())?)?;
        let mut depth = 0;
        let inside = self.later_tokens().take_while(|token| {
            depth += i32::from(token.kind == Kind::OpenBracket) - i32::from(token.kind == Kind::CloseBracket);
            depth > 0 && token.kind != Kind::Semicolon
        });
        let mut pairs =
            inside.scan(Kind::OpenBracket, |last, token| Some((std::mem::replace(last, token.kind), token)));
        let ends_operand = |kind| matches!(kind, Kind::Name | Kind::Number | Kind::CloseParen | Kind::CloseBracket);
        pairs.any(|(last, token)| ends_operand(last) && &self.text[token.span()] == "U").then_some(paths)
    }

    pub fn until(&mut self, paths: Paths, outer: Depth) -> Nested {
        let at = self.bump().span();
        self.open(Kind::CloseBracket)?;
        let left = self.whole(outer)?;
        if !self.eat_word("U") {
            self.unexpected("`U`");
        }
        let right = self.whole(outer)?;
        self.shut("the formula");
        self.compound(Form::Temporal(Operator::Temporal(Some(paths), Modality::Until)), &[left, right], at.start, &at)
    }
}
