//! Deciding a list of claims: which technique takes which, in what order, and for how long.
//!
//! Claims about single states share one search, claims about the state graph share one graph, and each claim about runs
//! has a product of its own.

mod claim;
mod report;
mod runs;
mod schedule;
mod states;
mod vacuity;

use std::sync::Arc;

use spelunk_ir::Model;
use spelunk_runtime::Cutoff;

pub use self::claim::{Claim, Property, Request};
pub use self::report::{Doubt, Outcome, Report, Verdict};
use self::vacuity::Coverage;
use crate::branching::{self, Question};
use crate::finding::Finding;
use crate::{Error, FaultReport, Monitor, Options, Stop, Trace};

/// Decides the claims of `request` about a verified model.
///
/// `keep` sees the report whenever it has news, for a caller that may not wait for the end.
pub fn check(
    model: &Arc<Model>,
    request: &Request,
    options: &Options,
    monitor: &Monitor,
    mut keep: impl FnMut(&Report),
) -> Result<Report, Error> {
    let plain =
        if model.property.is_some() { Model { property: None, ..(**model).clone() }.into() } else { model.clone() };
    let (report, coverage) = (Report::new(request), Coverage::new(model, request));
    let mut session =
        Session { model, plain, request, monitor, report, coverage, is_faultless: model.is_net(), keep: &mut keep };
    schedule::share_time(Job::all(request), options, |job, options| session.run(job, options))?;
    session.warn_of_vacuity(options)?;
    if let Err(cutoff) = options.control.check() {
        session.report.cut_short(cutoff);
    }
    Ok(session.report)
}

/// Claims, by their numbers, that are decided together.
#[derive(Clone, Debug)]
struct Job {
    technique: Technique,
    claims: Vec<usize>,
}

/// In the order of their usual cost.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Technique {
    States,
    Runs,
    Graph,
}

impl Technique {
    fn of(property: &Property) -> Self {
        use Property::*;
        match property {
            DeadlockFree | Reach(_) | Invariant(_) | Assertion(_) | Bound(_) | Bounded | Safe | QuasiLive => {
                Self::States
            }
            Ltl(_) | Automaton(_) | Process => Self::Runs,
            Ctl(_) | Live | Reversible | Sound => Self::Graph,
        }
    }
}

impl Job {
    fn all(request: &Request) -> Vec<Self> {
        let technique = |claim: &usize| Technique::of(&request.claims[*claim].property);
        let mut claims = Vec::from_iter(0..request.claims.len());
        claims.sort_by_key(technique);
        let groups = claims.chunk_by(|a, b| technique(a) == technique(b) && technique(a) != Technique::Runs);
        groups.map(|claims| Self { technique: technique(&claims[0]), claims: claims.to_vec() }).collect()
    }
}

/// One call of [`check`].
struct Session<'a> {
    model: &'a Arc<Model>,
    /// The model without its property process.
    plain: Arc<Model>,
    request: &'a Request,
    monitor: &'a Monitor,
    report: Report,
    coverage: Coverage,
    /// Whether it is known that no step faults.
    is_faultless: bool,
    keep: &'a mut dyn FnMut(&Report),
}

impl Session<'_> {
    /// Works on a job, and leaves in it the claims that more time would help. Returns whether there are any.
    fn run(&mut self, job: &mut Job, options: &Options) -> Result<bool, Error> {
        match job.technique {
            Technique::States => self.decide_states(&job.claims, options)?,
            Technique::Runs => job.claims.iter().try_for_each(|&claim| self.decide_runs(claim, options))?,
            Technique::Graph => self.decide_graph(&job.claims, options)?,
        }
        let is_late = options.control.check().is_err();
        let wants_time = |outcome: &Outcome| outcome.cutoff() == Some(Cutoff::Time) || outcome.lacks_trace && is_late;
        job.claims.retain(|&claim| wants_time(&self.report.outcomes[claim]));
        Ok(!job.claims.is_empty())
    }

    /// A later attempt that reaches a limit takes nothing from an earlier one.
    fn record(&mut self, outcomes: impl IntoIterator<Item = (usize, Outcome)>) {
        let states = self.monitor.status().search.counts.states;
        for (claim, outcome) in outcomes {
            let known = &mut self.report.outcomes[claim];
            if outcome.cutoff().is_none() || known.cutoff().is_some() {
                *known = Outcome { states, ..outcome };
            }
        }
        (self.keep)(&self.report);
    }

    fn decide_graph(&mut self, claims: &[usize], options: &Options) -> Result<(), Error> {
        let questions = claims.iter().map(|&claim| match &self.request.claims[claim].property {
            Property::Ctl(formula) => Question::Ctl(formula.clone()),
            Property::Live => Question::Live,
            Property::Reversible => Question::Reversible,
            Property::Sound => Question::Sound,
            other => unreachable!("`{}` is no question about the graph", other.kind()),
        });
        let questions = Vec::from_iter(questions);
        let findings = branching::decide(&self.plain, &questions, options, self.monitor)?;
        let outcomes = findings.into_iter().zip(&questions).map(|(finding, question)| match finding {
            Finding::Done(answer) => {
                let traces = answer.path.iter().map(|path| Trace::of(&self.plain, path)).collect();
                Outcome { traces, culprits: answer.culprits, ..answer.holds.into() }
            }
            Finding::Stopped(Stop::Fault(FaultReport { fault, trace })) if has_atom(question, &fault.label) => {
                let traces = Vec::from_iter(trace);
                Outcome { lacks_trace: traces.is_empty(), traces, ..Doubt::Undefined(fault.kind).into() }
            }
            Finding::Stopped(stop) => stop.into(),
        });
        self.record(Vec::from_iter(claims.iter().copied().zip(outcomes)));
        Ok(())
    }
}

fn has_atom(question: &Question, text: &str) -> bool {
    matches!(question, Question::Ctl(formula) if formula.atoms.iter().any(|atom| atom.text == text))
}

#[cfg(test)]
mod tests;
