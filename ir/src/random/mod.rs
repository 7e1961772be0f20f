//! Seeded random models and a plain exhaustive search, for the tests of every crate. Equal seeds give equal models.

mod binders;
mod explore;
mod expression;
mod net;
mod program;

pub use binders::program_with_binders;
pub use explore::{Halt, StateSpace};
pub use net::net;
pub use program::program;

use crate::{BinaryOp, IntType, UnaryOp};

/// Every operator on one value.
pub const UNARY_OPS: [UnaryOp; 6] = {
    use UnaryOp::*;
    [Negate, Complement, Not, Wrap(IntType::U8), Wrap(IntType::I16), Wrap(IntType::I32)]
};

/// Every operator on two values.
pub const BINARY_OPS: [BinaryOp; 16] = {
    use BinaryOp::*;
    [Add, Sub, Mul, Div, Rem, Shl, Shr, BitAnd, BitOr, BitXor, Eq, Ne, Lt, Le, Gt, Ge]
};

/// No [`program`] has more states than this, and most of the [nets](net) that have more are unbounded.
pub const MAX_STATES: usize = 4000;

/// The generator for a seed. A number in `SPELUNK_ROUND` gives every seed another meaning, and so every test new cases.
pub fn rng(seed: u64) -> fastrand::Rng {
    fastrand::Rng::with_seed(seed ^ round() << 32)
}

/// The number in `SPELUNK_ROUND`, or 0.
pub fn round() -> u64 {
    std::env::var("SPELUNK_ROUND").map_or(0, |round| round.parse().expect("a round is a number"))
}

/// Asserts that a test has met enough cases of some kind. Another [round](crate::random::round) than 0 may miss that by
/// chance, which is no fault. The condition is evaluated in every round.
#[macro_export]
macro_rules! floor {
    ($is_enough:expr $(, $($message:tt)*)?) => {
        assert!($is_enough || $crate::random::round() != 0 $(, $($message)*)?)
    };
}

struct Dice(fastrand::Rng);

impl Dice {
    fn new(seed: u64) -> Self {
        Self(rng(seed))
    }

    fn one_in(&mut self, cases: u32) -> bool {
        self.0.u32(..cases) == 0
    }

    fn below(&mut self, count: usize) -> usize {
        self.0.u32(..count as u32) as usize
    }

    fn count(&mut self, min: usize, max: usize) -> usize {
        min + self.below(max - min + 1)
    }

    fn within(&mut self, range: crate::Range) -> i64 {
        self.0.i64(range.min..=range.max)
    }

    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }
}
