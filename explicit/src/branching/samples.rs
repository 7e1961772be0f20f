//! Some paths of an unbounded net, whose graph cannot be built: its pump, and what a short search finds.

use std::sync::Arc;

use spelunk_ir::{Expr, Model, UnaryOp};
use spelunk_petri::scout::Pump;

use super::Answer;
use super::walk::Walker;
use crate::safety::{self, Aim, Goal, Survey};
use crate::{Context, Error};
use spelunk_trace::Path;
use spelunk_trace::Run;

/// The pump is followed for this many steps at most, and for fewer if they would visit more nodes than `WORK`.
const MOST_STEPS: usize = 2000;
const WORK: usize = 1 << 22;

pub(super) struct Samples {
    /// A shortest path to a deadlock, if one is near.
    deadlock: Option<Path>,
    others: Vec<Path>,
}

impl Samples {
    /// Looks for a deadlock, and for markings that make each of `conditions` true and false.
    pub fn new(net: &Arc<Model>, pump: &Pump, conditions: &[Expr], context: &Context) -> Result<Self, Error> {
        let both =
            conditions.iter().flat_map(|condition| [condition.clone(), Expr::unary(UnaryOp::Not, condition.clone())]);
        let goals = [Expr::Deadlock].into_iter().chain(both).map(|expr| Goal { expr, aim: Aim::Witness }).collect();
        let findings = safety::survey(net, &Survey { goals, paths: 1, ..Survey::default() }, context, |_| {})?;
        let path = |trace| Some(Walker::along(net, Run::of(trace).steps, context).ok()?.into_path(None));
        let mut paths = findings.sightings.iter().map(|sighting| sighting.traces.last().and_then(path));
        let steps = (WORK / (net.variables.len() + net.commands.len())).min(MOST_STEPS);
        let pumping = Walker::pumping(net, pump, steps, context).ok().map(|walker| walker.into_path(None));
        Ok(Self { deadlock: paths.next().flatten(), others: paths.chain([pumping]).flatten().collect() })
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.deadlock.iter().chain(&self.others)
    }

    /// Denies that the net is live, or reversible: it has a transition, and its initial marking is no deadlock.
    pub fn dead_end(&self, culprit: &str) -> Option<Answer> {
        self.deadlock.clone().map(|path| Answer::no(Some(path), vec![culprit.into()]))
    }
}
