//! One layout for DVE.
//!
//! The tree only decides what stands between tokens. The tokens and comments themselves are copied from the text, in
//! order, so that none can be lost or respelt. `layout` and `expression` walk the tree, `stream` places comments, and `page` breaks lines.

mod expression;
mod layout;
mod page;
mod stream;

use self::stream::Stream;
use crate::syntax::ast::File;

/// The text of `file`, which has no errors, with its byte-order mark and the line ends of its first line.
pub fn format(file: &File) -> String {
    let mut stream = Stream::new(file.text);
    stream.file(file);
    let body = stream.finish();
    let mark = if file.text.starts_with('\u{feff}') { "\u{feff}" } else { "" };
    let is_dos = file.text.split_once('\n').is_some_and(|(first, _)| first.ends_with('\r'));
    format!("{mark}{}", if is_dos { body.replace('\n', "\r\n") } else { body })
}
