//! Named properties. A part of a formula without temporal operators becomes one condition on a state.

use spelunk_ir::specification::{Formula, Operator, Specification};
use spelunk_ir::{Expr, Quantifier, UnaryOp};

use super::Lowerer;
use crate::syntax::ast::{self, ExprKind, Infix, Links, Operands};

impl Lowerer<'_> {
    pub(super) fn specification(
        &mut self,
        ast::Specification { kind, name, formula }: &ast::Specification,
    ) -> Specification {
        self.translator.enter(None, 0);
        let (line, text) = (self.lines.cite(name.span.start), self.lines.excerpt(formula.span.clone()));
        Specification { name: name.text.to_owned(), line, kind: *kind, text, formula: self.formula(formula, "") }
    }

    /// `values` says what the variables of the quantifiers around `expr` are.
    fn formula(&mut self, expr: &ast::Expr, values: &str) -> Formula {
        if !is_temporal(expr) {
            let text = self.lines.excerpt(expr.span.clone());
            self.translator.spend((text.len() + values.len()).div_ceil(8), &expr.span);
            return Formula::State(text + values, self.translator.number(expr));
        }
        match expr.kind() {
            ExprKind::Group(inner) => self.formula(&inner, values),
            ExprKind::Prefix(UnaryOp::Not, operand) => {
                Formula::Apply(Operator::Not, vec![self.formula(&operand, values)])
            }
            ExprKind::Temporal(operator, operands) => {
                Formula::Apply(operator, operands.map(|operand| self.formula(&operand, values)).collect())
            }
            ExprKind::Chain(first, links) => self.connected(&first, links, values),
            ExprKind::Quantified(quantifier, operands) => self.instances(quantifier, operands, values),
            _ => unreachable!("checking lets no temporal operator stand here"),
        }
    }

    fn connected(&mut self, first: &ast::Expr, links: Links, values: &str) -> Formula {
        let first = self.formula(first, values);
        links.fold(first, |left, (op, right)| {
            let operator = match op {
                Infix::And => Operator::And,
                Infix::Or => Operator::Or,
                _ => Operator::Implies,
            };
            let mut operands = match left {
                Formula::Apply(same, operands) if same == operator && operator.arity().is_none() => operands,
                left => vec![left],
            };
            operands.push(self.formula(&right, values));
            Formula::Apply(operator, operands)
        })
    }

    fn instances(&mut self, quantifier: Quantifier, operands: Operands, values: &str) -> Formula {
        let (names, _, body) = operands.quantified();
        let (rounds, mut instances) = (self.translator.rounds(&names), Vec::new());
        for round in rounds.numbers() {
            if self.translator.begin(&rounds, round) {
                let own = names.iter().zip(self.symbols.spell_combination(&rounds.domains, round));
                let values =
                    own.fold(values.to_owned(), |values, (name, value)| format!("{values}, {} = {value}", name.text));
                instances.push(self.formula(&body, &values));
            }
        }
        self.translator.end(&rounds);
        let is_universal = quantifier == Quantifier::Forall;
        if instances.is_empty() {
            return Formula::State(is_universal.to_string(), Expr::Const(is_universal.into()));
        }
        Formula::Apply(if is_universal { Operator::And } else { Operator::Or }, instances)
    }
}

fn is_temporal(expr: &ast::Expr) -> bool {
    let mut found = false;
    expr.walk(|part| found |= matches!(part, ExprKind::Temporal(Operator::Temporal(..), _)));
    found
}
