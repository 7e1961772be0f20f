//! The sizes past which a file is refused.

use std::fmt;

use crate::ErrorKind;

/// Something of which a file may only have so much.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Limit {
    /// Places.
    Places,
    /// Transitions.
    Transitions,
    /// Arcs, with parallel ones counted singly.
    Arcs,
    /// Distinct ids, declared or referred to.
    Ids,
    /// Elements inside one another.
    Nesting,
    /// Bytes in one tag, comment or text.
    Token,
    /// Bytes of XML.
    Document,
    /// Unpacked bytes for each gzipped byte.
    Compression,
}

impl Limit {
    /// The most that is accepted.
    pub const fn most(self) -> u64 {
        match self {
            Self::Places => 1 << 22,
            Self::Transitions => 1 << 24,
            Self::Arcs => 1 << 27,
            Self::Ids => 1 << 25,
            Self::Nesting => 200,
            Self::Token => 1 << 26,
            Self::Document => 1 << 33,
            Self::Compression => 400,
        }
    }

    pub(crate) fn check(self, amount: u64) -> Result<(), ErrorKind> {
        if amount <= self.most() { Ok(()) } else { Err(ErrorKind::TooLarge(self)) }
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let what = match self {
            Self::Places => "places",
            Self::Transitions => "transitions",
            Self::Arcs => "arcs",
            Self::Ids => "ids",
            Self::Nesting => "levels of nested elements",
            Self::Token => "bytes in one tag, comment or text",
            Self::Document => "bytes of XML",
            Self::Compression => "unpacked bytes for each gzipped byte",
        };
        write!(f, "{} {what}", self.most())
    }
}
