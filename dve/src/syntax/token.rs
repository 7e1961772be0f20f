//! The words and signs of DVE.

use spelunk_ir::BinaryOp;

use super::ast::{Infix, Span};

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: Kind,
    pub start: usize,
    pub end: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Name,
    /// Digits, `true` or `false`.
    Number,
    Infix(Infix),

    Accept,
    Assert,
    Async,
    Byte,
    Channel,
    Commit,
    Const,
    Effect,
    /// The lexer takes it for a name, and the parser knows better where a part of a process starts.
    Final,
    Guard,
    Init,
    Int,
    Not,
    Process,
    Property,
    State,
    Sync,
    System,
    Trans,
    /// `buchi`, `rabin` and the like, which are reserved but not supported.
    Acceptance,

    Arrow,
    Bang,
    CloseBrace,
    CloseBracket,
    CloseParen,
    Colon,
    Comma,
    Dot,
    DotDot,
    Equals,
    OpenBrace,
    OpenBracket,
    OpenParen,
    Query,
    Semicolon,
    Tilde,

    Comment,
    /// A `/*` and the rest of the text.
    UnclosedComment,
    /// A character, or an operator of another language, that no rule accepts.
    Foreign,
    End,
}

impl Token {
    pub fn span(self) -> Span {
        self.start..self.end
    }
}

impl Kind {
    pub const MINUS: Self = Self::Infix(Infix::Strict(BinaryOp::Sub));

    /// The keywords that can start something outside a process.
    pub const ITEMS: &[Self] = &[Self::Byte, Self::Int, Self::Const, Self::Channel, Self::Process, Self::System];
    /// Those that can start a part of a process.
    pub const PARTS: &[Self] = &[
        Self::Byte,
        Self::Int,
        Self::Const,
        Self::State,
        Self::Init,
        Self::Commit,
        Self::Accept,
        Self::Final,
        Self::Assert,
        Self::Trans,
    ];
    /// Those that can start a clause of a transition, in their order.
    pub const CLAUSES: &[Self] = &[Self::Guard, Self::Sync, Self::Effect];

    pub fn of_word(word: &[u8]) -> Self {
        match word {
            b"accept" => Self::Accept,
            b"and" => Self::Infix(Infix::And),
            b"assert" => Self::Assert,
            b"async" => Self::Async,
            b"buchi" | b"genbuchi" | b"muller" | b"rabin" | b"streett" => Self::Acceptance,
            b"byte" => Self::Byte,
            b"channel" => Self::Channel,
            b"commit" => Self::Commit,
            b"const" => Self::Const,
            b"effect" => Self::Effect,
            b"false" | b"true" => Self::Number,
            b"guard" => Self::Guard,
            b"imply" => Self::Infix(Infix::Imply),
            b"init" => Self::Init,
            b"int" => Self::Int,
            b"not" => Self::Not,
            b"or" => Self::Infix(Infix::Or),
            b"process" => Self::Process,
            b"property" => Self::Property,
            b"state" => Self::State,
            b"sync" => Self::Sync,
            b"system" => Self::System,
            b"trans" => Self::Trans,
            _ => Self::Name,
        }
    }

    /// # Panics
    /// For a kind that has several spellings, or none.
    pub fn spelling(self) -> &'static str {
        match self {
            Self::Accept => "accept",
            Self::Assert => "assert",
            Self::Async => "async",
            Self::Byte => "byte",
            Self::Channel => "channel",
            Self::Commit => "commit",
            Self::Const => "const",
            Self::Effect => "effect",
            Self::Final => "final",
            Self::Guard => "guard",
            Self::Init => "init",
            Self::Int => "int",
            Self::Process => "process",
            Self::Property => "property",
            Self::State => "state",
            Self::Sync => "sync",
            Self::System => "system",
            Self::Trans => "trans",
            Self::Arrow => "->",
            Self::CloseBrace => "}",
            Self::CloseBracket => "]",
            Self::CloseParen => ")",
            Self::Colon => ":",
            Self::Equals => "=",
            Self::OpenBrace => "{",
            Self::Semicolon => ";",
            _ => unreachable!("{self:?} is never asked for by name"),
        }
    }

    /// Whether whatever is being read ends before this token at the latest, so that recovery never skips it.
    pub fn is_anchor(self) -> bool {
        self == Self::End || [Self::ITEMS, Self::PARTS, Self::CLAUSES].iter().any(|keywords| keywords.contains(&self))
    }

    pub fn starts_expression(self) -> bool {
        matches!(self, Self::Name | Self::Number | Self::OpenParen | Self::Not | Self::Bang | Self::Tilde | Self::MINUS)
    }
}
