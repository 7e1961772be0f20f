//! Runs that outlast a process or outgrow one: their flags, and the processes that those start.

mod launch;

use std::net::{TcpListener, ToSocketAddrs};
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Args;
use spelunk::cluster::{Cluster, Hosts};
use spelunk::{Checkpoints, Options, Run, Usage};
use spelunk_lab::quantity;
use spelunk_platform::shortage;

use self::launch::Children;
use super::flags::SearchFlags;
use super::{Failed, messages};

const SECRET: &str = "SPELUNK_SECRET";
const MOST_PROCESSES: i64 = 64;
/// For the model, the results, checkpoints, signals and rustc.
const OTHER_DESCRIPTORS: usize = 24;

#[derive(Args, Clone)]
#[command(next_help_heading = "Checkpoints", group = clap::ArgGroup::new("folder").multiple(true))]
pub struct CheckpointFlags {
    /// Save the search in DIR at an interval, and whenever it stops
    #[arg(long, value_name = "DIR", group = "folder")]
    checkpoint: Option<PathBuf>,
    /// Carry on from the checkpoint in DIR, and go on saving there. With --checkpoint too, DIR may be new
    #[arg(long, value_name = "DIR", group = "folder")]
    resume: Option<PathBuf>,
    /// The time between two checkpoints [default: 10m]
    #[arg(long, value_name = "TIME", value_parser = quantity::time, requires = "folder")]
    checkpoint_interval: Option<Duration>,
}

#[derive(Args, Clone)]
#[command(next_help_heading = "Several processes")]
pub struct ClusterFlags {
    /// Split the states among N processes on this machine, which divide the default threads and memory
    #[arg(long, value_name = "N", conflicts_with = "hosts", value_parser = clap::value_parser!(u8).range(1..=MOST_PROCESSES))]
    processes: Option<u8>,
    /// Split the states among the machines in FILE, one HOST or HOST:PORT a line. Start the same command on each
    #[arg(long, value_name = "FILE", requires = "rank")]
    hosts: Option<PathBuf>,
    /// Which of the hosts this is, from 0. Rank 0 prints the result
    #[arg(long, value_name = "I", requires = "hosts")]
    rank: Option<usize>,
    /// The file with the secret that the hosts share [default: $SPELUNK_SECRET]
    #[arg(long, value_name = "FILE", requires = "hosts")]
    secret: Option<PathBuf>,
    /// Give up on a process that has not come, or has not answered, for this long
    #[arg(long, value_name = "TIME", value_parser = quantity::time, default_value = "60s")]
    peer_timeout: Duration,
}

/// This process's place among those of a run. When it is dropped, the others are told.
pub struct Party {
    pub run: Run,
    children: Children,
}

impl CheckpointFlags {
    fn folder(&self) -> Option<&PathBuf> {
        self.resume.as_ref().or(self.checkpoint.as_ref())
    }

    pub fn apply(&self, options: Options) -> Result<Options, Failed> {
        let Some(folder) = self.folder() else { return Ok(options) };
        if self
            .checkpoint
            .as_ref()
            .is_some_and(|other| std::path::absolute(other).ok() != std::path::absolute(folder).ok())
        {
            return Err(messages::error(
                "--checkpoint and --resume name different folders; copy the folder to keep it",
            ));
        }
        let mut checkpoints = Checkpoints::new(folder);
        (checkpoints.resumes, checkpoints.starts) = (self.resume.is_some(), self.checkpoint.is_some());
        checkpoints.interval = self.checkpoint_interval.unwrap_or(checkpoints.interval);
        Ok(options.checkpoints_with(checkpoints))
    }

    /// Says how to carry on a run that has no answer yet.
    pub fn advise(&self, usage: &Usage) {
        if let Some(folder) = self.folder().filter(|_| usage.checkpoints > Some(0) || usage.resumed_from.is_some()) {
            messages::note(format!("--resume {} carries on from the last checkpoint", folder.display()));
        }
    }
}

impl ClusterFlags {
    pub fn are_used(&self) -> bool {
        self.hosts.is_some() || self.processes.is_some_and(|processes| processes > 1)
    }

    /// Starts a run under `options`, and any other processes of it.
    pub fn start(&self, model: &Path, search: &SearchFlags, mut options: Options) -> Result<Party, Failed> {
        let run = options.start();
        let (cluster, children) = match (&self.hosts, self.rank, self.processes) {
            (Some(hosts), Some(rank), _) => (self.take_place(hosts, rank)?, Children::default()),
            (_, _, Some(processes @ 2..)) if has_descriptors(launch::descriptors(processes.into())) => {
                if model.metadata().is_ok_and(|file| !file.is_file() && !file.is_dir()) {
                    return Err(messages::error("each process reads the model, so it cannot come from a pipe"));
                }
                options = search.divide_defaults(processes.into(), options);
                let started = launch::start(processes.into(), self.peer_timeout, &run);
                let (cluster, children) =
                    started.map_err(|error| messages::error(format!("cannot start the processes: {error}")))?;
                (Some(cluster), children)
            }
            _ => (None, Children::default()),
        };
        if let Some(cluster) = cluster {
            options = options.cluster(cluster);
        }
        Ok(Party { run: run.with(&options), children })
    }

    fn take_place(&self, file: &Path, rank: usize) -> Result<Option<Cluster>, Failed> {
        let about =
            |file: &Path, cause: &dyn std::fmt::Display| messages::error(format!("{}: {cause}", file.display()));
        let read = |file: &Path| std::fs::read(file).map_err(|error| about(file, &error));
        let hosts: Hosts = encoding_rs::UTF_8.decode(&read(file)?).0.parse().map_err(|error| about(file, &error))?;
        let last = hosts.addresses().len() - 1;
        let address = hosts.addresses().get(rank).cloned();
        let address =
            address.ok_or_else(|| about(file, &format!("there is no rank {rank}: they go from 0 to {last}")))?;
        if is_loopback(&address) == Some(true)
            && hosts.addresses().iter().any(|other| is_loopback(other) == Some(false))
        {
            let cause =
                format!("{address} means loopback here, which other machines cannot reach: list its IP address");
            return Err(about(file, &cause));
        }
        let secret = match &self.secret {
            Some(file) => read(file)?,
            None => std::env::var_os(SECRET).unwrap_or_default().into_encoded_bytes(),
        };
        let secret = secret.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&secret).trim_ascii();
        if secret.is_empty() {
            return Err(messages::error(format!(
                "the hosts need a secret that they share: give --secret FILE or set {SECRET}"
            )));
        }
        if !has_descriptors(Cluster::descriptors(hosts.addresses().len())) {
            return Ok(None);
        }
        let cluster = TcpListener::bind(&address)
            .and_then(|listener| Cluster::new(listener, hosts, rank, secret, self.peer_timeout));
        cluster.map(Some).map_err(|error| messages::error(format!("rank {rank} cannot listen on {address}: {error}")))
    }
}

/// Asks before any are needed, since a socket that fails later looks like a lost peer. After a refusal the run has no
/// cluster, and ends at once with that shortage as its result.
fn has_descriptors(for_peers: usize) -> bool {
    let needed = for_peers + OTHER_DESCRIPTORS;
    let is_secured = shortage::secure_descriptors(needed);
    if !is_secured {
        messages::note(format!(
            "so many processes need {needed} more open files each, which `ulimit -n` does not allow"
        ));
    }
    is_secured
}

/// Debian has a machine's own name stand for a loopback address.
fn is_loopback(address: &str) -> Option<bool> {
    Some(address.to_socket_addrs().ok()?.next()?.ip().is_loopback())
}

impl Party {
    /// Whether this is the process that gives the result.
    pub fn speaks(&self) -> bool {
        self.run.options().get_cluster().is_none_or(|cluster| cluster.rank() == 0)
    }
}

impl Drop for Party {
    fn drop(&mut self) {
        let Some(cluster) = self.run.options().get_cluster() else { return };
        cluster.leave(self.run.cutoff());
        let loss = cluster.loss();
        let last_words = std::mem::take(&mut self.children).end(loss.as_ref().map(|loss| loss.rank));
        if let Some(loss) = loss {
            messages::error(format!("{loss}\n{last_words}").trim_end());
        }
    }
}
