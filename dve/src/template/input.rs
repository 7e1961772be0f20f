//! The text that is still to be read, and its division into the tokens of m4.

use super::text::{Letter, Origin, Text, is_word_character};

/// What starts and what ends a quotation or a comment. An empty start turns it off.
#[derive(Clone, Debug)]
pub struct Delimiters {
    pub open: String,
    pub close: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token {
    Name,
    /// A quotation without its outer quotes, or a whole comment.
    Literal,
    Other(char),
}

/// A quotation that starts here has no end.
pub struct Unclosed(pub Origin);

#[derive(Clone, Debug)]
pub struct Input {
    /// Last letter first, since expansions are put in front. A token may start in one and end in the text behind it.
    reversed: Text,
    pub quotes: Delimiters,
    pub comments: Delimiters,
}

impl Delimiters {
    pub fn new(open: &str, close: &str) -> Self {
        Self { open: open.into(), close: close.into() }
    }

    pub fn usual_quotes() -> Self {
        Self::new("`", "'")
    }
}

impl Input {
    pub fn new() -> Self {
        Self { reversed: Text::new(), quotes: Delimiters::usual_quotes(), comments: Delimiters::new("//", "\n") }
    }

    pub fn len(&self) -> usize {
        self.reversed.len()
    }

    pub fn put_in_front(&mut self, text: &[Letter]) {
        self.reversed.extend(text.iter().rev());
    }

    pub fn peek(&self) -> Option<char> {
        self.reversed.last().map(|letter| letter.char)
    }

    /// Drops the next character if it is `char`.
    pub fn eat(&mut self, char: char) -> bool {
        self.reversed.pop_if(|letter| letter.char == char).is_some()
    }

    pub fn skip_blanks(&mut self) {
        while self.reversed.pop_if(|letter| letter.char.is_ascii_whitespace()).is_some() {}
    }

    pub fn skip_line(&mut self) {
        while self.reversed.pop().is_some_and(|letter| letter.char != '\n') {}
    }

    /// The next token, whose letters replace those of `text`.
    pub fn next(&mut self, text: &mut Text) -> Result<Option<Token>, Unclosed> {
        text.clear();
        let Some(&first) = self.reversed.last() else { return Ok(None) };
        Ok(Some(if let Some(open) = self.length_if_next(&self.comments.open) {
            self.comment(open, text);
            Token::Literal
        } else if first.char.is_ascii_alphabetic() || first.char == '_' {
            self.take(self.reversed.iter().rev().take_while(|letter| is_word_character(letter.char)).count(), text);
            Token::Name
        } else if let Some(open) = self.length_if_next(&self.quotes.open) {
            self.quotation(open, text).ok_or(Unclosed(first.origin))?;
            Token::Literal
        } else {
            self.take(1, text);
            Token::Other(first.char)
        }))
    }

    fn comment(&mut self, open: usize, text: &mut Text) {
        self.take(open, text);
        while !self.reversed.is_empty() {
            match self.length_if_next(&self.comments.close) {
                Some(close) => return self.take(close, text),
                None => self.take(1, text),
            }
        }
    }

    fn quotation(&mut self, open: usize, text: &mut Text) -> Option<()> {
        self.reversed.truncate(self.len() - open);
        let mut depth = 1;
        loop {
            if let Some(close) = self.length_if_next(&self.quotes.close) {
                depth -= 1;
                if depth == 0 {
                    self.reversed.truncate(self.len() - close);
                    return Some(());
                }
                self.take(close, text);
            } else if self.length_if_next(&self.quotes.open).is_some() {
                depth += 1;
                self.take(open, text);
            } else {
                text.push(self.reversed.pop()?);
            }
        }
    }

    /// The number of letters in `delimiter`, if the input starts with it.
    fn length_if_next(&self, delimiter: &str) -> Option<usize> {
        let mut rest = self.reversed.as_slice();
        for char in delimiter.chars() {
            match rest {
                [before @ .., next] if next.char == char => rest = before,
                _ => return None,
            }
        }
        (rest.len() < self.len()).then_some(self.len() - rest.len())
    }

    fn take(&mut self, count: usize, text: &mut Text) {
        text.extend(self.reversed.drain(self.len() - count..).rev());
    }
}
