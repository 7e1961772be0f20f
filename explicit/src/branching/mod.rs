//! Questions about the whole state graph: CTL, LTL, and whether a net is live, reversible or sound.
//!
//! The graph is built once for all of them. A verdict that has been reached stands even if the limits leave no room
//! for its path.

mod census;
mod condensation;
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

use spelunk_ir::{Expr, Model};
use spelunk_logic::Temporal;
use spelunk_logic::ctl::Ctl;
use spelunk_logic::ltl::Ltl;
use spelunk_petri::scout::Pump;
use spelunk_runtime::graph::Graph;
use spelunk_trace::Path;

pub use self::condensation::Condensed;
use self::fixpoints::Claim;
use self::probes::Probes;
use self::samples::Samples;
use self::soundness::Soundness;
pub use self::soundness::{short_circuited, soundness_conditions};
use self::space::Space;
use self::workflow::Workflow;
pub use self::workflow::is_workflow_net;
use crate::driver::Driver;
use crate::{Context, Error, Finding, Stop, Unbounded};

/// What can be asked about a state graph.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Question {
    /// The initial state satisfies a formula.
    Ctl(Temporal<Ctl>),
    /// Every run satisfies a formula, fair or not. The answer has no path.
    Ltl(Temporal<Ltl>),
    /// From every reachable state, every transition can be enabled again.
    Live,
    /// From every reachable state, the initial one can be reached again.
    Reversible,
    /// The model is a sound workflow net.
    Sound,
}

/// What an answer rests on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Basis {
    /// The whole state graph.
    Graph,
    /// A pump, and some paths.
    Pump,
    /// The arcs of the net.
    Structure,
}

/// Hears the finding for the question with some number, and what gave it.
pub type Listener<'a> = &'a mut dyn FnMut(usize, Basis, Finding<Answer>);

/// A verdict, and what shows it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Answer {
    /// The verdict.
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
type Attempted = Result<Answer, Box<Stop>>;

/// A question, with its probes among those of the search.
enum Task<'q> {
    /// The model's own graph is not needed.
    Settled(Basis, Attempted),
    Ctl(Claim<'q>),
    Ltl(linear::Claim<'q>),
    Live,
    Reversible,
    Sound(Soundness),
}

/// Answers `questions` about a verified model without a property, each as soon as it can.
pub fn decide(
    model: &Arc<Model>,
    questions: &[Question],
    wants_paths: bool,
    context: &Context,
    listener: Listener<'_>,
) -> Result<(), Error> {
    let inquiry = Inquiry { wants_paths, context };
    let mut probes = Probes::default();
    let tasks = questions.iter().map(|question| match question {
        Question::Ctl(formula) => Ok(Task::Ctl(Claim::new(formula, &mut probes))),
        Question::Ltl(formula) => Ok(Task::Ltl(linear::Claim::new(formula, &mut probes))),
        Question::Live => Ok(Task::Live),
        Question::Reversible => Ok(Task::Reversible),
        Question::Sound => match Workflow::of(model) {
            Err(flaws) => Ok(Task::Settled(Basis::Structure, Ok(Answer::no(None, flaws)))),
            Ok(net) if net.is_marked => Ok(Task::Sound(Soundness::new(model, net, &mut probes))),
            Ok(net) => inquiry.soundness_once_marked(model, net),
        },
    });
    let tasks: Vec<Task<'_>> = tasks.collect::<Result<_, Error>>()?;
    let finding = |outcome: Attempted| outcome.map_or_else(|stop| Finding::Stopped(*stop), Finding::Done);
    inquiry.run(model, &tasks, &probes, |number, basis, outcome| listener(number, basis, finding(outcome)))
}

/// One call of [`decide`].
struct Inquiry<'a> {
    /// Whether a verdict is worth further passes for its path.
    wants_paths: bool,
    context: &'a Context,
}

impl Inquiry<'_> {
    /// Puts a token in the source place of a net that has none. A path from there is no path of `model`, so it is put in
    /// words.
    fn soundness_once_marked(&self, model: &Model, net: Workflow) -> Result<Task<'static>, Error> {
        let (marked, mut probes, mut settled) = (Arc::new(net.marked(model)), Probes::default(), None);
        let task = Task::Sound(Soundness::new(&marked, net, &mut probes));
        self.run(&marked, &[task], &probes, |_, basis, mut outcome| {
            if let Ok(answer) = &mut outcome {
                answer.culprits.extend(answer.path.take().map(|path| net.instead_of_trace(model, &path)));
            }
            settled = Some(Task::Settled(basis, outcome));
        })?;
        Ok(settled.expect("each task is told of"))
    }

    /// Builds the graph on wider and wider layouts until one holds. `tell` hears of each task once.
    fn run(
        &self,
        model: &Arc<Model>,
        tasks: &[Task<'_>],
        probes: &Probes,
        mut tell: impl FnMut(usize, Basis, Attempted),
    ) -> Result<(), Error> {
        let Self { wants_paths, context } = *self;
        let mut finish = |basis, answer: &dyn Fn(&Task<'_>) -> Attempted| {
            tasks.iter().enumerate().for_each(|(number, task)| match task {
                Task::Settled(basis, outcome) => tell(number, *basis, outcome.clone()),
                _ => tell(number, basis, answer(task)),
            });
        };
        if tasks.iter().all(|task| matches!(task, Task::Settled(..))) {
            finish(Basis::Structure, &|_| unreachable!("all are settled"));
            return Ok(());
        }
        let mut driver = Driver::new(model, context);
        let finding = driver.widening(|driver| {
            driver.require_bounded()?;
            let engine = driver.engine(driver.layout(&probes.exprs), &probes.exprs)?;
            let graph = Graph::build(&engine.search(), &engine.resources()).map_err(|ending| engine.halt(ending))?;
            let space = Space { graph, engine: &engine, control: &context.control, wants_paths };
            finish(Basis::Graph, &|task| task.on_graph(&space));
            Ok(())
        })?;
        match (finding, &driver.pump) {
            (Finding::Done(()), _) => {}
            (Finding::Stopped(Stop::Unbounded(_)), Some(pump)) => {
                let conditions = Vec::from_iter(tasks.iter().filter_map(Task::conditions));
                let sample = || Samples::new(model, pump, &conditions.concat(), context);
                let samples = (!conditions.is_empty()).then(sample).transpose()?;
                finish(Basis::Pump, &|task| task.on_pump(model, pump, samples.as_ref(), context));
            }
            (Finding::Stopped(stop), _) => finish(Basis::Graph, &|_| Err(stop.clone().into())),
        }
        Ok(())
    }
}

impl Task<'_> {
    fn on_graph(&self, space: &Space<'_>) -> Attempted {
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

    fn on_pump(&self, model: &Model, pump: &Pump, samples: Option<&Samples>, context: &Context) -> Attempted {
        let answer = match self {
            Self::Settled(_, outcome) => return outcome.clone(),
            Self::Ctl(claim) => samples.and_then(|samples| pumping::decide(claim, model, samples, &context.control)),
            Self::Ltl(_) => None,
            Self::Live => samples.and_then(|samples| samples.dead_end("every transition can become dead for good")),
            Self::Reversible => {
                samples.and_then(|samples| samples.dead_end("there is no way back to the start from a deadlock"))
            }
            Self::Sound(_) => soundness::unbounded(model, pump, context),
        };
        answer.ok_or_else(|| Stop::Unbounded(Unbounded::new(model, pump)).into())
    }
}

#[cfg(test)]
mod tests;
