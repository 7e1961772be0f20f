//! The grammar of each examination, and random sentences of it.

use fastrand::Rng;
use spelunk_logic::ctl::Quantifier::{self, All, Exists};

use super::Error;
use super::glimpse::Glimpse;
use super::tree::{Formula, Net, Number, Path, Question};
use crate::Examination;

/// The most places in a sum, and transitions in an atom.
const MOST_NODES: usize = 3;

#[derive(Clone, Copy, PartialEq)]
enum Shape {
    /// One bound.
    Bound,
    /// No temporal operator.
    State,
    Reachability,
    Ctl,
    Ltl,
}

#[derive(Clone, Copy, PartialEq)]
enum Atoms {
    Fireability,
    Cardinality,
    Bounds,
}

pub struct Dice {
    random: Rng,
    shape: Shape,
    atoms: Atoms,
    depth: u32,
    /// How many places there are, or transitions if the atoms are about those.
    nodes: usize,
}

impl Dice {
    pub fn new(net: &Net<'_>, examination: Examination, depth: u32, seed: u64) -> Result<Self, Error> {
        use Examination::*;
        let (shape, atoms, depth) = match examination {
            UpperBounds | ReachabilityComputeBounds => (Shape::Bound, Atoms::Bounds, 0),
            ReachabilityBounds => (Shape::State, Atoms::Bounds, depth),
            ReachabilityCardinality => (Shape::Reachability, Atoms::Cardinality, depth),
            ReachabilityFireability => (Shape::Reachability, Atoms::Fireability, depth),
            ReachabilityFireabilitySimple => (Shape::Reachability, Atoms::Fireability, 0),
            CTLCardinality => (Shape::Ctl, Atoms::Cardinality, depth),
            CTLFireability => (Shape::Ctl, Atoms::Fireability, depth),
            CTLFireabilitySimple => (Shape::Ctl, Atoms::Fireability, 0),
            LTLCardinality => (Shape::Ltl, Atoms::Cardinality, depth),
            LTLFireability => (Shape::Ltl, Atoms::Fireability, depth),
            LTLFireabilitySimple => (Shape::Ltl, Atoms::Fireability, 0),
            StateSpace | ReachabilityDeadlock | OneSafe | StableMarking | QuasiLiveness | Liveness => {
                return Err(Error::Fixed(examination));
            }
        };
        match if atoms == Atoms::Fireability {
            (net.transitions.len(), "transitions")
        } else {
            (net.places.len(), "places")
        } {
            (0, kind) => Err(Error::Empty(kind)),
            (nodes, _) => Ok(Self { random: Rng::with_seed(seed), shape, atoms, depth, nodes }),
        }
    }

    /// `glimpse` suggests the constants.
    pub fn question(&mut self, glimpse: &Glimpse<'_>) -> Question {
        match self.shape {
            Shape::Bound => Question::Bound(self.nodes()),
            Shape::State => Question::Branching(self.formula(self.depth, glimpse)),
            Shape::Reachability => {
                let (goal, quantifier) = (self.formula(self.depth, glimpse), self.quantifier());
                let path = if quantifier == Exists { Path::Finally(goal) } else { Path::Globally(goal) };
                Question::Branching(Formula::Temporal(Some(quantifier), path.into()))
            }
            Shape::Ctl => Question::Branching(self.temporal(self.depth, glimpse)),
            Shape::Ltl => Question::Linear(self.temporal(self.depth, glimpse)),
        }
    }

    fn formula(&mut self, depth: u32, glimpse: &Glimpse<'_>) -> Formula {
        let Some(below) = depth.checked_sub(1) else { return self.atom(glimpse) };
        let choices = if matches!(self.shape, Shape::Ctl | Shape::Ltl) { 12 } else { 6 };
        match self.random.u32(..choices) {
            0 => self.atom(glimpse),
            1 => match self.formula(below, glimpse) {
                Formula::Not(operand) => *operand,
                operand => Formula::Not(operand.into()),
            },
            2 | 3 => Formula::And([self.formula(below, glimpse), self.formula(below, glimpse)].into()),
            4 | 5 => Formula::Or([self.formula(below, glimpse), self.formula(below, glimpse)].into()),
            _ => self.temporal(below, glimpse),
        }
    }

    fn temporal(&mut self, depth: u32, glimpse: &Glimpse<'_>) -> Formula {
        let operand = self.formula(depth, glimpse);
        let path = match self.random.u32(..4) {
            0 => Path::Next(operand),
            1 => Path::Finally(operand),
            2 => Path::Globally(operand),
            _ => Path::Until(operand, self.formula(depth, glimpse)),
        };
        Formula::Temporal((self.shape == Shape::Ctl).then(|| self.quantifier()), path.into())
    }

    fn quantifier(&mut self) -> Quantifier {
        if self.random.bool() { All } else { Exists }
    }

    /// A constant is near the counts that occur, or else nearly every comparison would always be true or always false.
    fn atom(&mut self, glimpse: &Glimpse<'_>) -> Formula {
        let own = self.nodes();
        if self.atoms == Atoms::Fireability {
            return Formula::Fireable(own);
        }
        let (seen, mut others) = (glimpse.greatest(&own), self.nodes());
        others.retain(|place| !own.contains(place));
        let (constant, count): (_, fn(_) -> _) = match self.atoms {
            Atoms::Bounds => (self.random.i64(seen..=seen + seen / 2 + 1), Number::Bound),
            _ => (self.random.i64(0..=seen + seen / 2), Number::Tokens),
        };
        match self.random.u32(..3) {
            0 if !others.is_empty() => Formula::AtMost(count(own), count(others)),
            1 => Formula::AtMost(Number::Constant(constant + 1), count(own)),
            _ => Formula::AtMost(count(own), Number::Constant(constant)),
        }
    }

    /// Mostly one. Indices are drawn as 64-bit numbers on every machine.
    fn nodes(&mut self) -> Vec<usize> {
        let count = if self.random.bool() { 1 } else { self.random.u64(1..=MOST_NODES as u64) };
        let mut nodes = Vec::from_iter((0..count).map(|_| self.random.u64(..self.nodes as u64) as usize));
        nodes.sort_unstable();
        nodes.dedup();
        nodes
    }
}
