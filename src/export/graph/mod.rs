//! A model's state graph, one state at a time.

mod aut;
mod json;
mod picture;

use std::io::{self, Write};
use std::ops::ControlFlow;

use spelunk_explicit::Node;
use spelunk_ir::Model;

use super::{Notation, of_writer, refusal};
use crate::{Cutoff, Error, Run, Stop};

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
    run: &Run,
    model: &crate::Model,
    notation: Notation,
    out: &mut (dyn Write + Send),
) -> Result<Option<Stop>, Error> {
    let format = match notation {
        Notation::Dot => picture::FORMAT,
        Notation::Json => json::FORMAT,
        Notation::Aut => aut::FORMAT,
        _ => return Err(Error::unsupported("a state graph is written as `dot`, `json` or `aut`")),
    };
    let [most_states, _] = format.most;
    let is_capped = most_states < run.options().get_max_states().unwrap_or(u64::MAX);
    let run = if is_capped { run.with(&run.options().clone().max_states(most_states)) } else { run.clone() };
    let mut written = Ok(());
    let visit = |node: &Node<'_>| {
        written = format.write(model.ir(), node, out);
        if written.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    };
    let stopped = run.drive(Some(model), |context| spelunk_explicit::state_graph(model.ir(), context, visit));
    written.map_err(of_writer)?;
    match stopped? {
        None => out.write_all(format.end.as_bytes()).map(|()| None).map_err(of_writer),
        Some(Stop::Cutoff(Cutoff::States)) if is_capped => Err(of_writer(too_large(most_states, "states"))),
        stop => Ok(stop),
    }
}

impl Format {
    fn write(&self, model: &Model, node: &Node<'_>, out: &mut dyn Write) -> io::Result<()> {
        let [_, most_transitions] = self.most;
        if node.counts().transitions > most_transitions {
            return Err(too_large(most_transitions, "transitions"));
        } else if node.number() == 0 {
            (self.start)(model, node, out)?;
        }
        (self.state)(model, node, out)
    }
}

/// `most` is in the thousands.
fn too_large(most: u64, what: &str) -> io::Error {
    let most = format!("{},{:03}", most / 1000, most % 1000);
    refusal(format!("the graph has more than {most} {what}, the limit for a picture; `json` and `aut` have none"))
}
