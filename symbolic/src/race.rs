//! Saturates on many orders by turns, until one is through.
//!
//! An order climbs a ladder of ever longer turns, and each rung admits fewer: the best of those that wait for it. An order is
//! judged by the states that it has found with the same work as the others, which foretells the winner far better than
//! the total span does. All rungs advance at the same pace, so an early favourite does not wait for the whole field. Work
//! is counted and not timed, so on one thread the same order wins on every machine.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;

use spelunk_ir::Model;
use spelunk_runtime::Cutoff;

use crate::cells::Cells;
use crate::engine::Engine;
use crate::forest::NodeId;
use crate::levels::Order;
use crate::order::Orders;
use crate::space::Space;
use crate::{Limits, Progress};

/// The work of a turn on the lowest rung: a fixed part, and a part for each unit of the model's size.
const FIRST_TURN: (u64, u64) = (1 << 18, 8);
/// A turn is so many times as long as one on the rung below.
const GROWTH: u64 = 3;
/// The orders that each rung admits, unless there are more threads. The last number holds from there on.
const PLACES: [usize; 4] = [usize::MAX, 10, 5, 3];
/// From this rung on the leader is seldom overtaken, and the others fall behind it.
const SETTLED_RUNG: usize = 4;
/// Operations recurse once or twice for each level, and that takes a fixed part and a part for each cell.
const STACK_BYTES: (usize, usize) = (16 << 20, 2 << 10);

struct Runner<'a> {
    engine: Engine<'a>,
    /// The binary logarithm of the states that it has found, less a little for the nodes that it needs for them.
    score: f64,
}

#[derive(Default)]
struct Rung<'a> {
    /// The best comes last.
    waiting: Vec<Runner<'a>>,
    admitted: usize,
}

#[expect(clippy::large_enum_variant, reason = "an entrant is taken apart at once, and never stored")]
enum Entrant<'a> {
    New(Order),
    Seasoned(Runner<'a>),
}

struct Ladder<'a, I> {
    /// They wait for the lowest rung.
    orders: Option<I>,
    rungs: Vec<Rung<'a>>,
    winner: Option<(Engine<'a>, NodeId)>,
    /// Why the latest runner has dropped out.
    cutoff: Cutoff,
}

/// What the threads share.
struct Race<'a, I> {
    model: &'a Model,
    cells: &'a Cells,
    limits: &'a Limits<'a>,
    is_over: &'a AtomicBool,
    first_turn: u64,
    ladder: Mutex<Ladder<'a, I>>,
}

/// Finds the reachable states of a verified model, in the product with its property process, and hands them to `examine`.
pub fn explore<R: Send>(
    model: &Model,
    limits: &Limits<'_>,
    examine: impl FnOnce(&mut Space<'_>) -> Result<R, Cutoff> + Send,
) -> Result<R, Cutoff> {
    let (cells, is_over) = (Cells::new(model), AtomicBool::new(false));
    let work = || {
        let mut space = race(model, &cells, limits, &is_over)?;
        match limits.max_states {
            Some(most) if space.count(&space.all())? > most.into() => Err(Cutoff::States),
            _ => examine(&mut space),
        }
    };
    thread::scope(|scope| {
        let thread = deep_thread(&cells).spawn_scoped(scope, work).map_err(|_| Cutoff::Threads)?;
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

fn deep_thread(cells: &Cells) -> thread::Builder {
    thread::Builder::new().stack_size(STACK_BYTES.0 + STACK_BYTES.1 * cells.all.len())
}

fn race<'a>(
    model: &'a Model,
    cells: &'a Cells,
    limits: &'a Limits<'a>,
    is_over: &'a AtomicBool,
) -> Result<Space<'a>, Cutoff> {
    let orders = Orders::new(model, cells, limits.control)?;
    let first_turn = FIRST_TURN.0 + FIRST_TURN.1 * orders.size() as u64;
    let ladder =
        Ladder { orders: Some(orders.all()), rungs: vec![Rung::default()], winner: None, cutoff: Cutoff::Memory };
    let race = Race { model, cells, limits, is_over, first_turn, ladder: ladder.into() };
    thread::scope(|scope| {
        // A thread that the system refuses leaves more for the others.
        (1..limits.threads).for_each(|_| drop(deep_thread(cells).spawn_scoped(scope, || race.work())));
        race.work();
    });
    let Ladder { winner, cutoff, .. } = race.ladder.into_inner().unwrap_or_else(PoisonError::into_inner);
    is_over.store(false, Relaxed);
    limits.control.check()?;
    winner.map(|(engine, root)| Space::new(engine, root)).ok_or(cutoff)
}

impl<'a, I: Iterator<Item = Order>> Race<'a, I> {
    fn ladder(&self) -> MutexGuard<'_, Ladder<'a, I>> {
        self.ladder.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn goes_on(&self) -> bool {
        !self.is_over.load(Relaxed) && self.limits.control.peek().is_ok()
    }

    fn work(&self) {
        let next = || self.goes_on().then(|| self.ladder().admit(self.limits.threads)).flatten();
        for (rung, entrant) in std::iter::from_fn(next) {
            if let Err(cutoff) = self.take_turn(rung, entrant) {
                self.ladder().cutoff = cutoff;
                // Only memory depends on the order.
                self.is_over.fetch_or(cutoff != Cutoff::Memory, Relaxed);
            }
        }
    }

    fn take_turn(&self, rung: usize, entrant: Entrant<'a>) -> Result<(), Cutoff> {
        let mut engine = match entrant {
            Entrant::New(order) => Engine::new(self.model, self.cells, &order, self.limits, self.is_over)?,
            Entrant::Seasoned(runner) => runner.engine,
        };
        engine.end_turn_after(self.first_turn.saturating_mul(GROWTH.saturating_pow(rung as u32)));
        match engine.saturate() {
            Ok(root) => {
                self.is_over.store(true, Relaxed);
                self.ladder().winner.get_or_insert((engine, root));
            }
            Err(Cutoff::Time) if !self.goes_on() => {}
            Err(Cutoff::Time) => {
                let magnitude = engine.magnitude_so_far()?;
                (self.limits.report)(Progress::States(magnitude.exp2()));
                if self.limits.max_states.is_some_and(|most| magnitude.exp2() > most as f64 + 0.5) {
                    return Err(Cutoff::States);
                }
                let score = magnitude - (1.0 + engine.forest.nodes() as f64).log2() / 4.0;
                self.ladder().enqueue(rung + 1, Runner { engine, score }, self.limits.threads);
            }
            Err(cutoff) => return Err(cutoff),
        }
        Ok(())
    }
}

impl<'a, I: Iterator<Item = Order>> Ladder<'a, I> {
    /// The next turn: its rung, and who has it.
    fn admit(&mut self, threads: usize) -> Option<(usize, Entrant<'a>)> {
        let has_entrant =
            |&rung: &usize| if rung == 0 { self.orders.is_some() } else { !self.rungs[rung].waiting.is_empty() };
        let rung = (0..self.rungs.len()).filter(has_entrant).min_by_key(|&rung| self.due(rung, threads))?;
        self.rungs[rung].admitted += 1;
        if let Some(runner) = self.rungs[rung].waiting.pop() {
            return Some((rung, Entrant::Seasoned(runner)));
        }
        let Some(order) = self.orders.as_mut()?.next() else {
            self.orders = None;
            return self.admit(threads);
        };
        Some((rung, Entrant::New(order)))
    }

    /// The work that `rung` will have had after its next turn, in turns of the lowest. The least goes first.
    fn due(&self, rung: usize, threads: usize) -> u64 {
        let turns = (1 + self.rungs[rung].admitted / if rung < SETTLED_RUNG { 1 } else { threads }) as u64;
        GROWTH.saturating_pow(rung as u32).saturating_mul(if rung < SETTLED_RUNG { turns } else { turns * turns })
    }

    /// Drops those that can no longer get a place on `rung`.
    fn enqueue(&mut self, rung: usize, runner: Runner<'a>, threads: usize) {
        self.rungs.resize_with(self.rungs.len().max(rung + 1), Rung::default);
        let Rung { waiting, admitted } = &mut self.rungs[rung];
        waiting.insert(waiting.partition_point(|other| other.score < runner.score), runner);
        let places = PLACES[rung.min(PLACES.len() - 1)].max(threads) - *admitted;
        waiting.drain(..waiting.len().saturating_sub(places));
    }
}
