//! Calling rustc directly: no cargo, no dependencies, no network.

use std::fs;
use std::path::Path;
use std::process::Command;

use spelunk_platform::cpu;
use spelunk_runtime::library::Manifest;

use super::{BuildError, Built, Source};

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
    let (folder, rustc) = (built.folder(), std::env::var_os("RUSTC").unwrap_or("rustc".into()));
    fs::write(folder.join("model.rs"), source.text(manifest))?;
    source.files.iter().try_for_each(|(name, content)| fs::write(folder.join(name), content))?;
    let is_path = Path::new(&rustc).components().count() > 1;
    let mut command = Command::new(if is_path { std::path::absolute(&rustc)? } else { rustc.clone().into() });
    // In its own folder, no toolchain file of the user's project applies.
    command.current_dir(folder).args(arguments()).arg("model.rs");
    let child =
        built.start(&mut command).map_err(|error| BuildError::NoRustc(rustc.to_string_lossy().into(), error))?;
    built.finish("rustc", child, cancelled)
}
