//! Questions about the whole state graph: CTL, and whether a net is live, reversible or sound.
//!
//! The graph is built once for all of them. A verdict that has been reached stands even if the limits leave no room
//! for its path.

mod census;
mod fixpoints;
mod liveness;
mod probes;
mod pumping;
mod soundness;
mod space;
mod walk;
mod witness;
mod workflow;

use std::sync::Arc;

use spelunk_ir::Model;
use spelunk_ir::scout::Pump;
use spelunk_logic::Temporal;
use spelunk_logic::ctl::Ctl;
use spelunk_runtime::graph::Graph;
use spelunk_runtime::search::Ending;
use spelunk_runtime::store::Resources;

use self::fixpoints::Claim;
use self::probes::Probes;
use self::soundness::Soundness;
use self::space::Space;
use self::workflow::Workflow;
pub use self::workflow::is_workflow_net;
use crate::driver::Driver;
use crate::finding::{Finding, Path};
use crate::{Error, Monitor, Options, Stop, Unbounded};

/// What can be asked about a state graph.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Question {
    /// The initial state satisfies a formula.
    Ctl(Temporal<Ctl>),
    /// From every reachable state, every command can be enabled again.
    Live,
    /// From every reachable state, the initial one can be reached again.
    Reversible,
    /// The model is a sound workflow net.
    Sound,
}

/// A verdict, and what shows it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Answer {
    pub holds: bool,
    /// A witness if it holds, and else a counterexample. A CTL path without a loop may end anywhere.
    pub path: Option<Path>,
    /// What is wrong, in short sentences.
    pub culprits: Vec<String>,
}

impl Answer {
    const YES: Self = Self { holds: true, path: None, culprits: Vec::new() };

    fn no(path: Option<Path>, culprits: Vec<String>) -> Self {
        Self { holds: false, path, culprits }
    }
}

/// An answer, or why there is none.
type Outcome = Result<Answer, Box<Stop>>;

/// A question, with its probes among those of the search.
enum Task<'q> {
    /// The model's own graph is not needed.
    Settled(Outcome),
    Ctl(Claim<'q>),
    Live,
    Reversible,
    Sound(Soundness),
}

/// Answers `questions`, in their order, about a verified model without a property.
pub(crate) fn decide(
    model: &Arc<Model>,
    questions: &[Question],
    options: &Options,
    monitor: &Monitor,
) -> Result<Vec<Finding<Answer>>, Error> {
    let mut probes = Probes::default();
    let tasks = questions.iter().map(|question| match question {
        Question::Ctl(formula) => Ok(Task::Ctl(Claim::new(formula, &mut probes))),
        Question::Live => Ok(Task::Live),
        Question::Reversible => Ok(Task::Reversible),
        Question::Sound => match Workflow::of(model) {
            Err(flaws) => Ok(Task::Settled(Ok(Answer::no(None, flaws)))),
            Ok(net) if net.is_marked => Ok(Task::Sound(Soundness::new(model, net, &mut probes))),
            Ok(net) => soundness_once_marked(model, net, options, monitor).map(Task::Settled),
        },
    });
    let tasks: Vec<Task<'_>> = tasks.collect::<Result<_, Error>>()?;
    let finding = |outcome: Outcome| outcome.map_or_else(|stop| Finding::Stopped(*stop), Finding::Done);
    Ok(run(model, &tasks, &probes, options, monitor)?.into_iter().map(finding).collect())
}

/// Puts a token in the source place of a net that has none. A path from there is no path of `model`, so it is put in words.
fn soundness_once_marked(model: &Model, net: Workflow, options: &Options, monitor: &Monitor) -> Result<Outcome, Error> {
    let (marked, mut probes) = (Arc::new(net.marked(model)), Probes::default());
    let task = Task::Sound(Soundness::new(&marked, net, &mut probes));
    let outcome = run(&marked, &[task], &probes, options, monitor)?.remove(0);
    Ok(outcome.map(|mut answer| {
        answer.culprits.extend(answer.path.take().map(|path| net.instead_of_trace(model, &path)));
        answer
    }))
}

/// Builds the graph on wider and wider layouts until one holds.
fn run(
    model: &Arc<Model>,
    tasks: &[Task<'_>],
    probes: &Probes,
    options: &Options,
    monitor: &Monitor,
) -> Result<Vec<Outcome>, Error> {
    if let Some(outcomes) = tasks.iter().map(|task| task.settled().cloned()).collect() {
        return Ok(outcomes);
    }
    let mut driver = Driver::new(model, options, monitor);
    let stop = loop {
        if let Some(pump) = &driver.pump {
            return Ok(tasks.iter().map(|task| task.on_pump(model, pump, options)).collect());
        }
        let engine = match driver.engine(driver.layout(&probes.exprs), &probes.exprs)? {
            Ok(engine) => engine,
            Err(cutoff) => break Stop::Cutoff(cutoff),
        };
        let resources = Resources { budget: engine.budget.clone(), tuning: options.store_tuning() };
        match Graph::build(&engine.search(), &resources) {
            Ok(graph) => {
                let space = Space { graph, engine: &engine, control: &options.control };
                return Ok(tasks.iter().map(|task| task.on_graph(&space)).collect());
            }
            Err(Ending::Overflow(culprit)) if driver.widen(&engine, &culprit) => {}
            Err(Ending::Overflow(culprit) | Ending::Fault(culprit)) => {
                break Stop::Fault(engine.explain_fault(&culprit));
            }
            Err(Ending::Cutoff(cutoff)) => break Stop::Cutoff(cutoff),
            Err(ending) => unreachable!("a search without observers does not end as {ending:?}"),
        }
    };
    Ok(tasks.iter().map(|task| task.settled().cloned().unwrap_or_else(|| Err(stop.clone().into()))).collect())
}

impl Task<'_> {
    fn settled(&self) -> Option<&Outcome> {
        if let Self::Settled(outcome) = self { Some(outcome) } else { None }
    }

    fn on_graph(&self, space: &Space<'_>) -> Outcome {
        let outcome = match self {
            Self::Settled(outcome) => return outcome.clone(),
            Self::Ctl(claim) => return claim.decide(space),
            Self::Live => liveness::live(space),
            Self::Reversible => liveness::reversible(space),
            Self::Sound(soundness) => soundness.decide(space),
        };
        outcome.map_err(|cutoff| Stop::Cutoff(cutoff).into())
    }

    fn on_pump(&self, model: &Model, pump: &Pump, options: &Options) -> Outcome {
        let answer = match self {
            Self::Settled(outcome) => return outcome.clone(),
            Self::Ctl(claim) => pumping::decide(claim, model, pump, options),
            Self::Live | Self::Reversible => None,
            Self::Sound(_) => soundness::unbounded(model, pump, options),
        };
        answer.ok_or_else(|| Stop::Unbounded(Unbounded::new(model, pump)).into())
    }
}

#[cfg(test)]
mod tests;
