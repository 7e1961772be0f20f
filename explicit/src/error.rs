//! Why there is no result.

use std::path::PathBuf;

use spelunk_compiler::TooLarge;
use spelunk_compiler::native::{BuildError, Inexpressible};
use spelunk_runtime::library::LibraryError;

/// Why a model cannot be run at all.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum Error {
    #[error(transparent)]
    TooLarge(#[from] TooLarge),
    #[error(transparent)]
    Build(#[from] BuildError),
    #[error(transparent)]
    Library(#[from] LibraryError),
    #[error(transparent)]
    Dve2c(#[from] Inexpressible),
    #[error("the dump cannot be written: {0}")]
    Dump(std::io::Error),
    #[error("{}: {cause}", folder.display())]
    Checkpoint { folder: PathBuf, cause: Unusable },
    #[error("rank 0 has turned this process away: {0}")]
    Refused(String),
    #[error("{0}")]
    Unsupported(String),
}

/// Why a folder of checkpoints cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum Unusable {
    #[error("it cannot be used for checkpoints: {0}")]
    Folder(String),
    #[error("another run is using it")]
    Locked,
    #[error("some rank does not see this folder; all need the same one, as on a shared file system")]
    Unshared,
    #[error("it has no checkpoint to resume")]
    Empty,
    #[error("it has a checkpoint already: resume that, or delete the folder")]
    Occupied,
    #[error("its checkpoint has format {0}, which takes a later version of spelunk")]
    Version(u32),
    #[error("its checkpoint is damaged: {file} {flaw}")]
    Damaged { file: String, flaw: String },
    #[error("its checkpoint is of another model: the {part} differ from those of {name:?} when it was saved")]
    Model { name: String, part: String },
    #[error("its checkpoint was saved by another command, or for other properties or another order of them")]
    Question,
    #[error("its checkpoint comes from a lossy store, so it can only go on in one")]
    Lossy,
    #[error("its states do not fit this layout: resume with the optimisations with which it was saved")]
    Layout,
}

impl Unusable {
    pub(crate) fn damaged(file: &str, flaw: impl ToString) -> Self {
        Self::Damaged { file: file.into(), flaw: flaw.to_string() }
    }

    pub(crate) fn unreadable(file: &str, error: &std::io::Error) -> Self {
        match error.kind() {
            std::io::ErrorKind::NotFound => Self::damaged(file, "is missing"),
            std::io::ErrorKind::UnexpectedEof => Self::damaged(file, "is cut short"),
            _ => Self::damaged(file, format!("cannot be read: {error}")),
        }
    }
}
