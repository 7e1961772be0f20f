//! Running `spelunk` as a user would, in a folder and with a cache of the test's own.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;
use tempfile::TempDir;

/// A path in the repository.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The files of a folder of the repository, in order.
pub fn files(folder: &str) -> Vec<PathBuf> {
    let mut files: Vec<_> = fs::read_dir(repository(folder)).unwrap().map(|entry| entry.unwrap().path()).collect();
    files.sort();
    files
}

/// A DVE model with one process of one location, and one line for each of its transitions, from line 3 on.
pub fn looping(declarations: &str, transitions: &[&str]) -> String {
    let transitions: Vec<_> = transitions.iter().map(|body| format!("s -> s {{ {body} }}")).collect();
    format!("{declarations}\nprocess P {{ state s; init s; trans\n{};\n}}\nsystem async;\n", transitions.join(",\n"))
}

/// A place with a number of tokens.
pub type Tokens<'a> = (&'a str, u64);

/// A net in PNML, from its initial marking and from what each transition takes and gives. `more` is added as it is.
pub fn net(places: &[Tokens<'_>], transitions: &[(&[Tokens<'_>], &[Tokens<'_>])], more: &str) -> String {
    let mut text = String::from("<pnml><net id='net'><page id='page'>\n");
    for (id, tokens) in places {
        text += &format!("<place id='{id}'><initialMarking><text>{tokens}</text></initialMarking></place>\n");
    }
    for (t, (takes, gives)) in transitions.iter().enumerate() {
        text += &format!("<transition id='t{t}'/>\n");
        let inputs = takes.iter().map(|(place, weight)| (format!("source='{place}' target='t{t}'"), weight));
        let outputs = gives.iter().map(|(place, weight)| (format!("source='t{t}' target='{place}'"), weight));
        for (a, (ends, weight)) in inputs.chain(outputs).enumerate() {
            text += &format!("<arc id='a{t}.{a}' {ends}><inscription><text>{weight}</text></inscription></arc>\n");
        }
    }
    text + more + "</page></net></pnml>\n"
}

/// A temporary working folder, in which `models` leads to the example models and `cache` is the cache.
pub struct Sandbox(TempDir);

impl Sandbox {
    pub fn new() -> Self {
        let sandbox = Self(tempfile::tempdir().unwrap());
        for folder in ["models", "examples"] {
            std::os::unix::fs::symlink(repository(folder), sandbox.path(folder)).unwrap();
        }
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
        let mut command = self.program(env!("CARGO_BIN_EXE_spelunk"));
        command.args(shlex::split(line).expect("quotes are balanced"));
        command
    }

    /// `spelunk` as a shell starts it after `ulimit` with these `limits`.
    pub fn limited(&self, limits: &str, line: &str) -> Command {
        let mut command = self.program("sh");
        command.args(["-c", &format!("ulimit {limits} && exec \"$0\" {line}"), env!("CARGO_BIN_EXE_spelunk")]);
        command
    }

    /// Any program, to be run in the sandbox.
    pub fn program(&self, name: &str) -> Command {
        let mut command = Command::new(name);
        command.current_dir(self.0.path()).env("SPELUNK_CACHE", self.path("cache")).env("NO_COLOR", "1");
        command
    }

    /// Runs `spelunk` as on a machine that has no Rust.
    pub fn run_without_rustc(&self, line: &str) -> Run {
        Run::of(self.command(line).env_remove("RUSTC").env("PATH", self.path("nowhere")))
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

pub fn wait_until(condition: impl Fn() -> bool) {
    for _ in (0..60_000).take_while(|_| !condition()) {
        std::thread::sleep(Duration::from_millis(2));
    }
    assert!(condition(), "it has not happened");
}

/// A run in the background, which does not outlive its test.
pub struct Running(Command, pub Option<Child>);

impl Running {
    pub fn start(mut command: Command) -> Self {
        let child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        Self(command, Some(child))
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(self.1.as_ref().unwrap()), signal).unwrap();
    }

    pub fn finish(mut self) -> Run {
        Run::new(&self.0, self.1.take().unwrap().wait_with_output().unwrap())
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.1.as_mut().map(|child| child.kill().and_then(|()| child.wait()));
    }
}
