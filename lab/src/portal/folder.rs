//! The folder of a site. Each file appears whole, and no file but a portal's own is ever replaced or removed.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use foldhash::HashSet;
use serde_json::Value;
use spelunk_platform::draft::Draft;

use super::catalogue::FORMAT;
use super::site::examination_file;
use crate::Examination;
use crate::page::{ASSETS, SITE_LINKS};

pub(super) const INDEX: &str = "index.json";
/// So much of a style sheet or a script is the same in every release.
const ASSET_MARK_BYTES: usize = 64;

/// Where a site may be written.
#[derive(Debug)]
pub struct Folder {
    path: PathBuf,
}

impl Folder {
    /// Takes a folder that is new, has only hidden files, or holds an earlier portal.
    pub fn new(path: &Path) -> io::Result<Self> {
        let is_foreign = match fs::read_dir(path) {
            Ok(entries) => entries.flatten().any(|it| !it.file_name().as_encoded_bytes().starts_with(b".")),
            Err(error) if error.kind() == ErrorKind::NotFound => false,
            Err(error) => return Err(io::Error::from(error.kind())),
        };
        if is_foreign && !starts_like(&path.join(INDEX), FORMAT) {
            return Err(io::Error::other("it has other files, and no earlier portal"));
        }
        Ok(Self { path: path.into() })
    }

    /// Makes way for a site of these `files`, or changes nothing if one of them would replace a file of the user's.
    pub(super) fn prepare(&self, files: &HashSet<String>) -> io::Result<()> {
        let is_taken = |name: &&String| self.path.join(name).symlink_metadata().is_ok() && !self.is_ours(name);
        if let Some(name) = files.iter().filter(is_taken).min() {
            return Err(io::Error::other(format!("its {name} is not a portal's, and would be replaced")));
        }
        fs::create_dir_all(&self.path)?;
        let earlier = self.earlier_pages();
        for entry in fs::read_dir(&self.path)? {
            let Ok(name) = entry?.file_name().into_string() else { continue };
            if earlier.contains(&name) && !files.contains(&name) && self.is_ours(&name) {
                fs::remove_file(self.path.join(name))?;
            }
        }
        Ok(())
    }

    pub(super) fn write(&self, name: &str, content: &str) -> io::Result<()> {
        let draft = Draft::new(&self.path.join(name))?;
        draft.file().write_all(content.as_bytes())?;
        draft.finish()
    }

    fn is_ours(&self, name: &str) -> bool {
        let mark = match ASSETS.iter().find(|(asset, _)| *asset == name) {
            Some((_, content)) => &content[..ASSET_MARK_BYTES],
            None if name == INDEX => FORMAT,
            None => SITE_LINKS,
        };
        starts_like(&self.path.join(name), mark)
    }

    /// The pages that the earlier portal may have. A copy that the user has made of one is not among them.
    fn earlier_pages(&self) -> HashSet<String> {
        let index: Value =
            serde_json::from_slice(&fs::read(self.path.join(INDEX)).unwrap_or_default()).unwrap_or_default();
        let models = index["models"].as_array().into_iter().flatten();
        let instances = models.clone().flat_map(|model| model["instances"].as_array().into_iter().flatten());
        let listed = models.chain(instances).filter_map(|entry| entry["page"].as_str().map(String::from));
        listed.chain(Examination::ALL.map(|(examination, _)| examination_file(examination))).collect()
    }
}

/// Whether `mark` stands near the start of a file.
fn starts_like(path: &Path, mark: &str) -> bool {
    let mut head = Vec::new();
    let is_read = path.is_file() && File::open(path).and_then(|file| file.take(4096).read_to_end(&mut head)).is_ok();
    is_read && String::from_utf8_lossy(&head).contains(mark)
}
