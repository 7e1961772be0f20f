//! What a reader has to say about a text. Readers only collect these; the command line draws them.

use std::ops::Range;

/// Whether the input can still be used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// The input is refused.
    Error,
    /// The input is read, but may not mean what its author thinks.
    Warning,
}

/// One finding about one place in a text.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
#[non_exhaustive]
pub struct Diagnostic {
    /// Whether the input can still be used.
    pub severity: Severity,
    /// The cause, in lower case and without a full stop.
    pub message: String,
    /// Byte offsets into the text that was read.
    pub span: Range<usize>,
    /// What to do about it, where that is clear.
    pub help: Option<String>,
    /// Remarks on places in the same text, such as the macro call that led here.
    pub labels: Vec<(Range<usize>, String)>,
}

impl Diagnostic {
    /// A reason to refuse the input.
    pub fn error(span: Range<usize>, message: impl Into<String>) -> Self {
        Self { severity: Severity::Error, message: message.into(), span, help: None, labels: Vec::new() }
    }

    /// A doubt about input that is accepted.
    pub fn warning(span: Range<usize>, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(span, message) }
    }

    /// Adds advice.
    #[must_use]
    pub fn with_help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }
}
