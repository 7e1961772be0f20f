//! Which worker owns a state: a hash of some of its bits says so.
//!
//! The owner of a state of one word stands for some of its bits, as the position in Cleary's table (1984) does. A run of
//! k bits, where 2^k is at most the number of workers, is added to the hash of the others. A store then keeps only those
//! others, and so a bitmap is split among the workers as a table is.

use spelunk_runtime::Shape;

/// The bits that decide who owns a state.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Basis {
    pub mask: Vec<u64>,
    /// One of them, at or near which the owner stands for some.
    pub pivot: u32,
    pub seed: u64,
}

impl Basis {
    pub fn whole(shape: &Shape) -> Self {
        Self { mask: vec![u64::MAX; shape.words()], pivot: 0, seed: 0 }
    }
}

#[derive(Clone, Debug)]
pub struct Partition {
    /// The bits that are hashed.
    mask: Vec<u64>,
    rule: Rule,
}

/// All of a partition but its mask, to be kept in registers.
#[derive(Clone, Copy, Debug)]
pub struct Rule {
    owners: u64,
    seed: u64,
    /// The owner stands for so many bits, from this one on.
    implied: u32,
    start: u32,
}

impl Partition {
    /// A partition among the first `owners` workers.
    pub fn new(shape: &Shape, owners: usize, basis: Basis) -> Self {
        let Basis { mut mask, pivot, seed } = basis;
        let implied = if shape.words() == 1 { owners.ilog2().min(shape.bits as u32) } else { 0 };
        let start = if implied == 0 { 0 } else { pivot.min(shape.bits as u32 - implied) };
        mask[0] &= !(((1 << implied) - 1) << start);
        Self { mask, rule: Rule { owners: owners as u64, seed, implied, start } }
    }

    /// Whether the first worker owns all states.
    pub fn is_sole(&self) -> bool {
        self.rule.owners == 1
    }

    pub fn owner(&self, state: &[u64]) -> usize {
        self.rule.owner(state, &self.mask)
    }

    /// For a loop over many states.
    pub fn parts(&self) -> (Rule, &[u64]) {
        (self.rule, &self.mask)
    }

    /// The shape of the keys that stores keep.
    pub fn key_shape(&self, shape: &Shape) -> Shape {
        let (mut keys, implied, start) = (shape.clone(), self.rule.implied as usize, self.rule.start as usize);
        keys.bits -= implied;
        keys.middle -= shape.middle.saturating_sub(start).min(implied);
        keys
    }

    /// The keys of `states`, which may be put in `room`.
    pub fn keys<'a>(&self, states: &'a [u64], room: &'a mut Vec<u64>) -> &'a [u64] {
        let (implied, below) = (self.rule.implied, (1 << self.rule.start) - 1);
        if implied == 0 {
            return states;
        }
        room.clear();
        room.extend(states.iter().map(|state| state >> implied & !below | state & below));
        room
    }

    /// Turns the keys of `owner` back into states.
    pub fn restore(&self, keys: &mut [u64], owner: usize) {
        let (rule, mask, below) = (self.rule, self.mask[0], (1 << self.rule.start) - 1);
        for key in keys.iter_mut().filter(|_| rule.implied > 0) {
            let others = (*key & !below) << rule.implied | *key & below;
            let run = (owner as u64).wrapping_sub(rule.first_owner(&[others], &[mask]));
            *key = others | run.min(run.wrapping_add(rule.owners)) << rule.start;
        }
    }
}

impl Rule {
    #[inline(always)]
    pub fn owner(self, state: &[u64], mask: &[u64]) -> usize {
        let owner = self.first_owner(state, mask) + (state[0] >> self.start & ((1 << self.implied) - 1));
        owner.min(owner.wrapping_sub(self.owners)) as usize
    }

    #[inline(always)]
    fn first_owner(self, state: &[u64], mask: &[u64]) -> u64 {
        ((hash(self.seed, state.iter().zip(mask).map(|(word, mask)| word & mask)) >> 32) * self.owners) >> 32
    }
}

/// Folded multiplication, with other keys than the stores' hashes have, so that each worker's table fills evenly.
#[inline(always)]
pub fn hash(seed: u64, words: impl Iterator<Item = u64>) -> u64 {
    const KEYS: [u64; 3] = [0x2d35_8dcc_aa6c_78a5, 0x8bb8_4b93_962e_acc9, 0x4b33_a62e_d433_d4a3];
    let fold = |hash: u64, word: u64| {
        let product = u128::from(hash ^ word) * u128::from(KEYS[1]);
        product as u64 ^ (product >> 64) as u64
    };
    words.fold(KEYS[0] ^ seed, fold).wrapping_mul(KEYS[2])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_and_its_owner_give_the_state_back() {
        let mut dice = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let (bits, workers) = (dice.usize(0..=64), dice.usize(1..70));
            let basis = Basis { mask: vec![dice.u64(..)], pivot: dice.u32(..64), seed: dice.u64(..) };
            let shape = Shape::new(vec![0], bits, 1);
            let partition = Partition::new(&shape, workers, basis);
            let state = [dice.u64(..).checked_shr(64 - bits as u32).unwrap_or(0)];
            let (owner, mut key) = (partition.owner(&state), partition.keys(&state, &mut Vec::new()).to_vec());
            assert!(64 - key[0].leading_zeros() as usize <= partition.key_shape(&shape).bits);
            partition.restore(&mut key, owner);
            assert!(owner < workers && key == state, "{state:?} of {bits} bits among {workers}");
        }
    }

    #[test]
    fn regular_states_are_shared_evenly() {
        for (words, shift, workers) in [(1, 0, 3), (1, 4, 2), (1, 40, 7), (3, 0, 4), (3, 45, 5)] {
            let shape = Shape::new(vec![0; words], 64, 1);
            let (partition, mut shares) = (Partition::new(&shape, workers, Basis::whole(&shape)), vec![0; workers]);
            (0..10_000 * workers as u64).for_each(|it| shares[partition.owner(&vec![it << shift; words])] += 1);
            assert!(shares.iter().all(|share| (9_500..10_500).contains(share)), "{shares:?}");
        }
    }
}
