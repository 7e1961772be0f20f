//! The tokens of HOA, one at a time. White space and nested comments may stand between any two.

use std::ops::Range;

use spelunk_ir::Diagnostic;

use crate::syntax::string_length;

pub struct Tokens<'t> {
    text: &'t str,
    /// The next token. It is empty at the end of the text.
    next: Range<usize>,
}

impl<'t> Tokens<'t> {
    pub fn new(text: &'t str) -> Result<Self, Diagnostic> {
        let mut tokens = Self { text, next: 0..0 };
        tokens.take()?;
        Ok(tokens)
    }

    pub fn peek(&self) -> &'t str {
        &self.text[self.span()]
    }

    pub fn span(&self) -> Range<usize> {
        self.next.clone()
    }

    pub fn take(&mut self) -> Result<&'t str, Diagnostic> {
        let (taken, start) = (self.peek(), self.skip_blanks(self.next.end)?);
        let rest = &self.text[start..];
        let run = |inside: fn(char) -> bool| rest[1..].find(|c| !inside(c)).map_or(rest.len(), |length| length + 1);
        let length = match rest.chars().next() {
            Some('"') => {
                string_length(rest).ok_or_else(|| Diagnostic::error(start..start + 1, "this `\"` is never closed"))?
            }
            Some('0'..='9') => run(|c| c.is_ascii_digit()),
            Some('a'..='z' | 'A'..='Z' | '_' | '@' | '-') => {
                let word = run(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '-' | '.'));
                word + usize::from(rest[word..].starts_with(':'))
            }
            other => other.map_or(0, char::len_utf8),
        };
        self.next = start..start + length;
        Ok(taken)
    }

    pub fn eat(&mut self, token: &str) -> Result<bool, Diagnostic> {
        Ok(self.peek() == token && self.take().map(|_| true)?)
    }

    pub fn expect(&mut self, token: &str) -> Result<(), Diagnostic> {
        if self.eat(token)? { Ok(()) } else { Err(self.expected(&format!("`{token}`"))) }
    }

    pub fn at_number(&self) -> bool {
        self.peek().starts_with(|c: char| c.is_ascii_digit())
    }

    pub fn at_string(&self) -> bool {
        self.peek().starts_with('"')
    }

    pub fn number(&mut self) -> Result<u32, Diagnostic> {
        let number = self.peek().parse().map_err(|_| self.expected("a number of at most 32 bits"))?;
        self.take().map(|_| number)
    }

    /// The number of one of the `count` things called `noun`.
    pub fn index(&mut self, noun: &str, count: u32) -> Result<u32, Diagnostic> {
        let (span, number) = (self.span(), self.number()?);
        if number >= count {
            return Err(Diagnostic::error(span, format!("there is no {noun} {number}: the header declares {count}")));
        }
        Ok(number)
    }

    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(self.span(), message)
    }

    pub fn expected(&self, what: &str) -> Diagnostic {
        match self.peek() {
            "" => self.error(format!("expected {what}, found the end of the file")),
            "--ABORT--" => self.error("the tool that wrote this automaton gave up with `--ABORT--`"),
            found => self.error(format!("expected {what}, found `{}`", found.chars().take(60).collect::<String>())),
        }
    }

    fn skip_blanks(&self, mut at: usize) -> Result<usize, Diagnostic> {
        let (mut depth, mut opened) = (0usize, at);
        loop {
            at += match self.text.as_bytes()[at..] {
                [b'/', b'*', ..] => {
                    (opened, depth) = (if depth == 0 { at } else { opened }, depth + 1);
                    2
                }
                [b'*', b'/', ..] if depth > 0 => {
                    depth -= 1;
                    2
                }
                [0xef, 0xbb, 0xbf, ..] => 3,
                [byte, ..] if depth > 0 || byte.is_ascii_whitespace() => 1,
                _ if depth > 0 => {
                    return Err(Diagnostic::error(opened..opened + 2, "this comment is never closed with `*/`"));
                }
                _ => return Ok(at),
            };
        }
    }
}
