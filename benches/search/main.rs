//! The two halves of a search, each on its own: `cargo bench -p spelunk-benches -- successors` or `storage`.

mod recording;
mod storage;
mod successors;

use criterion::Criterion;

use crate::recording::Recording;

fn main() {
    let mut criterion = Criterion::default().sample_size(20).configure_from_args();
    for example in ["philosophers.dve", "hanoi.dve", "conveyor.pnml"] {
        let recording = Recording::new(example);
        successors::measure(&mut criterion, &recording);
        storage::measure(&mut criterion, &recording);
    }
    criterion.final_summary();
}
