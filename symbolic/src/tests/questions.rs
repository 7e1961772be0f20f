//! Conditions, bounds and CTL against the naive checkers.

use spelunk_ir::Expr;
use spelunk_logic::properties::{Kind, Property};
use spelunk_logic::random::{self as formulas, Kripke};
use spelunk_logic::{Formula, Scope, ctl::CtlOp};

use super::*;

/// The expressions in the guards of `model`, for their arithmetic and their faults.
fn expressions(model: &Model) -> Vec<Expr> {
    let mut all = vec![Expr::Deadlock, Expr::Sum(model.variables.ids().flat_map(|id| model.elements(id)).collect())];
    for command in model.commands.iter().take(6) {
        all.push(command.enabled());
        let conjuncts = command.guard.iter().filter(|_| command.binders.is_empty());
        all.extend(conjuncts.flat_map(|conjunct| conjunct.operands().chain([conjunct])).cloned());
    }
    all
}

#[test]
fn conditions_and_bounds_agree_with_the_reference() {
    let (mut undefined, mut shown) = (0, 0);
    for (seed, model, expected) in small_models(500) {
        let semantics = Semantics::new(&model);
        in_random_order(&model, seed, |space| {
            for expr in expressions(&model) {
                let values: Option<Vec<_>> =
                    expected.states.iter().map(|state| semantics.evaluate(&expr, state).ok()).collect();
                let Some(values) = values else {
                    assert_eq!((space.greatest(&expr)?, space.satisfying(&expr)?), (None, None), "seed {seed}");
                    undefined += 1;
                    continue;
                };
                let holding = expected.states.iter().zip(&values).filter(|(_, value)| **value != 0);
                let (holding, found) =
                    (holding.map(|(state, _)| state.clone()).collect(), space.satisfying(&expr)?.unwrap());
                assert_eq!(listed(space, &found), holding, "seed {seed}: {expr:?}");
                assert_eq!(space.greatest(&expr)?, values.iter().copied().max(), "seed {seed}: {expr:?}");
                assert_eq!(space.reaches(&expr)?, Some(!found.is_empty()), "seed {seed}: {expr:?}");
                if !found.is_empty() {
                    let run = space.run_to(&found)?;
                    assert!(holding.contains(run.replay(&model).unwrap().state()), "seed {seed}: {expr:?}");
                    shown += usize::from(run.steps.len() > 2);
                }
            }
            Ok(())
        });
    }
    floor!(undefined > 3 && shown > 50, "{undefined} {shown}");
}

#[test]
fn ctl_agrees_with_the_naive_checker_and_has_witnesses() {
    let (mut verdicts, mut lassos) = ([0, 0], 0);
    for (seed, model, _) in small_models(500).filter(|(_, model, _)| model.colouring.is_none()) {
        in_random_order(&model, seed, |space| {
            for number in 0..6 {
                let text = formulas::ctl(&model, 6 * seed + number, 1 + number as usize);
                let Property::Ctl(claim) = Scope::new(&model).property(Kind::Ctl, &text).unwrap().value else {
                    continue;
                };
                let graph = Kripke::new(&model, &claim.atoms, MOST_STATES).unwrap();
                let holds = graph.satisfies_ctl(&claim.formula);
                assert_eq!(space.satisfies(&claim)?, Some(holds), "seed {seed}: {text}");
                verdicts[usize::from(holds)] += 1;
                if !claim.formula.is_about_one_path(holds) {
                    continue;
                }
                let run = space.witness(&claim, holds)?.unwrap();
                let end = run.replay(&model).unwrap().state().clone();
                // The path of `EG f` ends in its loop, from where the same holds again.
                if let Formula::Temporal(operator) = &claim.formula
                    && let (CtlOp::Globally(..), true) | (CtlOp::Finally(..), false) = (&**operator, holds)
                    && run.loop_from.is_some()
                {
                    let position = graph.states.iter().position(|state| *state == end).unwrap();
                    assert_eq!(graph.ctl_states(&claim.formula)[position], holds, "seed {seed}: {text}");
                    lassos += 1;
                }
            }
            Ok(())
        });
    }
    floor!(verdicts[0] > 200 && verdicts[1] > 200 && lassos > 10, "{verdicts:?} {lassos}");
}
