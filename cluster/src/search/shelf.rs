//! One worker's store, which grows whenever it is full.

use spelunk_runtime::batch::Edge;
use spelunk_runtime::search::{Progress, Search};
use spelunk_runtime::store::{Access, Fresh, Kind, Resources, Statistics, Store, Tuning};
use spelunk_runtime::{Cutoff, Phase, Stopwatch};

use super::member::Member;
use super::partition::Partition;
use super::queue::Queue;
use super::wave::Keeper;

type Way<'a> = Box<dyn Access + 'a>;

self_cell::self_cell!(
    /// A way into a store holds buffers and unused ids, so it is kept from one growth to the next.
    struct Open {
        owner: Box<dyn Store>,
        #[covariant]
        dependent: Way,
    }
);

pub struct Shelf<'a> {
    search: &'a Search<'a>,
    partition: Partition,
    owner: usize,
    /// Absent only while the store grows.
    open: Option<Open>,
    keys: Vec<u64>,
    fresh: Fresh,
}

impl<'a> Shelf<'a> {
    pub fn new(member: &Member<'a>, kind: &Kind, tuning: Tuning) -> Result<Self, Cutoff> {
        let Member { search, threads, index, .. } = *member;
        let (partition, budget) = (member.post.partition, search.budget.part(search.budget.limit() / threads));
        let store = kind.create(&partition.key_shape(search.system.shape()), &Resources { budget, tuning })?;
        let open = Some(Open::new(store, |store| store.access()));
        Ok(Self { search, partition, owner: index, open, keys: Vec::new(), fresh: Fresh::default() })
    }

    fn store(&self) -> &dyn Store {
        &**self.open.as_ref().expect("it is not growing").borrow_owner()
    }

    pub fn handle_words(&self) -> usize {
        self.store().handle_words()
    }

    pub fn statistics(&self) -> Statistics {
        self.store().statistics()
    }

    fn grow(&mut self, queue: Option<&mut Queue>) -> Result<(), Cutoff> {
        let (mut store, unreported) = (self.open.take().expect("it is not growing").into_owner(), Progress::default());
        let mut alone = Search::new(self.search.system, &self.search.budget, &unreported);
        alone.control = self.search.control.clone();
        let outcome = alone.make_room(&mut store, &mut queue.map(Queue::handles).unwrap_or_default());
        self.open = Some(Open::new(store, |store| store.access()));
        outcome
    }
}

impl Keeper for Shelf<'_> {
    fn fetch(&mut self, handles: &[u64], states: &mut [u64]) {
        self.open.as_mut().expect("it is not growing").with_dependent_mut(|_, way| way.fetch(handles, states));
        self.partition.restore(states, self.owner);
    }

    fn admit(
        &mut self,
        states: &[u64],
        edges: &[Edge],
        mut queue: Option<&mut Queue>,
        positions: &mut Vec<u32>,
        clock: &mut Stopwatch,
    ) -> Result<(), Cutoff> {
        loop {
            let (keys, fresh) = (self.partition.keys(states, &mut self.keys), &mut self.fresh);
            fresh.clear();
            let open = self.open.as_mut().expect("it is not growing");
            let outcome = open.with_dependent_mut(|_, way| way.insert(keys, &[], fresh, clock));
            clock.lap(Phase::Probing);
            positions.extend(&fresh.positions);
            if let Some(queue) = &mut queue {
                queue.push(&fresh.handles, fresh.positions.iter().map(|&position| edges[position as usize].command))?;
            }
            clock.lap(Phase::Queueing);
            if outcome.is_ok() {
                return Ok(());
            }
            let grown = self.grow(queue.as_deref_mut());
            clock.lap(Phase::Growth);
            grown?;
        }
    }
}
