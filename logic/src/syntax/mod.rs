//! From text to a tree, and back.

mod build;
mod expected;
mod print;
mod scan;
pub mod tree;

use pest::Parser;
use spelunk_ir::Diagnostic;

pub use self::print::{quote, spell};
pub use self::scan::{Usage, Words, check_length, is_letter, string_length, unquote};
use self::tree::Tree;

#[derive(pest_derive::Parser)]
#[grammar = "syntax/formula.pest"]
struct Grammar;

/// The tree of `text` and the warnings about it, or its first syntax error.
pub fn parse(text: &str, words: Words, usage: &dyn Fn(&str) -> Usage) -> Result<(Tree, Vec<Diagnostic>), Diagnostic> {
    let code = scan::code(text, words, usage)?;
    let pairs = Grammar::parse(Rule::formula, &code).map_err(|error| expected::explain(text, &error))?;
    build::formula(text, pairs)
}
