//! A cluster as the place where searches run.

use spelunk_runtime::cycle::{CycleSearch, Emptiness};
use spelunk_runtime::executor::{Acceptance, Executor, Fingerprint, Picker, Sweep, Swept, Task};
use spelunk_runtime::search::{Ending, Hop, Search};
use spelunk_runtime::{Control, Cutoff};

use crate::Cluster;

impl Executor for Cluster {
    fn rank(&self) -> usize {
        self.rank()
    }

    fn ranks(&self) -> usize {
        self.ranks()
    }

    fn restriction(&self) -> Option<&'static str> {
        Some("on several processes")
    }

    fn join(&self, subject: Fingerprint<'_>, control: &Control) -> Result<(), String> {
        self.join(subject().as_bytes(), control).map_err(|refusal| refusal.to_string())
    }

    fn sweep(&self, search: &Search<'_>, sweep: &Sweep<'_>) -> Swept {
        self.visit(search, sweep, false).0
    }

    fn routes(&self, search: &Search<'_>, task: &Task<'_>, picker: &mut dyn Picker<'_>) -> (Ending, Vec<Vec<Hop>>) {
        self.find_routes(search, task, picker)
    }

    fn find_cycle(
        &self,
        _: &CycleSearch<'_>,
        search: &Search<'_>,
        task: &Task<'_>,
        accepts: Acceptance<'_>,
    ) -> Emptiness {
        self.find_lasso(search, task, accepts)
    }

    fn sum(&self, search: &Search<'_>, counts: &mut [u64]) -> Result<(), Cutoff> {
        let all = self.gather(search, bytemuck::cast_slice(counts))?;
        for (_, theirs) in all.iter().enumerate().filter(|(rank, _)| *rank != self.rank()) {
            counts.iter_mut().zip(theirs.as_chunks().0).for_each(|(own, &theirs)| *own += u64::from_ne_bytes(theirs));
        }
        Ok(())
    }
}
