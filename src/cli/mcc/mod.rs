//! `spelunk mcc`: one examination in the protocol of the Model Checking Contest.
//!
//! An examination becomes claims, `check` decides them, and each outcome becomes a line.

mod benchkit;
mod sheet;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use clap::Args;
use spelunk_checker::{Claim, Doubt, Examination, Monitor, Options, Request};
use spelunk_ir::Model;
use spelunk_load::Loaded;
use spelunk_logic::{Scope, contest};

use self::sheet::{Manner, Sheet};
use super::check::reason;
use super::flags::{self, ModelFlags, SearchFlags, TechniqueFlags};
use super::supervisor::supervise;
use super::{Exit, Failed, messages};

#[derive(Args)]
#[command(after_help = AFTER_HELP)]
#[command(mut_arg("path", |it| it.required(false).default_value(".").value_name("INSTANCE").help(INSTANCE)))]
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
    monitor: Monitor,
    sheet: Arc<Mutex<Sheet>>,
}

pub fn run(arguments: Arguments) -> Result<Exit, Failed> {
    let (monitor, mut options) = (Monitor::default(), arguments.search.options());
    arguments.techniques.apply(&mut options);
    benchkit::confine(&mut options)?;
    let examination = arguments.examination.map_or_else(benchkit::examination, |it| Ok(Some(it)))?;
    let sitting = Sitting { instance: arguments.instance, examination, monitor, sheet: Arc::default() };
    let (worker, own) = (sitting.clone(), options.clone());
    let outcome = supervise(&options, &sitting.monitor, |_, _| {}, move || worker.sit(own));
    let closed = sitting.sheet().close(outcome.as_ref().err().copied());
    outcome.unwrap_or(Ok(())).and(closed).map(|()| Exit::Finished)
}

impl Sitting {
    fn sit(&self, mut options: Options) -> Result<(), Failed> {
        let Some(examination) = self.examination else { return self.decline() };
        let Loaded { model, net, coloured, .. } = self.instance.load(&mut options)?;
        self.sheet().manner =
            Manner { is_parallel: options.threads > 1, is_unfolded: coloured.is_some() && net.is_some() };
        // Only the model is needed from here on, and a net can be large.
        drop((net, coloured));
        match examination {
            _ if examination.is_about_nets() && !model.is_net() => {
                messages::note(format!("{} is about nets, and this model is none", examination.name()));
                self.decline()
            }
            Examination::StateSpace => self.count(&model, &options),
            _ => self.decide(&model, self.claims(examination, &model)?, &options),
        }
    }

    fn count(&self, model: &Arc<Model>, options: &Options) -> Result<(), Failed> {
        let exploration = spelunk_checker::explore(model, options, &self.monitor).map_err(messages::error)?;
        if let Some(stop) = self.sheet().state_space(exploration) {
            messages::note(reason(&Doubt::Stopped(stop)));
        }
        Ok(())
    }

    /// A formula that cannot be read is given up at once.
    fn claims(&self, examination: Examination, model: &Model) -> Result<Vec<Claim>, Failed> {
        let (path, name) = (&self.instance.path, format!("{}.xml", examination.name()));
        let refuse = |cause: &dyn std::fmt::Display| messages::error(format!("{}: {cause}", path.display()));
        let read = |xml: &mut dyn std::io::BufRead| contest::read(xml, &Scope::new(model), Some(examination.time()));
        let has_file = examination.may_have_file() && model.is_net();
        let file =
            if has_file { spelunk_pnml::read_beside(path, &name, read).map_err(|it| refuse(&it))? } else { None };
        let Some(file) = file else {
            let property = examination.global_property().ok_or_else(|| refuse(&format!("there is no {name}")))?;
            return Ok(vec![Claim::from(property).named(examination.name())]);
        };
        if let (true, Some(error)) = (file.entries.is_empty(), file.errors.first()) {
            return Err(refuse(&format!("{name}: {error}")));
        }
        file.errors.iter().for_each(|error| messages::warning(format!("{name}: {error}")));
        let claim = |entry: contest::Entry| {
            let give_up = |error: &contest::Error| {
                messages::warning(format!("{name}: {error}"));
                self.sheet().give_up(&entry.id);
            };
            Some(Claim::from(entry.property.inspect_err(give_up).ok()?).named(&entry.id))
        };
        Ok(file.entries.into_iter().filter_map(claim).collect())
    }

    /// The contest counts every state without a step as a deadlock, and asks for no assertion, trace or warning.
    fn decide(&self, model: &Arc<Model>, claims: Vec<Claim>, options: &Options) -> Result<(), Failed> {
        let request = Request::for_verdicts(claims);
        self.sheet().ask(&request);
        let report =
            spelunk_checker::check(model, &request, options, &self.monitor, |report, _| self.sheet().update(report));
        self.sheet().update(&report.map_err(messages::error)?);
        Ok(())
    }

    fn decline(&self) -> Result<(), Failed> {
        self.sheet().decline();
        Ok(())
    }

    fn sheet(&self) -> MutexGuard<'_, Sheet> {
        self.sheet.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
