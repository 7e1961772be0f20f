//! `spelunk fmt`: DVE files in the standard layout.

use std::path::{Path, PathBuf};

use clap::Args;
use spelunk_dve::Instance;
use spelunk_ir::Severity;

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
    let text = plain_dve(&name, sources::read(path)?)?;
    let formatted = spelunk_dve::format(&text).map_err(|diagnostics| {
        let errors = diagnostics.iter().filter(|it| it.severity == Severity::Error);
        errors.for_each(|error| messages::diagnostic(&name, &text, error));
        Failed
    })?;
    let changed = formatted != text;
    match (only_check, changed) {
        (true, true) => output::print(printable(&name) + "\n")?,
        (false, _) if sources::is_stdin(path) => output::print(formatted)?,
        (false, true) => Draft::revising(path)?.finish(formatted.as_bytes())?,
        (_, false) => {}
    }
    Ok(changed)
}

/// Other commands read past bytes that are not UTF-8, but writing such a text back would lose them.
fn plain_dve(name: &str, bytes: Vec<u8>) -> Result<String, Failed> {
    let text = String::from_utf8(bytes).map_err(|error| {
        let (line, _) =
            sources::place_after(&String::from_utf8_lossy(&error.as_bytes()[..error.utf8_error().valid_up_to()]));
        messages::error(format!("{name}: line {line} is not UTF-8; save the file as UTF-8 to format it"))
    })?;
    if Instance::is_template(name, &text) {
        return Err(messages::error(format!("{name}: a template cannot be formatted, since blanks matter to macros")));
    }
    Ok(text)
}
