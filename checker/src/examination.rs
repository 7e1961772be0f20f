//! The examinations of the Model Checking Contest, and what each asks.

use std::fmt;

use spelunk_ir::Expr;
use spelunk_logic::contest::Time;

use crate::Property;

/// A kind of question about an instance. The last five are those of 2015 that have gone since.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs, clippy::upper_case_acronyms, reason = "the contest spells and defines them")]
pub enum Examination {
    StateSpace,
    ReachabilityDeadlock,
    OneSafe,
    StableMarking,
    QuasiLiveness,
    Liveness,
    UpperBounds,
    ReachabilityCardinality,
    ReachabilityFireability,
    CTLCardinality,
    CTLFireability,
    LTLCardinality,
    LTLFireability,
    ReachabilityBounds,
    ReachabilityComputeBounds,
    ReachabilityFireabilitySimple,
    CTLFireabilitySimple,
    LTLFireabilitySimple,
}

impl Examination {
    /// Each with its name, in order.
    pub const ALL: [(Self, &str); 18] = [
        (Self::StateSpace, "StateSpace"),
        (Self::ReachabilityDeadlock, "ReachabilityDeadlock"),
        (Self::OneSafe, "OneSafe"),
        (Self::StableMarking, "StableMarking"),
        (Self::QuasiLiveness, "QuasiLiveness"),
        (Self::Liveness, "Liveness"),
        (Self::UpperBounds, "UpperBounds"),
        (Self::ReachabilityCardinality, "ReachabilityCardinality"),
        (Self::ReachabilityFireability, "ReachabilityFireability"),
        (Self::CTLCardinality, "CTLCardinality"),
        (Self::CTLFireability, "CTLFireability"),
        (Self::LTLCardinality, "LTLCardinality"),
        (Self::LTLFireability, "LTLFireability"),
        (Self::ReachabilityBounds, "ReachabilityBounds"),
        (Self::ReachabilityComputeBounds, "ReachabilityComputeBounds"),
        (Self::ReachabilityFireabilitySimple, "ReachabilityFireabilitySimple"),
        (Self::CTLFireabilitySimple, "CTLFireabilitySimple"),
        (Self::LTLFireabilitySimple, "LTLFireabilitySimple"),
    ];

    /// The figures that `StateSpace` asks for.
    pub const FIGURES: [&str; 4] = ["STATES", "TRANSITIONS", "MAX_TOKEN_IN_PLACE", "MAX_TOKEN_PER_MARKING"];

    /// The one with this name, in any case.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().find(|(_, own)| own.eq_ignore_ascii_case(name)).map(|&(examination, _)| examination)
    }

    /// The name in the protocol, which is also the stem of its file and the id of a global property.
    pub fn name(self) -> &'static str {
        Self::ALL[self as usize].1
    }

    /// Whether it cannot be asked of other models.
    pub fn is_about_nets(self) -> bool {
        !matches!(self, Self::StateSpace | Self::ReachabilityDeadlock)
    }

    /// The one property that it asks for where the instance has no file of formulas for it.
    pub fn global_property(self) -> Option<Property> {
        Some(match self {
            Self::StateSpace => Property::Count,
            Self::ReachabilityDeadlock => Property::Reach(Expr::Deadlock),
            Self::OneSafe => Property::Safe,
            Self::StableMarking => Property::StableMarking,
            Self::QuasiLiveness => Property::QuasiLive,
            Self::Liveness => Property::Live,
            _ => return None,
        })
    }

    /// Whether it asks nothing without a file of formulas.
    pub fn needs_file(self) -> bool {
        self.global_property().is_none()
    }

    /// Whether an instance may have a file of formulas for it. Of the global properties, only the deadlock once had.
    pub fn may_have_file(self) -> bool {
        self == Self::ReachabilityDeadlock || self.needs_file()
    }

    /// Whether its values are numbers, and not `TRUE` or `FALSE`.
    pub fn asks_for_numbers(self) -> bool {
        matches!(self, Self::StateSpace | Self::UpperBounds | Self::ReachabilityComputeBounds)
    }

    /// How its formulas are read.
    pub fn time(self) -> Time {
        match self {
            Self::LTLCardinality | Self::LTLFireability | Self::LTLFireabilitySimple => Time::Linear,
            _ => Time::Branching,
        }
    }
}

impl fmt::Display for Examination {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_those_of_the_variants() {
        for (examination, name) in Examination::ALL {
            assert_eq!((examination.name(), format!("{examination:?}").as_str()), (name, name));
        }
    }
}
