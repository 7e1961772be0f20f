//! The second pass of the kernel: the targets of the listed edges.
//!
//! Moves need no branch, so they are applied in the order of the edges. The edges with a routine are then sorted by it,
//! so that one routine runs many times in a row, as the processor predicts.

use super::{NONE, Program, Tables, Trouble, bindings, product, troubled};
use crate::batch::{Edge, Expansion, NO_COMMAND, Successors};

/// Edges are fired in tiles of this many.
const TILE: usize = 512;
/// Routines whose numbers differ by a multiple of this are sorted together.
const GROUPS: usize = 64;
/// Sorting fewer edges than this gains nothing.
const FEW_EDGES: usize = 48;

/// Fires the edges that [`select`](super::select) listed. `WORDS` is the width of a state, or 0 for any.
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
    let edges = &out.edges[..selected.edges as usize];
    let targets = &mut out.targets[..edges.len() * words];
    let mut outcome = if tables.levels.is_empty() {
        let mut tiles = edges.chunks(TILE).zip(out.bindings.chunks(TILE)).zip(targets.chunks_mut(TILE * words));
        tiles.try_for_each(
            #[inline(always)]
            |(edges, targets)| fire_tile(program, words, states, edges, targets, registers),
        )
    } else {
        fire_bindings(program, words, states, edges, targets, registers)
    };
    if !tables.location.is_empty() && outcome.is_ok() {
        outcome = product::follow(program, words, (edges, out.bindings), targets, registers);
    }
    outcome.err().unwrap_or(selected)
}

#[inline(always)]
fn fire_tile(
    program: &impl Program,
    words: usize,
    states: &[u64],
    (edges, bindings): (&[Edge], &[u32]),
    targets: &mut [u64],
    registers: &mut [u64],
) -> Result<(), Expansion> {
    let tables = program.tables();
    let (mut waiting, mut count, mut overflow) = ([0u32; TILE], 0, 0);
    for (position, ((edge, &binding), target)) in
        edges.iter().zip(bindings).zip(targets.chunks_exact_mut(words)).enumerate()
    {
        let source = &states[edge.parent as usize * words..][..words];
        if tables.moves.is_empty() || is_idle(tables, edge) {
            target.copy_from_slice(source);
        } else {
            overflow |= shift(tables, edge.command as usize, source, target);
        }
        waiting[count % TILE] = position as u32;
        count += usize::from(
            (routine_of(tables, edge.command as usize) != NONE) & (product::distance(tables, binding) == 0),
        );
    }
    if overflow != 0 {
        return Err(first_overflow(tables, states, edges, &mut targets[..words]));
    }
    let group = |position: u32| tables.effects[edges[position as usize].command as usize] as usize % GROUPS;
    if count >= FEW_EDGES && words <= 16 {
        sort(&mut waiting[..count], group);
    }
    program.effects(&waiting[..count], edges, targets, registers)
}

/// Whether the property moves alone on `edge`.
#[inline(always)]
fn is_idle(tables: &Tables<'_>, edge: &Edge) -> bool {
    !tables.location.is_empty() && edge.command == NO_COMMAND
}

#[inline(always)]
fn routine_of(tables: &Tables<'_>, command: usize) -> u32 {
    tables.effects.get(command).map_or(NONE, |&routine| routine)
}

/// Applies the move of `command`, which changes nothing if that has a routine. The result is zero unless it overflows.
#[inline(always)]
fn shift(tables: &Tables<'_>, command: usize, source: &[u64], target: &mut [u64]) -> u64 {
    let (row, mut overflow) = (Move::of(tables, command, source.len()), 0);
    for word in 0..source.len() {
        target[word] = row.apply(word, source[word], &mut overflow);
    }
    overflow
}

/// One row of [`Tables::moves`].
struct Move<'a> {
    masks: &'a [u64],
    tops: &'a [u64],
    words: usize,
}

impl<'a> Move<'a> {
    #[inline(always)]
    fn of(tables: &Tables<'a>, command: usize, words: usize) -> Self {
        let length = if tables.tops.is_empty() { 2 * words } else { 4 * words };
        let tops = if tables.tops.is_empty() { &[] } else { &tables.tops[..words] };
        Self { masks: &tables.moves[length * command..length * (command + 1)], tops, words }
    }

    /// The new value of a word. Bits of `overflow` are set if it does not fit.
    #[inline(always)]
    fn apply(&self, word: usize, before: u64, overflow: &mut u64) -> u64 {
        let Self { masks, tops, words } = *self;
        let (kept, add) = (before & masks[word], masks[words + word]);
        if tops.is_empty() {
            return kept | add;
        }
        let rest = kept.wrapping_sub(masks[2 * words + word]);
        let sum = rest.wrapping_add(add);
        let carries = (rest & add) | ((rest | add) & !sum);
        *overflow |= (before & masks[3 * words + word]) | (carries & tops[word]);
        sum
    }
}

#[cold]
fn first_overflow(tables: &Tables<'_>, states: &[u64], edges: &[Edge], scratch: &mut [u64]) -> Expansion {
    let words = scratch.len();
    let mut moves = edges.iter().filter(|edge| !is_idle(tables, edge));
    let source = |edge: &Edge| &states[edge.parent as usize * words..][..words];
    let culprit = moves.find(|edge| shift(tables, edge.command as usize, source(edge), scratch) != 0);
    troubled(Trouble::Outgrown, culprit.map_or(0, |edge| edge.parent as usize))
}

/// Sorts `positions` by counting. Only the first pass has to wait for its own counters.
#[inline(always)]
fn sort(positions: &mut [u32], group: impl Fn(u32) -> usize) {
    let (mut places, mut starts) = ([[0u16; 3]; TILE], [0u32; GROUPS]);
    for (place, &position) in places.iter_mut().zip(&*positions) {
        let group = group(position);
        *place = [group as u16, starts[group] as u16, position as u16];
        starts[group] += 1;
    }
    let mut end = 0;
    for start in &mut starts {
        (*start, end) = (end, end + *start);
    }
    for &[group, rank, position] in &places[..positions.len()] {
        positions[starts[usize::from(group) % GROUPS] as usize + usize::from(rank)] = position.into();
    }
}

/// Fires the edges in order, since each binding is found from the one before.
#[inline(always)]
fn fire_bindings(
    program: &impl Program,
    words: usize,
    states: &[u64],
    edges: &[Edge],
    targets: &mut [u64],
    registers: &mut [u64],
) -> Result<(), Expansion> {
    for (position, (edge, target)) in edges.iter().zip(targets.chunks_exact_mut(words)).enumerate() {
        target.copy_from_slice(&states[edge.parent as usize * words..][..words]);
        if !is_idle(program.tables(), edge) {
            let is_first = position == 0 || edges[position - 1] != *edge;
            let mut outcome = rebind(program, edge.command, is_first, target, registers);
            if outcome.is_ok() {
                outcome = fire(program, edge.command as usize, target, registers);
            }
            outcome.map_err(|trouble| troubled(trouble, edge.parent as usize))?;
        }
    }
    Ok(())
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

/// Fires one command in place.
#[inline(always)]
pub fn fire(program: &impl Program, command: usize, state: &mut [u64], registers: &mut [u64]) -> Result<(), Trouble> {
    let (tables, words, mut overflow) = (program.tables(), state.len(), 0);
    if routine_of(tables, command) != NONE {
        return program.effect(routine_of(tables, command), state, registers);
    }
    let row = Move::of(tables, command, words);
    state.iter_mut().enumerate().for_each(|(word, value)| *value = row.apply(word, *value, &mut overflow));
    if overflow == 0 { Ok(()) } else { Err(Trouble::Outgrown) }
}
