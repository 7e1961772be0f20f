//! Probing a table.
//!
//! Whether a key is there is as hard to predict as a coin, and a scan of a line takes long to give its result. So a batch
//! goes through a pipeline that does not branch on it. That fetches the home line of each key, finds its **spot**, which is
//! the slot of that line in which it is or would go, and then uses the spot. Only the few keys whose spot turns out to be
//! another's are probed in full.

use std::cell::Cell;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};

use spelunk_platform::cpu::{self, Halves, Line, atomic::AtomicU64};

use super::format::Format;
use super::{Counters, SEGMENT_LINES};
use crate::store::{Company, Full};

/// The rounds between finding a spot and using it.
const LAG: usize = 6;
const LAST_HALF: Halves = 1 << 15;

/// A half of a word, by its number among all of the table. It stands for the slot that it is part of.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::store) struct Spot(usize);

/// A table as one thread sees it for one batch.
#[derive(Clone, Copy)]
pub(in crate::store) struct Lines<'a, const NARROW: bool> {
    lines: &'a [Line],
    index_bits: u32,
    tag_mask: u64,
    payload_shift: u32,
    counters: &'a Counters,
}

/// What one thread has done to a table in one batch.
#[derive(Clone, Copy, Default)]
pub(in crate::store) struct Tally {
    entries: usize,
    detours: u64,
}

impl Tally {
    pub fn plus(self, other: Self) -> Self {
        Self { entries: self.entries + other.entries, detours: self.detours + other.detours }
    }
}

impl<'a, const NARROW: bool> Lines<'a, NARROW> {
    const DISTANCE_BITS: u32 = Format::distance_bits(NARROW);

    #[inline(always)]
    pub(super) fn new(lines: &'a [Line], format: Format, counters: &'a Counters) -> Self {
        // Beside guarding the table, this spares each loop its checks.
        assert!(NARROW == format.narrow && !lines.is_empty() && lines.as_ptr().addr().is_multiple_of(16));
        let (index_bits, payload_shift) = (format.index_bits, format.payload_shift() % 64);
        Self { lines, index_bits, tag_mask: format.tag_mask(), payload_shift, counters }
    }

    /// The number of the home line of `key`, and the slot that it would have there with `marks`.
    #[inline(always)]
    pub fn address(self, key: u64, marks: u64) -> (Spot, u64) {
        let slot = (key >> self.index_bits) << Self::DISTANCE_BITS | 1 | marks << self.payload_shift;
        (Spot(16 * (key as usize & (self.lines.len() - 1))), slot)
    }

    #[inline(always)]
    fn tag(self, slot: u64) -> u64 {
        if NARROW { u64::from(slot as u32) } else { slot & self.tag_mask }
    }

    /// The slots that are empty or may be `slot`'s in the line of `spot`. Wide ones are judged by their low halves alone.
    #[inline(always)]
    fn scan(self, Spot(half): Spot, slot: u64) -> Halves {
        let line = &self.lines[(half / 16) & (self.lines.len() - 1)];
        match NARROW {
            true => cpu::scan_halves(line, slot as u32),
            false => cpu::scan_words(line, self.tag(slot) as u32, self.tag_mask as u32),
        }
    }

    /// The word that has `spot`, and the shift of the slot in it.
    #[inline(always)]
    fn word(self, Spot(half): Spot) -> (&'a AtomicU64, u32) {
        let words = self.lines.as_flattened();
        (&words[(half / 2) & (words.len() - 1)], if NARROW { 32 * (half as u32 % 2) } else { 0 })
    }

    #[inline(always)]
    fn prefetch(self, Spot(half): Spot) {
        cpu::prefetch(self.lines.as_flattened(), half / 2);
    }

    /// Takes the line of `spot` away from other cores, ahead of a write.
    #[inline(always)]
    pub fn prefetch_for_write(self, Spot(half): Spot) {
        cpu::prefetch_for_write(self.lines.as_flattened(), half / 2);
    }

    /// Asks for the line to which a probe goes on from `spot`, if that is the last of its own.
    #[inline(always)]
    pub fn prefetch_detour(self, Spot(half): Spot) {
        self.prefetch(Spot(half + 2));
    }

    /// Turns the [address](Self::address) of each of `slots` into its spot, while it fetches the lines of the next `ahead`.
    /// In a full line without the key it is the last slot.
    ///
    /// It hands `visit` each position with its spot and its slot, a few rounds after it has found that spot. So the scan has
    /// finished by then, and the visits fill the time that it takes for lines to arrive.
    #[inline(always)]
    pub fn locate(self, spots: &mut [Spot], slots: &[u64], ahead: usize, mut visit: impl FnMut(usize, Spot, u64)) {
        let (count, slots) = (spots.len(), &slots[..spots.len()]);
        let found = |home: Spot, slot| Spot(home.0 + (self.scan(home, slot) | LAST_HALF).trailing_zeros() as usize);
        let (scanned, fetched) = (count.min(LAG), count.min(LAG + ahead));
        spots[..fetched].iter().for_each(|&home| self.prefetch(home));
        (0..scanned).for_each(|position| spots[position] = found(spots[position], slots[position]));
        let cells = Cell::from_mut(&mut *spots).as_slice_of_cells();
        let (now, soon) = (cells.iter().zip(slots), cells[scanned..].iter().zip(&slots[scanned..]));
        for (position, (((spot, &slot), (next, &next_slot)), later)) in now.zip(soon).zip(&cells[fetched..]).enumerate()
        {
            self.prefetch(later.get());
            next.set(found(next.get(), next_slot));
            visit(position, spot.get(), slot);
        }
        let visited = count - fetched;
        (visited + scanned..count).for_each(|position| spots[position] = found(spots[position], slots[position]));
        for position in visited..count {
            visit(position, spots[position], slots[position]);
        }
    }

    /// Whether `spot` has the key of `slot` with all its marks.
    #[inline(always)]
    pub fn has(self, spot: Spot, slot: u64) -> bool {
        let (word, shift) = self.word(spot);
        let held = word.load(Relaxed) >> shift;
        self.tag(held ^ slot) | (slot & !held) == 0
    }

    /// Puts `slot` in `spot`, and says whether its key or its marks are new; unless the spot is another key's.
    ///
    /// Threads only ever claim the first slot that is not another key's, so two cannot place one key in different slots.
    #[inline(always)]
    pub fn put(self, spot: Spot, slot: u64, company: Company, tally: &mut Tally) -> Option<bool> {
        let (word, shift) = self.word(spot);
        loop {
            let before = word.load(Relaxed);
            let (held, after) = (before >> shift, before | slot << shift);
            if self.tag(held).min(self.tag(held ^ slot)) != 0 {
                return None;
            }
            if replace(word, before, after, company) {
                tally.entries += usize::from(held as u32 == 0);
                return Some(after != before);
            }
        }
    }

    /// Offers `visit` each spot that is empty or may be that of `slot`, with the distance that it has there, until it takes
    /// one. The first hop goes to the next line, and each is one line longer than the last.
    #[inline(always)]
    fn probe<R>(
        self,
        (Spot(half), mut slot): (Spot, u64),
        tally: &mut Tally,
        mut visit: impl FnMut(Spot, u64, &mut Tally) -> Option<R>,
    ) -> Result<R, Full> {
        let mut line = half / 16;
        for hop in 1..1 << Self::DISTANCE_BITS {
            let mut halves = self.scan(Spot(16 * line), slot) & if NARROW { 0xffff } else { 0x5555 };
            while halves != 0 {
                if let Some(result) = visit(Spot(16 * line + halves.trailing_zeros() as usize), slot, tally) {
                    return Ok(result);
                }
                halves &= halves - 1;
            }
            (line, slot) = (line - line % SEGMENT_LINES + (line + hop) % SEGMENT_LINES, slot.wrapping_add(1));
            tally.detours += 1;
        }
        self.counters.crowded.store(1, Relaxed);
        Err(Full)
    }

    /// Adds `slot`, whose home is the line of `spot`, and says whether its key or its marks are new.
    #[inline(always)]
    pub fn insert(self, spot: Spot, slot: u64, company: Company, tally: &mut Tally) -> Result<bool, Full> {
        self.probe(
            (spot, slot),
            tally,
            #[inline(always)]
            |spot, slot, tally| self.put(spot, slot, company, tally),
        )
    }

    /// Adds `slot` at once, unless its home line is known to be full. If it waited while the line had room, a later copy of
    /// it could get there first, and which copy is new would depend on the table.
    #[inline(never)]
    pub fn insert_nearby(self, spot: Spot, slot: u64, company: Company) -> Option<(bool, Tally)> {
        let (is_last, mut tally) = (spot.0 % 16 >= if NARROW { 15 } else { 14 }, Tally::default());
        if is_last { None } else { self.insert(spot, slot, company, &mut tally).ok().map(|is_new| (is_new, tally)) }
    }

    /// Ends a batch of so many insertions.
    pub fn finish(self, tally: Tally, inserts: usize) {
        self.counters.add(tally.entries, inserts, tally.detours);
    }
}

/// These are for a table of ids, in which `slot` is still without one.
impl Lines<'_, false> {
    /// Whether `spot` has the key of `slot`, and the id there.
    #[inline(always)]
    pub fn id_at(self, spot: Spot, slot: u64) -> (bool, u64) {
        let held = self.word(spot).0.load(Acquire);
        (self.tag(held) == slot, held >> self.payload_shift)
    }

    /// Returns the id with the key of `slot` that `is_wanted`, or else adds the one that `create` gives and says so. It
    /// tries `spot` first. Under contention `create` may be called again, or in vain.
    #[inline(always)]
    pub fn find_or_add(
        self,
        (spot, slot): (Spot, u64),
        (company, tally): (Company, &mut Tally),
        is_wanted: impl Fn(u64) -> bool,
        mut create: impl FnMut() -> Result<u64, Full>,
    ) -> Result<(u64, bool), Full> {
        let tried = self.try_spot((spot, slot), (company, tally), &is_wanted, &mut create);
        tried.unwrap_or_else(
            #[inline(always)]
            || {
                self.probe(
                    (spot, slot),
                    tally,
                    #[inline(always)]
                    |spot, slot, tally| self.try_spot((spot, slot), (company, tally), &is_wanted, &mut create),
                )?
            },
        )
    }

    #[inline(always)]
    fn try_spot(
        self,
        (spot, slot): (Spot, u64),
        (company, tally): (Company, &mut Tally),
        is_wanted: &impl Fn(u64) -> bool,
        create: &mut impl FnMut() -> Result<u64, Full>,
    ) -> Option<Result<(u64, bool), Full>> {
        let (word, _) = self.word(spot);
        if word.load(Relaxed) == 0 {
            let Ok(id) = create() else { return Some(Err(Full)) };
            if replace(word, 0, slot | id << self.payload_shift, company) {
                tally.entries += 1;
                return Some(Ok((id, true)));
            }
        }
        let (has_key, id) = self.id_at(spot, slot);
        (has_key && is_wanted(id)).then_some(Ok((id, false)))
    }
}

/// Changes `word`, unless another thread was quicker.
#[inline(always)]
fn replace(word: &AtomicU64, before: u64, after: u64, company: Company) -> bool {
    if company == Company::Alone {
        word.store(after, Relaxed);
        return true;
    }
    word.compare_exchange(before, after, AcqRel, Acquire).is_ok()
}
