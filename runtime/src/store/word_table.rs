//! A set of words as a [`Table`] of invertible hashes: of the words themselves, or of their [groups](Grouping).

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use crossbeam_utils::CachePadded;
use spelunk_platform::cpu;

use super::buffers::room;
use super::grouping::Grouping;
use super::hashes::{mix, unmix};
use super::table::{Lines, Payload, Spot, Table, Tally};
use super::{Company, Full, Resources, Statistics};
use crate::memory::OutOfMemory;
use crate::{Crew, Cutoff, Phase, Stopwatch};

#[derive(Debug)]
pub(super) struct WordTable {
    pub table: Table,
    pub grouping: Grouping,
    len: CachePadded<AtomicU64>,
}

/// One thread's buffers for insertions.
#[derive(Debug, Default)]
pub(super) struct Scratch {
    spots: Vec<Spot>,
    slots: Vec<u64>,
    /// The positions of the words that another thread has not put in their spots.
    open: Vec<u32>,
    /// The words whose spots are taken, by their places among those that may be new.
    displaced: Vec<usize>,
}

/// In place of a position: the word has turned out not to be new.
const OLD: u32 = u32::MAX;

/// The bits of the keys and the payload, for words of `bits` bits of which `grouped` vary within a group.
fn format(bits: u32, grouped: u32) -> (u32, Payload) {
    (bits.saturating_sub(grouped).max(32), if grouped == 0 { Payload::None } else { Payload::Marks(1 << grouped) })
}

impl WordTable {
    /// A table for words below `2^bits`, with room for `groups`.
    pub fn new(bits: u32, grouping: Grouping, groups: u64, resources: &Resources) -> Result<Self, OutOfMemory> {
        let (key_bits, payload) = format(bits, grouping.bits());
        Ok(Self { table: Table::new(key_bits, payload, groups, resources)?, grouping, len: CachePadded::default() })
    }

    /// The size of the smallest table for words of `bits` bits, of which `grouped` vary within a group.
    pub fn least_bytes(bits: u32, grouped: u32) -> usize {
        let (key_bits, payload) = format(bits, grouped);
        Table::least_bytes(key_bits, payload)
    }

    pub fn len(&self) -> u64 {
        self.len.load(Relaxed)
    }

    /// Inserts `words`, and appends the positions of the new ones to `fresh`.
    pub fn insert(
        &self,
        words: &[u64],
        (ahead, company): (usize, Company),
        scratch: &mut Scratch,
        fresh: &mut Vec<u32>,
        clock: &mut Stopwatch,
    ) -> Result<(), Full> {
        if self.table.is_full() {
            return Err(Full);
        }
        let before = fresh.len();
        let outcome = match self.table.is_narrow() {
            true => self.insert_in::<true>(words, (ahead, company), scratch, fresh, clock),
            false => self.insert_in::<false>(words, (ahead, company), scratch, fresh, clock),
        };
        self.len.fetch_add((fresh.len() - before) as u64, Relaxed);
        outcome
    }

    /// Each loop is a function of its own, and so has all the registers.
    fn insert_in<const NARROW: bool>(
        &self,
        words: &[u64],
        (ahead, company): (usize, Company),
        Scratch { spots, slots, open, displaced }: &mut Scratch,
        fresh: &mut Vec<u32>,
        clock: &mut Stopwatch,
    ) -> Result<(), Full> {
        let (table, count, start) = (&self.table, words.len(), fresh.len());
        let (spots, slots) = (room(spots, count), room(slots, count));
        cpu::accelerated(
            #[inline(always)]
            || self.address::<NARROW>(words, spots, slots),
        );
        clock.lap(Phase::Hashing);

        fresh.resize(start + count, 0);
        displaced.clear();
        let mut tally = Tally::default();
        let mut batch = Placing { table, spots, slots, fresh: &mut fresh[start..], displaced, tally: &mut tally };
        let candidates = match company {
            Company::Alone => cpu::accelerated(
                #[inline(always)]
                || batch.place_alone::<NARROW>(ahead),
            ),
            Company::Others => {
                let absent = cpu::accelerated(
                    #[inline(always)]
                    || batch.absent::<NARROW>(ahead, room(open, count)),
                );
                cpu::accelerated(
                    #[inline(always)]
                    || batch.place::<NARROW>(absent),
                )
            }
        };
        let (new, outcome) = cpu::accelerated(
            #[inline(always)]
            || batch.settle::<NARROW>(candidates, company),
        );
        fresh.truncate(start + new);
        table.lines::<NARROW>().finish(tally, count);
        outcome
    }

    #[inline(always)]
    fn address<const NARROW: bool>(&self, words: &[u64], spots: &mut [Spot], slots: &mut [u64]) {
        let (lines, grouping, grouped) = (self.table.lines::<NARROW>(), self.grouping, self.grouping.bits());
        let outputs = spots.iter_mut().zip(slots).zip(words);
        if grouped == 0 {
            return outputs.for_each(|((spot, slot), &word)| (*spot, *slot) = lines.address(mix(word), 0));
        }
        for ((spot, slot), &word) in outputs {
            let word = grouping.gather(word);
            (*spot, *slot) = lines.address(mix(word >> grouped), 1 << (word & ((1 << grouped) - 1)));
        }
    }

    /// Grows until it is no longer full and takes words below `2^bits`.
    pub fn grow(&mut self, bits: u32, crew: Crew<'_>) -> Result<(), Cutoff> {
        // The less that a word costs, the more room is spent on keeping it at home.
        let bytes_per_word = self.statistics().used_bytes as f64 / self.len().max(1) as f64;
        self.table.set_thrift((bytes_per_word - 1.0) / 1.5);
        self.table.grow(format(bits, self.grouping.bits()).0, crew)
    }

    /// Appends the words of one segment of the table.
    pub fn words(&self, segment: usize, words: &mut Vec<u64>) {
        let grouped = self.grouping.bits();
        for (key, marks) in self.table.entries(segment) {
            let (group, mut marks) = (unmix(key) << grouped, marks.max(1));
            while marks != 0 {
                words.push(self.grouping.scatter(group | u64::from(marks.trailing_zeros())));
                marks &= marks - 1;
            }
        }
    }

    pub fn statistics(&self) -> Statistics {
        let structure = match (self.grouping.bits(), self.table.is_narrow()) {
            (0, true) => "table of 4-byte slots",
            (0, false) => "table of 8-byte slots",
            _ => "table of groups",
        };
        Statistics { structure, ..self.table.statistics() }
    }
}

/// A batch whose addresses are known.
struct Placing<'a> {
    table: &'a Table,
    spots: &'a mut [Spot],
    slots: &'a [u64],
    /// Room for the position of each.
    fresh: &'a mut [u32],
    displaced: &'a mut Vec<usize>,
    tally: &'a mut Tally,
}

impl Placing<'_> {
    /// Puts all words in their spots, and returns how many of them are new or displaced.
    #[inline(always)]
    fn place_alone<const NARROW: bool>(&mut self, ahead: usize) -> usize {
        let (lines, mut candidates) = (self.table.lines::<NARROW>(), Candidates::new(self.fresh, self.displaced));
        lines.locate(
            self.spots,
            self.slots,
            ahead,
            #[inline(always)]
            |position, spot, slot| {
                candidates.put(lines, position, (spot, slot), Company::Alone);
            },
        );
        *self.tally = candidates.tally;
        candidates.count
    }

    /// The positions of the words that are not in their spots. Leaving the others alone keeps their lines in all caches.
    #[inline(always)]
    fn absent<'r, const NARROW: bool>(&mut self, ahead: usize, room: &'r mut [u32]) -> &'r [u32] {
        let (lines, mut count) = (self.table.lines::<NARROW>(), 0);
        lines.locate(
            self.spots,
            self.slots,
            ahead,
            #[inline(always)]
            |position, spot, slot| {
                room[count] = position as u32;
                count += usize::from(!lines.has(spot, slot));
            },
        );
        room[..count].iter().for_each(|&position| lines.prefetch_for_write(self.spots[position as usize]));
        &room[..count]
    }

    /// Puts the words at `positions` in their spots, and returns how many of them are new or displaced.
    #[inline(always)]
    fn place<const NARROW: bool>(&mut self, positions: &[u32]) -> usize {
        let (lines, mut candidates) = (self.table.lines::<NARROW>(), Candidates::new(self.fresh, self.displaced));
        for position in positions.iter().map(|&position| position as usize) {
            candidates.put(lines, position, (self.spots[position], self.slots[position]), Company::Others);
        }
        *self.tally = candidates.tally;
        candidates.count
    }

    /// Inserts the displaced words, and returns how many of all `candidates` are new.
    #[inline(always)]
    fn settle<const NARROW: bool>(&mut self, candidates: usize, company: Company) -> (usize, Result<(), Full>) {
        let (lines, fresh, mut outcome) = (self.table.lines::<NARROW>(), &mut self.fresh[..candidates], Ok(()));
        for &place in &*self.displaced {
            let position = fresh[place] as usize;
            let inserted = lines.insert(self.spots[position], self.slots[position], company, self.tally);
            fresh[place] = if inserted == Ok(true) { position as u32 } else { OLD };
            outcome = outcome.and(inserted.map(drop));
        }
        let first = self.displaced.first().copied().unwrap_or(candidates);
        let mut new = first;
        for place in first..candidates {
            let position = fresh[place];
            fresh[new] = position;
            new += usize::from(position != OLD);
        }
        (new, outcome)
    }
}

/// The positions of the words that may be new, and which of those are displaced.
struct Candidates<'a> {
    positions: &'a mut [u32],
    count: usize,
    displaced: &'a mut Vec<usize>,
    tally: Tally,
}

impl<'a> Candidates<'a> {
    #[inline(always)]
    fn new(positions: &'a mut [u32], displaced: &'a mut Vec<usize>) -> Self {
        Self { positions, count: 0, displaced, tally: Tally::default() }
    }

    #[inline(always)]
    fn put<const NARROW: bool>(
        &mut self,
        lines: Lines<'_, NARROW>,
        position: usize,
        (spot, slot): (Spot, u64),
        company: Company,
    ) {
        self.positions[self.count] = position as u32;
        if let Some(is_new) = lines.put(spot, slot, company, &mut self.tally) {
            self.count += usize::from(is_new);
        } else {
            std::hint::cold_path();
            if let Some((is_new, tally)) = lines.insert_nearby(spot, slot, company) {
                (self.count, self.tally) = (self.count + usize::from(is_new), self.tally.plus(tally));
                return;
            }
            lines.prefetch_detour(spot);
            self.displaced.push(self.count);
            self.count += 1;
        }
    }
}
