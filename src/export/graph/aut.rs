//! The Aldebaran format, which CADP, mCRL2 and LTSmin read: a header, and a line for each transition.

use std::fmt::{self, Display, Write as _};
use std::io::{self, Write};

use spelunk_explicit::Node;
use spelunk_ir::Model;

use super::Format;

pub const FORMAT: Format = Format { start, state, end: "", most: [u64::MAX; 2] };

fn start(_: &Model, first: &Node<'_>, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "des (0, {}, {})", first.counts().transitions, first.counts().states)
}

fn state(_: &Model, node: &Node<'_>, out: &mut dyn Write) -> io::Result<()> {
    node.steps().try_for_each(|(label, target)| writeln!(out, "({}, \"{}\", {target})", node.number(), Label(&label)))
}

/// The format has no escapes, so what would end a label or a line is spelt out. Different labels stay different.
struct Label<'a>(&'a str);

impl Display for Label<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_special = |character: char| matches!(character, '"' | '\\') || character.is_control();
        if !self.0.contains(is_special) {
            return out.write_str(self.0);
        }
        self.0.chars().try_for_each(|character| match is_special(character) {
            true => write!(out, "\\x{:02x}", u32::from(character)),
            false => out.write_char(character),
        })
    }
}
