//! Running a compiler in a temporary folder.

use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::Duration;

use tempfile::TempDir;

use super::rustc::OLDEST_MINOR;

/// Why there is no library.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum BuildError {
    #[error("`{0}` cannot be run ({1}); install Rust, or name its compiler in RUSTC")]
    NoRustc(String, io::Error),
    #[error(
        "rustc is version {0}, and generated code needs 1.{OLDEST_MINOR} or later; update it, or name another in RUSTC"
    )]
    OldRustc(String),
    #[error("the C compiler cannot be run ({0}); install one, or name it in CC")]
    NoCc(String),
    #[error("{0} failed: {1}")]
    Failed(&'static str, String),
    #[error("no temporary folder can be written: {0}")]
    Io(#[from] io::Error),
    #[error("compiling was called off")]
    Cancelled,
}

/// A library in a temporary folder, which goes away with it.
#[derive(Debug)]
pub struct Built(TempDir);

impl Built {
    pub(super) fn new() -> io::Result<Self> {
        // It holds the model, and code that will be run, so it is closed to others whatever the umask is.
        tempfile::Builder::new().prefix("spelunk-").permissions(Permissions::from_mode(0o700)).tempdir().map(Self)
    }

    pub(super) fn folder(&self) -> &Path {
        self.0.path()
    }

    /// Starts a compiler that is to write the library.
    pub(super) fn start(&self, command: &mut Command) -> io::Result<Child> {
        let errors = File::create(self.folder().join("errors"))?;
        // A compiler or linker that is killed leaves its own temporary files, which then go with the folder.
        command.env("TMPDIR", self.folder());
        command.arg("-o").arg(self.path()).stdin(Stdio::null()).stdout(Stdio::null()).stderr(errors).spawn()
    }

    /// Waits for the compiler with this `name`. It gives up soon after `cancelled` says so.
    pub(super) fn finish(
        self,
        name: &'static str,
        child: Child,
        cancelled: &dyn Fn() -> bool,
    ) -> Result<Self, BuildError> {
        let status = wait(child, cancelled)?;
        if status.success() {
            return Ok(self);
        }
        let errors = String::from_utf8_lossy(&fs::read(self.folder().join("errors"))?).into_owned();
        let first_lines: Vec<String> = errors.lines().take(12).map(|line| line.chars().take(200).collect()).collect();
        Err(BuildError::Failed(name, format!("{status}\n{}", first_lines.join("\n")).trim_end().into()))
    }

    /// Where the library is.
    pub fn path(&self) -> PathBuf {
        self.0.path().join("model.library")
    }
}

fn wait(mut child: Child, cancelled: &dyn Fn() -> bool) -> Result<ExitStatus, BuildError> {
    loop {
        let status = child.try_wait()?;
        // Ctrl-C reaches rustc too, and its failure is then no news.
        if cancelled() {
            child.kill()?;
            child.wait()?;
            return Err(BuildError::Cancelled);
        } else if let Some(status) = status {
            return Ok(status);
        }
        std::thread::sleep(Duration::from_millis(2));
    }
}
