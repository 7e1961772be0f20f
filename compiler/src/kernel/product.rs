//! The steps of a product: each listed edge of the model, paired with each enabled edge of the property.
//!
//! The pairs with the first such edge are fired. Where that takes a routine, the others copy their targets.

use super::{NONE, Program, Tables, firing, troubled};
use crate::batch::{EDGE_SLACK, Edge, Expansion, NO_COMMAND, Status, Successors};

/// States are paired in groups of this many.
const GROUP: usize = 64;
/// Pairs are written so many at a time, whether they are needed or not, so that there is little to mispredict.
const STRIDE: usize = 4;
/// Until a pair has its target, its binding has from this bit on how far back the pair is that it copies.
const DISTANCE_SHIFT: u32 = 16;

#[inline(always)]
fn copies(tables: &Tables<'_>) -> bool {
    (1..=1 << DISTANCE_SHIFT).contains(&tables.ends.len()) && !tables.effects.is_empty() && tables.levels.is_empty()
}

/// How far back the pair is whose target that with `binding` copies, or zero if it has to be fired.
#[inline(always)]
pub fn distance(tables: &Tables<'_>, binding: u32) -> usize {
    if copies(tables) { (binding >> DISTANCE_SHIFT) as usize } else { 0 }
}

/// Replaces the listed edges by their pairs.
#[inline(always)]
pub fn pair(
    program: &impl Program,
    listed: Expansion,
    states: &[u64],
    out: &mut Successors<'_>,
    registers: &mut [u64],
) -> Expansion {
    // No target has been built yet, so the edges can wait there.
    for (waiting, edge) in out.targets.iter_mut().zip(&out.edges[..listed.edges as usize]) {
        *waiting = u64::from(edge.parent) << 32 | u64::from(edge.command);
    }
    let (words, mut next, mut end) = (program.tables().words, 0, 0);
    for (group, states) in states[..listed.states as usize * words].chunks(GROUP * words).enumerate() {
        let counts = count(&out.targets[next..listed.edges as usize], group);
        for ((parent, state), count) in (GROUP * group..).zip(states.chunks_exact(words)).zip(counts) {
            match pair_state(program, (parent, state), next..next + count as usize, end, out, registers) {
                Ok(after) => (next, end) = (next + count as usize, after),
                Err(stopped) => return stopped,
            }
        }
    }
    Expansion { edges: end as u32, ..listed }
}

/// How many of the `waiting` edges each state of a group has.
#[inline(always)]
fn count(waiting: &[u64], group: usize) -> [u32; GROUP] {
    let mut counts = [0; GROUP];
    let parents = waiting.iter().map(|edge| (edge >> 32) as usize);
    parents.take_while(|parent| parent / GROUP == group).for_each(|parent| counts[parent % GROUP] += 1);
    counts
}

/// Writes the pairs of one state from position `start` on, and returns where they end.
#[inline(always)]
fn pair_state(
    program: &impl Program,
    (parent, state): (usize, &[u64]),
    waiting: core::ops::Range<usize>,
    start: usize,
    out: &mut Successors<'_>,
    registers: &mut [u64],
) -> Result<usize, Expansion> {
    let (tables, is_deadlock) = (program.tables(), out.degrees[parent] == 0);
    let location = ((state[tables.location[0] as usize] >> tables.location[1]) as u32 & tables.location[2]) as usize;
    let (steps, mut end, mut enabled) = (waiting.len().max(is_deadlock.into()), start, 0);
    let distance = if copies(tables) && steps >> DISTANCE_SHIFT == 0 { (steps as u32) << DISTANCE_SHIFT } else { 0 };
    for &edge in &tables.edges[tables.first_edges[location] as usize..tables.first_edges[location + 1] as usize] {
        let guard = tables.guards[tables.commands + edge as usize];
        let value = if guard == NONE { Ok(1) } else { program.value(guard, state, is_deadlock, registers) };
        let holds = value.map_err(|trouble| troubled(trouble, parent))? != 0;
        if end.max(waiting.start) + steps + EDGE_SLACK > out.edges.len() {
            return Err(Expansion { status: Status::Full, states: parent as u32, edges: start as u32 });
        }
        let (binding, mut done) = (edge | if enabled > 0 { distance } else { 0 }, 0);
        loop {
            let commands = out.targets[waiting.start + done..][..STRIDE].iter().map(|&edge| edge as u32);
            for (pair, command) in out.edges[end + done..][..STRIDE].iter_mut().zip(commands) {
                *pair = Edge { parent: parent as u32, command: if is_deadlock { NO_COMMAND } else { command } };
            }
            out.bindings[end + done..][..STRIDE].fill(binding);
            done += STRIDE;
            if done >= steps {
                break;
            }
        }
        (end, enabled) = (end + steps * usize::from(holds), enabled + u32::from(holds));
    }
    out.degrees[parent] = enabled * out.degrees[parent].max(1);
    Ok(end)
}

/// Has each target take the edge of the property that it is paired with.
#[inline(always)]
pub fn follow(
    program: &impl Program,
    words: usize,
    (edges, bindings): (&[Edge], &mut [u32]),
    targets: &mut [u64],
    registers: &mut [u64],
) -> Result<(), Expansion> {
    let tables @ &Tables { commands, location, ends, .. } = program.tables();
    let (word, shift, mask) = (location[0] as usize, location[1], u64::from(location[2]));
    for (position, (edge, binding)) in edges.iter().zip(bindings).enumerate() {
        let back = distance(tables, *binding);
        *binding -= (back as u32) << DISTANCE_SHIFT;
        if copies(tables) && (words <= 2 || back > 0) {
            targets.copy_within((position - back) * words..(position - back + 1) * words, position * words);
        }
        let target = &mut targets[position * words..][..words];
        if ends.is_empty() {
            let outcome = firing::fire(program, commands + *binding as usize, target, registers);
            outcome.map_err(|trouble| troubled(trouble, edge.parent as usize))?;
        } else {
            target[word] = target[word] & !(mask << shift) | u64::from(ends[*binding as usize]) << shift;
        }
    }
    Ok(())
}
