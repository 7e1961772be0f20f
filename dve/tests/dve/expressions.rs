//! Operators, both folded and evaluated at run time, against Rust's own 32-bit arithmetic.

use fastrand::Rng;
use spelunk_ir::semantics::Semantics;

use crate::{model, one_step};

const VARIABLES: [(&str, i32); 4] = [("zero", 0), ("three", 3), ("minus", -1), ("least", -32768)];

/// Operators with their levels, from the loosest.
const LEVELS: [&[&str]; 8] = [
    &["imply"],
    &["or", "||", "and", "&&"],
    &["|", "&", "^"],
    &["==", "!="],
    &["<", "<=", ">", ">="],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];

/// Whether `expr` has the value `expected`, which is `None` for a fault.
fn check(expr: &str, expected: Option<i32>) {
    // No literal is the least value, so the value is written in two halves.
    let value = expected.map_or("0".to_owned(), |value| format!("{} * 65536 + {}", value >> 16, value & 0xffff));
    for kind in ["const int", "int"] {
        let globals: String = VARIABLES.iter().map(|(name, value)| format!("{kind} {name} = {value};")).collect();
        let model = model(&one_step(&globals, &format!("guard ({expr}) == {value};")));
        let semantics = Semantics::new(&model);
        let steps = semantics.successors(&semantics.initial()).ok().map(|steps| steps.len());
        assert_eq!(steps, expected.map(|_| 1), "with {kind}, `{expr}` should be {expected:?}");
    }
}

#[test]
fn grouping_and_arithmetic() {
    for (expr, value) in [
        ("1 or 0 and 0", 0),
        ("1|2&0", 0),
        ("0 imply 0 imply 0", 0),
        ("not 0+1", 2),
        ("not three == 1", 0),
        ("1 and -1", 1),
        ("300*300/300", 300),
        ("-7/2", -3),
        ("-7%2", -1),
        ("-8>>1", -4),
        ("1- -1", 2),
        ("1 << three + 30", 2),
        ("least * 65536 / minus", i32::MIN),
        ("-(least * 65536)", i32::MIN),
        ("2147483647 + three", i32::MIN + 2),
    ] {
        check(expr, Some(value));
    }
}

fn apply(op: &str, left: i32, right: Option<i32>) -> Option<i32> {
    Some(match op {
        "imply" => (left == 0 || right? != 0).into(),
        "or" | "||" => (left != 0 || right? != 0).into(),
        "and" | "&&" => (left != 0 && right? != 0).into(),
        "|" => left | right?,
        "&" => left & right?,
        "^" => left ^ right?,
        "==" => (left == right?).into(),
        "!=" => (left != right?).into(),
        "<" => (left < right?).into(),
        "<=" => (left <= right?).into(),
        ">" => (left > right?).into(),
        ">=" => (left >= right?).into(),
        "<<" => left.wrapping_shl(right? as u32),
        ">>" => left.wrapping_shr(right? as u32),
        "+" => left.wrapping_add(right?),
        "-" => left.wrapping_sub(right?),
        "*" => left.wrapping_mul(right?),
        "/" => left.wrapping_div(right.filter(|&it| it != 0)?),
        _ => left.wrapping_rem(right.filter(|&it| it != 0)?),
    })
}

/// The text and the value of an expression with no operator looser than `level` outside brackets.
fn random(rng: &mut Rng, level: usize, fuel: &mut u32) -> (String, Option<i32>) {
    let Some(operators) = LEVELS.get(level) else { return random_operand(rng, fuel) };
    let (mut text, mut value) = random(rng, level + 1, fuel);
    while *fuel > 0 && rng.u8(..4) == 0 {
        *fuel -= 1;
        let (op, (right_text, right)) = (rng.choice(*operators).unwrap(), random(rng, level + 1, fuel));
        (text, value) = (format!("{text} {op} {right_text}"), value.and_then(|left| apply(op, left, right)));
    }
    (text, value)
}

fn random_operand(rng: &mut Rng, fuel: &mut u32) -> (String, Option<i32>) {
    if *fuel > 0 && rng.u8(..4) == 0 {
        *fuel -= 1;
        let (text, value) = random(rng, 0, fuel);
        let (prefix, value) = match rng.u8(..4) {
            0 => ("-", value.map(i32::wrapping_neg)),
            1 => ("~", value.map(|it| !it)),
            2 => ("not", value.map(|it| (it == 0).into())),
            _ => ("", value),
        };
        return (format!("{prefix}({text})"), value);
    }
    let number = rng.choice([0, 1, 2, 31, 33, 65536, i32::MAX]).unwrap();
    let (name, value) = rng.choice(VARIABLES).unwrap();
    if rng.bool() { (number.to_string(), Some(number)) } else { (name.to_owned(), Some(value)) }
}

#[test]
fn random_expressions() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..4000 {
        let mut fuel = rng.u32(1..8);
        let (text, value) = random(&mut rng, 0, &mut fuel);
        check(&text, value);
    }
}

/// The values of all variables after the one step of a model.
fn after_step(text: &str) -> Vec<i64> {
    let model = model(text);
    let semantics = Semantics::new(&model);
    semantics.successors(&semantics.initial()).unwrap().remove(0).target.0
}

#[test]
fn a_synchronous_step_is_the_union_of_the_steps_taken_alone() {
    const GLOBALS: &str = "byte v0[3] = {0, 1, 2}, v1[3] = {2, 0, 1}, v2[3] = {1, 1, 0};";
    let mut rng = Rng::with_seed(2);
    for _ in 0..300 {
        let mut cell = || format!("v{}[v{}[{}]]", rng.u8(..3), rng.u8(..3), rng.u8(..3));
        let mut effect = |own| [(); 3].map(|()| format!("v{own}[{}] = ({} + 1) % 3", cell(), cell())).join(", ");
        let processes = [0, 1, 2]
            .map(|own| format!("process P{own} {{ state s; init s; trans s -> s {{ effect {}; }}; }}", effect(own)));
        let together = after_step(&format!("{GLOBALS} {} system sync;", processes.concat()));
        for (own, process) in processes.iter().enumerate() {
            let alone = after_step(&format!("{GLOBALS} {process} system async;"));
            assert_eq!(together[3 * own..][..3], alone[3 * own..][..3], "{processes:?}");
        }
    }
}
