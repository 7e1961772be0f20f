//! Whose word counts, when techniques have different things to say about a claim.

use super::*;
use crate::facts::Fact;
use crate::ledger::Ledger;
use crate::techniques::{hunts, local};

const WALK: Technique = hunts::WALK.technique;

/// The outcome of one claim once `act` has been at the ledger.
fn outcome_after(property: Property, act: impl FnOnce(&Model, &mut Ledger<'_>)) -> Outcome {
    let (model, mut keep) = (model(0), |_: &Report, _: &[usize]| {});
    let request = Request::new(&model, vec![property.into()]);
    let mut ledger = Ledger::new(&model, &request, &mut keep);
    act(&model, &mut ledger);
    ledger.report.outcomes.remove(0)
}

fn said(holds: bool, technique: Technique) -> [(usize, Outcome); 1] {
    [(0, Outcome::from(holds).by(technique))]
}

#[test]
fn techniques_that_disagree_leave_the_claim_unknown_for_good() {
    for [first, second] in
        [[Technique::SEARCH, local::METHOD.technique], [WALK, Technique::SEARCH], [Technique::SEARCH, Technique::PUMP]]
    {
        let outcome = outcome_after(Property::Live, |_, ledger| {
            ledger.record(said(true, first), 0);
            ledger.record(said(false, second), 0);
            ledger.record(said(true, Technique::SEARCH), 0);
        });
        let doubt = Doubt::Inconsistent(format!("`{}` and `{}` disagree", first.name(), second.name()));
        assert_eq!(outcome.doubt(), Some(&doubt));
    }
}

#[test]
fn facts_that_disagree_take_the_verdict_away() {
    let outcome = outcome_after(Property::Bound(Expr::Var(spelunk_ir::VarId(0))), |_, ledger| {
        ledger.board.open(0, true);
        let lead = ledger.board.leads(&[0], &hunts::WALK).remove(0);
        for fact in [lead.refuted(), Fact::at_least(lead.goal, lead.threshold(), None)] {
            let outcomes = ledger.board.learn(vec![fact], WALK);
            ledger.record(outcomes, 0);
        }
    });
    assert!(outcome.is_inconsistent(), "{outcome:?}");
}

#[test]
fn a_search_that_is_cancelled_does_not_take_away_the_trace_of_another_technique() {
    let outcome = outcome_after(Property::DeadlockFree, |model, ledger| {
        let untraced = Outcome { lacks_trace: true, is_plain: true, ..false.into() }.by(Technique::SEARCH);
        let traced = Outcome { traces: Vec::from_iter(Run::default().trace(model)), ..false.into() }.by(WALK);
        for outcome in [untraced.clone(), traced, untraced, Stop::Cutoff(Cutoff::Time).into()] {
            ledger.record([(0, outcome)], 0);
        }
    });
    assert_eq!((outcome.holds(), outcome.traces.len(), outcome.lacks_trace), (Some(false), 1, false));
}
