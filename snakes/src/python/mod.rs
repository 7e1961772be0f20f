//! The expressions of Python that nets commonly have, evaluated without Python.
//!
//! The parser is written here, because ABCD mixes its own grammar with Python's, token by token.

mod bag;
mod builtins;
mod code;
mod evaluate;
pub(crate) mod lexer;
mod operators;
mod syntax;
mod value;

pub(crate) use self::bag::{Cell, Count, Marking, NoMarking, Operand};
pub use self::code::{Code, Interpreter};
pub(crate) use self::code::{Machine, refusal};
pub use self::value::{Class, Foreign, Name, Value};

/// What `/` makes of two integers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Division {
    /// A float, as in Python 3.
    #[default]
    True,
    /// The quotient rounded down, as in Python 2.
    Floor,
    /// It is not known which, so only a division without a remainder has a value.
    Exact,
}

/// Why an expression has no value.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Halt {
    /// An exception, as Python prints it.
    #[error("{0}")]
    Raised(String),
    /// What it does that only Python can.
    #[error("{0} needs real Python")]
    NeedsPython(String),
    /// It depends on something that is not to be worked out now.
    #[error("it has not been evaluated")]
    Postponed,
}

type Evaluation<T> = Result<T, Halt>;

fn raise<T>(class: &str, message: impl std::fmt::Display) -> Evaluation<T> {
    Err(Halt::Raised(format!("{class}: {message}")))
}

fn needs_python<T>(what: impl Into<String>) -> Evaluation<T> {
    Err(Halt::NeedsPython(what.into()))
}

#[cfg(test)]
mod tests;
