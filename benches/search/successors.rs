//! States expanded in a second, by the interpreter and by compiled code.

use criterion::{Criterion, Throughput};
use spelunk_compiler::Interpreter;
use spelunk_compiler::native::{self, Source};
use spelunk_runtime::library::{Library, Manifest};
use spelunk_runtime::memory::Budget;
use spelunk_runtime::{Expander, System};

use crate::recording::{Recording, expand};

pub fn measure(criterion: &mut Criterion, recording: &Recording) {
    let Recording { name, model, program, states, .. } = recording;
    let source = Source::new(program, model);
    let built = native::build(&source, &Manifest::for_host(String::new()), &|| false).unwrap();
    let (interpreter, library) = (Interpreter::new(program.clone()), Library::load(&built.path()).unwrap());
    let (mut group, words) = (criterion.benchmark_group(format!("successors/{name}")), program.shape().words());
    group.throughput(Throughput::Elements((states.len() / words) as u64));
    for (backend, system) in [("interpret", &interpreter as &dyn System), ("native", &library)] {
        let mut expander = Expander::new(system, &Budget::new(usize::MAX));
        let mut expand_all = || {
            let mut next = 0;
            while next < states.len() {
                next += expand(&mut expander, &states[next..], words);
            }
        };
        group.bench_function(backend, |bencher| bencher.iter(&mut expand_all));
    }
}
