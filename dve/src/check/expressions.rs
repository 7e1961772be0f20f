//! The types of expressions.
//!
//! Numbers and conditions stand for each other, as in plain DVE. The values of an enumeration or of a symmetric type
//! stand only for themselves. That rule alone keeps an expression from telling symmetric values apart.

use spelunk_ir::specification::{Kind, Operator};
use spelunk_ir::{Diagnostic, Quantifier, UnaryOp};

use super::names::Wanted;
use super::{Checker, Part, grouping};
use crate::symbols::{Builtin, FunctionId, Symbol};
use crate::syntax::ast::{Expr, ExprKind, Level, Links, Name, Operands, Span};
use crate::types::{Scalar, Sort, Type};

impl<'t> Checker<'_, 't> {
    pub fn expr(&mut self, expr: &Expr<'t>) -> Type {
        let ty = match expr.kind() {
            ExprKind::Number(_) => Type::NUMBER,
            ExprKind::Reference(reference) => self.reference(&reference),
            ExprKind::Group(inner) => self.expr(&inner),
            ExprKind::Prefix(UnaryOp::Not, operand) => self.formula(&operand),
            ExprKind::Prefix(_, operand) => self.number(&operand),
            ExprKind::Chain(first, links) => self.chain(&first, links),
            ExprKind::Conditional(operands) => self.conditional(operands),
            ExprKind::Quantified(quantifier, operands) => self.quantified(quantifier, operands),
            ExprKind::Call(name, arguments) => self.call(&name, arguments),
            ExprKind::Record(name, fields) => self.record_value(&name, fields),
            ExprKind::Temporal(operator, operands) => self.temporal(operator, operands, &expr.span),
            ExprKind::Range(_) => {
                self.error(expr.span.clone(), "expected one value, found a range");
                Type::Unknown
            }
        };
        self.flaws += usize::from(matches!(ty, Type::Unknown));
        ty
    }

    pub fn expect(&mut self, expr: &Expr<'t>, wanted: &Type) {
        let found = self.expr(expr);
        if !self.fits(&found, wanted) {
            self.mismatch(&expr.span, &found, wanted);
        }
    }

    /// As [`Self::expect`], where one value may also stand for all elements of an array.
    pub fn filling(&mut self, expr: &Expr<'t>, mut wanted: &Type) {
        let found = self.expr(expr);
        while let (Type::Array(_, element), false) = (wanted, matches!(found, Type::Array(..))) {
            wanted = element;
        }
        if !self.fits(&found, wanted) {
            self.mismatch(&expr.span, &found, wanted);
        }
    }

    pub fn number(&mut self, expr: &Expr<'t>) -> Type {
        self.expect(expr, &Type::NUMBER);
        Type::NUMBER
    }

    pub fn condition(&mut self, expr: &Expr<'t>) {
        if let Type::Temporal = self.formula(expr) {
            self.mismatch(&expr.span, &Type::Temporal, &Type::BOOL);
        }
    }

    /// A condition, or else a temporal formula.
    pub fn formula(&mut self, expr: &Expr<'t>) -> Type {
        match self.expr(expr) {
            Type::Temporal => return Type::Temporal,
            Type::Scalar(scalar) if scalar.is_optional && scalar.sort != Sort::Bool => {
                let error = Diagnostic::error(expr.span.clone(), "an optional value is no condition");
                self.refuse(error.with_help("compare it with `none`"));
            }
            found if !self.fits(&found, &Type::BOOL) => self.mismatch(&expr.span, &found, &Type::BOOL),
            _ => {}
        }
        Type::BOOL
    }

    fn formulas(&mut self, operands: impl Iterator<Item = Expr<'t>>) -> Type {
        let temporal = operands.filter(|operand| matches!(self.formula(operand), Type::Temporal)).count();
        if temporal > 0 { Type::Temporal } else { Type::BOOL }
    }

    fn chain(&mut self, first: &Expr<'t>, links: Links<'t>) -> Type {
        grouping::surprise(first, &links).into_iter().for_each(|it| self.report.add(it));
        let (level, mut rest) = (links.level(), links.map(|(_, operand)| operand));
        let ty = match level {
            Level::Implication | Level::Logic => return self.formulas([first.clone()].into_iter().chain(rest)),
            Level::Equality | Level::Order => self.comparison(first, level, &rest.next().expect("a chain has two")),
            _ => self.number(first),
        };
        rest.for_each(|operand| _ = self.number(&operand));
        ty
    }

    fn comparison(&mut self, left: &Expr<'t>, level: Level, right: &Expr<'t>) -> Type {
        let types = [self.expr(left), self.expr(right)];
        let is_enumeration = |ty: &Type| matches!(ty, Type::Scalar(Scalar { sort: Sort::Enum(_), .. }));
        if level == Level::Order && !types.iter().any(is_enumeration) {
            let unordered = types.iter().zip([left, right]).find(|(ty, _)| !self.fits(ty, &Type::NUMBER));
            unordered.into_iter().for_each(|(ty, side)| self.mismatch(&side.span, ty, &Type::NUMBER));
        } else if !self.fits(&types[1], &types[0]) && !self.fits(&types[0], &types[1]) {
            let (wanted, found, side) = match &types {
                [Type::Absent | Type::Temporal, _] => (&types[1], &types[0], left),
                _ => (&types[0], &types[1], right),
            };
            self.mismatch(&side.span, found, wanted);
        }
        Type::BOOL
    }

    fn conditional(&mut self, operands: Operands<'t>) -> Type {
        let [condition, first, second] = operands.all();
        self.condition(&condition);
        match (self.expr(&first), self.expr(&second)) {
            (Type::Scalar(scalar), Type::Absent) | (Type::Absent, Type::Scalar(scalar)) => {
                Type::Scalar(scalar.optional())
            }
            (Type::Unknown, _) | (_, Type::Unknown) => Type::Unknown,
            (then, otherwise) if !self.fits(&otherwise, &then) => {
                self.mismatch(&second.span, &otherwise, &then);
                Type::Unknown
            }
            (Type::Scalar(_), Type::Scalar(otherwise)) if otherwise.is_optional => Type::Scalar(otherwise),
            (then, _) => then,
        }
    }

    fn quantified(&mut self, quantifier: Quantifier, operands: Operands<'t>) -> Type {
        let (names, domain, body) = operands.quantified();
        self.over(&names, &domain, |it| {
            if quantifier != Quantifier::Count {
                return it.formula(&body);
            }
            it.condition(&body);
            grouping::counted_comparison(&body, &it.symbols).into_iter().for_each(|warning| it.report.add(warning));
            Type::NUMBER
        })
    }

    /// What `check` gives while `names` run over `domain`.
    pub fn over<T>(&mut self, names: &[Name<'t>], domain: &Expr<'t>, check: impl FnOnce(&mut Self) -> T) -> T {
        let ty = self.domain(domain).map_or(Type::Unknown, Type::Scalar);
        self.flaws += usize::from(matches!(ty, Type::Unknown));
        let outer = self.bound.clone();
        for name in names {
            let binder = self.symbols.binders.push(ty.clone());
            self.bind(name, binder);
        }
        let result = check(self);
        self.bound = outer;
        result
    }

    fn call(&mut self, name: &Name<'t>, arguments: Operands<'t>) -> Type {
        match self.resolve(name, Wanted::Function) {
            Some(Symbol::Function(id)) => self.application(id, name, arguments),
            Some(Symbol::Builtin(probe)) => {
                self.probed_channel(name, arguments);
                if probe == Builtin::Len { Type::NUMBER } else { Type::BOOL }
            }
            _ => Type::Unknown,
        }
    }

    fn application(&mut self, id: FunctionId, name: &Name, arguments: Operands<'t>) -> Type {
        if matches!(self.part, Part::Function(caller) if caller <= id) {
            let error = Diagnostic::error(name.span.clone(), "a function can only call those that come before it");
            self.refuse(error.with_help("calls are written out, so there is no recursion"));
        }
        let function = &self.symbols.functions[id];
        let types = Vec::from_iter(function.parameters.iter().map(|&binder| self.symbols.binders[binder].clone()));
        let result = function.result.clone();
        self.demand_count(name, types.len(), arguments.clone().count(), "argument");
        let wanted = types.iter().chain(std::iter::repeat(&Type::Unknown));
        arguments.zip(wanted).for_each(|(argument, ty)| self.expect(&argument, ty));
        result
    }

    fn record_value(&mut self, name: &Name<'t>, values: Operands<'t>) -> Type {
        let (ty, mut fields) = (self.type_named(name), Vec::new());
        match &ty {
            Type::Record(record) => {
                self.demand_count(name, record.fields.len(), values.clone().count(), "field");
                fields.extend(record.fields.iter().map(|field| &field.ty));
            }
            Type::Unknown => {}
            _ => self.error(name.span.clone(), format!("`{}` is no record", name.text)),
        }
        let wanted = fields.into_iter().chain(std::iter::repeat(&Type::Unknown));
        values.zip(wanted).for_each(|(value, ty)| self.filling(&value, ty));
        ty
    }

    pub fn demand_count(&mut self, name: &Name, wanted: usize, found: usize, noun: &str) {
        match wanted {
            _ if wanted == found => {}
            _ if self.in_doubt(name) => self.flaws += 1,
            1 => self.error(name.span.clone(), format!("`{}` has 1 {noun}, not {found}", name.text)),
            _ => {
                let plural = if noun == "index" { "indices".to_owned() } else { format!("{noun}s") };
                self.error(name.span.clone(), format!("`{}` has {wanted} {plural}, not {found}", name.text));
            }
        }
    }

    fn temporal(&mut self, operator: Operator, operands: Operands<'t>, span: &Span) -> Type {
        let ty = self.formulas(operands);
        let (Part::Property(kind), Operator::Temporal(..)) = (self.part, operator) else { return ty };
        let (problem, help) = match kind {
            _ if kind.allows(operator) => return Type::Temporal,
            Kind::Invariant | Kind::Reach => ("this property is about one state", "write it as `ltl` or `ctl`"),
            Kind::Ltl => ("this is an operator of CTL", "drop the `A` or `E`, or write it as `ctl`"),
            Kind::Ctl => {
                ("this is an operator of LTL", "say which paths are meant, as in `AG f`, `EF f` or `A[f U g]`")
            }
        };
        self.refuse(Diagnostic::error(span.clone(), problem).with_help(help));
        Type::Unknown
    }
}
