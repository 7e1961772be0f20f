//! Visiting every reachable state.
//!
//! Observers see only their own rank's states. So the workers pause now and then, and whenever an observer asks, and
//! the ranks compare notes. Nothing is in flight at a pause, which makes it the moment for a checkpoint too.

use std::time::{Duration, Instant};

use spelunk_runtime::executor::{Sweep, Swept};
use spelunk_runtime::search::{Archive, Ending, Hop, Search, Snapshot, Watchers};
use spelunk_runtime::{Cutoff, PhaseTimes};

use super::account::Account;
use super::member::Member;
use super::plan::Sharing;
use super::restore::restore;
use super::review::Reviewer;
use super::shelf::Shelf;
use super::trail::{self, Target};
use super::vote::Vote;
use super::wave::{Keeper, Wave};
use crate::Cluster;

const BETWEEN_PAUSES: Duration = Duration::from_secs(1);

impl Cluster {
    /// Does this rank's part of `search`, breadth first. Its progress shows the counts of all.
    ///
    /// If it `finds_paths`, at twelve more bytes a state and without an archive, it also gives shortest ones to the picks,
    /// and then to the state that faults or overflows. After a cutoff there may be none.
    pub(super) fn visit(&self, search: &Search<'_>, sweep: &Sweep<'_>, finds_paths: bool) -> (Swept, Vec<Vec<Hop>>) {
        let (mut start, origin) = (Snapshot::default(), sweep.archive.and_then(Archive::origin));
        start.counts = origin.map(|origin| origin.counts).unwrap_or_default();
        search.progress.set(&start);
        let task = format!("sweep {finds_paths} {origin:?} {}", (sweep.task.fingerprint)());
        let swept = self.work(search, task.as_bytes(), |member| {
            let reviewer = Reviewer::new(sweep);
            let shelf = reviewer.shelf(member, Sharing::Provisional);
            let shelf = member.agree(shelf)?;
            let mut wave = Wave::new(member.search, shelf.handle_words(), finds_paths);
            wave.filters = true;
            let (times, picks) = (PhaseTimes::default(), Vec::new());
            Sweeper { sweep, finds_paths, shelf, wave, reviewer, times, picks }.run(member)
        });
        swept.unwrap_or_else(|cutoff| (Swept::cut_short(cutoff, search.threads), Vec::new()))
    }
}

struct Sweeper<'a, 'm> {
    sweep: &'a Sweep<'a>,
    finds_paths: bool,
    shelf: Shelf<'m>,
    wave: Wave<'a>,
    reviewer: Reviewer<'a>,
    times: PhaseTimes,
    picks: Vec<Target>,
}

impl<'m> Sweeper<'_, 'm> {
    fn run(mut self, member: &mut Member<'m>) -> Result<(Swept, Vec<Vec<Hop>>), Cutoff> {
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
                return Ok((Swept { ending, store: Some(store), shares, threads: member.threads }, paths));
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
    fn proceed(&mut self, member: &mut Member<'m>) -> Result<Vote, Cutoff> {
        self.wave.watchers = Watchers::of(self.sweep.observers);
        self.wave.confer_at = Some(Instant::now() + BETWEEN_PAUSES);
        loop {
            let sum = self.wave.advance(member, &mut self.shelf)?;
            member.show(sum.counts);
            if sum.halt.is_none() && !sum.has_rest {
                self.reviewer.review(member, &mut self.wave, &mut self.shelf, sum.counts.states)?;
            }
            if sum.halt.is_some() || sum.confers || sum.saves {
                self.wave.watchers = Watchers::default();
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
        if !self.finds_paths {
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
