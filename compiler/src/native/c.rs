//! Building a model that is written in C against `spelunk.h`.

use std::fs;
use std::path::Path;

use super::{BuildError, Built};

/// Compiles `source` with the system's C compiler, or that in `CC`. Each of `macros` is a name and its value.
pub fn build_c(source: &Path, macros: &[(&str, &str)], cancelled: &dyn Fn() -> bool) -> Result<Built, BuildError> {
    let built = Built::new()?;
    fs::write(built.folder().join("spelunk.h"), spelunk_runtime::C_HEADER)?;
    let mut settings = cc::Build::new();
    settings.target(env!("TARGET")).host(env!("TARGET")).opt_level(2).debug(false).pic(true);
    settings.cargo_metadata(false).cargo_warnings(false).out_dir(built.folder()).include(built.folder());
    for &(name, value) in macros {
        settings.define(name, value);
    }
    // `cc` itself builds only static archives.
    let mut command = settings.try_get_compiler().map_err(|error| BuildError::NoCc(error.to_string()))?.to_command();
    // The dot keeps a name with a dash in front from being a flag.
    command.arg("-shared").arg(Path::new(".").join(source)).arg("-lm");
    let child = built.start(&mut command).map_err(|error| BuildError::NoCc(error.to_string()))?;
    built.finish("the C compiler", child, cancelled)
}
