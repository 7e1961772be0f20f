//! Where runs take place.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use tempfile::TempDir;
use xxhash_rust::xxh3::xxh3_64;

use super::Error;

/// The folder of a campaign, which no other uses meanwhile. It goes at the end unless runs are kept in it.
pub struct Folder {
    path: PathBuf,
    _lock: File,
}

impl Folder {
    const LOCK: &str = ".lock";
    /// For all that is not kept.
    const SCRATCH: &str = ".scratch";

    pub fn claim(results: &Path) -> Result<Self, Error> {
        let path = results.canonicalize()?.with_added_extension("runs");
        fs::create_dir_all(&path)?;
        let lock = File::create(path.join(Self::LOCK))?;
        // Some file systems of clusters have no locks.
        if let Err(TryLockError::WouldBlock) = lock.try_lock() {
            return Err(Error::Busy);
        }
        // A campaign that was killed has left it behind.
        let _ = fs::remove_dir_all(path.join(Self::SCRATCH));
        fs::create_dir_all(path.join(Self::SCRATCH))?;
        Ok(Self { path, _lock: lock })
    }

    /// An empty folder that goes when it is dropped.
    pub fn scratch(&self) -> io::Result<TempDir> {
        tempfile::tempdir_in(self.path.join(Self::SCRATCH))
    }

    /// Keeps `scratch` at the path that `names` make up, in place of what is there.
    pub fn keep(&self, scratch: TempDir, names: &[&str]) -> io::Result<()> {
        let place = names.iter().fold(self.path.clone(), |path, name| path.join(file_name(name)));
        fs::create_dir_all(place.parent().expect("there is a name"))?;
        let _ = fs::remove_dir_all(&place);
        // A tool may have removed its own folder.
        if scratch.path().exists() { fs::rename(scratch.keep(), place) } else { Ok(()) }
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(self.path.join(Self::SCRATCH));
        let _ = fs::remove_file(self.path.join(Self::LOCK));
        let _ = fs::remove_dir(&self.path);
    }
}

/// A name that is not plain loses what a path would make something of, and gets a hash to keep it apart.
fn file_name(name: &str) -> String {
    let is_plain = |it: char| it.is_ascii_alphanumeric() || "-_=.".contains(it);
    let plain: String = name.trim_start_matches('.').chars().filter(|&it| is_plain(it)).take(100).collect();
    if plain == name { plain } else { format!("{plain}~{:016x}", xxh3_64(name.as_bytes())) }
}
