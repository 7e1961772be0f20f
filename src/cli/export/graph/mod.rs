//! `export --graph`: a model's state graph, one state at a time.

mod aut;
mod json;
mod picture;

use std::io::{self, Write};
use std::ops::ControlFlow;
use std::sync::Arc;

use indicatif::HumanCount;
use spelunk_checker::{Monitor, Node, Options, Stop};
use spelunk_ir::Model;
use spelunk_runtime::Cutoff;

use super::{Notation, Setback};
use crate::cli::{Exit, Failed, explain, messages};

/// How to write a graph, which has at least one state.
struct Format {
    /// Writes what comes before the first state.
    start: fn(&Model, &Node<'_>, &mut dyn Write) -> io::Result<()>,
    state: fn(&Model, &Node<'_>, &mut dyn Write) -> io::Result<()>,
    end: &'static str,
    /// The most states and transitions that it takes.
    most: [u64; 2],
}

pub fn write(
    model: &Arc<Model>,
    notation: Notation,
    mut options: Options,
    monitor: &Monitor,
    out: &mut dyn Write,
) -> Result<(), Setback> {
    let format = match notation {
        Notation::Dot => picture::FORMAT,
        Notation::Json => json::FORMAT,
        Notation::Aut => aut::FORMAT,
        _ => return Err(messages::error("a state graph is written as `dot`, `json` or `aut`").into()),
    };
    let [most_states, most_transitions] = format.most;
    let is_capped = most_states < options.max_states.unwrap_or(u64::MAX);
    options.max_states = if is_capped { Some(most_states) } else { options.max_states };
    let mut write = |node: &Node<'_>| -> Result<(), Setback> {
        if node.counts().transitions > most_transitions {
            return Err(too_large(most_transitions, "transitions").into());
        } else if node.number() == 0 {
            (format.start)(model, node, out)?;
        }
        Ok((format.state)(model, node, out)?)
    };
    let mut written = Ok(());
    let stopped = spelunk_checker::state_graph(model, &options, monitor, |node| {
        written = write(node);
        if written.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
    match written.and(stopped.map_err(|error| messages::error(error).into()))? {
        None => Ok(out.write_all(format.end.as_bytes())?),
        Some(Stop::Cutoff(Cutoff::States)) if is_capped => Err(too_large(most_states, "states").into()),
        Some(Stop::Cutoff(cutoff)) => Err(Setback::Limit(cutoff)),
        Some(Stop::Fault(fault)) => Err(no_graph(&explain::fault(&fault, model), Exit::Violated)),
        Some(Stop::Unbounded(proof)) => Err(no_graph(&explain::unbounded(&proof), Exit::NoAnswer)),
        Some(stop) => unreachable!("a lossless search does not stop with {stop:?}"),
    }
}

fn too_large(most: u64, what: &str) -> Failed {
    let most = HumanCount(most);
    messages::error(format!(
        "the graph has more than {most} {what}, the limit for a picture; `json` and `aut` have none"
    ))
}

fn no_graph(explanation: &str, exit: Exit) -> Setback {
    messages::error("nothing was written, because the search cannot visit every state");
    // With stderr gone there is nobody left to tell.
    let _ = io::stderr().write_all(explanation.as_bytes());
    Setback::Explained(exit)
}
