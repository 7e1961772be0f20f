//! Choosing the bits whose hash names a state's owner, from a sample of a level.
//!
//! A step that changes none of them stays at home. It costs no message, and finds its target's neighbours in the same
//! store. But states that agree in all of them form a class that cannot be split, so there must be enough to share
//! evenly. Bits are added greedily, each the one that splits classes most for the steps that it sends away.

use spelunk_runtime::batch::Batch;
use spelunk_runtime::search::Search;
use spelunk_runtime::{Expander, Shape};

use super::partition::{Basis, Partition, hash};

/// Classes are split until two states are as seldom in the same as if each of two workers had so many of one size.
const CLASSES: usize = 24;
/// A basis must keep this share of the steps at home, beyond those that stay by chance.
const LEAST_KEPT: f64 = 0.1;
/// What a bit costs even if no step of the sample changes it.
const LEAST_COST: f64 = 0.01;
const MOST_STEPS: usize = 1 << 13;
const MOST_CANDIDATES: usize = 256;
const SEEDS: u64 = 16;

/// States of a level, and for some steps from those, the bits that each changes.
pub struct Sample {
    words: usize,
    states: Vec<u64>,
    changes: Vec<u64>,
}

impl Sample {
    /// `via` has the command that led to each state, since steps that are skipped are not sent either.
    pub fn new(search: &Search<'_>, states: Vec<u64>, via: &[u32]) -> Self {
        let (words, mut changes) = (search.system.shape().words(), Vec::new());
        let mut expander = Expander::new(search.system, &search.budget);
        // Several passes spread the steps over the sample, if there is no room for all.
        for position in (0..8).flat_map(|pass| (pass..via.len()).step_by(8)) {
            let state = &states[position * words..][..words];
            let batch = Batch { states: state, skip_rows: &via[position..=position], skip_sets: search.skip_sets };
            let room = (MOST_STEPS * words.min(8)).saturating_sub(changes.len()).div_ceil(words) * words;
            if room == 0 || expander.expand(batch).is_err() {
                break;
            }
            let pairs = expander.targets().iter().zip(state.iter().cycle()).take(room);
            changes.extend(pairs.map(|(after, before)| after ^ before));
        }
        Self { words, states, changes }
    }

    /// A basis for so many `workers`, unless none is much better than the whole state.
    pub fn basis(&self, shape: &Shape, workers: usize) -> Option<Basis> {
        let (bits, mut mask) = (self.choose_bits(workers)?, vec![0; self.words]);
        bits.iter().for_each(|bit| mask[bit / 64] |= 1 << (bit % 64));
        let seeds = (0..SEEDS).map(|number| hash(0, [number].into_iter()));
        let bases = seeds.map(|seed| Basis { mask: mask.clone(), pivot: bits[0] as u32, seed });
        bases.min_by_key(|basis| self.largest_share(&Partition::new(shape, workers, basis.clone()), workers))
    }

    fn largest_share(&self, partition: &Partition, workers: usize) -> usize {
        let mut shares = vec![0; workers];
        self.states.chunks(self.words).for_each(|state| shares[partition.owner(state)] += 1);
        shares.into_iter().max().unwrap_or(0)
    }

    fn choose_bits(&self, workers: usize) -> Option<Vec<usize>> {
        let (states, steps) = (self.states.len() / self.words, self.changes.len() / self.words);
        let (candidates, mut classes) = (self.candidates(), Classes::one(states));
        let (mut bits, mut kept) = (Vec::new(), Column::of((0..steps).map(|_| true)));
        // The more workers there are, the further the fullest is from the mean, so each needs more classes.
        let wanted = CLASSES * workers * workers.ilog2().pow(2) as usize;
        while classes.pairs() * wanted > states * states {
            let (pairs, kept_steps) = (classes.pairs() as f64, kept.count() as f64);
            let merits = candidates.iter().map(|candidate| {
                let gain = (pairs / classes.pairs_after(&candidate.is_set) as f64).ln();
                let cost = (kept_steps / kept.without(&candidate.changes).count() as f64).ln();
                (gain / (cost + LEAST_COST), candidate)
            });
            let (_, best) = merits.filter(|(merit, _)| *merit > 0.0).max_by(|one, other| one.0.total_cmp(&other.0))?;
            classes.split(&best.is_set);
            kept = kept.without(&best.changes);
            bits.push(best.bit);
        }
        (!bits.is_empty() && kept.count() as f64 >= LEAST_KEPT * steps as f64).then_some(bits)
    }

    /// The bits that vary in the sample, and of very many those that change least.
    fn candidates(&self) -> Vec<Candidate> {
        let column = |rows: &[u64], bit: usize| {
            Column::of(rows.chunks_exact(self.words).map(|row| row[bit / 64] >> (bit % 64) & 1 == 1))
        };
        let mut varying = vec![0; self.words];
        for state in self.states.chunks(self.words) {
            (0..self.words).for_each(|word| varying[word] |= state[word] ^ self.states[word]);
        }
        let bits = (0..64 * self.words).filter(|bit| varying[bit / 64] >> (bit % 64) & 1 == 1);
        let candidate = |bit| Candidate { bit, is_set: column(&self.states, bit), changes: column(&self.changes, bit) };
        let mut candidates = Vec::from_iter(bits.map(candidate));
        candidates.sort_by_cached_key(|candidate| candidate.changes.count());
        candidates.truncate(MOST_CANDIDATES);
        candidates
    }
}

/// A bit, the states in which it is set, and the steps that change it.
struct Candidate {
    bit: usize,
    is_set: Column,
    changes: Column,
}

/// A set of states or steps of the sample.
struct Column(Vec<u64>);

impl Column {
    fn of(members: impl ExactSizeIterator<Item = bool>) -> Self {
        let mut words = vec![0; members.len().div_ceil(64)];
        members.enumerate().for_each(|(row, is_member)| words[row / 64] |= u64::from(is_member) << (row % 64));
        Self(words)
    }

    fn has(&self, row: usize) -> bool {
        self.0[row / 64] >> (row % 64) & 1 == 1
    }

    fn count(&self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    fn without(&self, other: &Self) -> Self {
        Self(self.0.iter().zip(&other.0).map(|(own, other)| own & !other).collect())
    }
}

/// The states of the sample that agree in the bits so far.
struct Classes(Vec<Vec<usize>>);

impl Classes {
    fn one(states: usize) -> Self {
        Self(vec![(0..states).collect()])
    }

    /// The ordered pairs of different states that are in one class.
    fn pairs(&self) -> usize {
        self.0.iter().map(|class| pairs_among(class.len())).sum()
    }

    fn pairs_after(&self, is_set: &Column) -> usize {
        let after = |class: &Vec<usize>| {
            let set = class.iter().filter(|&&state| is_set.has(state)).count();
            pairs_among(set) + pairs_among(class.len() - set)
        };
        self.0.iter().map(after).sum()
    }

    fn split(&mut self, is_set: &Column) {
        let halves = self.0.iter().map(|class| class.iter().partition(|&&state| is_set.has(state)));
        self.0 = halves.flat_map(<[Vec<usize>; 2]>::from).filter(|class| class.len() > 1).collect();
    }
}

fn pairs_among(states: usize) -> usize {
    states * states.saturating_sub(1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_takes_bits_that_vary_and_seldom_change_and_those_share_other_states_evenly() {
        let mut dice = fastrand::Rng::with_seed(3);
        for (words, workers) in [(1, 2), (1, 3), (2, 2), (5, 4)] {
            // In each word the low 20 bits change often and the next 20 seldom. The others are always clear.
            let mut states = || Vec::from_iter((0..2000 * words).map(|_| dice.u64(..1 << 40)));
            let (states, others) = (states(), Sample { words, states: states(), changes: Vec::new() });
            let mut change = || dice.u64(..1 << 20) | u64::from(dice.u8(..10) == 0) << dice.u32(20..40);
            let sample = Sample { words, states, changes: Vec::from_iter((0..4000 * words).map(|_| change())) };
            let shape = Shape::new(vec![0; words], 64 * words, 1);
            let basis = sample.basis(&shape, workers).unwrap();
            assert!(basis.mask.iter().all(|mask| mask & !(0xfffff << 20) == 0), "{basis:?}");
            let largest = others.largest_share(&Partition::new(&shape, workers, basis), workers);
            assert!(largest * workers < 2400, "{largest} of 2000 for one of {workers}");
        }
    }

    #[test]
    fn there_is_no_basis_if_every_step_changes_everything() {
        let mut dice = fastrand::Rng::with_seed(4);
        let [states, changes] = [(); 2].map(|()| Vec::from_iter((0..2000).map(|_| dice.u64(..))));
        assert_eq!(Sample { words: 1, states, changes }.basis(&Shape::new(vec![0], 64, 1), 2), None);
    }
}
