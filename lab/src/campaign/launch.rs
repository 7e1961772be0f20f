//! Starts commands under watchdogs, in the environment of the contest's BenchKit.

use std::io::{self, PipeReader};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use super::Error;
use super::folder::Folder;
use super::stage::Stage;
use crate::results::{Limits, Outcome, Output, Record, Version};
use crate::suite::{Host, Places, Suite, Tool};
use crate::watchdog::{self, Bounds, Ending, Order, Report};
use crate::{Examination, protocol};

/// Of stdout and of stderr, so much of the start and of the end is stored.
const STORED_BYTES: usize = 64 << 10;
/// The least that is allowed for asking a version, and for generating formulas.
const CHORE: Bounds = Bounds { time: Duration::from_secs(60), memory_bytes: 2 << 30, output_bytes: 1 << 20 };

pub struct Launcher<'a> {
    pub suite: &'a Suite,
    pub host: &'a dyn Host,
    pub folder: &'a Folder,
    /// The input of every watchdog. Nothing is ever written to it.
    pub lifeline: PipeReader,
    pub keep: bool,
}

impl Launcher<'_> {
    pub fn limits(&self) -> Limits {
        Limits { seconds: self.suite.bounds.time.as_secs_f64(), memory_bytes: self.suite.bounds.memory_bytes as u64 }
    }

    pub fn run(&self, stage: &Stage, tool: &Tool, repeat: u32) -> Result<(Record, Output), Error> {
        let (folder, bounds) = (self.folder.scratch()?, self.suite.bounds);
        stage.copy_to(folder.path())?;
        let mut watchdog = self.watchdog(&tool.command, stage.model, bounds, folder.path())?;
        let program = self.places(stage.model).fill(&tool.command).0;
        let home = program.parent().filter(|_| program.is_absolute()).unwrap_or(&self.suite.folder);
        watchdog.env("BK_EXAMINATION", stage.examination.name()).env("BK_BIN_PATH", home.join(""));
        watchdog.env("BK_INPUT", stage.instance.replace('\0', "")).env("BK_TOOL", tool.name.replace('\0', ""));
        watchdog.env("BK_TIME_CONFINEMENT", bounds.time.as_secs_f64().ceil().to_string());
        watchdog.env("BK_MEMORY_CONFINEMENT", (bounds.memory_bytes >> 20).min(u32::MAX as usize).to_string());
        let Report { ending, usage, output } = report(watchdog)?;
        if self.keep {
            let name = format!("{}.{}", tool.name, repeat + 1);
            self.folder.keep(folder, &[&stage.instance, stage.examination.name(), &name])?;
        }
        // A last line that was cut off could give a wrong number.
        let end = if ending == Ending::Success { output.stdout.len() } else { output.stdout.rfind('\n').unwrap_or(0) };
        let (answers, said) = protocol::read(&output.stdout[..end], stage.examination, &stage.asked);
        let outcome = match ending {
            Ending::Success => said,
            Ending::Time => Outcome::Timeout,
            Ending::Memory => Outcome::OutOfMemory,
            Ending::Flood => Outcome::Flooded,
            Ending::Failure | Ending::Interrupt => Outcome::Crashed,
        };
        let output = Output { stdout: abridge(output.stdout), stderr: abridge(output.stderr), ..output };
        Ok((Record { outcome, answers, limits: self.limits(), usage }, output))
    }

    /// What the tool says, with a checksum of its program if the suite gives a path to that.
    pub fn version(&self, tool: &Tool) -> Result<String, Error> {
        let (program, _) = self.places("").fill(&tool.command);
        let content = if program.components().count() > 1 { std::fs::read(program).ok() } else { None };
        let build = content.map(|content| xxhash_rust::xxh3::xxh3_64(&content) as u32);
        Ok(Version { stated: &self.stated_version(tool)?, build }.to_string())
    }

    /// The first line that the tool's command for that prints.
    fn stated_version(&self, tool: &Tool) -> Result<String, Error> {
        let Some(command) = &tool.version else { return Ok(String::new()) };
        let folder = self.folder.scratch()?;
        let Output { stdout, stderr, .. } = report(self.watchdog(command, "", CHORE, folder.path())?)?.output;
        let line = stdout.lines().chain(stderr.lines()).map(str::trim).find(|line| !line.is_empty());
        Ok(line.unwrap_or_default().chars().take(200).collect())
    }

    /// Writes formulas beside the `model` in `folder`, or says why there are none. That needs the net in memory, so it
    /// has limits too.
    pub fn formulas(
        &self,
        instance: &str,
        examination: Examination,
        model: &str,
        folder: &Path,
    ) -> Result<Result<(), String>, Error> {
        let own =
            [format!("--examination={examination}"), format!("--name={instance}"), format!("-o{examination}.xml")];
        let command = ["{spelunk}", "formulas", "{model}"].map(String::from).into_iter().chain(own);
        let command = Vec::from_iter(command.chain(self.suite.formulas.flags()));
        let Bounds { time, memory_bytes, .. } = self.suite.bounds;
        let bounds = Bounds { time: time.max(CHORE.time), memory_bytes: memory_bytes.max(CHORE.memory_bytes), ..CHORE };
        let Report { ending, output, .. } = report(self.watchdog(&command, model, bounds, folder)?)?;
        let error = output.stderr.lines().find_map(|line| line.strip_prefix("error: "));
        Ok(match ending {
            Ending::Success => Ok(()),
            _ => Err(error.unwrap_or("no formulas were generated within the limits").into()),
        })
    }

    fn places<'p>(&'p self, model: &'p str) -> Places<'p> {
        Places { spelunk: self.host.program(), suite: &self.suite.folder, model }
    }

    /// Temporary files and spelunk's cache are in `folder`. So nothing outlasts a run, and each pays for its compiler.
    fn watchdog(&self, command: &[String], model: &str, bounds: Bounds, folder: &Path) -> io::Result<Command> {
        let (program, arguments) = self.places(model).fill(command);
        let order = Order { program: program.to_string_lossy().into(), arguments, bounds };
        let mut watchdog = Command::new(self.host.program());
        watchdog.arg(watchdog::SUBCOMMAND).arg(serde_json::to_string(&order)?).current_dir(folder);
        watchdog.env("TMPDIR", folder).env("SPELUNK_CACHE", folder.join("cache")).env("NO_COLOR", "1");
        watchdog.env("SPELUNK", self.host.program()).env("PWD", folder);
        // Whatever is sent to the campaign's process group, the watchdog stays to clear up.
        watchdog.stdin(self.lifeline.try_clone()?).process_group(0);
        Ok(watchdog)
    }
}

fn report(mut watchdog: Command) -> Result<Report, Error> {
    let output = watchdog.output()?;
    match serde_json::from_slice(&output.stdout) {
        Ok(Report { ending: Ending::Interrupt, .. }) => Err(Error::Interrupted),
        Ok(report) => Ok(report),
        Err(_) => {
            let said = String::from_utf8_lossy(&output.stderr);
            Err(io::Error::other(format!("the watchdog of a run ended with {} {}", output.status, said.trim())).into())
        }
    }
}

fn abridge(text: String) -> String {
    if text.len() <= 2 * STORED_BYTES {
        return text;
    }
    let (from, to) = (text.floor_char_boundary(STORED_BYTES), text.ceil_char_boundary(text.len() - STORED_BYTES));
    format!("{}\n[{} bytes left out]\n{}", &text[..from], to - from, &text[to..])
}
