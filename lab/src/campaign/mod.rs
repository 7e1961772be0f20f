//! Runs what a file of results still lacks of a suite. Each run is committed as soon as it has ended.

mod folder;
mod launch;
pub mod machine;
mod shard;
mod stage;

use std::io;
use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock, mpsc};
use std::time::Duration;

use foldhash::HashSet;
use spelunk_ir::Id;
use spelunk_runtime::Control;

use self::folder::Folder;
use self::launch::Launcher;
pub use self::shard::Shard;
use self::stage::Stage;
pub use self::stage::is_edited;
use crate::Examination;
use crate::results::{self, Database, InstanceId, Known, MachineId, Obsolete, Output, Results, Run, ToolId};
use crate::suite::{Host, Subject, Suite};

/// How to run a suite.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// How many runs take place at once.
    pub jobs: NonZeroUsize,
    /// The part to run, if it is not all.
    pub shard: Option<Shard>,
    /// The tools, instances and examinations whose runs are dropped first.
    pub redo: Vec<String>,
    /// Whether all runs are.
    pub fresh: bool,
    /// Whether the folder of a run stays after it.
    pub keep: bool,
    /// Interrupts the campaign.
    pub control: Control,
}

/// What a campaign tells on its way.
#[derive(Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// It has looked at the file.
    Planned {
        /// The runs that the file has.
        done: usize,
        /// Those that it lacks.
        left: usize,
        /// Those that it has, but that are not asked for.
        others: usize,
    },
    /// A known answer is about a question that its line does not have.
    Unasked(&'a Results, &'a Known),
    /// A run is in the file. Its ids are those of the results, which have no runs.
    Recorded(&'a Results, &'a Run, &'a Output),
    /// The files of a line could not be made, so its runs are left out.
    Skipped {
        /// The name of its instance.
        instance: &'a str,
        /// Its examination.
        examination: Examination,
        /// Why.
        cause: &'a str,
    },
}

/// Why a campaign cannot go on. What it has recorded stays.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The file of results cannot be used.
    #[error(transparent)]
    Results(#[from] results::Error),
    /// Another campaign is using it.
    #[error("another campaign is writing to it")]
    Busy,
    /// A folder or a process cannot be made.
    #[error("cannot run the tools: {0}")]
    Io(#[from] io::Error),
    /// It was told to stop.
    #[error("the campaign was interrupted")]
    Interrupted,
}

/// One instance and examination. Its files are made by the first of its runs, and go with the last.
struct Line {
    instance: InstanceId,
    examination: Examination,
    stage: OnceLock<Option<Stage>>,
}

struct Job {
    line: Arc<Line>,
    tool: ToolId,
    repeat: u32,
}

/// What the threads of a campaign share.
struct Crew<'a> {
    launcher: Launcher<'a>,
    /// Its tools are the suite's, in their order.
    plan: Results,
    database: Mutex<Database>,
    jobs: Mutex<std::vec::IntoIter<Job>>,
    observe: &'a (dyn Fn(Event<'_>) + Sync),
}

/// Completes the file at `path`. The runs' folders are beside it, in one that has its name and `.runs`.
pub fn run(
    suite: &Suite,
    host: &dyn Host,
    path: &Path,
    options: &Options,
    observe: &(dyn Fn(Event<'_>) + Sync),
) -> Result<(), Error> {
    let mut database = Database::create(path)?;
    let folder = Folder::claim(path)?;
    let (lifeline, tether) = io::pipe()?;
    let launcher = Launcher { suite, host, folder: &folder, lifeline, keep: options.keep };
    let parts = shard::parts(suite, options.shard);
    let plan = plan(&launcher, &parts)?;
    options.control.check().map_err(|_| Error::Interrupted)?;
    let obsolete = if options.fresh { Obsolete::All } else { Obsolete::Named(&options.redo) };
    database.prepare(obsolete, &plan, launcher.limits())?;
    let stored = database.results()?;
    let (done, jobs) = jobs(suite, &parts, &stored);
    observe(Event::Planned { done, left: jobs.len(), others: stored.runs.len() - done });
    let threads = options.jobs.get().min(jobs.len());
    let crew = Crew { launcher, plan, database: database.into(), jobs: jobs.into_iter().into(), observe };
    crew.muster(threads, tether, &options.control)
}

/// Results that only lack their runs.
fn plan(launcher: &Launcher<'_>, parts: &[(&Subject, Vec<Examination>)]) -> Result<Results, Error> {
    let suite = launcher.suite;
    let mut plan = Results { name: suite.name.clone(), rules: suite.rules.clone(), ..Results::default() };
    plan.machines.push(machine::this());
    for tool in &suite.tools {
        let version = launcher.version(tool)?;
        plan.tools.push(results::Tool { name: tool.name.clone(), version, command: tool.command.clone() });
    }
    for (subject, _) in parts {
        let fingerprint = stage::fingerprint(launcher, &subject.instance)?;
        let instance = plan.instances.push(results::Instance { fingerprint, ..subject.instance.clone() });
        plan.known.extend(subject.known.iter().cloned().map(|(examination, answer)| Known {
            instance,
            examination,
            answer,
        }));
    }
    Ok(plan)
}

/// How many runs are `stored`, and the others. Tools take turns, so that a machine that drifts favours none of them.
fn jobs(suite: &Suite, parts: &[(&Subject, Vec<Examination>)], stored: &Results) -> (usize, Vec<Job>) {
    let key =
        |run: &Run| (&stored.instances[run.instance].name, run.examination, &stored.tools[run.tool].name, run.repeat);
    let (present, mut done, mut jobs) = (HashSet::from_iter(stored.runs.iter().map(key)), 0, Vec::new());
    for (index, (subject, examinations)) in parts.iter().enumerate() {
        for &examination in examinations {
            let line = Arc::new(Line { instance: Id::new(index), examination, stage: OnceLock::new() });
            for (repeat, tool) in (0..suite.repeats).flat_map(|it| (0..suite.tools.len()).map(move |tool| (it, tool))) {
                match present.contains(&(&subject.instance.name, examination, &suite.tools[tool].name, repeat)) {
                    true => done += 1,
                    false => jobs.push(Job { line: line.clone(), tool: Id::new(tool), repeat }),
                }
            }
        }
    }
    (done, jobs)
}

impl Crew<'_> {
    /// Watchdogs end their runs when `tether` is closed: at an interrupt, at an error, or by the death of this process.
    fn muster(&self, threads: usize, tether: io::PipeWriter, control: &Control) -> Result<(), Error> {
        std::thread::scope(|scope| {
            let (sender, endings) = mpsc::channel();
            for sender in std::iter::repeat_n(sender, threads) {
                scope.spawn(move || sender.send(self.work()).is_ok());
            }
            let outcome = loop {
                match endings.recv_timeout(Duration::from_millis(50)) {
                    Err(mpsc::RecvTimeoutError::Disconnected) => break Ok(()),
                    _ if control.check().is_err() => break Err(Error::Interrupted),
                    Ok(Err(error)) => break Err(error),
                    _ => {}
                }
            };
            *self.jobs.lock().expect("no thread panics") = Default::default();
            drop(tether);
            outcome
        })
    }

    fn work(&self) -> Result<(), Error> {
        let next = || self.jobs.lock().expect("no thread panics").next();
        while let Some(Job { line, tool, repeat }) = next() {
            let Some(stage) = self.stage(&line)? else { continue };
            let (record, output) = self.launcher.run(stage, &self.launcher.suite.tools[tool.index()], repeat)?;
            let Line { instance, examination, .. } = *line;
            let run = Run { instance, examination, tool, repeat, machine: MachineId(0), record };
            self.database.lock().expect("no thread panics").record(&self.plan, &run, &output)?;
            (self.observe)(Event::Recorded(&self.plan, &run, &output));
        }
        Ok(())
    }

    fn report_unasked(&self, line: &Line, stage: &Stage) {
        let known = &self.plan.known[self.plan.known.partition_point(|it| it.instance < line.instance)..];
        let mut known = known.iter().take_while(|it| it.instance == line.instance);
        let unasked = known.find(|it| it.examination == line.examination && !stage.asked.contains(&it.answer.question));
        unasked.into_iter().for_each(|it| (self.observe)(Event::Unasked(&self.plan, it)));
    }

    fn stage<'l>(&self, line: &'l Line) -> Result<Option<&'l Stage>, Error> {
        let (instance, examination, mut failure) = (&self.plan.instances[line.instance], line.examination, None);
        let stage = line.stage.get_or_init(|| match Stage::new(&self.launcher, instance, examination) {
            Ok(Ok(stage)) => {
                self.report_unasked(line, &stage);
                let mut database = self.database.lock().expect("no thread panics");
                failure = database.record_formulas(&instance.name, examination, &stage.formulas).err().map(Error::from);
                Some(stage)
            }
            Ok(Err(cause)) => {
                (self.observe)(Event::Skipped { instance: &instance.name, examination, cause: &cause });
                None
            }
            Err(error) => {
                failure = Some(error);
                None
            }
        });
        failure.map_or(Ok(stage.as_ref()), Err)
    }
}

impl Default for Options {
    /// All of a suite, one run at a time.
    fn default() -> Self {
        Self {
            jobs: NonZeroUsize::MIN,
            shard: None,
            redo: Vec::new(),
            fresh: false,
            keep: false,
            control: Control::default(),
        }
    }
}
