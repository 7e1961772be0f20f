//! From text to a tree, by recursive descent. Nothing here knows what a name means.
//!
//! Every text has a tree. Where a token is plainly missing or misspelt, the parser says so and goes on as if it were
//! right. Otherwise it skips to the next `,`, `;` or keyword. What it then lacks is a [missing](ast::Name::is_missing)
//! name, and what it skipped is [doubtful](ast::File::doubtful), so that one mistake gets one message.

mod advice;
pub mod ast;
mod effects;
mod expression;
mod items;
pub mod lexer;
mod lists;
mod nodes;
mod parser;
mod process;
mod temporal;
pub mod token;
mod transition;
mod types;

use spelunk_ir::Diagnostic;

use self::parser::Parser;
use self::token::Kind;
use crate::limits;
use crate::report::Report;

/// The tree of `text`. It is whole unless `report` got an error.
pub fn parse<'t>(text: &'t str, report: &mut Report) -> ast::File<'t> {
    start(text, "the end of the file", report).file()
}

/// As [`parse`], for a text that is one expression.
pub fn parse_expression<'t>(text: &'t str, report: &mut Report) -> ast::Expr<'t> {
    let mut parser = start(text, "the end of the expression", report);
    if parser.at(Kind::End) {
        parser.error(Diagnostic::error(0..text.len(), "the expression is empty"));
    }
    let expr = parser.expr();
    if !parser.at(Kind::End) {
        parser.unexpected("an operator or the end of the expression");
    }
    expr
}

fn start<'t, 'r>(text: &'t str, end: &'static str, report: &'r mut Report) -> Parser<'t, 'r> {
    if text.len() <= limits::FILE_BYTES {
        return Parser::new(text, end, report);
    }
    let mut parser = Parser::new("", end, report);
    let message = format!("the file is larger than the limit of {} MiB", limits::FILE_BYTES >> 20);
    parser.error(Diagnostic::error(0..0, message));
    parser
}
