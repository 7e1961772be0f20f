//! The work on one request: makes jobs of what is open, and enters what they find in the ledger.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use spelunk_explicit::{Context, Error, Monitor, Optimisation, Stop, safety};
use spelunk_ir::Model;
use spelunk_runtime::Cutoff;

use crate::board::PartId;
use crate::facts::{GoalId, Lead};
use crate::job::{Desk, Finding, Job};
use crate::ledger::Ledger;
use crate::method::{Agenda, Answers, Item, Method, Requirement, Traces};
use crate::policy::{Entry, Opening, Policy};
use crate::scheduler::{self, Demand, Ending, Workload};
use crate::{Doubt, Outcome, Property, Report, Request, Technique};

/// The model that a session is about.
pub(crate) struct Subject {
    pub product: Arc<Model>,
    /// The same without its property process.
    pub plain: Arc<Model>,
    /// Whether another session has asked about it.
    is_stand_in: bool,
}

pub(crate) struct Session<'a> {
    pub subject: &'a Subject,
    pub request: &'a Request,
    pub context: &'a Context,
    portfolio: &'a [Entry],
    policy: Policy,
    ledger: Mutex<Ledger<'a>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct JobId {
    /// The position of its method in the policy.
    entry: usize,
    part: Option<PartId>,
}

/// Refuses what a run with a [restriction](Context::restriction) cannot do, and waits for its other processes.
pub(crate) fn admit(model: &Model, request: &Request, context: &Context) -> Result<(), Error> {
    for property in request.claims.iter().map(|claim| &claim.property) {
        let needs_graph =
            matches!(property, Property::Ctl(_) | Property::Live | Property::Reversible | Property::Sound);
        if needs_graph || property.is_about_runs() && context.settings.checkpoints.is_some() {
            let kind = if *property == Property::Process { "a property process" } else { property.kind() };
            context.require_freedom(&format!("checking {kind}"))?;
        } else if property.is_about_runs() && request.is_fair(model) {
            context.require_freedom("fairness")?;
        }
    }
    if request.disabled.contains(&Technique::SEARCH) {
        context.require_freedom("checking without the technique `search`")?;
    }
    context.begin(model, || format!("{:?}", Request { disabled: Vec::new(), ..request.clone() }))
}

impl Subject {
    pub fn original(model: &Arc<Model>) -> Self {
        let without_property = || Model { property: None, ..Model::clone(model) }.into();
        let plain = if model.property.is_some() { without_property() } else { model.clone() };
        Self { product: model.clone(), plain, is_stand_in: false }
    }
}

impl<'a> Session<'a> {
    pub fn new(
        portfolio: &'a [Entry],
        subject: &'a Subject,
        request: &'a Request,
        context: &'a Context,
        keep: &'a mut (dyn FnMut(&Report, &[usize]) + Send),
    ) -> Self {
        let policy = Policy::new(portfolio, &subject.plain, subject.is_stand_in, request, context);
        let ledger = Ledger::new(&subject.plain, request, keep).into();
        Self { subject, request, context, portfolio, policy, ledger }
    }

    /// Works on the claims until all are finished, or the limits or the techniques allow no more.
    pub fn decide(&self) -> Result<(), Error> {
        if self.request.disabled.contains(&Technique::SEARCH) {
            self.miss_search();
        }
        if self.context.restriction().is_some() {
            return self.decide_in_order();
        }
        let headroom = self.policy.headroom(self.context.settings.memory);
        if !self.subject.is_stand_in {
            self.context.pool.keep_free(headroom);
        }
        if scheduler::run(self, self.context, headroom)? == Ending::Starved {
            self.ledger().report.cut_short(Cutoff::Memory);
        }
        Ok(())
    }

    fn miss_search(&self) {
        let note = |what| self.context.monitor.note(format!("{what}, and it is switched off"));
        if self.policy.forbids_race {
            note("with a lossy store or little memory only the plain search runs");
        } else if self.request.is_choosy() {
            note("only the plain search finds shortest or several traces");
        }
    }

    /// Turns by the clock would differ from one process to the next.
    fn decide_in_order(&self) -> Result<(), Error> {
        for demand in self.demands().into_iter().take_while(|_| !self.ledger().has_enough()) {
            self.run(demand.job, self.context.clone())?;
        }
        Ok(())
    }

    /// The report, with a reason for each claim that is still open.
    pub fn finish(self) -> Report {
        let ledger = self.ledger.into_inner().unwrap_or_else(PoisonError::into_inner);
        // The time may be up for another process alone.
        let cutoff = self.context.control.peek().err().or(self.context.restriction().map(|_| Cutoff::Time));
        let reason = match cutoff {
            _ if ledger.has_enough() => Doubt::Skipped,
            Some(cutoff) => Doubt::Stopped(Stop::Cutoff(cutoff)),
            None => Doubt::Undecided,
        };
        let mut report = ledger.report;
        report.close(reason);
        report
    }

    /// The report of a session of its own on `model`, within `context`.
    pub fn consult(&self, model: &Arc<Model>, request: &Request, context: &Context) -> Result<Report, Error> {
        let (subject, mut keep) =
            (Subject { is_stand_in: true, ..Subject::original(model) }, |_: &Report, _: &[usize]| {});
        let session = Session::new(self.portfolio, &subject, request, context, &mut keep);
        session.decide()?;
        Ok(session.finish())
    }

    /// A job that holds this must not check its control, since it may then wait for one that needs it.
    pub fn ledger(&self) -> MutexGuard<'_, Ledger<'a>> {
        self.ledger.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn agenda<'l>(&self, ledger: &'l Ledger<'a>) -> Agenda<'l> {
        let item = |claim| Item { claim, property: ledger.property(claim), outcome: &ledger.report.outcomes[claim] };
        let is_free = self.context.restriction().is_none() && !self.request.is_fair(&self.subject.plain);
        let memory = self.context.settings.memory as f64;
        Agenda {
            items: ledger.unfinished().map(item).collect(),
            shares_graph: is_free && self.context.settings.uses(Optimisation::Sharing),
            // A search of DVE that cannot end may still find a fault.
            bytes_per_state: if ledger.is_faultless { memory / ledger.least_states.max(1.0) } else { f64::INFINITY },
        }
    }

    /// The jobs that one method has now.
    fn openings(
        &self,
        entry: usize,
        ledger: &Ledger<'_>,
        agenda: &Agenda<'_>,
        parts: &[PartId],
    ) -> Vec<Opening<JobId>> {
        let (method, board) = (self.policy.entries[entry].method, &ledger.board);
        let is_promising = ledger.promising.contains(&method.technique);
        let opening = |part, questions: usize| Opening {
            job: JobId { entry, part },
            entry,
            questions: questions as u32,
            is_promising,
        };
        if let Answers::Parts(answers) = method.answers {
            // A method that needs the original is not among those that work on the smaller model.
            let is_left = |part| method.needs(Requirement::Original) || !ledger.delegated.contains(&part);
            let own = parts
                .iter()
                .filter(|&&part| is_left(part) && answers(board.property(part)) && board.suits(part, method));
            return own.map(|&part| opening(Some(part), 1)).collect();
        }
        let size = |claim| if method.traces == Traces::Shortest { 1 } else { board.parts(claim).len().max(1) };
        let questions: usize = claims(method, ledger, agenda).into_iter().map(size).sum();
        Vec::from_iter((questions > 0).then(|| opening(None, questions)))
    }
}

/// The claims for the one job of `method`.
fn claims(method: &Method, ledger: &Ledger<'_>, agenda: &Agenda<'_>) -> Vec<usize> {
    match method.answers {
        Answers::Claims(choose) => choose(agenda),
        Answers::Goals(least) => {
            agenda.those(|item| ledger.board.needs(item.claim, method).any(|(_, need)| need >= least))
        }
        Answers::Parts(_) => Vec::new(),
    }
}

impl Workload for Session<'_> {
    type Job = JobId;

    fn demands(&self) -> Vec<Demand<JobId>> {
        let ledger = self.ledger();
        let agenda = self.agenda(&ledger);
        let mut parts = Vec::from_iter(agenda.items.iter().flat_map(|item| ledger.board.parts(item.claim)).copied());
        parts.sort_unstable();
        parts.dedup();
        let openings = (0..self.policy.entries.len()).flat_map(|entry| self.openings(entry, &ledger, &agenda, &parts));
        self.policy.demands(&Vec::from_iter(openings))
    }

    fn run(&self, job: JobId, context: Context) -> Result<Ending, Error> {
        let (method, monitor) = (self.policy.entries[job.entry].method, context.monitor.clone());
        let clerk = Clerk { session: self, method, part: job.part, monitor, lacked_memory: false.into() };
        let Subject { product, plain, .. } = self.subject;
        let job =
            Job { model: plain, product, request: self.request, context, technique: method.technique, desk: &clerk };
        let ending = (method.run)(&job)?;
        Ok(if clerk.lacked_memory.into_inner() { Ending::Starved } else { ending })
    }
}

/// The desk of one job.
struct Clerk<'s, 'a> {
    session: &'s Session<'a>,
    method: &'static Method,
    part: Option<PartId>,
    monitor: Monitor,
    lacked_memory: AtomicBool,
}

impl Clerk<'_, '_> {
    fn own_part(&self) -> PartId {
        self.part.expect("only a method that answers parts speaks of one")
    }

    /// `outcome`, as that of this job.
    fn sign(&self, outcome: Outcome) -> Outcome {
        self.lacked_memory.fetch_or(outcome.cutoff() == Some(Cutoff::Memory), Relaxed);
        Outcome { is_plain: self.method.traces == Traces::Shortest, ..outcome }
    }
}

impl Desk for Clerk<'_, '_> {
    fn claims(&self) -> Vec<usize> {
        let ledger = self.session.ledger();
        claims(self.method, &ledger, &self.session.agenda(&ledger))
    }

    fn leads(&self) -> Vec<Lead> {
        let ledger = self.session.ledger();
        ledger.board.leads(&claims(self.method, &ledger, &self.session.agenda(&ledger)), self.method)
    }

    fn version(&self) -> u64 {
        self.session.ledger().board.version
    }

    fn is_open(&self, goal: GoalId) -> bool {
        self.session.ledger().board.is_open(goal)
    }

    fn part(&self) -> Arc<Property> {
        self.session.ledger().board.property(self.own_part()).clone()
    }

    fn lead(&self) -> Option<Lead> {
        self.session.ledger().board.lead_of(self.own_part())
    }

    fn premises(&self) -> Vec<safety::Goal> {
        self.session.ledger().coverage.goals(self.session.request, |_| false)
    }

    fn is_faultless(&self) -> bool {
        self.session.ledger().is_faultless
    }

    fn tell(&self, finding: Finding<'_>) {
        let (states, ledger) = (self.monitor.status().search.counts.states, &mut *self.session.ledger());
        let outcomes = match finding {
            Finding::Claims(outcomes) => {
                outcomes.into_iter().map(|(claim, outcome)| (claim, self.sign(outcome))).collect()
            }
            Finding::Part(outcome) => ledger.board.settle(self.own_part(), self.sign(*outcome)),
            Finding::Facts(facts, technique) => ledger.board.learn(facts, technique),
            Finding::Opened(claim) => {
                let rewrites = !self.session.request.disabled.contains(&Technique::REWRITING);
                Vec::from_iter(ledger.board.open(claim, rewrites).map(|outcome| (claim, outcome)))
            }
            Finding::Refuted => ledger.board.discredit(Doubt::no_replay(self.method.technique).into()),
            Finding::Hopeless(goal) => return ledger.board.give_up(goal, self.method.technique),
            Finding::Delegated(true) => return ledger.delegated.push(self.own_part()),
            Finding::Delegated(false) => return ledger.delegated.retain(|&part| part != self.own_part()),
            Finding::Fault(fault) => return ledger.record_fault(fault),
            Finding::Faultless => return ledger.is_faultless = true,
            Finding::AtLeast(states) => return ledger.least_states = states.max(ledger.least_states),
            Finding::Breakthrough => return ledger.promising.push(self.method.technique),
            Finding::Survey(premises, findings) => return ledger.record_survey(premises, findings),
        };
        ledger.record(outcomes, states);
    }

    fn consult(&self, model: &Arc<Model>, request: &Request, context: &Context) -> Result<Report, Error> {
        let report = self.session.consult(model, request, context)?;
        self.lacked_memory
            .fetch_or(report.outcomes.iter().any(|outcome| outcome.cutoff() == Some(Cutoff::Memory)), Relaxed);
        Ok(report)
    }
}
