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
