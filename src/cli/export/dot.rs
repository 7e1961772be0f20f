//! What all pictures in Graphviz's DOT share.

use crate::cli::output::printable;

/// A label that shows `text` as it is. Graphviz would act on backslashes and on HTML's entities, even within quotes.
pub fn quoted(text: &str) -> String {
    let line = |line| printable(line).replace('\\', r"\\").replace('"', "\\\"").replace('&', "&amp;");
    format!("\"{}\"", Vec::from_iter(text.lines().map(line)).join(r"\n"))
}
