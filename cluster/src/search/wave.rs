//! A breadth-first traversal by all workers, after Stern and Dill (CAV 1997).
//!
//! A worker expands the states that it owns, and sends each successor to its owner. A level takes one epoch, or several
//! if it is wide. No worker starts a level before all have ended the one before, which is what skipping needs. But a worker
//! that owns all states has nobody to wait for, and takes many levels in one epoch.

use std::time::Instant;

use spelunk_runtime::batch::{Batch, Edge, NO_COMMAND, Status};
use spelunk_runtime::search::{Archive, Counts, Ending, Insertion, Search, Visit, Watchers};
use spelunk_runtime::{BatchSize, Cutoff, Expander, Phase, Stopwatch};

use super::member::{Job, Member};
use super::post::Post;
use super::queue::Queue;
use super::vote::Vote;

/// One worker's states, and the rule by which a wave goes on from them.
pub trait Keeper {
    /// Rebuilds the states of `handles`.
    fn fetch(&mut self, handles: &[u64], states: &mut [u64]);

    /// Takes in `states`, and appends to `fresh` the positions of those from which the wave goes on. If they come with
    /// `edges`, those are also added to `queue`. Either way the handles in that may change.
    fn admit(
        &mut self,
        states: &[u64],
        edges: Option<&[Edge]>,
        queue: &mut Queue,
        fresh: &mut Vec<u32>,
        clock: &mut Stopwatch,
    ) -> Result<(), Cutoff>;
}

/// One worker's part in a traversal.
pub struct Wave<'a> {
    search: &'a Search<'a>,
    pub queue: Queue,
    pub depth: u64,
    pub counts: Counts,
    /// Why this worker expands no more.
    pub halt: Option<Ending>,
    /// Whether a state matters only when it first comes.
    pub filters: bool,
    pub watchers: Watchers<'a>,
    /// Gets the states for which there is no room.
    pub archive: Option<&'a dyn Archive>,
    pub confer_at: Option<Instant>,
    /// It owns all states or none, and goes on to the next level by itself while it has fewer than this.
    pub runs_to: u64,
    /// Whether the keeper has failed, and must not be given more.
    is_full: bool,
    /// Lent to each epoch, in which the wave takes in the successors that it holds.
    expander: Option<Expander<'a>>,
    batch_size: BatchSize,
    states: Vec<u64>,
    fresh: Vec<u32>,
}

impl<'a> Wave<'a> {
    /// A wave without states, in which every edge counts.
    pub fn new(search: &'a Search<'a>, handle_words: usize, keeps_levels: bool) -> Self {
        Self {
            search,
            queue: Queue::new(handle_words, keeps_levels, &search.budget),
            depth: 0,
            counts: Counts::default(),
            halt: None,
            filters: false,
            watchers: Watchers::default(),
            archive: None,
            confer_at: None,
            runs_to: 0,
            is_full: false,
            expander: Some(Expander::new(search.system, &search.budget)),
            batch_size: BatchSize::new(search.system.shape().words()),
            states: Vec::new(),
            fresh: Vec::new(),
        }
    }

    /// Makes the initial state the first level.
    pub fn start(&mut self, member: &mut Member<'_>, keeper: &mut impl Keeper) {
        let initial = &self.search.system.shape().initial;
        if member.post.partition().owner(initial) == member.index {
            self.admit(keeper, initial, &[Edge { parent: 0, command: NO_COMMAND }], true, &mut member.clock);
        }
        self.queue.turn_over();
    }

    /// One epoch. In the sum of the votes, the halt is also the end of the states or the limit on them.
    pub fn advance(&mut self, member: &mut Member<'_>, keeper: &mut impl Keeper) -> Result<Vote, Cutoff> {
        let expander = self.expander.take().expect("no epoch is under way");
        let mut job = Expansion { wave: self, keeper, expander };
        let votes = member.epoch(&mut job);
        self.expander = Some(job.expander);
        let mut sum = Vote::tally(&votes?);
        (self.depth..sum.level).for_each(|_| self.turn_over());
        match sum.halt {
            None if self.filters && sum.counts.states > self.search.max_states => {
                sum.halt = Some(Cutoff::States.into())
            }
            None if !sum.has_states => sum.halt = Some(Ending::Exhausted),
            None if !sum.has_rest => self.turn_over(),
            _ => {}
        }
        Ok(sum)
    }

    fn turn_over(&mut self) {
        self.queue.turn_over();
        self.depth += 1;
    }

    fn may_run_on(&self) -> bool {
        self.counts.states < self.runs_to
            && self.counts.states <= self.search.max_states
            && !self.queue.next().is_empty()
    }

    /// Epochs up to a halt.
    pub fn finish(&mut self, member: &mut Member<'_>, keeper: &mut impl Keeper) -> Result<Ending, Cutoff> {
        loop {
            if let Some(ending) = self.advance(member, keeper)?.halt {
                return Ok(ending);
            }
        }
    }

    pub fn vote(&self) -> Vote {
        let now = Instant::now();
        Vote {
            counts: self.counts,
            level: self.depth,
            has_rest: !self.queue.rest().is_empty(),
            has_states: self.queue.next().end > self.queue.level_start(),
            confers: self.confer_at.is_some_and(|time| now >= time),
            saves: self.archive.is_some_and(|archive| now >= archive.due()),
            halt: self.halt.clone(),
        }
    }

    /// Gives `states` to the keeper, for the next level if they `wait`.
    pub fn admit(
        &mut self,
        keeper: &mut impl Keeper,
        states: &[u64],
        edges: &[Edge],
        wait: bool,
        clock: &mut Stopwatch,
    ) {
        if !self.is_full {
            self.fresh.clear();
            let outcome = keeper.admit(states, wait.then_some(edges), &mut self.queue, &mut self.fresh, clock);
            self.counts.states += self.fresh.len() as u64;
            let insertion = Insertion::new(states, edges, &self.fresh);
            if let Err(ending) = self.watchers.tell(clock, |watcher| watcher.inserted(&insertion)) {
                self.halt.get_or_insert(ending);
            }
            let Err(cutoff) = outcome else { return };
            (self.is_full, self.halt) = (true, Some(cutoff.into()));
        }
        // Their parents count as expanded, so a checkpoint must have them. Those that are not new drop out when it is read.
        if let Some(archive) = self.archive {
            archive.keep(self.depth + 1, states, &Vec::from_iter(edges.iter().map(|edge| edge.command)));
        }
    }

    /// Leaves the successors of a batch in `expander`.
    fn expand(
        &mut self,
        keeper: &mut impl Keeper,
        expander: &mut Expander<'_>,
        clock: &mut Stopwatch,
    ) -> Result<(), Ending> {
        let words = self.search.system.shape().words();
        let (handles, via) = self.queue.first(self.queue.rest(), self.batch_size.get());
        self.states.resize(via.len() * words, 0);
        keeper.fetch(handles, &mut self.states);
        clock.lap(Phase::Hashing);

        let batch = Batch { states: &self.states, skip_rows: via, skip_sets: self.search.skip_sets };
        let expansion = expander.expand(batch)?;
        let count = expansion.states as usize;
        let culprit = || self.states[count * words..][..words].to_vec();
        match expansion.status {
            Status::Fault => return Err(Ending::Fault(culprit())),
            Status::Outgrown => return Err(Ending::Outgrown(culprit())),
            Status::Full | Status::Done => self.batch_size.follow(expansion),
        }
        let degrees = expander.degrees();
        self.counts.transitions += degrees.iter().map(|&degree| u64::from(degree)).sum::<u64>();
        self.counts.deadlocks += degrees.iter().filter(|&&degree| degree == 0).count() as u64;
        self.counts.depth = self.counts.depth.max(self.depth);
        clock.lap(Phase::Generating);

        let mut visit = Visit::new(&self.states[..count * words], &via[..count], degrees);
        (visit.targets, visit.edges) = (expander.targets(), expander.edges());
        if let Err(ending) = self.watchers.tell(clock, |watcher| watcher.expanded(&visit)) {
            self.halt.get_or_insert(ending);
        }
        self.queue.pop(count);
        Ok(())
    }
}

struct Expansion<'e, 'a, K> {
    wave: &'e mut Wave<'a>,
    keeper: &'e mut K,
    expander: Expander<'a>,
}

impl<K: Keeper> Job for Expansion<'_, '_, K> {
    fn produce(&mut self, post: &mut Post, clock: &mut Stopwatch) -> bool {
        let Self { wave, keeper, expander } = self;
        if wave.halt.is_none() && wave.queue.rest().is_empty() && wave.may_run_on() {
            wave.turn_over();
        }
        if wave.halt.is_some() || wave.queue.rest().is_empty() {
            return false;
        }
        if let Err(ending) = wave.expand(*keeper, expander, clock) {
            wave.halt = Some(ending);
            return false;
        }
        if post.partition().is_sole() {
            wave.admit(*keeper, expander.targets(), expander.edges(), true, clock);
        } else {
            post.route(expander.targets(), expander.edges(), wave.filters);
        }
        true
    }

    fn consume(&mut self, states: &[u64], edges: &[Edge], clock: &mut Stopwatch) {
        self.wave.admit(self.keeper, states, edges, true, clock);
    }

    fn vote(&mut self) -> Vec<u64> {
        if let (None, Err(cutoff)) = (&self.wave.halt, self.wave.search.control.check()) {
            self.wave.halt = Some(cutoff.into());
        }
        self.wave.vote().encode()
    }
}
