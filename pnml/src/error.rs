//! Why a file is refused, or doubted. Text from the file is quoted with escapes, so a message is always one line.

use std::fmt;
use std::io;

use spelunk_ir::MAX_TOKENS;

use crate::Limit;

/// A reason to refuse a file, with its place.
#[derive(Debug)]
#[non_exhaustive]
pub struct Error {
    /// The cause.
    pub kind: ErrorKind,
    /// The line of the XML, from 1.
    pub line: Option<u32>,
    /// The node or arc at fault, such as `arc "a7"`.
    pub element: Option<String>,
}

/// The cause of an [`Error`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The system could not supply the bytes.
    #[error("cannot read the file: {0}")]
    Io(io::Error),
    /// The gzip or tar layer is broken.
    #[error("the archive is truncated or corrupt: {0}")]
    Archive(String),
    /// A folder or an archive has no model, or more than one.
    #[error("a contest instance holds exactly one model.pnml, and this folder or archive does not")]
    NotAnInstance,
    /// There is no element at all.
    #[error("the file is empty")]
    Empty,
    /// The XML is not well formed.
    #[error("bad XML: {0}")]
    Syntax(String),
    /// The root element has this name.
    #[error("this is not PNML: the root element is <{0}>, not <pnml>")]
    NotPnml(String),
    /// A part that PNML requires is absent.
    #[error("{0} is missing")]
    Missing(String),
    /// Something that may occur once occurs again.
    #[error("{0} is given twice")]
    Repeated(String),
    /// The reader does not know what something means.
    #[error("{found} is not supported: {reason}")]
    Unsupported {
        /// The construct, as the file spells it.
        found: String,
        /// What it stands for, where that is known.
        reason: &'static str,
    },
    /// Two nodes have one id.
    #[error("the id is already used on line {first_line}")]
    DuplicateId {
        /// Where the first of them is.
        first_line: u32,
    },
    /// An arc or a reference names this id, which no node has.
    #[error("no place or transition has the id {0:?}")]
    UnknownNode(String),
    /// An arc joins two places or two transitions.
    #[error("an arc must join a place and a transition, but {0:?} and {1:?} are of one kind")]
    SameKind(String, String),
    /// A reference place leads to the transition with this id, or a reference transition to the place.
    #[error("it refers to {0:?}, which is the other kind of node")]
    WrongReference(String),
    /// References lead back to themselves.
    #[error("the references form a cycle")]
    ReferenceCycle,
    /// A marking or a weight is no number, or too small a one.
    #[error("expected a whole number of at least {least}, found {text:?}")]
    BadNumber {
        /// What the file says.
        text: String,
        /// 0 for a marking or a weight, and 1 for a capacity.
        least: i64,
    },
    /// A marking, a weight or the sum over parallel arcs is too great.
    #[error("{0} is more than the limit of {MAX_TOKENS} tokens")]
    TooManyTokens(String),
    /// A reference names something that is not declared.
    #[error("no {kind} has the id {id:?}")]
    Undeclared {
        /// What it should be, such as `sort`.
        kind: &'static str,
        /// The id in the reference.
        id: String,
    },
    /// A term of a coloured net has the wrong sort.
    #[error("expected a term of the sort {expected}, found one of the sort {found}")]
    IllTyped {
        /// The sort that must stand there.
        expected: String,
        /// The term's sort.
        found: String,
    },
    /// A subprocess, or a term or a sort of a coloured net, is wrong in another way.
    #[error("{0}")]
    IllFormed(String),
    /// The net as a whole makes no sense, or is too large.
    #[error(transparent)]
    Flaw(spelunk_petri::Flaw),
    /// The file is too large in one respect.
    #[error("the file exceeds the limit of {0}")]
    TooLarge(Limit),
}

/// A doubt about a file that was accepted.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Warning {
    /// The line of the XML, from 1.
    pub line: u32,
    /// The doubt, in lower case and without a full stop.
    pub message: String,
}

impl ErrorKind {
    pub(crate) fn at(self, line: u32) -> Error {
        Error { line: Some(line), ..self.into() }
    }
}

impl Error {
    /// Names the element at fault, unless one inside it is named already.
    pub(crate) fn within(mut self, tag: &str, id: &str) -> Self {
        self.element.get_or_insert_with(|| format!("{tag} {:?}", excerpt(id)));
        self
    }
}

impl From<ErrorKind> for Error {
    fn from(kind: ErrorKind) -> Self {
        Self { kind, line: None, element: None }
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        // The gzip layer sends its verdicts through the readers above it.
        error.downcast().unwrap_or_else(ErrorKind::Io).into()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(line) = self.line {
            write!(f, "line {line}: ")?;
        }
        if let Some(element) = &self.element {
            write!(f, "{element}: ")?;
        }
        self.kind.fmt(f)
    }
}

impl std::error::Error for Error {}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}: {}", self.line, self.message)
    }
}

/// As much of `text` as a message should quote.
pub(crate) fn excerpt(text: &str) -> String {
    match text.char_indices().nth(200) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text.to_owned(),
    }
}

/// An excerpt without control characters, for text that a message shows outside quotes.
pub(crate) fn printable(text: &str) -> String {
    excerpt(text).replace(char::is_control, " ")
}
