//! Questions about the whole state graph: CTL, LTL, and whether a net is live, reversible or sound.
//!
//! The graph is built once for all of them. A verdict that has been reached stands even if the limits leave no room
//! for its path.

mod census;
mod fixpoints;
mod linear;
mod liveness;
mod probes;
mod pumping;
mod samples;
mod soundness;
mod space;
mod walk;
mod witness;
mod workflow;

use std::sync::Arc;

use spelunk_ir::scout::Pump;
use spelunk_ir::{Expr, Model};
use spelunk_logic::Temporal;
use spelunk_logic::ctl::Ctl;
use spelunk_logic::ltl::Ltl;

use spelunk_runtime::graph::Graph;
use spelunk_runtime::search::Ending;

use self::fixpoints::Claim;
use self::probes::Probes;
use self::samples::Samples;
use self::soundness::Soundness;
use self::space::Space;
use self::workflow::Workflow;
pub use self::workflow::is_workflow_net;
use crate::driver::Driver;
use crate::finding::{Finding, Path};
use crate::{Error, Monitor, Options, Stop, Technique, Unbounded};

/// What can be asked about a state graph.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Question {
    /// The initial state satisfies a formula.
    Ctl(Temporal<Ctl>),
    /// Every run satisfies a formula, fair or not. The answer has no path.
    Ltl(Temporal<Ltl>),
    /// From every reachable state, every command can be enabled again.
    Live,
    /// From every reachable state, the initial one can be reached again.
    Reversible,
    /// The model is a sound workflow net.
    Sound,
}

/// Hears the finding for the question with some number, and what gave it.
pub(crate) type Listener<'a> = &'a mut dyn FnMut(usize, Technique, Finding<Answer>);

/// A verdict, and what shows it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Answer {
    pub holds: bool,
    /// A witness if it holds, and else a counterexample. A CTL path without a loop may end anywhere.
    pub path: Option<Path>,
    /// What is wrong, in short sentences.
    pub culprits: Vec<String>,
    /// The pump, where that is why it fails.
    pub unbounded: Option<Unbounded>,
}

impl Answer {
    const YES: Self = Self { holds: true, path: None, culprits: Vec::new(), unbounded: None };

    fn no(path: Option<Path>, culprits: Vec<String>) -> Self {
        Self { holds: false, path, culprits, unbounded: None }
    }
}

/// An answer, or why there is none.
type Outcome = Result<Answer, Box<Stop>>;

/// A question, with its probes among those of the search.
enum Task<'q> {
    /// The model's own graph is not needed.
    Settled(Technique, Outcome),
    Ctl(Claim<'q>),
    Ltl(linear::Claim<'q>),
    Live,
    Reversible,
    Sound(Soundness),
}

/// Answers `questions` about a verified model without a property, each as soon as it can.
pub(crate) fn decide(
    model: &Arc<Model>,
    questions: &[Question],
    wants_paths: bool,
    options: &Options,
    monitor: &Monitor,
    listener: Listener<'_>,
) -> Result<(), Error> {
    let inquiry = Inquiry { wants_paths, options, monitor };
    let mut probes = Probes::default();
    let tasks = questions.iter().map(|question| match question {
        Question::Ctl(formula) => Ok(Task::Ctl(Claim::new(formula, &mut probes))),
        Question::Ltl(formula) => Ok(Task::Ltl(linear::Claim::new(formula, &mut probes))),
        Question::Live => Ok(Task::Live),
        Question::Reversible => Ok(Task::Reversible),
        Question::Sound => match Workflow::of(model) {
            Err(flaws) => Ok(Task::Settled(Technique::Structure, Ok(Answer::no(None, flaws)))),
            Ok(net) if net.is_marked => Ok(Task::Sound(Soundness::new(model, net, &mut probes))),
            Ok(net) => inquiry.soundness_once_marked(model, net),
        },
    });
    let tasks: Vec<Task<'_>> = tasks.collect::<Result<_, Error>>()?;
    let finding = |outcome: Outcome| outcome.map_or_else(|stop| Finding::Stopped(*stop), Finding::Done);
    inquiry.run(model, &tasks, &probes, |number, technique, outcome| listener(number, technique, finding(outcome)))
}

/// One call of [`decide`].
struct Inquiry<'a> {
    /// Whether a verdict is worth further passes for its path.
    wants_paths: bool,
    options: &'a Options,
    monitor: &'a Monitor,
}

impl Inquiry<'_> {
    /// Puts a token in the source place of a net that has none. A path from there is no path of `model`, so it is put in
    /// words.
    fn soundness_once_marked(&self, model: &Model, net: Workflow) -> Result<Task<'static>, Error> {
        let (marked, mut probes, mut settled) = (Arc::new(net.marked(model)), Probes::default(), None);
        let task = Task::Sound(Soundness::new(&marked, net, &mut probes));
        self.run(&marked, &[task], &probes, |_, technique, mut outcome| {
            if let Ok(answer) = &mut outcome {
                answer.culprits.extend(answer.path.take().map(|path| net.instead_of_trace(model, &path)));
            }
            settled = Some(Task::Settled(technique, outcome));
        })?;
        Ok(settled.expect("each task is told of"))
    }

    /// Builds the graph on wider and wider layouts until one holds. `tell` hears of each task once.
    fn run(
        &self,
        model: &Arc<Model>,
        tasks: &[Task<'_>],
        probes: &Probes,
        mut tell: impl FnMut(usize, Technique, Outcome),
    ) -> Result<(), Error> {
        let Self { wants_paths, options, monitor } = *self;
        let mut finish = |technique, answer: &dyn Fn(&Task<'_>) -> Outcome| {
            tasks.iter().enumerate().for_each(|(number, task)| match task {
                Task::Settled(technique, outcome) => tell(number, *technique, outcome.clone()),
                _ => tell(number, technique, answer(task)),
            });
            Ok(())
        };
        if tasks.iter().all(|task| matches!(task, Task::Settled(..))) {
            return finish(Technique::Structure, &|_| unreachable!("all are settled"));
        }
        let mut driver = Driver::new(model, options, monitor);
        let stop = loop {
            if let Some(pump) = &driver.pump {
                let conditions = Vec::from_iter(tasks.iter().filter_map(Task::conditions));
                let sample = || Samples::new(model, pump, &conditions.concat(), options, monitor);
                let samples = (!conditions.is_empty()).then(sample).transpose()?;
                return finish(Technique::Pump, &|task| task.on_pump(model, pump, samples.as_ref(), options));
            }
            let engine = match driver.engine(driver.layout(&probes.exprs), &probes.exprs)? {
                Ok(engine) => engine,
                Err(cutoff) => break Stop::Cutoff(cutoff),
            };
            let resources = engine.resources();
            match Graph::build(&engine.search(), &resources) {
                Ok(graph) => {
                    let space = Space { graph, engine: &engine, control: &options.control, wants_paths };
                    return finish(Technique::Graph, &|task| task.on_graph(&space));
                }
                Err(Ending::Outgrown(culprit)) if driver.widen(&engine, &culprit) => {}
                Err(Ending::Outgrown(culprit) | Ending::Fault(culprit)) => {
                    break engine.explain_fault(&culprit);
                }
                Err(Ending::Cutoff(cutoff)) => break Stop::Cutoff(cutoff),
                Err(ending) => unreachable!("a search without observers does not end as {ending:?}"),
            }
        };
        finish(Technique::Graph, &|_| Err(stop.clone().into()))
    }
}

impl Task<'_> {
    fn on_graph(&self, space: &Space<'_>) -> Outcome {
        let outcome = match self {
            Self::Settled(_, outcome) => return outcome.clone(),
            Self::Ctl(claim) => return claim.decide(space),
            Self::Ltl(claim) => return claim.decide(space),
            Self::Live => liveness::live(space),
            Self::Reversible => liveness::reversible(space),
            Self::Sound(soundness) => soundness.decide(space),
        };
        outcome.map_err(|cutoff| Stop::Cutoff(cutoff).into())
    }

    /// What samples should make true and false, if they can settle this at all.
    fn conditions(&self) -> Option<Vec<Expr>> {
        match self {
            Self::Ctl(claim) => Some(claim.atoms.iter().map(|atom| atom.expr.clone()).collect()),
            Self::Live | Self::Reversible => Some(Vec::new()),
            Self::Settled(..) | Self::Ltl(_) | Self::Sound(_) => None,
        }
    }

    fn on_pump(&self, model: &Model, pump: &Pump, samples: Option<&Samples>, options: &Options) -> Outcome {
        let answer = match self {
            Self::Settled(_, outcome) => return outcome.clone(),
            Self::Ctl(claim) => samples.and_then(|it| pumping::decide(claim, model, it, &options.control)),
            Self::Ltl(_) => None,
            Self::Live => samples.and_then(|it| it.dead_end("every transition can become dead for good")),
            Self::Reversible => samples.and_then(|it| it.dead_end("there is no way back to the start from a deadlock")),
            Self::Sound(_) => soundness::unbounded(model, pump, options),
        };
        answer.ok_or_else(|| Stop::Unbounded(Unbounded::new(model, pump)).into())
    }
}

#[cfg(test)]
mod tests;
