//! What comes of checking.

use spelunk_checker::Claim;

use super::Claims;
use crate::trace::{Entry, Failure, Trace};
use crate::{Counted, Cutoff, Diagnostic, Doubt, FaultReport, Run, Source, Stop, Technique, Unbounded, Usage, Verdict};

/// The answers to [`Model::check`](crate::Model::check).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// One for each property, in their order, and then one for each assertion of the model.
    pub results: Vec<Outcome>,
    /// A run-time fault of the model, if a search has met one.
    pub fault: Option<FaultReport>,
    /// What the user should be told, such as why a success may be empty.
    pub warnings: Vec<Diagnostic>,
    /// What the run has taken, once it has ended.
    pub usage: Usage,
    /// Where the model comes from.
    pub source: Source,
}

/// The answer to one property.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Outcome {
    /// The kind of property, as its flag on the command line spells it, or the name that the model gives it.
    pub name: String,
    /// Its formula as it was parsed, if it has one.
    pub formula: Option<String>,
    /// Whether it is true.
    pub verdict: Verdict,
    /// For a [bound](crate::Property::Bound), the greatest value, if that has been proved.
    pub bound: Option<i64>,
    /// A witness or a counterexample, if the verdict has one and the limits allowed finding it.
    pub trace: Option<Trace>,
    /// What is wrong, in short sentences.
    pub culprits: Vec<String>,
    /// The kind of property: its flag on the command line, or `assertion`, `bounds` or `property`.
    pub kind: &'static str,
    /// What gave the verdict, if there is one.
    pub technique: Option<Technique>,
    /// What made the property or the model simpler for that technique.
    pub aids: Vec<Technique>,
    /// Whether the verdict is that of the plain search, whose traces are shortest.
    pub is_plain: bool,
    /// For the examination of the state space, the figures that are known.
    pub figures: Vec<Counted>,
    /// For a bound, the greatest value that was seen.
    pub at_least: Option<i64>,
    /// The traces after the first, if [more](crate::Request::traces) were asked for.
    pub more_traces: Vec<Trace>,
    /// Whether there would be a trace, had the limits allowed finding it.
    pub lacks_trace: bool,
    /// The proof that the net is unbounded, where that is why the property fails.
    pub unbounded: Option<Unbounded>,
    /// The states that the search for it had found when it ended.
    pub states: u64,
    /// Whether nothing is left to do for it, so that a later report of the same run says the same.
    pub is_finished: bool,
}

impl Report {
    /// Whether every property has been proved, and no fault was met.
    pub fn all_hold(&self) -> bool {
        self.fault.is_none() && self.results.iter().all(|outcome| outcome.verdict == Verdict::Holds)
    }

    /// The faults that searches have met, each once.
    pub fn faults(&self) -> Vec<&FaultReport> {
        let of_results = self.results.iter().filter_map(|outcome| match outcome.doubt() {
            Some(Doubt::Stopped(Stop::Fault(report))) => Some(report),
            _ => None,
        });
        let mut faults: Vec<&FaultReport> = Vec::new();
        for report in self.fault.iter().chain(of_results) {
            if faults.iter().all(|known| known.fault != report.fault) {
                faults.push(report);
            }
        }
        faults
    }

    /// Whether there are any of those, or a formula has no value in a reachable state.
    pub fn has_fault(&self) -> bool {
        let is_undefined = |outcome: &Outcome| matches!(outcome.doubt(), Some(Doubt::Undefined(_)));
        !self.faults().is_empty() || self.results.iter().any(is_undefined)
    }

    /// All traces, of properties and of faults, for [saving](crate::trace::write).
    pub fn traces(&self) -> Vec<Entry<'_>> {
        let of_results = self.results.iter().flat_map(|outcome| {
            let (name, formula) = (&outcome.name, outcome.formula.as_deref());
            let ends_in = (outcome.kind == "assertion").then_some(Failure::Assertion);
            outcome.traces().map(move |trace| Entry { name, ends_in, formula, trace })
        });
        let of_faults = self.faults().into_iter().filter_map(|fault| fault.trace.as_ref());
        let of_fault = |trace| Entry { name: "fault", ends_in: Some(Failure::Fault), formula: None, trace };
        of_results.chain(of_faults.map(of_fault)).collect()
    }

    /// What `run` has found, for a caller who has no result from it because of `cutoff`. There is none before a check.
    pub fn cut_short(run: &Run, cutoff: Cutoff) -> Option<Self> {
        let mut report = Self { usage: run.usage(), ..(*run.report()?).clone() };
        let lacks_time = Verdict::from(Stop::Cutoff(Cutoff::Time));
        for outcome in report.results.iter_mut().filter(|outcome| outcome.verdict == lacks_time) {
            outcome.verdict = Stop::Cutoff(cutoff).into();
        }
        Some(report)
    }

    pub(super) fn new(claims: &Claims, found: spelunk_checker::Report) -> Self {
        let results = claims.request.claims.iter().zip(found.outcomes);
        Self {
            results: results.map(|(claim, outcome)| Outcome::new(claim, outcome)).collect(),
            fault: found.fault,
            warnings: found.warnings.into_iter().map(Diagnostic::warning).collect(),
            usage: Usage::default(),
            source: claims.model.source().clone(),
        }
    }

    /// Takes over what the `latest` report says about the claims of `news`, and about faults.
    pub(super) fn catch_up(&mut self, claims: &Claims, latest: &spelunk_checker::Report, news: &[usize]) {
        for &claim in news {
            self.results[claim] = Outcome::new(&claims.request.claims[claim], latest.outcomes[claim].clone());
        }
        self.fault = self.fault.take().or_else(|| latest.fault.clone());
    }
}

impl Outcome {
    /// The verdict, if there is one.
    pub fn holds(&self) -> Option<bool> {
        self.doubt().is_none().then_some(self.verdict == Verdict::Holds)
    }

    /// Why there is no verdict.
    pub fn doubt(&self) -> Option<&Doubt> {
        if let Verdict::Unknown(doubt) = &self.verdict { Some(doubt) } else { None }
    }

    /// The first trace and the others.
    pub fn traces(&self) -> impl Iterator<Item = &Trace> {
        self.trace.iter().chain(&self.more_traces)
    }

    fn new(claim: &Claim, found: spelunk_checker::Outcome) -> Self {
        let (bound, is_finished) = (found.holds().and(found.greatest), found.is_finished());
        let mut traces = found.traces.into_iter();
        Self {
            name: claim.name.clone(),
            formula: claim.formula.clone(),
            verdict: found.verdict,
            bound,
            trace: traces.next(),
            culprits: found.culprits,
            kind: claim.property.kind(),
            technique: found.technique.map(Technique),
            aids: found.aids.into_iter().map(Technique).collect(),
            is_plain: found.is_plain,
            figures: found.figures.into_iter().map(Counted::from).collect(),
            at_least: found.greatest,
            more_traces: traces.collect(),
            lacks_trace: found.lacks_trace,
            unbounded: found.unbounded,
            states: found.states,
            is_finished,
        }
    }
}

/// Why there is no verdict, as a clause.
pub fn reason(doubt: &Doubt) -> String {
    match doubt {
        Doubt::Stopped(Stop::Cutoff(cutoff)) => cutoff.to_string(),
        Doubt::Stopped(Stop::Fault(report)) => format!("a fault is reachable: {}", report.fault),
        Doubt::Stopped(Stop::Unbounded(proof)) => {
            format!("place `{}` grows without end, and the markings that were seen do not settle it", proof.place)
        }
        Doubt::Undefined(fault) => format!("the formula has no value in a reachable state: {fault}"),
        Doubt::Refused(refusal) => refusal.to_string(),
        Doubt::Undecided => {
            "none of the techniques that are switched on applies to it, or those that do cannot settle it".into()
        }
        Doubt::Skipped => {
            "the run has ended at the first violation; to have all decided, name a property, such as --deadlock-free"
                .into()
        }
        Doubt::Inconsistent(what) => {
            format!("{what}. This is a bug in spelunk: please report it, with the model and the command")
        }
        _ => "the store is lossy, and may have missed a state that settles it".into(),
    }
}
