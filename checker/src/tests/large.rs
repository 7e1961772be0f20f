//! Runs that are saved, shared among ranks or both, against the reference. The ranks are threads, on loopback.

use std::net::TcpListener;
use std::time::Duration;

use spelunk_cluster::{Cluster, Hosts};
use spelunk_explicit::{Checkpoints, Optimisation, explore};
use spelunk_runtime::{Crew, store};

use super::*;

/// The results of `work` on from one to `most_ranks` ranks, with any lossless store and any optimisations.
fn on_ranks<R: Send>(
    dice: &mut fastrand::Rng,
    most_ranks: usize,
    mut settings: Settings,
    work: impl Fn(&Context) -> R + Sync,
) -> Vec<R> {
    settings.threads = dice.usize(1..=2);
    settings.store = dice.choice([store::Kind::Auto, store::Kind::Exact, store::Kind::Compact]).unwrap();
    let is_free = |optimisation: &Optimisation| *optimisation != Optimisation::Invariants && dice.u8(..4) == 0;
    settings.disabled = Optimisation::ALL.iter().copied().filter(is_free).collect();
    if most_ranks == 1 {
        return vec![work(&Context::new(settings))];
    }
    let listeners = Vec::from_iter((0..dice.usize(2..=most_ranks)).map(|_| TcpListener::bind("127.0.0.1:0").unwrap()));
    let hosts: Hosts =
        String::from_iter(listeners.iter().map(|listener| format!("{}\n", listener.local_addr().unwrap())))
            .parse()
            .unwrap();
    Crew::each(listeners.into_iter().enumerate(), |(rank, listener)| {
        let cluster =
            Arc::new(Cluster::new(listener, hosts.clone(), rank, b"secret", Duration::from_secs(120)).unwrap());
        let result = work(&Context { executor: cluster.clone(), ..Context::new(settings.clone()) });
        assert_eq!(cluster.loss(), None);
        result
    })
}

fn search(model: &Arc<Model>, request: &Request, context: &Context) -> Report {
    replayed(model, check(model, &only(&["search"], request), context, |_, _| {}).unwrap())
}

/// Runs `work` up to ever higher limits, each time from the last checkpoint and on other ranks. Returns the last results.
fn in_stages<R: Send>(seed: u64, states: usize, work: impl Fn(&Context) -> R + Sync) -> Vec<R> {
    let (folder, mut dice) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(seed));
    let settings = Settings { checkpoints: Some(Checkpoints::new(folder.path())), ..interpreted() };
    let mut stage = |max_states| {
        let most_ranks = dice.choice([1, 1, 3]).unwrap();
        on_ranks(&mut dice, most_ranks, Settings { max_states, ..settings.clone() }, &work)
    };
    stage(Some(states as u64 / 4));
    stage(Some(states as u64 * 2 / 3));
    stage(None)
}

#[test]
fn counts_depend_on_neither_ranks_nor_interruptions() {
    let mut explored = 0;
    for seed in 0..60 {
        let model = model(seed);
        let Ok(space) = Semantics::new(&model).explore(random::MAX_STATES) else { continue };
        let run = |context: &Context| explore(&model, context).unwrap();
        let alone = run(&Context::new(interpreted()));
        let shared = on_ranks(&mut fastrand::Rng::with_seed(seed), 4, interpreted(), run);
        for found in shared.into_iter().chain(in_stages(seed, space.states.len(), run)) {
            let expected = (space.states.len() as u64, space.transitions, space.deadlocks);
            assert_eq!(
                (found.counts.states, found.counts.transitions, found.counts.deadlocks),
                expected,
                "seed {seed}"
            );
            assert_eq!((found.stopped, found.counts, found.tokens), (None, alone.counts, alone.tokens), "seed {seed}");
        }
        explored += 1;
    }
    spelunk_ir::floor!(explored >= 20, "{explored}");
}

#[test]
fn nor_do_verdicts_and_distances() {
    let mut verdicts = HashSet::new();
    for seed in 0..50 {
        let model = model(seed);
        let Ok(graph) = Kripke::new(&model, &Atoms::default(), MOST_STATES) else { continue };
        let request = Request { traces: 3, ..Request::new(&model, state_claims(&model, seed)) };
        let run = |context: &Context| search(&model, &request, context);
        let shared = on_ranks(&mut fastrand::Rng::with_seed(seed), 3, interpreted(), run);
        for report in shared.into_iter().chain(in_stages(seed, graph.states.len(), run)) {
            for (claim, outcome) in request.claims.iter().zip(&report.outcomes) {
                compare(&model, &graph, &claim.property, outcome, &format!("seed {seed}: {claim:?}"));
                verdicts.insert((claim.property.kind(), outcome.holds()));
            }
        }
    }
    spelunk_ir::floor!(verdicts.len() >= 12, "{verdicts:?}");
}

#[test]
fn the_way_to_a_fault_is_a_shortest_one_on_any_ranks() {
    let steps = |model: &Arc<Model>, context: &Context| match explore(model, context).unwrap().stopped {
        Some(Stop::Fault(fault)) => fault.trace.expect("nothing limits the search for it").steps.len(),
        other => panic!("{other:?}"),
    };
    let is_faulty = |model: &Arc<Model>| matches!(Semantics::new(model).explore(MOST_STATES), Err(Halt::Fault(_)));
    let mut dice = fastrand::Rng::with_seed(1);
    for model in (0..).map(model).filter(is_faulty).take(12) {
        let (alone, shared) = (
            steps(&model, &Context::new(interpreted())),
            on_ranks(&mut dice, 3, interpreted(), |context| steps(&model, context)),
        );
        assert!(shared.iter().all(|&steps| steps == alone), "{shared:?} for {alone}");
    }
}

/// Each lasso has been confirmed on the reference semantics by the time it is a trace.
#[test]
fn owcty_agrees_with_the_search_for_components() {
    let mut verdicts = HashSet::new();
    for seed in 0..80 {
        let model = model(seed);
        if Semantics::new(&model).explore(MOST_STATES).is_err() {
            continue;
        }
        let read = |seed| Claim::from(Scope::new(&model).property(Kind::Ltl, &formulas::ltl(&model, seed, 4)).unwrap());
        let request = Request::new(&model, vec![read(2 * seed), read(2 * seed + 1)]);
        let mut dice = fastrand::Rng::with_seed(seed);
        let answers = |context: &Context| {
            let outcomes = search(&model, &request, context).outcomes;
            Vec::from_iter(outcomes.iter().take(2).map(|outcome| (outcome.holds(), outcome.traces.len())))
        };
        let alone = answers(&Context::new(interpreted()));
        assert!(on_ranks(&mut dice, 3, interpreted(), answers).iter().all(|shared| *shared == alone), "seed {seed}");
        verdicts.extend(alone);
    }
    spelunk_ir::floor!(verdicts.contains(&(Some(true), 0)) && verdicts.contains(&(Some(false), 1)));
}
