//! What an editor waits for after a keystroke: `cargo bench -p spelunk-benches --bench diagnostics`.
//!
//! The text is the file that `SPELUNK_BENCH_MODEL` names, or else 1.9 MB of guards as templates unroll them.

use std::time::Duration;

use criterion::{Criterion, Throughput};
use spelunk::Instance;

fn unrolled() -> String {
    let case = |n: usize| format!("((mode=={}) && (valve[{}]==0) && (level!={}))", n % 14, n % 12, n % 9);
    let transition = |n| format!("s -> s {{ guard {}; }}", Vec::from_iter((n..n + 200).map(case)).join("\n\t|| "));
    let transitions = Vec::from_iter((0..190).map(transition)).join(",\n");
    format!(
        "byte mode = 0, level = 0, valve[12] = 0; process P {{ state s; init s; trans {transitions}; }} system async;"
    )
}

fn main() {
    let text =
        std::env::var_os("SPELUNK_BENCH_MODEL").map_or_else(unrolled, |path| std::fs::read_to_string(path).unwrap());
    let mut criterion = Criterion::default().measurement_time(Duration::from_secs(10)).configure_from_args();
    let mut group = criterion.benchmark_group("diagnostics");
    group.throughput(Throughput::Bytes(text.len() as u64));
    group.bench_function("lint", |bencher| {
        bencher.iter(|| Instance::new("model.dve", &text, &[]).unwrap().lint(&Default::default()));
    });
    group.finish();
    criterion.final_summary();
}
