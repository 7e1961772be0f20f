use spelunk_base::Meter;
use spelunk_ir::{BinaryOp, IntType, UnaryOp, random};

use super::*;

/// A word of a random range, the condition that it has one random value, and that value.
fn operand(sat: &mut Sat<'_>, rng: &mut fastrand::Rng) -> (Word, Bit, i64) {
    let mut values = [(); 3].map(|()| match rng.u8(..12) {
        0 => [i64::MIN, i64::MAX, -1][rng.usize(..3)],
        1 => rng.i64(..) >> rng.u32(..64),
        2 | 3 => rng.i64(-300..300),
        _ => rng.i64(-2..9),
    });
    values.sort_unstable();
    let (word, value) = (Word::fresh(sat, Range::new(values[0], values[2])), values[rng.usize(..3)]);
    let is_value = word.equals(sat, &Word::constant(value));
    (word, is_value, value)
}

fn read(sat: &Sat<'_>, word: &Word) -> i64 {
    (0..64).map(|position| i64::from(sat.holds(word.bit(position))) << position).fold(0, |all, bit| all | bit)
}

#[test]
fn words_compute_as_the_operators_do() {
    use BinaryOp::*;
    let wraps = [IntType::U8, IntType::I16, IntType::I32].map(UnaryOp::Wrap);
    let meter = Meter::new(u64::MAX);
    for seed in 0..640 {
        let (mut sat, mut rng) = (Sat::new(&meter), random::rng(seed));
        let [(left, is_left, a), (right, is_right, b)] = [(); 2].map(|()| operand(&mut sat, &mut rng));
        let op = [Add, Sub, Mul, Div, Rem, Shl, Shr, BitAnd, BitOr, BitXor, Eq, Ne, Lt, Le, Gt, Ge][seed as usize % 16];
        let unary = rng
            .choice([UnaryOp::Negate, UnaryOp::Complement, UnaryOp::Not].into_iter().chain(wraps).collect::<Vec<_>>())
            .unwrap();
        let (both, one) = (left.binary(&mut sat, op, &right), left.unary(&mut sat, unary));
        assert!(sat.solve(&[is_left, is_right]).unwrap());
        assert_eq!(read(&sat, &one), unary.apply(a), "{unary:?} {a} in {:?}", left.range);
        assert!(
            op.apply(a, b).is_none_or(|value| value == read(&sat, &both)),
            "{a} {op:?} {b} in {:?} {:?}",
            left.range,
            right.range
        );
    }
}

#[test]
fn a_step_does_what_the_reference_semantics_does() {
    let meter = Meter::new(u64::MAX);
    for seed in 0..60 {
        let model = Model { property: None, ..random::program(seed) };
        let (layout, semantics) = (Layout::new(&model).unwrap(), Semantics::new(&model));
        let (mut sat, mut rng, mut state) = (Sat::new(&meter), random::rng(seed), semantics.initial());
        let source = Vec::from_iter(layout.ranges.iter().map(|&range| Word::fresh(&mut sat, range)));
        let step = layout.step(&mut sat, &source, Stride::Single);
        for _ in 0..40 {
            let id = CommandId(rng.u32(..model.commands.len() as u32));
            let mut assumptions = Vec::from_iter(
                source.iter().zip(&state.0).map(|(word, &value)| word.equals(&mut sat, &Word::constant(value))),
            );
            assumptions
                .extend(step.choices.entries().map(|(own, &choice)| choice.under(own == id && choice != Bit::FALSE)));
            assert!(sat.solve(&assumptions).unwrap(), "seed {seed}");
            let command = &model.commands[id];
            let target = semantics
                .enabled(command, &state)
                .and_then(|enabled| enabled.then(|| semantics.fire(command, &state)).transpose());
            assert_eq!(
                [step.troubles[id], step.fires[id]].map(|bit| sat.holds(bit)),
                [target.is_err(), matches!(target, Ok(Some(_)))],
                "seed {seed}"
            );
            state = target.ok().flatten().unwrap_or(state);
            assert_eq!(Vec::from_iter(step.target.iter().map(|word| read(&sat, word))), state.0, "seed {seed}");
        }
    }
}
