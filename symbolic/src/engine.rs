//! All that the operations on the diagrams of one model share, in one order of its cells.
//!
//! The operations are methods, in a file for each kind. Only those of [`forward`](crate::forward) and
//! [`backward`](crate::backward) collect garbage. What they hold lies in [frames](crate::frame), and what their callers
//! hold is a [`Set`].

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Weak};

use foldhash::HashMap;
use spelunk_base::IdVec;
use spelunk_ir::semantics::State;
use spelunk_ir::{Expr, Model};
use spelunk_runtime::Cutoff;
use spelunk_runtime::memory::Lease;

use crate::cache::{Cache, MOST_IDS};
use crate::cells::Cells;
use crate::events::{Events, Translator};
use crate::execution::Execution;
use crate::forest::{Edge, Forest, NodeId};
use crate::frame::Frame;
use crate::levels::{Level, Levels, Order, Value};
use crate::relation::{Move, NEVER, RelationId, Relations};
use crate::term::{Connective, FALSE, Reading, TermId, Terms};
use crate::{Limits, Progress};

/// The work between two looks at the limits, which is about a millisecond. A unit of work is about one edge.
const POLL: u64 = 1 << 14;
/// Dead nodes often come back to life, with all that the caches know of them. So none is collected before the nodes take
/// this part of the budget, or so many bytes.
const FIRST_COLLECTION: (usize, usize) = (16, 512 << 20);

/// A node that no collection frees.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Set(Arc<NodeId>);

pub(crate) struct Engine<'a> {
    pub model: &'a Model,
    pub cells: &'a Cells,
    pub limits: &'a Limits<'a>,
    pub levels: Levels,
    pub terms: Terms,
    pub events: Events,
    pub relations: Relations,
    /// For each level, the events that reach up to it and change something.
    pub by_level: IdVec<Level, RelationId>,
    /// The union of all events.
    pub steps: RelationId,
    /// The condition that none of them is enabled, once an expression has asked for it.
    pub deadlock: Option<TermId>,
    /// For a long conjunction or disjunction, the operands that would decide it, if they can stand as events.
    pub deciders: HashMap<TermId, Option<RelationId>>,
    pub forest: Forest,
    /// The results of set operations, which are many and cheap, and so must not crowd out the others.
    pub set_cache: Cache,
    pub step_cache: Cache,
    pub frames: IdVec<Level, Frame>,
    /// Stacks, of which each call owns the part above that of its caller.
    pub edges: Vec<Edge>,
    pub moves: Vec<Move>,
    held: Vec<Weak<NodeId>>,
    /// The work so far.
    pub work: u64,
    end_of_turn: u64,
    /// Whether another order has won, which ends the turn too.
    is_beaten: &'a AtomicBool,
    next_poll: u64,
    /// The size of the forest at which the next collection is due. With 0, there is one at every chance.
    pub next_collection: usize,
    /// For terms, relations and dictionaries.
    lease: Lease,
}

impl Set {
    pub fn node(&self) -> NodeId {
        *self.0
    }
}

impl<'a> Engine<'a> {
    pub fn new(
        model: &'a Model,
        cells: &'a Cells,
        order: &Order,
        limits: &'a Limits<'a>,
        is_beaten: &'a AtomicBool,
    ) -> Result<Self, Cutoff> {
        let (levels, mut terms, mut relations) = (Levels::new(order, cells), Terms::default(), Relations::default());
        let events =
            Translator { model, cells, levels: &levels, terms: &mut terms, control: limits.control }.events()?;
        let mut starting: IdVec<Level, _> = vec![Vec::new(); order.len() + 1].into();
        for &event in &events.steps {
            if terms.operands(Connective::And, event).any(|part| terms.is_write(part)) {
                starting[terms.top(event)].push(event);
            }
        }
        let resources = &limits.resources;
        Ok(Self {
            by_level: starting.iter().map(|own| relations.union(own.clone(), &terms)).collect(),
            steps: relations.union(events.steps.clone(), &terms),
            deadlock: None,
            deciders: HashMap::default(),
            frames: starting.iter().map(|_| Frame::default()).collect(),
            forest: Forest::new(resources)?,
            set_cache: Cache::new(resources)?,
            step_cache: Cache::new(resources)?,
            edges: Vec::new(),
            moves: Vec::new(),
            held: Vec::new(),
            work: 0,
            end_of_turn: u64::MAX,
            next_poll: 0,
            next_collection: (resources.budget.limit() / FIRST_COLLECTION.0).clamp(1, FIRST_COLLECTION.1),
            lease: resources.budget.lease(),
            is_beaten,
            model,
            cells,
            limits,
            levels,
            terms,
            events,
            relations,
        })
    }

    pub fn initial(&self) -> State {
        State(self.cells.all.iter().map(|cell| cell.initial).collect())
    }

    /// Whether no event starts at `level`, so that every node there is saturated if its children are.
    pub fn is_quiet(&self, level: Level) -> bool {
        self.by_level[level] == NEVER
    }

    /// The value of an expression about one state, and where it faults.
    pub fn translate(&mut self, expr: &Expr) -> (TermId, TermId) {
        let mut asks_deadlock = false;
        expr.walk(&mut |part| asks_deadlock |= *part == Expr::Deadlock);
        if asks_deadlock && self.deadlock.is_none() {
            self.deadlock = Some(self.events.deadlock(&mut self.terms));
        }
        let mut execution = Execution::new(self.model, self.cells, &self.levels, &mut self.terms);
        execution.deadlock = self.deadlock.unwrap_or(FALSE);
        execution.is_wary = expr.may_fault(&|array| self.model.variables[array].initial.len());
        (execution.value(expr), execution.fault())
    }

    /// What is left of `term` once `level` is known to have `value`.
    #[inline]
    pub fn residue(&mut self, term: TermId, level: Level, value: Value) -> TermId {
        self.terms.residue(term, Reading { level, value, local: self.levels.local_state(level, value) })
    }

    /// The node with the edges from `start` to the top of their stack, which it takes off.
    #[inline]
    pub fn pop_node(&mut self, level: Level, start: usize) -> Result<NodeId, Cutoff> {
        let node = self.forest.intern(level, &self.edges[start..])?;
        self.edges.truncate(start);
        Ok(node)
    }

    pub fn hold(&mut self, node: NodeId) -> Set {
        if self.held.len() == self.held.capacity() {
            self.held.retain(|set| set.strong_count() > 0);
            self.held.reserve(self.held.len());
        }
        let set = Set(node.into());
        self.held.push(Arc::downgrade(&set.0));
        set
    }

    /// Drops what an operation that was cut short has left half built.
    pub fn unwind(&mut self) {
        self.frames.iter_mut().for_each(Frame::clear);
        self.edges.clear();
        self.moves.clear();
    }

    /// Has operations give up with [`Cutoff::Time`] after so much more `work`.
    pub fn end_turn_after(&mut self, work: u64) {
        self.end_of_turn = self.work.saturating_add(work);
        self.next_poll = self.next_poll.min(self.end_of_turn);
    }

    #[inline]
    pub fn spend(&mut self, work: usize) -> Result<(), Cutoff> {
        self.work += work as u64;
        if self.work < self.next_poll { Ok(()) } else { self.poll() }
    }

    #[cold]
    fn poll(&mut self) -> Result<(), Cutoff> {
        self.next_poll = self.end_of_turn.min(self.work + POLL);
        self.limits.control.check()?;
        (self.limits.report)(Progress::Nodes(self.forest.nodes() as u64));
        self.lease.resize(self.terms.bytes() + self.relations.bytes() + self.levels.bytes())?;
        if self.terms.len().max(self.relations.len()) > MOST_IDS / 2 {
            return Err(Cutoff::Memory);
        }
        if self.work < self.end_of_turn && !self.is_beaten.load(Relaxed) { Ok(()) } else { Err(Cutoff::Time) }
    }

    /// Every node that is still needed must be held, or lie in a frame.
    #[inline]
    pub fn collect_if_due(&mut self) -> Result<(), Cutoff> {
        if self.forest.bytes() < self.next_collection { Ok(()) } else { self.collect() }
    }

    #[cold]
    fn collect(&mut self) -> Result<(), Cutoff> {
        let held = self.held.iter().filter_map(Weak::upgrade).map(|node| *node);
        let marks = self.forest.mark(held.chain(self.frames.iter().flat_map(Frame::roots)));
        self.forest.sweep(&marks)?;
        self.set_cache.purge(&marks);
        self.step_cache.purge(&marks);
        if self.next_collection > 0 {
            self.next_collection = self.next_collection.max(2 * self.forest.bytes());
        }
        Ok(())
    }
}
