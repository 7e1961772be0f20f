//! `check` against the naive checkers, on seeded random models and formulas.

mod ends;
mod large;
mod ledger;
mod limit;
mod race;
mod symmetry;
mod techniques;
mod toy;
mod workflows;

use std::collections::HashSet;

use spelunk_explicit::{Backend, Settings, Stop};
use spelunk_ir::random::{self, Halt};
use spelunk_ir::semantics::{Semantics, State};
use spelunk_ir::{BinaryOp, Expr};
use spelunk_logic::properties::Kind;
use spelunk_logic::random::{self as formulas, Kripke};
use spelunk_logic::{Atoms, Scope};
use spelunk_runtime::Cutoff;
use spelunk_runtime::search::Order;
use spelunk_trace::{Replayer, Run, file};

use super::*;

const MOST_STATES: usize = 400;

fn model(seed: u64) -> Arc<Model> {
    Model { property: None, ..if seed.is_multiple_of(2) { random::net(seed) } else { random::program(seed) } }.into()
}

fn run(model: &Arc<Model>, request: &Request, threads: usize, order: Order) -> Report {
    let max_states = Some(20 * random::MAX_STATES as u64);
    run_with(model, request, &["search"], Settings { threads, order, max_states, ..interpreted() })
}

fn interpreted() -> Settings {
    Settings { backend: Backend::Interpret, cache: None, ..Settings::default() }
}

/// `request` with all techniques off but those of these `names`.
fn only(names: &[&str], request: &Request) -> Request {
    Request {
        disabled: switches().into_iter().filter(|switch| !names.contains(&switch.name())).collect(),
        ..request.clone()
    }
}

fn run_with(model: &Arc<Model>, request: &Request, techniques: &[&str], settings: Settings) -> Report {
    replayed(model, check(model, &only(techniques, request), &Context::new(settings), |_, _| {}).unwrap())
}

/// Saves and replays every trace of `report`.
fn replayed(model: &Model, report: Report) -> Report {
    let traces = report.outcomes.iter().flat_map(|outcome| &outcome.traces);
    let traces = traces.chain(report.fault.iter().flat_map(|fault| &fault.trace));
    let mut saved = Vec::new();
    file::write(
        &mut saved,
        &Default::default(),
        &Vec::from_iter(traces.map(|trace| file::Entry { name: "", ends_in: None, formula: None, trace })),
    )
    .unwrap();
    for trace in file::read(std::str::from_utf8(&saved).unwrap()).unwrap() {
        Replayer::new(model).replay(&trace).unwrap();
    }
    report
}

/// Claims about single states, with the model's guards among them for their arithmetic and their faults.
fn state_claims(model: &Model, seed: u64) -> Vec<Claim> {
    let scope = Scope::new(model);
    let read = |(kind, number)| Claim::from(scope.property(kind, &formulas::state(model, 8 * seed + number)).unwrap());
    let mut claims =
        Vec::from_iter([Kind::Reach, Kind::Invariant, Kind::Reach, Kind::Invariant].into_iter().zip(0..).map(read));
    let conjuncts = Vec::from_iter(model.commands.iter().flat_map(|command| command.guard.last()).take(2));
    claims.extend(conjuncts.iter().map(|&conjunct| Property::Reach(conjunct.clone()).into()));
    claims.extend(
        conjuncts
            .iter()
            .flat_map(|conjunct| conjunct.operands())
            .map(|operand| Property::Bound(operand.clone()).into()),
    );
    let scalars = model.variables.entries().filter(|(_, variable)| !variable.is_array).map(|(id, _)| Expr::Var(id));
    claims.extend(
        scalars.reduce(|sum, scalar| Expr::binary(BinaryOp::Sub, scalar, sum)).map(|sum| Property::Bound(sum).into()),
    );
    claims.push(Property::DeadlockFree.into());
    if model.is_net() {
        claims
            .extend([Property::Bounded, Property::Safe, Property::QuasiLive, Property::StableMarking].map(Claim::from));
    }
    claims
}

/// The steps to each state of `graph`.
fn distances(graph: &Kripke) -> Vec<usize> {
    let mut distances = vec![usize::MAX; graph.states.len()];
    distances[0] = 0;
    for (state, successors) in graph.successors.iter().enumerate() {
        successors.iter().for_each(|&next| distances[next] = distances[next].min(distances[state] + 1));
    }
    distances
}

fn compare(model: &Model, graph: &Kripke, property: &Property, outcome: &Outcome, context: &str) {
    let semantics = Semantics::new(model);
    let values = |expr: &Expr| Vec::from_iter(graph.states.iter().map(|state| semantics.evaluate(expr, state).ok()));
    let is = |expr: &Expr, wanted: bool| {
        Vec::from_iter(values(expr).iter().map(|value| value.map(|value| (value != 0) == wanted)))
    };
    let hits = match property {
        Property::Reach(goal) => is(goal, true),
        Property::Invariant(condition) | Property::Assertion(condition) => is(condition, false),
        Property::DeadlockFree => is(&Expr::Deadlock, true),
        Property::Safe => {
            graph.states.iter().map(|State(tokens)| Some(tokens.iter().any(|&count| count > 1))).collect()
        }
        Property::Bound(expr) => {
            let greatest = values(expr).into_iter().collect::<Option<Vec<_>>>().and_then(|all| all.into_iter().max());
            if greatest.is_some() {
                let peak = values(expr).iter().position(|&value| value == greatest).unwrap();
                assert_eq!(outcome.traces[0].steps.len(), distances(graph)[peak], "{context}");
            }
            return assert_eq!(outcome.holds().and(outcome.greatest), greatest, "{context}");
        }
        Property::StableMarking => {
            let is_stable = |place| values(&Expr::Var(place)).windows(2).all(|pair| pair[0] == pair[1]);
            return assert_eq!(outcome.holds(), Some(model.variables.ids().any(is_stable)), "{context}");
        }
        Property::Bounded => return assert_eq!(outcome.holds(), Some(true), "{context}"),
        _ => {
            let fires = |command| graph.states.iter().any(|state| semantics.enabled(command, state) == Ok(true));
            return assert_eq!(outcome.holds(), Some(model.commands.iter().all(fires)), "{context}");
        }
    };
    let is_reach = matches!(property, Property::Reach(_));
    let Some(first) = hits.iter().position(|&hit| hit != Some(false)) else {
        return assert_eq!((outcome.holds(), outcome.traces.len()), (Some(!is_reach), 0), "{context}");
    };
    let distances = distances(graph);
    let nearest =
        hits.iter().zip(&distances).filter(|(hit, steps)| **hit != Some(false) && **steps == distances[first]);
    assert!(nearest.map(|(hit, _)| hit.map(|_| is_reach)).any(|verdict| verdict == outcome.holds()), "{context}");
    assert_eq!(outcome.traces[0].steps.len(), distances[first], "{context}");
    if *property == Property::DeadlockFree {
        let ends = HashSet::<String>::from_iter(outcome.traces.iter().map(|trace| format!("{:?}", trace.steps)));
        assert_eq!(ends.len(), hits.iter().filter(|&&hit| hit == Some(true)).count().min(3), "{context}");
    }
}

#[test]
fn claims_about_states_get_the_verdicts_and_distances_of_the_reference() {
    let mut verdicts = HashSet::new();
    for seed in 0..300 {
        let model = model(seed);
        let Ok(graph) = Kripke::new(&model, &Atoms::default(), MOST_STATES) else { continue };
        let request = Request { traces: 3, ..Request::new(&model, state_claims(&model, seed)) };
        let order = if seed % 3 == 0 { Order::DepthFirst } else { Order::BreadthFirst };
        let report = run(&model, &request, 1 + seed as usize % 5, order);
        for (claim, outcome) in request.claims.iter().zip(&report.outcomes) {
            compare(&model, &graph, &claim.property, outcome, &format!("seed {seed}: {claim:?}"));
            verdicts.insert((claim.property.kind(), outcome.holds()));
        }
    }
    spelunk_ir::floor!(verdicts.len() >= 12, "{verdicts:?}");
}

#[test]
fn temporal_claims_get_the_verdicts_of_the_naive_checkers() {
    let mut verdicts = HashSet::new();
    for seed in 0..150 {
        let model = model(seed);
        if Semantics::new(&model).explore(MOST_STATES).is_err() {
            continue;
        }
        let scope = Scope::new(&model);
        let texts = [2 * seed, 2 * seed + 1]
            .map(|seed| [(Kind::Ctl, formulas::ctl(&model, seed, 4)), (Kind::Ltl, formulas::ltl(&model, seed, 4))]);
        let claims = texts.as_flattened().iter().map(|(kind, text)| scope.property(*kind, text).unwrap().into());
        let request = Request::new(&model, claims.collect());
        let report = run(&model, &request, 1 + seed as usize % 3, Order::BreadthFirst);
        for (claim, outcome) in request.claims.iter().zip(&report.outcomes) {
            let graph = |atoms| Kripke::new(&model, atoms, MOST_STATES).unwrap();
            let holds = match &claim.property {
                Property::Ltl(claim) => graph(&claim.atoms).satisfies_ltl(&claim.formula),
                Property::Ctl(claim) => graph(&claim.atoms).satisfies_ctl(&claim.formula),
                _ => continue,
            };
            assert_eq!(outcome.holds(), Some(holds), "seed {seed}: {:?}", claim.formula);
            assert!(holds || claim.property.kind() == "ctl" || outcome.traces[0].loop_from.is_some(), "seed {seed}");
            verdicts.insert((claim.property.kind(), holds));
        }
    }
    spelunk_ir::floor!(verdicts.len() == 4);
}

#[test]
fn without_traces_the_verdicts_are_the_same_and_none_that_was_told_is_taken_back() {
    for seed in 0..100 {
        let model = model(seed);
        if Semantics::new(&model).explore(MOST_STATES).is_err() {
            continue;
        }
        let (mut claims, scope) = (state_claims(&model, seed), Scope::new(&model));
        claims.extend(
            (0..3).map(|offset| scope.property(Kind::Ltl, &formulas::ltl(&model, seed + offset, 4)).unwrap().into()),
        );
        claims.push(scope.property(Kind::Ctl, &formulas::ctl(&model, seed, 4)).unwrap().into());
        let request = Request::new(&model, claims);
        let expected = run(&model, &request, 1, Order::BreadthFirst).outcomes;
        let (request, mut told) = (Request { traces: 0, warnings: false, ..request }, Vec::new());
        let keep = |report: &Report, _: &[usize]| told.push(report.clone());
        let report = check(&model, &only(&["search"], &request), &Context::new(interpreted()), keep).unwrap();
        // Which of a witness and a fault of its formula counts is left to the search for paths.
        for (claim, expected) in expected.iter().enumerate().filter(|(_, outcome)| outcome.holds().is_some()) {
            let (outcome, context) = (&report.outcomes[claim], format!("seed {seed}: {:?}", request.claims[claim]));
            if matches!(outcome.doubt(), Some(Doubt::Undefined(_))) {
                continue;
            }
            assert_eq!((outcome.holds(), outcome.greatest), (expected.holds(), expected.greatest), "{context}");
            assert!(outcome.technique.is_some() && outcome.traces.is_empty() && !outcome.lacks_trace, "{context}");
            let mut verdicts = told.iter().filter_map(|report| report.outcomes[claim].holds());
            assert!(verdicts.all(|holds| Some(holds) == expected.holds()), "{context}");
        }
        assert!(report.warnings.is_empty() && !told.is_empty());
    }
}

#[test]
fn a_faulty_model_has_no_true_claim_about_all_runs_and_the_same_report_on_any_threads() {
    let mut faulty = 0;
    for seed in (1..400).step_by(2) {
        let model = model(seed);
        let Err(Halt::Fault(_)) = Semantics::new(&model).explore(random::MAX_STATES) else { continue };
        let mut claims = state_claims(&model, seed);
        claims.push(Scope::new(&model).property(Kind::Ltl, &formulas::ltl(&model, seed, 3)).unwrap().into());
        let request = Request::new(&model, claims);
        let [alone, together] = [(1, Order::BreadthFirst), (3, Order::DepthFirst)].map(|(threads, order)| {
            let mut report = run(&model, &request, threads, order);
            report.outcomes.iter_mut().for_each(|outcome| (outcome.states, outcome.defers_trace) = (0, false));
            report
        });
        assert_eq!(alone, together, "seed {seed}");
        for (claim, outcome) in request.claims.iter().zip(&alone.outcomes) {
            let proof = !matches!(claim.property, Property::Reach(_));
            assert_ne!(outcome.holds(), Some(proof), "seed {seed}: {claim:?}");
        }
        faulty += 1;
    }
    spelunk_ir::floor!(faulty > 10);
}

#[test]
fn a_pump_gives_what_it_can_and_proves_no_invariant() {
    let mut unbounded = 0;
    for seed in (0..120).step_by(2) {
        let model = model(seed);
        let ask = |properties: Vec<Property>| {
            let request = Request::new(&model, properties.into_iter().map(Claim::from).collect());
            run(&model, &request, 1, Order::BreadthFirst).outcomes
        };
        let Some(pump) = ask(vec![Property::Bounded]).remove(0).unbounded else { continue };
        let place = model.variables.entries().find(|(_, place)| place.name == pump.place).unwrap().0;
        let outcomes = ask(vec![
            Property::Bound(Expr::Var(place)),
            Property::Invariant(Expr::with_constant(BinaryOp::Lt, place, 1 << 30)),
            Property::Safe,
            Property::Invariant(Expr::with_constant(BinaryOp::Ge, place, 0)),
        ]);
        assert!(outcomes[..3].iter().all(|outcome| outcome.holds() == Some(false)), "seed {seed}");
        assert!(matches!(outcomes[3].doubt(), Some(Doubt::Stopped(Stop::Unbounded(_)))), "seed {seed}");
        unbounded += 1;
    }
    spelunk_ir::floor!(unbounded > 3);
}

#[test]
fn a_witness_counts_exactly_if_a_run_without_a_fault_leads_to_it() {
    let mut beyond = 0;
    for seed in (1..400).step_by(2) {
        let model = model(seed);
        let semantics = Semantics::new(&model);
        let Err(Halt::Fault(_)) = semantics.explore(random::MAX_STATES) else { continue };
        let mut states = indexmap::IndexSet::<State>::from_iter([semantics.initial()]);
        for next in 0..MOST_STATES {
            let Some(state) = states.get_index(next).cloned() else { break };
            let enabled = model.commands.iter().filter(|command| semantics.enabled(command, &state) == Ok(true));
            states.extend(enabled.flat_map(|command| semantics.fire(command, &state)));
        }
        let scalars = model.variables.entries().filter(|(_, variable)| !variable.is_array).map(|(id, _)| id);
        let last = states.last().unwrap();
        let is_last = |id| Expr::with_constant(BinaryOp::Eq, id, semantics.values(last, id)[0]);
        let request = Request::new(&model, vec![Property::Reach(Expr::And(scalars.map(is_last).collect())).into()]);
        let report = run(&model, &Request { claims: request.claims[..1].into(), ..request }, 2, Order::BreadthFirst);
        assert_eq!((report.outcomes[0].holds(), report.outcomes[0].traces.len()), (Some(true), 1), "seed {seed}");
        assert_eq!(report.fault, None, "seed {seed}");
        beyond += report.warnings.len();
    }
    spelunk_ir::floor!(beyond > 3, "{beyond}");
}
