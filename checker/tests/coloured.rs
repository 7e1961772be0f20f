//! A coloured net that keeps its binders gets the answers of its unfolding.

use std::collections::HashSet;
use std::sync::Arc;

use spelunk_checker::{Claim, Property, Report, Request, check};
use spelunk_explicit::{Backend, Context, Settings, Stop, explore};
use spelunk_ir::Model;
use spelunk_logic::properties::Kind;
use spelunk_logic::{Scope, random as formulas};
use spelunk_petri::coloured::{self, Limits};
use spelunk_trace::{Replayer, Trace, file};

const MOST_STATES: u64 = 300;

/// The folded model and the unfolded one.
fn forms(seed: u64) -> [Arc<Model>; 2] {
    let net = coloured::random::net(seed);
    let unfolding = coloured::unfold(&net, &Limits::default()).unwrap();
    [coloured::fold(&net).unwrap().into(), coloured::lower(&net, &unfolding).into()]
}

/// The figures of a state space that is finite and small.
fn counts(model: &Arc<Model>, settings: Settings) -> Option<[u64; 5]> {
    let found = explore(model, &Context::new(Settings { max_states: Some(MOST_STATES), ..settings })).unwrap();
    assert!(!matches!(found.stopped, Some(Stop::Fault(_))), "a net has no faults");
    let (counts, tokens) = (found.counts, found.tokens.filter(|_| found.stopped.is_none())?);
    Some([counts.states, counts.transitions, counts.deadlocks, tokens.in_place as u64, tokens.per_marking as u64])
}

fn ask(model: &Arc<Model>, seed: u64) -> (Request, Report) {
    use Property::{Bounded, DeadlockFree, Live, QuasiLive, Reversible, Safe, Sound, StableMarking};
    let texts = [
        (Kind::Reach, formulas::state(model, 2 * seed)),
        (Kind::Invariant, formulas::state(model, 2 * seed + 1)),
        (Kind::Bound, "P0 + 2 * P1".into()),
        (Kind::Ltl, formulas::ltl(model, seed, 4)),
        (Kind::Ctl, formulas::ctl(model, !seed, 4)),
    ];
    let scope = Scope::new(model);
    let mut claims = Vec::from_iter(texts.iter().map(|(kind, text)| scope.property(*kind, text).unwrap().into()));
    claims.extend([DeadlockFree, Bounded, Safe, StableMarking, QuasiLive, Live, Reversible, Sound].map(Claim::from));
    let mut request = Request::new(model, claims);
    request.fair = seed.is_multiple_of(3);
    let report = check(model, &request, &Context::new(Settings::random(seed, Backend::Interpret)), |_, _| {}).unwrap();
    (request, report)
}

fn replay(trace: &Trace, model: &Model) -> Result<(), String> {
    let mut text = Vec::new();
    file::write(&mut text, &Default::default(), &[file::Entry { name: "", ends_in: None, formula: None, trace }])
        .unwrap();
    let saved = file::read(std::str::from_utf8(&text).unwrap()).unwrap();
    Replayer::new(model).replay(&saved[0]).map_err(|misfit| misfit.to_string())
}

#[test]
fn both_forms_have_the_same_counts_and_verdicts_and_replay_the_traces_of_the_other() {
    let (mut verdicts, mut steps) = (HashSet::new(), 0);
    for seed in 0..300 {
        let forms = forms(seed);
        let [folded, unfolded] =
            forms.each_ref().map(|model| counts(model, Settings::random(seed, Backend::Interpret)));
        assert_eq!(folded, unfolded, "seed {seed}");
        if folded.is_none() {
            continue;
        }
        let [(request, folded), (_, unfolded)] = forms.each_ref().map(|model| ask(model, seed));
        for ((claim, folded), unfolded) in request.claims.iter().zip(&folded.outcomes).zip(&unfolded.outcomes) {
            let context = format!("seed {seed}: {} {:?}", claim.name, claim.formula);
            assert_eq!((folded.holds(), folded.greatest), (unfolded.holds(), unfolded.greatest), "{context}");
            verdicts.insert((claim.property.kind(), folded.holds().expect(&context)));
            for (outcome, other) in [(folded, &forms[1]), (unfolded, &forms[0])] {
                outcome.traces.iter().for_each(|trace| assert_eq!(replay(trace, other), Ok(()), "{context}"));
                steps += outcome.traces.iter().map(|trace| trace.steps.len()).sum::<usize>();
            }
        }
    }
    spelunk_ir::floor!(verdicts.len() >= 22 && steps > 1000, "{steps} steps, and {verdicts:?}");
}

#[test]
fn compiled_binders_give_the_counts_of_the_unfolding() {
    let lively = (0..100).filter_map(|seed| {
        let [folded, unfolded] = forms(seed);
        let expected =
            counts(&unfolded, Settings::random(seed, Backend::Interpret)).filter(|&[states, ..]| states >= 20)?;
        Some((seed, folded, expected))
    });
    let lively = Vec::from_iter(lively.take(3));
    assert_eq!(lively.len(), 3);
    for (seed, folded, expected) in lively {
        assert_eq!(counts(&folded, Settings::random(seed, Backend::Native)), Some(expected), "seed {seed}");
    }
}
