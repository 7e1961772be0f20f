//! Making connections: each rank calls those below it, and is called by those above.

use std::io::{self, ErrorKind};
use std::net::{TcpListener, TcpStream, ToSocketAddrs};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread;
use std::time::{Duration, Instant};

use spelunk_platform::shortage;

use super::handshake::{self, Call, Failure, Refusal, Terms};
use super::lifeline::{Cause, Trouble};
use super::{Hosts, Shared};

/// Further callers are hung up on while so many handshakes are under way. A rank calls again.
const MOST_HANDSHAKES: usize = Hosts::MOST / 4;
const MOST_WARNINGS: usize = 20;
const LONGEST_PAUSE: Duration = Duration::from_millis(200);
const CONNECTING: Duration = Duration::from_secs(2);

impl Shared {
    fn terms(&self) -> Terms<'_> {
        let subject = self.subject.get().expect("a rank has joined before it calls or answers");
        Terms { secret: &self.secret, subject, ranks: self.hosts.addresses().len() }
    }

    /// Answers calls until this rank leaves, each on a thread of its own, so that a slow caller holds nobody up.
    pub(super) fn keep_door(self: Arc<Self>, listener: &TcpListener) {
        let busy = Arc::new(AtomicUsize::new(0));
        for stream in listener.incoming().take_while(|_| !self.state().has_left) {
            let Some(stream) = stream.ok().filter(|_| busy.load(Relaxed) < MOST_HANDSHAKES) else {
                thread::sleep(Duration::from_millis(1));
                continue;
            };
            let (shared, own) = (self.clone(), busy.clone());
            busy.fetch_add(1, Relaxed);
            let answer = move || {
                shared.answer(stream);
                own.fetch_sub(1, Relaxed);
            };
            if thread::Builder::new().spawn(answer).is_err() {
                busy.fetch_sub(1, Relaxed);
            }
        }
    }

    fn answer(self: Arc<Self>, mut stream: TcpStream) {
        let (Ok(caller), Ok(())) = (stream.peer_addr(), stream.set_nodelay(true)) else { return };
        let is_free = |call: Call| call.search > 0 || !std::mem::replace(&mut self.state().taken[call.from], true);
        match handshake::answer(&mut stream, &self.terms(), self.rank, is_free) {
            Ok(call) if call.search == 0 => self.befriend(call.from, stream),
            Ok(call) => {
                self.state().arrivals.insert(call, stream);
                self.changed.notify_all();
            }
            Err(Failure::Refused(refusal)) => {
                let mut state = self.state();
                state.refusals += 1;
                if state.refusals <= MOST_WARNINGS {
                    state.warnings.push(format!("a call from {caller} was turned away: {refusal}"));
                }
            }
            Err(Failure::Broken(_)) => {}
        }
    }

    pub(super) fn befriend(self: &Arc<Self>, rank: usize, lifeline: TcpStream) {
        let (shared, reader) = (self.clone(), lifeline.try_clone());
        let follow = |reader| shortage::needed(thread::Builder::new().spawn(move || shared.follow(rank, reader)));
        let followed = reader.map(follow);
        match followed.and_then(|_| lifeline.set_write_timeout(Some(self.patience))) {
            Ok(()) => self.state().lifelines[rank] = Some(lifeline),
            Err(_) => self.note(Trouble { rank, cause: Cause::Dead }),
        }
        self.changed.notify_all();
    }

    /// Calls `rank` until it answers, the time is up, or it is no longer `wanted`.
    ///
    /// Rank 0 decides who belongs to the run. If another rank refuses, then that one is wrong and may yet be replaced.
    pub(super) fn dial(
        &self,
        rank: usize,
        search: u32,
        deadline: Instant,
        wanted: impl Fn() -> bool,
    ) -> Result<Option<TcpStream>, Refusal> {
        let mut pause = Duration::from_millis(1);
        while wanted() {
            match self.call(Call { from: self.rank, to: rank, search }) {
                Ok(stream) => return Ok(Some(stream)),
                Err(Failure::Refused(refusal)) if rank == 0 && refusal != Refusal::Stranger => return Err(refusal),
                Err(failure) if Instant::now() >= deadline => {
                    let cause = match failure {
                        Failure::Refused(refusal) => refusal.to_string(),
                        Failure::Broken(error) => error.to_string(),
                    };
                    self.state().warnings.push(format!("the last call to rank {rank} failed: {cause}"));
                    self.note(Trouble { rank, cause: Cause::Absent });
                    break;
                }
                Err(_) => thread::sleep(pause),
            }
            pause = LONGEST_PAUSE.min(2 * pause);
        }
        Ok(None)
    }

    fn call(&self, call: Call) -> Result<TcpStream, Failure> {
        let mut stream = Err(ErrorKind::AddrNotAvailable.into());
        for address in self.hosts.addresses()[call.to].to_socket_addrs()? {
            stream = stream.or_else(|_: io::Error| TcpStream::connect_timeout(&address, CONNECTING));
        }
        let mut stream = stream?;
        stream.set_nodelay(true)?;
        handshake::call(&mut stream, &self.terms(), call).map(|()| stream)
    }
}
