//! From text to a tree. Nothing here knows what a name means.

pub mod ast;
mod build;
mod expected;
mod expression;
mod scan;

use pest::Parser;
use spelunk_ir::Diagnostic;

use crate::report::Report;

#[derive(pest_derive::Parser)]
#[grammar = "syntax/dve.pest"]
struct Grammar;

/// The tree of `text`, or its first syntax error. Warnings go to `report`.
pub fn parse<'t>(text: &'t str, report: &mut Report) -> Result<ast::File<'t>, Diagnostic> {
    let code = scan::code(text, report)?;
    let pairs = Grammar::parse(Rule::file, &code).map_err(|error| expected::explain(&code, &error))?;
    build::file(text, pairs)
}

/// As [`parse`], for a text that is one expression.
pub fn parse_expression<'t>(text: &'t str, report: &mut Report) -> Result<ast::Expr<'t>, Diagnostic> {
    let code = scan::code(text, report)?;
    if code.trim_ascii().is_empty() {
        return Err(Diagnostic::error(0..text.len(), "the expression is empty"));
    }
    let pairs = Grammar::parse(Rule::question, &code).map_err(|error| {
        let mut diagnostic = expected::explain(&code, &error);
        diagnostic.message = diagnostic.message.replace("the end of the file", "the end of the expression");
        diagnostic
    })?;
    build::question(text, pairs)
}
