//! The successor function of every back end. Compiled libraries contain a copy of this module, so it uses only `core`.
//!
//! It works on a batch in two passes. [`select`] lists the enabled commands of every state, and [`build`] fires them.
//! Neither pass branches on what a table can say, since a mispredicted branch costs as much as a whole successor.

pub mod bindings;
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
    Outgrown,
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
    /// For each command, where its levels start; then where they end. Empty if no command has binders, and otherwise
    /// there is no sieve.
    pub first_levels: &'a [u32],
    /// For each level, its binder and its routine.
    pub levels: &'a [u32],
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

/// The state at `position` of its batch is in trouble.
#[inline(always)]
fn troubled(trouble: Trouble, position: usize) -> Expansion {
    let status = if trouble == Trouble::Fault { Status::Fault } else { Status::Outgrown };
    Expansion { status, states: position as u32, edges: 0 }
}

/// Lists the edges of as many states as fit. `LANES` is the sieve's.
#[inline(always)]
pub fn select<const LANES: usize>(
    program: &impl Program,
    batch: Batch<'_>,
    out: &mut Successors<'_>,
    scratch: &mut [u64],
) -> Expansion {
    let listed = match LANES {
        0 => index::list(program, batch, out, scratch),
        _ => sieve::list::<LANES>(program, batch, out, scratch),
    };
    match (listed.status, program.tables().location) {
        (Status::Done | Status::Full, [_, ..]) => pair(program, listed, batch.states, out, scratch),
        _ => listed,
    }
}

/// Replaces the listed edges, none of which was skipped, by their pairs with the enabled edges of the property.
#[inline(always)]
fn pair(
    program: &impl Program,
    listed: Expansion,
    states: &[u64],
    out: &mut Successors<'_>,
    registers: &mut [u64],
) -> Expansion {
    let tables = program.tables();
    // No target has been built yet, so the commands can wait there.
    for (waiting, edge) in out.targets.iter_mut().zip(&out.edges[..listed.edges as usize]) {
        *waiting = edge.command.into();
    }
    let (mut waiting, mut end) = (&*out.targets, 0);
    let degrees = &mut out.degrees[..listed.states as usize];
    for (parent, (state, degree)) in states.chunks_exact(tables.words).zip(degrees).enumerate() {
        let (start, steps);
        (start, (steps, waiting)) = (end, waiting.split_at(*degree as usize));
        let location =
            ((state[tables.location[0] as usize] >> tables.location[1]) as u32 & tables.location[2]) as usize;
        for &binding in &tables.edges[tables.first_edges[location] as usize..tables.first_edges[location + 1] as usize]
        {
            let guard = tables.guards[tables.commands + binding as usize];
            match if guard == NONE { Ok(1) } else { program.value(guard, state, steps.is_empty(), registers) } {
                Err(trouble) => return troubled(trouble, parent),
                Ok(0) => continue,
                Ok(_) if end + steps.len() >= out.edges.len() => {
                    return Expansion { status: Status::Full, states: parent as u32, edges: start as u32 };
                }
                Ok(_) => {}
            }
            for &command in if steps.is_empty() { &[NO_COMMAND as u64] } else { steps } {
                (out.edges[end], out.bindings[end]) =
                    (Edge { parent: parent as u32, command: command as u32 }, binding);
                end += 1;
            }
        }
        *degree = (end - start) as u32;
    }
    Expansion { edges: end as u32, ..listed }
}

/// Edges are fired in tiles of this many.
const TILE: usize = 512;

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
    let mut order = [0; TILE];
    for (tile, edges) in out.edges[..selected.edges as usize].chunks(TILE).enumerate() {
        let grouped = !tables.effects.is_empty() && tables.levels.is_empty() && words <= 16 && edges.len() >= TILE / 8;
        if grouped {
            group_by_routine(tables.effects, edges, &mut order);
        }
        for (nth, &by_routine) in order[..edges.len()].iter().enumerate() {
            let nth = if grouped { by_routine.into() } else { nth };
            let (edge, position) = (edges[nth], tile * TILE + nth);
            let target = &mut out.targets[position * words..][..words];
            target.copy_from_slice(&states[edge.parent as usize * words..][..words]);
            let mut outcome = Ok(());
            if !tables.levels.is_empty() {
                let is_first = position == 0 || out.edges[position - 1] != edge;
                outcome = rebind(program, edge.command, is_first, target, registers);
            }
            if (tables.location.is_empty() || edge.command != NO_COMMAND) && outcome.is_ok() {
                outcome = fire(program, edge.command as usize, target, registers);
            }
            if !tables.location.is_empty() && outcome.is_ok() {
                outcome = fire(program, tables.commands + out.bindings[position] as usize, target, registers);
            }
            if let Err(trouble) = outcome {
                return troubled(trouble, edge.parent as usize);
            }
        }
    }
    selected
}

/// Sets the binders for an edge. In a product they start over with each edge of the property.
#[inline(always)]
fn rebind(
    program: &impl Program,
    command: u32,
    first: bool,
    state: &[u64],
    registers: &mut [u64],
) -> Result<(), Trouble> {
    if first || !bindings::advance(program, command, false, state, registers)? {
        bindings::advance(program, command, true, state, registers)?;
    }
    Ok(())
}

/// Sorts the positions of `edges` by counting, so that one routine mostly runs many times in a row, as predicted.
#[inline(always)]
fn group_by_routine(effects: &[u32], edges: &[Edge], order: &mut [u16; TILE]) {
    const GROUPS: usize = 64;
    let (mut groups, mut ends) = ([0u8; TILE], [0u16; GROUPS]);
    for (group, edge) in groups.iter_mut().zip(edges) {
        *group = effects.get(edge.command as usize).map_or(NONE, |&routine| routine) as u8;
        ends[usize::from(*group) % GROUPS] += 1;
    }
    for group in 1..GROUPS {
        ends[group] += ends[group - 1];
    }
    for (position, &group) in groups[..edges.len()].iter().enumerate() {
        let end = &mut ends[usize::from(group) % GROUPS];
        *end -= 1;
        order[usize::from(*end) % TILE] = position as u16;
    }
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
    if overflow == 0 { Ok(()) } else { Err(Trouble::Outgrown) }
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
