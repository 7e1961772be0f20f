//! Studying all instances within one limit on time.
//!
//! Each model's first instance comes before any model's second, so that a limit leaves no model blank. Searches are timed
//! last and one at a time, so that they do not disturb each other.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;

use spelunk_checker::{Backend, Monitor, Options, STACK_BYTES};
use spelunk_lab::portal::{Exhibit, Gap, Specimen};
use spelunk_platform::machine;
use spelunk_runtime::Cutoff;

use super::sources::Source;
use super::{portrait, study};
use crate::cli::supervisor::supervise;

/// In a search of fewer states, starting it outweighs the work.
const FEWEST_TO_TIME: u64 = 10_000;

struct Survey {
    models: Vec<Vec<Source>>,
    options: Options,
    /// What has been found so far, in the same order.
    exhibits: Mutex<Vec<Exhibit>>,
}

/// What is known of `models` in the end, and the limit that cut the work short, if one did.
pub fn run(models: Vec<Vec<Source>>, options: &Options) -> (Vec<Exhibit>, Option<Cutoff>) {
    let exhibits = Mutex::new(models.iter().map(|sources| blank(sources)).collect());
    let survey = Arc::new(Survey { models, options: options.clone(), exhibits });
    let worker = survey.clone();
    let work = move || worker.study_all().and_then(|()| worker.time_all());
    let outcome = supervise(options, &Monitor::default(), |_| {}, work).flatten();
    // Whatever was left behind stops as soon as it can.
    options.control.interrupt();
    (std::mem::take(&mut survey.exhibits()), outcome.err())
}

fn blank(sources: &[Source]) -> Exhibit {
    let specimen = |Source { instance, id, .. }: &Source| Specimen {
        name: instance.name.clone(),
        parameters: instance.parameters.clone(),
        instance: *id,
        ..Specimen::default()
    };
    Exhibit {
        name: sources[0].instance.model.clone(),
        specimens: sources.iter().map(specimen).collect(),
        ..Exhibit::default()
    }
}

impl Survey {
    fn study_all(&self) -> Result<(), Cutoff> {
        let places =
            self.models.iter().enumerate().flat_map(|(model, all)| (0..all.len()).map(move |nth| (nth, model)));
        let mut places = Vec::from_iter(places);
        places.sort_unstable();
        let queue = Mutex::new(places.into_iter());
        let next = || queue.lock().expect("taking a place does not panic").next();
        let work = || std::iter::from_fn(next).try_for_each(|(nth, model)| self.study(model, nth));
        thread::scope(|scope| {
            for _ in 1..self.options.threads {
                // Those that do start get through the queue all the same.
                let _ = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
            }
            work()
        })
    }

    fn study(&self, model: usize, nth: usize) -> Result<(), Cutoff> {
        self.options.control.check()?;
        let (source, mut options) = (&self.models[model][nth], self.options.clone());
        let resident = (machine::resident_bytes() as usize).min(options.memory);
        options.memory = resident + (options.memory - resident) / options.threads;
        // A search this small is over before rustc is.
        (options.threads, options.backend) = (1, Backend::Interpret);
        let loaded = source.load();
        if nth == 0 {
            let portrait = portrait::of(source, loaded.as_ref().ok());
            self.update(model, |exhibit| exhibit.portrait = portrait);
        }
        let study = study::of(source, &loaded, &options);
        self.update(model, |exhibit| exhibit.specimens[nth].study = study);
        Ok(())
    }

    fn time_all(&self) -> Result<(), Cutoff> {
        let chosen = Vec::from_iter(self.exhibits().iter().map(worth_timing));
        for (model, nth) in chosen.into_iter().enumerate().filter_map(|(model, nth)| Some((model, nth?))) {
            let split = study::split(&self.models[model][nth], &self.options);
            self.update(model, |exhibit| exhibit.split = split);
            self.options.control.check()?;
        }
        Ok(())
    }

    /// News that comes after the end is dropped.
    fn update(&self, model: usize, change: impl FnOnce(&mut Exhibit)) {
        self.exhibits().get_mut(model).map(change);
    }

    fn exhibits(&self) -> MutexGuard<'_, Vec<Exhibit>> {
        self.exhibits.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The first instance that was too large to measure, or else the largest.
fn worth_timing(exhibit: &Exhibit) -> Option<usize> {
    let states = |nth: usize| match &exhibit.specimens[nth].study.stats {
        Ok(stats) => stats.states,
        Err(Gap::Large(_)) => u64::MAX,
        Err(_) => 0,
    };
    (0..exhibit.specimens.len()).rev().max_by_key(|&nth| states(nth)).filter(|&nth| states(nth) >= FEWEST_TO_TIME)
}
