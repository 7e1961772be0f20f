//! Searches of a grid, whose counts are known by arithmetic.

use super::*;
use crate::Shape;
use crate::batch::{Batch, Expansion, Query, Status, Successors};
use crate::store::{Kind, Resources, Tuning};

/// Counters that each go from 0 to `top`, one to a word or all in one.
struct Grid {
    shape: Shape,
    top: u64,
    faulty_sum: Option<u64>,
}

impl Grid {
    fn new(counters: usize, top: u64, words: usize) -> Self {
        let bits = if words == 1 { 12 * counters } else { 64 * words };
        Self { shape: Shape::new(vec![0; words], bits, counters), top, faulty_sum: None }
    }

    fn place(&self, counter: usize) -> (usize, usize) {
        (counter % self.shape.words(), 12 * (counter / self.shape.words()))
    }

    fn counters(&self, state: &[u64]) -> Vec<u64> {
        (0..self.shape.commands)
            .map(|command| self.place(command))
            .map(|(word, shift)| state[word] >> shift & 0xfff)
            .collect()
    }

    fn counts(&self) -> Counts {
        let (counters, states) = (self.shape.commands as u64, (self.top + 1).pow(self.shape.commands as u32));
        let transitions = states / (self.top + 1) * self.top * counters;
        Counts { states, transitions, deadlocks: 1, depth: counters * self.top }
    }
}

impl System for Grid {
    fn shape(&self) -> &Shape {
        &self.shape
    }

    fn successors(&self, batch: Batch<'_>, out: Successors<'_>, _: &mut [u64]) -> Expansion {
        let (words, mut edges) = (self.shape.words(), 0);
        for (parent, state) in (0..).zip(batch.states.chunks(words)) {
            let counters = self.counters(state);
            if Some(counters.iter().sum()) == self.faulty_sum {
                return Expansion { status: Status::Fault, states: parent, edges: 0 };
            } else if edges + counters.len() > out.edges.len() {
                return Expansion { status: Status::Full, states: parent, edges: edges as u32 };
            }
            let skip = batch.skip_sets.get(batch.skip_rows[parent as usize] as usize).unwrap_or(&0);
            let enabled = (0..counters.len()).filter(|&command| counters[command] < self.top);
            out.degrees[parent as usize] = enabled.clone().count() as u32;
            for command in enabled.filter(|command| skip >> command & 1 == 0) {
                let (target, (word, shift)) = (&mut out.targets[edges * words..][..words], self.place(command));
                target.copy_from_slice(state);
                target[word] += 1 << shift;
                out.edges[edges] = Edge { parent, command: command as u32 };
                edges += 1;
            }
        }
        Expansion { status: Status::Done, states: batch.skip_rows.len() as u32, edges: edges as u32 }
    }

    fn evaluate(&self, _: &[u64], _: &mut [Query], _: &mut [u64]) {}
}

const ALL_COMMUTE: &[u64] = &[0, 1, 3, 7, 15];

fn run(grid: &Grid, kind: Kind, bytes: usize, adjust: impl FnOnce(&mut Search<'_>)) -> (Ending, Counts, &'static str) {
    let (resources, progress) =
        (Resources { budget: Budget::new(bytes), tuning: Tuning::default() }, Progress::default());
    let mut search = Search::new(grid, &resources.budget, &progress);
    adjust(&mut search);
    let mut store = kind.create(&grid.shape, &resources).unwrap();
    (search.run(&mut store, &[]), progress.snapshot().counts, store.statistics().name)
}

#[test]
fn counts_depend_on_neither_store_nor_order_nor_threads_nor_skipping() {
    for grid in [
        Grid::new(1, 3000, 1),
        Grid::new(2, 250, 1),
        Grid::new(5, 8, 1),
        Grid::new(5, 8, 2),
        Grid::new(5, 5, 7),
        Grid::new(5, 5, 11),
    ] {
        for kind in [Kind::Exact, Kind::Compact] {
            for (order, threads, skip_sets) in [
                (Order::BreadthFirst, 1, &[][..]),
                (Order::BreadthFirst, 3, ALL_COMMUTE),
                (Order::BreadthFirst, 32, ALL_COMMUTE),
                (Order::DepthFirst, 1, ALL_COMMUTE),
                (Order::DepthFirst, 32, &[]),
            ] {
                let settings = |search: &mut Search<'_>| {
                    (search.order, search.threads, search.skip_sets) = (order, threads, skip_sets)
                };
                let (ending, counts, _) = run(&grid, kind.clone(), 1 << 30, settings);
                assert_eq!((ending, counts), (Ending::Exhausted, grid.counts()), "{kind:?} {order:?} {threads}");
            }
        }
    }
}

#[test]
fn auto_changes_over_where_exact_runs_out_of_memory() {
    let grid = Grid::new(4, 27, 2);
    let settings = |search: &mut Search<'_>| (search.threads, search.skip_sets) = (3, ALL_COMMUTE);
    assert_eq!(run(&grid, Kind::Exact, 14 << 20, settings).0, Ending::Cutoff(Cutoff::Memory));
    assert_eq!(run(&grid, Kind::Auto, 14 << 20, settings), (Ending::Exhausted, grid.counts(), "compact"));
}

#[test]
fn limits_end_a_search() {
    let grid = Grid::new(3, 20, 1);
    let states = grid.counts().states;
    assert_eq!(run(&grid, Kind::Auto, 1 << 30, |search| search.max_states = states).0, Ending::Exhausted);
    for threads in 1..12 {
        let one_short = |search: &mut Search<'_>| (search.max_states, search.threads) = (states - 1, threads);
        assert_eq!(run(&grid, Kind::Auto, 1 << 30, one_short).0, Ending::Cutoff(Cutoff::States));
    }
    assert_eq!(
        run(&grid, Kind::Auto, 1 << 30, |search| search.control.interrupt()).0,
        Ending::Cutoff(Cutoff::Interrupt)
    );
    let late = |search: &mut Search<'_>| search.control = Control::until(Some(Instant::now()));
    assert_eq!(run(&grid, Kind::Auto, 1 << 30, late).0, Ending::Cutoff(Cutoff::Time));
}

#[test]
fn a_route_is_a_shortest_path_to_its_goal_or_to_a_fault() {
    let mut grid = Grid::new(4, 20, 2);
    let route = |grid: &Grid, goal: &[u64]| {
        let (resources, progress) =
            (Resources { budget: Budget::new(1 << 30), tuning: Tuning::default() }, Progress::default());
        let search = Search { skip_sets: ALL_COMMUTE, ..Search::new(grid, &resources.budget, &progress) };
        let mut store = Kind::Compact.create(&grid.shape, &resources).unwrap();
        let (ending, mut paths) = search.routes(&mut store, &mut |visit: &Visit<'_>, picks: &mut Vec<usize>| {
            picks.extend(visit.states.chunks(2).position(|state| grid.counters(state) == goal));
            if picks.is_empty() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        (ending, paths.remove(0))
    };
    let (ending, hops) = route(&grid, &[17, 3, 20, 11]);
    assert_eq!((ending, hops.len()), (Ending::Satisfied, 51));
    assert_eq!(grid.counters(&hops[50].target), [17, 3, 20, 11]);

    grid.faulty_sum = Some(45);
    let (ending, hops) = route(&grid, &[]);
    assert_eq!((&ending, hops.len()), (&Ending::Fault(hops[44].target.clone()), 45));
}

#[test]
fn work_is_serial_if_it_is_little_and_all_there_is() {
    let is_first_chunk_serial = |order, states: usize| {
        let mut queue = Queue::new(order, 1, &Budget::new(1 << 20));
        queue.push(0, &vec![0; states], std::iter::repeat_n(NO_COMMAND, states)).unwrap();
        let (frontier, mut lanes) = Frontier::open(&mut queue, 2, None);
        let chunk = frontier.take(&mut lanes[0]).unwrap();
        frontier.is_serial(&lanes[0], &chunk)
    };
    assert_eq!([1, 128, 129].map(|states| is_first_chunk_serial(Order::BreadthFirst, states)), [true, true, false]);
    assert_eq!([32, 33].map(|states| is_first_chunk_serial(Order::DepthFirst, states)), [true, false]);
}
