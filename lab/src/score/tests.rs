//! Scores that are worked out in the comments.

use super::*;
use crate::Examination::{CTLFireability, ReachabilityDeadlock, StateSpace};
use crate::results::tests::{Sketch, TOOLS};

fn points(scores: &Scores) -> Vec<f64> {
    scores.totals.iter().map(|standing| standing.points).collect()
}

fn without_bonuses() -> Sketch {
    let mut sketch = Sketch::new();
    (sketch.0.rules.fastest, sketch.0.rules.smallest) = (0.0, 0.0);
    sketch
}

/// Tool `t` passes `passes[t]` of ten tests, which earn nothing. Then each says one word of `words`, or `-`.
fn thin_line(passes: [usize; TOOLS], words: &str) -> (Option<String>, Basis) {
    let mut sketch = without_bonuses();
    let answers = |right: usize| Vec::from_iter((0..10).map(|f| format!("f{f}={}", f < right))).join(" ");
    sketch.know(0, CTLFireability, &answers(10));
    for (tool, word) in words.split(' ').enumerate() {
        sketch.run(0, CTLFireability, tool, &answers(passes[tool]));
        sketch.run(1, CTLFireability, tool, &if word == "-" { String::new() } else { format!("f={word}") });
    }
    let question = Scores::new(&sketch.0).lines[1].questions[0].clone();
    let rounded = |confidence: f64| (confidence * 1000.0).round() / 1000.0;
    match question.basis {
        Basis::Reliability(confidence) => (question.value, Basis::Reliability(rounded(confidence))),
        Basis::Insecure(confidence) => (question.value, Basis::Insecure(rounded(confidence))),
        basis => (question.value, basis),
    }
}

#[test]
fn figures_deadlocks_and_formulas_have_their_worth() {
    let mut sketch = without_bonuses();
    sketch.know(0, StateSpace, "STATES=9 TRANSITIONS=8 MAX_TOKEN_IN_PLACE=1 MAX_TOKEN_PER_MARKING=2");
    sketch.run(0, StateSpace, 0, "STATES=9 TRANSITIONS=8 MAX_TOKEN_IN_PLACE=1 MAX_TOKEN_PER_MARKING=2");
    sketch.run(0, StateSpace, 1, "STATES=9 TRANSITIONS=7");
    sketch.know(0, ReachabilityDeadlock, "d=TRUE");
    sketch.run(0, ReachabilityDeadlock, 2, "d=TRUE");
    sketch.run(0, ReachabilityDeadlock, 3, "d=FALSE");
    sketch.know(0, CTLFireability, "a=TRUE b=TRUE");
    sketch.run(0, CTLFireability, 3, "a=TRUE b=TRUE");
    assert_eq!(points(&Scores::new(&sketch.0)), [16.0, 10.0, 16.0, 2.0, 0.0]);
    sketch.0.rules.penalty = 2.0;
    let scores = Scores::new(&sketch.0);
    assert_eq!(points(&scores), [16.0, 10.0 - 4.0, 16.0, 2.0 - 32.0, 0.0]);
    assert_eq!(scores.examinations[1].1[ToolId(3)].points, -32.0);
    assert_eq!(Vec::from_iter(scores.disagreements().map(|(_, it)| &it.name)), ["TRANSITIONS", "d"]);
}

#[test]
fn a_known_answer_outweighs_a_majority() {
    let mut sketch = without_bonuses();
    (0..4).for_each(|tool| _ = sketch.run(0, CTLFireability, tool, if tool < 3 { "f=TRUE" } else { "f=FALSE" }));
    assert_eq!(points(&Scores::new(&sketch.0)), [1.0, 1.0, 1.0, 0.0, 0.0]);
    sketch.know(0, CTLFireability, "f=FALSE");
    assert_eq!(points(&Scores::new(&sketch.0)), [0.0, 0.0, 0.0, 1.0, 0.0]);
}

#[test]
fn thin_lines_are_settled_by_reliability() {
    let (x, y) = (Some("x".to_owned()), Some("y".to_owned()));
    assert_eq!(thin_line([9, 0, 0, 0, 0], "x"), (x.clone(), Basis::Reliability(0.9)));
    assert_eq!(thin_line([8, 0, 0, 0, 0], "x"), (None, Basis::Insecure(0.8)));
    // 0.8 * 0.8 against 0.2 * 0.2.
    assert_eq!(thin_line([8, 8, 0, 0, 0], "x x"), (x.clone(), Basis::Reliability(0.941)));
    // 0.9 * 0.4 against 0.1 * 0.6.
    assert_eq!(thin_line([9, 6, 0, 0, 0], "x y"), (None, Basis::Insecure(0.857)));
    assert_eq!(thin_line([9, 9, 10, 0, 0], "x x y"), (y, Basis::Reliability(1.0)));
    assert_eq!(thin_line([10, 10, 0, 0, 0], "x y"), (None, Basis::Insecure(0.0)));
    // A liar neither spoils what a good tool says, nor makes a poor one good.
    assert_eq!(thin_line([10, 0, 0, 0, 0], "x x"), (x.clone(), Basis::Reliability(1.0)));
    assert_eq!(thin_line([6, 0, 0, 0, 0], "x y"), (None, Basis::Insecure(0.6)));
    assert_eq!(thin_line([0, 0, 0, 10, 10], "x x x y y"), (x, Basis::Majority));
}

#[test]
fn a_tool_that_was_never_tested_is_not_believed() {
    let mut sketch = Sketch::new();
    sketch.run(0, ReachabilityDeadlock, 0, "d=TRUE");
    let standing = Scores::new(&sketch.0).totals[ToolId(0)];
    assert_eq!((standing, standing.reliability()), (Standing { insecure: 1, ..Standing::default() }, None));
}

#[test]
fn bonuses_go_to_the_best_medians_among_those_that_did_most() {
    let mut sketch = Sketch::new();
    sketch.know(0, CTLFireability, "a=TRUE b=TRUE c=TRUE");
    let runs = [
        (0, "a=TRUE b=TRUE", 9.0, 50),
        (0, "a=TRUE b=TRUE", 2.0, 50),
        (0, "a=TRUE b=TRUE", 3.0, 50),
        (1, "a=TRUE b=TRUE", 1.5, 30),
        (1, "a=TRUE b=TRUE", 5.5, 50),
        (2, "a=TRUE", 0.1, 1),
        (3, "a=TRUE b=TRUE c=FALSE", 0.1, 1),
        (4, "", 0.1, 1),
    ];
    for (tool, answers, seconds, bytes) in runs {
        let usage = &mut sketch.run(0, CTLFireability, tool, answers).usage;
        (usage.wall_seconds, usage.peak_bytes) = (seconds, bytes);
    }
    let scores = Scores::new(&sketch.0);
    assert_eq!(points(&scores), [4.0, 4.0, 1.0, 2.0, 0.0]);
    assert_eq!((scores.totals[ToolId(0)].fastest, scores.totals[ToolId(1)].smallest), (1, 1));
    assert_eq!(scores.lines[0].entries[0].wall, Spread { median: 3.0, least: 2.0, most: 9.0 });
    assert_eq!(scores.lines[0].entries[1].wall.median, 3.5);
}

#[test]
fn repeats_are_one_vote_and_must_agree() {
    let mut sketch = without_bonuses();
    (0..3).for_each(|_| _ = sketch.run(0, CTLFireability, 0, "f=TRUE"));
    assert_eq!(Scores::new(&sketch.0).lines[0].questions[0].basis, Basis::Insecure(0.5));
    (1..4).for_each(|tool| _ = sketch.run(0, CTLFireability, tool, "f=TRUE"));
    sketch.run(0, CTLFireability, 3, "f=FALSE");
    let scores = Scores::new(&sketch.0);
    assert_eq!(points(&scores), [1.0, 1.0, 1.0, 0.0, 0.0]);
    assert_eq!((scores.totals[ToolId(3)].reliability(), scores.disagreements().count()), (Some(0.0), 1));
}
