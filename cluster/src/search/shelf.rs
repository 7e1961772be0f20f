//! One worker's store, which grows whenever it is full.

use self_cell::MutBorrow;
use spelunk_runtime::batch::Edge;
use spelunk_runtime::memory::Budget;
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
        owner: MutBorrow<Box<dyn Store>>,
        #[covariant]
        dependent: Way,
    }
);

impl Open {
    fn of(store: Box<dyn Store>) -> Self {
        Self::new(MutBorrow::new(store), |store| store.borrow_mut().sole_access())
    }
}

pub struct Shelf<'a> {
    search: &'a Search<'a>,
    partition: Partition,
    owner: usize,
    budget: Budget,
    handle_words: usize,
    lists_states: bool,
    /// Absent only while the store itself is lent.
    open: Option<Open>,
    keys: Vec<u64>,
    fresh: Fresh,
}

/// A shelf that is only read.
pub struct Reader<'a> {
    pub store: &'a dyn Store,
    way: Way<'a>,
    partition: &'a Partition,
    owner: usize,
}

impl Reader<'_> {
    /// Rebuilds the states of `handles`.
    pub fn fetch(&mut self, handles: &[u64], states: &mut [u64]) {
        self.way.fetch(handles, states);
        self.partition.restore(states, self.owner);
    }
}

impl<'a> Shelf<'a> {
    pub fn new(member: &Member<'a>, kind: &Kind, tuning: Tuning) -> Result<Self, Cutoff> {
        let Member { search, threads, index, .. } = *member;
        let (partition, budget) = (member.post.partition(), search.budget.part(search.budget.limit() / threads));
        let resources = Resources { budget: budget.clone(), tuning };
        let store = kind.create(&partition.key_shape(search.system.shape()), &resources)?;
        Ok(Self {
            search,
            partition: partition.clone(),
            owner: index,
            budget,
            handle_words: store.handle_words(),
            lists_states: lists_states(&*store),
            open: Some(Open::of(store)),
            keys: Vec::new(),
            fresh: Fresh::default(),
        })
    }

    /// The way in has the store to itself, and so is closed meanwhile.
    fn with_store<R>(&mut self, work: impl FnOnce(&mut Box<dyn Store>) -> R) -> R {
        let mut store = self.open.take().expect("it is not lent").into_owner().into_inner();
        let result = work(&mut store);
        self.open = Some(Open::of(store));
        result
    }

    pub fn read<R>(&mut self, work: impl FnOnce(Reader<'_>) -> R) -> R {
        let (partition, owner) = (&self.partition.clone(), self.owner);
        self.with_store(|store| work(Reader { store: &**store, way: store.access(), partition, owner }))
    }

    pub fn handle_words(&self) -> usize {
        self.handle_words
    }

    pub fn bytes(&self) -> usize {
        self.budget.used()
    }

    /// Whether its store can tell which states it has. A lossy one and a bitmap cannot.
    pub fn lists_states(&self) -> bool {
        self.lists_states
    }

    pub fn statistics(&mut self) -> Statistics {
        self.with_store(|store| store.statistics())
    }

    fn grow(&mut self, queue: &mut Queue) -> Result<(), Cutoff> {
        let unreported = Progress::default();
        let mut alone = Search::new(self.search.system, &self.search.budget, &unreported);
        alone.control = self.search.control.clone();
        self.lists_states =
            self.with_store(|store| alone.make_room(store, &mut queue.handles()).map(|()| lists_states(&**store)))?;
        Ok(())
    }
}

fn lists_states(store: &dyn Store) -> bool {
    store.handles(0, &mut Vec::new())
}

impl Keeper for Shelf<'_> {
    fn fetch(&mut self, handles: &[u64], states: &mut [u64]) {
        self.open.as_mut().expect("it is not lent").with_dependent_mut(|_, way| way.fetch(handles, states));
        self.partition.restore(states, self.owner);
    }

    fn admit(
        &mut self,
        states: &[u64],
        edges: Option<&[Edge]>,
        queue: &mut Queue,
        positions: &mut Vec<u32>,
        clock: &mut Stopwatch,
    ) -> Result<(), Cutoff> {
        loop {
            let (keys, fresh) = (self.partition.keys(states, &mut self.keys), &mut self.fresh);
            fresh.clear();
            let open = self.open.as_mut().expect("it is not lent");
            let outcome = open.with_dependent_mut(|_, way| way.insert(keys, &[], fresh, clock));
            clock.lap(Phase::Probing);
            positions.extend(&fresh.positions);
            if let Some(edges) = edges {
                queue.push(&fresh.handles, fresh.positions.iter().map(|&position| edges[position as usize].command))?;
            }
            clock.lap(Phase::Queueing);
            if outcome.is_ok() {
                return Ok(());
            }
            let grown = self.grow(queue);
            clock.lap(Phase::Growth);
            grown?;
        }
    }
}
