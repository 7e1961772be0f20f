//! Visiting every reachable state.
//!
//! Observers see only their own rank's states. So the workers pause now and then, and whenever an observer asks, and
//! the ranks compare notes. Nothing is in flight at a pause, which makes it the moment for a checkpoint too.

use std::time::{Duration, Instant};

use spelunk_runtime::search::{Archive, Ending, Hop, Observer, Search, Snapshot};
use spelunk_runtime::store::{Kind, Statistics, Tuning};
use spelunk_runtime::{Cutoff, PhaseTimes};

use super::account::{Account, Share};
use super::member::Member;
use super::restore::restore;
use super::shelf::Shelf;
use super::trail::{self, Target};
use super::vote::Vote;
use super::wave::{Keeper, Wave};
use crate::Cluster;

const BETWEEN_PAUSES: Duration = Duration::from_secs(1);

/// A breadth-first search of all states, beyond what a [`Search`] says about it.
pub struct Sweep<'a> {
    /// All that the ranks must have in common for their states to mean the same.
    pub task: &'a [u8],
    /// The store of each worker.
    pub store: Kind,
    /// Its optimisations.
    pub tuning: Tuning,
    /// They see this rank's states. One that has seen enough only brings on a pause.
    pub observers: &'a [&'a dyn Observer],
    /// What speaks for this rank at a pause.
    pub host: &'a dyn Host,
    /// This rank's part of an earlier search to carry on, and where to save its part of this one.
    pub archive: Option<&'a dyn Archive>,
    /// Whether to find paths, at twelve more bytes a state. There must be no archive then.
    pub finds_paths: bool,
}

/// One rank's voice at the pauses of a [`Sweep`], the last of which is at its end.
pub trait Host: Sync {
    /// What the others should know. If the pause `saves`, the archive has just been given this rank's waiting states.
    fn report(&self, saves: bool) -> Vec<u8>;

    /// Hears the reports of all ranks. That of rank 0 decides.
    fn confer(&self, reports: &[Vec<u8>], saves: bool) -> Decision;
}

/// What comes of a pause.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Decision {
    /// Whether to stop.
    pub has_enough: bool,
    /// States that were expanded in the present level, and that paths are wanted to.
    pub picks: Vec<u64>,
}

/// The result of a [`Sweep`], which is the same on all ranks unless one is lost.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Swept {
    /// How it ended.
    pub ending: Ending,
    /// All stores as one.
    pub store: Option<Statistics>,
    /// The part of each rank.
    pub shares: Vec<Share>,
    /// The workers of each rank.
    pub threads: usize,
    /// Shortest paths to the picks, and then to the state that faults or overflows. After a cutoff there may be none.
    pub paths: Vec<Vec<Hop>>,
}

impl Cluster {
    /// Does this rank's part of `search`. Its progress shows the counts of all.
    pub fn sweep(&self, search: &Search<'_>, sweep: &Sweep<'_>) -> Swept {
        let mut start = Snapshot::default();
        start.counts = sweep.archive.and_then(Archive::origin).map(|origin| origin.counts).unwrap_or_default();
        search.progress.set(&start);
        let swept = self.work(search, &[b"sweep", sweep.task].concat(), |member| {
            let shelf = Shelf::new(member, &sweep.store, sweep.tuning);
            let shelf = member.agree(shelf)?;
            let mut wave = Wave::new(member.search, shelf.handle_words(), sweep.finds_paths);
            wave.filters = true;
            Sweeper { sweep, shelf, wave, times: PhaseTimes::default(), picks: Vec::new() }.run(member)
        });
        swept.unwrap_or_else(|cutoff| Swept::without_store(cutoff, search.threads))
    }
}

impl Swept {
    fn without_store(cutoff: Cutoff, threads: usize) -> Self {
        Self { ending: cutoff.into(), store: None, shares: Vec::new(), threads, paths: Vec::new() }
    }
}

struct Sweeper<'a> {
    sweep: &'a Sweep<'a>,
    shelf: Shelf<'a>,
    wave: Wave<'a>,
    times: PhaseTimes,
    picks: Vec<Target>,
}

impl Sweeper<'_> {
    fn run(mut self, member: &mut Member<'_>) -> Result<Swept, Cutoff> {
        if let Err(cutoff) = self.start(member) {
            // The hosts may know better why.
            self.confer(member, false)?;
            return Err(cutoff);
        }
        loop {
            let last = self.proceed(member)?;
            // Workers voted before they had taken in the last states, for which there may have been no room.
            let settled = Vote::tally(&member.gather(self.wave.vote().encode())?);
            let mut ending = [settled.halt, last.halt].into_iter().flatten().find(|it| *it != Ending::Satisfied);
            let saves = self.sweep.archive.is_some() && (last.saves || ending.is_some());
            if saves {
                self.keep_waiting(member);
            }
            self.times += member.clock.take();
            let (states, queue_bytes) = (self.wave.counts.states, self.wave.queue.bytes());
            let account = Account { states, queue_bytes, store: self.shelf.statistics(), times: self.times };
            let (store, shares) = account.settle(member, settled.counts)?;
            if self.confer(member, saves)? && !matches!(ending, Some(Ending::Exhausted | Ending::Fault(_))) {
                ending = Some(Ending::Satisfied);
                self.save_once_more(member, saves)?;
            }
            if let Some(ending) = ending {
                let (ending, paths) = self.find_paths(member, ending);
                return Ok(Swept { ending, store: Some(store), shares, threads: member.threads, paths });
            }
            self.wave.halt = None;
        }
    }

    fn start(&mut self, member: &mut Member<'_>) -> Result<(), Cutoff> {
        match self.sweep.archive.and_then(|archive| Some((archive, archive.origin()?))) {
            Some((archive, origin)) => restore(member, &mut self.wave, &mut self.shelf, archive, origin)?,
            None => {
                self.wave.start(member, &mut self.shelf);
                member.agree(if let Some(Ending::Cutoff(cutoff)) = self.wave.halt { Err(cutoff) } else { Ok(()) })?;
            }
        }
        self.wave.archive = self.sweep.archive;
        Ok(())
    }

    /// Epochs up to a pause.
    fn proceed(&mut self, member: &mut Member<'_>) -> Result<Vote, Cutoff> {
        self.wave.watchers = self.sweep.observers.iter().map(|observer| observer.watcher()).collect();
        self.wave.confer_at = Some(Instant::now() + BETWEEN_PAUSES);
        loop {
            let sum = self.wave.advance(member, &mut self.shelf)?;
            member.show(sum.counts);
            if sum.halt.is_some() || sum.confers || sum.saves {
                self.wave.watchers.clear();
                return Ok(sum);
            }
        }
    }

    fn keep_waiting(&mut self, member: &Member<'_>) {
        let (Some(archive), Wave { queue, depth, .. }) = (self.sweep.archive, &self.wave) else { return };
        let mut states = Vec::new();
        for (depth, positions) in [(*depth, queue.rest()), (depth + 1, queue.next())] {
            for (handles, via) in queue.runs(positions) {
                states.resize(via.len() * member.search.system.shape().words(), 0);
                self.shelf.fetch(handles, &mut states);
                archive.keep(depth, &states, via);
            }
        }
    }

    /// A search is saved at its end, which only the pause before has shown this to be.
    fn save_once_more(&mut self, member: &mut Member<'_>, is_saved: bool) -> Result<(), Cutoff> {
        if self.sweep.archive.is_some() && !is_saved {
            self.keep_waiting(member);
            member.agree(Ok(()))?;
            self.confer(member, true)?;
        }
        Ok(())
    }

    /// Returns whether the hosts have had enough.
    fn confer(&mut self, member: &mut Member<'_>, saves: bool) -> Result<bool, Cutoff> {
        let host = member.leads().then_some(self.sweep.host);
        let reports = member.gather_bytes(&host.map(|host| host.report(saves)).unwrap_or_default())?;
        let own = host.map(|host| host.confer(&reports, saves)).unwrap_or_default();
        let decided = member.gather([&[own.has_enough.into()], &own.picks[..]].concat())?.swap_remove(0);
        let picks = decided[1..].chunks(member.search.system.shape().words());
        self.picks.extend(picks.map(|state| Target { state: state.into(), depth: self.wave.depth }));
        Ok(decided[0] != 0)
    }

    fn find_paths(mut self, member: &mut Member<'_>, ending: Ending) -> (Ending, Vec<Vec<Hop>>) {
        if !self.sweep.finds_paths {
            return (ending, Vec::new());
        }
        if let Ending::Fault(culprit) | Ending::Outgrown(culprit) = &ending {
            self.picks.push(Target { state: culprit.clone(), depth: self.wave.depth });
        }
        match trail::paths(member, &mut self.shelf, &self.wave.queue, self.picks) {
            Ok(paths) => (ending, paths),
            Err(cutoff) => (cutoff.into(), Vec::new()),
        }
    }
}
