//! What a reduction is told about a model and about a question, as plain tables.

use std::sync::Arc;

use super::Commands;

/// How the commands of a model bear on each other. It does not depend on the layout of a state.
#[derive(Clone, Debug, Default)]
pub struct Rules {
    /// The leaves of all conditions.
    pub atoms: Vec<Atom>,
    /// One for each command.
    pub commands: Vec<Rule>,
}

/// How one command bears on the others.
#[derive(Clone, Debug)]
pub struct Rule {
    /// True exactly where it is enabled.
    pub guard: Condition,
    /// Where it is enabled, it moves to the front of any run of other commands than these that it can follow.
    /// Such a run is also possible after it, and faults there if it faults without it.
    pub conflicts: Commands,
    /// Those that can disable it, as far as they are no conflicts.
    pub threats: Commands,
}

/// A condition without negation: it only becomes true when an atom does.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Condition {
    /// The atom of this number.
    Atom(usize),
    /// True if all of these are.
    All(Vec<Condition>),
    /// True if one of these is.
    Any(Vec<Condition>),
}

/// What keeps a leaf of a condition false.
#[derive(Clone, Debug, Default)]
pub struct Atom {
    /// The commands that can make it true.
    pub remedy: Remedy,
    /// For each value of the one field that it reads, the commands that can change that. It may be empty.
    pub exits: Arc<[Remedy]>,
    /// Whether reaching a deadlock can make it true as well.
    pub asks_deadlock: bool,
}

/// A necessary enabling set.
#[derive(Clone, Debug, Default)]
pub struct Remedy {
    /// Something stays false until one of these fires.
    pub enablers: Commands,
    /// The commands that are disabled for that long.
    pub blocked: Commands,
}

/// How to tell whether an atom is true in a packed state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Test {
    /// By some bits of one word.
    Field(FieldTest),
    /// By the system's probe of this number. A fault counts as true, so that nothing is concluded from it.
    Probe(u32),
}

/// Whether `(state[word] >> shift & mask) + offset` lies from `min` to `max`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the formula says it")]
pub struct FieldTest {
    pub word: u32,
    pub shift: u8,
    pub mask: u64,
    pub offset: i64,
    pub min: i64,
    pub max: i64,
    /// If not, the test is true for all other values instead.
    pub inside: bool,
}

/// What a reduction has to preserve.
#[derive(Clone, Debug, Default)]
pub struct Strategy {
    /// The one plan for a model without a property, or those that `plan_of_edge` refers to.
    pub plans: Vec<Plan>,
    /// In a product, for each edge of the automaton, the plan at the location that it leaves.
    pub plan_of_edge: Vec<usize>,
    /// The commands that may fault. A set has all of these, or else an enabled command that is not `sticky`.
    pub risky: Commands,
    /// Every cycle has one of these. So the steps of the others lead to a set with all that are `risky`.
    pub sticky: Commands,
}

/// What a stubborn set has to contain. Where no set can comply, every step is taken.
#[derive(Clone, Debug, Default)]
pub struct Plan {
    /// Every path to a state with this condition has a command of the set.
    pub goal: Condition,
    /// Whether the set has a key: a command that stays enabled until one of the set fires.
    pub needs_key: bool,
    /// These do not count as keys.
    pub no_keys: Commands,
    /// None of these is both enabled and in the set.
    pub barred: Commands,
    /// If one of these is both enabled and in the set, all that are `implied` are in it.
    pub triggers: Commands,
    /// See `triggers`.
    pub implied: Commands,
}

impl Default for Condition {
    /// The one that is never true.
    fn default() -> Self {
        Self::constant(false)
    }
}

impl Condition {
    /// The condition with a constant value.
    pub fn constant(value: bool) -> Self {
        if value { Self::All(Vec::new()) } else { Self::Any(Vec::new()) }
    }

    /// The numbers of its atoms, maybe with repeats.
    pub fn atoms(&self) -> Vec<usize> {
        match self {
            Self::Atom(atom) => vec![*atom],
            Self::All(parts) | Self::Any(parts) => parts.iter().flat_map(Self::atoms).collect(),
        }
    }
}

impl FieldTest {
    #[inline(always)]
    pub(super) fn value(&self, state: &[u64]) -> i64 {
        self.offset.wrapping_add_unsigned(state[self.word as usize] >> self.shift & self.mask)
    }

    #[inline(always)]
    pub(super) fn accepts(&self, value: i64) -> bool {
        ((self.min <= value) & (value <= self.max)) == self.inside
    }
}
