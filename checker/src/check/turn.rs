//! A job's view of its session: what it is to work on, and where its findings go.

use spelunk_ir::Expr;
use spelunk_runtime::Cutoff;

use super::board::{Fact, GoalId, Lead, PartId};
use super::schedule::Job;
use super::{Doubt, Outcome, Property, Session, subjects};
use crate::stepper::shorten;
use crate::trace::{Rejection, Run, Walk};
use crate::{FaultReport, Monitor, Options, Stop, Technique};

/// What a step of a run takes in the usual model: while it is replayed, and once it is spelt out in names.
const BYTES_PER_STEP: usize = 128;
const BYTES_PER_SHOWN_STEP: usize = 1024;

pub(super) struct Turn<'t, 'a> {
    pub session: &'t Session<'a>,
    /// With the job's own control, which it has to check every few milliseconds.
    pub options: Options,
    pub monitor: &'t Monitor,
    job: Job,
}

impl<'t, 'a> Turn<'t, 'a> {
    pub fn new(session: &'t Session<'a>, job: Job, options: Options, monitor: &'t Monitor) -> Self {
        Self { session, options, monitor, job }
    }

    /// Waits while others have their turns.
    pub fn goes_on(&self) -> bool {
        self.options.control.check().is_ok()
    }

    pub fn claims(&self) -> Vec<usize> {
        self.job.claims(&self.session.ledger())
    }

    pub fn part(&self) -> Option<PartId> {
        self.job.part
    }

    /// The goals that the job may help with, and the board's version.
    pub fn leads(&self) -> (Vec<Lead>, u64) {
        let ledger = self.session.ledger();
        (ledger.board.leads(&self.job.claims(&ledger), self.job.technique()), ledger.board.version)
    }

    /// What is known of the job's part, if that is a goal.
    pub fn lead(&self) -> Option<Lead> {
        self.session.ledger().board.lead_of(self.job.part?)
    }

    pub fn version(&self) -> u64 {
        self.session.ledger().board.version
    }

    /// Random choices that differ between jobs, and not between runs.
    pub fn dice(&self) -> fastrand::Rng {
        fastrand::Rng::with_seed(self.options.seed.wrapping_mul(64).wrapping_add(self.job.technique() as u64))
    }

    pub fn may_fault(&self, expr: &Expr) -> bool {
        subjects::may_fault(expr, self.session.plain)
    }

    pub fn record(&self, outcomes: impl IntoIterator<Item = (usize, Outcome)>) {
        let outcomes = Vec::from_iter(outcomes);
        self.session.ledger().record(outcomes, self.states());
    }

    pub fn post(&self, facts: Vec<Fact>, technique: Technique) {
        if !facts.is_empty() {
            let outcomes = self.session.ledger().board.learn(facts, technique);
            self.record(outcomes);
        }
    }

    pub fn settle(&self, part: PartId, outcome: Outcome) {
        let outcomes = self.session.ledger().board.settle(part, outcome);
        self.record(outcomes);
    }

    pub fn give_up(&self, goal: GoalId) {
        self.session.ledger().board.give_up(goal, self.job.technique());
    }

    /// What a run that should meet `lead` shows on the reference semantics, if it does meet it.
    pub fn confirm(&self, lead: &Lead, run: Run) -> Option<Fact> {
        let model = self.session.plain;
        let shown = |run: &Run| {
            let walk = self.can_keep(run, BYTES_PER_STEP).then(|| run.replay(model))?.ok()?;
            let value = walk.semantics().evaluate(&lead.expr, walk.state()).ok()?;
            let value = if lead.is_value { value } else { (value != 0).into() };
            (value >= lead.threshold()).then(|| {
                Fact::at_least(
                    lead.goal,
                    value,
                    (lead.wants_trace && self.can_keep(run, BYTES_PER_SHOWN_STEP)).then(|| walk.trace()),
                )
            })
        };
        let shorter = lead.wants_trace.then(|| shorten(model, &lead.condition(), &run.steps, &|| self.goes_on()));
        shorter.and_then(|steps| shown(&Run::finite(steps))).or_else(|| shown(&run))
    }

    /// Tells the user of the fault at the end of `run`. It takes every proof away, so only witnesses are still sought.
    pub fn report_fault(&self, run: &Run) {
        let walk = self.can_keep(run, BYTES_PER_SHOWN_STEP).then(|| run.replay(self.session.plain));
        let Some(Ok(walk)) = walk else { return };
        let Some(fault) = walk.semantics().successors(walk.state()).err().filter(|fault| !fault.is_limit()) else {
            return;
        };
        let (report, mut ledger) = (FaultReport { fault, trace: Some(walk.trace()) }, self.session.ledger());
        ledger.report.fault.get_or_insert_with(|| report.clone());
        let is_lost = |&claim: &usize| ledger.is_open(claim) && !matches!(ledger.property(claim), Property::Reach(_));
        let lost = Vec::from_iter(ledger.unfinished().filter(is_lost));
        ledger.record(lost.into_iter().map(|claim| (claim, Stop::Fault(report.clone()).into())), 0);
    }

    /// `outcome` of `property` with the trace of the `run` that it rests on. If that is no run of the model, or ends
    /// elsewhere than it should, there is no verdict.
    pub fn vouch(&self, property: &Property, outcome: Outcome, run: &Run) -> Outcome {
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
        match run.replay(self.session.plain) {
            Ok(walk) if meets_goal(&walk) => match self.can_keep(run, BYTES_PER_SHOWN_STEP) {
                true => Outcome { traces: vec![walk.into_trace(run.loop_from)], lacks_trace: false, ..untraced },
                false => untraced,
            },
            Err(Rejection::Growing) => untraced,
            Err(Rejection::Tokens) => Stop::Cutoff(Cutoff::Tokens).into(),
            Ok(_) | Err(Rejection::NoRun) => {
                Doubt::Inconsistent(format!("a trace from `{}` does not replay", self.job.technique().name())).into()
            }
        }
    }

    fn can_keep(&self, run: &Run, bytes_per_step: usize) -> bool {
        run.steps.len().saturating_mul(bytes_per_step) <= self.options.memory / 4
    }

    fn states(&self) -> u64 {
        self.monitor.status().search.counts.states
    }
}
