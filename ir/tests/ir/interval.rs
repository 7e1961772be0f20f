use fastrand::Rng;
use spelunk_ir::random::{BINARY_OPS, UNARY_OPS};
use spelunk_ir::{BinaryOp, Range};

/// A range between values that lie near a point where some operator wraps.
fn awkward_range(rng: &mut Rng) -> Range {
    let points = [0, 0, 0, 64, 256, -32768, 1 << 31, 1 << 32, 1 << 62, i64::MIN, rng.i64(..)];
    let first = rng.choice(points).unwrap();
    let second = if rng.bool() { first } else { rng.choice(points).unwrap() };
    let [first, second] = [first, second].map(|point| point.wrapping_add(rng.i64(-5..=5)));
    Range::new(first.min(second), first.max(second))
}

fn samples(range: Range, rng: &mut Rng) -> Vec<i64> {
    let inner = (0..4).map(|_| rng.i64(range.min..=range.max));
    inner.chain([i64::MIN, -1, 0, 1, i64::MAX].map(|value| value.clamp(range.min, range.max))).collect()
}

#[test]
fn results_cover_every_value() {
    let mut rng = Rng::with_seed(0);
    for _ in 0..10_000 {
        let (left, right) = (awkward_range(&mut rng), awkward_range(&mut rng));
        let (lefts, rights) = (samples(left, &mut rng), samples(right, &mut rng));
        for op in UNARY_OPS {
            assert!(lefts.iter().all(|&value| op.range(left).contains(op.apply(value))), "{op:?} {left:?}");
        }
        for op in BINARY_OPS {
            let range = op.range(left, right);
            let mut values = lefts.iter().flat_map(|&a| rights.iter().filter_map(move |&b| op.apply(a, b)));
            assert!(values.all(|value| range.contains(value)), "{left:?} {op:?} {right:?} is not {range:?}");
        }
    }
}

#[test]
fn results_on_small_ranges_are_exact() {
    let ranges: Vec<Range> = (-4..18).flat_map(|min| (min..18).map(move |max| Range::new(min, max))).collect();
    for op in BINARY_OPS {
        for (&left, &right) in ranges.iter().flat_map(|left| ranges.iter().map(move |right| (left, right))) {
            let values =
                (left.min..=left.max).flat_map(|a| (right.min..=right.max).filter_map(move |b| op.apply(a, b)));
            let Some(exact) = values.map(Range::single).reduce(Range::join) else { continue };
            let is_exact = match op {
                BinaryOp::Shl | BinaryOp::Shr => right.min >= 0,
                BinaryOp::Rem => left.min >= 0 && right.as_single().is_some(),
                _ => true,
            };
            let range = op.range(left, right);
            assert!(
                if is_exact { range == exact } else { range.covers(exact) },
                "{left:?} {op:?} {right:?}: {range:?}"
            );
        }
    }
}
