//! The arithmetic of `eval`: the operators of C and `**`, on 32 bits that wrap around.

use std::fmt;

use super::text::{excerpt, is_word_character};
use crate::limits;

/// Each operator with how tightly it binds. Where one starts like another, the longer comes first.
#[rustfmt::skip]
const OPERATORS: [(&str, u8); 20] = [
    ("**", 11), ("<<", 8), (">>", 8), ("<=", 7), (">=", 7), ("==", 6), ("!=", 6), ("&&", 2), ("||", 1),
    ("*", 10), ("/", 10), ("%", 10), ("+", 9), ("-", 9), ("<", 7), (">", 7), ("=", 6), ("&", 5), ("^", 4), ("|", 3),
];
const PREFIX: u8 = 12;

#[derive(Debug)]
pub enum Problem {
    Name(String),
    Expected(&'static str),
    Undefined(&'static str),
    Nesting,
}

/// A value, or why there is none. That only counts if `&&` and `||` do not skip it.
type Value = Result<i32, &'static str>;

pub fn evaluate(expression: &str) -> Result<i32, Problem> {
    let mut parser = Parser { rest: expression };
    let value = parser.expression(0, 0)?;
    if !parser.rest.trim_start().is_empty() {
        return Err(Problem::Expected("an operator"));
    }
    value.map_err(Problem::Undefined)
}

struct Parser<'t> {
    rest: &'t str,
}

impl Parser<'_> {
    /// An expression whose operators bind at least as tightly as `level`.
    fn expression(&mut self, level: u8, depth: usize) -> Result<Value, Problem> {
        if depth > limits::NESTING {
            return Err(Problem::Nesting);
        }
        let mut left = self.operand(depth + 1)?;
        loop {
            self.rest = self.rest.trim_start();
            let next = OPERATORS.iter().find(|(operator, _)| self.rest.starts_with(operator));
            let Some(&(operator, tightness)) = next.filter(|(_, tightness)| *tightness >= level) else {
                return Ok(left);
            };
            self.rest = &self.rest[operator.len()..];
            let right = self.expression(tightness + u8::from(operator != "**"), depth + 1)?;
            left = left.and_then(|left| apply(operator, left, right));
        }
    }

    fn operand(&mut self, depth: usize) -> Result<Value, Problem> {
        let text = self.rest.trim_start();
        let (word, after) = text.split_at(text.find(|char| !is_word_character(char)).unwrap_or(text.len()));
        if !word.is_empty() {
            self.rest = after;
            return number(word).map(Ok).ok_or_else(|| Problem::Name(excerpt(word)));
        }
        let mut characters = text.chars();
        let first = characters.next();
        self.rest = characters.as_str();
        Ok(match first {
            Some('+') => self.expression(PREFIX, depth)?,
            Some('-') => self.expression(PREFIX, depth)?.map(i32::wrapping_neg),
            Some('~') => self.expression(PREFIX, depth)?.map(|value| !value),
            Some('!') => self.expression(PREFIX, depth)?.map(|value| (value == 0).into()),
            Some('(') => {
                let inner = self.expression(0, depth)?;
                self.rest = self.rest.strip_prefix(')').ok_or(Problem::Expected("`)`"))?;
                inner
            }
            _ => return Err(Problem::Expected("a number")),
        })
    }
}

fn number(word: &str) -> Option<i32> {
    let (radix, digits) = match word.as_bytes() {
        [b'0', b'x' | b'X', _, ..] => (16, &word[2..]),
        [b'0', b'b' | b'B', _, ..] => (2, &word[2..]),
        [b'0', ..] => (8, word),
        _ => (10, word),
    };
    let append = |value: u32, digit: char| Some(value.wrapping_mul(radix).wrapping_add(digit.to_digit(radix)?));
    digits.chars().try_fold(0, append).map(|value| value as i32)
}

fn apply(operator: &str, left: i32, right: Value) -> Value {
    let right = match operator {
        "&&" if left == 0 => return Ok(0),
        "||" if left != 0 => return Ok(1),
        _ => right?,
    };
    Ok(match operator {
        "/" | "%" if right == 0 => return Err("it divides by zero"),
        "**" if right < 0 || (left, right) == (0, 0) => return Err("the power is not a whole number"),
        "**" => left.wrapping_pow(right.unsigned_abs()),
        "*" => left.wrapping_mul(right),
        "/" => left.wrapping_div(right),
        "%" => left.wrapping_rem(right),
        "+" => left.wrapping_add(right),
        "-" => left.wrapping_sub(right),
        "<<" => left.wrapping_shl(right as u32),
        ">>" => left.wrapping_shr(right as u32),
        "<" => (left < right).into(),
        "<=" => (left <= right).into(),
        ">" => (left > right).into(),
        ">=" => (left >= right).into(),
        "==" | "=" => (left == right).into(),
        "!=" => (left != right).into(),
        "&" => left & right,
        "^" => left ^ right,
        "|" => left | right,
        "&&" | "||" => (right != 0).into(),
        _ => unreachable!("`{operator}` is in the table of operators"),
    })
}

impl fmt::Display for Problem {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Name(name) => write!(out, "`{name}` is neither a number nor a macro"),
            Self::Expected(what) => write!(out, "{what} is missing"),
            Self::Undefined(why) => out.write_str(why),
            Self::Nesting => write!(out, "it nests deeper than the limit of {}", limits::NESTING),
        }
    }
}
