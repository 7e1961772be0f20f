//! Which cells make up each level of a diagram, and the values that they have been seen with.
//!
//! A level may hold several cells, such as the places of a unit. An edge carries a number from the level's dictionary of
//! local states, which grows as they appear. So no bound has to be known, and a unit that turns out to hold two tokens
//! is only a level with more values.

use foldhash::fast::RandomState;
use indexmap::IndexSet;
use spelunk_base::{Id, IdVec, define_id};
use spelunk_ir::semantics::State;

use crate::cells::{CellId, Cells};

define_id! {
    /// A level, counted from the bottom. The terminal lies at 0, which has no cells.
    pub(crate) Level
}
define_id! {
    /// A local state of one level.
    pub(crate) Value
}

pub(crate) const BOTTOM: Level = Level(0);

/// The cells of each level, from the bottom up.
pub(crate) type Order = Vec<Vec<CellId>>;

/// The cells of a level that are not zero, in ascending order, with their contents.
pub(crate) type LocalState = [(CellId, i64)];

pub(crate) struct Levels {
    of_cell: IdVec<CellId, Level>,
    cells: IdVec<Level, Vec<CellId>>,
    dictionaries: IdVec<Level, IndexSet<Box<LocalState>, RandomState>>,
    bytes: usize,
}

impl Levels {
    pub fn new(order: &Order, cells: &Cells) -> Self {
        let mut levels: IdVec<Level, _> = [Vec::new()].into_iter().chain(order.iter().cloned()).collect();
        levels.iter_mut().for_each(|own| own.sort_unstable());
        let mut of_cell = IdVec::from(vec![BOTTOM; cells.all.len()]);
        for (level, own) in levels.entries() {
            own.iter().for_each(|&cell| of_cell[cell] = level);
        }
        Self { of_cell, dictionaries: levels.iter().map(|_| IndexSet::default()).collect(), cells: levels, bytes: 0 }
    }

    pub fn top(&self) -> Level {
        Level::new(self.cells.len() - 1)
    }

    /// All that have cells, from the bottom up.
    pub fn all(&self) -> impl DoubleEndedIterator<Item = Level> + use<> {
        (1..=self.top().0).map(Level)
    }

    /// A constant lies at the [`BOTTOM`].
    pub fn of_cell(&self, cell: CellId) -> Level {
        self.of_cell[cell]
    }

    pub fn cells(&self, level: Level) -> &[CellId] {
        &self.cells[level]
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn local_state(&self, level: Level, value: Value) -> &LocalState {
        &self.dictionaries[level][value.index()]
    }

    pub fn intern(&mut self, level: Level, local: &LocalState) -> Value {
        let dictionary = &mut self.dictionaries[level];
        Value::new(dictionary.get_index_of(local).unwrap_or_else(|| {
            self.bytes += 64 + size_of_val(local);
            dictionary.insert_full(local.into()).0
        }))
    }

    /// The part of `state` that lies at `level`.
    pub fn project(&mut self, level: Level, state: &State) -> Value {
        let contents = self.cells[level].iter().map(|&cell| (cell, state.0[cell.index()]));
        self.intern(level, &Vec::from_iter(contents.filter(|&(_, content)| content != 0)))
    }
}

/// What `cell` holds in a local state of its level.
pub(crate) fn content(local: &LocalState, cell: CellId) -> i64 {
    local.binary_search_by_key(&cell, |&(own, _)| own).map_or(0, |position| local[position].1)
}
