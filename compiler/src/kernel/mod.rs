//! The successor function of every back end. Compiled libraries contain a copy of this module, so it uses only `core`.
//!
//! It works on a batch in two passes. [`select`] lists the enabled commands of every state, and [`firing`] fires them.
//! Neither pass branches on what a table can say, since a mispredicted branch costs as much as a whole successor.

pub mod bindings;
pub mod firing;
pub mod index;
pub mod product;
pub mod sieve;
pub mod vm;

use crate::batch::{Batch, Edge, Expansion, Query, Status, Successors};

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
    /// For each command, the routine for its effect, or `NONE` if that is in `moves`. Empty if all are.
    pub effects: &'a [u32],
    /// For each command four masks as wide as a state: the bits to keep, to add, to subtract, and that must be zero.
    /// Where moves only set fields there are just the first two, and no `tops`.
    pub moves: &'a [u64],
    /// The highest bit of each field that a move adds to. A carry out of one is an overflow.
    pub tops: &'a [u64],
    /// The word, the shift and the mask of the property's location; empty without a property.
    pub location: &'a [u32],
    /// For each value of that field, where its edges start in `edges`; then where they end.
    pub first_edges: &'a [u32],
    /// The property's edges, by the location that they leave.
    pub edges: &'a [u32],
    /// For each edge of the property, the value that it gives that field; empty if any edge does more than that.
    pub ends: &'a [u32],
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

    /// Sets `enabled` to the commands that all windows of the sieve let through, for each state and block. `shared` has the
    /// word of shared conjuncts of each state.
    #[inline(always)]
    fn sift<const LANES: usize>(&self, states: &[u64], shared: &[u64], enabled: &mut [[u64; LANES]]) {
        sieve::sift(self.tables(), states, shared, enabled);
    }

    /// Tells `found` the value of a routine in each of the first 64 `states` that has its bit in `positions`.
    #[inline(always)]
    fn values(
        &self,
        routine: u32,
        states: &[u64],
        positions: u64,
        registers: &mut [u64],
        found: impl FnMut(usize, i64),
    ) -> Result<(), Expansion> {
        each_value(self, routine, states, positions, registers, found)
    }

    /// Runs the effect of each of the `chosen` edges on its target. Edges with the same routine are mostly together.
    #[inline(always)]
    fn effects(
        &self,
        chosen: &[u32],
        edges: &[Edge],
        targets: &mut [u64],
        registers: &mut [u64],
    ) -> Result<(), Expansion> {
        each_effect(self, chosen, edges, targets, registers)
    }
}

/// [`Program::values`], one state at a time.
#[inline(always)]
pub fn each_value(
    program: &(impl Program + ?Sized),
    routine: u32,
    states: &[u64],
    mut positions: u64,
    registers: &mut [u64],
    mut found: impl FnMut(usize, i64),
) -> Result<(), Expansion> {
    let words = program.tables().words;
    while positions != 0 {
        let position = positions.trailing_zeros() as usize;
        let value = program.value(routine, &states[position * words..][..words], false, registers);
        found(position, value.map_err(|trouble| troubled(trouble, position))?);
        positions &= positions - 1;
    }
    Ok(())
}

/// [`Program::effects`], one edge at a time.
#[inline(always)]
pub fn each_effect(
    program: &(impl Program + ?Sized),
    chosen: &[u32],
    edges: &[Edge],
    targets: &mut [u64],
    registers: &mut [u64],
) -> Result<(), Expansion> {
    let Tables { words, effects, .. } = *program.tables();
    for &position in chosen {
        let (edge, target) = (edges[position as usize], &mut targets[position as usize * words..][..words]);
        let outcome = program.effect(effects[edge.command as usize], target, registers);
        outcome.map_err(|trouble| troubled(trouble, edge.parent as usize))?;
    }
    Ok(())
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
        (Status::Done | Status::Full, [_, ..]) => product::pair(program, listed, batch.states, out, scratch),
        _ => listed,
    }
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
