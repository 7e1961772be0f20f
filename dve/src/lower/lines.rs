//! Line numbers, and the lines that a model keeps in order to quote them.

use std::collections::BTreeMap;

use spelunk_ir::Source;

use crate::syntax::ast::Span;
use crate::template::SourceMap;

/// The most characters that are quoted from a line or an expression.
const QUOTED_CHARACTERS: usize = 200;

pub struct Lines<'t> {
    /// What was parsed.
    text: &'t str,
    /// What the author wrote, which lines count in.
    written: &'t str,
    /// The way from the one to the other, where they differ.
    map: Option<&'t SourceMap>,
    starts: Vec<usize>,
    cited: BTreeMap<u32, String>,
}

impl<'t> Lines<'t> {
    pub fn new(text: &'t str) -> Self {
        Self::of_instance(text, text, None)
    }

    pub fn of_instance(text: &'t str, written: &'t str, map: Option<&'t SourceMap>) -> Self {
        let bytes = written.as_bytes();
        let ends_line = |&at: &usize| bytes[at] == b'\n' || (bytes[at] == b'\r' && bytes.get(at + 1) != Some(&b'\n'));
        let starts = [0].into_iter().chain((0..bytes.len()).filter(ends_line).map(|end| end + 1)).collect();
        Self { text, written, map, starts, cited: BTreeMap::new() }
    }

    /// The number of the line that holds `offset`, whose text is kept.
    pub fn cite(&mut self, offset: usize) -> u32 {
        let offset = self.map.map_or(offset, |map| map.origin(offset..offset + 1).place.span().start);
        let count = self.starts.partition_point(|&start| start <= offset);
        let number = u32::try_from(count).expect("the size of a file is limited");
        let line = &self.written[self.starts[count - 1]..self.starts.get(count).copied().unwrap_or(self.written.len())];
        self.cited.entry(number).or_insert_with(|| shortened(line.trim_start_matches('\u{feff}').trim_end()));
        number
    }

    /// The text of `span` on one line.
    pub fn excerpt(&self, span: Span) -> String {
        shortened(&self.text[span].split_whitespace().collect::<Vec<_>>().join(" "))
    }

    pub fn into_source(self, name: &str) -> Source {
        Source { name: name.to_owned(), lines: self.cited, ..Source::default() }
    }
}

fn shortened(text: &str) -> String {
    match text.char_indices().nth(QUOTED_CHARACTERS) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text.to_owned(),
    }
}
