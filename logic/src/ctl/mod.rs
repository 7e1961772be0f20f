//! Computation tree logic over maximal paths: a path goes on for ever, or ends in a deadlock.

mod normal;

pub use self::normal::{GlobalFacts, Node, NodeId, NormalForm, TRUE, Term, Until};
use crate::{AtomId, Formula};

/// A CTL formula.
pub type Ctl = Formula<CtlOp>;

/// Which of the maximal paths from a state are meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quantifier {
    /// `E`: some path.
    Exists,
    /// `A`: every path.
    All,
}

/// A temporal operator of CTL.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CtlOp {
    /// `EX f` and `AX f`. In a deadlock the first is false and the second true.
    Next(Quantifier, Ctl),
    /// `EF f` and `AF f`.
    Finally(Quantifier, Ctl),
    /// `EG f` and `AG f`.
    Globally(Quantifier, Ctl),
    /// `E[f U g]` and `A[f U g]`.
    Until(Quantifier, Ctl, Ctl),
}

impl Ctl {
    /// Whether its having the value `holds` says that some path exists, and nothing beside.
    pub fn is_about_one_path(&self, holds: bool) -> bool {
        match self {
            Self::Not(operand) => operand.is_about_one_path(!holds),
            Self::Temporal(operator) => {
                let (CtlOp::Next(paths, _)
                | CtlOp::Finally(paths, _)
                | CtlOp::Globally(paths, _)
                | CtlOp::Until(paths, ..)) = **operator;
                holds == (paths == Quantifier::Exists)
            }
            _ => false,
        }
    }

    /// The atom and its value, if the formula says just that a state with that value is reachable.
    pub fn as_reach(&self) -> Option<(AtomId, bool)> {
        let (operator, holds) = match self {
            Self::Temporal(operator) => (&**operator, true),
            Self::Not(operand) if let Self::Temporal(operator) = &**operand => (&**operator, false),
            _ => return None,
        };
        match (operator, holds) {
            (&CtlOp::Finally(Quantifier::Exists, Self::Atom(atom)), true)
            | (&CtlOp::Globally(Quantifier::All, Self::Atom(atom)), false) => Some((atom, holds)),
            _ => None,
        }
    }

    /// Whether it has `EX` or `AX`. One without cannot tell a state from its repetition.
    pub fn has_next(&self) -> bool {
        self.any_operator(&|operator| match operator {
            CtlOp::Next(..) => true,
            CtlOp::Finally(_, f) | CtlOp::Globally(_, f) => f.has_next(),
            CtlOp::Until(_, f, g) => f.has_next() || g.has_next(),
        })
    }
}
