//! Who belongs to a run, and who is still there.
//!
//! Every two ranks have a lifeline for the whole run, and a fresh link for each search. Both begin with a handshake.

mod door;
mod handshake;
mod hosts;
mod lifeline;
mod link;

use std::collections::HashMap;
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};
use std::{fmt, io, thread};

use spelunk_platform::shortage;
use spelunk_runtime::{Control, Cutoff};

pub use self::handshake::Refusal;
use self::handshake::{Call, Digest};
pub use self::hosts::{BadHosts, Hosts};
use self::lifeline::{Cause, Trouble};
pub(crate) use self::link::Links;

/// How long a waiting thread goes without a look at its control.
const POLL: Duration = Duration::from_millis(20);

/// One process's place in a run on several.
pub struct Cluster {
    shared: Arc<Shared>,
    listener: Arc<TcpListener>,
    address: SocketAddr,
}

/// A rank that a search needed and did not have.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("rank {rank} at {address} {what}")]
#[non_exhaustive]
pub struct Loss {
    /// The rank.
    pub rank: usize,
    /// Its line in the list of hosts.
    pub address: String,
    what: String,
}

struct Shared {
    hosts: Hosts,
    rank: usize,
    secret: Vec<u8>,
    patience: Duration,
    subject: OnceLock<Digest>,
    /// Whether the state has trouble, for those who look often.
    is_troubled: AtomicBool,
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    lifelines: Vec<Option<TcpStream>>,
    /// The ranks that have been let in.
    taken: Vec<bool>,
    /// Links for searches that this rank has yet to begin, and those of the search under way.
    arrivals: HashMap<Call, TcpStream>,
    links: Vec<TcpStream>,
    searches: u32,
    trouble: Option<Trouble>,
    /// Whether the trouble has cost a search.
    is_missed: bool,
    has_left: bool,
    refusals: usize,
    warnings: Vec<String>,
}

impl Shared {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Cluster {
    /// The place of `rank` among `hosts`, for which `listener` has been bound. A peer counts as lost when it has not
    /// come, or has said nothing, for as long as `patience`.
    pub fn new(
        listener: TcpListener,
        hosts: Hosts,
        rank: usize,
        secret: &[u8],
        patience: Duration,
    ) -> io::Result<Self> {
        let ranks = hosts.addresses().len();
        if rank >= ranks {
            return Err(io::Error::new(io::ErrorKind::InvalidInput, format!("there is no rank {rank}")));
        }
        let state =
            State { lifelines: (0..ranks).map(|_| None).collect(), taken: vec![false; ranks], ..State::default() };
        let shared = Shared {
            hosts,
            rank,
            secret: secret.into(),
            patience: patience.clamp(Duration::from_millis(1), Duration::from_secs(u32::MAX.into())),
            subject: OnceLock::new(),
            is_troubled: false.into(),
            state: state.into(),
            changed: Condvar::new(),
        };
        Ok(Self { shared: shared.into(), address: listener.local_addr()?, listener: listener.into() })
    }

    /// The most file descriptors that a rank has open for a run of so many `ranks`.
    pub fn descriptors(ranks: usize) -> usize {
        // For each peer: a lifeline and its copy, a link and its three, and the link of the next search.
        7 * ranks
    }

    /// A secret that nobody can guess, for processes that are started together.
    pub fn new_secret() -> io::Result<String> {
        let mut bytes = [0; 16];
        getrandom::fill(&mut bytes).map_err(|error| io::Error::other(error.to_string()))?;
        Ok(format!("{:032x}", u128::from_le_bytes(bytes)))
    }

    /// This process's number, from 0.
    pub fn rank(&self) -> usize {
        self.shared.rank
    }

    /// How many processes there are.
    pub fn ranks(&self) -> usize {
        self.shared.hosts.addresses().len()
    }

    /// Waits for all other ranks, which must give the same `subject`. If one does not come, every search ends at once.
    /// Only the first call does anything.
    pub fn join(&self, subject: &[u8], control: &Control) -> Result<(), Refusal> {
        let shared = &self.shared;
        if shared.subject.set(hmac_sha256::Hash::hash(subject)).is_err() {
            return Ok(());
        }
        let (doorkeeper, heart, listener) = (shared.clone(), shared.clone(), self.listener.clone());
        shortage::needed(thread::Builder::new().spawn(move || doorkeeper.keep_door(&listener)));
        shortage::needed(thread::Builder::new().spawn(move || heart.beat()));
        let deadline = Instant::now() + shared.patience;
        let is_hopeful =
            |state: &State| control.peek().is_ok() && state.trouble.is_none_or(|it| it.cause.is_farewell());
        for rank in 0..shared.rank {
            if let Some(lifeline) = shared.dial(rank, 0, deadline, || is_hopeful(&shared.state()))? {
                shared.befriend(rank, lifeline);
            }
        }
        let mut state = shared.state();
        while let Some(rank) = (0..self.ranks()).find(|&rank| rank != shared.rank && state.lifelines[rank].is_none()) {
            if !is_hopeful(&state) {
                break;
            } else if Instant::now() >= deadline {
                drop(state);
                shared.note(Trouble { rank, cause: Cause::Absent });
                break;
            }
            state = shared.changed.wait_timeout(state, POLL).unwrap_or_else(PoisonError::into_inner).0;
        }
        Ok(())
    }

    /// Whether a search may go on.
    pub(crate) fn check(&self) -> Result<(), Cutoff> {
        if !self.shared.is_troubled.load(Relaxed) {
            return Ok(());
        }
        let mut state = self.shared.state();
        state.is_missed = true;
        Err(state.trouble.map_or(Cutoff::Peer, |trouble| trouble.cause.cutoff()))
    }

    /// Takes note that the process of `rank` has ended, which its parent may know before it was to join.
    pub fn mourn(&self, rank: usize) {
        self.shared.note(Trouble { rank, cause: Cause::Dead });
    }

    /// The rank for want of which a search has ended with [`Cutoff::Peer`].
    pub fn loss(&self) -> Option<Loss> {
        let (state, seconds) = (self.shared.state(), self.shared.patience.as_secs_f64());
        let Trouble { rank, cause } = state.trouble.filter(|_| state.is_missed)?;
        let what = match cause {
            Cause::Absent => format!("has not come within {seconds} s"),
            Cause::Dead => "has died, or its connection has broken".into(),
            Cause::Silent => format!("has not answered for {seconds} s"),
            Cause::Astray => "has another layout of states, question or checkpoint".into(),
            Cause::Finished => "has left before the end".into(),
            Cause::Time | Cause::Interrupt => return None,
        };
        Some(Loss { rank, address: self.shared.hosts.addresses()[rank].clone(), what })
    }

    /// The callers that were turned away since the last call, in sentences. Only the first few of a run are listed.
    pub fn take_warnings(&self) -> Vec<String> {
        std::mem::take(&mut self.shared.state().warnings)
    }

    /// Tells the others that this rank is done, and at which limit if it has reached one. Dropping it does so too.
    pub fn leave(&self, cutoff: Option<Cutoff>) {
        self.shared.say_farewell(Cause::of_leaving(cutoff));
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        self.leave(None);
        self.shared.state().lifelines.iter().flatten().for_each(lifeline::hang_up);
        // The doorkeeper only looks up when somebody calls.
        let _ = TcpStream::connect_timeout(&self.address, POLL);
    }
}

/// Leaves out the secret.
impl fmt::Debug for Cluster {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "rank {} of {:?}", self.shared.rank, self.shared.hosts)
    }
}
