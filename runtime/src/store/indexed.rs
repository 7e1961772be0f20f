//! A set that gives its members stable ids: records in an arena, and a [`Table`] of their hashes and ids.

use std::convert::Infallible;
use std::ops::Range;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use crossbeam_utils::CachePadded;
use spelunk_platform::cpu::{self, atomic::AtomicU64};

use super::table::Table;
use super::{Full, Resources, Statistics};
use crate::memory::{OutOfMemory, Region};
use crate::{Crew, Cutoff, Phase, Stopwatch};

/// The id of a member of an [`IndexedSet`]. Ids are nearly dense, so they can index side arrays.
pub type StateId = u32;

/// A thread takes ids in blocks of about this many words, to keep away from the others' cache lines.
const BLOCK_WORDS: usize = if cfg!(loom) { 4 } else { 128 };
/// The size of a new arena. Loom makes each of its words anew for each schedule.
const FIRST_WORDS: usize = if cfg!(loom) { 16 } else { 16 << 10 };

/// A well-mixed hash of a record, by folded multiplication as in wyhash.
#[inline(always)]
pub(super) fn hash(record: &[u64]) -> u64 {
    const KEYS: [u64; 3] = [0x243f_6a88_85a3_08d3, 0x9e37_79b9_7f4a_7c15, 0xb7e1_5162_8aed_2a6b];
    let fold = |left: u64, right: u64| {
        let product = u128::from(left) * u128::from(right);
        product as u64 ^ (product >> 64) as u64
    };
    let (pairs, rest) = record.as_chunks();
    let pairs = pairs.iter().fold(0, |hash, &[low, high]| fold(low ^ KEYS[0], high ^ KEYS[1] ^ hash));
    let all = rest.iter().fold(pairs, |hash, last| fold(last ^ KEYS[0], KEYS[1] ^ hash));
    fold(all, KEYS[2])
}

/// A set of records of equal length, each with an id that never changes. It holds up to 2^32 of them.
#[derive(Debug)]
pub struct IndexedSet {
    words: usize,
    arena: Region,
    capacity: usize,
    /// The ids that threads have asked for, which may be more than there are.
    claimed: CachePadded<AtomicU64>,
    table: Table,
    lookahead: usize,
}

impl IndexedSet {
    /// An empty set of records of `words` words.
    pub fn new(words: usize, resources: &Resources) -> Result<Self, OutOfMemory> {
        let capacity = (FIRST_WORDS / words).max(16);
        Ok(Self {
            words,
            arena: resources.region(capacity * words)?,
            capacity,
            claimed: CachePadded::default(),
            table: Table::new(64, resources)?,
            lookahead: resources.lookahead(),
        })
    }

    /// An empty set that is small beside what else is kept of its members, and so spends spare memory on speed.
    pub(crate) fn roomy(words: usize, resources: &Resources) -> Result<Self, OutOfMemory> {
        // Probes that seldom leave their home line are quicker, so their lines must be asked for earlier.
        let mut set = Self { lookahead: 2 * resources.lookahead(), ..Self::new(words, resources)? };
        set.table.stay_roomy(resources.budget.limit() / 32);
        Ok(set)
    }

    /// Until the next growth, all ids are below this.
    pub fn capacity(&self) -> usize {
        self.capacity
    }

    /// One thread's way in.
    pub fn access(&self) -> IndexedAccess<'_> {
        IndexedAccess { set: self, block: 0..0, hashes: Vec::new(), missing: Vec::new() }
    }

    /// Makes room, if an insertion found it [`Full`].
    pub fn grow(&mut self, crew: Crew<'_>) -> Result<(), Cutoff> {
        if self.claimed.load(Relaxed) > self.capacity as u64 {
            self.claimed.store(self.capacity as u64, Relaxed);
            // Lengthening moves nothing, so steps can be small, and smaller still when memory is short.
            let step = if self.arena.bytes() < 1 << 20 { self.capacity } else { self.capacity / 8 };
            let larger = [step, step / 8].map(|step| (self.capacity + step + 1).min(StateId::MAX as usize));
            let fits = |&capacity: &usize| capacity > self.capacity && self.arena.grow(capacity * self.words).is_ok();
            let granted = larger.into_iter().find(fits).ok_or(Cutoff::Memory)?;
            self.capacity = (self.arena.bytes() / 8 / self.words).clamp(granted, StateId::MAX as usize);
            self.arena.grow(self.capacity * self.words)?;
        }
        self.table.grow(64, crew)
    }

    /// Copies the record of `id`.
    #[inline(always)]
    pub fn get(&self, id: StateId, record: &mut [u64]) {
        let stored = &self.arena.shared()[id as usize * record.len()..][..record.len()];
        record.iter_mut().zip(stored).for_each(|(word, stored)| *word = stored.load(Relaxed));
    }

    /// Copies the records of `ids`, one after the other.
    #[inline(always)]
    pub fn get_all(&self, ids: impl Iterator<Item = StateId>, records: &mut [u64]) {
        match self.words {
            1 => ids.zip(records.as_chunks_mut::<1>().0).for_each(|(id, record)| self.get(id, record)),
            2 => ids.zip(records.as_chunks_mut::<2>().0).for_each(|(id, record)| self.get(id, record)),
            words => ids.zip(records.chunks_exact_mut(words)).for_each(|(id, record)| self.get(id, record)),
        }
    }

    /// Appends the ids of part number `part`, unless there is no such part.
    pub(super) fn ids(&self, part: usize, ids: &mut Vec<u64>) -> bool {
        let (start, exists) = (ids.len(), part < self.table.segments());
        if exists {
            self.table.keys(part, ids);
            ids[start..].iter_mut().for_each(|key| *key >>= 32);
        }
        exists
    }

    /// Gives up the table, and keeps the records by id.
    pub(crate) fn into_records(self) -> Region {
        self.arena
    }

    /// What it holds and what that costs.
    pub fn statistics(&self) -> Statistics {
        let used_bytes = self.table.len() as usize * 8 * self.words;
        let arena = Statistics { allocated_bytes: self.arena.bytes(), used_bytes, ..Statistics::default() };
        Statistics { structure: "arena and index", ..self.table.statistics().with(&arena) }
    }
}

/// One thread's way into an [`IndexedSet`].
#[derive(Debug)]
pub struct IndexedAccess<'a> {
    set: &'a IndexedSet,
    /// Ids that are this thread's to give away.
    block: Range<StateId>,
    hashes: Vec<u32>,
    missing: Vec<u32>,
}

impl IndexedAccess<'_> {
    /// Sets `ids` to the ids of `records`, adding those that are missing, and appends the positions of those to `fresh`.
    /// After [`Full`], only the ids of the fresh records are right.
    pub fn intern(
        &mut self,
        records: &[u64],
        ids: &mut Vec<StateId>,
        fresh: &mut Vec<u32>,
        clock: &mut Stopwatch,
    ) -> Result<(), Full> {
        if self.set.table.is_full() {
            return Err(Full);
        }
        cpu::accelerated(
            #[inline(always)]
            || match self.set.words {
                1 => self.intern_with(1, records, ids, fresh, clock),
                2 => self.intern_with(2, records, ids, fresh, clock),
                3 => self.intern_with(3, records, ids, fresh, clock),
                4 => self.intern_with(4, records, ids, fresh, clock),
                5 => self.intern_with(5, records, ids, fresh, clock),
                6 => self.intern_with(6, records, ids, fresh, clock),
                words => self.intern_with(words, records, ids, fresh, clock),
            },
        )
    }

    /// Gives back the ids that it has not used, unless later ones are taken. So one thread alone leaves no gaps.
    pub fn leave(self) {
        let is_last = |claimed: u64| claimed.min(self.set.capacity as u64) == u64::from(self.block.end);
        let shortened = |claimed| (!self.block.is_empty() && is_last(claimed)).then_some(self.block.start.into());
        // A record that was written in vain under the first of these ids must not land on top of its next owner's.
        let _ = self.set.claimed.fetch_update(Release, Relaxed, shortened);
    }

    /// Takes `words` as an argument so that each call above is compiled for its own width.
    #[inline(always)]
    fn intern_with(
        &mut self,
        words: usize,
        records: &[u64],
        ids: &mut Vec<StateId>,
        fresh: &mut Vec<u32>,
        clock: &mut Stopwatch,
    ) -> Result<(), Full> {
        let count = records.len() / words;
        self.hashes.resize(count, 0);
        for (hashed, record) in self.hashes.iter_mut().zip(records.chunks_exact(words)) {
            *hashed = hash(record) as u32;
        }
        clock.lap(Phase::Hashing);
        ids.resize(count, 0);
        self.guess_ids(words, ids);
        self.check_guesses(words, records, ids);
        self.add_missing(words, records, ids, fresh)
    }

    /// Finds the id that each record probably has, or `StateId::MAX`, and asks for that id's record.
    #[inline(always)]
    fn guess_ids(&self, words: usize, ids: &mut [StateId]) {
        let (mut lines, arena, ahead) = (self.set.table.lines::<false>(), self.set.arena.shared(), self.set.lookahead);
        let Ok(()) = lines.pipeline::<_, Infallible>(
            &self.hashes,
            ahead,
            #[inline(always)]
            |lines, position, hash| {
                let (found, likely) = lines.likely_id(hash);
                ids[position] = std::hint::select_unpredictable(found, likely, StateId::MAX);
                cpu::prefetch(arena, std::hint::select_unpredictable(found & (ahead > 0), likely as usize * words, 0));
                Ok(())
            },
        );
    }

    /// Lists the records whose guess is wrong, without a branch on that.
    #[inline(always)]
    fn check_guesses(&mut self, words: usize, records: &[u64], ids: &[StateId]) {
        let (arena, mut missing) = (self.set.arena.shared(), 0);
        self.missing.resize(ids.len(), 0);
        for (position, (record, &id)) in records.chunks_exact(words).zip(ids).enumerate() {
            let found = id != StateId::MAX;
            let same = holds(arena, std::hint::select_unpredictable(found, id, 0), record);
            self.missing[missing] = position as u32;
            missing += usize::from(!(found & same));
        }
        self.missing.truncate(missing);
    }

    #[inline(always)]
    fn add_missing(
        &mut self,
        words: usize,
        records: &[u64],
        ids: &mut [StateId],
        fresh: &mut Vec<u32>,
    ) -> Result<(), Full> {
        let (set, block, before) = (self.set, &mut self.block, fresh.len());
        let (mut lines, arena) = (set.table.lines::<false>(), set.arena.shared());
        let mut outcome = Ok(());
        for &position in &self.missing {
            let record = &records[position as usize * words..][..words];
            let create = || {
                if block.start == block.end {
                    *block = claim_block(set)?;
                }
                let stored = &arena[block.start as usize * words..][..words];
                stored.iter().zip(record).for_each(|(stored, &word)| stored.store(word, Relaxed));
                Ok(block.start)
            };
            let Ok((id, is_new)) =
                lines.find_or_add(self.hashes[position as usize], |id| holds(arena, id, record), create)
            else {
                outcome = Err(Full);
                break;
            };
            ids[position as usize] = id;
            if is_new {
                block.start += 1;
                fresh.push(position);
            }
        }
        lines.finish(fresh.len() - before, ids.len());
        outcome
    }
}

#[inline(always)]
fn holds(arena: &[AtomicU64], id: StateId, record: &[u64]) -> bool {
    let stored = &arena[id as usize * record.len()..][..record.len()];
    stored.iter().zip(record).fold(0, |difference, (stored, word)| difference | (stored.load(Relaxed) ^ word)) == 0
}

#[cold]
fn claim_block(set: &IndexedSet) -> Result<Range<StateId>, Full> {
    let length = BLOCK_WORDS.div_ceil(set.words) as u64;
    // Pairs with `leave`, since the ids may have been given back.
    let start = set.claimed.fetch_add(length, Acquire);
    let end = (start + length).min(set.capacity as u64);
    if start < end { Ok(start as StateId..end as StateId) } else { Err(Full) }
}
