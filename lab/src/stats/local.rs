//! What can be told from a state and its neighbours: degrees, diamonds and the commands that fire.

use std::ops::ControlFlow;

use serde::Serialize;
use spelunk_ir::Model;
use spelunk_runtime::Cutoff;
use spelunk_runtime::graph::Graph;
use spelunk_runtime::store::StateId;

use super::{Pass, Tally};

/// The edges that enter and leave states.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Degrees {
    /// The most that enter one state.
    pub max_in: u64,
    /// The most that leave one.
    pub max_out: u64,
    /// The states by the number that enter them.
    #[serde(rename = "in")]
    pub incoming: Tally,
    /// The states by the number that leave them.
    #[serde(rename = "out")]
    pub outgoing: Tally,
}

/// How often a command fires.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Firing {
    /// As in a trace.
    pub label: String,
    /// Its line in the source, if it has one.
    pub line: Option<u32>,
    /// The edges that it makes.
    pub edges: u64,
}

impl Degrees {
    pub(super) fn new(pass: &mut Pass<'_>) -> Result<Self, Cutoff> {
        let (mut incoming, mut outgoing) = (Tally::default(), Tally::default());
        let entering = &mut *pass.graph.array::<u64>(pass.graph.state_count())?;
        for state in pass.graph.ids() {
            let successors = pass.successors(state)?;
            successors.iter().for_each(|&target| entering[target as usize] += 1);
            outgoing.add(successors.len() as u64);
        }
        entering.iter().for_each(|&degree| incoming.add(degree));
        Ok(Self { max_in: incoming.greatest(), max_out: outgoing.greatest(), incoming, outgoing })
    }
}

impl Firing {
    pub(super) fn all(graph: &Graph<'_>, model: &Model) -> Result<Vec<Self>, Cutoff> {
        let mut all = Vec::from_iter(model.commands.iter().map(|command| Self {
            label: command.label.clone(),
            line: Some(command.line).filter(|&line| line > 0),
            edges: 0,
        }));
        graph.rereader().commands(graph.ids(), |_, command| {
            // A property process that moves alone has no command.
            if let Some(firing) = all.get_mut(command as usize) {
                firing.edges += 1;
            }
            ControlFlow::Continue(())
        })?;
        Ok(all)
    }
}

/// The states with two different successors that have a successor in common.
pub(super) fn diamonds(pass: &mut Pass<'_>) -> Result<u64, Cutoff> {
    // The last state from which each was two steps away, plus one, and the state in between.
    let marks = &mut *pass.graph.array::<[StateId; 2]>(pass.graph.state_count())?;
    let mut count = 0;
    for top in pass.graph.ids() {
        let sides = pass.successors(top)?;
        for &side in sides.iter().filter(|_| sides.len() > 1) {
            let closes = |&bottom: &StateId| {
                let [marker, via] = std::mem::replace(&mut marks[bottom as usize], [top + 1, side]);
                marker == top + 1 && via != side
            };
            if pass.successors(side)?.iter().any(closes) {
                count += 1;
                break;
            }
        }
    }
    Ok(count)
}
