//! States offered to each store in a second, from empty and with its growth.

use criterion::{Criterion, Throughput};
use spelunk_runtime::memory::Budget;
use spelunk_runtime::store::{Fresh, Kind, Resources, Store, Tuning};
use spelunk_runtime::{Control, Crew, Stopwatch};

use crate::recording::{BATCH, Recording};

const MEMORY: usize = 256 << 20;

pub fn measure(criterion: &mut Criterion, recording: &Recording) {
    let (shape, stream) = (recording.program.shape(), &recording.stream);
    let mut group = criterion.benchmark_group(format!("storage/{}", recording.name));
    group.throughput(Throughput::Elements((stream.len() / shape.words()) as u64));
    for kind in [Kind::Exact, Kind::Compact, Kind::Hash, Kind::Bitstate] {
        let empty = || kind.create(shape, &Resources { budget: Budget::new(MEMORY), tuning: Tuning::default() });
        group.bench_function(kind.name(), |bencher| {
            bencher.iter(|| fill(&mut *empty().unwrap(), stream, shape.words()))
        });
    }
}

fn fill(store: &mut dyn Store, stream: &[u64], words: usize) {
    let mut batches = stream.chunks(4 * BATCH * words).peekable();
    let (mut fresh, mut clock) = (Fresh::default(), Stopwatch::default());
    loop {
        let mut access = store.access();
        while batches.next_if(|batch| access.insert(batch, &[], &mut fresh, &mut clock).is_ok()).is_some() {
            fresh.clear();
        }
        drop(access);
        if batches.peek().is_none() {
            return;
        }
        fresh.clear();
        store.grow(Crew::new(1, &Control::default())).unwrap();
    }
}
