//! What a slot holds, and how the slots of a segment move when that changes.

use super::{SEGMENT_LINES, SEGMENT_WORDS};

/// What a slot has beside its key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::store) enum Payload {
    /// Nothing, so that it may take half a word.
    None,
    /// So many bits at the top of the slot, which may be set at any time.
    Marks(u32),
    /// An id, in all the bits that the key leaves.
    Id,
}

/// The size of a table and of its slots. From its lowest bit up, a slot has its distance from home plus one, so that it
/// is never zero; then the key without the bits that picked the home; then the payload.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Format {
    pub index_bits: u32,
    pub key_bits: u32,
    pub narrow: bool,
    pub payload: Payload,
}

/// A slot that has left its line.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Loose {
    /// Its home within its segment.
    pub home: u32,
    /// The slot, with a distance of zero.
    pub slot: u64,
}

/// Which of a word's two halves in memory is the low one.
const LOW_HALF: usize = cfg!(target_endian = "big") as usize;

impl Format {
    /// Wide slots have half as many to a line, and so longer runs of full lines.
    pub const fn distance_bits(narrow: bool) -> u32 {
        if narrow { 5 } else { 6 }
    }

    pub fn slots(self) -> u64 {
        (if self.narrow { 16 } else { 8 }) << self.index_bits
    }

    pub fn words(self) -> usize {
        8 << self.index_bits
    }

    /// The bit of a slot at which its payload starts.
    #[inline(always)]
    pub fn payload_shift(self) -> u32 {
        match self.payload {
            Payload::None => 64,
            Payload::Marks(bits) => 64 - bits,
            Payload::Id => self.key_bits - self.index_bits + Self::distance_bits(false),
        }
    }

    /// The bits of a slot that say whose it is.
    #[inline(always)]
    pub fn tag_mask(self) -> u64 {
        u64::MAX >> (64 - self.payload_shift())
    }

    /// The key and the payload of a slot from segment number `segment`.
    #[inline(always)]
    pub fn entry(self, segment: usize, Loose { home, slot }: Loose) -> (u64, u64) {
        let remainder = (slot & self.tag_mask()) >> Self::distance_bits(self.narrow);
        let key = remainder << self.index_bits | (segment * SEGMENT_LINES) as u64 | u64::from(home);
        (key, slot.checked_shr(self.payload_shift()).unwrap_or(0))
    }

    /// The slots that are taken among `words`, which are those of one segment.
    #[inline(always)]
    pub fn read_segment(self, words: impl Iterator<Item = u64>, room: &mut Vec<Loose>) -> usize {
        let (distances, mut count) = ((1 << Self::distance_bits(self.narrow)) - 1, 0);
        room.resize(room.len().max(SEGMENT_WORDS << u32::from(self.narrow)), Loose::default());
        let mut read = |line: usize, slot: u64| {
            let distance = (slot & distances) as usize;
            let home = line.wrapping_sub(distance * distance.wrapping_sub(1) / 2) % SEGMENT_LINES;
            room[count] = Loose { home: home as u32, slot: slot & !distances };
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
        count
    }

    /// Fills empty segments with the slots of one in the format `old`. If the table has doubled there are two, and the
    /// lowest bit that a slot had of its key chooses between them.
    #[inline(always)]
    pub fn write_segments<const NARROW: bool>(self, old: Self, slots: &[Loose], segments: [&mut [u64]; 2]) {
        let (distance_bits, per_line) = (Self::distance_bits(NARROW), if NARROW { 16 } else { 8 });
        let (doubled, mut filled) = (self.index_bits - old.index_bits, [[0u8; SEGMENT_LINES]; 2]);
        let marks = if self.payload == Payload::Id { 0 } else { !self.tag_mask() };
        for &Loose { home, slot } in slots {
            let rest = (slot & !marks) >> Self::distance_bits(old.narrow);
            let (side, mut line, mut distance) = ((rest as u32 & doubled & 1) as usize, home as usize, 1);
            while filled[side][line % SEGMENT_LINES] == per_line {
                (line, distance) = (line + distance as usize, distance + 1);
            }
            // Slots are only ever written at a lower load than that at which they were all close to home.
            assert!(distance < 1 << distance_bits, "a key moved away from home in a larger table");
            let (line, slot) = (line % SEGMENT_LINES, slot & marks | rest >> doubled << distance_bits | distance);
            let place = usize::from(filled[side][line]);
            filled[side][line] += 1;
            if NARROW {
                bytemuck::cast_slice_mut::<u64, u32>(segments[side])[16 * line + (place ^ LOW_HALF)] = slot as u32;
            } else {
                segments[side][8 * line + place] = slot;
            }
        }
    }
}
