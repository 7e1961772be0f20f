//! A worker among its peers, and the epochs in which they all keep step.
//!
//! In an epoch each worker sends states, takes in those that come, and at last tells every other its vote. All see the
//! same votes, and so decide alike what comes next. timely has no back-pressure, so a worker ends its part of an epoch
//! when it has sent its quota. No more than that is ever in flight from it.

use std::time::{Duration, Instant};

use spelunk_runtime::batch::Edge;
use spelunk_runtime::search::{Ending, Search};
use spelunk_runtime::{Crew, Cutoff, Phase, Stopwatch};

use super::exchange::{Exchange, Parcel};
use super::post::Post;
use super::vote::Vote;
use crate::Cluster;
use crate::net::Links;

/// Nobody hears of a limit or a goal before the epoch ends.
const LONGEST_EPOCH: Duration = Duration::from_millis(100);
const QUOTA_BYTES: std::ops::RangeInclusive<usize> = 128 << 10..=8 << 20;
/// timely's buffer for each end of a link.
const SLAB_BYTES: usize = 1 << 20;
/// States go to the store in batches of about so many words.
const BATCH_WORDS: usize = 4096;

/// What a worker does in an epoch.
pub trait Job {
    /// Routes a batch of states, unless it has no more for this epoch.
    fn produce(&mut self, post: &mut Post, clock: &mut Stopwatch) -> bool;

    /// Takes states that this worker owns.
    fn consume(&mut self, states: &[u64], edges: &[Edge], clock: &mut Stopwatch);

    /// What it tells all workers, once it has sent its states. More may come to it afterwards.
    fn vote(&mut self) -> Vec<u64>;
}

pub struct Member<'a> {
    pub cluster: &'a Cluster,
    pub links: &'a Links,
    pub search: &'a Search<'a>,
    /// Its number among the workers of all ranks, how many those are, and how many each rank has.
    pub index: usize,
    pub workers: usize,
    pub threads: usize,
    pub post: Post,
    pub clock: Stopwatch,
    exchange: Exchange,
    quota_words: usize,
    states: Vec<u64>,
    edges: Vec<Edge>,
}

impl Cluster {
    /// Has `work` done by a worker on each thread of each rank, and returns the result of this rank's first.
    /// It may fail only as all workers do: by what they have agreed on, or because a rank is lost.
    pub(crate) fn work<R: Send>(
        &self,
        search: &Search<'_>,
        task: &[u8],
        work: impl Fn(&mut Member<'_>) -> Result<R, Cutoff> + Sync,
    ) -> Result<R, Cutoff> {
        // Each worker applies the limit on states to the sum of the votes, and all must come to the same conclusion.
        let task = [task, &search.max_states.to_le_bytes()].concat();
        let (links, builders) = Links::open(self, &task, search.threads.max(1), &search.control)?;
        let threads = builders.len();
        let quota = (search.budget.limit() / threads / 64).clamp(*QUOTA_BYTES.start(), *QUOTA_BYTES.end());
        let results = Crew::each(builders, |builder| {
            let exchange = Exchange::new(builder);
            let (index, workers) = (exchange.index(), exchange.workers());
            let mut member = Member {
                cluster: self,
                links: &links,
                search,
                index,
                workers,
                threads,
                post: Post::new(search.system.shape(), index, workers, quota),
                clock: Stopwatch::default(),
                exchange,
                quota_words: quota / 8,
                states: Vec::new(),
                edges: Vec::new(),
            };
            member.clock.start(search.timed.into());
            // The boxes, and a quota on its way out and two on their way in, beside timely's buffers.
            let mut lease = search.budget.lease();
            let slabs = (self.ranks() - 1) * SLAB_BYTES * if member.leads() { 3 } else { 1 };
            member.agree(lease.resize(4 * quota + slabs).map_err(Cutoff::from))?;
            work(&mut member)
        });
        results.into_iter().next().expect("there is a thread")
    }

    /// Gives every rank the `bytes` of all, by rank. Of `search`, only the limits matter.
    pub(super) fn gather(&self, search: &Search<'_>, bytes: &[u8]) -> Result<Vec<Vec<u8>>, Cutoff> {
        self.work(search, b"gather", |member| member.gather_bytes(bytes))
    }
}

impl Member<'_> {
    /// Whether it is the first worker of its rank, and so speaks for that.
    pub fn leads(&self) -> bool {
        self.index.is_multiple_of(self.threads)
    }

    /// Returns the votes, by worker.
    pub fn epoch(&mut self, job: &mut impl Job) -> Result<Vec<Vec<u64>>, Cutoff> {
        let (started, mut sent, mut votes) = (Instant::now(), 0, vec![Vec::new(); self.workers]);
        while job.produce(&mut self.post, &mut self.clock) {
            if let Some((states, edges)) = self.post.take_own() {
                self.clock.lap(Phase::Exchanging);
                job.consume(states, edges, &mut self.clock);
            }
            if !self.post.ready.is_empty() {
                sent += self.ship();
                self.exchange.step();
                self.deliver(job, &mut votes);
            }
            self.clock.lap(Phase::Exchanging);
            if sent >= self.quota_words || started.elapsed() > LONGEST_EPOCH {
                break;
            }
        }
        let vote = [&[self.index as u64], &job.vote()[..]].concat();
        for to in 0..self.workers {
            self.exchange.send(Parcel { vote: vote.clone(), ..self.post.seal(to) });
        }
        self.exchange.close();
        self.clock.lap(Phase::Exchanging);
        let mut idle_since = Instant::now();
        loop {
            if self.deliver(job, &mut votes) {
                idle_since = Instant::now();
            }
            // A worker that gives up closes all its epochs, so this one may seem to have ended. Then a vote is missing.
            if self.exchange.turn_over() && votes.iter().all(|vote| !vote.is_empty()) {
                return Ok(votes);
            }
            self.cluster.check()?;
            self.exchange.wait(idle_since);
            self.clock.lap(Phase::Waiting);
        }
    }

    /// Returns how many words it has sent.
    fn ship(&mut self) -> usize {
        let words = self.post.ready.iter().map(|parcel| parcel.records.len()).sum();
        self.post.ready.drain(..).for_each(|parcel| self.exchange.send(parcel));
        words
    }

    /// Returns whether anything had come.
    fn deliver(&mut self, job: &mut impl Job, votes: &mut [Vec<u64>]) -> bool {
        let (record, mut any) = (self.post.record_words(), false);
        while let Some(parcel) = self.exchange.receive() {
            any = true;
            if let Some((&voter, vote)) = parcel.vote.split_first() {
                votes[voter as usize] = vote.into();
            }
            for records in parcel.records.chunks(record * (BATCH_WORDS / record).max(1)) {
                self.post.unpack(records, &mut self.states, &mut self.edges);
                self.clock.lap(Phase::Exchanging);
                job.consume(&self.states, &self.edges, &mut self.clock);
            }
        }
        any
    }

    /// An epoch without states, which gives every worker the `words` of all. There must be at least one.
    pub fn gather(&mut self, words: Vec<u64>) -> Result<Vec<Vec<u64>>, Cutoff> {
        self.epoch(&mut Ballot(words))
    }

    /// The `bytes` of each rank's first worker.
    pub fn gather_bytes(&mut self, bytes: &[u8]) -> Result<Vec<Vec<u8>>, Cutoff> {
        let bytes = if self.leads() { bytes } else { &[] };
        let mut words = vec![0; 1 + bytes.len().div_ceil(8)];
        words[0] = bytes.len() as u64;
        bytemuck::cast_slice_mut(&mut words[1..])[..bytes.len()].copy_from_slice(bytes);
        let unpack = |words: &Vec<u64>| bytemuck::cast_slice(&words[1..])[..words[0] as usize].to_vec();
        Ok(self.gather(words)?.iter().step_by(self.threads).map(unpack).collect())
    }

    /// `own`, unless some worker has reached a limit.
    pub fn agree<T>(&mut self, own: Result<T, Cutoff>) -> Result<T, Cutoff> {
        let vote = Vote { halt: own.as_ref().err().copied().map(Ending::Cutoff), ..Vote::default() };
        match Vote::tally(&self.gather(vote.encode())?).halt {
            Some(Ending::Cutoff(cutoff)) => Err(cutoff),
            _ => own,
        }
    }
}

/// Nobody is left waiting for a worker that has panicked.
impl Drop for Member<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.cluster.mourn(self.cluster.rank());
        }
    }
}

struct Ballot(Vec<u64>);

impl Job for Ballot {
    fn produce(&mut self, _: &mut Post, _: &mut Stopwatch) -> bool {
        false
    }

    fn consume(&mut self, _: &[u64], _: &[Edge], _: &mut Stopwatch) {
        unreachable!("all workers are in the same epoch, and none sends states");
    }

    fn vote(&mut self) -> Vec<u64> {
        std::mem::take(&mut self.0)
    }
}
