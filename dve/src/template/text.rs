//! Text in which every character knows where it was written.

use spelunk_ir::{IdVec, define_id};

use crate::syntax::ast::Span;

/// A stretch of the template. That of text from the prelude or from a parameter is empty, until a call lends it one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Place {
    pub start: u32,
    pub end: u32,
}

define_id! {
    /// A macro call that is written in the template.
    pub CallId
}

/// For each call, the origin of the macro's name.
pub type Calls = IdVec<CallId, Origin>;

/// Where a character comes from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Origin {
    pub place: Place,
    /// The innermost call whose expansion it is part of.
    pub call: Option<CallId>,
}

#[derive(Clone, Copy, Debug)]
pub struct Letter {
    pub char: char,
    pub origin: Origin,
}

pub type Text = Vec<Letter>;

impl Place {
    pub fn new(span: Span) -> Self {
        let offset = |offset| u32::try_from(offset).expect("the size of a file is limited");
        Self { start: offset(span.start), end: offset(span.end) }
    }

    pub fn span(self) -> Span {
        self.start as usize..self.end as usize
    }

    pub fn is_empty(self) -> bool {
        self.start == self.end
    }
}

impl Origin {
    /// The origin of a whole piece of text: that of its start, stretched over what follows it in the same call.
    pub fn of_all(mut origins: impl Iterator<Item = Self>) -> Option<Self> {
        let mut whole = origins.next()?;
        for origin in origins.filter(|origin| origin.call == whole.call) {
            whole.place.end = whole.place.end.max(origin.place.end);
        }
        Some(whole)
    }
}

/// The letters of a file, with every kind of line end as `\n`, and without a byte-order mark.
pub fn written(file: &str) -> Text {
    let counts = |&(at, char): &(usize, char)| (at, char) != (0, '\u{feff}') && !file[at..].starts_with("\r\n");
    let letter = |(at, char): (usize, char)| Letter {
        char: if char == '\r' { '\n' } else { char },
        origin: Origin { place: Place::new(at..at + char.len_utf8()), call: None },
    };
    file.char_indices().filter(counts).map(letter).collect()
}

/// Letters that all have one origin.
pub fn made(text: &str, origin: Origin) -> Text {
    text.chars().map(|char| Letter { char, origin }).collect()
}

pub fn string(text: &[Letter]) -> String {
    text.iter().map(|letter| letter.char).collect()
}

pub fn is_word_character(char: char) -> bool {
    char.is_ascii_alphanumeric() || char == '_'
}

/// Whether it is at most one name or number.
pub fn is_word(text: &[Letter]) -> bool {
    text.iter().all(|letter| is_word_character(letter.char))
}

/// `text` on one line, cut to a length that suits a message.
pub fn excerpt(text: &str) -> String {
    const CHARACTERS: usize = 60;
    let line = text.split_whitespace().take(CHARACTERS).collect::<Vec<_>>().join(" ");
    line.char_indices().nth(CHARACTERS).map_or_else(|| line.clone(), |(end, _)| format!("{}...", &line[..end]))
}
