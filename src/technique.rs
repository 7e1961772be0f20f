//! The ways to reach a verdict.

use spelunk_checker::Technique as Inner;

/// A way to reach a verdict. Releases add and remove techniques, so one is known by its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Technique(pub(crate) Inner);

impl Technique {
    pub(crate) const SEARCH: Self = Self(Inner::Search);
    pub(crate) const PUMP: Self = Self(Inner::Pump);

    /// Those that can be switched off. `search` stands for all that [are plain](Self::is_plain).
    pub fn switches() -> impl Iterator<Item = Self> {
        Inner::SWITCHES.iter().copied().map(Self)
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

    /// Whether it is a part of the plain search.
    pub fn is_plain(self) -> bool {
        self.0.is_plain()
    }

    /// The Model Checking Contest's word for techniques of its kind.
    pub fn family(self) -> &'static str {
        match self.0 {
            Inner::Structure | Inner::Rewriting | Inner::InitialState => "TOPOLOGICAL",
            Inner::StateEquation | Inner::Traps | Inner::Induction | Inner::Realisation => "SAT_SMT",
            Inner::Reductions | Inner::Skeleton => "STRUCTURAL_REDUCTION",
            _ => "EXPLICIT",
        }
    }

    /// Whether it does nothing without `other`.
    pub(crate) fn needs(self, other: Self) -> bool {
        matches!((self.0, other.0), (Inner::Traps | Inner::Induction, Inner::StateEquation))
    }
}
