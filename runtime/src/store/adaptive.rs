//! The stores `auto` and `compact`, which change their [`Structure`] as they learn what the states are like.
//!
//! Touching fresh memory and missing the cache are slow, so a code makes a search faster as well as smaller. The fastest
//! codes have many parts, and their keys may outgrow a word. Then the search changes over to one with fewer.

use super::code::{MOST_KEY_BITS, Tree, Windows};
use super::keyed::Keyed;
use super::records::Records;
use super::{Access, Replacement, Resources, Statistics, Store, Tuning};
use crate::memory::OutOfMemory;
use crate::{Crew, Cutoff, Shape};

/// From this many words on, a code is faster even in a small search.
const WIDE_WORDS: usize = 9;
/// A search of fewer states does not repay setting up a code.
const FEW_STATES: u64 = 10_000;
/// From this many states on, the bytes that each takes say something about the rest.
const MANY_STATES: u64 = 180_000;
/// Keys of a tree that are longer than this before there are many states would outgrow a word later, when a change costs more.
const EARLY_KEY_BITS: u32 = 50;
const MOST_PARTS: usize = 6;
/// A state that uses no more bytes than this is not worth a trial of another structure.
const FEW_BYTES: f64 = 4.8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Structure {
    /// The states as they are.
    Plain,
    Windows,
    /// A tree whose parts have so many words.
    Parts(usize),
    /// A tree of two parts, whose keys always fit.
    Halves,
}

impl Structure {
    pub fn create(self, shape: &Shape, resources: &Resources) -> Result<Box<dyn Store>, OutOfMemory> {
        let words = shape.words();
        Ok(match self {
            Self::Plain if words == 1 => Box::new(Keyed::plain(shape, resources)?),
            Self::Plain => Box::new(Records::new(shape, resources)?),
            Self::Windows => Box::new(Keyed::coded(Windows::new(words, resources)?, shape, resources)?),
            Self::Parts(size) => Box::new(Keyed::coded(Tree::of_parts(words, size, resources)?, shape, resources)?),
            Self::Halves => Box::new(Keyed::coded(Tree::of_halves(shape, resources)?, shape, resources)?),
        })
    }

    /// The codes for states of `shape`, the fastest first.
    pub fn codes(shape: &Shape, resources: &Resources) -> Vec<Self> {
        let (words, mut codes) = (shape.words(), Vec::new());
        if words == 1 && shape.bits <= Tuning::MOST_UNNUMBERED_BITS {
            return codes;
        }
        // Each part has tables of its own, which a small budget cannot afford.
        let affords = |bytes: usize| resources.tuning.numbering && 16 * bytes <= resources.budget.limit();
        if words <= Windows::MOST_WORDS && affords(Windows::bytes(words)) {
            codes.push(Self::Windows);
        }
        let sizes = (1..).map(|doublings| 1 << doublings).take_while(|size| 2 * size < words);
        codes.extend(sizes.filter(|size| words <= MOST_PARTS * size && affords(4 << 20)).map(Self::Parts));
        codes.push(Self::Halves);
        codes
    }
}

pub(super) struct Adaptive {
    store: Box<dyn Store>,
    plan: Plan,
}

#[derive(Clone)]
struct Plan {
    shape: Shape,
    resources: Resources,
    /// Whether it goes by the name `compact` whatever its structure.
    is_compact: bool,
    structure: Structure,
    /// The structures that it has not tried.
    untried: Vec<Structure>,
    has_sought_room: bool,
    /// While states are kept as they are, the codes are next tried at so many.
    trial_at: u64,
}

impl Adaptive {
    pub fn new(shape: &Shape, resources: &Resources, is_compact: bool) -> Result<Self, OutOfMemory> {
        let mut untried = Structure::codes(shape, resources);
        let starts_coded = shape.words() >= if is_compact { 2 } else { WIDE_WORDS };
        let structure = if starts_coded { untried.remove(0) } else { Structure::Plain };
        if shape.words() > 1 && !is_compact {
            untried.push(Structure::Plain);
        }
        let (shape, resources) = (shape.clone(), resources.clone());
        Plan { shape, resources, is_compact, structure, untried, has_sought_room: false, trial_at: FEW_STATES }.create()
    }
}

impl Plan {
    fn create(self) -> Result<Adaptive, OutOfMemory> {
        Ok(Adaptive { store: self.structure.create(&self.shape, &self.resources)?, plan: self })
    }

    /// Whether it keeps states of several words as they are, and has never had a code.
    fn is_starting(&self) -> bool {
        self.structure == Structure::Plain && self.untried.contains(&Structure::Plain)
    }

    /// Notes that `structure` is being tried on so many `states`, in case that fails.
    fn note_trial(&mut self, structure: Structure, states: u64, is_forced: bool) {
        if structure != Structure::Halves || is_forced {
            self.untried.retain(|&other| other != structure);
        } else if self.is_starting() && states >= self.trial_at {
            // Parts recur more as the states get more.
            self.untried = [Structure::codes(&self.shape, &self.resources), vec![Structure::Plain]].concat();
            self.trial_at = 8 * states;
        } else {
            // The halves are still the way out for keys that grow too long.
            self.has_sought_room = true;
        }
    }

    /// The structure to try for a store that is in the state `now`, and the most bytes that the states may use in it.
    fn choose(&self, now: &Statistics) -> Option<(Structure, usize)> {
        let (words, budget) = (self.shape.words(), &self.resources.budget);
        let untried = |structure| self.untried.contains(&structure);
        let next_code = self.untried.first().copied().filter(|&next| next != Structure::Plain);
        let (bytes, has_many) = (now.used_bytes as f64 / now.states as f64, now.states >= MANY_STATES);
        // A change needs room for both stores, so the way back must be taken early.
        let is_pressed = now.states >= FEW_STATES / 4 && now.allocated_bytes > budget.limit() / 8;
        let has_long_keys = match self.structure {
            Structure::Plain | Structure::Halves => false,
            // Windows are so much faster than a tree that even a late change leaves a gain.
            Structure::Windows => now.key_bits > MOST_KEY_BITS,
            Structure::Parts(_) => now.key_bits > if has_many { MOST_KEY_BITS } else { EARLY_KEY_BITS },
        };
        if has_long_keys && let Some(next) = next_code {
            Some((next, usize::MAX))
        } else if self.is_starting()
            && now.states >= self.trial_at
            && let Some(next) = next_code
        {
            Some((next, now.used_bytes))
        } else if bytes <= FEW_BYTES {
            None
        } else if has_many && self.structure == Structure::Plain && untried(Structure::Windows) {
            Some((Structure::Windows, now.used_bytes / 4 * 3))
        } else if budget.used() > budget.limit() / 4 && !self.has_sought_room && untried(Structure::Halves) {
            // Both stores must still fit side by side, even if the next growth would have been the last.
            Some((Structure::Halves, now.used_bytes))
        } else if (has_many || is_pressed) && bytes > (8 * words + 8) as f64 && untried(Structure::Plain) {
            Some((Structure::Plain, now.used_bytes))
        } else {
            None
        }
    }
}

impl Store for Adaptive {
    fn handle_words(&self) -> usize {
        self.store.handle_words()
    }

    fn access(&self) -> Box<dyn Access + '_> {
        self.store.access()
    }

    fn sole_access(&mut self) -> Box<dyn Access + '_> {
        self.store.sole_access()
    }

    fn grow(&mut self, crew: Crew<'_>) -> Result<(), Cutoff> {
        self.store.grow(crew)
    }

    fn statistics(&self) -> Statistics {
        let statistics = self.store.statistics();
        Statistics { name: if self.plan.is_compact { "compact" } else { statistics.name }, ..statistics }
    }

    fn replacement(&mut self) -> Option<Replacement> {
        let now = self.store.statistics();
        let (structure, most_bytes) = self.plan.choose(&now)?;
        let mut plan = Plan { structure, ..self.plan.clone() };
        // The codes before this one have more parts, and so would be no way out.
        plan.untried
            .retain(|&other| other != structure && (structure != Structure::Halves || other == Structure::Plain));
        self.plan.note_trial(structure, now.states, most_bytes == usize::MAX);
        Some(Replacement { store: Box::new(plan.create().ok()?), most_bytes })
    }

    fn handles(&self, part: usize, handles: &mut Vec<u64>) -> bool {
        self.store.handles(part, handles)
    }
}
