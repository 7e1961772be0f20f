//! One worker's end of the dataflow: parcels go in for any worker, and timely says when an epoch's have all arrived.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::io::Write;
use std::rc::Rc;
use std::time::{Duration, Instant};

use timely::bytes::arc::Bytes;
use timely::communication::allocator::zero_copy::allocator::TcpBuilder;
use timely::communication::{Allocator, Push};
use timely::container::CapacityContainerBuilder;
use timely::dataflow::InputHandle;
use timely::dataflow::channels::pact::DistributorPact;
use timely::dataflow::channels::pushers::exchange::Distributor;
use timely::dataflow::channels::{ContainerBytes, Message};
use timely::dataflow::operators::Operator;
use timely::progress::Stamp;
use timely::worker::Worker;
use timely::{Accountable, WorkerConfig};

/// Waking a thread that sleeps takes longer than a narrow level does, so a worker stays awake for this long.
const WAKEFUL: Duration = Duration::from_micros(300);
/// A worker that had to wait longer than this for its core has lent it to another program, and gets it back sooner by
/// sleeping. It then does so for a while.
const CROWDED: Duration = Duration::from_millis(1);
const SLEEPY: Duration = Duration::from_millis(30);
const LONGEST_SLEEP: Duration = Duration::from_millis(10);

/// Words for one worker. They are copied as they are, so the cost of a parcel does not depend on what it holds.
#[derive(Clone, Debug, Default)]
pub struct Parcel {
    pub to: usize,
    pub records: Vec<u64>,
    /// In the last parcel of an epoch, the sender's number and then its vote. That saves a message in each level.
    pub vote: Vec<u64>,
}

impl Accountable for Parcel {
    fn record_count(&self) -> i64 {
        (!self.vote.is_empty() || !self.records.is_empty()).into()
    }
}

impl ContainerBytes for Parcel {
    fn from_bytes(bytes: Bytes) -> Self {
        let (length, rest) = bytes.as_chunks().0.split_first().expect("a parcel has the length of its vote");
        let (vote, records) = rest.split_at(u64::from_ne_bytes(*length) as usize);
        let [vote, records] = [vote, records].map(|words| words.iter().copied().map(u64::from_ne_bytes).collect());
        Self { to: 0, records, vote }
    }

    fn length_in_bytes(&self) -> usize {
        8 * (1 + self.vote.len() + self.records.len())
    }

    fn into_bytes<W: Write>(&self, writer: &mut W) {
        for words in [&[self.vote.len() as u64][..], &self.vote, &self.records] {
            writer.write_all(bytemuck::cast_slice(words)).expect("timely has made room for the length");
        }
    }
}

struct ByAddress;

impl Distributor<Parcel> for ByAddress {
    fn partition<T: Clone, P: Push<Message<T, Parcel>>>(
        &mut self,
        parcel: &mut Parcel,
        stamp: &Stamp<T>,
        to: &mut [P],
    ) {
        let pusher = &mut to[parcel.to];
        Message::push_at(parcel, stamp.clone(), pusher);
    }

    fn flush<T: Clone, P: Push<Message<T, Parcel>>>(&mut self, _: &Stamp<T>, _: &mut [P]) {}
}

#[derive(Default)]
struct Inbox {
    /// By the parity of their epoch, since a peer is at most one ahead.
    parcels: [VecDeque<Parcel>; 2],
    /// No more will come for the epochs before this.
    frontier: u64,
}

pub struct Exchange {
    input: InputHandle<u64, CapacityContainerBuilder<Parcel>>,
    worker: Worker,
    inbox: Rc<RefCell<Inbox>>,
    epoch: u64,
    sleepy_until: Instant,
}

impl Exchange {
    pub fn new(builder: TcpBuilder) -> Self {
        // Without a clock it would never sleep.
        let mut worker = Worker::new(WorkerConfig::default(), Allocator::Tcp(builder.build()), Some(Instant::now()));
        let (mut input, inbox) = (InputHandle::new(), Rc::<RefCell<Inbox>>::default());
        let filled = inbox.clone();
        worker.dataflow::<u64, _, _>(|scope| {
            input.to_stream(scope).sink(DistributorPact(|_| ByAddress), "Inbox", move |(parcels, frontier)| {
                let mut inbox = filled.borrow_mut();
                parcels.for_each(|sent, parcel| {
                    inbox.parcels[*sent.stamp().expect_singleton() as usize % 2].push_back(std::mem::take(parcel));
                });
                inbox.frontier = frontier.frontier().first().copied().unwrap_or(u64::MAX);
            });
        });
        Self { input, worker, inbox, epoch: 0, sleepy_until: Instant::now() }
    }

    pub fn index(&self) -> usize {
        self.worker.index()
    }

    pub fn workers(&self) -> usize {
        self.worker.peers()
    }

    pub fn send(&mut self, mut parcel: Parcel) {
        if parcel.to == self.index() {
            self.inbox.borrow_mut().parcels[self.epoch as usize % 2].push_back(parcel);
        } else {
            self.input.send_batch(&mut parcel);
        }
    }

    /// The next parcel of this epoch, of those that have arrived.
    pub fn receive(&mut self) -> Option<Parcel> {
        self.inbox.borrow_mut().parcels[self.epoch as usize % 2].pop_front()
    }

    /// Looks for what has arrived.
    pub fn step(&mut self) {
        self.worker.step();
    }

    /// The same for a worker that has had nothing to do `since` then.
    pub fn wait(&mut self, since: Instant) {
        let now = Instant::now();
        if now - since > WAKEFUL || now < self.sleepy_until {
            self.worker.step_or_park(Some(LONGEST_SLEEP));
            return;
        }
        // timely's threads may need this core to move the bytes that are waited for.
        std::thread::yield_now();
        if now.elapsed() > CROWDED {
            self.sleepy_until = now + SLEEPY;
        }
        self.step();
    }

    /// Promises to send no more in this epoch.
    pub fn close(&mut self) {
        self.input.advance_to(self.epoch + 1);
        self.step();
    }

    /// Goes on to the next epoch, if every worker has closed this one and all its parcels have been received.
    pub fn turn_over(&mut self) -> bool {
        let inbox = self.inbox.borrow();
        let is_over = inbox.frontier > self.epoch && inbox.parcels[self.epoch as usize % 2].is_empty();
        self.epoch += u64::from(is_over);
        is_over
    }
}
