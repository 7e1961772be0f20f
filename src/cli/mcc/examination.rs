//! The contest's examinations, and what each asks.

use clap::ValueEnum;
use spelunk::Property;
use spelunk::logic::contest::Time;

/// The last five are those of 2015 that have gone since.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
#[value(rename_all = "verbatim")]
#[allow(clippy::upper_case_acronyms, reason = "the contest spells them so")]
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
    /// The name in the protocol, which is also the stem of its file and the id of a global property.
    pub fn name(self) -> String {
        format!("{self:?}")
    }

    pub fn is_about_nets(self) -> bool {
        !matches!(self, Self::StateSpace | Self::ReachabilityDeadlock)
    }

    /// The one property that it asks for where the instance has no file of formulas for it.
    pub fn global_property(self) -> Option<Property> {
        Some(match self {
            Self::ReachabilityDeadlock => Property::Reach(spelunk::ir::Expr::Deadlock),
            Self::OneSafe => Property::Safe,
            Self::StableMarking => Property::StableMarking,
            Self::QuasiLiveness => Property::QuasiLive,
            Self::Liveness => Property::Live,
            _ => return None,
        })
    }

    /// Whether an instance may have a file of formulas for it. Of the global properties, only the deadlock once had.
    pub fn may_have_file(self) -> bool {
        self == Self::ReachabilityDeadlock || self.global_property().is_none()
    }

    pub fn time(self) -> Time {
        match self {
            Self::LTLCardinality | Self::LTLFireability | Self::LTLFireabilitySimple => Time::Linear,
            _ => Time::Branching,
        }
    }
}
