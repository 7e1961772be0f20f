//! Results in files, which appear whole or not at all.
//!
//! A slip on the command line must not cost the user a file. No list could name all that is precious, so the rule is the
//! other way round: a result replaces only an empty file or an earlier result of its own kind, and never an input.

mod product;

use std::fmt::Display;
use std::fs::File;
use std::io::{self, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

pub use self::product::{Comment, Product};
use super::{Failed, messages};

/// A file that takes the place of its path only when it is finished.
pub struct Draft {
    /// As the user has written it.
    path: PathBuf,
    inner: spelunk_platform::draft::Draft,
}

impl Draft {
    /// A draft for a `product` of `model`. Open it before the work, so that a bad path is refused at once.
    pub fn new(path: &Path, product: Product, model: &Path) -> Result<Self, Failed> {
        let sources = [model.to_owned(), spelunk::files::template_of(model), model.join("model.pnml")];
        if sources.iter().any(|source| is_same_file(source, path)) {
            return Err(cannot_write(path, "it is the model"));
        }
        if path.is_file() && !product.may_replace(path).map_err(|error| cannot_write(path, error))? {
            let advice = "name another file, or remove this one first";
            return Err(cannot_write(path, format!("it exists, and is not {}; {advice}", product.description())));
        }
        Self::revising(path)
    }

    /// A new version of the file at `path`, whatever that holds.
    pub fn revising(path: &Path) -> Result<Self, Failed> {
        match path.metadata() {
            _ if path.as_os_str().as_encoded_bytes().ends_with(b"/") => {
                return Err(cannot_write(path, "it names a folder"));
            }
            Ok(earlier) if !earlier.is_file() => return Err(cannot_write(path, "it is not a plain file")),
            Ok(earlier) if earlier.permissions().readonly() => return Err(cannot_write(path, "it is read-only")),
            _ => {}
        }
        match spelunk_platform::draft::Draft::new(path) {
            Ok(inner) => Ok(Self { path: path.into(), inner }),
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                let cause = if path.is_symlink() { "it links into a folder that" } else { "its folder" };
                Err(cannot_write(path, format!("{cause} does not exist")))
            }
            Err(error) => Err(cannot_write(path, error.kind())),
        }
    }

    /// Refuses to replace `input`, which is of the same kind.
    pub fn sparing(self, input: Option<&Path>) -> Result<Self, Failed> {
        match input {
            Some(input) if is_same_file(input, &self.path) => Err(cannot_write(&self.path, "it is an input")),
            _ => Ok(self),
        }
    }

    /// Whether both would take the same place.
    pub fn collides_with(&self, other: &Self) -> bool {
        self.inner.place() == other.inner.place()
    }

    pub fn file(&self) -> &File {
        self.inner.file()
    }

    /// Appends `content`, and puts the file in its place.
    pub fn finish(self, content: &[u8]) -> Result<(), Failed> {
        let written = self.file().write_all(content).and_then(|()| self.inner.finish());
        written.map_err(|error| cannot_write(&self.path, error))
    }

    /// Leaves the path as it is, and tells the user the `reason`.
    pub fn abandon(self, reason: &str) {
        let outcome = if self.path.exists() { "stays as it was" } else { "is not written" };
        messages::note(format!("{reason}, so {} {outcome}", self.path.display()));
    }
}

fn is_same_file(one: &Path, other: &Path) -> bool {
    let identity = |path: &Path| path.metadata().ok().map(|file| (file.dev(), file.ino()));
    identity(one).is_some() && identity(one) == identity(other)
}

fn cannot_write(path: &Path, cause: impl Display) -> Failed {
    messages::error(format!("cannot write {}: {cause}", path.display()))
}
