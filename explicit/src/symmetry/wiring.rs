//! A program that moves bits between [columns](super::columns), generated for one layout.
//!
//! Bits that move equally far between the same two columns share an instruction. Each instruction is decoded once for a
//! whole tile, which is why compiling the program would gain little.

use super::columns::{Column, LANES, all_if};

/// Some adjacent bits, counted through all the columns.
#[derive(Clone, Copy)]
pub(super) struct Field {
    pub start: usize,
    pub bits: u8,
}

/// Each output is the exclusive or of what its instructions give.
pub(super) struct Wiring {
    outputs: Vec<Instructions>,
}

#[derive(Clone, Default)]
struct Instructions {
    shifts: Vec<Shift>,
    tests: Vec<Test>,
}

/// Gives `input >> right << left & mask`.
#[derive(Clone, Copy)]
struct Shift {
    input: usize,
    right: u32,
    left: u32,
    mask: u32,
}

/// Gives `bits` where the input has `value` under `mask`. The upper halves of those are for the next column.
#[derive(Clone, Copy)]
struct Test {
    input: usize,
    mask: u64,
    value: u64,
    bits: u32,
}

impl Wiring {
    /// One that gives so many columns of zeros.
    pub fn new(outputs: usize) -> Self {
        Self { outputs: vec![Instructions::default(); outputs] }
    }

    /// Copies the input `from` to the output `to`, which is as wide.
    pub fn copy(&mut self, from: Field, to: Field) {
        for (from, to) in (from.start..).zip(to.start..).take(from.bits.into()) {
            let (input, source, target) = (from / 32, from as u32 % 32, to as u32 % 32);
            let (right, left, mask) = (source.saturating_sub(target), target.saturating_sub(source), 1 << target);
            let shifts = &mut self.outputs[to / 32].shifts;
            match shifts.iter_mut().find(|shift| (shift.input, shift.right, shift.left) == (input, right, left)) {
                Some(shift) => shift.mask ^= mask,
                None => shifts.push(Shift { input, right, left, mask }),
            }
        }
    }

    /// Inverts `bits` in the output `to` where the input `from` has `value`. Neither is wider than a column.
    pub fn flip_if(&mut self, from: Field, value: u64, to: Field, bits: u64) {
        assert!(from.bits <= 32 && to.bits <= 32, "a cell holds one of few symmetric values");
        let (shift, bits) = (from.start % 32, bits << (to.start % 32));
        let (input, mask, value) = (from.start / 32, ((1 << from.bits) - 1) << shift, value << shift);
        for (output, bits) in (to.start / 32..).zip([bits as u32, (bits >> 32) as u32]).filter(|&(_, bits)| bits != 0) {
            self.outputs[output].tests.push(Test { input, mask, value, bits });
        }
    }

    #[inline(always)]
    pub fn apply(&self, inputs: &[Column], outputs: &mut [Column]) {
        for (Instructions { shifts, tests }, output) in self.outputs.iter().zip(outputs) {
            let mut sum = [0; LANES];
            for &Shift { input, right, left, mask } in shifts {
                sum.iter_mut().zip(&inputs[input]).for_each(|(sum, input)| *sum ^= input >> right << left & mask);
            }
            for test in tests {
                test.apply(inputs, &mut sum);
            }
            *output = sum;
        }
    }
}

impl Test {
    #[inline(always)]
    fn apply(&self, inputs: &[Column], sum: &mut Column) {
        let fits = |input: u32, shift: u32| all_if(input & (self.mask >> shift) as u32 == (self.value >> shift) as u32);
        let low = &inputs[self.input];
        if self.mask >> 32 == 0 {
            (0..LANES).for_each(|lane| sum[lane] ^= fits(low[lane], 0) & self.bits);
        } else {
            let high = &inputs[self.input + 1];
            (0..LANES).for_each(|lane| sum[lane] ^= fits(low[lane], 0) & fits(high[lane], 32) & self.bits);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::columns::{columns, flip, load};
    use super::*;

    #[test]
    fn a_wiring_does_what_it_was_told_wherever_the_fields_are() {
        for seed in 0..200 {
            let mut dice = fastrand::Rng::with_seed(seed);
            let states = Vec::from_iter((0..dice.usize(1..=LANES)).map(|_| dice.u128(..)));
            let (mut wiring, mut expected) = (Wiring::new(4), states.clone());
            for _ in 0..8 {
                let (bits, is_copy) = (dice.u8(1..6), dice.bool());
                let [from, to] = [(); 2].map(|()| Field { start: dice.usize(..=128 - usize::from(bits)), bits });
                let [value, flips] = [(); 2].map(|()| dice.u64(..1 << bits));
                if is_copy {
                    wiring.copy(from, to)
                } else {
                    wiring.flip_if(from, value, to, flips)
                }
                for (state, expected) in states.iter().zip(&mut expected) {
                    let read = (state >> from.start) as u64 & ((1 << bits) - 1);
                    *expected ^= u128::from(if is_copy { read } else { flips * u64::from(read == value) }) << to.start;
                }
            }
            let words = |all: &[u128]| Vec::from_iter(all.iter().flat_map(|&it| [it as u64, (it >> 64) as u64]));
            let (mut tile, mut inputs, mut outputs) = (words(&states), columns(4), columns(4));
            load(&tile, &mut inputs);
            wiring.apply(&inputs, &mut outputs);
            flip(&mut tile, &outputs);
            assert_eq!(tile, words(&expected), "seed {seed}");
        }
    }
}
