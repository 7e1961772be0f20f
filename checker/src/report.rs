//! What comes of checking.

use num_bigint::BigUint;
use spelunk_explicit::{Stop, Unbounded};
use spelunk_ir::semantics::FaultKind;
use spelunk_logic::Refusal;
use spelunk_runtime::Cutoff;
use spelunk_trace::{FaultReport, Trace};

use crate::{Claim, Figure, Property, Request, Technique};

/// The answers to a [`Request`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// One for each claim.
    pub outcomes: Vec<Outcome>,
    /// A run-time fault of the model, if a search has met one.
    pub fault: Option<FaultReport>,
    /// Reasons why a success may be empty, in short sentences.
    pub warnings: Vec<String>,
}

/// The answer to one claim, and what shows it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Outcome {
    /// The answer.
    pub verdict: Verdict,
    /// What gave the verdict, if there is one.
    pub technique: Option<Technique>,
    /// What made the claim or the model simpler for that technique.
    pub aids: Vec<Technique>,
    /// For a bound, the greatest value that was seen. It is the greatest of all only if the claim holds.
    pub greatest: Option<i64>,
    /// For a count, the figures that are known, in the order in which they were found. If it holds, those are all.
    pub figures: Vec<Counted>,
    /// Witnesses if the claim holds, counterexamples if it fails, and the way to a state where it is undefined.
    pub traces: Vec<Trace>,
    /// Whether there would be a trace, had the limits allowed finding it.
    pub lacks_trace: bool,
    /// What is wrong, in short sentences.
    pub culprits: Vec<String>,
    /// The pump, where that is why the claim fails.
    pub unbounded: Option<Unbounded>,
    /// The states that the search for it had found when it ended.
    pub states: u64,
    /// Whether it is the plain search's, whose traces are shortest.
    pub is_plain: bool,
    /// Whether the search that has the verdict goes on for other claims before it looks for the trace.
    pub(crate) defers_trace: bool,
}

/// One figure of a state space.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Counted {
    /// Which one it is.
    pub figure: Figure,
    /// Its exact value.
    pub value: BigUint,
    /// What has found it.
    pub technique: Technique,
}

/// Whether a claim is true.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// It has been proved.
    Holds,
    /// It has been refuted.
    Fails,
    /// Neither.
    Unknown(Box<Doubt>),
}

/// Why a claim has no verdict.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Doubt {
    /// Its search did not get far enough, or proves nothing.
    Stopped(Stop),
    /// Its formula has no value in some reachable state.
    Undefined(FaultKind),
    /// Its automaton is too large.
    Refused(Refusal),
    /// The plain search is switched off, and no other technique has found the answer.
    Undecided,
    /// No property was named, and the run has ended at the violation of another claim.
    Skipped,
    /// Two techniques disagree, or a trace does not replay, as this says. That is a bug in spelunk.
    Inconsistent(String),
}

impl Doubt {
    pub(crate) fn no_replay(technique: Technique) -> Self {
        Self::Inconsistent(format!("a trace from `{}` does not replay", technique.name()))
    }

    /// As the JSON field `stopped` names it.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Stopped(stop) => stop.name(),
            Self::Undefined(_) => "fault",
            Self::Refused(_) => Cutoff::States.name(),
            Self::Undecided => "undecided",
            Self::Skipped => "violation",
            Self::Inconsistent(_) => "inconsistent",
        }
    }
}

impl Report {
    /// The report before any time has been spent.
    pub fn new(request: &Request) -> Self {
        Self { outcomes: vec![Stop::Cutoff(Cutoff::Time).into(); request.claims.len()], ..Self::default() }
    }

    /// Gives `cutoff` as the reason for every claim that has only lacked time so far.
    pub fn cut_short(&mut self, cutoff: Cutoff) {
        self.close(Doubt::Stopped(Stop::Cutoff(cutoff)));
    }

    /// A fault is no answer to whether states are reachable. If each has its witness, the fault is only a warning, since
    /// it is chance whether a search has come across it.
    pub(crate) fn excuse_fault(&mut self, request: &Request) {
        let is_witnessed = |(claim, outcome): (&Claim, &Outcome)| {
            matches!(claim.property, Property::Reach(_)) && outcome.holds() == Some(true)
        };
        if let Some(FaultReport { fault, .. }) =
            self.fault.take_if(|_| request.claims.iter().zip(&self.outcomes).all(is_witnessed))
        {
            self.warnings.push(format!("on another run, `{}` faults: {fault}; `explore` shows how", fault.label));
        }
    }

    pub(crate) fn close(&mut self, reason: Doubt) {
        let waiting = self.outcomes.iter_mut().filter(|outcome| outcome.cutoff() == Some(Cutoff::Time));
        waiting.for_each(|outcome| outcome.verdict = reason.clone().into());
    }
}

impl Outcome {
    /// That of a count of which some `figures` are known.
    pub(crate) fn so_far(figures: Vec<Counted>) -> Self {
        Self { figures, ..Stop::Cutoff(Cutoff::Time).into() }
    }

    /// The verdict, if there is one.
    pub fn holds(&self) -> Option<bool> {
        self.doubt().is_none().then_some(self.verdict == Verdict::Holds)
    }

    /// Why there is no verdict.
    pub fn doubt(&self) -> Option<&Doubt> {
        if let Verdict::Unknown(doubt) = &self.verdict { Some(doubt) } else { None }
    }

    /// Credits the verdict, if there is one.
    pub(crate) fn by(self, technique: Technique) -> Self {
        Self { technique: self.holds().and(Some(technique)), ..self }
    }

    /// Whether some technique might still find a verdict.
    pub(crate) fn is_open(&self) -> bool {
        let is_final = |doubt: &Doubt| {
            matches!(doubt, Doubt::Stopped(Stop::Fault(_)) | Doubt::Undefined(_) | Doubt::Inconsistent(_))
        };
        self.doubt().is_some_and(|doubt| !is_final(doubt))
    }

    /// Whether there is nothing left to do for the claim.
    pub fn is_finished(&self) -> bool {
        !self.is_open() && !self.awaits_trace()
    }

    pub(crate) fn is_inconsistent(&self) -> bool {
        matches!(self.doubt(), Some(Doubt::Inconsistent(_)))
    }

    /// What is left of a claim on which two outcomes cannot both be right, if they cannot.
    pub(crate) fn contradiction(&self, other: &Self) -> Option<Self> {
        let disagree = |one: Option<Technique>, other: Option<Technique>| {
            let [first, second] = [one, other].map(|technique| technique.map_or("search", Technique::name));
            Doubt::Inconsistent(format!("`{first}` and `{second}` disagree")).into()
        };
        let mut pairs = self.figures.iter().flat_map(|own| other.figures.iter().map(move |others| (own, others)));
        if let Some((own, others)) =
            pairs.find(|(own, others)| own.figure == others.figure && own.value != others.value)
        {
            return Some(disagree(Some(own.technique), Some(others.technique)));
        }
        let [own, others] = [self, other].map(|outcome| Some((outcome.holds()?, outcome.greatest)));
        (own? != others?).then(|| disagree(self.technique, other.technique))
    }

    /// Whether the claim is settled, and the path that shows why is still to be found.
    pub(crate) fn awaits_trace(&self) -> bool {
        self.lacks_trace || matches!(self.doubt(), Some(Doubt::Stopped(Stop::Fault(FaultReport { trace: None, .. }))))
    }

    pub(crate) fn cutoff(&self) -> Option<Cutoff> {
        if let Doubt::Stopped(Stop::Cutoff(cutoff)) = self.doubt()? { Some(*cutoff) } else { None }
    }
}

impl<V: Into<Verdict>> From<V> for Outcome {
    fn from(verdict: V) -> Self {
        let (verdict, traces, culprits) = (verdict.into(), Vec::new(), Vec::new());
        Self {
            verdict,
            technique: None,
            aids: Vec::new(),
            greatest: None,
            traces,
            lacks_trace: false,
            culprits,
            unbounded: None,
            states: 0,
            figures: Vec::new(),
            is_plain: false,
            defers_trace: false,
        }
    }
}

impl From<bool> for Verdict {
    fn from(holds: bool) -> Self {
        if holds { Self::Holds } else { Self::Fails }
    }
}

impl From<Doubt> for Verdict {
    fn from(doubt: Doubt) -> Self {
        Self::Unknown(doubt.into())
    }
}

impl From<Stop> for Verdict {
    fn from(stop: Stop) -> Self {
        Doubt::Stopped(stop).into()
    }
}
