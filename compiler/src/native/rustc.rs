//! Calling rustc directly: no cargo, no dependencies, no network.

use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::process::{Command, Stdio};
use std::{fs, io};

use spelunk_platform::cpu;
use spelunk_runtime::library::Manifest;

use super::{BuildError, Built, Source};

/// Generated code needs this version of Rust 1, or a later one.
pub(super) const OLDEST_MINOR: u32 = 88;

const FLAGS: &str = "--crate-name=model --crate-type=cdylib --edition=2024 -Copt-level=3 -Cpanic=abort -Ccodegen-units=1 \
                     -Coverflow-checks=off -Cembed-bitcode=no -Cstrip=symbols";

/// All that decides which code rustc makes of a source.
pub(super) fn arguments() -> Vec<String> {
    let features = cpu::features().iter().map(|feature| format!("-Ctarget-feature=+{feature}"));
    FLAGS.split_whitespace().map(String::from).chain(features).collect()
}

/// Compiles `source` with the program in `RUSTC`, or else with `rustc`. It gives up soon after `cancelled` says so.
pub fn build(source: &Source, manifest: &Manifest, cancelled: &dyn Fn() -> bool) -> Result<Built, BuildError> {
    let built = Built::new()?;
    let (folder, name) = (built.folder(), std::env::var_os("RUSTC").unwrap_or("rustc".into()));
    fs::write(folder.join("model.rs"), source.text(manifest))?;
    source.files.iter().try_for_each(|(name, content)| fs::write(folder.join(name), content))?;
    let mut command = rustc(&name)?;
    // The library is not to tell where it was built.
    command.arg("--remap-path-prefix").arg(OsString::from_iter([folder.as_os_str(), "=".as_ref()]));
    command.args(arguments()).arg(folder.join("model.rs"));
    let child = built.start(&mut command).map_err(|error| BuildError::NoRustc(name.to_string_lossy().into(), error))?;
    built.finish("rustc", child, cancelled).map_err(|error| match error {
        BuildError::Failed(..) => outdated_version(&name).map_or(error, BuildError::OldRustc),
        _ => error,
    })
}

/// rustup obeys a toolchain file in the working folder or in any above it, and such a file can name any program. Anyone
/// can write to the temporary folder, and a model's folder may be a stranger's. So rustc starts in the root.
fn rustc(name: &OsStr) -> io::Result<Command> {
    let is_path = Path::new(name).components().count() > 1;
    let mut command = Command::new(if is_path { std::path::absolute(name)? } else { name.into() });
    command.current_dir("/");
    Ok(command)
}

/// The version of rustc, if it is too old. It is only asked after a failure, which saves every other run a process.
fn outdated_version(name: &OsStr) -> Option<String> {
    let answer = rustc(name).ok()?.arg("--version").stdin(Stdio::null()).output().ok()?;
    let version = str::from_utf8(&answer.stdout).ok()?.strip_prefix("rustc ")?.split_whitespace().next()?;
    let minor: u32 = version.strip_prefix("1.")?.split('.').next()?.parse().ok()?;
    (minor < OLDEST_MINOR).then(|| version.into())
}
