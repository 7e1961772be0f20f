//! The ways to reach a verdict.

use spelunk_checker::{Family, Technique as Inner};

/// A way to reach a verdict. Releases add and remove techniques, so one is known by its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Technique(pub(crate) Inner);

impl Technique {
    /// Those that can be switched off.
    pub fn switches() -> impl Iterator<Item = Self> {
        spelunk_checker::switches().into_iter().map(Self)
    }

    /// The one of those with this name.
    pub fn named(name: &str) -> Option<Self> {
        Self::switches().find(|technique| technique.name() == name)
    }

    /// Its name on the command line and in results.
    pub fn name(self) -> &'static str {
        self.0.name()
    }

    /// What it does.
    pub fn description(self) -> &'static str {
        self.0.description()
    }

    /// The Model Checking Contest's word for techniques of its kind.
    pub fn family(self) -> &'static str {
        match self.0.family() {
            Family::Explicit => "EXPLICIT",
            Family::Topological => "TOPOLOGICAL",
            Family::Algebraic => "SAT_SMT",
            Family::Symbolic => "DECISION_DIAGRAMS",
            Family::Unfolding => "NET_UNFOLDING",
            Family::Reduction => "STRUCTURAL_REDUCTION",
        }
    }
}
