//! The hash table under every store: a lock-free set of well-mixed keys, in buckets of one cache line.
//!
//! Probing goes from line to line, after Laarman, van de Pol and Weber (FMCAD 2010), in ever longer hops, and a published
//! slot never changes. As in Cleary's compact table (1984), the low bits of a key pick its home line and are not stored:
//! a slot has the remaining bits and its distance from home, in hops. Slots take half a word as soon as that is enough.
//!
//! Probing wraps around within a segment, so each segment splits on its own. Hence the table doubles in place, in
//! parallel and within the cache, and never exists twice.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};

use crossbeam_utils::CachePadded;
use spelunk_platform::cpu::{self, Line};

use super::{Full, Resources, Statistics};
use crate::memory::{OutOfMemory, Region};
use crate::{Crew, Cutoff};

/// Loom makes each word of a table anew for each schedule.
const SEGMENT_BITS: u32 = if cfg!(loom) { 1 } else { 11 };
const SEGMENT_LINES: usize = 1 << SEGMENT_BITS;
const SEGMENT_WORDS: usize = 8 * SEGMENT_LINES;
/// A table of up to so many lines stays in the cache, and prefetching would only add work.
const CACHED_LINES: usize = 2 * SEGMENT_LINES;
/// Only the low 32 bits of a key are known to be well mixed.
const MOST_INDEX_BITS: u32 = 32;
/// Beyond this load, too many probes go on to a line that was not prefetched.
const USUAL_LOAD: f64 = 0.875;
/// Up to this load, few lines are full, and nearly every key is in its home line.
const LIGHT_LOAD: f64 = 0.6;
/// The load that is put up with when there is no memory to grow.
const UTMOST_LOAD: f64 = 0.93;

/// The size of a table and of its slots.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Format {
    index_bits: u32,
    narrow: bool,
}

impl Format {
    /// Bits for a slot's distance from home, plus one so that no slot is zero. Wide slots have half as many to a
    /// line, and so longer runs of full lines.
    const fn distance_bits(narrow: bool) -> u32 {
        if narrow { 5 } else { 8 }
    }

    fn slots(self) -> u64 {
        (if self.narrow { 16 } else { 8 }) << self.index_bits
    }

    fn words(self) -> usize {
        8 << self.index_bits
    }

    /// Appends the keys in `words`, which are those of segment number `segment`.
    #[inline(always)]
    fn read_segment(self, segment: usize, words: impl Iterator<Item = u64>, keys: &mut Vec<u64>) {
        let distance_bits = Self::distance_bits(self.narrow);
        let mut count = keys.len();
        keys.resize(count + 2 * SEGMENT_WORDS, 0);
        let mut read = |line: usize, slot: u64| {
            let distance = (slot & ((1 << distance_bits) - 1)) as usize;
            let home =
                segment * SEGMENT_LINES + line.wrapping_sub(distance * distance.wrapping_sub(1) / 2) % SEGMENT_LINES;
            keys[count] = (slot >> distance_bits) << self.index_bits | home as u64;
            count += usize::from(slot != 0);
        };
        for (index, word) in words.enumerate() {
            if self.narrow {
                read(index / 8, word & u64::from(u32::MAX));
                read(index / 8, word >> 32);
            } else {
                read(index / 8, word);
            }
        }
        keys.truncate(count);
    }

    /// Fills one or two empty segments with `keys`. The highest bit of the index chooses between two.
    #[inline(always)]
    fn write_segments<const NARROW: bool>(self, keys: &[u64], segments: [&mut [u64]; 2]) {
        let (distance_bits, per_line) = (Self::distance_bits(NARROW), if NARROW { 16 } else { 8 });
        let last = usize::from(!segments[1].is_empty());
        let mut filled = [[0u8; SEGMENT_LINES]; 2];
        for &key in keys {
            let side = (key >> (self.index_bits - 1)) as usize & last;
            let (mut line, mut distance) = (key as usize % SEGMENT_LINES, 1);
            while filled[side][line] == per_line {
                (line, distance) = ((line + distance as usize) % SEGMENT_LINES, distance + 1);
            }
            // Narrow slots are only ever written at half the load, or less, at which the keys were all close to home.
            assert!(distance < 1 << distance_bits, "a key moved away from home in a larger table");
            let (slot, place) = ((key >> self.index_bits) << distance_bits | distance, usize::from(filled[side][line]));
            filled[side][line] += 1;
            if NARROW {
                bytemuck::cast_slice_mut::<u64, u32>(segments[side])[16 * line + (place ^ LOW_HALF)] = slot as u32;
            } else {
                segments[side][8 * line + place] = slot;
            }
        }
    }
}

/// Which of a word's two halves in memory is the low one.
const LOW_HALF: usize = cfg!(target_endian = "big") as usize;

/// What threads have done to a table. They add to it once per batch.
#[derive(Debug, Default)]
pub(super) struct Counters {
    pub entries: AtomicU64,
    pub inserts: AtomicU64,
    /// Lines searched beyond the first of each insertion.
    pub detours: AtomicU64,
    /// Not zero when a key found no slot near its home.
    crowded: AtomicU64,
}

impl Counters {
    pub fn add(&self, entries: usize, inserts: usize, detours: u64) {
        self.entries.fetch_add(entries as u64, Relaxed);
        self.inserts.fetch_add(inserts as u64, Relaxed);
        self.detours.fetch_add(detours, Relaxed);
    }

    pub fn statistics(&self) -> Statistics {
        let inserts = self.inserts.load(Relaxed);
        Statistics { inserts, probes: inserts + self.detours.load(Relaxed), ..Statistics::default() }
    }
}

#[derive(Debug)]
pub(super) struct Table {
    region: Region,
    format: Format,
    key_bits: u32,
    may_be_narrow: bool,
    load_limit: f64,
    /// While it is smaller than this, it doubles at a light load.
    roomy_bytes: usize,
    growths: u64,
    pub counters: CachePadded<Counters>,
}

impl Table {
    /// A table for keys below `2^key_bits`.
    pub fn new(key_bits: u32, resources: &Resources) -> Result<Self, OutOfMemory> {
        let mut table = Self {
            region: resources.region(SEGMENT_WORDS)?,
            format: Format { index_bits: SEGMENT_BITS, narrow: false },
            key_bits,
            may_be_narrow: resources.tuning.quotient,
            load_limit: USUAL_LOAD,
            roomy_bytes: 0,
            growths: 0,
            counters: CachePadded::default(),
        };
        table.format = table.format_with(SEGMENT_BITS, key_bits);
        Ok(table)
    }

    /// Spends memory on speed until it has `bytes`.
    pub fn stay_roomy(&mut self, bytes: usize) {
        self.roomy_bytes = bytes;
    }

    /// The most bits that keys can have if the largest table within `bytes` is to have narrow slots.
    pub fn narrow_key_bits(bytes: usize) -> u32 {
        (bytes / 64).max(SEGMENT_LINES).ilog2().min(MOST_INDEX_BITS) + 32 - Format::distance_bits(true)
    }

    fn format_with(&self, index_bits: u32, key_bits: u32) -> Format {
        Format { index_bits, narrow: self.may_be_narrow && key_bits + Format::distance_bits(true) <= index_bits + 32 }
    }

    pub fn len(&self) -> u64 {
        self.counters.entries.load(Relaxed)
    }

    pub fn bytes(&self) -> usize {
        self.region.bytes()
    }

    pub fn is_narrow(&self) -> bool {
        self.format.narrow
    }

    /// Threads ask between batches, so together they may overshoot the load limit a little.
    pub fn is_full(&self) -> bool {
        self.len() as f64 > self.load_limit * self.format.slots() as f64 || self.counters.crowded.load(Relaxed) != 0
    }

    /// The view for a batch of insertions. `NARROW` must be [`Table::is_narrow`].
    #[inline(always)]
    pub fn lines<const NARROW: bool>(&self) -> Lines<'_, NARROW> {
        assert_eq!(NARROW, self.format.narrow);
        let (lines, _) = self.region.shared().as_chunks();
        assert!(!lines.is_empty());
        Lines { lines, index_bits: self.format.index_bits, detours: 0, counters: &self.counters }
    }

    /// Grows until it is no longer full and takes keys of `key_bits`.
    pub fn grow(&mut self, key_bits: u32, crew: Crew<'_>) -> Result<(), Cutoff> {
        while self.is_full() || self.format_with(self.format.index_bits, key_bits).narrow != self.format.narrow {
            let in_place = self.format_with(self.format.index_bits, key_bits);
            let roomy = (self.len() as f64) < USUAL_LOAD * in_place.slots() as f64;
            let next = if in_place != self.format && roomy {
                in_place
            } else {
                self.format_with(self.format.index_bits + 1, key_bits)
            };
            if next.index_bits <= MOST_INDEX_BITS && self.region.grow(next.words()).is_ok() {
                self.rebuild(next, crew)?;
            } else if self.load_limit < UTMOST_LOAD {
                self.load_limit = UTMOST_LOAD;
            } else {
                return Err(Cutoff::Memory);
            }
        }
        self.key_bits = key_bits;
        Ok(())
    }

    fn rebuild(&mut self, next: Format, crew: Crew<'_>) -> Result<(), Cutoff> {
        let old = std::mem::replace(&mut self.format, next);
        self.growths += 1;
        self.load_limit = if self.bytes() < self.roomy_bytes { LIGHT_LOAD } else { USUAL_LOAD };
        self.counters.crowded.store(0, Relaxed);
        let (lower, upper) = self.region.exclusive().split_at_mut(old.words());
        let mut upper = upper.chunks_exact_mut(SEGMENT_WORDS);
        let pairs = lower.chunks_exact_mut(SEGMENT_WORDS).map(|lower| [lower, upper.next().unwrap_or_default()]);
        crew.share(pairs.enumerate(), |(segment, pair), keys: &mut Vec<u64>| {
            cpu::accelerated(
                #[inline(always)]
                || {
                    keys.clear();
                    old.read_segment(segment, pair[0].iter().copied(), keys);
                    pair[0].fill(0);
                    if next.narrow {
                        next.write_segments::<true>(keys, pair)
                    } else {
                        next.write_segments::<false>(keys, pair)
                    }
                },
            );
        })
    }

    pub fn key_bits(&self) -> u32 {
        self.key_bits
    }

    pub fn segments(&self) -> usize {
        self.format.words() / SEGMENT_WORDS
    }

    /// Appends the keys of one segment.
    pub fn keys(&self, segment: usize, keys: &mut Vec<u64>) {
        let words = &self.region.shared()[segment * SEGMENT_WORDS..][..SEGMENT_WORDS];
        self.format.read_segment(segment, words.iter().map(|word| word.load(Relaxed)), keys);
    }

    pub fn statistics(&self) -> Statistics {
        Statistics {
            allocated_bytes: self.bytes(),
            used_bytes: self.len() as usize * if self.format.narrow { 4 } else { 8 },
            load: self.len() as f64 / self.format.slots() as f64,
            growths: self.growths,
            ..self.counters.statistics()
        }
    }
}

/// A table as one thread sees it for one batch.
pub(super) struct Lines<'a, const NARROW: bool> {
    lines: &'a [Line],
    index_bits: u32,
    detours: u64,
    counters: &'a Counters,
}

/// The bits of a scan that stand for the low halves of words.
const LOW_HALVES: u32 = 0x5555;

impl<const NARROW: bool> Lines<'_, NARROW> {
    const DISTANCE_BITS: u32 = Format::distance_bits(NARROW);

    #[inline(always)]
    fn home(&self, key: u64) -> usize {
        key as usize & (self.lines.len() - 1)
    }

    #[inline(always)]
    fn slot(&self, key: u64) -> u64 {
        (key >> self.index_bits) << Self::DISTANCE_BITS | 1
    }

    #[inline(always)]
    fn prefetch(&self, key: u64) {
        cpu::prefetch(self.lines, self.home(key));
    }

    /// Asks for the line after the home of `key`, if that is full. The home line should have arrived by now.
    #[inline(always)]
    fn prefetch_detour(&self, key: u64) {
        let last = self.lines[self.home(key)][7].load(Relaxed);
        cpu::prefetch(self.lines, self.home(key) + usize::from(last >> if NARROW { 32 } else { 0 } != 0));
    }

    /// Calls `visit` on each of `keys`, with its position, while it fetches the lines for the next `ahead` and more.
    #[inline(always)]
    pub fn pipeline<Key: Copy + Into<u64>, E>(
        &mut self,
        keys: &[Key],
        ahead: usize,
        mut visit: impl FnMut(&mut Self, usize, Key) -> Result<(), E>,
    ) -> Result<(), E> {
        if ahead == 0 || self.lines.len() <= CACHED_LINES {
            return keys.iter().enumerate().try_for_each(
                #[inline(always)]
                |(position, &key)| visit(self, position, key),
            );
        }
        keys.iter().take(2 * ahead).for_each(|&key| self.prefetch(key.into()));
        keys.iter().take(ahead).for_each(|&key| self.prefetch_detour(key.into()));
        for (position, &key) in keys.iter().enumerate() {
            if let Some(&later) = keys.get(position + 2 * ahead) {
                self.prefetch(later.into());
            }
            if let Some(&soon) = keys.get(position + ahead) {
                self.prefetch_detour(soon.into());
            }
            visit(self, position, key)?;
        }
        Ok(())
    }

    /// Moves a probe on. The first hop goes to the next line, and each is one line longer than the last.
    #[inline(always)]
    fn step(&mut self, line: &mut usize, slot: &mut u64) -> Result<(), Full> {
        let hop = *slot as usize % (1 << Self::DISTANCE_BITS);
        *line = *line - *line % SEGMENT_LINES + (*line + hop) % SEGMENT_LINES;
        *slot = slot.wrapping_add(1);
        self.detours += 1;
        if slot.trailing_zeros() >= Self::DISTANCE_BITS {
            self.counters.crowded.store(1, Relaxed);
            return Err(Full);
        }
        Ok(())
    }

    /// Puts `slot` at half number `half` of `line`, unless another thread was quicker.
    ///
    /// Threads only ever claim the first empty slot that they see, so two cannot place one key in different slots.
    #[inline(always)]
    fn claim(line: &Line, half: u32, slot: u64) -> bool {
        let word = &line[half as usize / 2 % 8];
        let shift = if NARROW { 32 * (half % 2) } else { 0 };
        let before = if NARROW { word.load(Relaxed) & ((1 << shift) - 1) } else { 0 };
        word.compare_exchange(before, before | slot << shift, AcqRel, Acquire).is_ok()
    }

    /// Adds `key`, and says whether it is new.
    #[inline(always)]
    pub fn insert(&mut self, key: u64) -> Result<bool, Full> {
        let (mut index, mut slot) = (self.home(key), self.slot(key));
        loop {
            let line = &self.lines[index];
            let scan = cpu::scan(line, if NARROW { slot << 32 | slot } else { slot }, !0);
            let found = if NARROW { scan.matching } else { scan.matching & scan.matching >> 1 & LOW_HALVES };
            let empty = if NARROW { scan.zero } else { scan.zero & LOW_HALVES };
            if found != 0 {
                return Ok(false);
            } else if empty == 0 {
                self.step(&mut index, &mut slot)?;
            } else if Self::claim(line, empty.trailing_zeros(), slot) {
                return Ok(true);
            }
        }
    }

    /// Ends the batch.
    pub fn finish(self, entries: usize, inserts: usize) {
        self.counters.add(entries, inserts, self.detours);
    }
}

/// A table with wide slots also serves as an index: a key is then a 32-bit hash below a 32-bit id.
impl Lines<'_, false> {
    /// Where the id starts in a slot.
    #[inline(always)]
    fn id_shift(&self) -> u32 {
        32 - self.index_bits + Self::DISTANCE_BITS
    }

    /// The halves of `line` at which a slot with this hash and distance starts, and those at which an empty one does.
    #[inline(always)]
    fn scan_hash(&self, line: &Line, slot: u64) -> (u32, u32) {
        let scan = cpu::scan(line, slot, (1 << self.id_shift()) - 1);
        (scan.matching & LOW_HALVES, scan.zero & LOW_HALVES)
    }

    #[inline(always)]
    fn id_at(&self, line: &Line, halves: u32) -> u32 {
        (line[halves.trailing_zeros() as usize / 2 % 8].load(Acquire) >> self.id_shift()) as u32
    }

    /// The first id in the home line of `hash` that has this hash, found without a branch.
    #[inline(always)]
    pub fn likely_id(&self, hash: u32) -> (bool, u32) {
        let line = &self.lines[self.home(hash.into())];
        let (found, _) = self.scan_hash(line, self.slot(hash.into()));
        (found != 0, self.id_at(line, found))
    }

    /// Returns the id with `hash` that `is_wanted`, or else adds the one that `create` gives and says so.
    /// Under contention `create` may be called again, or in vain.
    #[inline(always)]
    pub fn find_or_add(
        &mut self,
        hash: u32,
        is_wanted: impl Fn(u32) -> bool,
        mut create: impl FnMut() -> Result<u32, Full>,
    ) -> Result<(u32, bool), Full> {
        let (mut index, mut slot) = (self.home(hash.into()), self.slot(hash.into()));
        loop {
            let line = &self.lines[index];
            let (mut found, empty) = self.scan_hash(line, slot);
            while found != 0 {
                let id = self.id_at(line, found);
                if is_wanted(id) {
                    return Ok((id, false));
                }
                found &= found - 1;
            }
            if empty == 0 {
                self.step(&mut index, &mut slot)?;
                continue;
            }
            let id = create()?;
            if Self::claim(line, empty.trailing_zeros(), slot | u64::from(id) << self.id_shift()) {
                return Ok((id, true));
            }
        }
    }
}
