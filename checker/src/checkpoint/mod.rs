//! Searches that survive their process.
//!
//! Each state is appended to a log when it is expanded. A checkpoint then only has to add the states that wait, and a
//! manifest that says how much of each file counts. So its cost does not grow with the store, and it can still be
//! written when memory has run out. Files hold plain packed states, and the manifest says how to read those, so nothing
//! depends on a hash function, a store, or the way in which a layout is chosen.

mod block;
mod encoding;
mod folder;
mod journal;
mod manifest;
mod reader;
mod writer;

use std::path::PathBuf;
use std::time::Duration;

pub(crate) use self::folder::Folder;
pub(crate) use self::journal::{Journal, Sealed};

/// Where and when a search is saved.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Checkpoints {
    /// The folder. All processes of a run must see the same one.
    pub folder: PathBuf,
    /// The time from one checkpoint to the next. One is also saved whenever the search stops.
    pub interval: Duration,
    /// Whether the search may carry on from a checkpoint in the folder. If not, a folder with one is refused.
    pub resumes: bool,
    /// Whether it may use a folder in which no search has been.
    pub starts: bool,
}

impl Checkpoints {
    /// Every ten minutes, carrying on from what `folder` has, if anything.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into(), interval: Duration::from_secs(600), resumes: true, starts: true }
    }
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
    fn damaged(file: &str, flaw: impl ToString) -> Self {
        Self::Damaged { file: file.into(), flaw: flaw.to_string() }
    }

    fn unreadable(file: &str, error: &std::io::Error) -> Self {
        match error.kind() {
            std::io::ErrorKind::NotFound => Self::damaged(file, "is missing"),
            std::io::ErrorKind::UnexpectedEof => Self::damaged(file, "is cut short"),
            _ => Self::damaged(file, format!("cannot be read: {error}")),
        }
    }
}
