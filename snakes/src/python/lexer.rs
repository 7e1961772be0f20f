//! The tokens of Python and of ABCD.

use std::ops::Range;

use spelunk_ir::Diagnostic;

/// Brackets nest no deeper, so that parsers may recurse.
pub const MOST_BRACKETS: usize = 100;
const TAB: usize = 8;
const PAIRS: [&str; 11] = ["**", "//", "<<", ">>", "<=", ">=", "==", "!=", "<>", ":=", "->"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Word,
    Number,
    /// With its prefix and its quotes.
    String,
    Sign,
}

#[derive(Clone, Debug)]
pub struct Token<'t> {
    pub kind: Kind,
    pub text: &'t str,
    pub start: usize,
    /// Its line, from 1.
    pub line: u32,
    /// If it starts a line outside all brackets, its indentation.
    pub indent: Option<usize>,
    /// For an opening bracket, how many tokens on its partner is.
    pub reach: usize,
}

impl Token<'_> {
    pub fn span(&self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }
}

/// From the first of `tokens` to the last, of which there is at least one.
pub fn span(tokens: &[Token<'_>]) -> Range<usize> {
    tokens[0].start..tokens[tokens.len() - 1].span().end
}

/// The positions of those of `tokens` that are in no bracket, and of the opening brackets around the others.
pub fn outermost<'a>(tokens: &'a [Token<'_>]) -> impl Iterator<Item = usize> + 'a {
    let next = |&position: &usize| Some(position + tokens.get(position)?.reach + 1);
    std::iter::successors(Some(0), next).take_while(|&position| position < tokens.len())
}

/// The pieces between the outermost commas. A last comma ends a piece, and begins none.
pub fn split_at_commas<'a, 't>(tokens: &'a [Token<'t>]) -> Vec<&'a [Token<'t>]> {
    let (mut pieces, mut start) = (Vec::new(), 0);
    for comma in outermost(tokens).filter(|&position| tokens[position].text == ",") {
        pieces.push(&tokens[std::mem::replace(&mut start, comma + 1)..comma]);
    }
    pieces.extend(Some(&tokens[start..]).filter(|rest| !rest.is_empty()));
    pieces
}

pub fn is_word_part(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// The tokens of `text`, whose brackets have to match.
pub fn tokens(text: &str) -> Result<Vec<Token<'_>>, Diagnostic> {
    let mut lexer = Lexer { text, position: 0, line: 1, indent: Some(0), tokens: Vec::new(), open: Vec::new() };
    while let Some(first) = lexer.skip_blanks() {
        let (kind, length) = lexer.measure(first)?;
        lexer.push(kind, length)?;
    }
    match lexer.open.last().map(|&open| &lexer.tokens[open]) {
        Some(open) => Err(Diagnostic::error(open.span(), format!("this `{}` is never closed", open.text))),
        None => Ok(lexer.tokens),
    }
}

struct Lexer<'t> {
    text: &'t str,
    position: usize,
    line: u32,
    /// The blanks so far, while the line has nothing else.
    indent: Option<usize>,
    tokens: Vec<Token<'t>>,
    open: Vec<usize>,
}

fn line_end(text: &str) -> Option<usize> {
    ["\r\n", "\n", "\r"].into_iter().find(|end| text.starts_with(end)).map(str::len)
}

impl<'t> Lexer<'t> {
    fn rest(&self) -> &'t str {
        &self.text[self.position..]
    }

    /// Returns the first character of the next token.
    fn skip_blanks(&mut self) -> Option<char> {
        loop {
            let (rest, next) = (self.rest(), self.rest().chars().next()?);
            if let Some(length) = line_end(rest) {
                (self.position, self.line, self.indent) = (self.position + length, self.line + 1, Some(0));
            } else if let Some(length) = rest.strip_prefix('\\').and_then(line_end) {
                (self.position, self.line) = (self.position + 1 + length, self.line + 1);
            } else if next == '#' {
                self.position += rest.find(['\n', '\r']).unwrap_or(rest.len());
            } else if next.is_whitespace() {
                self.position += next.len_utf8();
                self.indent =
                    self.indent.map(|blanks| if next == '\t' { (blanks / TAB + 1) * TAB } else { blanks + 1 });
            } else {
                return Some(next);
            }
        }
    }

    fn measure(&self, first: char) -> Result<(Kind, usize), Diagnostic> {
        let rest = self.rest();
        let run = |is_part: fn(char) -> bool| rest.find(|character| !is_part(character)).unwrap_or(rest.len());
        let word = run(is_word_part);
        let is_prefix = word <= 2 && rest[..word].chars().all(|letter| "rbufRBUF".contains(letter));
        Ok(if is_prefix && rest[word..].starts_with(['"', '\'']) {
            (Kind::String, word + self.string_length(word)?)
        } else if first.is_ascii_digit() || first == '.' && rest[1..].starts_with(|next: char| next.is_ascii_digit()) {
            (Kind::Number, run(|character| is_word_part(character) || character == '.'))
        } else if word > 0 {
            (Kind::Word, word)
        } else if first.is_ascii_punctuation() && !"$`\\".contains(first) {
            (Kind::Sign, if PAIRS.iter().any(|pair| rest.starts_with(pair)) { 2 } else { 1 })
        } else {
            let span = self.position..self.position + first.len_utf8();
            return Err(Diagnostic::error(span, format!("unexpected character {first:?}")));
        })
    }

    fn string_length(&self, prefix: usize) -> Result<usize, Diagnostic> {
        let rest = &self.rest()[prefix..];
        let quote = ["\"\"\"", "'''", "\"", "'"].into_iter().find(|quote| rest.starts_with(quote)).unwrap_or_default();
        let mut characters = rest.char_indices().skip(quote.len());
        while let Some((position, character)) = characters.next() {
            match character {
                '\\' => drop(characters.nth(usize::from(rest[position + 1..].starts_with("\r\n")))),
                '\n' | '\r' if quote.len() == 1 => break,
                _ if rest[position..].starts_with(quote) => return Ok(position + quote.len()),
                _ => {}
            }
        }
        Err(Diagnostic::error(self.position..self.position + prefix + quote.len(), "this string is never closed"))
    }

    fn push(&mut self, kind: Kind, length: usize) -> Result<(), Diagnostic> {
        let (text, indent) = (&self.rest()[..length], self.indent.take().filter(|_| self.open.is_empty()));
        let token = Token { kind, text, start: self.position, line: self.line, indent, reach: 0 };
        let number = self.tokens.len();
        if matches!(text, "(" | "[" | "{") {
            self.open.push(number);
        } else if matches!(text, ")" | "]" | "}") {
            let open =
                self.open.pop().filter(|&open| ["()", "[]", "{}"].contains(&&*[self.tokens[open].text, text].concat()));
            let open = open.ok_or_else(|| {
                Diagnostic::error(token.span(), format!("this `{text}` closes no bracket of its kind"))
            })?;
            self.tokens[open].reach = number - open;
        }
        if self.open.len() > MOST_BRACKETS {
            return Err(Diagnostic::error(token.span(), format!("brackets may nest at most {MOST_BRACKETS} deep")));
        }
        self.line += (text.matches(['\n', '\r']).count() - text.matches("\r\n").count()) as u32;
        self.position += length;
        self.tokens.push(token);
        Ok(())
    }
}
