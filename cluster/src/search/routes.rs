//! The search for paths, on several processes.
//!
//! Each worker has a copy of the picker, and puts forward the states that its copy picks. At the pause that follows,
//! the picker itself sees those of all ranks, in the same order on each, and has the last word.

use std::ops::ControlFlow;
use std::sync::Mutex;

use spelunk_runtime::executor::{Decision, Host, Picker, Sweep, Task};
use spelunk_runtime::search::{Ending, Hop, Observer, Progress, Search, Visit, Watcher};
use spelunk_runtime::store::Kind;

use crate::Cluster;

impl Cluster {
    /// As [`Search::routes`], breadth first.
    pub(super) fn find_routes(
        &self,
        search: &Search<'_>,
        task: &Task<'_>,
        picker: &mut dyn Picker<'_>,
    ) -> (Ending, Vec<Vec<Hop>>) {
        let (words, progress) = (search.system.shape().words(), search.progress);
        let jury = Jury { picker: Mutex::new(picker), candidates: Mutex::default(), words, progress };
        let sweep = Sweep { task: *task, store: &Kind::Auto, observers: &[&jury], host: &jury, archive: None };
        let (swept, paths) = self.visit(search, &sweep, true);
        (swept.ending, paths)
    }
}

struct Jury<'a, 'p> {
    picker: Mutex<&'a mut dyn Picker<'p>>,
    /// For each, the words of its state, the command that led to it, and the number of its steps.
    candidates: Mutex<Vec<u64>>,
    words: usize,
    progress: &'a Progress,
}

impl Observer for Jury<'_, '_> {
    fn watcher(&self) -> Box<dyn Watcher + '_> {
        let picker = self.picker.lock().expect("no panic").fork();
        Box::new(Nominator { picker, candidates: &self.candidates, words: self.words })
    }
}

struct Nominator<'a, 'p> {
    picker: Box<dyn Picker<'p> + 'p>,
    candidates: &'a Mutex<Vec<u64>>,
    words: usize,
}

impl Watcher for Nominator<'_, '_> {
    fn expanded(&mut self, visit: &Visit<'_>) -> ControlFlow<()> {
        let mut positions = Vec::new();
        let _ = self.picker.pick(visit, &mut positions);
        if positions.is_empty() {
            return ControlFlow::Continue(());
        }
        let mut candidates = self.candidates.lock().expect("no panic");
        for position in positions {
            candidates.extend(&visit.states[position * self.words..][..self.words]);
            candidates.extend([visit.via[position], visit.degrees[position]].map(u64::from));
        }
        ControlFlow::Break(())
    }
}

impl Host for Jury<'_, '_> {
    fn report(&self, _: bool) -> Vec<u8> {
        bytemuck::cast_slice(&std::mem::take(&mut *self.candidates.lock().expect("no panic"))).to_vec()
    }

    fn confer(&self, reports: &[Vec<u8>], _: bool) -> Decision {
        let all = Vec::from_iter(
            reports.iter().flat_map(|report| report.as_chunks().0).map(|&word| u64::from_ne_bytes(word)),
        );
        let mut candidates = Vec::from_iter(all.chunks(self.words + 2).map(|candidate| candidate.split_at(self.words)));
        candidates.sort_unstable();
        candidates.dedup();
        let states = Vec::from_iter(candidates.iter().flat_map(|&(state, _)| state).copied());
        let (via, degrees): (Vec<u32>, Vec<u32>) =
            candidates.iter().map(|(_, rest)| (rest[0] as u32, rest[1] as u32)).unzip();
        let (mut picker, mut positions) = (self.picker.lock().expect("no panic"), Vec::new());
        picker.hear_of(self.progress.snapshot().counts.states);
        let has_enough = picker.pick(&Visit::new(&states, &via, &degrees), &mut positions).is_break();
        Decision { has_enough, picks: positions.iter().flat_map(|&position| candidates[position].0).copied().collect() }
    }
}
