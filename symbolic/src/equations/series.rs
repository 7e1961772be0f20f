//! In how many ways a merged place can hold each number of tokens.
//!
//! From some number on that is a polynomial, so its generating function is a polynomial over a power of `1 - x`. Merging
//! two places multiplies their functions, and the value at 50,000 tokens is a few binomial coefficients.

use num_bigint::{BigInt, BigUint};
use spelunk_ir::Range;

/// `Σ ways(m) · x^m = numerator(x) / (1 - x)^poles`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Series {
    numerator: Vec<BigInt>,
    /// At least 1.
    poles: usize,
}

/// The range of a place that nothing is asked of.
pub(super) const ANY: Range = Range::new(0, i64::MAX);

impl Series {
    /// A place of the original net, whose tokens lie in `range`.
    pub fn of_place(range: Range) -> Self {
        let mut numerator = vec![BigInt::ZERO; range.min as usize];
        numerator.push(1.into());
        if range.max < ANY.max {
            numerator.resize(range.max as usize + 1, BigInt::ZERO);
            numerator.push((-1).into());
        }
        Self { numerator, poles: 1 }
    }

    /// The work that an operation on it takes, roughly.
    pub fn size(&self) -> usize {
        self.numerator.len() + self.poles
    }

    /// For the place that holds the tokens of both.
    pub fn sum(&self, other: &Self) -> Self {
        let mut numerator = vec![BigInt::ZERO; self.numerator.len() + other.numerator.len()];
        for (position, one) in self.numerator.iter().enumerate() {
            numerator[position..].iter_mut().zip(&other.numerator).for_each(|(total, other)| *total += one * other);
        }
        Self::trimmed(numerator, self.poles + other.poles)
    }

    /// For this place, where `twin` always has `surplus` tokens more.
    pub fn with_twin(&self, twin: &Self, surplus: i64) -> Self {
        let poles = self.poles + twin.poles - 1;
        // Both are polynomials from the end of their numerators on, so this many values determine the product.
        let known = 0..(self.numerator.len().max(twin.numerator.len()) + poles) as i64;
        let mut numerator =
            Vec::from_iter(known.map(|tokens| BigInt::from(self.ways(tokens) * twin.ways(tokens + surplus))));
        for _ in 0..poles {
            for position in (1..numerator.len()).rev() {
                numerator[position] = &numerator[position] - &numerator[position - 1];
            }
        }
        Self::trimmed(numerator, poles)
    }

    pub fn ways(&self, tokens: i64) -> BigUint {
        let (tokens, bars) = (tokens as u64, self.poles as u64 - 1);
        // The ways to spread `tokens - position` tokens over the poles.
        let mut spreads = (1..=bars).fold(BigInt::from(1), |product, bar| product * (tokens + bar) / bar);
        let mut total = BigInt::ZERO;
        for (coefficient, left) in self.numerator.iter().zip((0..=tokens).rev()) {
            total += coefficient * &spreads;
            spreads = spreads * left / (left + bars).max(1);
        }
        total.try_into().expect("a number of ways is not negative")
    }

    fn trimmed(mut numerator: Vec<BigInt>, poles: usize) -> Self {
        while numerator.pop_if(|last| *last == BigInt::ZERO).is_some() {}
        Self { numerator, poles }
    }
}
