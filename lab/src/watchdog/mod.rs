//! Runs one command within limits, measures it, and leaves none of its processes behind.
//!
//! A watchdog is a process of its own, and a subreaper: whatever its command starts stays below it, even after a double
//! fork or `setsid`. So the kernel's accounts of its children are those of one run, and it is still there to end the run
//! when the campaign is killed. Control groups would be exact about memory, but few users may make them.

mod chart;
mod tree;

use std::io::{self, Read};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, SyncSender, sync_channel};
use std::thread;
use std::time::{Duration, Instant, SystemTime};

use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;
use rustix::io::Errno;
use rustix::process::{Pid, WaitOptions};
use serde::{Deserialize, Serialize};
use spelunk_runtime::Control;

use self::chart::Chart;
use self::tree::Tree;
use crate::results::{Output, Usage};

/// The subcommand of spelunk that is a watchdog. Its argument is an [`Order`] and its output a [`Report`], both as JSON.
/// The end of its input interrupts it.
pub const SUBCOMMAND: &str = "bench-watchdog";

/// Memory is looked at often at first, so that a short run has some samples.
const FIRST_PAUSE: Duration = Duration::from_millis(4);
const LAST_PAUSE: Duration = Duration::from_millis(50);
/// How long processes get to die. One of another user cannot be killed, and must not hold up a campaign.
const PATIENCE: Duration = Duration::from_secs(60);

/// What to run, in the watchdog's own folder and environment.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Order {
    pub(crate) program: String,
    pub(crate) arguments: Vec<String>,
    pub(crate) bounds: Bounds,
}

/// Past any of these, a run is ended.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Bounds {
    pub time: Duration,
    pub memory_bytes: usize,
    pub output_bytes: usize,
}

/// What came of an [`Order`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Report {
    pub(crate) ending: Ending,
    pub(crate) usage: Usage,
    pub(crate) output: Output,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Ending {
    Success,
    Failure,
    Time,
    Memory,
    Flood,
    Interrupt,
}

enum Event {
    /// On stdout, which is 0, or on stderr.
    Printed(usize, Vec<u8>),
    /// The first process has ended.
    Exited(ExitStatus, Instant),
}

struct Watch {
    bounds: Bounds,
    started: Instant,
    /// It is disconnected when no process is left, and all that they printed has been read.
    events: Receiver<Event>,
    tree: Tree,
    chart: Chart,
    printed: [Vec<u8>; 2],
    exit: Option<(ExitStatus, Instant)>,
}

/// Carries out `order`. This reaps and ends every child of the process, so it must have no others.
pub fn watch(order: &Order, control: &Control) -> io::Result<Report> {
    let tree = Tree::adopt()?;
    let mut command = Command::new(&order.program);
    command.args(&order.arguments).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let (date, started) = (SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs(), Instant::now());
    // In a group of its own, a script's `kill 0` does not reach the watchdog.
    let events = match command.process_group(0).spawn() {
        Ok(child) => listen(child),
        Err(error) => {
            let output = Output { status: format!("cannot start: {error}"), ..Output::default() };
            return Ok(Report { ending: Ending::Failure, usage: Usage { started: date, ..Usage::default() }, output });
        }
    };
    let (chart, printed) = Default::default();
    let mut watch = Watch { bounds: order.bounds, started, events, tree, chart, printed, exit: None };
    let (ending, ended) = (watch.follow(control), watch.exit.map_or_else(Instant::now, |(_, time)| time));
    watch.sweep();
    let usage = Usage { started: date, wall_seconds: (ended - started).as_secs_f64(), ..watch.accounts()? };
    let ending = match ending {
        // A scheduler that ends a job signals all its processes at once. That is no crash of the tool.
        _ if control.check().is_err() => Ending::Interrupt,
        Ending::Success | Ending::Failure if usage.peak_bytes > order.bounds.memory_bytes as u64 => Ending::Memory,
        Ending::Success | Ending::Failure if watch.is_flooded() => Ending::Flood,
        ending => ending,
    };
    let [stdout, stderr] = watch.printed.map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    let status = watch.exit.map_or("still running".into(), |(status, _)| status.to_string());
    Ok(Report { ending, usage, output: Output { status, stdout, stderr } })
}

fn listen(mut child: Child) -> Receiver<Event> {
    let (sender, events) = sync_channel(16);
    relay(0, child.stdout.take().expect("it is piped"), sender.clone());
    relay(1, child.stderr.take().expect("it is piped"), sender.clone());
    let first = Pid::from_child(&child);
    thread::spawn(move || {
        loop {
            match rustix::process::wait(WaitOptions::empty()) {
                Ok(Some((process, status))) if process == first => {
                    let _ = sender.send(Event::Exited(ExitStatus::from_raw(status.as_raw()), Instant::now()));
                }
                Ok(_) | Err(Errno::INTR) => {}
                Err(_) => return,
            }
        }
    });
    events
}

fn relay(stream: usize, mut pipe: impl Read + Send + 'static, sender: SyncSender<Event>) {
    thread::spawn(move || {
        let mut buffer = vec![0; 1 << 16];
        loop {
            match pipe.read(&mut buffer) {
                Ok(count @ 1..) if sender.send(Event::Printed(stream, buffer[..count].into())).is_ok() => {}
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                _ => return,
            }
        }
    });
}

impl Watch {
    /// Waits for the end of the first process, or for a reason to end it.
    fn follow(&mut self, control: &Control) -> Ending {
        let (mut pause, mut due) = (FIRST_PAUSE, FIRST_PAUSE);
        loop {
            let wait = due.min(self.bounds.time).saturating_sub(self.started.elapsed());
            if self.receive(wait) == Err(RecvTimeoutError::Disconnected) {
                return Ending::Failure;
            }
            let elapsed = self.started.elapsed();
            match self.exit {
                Some((status, _)) => return if status.success() { Ending::Success } else { Ending::Failure },
                _ if control.check().is_err() => return Ending::Interrupt,
                _ if elapsed >= self.bounds.time => return Ending::Time,
                _ if self.is_flooded() => return Ending::Flood,
                _ if elapsed < due => continue,
                None => self.chart.add(elapsed, self.tree.resident_bytes()),
            }
            if self.chart.peak_bytes() > self.bounds.memory_bytes as u64 {
                return Ending::Memory;
            }
            pause = (pause + pause / 8).min(LAST_PAUSE);
            due = elapsed + pause;
        }
    }

    /// Kills until nothing is left, since a process may fork while its siblings die.
    fn sweep(&mut self) {
        let deadline = Instant::now() + PATIENCE;
        while Instant::now() < deadline {
            self.tree.kill();
            let again = Instant::now() + LAST_PAUSE;
            while let Some(wait) = again.checked_duration_since(Instant::now()) {
                if self.receive(wait) == Err(RecvTimeoutError::Disconnected) {
                    return;
                }
            }
        }
    }

    fn receive(&mut self, wait: Duration) -> Result<(), RecvTimeoutError> {
        match self.events.recv_timeout(wait)? {
            Event::Printed(..) if self.is_flooded() => {}
            Event::Printed(stream, bytes) => self.printed[stream].extend(bytes),
            Event::Exited(status, time) => self.exit = Some((status, time)),
        }
        Ok(())
    }

    fn is_flooded(&self) -> bool {
        self.printed.iter().map(Vec::len).sum::<usize>() > self.bounds.output_bytes
    }

    /// Samples may miss the peak of one process, and the kernel does not know that of their sum.
    fn accounts(&self) -> io::Result<Usage> {
        let children = getrusage(UsageWho::RUSAGE_CHILDREN)?;
        Ok(Usage {
            cpu_seconds: (children.user_time() + children.system_time()).num_microseconds() as f64 / 1e6,
            peak_bytes: self.chart.peak_bytes().max(1024 * children.max_rss() as u64),
            memory: self.chart.samples(),
            ..Usage::default()
        })
    }
}
