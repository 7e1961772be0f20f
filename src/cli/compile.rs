//! `spelunk compile`: writes a model's library, its Rust source, its IR or a `.dve2C`.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use spelunk::{Artifact, Run, files};

use super::draft::{Draft, Product};
use super::flags::{LimitFlags, ModelFlags};
use super::watchdog::watch;
use super::{Exit, Failed, messages, output};

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    model: ModelFlags,
    /// The file to write; without it, source and IR are printed
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// What to write [default: dve2c for a file that ends in .dve2C, else library]
    #[arg(long, value_enum)]
    emit: Option<Emit>,
    /// Print one JSON object about the file that was written
    #[arg(long, requires = "output")]
    json: bool,
    #[command(flatten)]
    limits: LimitFlags,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Emit {
    /// A dynamic library, which `explore` runs without the model and without rustc
    Library,
    /// The library's source
    Rust,
    /// The model as guarded commands
    Ir,
    /// A library with the interface of DiVinE 2, for Spot and LTSmin. Give it a name that ends in .dve2C
    Dve2c,
}

pub fn run(arguments: Arguments) -> Result<Exit, Failed> {
    let Arguments { model, output: path, emit, json, limits } = arguments;
    let path = path.filter(|path| path != "-");
    let is_for_spot = path.as_ref().and_then(|path| path.extension()).is_some_and(|ending| ending == "dve2C");
    let emit = emit.unwrap_or(if is_for_spot { Emit::Dve2c } else { Emit::Library });
    if matches!(emit, Emit::Library | Emit::Dve2c) && path.is_none() {
        return Err(messages::error("a library needs a file: add -o FILE"));
    }
    if emit == Emit::Library && path.as_deref().is_some_and(|path| !files::has_library_ending(path)) {
        messages::warning("spelunk only loads a library whose name ends in .so, .dylib or .dve2C");
    }
    let draft = path.as_ref().map(|path| Draft::new(path, Product::Compiled, &model.path)).transpose()?;
    let run = model.apply(limits.options()).start();
    let content = match watch(&run, move |run: &Run| Ok(run.emit(&model.load(run)?, emit.into())?))? {
        Ok(content) => content,
        Err(cutoff) => {
            messages::error(format!("nothing was written: {cutoff}"));
            return Ok(Exit::NoAnswer);
        }
    };
    draft.map_or_else(|| output::print(&content), |draft| draft.finish(&content))?;
    if json {
        output::print_json(
            &serde_json::json!({"file": path.map(|path| path.display().to_string()), "bytes": content.len()}),
        )?;
    }
    Ok(Exit::Finished)
}

impl From<Emit> for Artifact {
    fn from(emit: Emit) -> Self {
        match emit {
            Emit::Library => Self::Library,
            Emit::Rust => Self::Rust,
            Emit::Ir => Self::Ir,
            Emit::Dve2c => Self::Dve2c,
        }
    }
}
