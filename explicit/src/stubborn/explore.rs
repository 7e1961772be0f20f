//! Counting a reduced state space that has all the deadlocks of the whole.

use std::sync::Arc;

use spelunk_ir::Model;
use spelunk_runtime::search::Ending;
use spelunk_runtime::stubborn::Plan;

use super::analysis::Analysis;
use super::reduction::Reduction;
use crate::{Context, Error, Exploration, Finding, Stop, explore};

/// Like [`explore`], but takes only the steps of a stubborn set in each state. It finds every deadlock, and a fault if
/// there is one. Where stubborn sets do not apply it takes all steps, and the monitor gets a note.
pub fn explore_reduced(model: &Arc<Model>, context: &Context) -> Result<Exploration, Error> {
    context.require_freedom("a reduced search")?;
    let prepare = || Reduction::new(Analysis::new(model)?, &context.settings);
    let Some(reduction) = model.property.is_none().then(prepare).flatten() else {
        context.monitor.note("nothing is reduced: the model has a property, is folded or is too large".into());
        return explore(model, context);
    };
    let (strategy, mut statistics) = (reduction.strategy(Plan { needs_key: true, ..Plan::default() }), None);
    let finding = reduction.run(model, context, |bench| {
        if bench.unbounded.is_some() {
            return Ok(bench.unbounded.clone());
        }
        let mut store = bench.engine.store(&context.settings.store)?;
        let ending = bench.search(&bench.reduced(&strategy)).run(&mut store, &[]);
        statistics = Some(store.statistics());
        if ending == Ending::Exhausted { Ok(None) } else { Err(ending) }
    })?;
    let finding = match finding {
        Finding::Done(None) => Finding::Done(()),
        Finding::Done(Some(proof)) => Finding::Stopped(Stop::Unbounded(proof)),
        Finding::Stopped(stop) => Finding::Stopped(stop),
    };
    Ok(Exploration::ended(context, finding, None, statistics))
}
