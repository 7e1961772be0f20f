//! Symmetry against the plain search on seeded random models, and against what is known of graphs.

mod random;

use std::sync::Arc;

use spelunk_explicit::{Backend, Context, Settings, symmetry};
use spelunk_ir::Model;
use spelunk_logic::properties::Kind;
use spelunk_logic::{Scope, random as formulas};
use spelunk_petri::coloured;
use spelunk_trace::Run;

use super::techniques::shows;
use crate::{Claim, Outcome, Property, Request, check, switches};

fn read(text: &str) -> Arc<Model> {
    let reading = spelunk_dve::read("random", text, &Default::default());
    reading.model.unwrap_or_else(|| panic!("{text}\n{:?}", reading.diagnostics)).into()
}

fn context(seed: u64) -> Context {
    let settings = Settings::random(seed, Backend::Interpret);
    Context::new(Settings { threads: settings.threads.min(2), max_states: Some(30_000), ..settings })
}

fn outcomes(model: &Arc<Model>, request: &Request, is_on: impl Fn(&str) -> bool, seed: u64) -> Vec<Outcome> {
    let mut request = request.clone();
    request.disabled = switches().into_iter().filter(|switch| !is_on(switch.name())).collect();
    check(model, &request, &context(seed), |_, _| {}).unwrap().outcomes
}

/// Holds symmetry, alone or beside the plain search, against that. Returns how many verdicts were its own.
fn compare(model: &Arc<Model>, mut claims: Vec<Claim>, fair: bool, seed: u64) -> usize {
    claims.extend([Property::Count, Property::DeadlockFree].map(Claim::from));
    let mut request = Request::new(model, claims);
    (request.fair, request.warnings) = (fair, false);
    let count = Request::for_verdicts(vec![Property::Count.into()]);
    if outcomes(model, &count, |name| name == "search", seed)[0].holds() != Some(true) {
        return 0;
    }
    let expected = outcomes(model, &request, |name| name == "search", seed);
    let found =
        outcomes(model, &request, |name| name == "symmetry" || name == "search" && seed.is_multiple_of(8), seed);
    let figures = |outcome: &Outcome| Vec::from_iter(outcome.figures.iter().map(|it| (it.figure, it.value.clone())));
    let mut verdicts = 0;
    for ((claim, found), expected) in request.claims.iter().zip(&found).zip(&expected) {
        if found.holds().is_some() && expected.holds().is_some() {
            let answer = |outcome: &Outcome| (outcome.holds(), outcome.greatest, figures(outcome));
            assert_eq!(answer(found), answer(expected), "seed {seed}: {:?} {:?}", claim.property.kind(), claim.formula);
            assert!(!found.lacks_trace, "seed {seed}: {:?}", claim.formula);
            assert!(
                found.traces.iter().all(|trace| shows(model, &claim.property, found, &Run::of(trace))),
                "seed {seed}"
            );
            verdicts += usize::from(found.technique.is_some_and(|technique| technique.name() == "symmetry"));
        }
    }
    verdicts
}

fn claims(model: &Model, formulas: impl IntoIterator<Item = (Kind, String)>) -> Vec<Claim> {
    let scope = Scope::new(model);
    formulas.into_iter().map(|(kind, text)| scope.property(kind, &text).expect(&text).into()).collect()
}

#[test]
fn typed_models_get_the_answers_of_the_plain_search() {
    let verdicts = (0..120).map(|seed| {
        let model = read(&random::program(seed));
        compare(&model, claims(&model, random::formulas(seed)), seed % 4 == 1, seed)
    });
    let verdicts: usize = verdicts.sum();
    spelunk_ir::floor!(verdicts > 600, "{verdicts}");
}

#[test]
fn nets_get_the_answers_of_the_plain_search() {
    let verdicts = (0..60).map(|seed| {
        let model = Arc::new(random::net(seed).parse::<Model>().unwrap());
        let texts = [
            (Kind::Reach, formulas::state(&model, seed)),
            (Kind::Ltl, formulas::ltl(&model, seed, 3)),
            (Kind::Ctl, formulas::ctl(&model, seed, 3)),
            (Kind::Ltl, "GF pool > 0".into()),
            (Kind::Bound, "a0 + b1".into()),
        ];
        compare(&model, claims(&model, texts), seed % 4 == 1, seed)
    });
    let verdicts: usize = verdicts.sum();
    spelunk_ir::floor!(verdicts > 200, "{verdicts}");
}

#[test]
fn coloured_nets_get_the_answers_of_the_plain_search() {
    let verdicts = (0..150).map(|seed| {
        let net = coloured::random::net(seed);
        let model = Arc::new(coloured::lower(&net, &coloured::unfold(&net, &Default::default()).unwrap()));
        let bounds = model.places().into_iter().map(|place| Property::Bound(place.tokens).into());
        compare(&model, bounds.collect(), false, seed)
    });
    let verdicts: usize = verdicts.sum();
    spelunk_ir::floor!(verdicts > 50, "{verdicts}");
}

/// Their groups are too large to list, and most of their transitions are only counted.
#[test]
fn nets_that_relate_colours_get_the_answers_of_the_plain_search() {
    let verdicts = (0..16).map(|seed| {
        let model = Arc::new(random::relations(seed).parse::<Model>().unwrap());
        let texts = [(Kind::Bound, "Pair"), (Kind::Reach, "Pair > 1 && Left > 0"), (Kind::Bound, "Left(0) + Pair")];
        compare(&model, claims(&model, texts.map(|(kind, text)| (kind, text.into()))), false, seed)
    });
    let verdicts: usize = verdicts.sum();
    spelunk_ir::floor!(verdicts > 40, "{verdicts}");
}

#[test]
fn one_place_or_transition_answers_for_its_orbit() {
    for seed in 0..30 {
        let model = Arc::new(random::net(seed).parse::<Model>().unwrap());
        let request = Request::for_verdicts(
            [Property::Safe, Property::QuasiLive, Property::StableMarking].map(Claim::from).into(),
        );
        let verdicts = |names: &[&str]| {
            Vec::from_iter(outcomes(&model, &request, |name| names.contains(&name), seed).iter().map(Outcome::holds))
        };
        assert_eq!(verdicts(&["symmetry", "diagrams"]), verdicts(&["search"]), "seed {seed}");
    }
}

/// The orbits of a model, and the states that they stand for.
fn orbits_and_states(text: &str) -> (u64, String) {
    let (model, context) = (read(text), context(0));
    let orbits = symmetry::explore(&model, &context).unwrap().counts.states;
    let counted = outcomes(&model, &Request::for_verdicts(vec![Property::Count.into()]), |name| name == "symmetry", 0);
    (orbits, counted[0].figures[0].value.to_string())
}

fn grown(size: usize, declaration: &str, transition: &str) -> String {
    format!(
        "type Id = symmetric 1..{size}; {declaration} process P {{ state s; init s; trans Add(i, j: Id): s -> s {{ {transition} }}; }} system async;"
    )
}

/// A000088 and A126285 of the OEIS count these up to isomorphism.
#[test]
fn there_is_one_orbit_for_each_graph_and_each_partial_function() {
    for (size, graphs, functions) in [(3, 4, 16), (4, 11, 45), (6, 156, 338), (7, 1044, 929)] {
        let edges = grown(size, "bool edge[Id][Id];", "guard i != j; effect edge[i][j] = true, edge[j][i] = true;");
        assert_eq!(orbits_and_states(&edges), (graphs, (1u64 << (size * (size - 1) / 2)).to_string()));
        let arrows = grown(size, "optional Id next[Id];", "effect next[i] = j;");
        assert_eq!(orbits_and_states(&arrows), (functions, (size + 1).pow(size as u32).to_string()));
    }
}

/// No two points of a pair are twins of any others, so only the pruning of equal branches makes this quick.
#[test]
fn matchings_are_counted_without_trying_every_order() {
    let pairs = grown(
        16,
        "optional Id mate[Id];",
        "guard i != j and mate[i] == none and mate[j] == none; effect mate[i] = j, mate[j] = i;",
    );
    assert_eq!(orbits_and_states(&pairs), (9, "46206736".into()));
}

#[test]
fn a_fault_is_reported_at_the_end_of_a_real_run() {
    let model = read(&grown(
        4,
        "0..1 load[Id]; bool full[Id];",
        "guard i != j; effect load[j] = load[j] + full[i], full[j] = true;",
    ));
    let Some(spelunk_explicit::Stop::Fault(report)) = symmetry::explore(&model, &context(0)).unwrap().stopped else {
        panic!("no fault")
    };
    let walk = Run::of(&report.trace.unwrap()).replay(&model).unwrap();
    assert_eq!(walk.semantics().successors(walk.state()).unwrap_err(), report.fault);
}
