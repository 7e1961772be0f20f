//! Running `spelunk` as a user would, in a folder and with a cache of the test's own.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

/// A path in the repository.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// A temporary working folder, in which `models` leads to the example models and `cache` is the cache.
pub struct Sandbox(TempDir);

impl Sandbox {
    pub fn new() -> Self {
        let sandbox = Self(tempfile::tempdir().unwrap());
        std::os::unix::fs::symlink(repository("models"), sandbox.path("models")).unwrap();
        sandbox
    }

    /// A sandbox that holds one file.
    pub fn with(name: &str, content: impl AsRef<[u8]>) -> Self {
        let sandbox = Self::new();
        sandbox.write(name, content);
        sandbox
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// `spelunk` with the arguments of `line`, which are split and unquoted as a shell would.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_spelunk"));
        command.args(shlex::split(line).expect("quotes are balanced")).current_dir(self.0.path());
        command.env("SPELUNK_CACHE", self.path("cache")).env("NO_COLOR", "1");
        command
    }

    pub fn run(&self, line: &str) -> Run {
        Run::of(&mut self.command(line))
    }
}

/// A finished run. Its checks show all of it when they fail.
#[derive(Debug)]
pub struct Run {
    pub command: String,
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        Self::new(command, output)
    }

    pub fn new(command: &Command, output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).expect("output is UTF-8");
        let command = format!("{command:?}");
        Self { command, code: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{self}");
        self
    }

    /// Checks that stdout contains `text`.
    #[track_caller]
    pub fn prints(self, text: &str) -> Self {
        assert!(self.stdout.contains(text), "stdout lacks {text:?}: {self}");
        self
    }

    /// Checks that stderr contains `text`.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.stderr.contains(text), "stderr lacks {text:?}: {self}");
        self
    }

    /// Checks for exit status 2, no result, and one error that contains `text`.
    #[track_caller]
    pub fn refuses(self, text: &str) -> Self {
        let errors = self.stderr.lines().filter(|line| line.starts_with("error")).count();
        assert!(errors == 1 && self.stdout.is_empty(), "expected one error and no result: {self}");
        self.exits(2).says(text)
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self}"))
    }

    /// Checks that the JSON object on stdout has each field of `fields`, with that value.
    #[track_caller]
    pub fn reports(self, fields: Value) -> Self {
        let report = self.json();
        for (name, value) in fields.as_object().expect("fields are an object") {
            assert_eq!(report.get(name), Some(value), "field `{name}` of {self}");
        }
        self
    }
}

impl std::fmt::Display for Run {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { command, code, stdout, stderr } = self;
        write!(out, "{command}\nexit: {code:?}\nstdout:\n{stdout}\nstderr:\n{stderr}")
    }
}
