//! Transition relations, learnt level by level as the diagrams meet new values.
//!
//! A relation is a set of [events](crate::events). For a local state of its highest level it has *moves*: a new local
//! state, and the relation that the levels below must follow. Events that make the same move go on as one relation, and
//! equal remainders are one relation, so they share their cache entries. This is the implicit relation of nets,
//! for any command. What has been learnt never changes, so a cache key needs no version.
//!
//! A write may depend on levels further down. It then is a *guess*: a move for each value that the levels below can
//! give, under the condition that they do.

use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexSet;
use spelunk_base::{Id, IdVec, define_id};
use spelunk_ir::{BinaryOp, MAX_TOKENS};
use spelunk_runtime::Cutoff;

use crate::cells::CellId;
use crate::engine::Engine;
use crate::forest::{Edge, NodeId};
use crate::levels::{BOTTOM, Level, Value};
use crate::term::{Connective, FALSE, NOTHING, Reading, Shape, TRUE, TermId, Terms};

define_id! {
    /// A set of events, or of what is left of them below some level.
    pub(crate) RelationId
}
define_id! {
    /// A write that waits for its value.
    GuessId
}

/// The relation without a step.
pub(crate) const NEVER: RelationId = RelationId(0);
/// The relation that changes nothing, and is always enabled.
pub(crate) const IDENTITY: RelationId = RelationId(1);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Move {
    pub to: Value,
    pub next: RelationId,
}

/// What a relation does with one local state.
#[derive(Clone, Copy)]
enum Entry {
    Move(Move),
    Guess(GuessId),
}

#[derive(Clone, Copy)]
struct Guess {
    cell: CellId,
    value: TermId,
    /// The value, where the conditions of the event hold.
    candidates: TermId,
    /// The event without this write.
    rest: TermId,
}

struct Learnt {
    level: Level,
    /// For each value, where its entries lie, once they are known.
    spans: Vec<Option<(u32, u32)>>,
    /// Its events at that level, sorted by a cell there that they need to be other than zero. A unit may have thousands,
    /// of which each of its places enables a few.
    triggers: Vec<(Option<CellId>, TermId)>,
}

pub(crate) struct Relations {
    /// The events that reach up to a relation's level, and the relation of the others.
    members: IndexSet<(Box<[TermId]>, RelationId), RandomState>,
    learnt: IdVec<RelationId, Learnt>,
    entries: Vec<Entry>,
    guesses: IdVec<GuessId, Guess>,
    guessed: HashMap<(GuessId, TermId), Move>,
    bytes: usize,
}

impl Default for Relations {
    fn default() -> Self {
        let (members, learnt, entries, guesses, guessed, bytes) = Default::default();
        let mut relations = Self { members, learnt, entries, guesses, guessed, bytes };
        let first = [&[][..], &[TRUE]].map(|events| relations.intern(BOTTOM, events, NEVER));
        debug_assert_eq!(first, [NEVER, IDENTITY]);
        relations
    }
}

impl Relations {
    pub fn len(&self) -> usize {
        self.learnt.len()
    }

    pub fn bytes(&self) -> usize {
        self.bytes + 12 * self.entries.capacity() + 16 * self.guesses.len() + 20 * self.guessed.capacity()
    }

    /// The union of `events`.
    pub fn union(&mut self, mut events: Vec<TermId>, terms: &Terms) -> RelationId {
        events.retain(|&event| event != FALSE);
        events.sort_unstable_by_key(|&event| (terms.top(event), event));
        events.dedup();
        let by_level = events.chunk_by(|&one, &other| terms.top(one) == terms.top(other));
        by_level.fold(NEVER, |lower, own| self.intern(terms.top(own[0]), own, lower))
    }

    fn intern(&mut self, level: Level, events: &[TermId], lower: RelationId) -> RelationId {
        let (position, is_new) = self.members.insert_full((events.into(), lower));
        if is_new {
            self.bytes += 160 + 4 * size_of_val(events);
            self.learnt.push(Learnt { level, spans: Vec::new(), triggers: Vec::new() });
        }
        RelationId::new(position)
    }
}

impl Engine<'_> {
    /// Pushes onto `self.moves` those of `relation` along `edge`, which leaves a node at `level`. It must have some step.
    #[inline]
    pub fn push_moves(&mut self, relation: RelationId, level: Level, edge: Edge) -> Result<(), Cutoff> {
        let learnt = &self.relations.learnt[relation];
        if learnt.level < level {
            self.moves.push(Move { to: edge.value, next: relation });
            return Ok(());
        }
        let (start, end) = match learnt.spans.get(edge.value.index()) {
            Some(&Some(span)) => span,
            _ => self.learn(relation, level, edge.value)?,
        };
        for position in start..end {
            match self.relations.entries[position as usize] {
                Entry::Move(known) => self.moves.push(known),
                Entry::Guess(guess) => self.push_guesses(guess, level, edge.child)?,
            }
        }
        Ok(())
    }

    #[cold]
    fn learn(&mut self, relation: RelationId, level: Level, value: Value) -> Result<(u32, u32), Cutoff> {
        let (events, lower) = (self.candidates(relation, level, value), self.relations.members[relation.index()].1);
        self.spend(24 + 8 * events.len())?;
        let (start, mut remainders) = (self.relations.entries.len(), Vec::new());
        for event in events {
            remainders.extend(self.follow(event, level, value)?);
        }
        remainders.sort_unstable();
        for alike in remainders.chunk_by(|one, other| one.0 == other.0) {
            let next = self.relations.union(alike.iter().map(|&(_, rest)| rest).collect(), &self.terms);
            self.relations.entries.push(Entry::Move(Move { to: alike[0].0, next }));
        }
        // Merging these too would make a relation for each subset of the events that the levels so far enable.
        self.relations.entries.extend((lower != NEVER).then_some(Entry::Move(Move { to: value, next: lower })));

        let end = u32::try_from(self.relations.entries.len()).map_err(|_| Cutoff::Memory)?;
        let spans = &mut self.relations.learnt[relation].spans;
        let capacity = spans.capacity();
        spans.resize(spans.len().max(value.index() + 1), None);
        spans[value.index()] = Some((start as u32, end));
        self.relations.bytes += (spans.capacity() - capacity) * size_of_val(&spans[0]);
        Ok((start as u32, end))
    }

    /// The events of `relation` at its highest level that `value` may enable.
    fn candidates(&mut self, relation: RelationId, level: Level, value: Value) -> Vec<TermId> {
        let triggers = &mut self.relations.learnt[relation].triggers;
        if triggers.is_empty() {
            let events = self.relations.members[relation.index()].0.iter();
            *triggers = events.map(|&event| (trigger(&self.terms, event, level), event)).collect();
            triggers.sort_unstable();
        }
        let triggered_by = |cell| {
            let first = triggers.partition_point(|&(own, _)| own < cell);
            triggers[first..].iter().take_while(move |&&(own, _)| own == cell).map(|&(_, event)| event)
        };
        let present = self.levels.local_state(level, value).iter().map(|&(cell, _)| Some(cell));
        [None].into_iter().chain(present).flat_map(triggered_by).collect()
    }

    /// The local state that `event` leaves at its highest level, and what is left of it. It has none if it is disabled
    /// there, or becomes a guess.
    fn follow(&mut self, event: TermId, level: Level, value: Value) -> Result<Option<(Value, TermId)>, Cutoff> {
        let reading = Reading { level, value, local: self.levels.local_state(level, value) };
        let (mut tail, mut residues, mut writes) = (event, Vec::new(), Vec::new());
        while let Some((first, rest)) = self.terms.split_at(Connective::And, tail, level) {
            tail = rest;
            match self.terms.shape(first) {
                Shape::Write(cell, content) => writes.push((cell, content)),
                _ => match self.terms.residue(first, reading) {
                    FALSE => return Ok(None),
                    residue => residues.push(residue),
                },
            }
        }
        let (mut local, mut undecided) = (reading.local.to_vec(), None);
        for (cell, content) in writes {
            let (content, own) = (self.terms.residue(content, reading), self.levels.of_cell(cell));
            match self.terms.as_constant(content) {
                _ if own < level => residues.push(self.terms.write(cell, own, content)),
                Some(content) => self.store(&mut local, cell, content)?,
                None => undecided = Some((cell, content)),
            }
        }
        let rest = self.terms.chain_onto(Connective::And, residues, tail);
        let Some((cell, content)) = undecided else { return Ok(Some((self.levels.intern(level, &local), rest))) };
        debug_assert_eq!(self.levels.cells(level), [cell], "only places share a level, and they depend on no other");
        self.add_guess(cell, content, rest);
        Ok(None)
    }

    fn store(&self, local: &mut Vec<(CellId, i64)>, cell: CellId, content: i64) -> Result<(), Cutoff> {
        if content > MAX_TOKENS && self.cells.all[cell].is_place {
            return Err(Cutoff::Tokens);
        }
        local.retain(|&(own, _)| own != cell);
        if content != 0 {
            local.insert(local.partition_point(|&(own, _)| own < cell), (cell, content));
        }
        Ok(())
    }

    fn add_guess(&mut self, cell: CellId, value: TermId, rest: TermId) {
        let operands = self.terms.operands(Connective::And, rest);
        let conditions = Vec::from_iter(operands.filter(|&operand| !self.terms.is_write(operand)));
        let guard = self.terms.chain(Connective::And, conditions);
        let candidates = self.terms.choice(guard, value, NOTHING);
        let guess = self.relations.guesses.push(Guess { cell, value, candidates, rest });
        self.relations.entries.push(Entry::Guess(guess));
    }

    fn push_guesses(&mut self, guess: GuessId, level: Level, child: NodeId) -> Result<(), Cutoff> {
        let candidates = self.values(self.relations.guesses[guess].candidates, child)?;
        for position in self.forest.span(candidates) {
            let constant = TermId(self.forest.edge(position).value.0);
            let known = self.relations.guessed.get(&(guess, constant)).copied();
            let chosen = known.map_or_else(|| self.decide(guess, level, constant), Ok)?;
            self.moves.extend((chosen.next != NEVER).then_some(chosen));
        }
        Ok(())
    }

    #[cold]
    fn decide(&mut self, guess: GuessId, level: Level, constant: TermId) -> Result<Move, Cutoff> {
        let (Guess { cell, value, rest, .. }, mut local) = (self.relations.guesses[guess], Vec::new());
        self.store(&mut local, cell, self.terms.as_constant(constant).expect("a candidate is a constant"))?;
        let is_right = self.terms.binary(BinaryOp::Eq, value, constant);
        let event = self.terms.chain_onto(Connective::And, [is_right], rest);
        let chosen =
            Move { to: self.levels.intern(level, &local), next: self.relations.union(vec![event], &self.terms) };
        self.relations.guessed.insert((guess, constant), chosen);
        Ok(chosen)
    }
}

/// A cell at `level` that `event` needs to be positive.
fn trigger(terms: &Terms, event: TermId, level: Level) -> Option<CellId> {
    let mut conjuncts = terms.operands(Connective::And, event).take_while(|&conjunct| terms.top(conjunct) == level);
    conjuncts.find_map(|conjunct| {
        let Shape::Binary(BinaryOp::Ge, left, least) = terms.shape(conjunct) else { return None };
        let Shape::Cell(cell) = terms.shape(left) else { return None };
        (terms.as_constant(least)? > 0).then_some(cell)
    })
}
