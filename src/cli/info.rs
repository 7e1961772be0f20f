//! `spelunk info`: what was read, and how its states are packed.

mod coloured;
mod net;

use clap::Args;
use serde_json::Value;
use spelunk::{Details, Run};

use super::flags::{LimitFlags, ModelFlags};
use super::output::{self, printable};
use super::watchdog::watch;
use super::{Exit, Failed, description, messages};

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    model: ModelFlags,
    /// Also show where each variable lives in a packed state
    #[arg(long)]
    layout: bool,
    /// Also show the invariants, semiflows, siphons and traps of a net
    #[arg(long)]
    invariants: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    limits: LimitFlags,
}

pub fn run(arguments: Arguments) -> Result<Exit, Failed> {
    let Arguments { model: flags, layout, invariants, json, limits } = arguments;
    let (run, mut details) = (flags.apply(limits.options()).start(), Details::default());
    (details.layout, details.invariants) = (layout, invariants);
    let facts = match watch(&run, move |run: &Run| Ok(run.describe(&flags.load_whole(run)?, details)?))? {
        Ok(facts) => facts,
        Err(cutoff) => {
            messages::error(cutoff);
            return Ok(Exit::NoAnswer);
        }
    };
    if json {
        output::print_json(&facts)?;
    } else {
        output::print(to_text(&facts))?;
    }
    Ok(Exit::Finished)
}

/// `N = 5 (default 3)`
fn parameter_text(parameter: &Value) -> String {
    let [name, default, value] = ["name", "default", "value"].map(|field| plain(&parameter[field]));
    let is_plain = value == default || parameter["default"].is_null();
    if is_plain { format!("{name} = {value}") } else { format!("{name} = {value} (default {default})") }
}

fn plain(value: &Value) -> String {
    match value {
        Value::String(text) => printable(text),
        Value::Bool(holds) => if *holds { "yes" } else { "no" }.into(),
        _ => value.to_string(),
    }
}

fn to_text(facts: &Value) -> String {
    let facts = facts.as_object().expect("a description is an object");
    let names: Vec<String> = facts.keys().map(|name| name.replace('_', " ")).collect();
    let mut rows = Vec::new();
    for (name, (_, value)) in names.iter().zip(facts) {
        let item = match &**name {
            "parameters" => parameter_text,
            "instances" => description::instance_text,
            "properties" => description::property_text,
            "invariants" | "p semiflows" | "t semiflows" => net::invariant_text,
            "siphons" | "traps" => net::set_text,
            "marking" => coloured::place_text,
            "bindings" => coloured::transition_text,
            _ => plain,
        };
        match value {
            Value::Null => {}
            Value::Array(items) if name.ends_with("classes") && !items.is_empty() => {
                rows.push((&name[..], Vec::from_iter(items.iter().map(plain)).join(", ")));
            }
            Value::Array(items) => rows.extend(
                items.iter().enumerate().map(|(nth, value)| (if nth == 0 { &name[..] } else { "" }, item(value))),
            ),
            _ => rows.push((name, plain(value))),
        }
    }
    output::table(&rows)
}
