//! `spelunk replay`: checks saved traces against a model.

use std::path::PathBuf;

use clap::Args;
use serde_json::{Value, json};
use spelunk::Options;
use spelunk::trace::{self, Failure, Misfit, Saved, Spot};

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

type Replay<'a> = (&'a Saved, Option<Box<Misfit>>);

pub fn run(arguments: Arguments) -> Result<Exit, Failed> {
    let model = arguments.model.load(&arguments.model.apply(Options::new()).start()).map_err(messages::failure)?;
    model.require_whole_states().map_err(messages::failure)?;
    let traces = trace::load(&arguments.traces).map_err(messages::failure)?;
    let Some(first) = traces.first() else {
        return Err(messages::error(format!("{}: it holds no trace", arguments.traces.display())));
    };
    trace_file::compare_parameters(first, model.source());
    let replays: Vec<Replay> = traces.iter().zip(model.replay(&traces)).collect();
    let all_fit = replays.iter().all(|(_, misfit)| misfit.is_none());
    if arguments.json {
        output::print_json(&json!({"fits": all_fit, "traces": Vec::from_iter(replays.iter().map(to_json))}))?;
    } else {
        output::print(replays.iter().map(to_text).collect::<String>())?;
    }
    Ok(if all_fit { Exit::Finished } else { Exit::Violated })
}

fn to_text((saved, misfit): &Replay) -> String {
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

fn to_json((saved, misfit): &Replay) -> Value {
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
