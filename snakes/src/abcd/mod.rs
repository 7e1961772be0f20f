//! ABCD, the algebra of processes and buffers of SNAKES (Pommereau, 2010).

mod actions;
mod build;
mod control;
mod syntax;
mod types;

use std::sync::Arc;

use spelunk_ir::Diagnostic;

use crate::Reading;
use crate::python::{Interpreter, lexer};

/// Whether a text that starts like this is ABCD. Tina's nets may begin with `net` too, but have no brackets after the name.
pub fn recognises(start: &str) -> bool {
    let lines = start.split(['\n', '\r']).map(|line| line.split('#').next().unwrap_or_default().trim());
    lines.filter_map(|line| line.split_once(char::is_whitespace)).any(|(word, rest)| {
        let after_name = rest.trim_start().trim_start_matches(lexer::is_word_part).trim_start();
        match word {
            "buffer" => after_name.starts_with(':'),
            "net" => after_name.starts_with('(') && after_name.contains("):") | after_name.contains(") :"),
            _ => false,
        }
    })
}

/// Reads `text`, in which `settings` replace the values of constants. Only with an `interpreter` may it need real Python.
pub fn read(
    text: &str,
    settings: &[(&str, &str)],
    interpreter: Option<Arc<dyn Interpreter>>,
) -> Result<Reading, Diagnostic> {
    crate::check_size(text)?;
    let tokens = lexer::tokens(text)?;
    build::net(text, &syntax::file(&tokens, text.len())?, settings, interpreter)
}
