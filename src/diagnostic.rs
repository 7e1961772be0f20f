//! Mistakes, warnings and notes.

use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use spelunk_load::{Remark, place_after};

/// A mistake, a warning or a note, with its place if it has one.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// How much it matters.
    pub severity: Severity,
    /// What is wrong. In XML, this has the place too.
    pub message: String,
    /// The file, if it is about one.
    pub path: Option<PathBuf>,
    /// The line and the column in characters, both from 1.
    pub position: Option<(usize, usize)>,
    /// What might mend it.
    pub help: Option<String>,
    /// The text at that position, for showing it.
    pub excerpt: Option<Excerpt>,
}

/// How much a [`Diagnostic`] matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// The input is refused.
    Error,
    /// Something may not be what its author meant.
    Warning,
    /// Nothing is wrong, but it is worth knowing.
    Note,
}

/// The part of a text that a [`Diagnostic`] is about.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Excerpt {
    /// What the text is: a path, or for a formula its flag on the command line.
    pub origin: String,
    /// The whole text.
    pub text: Arc<str>,
    /// The bytes of the part.
    pub span: Range<usize>,
    /// Remarks on parts of the same text, such as the macro call that led here.
    pub labels: Vec<(Range<usize>, String)>,
}

impl Excerpt {
    /// The line and the column after the part.
    pub fn end(&self) -> Option<(usize, usize)> {
        self.text.get(..self.span.end).map(place_after)
    }
}

/// Leaves out the text, which may be a whole file.
impl fmt::Debug for Excerpt {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Excerpt").field("origin", &self.origin).field("span", &self.span).finish_non_exhaustive()
    }
}

impl Diagnostic {
    pub(crate) fn error(message: impl ToString) -> Self {
        let (severity, message) = (Severity::Error, message.to_string());
        Self { severity, message, path: None, position: None, help: None, excerpt: None }
    }

    pub(crate) fn warning(message: impl ToString) -> Self {
        Self { severity: Severity::Warning, ..Self::error(message) }
    }

    pub(crate) fn note(message: impl ToString) -> Self {
        Self { severity: Severity::Note, ..Self::error(message) }
    }

    pub(crate) fn about(self, path: Option<&Path>) -> Self {
        Self { path: path.map(Into::into), ..self }
    }

    pub(crate) fn in_text(finding: &spelunk_ir::Diagnostic, text: &Arc<str>, origin: &str) -> Self {
        let (span, labels) = (finding.span.clone(), finding.labels.clone());
        Self {
            severity: if finding.severity == spelunk_ir::Severity::Error { Severity::Error } else { Severity::Warning },
            position: text.get(..span.start).map(place_after),
            help: finding.help.clone(),
            excerpt: Some(Excerpt { origin: origin.into(), text: text.clone(), span, labels }),
            ..Self::error(&finding.message)
        }
    }

    pub(crate) fn in_file(finding: &spelunk_ir::Diagnostic, text: &Arc<str>, path: Option<&Path>) -> Self {
        Self::in_text(finding, text, &path.map(Path::to_string_lossy).unwrap_or_default()).about(path)
    }

    pub(crate) fn of_reader(remark: &Remark, path: Option<&Path>) -> Self {
        match remark {
            Remark::At { diagnostic, text } => Self::in_file(diagnostic, text, path),
            Remark::Within { path, remark } => Self::of_reader(remark, Some(path)),
            _ => Self::warning(remark).about(path),
        }
    }

    /// The formula that it is about, unless that stands in a file.
    pub(crate) fn formula(&self) -> Option<&str> {
        self.excerpt.as_ref().filter(|_| self.path.is_none()).map(|excerpt| &*excerpt.text)
    }

    /// Whether it is a reason to refuse the input.
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

/// `path:line:column: message`, as far as those are known.
impl fmt::Display for Diagnostic {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let path = self.path.iter().map(|path| format!("{}:", path.display()));
        let place = String::from_iter(path.chain(self.position.map(|(line, column)| format!("{line}:{column}:"))));
        write!(out, "{place}{}{}", if place.is_empty() { "" } else { " " }, self.message)
    }
}
