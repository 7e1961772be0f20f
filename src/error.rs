//! Why there is no result.

use std::path::{Path, PathBuf};
use std::{fmt, io};

use spelunk_ir::{Diagnostic, Severity};
use spelunk_load::LoadError;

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
    #[error("{}", Vec::from_iter(.0.iter().map(Remark::to_string)).join("\n"))]
    Model(Vec<Remark>),
    /// A formula has a mistake.
    #[error("in `{formula}`: {remark}")]
    #[non_exhaustive]
    Formula {
        /// The formula.
        formula: String,
        /// The mistake.
        remark: Box<Remark>,
    },
    /// Native code was asked for, and cannot be built or loaded.
    #[error("{0}")]
    Native(String),
    /// A folder of checkpoints cannot be used.
    #[error("{0}")]
    Checkpoint(String),
    /// The model, the properties and the options do not go together.
    #[error("{0}")]
    Unsupported(String),
}

/// A mistake in a model or a formula, or a warning about one.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Remark {
    /// What is wrong. In XML, this has the place too.
    pub message: String,
    /// The file, if it is about one.
    pub path: Option<PathBuf>,
    /// The line and the column in characters, both from 1.
    pub position: Option<(usize, usize)>,
    /// What might mend it.
    pub help: Option<String>,
}

impl Remark {
    pub(crate) fn plain(message: impl ToString, path: Option<&Path>) -> Self {
        Self { message: message.to_string(), path: path.map(Into::into), position: None, help: None }
    }

    pub(crate) fn at(diagnostic: &Diagnostic, text: &str, path: Option<&Path>) -> Self {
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
impl fmt::Display for Remark {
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
                Self::Model(all.iter().filter(is_error).map(|it| Remark::of_reader(it, path)).collect())
            }
            LoadError::Tina(remark) => Self::Model(vec![Remark::of_reader(&remark, path)]),
            other => Self::Model(vec![Remark::plain(other, path)]),
        }
    }

    pub(crate) fn of_checker(error: spelunk_checker::Error) -> Self {
        use spelunk_checker::Error::*;
        match error {
            TooLarge(_) => Self::Model(vec![Remark::plain(error, None)]),
            Build(_) | Library(_) => Self::Native(error.to_string()),
            Checkpoint { .. } => Self::Checkpoint(error.to_string()),
            _ => Self::Unsupported(error.to_string()),
        }
    }
}
