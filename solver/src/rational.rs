//! Guesses the integers that floating-point multipliers stand for. A wrong guess costs a proof and nothing else.

/// Doubles hold integers well beyond this, but the error of a multiplier grows with it.
const MAX_MULTIPLIER: f64 = 1e12;

/// Integers in nearly the proportions of `values`, each with its index, without the zeros.
pub fn proportions(values: &[f64]) -> Option<Vec<(usize, i64)>> {
    let largest = values.iter().fold(0.0, |most: f64, value| most.max(value.abs()));
    let noise = (largest * 1e-11).min(1e-9);
    let entries = Vec::from_iter(values.iter().copied().enumerate().filter(|(_, value)| value.abs() > noise));
    let mut scale = 1.0 / entries.iter().fold(largest, |least, (_, value)| least.min(value.abs()));
    for (_, value) in &entries {
        scale *= denominator(value.abs() * scale);
        if scale * largest > MAX_MULTIPLIER {
            return None;
        }
    }
    Some(entries.into_iter().map(|(index, value)| (index, (value * scale).round() as i64)).collect())
}

/// The denominator of the first convergent of the continued fraction that is as near to `value` as rounding explains.
fn denominator(value: f64) -> f64 {
    let (mut rest, mut before, mut current) = (value.fract(), 0.0, 1.0);
    while current < MAX_MULTIPLIER {
        let product = value * current;
        if (product - product.round()).abs() < 1e-6 + 1e-9 * product {
            break;
        }
        rest = rest.recip();
        (before, current) = (current, rest.floor() * current + before);
        rest = rest.fract();
    }
    current
}
