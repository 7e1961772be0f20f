//! The union-find structure of UFSCC: sets of states that are known to share a component.
//!
//! A set's leader is its least id, and knows the workers that have entered the set. The members that are not yet
//! **retired** hang on a ring, from which any of those workers picks the next one to explore. Only a retired member's
//! link is changed without a lock, and only so as to skip retired ones. So every member leads to all that are live.
//!
//! A union locks the higher leader and a live member of each ring. The unions in progress therefore form a forest: no
//! two wait for each other, and no two splice the same rings, which would part them again.
//!
//! A worker that is alone has every live member on its own path. It needs neither rings nor locks, only the parents.

#[cfg(not(feature = "wide-ids"))]
use std::sync::atomic::AtomicU32 as AtomicId;
#[cfg(feature = "wide-ids")]
use std::sync::atomic::AtomicU64 as AtomicId;
use std::sync::atomic::Ordering::{Acquire, Release, SeqCst};

use crossbeam_utils::Backoff;
use spelunk_platform::cpu;

use crate::graph::Means;
use crate::memory::{OutOfMemory, Region};
use crate::store::StateId;

// The fields of a state. A link is an id plus one, and zero links a state to itself.
const PARENT: usize = 0;
const NEXT: usize = 1;
const FLAGS: usize = 2;
/// From here on, a bit for each worker.
const WORKERS: usize = 3;

// The flags.
const RETIRED: StateId = 1;
/// Its link on the ring is being changed, and meanwhile it cannot retire.
const SPLICING: StateId = 2;
/// It is giving up the lead of its set, or has done so.
const YIELDING: StateId = 4;

#[derive(Debug)]
pub(super) struct Sets {
    region: Region,
    ids: usize,
    workers: usize,
    /// How many fields a state has.
    fields: usize,
}

impl Sets {
    /// Each of `ids` in a set of its own.
    pub fn new(ids: usize, workers: usize, means: &Means) -> Result<Self, OutOfMemory> {
        let fields = if workers == 1 { 1 } else { WORKERS + workers.div_ceil(32) };
        Ok(Self {
            region: means.resources.region((ids * fields * size_of::<StateId>()).div_ceil(8))?,
            ids,
            workers,
            fields,
        })
    }

    pub fn ids(&self) -> usize {
        self.ids
    }

    pub fn workers(&self) -> usize {
        self.workers
    }

    #[inline(always)]
    pub fn is_shared(&self) -> bool {
        self.workers > 1
    }

    #[inline(always)]
    fn all_fields(&self) -> &[AtomicId] {
        cfg_select! {
            feature = "wide-ids" => self.region.shared(),
            _ => self.region.shared_halves(),
        }
    }

    #[inline(always)]
    fn field(&self, state: StateId, field: usize) -> &AtomicId {
        &self.all_fields()[state as usize * self.fields + field]
    }

    #[inline(always)]
    fn link(&self, state: StateId, field: usize) -> StateId {
        self.field(state, field).load(Acquire).checked_sub(1).unwrap_or(state)
    }

    #[inline(always)]
    fn set_link(&self, state: StateId, field: usize, target: StateId) {
        self.field(state, field).store(target + 1, Release);
    }

    #[inline(always)]
    pub fn prefetch(&self, state: StateId) {
        cpu::prefetch(self.all_fields(), state as usize * self.fields);
    }

    #[inline(always)]
    pub fn is_leader(&self, state: StateId) -> bool {
        self.link(state, PARENT) == state
    }

    /// The leader of the set of `state`. The way there is halved.
    #[inline(always)]
    pub fn find(&self, mut state: StateId) -> StateId {
        loop {
            let parent = self.link(state, PARENT);
            let grandparent = self.link(parent, PARENT);
            if grandparent == parent {
                return parent;
            }
            self.set_link(state, PARENT, grandparent);
            state = grandparent;
        }
    }

    /// The leaders of two states, unless they are in one set.
    #[inline(always)]
    pub fn apart(&self, mut one: StateId, mut other: StateId) -> Option<[StateId; 2]> {
        loop {
            (one, other) = (self.find(one), self.find(other));
            if one == other {
                return None;
            } else if self.is_leader(one) {
                return Some([one, other]);
            }
        }
    }

    /// Notes that `worker` enters the set of `leader`, and says whether it is known to have been there before.
    /// A union at the same time can lose the note, which only makes the worker enter the set twice.
    #[inline(always)]
    pub fn enter(&self, leader: StateId, worker: usize) -> bool {
        if self.is_shared() {
            let (workers, own) = (self.field(leader, WORKERS + worker / 32), 1 << (worker % 32));
            return workers.load(Acquire) & own != 0 || workers.fetch_or(own, SeqCst) & own != 0;
        }
        let was_there = self.field(leader, PARENT).load(Acquire) != 0;
        self.set_link(leader, PARENT, leader);
        was_there
    }

    /// Joins the sets of two states of one component. Returns the leaders that they had, unless they were one already.
    #[inline(always)]
    pub fn unite(&self, one: StateId, other: StateId) -> Option<[StateId; 2]> {
        if self.is_shared() {
            return self.unite_shared(one, other);
        }
        self.apart(one, other).inspect(|&[one, other]| self.set_link(one.max(other), PARENT, one.min(other)))
    }

    fn unite_shared(&self, one: StateId, other: StateId) -> Option<[StateId; 2]> {
        let backoff = Backoff::new();
        let (low, high) = loop {
            let [one, other] = self.apart(one, other)?;
            if self.field(one.max(other), FLAGS).fetch_or(YIELDING, SeqCst) & YIELDING == 0 {
                break (one.min(other), one.max(other));
            }
            backoff.snooze();
        };
        let seams = [one, other].map(|state| self.lock_seam(state));
        let [after_one, after_other] = seams.map(|seam| self.link(seam, NEXT));
        self.set_link(seams[0], NEXT, after_other);
        self.set_link(seams[1], NEXT, after_one);
        self.set_link(high, PARENT, low);
        (WORKERS..self.fields).for_each(|field| self.hand_over(high, field));
        seams.iter().for_each(|&seam| _ = self.field(seam, FLAGS).fetch_and(!SPLICING, SeqCst));
        Some([low, high])
    }

    /// Locks a live member of the set of `state`.
    fn lock_seam(&self, mut state: StateId) -> StateId {
        loop {
            state = self.pick(state).expect("a set that is only part of its component has a live member");
            if self.try_flag(state, SPLICING) {
                return state;
            }
        }
    }

    /// Tells the leader of `state` about the workers in a field of that.
    fn hand_over(&self, state: StateId, field: usize) {
        let (workers, known) = (self.field(state, field).load(Acquire), self.field(self.find(state), field));
        if workers & !known.load(Acquire) != 0 {
            known.fetch_or(workers, SeqCst);
        }
    }

    /// Sets `flag`, unless `state` is retired or being spliced.
    fn try_flag(&self, state: StateId, flag: StateId) -> bool {
        let flagged = |flags: StateId| (flags & (RETIRED | SPLICING) == 0).then_some(flags | flag);
        self.field(state, FLAGS).fetch_update(SeqCst, Acquire, flagged).is_ok()
    }

    /// Waits for the end of a union that splices `state`.
    #[inline(always)]
    pub fn is_retired(&self, state: StateId) -> bool {
        let backoff = Backoff::new();
        loop {
            match self.field(state, FLAGS).load(Acquire) {
                flags if flags & SPLICING == 0 => return flags & RETIRED != 0,
                _ => backoff.snooze(),
            }
        }
    }

    /// Notes that each successor of `state` is in its set or in a complete component.
    pub fn retire(&self, state: StateId) {
        while !self.is_retired(state) && !self.try_flag(state, RETIRED) {}
    }

    /// The first live member on the ring from `state` on. If there is none, the set is a complete component.
    #[inline]
    pub fn pick(&self, mut state: StateId) -> Option<StateId> {
        while self.is_retired(state) {
            let next = self.link(state, NEXT);
            if next == state {
                return None;
            } else if !self.is_retired(next) {
                return Some(next);
            }
            let beyond = self.link(next, NEXT);
            self.set_link(state, NEXT, beyond);
            state = beyond;
        }
        Some(state)
    }
}
