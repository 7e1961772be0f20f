//! A set that gives its members stable ids: records in an arena, and a [`Table`] of their hashes and ids.

use std::hint::select_unpredictable;
use std::marker::PhantomData;
use std::ops::Range;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use crossbeam_utils::CachePadded;
use spelunk_platform::cpu::{self, atomic::AtomicU64};

use super::buffers::{pick, room};
use super::hashes::{hash, mix};
use super::table::{Payload, Spot, Table, Tally};
use super::{Company, Full, Resources, Statistics};
use crate::memory::{Budget, OutOfMemory, Region};
use crate::{Crew, Cutoff, Phase, Stopwatch};

/// The id of a state in a graph. Ids are nearly dense, so they can index side arrays. Most of a graph is ids, so they take 64 bits
/// only with the feature `wide-ids`.
#[cfg(not(feature = "wide-ids"))]
pub type StateId = u32;
/// The id of a state in a graph. Ids are nearly dense, so they can index side arrays.
#[cfg(feature = "wide-ids")]
pub type StateId = u64;

/// A type of ids.
pub trait Id: Copy + Eq + Into<u64> {
    /// No member has this one, nor a greater.
    const NONE: Self;

    /// The low bits of `id`.
    fn of(id: u64) -> Self;
}

impl Id for u32 {
    const NONE: Self = Self::MAX;

    fn of(id: u64) -> Self {
        id as Self
    }
}

impl Id for u64 {
    const NONE: Self = Self::MAX;

    fn of(id: u64) -> Self {
        id
    }
}

/// A thread takes ids in blocks of about this many words, to keep away from the others' cache lines.
const BLOCK_WORDS: usize = if cfg!(loom) { 4 } else { 128 };
/// The size of a new arena. Loom makes each of its words anew for each schedule.
const FIRST_WORDS: usize = if cfg!(loom) { 16 } else { 16 << 10 };
const KEY_BITS: u32 = 48;
/// Set in the key of a record that other records may share. Any other key stands for one record, of one word.
const AMBIGUOUS: u64 = 1 << (KEY_BITS - 1);

#[inline(always)]
fn key(record: &[u64]) -> u64 {
    match *record {
        [word] => (mix(word) % AMBIGUOUS) | if word < AMBIGUOUS { 0 } else { AMBIGUOUS },
        _ => (hash(record) % AMBIGUOUS) | AMBIGUOUS,
    }
}

/// A set of records of equal length, each with an id that never changes.
#[derive(Debug)]
pub struct IndexedSet<I = StateId> {
    words: usize,
    arena: Region,
    capacity: usize,
    /// The ids that threads have asked for, which may be more than there are.
    claimed: CachePadded<AtomicU64>,
    block_length: u64,
    table: Table,
    /// While the table is smaller than this, it doubles at a light load.
    roomy_bytes: usize,
    lookahead: usize,
    budget: Budget,
    ids: PhantomData<I>,
}

impl<I: Id> IndexedSet<I> {
    /// An empty set of records of `words` words.
    pub fn new(words: usize, resources: &Resources) -> Result<Self, OutOfMemory> {
        let capacity = (FIRST_WORDS / words).max(16);
        Ok(Self {
            words,
            arena: resources.region(capacity * words)?,
            capacity,
            claimed: CachePadded::default(),
            block_length: BLOCK_WORDS.div_ceil(words) as u64,
            table: Table::new(KEY_BITS, Payload::Id, 0, resources)?,
            roomy_bytes: 1 << 20,
            lookahead: resources.lookahead(),
            budget: resources.budget.clone(),
            ids: PhantomData,
        })
    }

    /// An empty set that is small beside what else is kept of its members, and so spends spare memory on speed.
    pub(crate) fn roomy(words: usize, resources: &Resources) -> Result<Self, OutOfMemory> {
        Ok(Self { roomy_bytes: resources.budget.limit() / 32, ..Self::new(words, resources)? })
    }

    /// An empty set that seldom gets a new member, and whose ids should be small.
    pub(super) fn without_gaps(words: usize, resources: &Resources) -> Result<Self, OutOfMemory> {
        Ok(Self { block_length: 1, ..Self::new(words, resources)? })
    }

    /// Until the next growth, all ids are below this.
    pub fn capacity(&self) -> usize {
        self.capacity
    }

    /// All ids so far are below this.
    pub(crate) fn id_bound(&self) -> usize {
        self.capacity.min(self.claimed.load(Relaxed) as usize)
    }

    /// One thread's way in.
    pub fn access(&self) -> IndexedAccess<'_, I> {
        self.access_in(Company::Others)
    }

    pub(crate) fn access_in(&self, company: Company) -> IndexedAccess<'_, I> {
        IndexedAccess { set: self, company, block: 0..0, slots: Vec::new(), spots: Vec::new(), missing: Vec::new() }
    }

    /// Makes room, if an insertion found it [`Full`].
    pub fn grow(&mut self, crew: Crew<'_>) -> Result<(), Cutoff> {
        let is_exhausted = self.claimed.load(Relaxed) > self.capacity as u64;
        self.claimed.store(self.id_bound() as u64, Relaxed);
        self.table.set_thrift(if 2 * self.table.bytes() < self.roomy_bytes { 0.0 } else { 1.0 });
        self.table.grow(KEY_BITS, crew)?;
        // Memory that is not touched costs nothing but budget. While there is plenty of that, the arena gets room for all
        // that the table takes, and so causes no pause of its own.
        let ample = self.table.room() as usize / 8 * 9;
        if ample > self.capacity && self.budget.used() + 8 * self.words * ample <= self.budget.limit() / 8 {
            self.lengthen(ample)?;
        } else if is_exhausted {
            let step = if self.arena.bytes() < 1 << 20 { self.capacity } else { self.capacity / 8 };
            self.lengthen(self.capacity + step).or_else(|_| self.lengthen(self.capacity + step / 8 + 1))?;
        }
        Ok(())
    }

    fn lengthen(&mut self, capacity: usize) -> Result<(), OutOfMemory> {
        let most = self.table.id_limit().min(I::NONE.into()) as usize;
        if self.capacity >= most {
            return Err(OutOfMemory);
        }
        self.arena.grow(capacity.min(most) * self.words)?;
        self.capacity = most.min(self.arena.bytes() / 8 / self.words);
        self.arena.grow(self.capacity * self.words)
    }

    /// The words of all records, by id.
    #[inline(always)]
    pub(super) fn arena(&self) -> &[AtomicU64] {
        self.arena.shared()
    }

    /// Copies the record of `id`.
    #[inline(always)]
    pub fn get(&self, id: I, record: &mut [u64]) {
        let stored = &self.arena.shared()[id.into() as usize * record.len()..][..record.len()];
        record.iter_mut().zip(stored).for_each(|(word, stored)| *word = stored.load(Relaxed));
    }

    /// Copies the records of `ids`, one after the other.
    #[inline(always)]
    pub fn get_all(&self, ids: impl Iterator<Item = I>, records: &mut [u64]) {
        match self.words {
            1 => ids.zip(records.as_chunks_mut::<1>().0).for_each(|(id, record)| self.get(id, record)),
            2 => ids.zip(records.as_chunks_mut::<2>().0).for_each(|(id, record)| self.get(id, record)),
            words => ids.zip(records.chunks_exact_mut(words)).for_each(|(id, record)| self.get(id, record)),
        }
    }

    /// Appends the ids of part number `part`, unless there is no such part.
    pub(super) fn ids(&self, part: usize, ids: &mut Vec<u64>) -> bool {
        let exists = part < self.table.segments();
        if exists {
            ids.extend(self.table.entries(part).map(|(_, id)| id));
        }
        exists
    }

    /// Gives up the table, and keeps the records by id.
    pub(crate) fn into_records(self) -> Region {
        self.arena
    }

    /// What it holds and what that costs.
    pub fn statistics(&self) -> Statistics {
        let (states, record_bytes) = (self.table.len(), 8 * self.words);
        let (allocated_bytes, used_bytes) = (self.id_bound() * record_bytes, states as usize * record_bytes);
        let arena = Statistics { allocated_bytes, used_bytes, ..Statistics::default() };
        Statistics { structure: "arena and index", states, ..self.table.statistics().with(&arena) }
    }

    #[cold]
    fn claim_block(&self) -> Result<Range<u64>, Full> {
        // Pairs with `leave`, since the ids may have been given back.
        let start = self.claimed.fetch_add(self.block_length, Acquire);
        let end = (start + self.block_length).min(self.capacity as u64);
        if start < end { Ok(start..end) } else { Err(Full) }
    }
}

/// One thread's way into an [`IndexedSet`].
#[derive(Debug)]
pub struct IndexedAccess<'a, I = StateId> {
    set: &'a IndexedSet<I>,
    company: Company,
    /// Ids that are this thread's to give away.
    block: Range<u64>,
    slots: Vec<u64>,
    spots: Vec<Spot>,
    missing: Vec<u32>,
}

impl<I: Id> IndexedAccess<'_, I> {
    /// Sets `ids` to the ids of `records`, adding those that are missing, and appends the positions of those to `fresh`.
    /// After [`Full`], only the ids of the fresh records are right.
    pub fn intern(
        &mut self,
        records: &[u64],
        ids: &mut Vec<I>,
        fresh: &mut Vec<u32>,
        clock: &mut Stopwatch,
    ) -> Result<(), Full> {
        if self.set.table.is_full() {
            return Err(Full);
        }
        match self.set.words {
            1 => self.intern_with::<1>(records, ids, fresh, clock),
            2 => self.intern_with::<2>(records, ids, fresh, clock),
            3 => self.intern_with::<3>(records, ids, fresh, clock),
            _ => self.intern_with::<0>(records, ids, fresh, clock),
        }
    }

    /// Gives back the ids that it has not used, unless later ones are taken. So one thread alone leaves no gaps.
    pub fn leave(self) {
        let is_last = |claimed: u64| claimed.min(self.set.capacity as u64) == self.block.end;
        let shortened = |claimed| (!self.block.is_empty() && is_last(claimed)).then_some(self.block.start);
        // A record that was written in vain under the first of these ids must not land on top of its next owner's.
        let _ = self.set.claimed.fetch_update(Release, Relaxed, shortened);
    }

    /// `WORDS` is the width of a record, or 0 for any. Each loop is a function of its own, and so has all the registers.
    fn intern_with<const WORDS: usize>(
        &mut self,
        records: &[u64],
        ids: &mut Vec<I>,
        fresh: &mut Vec<u32>,
        clock: &mut Stopwatch,
    ) -> Result<(), Full> {
        let Self { set, company, block, slots, spots, missing } = self;
        let count = records.len() / set.words;
        ids.resize(count, I::NONE);
        let mut batch = Batch::<I, WORDS> { set, records, spots: room(spots, count), slots: room(slots, count), ids };
        let is_ambiguous = cpu::accelerated(
            #[inline(always)]
            || batch.address(),
        );
        clock.lap(Phase::Hashing);
        let missing = cpu::accelerated(
            #[inline(always)]
            || batch.find(is_ambiguous, room(missing, count)),
        );
        cpu::accelerated(
            #[inline(always)]
            || batch.add(missing, is_ambiguous, (*company, block), fresh),
        )
    }
}

struct Batch<'a, I, const WORDS: usize> {
    set: &'a IndexedSet<I>,
    records: &'a [u64],
    spots: &'a mut [Spot],
    slots: &'a mut [u64],
    ids: &'a mut [I],
}

impl<I: Id, const WORDS: usize> Batch<'_, I, WORDS> {
    #[inline(always)]
    fn words(&self) -> usize {
        if WORDS == 0 { self.set.words } else { WORDS }
    }

    /// Returns whether any key is ambiguous.
    #[inline(always)]
    fn address(&mut self) -> bool {
        let (lines, records, mut any) = (self.set.table.lines::<false>(), self.records.chunks_exact(self.words()), 0);
        for ((spot, slot), record) in self.spots.iter_mut().zip(&mut *self.slots).zip(records) {
            let key = key(record);
            ((*spot, *slot), any) = (lines.address(key, 0), any | key);
        }
        any >= AMBIGUOUS
    }

    /// Sets the ids of the records that are in their spots, and lists the others.
    #[inline(always)]
    fn find<'r>(&mut self, is_ambiguous: bool, room: &'r mut [u32]) -> &'r [u32] {
        let (lines, arena, words) = (self.set.table.lines::<false>(), self.set.arena.shared(), self.words());
        let (count, records) = (self.spots.len(), self.records);
        let (ids, ahead, mut missing) = (&mut self.ids[..count], self.set.lookahead, 0);
        if !is_ambiguous {
            lines.locate(
                self.spots,
                self.slots,
                ahead,
                #[inline(always)]
                |position, spot, slot| {
                    let (has_key, id) = lines.id_at(spot, slot);
                    (ids[position], room[missing]) = (I::of(id), position as u32);
                    missing += usize::from(!has_key);
                },
            );
            return &room[..missing];
        }
        lines.locate(
            self.spots,
            self.slots,
            ahead,
            #[inline(always)]
            |position, spot, slot| {
                let (has_key, id) = lines.id_at(spot, slot);
                ids[position] = select_unpredictable(has_key, I::of(id), I::NONE);
                cpu::prefetch(arena, select_unpredictable(has_key, id as usize * words, 0));
            },
        );
        pick(room, count, |position| {
            let (has_key, record) = (ids[position] != I::NONE, &records[position * words..][..words]);
            !(has_key & holds(arena, select_unpredictable(has_key, ids[position].into(), 0), record))
        })
    }

    /// Finds or adds the records at the positions that are `missing`. New ids come from `block`.
    #[inline(always)]
    fn add(
        &mut self,
        missing: &[u32],
        is_ambiguous: bool,
        (company, block): (Company, &mut Range<u64>),
        fresh: &mut Vec<u32>,
    ) -> Result<(), Full> {
        let (set, words, mut tally) = (self.set, self.words(), Tally::default());
        let (lines, arena, mut outcome) = (set.table.lines::<false>(), set.arena.shared(), Ok(()));
        missing.iter().for_each(|&position| lines.prefetch_detour(self.spots[position as usize]));
        for position in missing.iter().map(|&position| position as usize) {
            let record = &self.records[position * words..][..words];
            let create = || -> Result<u64, Full> {
                if block.is_empty() {
                    *block = set.claim_block()?;
                }
                let stored = &arena[block.start as usize * words..][..words];
                stored.iter().zip(record).for_each(|(stored, &word)| stored.store(word, Relaxed));
                Ok(block.start)
            };
            let (address, is_wanted) =
                ((self.spots[position], self.slots[position]), |id| !is_ambiguous || holds(arena, id, record));
            let Ok((id, is_new)) = lines.find_or_add(address, (company, &mut tally), is_wanted, create) else {
                outcome = Err(Full);
                break;
            };
            self.ids[position] = I::of(id);
            if is_new {
                block.start += 1;
                fresh.push(position as u32);
            }
        }
        lines.finish(tally, self.ids.len());
        outcome
    }
}

#[inline(always)]
fn holds(arena: &[AtomicU64], id: u64, record: &[u64]) -> bool {
    let stored = &arena[id as usize * record.len()..][..record.len()];
    stored.iter().zip(record).fold(0, |difference, (stored, word)| difference | (stored.load(Relaxed) ^ word)) == 0
}
