//! Words and signs. A word is any run of characters up to a blank, a sign or a comment, so `take.[x=1]` is one.

use spelunk_ir::Diagnostic;

use crate::Parsed;
use crate::text::{Name, line_breaks};

const SIGNS: [char; 7] = [',', ';', ':', '(', ')', '{', '}'];
const COMMENTS: [(&str, &str); 2] = [("{", "}"), ("/*", "*/")];
const KEYWORDS: [&str; 6] = ["PLACE", "SAFE", "MARKING", "TRANSITION", "CONSUME", "PRODUCE"];

/// It always stands at the start of a token, or at the end.
pub(super) struct Scanner<'t> {
    text: &'t str,
    position: usize,
    /// Where the last token ended.
    end: usize,
    line: u32,
}

impl<'t> Scanner<'t> {
    pub fn new(text: &'t str) -> Parsed<Self> {
        let mut scanner = Self { text, position: 0, end: 0, line: 1 };
        scanner.advance(0)?;
        Ok(scanner)
    }

    pub fn rest(&self) -> &'t str {
        &self.text[self.position..]
    }

    /// The next word or sign. It is empty at the end.
    pub fn peek(&self) -> &'t str {
        let rest = self.rest();
        if rest.starts_with(SIGNS) {
            return &rest[..1];
        }
        let ends_word = |&(offset, character): &(usize, char)| {
            character.is_whitespace() || SIGNS.contains(&character) || rest[offset..].starts_with("/*")
        };
        &rest[..rest.char_indices().find(ends_word).map_or(rest.len(), |(offset, _)| offset)]
    }

    pub fn eat(&mut self, token: &str) -> Parsed<bool> {
        let is_next = self.peek() == token;
        if is_next {
            self.advance(token.len())?;
        }
        Ok(is_next)
    }

    pub fn expect(&mut self, token: &str) -> Parsed<()> {
        if self.eat(token)? { Ok(()) } else { Err(self.expected(&format!("`{token}`"))) }
    }

    /// The next word, which is `what` and no keyword.
    pub fn word(&mut self, what: &str) -> Parsed<Name<'t>> {
        let word = self.peek();
        if word.is_empty() || word.starts_with(SIGNS) || KEYWORDS.contains(&word) {
            return Err(self.expected(what));
        }
        let starts_line = self.text[self.end..self.position].contains(['\n', '\r']);
        let (span, line) = (self.position..self.position + word.len(), self.line);
        self.advance(word.len())?;
        Ok(Name { text: word.into(), span, line, starts_line })
    }

    pub fn expected(&self, what: &str) -> Diagnostic {
        if self.rest().is_empty() {
            return Diagnostic::error(self.end..self.end, format!("expected {what}, but the file ends"));
        }
        self.error(format!("expected {what}"))
    }

    /// An error at the next token.
    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(self.position..self.position + self.peek().len(), message)
    }

    /// Passes a token, and the white space and the comments after it.
    fn advance(&mut self, length: usize) -> Parsed<()> {
        let mut rest = self.rest()[length..].trim_start();
        while let Some((open, close)) = COMMENTS.iter().find(|(open, _)| rest.starts_with(open)) {
            let start = self.text.len() - rest.len();
            let unclosed = || Diagnostic::error(start..start + open.len(), "this comment is not closed");
            rest = rest[open.len()..].split_once(close).ok_or_else(unclosed)?.1.trim_start();
        }
        let next = self.text.len() - rest.len();
        self.line += line_breaks(&self.text[self.position..next]);
        (self.end, self.position) = (self.position + length, next);
        Ok(())
    }
}
