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

const DRAFT: &str = ".spelunk-draft";

/// A folder of compiled libraries.
#[derive(Clone, Debug)]
pub struct Cache {
    folder: PathBuf,
}

/// How much a cache holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    /// Its libraries.
    pub entries: usize,
    /// Their size.
    pub bytes: u64,
}

impl Cache {
    /// Beyond either limit, the entries that were used longest ago go.
    pub const CAPACITY: Usage = Usage { entries: 1000, bytes: 512 << 20 };

    /// The cache in `SPELUNK_CACHE`, or else in the user's cache folder.
    pub fn of_user() -> Option<Self> {
        let chosen = std::env::var_os("SPELUNK_CACHE").filter(|path| !path.is_empty()).map(PathBuf::from);
        chosen.or_else(|| Some(dirs::cache_dir()?.join("spelunk"))).map(|root| Self::at(&root))
    }

    /// The cache below `root`.
    pub fn at(root: &Path) -> Self {
        Self { folder: root.join("libraries") }
    }

    /// Where its entries are.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// What it holds.
    pub fn usage(&self) -> io::Result<Usage> {
        let libraries = self.libraries()?;
        Ok(Usage { entries: libraries.len(), bytes: libraries.iter().map(|(metadata, _)| metadata.len()).sum() })
    }

    /// Removes every entry.
    pub fn clear(&self) -> io::Result<()> {
        self.libraries()?.into_iter().try_for_each(|(_, path)| remove(&path))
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
        let (path, mut file) = (
            self.folder.join(name(&key(source), &bytes)),
            tempfile::NamedTempFile::with_prefix_in(DRAFT, &self.folder)?,
        );
        file.write_all(&bytes)?;
        file.persist(&path)?;
        Ok(path)
    }

    /// Libraries are code, so a folder that someone else can write to is not used.
    fn entries(&self) -> io::Result<impl Iterator<Item = fs::DirEntry>> {
        let folder = fs::metadata(&self.folder)?;
        if folder.uid() != rustix::process::geteuid().as_raw() || folder.mode() & 0o022 != 0 {
            return Err(io::Error::other("it is not used, since it belongs to someone else or others can write to it"));
        }
        Ok(fs::read_dir(&self.folder)?.flatten())
    }

    /// The entries and their drafts, but nothing else that the folder may have.
    fn libraries(&self) -> io::Result<Vec<(fs::Metadata, PathBuf)>> {
        let entries = match self.entries() {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            entries => entries?.filter(|entry| is_ours(&entry.file_name().to_string_lossy())),
        };
        Ok(entries.filter_map(|entry| Some((entry.metadata().ok()?, entry.path()))).collect())
    }

    fn evict(&self) -> io::Result<()> {
        let mut entries = self.libraries()?;
        entries.sort_by_key(|(metadata, _)| Reverse(metadata.modified().ok()));
        let mut bytes = 0;
        for (nth, (metadata, path)) in entries.into_iter().enumerate() {
            bytes += metadata.len();
            if bytes > Self::CAPACITY.bytes || nth + 1 >= Self::CAPACITY.entries {
                remove(&path)?;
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

fn is_ours(name: &str) -> bool {
    let is_hash = |part: &str| part.len() == 32 && u128::from_str_radix(part, 16).is_ok();
    name.starts_with(DRAFT) || name.split(['-', '.']).take_while(|part| is_hash(part)).count() == 2
}

/// Another run may have removed it already.
fn remove(path: &Path) -> io::Result<()> {
    fs::remove_file(path).or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_entries_used_longest_ago_make_room() {
        let root = tempfile::tempdir().unwrap();
        let cache = Cache::at(root.path());
        DirBuilder::new().mode(0o700).create(&cache.folder).unwrap();
        let names = [b"0", b"1", b"2"].map(|library| name(&"0".repeat(32), library));
        for (name, age) in [(&*names[0], 30), (&names[1], 10), (&names[2], 20), ("a stranger", 40)] {
            let file = File::create(cache.folder.join(name)).unwrap();
            file.set_len(Cache::CAPACITY.bytes / 2).unwrap();
            file.set_modified(SystemTime::now() - std::time::Duration::from_secs(age)).unwrap();
        }
        cache.evict().unwrap();
        assert_eq!(names.map(|name| cache.folder.join(name).exists()), [false, true, true]);
        assert!(cache.folder.join("a stranger").exists());
    }
}
