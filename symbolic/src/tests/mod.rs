//! Every operation against plain sets and the reference semantics, on seeded random models in random orders.

mod equations;
mod operations;
mod questions;

use std::collections::BTreeSet;
use std::sync::atomic::AtomicBool;

use num_bigint::BigUint;
use spelunk_base::Id;
use spelunk_ir::random::{self, Halt, StateSpace};
use spelunk_ir::semantics::{Semantics, State};
use spelunk_ir::{Model, floor};
use spelunk_runtime::memory::Budget;
use spelunk_runtime::store::Resources;
use spelunk_runtime::{Control, Cutoff};

use crate::cells::Cells;
use crate::engine::Engine;
use crate::levels::Order;
use crate::*;

const MOST_STATES: usize = 500;
const FIGURES: [Figure; 5] =
    [Figure::States, Figure::Transitions, Figure::Deadlocks, Figure::MaxTokenInPlace, Figure::MaxTokenPerMarking];

/// Nets with every kind of arc, coloured nets in both forms, and programs. Some have faults, binders or a property.
fn model(seed: u64) -> Model {
    use spelunk_petri::coloured;
    let coloured = || coloured::random::net(seed);
    match seed % 8 {
        0 => random::net(seed),
        1 => spelunk_petri::lower(&spelunk_petri::random::net(seed)),
        2 => coloured::lower(&coloured(), &coloured::unfold(&coloured(), &Default::default()).unwrap()),
        3 if seed % 16 == 3 => coloured::fold(&coloured()).unwrap(),
        3 => random::program_with_binders(seed),
        _ => random::program(seed),
    }
}

/// Those without a property or a fault that are small enough, with what they reach.
fn small_models(seeds: u64) -> impl Iterator<Item = (u64, Model, StateSpace)> {
    (0..seeds).filter_map(|seed| {
        let model = Model { property: None, ..model(seed) };
        let expected = Semantics::new(&model).explore(MOST_STATES).ok()?;
        Some((seed, model, expected))
    })
}

fn with_limits<R>(threads: usize, memory: usize, work: impl FnOnce(Limits<'_>) -> R) -> R {
    let resources = Resources { budget: Budget::new(memory), tuning: Default::default() };
    work(Limits { control: &Control::default(), resources, threads, max_states: None, report: &|_| {} })
}

/// Examines the space of `model` in a random order. If it is small, garbage is collected at every chance.
fn in_random_order(model: &Model, seed: u64, examine: impl FnOnce(&mut Space<'_>) -> Result<(), Cutoff>) {
    let (cells, mut rng, is_over) = (Cells::new(model), random::rng(seed), AtomicBool::new(false));
    let mut shuffled = Vec::from_iter(cells.varying());
    rng.shuffle(&mut shuffled);
    let width = if model.analyses().net().is_some() { rng.usize(1..4) } else { 1 };
    let order: Order = shuffled.chunks(width).map(<[_]>::to_vec).collect();
    with_limits(1, 1 << 30, |limits| {
        let mut engine = Engine::new(model, &cells, &order, &limits, &is_over).unwrap();
        engine.saturate().unwrap();
        let is_small = engine.forest.nodes() < 50;
        engine = Engine::new(model, &cells, &order, &limits, &is_over).unwrap();
        if is_small && rng.bool() {
            engine.next_collection = 0;
        }
        // Turns that end early must leave nothing wrong behind.
        let mut attempts = (4..).map(|doublings| {
            engine.end_turn_after(1 << doublings);
            engine.saturate()
        });
        let root = attempts.find(|attempt| *attempt != Err(Cutoff::Time)).unwrap().unwrap();
        examine(&mut Space::new(engine, root)).unwrap();
    });
}

fn expected_figure(space: &StateSpace, figure: Figure) -> BigUint {
    let most = |of: fn(&State) -> Option<i64>| space.states.iter().filter_map(of).max().unwrap_or(0).unsigned_abs();
    BigUint::from(match figure {
        Figure::States => space.states.len() as u64,
        Figure::Transitions => space.transitions,
        Figure::Deadlocks => space.deadlocks,
        Figure::MaxTokenInPlace => most(|state| state.0.iter().copied().max()),
        Figure::MaxTokenPerMarking => most(|state| Some(state.0.iter().sum())),
    })
}

fn figures_of(model: &Model) -> &'static [Figure] {
    if model.is_net() { &FIGURES } else { &FIGURES[..3] }
}

fn counted(model: &Model, limits: &Limits<'_>) -> Result<Vec<BigUint>, Cutoff> {
    let mut told = Vec::new();
    assert_eq!(count(model, figures_of(model), limits, |figure, value| told.push((figure, value)))?, Counting::Done);
    told.sort();
    Ok(told.into_iter().map(|(_, value)| value).collect())
}

/// The states of a set, by following its edges.
fn listed(space: &Space<'_>, states: &States) -> BTreeSet<State> {
    let Engine { levels, forest, .. } = &space.engine;
    let mut paths = Vec::from_iter((!states.is_empty()).then(|| (states.node(), space.engine.initial())));
    for level in levels.all().rev() {
        let extend = |(node, state): (_, State)| {
            forest.edges(node).map(move |edge| {
                let (mut state, local) = (state.clone(), levels.local_state(level, edge.value));
                levels
                    .cells(level)
                    .iter()
                    .for_each(|&cell| state.0[cell.index()] = crate::levels::content(local, cell));
                (edge.child, state)
            })
        };
        paths = paths.into_iter().flat_map(extend).collect();
    }
    paths.into_iter().map(|(_, state)| state).collect()
}

/// The reference stops at the first fault. Saturation goes on with the steps that have none, which may have no end.
fn is_small_past_faults(model: &Model) -> bool {
    let semantics = Semantics::new(model);
    let (mut seen, mut waiting) = (BTreeSet::from([semantics.initial()]), vec![semantics.initial()]);
    while let Some(state) = waiting.pop().filter(|_| seen.len() <= 4 * MOST_STATES) {
        for command in model.commands.iter() {
            let bindings = semantics.bindings(command, &state).flatten();
            let targets = bindings.filter_map(|binding| semantics.fire_under(command, binding, &state).ok());
            waiting.extend(targets.filter(|target| seen.insert(target.clone())));
        }
    }
    seen.len() <= 4 * MOST_STATES
}

#[test]
fn saturation_finds_the_states_the_figures_and_the_faults_of_the_reference() {
    let (mut counted, mut faulty, mut products) = (0, 0, 0);
    for seed in 0..1200 {
        let model = model(seed);
        let semantics = Semantics::new(&model);
        match semantics.explore(MOST_STATES) {
            Ok(expected) => in_random_order(&model, seed, |space| {
                assert_eq!(listed(space, &space.all()), BTreeSet::from_iter(expected.states.clone()), "seed {seed}");
                assert!(space.faulty()?.is_empty(), "seed {seed}");
                for &figure in figures_of(&model) {
                    assert_eq!(space.figure(figure)?, expected_figure(&expected, figure), "seed {seed}: {figure:?}");
                }
                (counted, products) = (counted + 1, products + usize::from(model.property.is_some()));
                Ok(())
            }),
            Err(Halt::Fault(fault)) if !fault.is_limit() && is_small_past_faults(&model) => {
                in_random_order(&model, seed, |space| {
                    let (all, found) = (listed(space, &space.all()), space.faulty()?);
                    let expected = all.into_iter().filter(|state| semantics.successors(state).is_err());
                    assert!(!found.is_empty() && listed(space, &found).into_iter().eq(expected), "seed {seed}");
                    if model.property.is_none() {
                        let run = space.run_to(&found)?;
                        assert!(semantics.successors(run.replay(&model).unwrap().state()).is_err(), "seed {seed}");
                    }
                    faulty += 1;
                    Ok(())
                })
            }
            Err(_) => {}
        }
    }
    floor!(counted > 400 && faulty > 50 && products > 10, "{counted} {faulty} {products}");
}

#[test]
fn the_race_counts_as_the_reference_does_on_any_threads() {
    for (seed, model, expected) in small_models(300) {
        let found = with_limits(1 + seed as usize % 3, 1 << 30, |limits| counted(&model, &limits)).unwrap();
        let expected = figures_of(&model).iter().map(|&figure| expected_figure(&expected, figure));
        assert_eq!(found, Vec::from_iter(expected), "seed {seed}");
    }
}

#[test]
fn every_order_has_each_varying_cell_once() {
    for (seed, model, _) in small_models(200) {
        let (cells, control) = (Cells::new(&model), Control::default());
        for order in order::Orders::new(&model, &cells, &control).unwrap().all() {
            let mut all = order.concat();
            all.sort_unstable();
            assert_eq!(all, Vec::from_iter(cells.varying()), "seed {seed}");
        }
    }
}

fn parsed(text: &str) -> Model {
    format!("spelunk-ir 1 {text} end").parse().unwrap()
}

fn toggles(count: usize) -> Model {
    let places = (0..count).map(|n| format!("place a{n} = 1 place b{n} = 0 "));
    let step = |from, to, n| {
        format!("command \"{from}{n}\" {{ when {from}{n} >= 1; {from}{n} = {from}{n} + -1; {to}{n} = {to}{n} + 1; }} ")
    };
    let steps = (0..count).flat_map(|n| [step('a', 'b', n), step('b', 'a', n)]);
    parsed(&String::from_iter(places.chain(steps)))
}

#[test]
fn a_deep_diagram_needs_no_deep_stack_of_the_caller() {
    let found = with_limits(1, 1 << 30, |limits| counted(&toggles(5000), &limits)).unwrap();
    let states = BigUint::from(2u8).pow(5000);
    assert_eq!(found, [states.clone(), states * 5000u32, 0u8.into(), 1u8.into(), 5000u32.into()]);
}

#[test]
fn limits_end_the_work_on_an_unbounded_net() {
    let model = parsed("place p = 0 command \"t\" { p = p + 1; }");
    assert_eq!(with_limits(2, 4 << 20, |limits| counted(&model, &limits)), Err(Cutoff::Memory));
    let with_few_states = |limits: Limits<'_>| counted(&model, &Limits { max_states: Some(100), ..limits });
    assert_eq!(with_limits(1, 1 << 30, with_few_states), Err(Cutoff::States));
    let greedy = parsed("place p = 0 command \"t\" { p = p + 549755813888; }");
    assert_eq!(with_limits(1, 1 << 30, |limits| counted(&greedy, &limits)), Err(Cutoff::Tokens));
}

#[test]
fn indices_that_follow_from_one_variable_are_split_together() {
    for (factor, offset) in [(1, 0), (2, 1), (3, -3), (4, 2), (5, -1)] {
        let index = |more| format!("a[(x * {factor}) + {}]", offset + more);
        let (here, next) = (index(0), index(1));
        let model = parsed(&format!(
            "data x: 0..20 = 1 data a: 0..1 = [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0] \
             command \"on\" {{ when {here} == 0; {next} = 0; {here} = 1; x = x + 1; }} \
             command \"back\" {{ when x > 0; x = x + -1; }}"
        ));
        let semantics = Semantics::new(&model);
        in_random_order(&model, factor, |space| {
            assert!(space.engine.events.guards.len() <= 13, "{here}");
            let (all, faulty) = (listed(space, &space.all()), space.faulty()?);
            let expected = all.iter().filter(|state| semantics.successors(state).is_err());
            assert!(!faulty.is_empty() && listed(space, &faulty).iter().eq(expected), "{here}");
            let mut steps = all.iter().flat_map(|state| semantics.successors(state)).flatten();
            assert!(steps.all(|step| all.contains(&step.target)), "{here}");
            Ok(())
        });
    }
}

#[test]
fn an_index_that_is_a_multiple_of_a_sum_is_split_once() {
    let model = parsed(
        "data x: 0..1 = 0 data y: 0..1 = 0 data a: 0..1 = [0, 0] \
         command \"x\" { x = 1; } command \"y\" { y = 1; } \
         command \"a\" { when (x + y) == 0; a[(x + y) * 2] = 1; }",
    );
    let found = with_limits(1, 1 << 30, |limits| counted(&model, &limits)).unwrap();
    assert_eq!(found, [8u8, 18, 0].map(BigUint::from));
}
