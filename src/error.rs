//! Why there is no result.

use std::path::{Path, PathBuf};
use std::{fmt, io};

use spelunk_compiler::native::BuildError;
use spelunk_ir::Severity;
use spelunk_load::LoadError;

use crate::Cutoff;

/// Why there is no result.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file cannot be read.
    #[error("{}: {source}", path.display())]
    #[non_exhaustive]
    Io {
        /// The file.
        path: PathBuf,
        /// What the system says.
        source: io::Error,
    },
    /// A model has these mistakes, or is past a limit on sizes.
    #[error("{}", Vec::from_iter(.0.iter().map(Diagnostic::to_string)).join("\n"))]
    Model(Vec<Diagnostic>),
    /// A formula has a mistake.
    #[error("in `{formula}`: {diagnostic}")]
    #[non_exhaustive]
    Formula {
        /// The formula.
        formula: String,
        /// The mistake.
        diagnostic: Box<Diagnostic>,
    },
    /// Native code was asked for, and rustc cannot be run or is too old.
    #[error("{message}")]
    #[non_exhaustive]
    NoRustc {
        /// Why not.
        message: String,
    },
    /// Native code was asked for, and cannot be built or loaded.
    #[error("{message}")]
    #[non_exhaustive]
    Native {
        /// Why not.
        message: String,
    },
    /// A folder of checkpoints cannot be used.
    #[error("{}: {message}", folder.display())]
    #[non_exhaustive]
    Checkpoint {
        /// The folder.
        folder: PathBuf,
        /// Why not.
        message: String,
    },
    /// The model, the properties and the options do not go together.
    #[error("{message}")]
    #[non_exhaustive]
    Unsupported {
        /// Which of them.
        message: String,
    },
    /// [Compiling](crate::Model::compile) was cut short. A search has this in its result instead.
    #[error(transparent)]
    Cutoff(Cutoff),
}

/// A mistake or a warning, with its place if it has one.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// What is wrong. In XML, this has the place too.
    pub message: String,
    /// The file, if it is about one.
    pub path: Option<PathBuf>,
    /// The line and the column in characters, both from 1.
    pub position: Option<(usize, usize)>,
    /// What might mend it.
    pub help: Option<String>,
}

impl Diagnostic {
    pub(crate) fn plain(message: impl ToString, path: Option<&Path>) -> Self {
        Self { message: message.to_string(), path: path.map(Into::into), position: None, help: None }
    }

    pub(crate) fn at(diagnostic: &spelunk_ir::Diagnostic, text: &str, path: Option<&Path>) -> Self {
        let position = text.get(..diagnostic.span.start).map(spelunk_load::place_after);
        Self { position, help: diagnostic.help.clone(), ..Self::plain(&diagnostic.message, path) }
    }

    pub(crate) fn of_reader(remark: &spelunk_load::Remark, path: Option<&Path>) -> Self {
        match remark {
            spelunk_load::Remark::At { diagnostic, text } => Self::at(diagnostic, text, path),
            spelunk_load::Remark::Within { path, remark } => Self::of_reader(remark, Some(path)),
            _ => Self::plain(remark, path),
        }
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

impl Error {
    pub(crate) fn of_reader(error: LoadError, path: Option<&Path>) -> Self {
        let is_error = |remark: &&spelunk_load::Remark| matches!(remark, spelunk_load::Remark::At { diagnostic, .. } if diagnostic.severity == Severity::Error);
        match error {
            LoadError::Io(source) => Self::Io { path: path.map(Into::into).unwrap_or_default(), source },
            LoadError::Template { path, cause } => Self::of_reader(*cause, Some(&path)),
            LoadError::Dve(all) => {
                Self::Model(all.iter().filter(is_error).map(|it| Diagnostic::of_reader(it, path)).collect())
            }
            LoadError::Notation(remark) => Self::Model(vec![Diagnostic::of_reader(&remark, path)]),
            other => Self::Model(vec![Diagnostic::plain(other, path)]),
        }
    }

    pub(crate) fn of_checker(error: spelunk_checker::Error) -> Self {
        use spelunk_checker::Error::*;
        match error {
            TooLarge(_) => Self::Model(vec![Diagnostic::plain(error, None)]),
            Build(BuildError::NoRustc(..) | BuildError::OldRustc(_)) => Self::NoRustc { message: error.to_string() },
            Build(_) | Library(_) => Self::Native { message: error.to_string() },
            Checkpoint { folder, cause } => Self::Checkpoint { folder, message: cause.to_string() },
            _ => Self::Unsupported { message: error.to_string() },
        }
    }
}
