//! The hash table under every store: a lock-free set of well-mixed keys, in buckets of one cache line.
//!
//! Probing goes from line to line, after Laarman, van de Pol and Weber (FMCAD 2010), in ever longer hops, and the key of a
//! slot never changes. As in Cleary's compact table (1984), the low bits of a key pick its home line and are not stored:
//! a slot has the remaining bits and its distance from home, in hops. The bits that this saves hold a [`Payload`], or
//! else slots take half a word as soon as that is enough.
//!
//! Probing wraps around within a segment, so each segment splits on its own. Hence the table doubles in place, in
//! parallel and within the cache, and never exists twice.

mod format;
mod lines;

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use crossbeam_utils::CachePadded;
use spelunk_platform::cpu;

pub(super) use self::format::Payload;
use self::format::{Format, Loose};
pub(super) use self::lines::{Lines, Spot, Tally};
use super::{Resources, Statistics};
use crate::memory::{OutOfMemory, Region};
use crate::{Crew, Cutoff};

/// Loom makes each word of a table anew for each schedule.
const SEGMENT_BITS: u32 = if cfg!(loom) { 1 } else { 11 };
const SEGMENT_LINES: usize = 1 << SEGMENT_BITS;
const SEGMENT_WORDS: usize = 8 * SEGMENT_LINES;
/// Only the low 32 bits of a key are known to be well mixed.
const MOST_INDEX_BITS: u32 = 32;
/// Beyond these loads, too many probes go on to a line that was not prefetched. Narrow slots have more to a line.
const USUAL_LOAD: f64 = 0.78;
const NARROW_LOAD: f64 = 0.875;
/// Up to this load, few lines are full, and nearly every key is in its home line.
const LIGHT_LOAD: f64 = 0.6;
/// The load that is put up with when there is no memory to grow.
const UTMOST_LOAD: f64 = 0.93;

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

    /// Takes over the probes of an earlier structure, in place of those that it took to copy that.
    pub fn inherit(&self, earlier: &Statistics) {
        self.inserts.store(earlier.inserts, Relaxed);
        self.detours.store(earlier.probes - earlier.inserts, Relaxed);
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
    may_be_narrow: bool,
    load_limit: f64,
    /// The limit after the next growth.
    wanted_load: f64,
    growths: u64,
    pub counters: CachePadded<Counters>,
}

impl Table {
    /// A table for keys below `2^key_bits`, with room for `entries` of them.
    pub fn new(key_bits: u32, payload: Payload, entries: u64, resources: &Resources) -> Result<Self, OutOfMemory> {
        let lines = (entries as f64 / USUAL_LOAD / 8.0) as u64;
        let index_bits = lines.next_power_of_two().ilog2().max(Self::least_index_bits(key_bits, payload));
        let mut table = Self {
            region: resources.region(8 << index_bits)?,
            format: Format { index_bits, key_bits, narrow: false, payload },
            may_be_narrow: resources.tuning.quotient && payload == Payload::None,
            load_limit: USUAL_LOAD,
            wanted_load: USUAL_LOAD,
            growths: 0,
            counters: CachePadded::default(),
        };
        table.format = table.format_with(index_bits, key_bits);
        Ok(table)
    }

    /// The size of the smallest table whose slots have room for such keys beside `payload`.
    pub fn least_bytes(key_bits: u32, payload: Payload) -> usize {
        64usize.saturating_mul(2usize.saturating_pow(Self::least_index_bits(key_bits, payload)))
    }

    fn least_index_bits(key_bits: u32, payload: Payload) -> u32 {
        let marks = if let Payload::Marks(bits) = payload { bits } else { 0 };
        (key_bits + marks + Format::distance_bits(false)).saturating_sub(64).max(SEGMENT_BITS)
    }

    /// From the next growth on, it doubles at a load of which `thrift` says how near that is to the usual one rather than
    /// to a light one: from 0 to 1. If memory runs short, it fills up all the same.
    pub fn set_thrift(&mut self, thrift: f64) {
        self.wanted_load = LIGHT_LOAD + thrift.clamp(0.0, 1.0) * (USUAL_LOAD - LIGHT_LOAD);
    }

    /// The most bits that keys can have if the largest table within `bytes` is to have narrow slots.
    pub fn narrow_key_bits(bytes: usize) -> u32 {
        (bytes / 64).max(SEGMENT_LINES).ilog2().min(MOST_INDEX_BITS) + 32 - Format::distance_bits(true)
    }

    fn format_with(&self, index_bits: u32, key_bits: u32) -> Format {
        let narrow = self.may_be_narrow && key_bits + Format::distance_bits(true) <= index_bits + 32;
        Format { index_bits, key_bits, narrow, ..self.format }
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

    /// How many entries it takes before it is full.
    pub fn room(&self) -> u64 {
        let load = if self.format.narrow { self.load_limit.max(NARROW_LOAD) } else { self.load_limit };
        (load * self.format.slots() as f64) as u64
    }

    /// With a [`Payload::Id`], ids must be below this.
    pub fn id_limit(&self) -> u64 {
        1 << (64 - self.format.payload_shift())
    }

    /// Threads ask between batches, so together they may overshoot the load limit a little.
    pub fn is_full(&self) -> bool {
        self.len() > self.room() || self.counters.crowded.load(Relaxed) != 0
    }

    /// The view for a batch of insertions. `NARROW` must be [`Table::is_narrow`].
    #[inline(always)]
    pub fn lines<const NARROW: bool>(&self) -> Lines<'_, NARROW> {
        Lines::new(self.region.shared().as_chunks().0, self.format, &self.counters)
    }

    /// Grows until it is no longer full and takes keys of `key_bits`.
    pub fn grow(&mut self, key_bits: u32, crew: Crew<'_>) -> Result<(), Cutoff> {
        let least_index_bits = Self::least_index_bits(key_bits, self.format.payload);
        loop {
            let same_size = self.format_with(self.format.index_bits, key_bits);
            let is_too_small = self.is_full() || same_size.index_bits < least_index_bits;
            if !is_too_small && same_size.narrow == self.format.narrow {
                self.format = same_size;
                return Ok(());
            }
            let stays = !is_too_small && (self.len() as f64) < LIGHT_LOAD * same_size.slots() as f64;
            let mut next = if stays { same_size } else { self.format_with(same_size.index_bits + 1, key_bits) };
            if self.len() as f64 > USUAL_LOAD * next.slots() as f64 {
                // Doubling into wide slots would leave it as full as it is, and its keys might find no room.
                next = self.format_with(next.index_bits, self.format.key_bits);
            }
            if next.index_bits <= MOST_INDEX_BITS && self.region.grow(next.words()).is_ok() {
                self.rebuild(next, crew)?;
            } else if self.load_limit < UTMOST_LOAD {
                self.load_limit = UTMOST_LOAD;
            } else {
                return Err(Cutoff::Memory);
            }
        }
    }

    fn rebuild(&mut self, next: Format, crew: Crew<'_>) -> Result<(), Cutoff> {
        let old = std::mem::replace(&mut self.format, next);
        self.growths += 1;
        self.load_limit = self.wanted_load;
        self.counters.crowded.store(0, Relaxed);
        let (lower, upper) = self.region.exclusive().split_at_mut(old.words());
        let mut upper = upper.chunks_exact_mut(SEGMENT_WORDS);
        let pairs = lower.chunks_exact_mut(SEGMENT_WORDS).map(|lower| [lower, upper.next().unwrap_or_default()]);
        crew.share(pairs, |pair, room: &mut Vec<Loose>| {
            cpu::accelerated(
                #[inline(always)]
                || {
                    let count = old.read_segment(pair[0].iter().copied(), room);
                    pair[0].fill(0);
                    if next.narrow {
                        next.write_segments::<true>(old, &room[..count], pair)
                    } else {
                        next.write_segments::<false>(old, &room[..count], pair)
                    }
                },
            );
        })
    }

    pub fn segments(&self) -> usize {
        self.format.words() / SEGMENT_WORDS
    }

    /// The keys of one segment, each with its payload.
    pub fn entries(&self, segment: usize) -> impl Iterator<Item = (u64, u64)> + use<> {
        let (words, mut slots) = (&self.region.shared()[segment * SEGMENT_WORDS..][..SEGMENT_WORDS], Vec::new());
        let format = self.format;
        let count = format.read_segment(words.iter().map(|word| word.load(Relaxed)), &mut slots);
        slots.into_iter().take(count).map(move |slot| format.entry(segment, slot))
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
