//! Words, numbers and signs. Line ends are only white space: it is a keyword that starts a declaration.

use std::ops::Range;

use spelunk_ir::Diagnostic;

use crate::Parsed;
use crate::text::{self, Name};

pub(crate) const KEYWORDS: [&str; 6] = ["net", "pl", "tr", "pr", "lb", "nt"];

/// Whether a text that starts like this is a `.net` file.
pub fn recognises(start: &str) -> bool {
    Scanner::new(start).keyword().is_some()
}

pub(crate) fn is_word(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '\'')
}

/// It always stands at the start of a token, or at the end.
pub(crate) struct Scanner<'t> {
    text: &'t str,
    position: usize,
    /// Where the last token ended.
    end: usize,
    line: u32,
}

impl<'t> Scanner<'t> {
    pub fn new(text: &'t str) -> Self {
        let mut scanner = Self { text, position: 0, end: 0, line: 1 };
        scanner.take(0);
        scanner
    }

    pub fn position(&self) -> usize {
        self.position
    }

    /// From `start` to the end of the last token.
    pub fn since(&self, start: usize) -> Range<usize> {
        start..self.end.max(start)
    }

    pub fn is_at_end(&self) -> bool {
        self.rest().is_empty()
    }

    pub fn is_at(&self, signs: &[char]) -> bool {
        self.rest().starts_with(signs)
    }

    pub fn eat(&mut self, sign: &str) -> bool {
        self.rest().starts_with(sign).then(|| self.take(sign.len())).is_some()
    }

    pub fn expect(&mut self, sign: &str) -> Parsed<()> {
        if self.eat(sign) { Ok(()) } else { Err(self.expected(&format!("`{sign}`"))) }
    }

    pub fn keyword(&mut self) -> Option<&'t str> {
        KEYWORDS.contains(&self.word()).then(|| self.take(self.word().len()))
    }

    /// Whether a line ends before the next token.
    pub fn starts_line(&self) -> bool {
        self.text[self.end..self.position].contains(['\n', '\r'])
    }

    /// The next name, if one comes.
    pub fn name(&mut self) -> Parsed<Option<Name<'t>>> {
        let word = self.word();
        let is_name = self.is_at(&['{']) || !word.is_empty() && !KEYWORDS.contains(&word);
        is_name.then(|| self.take_name(word)).transpose()
    }

    /// A field of a drawing: a name in braces, or all up to the next blank.
    pub fn field(&mut self) -> Parsed<Name<'t>> {
        self.take_name(self.rest().split(char::is_whitespace).next().unwrap_or_default())
    }

    /// Takes the name in braces that comes next, or else `word`.
    fn take_name(&mut self, word: &str) -> Parsed<Name<'t>> {
        let (start, line, starts_line) = (self.position, self.line, self.starts_line());
        let text = if self.is_at(&['{']) { self.braces()?.into() } else { self.take(word.len()).into() };
        Ok(Name { text, span: self.since(start), line, starts_line })
    }

    /// A marking or a weight.
    pub fn count(&mut self, least: i64) -> Parsed<i64> {
        let (start, word) = (self.position, self.word());
        if text::number(word).is_none() {
            return Err(self.expected("a whole number"));
        }
        self.take(word.len());
        text::count(word, self.since(start), least)
    }

    pub fn expected(&self, what: &str) -> Diagnostic {
        let word = self.word();
        if self.is_at_end() {
            return Diagnostic::error(self.end..self.end, format!("expected {what}, but the file ends"));
        }
        if KEYWORDS.contains(&word) {
            let message = format!("expected {what} before the next `{word}`");
            return Diagnostic::error(self.end..self.end, message).with_help(format!("as a name, write {{{word}}}"));
        }
        let length = if word.is_empty() { self.rest().chars().next().map_or(0, char::len_utf8) } else { word.len() };
        let error = Diagnostic::error(self.position..self.position + length, format!("expected {what}"));
        let is_inside_name = self.end == self.position && self.text[..self.end].ends_with(is_word);
        if is_inside_name { error.with_help("a name with such a sign stands in braces, as in {a.b}") } else { error }
    }

    fn rest(&self) -> &'t str {
        &self.text[self.position..]
    }

    fn word(&self) -> &'t str {
        self.rest().split(|character| !is_word(character)).next().unwrap_or_default()
    }

    /// Takes a token, and the white space and the comments after it.
    fn take(&mut self, length: usize) -> &'t str {
        let (token, rest) = self.rest().split_at(length);
        let mut rest = rest.trim_start();
        while rest.starts_with('#') {
            rest = rest.trim_start_matches(|character| !matches!(character, '\n' | '\r')).trim_start();
        }
        let passed = &self.text[self.position..self.text.len() - rest.len()];
        self.line += text::line_breaks(passed);
        (self.end, self.position) = (self.position + length, self.position + passed.len());
        token
    }

    fn braces(&mut self) -> Parsed<String> {
        let (mut name, mut characters) = (String::new(), self.rest().char_indices().skip(1).peekable());
        while let Some((offset, character)) = characters.next() {
            let mut next_if =
                |wanted: &[char]| characters.next_if(|(_, next)| wanted.contains(next)).map(|(_, next)| next);
            match character {
                '}' => {
                    self.take(offset + 1);
                    return Ok(name);
                }
                '{' => break,
                '\\' => name.push(next_if(&['{', '}', '\\']).unwrap_or('\\')),
                '\r' => name.push(next_if(&['\n']).unwrap_or('\n')),
                // Two names could differ in nothing but bytes that were lost in decoding.
                char::REPLACEMENT_CHARACTER => {
                    let span = self.position + offset..self.position + offset + character.len_utf8();
                    return Err(Diagnostic::error(span, "this is not UTF-8").with_help("save the file as UTF-8"));
                }
                _ => name.push(character),
            }
        }
        let error = Diagnostic::error(self.position..self.position + 1, "this brace is not closed");
        Err(error.with_help(r"inside a name, write \{ and \} for braces"))
    }
}
