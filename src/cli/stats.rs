//! `spelunk stats`: the structure of a state space.

use std::path::PathBuf;

use clap::Args;
use serde_json::{Value, json};
use spelunk::{Exploration, Run, laboratory};
use spelunk_lab::stats::Stats;

use super::draft::{Draft, Product};
use super::flags::{ModelFlags, SearchFlags};
use super::watchdog::watch;
use super::{Exit, Failed, explore, messages, output};

#[derive(Args)]
#[command(mut_arg("store", |flag| flag.hide(true)), mut_arg("order", |flag| flag.hide(true)))]
#[command(mut_arg("seed", |flag| flag.help("For the random walk")))]
pub struct Arguments {
    #[command(flatten)]
    model: ModelFlags,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// Write a self-contained page, with plots
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// List every command, not only those that fire most
    #[arg(long)]
    all_commands: bool,
    #[command(flatten)]
    search: SearchFlags,
}

pub fn run(arguments: Arguments) -> Result<Exit, Failed> {
    let Arguments { model: flags, json, html, all_commands, search } = arguments;
    let draft = html.map(|path| Draft::new(&path, Product::Page, &flags.path)).transpose()?;
    let run = flags.apply(search.options()).start();
    let work = move |run: &Run| Ok(laboratory::stats(run, &flags.load(run)?)?);
    let (exploration, stats) = watch(&run, work)?.unwrap_or_else(|cutoff| (Exploration::cut_short(&run, cutoff), None));
    if json {
        output::print_json(&to_json(&exploration, stats.as_ref()))?;
    } else {
        let structure = stats.as_ref().map(|stats| format!("\n{}", stats.text(all_commands)));
        output::print(explore::to_text(&exploration) + &structure.unwrap_or_default())?;
    }
    match (draft, stats) {
        (Some(draft), Some(stats)) => {
            let mut page = explore::to_page("State space", &exploration);
            stats.show(page.heading("Structure"), all_commands);
            draft.finish(page.standalone().as_bytes())?;
        }
        (Some(_), None) => messages::note("no page is written, since that takes the whole state space"),
        (None, _) => {}
    }
    Ok(explore::exit(&exploration))
}

fn to_json(exploration: &Exploration, stats: Option<&Stats>) -> Value {
    let Value::Object(mut report) = exploration.to_json() else { unreachable!() };
    // A graph is no store, and nothing has counted its tokens.
    let unmeasured = "store store_bytes queue_bytes expected_missed max_token_in_place max_token_per_marking";
    report.retain(|field, _| !unmeasured.split(' ').any(|name| name == field));
    let mut stats = json!(stats);
    for field in ["bfs", "degree", "diamonds", "scc", "dfs", "walk", "commands"] {
        report.insert(field.into(), stats[field].take());
    }
    report.into()
}
