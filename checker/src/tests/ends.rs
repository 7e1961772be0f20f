//! LTL by the first steps of all runs and by their deadlocks, against the plain search.

use spelunk_petri::{Arc as NetArc, Net, Place, PlaceId, Transition};

use super::*;

/// Each transition gives only to places after those that it takes from, so every run ends.
fn acyclic(seed: u64) -> Arc<Model> {
    let mut rng = random::rng(seed);
    let initial = |number: u32| if number < 2 { 3 - i64::from(number) } else { 0 };
    let places = (0..5).map(|number| Place { id: format!("p{number}"), initial: initial(number), ..Place::default() });
    let transition = |number: usize| {
        let (last_input, arc) = (rng.u32(..4), |place| NetArc { place: PlaceId(place), weight: 1 });
        let inputs =
            std::collections::BTreeSet::from([last_input, rng.u32(..=last_input)]).into_iter().map(arc).collect();
        let outputs = vec![arc(rng.u32(last_input + 1..5))];
        Transition { id: format!("t{number}"), inputs, outputs, ..Transition::default() }
    };
    let net = Net { places: places.collect(), transitions: (0..4).map(transition).collect(), ..Net::default() };
    spelunk_petri::lower(&net).into()
}

#[test]
fn the_ends_of_runs_give_the_verdicts_of_the_plain_search() {
    let mut decided = 0;
    for seed in 0..40 {
        let model = acyclic(seed);
        let scope = Scope::new(&model);
        let formula = |seed| scope.property(Kind::Ltl, &formulas::ltl(&model, seed, 4)).unwrap().into();
        let claims =
            (12 * seed..12 * seed + 12).map(formula).chain([Property::DeadlockFree.into(), Property::Live.into()]);
        let request = Request::for_verdicts(claims.collect());
        let settings = || Settings { max_states: Some(3000), threads: 1, ..interpreted() };
        let [expected, found] = [&["search"][..], &["rewriting", "state-equation"]]
            .map(|techniques| run_with(&model, &request, techniques, settings()).outcomes);
        for ((claim, expected), found) in request.claims.iter().zip(expected).zip(found) {
            assert!(found.holds().is_none() || found.holds() == expected.holds(), "seed {seed}: {:?}", claim.formula);
            decided += usize::from(found.holds().is_some());
        }
    }
    spelunk_ir::floor!(decided > 400, "{decided}");
}
