//! From text to tokens, one at a time. Any text has tokens: judging them is left to the parser.

use spelunk_ir::BinaryOp;

use super::ast::Infix;
use super::token::{Kind, Token};

/// A place in a text. Copy it to look ahead.
#[derive(Clone, Copy)]
pub struct Lexer<'t> {
    text: &'t str,
    at: usize,
}

impl<'t> Lexer<'t> {
    pub fn new(text: &'t str) -> Self {
        Self { text, at: text.len() - text.strip_prefix('\u{feff}').unwrap_or(text).len() }
    }

    /// The next token or comment. After the last, [`Kind::End`] for ever.
    #[inline(always)]
    pub fn token(&mut self) -> Token {
        let bytes = self.text.as_bytes();
        while let [b' ' | b'\t' | b'\n' | b'\r', ..] | [b'\\', b'\n' | b'\r', ..] = bytes[self.at..] {
            self.at += 1;
        }
        let (start, rest) = (self.at, &bytes[self.at..]);
        let (kind, length) = match rest {
            [] => (Kind::End, 0),
            [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => {
                let length = run(rest, is_letter);
                (Kind::of_word(&rest[..length]), length)
            }
            [b'0'..=b'9', ..] => (Kind::Number, run(rest, |byte| byte.is_ascii_digit())),
            [b'/', b'/', ..] => (Kind::Comment, line(rest)),
            [b'/', b'*', ..] => block_comment(rest, |_| {}),
            _ => sign(rest).unwrap_or_else(|| (Kind::Foreign, self.text.ceil_char_boundary(start + 1) - start)),
        };
        self.at += length;
        Token { kind, start, end: self.at }
    }
}

/// The tokens and comments before the end.
impl Iterator for Lexer<'_> {
    type Item = Token;

    fn next(&mut self) -> Option<Token> {
        Some(self.token()).filter(|token| token.kind != Kind::End)
    }
}

/// Whether `byte` can continue a name.
pub fn is_letter(byte: u8) -> bool {
    matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'A'..=b'Z' | b'_' | b'$' | b'#')
}

/// Where a `//` within `comment` hides a `*/`.
pub fn hidden_ends(comment: &str) -> Vec<usize> {
    let mut offsets = Vec::new();
    if comment.starts_with("/*") {
        block_comment(comment.as_bytes(), |offset| offsets.push(offset));
    }
    offsets
}

fn run(bytes: &[u8], belongs: impl Fn(u8) -> bool) -> usize {
    bytes.iter().position(|&byte| !belongs(byte)).unwrap_or(bytes.len())
}

fn line(bytes: &[u8]) -> usize {
    run(bytes, |byte| !matches!(byte, b'\n' | b'\r'))
}

/// As in DiVinE, a `//` inside the comment hides the rest of its line.
fn block_comment(bytes: &[u8], mut hides_end: impl FnMut(usize)) -> (Kind, usize) {
    let mut at = 2;
    loop {
        match bytes[at..] {
            [] => return (Kind::UnclosedComment, at),
            [b'*', b'/', ..] => return (Kind::Comment, at + 2),
            [b'/', b'/', ..] => {
                let hidden = &bytes[at..at + line(&bytes[at..])];
                if hidden.windows(2).any(|pair| pair == b"*/") {
                    hides_end(at);
                }
                at += hidden.len();
            }
            _ => at += 1,
        }
    }
}

#[inline(always)]
fn sign(bytes: &[u8]) -> Option<(Kind, usize)> {
    use BinaryOp::*;
    let strict = |op| Kind::Infix(Infix::Strict(op));
    Some(match bytes {
        [b'(', ..] => (Kind::OpenParen, 1),
        [b')', ..] => (Kind::CloseParen, 1),
        [b'[', ..] => (Kind::OpenBracket, 1),
        [b']', ..] => (Kind::CloseBracket, 1),
        [b'{', ..] => (Kind::OpenBrace, 1),
        [b'}', ..] => (Kind::CloseBrace, 1),
        [b',', ..] => (Kind::Comma, 1),
        [b';', ..] => (Kind::Semicolon, 1),
        [b'.', b'.', ..] => (Kind::DotDot, 2),
        [b'.', ..] => (Kind::Dot, 1),
        [b'?', ..] => (Kind::Query, 1),
        [b'~', ..] => (Kind::Tilde, 1),
        [b'&', b'&', ..] => (Kind::Infix(Infix::And), 2),
        [b'|', b'|', ..] => (Kind::Infix(Infix::Or), 2),
        [b'=', b'=', ..] => (strict(Eq), 2),
        [b'!', b'=', ..] => (strict(Ne), 2),
        [b'<', b'=', ..] => (strict(Le), 2),
        [b'>', b'=', ..] => (strict(Ge), 2),
        [b'<', b'<', ..] => (strict(Shl), 2),
        [b'>', b'>', ..] => (strict(Shr), 2),
        [b'-', b'>', ..] => (Kind::Arrow, 2),
        [b'+', b'+', ..] | [b'-', b'-', ..] | [b'=', b'>' | b'<', ..] | [b'<', b'>', ..] => (Kind::Foreign, 2),
        [b'+' | b'-' | b'*' | b'/' | b'%' | b'&' | b'|' | b'^' | b':', b'=', ..] => (Kind::Foreign, 2),
        [b'=', ..] => (Kind::Equals, 1),
        [b'!', ..] => (Kind::Bang, 1),
        [b':', ..] => (Kind::Colon, 1),
        [b'<', ..] => (strict(Lt), 1),
        [b'>', ..] => (strict(Gt), 1),
        [b'+', ..] => (strict(Add), 1),
        [b'-', ..] => (strict(Sub), 1),
        [b'*', ..] => (strict(Mul), 1),
        [b'/', ..] => (strict(Div), 1),
        [b'%', ..] => (strict(Rem), 1),
        [b'&', ..] => (strict(BitAnd), 1),
        [b'|', ..] => (strict(BitOr), 1),
        [b'^', ..] => (strict(BitXor), 1),
        _ => return None,
    })
}
