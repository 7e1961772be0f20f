//! `spelunk stats`: the structure of a state space.

use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;
use serde_json::{Value, json};
use spelunk_checker::{Exploration, Monitor, Options, Stop};
use spelunk_ir::Model;
use spelunk_lab::stats::{Stats, stats};

use super::draft::{Draft, Product};
use super::flags::{ModelFlags, SearchFlags};
use super::supervisor::supervise;
use super::{Exit, Failed, explore, messages, output};

#[derive(Args)]
#[command(mut_arg("store", |it| it.hide(true)), mut_arg("order", |it| it.hide(true)))]
#[command(mut_arg("seed", |it| it.help("For the random walk")))]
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
    let (monitor, options) = (Monitor::default(), search.options());
    let (watched, mut own) = (monitor.clone(), options.clone());
    let work = move || {
        let model = flags.load(&mut own)?.model;
        Ok((stats(&model, &own, &watched).map_err(messages::error)?, model))
    };
    let left_behind = |cutoff| Ok(((Exploration::cut_short(&monitor, Stop::Cutoff(cutoff)), None), Arc::default()));
    let ((exploration, stats), model) = supervise(&options, &monitor, |_, _| {}, work).unwrap_or_else(left_behind)?;
    if json {
        output::print_json(&to_json(&exploration, stats.as_ref(), &model, &options))?;
    } else {
        let structure = stats.as_ref().map(|stats| format!("\n{}", stats.text(all_commands)));
        output::print(explore::to_text(&exploration, &model) + &structure.unwrap_or_default())?;
    }
    match (draft, stats) {
        (Some(draft), Some(stats)) => {
            let mut page = explore::to_page("State space", &exploration, &model);
            stats.show(page.heading("Structure"), all_commands);
            draft.finish(page.standalone().as_bytes())?;
        }
        (Some(_), None) => messages::note("no page is written, since that takes the whole state space"),
        (None, _) => {}
    }
    Ok(explore::exit(&exploration))
}

fn to_json(exploration: &Exploration, stats: Option<&Stats>, model: &Model, options: &Options) -> Value {
    let Value::Object(mut report) = explore::to_json(exploration, model, options) else { unreachable!() };
    // A graph is no store, and nothing has counted its tokens.
    let unmeasured = "store store_bytes queue_bytes expected_missed max_token_in_place max_token_per_marking";
    report.retain(|field, _| !unmeasured.split(' ').any(|it| it == field));
    let mut stats = json!(stats);
    for field in ["bfs", "degree", "diamonds", "scc", "dfs", "walk", "commands"] {
        report.insert(field.into(), stats[field].take());
    }
    report.into()
}
