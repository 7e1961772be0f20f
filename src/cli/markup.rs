//! The one way for text to get into HTML or SVG.

use crate::cli::output::printable;

/// `text` as the content of an element or of a quoted attribute.
pub fn escape(text: &str) -> String {
    let entities = [('&', "&amp;"), ('<', "&lt;"), ('>', "&gt;"), ('"', "&quot;"), ('\'', "&#39;")];
    entities.iter().fold(printable(text), |text, (character, entity)| text.replace(*character, entity))
}
