//! Which worker owns a state.
//!
//! The owner of a state of one word stands for some of its bits, as the position in Cleary's table (1984) does. The
//! lowest k bits, where 2^k is at most the number of workers, are added to a hash of the others. A store then keeps
//! only those others, and so a bitmap is split among the workers as a table is.

use spelunk_runtime::Shape;

#[derive(Clone, Copy, Debug)]
pub struct Partition {
    workers: u64,
    /// The low bits that the owner stands for.
    implied: u32,
}

impl Partition {
    pub fn new(shape: &Shape, workers: usize) -> Self {
        let implied = if shape.words() == 1 { workers.ilog2().min(shape.bits as u32) } else { 0 };
        Self { workers: workers as u64, implied }
    }

    /// The owner of `state`, and a hash of it.
    #[inline(always)]
    pub fn locate(self, state: &[u64]) -> (usize, usize) {
        let (hash, low) = match *state {
            [word] => (hash(&[word >> self.implied]), word & ((1 << self.implied) - 1)),
            _ => (hash(state), 0),
        };
        let owner = self.first_owner(hash) + low;
        (owner.min(owner.wrapping_sub(self.workers)) as usize, ((hash >> 16) + low) as usize)
    }

    #[inline(always)]
    fn first_owner(self, hash: u64) -> u64 {
        ((hash >> 32) * self.workers) >> 32
    }

    /// The shape of the keys that stores keep.
    pub fn key_shape(self, shape: &Shape) -> Shape {
        let mut keys = shape.clone();
        (keys.bits, keys.middle) =
            (shape.bits - self.implied as usize, shape.middle.saturating_sub(self.implied as usize));
        keys
    }

    /// The keys of `states`, which may be put in `room`.
    pub fn keys<'a>(self, states: &'a [u64], room: &'a mut Vec<u64>) -> &'a [u64] {
        if self.implied == 0 {
            return states;
        }
        room.clear();
        room.extend(states.iter().map(|state| state >> self.implied));
        room
    }

    /// Turns the keys of `owner` back into states.
    pub fn restore(self, keys: &mut [u64], owner: usize) {
        for key in keys.iter_mut().filter(|_| self.implied > 0) {
            let low = (owner as u64).wrapping_sub(self.first_owner(hash(&[*key])));
            *key = *key << self.implied | low.min(low.wrapping_add(self.workers));
        }
    }
}

/// Folded multiplication, with other keys than the stores' hashes have, so that each worker's table fills evenly.
#[inline(always)]
fn hash(words: &[u64]) -> u64 {
    const KEYS: [u64; 3] = [0x2d35_8dcc_aa6c_78a5, 0x8bb8_4b93_962e_acc9, 0x4b33_a62e_d433_d4a3];
    let fold = |hash: u64, word: &u64| {
        let product = u128::from(hash ^ word) * u128::from(KEYS[1]);
        product as u64 ^ (product >> 64) as u64
    };
    words.iter().fold(KEYS[0], fold).wrapping_mul(KEYS[2])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_and_its_owner_give_the_state_back() {
        let mut dice = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let (bits, workers) = (dice.usize(0..=64), dice.usize(1..70));
            let partition = Partition::new(&Shape::new(vec![0], bits, 1), workers);
            let state = [dice.u64(..).checked_shr(64 - bits as u32).unwrap_or(0)];
            let (owner, mut key) = (partition.locate(&state).0, partition.keys(&state, &mut Vec::new()).to_vec());
            partition.restore(&mut key, owner);
            assert!(owner < workers && key == state, "{state:?} of {bits} bits among {workers}");
        }
    }

    #[test]
    fn regular_states_are_shared_evenly() {
        for (words, shift, workers) in [(1, 0, 3), (1, 4, 2), (1, 40, 7), (3, 0, 4), (3, 45, 5)] {
            let (partition, mut shares) =
                (Partition::new(&Shape::new(vec![0; words], 64, 1), workers), vec![0; workers]);
            (0..10_000 * workers as u64).for_each(|it| shares[partition.locate(&vec![it << shift; words]).0] += 1);
            assert!(shares.iter().all(|share| (9_500..10_500).contains(share)), "{shares:?}");
        }
    }
}
