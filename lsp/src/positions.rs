//! Between byte offsets and the protocol's lines and columns.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// What a column counts.
#[derive(Clone, Copy, Default, Deserialize, Serialize)]
pub enum Encoding {
    #[serde(rename = "utf-8")]
    Utf8,
    #[default]
    #[serde(rename = "utf-16")]
    Utf16,
    #[serde(rename = "utf-32")]
    Utf32,
}

#[derive(Clone, Copy, Deserialize, Serialize)]
pub struct Position {
    line: usize,
    character: usize,
}

/// The lines of a text, which end at `\n`, `\r\n` or `\r`.
pub struct Lines<'t> {
    text: &'t str,
    encoding: Encoding,
    starts: Vec<usize>,
    /// The end of each character beyond ASCII, and how many more bytes than columns the text has up to there.
    surplus: Vec<(usize, usize)>,
}

impl Encoding {
    fn columns(self, character: char) -> usize {
        match self {
            Self::Utf8 => character.len_utf8(),
            Self::Utf16 => character.len_utf16(),
            Self::Utf32 => 1,
        }
    }
}

impl<'t> Lines<'t> {
    pub fn new(text: &'t str, encoding: Encoding) -> Self {
        let (mut starts, mut surplus, mut total) = (vec![0], Vec::new(), 0);
        let line_ends = memchr::memchr2_iter(b'\n', b'\r', text.as_bytes());
        starts.extend(line_ends.filter(|&at| !text[at..].starts_with("\r\n")).map(|at| at + 1));
        // Nearly every text is ASCII, and that is much quicker to check than to decode.
        if !text.is_ascii() {
            for (at, character) in text.char_indices().filter(|(_, character)| !character.is_ascii()) {
                total += character.len_utf8() - encoding.columns(character);
                surplus.push((at + character.len_utf8(), total));
            }
        }
        Self { text, encoding, starts, surplus }
    }

    /// A position past the end of its line, or of the text, means that end.
    pub fn offset(&self, position: Position) -> usize {
        let Some(&start) = self.starts.get(position.line) else { return self.text.len() };
        let mut columns = 0;
        let length = self.text[start..].find(|character| {
            columns += self.encoding.columns(character);
            columns > position.character || matches!(character, '\n' | '\r')
        });
        length.map_or(self.text.len(), |length| start + length)
    }

    pub fn range(&self, span: &Range<usize>) -> Value {
        json!({ "start": self.position(span.start), "end": self.position(span.end) })
    }

    fn position(&self, offset: usize) -> Position {
        let line = self.starts.partition_point(|&start| start <= offset) - 1;
        Position { line, character: self.columns_before(offset) - self.columns_before(self.starts[line]) }
    }

    fn columns_before(&self, offset: usize) -> usize {
        let passed = &self.surplus[..self.surplus.partition_point(|&(end, _)| end <= offset)];
        offset - passed.last().map_or(0, |&(_, surplus)| surplus)
    }
}
