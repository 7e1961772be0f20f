//! `spelunk fmt`: DVE files in the standard layout.

use std::path::{Path, PathBuf};

use clap::Args;
use spelunk::dve::{self, Formatted};

use super::draft::Draft;
use super::output::{self, printable};
use super::{Exit, Failed, messages, sources};

#[derive(Args)]
pub struct Arguments {
    /// DVE files, which are rewritten in place; - is stdin to stdout
    #[arg(value_name = "FILE", required = true)]
    paths: Vec<PathBuf>,
    /// Change nothing; list the files that would change, and exit with status 1 if there are any
    #[arg(long)]
    check: bool,
}

pub fn run(arguments: Arguments) -> Result<Exit, Failed> {
    // One bad file does not keep the others from their turn.
    let outcomes: Vec<_> = arguments.paths.iter().map(|path| format(path, arguments.check)).collect();
    let changes = outcomes.into_iter().collect::<Result<Vec<_>, _>>()?;
    Ok(if arguments.check && changes.contains(&true) { Exit::Violated } else { Exit::Finished })
}

/// Says whether the layout was another.
fn format(path: &Path, only_check: bool) -> Result<bool, Failed> {
    let name = sources::name(path);
    let Formatted { text, has_changed, .. } = dve::format(&name, sources::open(path)?).map_err(messages::failure)?;
    match (only_check, has_changed) {
        (true, true) => output::print(printable(&name) + "\n")?,
        (false, _) if sources::is_stdin(path) => output::print(text)?,
        (false, true) => Draft::revising(path)?.finish(text.as_bytes())?,
        (_, false) => {}
    }
    Ok(has_changed)
}
