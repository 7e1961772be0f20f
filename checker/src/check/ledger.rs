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
        let is_unfinished = |outcome: &Outcome| outcome.is_open() || outcome.awaits_trace();
        (0..self.report.outcomes.len()).filter(move |&claim| is_unfinished(&self.report.outcomes[claim]))
    }

    /// `states` are those that the search which gives the outcomes has found.
    pub fn record(&mut self, outcomes: impl IntoIterator<Item = (usize, Outcome)>, states: u64) {
        let mut news = Vec::new();
        for (claim, mut outcome) in outcomes {
            if self.request.is_choosy() && !is_plain(&outcome) && !outcome.traces.is_empty() {
                (outcome.traces, outcome.lacks_trace) = (Vec::new(), true);
            }
            let known = &mut self.report.outcomes[claim];
            if replaces(&outcome, known) {
                if !known.is_open() && !is_plain(&outcome) {
                    (outcome.technique, outcome.aids) = (known.technique, known.aids.clone());
                }
                let lacks_trace = outcome.lacks_trace && self.request.traces > 0;
                let greatest = outcome.greatest.or(known.greatest.filter(|_| outcome.is_open()));
                *known = Outcome { states, lacks_trace, greatest, ..outcome };
                news.push(claim);
            }
        }
        if !news.is_empty() {
            (self.keep)(&self.report, &news);
        }
    }
}

fn is_plain(outcome: &Outcome) -> bool {
    outcome.technique.is_none_or(|technique| technique.is_plain())
}

/// The first verdict stands, unless it lacks its trace. Only the plain search may think again, when it finds that a
/// fault comes first. Of two reasons for having no verdict, lack of time says the least.
fn replaces(new: &Outcome, known: &Outcome) -> bool {
    match (new.is_open(), known.is_open()) {
        (true, true) => new.cutoff() != Some(Cutoff::Time) || known.cutoff() == Some(Cutoff::Time),
        (false, false) => {
            let gives_trace = known.lacks_trace && !new.lacks_trace && new.holds() == known.holds();
            gives_trace || is_plain(new) && is_plain(known)
        }
        (is_open, _) => !is_open,
    }
}
