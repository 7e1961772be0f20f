//! Examining all instances within one limit on time.
//!
//! Each model's first instance comes before any model's second, so that a limit leaves no model blank. Those that are too
//! large to measure are then counted and checked, in half of the time that is left. Searches are timed last and one at a
//! time, so that they do not disturb each other.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Instant;

use spelunk::{Backend, Cutoff, Run, laboratory};
use spelunk_lab::portal::{Gap, Instance, Model};
use spelunk_platform::machine;
use spelunk_platform::machine::deep_thread;

use super::sources::Source;
use super::{findings, timing};
use crate::cli::watchdog::watch;

struct Survey {
    /// The instances of each model.
    sources: Vec<Vec<Source>>,
    run: Run,
    /// What has been found so far, in the same order.
    models: Mutex<Vec<Model>>,
}

/// What is known of `sources` in the end, and the limit that cut the work short, if one did.
pub fn run(sources: Vec<Vec<Source>>, run: &Run) -> (Vec<Model>, Option<Cutoff>) {
    let models = Mutex::new(sources.iter().map(|sources| blank(sources)).collect());
    let survey = Arc::new(Survey { sources, run: run.clone(), models });
    let worker = survey.clone();
    let work = move |run: &Run| Ok(laboratory::supervise(run, || worker.work())?);
    let outcome = watch(run, work).expect("only a limit ends a survey").flatten();
    // Whatever was left behind stops as soon as it can.
    run.cancel();
    (std::mem::take(&mut survey.models()), outcome.err())
}

fn blank(sources: &[Source]) -> Model {
    let instance = |Source { instance, id, .. }: &Source| Instance {
        name: instance.name.clone(),
        parameters: instance.parameters.clone(),
        id: *id,
        ..Instance::default()
    };
    Model {
        name: sources[0].instance.model.clone(),
        instances: sources.iter().map(instance).collect(),
        ..Model::default()
    }
}

impl Survey {
    fn work(&self) -> Result<(), Cutoff> {
        let started = Instant::now();
        self.for_each(&self.run, Self::examine)?;
        let mut options = self.run.options().clone();
        if let Some(limit) = options.get_time_limit() {
            options = options.time_limit(limit.saturating_sub(started.elapsed()) / 2);
        }
        // Its own limit ends only this part.
        let _ = self.for_each(&self.run.part(&options), Self::count);
        self.run.cutoff().map_or(Ok(()), Err)?;
        self.time_all()
    }

    /// Does `job` for each instance, on all threads. It gets the model, the instance, and its part of `run`.
    fn for_each(&self, run: &Run, job: fn(&Self, usize, usize, &Run)) -> Result<(), Cutoff> {
        let places =
            self.sources.iter().enumerate().flat_map(|(model, all)| (0..all.len()).map(move |nth| (nth, model)));
        let mut places = Vec::from_iter(places);
        places.sort_unstable();
        let queue = Mutex::new(places.into_iter());
        let next = || queue.lock().expect("taking a place does not panic").next();
        let work = || {
            std::iter::from_fn(next).try_for_each(|(nth, model)| {
                run.cutoff().map_or(Ok(()), Err).map(|()| job(self, model, nth, &self.share(run)))
            })
        };
        thread::scope(|scope| {
            for _ in 1..run.options().get_threads() {
                // Those that do start get through the queue all the same.
                let _ = deep_thread().spawn_scoped(scope, work);
            }
            work()
        })
    }

    /// What one thread may use of `run`. A search this short is over before rustc is.
    fn share(&self, run: &Run) -> Run {
        let options = self.run.options();
        let resident = (machine::resident_bytes() as usize).min(options.get_memory());
        let memory = resident + (options.get_memory() - resident) / options.get_threads();
        run.part(&options.clone().memory(memory).threads(1).backend(Backend::Interpret))
    }

    fn examine(&self, model: usize, nth: usize, run: &Run) {
        let source = &self.sources[model][nth];
        let loaded = source.load();
        if nth == 0 {
            let overview =
                laboratory::overview(&source.instance.path, source.described_in.as_deref(), loaded.as_ref().ok());
            self.update(model, |found| found.overview = overview);
        }
        let findings = findings::of(source, &loaded, run);
        self.update(model, |found| found.instances[nth].findings = findings);
    }

    fn count(&self, model: usize, nth: usize, run: &Run) {
        let large = self
            .models()
            .get(model)
            .map(|found| &found.instances[nth].findings)
            .and_then(|findings| matches!(findings.stats, Err(Gap::Large(_))).then(|| findings.clone()));
        let source = &self.sources[model][nth];
        if let Some(mut findings) = large
            && let Ok(loaded) = source.load()
        {
            findings::extend(&mut findings, source, &loaded, run);
            self.update(model, |found| found.instances[nth].findings = findings);
        }
    }

    fn time_all(&self) -> Result<(), Cutoff> {
        let chosen = Vec::from_iter(self.models().iter().map(timing::choose));
        for (model, nth) in chosen.into_iter().enumerate().filter_map(|(model, nth)| Some((model, nth?))) {
            let split = timing::split(&self.sources[model][nth], &self.run);
            self.update(model, |found| found.split = split);
            self.run.cutoff().map_or(Ok(()), Err)?;
        }
        Ok(())
    }

    /// News that comes after the end is dropped.
    fn update(&self, model: usize, change: impl FnOnce(&mut Model)) {
        self.models().get_mut(model).map(change);
    }

    fn models(&self) -> MutexGuard<'_, Vec<Model>> {
        self.models.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
