//! Why a search has no answer.

use spelunk_ir::semantics::Fault;
use spelunk_ir::{CommandId, Model};
use spelunk_petri::scout::Pump;
use spelunk_runtime::Cutoff;
use spelunk_trace::{FaultReport, Trace};

/// What a search has found.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(clippy::large_enum_variant, reason = "a search stops only once")]
pub enum Finding<T> {
    /// The answer.
    Done(T),
    /// Why there is none.
    Stopped(Stop),
}

/// Why counts are not those of a whole state space.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stop {
    /// A limit was reached.
    Cutoff(Cutoff),
    /// There is no end to the states.
    Unbounded(Unbounded),
    /// The model has a run-time fault.
    Fault(FaultReport),
    /// The search ended, but its store may have mistaken states for others.
    Lossy,
}

impl Stop {
    /// The stop at a step that cannot be taken, to which `trace` leads.
    pub(crate) fn at(fault: Fault, trace: Option<Trace>) -> Self {
        if fault.is_limit() { Self::Cutoff(Cutoff::Tokens) } else { Self::Fault(FaultReport::new(fault, trace)) }
    }

    /// As the JSON field `stopped` names it.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Cutoff(cutoff) => cutoff.name(),
            Self::Unbounded(_) => "unbounded",
            Self::Fault(_) => "fault",
            Self::Lossy => "lossy",
        }
    }
}

/// The proof that a net is unbounded.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Unbounded {
    /// A place that grows without end.
    pub place: String,
    /// The transitions that lead from the initial marking to where the cycle starts.
    pub prefix: Vec<String>,
    /// Transitions that can fire again and again, and each time leave more tokens in the place.
    pub cycle: Vec<String>,
}

impl Unbounded {
    /// The proof by `pump`.
    #[doc(hidden)]
    pub fn new(model: &Model, pump: &Pump) -> Self {
        let labels = |commands: &[CommandId]| commands.iter().map(|&id| model.commands[id].label.clone()).collect();
        Self {
            place: model.variables[pump.place].name.clone(),
            prefix: labels(&pump.prefix),
            cycle: labels(&pump.cycle),
        }
    }
}
