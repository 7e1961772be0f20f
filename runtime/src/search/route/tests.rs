//! The search on any threads against a plain one, on random systems.

use std::collections::HashSet;

use super::*;
use crate::Shape;
use crate::System;
use crate::batch::{Edge, Expansion, Query, Status, Successors};
use crate::memory::Budget;
use crate::search::Progress;
use crate::store::{Kind, Resources, Tuning};

const COMMANDS: u32 = 5;

/// States are numbers. A step goes to one of the `reach` next ones, which sets the width of the levels.
#[derive(Debug)]
struct Random {
    shape: Shape,
    seed: u64,
    states: u64,
    reach: u64,
    /// One state in so many faults, and one in so many is a goal.
    faults: u64,
    goals: u64,
    skip_sets: Vec<u64>,
}

impl Random {
    fn new(seed: u64) -> Self {
        let mut dice = fastrand::Rng::with_seed(seed);
        let (words, states) = (dice.choice([1, 2, 3, 10]).unwrap(), dice.u64(20_000..70_000));
        Self {
            shape: Shape::new(vec![0; words], 64 * words, COMMANDS as usize),
            seed,
            states,
            reach: dice.choice([40, 5000, states, states]).unwrap(),
            faults: dice.choice([20_000, u64::MAX]).unwrap(),
            goals: dice.choice([5000, 20_000, u64::MAX]).unwrap(),
            // These do not commute, so a state with another first command leads to other states.
            skip_sets: Vec::from_iter((0..COMMANDS).map(|command| dice.u64(..) & dice.u64(..) & ((1 << command) - 1))),
        }
    }

    fn roll(&self, state: u64, purpose: u32) -> u64 {
        fastrand::Rng::with_seed(self.seed << 40 | state << 8 | u64::from(purpose)).u64(..)
    }

    fn faults(&self, state: u64) -> bool {
        self.roll(state, 100).is_multiple_of(self.faults)
    }

    fn is_goal(&self, state: u64) -> bool {
        self.roll(state, 101).is_multiple_of(self.goals)
    }

    fn steps(&self, state: u64, via: u32) -> impl Iterator<Item = (u32, u64)> {
        let skipped = self.skip_sets.get(via as usize).copied().unwrap_or(0);
        let commands = (0..COMMANDS).filter(move |command| skipped >> command & 1 == 0);
        commands.map(move |command| (command, (state + self.roll(state, command) % self.reach) % self.states))
    }
}

impl System for Random {
    fn shape(&self) -> &Shape {
        &self.shape
    }

    fn successors(&self, batch: Batch<'_>, out: Successors<'_>, _: &mut [u64]) -> Expansion {
        let (words, mut edges) = (self.shape.words(), 0);
        for (parent, state) in (0..).zip(batch.states.chunks(words)) {
            if self.faults(state[0]) {
                return Expansion { status: Status::Fault, states: parent, edges: 0 };
            } else if edges + COMMANDS as usize > out.edges.len() {
                return Expansion { status: Status::Full, states: parent, edges: edges as u32 };
            }
            out.degrees[parent as usize] = COMMANDS;
            for (command, target) in self.steps(state[0], batch.skip_rows[parent as usize]) {
                out.targets[edges * words..][..words].fill(target);
                out.edges[edges] = Edge { parent, command };
                edges += 1;
            }
        }
        Expansion { status: Status::Done, states: batch.skip_rows.len() as u32, edges: edges as u32 }
    }

    fn evaluate(&self, _: &[u64], _: &mut [Query], _: &mut [u64]) {}
}

/// Picks the first few goals.
#[derive(Clone)]
struct Goals<'a> {
    system: &'a Random,
    wanted: usize,
}

impl<'a> Picker<'a> for Goals<'a> {
    fn pick(&mut self, visit: &Visit<'_>, positions: &mut Vec<usize>) -> ControlFlow<()> {
        for (position, state) in visit.states.chunks(self.system.shape.words()).enumerate() {
            if self.wanted > 0 && self.system.is_goal(state[0]) {
                positions.push(position);
                self.wanted -= 1;
            }
        }
        if self.wanted == 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    fn fork(&self) -> Box<dyn Picker<'a> + 'a> {
        Box::new(self.clone())
    }
}

const WANTED: usize = 4;

fn plainly(system: &Random) -> (Ending, Vec<Vec<Hop>>) {
    let words = system.shape.words();
    let (mut found, mut seen, mut paths) = (vec![(0, NO_COMMAND, 0)], HashSet::from([0]), Vec::new());
    for number in 0.. {
        let Some(&(state, via, _)) = found.get(number) else { break };
        if system.faults(state) || system.is_goal(state) {
            let way = std::iter::successors(Some(number), |&it| Some(found[it].2)).take_while(|&it| it > 0);
            let mut path = Vec::from_iter(way.map(|it| Hop::new(found[it].1, vec![found[it].0; words])));
            path.reverse();
            paths.push(path);
        }
        if system.faults(state) {
            return (Ending::Fault(vec![state; words]), paths);
        } else if paths.len() == WANTED {
            return (Ending::Satisfied, paths);
        }
        let fresh = system.steps(state, via).filter(|&(_, target)| seen.insert(target));
        found.extend(fresh.map(|(command, target)| (target, command, number)));
    }
    (Ending::Exhausted, paths)
}

fn routes(system: &Random, kind: &Kind, threads: usize, max_states: u64) -> (Ending, Vec<Vec<Hop>>) {
    let (resources, progress) =
        (Resources { budget: Budget::new(1 << 30), tuning: Tuning::default() }, Progress::default());
    let mut search = Search::new(system, &resources.budget, &progress);
    (search.skip_sets, search.threads, search.max_states) = (&system.skip_sets, threads, max_states);
    search.routes(&mut kind.create(&system.shape, &resources).unwrap(), &mut Goals { system, wanted: WANTED })
}

#[test]
fn any_threads_find_the_paths_and_the_ending_of_a_plain_search() {
    let mut endings = HashSet::new();
    for seed in 0..36 {
        let (system, kind) = (Random::new(seed), &[Kind::Auto, Kind::Exact, Kind::Compact][seed as usize % 3]);
        let expected = plainly(&system);
        for threads in [1, 2, 7] {
            assert!(routes(&system, kind, threads, u64::MAX) == expected, "{threads} threads, {kind:?}, {system:?}");
        }
        endings.insert(std::mem::discriminant(&expected.0));
    }
    assert_eq!(endings.len(), 3);
}

#[test]
fn the_limit_on_states_falls_at_the_same_place_on_any_threads() {
    let mut cut_short = 0;
    for seed in 100..120 {
        let system = Random::new(seed);
        let [alone, together] = [1, 5].map(|threads| routes(&system, &Kind::Auto, threads, system.states / 2));
        assert!(alone == together && plainly(&system).1.starts_with(&alone.1), "{system:?}");
        cut_short += usize::from(alone.0 == Cutoff::States.into());
    }
    assert!(cut_short >= 5, "{cut_short}");
}

#[test]
fn depth_first_paths_lead_to_goals_and_then_to_the_fault() {
    for seed in 0..8 {
        let system = Random { skip_sets: Vec::new(), faults: 9000, goals: 3000, ..Random::new(seed) };
        let (resources, progress) =
            (Resources { budget: Budget::new(1 << 30), tuning: Tuning::default() }, Progress::default());
        let search = Search { order: Order::DepthFirst, ..Search::new(&system, &resources.budget, &progress) };
        let mut store = Kind::Auto.create(&system.shape, &resources).unwrap();
        let (ending, paths) = search.routes(&mut store, &mut Goals { system: &system, wanted: WANTED });
        let mut ends = Vec::from_iter(paths.iter().map(|path| path.last().map_or(0, |hop| hop.target[0])));
        match ending {
            Ending::Fault(culprit) => assert_eq!(ends.pop(), Some(culprit[0])),
            ending => assert_eq!((ending, ends.len()), (Ending::Satisfied, WANTED)),
        }
        assert!(ends.iter().all(|&end| system.is_goal(end)));
    }
}
