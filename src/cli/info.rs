//! `spelunk info`: what was read, and how its states are packed.

mod coloured;
mod net;

use clap::Args;
use serde_json::{Value, json};
use spelunk_checker::{Compilation, Monitor, Options};
use spelunk_dve::Parameter;
use spelunk_ir::{Model, Role};
use spelunk_load::Format;

use super::flags::{LimitFlags, ModelFlags};
use super::output::{self, printable};
use super::supervisor::supervise;
use super::{Exit, Failed, description, messages};

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    model: ModelFlags,
    /// Also show where each variable lives in a packed state
    #[arg(long)]
    layout: bool,
    /// Also show the place invariants of a net
    #[arg(long)]
    invariants: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    limits: LimitFlags,
}

pub fn run(arguments: Arguments) -> Result<Exit, Failed> {
    let (monitor, options) = (Monitor::default(), arguments.limits.options());
    let (watched, own, is_json) = (monitor.clone(), options.clone(), arguments.json);
    let work = move || describe(&arguments, own, &watched);
    let facts = match supervise(&options, &monitor, |_, _| {}, work) {
        Ok(facts) => facts?,
        Err(cutoff) => {
            messages::error(cutoff);
            return Ok(Exit::NoAnswer);
        }
    };
    if is_json {
        output::print_json(&Value::from_iter(facts))?;
    } else {
        output::print(to_text(&facts))?;
    }
    Ok(Exit::Finished)
}

fn describe(
    arguments: &Arguments,
    mut options: Options,
    monitor: &Monitor,
) -> Result<Vec<(&'static str, Value)>, Failed> {
    let loaded = arguments.model.load(&mut options)?;
    let model = &loaded.model;
    let mut facts = vec![("model", json!(model.source.name))];
    match &loaded.format {
        Format::Net { dialect, arcs, ignored } => {
            facts.extend([("dialect", json!(dialect)), ("ignored", json!(ignored))]);
            facts.extend(sizes(model).into_iter().chain([("arcs", json!(arcs))]));
            match &loaded.coloured {
                Some(folded) => facts.extend(coloured::structure(folded, &loaded)),
                None => facts.extend(loaded.net.iter().flat_map(|plain| net::structure(plain, model))),
            }
        }
        other => {
            facts.push(("dialect", json!(if *other == Format::Dve { "DVE" } else { "compiled library" })));
            facts.push(("parameters", parameters(&loaded)));
            facts.extend(loaded.described.iter().flat_map(|it| description::facts(&it.description)));
            facts.extend(sizes(model));
        }
    }
    if arguments.invariants {
        facts.push(("invariants", net::invariants(loaded.net.as_deref())?));
    }
    let compilation = Compilation::new(model, &options, monitor).map_err(messages::error)?;
    let layout = compilation.layout();
    facts.extend([("state_bits", json!(layout.bits())), ("state_words", json!(layout.words()))]);
    facts.extend(arguments.layout.then(|| ("layout", Value::from_iter(layout.describe(model).lines()))));
    Ok(facts)
}

/// A library knows the values that it was compiled with, but not the defaults.
fn parameters(loaded: &spelunk_load::Loaded) -> Value {
    let compiled = |(name, value)| json!({"name": name, "default": null, "value": value});
    match &loaded.instance {
        Some(instance) => instance.parameters().iter().map(parameter).collect(),
        None => loaded.model.source.parameters.iter().map(compiled).collect(),
    }
}

fn parameter(Parameter { name, default, value, .. }: &Parameter) -> Value {
    json!({"name": name, "default": default, "value": value})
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

fn sizes(model: &Model) -> Vec<(&'static str, Value)> {
    if model.is_net() {
        let tokens: i64 = model.variables.iter().flat_map(|place| &place.initial).sum();
        return vec![
            ("places", json!(model.places().len())),
            ("transitions", json!(model.transitions().len())),
            ("tokens", json!(tokens)),
        ];
    }
    vec![
        ("processes", json!(model.processes.len())),
        ("variables", json!(model.variables.iter().filter(|variable| variable.role == Role::Data).count())),
        ("commands", json!(model.commands.len())),
        ("assertions", json!(model.assertions.len())),
        ("property", json!(model.property.as_ref().map(|property| &property.name))),
    ]
}

fn to_text(facts: &[(&str, Value)]) -> String {
    let names: Vec<String> = facts.iter().map(|(name, _)| name.replace('_', " ")).collect();
    let mut rows = Vec::new();
    for (name, (_, value)) in names.iter().zip(facts) {
        let item = match &**name {
            "parameters" => parameter_text,
            "instances" => description::instance_text,
            "properties" => description::property_text,
            "invariants" => net::invariant_text,
            "marking" => coloured::place_text,
            "bindings" => coloured::transition_text,
            _ => plain,
        };
        match value {
            Value::Null => {}
            Value::Array(items) if name.ends_with("classes") && !items.is_empty() => {
                rows.push((&name[..], Vec::from_iter(items.iter().map(plain)).join(", ")));
            }
            Value::Array(items) => {
                rows.extend(items.iter().enumerate().map(|(nth, it)| (if nth == 0 { &name[..] } else { "" }, item(it))))
            }
            _ => rows.push((name, plain(value))),
        }
    }
    output::table(&rows)
}
