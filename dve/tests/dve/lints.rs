//! Lints are silent on ordinary models, and what they say about a guard is true. `lints.txt` has their messages.

use fastrand::Rng;
use spelunk_dve::{Options, Overflow, lint};
use spelunk_ir::semantics::{Semantics, State};

use crate::{files, model, one_step};

#[test]
fn the_example_models_get_no_warning() {
    for (name, text) in files("../models") {
        assert_eq!(lint(&text, &Options::default()), [], "{name}");
    }
}

#[test]
fn a_value_that_is_meant_to_wrap_gets_no_warning() {
    let text = one_step("byte x;", "effect x = -1;");
    assert_eq!(lint(&text, &Options::default()).len(), 1);
    assert_eq!(lint(&text, &Options::default().with_overflow(Overflow::Wrap)), []);
}

fn condition(rng: &mut Rng, depth: usize) -> String {
    let pick = |rng: &mut Rng, words: &[&str]| words[rng.usize(..words.len())].to_owned();
    if depth == 0 {
        return pick(rng, &["x", "x", "y", "y", "P.a", "P.b", "0", "1", "2", "3", "255", "-1", "2147483647"]);
    }
    let operand = |rng: &mut Rng| {
        let depth = rng.usize(..depth);
        let prefix = pick(rng, &["", "", "", "", "", "not ", "~", "- "]);
        if rng.bool() { format!("{prefix}({})", condition(rng, depth)) } else { condition(rng, depth) }
    };
    let comparisons = ["==", "!=", "<", "<=", ">", ">="];
    let others = ["and", "and", "and", "and", "or", "imply", "+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>"];
    let operators = if rng.usize(..depth + 1) == 0 { &comparisons[..] } else { &others };
    format!("{} {} {}", operand(rng), pick(rng, operators), operand(rng))
}

#[test]
fn a_guard_that_is_called_never_true_holds_in_no_state() {
    let (mut rng, mut called) = (Rng::with_seed(4), 0);
    let values = [0, 1, 2, 3, 4, 5, 127, 128, 253, 254, 255];
    for _ in 0..3000 {
        let text = one_step("byte x = 0, y = 0;", &format!("guard {};", condition(&mut rng, 4)));
        if lint(&text, &Options::default()).iter().all(|it| it.message != "this guard is never true") {
            continue;
        }
        called += 1;
        let model = model(&text);
        let semantics = Semantics::new(&model);
        for state in values.iter().flat_map(|&x| values.map(|y| State(vec![x, y, 0]))) {
            assert!(model.commands.iter().all(|it| !matches!(semantics.enabled(it, &state), Ok(true))), "{text}");
        }
    }
    spelunk_ir::floor!(called > 300, "only {called} guards were called never true");
}
