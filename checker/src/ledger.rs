//! What the jobs of a session share: the report, the board, and whose word counts when several have an outcome.

use spelunk_explicit::Stop;
use spelunk_explicit::safety::{End, Findings, Sighting};
use spelunk_ir::Model;
use spelunk_runtime::Cutoff;
use spelunk_trace::FaultReport;

use crate::board::{Board, PartId};
use crate::coverage::Coverage;
use crate::{Counted, Outcome, Property, Report, Request, Technique};

pub(crate) struct Ledger<'a> {
    pub report: Report,
    pub board: Board<'a>,
    pub coverage: Coverage,
    /// Whether it is known that no step faults.
    pub is_faultless: bool,
    /// At least about so many states are reachable.
    pub least_states: f64,
    /// The techniques that have had a breakthrough.
    pub promising: Vec<Technique>,
    /// The parts that a smaller model has taken over.
    pub delegated: Vec<PartId>,
    request: &'a Request,
    keep: &'a mut (dyn FnMut(&Report, &[usize]) + Send),
}

impl<'a> Ledger<'a> {
    pub fn new(model: &'a Model, request: &'a Request, keep: &'a mut (dyn FnMut(&Report, &[usize]) + Send)) -> Self {
        Self {
            report: Report::new(request),
            board: Board::new(model, request),
            coverage: Coverage::new(model, request),
            is_faultless: model.is_net(),
            least_states: 1.0,
            promising: Vec::new(),
            delegated: Vec::new(),
            request,
            keep,
        }
    }

    pub fn property(&self, claim: usize) -> &'a Property {
        &self.request.claims[claim].property
    }

    /// The claims that wait for a verdict, or for a trace.
    pub fn unfinished(&self) -> impl Iterator<Item = usize> {
        let wants_verdicts = !self.has_enough();
        let is_unfinished = move |outcome: &Outcome| wants_verdicts && outcome.is_open() || outcome.awaits_trace();
        (0..self.report.outcomes.len()).filter(move |&claim| is_unfinished(&self.report.outcomes[claim]))
    }

    /// Whether a violation has made the open claims needless.
    pub fn has_enough(&self) -> bool {
        self.request.ends_at_violation && self.report.outcomes.iter().any(|outcome| outcome.holds() == Some(false))
    }

    /// `states` are those that the search which gives the outcomes has found.
    pub fn record(&mut self, outcomes: impl IntoIterator<Item = (usize, Outcome)>, states: u64) {
        let mut news = Vec::new();
        for (claim, outcome) in outcomes {
            let (outcome, known) = (self.as_requested(outcome), &self.report.outcomes[claim]);
            if let Some(outcome) = known.contradiction(&outcome).or_else(|| merge(outcome, known)) {
                self.report.outcomes[claim] = Outcome { states, ..outcome };
                news.push(claim);
            }
        }
        if !news.is_empty() {
            (self.keep)(&self.report, &news);
        }
    }

    /// Keeps what a survey has shown on its way. `premises` are its sightings of [`Coverage::goals`].
    pub fn record_survey(&mut self, premises: &[Sighting], findings: &Findings) {
        self.coverage.learn(premises, findings);
        match &findings.end {
            End::Exhausted => self.is_faultless = true,
            End::Stopped(Stop::Fault(fault)) => self.report.fault = Some(fault.clone()),
            _ => {}
        }
    }

    /// A fault takes every proof away, so only witnesses are still sought.
    pub fn record_fault(&mut self, fault: FaultReport) {
        let is_lost = |&claim: &usize| {
            self.report.outcomes[claim].is_open() && !matches!(self.property(claim), Property::Reach(_))
        };
        let lost = Vec::from_iter(self.unfinished().filter(is_lost));
        self.report.fault.get_or_insert_with(|| fault.clone());
        self.record(lost.into_iter().map(|claim| (claim, Stop::Fault(fault.clone()).into())), 0);
    }

    /// `outcome` without the traces that are not wanted.
    fn as_requested(&self, outcome: Outcome) -> Outcome {
        if self.request.traces == 0 {
            Outcome { traces: Vec::new(), lacks_trace: false, ..outcome }
        } else if self.request.is_choosy() && !is_plain(&outcome) && !outcome.traces.is_empty() {
            Outcome { traces: Vec::new(), lacks_trace: true, ..outcome }
        } else {
            outcome
        }
    }
}

/// What stands once `new` is heard, unless it changes nothing. The technique that was first keeps the credit.
fn merge(mut new: Outcome, known: &Outcome) -> Option<Outcome> {
    let is_news = |new: &Counted| known.is_open() && known.figures.iter().all(|old| old.figure != new.figure);
    let figures = Vec::from_iter(known.figures.iter().chain(new.figures.iter().filter(|new| is_news(new))).cloned());
    if !replaces(&new, known) {
        return (figures.len() > known.figures.len()).then(|| Outcome { figures, ..known.clone() });
    }
    new.figures = figures;
    if known.holds().is_some() && new.holds().is_some() && !is_plain(&new) {
        (new.technique, new.aids, new.is_plain) = (known.technique, known.aids.clone(), known.is_plain);
    }
    if new.is_open() {
        new.greatest = new.greatest.or(known.greatest);
    }
    Some(new)
}

fn is_plain(outcome: &Outcome) -> bool {
    outcome.is_plain || outcome.technique.is_none()
}

/// The first verdict stands, and no trace is ever given up for none. Only the plain search may think again, and only
/// until it has the trace, when it finds that a fault comes first. Of two reasons for having no verdict, lack of time says
/// the least.
fn replaces(new: &Outcome, known: &Outcome) -> bool {
    if known.is_inconsistent() || new.is_inconsistent() {
        return !known.is_inconsistent();
    }
    match (new.is_open(), known.is_open()) {
        (true, true) => new.cutoff() != Some(Cutoff::Time) || known.cutoff() == Some(Cutoff::Time),
        (true, false) => false,
        (false, true) => true,
        (false, false) => {
            let (agrees, is_second_thought) = (new.holds() == known.holds(), is_plain(new) && is_plain(known));
            match (new.awaits_trace(), known.awaits_trace()) {
                (true, false) => false,
                (true, true) => is_second_thought,
                (false, true) => is_second_thought || agrees,
                (false, false) => is_second_thought && (agrees || known.holds().is_none()),
            }
        }
    }
}
