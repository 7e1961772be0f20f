//! Where the time of a search goes, on one instance of a model.

use spelunk_checker::{Backend, Monitor, Options, ProfileOptions, Stop};
use spelunk_lab::portal::{Gap, Model, Split};
use spelunk_runtime::Cutoff;

use super::sources::Source;
use crate::cli::profile;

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
pub fn split(source: &Source, options: &Options) -> Option<Split> {
    let (model, mut options) = (source.load().ok()?.model, options.clone());
    (options.threads, options.max_states) = (1, Some(STATES_TO_TIME));
    let is_native_wanted = options.backend != Backend::Interpret;
    let mut run = |backend| {
        options.backend = backend;
        spelunk_checker::profile(&model, &options, ProfileOptions::default(), &Monitor::default()).ok()
    };
    let native = if is_native_wanted { run(Backend::Native) } else { None };
    let exploration = native.or_else(|| run(Backend::Interpret))?.exploration;
    matches!(exploration.stopped, None | Some(Stop::Cutoff(Cutoff::States))).then(|| Split {
        instance: source.instance.name.clone(),
        states: exploration.counts.states,
        seconds: exploration.status.seconds.search.as_secs_f64(),
        native: exploration.status.native,
        shares: profile::shares(&exploration.status.search.times),
    })
}
