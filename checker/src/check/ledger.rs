//! What the jobs of a session share: the report, the board, and whose word counts when several have an outcome.

use spelunk_ir::Model;
use spelunk_runtime::Cutoff;

use super::board::{Board, PartId};
use super::vacuity::Coverage;
use super::{Outcome, Property, Report, Request};
use crate::{Optimisation, Options};

pub(super) struct Ledger<'a> {
    pub report: Report,
    pub board: Board<'a>,
    pub coverage: Coverage,
    /// Whether it is known that no step faults.
    pub is_faultless: bool,
    /// Whether LTL formulas may be decided on the state graph. It does not know who moves, which fairness asks.
    pub shares_graph: bool,
    /// The parts that a smaller model has taken over.
    pub delegated: Vec<PartId>,
    /// Whether the search of all states goes on for open claims, and so is far from giving traces to the others.
    pub is_sweeping: bool,
    request: &'a Request,
    keep: &'a mut (dyn FnMut(&Report, &[usize]) + Send),
}

impl<'a> Ledger<'a> {
    pub fn new(
        model: &'a Model,
        request: &'a Request,
        options: &Options,
        keep: &'a mut (dyn FnMut(&Report, &[usize]) + Send),
    ) -> Self {
        Self {
            report: Report::new(request),
            board: Board::new(model, request),
            coverage: Coverage::new(model, request),
            is_faultless: model.is_net(),
            shares_graph: options.uses(Optimisation::Sharing) && !request.fair,
            delegated: Vec::new(),
            is_sweeping: false,
            request,
            keep,
        }
    }

    pub fn property(&self, claim: usize) -> &'a Property {
        &self.request.claims[claim].property
    }

    pub fn is_open(&self, claim: usize) -> bool {
        self.report.outcomes[claim].is_open()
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
    if !replaces(&new, known) {
        return None;
    }
    if known.holds().is_some() && new.holds().is_some() && !is_plain(&new) {
        (new.technique, new.aids) = (known.technique, known.aids.clone());
    }
    if new.is_open() {
        new.greatest = new.greatest.or(known.greatest);
    }
    Some(new)
}

fn is_plain(outcome: &Outcome) -> bool {
    outcome.technique.is_none_or(|technique| technique.is_plain())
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
