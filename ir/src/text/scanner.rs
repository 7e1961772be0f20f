//! The words, numbers, strings and symbols of the text form.

use std::borrow::Cow;
use std::ops::Range;
use std::str::FromStr;

use super::leading_word;
use crate::Diagnostic;

pub(super) type Parsed<T> = Result<T, Diagnostic>;

/// Always stands at the start of a token or at the end of the text.
pub(super) struct Scanner<'t> {
    text: &'t str,
    rest: &'t str,
    /// Where the last token ended.
    end: usize,
}

impl<'t> Scanner<'t> {
    pub fn new(text: &'t str) -> Self {
        let mut scanner = Self { text, rest: text.trim_start_matches('\u{feff}'), end: 0 };
        scanner.advance(0);
        scanner
    }

    pub fn position(&self) -> usize {
        self.text.len() - self.rest.len()
    }

    /// From `start` to the end of the last token.
    pub fn since(&self, start: usize) -> Range<usize> {
        start..self.end.max(start)
    }

    pub fn peek(&self) -> Option<char> {
        self.rest.chars().next()
    }

    /// An error at the next token.
    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        let length = leading_word(self.rest).len().max(self.peek().map_or(0, char::len_utf8));
        Diagnostic::error(self.position()..self.position() + length, message)
    }

    pub fn expected(&self, what: &str) -> Diagnostic {
        self.error(format!("expected {what}{}", if self.rest.is_empty() { ", but the text ends here" } else { "" }))
    }

    /// Takes a symbol or a whole keyword, if it comes next.
    pub fn eat(&mut self, token: &str) -> bool {
        let is_next = self.rest.starts_with(token) && leading_word(self.rest).len() <= token.len();
        if is_next {
            self.advance(token.len());
        }
        is_next
    }

    pub fn expect(&mut self, token: &str) -> Parsed<()> {
        if self.eat(token) { Ok(()) } else { Err(self.expected(&format!("`{token}`"))) }
    }

    pub fn number<T: FromStr>(&mut self) -> Parsed<T> {
        let (start, sign) = (self.position(), usize::from(self.rest.starts_with('-')));
        let digits = self.rest[sign..].bytes().take_while(u8::is_ascii_digit).count();
        if digits == 0 {
            return Err(self.expected("a number"));
        }
        self.advance(sign + digits).parse().map_err(|_| Diagnostic::error(self.since(start), "number out of range"))
    }

    /// A plain or a quoted name; `what` says what it stands for.
    pub fn name(&mut self, what: &str) -> Parsed<Cow<'t, str>> {
        match leading_word(self.rest).len() {
            0 if self.rest.starts_with('"') => self.string().map(Cow::Owned),
            0 => Err(self.expected(what)),
            length => Ok(Cow::Borrowed(self.advance(length))),
        }
    }

    pub fn string(&mut self) -> Parsed<String> {
        let mut inside = self.rest.strip_prefix('"').ok_or_else(|| self.expected("a string"))?;
        let mut string = String::new();
        loop {
            let (plain, special) = inside.split_at(inside.find(['"', '\\', '\n']).unwrap_or(inside.len()));
            string.push_str(plain);
            if special.starts_with('"') {
                self.advance(self.rest.len() - special.len() + 1);
                return Ok(string);
            }
            let escape = special.strip_prefix('\\').ok_or_else(|| self.error("this string has no closing quote"))?;
            let at = self.text.len() - special.len();
            let (character, after) = unescape(escape).ok_or_else(|| Diagnostic::error(at..at + 1, "unknown escape"))?;
            string.push(character);
            inside = after;
        }
    }

    /// Takes a token of `length` bytes, and the spaces and comments behind it.
    fn advance(&mut self, length: usize) -> &'t str {
        let (token, rest) = self.rest.split_at(length);
        self.end = self.position() + length;
        self.rest = rest.trim_start();
        while self.rest.starts_with('#') {
            self.rest = self.rest.trim_start_matches(|character| character != '\n' && character != '\r').trim_start();
        }
        token
    }
}

/// The character that the text behind a backslash stands for, and the text behind that.
fn unescape(escape: &str) -> Option<(char, &str)> {
    let (letter, after) = escape.split_at_checked(1)?;
    let character = match letter {
        "0" => '\0',
        "t" => '\t',
        "n" => '\n',
        "r" => '\r',
        "\"" => '"',
        "\\" => '\\',
        "u" => {
            let (digits, after) = after.strip_prefix('{')?.split_once('}')?;
            return Some((char::from_u32(u32::from_str_radix(digits, 16).ok()?)?, after));
        }
        _ => return None,
    };
    Some((character, after))
}
