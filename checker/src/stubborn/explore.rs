//! Counting a reduced state space that has all the deadlocks of the whole.

use std::sync::Arc;

use spelunk_ir::Model;
use spelunk_runtime::search::Ending;
use spelunk_runtime::stubborn::Plan;

use super::analysis::Analysis;
use super::reduction::Reduction;
use crate::finding::Finding;
use crate::{Error, Exploration, Monitor, Options, Stop, Technique, explore};

/// Like [`explore`], but takes only the steps of a stubborn set in each state. It finds every deadlock, and a fault if
/// there is one. Where stubborn sets do not apply it takes all steps, and the monitor gets a note.
pub fn explore_reduced(model: &Arc<Model>, options: &Options, monitor: &Monitor) -> Result<Exploration, Error> {
    if options.is_large() {
        return Err(options.cannot("a reduced search"));
    }
    let applies = options.techniques.contains(&Technique::Stubborn) && model.property.is_none();
    let Some(reduction) = applies.then(|| Reduction::new(Analysis::new(model)?, options)).flatten() else {
        monitor.note(
            "nothing is reduced: stubborn sets are off, or the model has a property, is folded or is too large".into(),
        );
        return explore(model, options, monitor);
    };
    let (strategy, mut statistics) = (reduction.strategy(Plan { needs_key: true, ..Plan::default() }), None);
    let finding = reduction.run(model, options, monitor, |bench| {
        if let Some(proof) = &bench.unbounded {
            return Ok(Some(Stop::Unbounded(proof.clone())));
        }
        let mut store = bench.engine.store(&options.store)?;
        let ending = bench.search(&bench.reduced(&strategy)).run(&mut store, &[]);
        let missed = statistics.insert(store.statistics()).expected_missed;
        if ending == Ending::Exhausted { Ok(missed.map(|_| Stop::Lossy)) } else { Err(ending) }
    })?;
    let stopped = match finding {
        Finding::Done(stopped) => stopped,
        Finding::Stopped(stop) => Some(stop),
    };
    Ok(Exploration::ended(monitor, options, stopped, None, statistics))
}
