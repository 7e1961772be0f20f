//! Searches of random graphs, with thresholds so low that every level is shared out and every search dives.

use super::*;
use crate::Shape;
use crate::batch::{Edge, Expansion, Query, Status, Successors};
use crate::memory::Budget;
use crate::store::Tuning;

/// States are numbers. The automaton has two locations with all four edges, and is at the accepting one in odd states.
struct Numbers<Steps> {
    shape: Shape,
    /// The successors of a state, or `None` for a fault. The command of each is its position.
    steps: Steps,
}

impl<Steps: Fn(u64) -> Option<Vec<u64>> + Send + Sync> System for Numbers<Steps> {
    fn shape(&self) -> &Shape {
        &self.shape
    }

    fn successors(&self, batch: Batch<'_>, out: Successors<'_>, _: &mut [u64]) -> Expansion {
        let mut edges = 0;
        for (parent, &state) in (0..).zip(batch.states) {
            let Some(targets) = (self.steps)(state) else {
                return Expansion { status: Status::Fault, states: parent, edges: 0 };
            };
            if edges + targets.len() > out.edges.len() {
                return Expansion { status: Status::Full, states: parent, edges: edges as u32 };
            }
            out.degrees[parent as usize] = targets.len() as u32;
            for (command, target) in (0..).zip(targets) {
                (out.targets[edges], out.edges[edges]) = (target, Edge { parent, command });
                out.bindings[edges] = (2 * (state % 2) + target % 2) as u32;
                edges += 1;
            }
        }
        Expansion { status: Status::Done, states: batch.states.len() as u32, edges: edges as u32 }
    }

    fn evaluate(&self, _: &[u64], _: &mut [Query], _: &mut [u64]) {}
}

/// Returns the outcome and the states found. A lasso is checked to be one.
fn run(
    steps: impl Fn(u64) -> Option<Vec<u64>> + Send + Sync,
    adjust: impl FnOnce(&mut CycleSearch<'_>),
) -> (Emptiness, u64) {
    let system = Numbers { shape: Shape::new(vec![0], 64, 8), steps };
    let automaton = Automaton::new(0, &[false, true], &[[0, 0], [0, 1], [1, 0], [1, 1]]).unwrap().unwrap();
    let (resources, progress) =
        (Resources { budget: Budget::new(1 << 30), tuning: Tuning::default() }, Progress::default());
    let mut search =
        CycleSearch { grain: 8, dive_from: 0, ..CycleSearch::new(&system, &automaton, resources, &progress) };
    adjust(&mut search);
    let outcome = search.run();
    assert_eq!(search.resources.budget.used(), 0);
    if let Emptiness::Accepted(Some(Lasso { hops, loop_from, .. })) = &outcome {
        let states: Vec<u64> = [0].into_iter().chain(hops.iter().map(|hop| hop.target[0])).collect();
        assert!(
            states
                .iter()
                .zip(hops)
                .all(|(&state, hop)| (system.steps)(state).unwrap()[hop.command as usize] == hop.target[0])
        );
        assert!(states[hops.len()] == states[*loop_from] && states[loop_from + 1..].iter().any(|state| state % 2 == 1));
    }
    (outcome, progress.snapshot().counts.states)
}

/// Random steps upwards, and now and then one back.
fn random_graph(seed: u64, states: u64) -> Vec<Vec<u64>> {
    let mut dice = fastrand::Rng::with_seed(seed);
    let mut step = |state: u64| match dice.u64(..states) {
        0..6 => dice.u64(state.saturating_sub(states / 20)..=state),
        _ => state + dice.u64(1..states / 8),
    };
    (0..states).map(|state| (0..3).map(|_| step(state)).filter(|&target| target < states).collect()).collect()
}

fn reached_from(graph: &[Vec<u64>], starts: &[u64]) -> Vec<bool> {
    let (mut reached, mut waiting) = (vec![false; graph.len()], starts.to_vec());
    while let Some(state) = waiting.pop() {
        if !std::mem::replace(&mut reached[state as usize], true) {
            waiting.extend(&graph[state as usize]);
        }
    }
    reached
}

#[test]
fn random_graphs_have_one_outcome_on_any_number_of_threads() {
    let verdict = |seed| {
        let graph = random_graph(seed, 100 + 20 * seed);
        let reached = reached_from(&graph, &[0]);
        let accepts =
            (1..graph.len()).step_by(2).any(|state| reached[state] && reached_from(&graph, &graph[state])[state]);
        let on = |threads| run(|state| Some(graph[state as usize].clone()), |search| search.threads = threads);
        let (outcome, states) = on(1);
        match accepts {
            true => assert!(matches!(outcome, Emptiness::Accepted(Some(_))), "seed {seed}"),
            false => assert_eq!(
                (&outcome, states),
                (&Emptiness::Empty, reached.iter().filter(|&&is_reached| is_reached).count() as u64)
            ),
        }
        assert!([4, 32].into_iter().all(|threads| on(threads) == (outcome.clone(), states)), "seed {seed}");
        accepts
    };
    assert!((5..35).contains(&(0..40).filter(|&seed| verdict(seed)).count()));
}

/// The binary tree of the numbers below `size`.
fn tree(state: u64, size: u64) -> Vec<u64> {
    (2 * state + 1..size.min(2 * state + 3)).collect()
}

#[test]
fn no_state_is_lost_while_the_set_grows() {
    for threads in [1, 4, 32] {
        assert_eq!(
            run(|state| Some(tree(state, 100_000)), |search| search.threads = threads),
            (Emptiness::Empty, 100_000)
        );
    }
}

#[test]
fn a_dive_finds_a_cycle_that_is_too_deep_for_levels() {
    let steps = |state: u64| Some(if state < 1 << 50 { tree(state, u64::MAX) } else { vec![1] });
    let (Emptiness::Accepted(Some(lasso)), _) = run(steps, |search| search.max_states = 100_000) else {
        panic!("no lasso")
    };
    assert_eq!((lasso.loop_from, lasso.hops.len()), (1, 51));
    let without = run(steps, |search| (search.max_states, search.dive_from) = (100_000, u64::MAX));
    assert_eq!(without.0, Emptiness::Stopped(Ending::Cutoff(Cutoff::States)));
}

#[test]
fn of_the_faults_in_a_level_the_least_is_reported() {
    let steps = |state: u64| (state < 5000 || !state.is_multiple_of(7)).then(|| tree(state, u64::MAX));
    for threads in [1, 4, 32] {
        let outcome = run(steps, |search| (search.threads, search.dive_from) = (threads, u64::MAX)).0;
        assert_eq!(outcome, Emptiness::Stopped(Ending::Fault(vec![5005])));
    }
}

#[test]
fn little_memory_may_cost_the_answer_but_never_falsifies_it() {
    let steps = |state: u64| Some(if state == 30_001 { vec![state] } else { tree(state, 40_000) });
    let within = |bytes| run(steps, |search| (search.threads, search.resources.budget) = (3, Budget::new(bytes))).0;
    let outcomes: Vec<Emptiness> = (0..60).map(|step| within(step * 100_000)).collect();
    let is_refusal = |outcome: &Emptiness| *outcome == Emptiness::Stopped(Ending::Cutoff(Cutoff::Memory));
    assert!(outcomes.iter().all(|outcome| is_refusal(outcome) || matches!(outcome, Emptiness::Accepted(_))));
    assert!(is_refusal(&outcomes[1]) && !is_refusal(&outcomes[59]));
}

/// As [`Numbers`], after a head of the multiples of four, which the automaton leaves for good.
struct Headed<Steps>(Numbers<Steps>);

impl<Steps: Fn(u64) -> Option<Vec<u64>> + Send + Sync> System for Headed<Steps> {
    fn shape(&self) -> &Shape {
        self.0.shape()
    }

    fn successors(&self, batch: Batch<'_>, out: Successors<'_>, scratch: &mut [u64]) -> Expansion {
        let Successors { targets, edges, bindings, degrees } = out;
        let expansion = self.0.successors(batch, Successors { targets, edges, bindings, degrees }, scratch);
        let location = |state: u64| if state.is_multiple_of(4) { 2 } else { state as u32 % 2 };
        for step in 0..expansion.edges as usize {
            bindings[step] = HEADED
                .iter()
                .position(|&edge| edge == [batch.states[edges[step].parent as usize], targets[step]].map(location))
                .unwrap() as u32;
        }
        expansion
    }

    fn evaluate(&self, _: &[u64], _: &mut [Query], _: &mut [u64]) {}
}

const HEADED: [[u32; 2]; 7] = [[0, 0], [0, 1], [1, 0], [1, 1], [2, 0], [2, 1], [2, 2]];

#[test]
fn a_try_at_a_proof_changes_neither_the_outcome_nor_the_count() {
    let automaton = Automaton::new(2, &[false, true, false], &HEADED).unwrap().unwrap();
    for seed in 0..20 {
        let mut graph = random_graph(seed, 200 + 600 * seed);
        let head = 0..graph.len() as u64 / 4;
        for (state, targets) in graph.iter_mut().enumerate() {
            match state % 4 {
                0 => targets
                    .extend([4 * (state as u64 / 4 * 7 + 1).rem_euclid(head.end), (state as u64 + 4) % (4 * head.end)]),
                _ => targets.retain(|&target| target % 4 != 0 && target > state as u64),
            }
        }
        let (has_cycle, looping) = (seed % 2 == 1, (graph.len() / 2) | 1);
        [looping, looping / 4 * 4]
            .into_iter()
            .for_each(|source| graph[source].extend(has_cycle.then_some(looping as u64)));
        let steps = |state: u64| Some(graph[state as usize].clone());
        let system = Headed(Numbers { shape: Shape::new(vec![0], 64, 8), steps });
        let run = |threads, prove_from| {
            let (resources, progress) =
                (Resources { budget: Budget::new(1 << 30), tuning: Tuning::default() }, Progress::default());
            let usual = CycleSearch::new(&system, &automaton, resources, &progress);
            let outcome = CycleSearch { grain: 8, dive_from: 0, threads, prove_from, ..usual }.run();
            let counts = progress.snapshot().counts;
            (outcome, counts.states, counts.transitions)
        };
        let whole = run(1, u64::MAX);
        assert!([1, 4].into_iter().all(|threads| run(threads, 0) == whole), "seed {seed}");
        assert_eq!(whole.0 == Emptiness::Empty, !has_cycle, "seed {seed}");
    }
}
