//! What can be asked of a model.

use std::ffi::{OsStr, OsString};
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
    /// The [bound](Self::Bound) of each place of a net, under its id.
    PlaceBounds,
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

/// A request that can be read again after the caller's texts are gone.
#[derive(Debug)]
pub(super) struct Owned {
    /// Each without its formula or its path, which stands beside it.
    properties: Vec<(Property<'static>, OsString)>,
    definitions: Vec<String>,
    finals: Option<String>,
    traces: usize,
    warns_of_vacuity: bool,
}

impl Owned {
    pub fn of(request: &Request<'_>) -> Self {
        let split = |property: &Property<'_>| (property.about("".as_ref()), property.subject().to_owned());
        Self {
            properties: request.properties.iter().map(split).collect(),
            definitions: request.definitions.iter().map(ToString::to_string).collect(),
            finals: request.finals.map(Into::into),
            traces: request.traces,
            warns_of_vacuity: request.warns_of_vacuity,
        }
    }

    pub fn request(&self) -> Request<'_> {
        Request {
            properties: self.properties.iter().map(|(property, subject)| property.about(subject)).collect(),
            definitions: self.definitions.iter().map(String::as_str).collect(),
            finals: self.finals.as_deref(),
            traces: self.traces,
            warns_of_vacuity: self.warns_of_vacuity,
        }
    }
}

impl<'a> Property<'a> {
    /// Its formula or its path, or nothing.
    fn subject(self) -> &'a OsStr {
        match self {
            Self::Reach(text) | Self::Invariant(text) | Self::Bound(text) | Self::Ltl(text) | Self::Ctl(text) => {
                text.as_ref()
            }
            Self::Automaton(path) | Self::File(path) => path.as_ref(),
            _ => "".as_ref(),
        }
    }

    /// The same kind of property with another [subject](Self::subject).
    fn about(self, subject: &OsStr) -> Property<'_> {
        let (text, path) = (subject.to_str().unwrap_or_default(), Path::new(subject));
        match self {
            Self::Reach(_) => Property::Reach(text),
            Self::Invariant(_) => Property::Invariant(text),
            Self::Bound(_) => Property::Bound(text),
            Self::Ltl(_) => Property::Ltl(text),
            Self::Ctl(_) => Property::Ctl(text),
            Self::Automaton(_) => Property::Automaton(path),
            Self::File(_) => Property::File(path),
            Self::DeadlockFree => Property::DeadlockFree,
            Self::Bounded => Property::Bounded,
            Self::PlaceBounds => Property::PlaceBounds,
            Self::Safe => Property::Safe,
            Self::StableMarking => Property::StableMarking,
            Self::QuasiLive => Property::QuasiLive,
            Self::Live => Property::Live,
            Self::Reversible => Property::Reversible,
            Self::Sound => Property::Sound,
            Self::Process => Property::Process,
            Self::Described => Property::Described,
        }
    }
}
