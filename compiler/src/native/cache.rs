//! Compiled libraries, kept between runs.
//!
//! An entry is one file, written by atomic rename and named after what it was made from and after its own checksum.
//! So concurrent runs cannot see half of one, and a damaged one is noticed before it is loaded. Whatever goes wrong
//! here is a miss, and never an error.

use std::cmp::Reverse;
use std::fs::{self, DirBuilder, File};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use xxhash_rust::xxh3::xxh3_128;

use super::{Built, Source, rustc};

/// Beyond either limit, the entries that were used longest ago go.
const MOST_BYTES: u64 = 512 << 20;
const MOST_ENTRIES: usize = 1000;

/// A folder of compiled libraries.
#[derive(Clone, Debug)]
pub struct Cache {
    folder: PathBuf,
}

impl Cache {
    /// The cache in `SPELUNK_CACHE`, or else in the user's cache folder.
    pub fn of_user() -> Option<Self> {
        let chosen = std::env::var_os("SPELUNK_CACHE").filter(|it| !it.is_empty()).map(PathBuf::from);
        chosen.or_else(|| Some(dirs::cache_dir()?.join("spelunk"))).map(|root| Self::at(&root))
    }

    /// The cache below `root`.
    pub fn at(root: &Path) -> Self {
        Self { folder: root.join("libraries") }
    }

    /// The sound library for `source`, if there is one.
    pub fn find(&self, source: &Source) -> Option<PathBuf> {
        let key = key(source);
        let entries = self.entries().ok()?.filter(|entry| entry.file_name().to_string_lossy().starts_with(&key));
        let is_sound = |path: &PathBuf| fs::read(path).is_ok_and(|bytes| path.ends_with(name(&key, &bytes)));
        let path = entries.map(|entry| entry.path()).find(is_sound)?;
        // In a read-only cache the entry merely looks older than it is.
        let _ = File::open(&path).and_then(|file| file.set_modified(SystemTime::now()));
        Some(path)
    }

    /// Keeps the library that was built from `source`, and says where.
    pub fn keep(&self, source: &Source, built: &Built) -> io::Result<PathBuf> {
        DirBuilder::new().recursive(true).mode(0o700).create(&self.folder)?;
        self.evict()?;
        let bytes = fs::read(built.path())?;
        let (path, mut file) =
            (self.folder.join(name(&key(source), &bytes)), tempfile::NamedTempFile::new_in(&self.folder)?);
        file.write_all(&bytes)?;
        file.persist(&path)?;
        Ok(path)
    }

    /// Libraries are code, so a folder that someone else can write to is not used.
    fn entries(&self) -> io::Result<impl Iterator<Item = fs::DirEntry>> {
        let folder = fs::metadata(&self.folder)?;
        if folder.uid() != rustix::process::geteuid().as_raw() || folder.mode() & 0o022 != 0 {
            return Err(io::ErrorKind::PermissionDenied.into());
        }
        Ok(fs::read_dir(&self.folder)?.flatten())
    }

    fn evict(&self) -> io::Result<()> {
        let mut entries: Vec<_> =
            self.entries()?.filter_map(|entry| Some((entry.metadata().ok()?, entry.path()))).collect();
        entries.sort_by_key(|(metadata, _)| Reverse(metadata.modified().ok()));
        let mut bytes = 0;
        for (nth, (metadata, path)) in entries.into_iter().enumerate() {
            bytes += metadata.len();
            if bytes > MOST_BYTES || nth + 1 >= MOST_ENTRIES {
                // Another run may have removed it already.
                let _ = fs::remove_file(path);
            }
        }
        Ok(())
    }
}

/// The source, the version of this compiler, the machine and its processor's features. The version of rustc is left
/// out: the ABI is C's, and asking for it would start rustc in every run.
fn key(source: &Source) -> String {
    let machine = (std::env::consts::ARCH, std::env::consts::OS, rustc::arguments());
    let description = format!("{:?}", (source.fingerprint(), env!("CARGO_PKG_VERSION"), machine));
    format!("{:032x}", xxh3_128(description.as_bytes()))
}

fn name(key: &str, library: &[u8]) -> String {
    format!("{key}-{:032x}.{}", xxh3_128(library), std::env::consts::DLL_EXTENSION)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_entries_used_longest_ago_make_room() {
        let root = tempfile::tempdir().unwrap();
        let cache = Cache::at(root.path());
        DirBuilder::new().mode(0o700).create(&cache.folder).unwrap();
        for (name, age) in [("old", 30), ("new", 10), ("middling", 20)] {
            let file = File::create(cache.folder.join(name)).unwrap();
            file.set_len(MOST_BYTES / 2).unwrap();
            file.set_modified(SystemTime::now() - std::time::Duration::from_secs(age)).unwrap();
        }
        cache.evict().unwrap();
        let mut left: Vec<_> = cache.entries().unwrap().map(|entry| entry.file_name()).collect();
        left.sort();
        assert_eq!(left, ["middling", "new"]);
    }
}
