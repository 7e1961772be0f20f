//! A run on several processes.
//!
//! Every rank runs the same checker. A search ends alike on all of them, with the findings of all, so they widen alike
//! and come to the same next search. One that strays is caught by the [`task`], and then nothing is claimed.

mod routes;

use std::sync::OnceLock;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use spelunk_cluster::{Cluster, Decision, Host, Sweep};
use spelunk_compiler::Layout;
use spelunk_ir::{Expr, Model};
use spelunk_runtime::search::{Archive, Observer, Search};

pub(crate) use self::routes::{Picking, routes};
use crate::checkpoint::{Journal, Sealed, Unusable};
use crate::driver::Engine;
use crate::sweep::{Memo, Notes, Searched};
use crate::{Error, Optimisation, Options};

/// Waits for the other ranks, if there are any. They must have the same model and the same `purpose`.
pub(crate) fn join(model: &Model, purpose: impl FnOnce() -> String, options: &Options) -> Result<(), Error> {
    let Some(cluster) = &options.cluster else { return Ok(()) };
    let model = without_lines(model);
    let used = Vec::from_iter(Optimisation::ALL.iter().map(|&it| options.uses(it)));
    let settings = (used, options.store.name(), options.max_states, options.checkpoints.is_some());
    Ok(cluster.join(format!("{model}{settings:?}{}", purpose()).as_bytes(), &options.control)?)
}

/// The copies of a model on two machines may differ in their names and comments.
fn without_lines(model: &Model) -> Model {
    let mut model = Model { source: Default::default(), outline: Default::default(), ..model.clone() };
    model.commands.iter_mut().for_each(|command| command.line = 0);
    model.assertions.iter_mut().for_each(|assertion| assertion.line = 0);
    model.property.iter_mut().flat_map(|property| &mut property.edges).for_each(|edge| edge.line = 0);
    model
}

/// What ranks that have joined must also agree on, for the searches of one engine.
pub(crate) fn task(model: &Model, layout: &Layout, probes: &[Expr]) -> String {
    format!("{:?}{:?}{probes:?}", without_lines(model).property, layout.readings())
}

/// Also returns why some rank could not read the checkpoint.
pub(crate) fn sweep(
    engine: &Engine<'_>,
    cluster: &Cluster,
    search: &Search<'_>,
    observers: &[&dyn Observer],
    memo: &dyn Memo,
    journal: Option<&Journal<'_>>,
) -> (Searched, Option<Unusable>) {
    let (host, archive) = (Delegate { memo, journal, damage: OnceLock::new() }, journal.map(|it| it as &dyn Archive));
    let task = format!("{}{:?}", engine.task, archive.map(Archive::origin));
    let (store, tuning) = (engine.options.store.clone(), engine.options.store_tuning());
    let sweep = Sweep { task: task.as_bytes(), store, tuning, observers, host: &host, archive, finds_paths: false };
    let swept = cluster.sweep(search, &sweep);
    engine.monitor.update(|status| (status.threads, status.ranks) = (swept.threads, swept.shares.clone()));
    ((swept.ending, swept.store), host.damage.into_inner())
}

/// Adds to each of `counts` those of the other ranks, as far as the limits allow.
pub(crate) fn sum(engine: &Engine<'_>, counts: &mut [u64]) {
    let Some(cluster) = &engine.options.cluster else { return };
    let all = cluster.gather(&engine.search(), &encode(&counts)).unwrap_or_default();
    for (_, theirs) in all.iter().enumerate().filter(|(rank, _)| *rank != cluster.rank()) {
        counts.iter_mut().zip(decode::<Vec<u64>>(theirs)).for_each(|(own, theirs)| *own += theirs);
    }
}

fn encode(message: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(message).expect("it is plain data")
}

fn decode<T: DeserializeOwned>(message: &[u8]) -> T {
    serde_json::from_slice(message).expect("a rank runs the same version")
}

struct Delegate<'a> {
    memo: &'a dyn Memo,
    journal: Option<&'a Journal<'a>>,
    damage: OnceLock<Unusable>,
}

#[derive(Serialize, Deserialize)]
struct Report {
    notes: Notes,
    has_enough: bool,
    sealed: Option<Sealed>,
    damage: Option<Unusable>,
}

impl Host for Delegate<'_> {
    fn report(&self, saves: bool) -> Vec<u8> {
        encode(&Report {
            notes: self.memo.notes(),
            has_enough: self.memo.has_enough(),
            sealed: self.journal.filter(|_| saves).map(Journal::seal),
            damage: self.journal.and_then(Journal::damage).cloned(),
        })
    }

    fn confer(&self, reports: &[Vec<u8>], saves: bool) -> Decision {
        let (mut has_enough, mut sealed) = (false, Vec::new());
        for report in reports.iter().map(|report| decode::<Report>(report)) {
            self.memo.learn(&report.notes);
            has_enough |= report.has_enough;
            sealed.extend(report.sealed);
            report.damage.into_iter().for_each(|damage| drop(self.damage.set(damage)));
        }
        if let Some(journal) = self.journal.filter(|_| saves && self.damage.get().is_none()) {
            journal.commit(&sealed, self.memo.notes());
        }
        Decision { has_enough: has_enough || self.damage.get().is_some() || self.memo.has_enough(), picks: Vec::new() }
    }
}
