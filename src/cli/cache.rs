//! `spelunk cache`: shows and clears the cache of compiled models.

use clap::{Args, Subcommand};
use indicatif::{HumanBytes, HumanCount};
use serde_json::json;
use spelunk::{Cache, CacheSize};

use super::{Exit, Failed, messages, output};

#[derive(Args)]
pub struct Arguments {
    #[command(subcommand)]
    action: Option<Action>,
    /// Print one JSON object
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
enum Action {
    /// Remove every entry
    Clear,
}

pub fn run(arguments: Arguments) -> Result<Exit, Failed> {
    let cache = Cache::of_user().ok_or_else(|| messages::error("there is no cache folder: set SPELUNK_CACHE"))?;
    let folder = cache.folder().display().to_string();
    let cleared = arguments.action.map_or(Ok(()), |Action::Clear| cache.clear());
    let size = cleared.and_then(|()| cache.size()).map_err(|error| messages::error(format!("{folder}: {error}")))?;
    let (CacheSize { entries, bytes, .. }, most) = (size, Cache::CAPACITY);
    if arguments.json {
        output::print_json(&json!({"folder": folder, "entries": entries, "bytes": bytes}))?;
    } else {
        output::print(output::table(&[
            ("folder", output::printable(&folder)),
            ("entries", format!("{} of at most {}", HumanCount(entries as u64), HumanCount(most.entries as u64))),
            ("size", format!("{} of at most {}", HumanBytes(bytes), HumanBytes(most.bytes))),
        ]))?;
    }
    Ok(Exit::Finished)
}
