//! What stands between the tokens of expressions and types.

use spelunk_ir::specification::{Modality, Operator};

use super::layout::BREAK;
use super::page::Breaking;
use super::stream::{Gap, Stream};
use crate::syntax::ast::*;
use crate::syntax::token::Kind;

impl Stream<'_> {
    pub fn expr(&mut self, expr: &Expr) {
        match expr.kind() {
            ExprKind::Number(_) => self.token(),
            ExprKind::Reference(reference) => self.reference(&reference),
            ExprKind::Group(inner) => self.bracketed(&inner),
            ExprKind::Prefix(_, operand) => {
                let operator = self.peek();
                self.token();
                // `--` is a token of its own.
                if operator == Kind::Not || [operator, self.peek()] == [Kind::MINUS; 2] {
                    self.gap(Gap::Space);
                }
                self.expr(&operand);
            }
            ExprKind::Chain(first, links) => {
                let breaking = if links.operators().all(|op| op == Infix::Or) { Breaking::All } else { Breaking::Fill };
                self.infix(breaking, [first].into_iter().chain(links.map(|(_, operand)| operand)));
            }
            ExprKind::Conditional(operands) => self.infix(Breaking::All, operands),
            ExprKind::Quantified(_, operands) => self.quantified(operands),
            ExprKind::Call(_, arguments) => {
                self.tokens(2);
                self.list(Breaking::Fill, &Vec::from_iter(arguments), Self::expr);
            }
            ExprKind::Record(_, fields) => {
                self.words(1);
                self.braced(&Vec::from_iter(fields), true, Self::expr);
            }
            ExprKind::Range(ends) => {
                let [low, high] = ends.all();
                self.expr(&low);
                self.token();
                self.expr(&high);
            }
            ExprKind::Temporal(operator, operands) => self.temporal(expr, operator, operands),
        }
    }

    /// Operands with one token between each two.
    fn infix<'t>(&mut self, breaking: Breaking, operands: impl Iterator<Item = Expr<'t>>) {
        self.group(breaking, |it| {
            for (nth, operand) in operands.enumerate() {
                if nth > 0 {
                    it.gap(BREAK);
                    it.words(1);
                }
                it.expr(&operand);
            }
        });
    }

    fn quantified(&mut self, operands: Operands) {
        let (names, domain, body) = operands.quantified();
        self.binding(&names, &domain);
        self.words(1);
        self.expr(&body);
    }

    /// A keyword, and `i, j in Node`.
    pub fn binding(&mut self, names: &[Name], domain: &Expr) {
        self.words(1);
        self.names(names);
        self.spaced();
        self.expr(domain);
    }

    fn names(&mut self, names: &[Name]) {
        self.token();
        for _ in 1..names.len() {
            self.words(1);
            self.token();
        }
    }

    fn temporal(&mut self, whole: &Expr, operator: Operator, mut operands: Operands) {
        match operator {
            Operator::Temporal(Some(_), Modality::Until) => {
                self.tokens(2);
                self.infix(Breaking::Fill, operands);
                self.token();
            }
            _ if operator.arity() == Some(2) => self.infix(Breaking::Fill, operands),
            _ => {
                let operand = operands.next().expect("a prefix has an operand");
                // In `GF`, two operators are one token.
                self.words(usize::from(operand.span.start > whole.span.start));
                self.expr(&operand);
            }
        }
    }

    pub fn reference(&mut self, reference: &Reference) {
        self.token();
        for selector in reference.selectors.clone() {
            if let Selector::Index(index) = selector { self.bracketed(&index) } else { self.tokens(2) }
        }
    }

    /// An expression in brackets of either kind.
    fn bracketed(&mut self, inner: &Expr) {
        self.token();
        self.expr(inner);
        self.token();
    }

    pub fn sizes(&mut self, sizes: &[Expr]) {
        sizes.iter().for_each(|size| self.bracketed(size));
    }

    pub fn definition(&mut self, definition: &Definition) {
        self.words(3);
        self.ty(&definition.ty);
        self.token();
    }

    pub fn ty(&mut self, ty: &Type) {
        if matches!(ty.form, TypeForm::Symmetric(_) | TypeForm::Enum(_) | TypeForm::Record(_) | TypeForm::Optional(_)) {
            self.words(1);
        }
        match &ty.form {
            TypeForm::Machine(_) | TypeForm::Named(_) | TypeForm::Missing => self.token(),
            TypeForm::Range(range) | TypeForm::Symmetric(range) => self.expr(range),
            TypeForm::Enum(names) => self.braced(names, true, |it, _| it.token()),
            TypeForm::Record(fields) => self.braced(fields, false, Self::variables),
            TypeForm::Optional(inner) => self.ty(inner),
            TypeForm::Array(element, sizes) => {
                self.ty(element);
                self.sizes(sizes);
            }
        }
    }

    /// The parameters of a transition or a function in their brackets, if it has those.
    pub fn parameters(&mut self, groups: &[Parameters]) {
        if self.peek() == Kind::OpenParen {
            self.token();
            self.list(Breaking::Fill, groups, Self::parameter_group);
        }
    }

    pub fn parameter_group(&mut self, group: &Parameters) {
        self.names(&group.names);
        self.words(1);
        self.ty(&group.ty);
    }
}
