//! Random graphs, written as automata, against the definitions on adjacency lists.

use std::collections::BTreeSet;

use fastrand::Rng;
use spelunk_explicit::{Backend, Settings, Stop};

use super::*;

/// The successors of each node. Node 0 is the initial one, and reaches all others.
struct Lists(Vec<Vec<usize>>);

impl Lists {
    fn random(rng: &mut Rng) -> Self {
        let (nodes, backwards) = (rng.usize(1..25), rng.u8(..4));
        let mut lists = vec![Vec::new(); nodes];
        (1..nodes).for_each(|node| lists[rng.usize(..node)].push(node));
        for _ in 0..rng.usize(..2 * nodes) {
            let (one, other) = (rng.usize(..nodes), rng.usize(..nodes));
            let (from, to) = if rng.u8(..6) < backwards { (one, other) } else { (one.min(other), one.max(other)) };
            lists[from].push(to);
        }
        Self(lists)
    }

    fn edges(&self) -> impl Iterator<Item = (usize, usize)> {
        self.0.iter().enumerate().flat_map(|(from, list)| list.iter().map(move |&to| (from, to)))
    }

    fn stats(&self) -> Stats {
        let states = Vec::from_iter((0..self.0.len()).map(|node| format!("s{node}"))).join(", ");
        let edges = Vec::from_iter(self.edges().map(|(from, to)| format!("s{from} -> s{to} {{}}"))).join(", ");
        let trans = if edges.is_empty() { edges } else { format!("trans {edges};") };
        measure(&format!("process P {{ state {states}; init s0; {trans} }} system async;"), &options(1)).1.unwrap()
    }

    /// The length of a shortest path from `start` to each node.
    fn distances(&self, start: usize) -> Vec<Option<u64>> {
        let mut distances = vec![None; self.0.len()];
        distances[start] = Some(0);
        for length in 0..self.0.len() as u64 {
            for (from, to) in self.edges() {
                distances[to] = distances[to].or((distances[from] == Some(length)).then_some(length + 1));
            }
        }
        distances
    }

    /// Adds the length of each cycle that a back edge closes to `cycles`, and the height of each state to `heights`.
    fn search(&self, stack: &mut Vec<usize>, heights: &mut [u64], cycles: &mut Vec<u64>) {
        let top = stack[stack.len() - 1];
        heights[top] = stack.len() as u64;
        for &next in &self.0[top] {
            cycles.extend(stack.iter().position(|&it| it == next).map(|at| (stack.len() - at) as u64));
            if heights[next] == 0 {
                stack.push(next);
                self.search(stack, heights, cycles);
                stack.pop();
            }
        }
    }
}

fn options(threads: usize) -> Settings {
    Settings { backend: Backend::Interpret, threads, ..Settings::default() }
}

fn measure(dve: &str, options: &Settings) -> (Exploration, Option<Stats>) {
    let model = spelunk_dve::read("test", dve, &Default::default()).model.expect(dve);
    stats(&model.into(), &Context::new(options.clone())).unwrap()
}

fn for_random_graphs(check: impl Fn(&Lists, Stats)) {
    for seed in 0..150 {
        let lists = Lists::random(&mut Rng::with_seed(seed));
        println!("seed {seed}: {:?}", lists.0);
        check(&lists, lists.stats());
    }
}

fn histogram(values: impl IntoIterator<Item = u64>) -> Histogram {
    tally(values).histogram()
}

fn tally(values: impl IntoIterator<Item = u64>) -> Tally {
    let mut tally = Tally::default();
    values.into_iter().for_each(|value| tally.add(value));
    tally
}

#[test]
fn levels_are_distances() {
    for_random_graphs(|lists, Stats { bfs, .. }| {
        let level = Vec::from_iter(lists.distances(0).into_iter().flatten());
        let back =
            lists.edges().filter(|(from, to)| from != to).filter_map(|(from, to)| level[from].checked_sub(level[to]));
        let (back, sizes) = (Vec::from_iter(back), histogram(level.clone()));
        assert_eq!((bfs.levels, bfs.max_level), (sizes.counts.len() as u64, *sizes.counts.iter().max().unwrap()));
        assert_eq!((bfs.back_level_edges, bfs.total_back_level_length), (back.len() as u64, back.iter().sum()));
        assert_eq!(bfs.max_back_level_length, back.iter().copied().max().unwrap_or(0));
        assert_eq!((bfs.states_by_level, bfs.back_level_edges_by_length), (sizes, histogram(back)));
        assert!(bfs.edges_by_level.counts.starts_with(&histogram(lists.edges().map(|(from, _)| level[from])).counts));
    });
}

#[test]
fn degrees_diamonds_and_commands_are_as_defined() {
    for_random_graphs(|lists @ Lists(next), stats| {
        let incoming = (0..next.len()).map(|node| lists.edges().filter(|&(_, to)| to == node).count() as u64);
        assert_eq!(stats.degree.incoming, tally(incoming));
        assert_eq!(stats.degree.outgoing, tally(next.iter().map(|list| list.len() as u64)));
        let meet = |one: usize, other: usize| one != other && next[one].iter().any(|it| next[other].contains(it));
        let tops = next.iter().filter(|sides| sides.iter().any(|&one| sides.iter().any(|&other| meet(one, other))));
        assert_eq!(stats.diamonds, tops.count() as u64);
        assert_eq!(Vec::from_iter(stats.commands.iter().map(|it| it.edges)), vec![1; lists.edges().count()]);
    });
}

#[test]
fn components_are_the_classes_of_mutual_reachability() {
    for_random_graphs(|lists, Stats { scc, .. }| {
        let nodes = 0..lists.0.len();
        let reach = Vec::from_iter(nodes.clone().map(|node| lists.distances(node)));
        let class =
            |node: usize| nodes.clone().find(|&other| reach[node][other].and(reach[other][node]).is_some()).unwrap();
        let size = |leader: usize| nodes.clone().filter(|&node| class(node) == leader).count() as u64;
        let classes = BTreeSet::from_iter(nodes.clone().map(class));
        let quotient = lists.edges().map(|(from, to)| (class(from), class(to))).filter(|(from, to)| from != to);
        let (quotient, mut depth) = (BTreeSet::from_iter(quotient), vec![0; nodes.len()]);
        for &(from, to) in nodes.clone().flat_map(|_| &quotient) {
            depth[to] = (depth[from] + 1).max(depth[to]);
        }
        let terminal = Vec::from_iter(classes.iter().filter(|&&it| quotient.iter().all(|&(from, _)| from != it)));
        let sizes = tally(classes.iter().map(|&it| size(it)));
        let expected = Components {
            count: classes.len() as u64,
            trivial: sizes.of(1),
            terminal: terminal.len() as u64,
            largest: sizes.greatest(),
            largest_is_initial: size(0) == sizes.greatest(),
            largest_is_terminal: terminal.iter().any(|&&it| size(it) == sizes.greatest()),
            height: *depth.iter().max().unwrap(),
            quotient_edges: quotient.len() as u64,
            states_by_depth: histogram(nodes.clone().map(|node| depth[class(node)])),
            sizes,
        };
        assert_eq!(scc, expected);
    });
}

#[test]
fn the_search_is_the_recursive_one() {
    for_random_graphs(|lists, Stats { dfs, states, transitions, .. }| {
        let (mut heights, mut cycles) = (vec![0; lists.0.len()], Vec::new());
        lists.search(&mut vec![0], &mut heights, &mut cycles);
        assert_eq!((dfs.max_stack, dfs.back_edges), (*heights.iter().max().unwrap(), cycles.len() as u64));
        assert_eq!(
            (dfs.shortest_cycle, dfs.longest_cycle),
            (cycles.iter().copied().min(), cycles.iter().copied().max())
        );
        assert_eq!(dfs.cross_edges + dfs.back_edges + states - 1, transitions);
        assert_eq!(tally(dfs.stack.iter().map(|it| it.1)), tally(heights));
    });
}

#[test]
fn a_walk_starts_over_at_a_deadlock_and_leaves_a_trap() {
    let chain = Lists(vec![vec![1], vec![2], vec![3], vec![]]).stats().walk;
    assert_eq!((chain.steps, chain.restarts, chain.covered), (40, 10, 4));
    assert_eq!(chain.coverage[..5], [(0, 1), (1, 2), (2, 3), (3, 4), (4, 4)]);
    // With two levels it goes back at every 21st step.
    let traps = Lists([(1..21).collect()].into_iter().chain((1..21).map(|node| vec![node])).collect()).stats().walk;
    assert!(traps.restarts == 10 && (3..=11).contains(&traps.covered), "{traps:?}");
}

const COUNTERS: &str = "int x, y; process P { state s; init s; trans
    s -> s { guard x < 1499; effect x = x + 1; }, s -> s { effect y = (y + 1) % 40; }; } system async;";

#[test]
fn threads_make_no_difference() {
    let [one, many] = [1, 5].map(|threads| measure(COUNTERS, &options(threads)).1.unwrap());
    assert_eq!((one.states, one.scc.count, one.scc.height, one.bfs.states_by_level.width), (60_000, 1500, 1499, 2));
    assert_eq!(one, many);
}

#[test]
fn a_limit_leaves_no_statistics() {
    let mut options = options(1);
    options.max_states = Some(1000);
    let (exploration, stats) = measure(COUNTERS, &options);
    assert_eq!((exploration.stopped, stats), (Some(Stop::Cutoff(Cutoff::States)), None));
}
