//! `--processes`: rank 0 starts the others, as copies of its own command.
//!
//! It binds a port on loopback for each, and hands that over as the child's standard output, which has no other use.
//! The secret and the addresses go to its standard input, whose end then tells it that rank 0 is gone.

use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, TcpListener};
use std::os::fd::{AsFd, OwnedFd};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};
use std::{env, thread};

use spelunk::Run;
use spelunk::cluster::Cluster;
use spelunk_platform::shortage;

const RANK: &str = "SPELUNK_CHILD_RANK";
/// What a child has said over the network as it left is the better explanation, and gets this long to arrive.
const HEARSAY: Duration = Duration::from_millis(200);
/// How long children get to clear up after themselves.
const GRACE: Duration = Duration::from_secs(2);

/// The ranks from 1 on, each with what it will have written to its standard error.
#[derive(Default)]
pub struct Children(Vec<(Child, Receiver<String>)>);

/// The most file descriptors that rank 0 needs: those of any rank, and two pipes to each child.
pub fn descriptors(processes: usize) -> usize {
    Cluster::descriptors(processes) + 2 * processes
}

pub fn start(processes: usize, patience: Duration, run: &Run) -> io::Result<(Cluster, Children)> {
    if let Some(rank) = env::var(RANK).ok().and_then(|rank| rank.parse().ok()) {
        return Ok((follow(rank, patience, run.clone())?, Children::default()));
    }
    let listeners = (0..processes).map(|_| TcpListener::bind((Ipv4Addr::LOCALHOST, 0)));
    let mut listeners = listeners.collect::<io::Result<Vec<_>>>()?;
    let mut briefing = Cluster::new_secret()?;
    for listener in &listeners {
        briefing += &format!(" {}", listener.local_addr()?);
    }
    let (cluster, mut children) = (place(listeners.remove(0), &briefing, 0, patience)?, Children::default());
    for (rank, listener) in (1..).zip(listeners) {
        let mut command = Command::new(env::current_exe()?);
        command.args(env::args_os().skip(1)).env(RANK, rank.to_string());
        let mut child = command.stdin(Stdio::piped()).stdout(OwnedFd::from(listener)).stderr(Stdio::piped()).spawn()?;
        // A child that is gone already is mourned like any other.
        let _ = writeln!(child.stdin.as_mut().expect("it is piped"), "{briefing}");
        let (mut stderr, (sender, said)) = (child.stderr.take().expect("it is piped"), mpsc::channel());
        let cluster = cluster.clone();
        children.0.push((child, said));
        shortage::needed(thread::Builder::new().spawn(move || {
            let mut text = Vec::new();
            let _ = stderr.read_to_end(&mut text);
            let _ = sender.send(String::from_utf8_lossy(&text).into_owned());
            thread::sleep(HEARSAY);
            cluster.mourn(rank);
        }));
    }
    Ok((cluster, children))
}

fn follow(rank: usize, patience: Duration, run: Run) -> io::Result<Cluster> {
    let mut briefing = String::new();
    io::stdin().read_line(&mut briefing)?;
    shortage::needed(thread::Builder::new().spawn(move || {
        let _ = io::copy(&mut io::stdin(), &mut io::sink());
        run.cancel();
    }));
    place(io::stdout().as_fd().try_clone_to_owned()?.into(), &briefing, rank, patience)
}

fn place(listener: TcpListener, briefing: &str, rank: usize, patience: Duration) -> io::Result<Cluster> {
    let (secret, hosts) = briefing.split_once(' ').unwrap_or_default();
    let hosts = hosts.replace(' ', "\n").parse().map_err(io::Error::other)?;
    Cluster::new(listener, hosts, rank, secret.as_bytes(), patience)
}

impl Children {
    /// Waits until all have ended, and returns what the `lost` one had to say.
    pub fn end(mut self, lost: Option<usize>) -> String {
        self.0.iter_mut().for_each(|(child, _)| child.stdin = None);
        let (deadline, mut last_words) = (Instant::now() + GRACE, String::new());
        for (rank, (mut child, said)) in (1..).zip(self.0) {
            let patience =
                if lost == Some(rank) { HEARSAY } else { deadline.saturating_duration_since(Instant::now()) };
            match said.recv_timeout(patience) {
                Ok(text) if lost == Some(rank) => last_words = text,
                Ok(_) => {}
                Err(_) => drop(child.kill()),
            }
            let _ = child.wait();
        }
        last_words
    }
}
