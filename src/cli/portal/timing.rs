//! Where the time of a search goes, on one instance of a model.

use spelunk::{Backend, Cutoff, ProfileOptions, Run, Stop};
use spelunk_lab::portal::{Gap, Model, Split};

use super::sources::Source;

/// In a search of fewer states, starting it outweighs the work.
const FEWEST_TO_TIME: u64 = 10_000;
/// A timed search ends after so many states, which is enough to outgrow the processor's caches.
const STATES_TO_TIME: u64 = 2_000_000;

/// The first instance that was too large to measure, or else the largest.
pub fn choose(model: &Model) -> Option<usize> {
    let states = |nth: usize| match &model.instances[nth].findings.stats {
        Ok(stats) => stats.states,
        Err(Gap::Large(_)) => u64::MAX,
        Err(_) => 0,
    };
    (0..model.instances.len()).rev().max_by_key(|&nth| states(nth)).filter(|&nth| states(nth) >= FEWEST_TO_TIME)
}

/// Times a search on one thread, unless it cannot be run or meets another limit than its own.
pub fn split(source: &Source, run: &Run) -> Option<Split> {
    let model = source.load().ok()?.stripped();
    let on = |backend| {
        let options = run.options().clone().threads(1).max_states(STATES_TO_TIME).backend(backend);
        run.part(&options).profile(&model, ProfileOptions::default()).ok()
    };
    let native = if run.options().get_backend() == Backend::Interpret { None } else { on(Backend::Native) };
    let exploration = native.or_else(|| on(Backend::Interpret))?.exploration;
    matches!(exploration.stopped, None | Some(Stop::Cutoff(Cutoff::States))).then(|| Split {
        instance: source.instance.name.clone(),
        states: exploration.counts.states,
        seconds: exploration.search_time.as_secs_f64(),
        native: exploration.backend == Backend::Native,
        shares: spelunk::laboratory::split::shares(&exploration.phases.unwrap_or_default()),
    })
}
