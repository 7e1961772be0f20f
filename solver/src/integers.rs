//! Arithmetic that the exact parts share.

/// The greatest common divisor, which is not negative.
pub fn gcd(mut a: i64, mut b: i64) -> i64 {
    while b != 0 {
        (a, b) = (b, a % b);
    }
    a.abs()
}
