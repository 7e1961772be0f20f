//! The successor function of every back end. Compiled libraries contain a copy of this module, so it uses only `core`.
//!
//! It works on a batch in two passes. [`select`] lists the enabled commands of every state, and [`build`] fires them.
//! Neither pass branches on what a table can say, since a mispredicted branch costs as much as a whole successor.

pub mod index;
pub mod sieve;
pub mod vm;

use crate::batch::{Batch, Edge, Expansion, NO_COMMAND, Query, Status, Successors};

/// In a table of routines: there is none.
pub const NONE: u32 = u32::MAX;

/// Why a routine has no result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Trouble {
    /// The model has a run-time fault.
    Fault,
    /// A value does not fit the width that was guessed for it.
    Overflow,
}

/// A model on a layout. Commands are numbered as in the IR, and the edges of the property come after them.
#[derive(Clone, Copy, Debug)]
pub struct Tables<'a> {
    /// Words in a state.
    pub words: usize,
    /// The number of commands.
    pub commands: usize,
    /// Finds enabled commands, unless it has no lanes.
    pub sieve: sieve::Sieve<'a>,
    /// Finds enabled commands otherwise.
    pub index: index::Index<'a>,
    /// For each command, the routine for what the sieve or the index leaves of its guard, or `NONE`.
    pub guards: &'a [u32],
    /// For each command, the routine for its effect, or `NONE` if that is in `moves`.
    pub effects: &'a [u32],
    /// For each command four masks as wide as a state: the bits to keep, to subtract, to add, and that must be zero.
    pub moves: &'a [u64],
    /// The highest bit of each field that a move adds to. A carry out of one is an overflow.
    pub tops: &'a [u64],
    /// The word, the shift and the mask of the property's location; empty without a property.
    pub location: &'a [u32],
    /// For each value of that field, where its edges start in `edges`; then where they end.
    pub first_edges: &'a [u32],
    /// The property's edges, by the location that they leave.
    pub edges: &'a [u32],
    /// The routine of each probe.
    pub probes: &'a [u32],
    /// The routines that are not compiled.
    pub code: vm::Code<'a>,
}

/// Tables, and a way to run their routines.
pub trait Program {
    /// The tables.
    fn tables(&self) -> &Tables<'_>;
    /// Evaluates a routine that has a value.
    fn value(&self, routine: u32, state: &[u64], deadlock: bool, registers: &mut [u64]) -> Result<i64, Trouble>;
    /// Runs a routine that changes the state.
    fn effect(&self, routine: u32, state: &mut [u64], registers: &mut [u64]) -> Result<(), Trouble>;
}

impl From<Trouble> for Status {
    fn from(trouble: Trouble) -> Self {
        match trouble {
            Trouble::Fault => Self::Fault,
            Trouble::Overflow => Self::Overflow,
        }
    }
}

/// The state in hand, and where its edges go.
pub struct Source<'a> {
    /// Its position in the batch.
    pub parent: u32,
    /// Its words.
    pub state: &'a [u64],
    /// The commands to count but not to list; as many words of them as there are.
    pub skip: &'a [u64],
}

/// Lists the edges of as many states as fit. `LANES` is the sieve's.
#[inline(always)]
pub fn select<const LANES: usize>(
    program: &impl Program,
    batch: Batch<'_>,
    out: &mut Successors<'_>,
    scratch: &mut [u64],
) -> Expansion {
    let tables = program.tables();
    let (mut listed, row_words) = (0, tables.commands.div_ceil(64));
    let states = batch.states.chunks_exact(tables.words).zip(batch.skip_rows).zip(&mut *out.degrees);
    for (parent, ((state, &row), degree)) in states.enumerate() {
        let skip = batch.skip_sets.get(row as usize * row_words..).unwrap_or(&[]);
        let (source, edges) = (Source { parent: parent as u32, state, skip }, &mut out.edges[listed..]);
        let mut counts = match LANES {
            0 => index::list(program, &source, edges, scratch),
            _ => sieve::list::<LANES>(program, &source, edges, scratch),
        };
        if let (Ok((_, steps)), [_, ..]) = (counts, tables.location) {
            counts =
                pair(program, &source, steps, edges, &mut out.bindings[listed..], scratch).map(|it| (it as u32, it));
        }
        match counts {
            Ok((enabled, count)) => (*degree, listed) = (enabled, listed + count),
            Err(status) => return Expansion { status, states: parent as u32, edges: listed as u32 },
        }
    }
    Expansion { status: Status::Done, states: batch.skip_rows.len() as u32, edges: listed as u32 }
}

/// Pairs the first `steps` edges with each enabled edge of the property, and returns the number of pairs.
#[inline(always)]
fn pair(
    program: &impl Program,
    source: &Source<'_>,
    steps: usize,
    edges: &mut [Edge],
    bindings: &mut [u32],
    registers: &mut [u64],
) -> Result<usize, Status> {
    let tables = program.tables();
    if steps == 0 {
        *edges.first_mut().ok_or(Status::Full)? = Edge { parent: source.parent, command: NO_COMMAND };
    }
    let location = (source.state[tables.location[0] as usize] >> tables.location[1]) as u32 & tables.location[2];
    let (first, end) = (tables.first_edges[location as usize], tables.first_edges[location as usize + 1]);
    let (mut pairs, count) = (0, steps.max(1));
    for &edge in &tables.edges[first as usize..end as usize] {
        let guard = tables.guards[tables.commands + edge as usize];
        if guard == NONE || program.value(guard, source.state, steps == 0, registers)? != 0 {
            bindings.get_mut(pairs..pairs + count).ok_or(Status::Full)?.fill(edge);
            if pairs > 0 {
                edges.copy_within(..count, pairs);
            }
            pairs += count;
        }
    }
    Ok(pairs)
}

/// Fires the edges that [`select`] listed. `WORDS` is the width of a state, or 0 for any.
#[inline(always)]
pub fn build<const WORDS: usize>(
    program: &impl Program,
    selected: Expansion,
    states: &[u64],
    out: &mut Successors<'_>,
    registers: &mut [u64],
) -> Expansion {
    let tables = program.tables();
    let words = if WORDS == 0 { tables.words } else { WORDS };
    let edges = out.edges[..selected.edges as usize].iter().zip(&*out.bindings);
    for ((edge, &binding), target) in edges.zip(out.targets.chunks_exact_mut(words)) {
        target.copy_from_slice(&states[edge.parent as usize * words..][..words]);
        let mut outcome = Ok(());
        if tables.location.is_empty() || edge.command != NO_COMMAND {
            outcome = fire(program, edge.command as usize, target, registers);
        }
        if !tables.location.is_empty() && outcome.is_ok() {
            outcome = fire(program, tables.commands + binding as usize, target, registers);
        }
        if let Err(trouble) = outcome {
            return Expansion { status: trouble.into(), states: edge.parent, edges: 0 };
        }
    }
    selected
}

#[inline(always)]
fn fire(program: &impl Program, command: usize, state: &mut [u64], registers: &mut [u64]) -> Result<(), Trouble> {
    let (tables, words) = (program.tables(), state.len());
    if let Some(&routine) = tables.effects.get(command).filter(|&&routine| routine != NONE) {
        return program.effect(routine, state, registers);
    }
    let (masks, tops, mut overflow) = (&tables.moves[4 * words * command..][..4 * words], &tables.tops[..words], 0);
    for word in 0..words {
        let (rest, add) = ((state[word] & masks[word]).wrapping_sub(masks[words + word]), masks[2 * words + word]);
        let sum = rest.wrapping_add(add);
        let carries = (rest & add) | ((rest | add) & !sum);
        overflow |= (state[word] & masks[3 * words + word]) | (carries & tops[word]);
        state[word] = sum;
    }
    if overflow == 0 { Ok(()) } else { Err(Trouble::Overflow) }
}

/// Answers queries about `states`.
#[inline(always)]
pub fn evaluate(program: &impl Program, states: &[u64], queries: &mut [Query], registers: &mut [u64]) {
    let tables = program.tables();
    for query in queries {
        let state = &states[query.state as usize * tables.words..][..tables.words];
        let value = program.value(tables.probes[query.probe as usize], state, query.deadlock != 0, registers);
        (query.value, query.fault) = (value.unwrap_or(0), value.is_err().into());
    }
}
