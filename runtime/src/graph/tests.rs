//! Random graphs, given to the search as systems, against definitions on adjacency lists.

use std::collections::{BTreeSet, HashMap};
use std::ops::ControlFlow;

use fastrand::Rng;

use super::*;
use crate::Shape;
use crate::batch::{Batch, Edge, Expansion, Query, Status, Successors};
use crate::memory::Budget;
use crate::search::Progress;
use crate::store::Tuning;

/// A state is the number of a node, and a command the position of an edge in its list. Edges come out last first.
struct Lists {
    shape: Shape,
    edges: Vec<Vec<usize>>,
    progress: Progress,
}

impl Lists {
    fn new(lists: Vec<Vec<usize>>) -> Self {
        Self { shape: Shape::new(vec![0], 32, 4), edges: lists, progress: Progress::default() }
    }

    fn random(nodes: usize, rng: &mut Rng) -> Self {
        let list = |_| {
            let degree = rng.usize(..=4);
            (0..degree).map(|_| rng.usize(..nodes)).collect()
        };
        let mut lists: Vec<Vec<usize>> = (0..nodes).map(list).collect();
        lists[0] = (1..=4).map(|node| node % nodes).collect();
        Self::new(lists)
    }

    /// The nodes at the end of a path of one step or more from `start`, all of whose nodes are `inside`.
    fn beyond(&self, start: usize, inside: impl Fn(usize) -> bool) -> BTreeSet<usize> {
        let (mut seen, mut open) = (BTreeSet::new(), vec![start]);
        while let Some(node) = open.pop() {
            open.extend(self.edges[node].iter().filter(|&&next| inside(next) && seen.insert(next)));
        }
        seen
    }

    fn graph(&self, threads: usize, bytes: usize) -> Result<Graph<'_>, Ending> {
        let resources = Resources { budget: Budget::new(bytes), tuning: Tuning::default() };
        Graph::build(&Search { threads, ..Search::new(self, &resources.budget, &self.progress) }, &resources)
    }
}

impl System for Lists {
    fn shape(&self) -> &Shape {
        &self.shape
    }

    fn successors(&self, batch: Batch<'_>, out: Successors<'_>, _: &mut [u64]) -> Expansion {
        let mut edges = 0;
        for (parent, &node) in (0..).zip(batch.states) {
            let list = &self.edges[node as usize];
            if edges + list.len() > out.edges.len() {
                return Expansion { status: Status::Full, states: parent, edges: edges as u32 };
            }
            out.degrees[parent as usize] = list.len() as u32;
            for (command, &target) in list.iter().enumerate().rev() {
                (out.targets[edges], out.edges[edges]) = (target as u64, Edge { parent, command: command as u32 });
                edges += 1;
            }
        }
        Expansion { status: Status::Done, states: batch.states.len() as u32, edges: edges as u32 }
    }

    /// A probe is the remainder by its number, and faults in node 1.
    fn evaluate(&self, states: &[u64], queries: &mut [Query], _: &mut [u64]) {
        for query in queries {
            let node = states[query.state as usize];
            (query.value, query.fault) = ((node % u64::from(query.probe)) as i64, (node == 1).into());
        }
    }
}

fn node(graph: &Graph<'_>, state: StateId) -> usize {
    graph.state(state)[0] as usize
}

fn nodes(graph: &Graph<'_>, states: impl IntoIterator<Item = StateId>) -> Vec<usize> {
    states.into_iter().map(|state| node(graph, state)).collect()
}

#[test]
fn the_graph_has_each_reachable_state_once_with_its_edges_in_order() {
    let lists = Lists::random(60_000, &mut Rng::with_seed(1));
    let mut reachable = lists.beyond(0, |_| true);
    reachable.insert(0);
    for threads in [1, 7] {
        let graph = lists.graph(threads, 1 << 30).unwrap();
        assert_eq!((node(&graph, INITIAL), graph.state_count()), (0, reachable.len()));
        assert_eq!(BTreeSet::from_iter(nodes(&graph, graph.ids())), reachable);
        let (labelling, mut edges) = (graph.label(3).unwrap(), 0);
        for state in graph.ids() {
            let node = node(&graph, state);
            assert_eq!(nodes(&graph, graph.successors(state).iter().copied()), lists.edges[node]);
            assert_eq!(labelling.holds.contains(state), node != 1 && !node.is_multiple_of(3));
        }
        assert_eq!(nodes(&graph, labelling.faults.iter()), [1]);
        let count = |state, command| {
            edges += usize::from((command as usize) < graph.successors(state).len());
            ControlFlow::Continue(())
        };
        graph.rereader().commands(graph.ids(), count).unwrap();
        assert_eq!(edges, graph.edge_count());
    }
}

#[test]
fn a_listing_numbers_the_states_breadth_first_without_gaps() {
    let lists = Lists::random(40_000, &mut Rng::with_seed(2));
    let resources = Resources { budget: Budget::new(1 << 30), tuning: Tuning::default() };
    let (mut order, mut numbers, mut shown) = (vec![0], HashMap::from([(0, 0)]), 0);
    let ending = list(&lists, &resources, &crate::Control::default(), |entry| {
        assert_eq!((entry.number, entry.state), (shown, &[order[shown as usize] as u64][..]));
        let nodes = &lists.edges[order[shown as usize]];
        let number = |&node: &usize| {
            *numbers.entry(node).or_insert_with(|| {
                order.push(node);
                order.len() as StateId - 1
            })
        };
        assert_eq!(entry.targets, Vec::from_iter(nodes.iter().map(number)));
        assert_eq!(entry.commands, Vec::from_iter(0..nodes.len() as u32));
        shown += 1;
        ControlFlow::Continue(())
    });
    assert_eq!((ending, shown as usize), (Ending::Exhausted, order.len()));
}

#[test]
fn components_and_fixpoints_meet_their_definitions() {
    for seed in 0..200 {
        let rng = &mut Rng::with_seed(seed);
        let lists = Lists::random(rng.usize(1..90), rng);
        let graph = lists.graph(1, 1 << 30).unwrap();
        let (inside, is_goal) = (|node: usize| node as u64 % 7 >= seed % 4, |node: usize| node % 11 == 5);
        let within = graph.select(|state| inside(node(&graph, state))).unwrap();
        let goal = graph.select(|state| is_goal(node(&graph, state))).unwrap();
        let closure = |start| BTreeSet::from_iter(lists.beyond(start, inside).into_iter().chain([start]));

        let (reaching, staying) = (graph.reaching(&within, &goal).unwrap(), graph.staying(&within).unwrap());
        for state in graph.ids() {
            let start = node(&graph, state);
            let arrives = closure(start).iter().any(|&source| lists.edges[source].iter().copied().any(is_goal));
            assert_eq!(reaching.contains(state), is_goal(start) || inside(start) && arrives);
            let path = graph.path(state, |id| within.contains(id), |id| goal.contains(id)).unwrap();
            assert_eq!(path.is_some(), arrives);
            let is_end = |&node: &usize| lists.edges[node].is_empty() || lists.beyond(node, inside).contains(&node);
            assert_eq!(staying.contains(state), inside(start) && closure(start).iter().any(is_end));
        }

        let components = graph.components(&within).unwrap();
        let members = components.members().unwrap();
        for state in graph.ids() {
            let start = node(&graph, state);
            let mut expected = lists.beyond(start, inside);
            expected.retain(|&other| inside(start) && closure(other).contains(&start));
            let found = components.of(state).into_iter().flat_map(|leader| members.of(leader));
            assert_eq!(BTreeSet::from_iter(nodes(&graph, found)), expected);
            assert_eq!(components.leaders().any(|leader| leader == state), components.of(state) == Some(state));
        }
    }
}

/// Steps mostly go a short way, so there are components of all sizes.
fn ragged_lists(rng: &mut Rng) -> Vec<Vec<StateId>> {
    let (nodes, most_steps, back) = (rng.u32(1..12_000), rng.u32(2..7), rng.u32(1..40));
    let list = |node: u32| {
        let steps = 0..rng.u32(..=most_steps);
        steps.map(|_| rng.u32(node.saturating_sub(back)..nodes.min(node + 30)) as StateId).collect()
    };
    (0..nodes).map(list).collect()
}

#[test]
fn any_number_of_threads_find_the_same_components() {
    for seed in 0..24 {
        let lists = ragged_lists(&mut Rng::with_seed(seed));
        let leaders = |threads| {
            let resources = Resources { budget: Budget::new(1 << 30), tuning: Tuning::default() };
            let means = Means { resources, control: crate::Control::default(), threads, grain: 1 };
            let edges = Edges::of_lists(&lists, means).unwrap();
            let all = !edges.empty_set().unwrap();
            let components = edges.components(&all, &all).unwrap();
            Vec::from_iter(all.iter().map(|state| components.of(state)))
        };
        let alone = leaders(1);
        assert!([2, 5, 40].into_iter().all(|threads| leaders(threads) == alone), "seed {seed}");
    }
}

#[test]
fn a_long_ring_needs_no_deep_recursion_and_limits_are_results() {
    const NODES: usize = 200_000;
    let ring = Lists::new((1..=NODES).map(|next| vec![next % NODES]).collect());
    assert_eq!(ring.graph(1, 2 << 20).err(), Some(Ending::Cutoff(Cutoff::Memory)));

    let graph = ring.graph(1, 1 << 30).unwrap();
    let all = graph.full_set().unwrap();
    assert_eq!(graph.components(&all).unwrap().members().unwrap().of(INITIAL).count(), NODES);
    assert_eq!(graph.path(INITIAL, |_| true, |state| state == INITIAL).unwrap().unwrap().len(), NODES);

    let (budget, start) = (&graph.means().resources.budget, graph.select(|state| state == INITIAL).unwrap());
    let mut rest = budget.lease();
    rest.resize(budget.limit() - budget.used() - NODES).unwrap();
    assert_eq!(graph.reaching(&all, &start).err(), Some(Cutoff::Memory));
    assert_eq!(graph.components(&all).err(), Some(Cutoff::Memory));
    drop(rest);
    graph.means().control.interrupt();
    assert_eq!(graph.reaching(&all, &start).err(), Some(Cutoff::Interrupt));
    assert_eq!(graph.components(&all).err(), Some(Cutoff::Interrupt));
}
