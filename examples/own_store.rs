//! Plugs in a store made of the standard library's `HashSet`, and profiles it beside two of spelunk's.

use std::collections::HashSet;
use std::sync::Mutex;

use spelunk::store::*;
use spelunk::{Cutoff, Model, Options, Phase};

struct Plain {
    words: usize,
    states: Mutex<HashSet<Box<[u64]>>>,
    /// It holds memory for so many states, by which it keeps to the limit of the run.
    capacity: usize,
    lease: Lease,
}

fn make(shape: &Shape, budget: &Budget) -> Result<Box<dyn Store>, OutOfMemory> {
    Ok(Box::new(Plain { words: shape.words(), states: Mutex::default(), capacity: 0, lease: budget.lease() }))
}

impl Store for Plain {
    /// The queue holds handles, and here a state is its own.
    fn handle_words(&self) -> usize {
        self.words
    }

    fn access(&self) -> Box<dyn Access + '_> {
        Box::new(self)
    }

    fn grow(&mut self, _: Crew<'_>) -> Result<(), Cutoff> {
        self.capacity = (2 * self.capacity).max(1024);
        Ok(self.lease.resize(self.capacity * (8 * self.words + 48))?)
    }

    fn statistics(&self) -> Statistics {
        let mut statistics = Statistics::default();
        (statistics.name, statistics.allocated_bytes) = ("plain", self.lease.bytes());
        statistics
    }
}

impl Access for &Plain {
    fn fetch(&mut self, handles: &[u64], states: &mut [u64]) {
        states.copy_from_slice(handles);
    }

    fn insert(&mut self, states: &[u64], _: &[Edge], fresh: &mut Fresh, clock: &mut Stopwatch) -> Result<(), Full> {
        let mut known = self.states.lock().expect("no thread panics");
        for (position, state) in (0..).zip(states.chunks(self.words)) {
            if known.len() == self.capacity {
                return Err(Full);
            } else if known.insert(state.into()) {
                fresh.positions.push(position);
                fresh.handles.extend(state);
            }
        }
        clock.lap(Phase::Probing);
        Ok(())
    }
}

fn main() -> Result<(), spelunk::Error> {
    let model = Model::load("models/conveyor.pnml")?;
    for kind in [Kind::own(make), Kind::Exact, Kind::Compact] {
        let run = model.profile(&Options::new().store(kind))?;
        assert!(run.is_complete() && run.counts.states == 10_626);
        let (store, phases) = (run.store.expect("it has searched"), run.phases.expect("it is a profile"));
        let storage = phases[Phase::Hashing] + phases[Phase::Probing] + phases[Phase::Growth];
        println!("{:8} {:8} bytes, {storage:.1?} of {:.1?}", store.name, store.allocated_bytes, phases.total());
    }
    Ok(())
}
