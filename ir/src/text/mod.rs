//! The text form of a model, as `docs/reference/ir.md` describes it. Compiled libraries carry it, so it is a stored format.

mod code;
mod colouring;
mod outline;
mod parse;
mod print;
mod scanner;
mod typing;

use crate::{BinaryOp, IntType, UnaryOp};

const MAGIC: &str = "spelunk-ir";

/// Raised by any change that an older reader would not understand. A model is written in the first version that can hold it.
const VERSION: u32 = 2;

/// The words that start a statement, and so need quotes as names.
const RESERVED: [&str; 5] = ["when", "let", "if", "else", "fail"];

const UNARY: [(&str, UnaryOp); 6] = [
    ("negate", UnaryOp::Negate),
    ("complement", UnaryOp::Complement),
    ("not", UnaryOp::Not),
    ("u8", UnaryOp::Wrap(IntType::U8)),
    ("i16", UnaryOp::Wrap(IntType::I16)),
    ("i32", UnaryOp::Wrap(IntType::I32)),
];

/// A symbol comes before those that it starts with.
const BINARY: [(&str, BinaryOp); 16] = [
    ("+", BinaryOp::Add),
    (">=", BinaryOp::Ge),
    ("==", BinaryOp::Eq),
    ("!=", BinaryOp::Ne),
    ("<=", BinaryOp::Le),
    ("<<", BinaryOp::Shl),
    (">>", BinaryOp::Shr),
    ("<", BinaryOp::Lt),
    (">", BinaryOp::Gt),
    ("-", BinaryOp::Sub),
    ("*", BinaryOp::Mul),
    ("/", BinaryOp::Div),
    ("%", BinaryOp::Rem),
    ("&", BinaryOp::BitAnd),
    ("|", BinaryOp::BitOr),
    ("^", BinaryOp::BitXor),
];

/// The plain name or keyword that `text` starts with, which may be empty.
fn leading_word(text: &str) -> &str {
    let mut length = 0;
    loop {
        length += match text.as_bytes()[length..] {
            [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => 1,
            [b'0'..=b'9' | b'.', ..] if length > 0 => 1,
            [b'-', b'>', ..] if length > 0 => 2,
            _ => return &text[..length],
        };
    }
}
