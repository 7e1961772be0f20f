//! One expression about a model that has already been lowered. Its names are looked up in the IR, where a local is
//! called `P->v`, so the model's source is not needed.

use std::collections::HashMap;

use spelunk_ir::{BinaryOp, Diagnostic, Expr, Meaning, Model, Role, TableId, VarId};

use crate::check::{grouping, misreadings};
use crate::report::{Report, suggestion};
use crate::syntax::{self, ast};
use crate::translate::translate;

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
    warn_of_groupings(&tree, report);
    let (globals, mut failure) = (Globals::new(model), None);
    let expr = translate(&tree, &mut |reference, index| {
        let value =
            failure.is_none().then(|| globals.read(reference, index, report).map_err(|error| failure = Some(error)));
        value.and_then(Result::ok).unwrap_or(Expr::Const(0))
    });
    failure.map(|error| report.add(error)).is_none().then_some(expr)
}

fn warn_of_groupings(expr: &ast::Expr, report: &mut Report) {
    expr.walk(|part| {
        if let ast::ExprKind::Chain(first, links) = part {
            grouping::surprise(first, links).into_iter().for_each(|warning| report.add(warning));
        }
    });
}

impl<'m> Globals<'m> {
    fn new(model: &'m Model) -> Self {
        let variables = model.variables.entries().map(|(id, variable)| match &variable.role {
            Role::Location(locations) => (&*variable.name, Entity::Process(id, locations)),
            _ => (&*variable.name, if variable.is_array { Entity::Array(id) } else { Entity::Scalar(id) }),
        });
        let tables = model.tables.entries().map(|(id, table)| (&*table.name, Entity::Table(id)));
        let constants = model.aliases.iter().filter_map(|alias| match alias.meaning {
            Meaning::Constant(value) => Some((&*alias.name, Entity::Constant(value))),
            _ => None,
        });
        Self(variables.chain(tables).chain(constants).collect())
    }

    fn read(&self, reference: &ast::Reference, index: Option<Expr>, report: &mut Report) -> Result<Expr, Diagnostic> {
        let ast::Reference { path, name, .. } = reference;
        let (whole, span) = match path {
            ast::Path::LocationOf(process) => return self.location(process, name),
            ast::Path::LocalOf(process) => {
                (format!("{}->{}", process.text, name.text), process.span.start..name.span.end)
            }
            ast::Path::InScope => (name.text.to_owned(), name.span.clone()),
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

fn unknown<'c>(span: ast::Span, message: String, name: &str, candidates: impl Iterator<Item = &'c str>) -> Diagnostic {
    let mut error = Diagnostic::error(span, message);
    error.help = suggestion(name, candidates);
    error
}
