//! A suite says which tools run on which instances and examinations. Reading one finds its mistakes before anything runs.

mod instances;
mod known;
mod syntax;
mod tools;

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::Duration;

use spelunk_ir::Diagnostic;
use toml::Spanned;

pub use self::instances::{family, instance_name};
pub(crate) use self::tools::{Places, Tool};
use crate::results::{Answer, Instance};
use crate::score::Rules;
use crate::watchdog::Bounds;
use crate::{Examination, formulas};

mod limits {
    use std::time::Duration;

    pub const FILE_BYTES: u64 = 1 << 20;
    pub const KNOWN_BYTES: u64 = 256 << 20;
    pub const INSTANCES: usize = 100_000;
    pub const REPEATS: u32 = 1000;
    pub const RUNS: u64 = 10_000_000;
    pub const TIME: Duration = Duration::from_secs(366 * 24 * 3600);
}

/// What the laboratory needs of the program spelunk.
pub trait Host: Sync {
    /// Its absolute path.
    fn program(&self) -> &Path;
    /// What tools get for `instance`, or why its model or its parameters are wrong.
    fn input(&self, instance: &Instance) -> Result<Input, String>;
    /// Refuses what its command `mcc` would.
    fn check_flags(&self, flags: &[String]) -> Result<(), String>;
}

/// A model as tools get it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Input {
    /// Plain DVE, with its parameters filled in.
    Dve(Vec<u8>),
    /// The PNML of a net that was written otherwise.
    Net(Vec<u8>),
    /// The PNML that is at the instance's path. It is not read, since other tools may read what spelunk cannot.
    Pnml,
}

/// A suite without mistakes.
#[derive(Debug)]
pub struct Suite {
    pub(crate) name: String,
    /// Absolute. Paths in the suite start here.
    pub(crate) folder: PathBuf,
    pub(crate) bounds: Bounds,
    pub(crate) repeats: u32,
    pub(crate) tools: Vec<Tool>,
    pub(crate) subjects: Vec<Subject>,
    pub(crate) formulas: formulas::Settings,
    pub(crate) rules: Rules,
}

/// An instance, and what is asked about it.
#[derive(Debug)]
pub(crate) struct Subject {
    pub instance: Instance,
    pub examinations: Vec<Examination>,
    pub known: Vec<(Examination, Answer)>,
}

/// Why a file is no suite.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// It cannot be read.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// It, or a file of known answers, has a mistake.
    #[error("{}: {diagnostic}", path.display())]
    Mistake {
        /// The file.
        path: PathBuf,
        /// Its text.
        text: String,
        /// The mistake.
        diagnostic: Box<Diagnostic>,
    },
}

impl Suite {
    /// Reads the suite at `path`, its known answers, and the models that are no PNML.
    pub fn read(path: &Path, host: &dyn Host) -> Result<Self, Error> {
        let text = read_text(path, limits::FILE_BYTES)?;
        let folder = Path::new(".").join(path).with_file_name("").canonicalize()?;
        let mistake = |diagnostic: Diagnostic| mistake(path, &text, diagnostic);
        let mut file: syntax::File = toml::from_str(&text)
            .map_err(|error| mistake(Diagnostic::error(error.span().unwrap_or_default(), error.message())))?;
        let (known, stem) = (file.known.take(), path.file_stem().unwrap_or_default().to_string_lossy());
        let mut suite = Self::new(file, &stem, folder, host).map_err(mistake)?;
        known.map_or(Ok(()), |patterns| known::add(&mut suite, &patterns, &mistake))?;
        Ok(suite)
    }

    fn new(file: syntax::File, stem: &str, folder: PathBuf, host: &dyn Host) -> Result<Self, Diagnostic> {
        let is_sane = |repeats: &u32| match (1..=limits::REPEATS).contains(repeats) {
            true => Ok(()),
            false => Err(format!("expected from 1 to {} repeats", limits::REPEATS)),
        };
        let suite = Self {
            name: file.name.unwrap_or_else(|| stem.into()),
            bounds: Bounds {
                time: file.time_limit.map_or(Duration::from_secs(60), |it| it.0),
                memory_bytes: file.memory.map_or(2 << 30, |it| it.0),
                output_bytes: file.output_limit.map_or(16 << 20, |it| it.0),
            },
            repeats: checked(file.repeats, is_sane)?.unwrap_or(1),
            formulas: checked(file.formulas, formulas::Settings::check)?.unwrap_or_default(),
            rules: checked(file.scoring, Rules::check)?.unwrap_or_default(),
            tools: tools::read(file.tools, &folder, host)?,
            subjects: instances::read(&file.models, file.examinations.as_ref(), &folder, host)?,
            folder,
        };
        let lines: usize = suite.subjects.iter().map(|subject| subject.examinations.len()).sum();
        match lines as u64 * suite.tools.len() as u64 * u64::from(suite.repeats) {
            0..=limits::RUNS => Ok(suite),
            runs => {
                Err(Diagnostic::error(0..0, format!("the suite has {runs} runs, and the limit is {}", limits::RUNS)))
            }
        }
    }

    /// The memory that one run may take.
    pub fn memory_bytes(&self) -> usize {
        self.bounds.memory_bytes
    }

    /// Whether it has a tool or an instance of this name.
    pub fn has(&self, name: &str) -> bool {
        self.tools.iter().any(|it| it.name == name) || self.subjects.iter().any(|it| it.instance.name == name)
    }
}

fn checked<T>(value: Option<Spanned<T>>, check: impl Fn(&T) -> Result<(), String>) -> Result<Option<T>, Diagnostic> {
    let Some(value) = value else { return Ok(None) };
    check(value.get_ref()).map_err(|message| Diagnostic::error(value.span(), message))?;
    Ok(Some(value.into_inner()))
}

fn mistake(path: &Path, text: &str, diagnostic: Diagnostic) -> Error {
    Error::Mistake { path: path.into(), text: text.into(), diagnostic: diagnostic.into() }
}

fn read_text(path: &Path, limit: u64) -> io::Result<String> {
    let mut bytes = Vec::new();
    if File::open(path)?.take(limit + 1).read_to_end(&mut bytes)? as u64 > limit {
        return Err(io::Error::other(format!("it is larger than the limit of {} MiB", limit >> 20)));
    }
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

/// What `patterns` match, in order. Each has to match something.
fn expand(patterns: &Spanned<syntax::Patterns>, folder: &Path) -> Result<Vec<PathBuf>, Diagnostic> {
    let base = PathBuf::from(glob::Pattern::escape(&folder.to_string_lossy()));
    let options = glob::MatchOptions { require_literal_leading_dot: true, ..glob::MatchOptions::new() };
    let mut paths = Vec::new();
    for pattern in &patterns.get_ref().0 {
        let refuse = |cause: &str| Diagnostic::error(patterns.span(), format!("`{pattern}` {cause}"));
        let matches = glob::glob_with(&base.join(pattern).to_string_lossy(), options);
        let matches = matches.map_err(|error| refuse(&format!("is no pattern: {}", error.msg)))?;
        let matches: Result<Vec<_>, _> = matches.take(limits::INSTANCES + 1).collect();
        match matches.map_err(|error| refuse(&format!("cannot be searched for: {error}")))? {
            none if none.is_empty() => {
                return Err(refuse("matches no file").with_help(format!("paths start in {}", folder.display())));
            }
            many if many.len() > limits::INSTANCES => {
                return Err(refuse(&format!("matches more than {} files", limits::INSTANCES)));
            }
            matches => paths.extend(matches),
        }
    }
    paths.sort();
    paths.dedup();
    Ok(paths)
}
