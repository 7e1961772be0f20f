//! The start of a breadth-first search of an example model, as input for the benchmarks.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use spelunk_compiler::{Guesses, Interpreter, Layout, Program, Tuning};
use spelunk_ir::Model;
use spelunk_load::LoadOptions;
use spelunk_runtime::batch::{Batch, NO_COMMAND, Status};
use spelunk_runtime::memory::Budget;
use spelunk_runtime::{Expander, System};

/// States in a batch.
pub const BATCH: usize = 256;
/// Enough for a store to outgrow the processor's nearer caches.
const MOST_STATES: usize = 1 << 20;

pub struct Recording {
    pub name: &'static str,
    pub model: Arc<Model>,
    pub program: Arc<Program>,
    /// Distinct states, in the order in which they were found.
    pub states: Vec<u64>,
    /// The target of every edge, repeats included.
    pub stream: Vec<u64>,
}

impl Recording {
    pub fn new(name: &'static str) -> Self {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../models").join(name);
        let model = spelunk_load::load(&path, &LoadOptions::default()).unwrap().model;
        let layout = Layout::new(&model, &[], &Guesses::new(&model), Tuning::default());
        let program = Arc::new(Program::new(&model, &layout, &[], Tuning::default()).unwrap());
        let (states, stream) = search(&Interpreter::new(program.clone()));
        Self { name, model, program, states, stream }
    }
}

fn search(system: &dyn System) -> (Vec<u64>, Vec<u64>) {
    let (words, mut expander) = (system.shape().words(), Expander::new(system, &Budget::new(usize::MAX)));
    let (mut states, mut stream, mut next) = (system.shape().initial.clone(), Vec::new(), 0);
    let mut seen = HashSet::from([states.clone()]);
    while next < states.len() && seen.len() < MOST_STATES {
        next += expand(&mut expander, &states[next..], words);
        stream.extend(expander.targets());
        states.extend(expander.targets().chunks(words).filter(|target| seen.insert(target.to_vec())).flatten());
    }
    (states, stream)
}

/// Expands a batch from the front of `states`, skipping nothing. Returns how many words of them are done.
pub fn expand(expander: &mut Expander<'_>, states: &[u64], words: usize) -> usize {
    let count = BATCH.min(states.len() / words);
    let batch = Batch { states: &states[..count * words], skip_rows: &[NO_COMMAND; BATCH][..count], skip_sets: &[] };
    let expansion = expander.expand(batch).unwrap();
    assert!(matches!(expansion.status, Status::Done | Status::Full));
    expansion.states as usize * words
}
