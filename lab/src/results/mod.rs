//! What a campaign measured: plain data, and the SQLite file that keeps it.

mod database;
mod load;
#[cfg(test)]
pub(crate) mod tests;
mod version;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use spelunk_ir::{IdVec, define_id};

pub(crate) use self::database::Obsolete;
pub use self::database::{Database, Error};
pub(crate) use self::version::Version;
use crate::Examination;
use crate::score::Rules;

define_id! {
    /// A tool of some [`Results`].
    pub ToolId
}
define_id! {
    /// An instance of some [`Results`].
    pub InstanceId
}
define_id! {
    /// A machine of some [`Results`].
    pub MachineId
}
define_id! {
    /// A run of some [`Results`].
    pub RunId
}

/// A whole file of results, but for what the runs printed.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Results {
    /// The name of the suite.
    pub name: String,
    /// How the suite is scored.
    pub rules: Rules,
    /// In order of name.
    pub tools: IdVec<ToolId, Tool>,
    /// In order of name.
    pub instances: IdVec<InstanceId, Instance>,
    /// Where the runs took place.
    pub machines: IdVec<MachineId, Machine>,
    /// Answers that are taken to be right.
    pub known: Vec<Known>,
    /// The texts of formulas, by their instance, their examination and their id.
    pub formulas: BTreeMap<(InstanceId, Examination, String), String>,
    /// In order of instance, examination, tool and repeat.
    pub runs: IdVec<RunId, Run>,
}

/// A configuration of spelunk, or another program.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Tool {
    /// Unique in its suite.
    pub name: String,
    /// What it gave as its version, and then a checksum of its program. Either may be missing.
    pub version: String,
    /// Its command line, word by word, with the suite's placeholders.
    pub command: Vec<String>,
}

/// A model with values for its parameters.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Instance {
    /// Unique in its suite, such as `hanoi` or `queens-N=6`.
    pub name: String,
    /// The name that all instances of one model share, such as `queens`.
    pub model: String,
    /// The absolute path of the model's file or folder, on the machine that ran it.
    pub path: PathBuf,
    /// Names and values, as for `-D`.
    pub parameters: Vec<(String, String)>,
    /// A hash of the model and, for a net, `/` and a hash of its formulas.
    pub fingerprint: String,
}

/// A computer, and the spelunk that measured on it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Machine {
    /// Its host name.
    pub host: String,
    /// The operating system, its release and the architecture.
    pub system: String,
    /// The model of the processor.
    pub processor: String,
    /// The cores that a process may use.
    pub cores: u32,
    /// All its memory.
    pub memory_bytes: u64,
    /// The version of spelunk.
    pub harness: String,
}

/// An answer that is taken to be right.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Known {
    /// What it is about.
    pub instance: InstanceId,
    /// Where it is asked for.
    pub examination: Examination,
    /// The question and its value.
    pub answer: Answer,
}

/// One value in the contest's protocol.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Answer {
    /// The id of a formula, or one of [`Examination::FIGURES`].
    pub question: String,
    /// `TRUE`, `FALSE`, `+inf`, or a whole number of any size without leading zeros.
    pub value: String,
}

/// One tool on one instance and examination, once.
#[derive(Clone, Debug, PartialEq)]
pub struct Run {
    /// What it was run on.
    pub instance: InstanceId,
    /// What it was asked.
    pub examination: Examination,
    /// What was run.
    pub tool: ToolId,
    /// From 0.
    pub repeat: u32,
    /// Where.
    pub machine: MachineId,
    /// What came of it.
    pub record: Record,
}

/// What was seen of a run.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Record {
    /// How it ended.
    pub outcome: Outcome,
    /// In order of question. Those that were printed before a crash or a limit count too.
    pub answers: Vec<Answer>,
    /// What it was allowed.
    pub limits: Limits,
    /// What it took.
    pub usage: Usage,
}

/// What a run may take.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Limits {
    /// Wall time.
    pub seconds: f64,
    /// Resident memory of all its processes.
    pub memory_bytes: u64,
}

/// What all the processes of a run took.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Usage {
    /// When it started, in seconds since 1970.
    pub started: u64,
    /// From its start to its end.
    pub wall_seconds: f64,
    /// User and system time.
    pub cpu_seconds: f64,
    /// The most memory that was resident at once.
    pub peak_bytes: u64,
    /// Resident memory over time, in at most 64 samples. A very short run may have none.
    pub memory: Vec<Sample>,
}

/// Milliseconds since the start, and the most KiB that were resident since the sample before.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sample(pub u64, pub u64);

/// What a run printed. Of a long text, the middle is left out.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Output {
    /// What became of its first process, such as `exit status: 0`.
    pub status: String,
    /// Its standard output.
    pub stdout: String,
    /// Its standard error.
    pub stderr: String,
}

/// How a run ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Outcome {
    /// It ended by itself, with at least one answer.
    #[default]
    Answered,
    /// It said `CANNOT_COMPUTE`, and had no answer.
    GaveUp,
    /// It said `DO_NOT_COMPETE`.
    Declined,
    /// It was ended at the limit on time.
    Timeout,
    /// It was ended at the limit on memory.
    OutOfMemory,
    /// It was ended for printing too much.
    Flooded,
    /// It could not be started, died of a signal or had an exit status other than 0.
    Crashed,
    /// It ended by itself, with nothing that the protocol knows or with answers that contradict each other.
    Nonsense,
}

impl Instance {
    /// Whether `examination` asks the same of it as of an instance with this `fingerprint`.
    pub(crate) fn asks_the_same(&self, fingerprint: &str, examination: Examination) -> bool {
        let parts = if examination.needs_file() { 2 } else { 1 };
        self.fingerprint.split('/').take(parts).eq(fingerprint.split('/').take(parts))
    }
}

impl Outcome {
    /// Each with its name, in order.
    pub const ALL: [(Self, &str); 8] = [
        (Self::Answered, "answered"),
        (Self::GaveUp, "gave up"),
        (Self::Declined, "declined"),
        (Self::Timeout, "timeout"),
        (Self::OutOfMemory, "out of memory"),
        (Self::Flooded, "flooded"),
        (Self::Crashed, "crashed"),
        (Self::Nonsense, "nonsense"),
    ];

    /// How files and reports spell it.
    pub fn name(self) -> &'static str {
        Self::ALL[self as usize].1
    }
}

impl Results {
    /// Reads the file at `path`.
    pub fn load(path: &Path) -> Result<Self, Error> {
        Database::open(path)?.results()
    }

    /// Whether there is a tool or an instance of this name.
    pub fn has(&self, name: &str) -> bool {
        self.tools.iter().any(|it| it.name == name) || self.instances.iter().any(|it| it.name == name)
    }
}
