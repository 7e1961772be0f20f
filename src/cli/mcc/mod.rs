//! `spelunk mcc`: one examination in the protocol of the Model Checking Contest.
//!
//! An examination becomes claims, `check` decides them, and each outcome becomes a line.

mod benchkit;
mod sheet;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use clap::Args;
use spelunk::{Examination, Model, Report, Run};

use self::sheet::{Manner, Sheet};
use super::flags::{self, ModelFlags, SearchFlags, TechniqueFlags};
use super::watchdog::{Setback, watch};
use super::{Exit, Failed, messages};

#[derive(Args)]
#[command(after_help = AFTER_HELP)]
#[command(mut_arg("path", |path| path.required(false).default_value(".").value_name("INSTANCE").help(INSTANCE)))]
pub struct Arguments {
    #[command(flatten)]
    instance: ModelFlags,
    /// What to answer [default: $BK_EXAMINATION]
    #[arg(long, value_name = "NAME", ignore_case = true, value_parser = flags::examinations())]
    examination: Option<Examination>,
    #[command(flatten)]
    search: SearchFlags,
    #[command(flatten)]
    techniques: TechniqueFlags,
}

const INSTANCE: &str = "A contest instance (folder or .tgz), or any model with its formulas in the same folder";

const AFTER_HELP: &str = "\
BK_TIME_CONFINEMENT (seconds) and BK_MEMORY_CONFINEMENT (megabytes) are kept to, if they are set.";

/// One examination of one instance.
#[derive(Clone)]
struct Sitting {
    instance: ModelFlags,
    examination: Option<Examination>,
    sheet: Arc<Mutex<Sheet>>,
}

pub fn run(arguments: Arguments) -> Result<Exit, Failed> {
    let Arguments { instance, examination, search, techniques } = arguments;
    let run = benchkit::confine(instance.apply(techniques.apply(search.options())))?.start();
    let examination = examination.map_or_else(benchkit::examination, |examination| Ok(Some(examination)))?;
    let sitting = Sitting { instance, examination, sheet: Arc::default() };
    let worker = sitting.clone();
    let ending = watch(&run, move |run| worker.sit(run));
    let report = match ending {
        Ok(Err(cutoff)) => Report::cut_short(&run, cutoff).map(Arc::new),
        _ => run.report(),
    };
    if let (Ok(Err(cutoff)), None) = (ending, &report) {
        messages::note(cutoff);
    }
    let closed = sitting.sheet().close(report.as_deref());
    ending.and(closed).map(|()| Exit::Finished)
}

impl Sitting {
    fn sit(&self, run: &Run) -> Result<(), Setback> {
        let Some(examination) = self.examination else { return self.decline() };
        let model = self.instance.load_whole(run)?;
        self.sheet().manner = Manner { is_parallel: run.options().get_threads() > 1, is_unfolded: model.is_unfolded() };
        let model = model.stripped();
        if examination.is_about_nets() && !model.is_net() {
            messages::note(format!("{} is about nets, and this model is none", examination.name()));
            return self.decline();
        }
        self.decide(run, &model, examination)
    }

    fn decide(&self, run: &Run, model: &Model, examination: Examination) -> Result<(), Setback> {
        let claims = run.prepare_examination(model, &self.instance.path, examination)?;
        claims.warnings().iter().for_each(messages::show);
        claims.unread().iter().for_each(|id| self.sheet().give_up(id));
        run.check(&claims, |report| self.sheet().update(report))?;
        Ok(())
    }

    fn decline(&self) -> Result<(), Setback> {
        self.sheet().decline();
        Ok(())
    }

    fn sheet(&self) -> MutexGuard<'_, Sheet> {
        self.sheet.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
