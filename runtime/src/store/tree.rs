//! The `compact` store: tree compression, after Laarman, van de Pol and Weber (SPIN 2011).
//!
//! A state is cut in two where the model's commands connect it least. Each half is folded level by level: every two
//! words become the 32-bit id of that pair, until one id is left. Halves recur in many states, so nearly all the
//! memory goes to the roots, the pairs of the two last ids. Unlike the paper's, roots have no ids and live in a
//! [`WordSet`], where most take four bytes; and a level is folded for a whole batch at once, with prefetching.
//! As in the paper, only the pairs that differ from the parent's are looked up.

use spelunk_platform::cpu;

use super::word_set::WordSet;
use super::{Access, Fresh, Full, IndexedAccess, IndexedSet, Resources, StateId, Statistics, Store};
use crate::batch::Edge;
use crate::memory::OutOfMemory;
use crate::{Crew, Cutoff, Phase, Shape, Stopwatch};

/// States of up to this many bits take four bytes in a large [`WordSet`] as they are.
pub(super) const UNCOMPRESSED_BITS: usize = 45;

pub(super) struct Tree {
    words: usize,
    halves: [Half; 2],
    roots: WordSet,
}

/// Some consecutive words of a state. The word with the cut belongs to both halves, each with its own bits.
struct Half {
    start: usize,
    /// The bits of each of its words.
    masks: Vec<u64>,
    levels: Vec<Level>,
}

/// Turns rows of `records` records into rows of as many ids.
struct Level {
    records: usize,
    record_words: usize,
    set: IndexedSet,
}

impl Level {
    /// Words in a row, with padding.
    fn width(&self) -> usize {
        self.records * self.record_words
    }
}

impl Half {
    fn new(start: usize, masks: Vec<u64>, resources: &Resources) -> Result<Self, OutOfMemory> {
        let (mut levels, mut words) = (Vec::new(), masks.len());
        loop {
            let (records, record_words) = (words.div_ceil(2), words.min(2));
            levels.push(Level { records, record_words, set: IndexedSet::new(record_words, resources)? });
            if records == 1 {
                return Ok(Self { start, masks, levels });
            }
            words = records.div_ceil(2);
        }
    }

    /// Ids in the rows that level number `level` produces, with the padding that the next level needs.
    fn id_width(&self, level: usize) -> usize {
        self.levels.get(level + 1).map_or(1, |next| 2 * next.width())
    }
}

impl Tree {
    pub fn new(shape: &Shape, resources: &Resources) -> Result<Self, OutOfMemory> {
        let words = shape.words();
        let middle = shape.middle.clamp(1, 64 * words - 1);
        let below = |word: usize| !u64::MAX.checked_shl(middle.saturating_sub(64 * word) as u32).unwrap_or(0);
        let left = Half::new(0, (0..middle.div_ceil(64)).map(below).collect(), resources)?;
        let right = Half::new(middle / 64, (middle / 64..words).map(|word| !below(word)).collect(), resources)?;
        Ok(Self { words, halves: [left, right], roots: WordSet::new(32, None, resources)? })
    }

    fn sets(&self) -> impl Iterator<Item = &IndexedSet> {
        self.halves.iter().flat_map(|half| &half.levels).map(|level| &level.set)
    }
}

/// Pairs two ids so that the result has twice the bits of the larger, and at least 32.
#[inline(always)]
fn root_key(left: StateId, right: StateId) -> u64 {
    let mut high = u64::from(left >> 16) | u64::from(right >> 16) << 32;
    high = (high | high << 8) & 0x00ff_00ff_00ff_00ff;
    high = (high | high << 4) & 0x0f0f_0f0f_0f0f_0f0f;
    high = (high | high << 2) & 0x3333_3333_3333_3333;
    high = (high | high << 1) & 0x5555_5555_5555_5555;
    (high | high >> 31) << 32 | u64::from(left & 0xffff | right << 16)
}

impl Store for Tree {
    fn handle_words(&self) -> usize {
        1
    }

    fn access(&self) -> Box<dyn Access + '_> {
        let halves = self.halves.each_ref().map(HalfAccess::new);
        Box::new(TreeAccess { tree: self, halves, keys: Vec::new(), hashes: Vec::new() })
    }

    fn grow(&mut self, crew: Crew<'_>) -> Result<(), Cutoff> {
        self.halves.iter_mut().flat_map(|half| &mut half.levels).try_for_each(|level| level.set.grow(crew))?;
        let tops = self.halves.iter().filter_map(|half| half.levels.last());
        let id_bits = tops.map(|top| top.set.capacity().next_power_of_two().ilog2()).max();
        self.roots.grow(id_bits.map(|bits| 2 * bits), crew)
    }

    fn statistics(&self) -> Statistics {
        let roots = Statistics { name: "compact", structure: "tree", ..self.roots.statistics() };
        self.sets().fold(roots, |sum, set| sum.with(&set.statistics()))
    }
}

struct TreeAccess<'a> {
    tree: &'a Tree,
    halves: [HalfAccess<'a>; 2],
    keys: Vec<u64>,
    hashes: Vec<u64>,
}

impl Access for TreeAccess<'_> {
    fn fetch(&mut self, handles: &[u64], states: &mut [u64]) {
        cpu::accelerated(
            #[inline(always)]
            || {
                states.fill(0);
                self.halves[0].unfold(handles.iter().map(|&handle| handle as StateId), states, self.tree.words);
                self.halves[1].unfold(handles.iter().map(|&handle| (handle >> 32) as StateId), states, self.tree.words);
            },
        );
    }

    fn insert(&mut self, states: &[u64], edges: &[Edge], fresh: &mut Fresh, clock: &mut Stopwatch) -> Result<(), Full> {
        let count = states.len() / self.tree.words;
        cpu::accelerated(
            #[inline(always)]
            || {
                for half in &mut self.halves {
                    half.fold(states, self.tree.words, edges)?;
                }
                self.keys.resize(count, 0);
                let [left, right] = self.halves.each_ref().map(|half| half.children.top(count));
                for ((key, &left), &right) in self.keys.iter_mut().zip(left).zip(right) {
                    *key = root_key(left, right);
                }
                Ok(())
            },
        )?;
        let outcome = self.tree.roots.insert(&self.keys, &mut self.hashes, &mut fresh.positions, clock);
        clock.lap(Phase::Probing);
        let [left, right] = self.halves.each_ref().map(|half| half.children.top(count));
        let handle = |&position: &u32| u64::from(left[position as usize]) | u64::from(right[position as usize]) << 32;
        fresh.handles.extend(fresh.positions[fresh.handles.len()..].iter().map(handle));
        outcome
    }
}

/// A batch of halves at every level: first their words, then the ids that each level makes of them, two to a word.
struct Rows(Vec<Vec<u64>>);

impl Rows {
    fn resize(&mut self, half: &Half, count: usize) {
        // Padding is never written, so it stays zero.
        self.0[0].resize(count * half.levels[0].width(), 0);
        for (level, ids) in self.0[1..].iter_mut().enumerate() {
            ids.resize((count * half.id_width(level)).div_ceil(2), 0);
        }
    }

    /// The records that a level reads, and the ids that it makes of them.
    #[inline(always)]
    fn at(&mut self, level: usize) -> (&mut [u64], &mut [StateId]) {
        let (lower, upper) = self.0.split_at_mut(level + 1);
        (&mut lower[level], bytemuck::cast_slice_mut(&mut upper[0]))
    }

    #[inline(always)]
    fn top(&self, count: usize) -> &[StateId] {
        &bytemuck::cast_slice(&self.0[self.0.len() - 1])[..count]
    }
}

struct HalfAccess<'a> {
    half: &'a Half,
    sets: Vec<IndexedAccess<'a>>,
    parents: Rows,
    children: Rows,
    changed: Changed,
    ids: Vec<StateId>,
    fresh: Vec<u32>,
}

/// The records of one level that differ from their parents'.
#[derive(Default)]
struct Changed {
    records: Vec<u64>,
    /// Where their ids belong.
    places: Vec<u32>,
}

impl<'a> HalfAccess<'a> {
    fn new(half: &'a Half) -> Self {
        let rows = || Rows(vec![Vec::new(); half.levels.len() + 1]);
        let sets = half.levels.iter().map(|level| level.set.access()).collect();
        Self {
            half,
            sets,
            parents: rows(),
            children: rows(),
            changed: Changed::default(),
            ids: Vec::new(),
            fresh: Vec::new(),
        }
    }

    /// Rebuilds the halves with these last ids, and adds their bits to `states`.
    #[inline(always)]
    fn unfold(&mut self, tops: impl ExactSizeIterator<Item = StateId>, states: &mut [u64], words: usize) {
        let half = self.half;
        self.parents.resize(half, tops.len());
        self.parents.at(half.levels.len() - 1).1.iter_mut().zip(tops).for_each(|(id, top)| *id = top);
        for (index, level) in half.levels.iter().enumerate().rev() {
            let (records, ids) = self.parents.at(index);
            if level.records == half.id_width(index) {
                level.set.get_all(ids.iter().copied(), records);
                continue;
            }
            for (row, ids) in records.chunks_exact_mut(level.width()).zip(ids.chunks_exact(half.id_width(index))) {
                level.set.get_all(ids.iter().copied(), row);
            }
        }
        let rows = self.parents.0[0].chunks_exact(half.levels[0].width());
        for (state, row) in states.chunks_exact_mut(words).zip(rows) {
            match half.masks.len() {
                1 => state[half.start] |= row[0],
                length => state[half.start..][..length].iter_mut().zip(row).for_each(|(word, part)| *word |= part),
            }
        }
    }

    /// Finds the last id of this half of each state.
    #[inline(always)]
    fn fold(&mut self, states: &[u64], words: usize, edges: &[Edge]) -> Result<(), Full> {
        let half = self.half;
        self.children.resize(half, states.len() / words);
        let rows = self.children.0[0].chunks_exact_mut(half.levels[0].width());
        for (state, row) in states.chunks_exact(words).zip(rows) {
            let state = &state[half.start..];
            match *half.masks {
                [mask] => row[0] = state[0] & mask,
                [low, high] => [row[0], row[1]] = [state[0] & low, state[1] & high],
                _ => row.iter_mut().zip(state).zip(&half.masks).for_each(|((part, word), mask)| *part = word & mask),
            }
        }
        for (index, level) in half.levels.iter().enumerate() {
            let (children, parents) = (self.children.at(index), self.parents.at(index));
            let (records, ids) = (&*children.0, children.1);
            let sizes = (level.records, half.id_width(index));
            match (level.record_words, sizes) {
                (1, _) => self.changed.collect::<1>((1, 1), (records, &mut *ids), (parents.0, parents.1), edges),
                (_, (1, _)) => self.changed.collect::<2>((1, 1), (records, &mut *ids), (parents.0, parents.1), edges),
                _ => self.changed.collect::<2>(sizes, (records, &mut *ids), (parents.0, parents.1), edges),
            }
            self.fresh.clear();
            self.sets[index].intern(
                &self.changed.records,
                &mut self.ids,
                &mut self.fresh,
                &mut Stopwatch::default(),
            )?;
            self.changed.places.iter().zip(&self.ids).for_each(|(&place, &id)| ids[place as usize] = id);
        }
        Ok(())
    }
}

impl Changed {
    /// Gives each child its parent's ids, and lists the records for which that is wrong.
    #[inline(always)]
    fn collect<const WORDS: usize>(
        &mut self,
        (row_records, row_ids): (usize, usize),
        (records, ids): (&[u64], &mut [StateId]),
        (parent_records, parent_ids): (&[u64], &[StateId]),
        edges: &[Edge],
    ) {
        if edges.is_empty() {
            let places = |row| (row * row_ids..row * row_ids + row_records).map(|place| place as u32);
            self.records.clear();
            self.records.extend_from_slice(records);
            self.places.clear();
            self.places.extend((0..records.len() / WORDS / row_records).flat_map(places));
            return;
        }
        let (records, parent_records) = (records.as_chunks::<WORDS>().0, parent_records.as_chunks::<WORDS>().0);
        self.places.resize(edges.len() + row_records, 0);
        self.records.resize(WORDS * self.places.len(), 0);
        let mut count = 0;
        for (row, (edge, records)) in edges.iter().zip(records.chunks_exact(row_records)).enumerate() {
            if count + row_records > self.places.len() {
                self.places.resize(count + row_records + edges.len() - row, 0);
                self.records.resize(WORDS * self.places.len(), 0);
            }
            let parent = edge.parent as usize;
            ids[row * row_ids..][..row_records].copy_from_slice(&parent_ids[parent * row_ids..][..row_records]);
            for (column, (record, old)) in records.iter().zip(&parent_records[parent * row_records..]).enumerate() {
                self.records.as_chunks_mut().0[count] = *record;
                self.places[count] = (row * row_ids + column) as u32;
                count += usize::from(record.iter().zip(old).fold(0, |sum, (new, old)| sum | (new ^ old)) != 0);
            }
        }
        self.places.truncate(count);
        self.records.truncate(WORDS * count);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn root_keys_keep_every_bit_of_both_ids_and_stay_short() {
        let keys: Vec<u64> = (0..32).flat_map(|bit| [root_key(1 << bit, 0), root_key(0, 1 << bit)]).collect();
        assert!(keys.iter().all(|key| key.is_power_of_two()));
        assert_eq!(keys.iter().fold(0, |all, key| all | key), u64::MAX);
        assert_eq!(root_key((1 << 20) - 1, (1 << 20) - 1), (1 << 40) - 1);
    }
}
