//! One expression of plain DVE about a model that has already been lowered. Its names are looked up in the IR, where a local is
//! called `P->v`, so the model's source is not needed.

use std::collections::HashMap;

use spelunk_ir::{BinaryOp, Diagnostic, Expr, Meaning, Model, Role, TableId, VarId};

use crate::check::{grouping, misreadings};
use crate::report::{Report, suggestion};
use crate::syntax::ast::{ExprKind, Selector};
use crate::syntax::{self, ast};
use crate::translate::operators;

#[derive(Clone, Copy)]
enum Entity<'m> {
    Constant(i64),
    Scalar(VarId),
    Array(VarId),
    Table(TableId),
    Process(VarId, &'m [String]),
}

struct Globals<'m>(HashMap<&'m str, Entity<'m>>);

/// The meaning of `text` in the global scope of `model`, unless `report` got an error.
pub fn read(text: &str, model: &Model, report: &mut Report) -> Option<Expr> {
    let tree = syntax::parse_expression(text, report);
    if report.has_errors() {
        return None;
    }
    let mut warnings = Report::default();
    match Globals::new(model).expr(&tree, &mut warnings) {
        Ok(expr) => {
            warnings.finish().into_iter().for_each(|warning| report.add(warning));
            Some(expr)
        }
        Err(error) => {
            report.add(error);
            None
        }
    }
}

impl<'m> Globals<'m> {
    fn new(model: &'m Model) -> Self {
        let typed = model.memberships();
        let variables = model.variables.entries().filter(|&(id, _)| typed[id].is_none()).map(|(id, variable)| {
            match &variable.role {
                Role::Location(locations) => (&*variable.name, Entity::Process(id, locations)),
                _ => (&*variable.name, if variable.is_array { Entity::Array(id) } else { Entity::Scalar(id) }),
            }
        });
        let tables = model.tables.entries().map(|(id, table)| (&*table.name, Entity::Table(id)));
        let constants = model.aliases.iter().filter_map(|alias| match alias.meaning {
            Meaning::Constant(value) => Some((&*alias.name, Entity::Constant(value))),
            _ => None,
        });
        Self(variables.chain(tables).chain(constants).collect())
    }

    fn expr(&self, expr: &ast::Expr, report: &mut Report) -> Result<Expr, Diagnostic> {
        match expr.kind() {
            ExprKind::Number(value) => Ok(Expr::Const(value.into())),
            ExprKind::Group(inner) => self.expr(&inner, report),
            ExprKind::Reference(reference) => self.read(&reference, report),
            ExprKind::Prefix(op, operand) => Ok(operators::prefix(op, self.expr(&operand, report)?)),
            ExprKind::Chain(first, links) => {
                grouping::surprise(&first, &links).into_iter().for_each(|warning| report.add(warning));
                let first = self.expr(&first, report)?;
                let rest: Vec<_> = links.clone().map(|(_, it)| self.expr(&it, report)).collect::<Result<_, _>>()?;
                let mut rest = rest.into_iter();
                Ok(operators::chain(first, links, |_| rest.next().expect("there is one for each operator")))
            }
            _ => Err(not_plain(&expr.span)),
        }
    }

    fn read(&self, reference: &ast::Reference, report: &mut Report) -> Result<Expr, Diagnostic> {
        let (head, selectors) = (&reference.name, Vec::from_iter(reference.selectors.clone()));
        let (whole, name, rest) = match &selectors[..] {
            [Selector::Dot(location)] => return self.location(head, location),
            [Selector::Arrow(local), rest @ ..] => (format!("{}->{}", head.text, local.text), local, rest),
            rest => (head.text.to_owned(), head, rest),
        };
        let (span, index) = match rest {
            [] => (reference.path_span(), None),
            [Selector::Index(index)] => (reference.path_span(), Some(self.expr(index, report)?)),
            _ => return Err(not_plain(&reference.span)),
        };
        // As in a model, an array without an index is its first element.
        let mut element = |index: Option<Expr>| {
            if index.is_none() {
                report.add(misreadings::bare_array(name));
            }
            Box::new(index.unwrap_or(Expr::Const(0)))
        };
        match self.0.get(&*whole) {
            None => Err(unknown(span, format!("unknown variable `{whole}`"), &whole, self.0.keys().copied())),
            Some(Entity::Process(..)) => {
                Err(Diagnostic::error(span, format!("`{whole}` is a process, not a variable")))
            }
            Some(&Entity::Array(array)) => Ok(Expr::Element(array, element(index))),
            Some(&Entity::Table(table)) => Ok(Expr::Lookup(table, element(index))),
            Some(_) if index.is_some() => Err(Diagnostic::error(span, format!("`{whole}` is not an array"))),
            Some(&Entity::Scalar(scalar)) => Ok(Expr::Var(scalar)),
            Some(&Entity::Constant(value)) => Ok(Expr::Const(value)),
        }
    }

    fn location(&self, process: &ast::Name, name: &ast::Name) -> Result<Expr, Diagnostic> {
        let Some(&Entity::Process(variable, locations)) = self.0.get(process.text) else {
            let processes = self.0.iter().filter(|(_, it)| matches!(it, Entity::Process(..))).map(|(&name, _)| name);
            return Err(unknown(
                process.span.clone(),
                format!("unknown process `{}`", process.text),
                process.text,
                processes,
            ));
        };
        let number = locations.iter().position(|location| location == name.text).ok_or_else(|| {
            let message = format!("process `{}` has no location `{}`", process.text, name.text);
            unknown(name.span.clone(), message, name.text, locations.iter().map(String::as_str))
        })?;
        Ok(Expr::with_constant(BinaryOp::Eq, variable, number as i64))
    }
}

fn not_plain(span: &ast::Span) -> Diagnostic {
    Diagnostic::error(span.clone(), "expected an expression of plain DVE")
}

fn unknown<'c>(span: ast::Span, message: String, name: &str, candidates: impl Iterator<Item = &'c str>) -> Diagnostic {
    let mut error = Diagnostic::error(span, message);
    error.help = suggestion(name, candidates);
    error
}
