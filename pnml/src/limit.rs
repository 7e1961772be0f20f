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
    /// Classes of tokens in a net from PIPE.
    TokenClasses,
    /// Final markings times places.
    Finals,
    /// Elements in the declarations and terms of a coloured net.
    TermElements,
    /// Parts of terms that arise when tuples are multiplied out over sums and partitions, or operators replaced.
    Expansion,
    /// Integers in one range.
    Range,
    /// Components of one product, with nested products flattened.
    Components,
    /// Colours of one product.
    Colours,
    /// Variables of one transition, with one for each component of a product.
    Variables,
}

impl Limit {
    /// The most that is accepted.
    pub(crate) const fn most(self) -> u64 {
        match self {
            Self::Places => spelunk_petri::MAX_PLACES as u64,
            Self::Transitions => spelunk_petri::MAX_TRANSITIONS as u64,
            Self::Arcs => 1 << 27,
            Self::Ids => 1 << 25,
            Self::Nesting => 200,
            Self::Token => 1 << 26,
            Self::Document => 1 << 33,
            Self::Compression => 400,
            Self::TokenClasses => 1 << 8,
            Self::Finals => 1 << 24,
            Self::TermElements => 1 << 23,
            Self::Expansion => 1 << 22,
            Self::Range => 1 << 31,
            Self::Components => 64,
            Self::Colours => 1 << 62,
            Self::Variables => 500,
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
            Self::TokenClasses => "classes of tokens",
            Self::Finals => "final markings times places",
            Self::TermElements => "elements in declarations and terms",
            Self::Expansion => "parts of terms, once tuples are multiplied out and operators replaced",
            Self::Range => "integers in one range",
            Self::Components => "components in one product",
            Self::Colours => "colours in one product",
            Self::Variables => "variables in one transition",
        };
        write!(f, "{} {what}", self.most())
    }
}
