//! What can be asked of a model.

use std::path::Path;

/// A question about a model. Formulas are written as for the command line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Property<'a> {
    /// Every reachable state has a step, or is a final marking that the net declares.
    DeadlockFree,
    /// Some reachable state satisfies the formula.
    Reach(&'a str),
    /// Every reachable state satisfies the formula.
    Invariant(&'a str),
    /// The expression has a greatest value, which is asked for.
    Bound(&'a str),
    /// Every run satisfies the formula.
    Ltl(&'a str),
    /// The initial state satisfies the formula.
    Ctl(&'a str),
    /// A net has finitely many reachable markings.
    Bounded,
    /// No place of a net ever has two tokens.
    Safe,
    /// Some place of a net has the same number of tokens in every reachable marking.
    StableMarking,
    /// Every transition of a net is enabled in some reachable marking.
    QuasiLive,
    /// From every reachable marking of a net, every transition can be enabled again.
    Live,
    /// From every reachable marking of a net, the initial one can be reached again.
    Reversible,
    /// The net is a sound workflow net.
    Sound,
    /// The model's property process, if it has one, accepts no run.
    Process,
    /// The Büchi automaton in this file, in HOA, accepts no run.
    Automaton(&'a Path),
    /// Each of the named properties in this file: one a line, or the contest's XML.
    File(&'a Path),
    /// Each of the properties of the model's BEEM description, if it has one.
    Described,
}

/// What to check, and what its words mean.
#[derive(Clone, Debug)]
#[must_use]
pub struct Request<'a> {
    pub(super) properties: Vec<Property<'a>>,
    pub(super) definitions: Vec<&'a str>,
    pub(super) finals: Option<&'a str>,
    pub(super) traces: usize,
    pub(super) warns_of_vacuity: bool,
}

impl<'a> Request<'a> {
    /// A request for `properties`, and then the model's assertions. With none, it takes those of a BEEM description. Without
    /// those it takes the model's property process or else deadlock freedom, and the first violation ends the run.
    pub fn new(properties: impl IntoIterator<Item = Property<'a>>) -> Self {
        let properties = properties.into_iter().collect();
        Self { properties, definitions: Vec::new(), finals: None, traces: 1, warns_of_vacuity: true }
    }

    /// Names an expression in the model's own language, by `NAME=EXPRESSION`, for formulas and later definitions.
    pub fn define(mut self, definition: &'a str) -> Self {
        self.definitions.push(definition);
        self
    }

    /// The states in which [`Property::DeadlockFree`] accepts a stop, in place of the final markings that a net declares.
    pub fn finals(mut self, formula: &'a str) -> Self {
        self.finals = Some(formula);
        self
    }

    /// The most traces for a property of single states, which end in different states. With 0, only verdicts are sought.
    pub fn traces(mut self, most: usize) -> Self {
        self.traces = most;
        self
    }

    /// Whether to look for reasons why a success may be empty, as is done by default.
    pub fn warn_of_vacuity(mut self, warns: bool) -> Self {
        self.warns_of_vacuity = warns;
        self
    }
}
