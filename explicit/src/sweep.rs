//! The search of all states, which may be saved as it goes.
//!
//! An observer may see only some of the states: those since a checkpoint, or those of one process. What it makes of them
//! travels as [`Notes`].

use std::sync::OnceLock;

use serde::{Deserialize, Serialize};
use spelunk_runtime::executor::{Decision, Host, Sweep, Swept};
use spelunk_runtime::search::{Archive, Ending, Observer, Search};
use spelunk_runtime::store::Statistics;

use crate::checkpoint::{Journal, Saving, Sealed};
use crate::engine::Engine;
use crate::notes::{Memo, Notes, snapshot_of};
use crate::{Error, Unusable};

/// How a search ended, and its store then.
pub(crate) type Searched = (Ending, Option<Statistics>);

/// A search of all states on one engine.
pub(crate) struct Sweeper<'a> {
    pub engine: &'a Engine<'a>,
    pub saving: Option<Saving<'a>>,
    pub memo: &'a dyn Memo,
}

impl Sweeper<'_> {
    /// Runs `search` in the store of the settings.
    pub fn sweep(&self, search: &Search<'_>, observers: &[&dyn Observer]) -> Result<Searched, Error> {
        let Self { engine, saving, memo } = *self;
        let journal = saving.map(|saving| Journal::new(engine, saving)).transpose()?;
        let journal = journal.as_ref();
        if let Some((notes, origin)) = journal.and_then(|journal| journal.notes().zip(journal.origin())) {
            memo.learn(notes);
            if memo.has_enough() {
                search.progress.set(&snapshot_of(origin.counts));
                return Ok((Ending::Satisfied, None));
            }
        }
        let observers = &Vec::from_iter(observers.iter().copied().chain(journal.and_then(Journal::observer)));
        let host = Delegate { memo, journal, damage: OnceLock::new() };
        let (store, archive) = (&engine.context.settings.store, journal.map(|journal| journal as &dyn Archive));
        let Swept { ending, store, shares, threads } = engine
            .execute(|executor, task| executor.sweep(search, &Sweep { task, store, observers, host: &host, archive }));
        engine.context.monitor.update(|status| (status.threads, status.ranks) = (threads, shares.clone()));
        match saving.zip(host.damage.get().or_else(|| journal?.damage())) {
            Some((saving, damage)) => Err(saving.folder.error(damage.clone())),
            None => Ok((ending, store)),
        }
    }
}

struct Delegate<'a> {
    memo: &'a dyn Memo,
    journal: Option<&'a Journal<'a>>,
    /// Why some process cannot use the checkpoint.
    damage: OnceLock<Unusable>,
}

#[derive(Serialize, Deserialize)]
struct Bulletin {
    notes: Notes,
    has_enough: bool,
    sealed: Option<Sealed>,
    damage: Option<Unusable>,
}

impl Host for Delegate<'_> {
    fn report(&self, saves: bool) -> Vec<u8> {
        let bulletin = Bulletin {
            notes: self.memo.notes(),
            has_enough: self.memo.has_enough(),
            sealed: self.journal.filter(|_| saves).map(Journal::seal),
            damage: self.journal.and_then(Journal::damage).cloned(),
        };
        serde_json::to_vec(&bulletin).expect("it is plain data")
    }

    fn confer(&self, reports: &[Vec<u8>], saves: bool) -> Decision {
        let (mut has_enough, mut sealed) = (false, Vec::new());
        for report in reports {
            let bulletin: Bulletin = serde_json::from_slice(report).expect("every process runs the same version");
            self.memo.learn(&bulletin.notes);
            has_enough |= bulletin.has_enough;
            sealed.extend(bulletin.sealed);
            bulletin.damage.into_iter().for_each(|damage| drop(self.damage.set(damage)));
        }
        if let Some(journal) = self.journal.filter(|_| saves && self.damage.get().is_none()) {
            journal.commit(&sealed, self.memo.notes());
        }
        Decision { has_enough: has_enough || self.damage.get().is_some() || self.memo.has_enough(), picks: Vec::new() }
    }
}
