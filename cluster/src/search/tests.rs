//! Searches on loopback whose states have to move, with counts and distances that are known by arithmetic.

use std::net::TcpListener;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use spelunk_runtime::batch::{Batch, Edge, Expansion, Query, Status, Successors};
use spelunk_runtime::executor::{Decision, Executor, Host, Sweep, Swept, Task};
use spelunk_runtime::memory::Budget;
use spelunk_runtime::search::{Counts, Ending, Progress, Search, Visit};
use spelunk_runtime::store::{Kind, Resources, Tuning};
use spelunk_runtime::{Control, Crew, Cutoff, Shape, System};

use crate::{Cluster, Hosts};

/// A stem of single steps, and at its end counters that each go from 0 to `top`. Every state can also go back to the first.
struct Broom {
    shape: Shape,
    stem: u64,
    counters: u32,
    top: u64,
}

/// The stem's steps are counted in the lowest bits. Its command and the one back come after those of the counters.
const STEM_BITS: u32 = 20;
const COUNTERS_COMMUTE: [u64; 6] = [0, 1, 3, 7, 15, 31];

impl Broom {
    fn new(stem: u64, counters: u32, top: u64, words: usize) -> Self {
        let bits = if words == 1 { (STEM_BITS + 5 * counters) as usize } else { 64 * words };
        Self { shape: Shape::new(vec![0; words], bits, counters as usize + 2), stem, counters, top }
    }

    fn steps(&self, state: u64) -> impl Iterator<Item = (u32, u64)> {
        let is_in_stem = state < self.stem;
        let shifts = (0..self.counters).map(|counter| (counter, STEM_BITS + 5 * counter));
        let open = shifts.filter(move |(_, shift)| !is_in_stem && state >> shift & 31 < self.top);
        let stem = is_in_stem.then_some((self.counters, state + 1));
        open.map(move |(counter, shift)| (counter, state + (1 << shift))).chain(stem).chain([(self.counters + 1, 0)])
    }

    fn counts(&self) -> Counts {
        let (head, counters) = ((self.top + 1).pow(self.counters), u64::from(self.counters));
        let mut counts = Counts::default();
        counts.states = self.stem + head;
        counts.transitions = counts.states + self.stem + head / (self.top + 1) * self.top * counters;
        counts.depth = self.stem + counters * self.top;
        counts
    }

    fn last_state(&self) -> u64 {
        self.stem + (0..self.counters).map(|counter| self.top << (STEM_BITS + 5 * counter)).sum::<u64>()
    }
}

impl System for Broom {
    fn shape(&self) -> &Shape {
        &self.shape
    }

    fn successors(&self, batch: Batch<'_>, out: Successors<'_>, _: &mut [u64]) -> Expansion {
        let (words, mut edges) = (self.shape.words(), 0);
        for (parent, state) in (0..).zip(batch.states.chunks(words)) {
            if edges + self.shape.commands > out.edges.len() {
                return Expansion { status: Status::Full, states: parent, edges: edges as u32 };
            }
            let skipped = batch.skip_sets.get(batch.skip_rows[parent as usize] as usize).unwrap_or(&0);
            out.degrees[parent as usize] = self.steps(state[0]).count() as u32;
            for (command, target) in self.steps(state[0]).filter(|(command, _)| skipped >> command & 1 == 0) {
                out.targets[edges * words..][..words].fill(target);
                out.edges[edges] = Edge { parent, command };
                edges += 1;
            }
        }
        Expansion { status: Status::Done, states: batch.skip_rows.len() as u32, edges: edges as u32 }
    }

    fn evaluate(&self, _: &[u64], _: &mut [Query], _: &mut [u64]) {}
}

struct Silent;

impl Host for Silent {
    fn report(&self, _: bool) -> Vec<u8> {
        Vec::new()
    }

    fn confer(&self, _: &[Vec<u8>], _: bool) -> Decision {
        Decision::default()
    }
}

/// The result of `work`, which must be the same on two ranks.
fn on_two_ranks<R: Send + PartialEq>(
    broom: &Broom,
    bytes: usize,
    work: impl Fn(&Cluster, &mut Search<'_>, Task<'_>) -> R + Sync,
) -> R {
    let listeners = [(); 2].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
    let lines = String::from_iter(listeners.iter().map(|listener| format!("{}\n", listener.local_addr().unwrap())));
    let hosts: Hosts = lines.parse().unwrap();
    let mut results = Crew::each(listeners.into_iter().enumerate(), |(rank, listener)| {
        let cluster = Cluster::new(listener, hosts.clone(), rank, b"secret", Duration::from_secs(120)).unwrap();
        cluster.join(b"broom", &Control::default()).unwrap();
        let (budget, progress) = (Budget::new(bytes), Progress::default());
        let mut search = Search::new(broom, &budget, &progress);
        search.skip_sets = &COUNTERS_COMMUTE[..broom.counters as usize];
        work(&cluster, &mut search, Task { fingerprint: &String::new, tuning: Tuning::default() })
    });
    assert!(results[0] == results[1]);
    results.remove(0)
}

fn sweep(broom: &Broom, bytes: usize, store: &Kind, threads: usize, max_states: u64) -> (Swept, Counts) {
    on_two_ranks(broom, bytes, |cluster, search, task| {
        (search.threads, search.max_states) = (threads, max_states);
        let swept = cluster.sweep(search, &Sweep { task, store, observers: &[], host: &Silent, archive: None });
        (Swept { store: None, ..swept }, search.progress.snapshot().counts)
    })
}

#[test]
fn counts_are_right_however_the_states_move() {
    let mut dice = fastrand::Rng::with_seed(1);
    for store in [Kind::Auto, Kind::Exact, Kind::Compact].iter().cycle().take(12) {
        let (stem, words) = (dice.choice([0, 20, 130, 5000]).unwrap(), dice.choice([1, 1, 2, 5]).unwrap());
        let broom = Broom::new(stem, 5, dice.u64(7..=10), words);
        let (swept, counts) =
            sweep(&broom, dice.choice([96 << 20, 1 << 30]).unwrap(), store, dice.usize(1..=2), u64::MAX);
        assert_eq!((swept.ending, counts), (Ending::Exhausted, broom.counts()), "{store:?}, {stem}, {words} words");
    }
}

#[test]
fn a_move_for_which_there_is_no_room_leaves_the_search_as_it_was() {
    // In 300 KiB a store can be made, but not take the states so far.
    for (stem, later_bytes) in [(0, 0), (0, 300 << 10), (1000, 0)] {
        let (broom, made) = (Broom::new(stem, 5, 9, 8), AtomicUsize::new(0));
        let store = Kind::own(move |shape, budget| {
            let budget = if made.fetch_add(1, Relaxed) < 2 { budget.clone() } else { Budget::new(later_bytes) };
            Kind::Exact.create(shape, &Resources { budget, tuning: Tuning::default() })
        });
        let (swept, counts) = sweep(&broom, 1 << 30, &store, 1, u64::MAX);
        assert_eq!((swept.ending, counts), (Ending::Exhausted, broom.counts()));
    }
}

#[test]
fn narrow_levels_cost_no_messages_and_end_at_the_limit() {
    let broom = Broom::new(200_000, 1, 3, 1);
    let (swept, counts) = sweep(&broom, 1 << 30, &Kind::Auto, 1, u64::MAX);
    assert_eq!((swept.ending, counts), (Ending::Exhausted, broom.counts()));
    assert!(swept.shares.iter().all(|share| share.sent_bytes < broom.stem), "{:?}", swept.shares);
    let (swept, counts) = sweep(&broom, 1 << 30, &Kind::Auto, 1, 1000);
    assert_eq!((swept.ending, counts.states), (Cutoff::States.into(), 1001));
}

#[test]
fn gathered_states_are_spread_again_when_levels_widen_or_memory_gets_short() {
    for (broom, bytes) in [(Broom::new(130, 6, 9, 1), 1 << 30), (Broom::new(1000, 4, 19, 8), 48 << 20)] {
        let (swept, counts) = sweep(&broom, bytes, &Kind::Exact, 1, u64::MAX);
        assert_eq!((swept.ending, counts), (Ending::Exhausted, broom.counts()));
        assert!(swept.shares.iter().all(|share| share.states > counts.states / 3), "{:?}", swept.shares);
    }
}

#[test]
fn paths_are_shortest_after_moves() {
    for broom in [Broom::new(3, 5, 9, 2), Broom::new(300, 2, 5, 1), Broom::new(130, 6, 9, 1)] {
        let (words, goal) = (broom.shape.words(), broom.last_state());
        let (ending, paths) = on_two_ranks(&broom, 1 << 30, |cluster, search, task| {
            cluster.routes(search, &task, &mut |visit: &Visit<'_>, picks: &mut Vec<usize>| {
                picks.extend(visit.states.chunks(words).position(|state| state[0] == goal));
                if picks.is_empty() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
            })
        });
        assert_eq!((ending, paths[0].len() as u64), (Ending::Satisfied, broom.counts().depth));
        let end = paths[0].iter().try_fold(0, |state, hop| {
            broom.steps(state).any(|step| step == (hop.command, hop.target[0])).then_some(hop.target[0])
        });
        assert_eq!(end, Some(goal));
    }
}

#[test]
fn a_rank_must_be_among_the_hosts() {
    let (listener, hosts) = (TcpListener::bind("127.0.0.1:0").unwrap(), "127.0.0.1:1".parse().unwrap());
    let error = Cluster::new(listener, hosts, 1, b"secret", Duration::from_secs(1)).unwrap_err();
    assert_eq!(error.to_string(), "there is no rank 1");
}
