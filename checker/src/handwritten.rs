//! Counting the states of a model that is written in C. It has no IR, so all that is known of it is its successor function.

use std::ops::ControlFlow;
use std::path::Path;

use spelunk_compiler::native::{self, BuildError};
use spelunk_ir::semantics::{Fault, FaultKind};
use spelunk_runtime::library::Library;
use spelunk_runtime::search::{Ending, Order, Progress, Search};
use spelunk_runtime::store::{Kind, Resources};
use spelunk_runtime::{Cutoff, System};

use crate::driver::{fitting_threads, is_too_long};
use crate::{Error, Exploration, FaultReport, Monitor, Options, Stage, Stop, Trace};

/// A model that is written against `spelunk.h`.
#[derive(Clone, Copy, Debug)]
pub enum Handwritten<'a> {
    /// Its source, and the names and values of macros for the C compiler.
    Source(&'a Path, &'a [(&'a str, &'a str)]),
    /// A library that its author has built.
    Library(&'a Path),
}

/// As [`explore`](crate::explore). It runs the model's code, which is trusted as a program would be.
pub fn explore_handwritten(model: Handwritten<'_>, options: &Options, monitor: &Monitor) -> Result<Exploration, Error> {
    if options.is_large() {
        return Err(options.cannot("exploring a model that is written in C"));
    }
    monitor.update(|status| status.stage = Stage::Compiling);
    let library = match model {
        Handwritten::Library(path) => Library::load(path)?,
        Handwritten::Source(path, macros) => {
            match (native::build_c(path, macros, &|| options.control.peek().is_err()), options.control.peek()) {
                (Err(BuildError::Cancelled), Err(cutoff)) => {
                    return Ok(Exploration::cut_short(monitor, Stop::Cutoff(cutoff)));
                }
                (built, _) => Library::load(&built?.path())?,
            }
        }
    };
    let (pool, bits) = (options.pool(), library.shape().bits);
    let threads = fitting_threads(options, pool.spare());
    let resources = Resources { budget: pool.budget(threads, 0), tuning: options.store_tuning() };
    monitor.update(|it| (it.stage, it.native, it.threads, it.state_bits) = (Stage::Searching, true, threads, bits));
    let Ok(mut store) = options.store.create(library.shape(), &resources) else {
        return Ok(Exploration::cut_short(monitor, Stop::Cutoff(Cutoff::Memory)));
    };
    let mut search = Search::new(&library, &resources.budget, monitor.progress());
    (search.order, search.threads, search.control) = (options.order, threads, options.control.clone());
    search.max_states = options.max_states.unwrap_or(u64::MAX);
    let (ending, statistics) = (search.run(&mut store, &[]), store.statistics());
    drop(store);
    let stopped = match ending {
        Ending::Cutoff(cutoff) => Some(Stop::Cutoff(cutoff)),
        Ending::Fault(_) | Ending::Outgrown(_) => {
            monitor.update(|status| status.stage = Stage::Tracing);
            let fault = Fault::new(FaultKind::Failed("the model reports a fault".into()), "the successor function", 0);
            Some(Stop::Fault(FaultReport { fault, trace: way_to_fault(&library, &resources, options) }))
        }
        _ => statistics.expected_missed.map(|_| Stop::Lossy),
    };
    Ok(Exploration::ended(monitor, options, stopped, None, Some(statistics)))
}

fn way_to_fault(system: &dyn System, resources: &Resources, options: &Options) -> Option<Trace> {
    let (mut store, progress) = (Kind::Auto.create(system.shape(), resources).ok()?, Progress::default());
    let mut search = Search::new(system, &resources.budget, &progress);
    (search.order, search.control) = (Order::BreadthFirst, options.control.clone());
    let hops = search.routes(&mut store, |_, _| ControlFlow::Continue(())).1.pop()?;
    (!is_too_long(&hops, &resources.budget)).then(|| Trace::of_words(&system.shape().initial, &hops))
}
