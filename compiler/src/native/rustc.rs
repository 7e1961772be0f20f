//! Calling rustc directly: no cargo, no dependencies, no network.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::Duration;

use spelunk_platform::cpu;
use spelunk_runtime::library::Manifest;
use tempfile::TempDir;

use super::Source;

const FLAGS: &str = "--crate-name=model --crate-type=cdylib --edition=2024 -Copt-level=3 -Cpanic=abort -Ccodegen-units=1 \
                     -Coverflow-checks=off -Cembed-bitcode=no -Cstrip=symbols";

/// Why there is no library.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum BuildError {
    #[error("`{0}` cannot be run ({1}); install Rust, or name its compiler in RUSTC")]
    NoRustc(String, io::Error),
    #[error("rustc failed: {0}")]
    Failed(String),
    #[error("no temporary folder can be written: {0}")]
    Io(#[from] io::Error),
    #[error("compiling was called off")]
    Cancelled,
}

/// A library in a temporary folder, which goes away with it.
#[derive(Debug)]
pub struct Built(TempDir);

impl Built {
    /// Where the library is.
    pub fn path(&self) -> PathBuf {
        self.0.path().join("model.library")
    }
}

/// All that decides which code rustc makes of a source.
pub(super) fn arguments() -> Vec<String> {
    let features = cpu::features().iter().map(|feature| format!("-Ctarget-feature=+{feature}"));
    FLAGS.split_whitespace().map(String::from).chain(features).collect()
}

/// Compiles `source` with the program in `RUSTC`, or else with `rustc`. It gives up soon after `cancelled` says so.
pub fn build(source: &Source, manifest: &Manifest, cancelled: &dyn Fn() -> bool) -> Result<Built, BuildError> {
    let built = Built(tempfile::Builder::new().prefix("spelunk-").tempdir()?);
    let (folder, rustc) = (built.0.path(), std::env::var_os("RUSTC").unwrap_or("rustc".into()));
    fs::write(folder.join("model.rs"), source.text(manifest))?;
    source.files.iter().try_for_each(|(name, content)| fs::write(folder.join(name), content))?;
    let is_path = Path::new(&rustc).components().count() > 1;
    let mut command = Command::new(if is_path { std::path::absolute(&rustc)? } else { rustc.clone().into() });
    // In its own folder, no toolchain file of the user's project applies.
    command.current_dir(folder).args(arguments()).arg("model.rs").arg("-o").arg(built.path());
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(File::create(folder.join("errors"))?);
    let child = command.spawn().map_err(|error| BuildError::NoRustc(rustc.to_string_lossy().into(), error))?;
    let status = wait(child, cancelled)?;
    if status.success() {
        return Ok(built);
    }
    let errors = String::from_utf8_lossy(&fs::read(folder.join("errors"))?).into_owned();
    let first_lines: Vec<String> = errors.lines().take(12).map(|line| line.chars().take(200).collect()).collect();
    Err(BuildError::Failed(format!("{status}\n{}", first_lines.join("\n")).trim_end().into()))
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
