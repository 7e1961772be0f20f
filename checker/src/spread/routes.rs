//! The search for paths, on several processes.
//!
//! Each worker has a copy of the picker, and puts forward the states that its copy picks. At the pause that follows,
//! the picker itself sees those of all ranks, in the same order on each, and has the last word.

use std::ops::ControlFlow;
use std::sync::Mutex;

use spelunk_cluster::{Cluster, Decision, Host, Sweep};
use spelunk_runtime::search::{Ending, Hop, Observer, Progress, Search, Visit, Watcher};
use spelunk_runtime::store::Kind;

use super::{decode, encode};
use crate::driver::Engine;

/// Chooses the states that paths are wanted to.
pub(crate) trait Picking: Clone + Send {
    /// As the goal of [`Search::routes`].
    fn pick(&mut self, visit: &Visit<'_>, positions: &mut Vec<usize>) -> ControlFlow<()>;

    /// The search has found so many states, of which this has seen only some.
    fn hear_of(&mut self, _states: u64) {}
}

/// Picks nothing, so that the search goes on to the first fault or overflow.
impl Picking for () {
    fn pick(&mut self, _: &Visit<'_>, _: &mut Vec<usize>) -> ControlFlow<()> {
        ControlFlow::Continue(())
    }
}

/// A state, the command that led to it, and the number of its steps.
type Candidate = (Vec<u64>, u32, u32);

/// As [`Search::routes`], breadth first.
pub(crate) fn routes(
    engine: &Engine<'_>,
    cluster: &Cluster,
    search: &Search<'_>,
    picker: &mut impl Picking,
) -> (Ending, Vec<Vec<Hop>>) {
    let (words, progress) = (engine.layout.words(), search.progress);
    let jury = Jury { picker: Mutex::new(picker), candidates: Mutex::default(), words, progress };
    let (task, tuning) = (format!("paths{}", engine.task), engine.options.store_tuning());
    let (task, observers) = (task.as_bytes(), &[&jury as &dyn Observer]);
    let sweep = Sweep { task, store: Kind::Auto, tuning, observers, host: &jury, archive: None, finds_paths: true };
    let swept = cluster.sweep(search, &sweep);
    (swept.ending, swept.paths)
}

struct Jury<'a, P> {
    picker: Mutex<&'a mut P>,
    candidates: Mutex<Vec<Candidate>>,
    words: usize,
    progress: &'a Progress,
}

impl<P: Picking> Observer for Jury<'_, P> {
    fn watcher(&self) -> Box<dyn Watcher + '_> {
        let picker = P::clone(&self.picker.lock().expect("no panic"));
        Box::new(Scout { picker, candidates: &self.candidates, words: self.words })
    }
}

struct Scout<'a, P> {
    picker: P,
    candidates: &'a Mutex<Vec<Candidate>>,
    words: usize,
}

impl<P: Picking> Watcher for Scout<'_, P> {
    fn expanded(&mut self, visit: &Visit<'_>) -> ControlFlow<()> {
        let mut positions = Vec::new();
        let _ = self.picker.pick(visit, &mut positions);
        if positions.is_empty() {
            return ControlFlow::Continue(());
        }
        let candidate =
            |it: usize| (visit.states[it * self.words..][..self.words].into(), visit.via[it], visit.degrees[it]);
        self.candidates.lock().expect("no panic").extend(positions.into_iter().map(candidate));
        ControlFlow::Break(())
    }
}

impl<P: Picking> Host for Jury<'_, P> {
    fn report(&self, _: bool) -> Vec<u8> {
        encode(&std::mem::take(&mut *self.candidates.lock().expect("no panic")))
    }

    fn confer(&self, reports: &[Vec<u8>], _: bool) -> Decision {
        let mut candidates = Vec::from_iter(reports.iter().flat_map(|report| decode::<Vec<Candidate>>(report)));
        candidates.sort_unstable();
        candidates.dedup();
        let states = Vec::from_iter(candidates.iter().flat_map(|it| it.0.iter().copied()));
        let (via, degrees): (Vec<u32>, Vec<u32>) = candidates.iter().map(|it| (it.1, it.2)).unzip();
        let (mut picker, mut positions) = (self.picker.lock().expect("no panic"), Vec::new());
        picker.hear_of(self.progress.snapshot().counts.states);
        let has_enough = picker.pick(&Visit::new(&states, &via, &degrees), &mut positions).is_break();
        Decision { has_enough, picks: positions.iter().flat_map(|&it| candidates[it].0.iter().copied()).collect() }
    }
}
