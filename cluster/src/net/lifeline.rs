//! The connection between two ranks that lasts the whole run. It carries heartbeats, and the news that a rank is gone.

use std::io::{ErrorKind, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use spelunk_runtime::Cutoff;

use super::Shared;

/// A rank with which there will be no more searches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Trouble {
    pub rank: usize,
    pub cause: Cause,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    Absent = 1,
    Dead,
    Silent,
    Astray,
    Finished,
    Time,
    Interrupt,
}

const HEARTBEAT: [u8; 4] = [0; 4];

impl Cause {
    /// What a rank says that leaves at `cutoff`, or at its end.
    pub fn of_leaving(cutoff: Option<Cutoff>) -> Self {
        match cutoff {
            Some(Cutoff::Time) => Self::Time,
            Some(Cutoff::Interrupt) => Self::Interrupt,
            _ => Self::Finished,
        }
    }

    /// Whether the rank has told everybody itself. That does no harm unless they still need it.
    pub fn is_farewell(self) -> bool {
        matches!(self, Self::Finished | Self::Time | Self::Interrupt)
    }

    pub fn cutoff(self) -> Cutoff {
        match self {
            Self::Time => Cutoff::Time,
            Self::Interrupt => Cutoff::Interrupt,
            _ => Cutoff::Peer,
        }
    }
}

impl Trouble {
    fn encode(self) -> [u8; 4] {
        ((self.rank as u32) << 8 | self.cause as u32).to_le_bytes()
    }

    fn decode(message: [u8; 4], ranks: usize) -> Option<Self> {
        use Cause::*;
        let mut causes = [Absent, Dead, Silent, Astray, Finished, Time, Interrupt].into_iter();
        let rank = (u32::from_le_bytes(message) >> 8) as usize;
        causes.find(|&cause| cause as u8 == message[0] && rank < ranks).map(|cause| Self { rank, cause })
    }
}

impl Shared {
    /// Listens to `rank` for as long as it is there.
    pub(super) fn follow(&self, rank: usize, mut lifeline: TcpStream) {
        let mut message = HEARTBEAT;
        let cause = loop {
            match lifeline.set_read_timeout(Some(self.patience)).and_then(|()| lifeline.read_exact(&mut message)) {
                Ok(()) => match Trouble::decode(message, self.hosts.addresses().len()) {
                    Some(trouble) if trouble.cause.is_farewell() => return self.note(trouble),
                    Some(trouble) => self.note(trouble),
                    None => {}
                },
                Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut) => {
                    break Cause::Silent;
                }
                Err(_) => break Cause::Dead,
            }
        };
        self.note(Trouble { rank, cause });
    }

    /// Sends heartbeats until this rank leaves.
    pub(super) fn beat(&self) {
        let (mut state, pause) = (self.state(), (self.patience / 4).min(Duration::from_secs(1)));
        while !state.has_left {
            tell(&state.lifelines, HEARTBEAT);
            state = self.changed.wait_timeout_while(state, pause, |state| !state.has_left).expect("no panic").0;
        }
    }

    /// The first trouble counts. All ranks hear of it from here too, so that they name the same rank and not this one.
    pub(crate) fn note(&self, trouble: Trouble) {
        let mut state = self.state();
        if state.trouble.is_none() && (trouble.rank == self.rank || !trouble.cause.is_farewell()) {
            tell(&state.lifelines, trouble.encode());
        }
        state.trouble.get_or_insert(trouble);
        if !trouble.cause.is_farewell() {
            state.links.iter().for_each(hang_up);
        }
        self.is_troubled.store(true, Relaxed);
        self.changed.notify_all();
    }

    pub(super) fn say_farewell(&self, cause: Cause) {
        let mut state = self.state();
        if !std::mem::replace(&mut state.has_left, true) {
            tell(&state.lifelines, Trouble { rank: self.rank, cause }.encode());
        }
        self.changed.notify_all();
    }
}

/// A failure to write is for the reader of the same connection to notice.
fn tell(lifelines: &[Option<TcpStream>], message: [u8; 4]) {
    for mut lifeline in lifelines.iter().flatten() {
        let _ = lifeline.write_all(&message);
    }
}

/// Wakes every thread that waits on `stream`.
pub fn hang_up(stream: &TcpStream) {
    let _ = stream.shutdown(Shutdown::Both);
}
