//! Why there is no result.

use std::io;
use std::path::{Path, PathBuf};

use spelunk_compiler::native::BuildError;
use spelunk_load::LoadError;

use crate::{Cutoff, Diagnostic};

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
    /// A model, or a file of properties or traces, has these mistakes or is past a limit on sizes. A [`Run`](crate::Run)
    /// leaves the warnings among them.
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
        /// That, and what was found in the other properties.
        all: Vec<Diagnostic>,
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
    /// An export cannot be written.
    #[error(transparent)]
    Output(io::Error),
    /// Reading or compiling was cut short. A search has this in its result instead.
    #[error(transparent)]
    Cutoff(#[from] Cutoff),
}

impl Error {
    /// The mistakes in a model or in properties, as far as they are [`Diagnostic`]s.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        match self {
            Self::Model(all) | Self::Formula { all, .. } => all,
            _ => &[],
        }
    }

    pub(crate) fn unsupported(message: impl ToString) -> Self {
        Self::Unsupported { message: message.to_string() }
    }

    pub(crate) fn without_warnings(mut self) -> Self {
        if let Self::Model(all) | Self::Formula { all, .. } = &mut self {
            all.retain(Diagnostic::is_error);
        }
        self
    }

    pub(crate) fn of_properties(all: Vec<Diagnostic>) -> Self {
        let first = all.iter().find(|diagnostic| diagnostic.is_error());
        match first.zip(first.and_then(Diagnostic::formula)) {
            Some((first, formula)) => Self::Formula { formula: formula.into(), diagnostic: first.clone().into(), all },
            None => Self::Model(all),
        }
    }

    pub(crate) fn of_reader(error: LoadError, path: Option<&Path>) -> Self {
        match error {
            LoadError::Io(source) => Self::Io { path: path.map(Into::into).unwrap_or_default(), source },
            LoadError::Cutoff(cutoff) => Self::Cutoff(cutoff),
            LoadError::Template { path, cause } => Self::of_reader(*cause, Some(&path)),
            LoadError::Dve(all) => Self::Model(all.iter().map(|remark| Diagnostic::of_reader(remark, path)).collect()),
            LoadError::Notation(remark) => Self::Model(vec![Diagnostic::of_reader(&remark, path)]),
            other => Self::Model(vec![Diagnostic::error(other).about(path)]),
        }
    }

    pub(crate) fn of_search(error: spelunk_explicit::Error) -> Self {
        use spelunk_explicit::Error::*;
        match error {
            TooLarge(_) => Self::Model(vec![Diagnostic::error(error)]),
            Build(BuildError::NoRustc(..) | BuildError::OldRustc(_)) => Self::NoRustc { message: error.to_string() },
            Build(_) | Library(_) => Self::Native { message: error.to_string() },
            Checkpoint { folder, cause } => Self::Checkpoint { folder, message: cause.to_string() },
            _ => Self::unsupported(error),
        }
    }
}

/// For a file that is one of several, whose mistakes are all to be shown.
pub(crate) fn unreadable(path: &Path, error: &io::Error) -> Diagnostic {
    let cause = if error.kind() == io::ErrorKind::NotFound { "no such file".into() } else { error.to_string() };
    Diagnostic::error(cause).about(Some(path))
}
