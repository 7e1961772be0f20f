//! Counting the states of a model that is written in C. It has no IR, so all that is known of it is its successor function.

use std::path::Path;

use spelunk_compiler::native::{self, BuildError};
use spelunk_ir::semantics::{Fault, FaultKind};
use spelunk_runtime::library::Library;
use spelunk_runtime::search::{Ending, Order, Progress, Search};
use spelunk_runtime::store::{Kind, Resources};
use spelunk_runtime::{Control, Cutoff, System};
use spelunk_trace::Trace;

use crate::engine::{fitting_threads, is_too_long};
use crate::{Context, Error, Exploration, Finding, Stage, Stop};

/// A model that is written against `spelunk.h`.
#[derive(Clone, Copy, Debug)]
pub enum Handwritten<'a> {
    /// Its source, and the names and values of macros for the C compiler.
    Source(&'a Path, &'a [(&'a str, &'a str)]),
    /// A library that its author has built.
    Library(&'a Path),
}

/// As [`explore`](crate::explore). It runs the model's code, which is trusted as a program would be.
pub fn explore_handwritten(model: Handwritten<'_>, context: &Context) -> Result<Exploration, Error> {
    context.require_freedom("exploring a model that is written in C")?;
    let Context { settings, control, monitor, pool, .. } = context;
    monitor.enter(Stage::Compiling);
    let library = match model {
        Handwritten::Library(path) => Library::load(path)?,
        Handwritten::Source(path, macros) => {
            match (native::build_c(path, macros, &|| control.peek().is_err()), control.peek()) {
                (Err(BuildError::Cancelled), Err(cutoff)) => {
                    return Ok(Exploration::cut_short(monitor, Stop::Cutoff(cutoff)));
                }
                (built, _) => Library::load(&built?.path())?,
            }
        }
    };
    let (threads, bits) = (fitting_threads(context, pool.spare()), library.shape().bits);
    let resources = Resources { budget: pool.budget(threads, 0), tuning: settings.store_tuning() };
    monitor.update(|status| {
        (status.stage, status.native, status.threads, status.state_bits) = (Stage::Searching, true, threads, bits)
    });
    let Ok(mut store) = settings.store.create(library.shape(), &resources) else {
        return Ok(Exploration::cut_short(monitor, Stop::Cutoff(Cutoff::Memory)));
    };
    let mut search = Search::new(&library, &resources.budget, monitor.progress());
    (search.order, search.threads, search.control) = (settings.order, threads, control.clone());
    search.max_states = settings.max_states.unwrap_or(u64::MAX);
    let (ending, statistics) = (search.run(&mut store, &[]), store.statistics());
    drop(store);
    let finding = match ending {
        Ending::Cutoff(cutoff) => Finding::Stopped(Stop::Cutoff(cutoff)),
        Ending::Fault(_) | Ending::Outgrown(_) => {
            monitor.enter(Stage::Tracing);
            let fault = Fault::new(FaultKind::Failed("the model reports a fault".into()), "the successor function", 0);
            Finding::Stopped(Stop::at(fault, way_to_fault(&library, &resources, threads, control)))
        }
        _ => Finding::Done(()),
    };
    Ok(Exploration::ended(context, finding, None, Some(statistics)))
}

fn way_to_fault(system: &dyn System, resources: &Resources, threads: usize, control: &Control) -> Option<Trace> {
    let (mut store, progress) = (Kind::Auto.create(system.shape(), resources).ok()?, Progress::default());
    let mut search = Search::new(system, &resources.budget, &progress);
    (search.order, search.threads, search.control) = (Order::BreadthFirst, threads, control.clone());
    let hops = search.routes(&mut store, &mut ()).1.pop()?;
    let steps = hops.iter().map(|hop| (hop.command, &hop.target[..]));
    (!is_too_long(&hops, &resources.budget)).then(|| Trace::of_words(&system.shape().initial, steps))
}
