//! The named properties that a model states about itself.

use crate::Expr;

/// A property that stands in the source. It does not change the state graph.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Specification {
    /// How a result names it.
    pub name: String,
    /// The source line, from 1, or 0 for none.
    pub line: u32,
    /// What it claims of its formula.
    pub kind: Kind,
    /// The formula as it was written.
    pub text: String,
    /// The formula.
    pub formula: Formula,
}

/// What a [`Specification`] claims of its formula.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Every reachable state satisfies it.
    Invariant,
    /// Some reachable state does.
    Reach,
    /// Every run does.
    Ltl,
    /// The initial state does.
    Ctl,
}

/// A formula of temporal logic.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Formula {
    /// A condition on one state, and its text.
    State(String, Expr),
    /// An operator, and as many operands as it [takes](Operator::arity).
    Apply(Operator, Vec<Formula>),
}

/// An operator on formulas.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "named as in logic")]
pub enum Operator {
    Not,
    And,
    Or,
    Implies,
    /// In CTL it says which paths are meant.
    Temporal(Option<Paths>, Modality),
}

/// The paths from a state that an operator of CTL is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it")]
pub enum Paths {
    All,
    Some,
}

/// What a temporal operator says about a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "named as in logic")]
pub enum Modality {
    Next,
    Finally,
    Globally,
    Until,
    Release,
    WeakUntil,
}

impl Kind {
    /// The one that `word` names.
    pub fn of_word(word: &str) -> Option<Self> {
        [Self::Invariant, Self::Reach, Self::Ltl, Self::Ctl].into_iter().find(|kind| kind.word() == word)
    }

    /// Its name.
    pub fn word(self) -> &'static str {
        match self {
            Self::Invariant => "invariant",
            Self::Reach => "reach",
            Self::Ltl => "ltl",
            Self::Ctl => "ctl",
        }
    }

    /// Whether its formula may have `operator`.
    pub fn allows(self, operator: Operator) -> bool {
        match (self, operator) {
            (Self::Invariant | Self::Reach, _) => false,
            (Self::Ltl, Operator::Temporal(paths, _)) => paths.is_none(),
            (Self::Ctl, Operator::Temporal(_, Modality::Release | Modality::WeakUntil)) => false,
            (Self::Ctl, Operator::Temporal(paths, _)) => paths.is_some(),
            _ => true,
        }
    }
}

impl Operator {
    /// How many operands it takes, unless any number from 1 will do.
    pub fn arity(self) -> Option<usize> {
        use Modality::*;
        match self {
            Self::And | Self::Or => None,
            Self::Not | Self::Temporal(_, Next | Finally | Globally) => Some(1),
            Self::Implies | Self::Temporal(_, Until | Release | WeakUntil) => Some(2),
        }
    }
}

impl Paths {
    /// The one that `letter` stands for.
    pub fn of_letter(letter: char) -> Option<Self> {
        [Self::All, Self::Some].into_iter().find(|paths| paths.letter() == letter)
    }

    /// `A` or `E`.
    pub fn letter(self) -> char {
        if self == Self::All { 'A' } else { 'E' }
    }
}

impl Modality {
    /// The one that `letter` stands for.
    pub fn of_letter(letter: char) -> Option<Self> {
        use Modality::*;
        [Next, Finally, Globally, Until, Release, WeakUntil].into_iter().find(|modality| modality.letter() == letter)
    }

    /// Its letter.
    pub fn letter(self) -> char {
        match self {
            Self::Next => 'X',
            Self::Finally => 'F',
            Self::Globally => 'G',
            Self::Until => 'U',
            Self::Release => 'R',
            Self::WeakUntil => 'W',
        }
    }
}

impl Specification {
    /// Its condition, if it is an invariant.
    pub fn invariant(&self) -> Option<&Expr> {
        if let (Kind::Invariant, Formula::State(_, condition)) = (self.kind, &self.formula) {
            Some(condition)
        } else {
            None
        }
    }
}
