//! The folder of a run's checkpoints, in which one manifest takes the place of another.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use spelunk_compiler::Guesses;
use spelunk_ir::Model;
use spelunk_platform::draft::Draft;
use spelunk_runtime::store::Kind;

use super::manifest::{self, Manifest};
use crate::{Checkpoints, Context, Error, Settings, Unusable};

const LOCK: &str = "lock";
const EXTENSION: &str = ".states";
pub(super) const KINDS: [&str; 2] = ["expanded", "waiting"];

#[derive(Debug)]
pub struct Folder {
    pub(super) settings: Checkpoints,
    pub(super) question: String,
    pub(super) is_lossy: bool,
    /// A lossy search leaves an exact checkpoint as it is.
    pub(super) is_read_only: bool,
    /// Only the process that writes manifests has it.
    lock: Option<File>,
}

impl Folder {
    /// Opens the folder of the settings, if they have one, for a search of `model` that answers `question`. Makes room
    /// in `guesses` for the states that it has.
    pub fn open(
        model: &Model,
        question: impl FnOnce() -> String,
        guesses: &mut Guesses,
        context: &Context,
    ) -> Result<Option<Self>, Error> {
        let Context { settings: Settings { checkpoints: Some(settings), store, .. }, monitor, executor, .. } = context
        else {
            return Ok(None);
        };
        if matches!(store, Kind::Own(_)) {
            context.require_freedom("a store of one's own")?;
        }
        let (is_lossy, question) = (store.may_lose(), question());
        let mut folder = Self { settings: settings.clone(), question, is_lossy, is_read_only: false, lock: None };
        let is_used = [LOCK, manifest::FILE].iter().any(|file| folder.lists(file));
        if !is_used && !settings.starts {
            return Err(folder.error(Unusable::Empty));
        }
        if executor.rank() == 0 {
            folder.lock = Some(lock(folder.path()).map_err(|cause| folder.error(cause))?);
        }
        let Some(manifest) = folder.latest()? else {
            if !settings.starts {
                monitor.note("no checkpoint had been saved yet, so the search starts from the beginning".into());
            }
            return Ok(Some(folder));
        };
        folder.admit(&manifest, model).map_err(|cause| folder.error(cause))?;
        folder.is_read_only = is_lossy && !manifest.lossy;
        if folder.is_read_only {
            monitor.warn("the store is lossy, so this run is not saved, and the exact checkpoint stays".into());
        }
        guesses.inherit(model, &manifest.most, &manifest.units(), manifest.widenings);
        monitor.update(|status| (status.resumed, status.widenings) = (Some(manifest.states), manifest.widenings));
        monitor.progress().set(&crate::notes::snapshot_of(manifest.origin().counts));
        Ok(Some(folder))
    }

    fn admit(&self, manifest: &Manifest, model: &Model) -> Result<(), Unusable> {
        if !self.settings.resumes {
            return Err(Unusable::Occupied);
        }
        manifest.compare(model)?;
        if manifest.question != self.question {
            return Err(Unusable::Question);
        } else if manifest.lossy && !self.is_lossy {
            return Err(Unusable::Lossy);
        }
        for part in manifest.expanded.iter().chain(&manifest.waiting) {
            let whole = |bytes| if bytes < part.bytes { Err(ErrorKind::UnexpectedEof.into()) } else { Ok(()) };
            let outcome = fs::metadata(self.path().join(&part.file)).and_then(|file| whole(file.len()));
            outcome.map_err(|error| Unusable::unreadable(&part.file, &error))?;
        }
        Ok(())
    }

    pub(super) fn path(&self) -> &Path {
        &self.settings.folder
    }

    pub(super) fn is_owned(&self) -> bool {
        self.lock.is_some()
    }

    /// Whether it is the folder that rank 0 has opened, if that has happened.
    pub(super) fn is_shared(&self) -> bool {
        self.lists(LOCK)
    }

    /// Whether the folder has `file` now. An NFS client remembers for up to a minute that a name was missing, even if
    /// another machine has made it since. Opening a folder has it ask the server again, so each on the way is opened.
    fn lists(&self, file: &str) -> bool {
        let path = std::path::absolute(self.path()).unwrap_or_default();
        Vec::from_iter(path.ancestors()).into_iter().rev().for_each(|folder| drop(fs::read_dir(folder)));
        self.names().any(|name| name == file)
    }

    fn names(&self) -> impl Iterator<Item = String> {
        fs::read_dir(self.path()).into_iter().flatten().flatten().flat_map(|entry| entry.file_name().into_string())
    }

    pub fn error(&self, cause: Unusable) -> Error {
        Error::Checkpoint { folder: self.path().into(), cause }
    }

    pub(super) fn latest(&self) -> Result<Option<Manifest>, Error> {
        match fs::read(self.path().join(manifest::FILE)) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            Err(error) => Err(self.error(Unusable::unreadable(manifest::FILE, &error))),
            Ok(bytes) => Manifest::from_bytes(&bytes).map(Some).map_err(|cause| self.error(cause)),
        }
    }

    /// A name for a file of one of the [`KINDS`] that no other run or process has used.
    pub(super) fn new_name(kind: &str) -> String {
        format!("{kind}-{:x}-{:016x}{EXTENSION}", std::process::id(), fastrand::u64(..))
    }

    /// Makes `manifest` the checkpoint. Until that is on the disk the one before stays, and after an error for good.
    pub(super) fn commit(&self, manifest: &Manifest) -> io::Result<()> {
        let folder = File::open(self.path())?;
        let needed = Vec::from_iter(manifest.expanded.iter().chain(&manifest.waiting).map(|part| &*part.file));
        if needed.iter().any(|file| File::open(self.path().join(file)).is_err()) {
            return Err(io::Error::other("a file of it is gone, or the ranks do not share the folder"));
        }
        let draft = Draft::new(&self.path().join(manifest::FILE))?;
        let mut file = draft.file();
        file.write_all(&manifest.to_bytes()).and_then(|()| file.sync_data()).and_then(|()| folder.sync_all())?;
        draft.finish()?;
        if folder.sync_all().is_ok() {
            self.names().filter(|name| is_ours(name) && !needed.contains(&&**name)).for_each(|name| self.remove(&name));
        }
        Ok(())
    }

    /// A file that stays only takes space, and the next commit tries again.
    pub(super) fn remove(&self, file: &str) {
        let _ = fs::remove_file(self.path().join(file));
    }
}

/// Whether it could be a [new name](Folder::new_name), or that of a manifest's draft.
fn is_ours(name: &str) -> bool {
    let is_hex = |text: &str| u64::from_str_radix(text, 16).is_ok();
    let parts = Vec::from_iter(name.strip_suffix(EXTENSION).unwrap_or_default().split('-'));
    name.starts_with(&Draft::prefix(manifest::FILE))
        || matches!(parts[..], [kind, process, dice] if KINDS.contains(&kind) && is_hex(process) && dice.len() == 16 && is_hex(dice))
}

/// The system lets go of it when the process ends, however that happens.
fn lock(folder: &Path) -> Result<File, Unusable> {
    let file =
        fs::create_dir_all(folder).and_then(|()| File::options().append(true).create(true).open(folder.join(LOCK)));
    let file = file.map_err(|error| Unusable::Folder(error.to_string()))?;
    match file.try_lock() {
        Err(TryLockError::WouldBlock) => Err(Unusable::Locked),
        // Some network file systems have no locks.
        Ok(()) | Err(TryLockError::Error(_)) => Ok(file),
    }
}
