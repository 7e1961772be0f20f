//! Bounds on integer unknowns, and the order in which a search has tightened them.
//!
//! A bound is the only kind of literal. A Boolean is an unknown from 0 to 1.

use std::ops::{Index, IndexMut, Neg, Not};

use spelunk_base::define_id;

define_id! {
    /// An integer unknown.
    pub Var
}
define_id! {
    /// An unknown or its negative, so that an upper bound is a lower bound of the other side.
    pub Side
}

/// Unknowns come and go with their questions, so their tables are vectors that can shrink.
macro_rules! index_vectors {
    ($id:ty) => {
        impl<T> Index<$id> for Vec<T> {
            type Output = T;

            fn index(&self, id: $id) -> &T {
                &self[id.0 as usize]
            }
        }

        impl<T> IndexMut<$id> for Vec<T> {
            fn index_mut(&mut self, id: $id) -> &mut T {
                &mut self[id.0 as usize]
            }
        }
    };
}
index_vectors!(Var);
index_vectors!(Side);

/// The lower bound of a side that has none.
pub const UNBOUNDED: i64 = i64::MIN;

/// No bound is larger than this, so that sums of products fit 128 bits.
pub const MAX_BOUND: i64 = 1 << 60;

/// `side ≥ least`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Lit {
    /// What is bounded.
    pub side: Side,
    /// Its lower bound.
    pub least: i64,
}

impl Var {
    /// The constant 0.
    pub const ZERO: Self = Self(0);

    /// The unknown itself, as a side.
    pub const fn plus(self) -> Side {
        Side(2 * self.0)
    }

    /// `self ≥ least`.
    pub const fn at_least(self, least: i64) -> Lit {
        Lit { side: self.plus(), least }
    }

    /// `self ≤ most`.
    pub fn at_most(self, most: i64) -> Lit {
        !self.at_least(most + 1)
    }
}

impl Side {
    /// The unknown.
    pub fn var(self) -> Var {
        Var(self.0 / 2)
    }

    /// 1 for the unknown itself, and -1 for its negative.
    pub fn sign(self) -> i64 {
        1 - 2 * i64::from(self.0 & 1)
    }
}

impl Neg for Side {
    type Output = Self;

    fn neg(self) -> Self {
        Self(self.0 ^ 1)
    }
}

impl Lit {
    /// Always holds.
    pub const TRUE: Self = Var::ZERO.at_least(0);
    /// Never holds.
    pub const FALSE: Self = Var::ZERO.at_least(1);

    /// The unknown that it bounds.
    pub fn var(self) -> Var {
        self.side.var()
    }
}

impl Not for Lit {
    type Output = Self;

    fn not(self) -> Self {
        Self { side: -self.side, least: 1 - self.least }
    }
}

/// Why a bound was tightened.
#[derive(Clone, Copy, Debug)]
pub enum Reason {
    Decision,
    Clause(u32),
    Inequality(u32),
    /// This unknown is positive, and the two exclude each other.
    Excluded(Var),
}

/// One tightening.
#[derive(Clone, Copy)]
pub struct Event {
    pub side: Side,
    pub before: i64,
    pub level: u32,
    pub reason: Reason,
    /// The event that had set `before`, unless that is the bound at the root.
    previous: u32,
}

/// The current bounds. Those of level 0, the root, are facts.
#[derive(Default)]
pub struct Trail {
    lower: Vec<i64>,
    root: Vec<i64>,
    latest: Vec<u32>,
    pub(crate) events: Vec<Event>,
    /// Where in `events` each level above the root starts.
    starts: Vec<usize>,
}

impl Trail {
    /// A new unknown without bounds.
    pub(crate) fn add(&mut self) -> Var {
        self.root.extend([UNBOUNDED; 2]);
        self.lower.extend([UNBOUNDED; 2]);
        self.latest.extend([0; 2]);
        Var(self.len() as u32 - 1)
    }

    /// Bounds an unknown that nothing mentions yet.
    pub(crate) fn declare(&mut self, lit: Lit) {
        (self.lower[lit.side], self.root[lit.side]) = (lit.least, lit.least);
    }

    /// The number of unknowns.
    pub(crate) fn len(&self) -> usize {
        self.lower.len() / 2
    }

    /// Forgets all but the first `count` unknowns. The search must be at the root.
    pub(crate) fn truncate(&mut self, count: usize) {
        self.events.clear();
        self.lower.truncate(2 * count);
        self.root.truncate(2 * count);
        self.latest.truncate(2 * count);
    }

    pub(crate) fn level(&self) -> u32 {
        self.starts.len() as u32
    }

    /// The present lower bound of `side`.
    pub fn lower(&self, side: Side) -> i64 {
        self.lower[side]
    }

    /// The proved lower bound of `side`.
    pub fn root(&self, side: Side) -> i64 {
        self.root[side]
    }

    /// The proved upper bound of `side`, if it has one.
    pub fn most(&self, side: Side) -> Option<i64> {
        self.root[-side].checked_neg()
    }

    /// Whether the present bounds imply `lit`.
    pub fn holds(&self, lit: Lit) -> bool {
        self.lower[lit.side] >= lit.least
    }

    /// Whether the proved bounds imply `lit`.
    pub fn is_fact(&self, lit: Lit) -> bool {
        self.root[lit.side] >= lit.least
    }

    /// The bounds of `var` for the simplex method.
    pub(crate) fn range(&self, var: Var) -> (f64, f64) {
        let float = |side| if self.lower[side] == UNBOUNDED { f64::NEG_INFINITY } else { self.lower[side] as f64 };
        (float(var.plus()), -float(-var.plus()))
    }

    /// Makes `lit` true. It must be neither true nor false.
    pub(crate) fn set(&mut self, lit: Lit, reason: Reason) {
        let Lit { side, least } = lit;
        let event = Event { side, before: self.lower[side], level: self.level(), reason, previous: self.latest[side] };
        (self.lower[side], self.latest[side]) = (least, self.events.len() as u32);
        self.events.push(event);
        if event.level == 0 {
            self.root[side] = least;
        }
    }

    pub(crate) fn open_level(&mut self) {
        self.starts.push(self.events.len());
    }

    /// Undoes every level above `level`.
    pub(crate) fn backtrack(&mut self, level: u32) {
        let Some(&start) = self.starts.get(level as usize) else { return };
        self.starts.truncate(level as usize);
        for event in self.events.drain(start..).rev() {
            (self.lower[event.side], self.latest[event.side]) = (event.before, event.previous);
        }
    }

    /// The event that made `lit` true, unless it is a fact.
    pub(crate) fn cause(&self, lit: Lit) -> Option<usize> {
        if self.is_fact(lit) {
            return None;
        }
        let mut index = self.latest[lit.side] as usize;
        while self.events[index].before >= lit.least {
            index = self.events[index].previous as usize;
        }
        Some(index)
    }

    /// The lower bound that `side` had just before event number `time`.
    pub(crate) fn lower_before(&self, side: Side, time: usize) -> i64 {
        let (mut bound, mut index) = (self.lower[side], self.latest[side] as usize);
        while bound > self.root[side] && index >= time {
            (bound, index) = (self.events[index].before, self.events[index].previous as usize);
        }
        bound
    }
}
