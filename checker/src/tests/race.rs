//! The race between all techniques, which is what users run, against the plain search alone.
//!
//! The head start would settle these models before anybody else had begun, so here all start at once, in a random order.

use super::techniques::{Case, cases};
use super::*;
use crate::policy::{Entry, PORTFOLIO};

/// Returns the techniques that have won something.
fn race(case: &Case, backend: Backend) -> Vec<Technique> {
    let mut dice = random::rng(case.seed);
    let mut portfolio = Vec::from_iter(PORTFOLIO.iter().map(|entry| Entry::new(entry.method, dice.u32(1..10))));
    dice.shuffle(&mut portfolio);
    // Most techniques have nothing to do until the claims have been taken apart.
    portfolio.sort_by_key(|entry| entry.method.technique != Technique::INITIAL_STATE);
    let settings =
        Settings { backend, max_states: Some(3000), threads: dice.usize(1..=4), seed: case.seed, ..interpreted() };
    let report = check_by(&portfolio, &case.model, &case.request, &Context::new(settings), |_, _| {}).unwrap();
    let outcomes = replayed(&case.model, report).outcomes;
    case.judge(&outcomes);
    // On a model with a fault, a violation may be found or the fault first.
    for (outcome, expected) in outcomes.iter().zip(&case.expected).filter(|_| !case.is_faulty) {
        let is_undefined = matches!(outcome.doubt(), Some(Doubt::Undefined(_)));
        assert!(
            outcome.holds().is_some() || expected.holds().is_none() || is_undefined,
            "seed {}: {outcome:?}",
            case.seed
        );
    }
    outcomes.iter().filter_map(|outcome| outcome.technique).collect()
}

#[test]
fn whoever_wins_the_verdicts_are_those_of_the_plain_search() {
    let winners = HashSet::<_>::from_iter(cases().iter().flat_map(|case| race(case, Backend::Interpret)));
    spelunk_ir::floor!(winners.len() >= 7, "{winners:?}");
}

#[test]
fn so_they_are_under_fairness() {
    let winners =
        HashSet::<_>::from_iter(cases().iter().step_by(2).flat_map(|case| race(&case.fair(), Backend::Interpret)));
    spelunk_ir::floor!(winners.len() >= 5, "{winners:?}");
}

#[test]
fn and_on_native_code() {
    // Each search of each part calls rustc, so these have few claims.
    for case in cases().iter().filter(|case| case.model.colouring.is_none()).skip(2).step_by(19).take(3) {
        race(&case.with_every(5), Backend::Native);
    }
}
