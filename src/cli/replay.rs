//! `spelunk replay`: checks saved traces against a model.

use std::path::PathBuf;

use clap::Args;
use serde_json::{Value, json};
use spelunk_checker::Options;
use spelunk_checker::trace::file::{Failure, Saved};
use spelunk_checker::trace::{Misfit, Replayer, Spot};

use super::flags::ModelFlags;
use super::output::{counted, printable};
use super::{Exit, Failed, messages, output, trace_file};

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    model: ModelFlags,
    /// A file that `check --trace` or `simulate` has written
    #[arg(value_name = "TRACE")]
    traces: PathBuf,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

type Outcome<'a> = (&'a Saved, Option<Box<Misfit>>);

pub fn run(arguments: Arguments) -> Result<Exit, Failed> {
    let model = arguments.model.load(&mut Options::default())?.model;
    let (traces, plain) = (trace_file::load(&arguments.traces)?, trace_file::without_property(&model));
    let Some(first) = traces.first() else {
        return Err(messages::error(format!("{}: it holds no trace", arguments.traces.display())));
    };
    trace_file::compare_parameters(first, &model);
    let mut replayers = [Replayer::new(&plain), Replayer::new(&model)];
    let replay = |saved| (saved, replayers[usize::from(Saved::has_automaton(saved))].replay(saved).err());
    let outcomes: Vec<Outcome> = traces.iter().map(replay).collect();
    let all_fit = outcomes.iter().all(|(_, misfit)| misfit.is_none());
    if arguments.json {
        output::print_json(&json!({"fits": all_fit, "traces": Vec::from_iter(outcomes.iter().map(to_json))}))?;
    } else {
        output::print(outcomes.iter().map(to_text).collect::<String>())?;
    }
    Ok(if all_fit { Exit::Finished } else { Exit::Violated })
}

fn to_text((saved, misfit): &Outcome) -> String {
    let title = saved.formula.as_ref().map_or(saved.name.clone(), |formula| format!("{} `{formula}`", saved.name));
    let (name, steps) = (printable(&title), counted(saved.steps(), "step"));
    match (misfit, saved.loop_from()) {
        (Some(misfit), _) => {
            let [spot, cause] = [misfit.spot.to_string(), misfit.cause.to_string()].map(|text| printable(&text));
            format!("{name}: does not fit at {spot}\n  {cause}\n")
        }
        (None, _) if saved.ends_in == Some(Failure::Fault) => format!("{name}: fits, {steps} to a fault\n"),
        (None, _) if saved.ends_in_deadlock() => format!("{name}: fits, {steps} to a deadlock\n"),
        (None, Some(start)) => format!("{name}: fits, {steps} with a loop from step {}\n", start + 1),
        (None, None) => format!("{name}: fits, {steps}\n"),
    }
}

fn to_json((saved, misfit): &Outcome) -> Value {
    let misfit = misfit.as_ref().map(|misfit| {
        let (at, step, label) = match &misfit.spot {
            Spot::Start => ("start", None, None),
            Spot::Step(number, label) => ("step", Some(number), Some(&**label)),
            Spot::End => ("end", None, None),
        };
        json!({"at": at, "step": step, "label": label, "reason": misfit.cause.to_string()})
    });
    json!({
        "name": saved.name,
        "formula": saved.formula,
        "steps": saved.steps(),
        "loop_from": saved.loop_from(),
        "fits": misfit.is_none(),
        "misfit": misfit,
    })
}
