//! Enabled commands by table lookup, as routers classify packets (Lakshman and Stiliadis, SIGCOMM 1998).
//!
//! A window is a few adjacent bits of the state. For each of its values a row has a bit for each command, set if the
//! command's conjuncts on those bits hold. The rows of all windows are intersected with vector instructions, 64 commands
//! to a lane. Commands come in blocks of one to four lanes, and each block has its own windows.

use super::{NONE, Program, Tables};
use crate::batch::{Batch, EDGE_SLACK, Edge, Expansion, Status, Successors};

/// States are sifted in groups of this many, one step at a time, so that every loop is short and regular.
const GROUP: usize = 64;

/// The tables of the sieve.
#[derive(Clone, Copy, Debug)]
pub struct Sieve<'a> {
    /// Words in a row.
    pub lanes: usize,
    /// The routine for a word of shared conjuncts, which windows see after the last word of the state; or `NONE`.
    pub shared: u32,
    /// For each block, where its windows end.
    pub blocks: &'a [u32],
    /// For each window its word, its shift, its mask and its first row.
    pub windows: &'a [u32],
    /// For each block the commands that can be enabled at all, and those that have a guard routine. Then the windows' rows.
    pub rows: &'a [u64],
}

impl Sieve<'_> {
    /// The words of scratch memory that [`list`] needs after the registers.
    pub fn scratch_words(&self) -> usize {
        3 * GROUP * self.lanes * self.blocks.len() + 2
    }
}

/// Lists the enabled commands, but for the skipped ones, of as many states as fit.
#[inline(always)]
pub fn list<const LANES: usize>(
    program: &impl Program,
    batch: Batch<'_>,
    out: &mut Successors<'_>,
    scratch: &mut [u64],
) -> Expansion {
    let tables = program.tables();
    let (registers, scratch) = scratch.split_at_mut(tables.code.registers);
    // A row of bits for each state of the group. Only the widest blocks come in numbers.
    let (lanes, width) = match LANES {
        ..4 => (LANES, LANES),
        _ => (tables.commands.div_ceil(64), LANES * tables.sieve.blocks.len()),
    };
    let (enabled, runs) = scratch.split_at_mut(GROUP * width);
    let mut done = Expansion { status: Status::Done, states: 0, edges: 0 };
    for (states, skip_rows) in batch.states.chunks(GROUP * tables.words).zip(batch.skip_rows.chunks(GROUP)) {
        let enabled = &mut enabled[..skip_rows.len() * width];
        let shared = shared_words(program, states, skip_rows.len(), registers);
        program.sift::<LANES>(states, &shared, enabled.as_chunks_mut().0);
        for lane in 0..lanes {
            let guarded = tables.sieve.rows[(2 * (lane / LANES) + 1) * LANES + lane % LANES];
            if guarded != 0
                && let Err(trouble) = test(program, states, (enabled, width), (lane, guarded), registers)
            {
                return Expansion { states: done.states + trouble.states, ..trouble };
            }
        }
        let (group, start) = (Batch { states, skip_rows, ..batch }, done.edges as usize);
        let count = tally(lanes, group, (enabled, width), runs.as_chunks_mut().0, out, &mut done);
        flatten::<LANES>(&runs.as_chunks().0[..count], &mut out.edges[start..]);
        if done.status == Status::Full {
            break;
        }
    }
    done
}

/// The word of shared conjuncts of each state.
#[inline(always)]
fn shared_words(program: &impl Program, states: &[u64], count: usize, registers: &mut [u64]) -> [u64; GROUP] {
    let (routine, mut words) = (program.tables().sieve.shared, [0; GROUP]);
    if routine != NONE {
        // Shared conjuncts cannot fault.
        let all = u64::MAX >> (GROUP - count);
        let _ = program.values(routine, states, all, registers, |position, word| words[position % GROUP] = word as u64);
    }
    words
}

/// [`Program::sift`] from the tables. It goes window by window, so that each is read once.
#[inline(always)]
pub fn sift<const LANES: usize>(tables: &Tables<'_>, states: &[u64], shared: &[u64], enabled: &mut [[u64; LANES]]) {
    let (words, Sieve { blocks, windows, rows, .. }) = (tables.words, tables.sieve);
    let (rows, stride, mut start) = (rows.as_chunks::<LANES>().0, if LANES < 4 { 1 } else { blocks.len() }, 0);
    for (block, &end) in blocks.iter().enumerate() {
        enabled[block..].iter_mut().step_by(stride).for_each(|enabled| *enabled = rows[2 * block]);
        for &[word, shift, mask, first] in &windows.as_chunks().0[start..end as usize] {
            let rows = &rows[first as usize..][..mask as usize + 1];
            let (source, step) = if (word as usize) < words { (&states[word as usize..], words) } else { (shared, 1) };
            for (position, enabled) in enabled.chunks_exact_mut(stride).enumerate() {
                let own = if LANES < 4 { 0 } else { block };
                narrow(&mut enabled[own], &rows[(source[position * step] >> shift) as usize & mask as usize]);
            }
        }
        start = end as usize;
    }
}

/// Leaves in `enabled` the commands that are in `row` too.
#[inline(always)]
pub fn narrow<const LANES: usize>(enabled: &mut [u64; LANES], row: &[u64; LANES]) {
    *enabled = core::array::from_fn(|lane| enabled[lane] & row[lane]);
}

/// Clears the `guarded` commands of one lane where their routines say no. It goes command by command, so that the
/// branches of a routine are learnt before the next one's turn.
#[inline(always)]
fn test(
    program: &impl Program,
    states: &[u64],
    (enabled, width): (&mut [u64], usize),
    (lane, guarded): (usize, u64),
    registers: &mut [u64],
) -> Result<(), Expansion> {
    let (mut matrix, mut commands) = ([0; GROUP], 0);
    for (row, enabled) in matrix.iter_mut().zip(enabled.chunks_exact(width)) {
        *row = enabled[lane] & guarded;
        commands |= *row;
    }
    if commands != 0 && enabled.len() > width {
        transpose(&mut matrix);
    } else {
        matrix = [1; GROUP];
    }
    while commands != 0 {
        let bit = commands.trailing_zeros() as usize;
        let (routine, positions) = (program.tables().guards[64 * lane + bit], matrix[bit % GROUP]);
        program.values(routine, states, positions, registers, |position, value| {
            enabled[position * width + lane] ^= u64::from(value == 0) << bit;
        })?;
        commands &= commands - 1;
    }
    Ok(())
}

/// Transposes a square of bits by swapping ever smaller quarters (Warren, Hacker's Delight, 7-3).
#[inline(always)]
fn transpose(matrix: &mut [u64; GROUP]) {
    #[inline(always)]
    fn swap<const SIDE: usize>(matrix: &mut [u64; GROUP]) {
        let mask = u64::MAX / ((1 << SIDE) + 1);
        for [upper, lower] in matrix.as_chunks_mut::<SIDE>().0.as_chunks_mut().0 {
            for row in 0..SIDE {
                let difference = (upper[row] >> SIDE ^ lower[row]) & mask;
                (upper[row], lower[row]) = (upper[row] ^ difference << SIDE, lower[row] ^ difference);
            }
        }
    }
    swap::<32>(matrix);
    swap::<16>(matrix);
    swap::<8>(matrix);
    swap::<4>(matrix);
    swap::<2>(matrix);
    swap::<1>(matrix);
}

/// Counts the steps of each state whose edges still fit, and adds those states to `done`. It notes each lane with
/// commands to fire as a run: its bits, and its parent and first command. Returns the number of runs.
#[inline(always)]
fn tally(
    lanes: usize,
    group: Batch<'_>,
    (enabled, width): (&[u64], usize),
    runs: &mut [[u64; 2]],
    out: &mut Successors<'_>,
    done: &mut Expansion,
) -> usize {
    let (mut count, room) = (0, out.edges.len().saturating_sub(EDGE_SLACK));
    let (mut parent, mut edges) = (done.states, done.edges);
    for ((enabled, &row), degree) in
        enabled.chunks_exact(width).zip(group.skip_rows).zip(&mut out.degrees[parent as usize..])
    {
        let skip = group.skip_sets.get(row as usize * lanes..).and_then(|rest| rest.get(..lanes));
        let (before, mut steps, mut fired) = (count, 0, 0);
        for (lane, &enabled) in enabled[..lanes].iter().enumerate() {
            let bits = enabled & !skip.map_or(0, |skip| skip[lane]);
            runs[count] = [bits, u64::from(parent) | (64 * lane as u64) << 32];
            (count, steps, fired) =
                (count + usize::from(bits != 0), steps + enabled.count_ones(), fired + bits.count_ones());
        }
        if (edges + fired) as usize > room {
            (count, done.status) = (before, Status::Full);
            break;
        }
        (*degree, parent, edges) = (steps, parent + 1, edges + fired);
    }
    (done.states, done.edges) = (parent, edges);
    count
}

/// Lists the commands of each run. It writes a few edges more than it knows to be needed, so that the inner loop seldom
/// runs twice and its end is easy to predict.
#[inline(always)]
fn flatten<const LANES: usize>(runs: &[[u64; 2]], edges: &mut [Edge]) {
    let (stride, mut start) = (if LANES == 1 { 4 } else { 2 }, 0);
    for &[mut bits, base] in runs {
        let mut next = start;
        start += bits.count_ones() as usize;
        while bits != 0 {
            for edge in &mut edges[next..next + stride] {
                *edge = Edge { parent: base as u32, command: (base >> 32) as u32 + bits.trailing_zeros() };
                bits &= bits.wrapping_sub(1);
            }
            next += stride;
        }
    }
}
