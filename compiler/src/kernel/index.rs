//! Enabled commands by a trie of their tests, for models with too many commands for the sieve.
//!
//! A node branches on many fields at once, and looks only at those that are not zero. So a state costs time for its
//! marked places and for the guards whose first conjuncts hold, whatever the number of commands.

use super::{NONE, Program, Trouble, bindings, troubled};
use crate::batch::{Batch, Edge, Expansion, Status, Successors};

/// The tables of the trie. Node 0 is the root, and so 0 stands for no child.
#[derive(Clone, Copy, Debug)]
pub struct Index<'a> {
    /// For each node, and once more at the end, where its candidates start and where its scans do.
    pub nodes: &'a [u32],
    /// The commands whose tests on the way to their node have held.
    pub candidates: &'a [u32],
    /// For each scan: its word and, in the upper half, its first branch; the bits of the fields that it branches on;
    /// and a bit of each field on which it branches even at zero.
    pub scans: &'a [u64],
    /// For each bit of a scan: its field's shift and width, a byte each; the least value with a child; the number of
    /// the child for all other values; and where its children start.
    pub branches: &'a [u32],
    /// Nodes.
    pub children: &'a [u32],
}

/// Lists the enabled commands, but for the skipped ones, of as many states as fit.
/// `scratch` has the registers, and then room for the nodes that wait.
#[inline(always)]
pub fn list(program: &impl Program, batch: Batch<'_>, out: &mut Successors<'_>, scratch: &mut [u64]) -> Expansion {
    let (words, lanes, mut end) = (program.tables().words, program.tables().commands.div_ceil(64), 0);
    for (parent, (state, &row)) in batch.states.chunks_exact(words).zip(batch.skip_rows).enumerate() {
        let skip = batch.skip_sets.get(row as usize * lanes..).unwrap_or(&[]);
        match walk(program, (parent as u32, state), skip, &mut out.edges[end..], scratch) {
            Ok(Some((degree, listed))) => (out.degrees[parent], end) = (degree, end + listed),
            Ok(None) if parent == 0 => {
                return Expansion { status: Status::Full, states: 0, edges: out.edges.len() as u32 };
            }
            Ok(None) => return Expansion { status: Status::Full, states: parent as u32, edges: end as u32 },
            Err(trouble) => return troubled(trouble, parent),
        }
    }
    Expansion { status: Status::Done, states: batch.skip_rows.len() as u32, edges: end as u32 }
}

/// Returns how many steps a state has, and how many of them it listed; or `None` if those do not fit.
#[inline(always)]
fn walk(
    program: &impl Program,
    (parent, state): (u32, &[u64]),
    skip: &[u64],
    edges: &mut [Edge],
    scratch: &mut [u64],
) -> Result<Option<(u32, usize)>, Trouble> {
    let (tables, index) = (program.tables(), &program.tables().index);
    let (registers, waiting) = scratch.split_at_mut(tables.code.registers);
    let (mut degree, mut listed, mut next, mut end) = (0, 0, 0, 1);
    waiting[0] = 0;
    while next < end {
        let node = &index.nodes[2 * waiting[next] as usize..][..4];
        next += 1;
        for &command in &index.candidates[node[0] as usize..node[2] as usize] {
            let guard = tables.guards[command as usize];
            let mut holds = guard == NONE || program.value(guard, state, false, registers)? != 0;
            holds = holds && bindings::advance(program, command, true, state, registers)?;
            while holds {
                let Some(edge) = edges.get_mut(listed) else { return Ok(None) };
                *edge = Edge { parent, command };
                listed += usize::from(skip.get(command as usize / 64).unwrap_or(&0) >> (command % 64) & 1 == 0);
                degree += 1;
                holds = bindings::advance(program, command, false, state, registers)?;
            }
        }
        for &[place, fields, always] in &index.scans.as_chunks().0[node[1] as usize..node[3] as usize] {
            let word = state[place as u32 as usize];
            let mut bits = (word & fields) | always;
            while bits != 0 {
                let rank = (fields & (bits - 1) & !bits).count_ones();
                let [field, least, last, first] = index.branches.as_chunks().0[(place >> 32) as usize + rank as usize];
                let (shift, mask) = (field & 63, u64::MAX >> (64 - (field >> 8)));
                let nth = (word >> shift & mask).wrapping_sub(least.into()).min(last.into());
                waiting[end] = index.children[first as usize + nth as usize].into();
                end += usize::from(waiting[end] != 0);
                bits &= !(mask << shift);
            }
        }
    }
    Ok(Some((degree, listed)))
}
