//! The folder of a site. Each file appears whole, and no file but a portal's own is ever replaced or removed.

use std::fs::{self, File, Permissions};
use std::io::{self, ErrorKind, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use foldhash::HashSet;

use super::catalogue::FORMAT;
use super::site::PREFIXES;

pub(super) const INDEX: &str = "index.json";
/// Every page of a portal links to it.
const STYLE_SHEET: &str = "href=\"portal.css\"";

/// Where a site may be written.
#[derive(Debug)]
pub struct Folder {
    path: PathBuf,
    written: HashSet<String>,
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
        Ok(Self { path: path.into(), written: HashSet::default() })
    }

    pub(super) fn write(&mut self, name: &str, content: &str) -> io::Result<()> {
        if self.written.is_empty() {
            fs::create_dir_all(&self.path)?;
        }
        let mut file = tempfile::Builder::new().permissions(Permissions::from_mode(0o666)).tempfile_in(&self.path)?;
        file.write_all(content.as_bytes())?;
        file.persist(self.path.join(name))?;
        self.written.insert(name.into());
        Ok(())
    }

    /// Those of an earlier portal that this one does not have.
    pub(super) fn remove_stale_pages(self) -> io::Result<()> {
        for entry in fs::read_dir(&self.path)? {
            let Ok(name) = entry?.file_name().into_string() else { continue };
            let is_page = name.ends_with(".html") && PREFIXES.iter().any(|prefix| name.starts_with(prefix));
            if is_page && !self.written.contains(&name) && starts_like(&self.path.join(&name), STYLE_SHEET) {
                fs::remove_file(self.path.join(name))?;
            }
        }
        Ok(())
    }
}

/// Whether `mark` stands near the start of a file.
fn starts_like(path: &Path, mark: &str) -> bool {
    let mut head = Vec::new();
    let is_read = path.is_file() && File::open(path).and_then(|file| file.take(4096).read_to_end(&mut head)).is_ok();
    is_read && String::from_utf8_lossy(&head).contains(mark)
}
