//! The connections of one search, in a form that timely can be trusted with.
//!
//! timely's threads panic when a socket fails, and the program would abort. So a [`Link`] never fails. It reports the
//! loss, waits until no worker reads any more, and then plays the end of an orderly stream.

use std::io::{self, ErrorKind, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use spelunk_runtime::{Control, Cutoff};
use timely::communication::Hooks;
use timely::communication::allocator::ProcessBuilder;
use timely::communication::allocator::zero_copy::allocator::TcpBuilder;
use timely::communication::allocator::zero_copy::initialize::{CommsGuard, initialize_networking_from_sockets};
use timely::communication::allocator::zero_copy::stream::Stream;

use super::handshake::{Call, Digest};
use super::lifeline::{Cause, Trouble, hang_up};
use super::{Cluster, POLL, Shared};

/// A peer also drops its links when a third rank is lost. The lifelines get this long to tell the true cause.
const HEARSAY: Duration = Duration::from_secs(1);
/// timely starts each message with six big-endian words. The fifth is its length, and 0 ends the stream.
const HEADER_BYTES: usize = 48;
const LENGTH_WORD: usize = 4;

/// The links of one search. They must outlive its workers.
pub struct Links {
    common: Arc<Common>,
    threads: Option<CommsGuard>,
}

struct Common {
    shared: Arc<Shared>,
    sent: AtomicU64,
    is_over: AtomicBool,
}

impl Links {
    /// Meets the other ranks, which must have come to the same `task`, and makes a way in for each worker. All ranks
    /// get as many workers as the one with the fewest `threads`.
    pub fn open(
        cluster: &Cluster,
        task: &[u8],
        threads: usize,
        control: &Control,
    ) -> Result<(Self, Vec<TcpBuilder>), Cutoff> {
        let shared = &cluster.shared;
        let check = || {
            if let Err(cutoff) = control.peek() {
                shared.note(Trouble { rank: shared.rank, cause: Cause::of_leaving(Some(cutoff)) });
            }
            cluster.check()
        };
        let lose = |rank, cause| {
            shared.note(Trouble { rank, cause });
            cluster.check().err().unwrap_or(Cutoff::Peer)
        };
        let mut streams = connect(shared, &check, &lose)?;
        let threads = compare(&mut streams, hmac_sha256::Hash::hash(task), threads, &check, &lose)?;
        let copies: io::Result<Vec<_>> = streams.iter().flatten().map(TcpStream::try_clone).collect();
        shared.state().links = copies.map_err(|_| lose(shared.rank, Cause::Dead))?;

        let common = Arc::new(Common { shared: shared.clone(), sent: 0.into(), is_over: false.into() });
        let link = |(rank, stream): (usize, Option<_>)| Some(Link::new(stream?, rank, &common));
        let (links, hooks) = (streams.into_iter().enumerate().map(link).collect(), Hooks::default());
        let inner = ProcessBuilder::new_typed_vector(threads, hooks.refill.clone(), None);
        let (builders, guard) = initialize_networking_from_sockets(inner, links, shared.rank, threads, hooks)
            .map_err(|_| lose(shared.rank, Cause::Dead))?;
        Ok((Self { common, threads: Some(guard) }, builders))
    }

    /// The bytes that this rank has written to the others.
    pub fn sent_bytes(&self) -> u64 {
        self.common.sent.load(Relaxed)
    }
}

/// Waits for the others to close their ends, unless one is lost.
impl Drop for Links {
    fn drop(&mut self) {
        let shared = &self.common.shared;
        self.common.is_over.store(true, Relaxed);
        if shared.is_troubled.load(Relaxed) {
            shared.state().links.iter().for_each(hang_up);
        }
        drop(self.threads.take());
        shared.state().links.clear();
    }
}

/// A stream to each other rank. Those may be long in coming, as when they wait for rustc.
fn connect(
    shared: &Shared,
    check: &impl Fn() -> Result<(), Cutoff>,
    lose: &impl Fn(usize, Cause) -> Cutoff,
) -> Result<Vec<Option<TcpStream>>, Cutoff> {
    check()?;
    shared.state().searches += 1;
    let (search, deadline) = (shared.state().searches, Instant::now() + shared.patience);
    let stream_to = |rank: usize| {
        if rank < shared.rank {
            let stream = shared.dial(rank, search, deadline, || check().is_ok()).ok().flatten();
            return stream.map(Some).ok_or_else(|| check().err().unwrap_or_else(|| lose(rank, Cause::Absent)));
        }
        let call = Call { from: rank, to: shared.rank, search };
        loop {
            let mut state = shared.state();
            match state.arrivals.remove(&call) {
                None if rank != shared.rank => drop(shared.changed.wait_timeout(state, POLL)),
                stream => return Ok(stream),
            }
            check()?;
        }
    };
    (0..shared.hosts.addresses().len()).map(stream_to).collect()
}

/// Returns the fewest threads of any rank.
fn compare(
    streams: &mut [Option<TcpStream>],
    task: Digest,
    mut threads: usize,
    check: &impl Fn() -> Result<(), Cutoff>,
    lose: &impl Fn(usize, Cause) -> Cutoff,
) -> Result<usize, Cutoff> {
    let own = [&task[..], &(threads as u32).to_le_bytes()].concat();
    for stream in streams.iter_mut().flatten() {
        // A broken stream shows when it is read.
        let _ = stream.write_all(&own).and_then(|()| stream.set_read_timeout(Some(POLL)));
    }
    for (rank, stream) in streams.iter_mut().enumerate().filter_map(|(rank, it)| Some((rank, it.as_mut()?))) {
        let (mut theirs, mut filled, mut broken) = ([0; size_of::<Digest>() + 4], 0, None);
        while filled < theirs.len() {
            check()?;
            match stream.read(&mut theirs[filled..]).map_err(|error| error.kind()) {
                Ok(count @ 1..) => filled += count,
                Err(ErrorKind::WouldBlock | ErrorKind::TimedOut | ErrorKind::Interrupted) => {}
                _ if broken.get_or_insert_with(Instant::now).elapsed() < HEARSAY => std::thread::sleep(POLL),
                _ => return Err(lose(rank, Cause::Dead)),
            }
        }
        let (their_task, their_threads) = theirs.split_last_chunk().expect("it has the room");
        if their_task != task {
            return Err(lose(rank, Cause::Astray));
        }
        threads = threads.min(u32::from_le_bytes(*their_threads) as usize).max(1);
        stream.set_read_timeout(None).map_err(|_| lose(rank, Cause::Dead))?;
    }
    Ok(threads)
}

struct Link {
    stream: TcpStream,
    rank: usize,
    common: Arc<Common>,
    /// Where the reader is: so far into a header, or so far from the end of a message, or past the last.
    header: Vec<u8>,
    payload: usize,
    has_ended: bool,
    is_broken: bool,
}

impl Link {
    fn new(stream: TcpStream, rank: usize, common: &Arc<Common>) -> Self {
        Self {
            stream,
            rank,
            common: common.clone(),
            header: Vec::new(),
            payload: 0,
            has_ended: false,
            is_broken: false,
        }
    }

    fn track(&mut self, mut bytes: &[u8]) {
        while !bytes.is_empty() {
            let (part, rest) = bytes.split_at(self.next_part().min(bytes.len()));
            bytes = rest;
            if self.payload > 0 {
                self.payload -= part.len();
                continue;
            }
            self.header.extend(part);
            if self.header.len() == HEADER_BYTES {
                self.payload = u64::from_be_bytes(self.header.as_chunks().0[LENGTH_WORD]) as usize;
                self.has_ended = self.payload == 0;
                self.header.clear();
            }
        }
    }

    fn next_part(&self) -> usize {
        if self.payload > 0 { self.payload } else { HEADER_BYTES - self.header.len() }
    }

    /// Returns when the workers are gone.
    fn break_off(&mut self) {
        let (since, Common { shared, is_over, .. }) = (Instant::now(), &*self.common);
        while !is_over.load(Relaxed) {
            if since.elapsed() > HEARSAY {
                shared.note(Trouble { rank: self.rank, cause: Cause::Dead });
            }
            std::thread::sleep(Duration::from_millis(2));
        }
        self.is_broken = true;
    }
}

impl Read for Link {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = loop {
            if self.has_ended {
                return Ok(0);
            } else if self.is_broken {
                let count = self.next_part().min(buffer.len());
                buffer[..count].fill(0);
                break count;
            }
            match self.stream.read(buffer) {
                Ok(count @ 1..) => break count,
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                _ => self.break_off(),
            }
        };
        self.track(&buffer[..count]);
        Ok(count)
    }
}

impl Write for Link {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.stream.write_all(bytes).is_err() {
            self.break_off();
        }
        self.common.sent.fetch_add(bytes.len() as u64, Relaxed);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Stream for Link {
    fn try_clone(&self) -> io::Result<Self> {
        Ok(Self::new(self.stream.try_clone()?, self.rank, &self.common))
    }

    /// timely only ever asks for blocking, which it is.
    fn set_nonblocking(&self, _: bool) -> io::Result<()> {
        Ok(())
    }

    fn shutdown(&self, how: Shutdown) -> io::Result<()> {
        self.stream.shutdown(how).or(Ok(()))
    }
}
