//! Which value of a question counts as right.

use spelunk_ir::IdVec;

use super::{Basis, Question, Rules, Standing};
use crate::results::ToolId;

/// The reliability at which a tool's word says nothing. No tool is taken to be worse, so a liar proves no opposite.
const GUESSING: f64 = 0.5;
/// Lets a reliability of nine in ten meet a confidence of 0.9, however both are rounded.
const ROUNDING: f64 = 1e-12;

impl Question {
    /// What `tool` said. That is several values only if its repeats differ.
    pub(crate) fn values_of(&self, tool: ToolId) -> impl Iterator<Item = &str> {
        self.votes.iter().filter(move |(_, tools)| tools.contains(&tool)).map(|(value, _)| value.as_str())
    }

    /// The votes of the tools that do not contradict themselves.
    fn ballots(&self) -> Vec<(&str, Vec<ToolId>)> {
        let is_firm = |tool: &ToolId| self.votes.len() == 1 || self.values_of(*tool).count() == 1;
        let firm = self.votes.iter().map(|(value, tools)| (&**value, tools.iter().copied().filter(is_firm).collect()));
        firm.filter(|(_, tools): &(_, Vec<_>)| !tools.is_empty()).collect()
    }

    pub(super) fn settle_by_majority(&mut self, rules: &Rules) {
        if self.value.is_some() {
            return;
        }
        let ballots = self.ballots();
        let voters: usize = ballots.iter().map(|(_, tools)| tools.len()).sum();
        if let Some((value, _)) = ballots.iter().find(|(_, it)| it.len() >= rules.majority && 2 * it.len() > voters) {
            (self.value, self.basis) = (Some((*value).into()), Basis::Majority);
        }
    }

    /// The confidence in a value is its probability by Bayes' rule, if tools err independently and as often as they did
    /// in `tests`. Where all agree, the alternative is that all are wrong.
    pub(super) fn settle_by_reliability(&mut self, tests: &IdVec<ToolId, Standing>, rules: &Rules) {
        if self.value.is_some() {
            return;
        }
        let ballots = self.ballots();
        let reliability = |&tool: &ToolId| tests[tool].reliability().unwrap_or(GUESSING).max(GUESSING);
        let likelihood = |truth: Option<&str>| -> f64 {
            let of_votes = ballots.iter().flat_map(|(value, tools)| {
                tools.iter().map(reliability).map(move |it| if Some(*value) == truth { it } else { 1.0 - it })
            });
            of_votes.product()
        };
        let candidates = Vec::from_iter(ballots.iter().map(|&(value, _)| (value, likelihood(Some(value)))));
        let alternative = if ballots.len() == 1 { likelihood(None) } else { 0.0 };
        let total = candidates.iter().map(|(_, likelihood)| likelihood).sum::<f64>() + alternative;
        // With a total of 0, tools that never failed a test contradict each other.
        let Some(&(value, best)) = candidates.iter().max_by(|a, b| a.1.total_cmp(&b.1)).filter(|_| total > 0.0) else {
            return;
        };
        (self.value, self.basis) = match best / total {
            sure if sure + ROUNDING >= rules.confidence => (Some(value.into()), Basis::Reliability(sure)),
            unsure => (None, Basis::Insecure(unsure)),
        };
    }
}
