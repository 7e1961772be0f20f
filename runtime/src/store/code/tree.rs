//! Tree compression, after Laarman, van de Pol and Weber (SPIN 2011).
//!
//! Each part of a state is folded level by level: every two words become the 32-bit id of that pair, and every four ids
//! one id, until one is left. Unlike in the paper, the root may have more than two parts, as long as their ids fit one key;
//! and only whole parts are compared with the parent's, since a [guess](super::dictionary) at the id of a pair costs little.
//!
//! A level is folded for a whole batch at once. Its ids stand in **columns**: those of its first pair in all states, then
//! those of its second, and so on.

use spelunk_platform::cpu;

use super::allotment::Allotment;
use super::dictionary::{Dictionary, Reader, RecordId};
use super::{Code, Coder};
use crate::memory::OutOfMemory;
use crate::store::buffers::{pick, room};
use crate::store::{Company, Full, Resources, Statistics};
use crate::{Crew, Cutoff, Shape};

/// So many ids make a record.
const BRANCHES: usize = 4;

pub(crate) struct Tree {
    words: usize,
    parts: Vec<Part>,
    /// For each word, a bit for each part that has some of it.
    owners: Vec<u64>,
    allotment: Allotment,
}

struct Part {
    /// The bits of a state that make each record of the first level. A part of one word has records of one.
    pairs: Vec<[Bits; 2]>,
    is_single: bool,
    /// From the level that reads the state up to the one with a single column.
    levels: Vec<Level>,
}

struct Level {
    columns: usize,
    dictionary: Dictionary,
}

/// Some bits of one word of a state.
#[derive(Clone, Copy)]
struct Bits {
    word: usize,
    mask: u64,
}

impl Tree {
    /// Two parts, cut where the model's commands connect them least. Their ids always fit one key.
    pub fn of_halves(shape: &Shape, resources: &Resources) -> Result<Self, OutOfMemory> {
        let end = 64 * shape.words();
        Self::new(shape.words(), &[0, shape.middle.clamp(1, end - 1), end], resources)
    }

    /// Parts of `part_words` words.
    pub fn of_parts(words: usize, part_words: usize, resources: &Resources) -> Result<Self, OutOfMemory> {
        let cuts = Vec::from_iter((0..words).step_by(part_words).chain([words]).map(|word| 64 * word));
        Self::new(words, &cuts, resources)
    }

    fn new(words: usize, cuts: &[usize], resources: &Resources) -> Result<Self, OutOfMemory> {
        let parts = cuts.windows(2).map(|cut| Part::new(cut[0], cut[1], resources)).collect::<Result<Vec<_>, _>>()?;
        let has = |part: usize, word: usize| cuts[part] < 64 * (word + 1) && 64 * word < cuts[part + 1];
        let owners =
            (0..words).map(|word| (0..parts.len()).map(|part| u64::from(has(part, word)) << part).sum()).collect();
        Ok(Self { words, owners, allotment: Allotment::new(parts.len()), parts })
    }

    /// Sets a bit in `changes` for each part in which one of `states` may differ from its parent among `decoded`.
    #[inline(always)]
    fn compare(&self, states: &[u64], decoded: &[u64], parents: &[u32], changes: &mut [u64]) {
        changes[parents.len()..].fill(u64::MAX);
        for ((changes, state), &parent) in changes.iter_mut().zip(states.chunks_exact(self.words)).zip(parents) {
            let words = state.iter().zip(&decoded[parent as usize * self.words..][..self.words]).zip(&self.owners);
            *changes = words.fold(0, |parts, ((own, old), &owners)| parts | if own == old { 0 } else { owners });
        }
    }

    fn counts(&self) -> Vec<u64> {
        let tops = self.parts.iter().filter_map(|part| part.levels.last());
        tops.map(|top| top.dictionary.set.id_bound() as u64).collect()
    }
}

impl Part {
    /// The bits of a state from `start` to before `end`.
    fn new(start: usize, end: usize, resources: &Resources) -> Result<Self, OutOfMemory> {
        let below = |bit: usize, word: usize| !u64::MAX.checked_shl(bit.saturating_sub(64 * word) as u32).unwrap_or(0);
        let bits = |word| Bits { word, mask: below(end, word) & !below(start, word) };
        let words = Vec::from_iter((start / 64..end.div_ceil(64)).map(bits));
        let pair = |pair: &[Bits]| [pair[0], pair.get(1).copied().unwrap_or(Bits { mask: 0, ..pair[0] })];
        let (pairs, is_single) = (Vec::from_iter(words.chunks(2).map(pair)), words.len() == 1);
        let sizes =
            std::iter::successors(Some(pairs.len()), |&columns| (columns > 1).then(|| columns.div_ceil(BRANCHES)));
        let level = |columns| Ok(Level { columns, dictionary: Dictionary::new(words.len().min(2), resources)? });
        Ok(Self { levels: sizes.map(level).collect::<Result<_, _>>()?, pairs, is_single })
    }
}

impl Code for Tree {
    fn coder(&self, company: Company) -> Box<dyn Coder + Send + '_> {
        let readers = self.parts.iter().map(|part| part.levels.iter().map(|level| level.dictionary.reader(company)));
        Box::new(TreeCoder { tree: self, readers: readers.map(Vec::from_iter).collect(), buffers: Buffers::default() })
    }

    fn fields(&self) -> Vec<Vec<u32>> {
        self.allotment.key_bits()
    }

    fn key_bits(&self) -> u32 {
        self.allotment.bits_for(self.counts().into_iter())
    }

    fn grow(&mut self, crew: Crew<'_>) -> Result<(), Cutoff> {
        self.parts.iter_mut().flat_map(|part| &mut part.levels).try_for_each(|level| level.dictionary.grow(crew))?;
        Ok(self.allotment.widen(self.counts().into_iter())?)
    }

    fn statistics(&self) -> Statistics {
        let levels = self.parts.iter().flat_map(|part| &part.levels).map(|level| level.dictionary.statistics());
        levels.fold(Statistics { structure: "tree", ..Statistics::default() }, |sum, level| sum.with(&level))
    }
}

struct TreeCoder<'a> {
    tree: &'a Tree,
    readers: Vec<Vec<Reader<'a>>>,
    buffers: Buffers,
}

#[derive(Default)]
struct Buffers {
    /// The columns of one level, and room for those of the next.
    ids: [Vec<RecordId>; 2],
    /// The states that were last decoded, and the rows of their keys.
    decoded: Vec<u64>,
    rows: Vec<u64>,
    parents: Vec<u32>,
    /// For each state the parts that are not its parent's, and for one part the positions of such states.
    changes: Vec<u64>,
    changed: Vec<u32>,
}

impl Coder for TreeCoder<'_> {
    fn decode(&mut self, keys: &[u64], states: &mut [u64]) {
        let (Tree { words, parts, allotment, .. }, count) = (self.tree, keys.len());
        let Buffers { ids: [ids, next], decoded, rows, .. } = &mut self.buffers;
        let rows = room(rows, count);
        rows.iter_mut().zip(keys).for_each(|(row, &key)| *row = allotment.row(key));
        states.fill(0);
        for (part, field) in parts.iter().zip(allotment.fields()).filter(|_| count > 0) {
            room(ids, count).iter_mut().zip(&*rows).for_each(|(id, &row)| *id = field.read(row) as RecordId);
            for level in part.levels[1..].iter().rev() {
                level.unfold(&ids[..level.columns * count], count, room(next, BRANCHES * level.columns * count));
                std::mem::swap(ids, next);
            }
            part.unfold(ids, *words, states);
        }
        room(decoded, states.len()).copy_from_slice(states);
    }

    fn encode(&mut self, states: &[u64], list: &mut dyn FnMut(&mut Vec<u32>), keys: &mut Vec<u64>) -> Result<(), Full> {
        let Tree { words, parts, allotment, .. } = self.tree;
        let Buffers { ids: [ids, next], decoded, rows, parents, changes, changed } = &mut self.buffers;
        parents.clear();
        list(parents);
        keys.clear();
        keys.extend(parents.iter().map(|&parent| rows[parent as usize]));
        keys.resize(states.len() / words, 0);
        let changes = room(changes, keys.len());
        cpu::accelerated(
            #[inline(always)]
            || self.tree.compare(states, decoded, parents, changes),
        );
        for (nth, ((part, readers), &field)) in parts.iter().zip(&mut self.readers).zip(allotment.fields()).enumerate()
        {
            let changed =
                pick(room(changed, changes.len()), changes.len(), |position| changes[position] >> nth & 1 == 1);
            if changed.is_empty() {
                continue;
            }
            part.fold((states, *words), changed, &mut readers[0], padded(ids, part.pairs.len(), changed.len()))?;
            for (level, reader) in part.levels.iter().zip(readers).skip(1) {
                level.fold(ids, changed.len(), reader, padded(next, level.columns, changed.len()))?;
                std::mem::swap(ids, next);
            }
            if !cpu::accelerated(
                #[inline(always)]
                || field.write(keys, changed, ids),
            ) {
                return Err(Full);
            }
        }
        keys.iter_mut().for_each(|key| *key = allotment.key(*key));
        Ok(())
    }
}

/// Room for `columns` columns, after which come as many of zeros as the next level needs.
fn padded(ids: &mut Vec<RecordId>, columns: usize, count: usize) -> &mut [RecordId] {
    let all = if columns == 1 { 1 } else { columns.next_multiple_of(BRANCHES) };
    let (own, padding) = room(ids, all * count).split_at_mut(columns * count);
    padding.fill(0);
    own
}

impl Part {
    #[inline(never)]
    fn fold(
        &self,
        (states, words): (&[u64], usize),
        chosen: &[u32],
        reader: &mut Reader<'_>,
        ids: &mut [RecordId],
    ) -> Result<(), Full> {
        let read = |position: u32, Bits { word, mask }| states[position as usize * words + word] & mask;
        for (column, &[low, high]) in self.pairs.iter().enumerate() {
            let first = column * chosen.len();
            if self.is_single {
                reader.guess(chosen.iter().map(|&position| [read(position, low)]), ids, first);
            } else {
                reader.guess(chosen.iter().map(|&position| [read(position, low), read(position, high)]), ids, first);
            }
        }
        reader.settle(ids)
    }

    /// Adds its bits to `states`.
    fn unfold(&self, ids: &[RecordId], words: usize, states: &mut [u64]) {
        let set = &self.levels[0].dictionary.set;
        for (&[low, high], ids) in self.pairs.iter().zip(ids.chunks_exact(states.len() / words)) {
            for (state, &id) in states.chunks_exact_mut(words).zip(ids) {
                let mut record = [0; 2];
                match self.is_single {
                    true => set.get(id, &mut record[..1]),
                    false => set.get(id, &mut record),
                }
                state[low.word] |= record[0];
                state[high.word] |= record[1];
            }
        }
    }
}

impl Level {
    #[inline(never)]
    fn fold(
        &self,
        below: &[RecordId],
        count: usize,
        reader: &mut Reader<'_>,
        ids: &mut [RecordId],
    ) -> Result<(), Full> {
        for (column, below) in below.chunks_exact(BRANCHES * count).take(self.columns).enumerate() {
            let columns: [_; BRANCHES] = std::array::from_fn(|branch| &below[branch * count..][..count]);
            let word =
                |first: usize, nth: usize| u64::from(columns[first][nth]) | u64::from(columns[first + 1][nth]) << 32;
            reader.guess((0..count).map(|nth| [word(0, nth), word(2, nth)]), ids, column * count);
        }
        reader.settle(ids)
    }

    fn unfold(&self, ids: &[RecordId], count: usize, below: &mut [RecordId]) {
        for (ids, below) in ids.chunks_exact(count).zip(below.chunks_exact_mut(BRANCHES * count)) {
            for (nth, &id) in ids.iter().enumerate() {
                let mut record = [0; 2];
                self.dictionary.set.get(id, &mut record);
                (0..BRANCHES).for_each(|branch| {
                    below[branch * count + nth] = (record[branch / 2] >> (branch % 2 * 32)) as RecordId
                });
            }
        }
    }
}
