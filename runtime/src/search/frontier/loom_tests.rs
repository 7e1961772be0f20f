//! Two threads search a small tree through the frontier, under loom. Each state is a chunk of its own.

use std::collections::VecDeque;

use crossbeam_deque::Steal;
use loom::sync::Mutex;

use super::*;

/// Stands in for crossbeam's deque, whose atomics loom does not see.
pub(super) struct Deque<T> {
    items: Arc<Mutex<VecDeque<T>>>,
    pop: fn(&mut VecDeque<T>) -> Option<T>,
}

pub(super) type Stealer<T> = Deque<T>;

impl<T> Deque<T> {
    pub fn new_fifo() -> Self {
        Self { items: Arc::default(), pop: VecDeque::pop_front }
    }

    pub fn new_lifo() -> Self {
        Self { items: Arc::default(), pop: VecDeque::pop_back }
    }

    pub fn stealer(&self) -> Stealer<T> {
        Self { items: self.items.clone(), pop: self.pop }
    }

    pub fn push(&self, item: T) {
        self.items.lock().unwrap().push_back(item);
    }

    pub fn pop(&self) -> Option<T> {
        (self.pop)(&mut self.items.lock().unwrap())
    }

    pub fn steal(&self) -> Steal<T> {
        self.items.lock().unwrap().pop_front().map_or(Steal::Empty, Steal::Success)
    }
}

/// The successors of each state. Three levels use one side of the deques twice.
const CHILDREN: [&[u64]; 5] = [&[1, 2], &[3], &[4], &[], &[]];
const DEPTHS: [u64; 5] = [0, 1, 1, 2, 2];

/// How often each state has been expanded. All access is relaxed, so only the frontier can order it.
type Visits = [AtomicUsize; 5];

struct Epoch {
    frontier: Frontier,
    visits: Arc<Visits>,
    /// The state at which the store is full.
    full_at: Option<u64>,
}

impl Epoch {
    /// Treats the frontier as `Worker::run` does.
    fn work(&self, mut lane: Lane) -> Lane {
        while !self.frontier.is_paused() {
            match self.frontier.take(&mut lane) {
                None => loom::thread::yield_now(),
                Some(chunk) if self.full_at == Some(chunk.handles[0]) => {
                    self.frontier.pause(Pause::Grow);
                    lane.unfinished = Some(chunk);
                }
                Some(chunk) => self.expand(&mut lane, chunk),
            }
        }
        lane
    }

    fn expand(&self, lane: &mut Lane, chunk: Chunk) {
        let state = chunk.handles[0] as usize;
        assert_eq!(chunk.depth, DEPTHS[state]);
        let comes_first = |&other: &usize| match self.frontier.order {
            Order::BreadthFirst => DEPTHS[other] + 1 == chunk.depth,
            Order::DepthFirst => CHILDREN[other].contains(&chunk.handles[0]),
        };
        for earlier in (0..DEPTHS.len()).filter(comes_first) {
            assert_eq!(self.visits[earlier].load(Relaxed), 1, "{state} is expanded before {earlier}");
        }
        self.visits[state].fetch_add(1, Relaxed);
        self.frontier.put(lane, CHILDREN[state], CHILDREN[state].iter().map(|_| 0), chunk.depth + 1).unwrap();
        self.frontier.recycle(lane, chunk);
    }
}

fn run_epoch(queue: &mut Queue, visits: &Arc<Visits>, threads: usize, full_at: Option<u64>) -> Pause {
    let (frontier, mut lanes) = Frontier::open(queue, threads, None);
    let epoch = Arc::new(Epoch { frontier, visits: visits.clone(), full_at });
    let spawn = |lane| {
        let epoch = epoch.clone();
        loom::thread::spawn(move || epoch.work(lane))
    };
    let others: Vec<_> = lanes.drain(1..).map(spawn).collect();
    let mut lanes = vec![epoch.work(lanes.remove(0))];
    lanes.extend(others.into_iter().map(|thread| thread.join().unwrap()));
    Arc::into_inner(epoch).unwrap().frontier.close(lanes, queue)
}

fn check(order: Order, full_at: Option<u64>) {
    let mut model = loom::model::Builder::new();
    // Each further preemption takes several times as long. `LOOM_MAX_PREEMPTIONS` allows more.
    model.preemption_bound.get_or_insert(3);
    model.check(move || {
        let (mut queue, visits) = (Queue::new(order, 1, &Budget::new(1 << 20)), Arc::<Visits>::default());
        Arc::get_mut(&mut queue.pool).unwrap().entries = 1;
        queue.push(0, &[0], [0].into_iter()).unwrap();
        let mut pause = run_epoch(&mut queue, &visits, 2, full_at);
        if full_at.is_some() {
            assert!(matches!(pause, Pause::Grow), "{pause:?}");
            pause = run_epoch(&mut queue, &visits, 1, None);
        }
        assert!(matches!(pause, Pause::End(Ending::Exhausted)), "{pause:?}");
        assert_eq!(visits.each_ref().map(|count| count.load(Relaxed)), [1; 5]);
    });
}

#[test]
fn breadth_first_each_state_is_expanded_once_and_after_the_level_before() {
    check(Order::BreadthFirst, None);
}

#[test]
fn depth_first_each_state_is_expanded_once_before_the_search_ends() {
    check(Order::DepthFirst, None);
}

#[test]
fn a_pause_loses_no_state_and_mixes_no_levels() {
    check(Order::BreadthFirst, Some(2));
    check(Order::DepthFirst, Some(2));
}
