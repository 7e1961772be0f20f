//! A code whose parts are windows of 16 bits, so that a plain array gives each value's share of the key.
//!
//! A key then costs one load for each window, with no hash and no comparison. Only the pages of values that occur are touched.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::{Mutex, MutexGuard};

use spelunk_platform::cpu;

use super::allotment::Allotment;
use super::{Code, Coder, MOST_KEY_BITS};
use crate::memory::{Lease, OutOfMemory, Region};
use crate::store::{Company, Full, Resources, Statistics};
use crate::{Crew, Cutoff};

const BITS: usize = 16;
const PER_WORD: usize = 64 / BITS;
const VALUES: usize = 1 << BITS;

/// Which of a word's four quarters in memory is the lowest.
const LOW_QUARTER: usize = if cfg!(target_endian = "big") { 3 } else { 0 };

pub(in crate::store) struct Windows {
    words: usize,
    /// For each window and value, the complement of the bits that it adds to a key; or zero if it has not occurred.
    shares: Region,
    /// For each window and number, the value, at its place in its word.
    values: Vec<Vec<AtomicU64>>,
    lease: Lease,
    /// How many values each window has met. The last may have found no room.
    counts: Mutex<Vec<u64>>,
    allotment: Allotment,
}

impl Windows {
    /// The most words that a state may have. The windows of more seldom fit one key.
    pub const MOST_WORDS: usize = 4;

    /// The memory that it leases at once.
    pub fn bytes(words: usize) -> usize {
        8 * PER_WORD * VALUES * words
    }

    pub fn new(words: usize, resources: &Resources) -> Result<Self, OutOfMemory> {
        let windows = PER_WORD * words;
        Ok(Self {
            words,
            shares: Region::new(windows * VALUES, false, &resources.budget)?,
            values: (0..windows).map(|_| vec![AtomicU64::new(0)]).collect(),
            lease: resources.budget.lease(),
            counts: vec![0; windows].into(),
            allotment: Allotment::new(windows),
        })
    }

    fn counts(&self) -> MutexGuard<'_, Vec<u64>> {
        self.counts.lock().expect("numbering a value does not panic")
    }

    /// The key of `state`, after its new values have been numbered.
    #[cold]
    fn learn(&self, state: &[u64]) -> Result<u64, Full> {
        let (mut counts, mut key) = (self.counts(), 0);
        for (window, (count, field)) in counts.iter_mut().zip(self.allotment.fields()).enumerate() {
            let shift = window % PER_WORD * BITS;
            let value = usize::from((state[window / PER_WORD] >> shift) as u16);
            let share = &self.shares.shared()[window * VALUES + value];
            if share.load(Relaxed) == 0 {
                let number = (*count).min(field.top + 1);
                *count = number + 1;
                self.values[window].get(number as usize).ok_or(Full)?.store((value as u64) << shift, Relaxed);
                share.store(!self.allotment.key(field.row(number)), Release);
            }
            key |= !share.load(Relaxed);
        }
        Ok(key)
    }

    #[inline(always)]
    fn encode_words<const WORDS: usize>(&self, states: &[u64], keys: &mut [u64]) -> Result<(), Full> {
        let shares = &self.shares.shared()[..WORDS * PER_WORD * VALUES];
        for (key, state) in keys.iter_mut().zip(states.as_chunks::<WORDS>().0) {
            let values = bytemuck::cast_slice::<u64, u16>(state);
            let share =
                |window: usize| shares[window * VALUES + usize::from(values[window ^ LOW_QUARTER])].load(Acquire);
            let complement = (0..WORDS * PER_WORD).fold(u64::MAX, |all, window| all & share(window));
            *key = if complement == 0 { self.learn(state)? } else { !complement };
        }
        Ok(())
    }
}

impl Code for Windows {
    fn coder(&self, _: Company) -> Box<dyn Coder + Send + '_> {
        Box::new(WindowCoder { code: self, rows: Vec::new() })
    }

    fn fields(&self) -> Vec<Vec<u32>> {
        self.allotment.key_bits()
    }

    fn key_bits(&self) -> u32 {
        self.allotment.bits_for(self.counts().iter().copied())
    }

    fn grow(&mut self, _: Crew<'_>) -> Result<(), Cutoff> {
        if self.key_bits() > MOST_KEY_BITS {
            return Err(Cutoff::Memory);
        }
        let counts = self.counts.get_mut().expect("numbering a value does not panic");
        self.lease.resize(counts.iter().map(|&count| 8 * count.next_power_of_two() as usize).sum())?;
        self.allotment.widen(counts.iter().copied())?;
        for ((values, count), field) in self.values.iter_mut().zip(counts).zip(self.allotment.fields()) {
            // The value that found no room will come again.
            *count = (*count).min(values.len() as u64);
            values.resize_with(field.top as usize + 1, AtomicU64::default);
        }
        Ok(())
    }

    fn statistics(&self) -> Statistics {
        let (allocated_bytes, used_bytes) = (self.shares.bytes() + self.lease.bytes(), 2 * self.lease.bytes());
        Statistics { structure: "numbered windows", allocated_bytes, used_bytes, ..Statistics::default() }
    }
}

struct WindowCoder<'a> {
    code: &'a Windows,
    rows: Vec<u64>,
}

impl Coder for WindowCoder<'_> {
    fn decode(&mut self, keys: &[u64], states: &mut [u64]) {
        let Windows { words, values, allotment, .. } = self.code;
        self.rows.resize(keys.len(), 0);
        cpu::accelerated(
            #[inline(always)]
            || {
                self.rows.iter_mut().zip(keys).for_each(|(row, &key)| *row = allotment.row(key));
                let windows = values.as_chunks::<PER_WORD>().0.iter().zip(allotment.fields().as_chunks::<PER_WORD>().0);
                for (word, (values, &fields)) in windows.enumerate() {
                    let values: [_; PER_WORD] = std::array::from_fn(|nth| &values[nth][..=fields[nth].top as usize]);
                    for (state, &row) in states.chunks_exact_mut(*words).zip(&self.rows) {
                        let value = |window: usize| values[window][fields[window].read(row)].load(Relaxed);
                        state[word] = (0..PER_WORD).fold(0, |word, window| word | value(window));
                    }
                }
            },
        );
    }

    fn encode(&mut self, states: &[u64], _: &mut dyn FnMut(&mut Vec<u32>), keys: &mut Vec<u64>) -> Result<(), Full> {
        keys.resize(states.len() / self.code.words, 0);
        match self.code.words {
            1 => self.code.encode_words::<1>(states, keys),
            2 => self.code.encode_words::<2>(states, keys),
            3 => self.code.encode_words::<3>(states, keys),
            _ => self.code.encode_words::<{ Windows::MOST_WORDS }>(states, keys),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Control;
    use crate::memory::Budget;
    use crate::store::Tuning;

    /// A thread whose state found no room may pause again before it comes back to that.
    #[test]
    fn keys_have_no_more_bits_than_it_says_whatever_comes_between_two_growths() {
        let resources = Resources { budget: Budget::new(1 << 30), tuning: Tuning::default() };
        let (mut code, mut random) = (Windows::new(1, &resources).unwrap(), fastrand::Rng::with_seed(1));
        let (mut keys, mut bits) = (Vec::new(), 0);
        for _ in 0..2000 {
            let state = random.u64(..20) << (16 * random.u32(..4));
            if code.coder(Company::Alone).encode(&[state], &mut |_| {}, &mut keys).is_ok() {
                assert_eq!(keys[0] >> bits, 0);
            } else {
                bits = code.key_bits();
                code.grow(Crew::new(1, &Control::default())).unwrap();
                assert_eq!(bits as usize, code.fields().concat().len());
            }
        }
        assert_eq!(bits, 20);
    }
}
