//! Words that differ in only a few bits share a slot, in which each has one mark.
//!
//! Independent parts of a model vary freely beside each other, so with the right bits a slot stands for several states.
//! That makes the table small enough for the processor's cache, and a successor is often in the slot of its parent.

use super::hashes::hash;

/// At most so many bits vary within a group, whose marks then take half a slot.
pub(super) const MOST_BITS: usize = 5;
/// So many words are asked whether a bit gives them a neighbour.
const SAMPLES: usize = 1024;

/// The bits in which the words of a group may differ.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Grouping {
    /// Bit number i changes places with the one that is `distances[i]` higher, in turn. That brings the bits to the bottom.
    distances: [u32; MOST_BITS],
    bits: u32,
}

impl Grouping {
    pub fn new(bits: &[u32]) -> Self {
        let mut bits = bits.to_vec();
        bits.sort_unstable();
        let distances = std::array::from_fn(|place| bits.get(place).map_or(0, |bit| bit - place as u32));
        Self { distances, bits: bits.len() as u32 }
    }

    /// The best grouping of `words` by up to `most` bits that it finds, with the mean size of a group. Beside bits that are
    /// good one by one, it tries the first bits of each of `fields`.
    pub fn choose(words: &[u64], most: usize, fields: &[Vec<u32>]) -> (Self, f64) {
        let judge = |bits: &[u32]| {
            let kept = bits.iter().fold(u64::MAX, |kept, bit| kept & !(1 << bit));
            (Self::new(bits), words.len() as f64 / Sketch::new(words, kept).len())
        };
        let suggested = fields.iter().filter_map(|field| field.get(..most)).map(judge);
        suggested.fold(Self::greedy(words, most), |best, other| if other.1 > best.1 { other } else { best })
    }

    /// Takes the bit that joins most of the groups so far, again and again.
    fn greedy(words: &[u64], most: usize) -> (Self, f64) {
        let varying = words.iter().fold(0, |bits, word| bits | (word ^ words[0]));
        let samples = Vec::from_iter(words.iter().step_by(words.len() / SAMPLES + 1));
        let (mut bits, mut kept) = (Vec::new(), u64::MAX);
        loop {
            let groups = Sketch::new(words, kept);
            let neighbours = |bit: &u32| samples.iter().filter(|&&word| groups.has(word & kept ^ 1 << bit)).count();
            let open = (0..64).filter(|bit| bits.len() < most && (varying & kept) >> bit & 1 == 1);
            let Some(best) = open.max_by_key(neighbours) else {
                return (Self::new(&bits), words.len() as f64 / groups.len());
            };
            bits.push(best);
            kept &= !(1 << best);
        }
    }

    /// The same with only the lowest `bits` of its bits.
    pub fn shortened(self, bits: u32) -> Self {
        Self { bits, ..self }
    }

    /// How many bits vary within a group.
    pub fn bits(self) -> u32 {
        self.bits
    }

    /// Moves the chosen bits of `word` to its bottom.
    #[inline(always)]
    pub fn gather(self, word: u64) -> u64 {
        (0..MOST_BITS).fold(word, |word, place| self.swap(word, place))
    }

    /// Undoes [`Grouping::gather`].
    pub fn scatter(self, word: u64) -> u64 {
        (0..MOST_BITS).rfold(word, |word, place| self.swap(word, place))
    }

    #[inline(always)]
    fn swap(self, word: u64, place: usize) -> u64 {
        let difference = (word ^ word >> self.distances[place]) & 1 << place;
        word ^ difference ^ difference << self.distances[place]
    }
}

/// A bit for the hash of each word of a set. It errs on few words, and in the same way whichever bit is judged.
struct Sketch(Vec<u64>);

impl Sketch {
    fn new(words: &[u64], kept: u64) -> Self {
        let mut sketch = Self(vec![0; (words.len() / 8).next_power_of_two()]);
        for word in words {
            let (cell, bit) = sketch.locate(word & kept);
            sketch.0[cell] |= bit;
        }
        sketch
    }

    fn locate(&self, word: u64) -> (usize, u64) {
        let hash = hash(&[word]);
        ((hash >> 6) as usize & (self.0.len() - 1), 1 << (hash & 63))
    }

    fn has(&self, word: u64) -> bool {
        let (cell, bit) = self.locate(word);
        self.0[cell] & bit != 0
    }

    /// About how many words it has, by linear counting.
    fn len(&self) -> f64 {
        let (all, clear) = (64 * self.0.len(), self.0.iter().map(|cell| cell.count_zeros() as usize).sum::<usize>());
        all as f64 * (all as f64 / clear as f64).ln()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gathering_brings_the_bits_down_in_order_and_can_be_undone() {
        let mut random = fastrand::Rng::with_seed(1);
        for round in 0..2000 {
            let mut bits = random.choose_multiple(0..[7, 64][round % 2], round % (MOST_BITS + 1));
            bits.sort_unstable();
            let (grouping, word) = (Grouping::new(&bits), random.u64(..));
            let gathered = grouping.gather(word);
            assert!(bits.iter().enumerate().all(|(place, bit)| gathered >> place & 1 == word >> bit & 1));
            assert_eq!(grouping.scatter(gathered), word);
        }
    }

    #[test]
    fn it_chooses_the_bits_that_vary_freely() {
        let (bits, free) = ([3, 17, 50], 1 << 3 | 1 << 17 | 1 << 50);
        let variant = |nth: u64| (nth & 1) << 3 | (nth >> 1 & 1) << 17 | (nth >> 2 & 1) << 50;
        let words = Vec::from_iter((0..80_000).map(|nth| hash(&[nth / 8]) & !free | variant(nth)));
        let (grouping, size) = Grouping::choose(&words, 3, &[vec![0, 1, 2], vec![17]]);
        assert_eq!(grouping, Grouping::new(&bits));
        assert!((7.8..8.2).contains(&size), "{size}");
    }
}
