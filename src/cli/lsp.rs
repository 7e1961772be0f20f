//! `spelunk lsp`: the language server, on stdin and stdout.

use clap::Args;
use spelunk::dve::Setting;
use spelunk_lsp::Ending;

use super::{Exit, Failed, messages};

#[derive(Args)]
pub struct Arguments {
    /// Set a parameter for the diagnostics of every file that has it; may be repeated
    #[arg(short = 'D', value_name = "NAME=VALUE")]
    settings: Vec<Setting>,
    /// Some clients add this flag, although there is no other transport
    #[arg(long, hide = true)]
    stdio: bool,
}

pub fn run(arguments: Arguments) -> Result<Exit, Failed> {
    match spelunk_lsp::serve(&arguments.settings).map_err(messages::error)? {
        Ending::Orderly => Ok(Exit::Finished),
        // The protocol asks for status 1.
        Ending::Abrupt => Ok(Exit::Violated),
    }
}
