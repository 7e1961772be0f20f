//! The colours that are known to reach one place, indexed for joins.

use foldhash::{HashMap, HashSet};

use crate::coloured::{Colour, Domain, Value};

#[derive(Default)]
pub(super) struct Table {
    members: HashSet<Colour>,
    rows: Vec<Colour>,
    /// The rows that have a value in a column. A table of one column needs none.
    index: HashMap<(u32, Value), Vec<Colour>>,
}

impl Table {
    /// Adds a colour that is not yet there.
    pub fn insert(&mut self, domain: &Domain, colour: Colour) {
        self.members.insert(colour);
        self.rows.push(colour);
        if domain.sorts.len() > 1 {
            for key in (0..).zip(domain.values(colour)) {
                self.index.entry(key).or_default().push(colour);
            }
        }
    }

    pub fn contains(&self, colour: Colour) -> bool {
        self.members.contains(&colour)
    }

    /// A list that holds each row which agrees with `known`, a pattern with at least one gap, and few others.
    pub fn candidates(&self, known: impl Iterator<Item = Option<Value>>) -> &[Colour] {
        let keys = (0..).zip(known).filter_map(|(column, value)| Some((column, value?)));
        let lists = keys.map(|key| self.index.get(&key).map_or(&[][..], Vec::as_slice));
        lists.min_by_key(|rows| rows.len()).unwrap_or(&self.rows)
    }

    pub fn into_sorted(mut self) -> Vec<Colour> {
        self.rows.sort_unstable();
        self.rows
    }
}
