//! What a technique declares about itself.

use spelunk_explicit::Error;

use crate::facts::Need;
use crate::job::Job;
use crate::scheduler::{Ending, Pace};
use crate::{Outcome, Property, Technique};

/// One way in which a technique works on claims.
pub(crate) struct Method {
    /// The name by which it is switched off. Several methods may share one.
    pub technique: Technique,
    pub answers: Answers,
    pub requires: &'static [Requirement],
    pub traces: Traces,
    pub pace: Pace,
    pub run: fn(&Job<'_>) -> Result<Ending, Error>,
}

/// What a method can answer, and so which jobs it gets.
#[derive(Clone, Copy)]
pub(crate) enum Answers {
    /// One job gets the claims that this chooses among the unfinished.
    Claims(fn(&Agenda<'_>) -> Vec<usize>),
    /// One job gets all goals, as long as one has at least this need.
    Goals(Need),
    /// Each part of a claim for which this holds gets a job.
    Parts(fn(&Property) -> bool),
}

/// What a method needs. Without it, the method gets no job, or not that question.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Requirement {
    /// The model is a net.
    Net,
    /// The model is a coloured net that is kept folded.
    Folded,
    /// It is no such net.
    Unfolded,
    /// The model is the user's, since the method makes a stand-in for it.
    Original,
    /// The question does not depend on fairness.
    NoFairness,
    /// No expression of the question can fault.
    NoFault,
    /// It may take turns with others. It may not if the run is saved or shared, if a lossy store is to be tried, or if
    /// memory is too short for tables that are not counted piece by piece.
    Race,
}

/// Whether a method can show its verdicts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Traces {
    None,
    Any,
    /// They are the shortest and the same on every run, and it can give several.
    Shortest,
}

/// The claims that wait for a verdict or for a trace.
pub(crate) struct Agenda<'a> {
    pub items: Vec<Item<'a>>,
    /// Whether LTL formulas may be decided on the state graph. It does not know who moves, which fairness asks.
    pub shares_graph: bool,
    /// The memory that there is for each of the states that are known to be reachable.
    pub bytes_per_state: f64,
}

pub(crate) struct Item<'a> {
    pub claim: usize,
    pub property: &'a Property,
    pub outcome: &'a Outcome,
}

impl Method {
    pub fn needs(&self, requirement: Requirement) -> bool {
        self.requires.contains(&requirement)
    }
}

impl Agenda<'_> {
    pub fn those(&self, is_wanted: impl Fn(&Item<'_>) -> bool) -> Vec<usize> {
        self.items.iter().filter(|item| is_wanted(item)).map(|item| item.claim).collect()
    }
}
