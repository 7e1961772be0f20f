//! Files that appear whole or not at all, and that are open to no more people than the files that they replace.

use std::fs::{File, Metadata, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

const GROUP_BITS: u32 = 0o070;

/// A file that takes the place of its path only when it is finished. Otherwise it goes when it is dropped.
#[derive(Debug)]
pub struct Draft {
    place: PathBuf,
    file: NamedTempFile,
}

impl Draft {
    /// An empty draft for `path`. A link stays a link, and what it points to is replaced.
    pub fn new(path: &Path) -> io::Result<Self> {
        let place = resolve(path)?;
        let (Some(folder), Some(name)) = (place.parent(), place.file_name()) else {
            return Err(io::ErrorKind::IsADirectory.into());
        };
        let earlier = place.metadata().ok();
        // Whoever opens the draft before it has the earlier file's permissions could go on reading it.
        let permissions = Permissions::from_mode(if earlier.is_some() { 0o600 } else { 0o666 });
        let prefix = Self::prefix(&name.to_string_lossy());
        let file = tempfile::Builder::new().prefix(&prefix).permissions(permissions).tempfile_in(folder)?;
        if let Some(earlier) = earlier {
            inherit(file.as_file(), &earlier);
        }
        Ok(Self { place, file })
    }

    /// How the names of the drafts for a file of this `name` start. A process that is killed leaves its drafts behind.
    pub fn prefix(name: &str) -> String {
        format!(".{}.spelunk-", &name[..name.floor_char_boundary(100)])
    }

    /// The path that it will have, without links.
    pub fn place(&self) -> &Path {
        &self.place
    }

    /// Where its content goes.
    pub fn file(&self) -> &File {
        self.file.as_file()
    }

    /// Puts it in its place.
    pub fn finish(self) -> io::Result<()> {
        self.file.persist(&self.place)?;
        Ok(())
    }
}

fn resolve(path: &Path) -> io::Result<PathBuf> {
    match path.canonicalize() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {}
        outcome => return outcome,
    }
    let path = std::path::absolute(path)?;
    match (path.parent(), path.file_name()) {
        (Some(folder), _) if let Ok(target) = path.read_link() => resolve(&folder.join(target)),
        (Some(folder), Some(name)) => Ok(folder.canonicalize()?.join(name)),
        _ => Err(io::ErrorKind::NotFound.into()),
    }
}

/// Where a file system has no owners or permissions, the draft stays as private as it was made.
fn inherit(file: &File, earlier: &Metadata) {
    let mut mode = earlier.mode() & 0o777;
    if fchown(file, None, Some(earlier.gid())).is_err() {
        // These rights were meant for another group.
        mode &= !GROUP_BITS;
    }
    let _ = file.set_permissions(Permissions::from_mode(mode));
    // Only root can give a file away.
    let _ = fchown(file, Some(earlier.uid()), None);
}
