//! The names of the ways to reach a verdict.

/// A name for a way to reach a verdict: a switch that turns it off, and a credit in results. Time, cores and trust
/// follow from what its methods declare.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Technique {
    name: &'static str,
    family: Family,
    description: &'static str,
    /// The name of the technique without which it does nothing.
    basis: Option<&'static str>,
}

/// The kind of reasoning behind a [`Technique`], as the Model Checking Contest tells them apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Family {
    /// It visits states.
    Explicit,
    /// It looks at the arcs of the net, or at the formula.
    Topological,
    /// It solves constraints.
    Algebraic,
    /// It keeps sets of states in decision diagrams.
    Symbolic,
    /// It works on the partial orders of a net's events.
    Unfolding,
    /// It works on a simpler model.
    Reduction,
}

impl Technique {
    /// The plain search, which can answer everything about a model that is small enough.
    pub const SEARCH: Self = Self::new(
        "search",
        Family::Explicit,
        "Search every reachable state, with or without an automaton or the edges",
    );
    pub(crate) const PUMP: Self = Self::new(
        "pump",
        Family::Explicit,
        "Find a firing sequence that can be repeated for ever, and adds tokens each time",
    );
    pub(crate) const REWRITING: Self = Self::new(
        "rewriting",
        Family::Topological,
        "Simplify formulas by their logic, and by conditions that never change",
    );
    pub(crate) const INITIAL_STATE: Self = Self::new("initial-state", Family::Topological, "Look at the initial state");

    pub(crate) const fn new(name: &'static str, family: Family, description: &'static str) -> Self {
        Self { name, family, description, basis: None }
    }

    pub(crate) const fn refinement(self, name: &'static str, description: &'static str) -> Self {
        Self { name, description, basis: Some(self.name), ..self }
    }

    /// Whether it does nothing without `other`.
    pub fn refines(self, other: Self) -> bool {
        self.basis == Some(other.name)
    }

    /// Its name on the command line and in results.
    pub fn name(self) -> &'static str {
        self.name
    }

    /// Its kind of reasoning.
    pub fn family(self) -> Family {
        self.family
    }

    /// What it does.
    pub fn description(self) -> &'static str {
        self.description
    }
}
