//! All that a technique sees: a model, its open questions, its cores and memory, and where its findings go.

use std::sync::Arc;

use spelunk_explicit::safety::{self, Findings, Sighting, Survey};
use spelunk_explicit::{Context, Error, Stop};
use spelunk_ir::{Expr, Model};
use spelunk_runtime::Cutoff;
use spelunk_trace::{FaultReport, Rejection, Run, Walk};
use spelunk_walks::{Limits, shorten};

use crate::facts::{Fact, GoalId, Lead};
use crate::{Doubt, Outcome, Property, Report, Request, Technique, subjects};

/// What a step of a run takes in the usual model: while it is replayed, and once it is spelt out in names.
const BYTES_PER_STEP: usize = 128;
const BYTES_PER_SHOWN_STEP: usize = 1024;

pub(crate) struct Job<'a> {
    /// The model without its property process.
    pub model: &'a Arc<Model>,
    /// The model with it.
    pub product: &'a Arc<Model>,
    pub request: &'a Request,
    /// Its threads are the job's cores. Its control has to be checked every few milliseconds, unless the method is
    /// [unbroken](crate::scheduler::Pace::Unbroken).
    pub context: Context,
    pub technique: Technique,
    pub desk: &'a dyn Desk,
}

/// Where a job gets its questions and hands in its findings. Other jobs may change the questions at any time.
pub(crate) trait Desk: Sync {
    /// The claims that the job is for.
    fn claims(&self) -> Vec<usize>;

    /// The goals that it may help with.
    fn leads(&self) -> Vec<Lead>;

    /// A number that grows whenever those may have changed.
    fn version(&self) -> u64;

    fn is_open(&self, goal: GoalId) -> bool;

    /// The part that it is for.
    fn part(&self) -> Arc<Property>;

    /// What is known of that part, if it is a goal.
    fn lead(&self) -> Option<Lead>;

    /// What any survey should watch for in passing.
    fn premises(&self) -> Vec<safety::Goal>;

    /// Whether it is known that no step faults.
    fn is_faultless(&self) -> bool;

    fn tell(&self, finding: Finding<'_>);

    /// Has all techniques work on `request` about a stand-in, with the cores and the time of `context`.
    fn consult(&self, model: &Arc<Model>, request: &Request, context: &Context) -> Result<Report, Error>;
}

/// What a job can hand in.
pub(crate) enum Finding<'a> {
    Claims(Vec<(usize, Outcome)>),
    /// The outcome of its part.
    Part(Box<Outcome>),
    Facts(Vec<Fact>, Technique),
    /// It can do no more for this goal.
    Hopeless(GoalId),
    /// A run that it has found for a goal does not replay.
    Refuted,
    /// This claim is to be taken apart.
    Opened(usize),
    /// Whether all techniques now work on its part in a smaller model, and so need not on this one.
    Delegated(bool),
    Fault(FaultReport),
    Faultless,
    /// At least about so many states are reachable.
    AtLeast(f64),
    /// The hardest part of its work is done, so that more time is likely to bring verdicts.
    Breakthrough,
    /// A survey has ended, with these sightings of the [premises](Desk::premises).
    Survey(&'a [Sighting], &'a Findings),
}

/// A run does not show what it should.
struct Refuted;

impl Job<'_> {
    /// Waits while others have their turns.
    pub fn goes_on(&self) -> bool {
        self.context.control.check().is_ok()
    }

    pub fn may_fault(&self, expr: &Expr) -> bool {
        subjects::may_fault(expr, self.model)
    }

    pub fn record(&self, outcomes: impl IntoIterator<Item = (usize, Outcome)>) {
        self.desk.tell(Finding::Claims(outcomes.into_iter().collect()));
    }

    pub fn settle(&self, outcome: Outcome) {
        self.desk.tell(Finding::Part(outcome.into()));
    }

    pub fn post(&self, facts: Vec<Fact>, technique: Technique) {
        if !facts.is_empty() {
            self.desk.tell(Finding::Facts(facts, technique));
        }
    }

    /// Runs `work` within the limits of a search on one thread. Its dice differ between techniques, and not between runs.
    pub fn with_limits<R>(&self, work: impl FnOnce(&Limits<'_>) -> R) -> R {
        let Context { settings, control, pool, .. } = &self.context;
        let seed =
            self.technique.name().bytes().fold(settings.seed, |seed, byte| seed.wrapping_mul(131) ^ u64::from(byte));
        let budget = pool.budget(1, 0);
        work(&Limits { control, budget: &budget, max_states: settings.max_states.unwrap_or(u64::MAX), seed })
    }

    /// Runs a survey, and hands in what it shows on the way about faults and about success that may be empty.
    pub fn survey(
        &self,
        mut survey: Survey,
        context: &Context,
        news: impl FnMut(&Findings) + Send,
    ) -> Result<Findings, Error> {
        if context.group.is_some() {
            // The group need not keep a premise, and of the commands in an orbit only some fire.
            return safety::survey(self.model, &survey, context, news);
        }
        let own = survey.goals.len();
        survey.goals.extend(self.desk.premises());
        let mut findings = safety::survey(self.model, &survey, context, news)?;
        let premises = findings.sightings.split_off(own);
        self.desk.tell(Finding::Survey(&premises, &findings));
        Ok(findings)
    }

    /// The outcome of `property` on a simpler `model`. That is searched even where the plain search is switched off.
    pub fn consult(&self, model: Model, property: Property, traces: usize) -> Result<Outcome, Error> {
        let disabled = self.request.disabled.iter().copied().filter(|&switch| switch != Technique::SEARCH).collect();
        let request = Request { traces, disabled, ..Request::for_verdicts(vec![property.into()]) };
        let context = self.context.with(|settings| settings.precompiled = None);
        Ok(self.desk.consult(&model.into(), &request, &context)?.outcomes.remove(0))
    }

    /// What a run that should meet `lead` shows on the reference semantics, unless a limit or a fault is in the
    /// way. If it is no run of the model, or misses the goal, the technique has a bug and the desk is told so.
    pub fn confirm(&self, lead: &Lead, run: Run) -> Option<Fact> {
        let shorter = lead.wants_trace.then(|| shorten(self.model, &lead.condition(), &run.steps, &|| self.goes_on()));
        let fact = shorter.and_then(|steps| self.shown(lead, &Run::finite(steps)).ok()?);
        fact.or_else(|| self.shown(lead, &run).inspect_err(|Refuted| self.reject(&run)).ok()?)
    }

    /// Tells the desk why `run` shows nothing. A stepper may take a guard that faults for true, so a run that breaks off
    /// where a step faults has found a fault of the model, and is no bug.
    fn reject(&self, run: &Run) {
        let mut walk = Walk::new(self.model);
        let binding = |position: usize| run.bindings.get(position).copied().unwrap_or_default();
        let broken = (0..run.steps.len()).find(|&position| walk.fire(run.steps[position], binding(position)).is_err());
        match broken {
            Some(position) if walk.semantics().successors(walk.state()).is_err() => {
                self.report_fault(&Run { steps: run.steps[..position].to_vec(), ..run.clone() })
            }
            _ => self.desk.tell(Finding::Refuted),
        }
    }

    fn shown(&self, lead: &Lead, run: &Run) -> Result<Option<Fact>, Refuted> {
        let walk = match self.can_keep(run, BYTES_PER_STEP).then(|| run.replay(self.model)) {
            Some(Ok(walk)) => walk,
            Some(Err(Rejection::NoRun)) => return Err(Refuted),
            Some(Err(Rejection::Tokens | Rejection::Growing)) | None => return Ok(None),
        };
        let Ok(value) = walk.semantics().evaluate(&lead.expr, walk.state()) else { return Ok(None) };
        let value = if lead.is_value { value } else { (value != 0).into() };
        if value < lead.threshold() {
            return Err(Refuted);
        }
        let is_shown = lead.wants_trace && self.can_keep(run, BYTES_PER_SHOWN_STEP);
        Ok(Some(Fact::at_least(lead.goal, value, is_shown.then(|| walk.trace()))))
    }

    /// Hands in the fault at the end of `run`, if there is one.
    pub fn report_fault(&self, run: &Run) {
        let Some(Ok(walk)) = self.can_keep(run, BYTES_PER_SHOWN_STEP).then(|| run.replay(self.model)) else { return };
        if let Some(fault) = walk.semantics().successors(walk.state()).err().filter(|fault| !fault.is_limit()) {
            self.desk.tell(Finding::Fault(FaultReport::new(fault, Some(walk.trace()))));
        }
    }

    /// `outcome` of the job's part, with the trace of the `run` that it rests on. If that is no run of the model, or ends
    /// elsewhere than it should, there is no verdict.
    pub fn vouch(&self, outcome: Outcome, run: &Run) -> Outcome {
        self.vouch_for(&self.desk.part(), outcome, run)
    }

    /// The same for the outcome of any `property`.
    pub fn vouch_for(&self, property: &Property, outcome: Outcome, run: &Run) -> Outcome {
        let untraced = Outcome { lacks_trace: true, ..outcome };
        if !self.can_keep(run, BYTES_PER_STEP) {
            return untraced;
        }
        let meets_goal = |walk: &Walk<'_>| match property {
            Property::Reach(goal) => walk.semantics().evaluate(goal, walk.state()).is_ok_and(|value| value != 0),
            Property::Bound(value) if untraced.greatest.is_some() => {
                walk.semantics().evaluate(value, walk.state()).ok() == untraced.greatest
            }
            _ => true,
        };
        match run.replay(self.model) {
            Ok(walk) if meets_goal(&walk) && self.can_keep(run, BYTES_PER_SHOWN_STEP) => {
                Outcome { traces: vec![walk.into_trace(run.loop_from)], lacks_trace: false, ..untraced }
            }
            Ok(walk) if meets_goal(&walk) => untraced,
            Err(Rejection::Growing) => untraced,
            Err(Rejection::Tokens) => Stop::Cutoff(Cutoff::Tokens).into(),
            Ok(_) | Err(Rejection::NoRun) => Doubt::no_replay(self.technique).into(),
        }
    }

    fn can_keep(&self, run: &Run, bytes_per_step: usize) -> bool {
        run.steps.len().saturating_mul(bytes_per_step) <= self.context.settings.memory / 4
    }
}
