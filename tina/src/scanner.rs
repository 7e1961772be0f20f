//! Words, numbers and signs. Line ends are only white space: it is a keyword that starts a declaration.

use std::borrow::Cow;
use std::ops::Range;

use spelunk_ir::{Diagnostic, MAX_TOKENS};

pub(crate) const KEYWORDS: [&str; 6] = ["net", "pl", "tr", "pr", "lb", "nt"];
const FACTORS: [(char, i64); 4] = [('K', 1_000), ('M', 1_000_000), ('G', 1_000_000_000), ('T', 1_000_000_000_000)];

pub(crate) type Parsed<T> = Result<T, Diagnostic>;

/// Whether a text that starts like this is a `.net` file.
pub fn recognises(start: &str) -> bool {
    Scanner::new(start).keyword().is_some()
}

pub(crate) fn is_word(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '\'')
}

/// A name, and where it stands.
#[derive(Clone)]
pub(crate) struct Name<'t> {
    pub text: Cow<'t, str>,
    pub span: Range<usize>,
    pub line: u32,
    pub starts_line: bool,
}

impl Name<'_> {
    pub fn is_number(&self) -> bool {
        self.span.len() == self.text.len() && self.text.bytes().all(|byte| byte.is_ascii_digit())
    }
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

    /// The next name, if one comes.
    pub fn name(&mut self) -> Parsed<Option<Name<'t>>> {
        let (start, line, word) = (self.position, self.line, self.word());
        let starts_line = self.text[self.end..start].contains(['\n', '\r']);
        let text = match word {
            _ if self.is_at(&['{']) => self.braces()?.into(),
            _ if word.is_empty() || KEYWORDS.contains(&word) => return Ok(None),
            _ => self.take(word.len()).into(),
        };
        Ok(Some(Name { text, span: self.since(start), line, starts_line }))
    }

    /// A marking or a weight.
    pub fn count(&mut self, least: i64) -> Parsed<i64> {
        let (start, word) = (self.position, self.word());
        let scaled = FACTORS.iter().find_map(|&(letter, factor)| Some((word.strip_suffix(letter)?, factor)));
        let (digits, factor) = scaled.unwrap_or((word, 1));
        if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
            return Err(self.expected("a whole number"));
        }
        self.take(word.len());
        match digits.parse::<i64>().unwrap_or(i64::MAX).saturating_mul(factor) {
            count if count < least => Err(Diagnostic::error(self.since(start), "a weight must be at least 1")),
            count if count <= MAX_TOKENS => Ok(count),
            _ => {
                Err(Diagnostic::error(self.since(start), format!("this is more than the limit of {MAX_TOKENS} tokens")))
            }
        }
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
        self.line += (passed.matches(['\n', '\r']).count() - passed.matches("\r\n").count()) as u32;
        (self.end, self.position) = (self.position + length, self.position + passed.len());
        token
    }

    fn braces(&mut self) -> Parsed<String> {
        let (mut name, mut characters) = (String::new(), self.rest().char_indices().skip(1).peekable());
        while let Some((offset, character)) = characters.next() {
            let mut next_if = |wanted: &[char]| characters.next_if(|(_, next)| wanted.contains(next)).map(|it| it.1);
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
