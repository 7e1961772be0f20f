//! Where compiled models are kept between runs.

use std::io;
use std::path::Path;

use spelunk_compiler::native;

/// The user's folder of compiled models.
#[derive(Clone, Debug)]
pub struct Cache(native::Cache);

/// How much a cache holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CacheSize {
    /// Its libraries.
    pub entries: usize,
    /// Their size.
    pub bytes: u64,
}

impl Cache {
    /// Beyond either limit, the entries that were used longest ago go.
    pub const CAPACITY: CacheSize = CacheSize::of(native::Cache::CAPACITY);

    /// The one that runs use, if the environment names a folder for it.
    pub fn of_user() -> Option<Self> {
        native::Cache::of_user().map(Self)
    }

    /// Where it is.
    pub fn folder(&self) -> &Path {
        self.0.folder()
    }

    /// How much it holds.
    pub fn size(&self) -> io::Result<CacheSize> {
        self.0.usage().map(CacheSize::of)
    }

    /// Removes every entry.
    pub fn clear(&self) -> io::Result<()> {
        self.0.clear()
    }
}

impl CacheSize {
    const fn of(usage: native::Usage) -> Self {
        Self { entries: usage.entries, bytes: usage.bytes }
    }
}
