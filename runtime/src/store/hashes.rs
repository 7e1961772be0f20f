//! The hash functions of the stores.

const HIGH_FACTOR: u64 = 0x9e37_79b9_7f4a_7c15;
const FACTORS: [u32; 2] = [0x21f0_aaad, 0x735a_2d97];

/// A well-mixed hash of a record, by folded multiplication as in wyhash.
#[inline(always)]
pub(super) fn hash(record: &[u64]) -> u64 {
    const KEYS: [u64; 3] = [0x243f_6a88_85a3_08d3, 0x9e37_79b9_7f4a_7c15, 0xb7e1_5162_8aed_2a6b];
    let fold = |left: u64, right: u64| {
        let product = u128::from(left) * u128::from(right);
        product as u64 ^ (product >> 64) as u64
    };
    let (pairs, rest) = record.as_chunks();
    let pairs = pairs.iter().fold(0, |hash, &[low, high]| fold(low ^ KEYS[0], high ^ KEYS[1] ^ hash));
    let all = rest.iter().fold(pairs, |hash, last| fold(last ^ KEYS[0], KEYS[1] ^ hash));
    fold(all, KEYS[2])
}

/// A hash of 20 bits for the small tables in which a collision costs little.
#[inline(always)]
pub(super) fn quick(record: &[u64]) -> usize {
    (record.iter().fold(0u64, |hash, word| (hash.swap_bytes() ^ word).wrapping_mul(HIGH_FACTOR)) >> 44) as usize
}

/// A bijection that mixes all bits into the low half and leaves the high half alone. So a hash has no more significant
/// bits than its word, or 32, and does not depend on how many the words may come to have.
#[inline(always)]
pub(super) fn mix(word: u64) -> u64 {
    let mut low = word as u32 ^ spread_high(word);
    for factor in FACTORS {
        low = (low ^ low >> 16).wrapping_mul(factor);
    }
    word >> 32 << 32 | u64::from(low ^ low >> 16)
}

pub(super) fn unmix(hash: u64) -> u64 {
    const INVERSES: [u32; 2] = [inverse(FACTORS[1]), inverse(FACTORS[0])];
    let mut low = hash as u32;
    for factor in INVERSES {
        low = (low ^ low >> 16).wrapping_mul(factor);
    }
    hash >> 32 << 32 | u64::from(low ^ low >> 16 ^ spread_high(hash))
}

#[inline(always)]
fn spread_high(word: u64) -> u32 {
    ((word >> 32).wrapping_mul(HIGH_FACTOR) >> 32) as u32
}

/// The inverse of an odd number modulo 2^32, by Newton's method: each round doubles the right bits.
const fn inverse(odd: u32) -> u32 {
    let mut inverse = odd;
    while odd.wrapping_mul(inverse) != 1 {
        inverse = inverse.wrapping_mul(2u32.wrapping_sub(odd.wrapping_mul(inverse)));
    }
    inverse
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_hash_is_invertible_and_adds_no_high_bits() {
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..10_000 {
            let word = random.u64(..) >> random.u32(..64);
            assert_eq!(unmix(mix(word)), word);
            assert_eq!(mix(word) >> 32, word >> 32);
        }
    }
}
