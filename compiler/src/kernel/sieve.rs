//! Enabled commands by table lookup, as routers classify packets (Lakshman and Stiliadis, SIGCOMM 1998).
//!
//! A window is a few adjacent bits of the state. For each of its values a row has a bit for each command, set if the
//! command's conjuncts on those bits hold. The rows of all windows are intersected with vector instructions, 64 commands
//! to a lane. Commands come in blocks of one to four lanes, and each block has its own windows.

use super::{NONE, Program, Source};
use crate::batch::{EDGE_SLACK, Edge, Status};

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

/// Returns how many commands are enabled in `source`, and how many of them it listed in `edges`.
#[inline(always)]
pub fn list<const LANES: usize>(
    program: &impl Program,
    source: &Source<'_>,
    edges: &mut [Edge],
    registers: &mut [u64],
) -> Result<(u32, usize), Status> {
    let Sieve { shared, blocks, windows, rows, .. } = program.tables().sieve;
    let row = |index: usize| &rows[index * LANES..][..LANES];
    let shared = if shared == NONE { 0 } else { program.value(shared, source.state, false, registers)? as u64 };
    let (mut degree, mut listed, mut start) = (0, 0, 0);
    for (block, &end) in blocks.iter().enumerate() {
        let mut enabled: [u64; LANES] = core::array::from_fn(|lane| row(2 * block)[lane]);
        for &[word, shift, mask, first] in &windows.as_chunks().0[start..end as usize] {
            let word = if (word as usize) < source.state.len() { source.state[word as usize] } else { shared };
            let row = row((first + ((word >> shift) as u32 & mask)) as usize);
            for lane in 0..LANES {
                enabled[lane] &= row[lane];
            }
        }
        start = end as usize;
        for lane in 0..LANES {
            let word = block * LANES + lane;
            let mut enabled = enabled[lane];
            let mut untested = enabled & row(2 * block + 1)[lane];
            while untested != 0 {
                let bit = untested.trailing_zeros();
                let holds =
                    program.value(program.tables().guards[64 * word + bit as usize], source.state, false, registers)?;
                enabled ^= u64::from(holds == 0) << bit;
                untested &= untested - 1;
            }
            degree += enabled.count_ones();
            let fired = enabled & !source.skip.get(word).copied().unwrap_or(0);
            listed += flatten::<LANES>(
                fired,
                Edge { parent: source.parent, command: 64 * word as u32 },
                &mut edges[listed..],
            )?;
        }
    }
    Ok((degree, listed))
}

/// Lists the commands in `bits`, counted from that of `base`. It writes a few edges more than it knows to be needed,
/// so that the loop seldom runs twice and its end is easy to predict.
#[inline(always)]
fn flatten<const LANES: usize>(mut bits: u64, base: Edge, edges: &mut [Edge]) -> Result<usize, Status> {
    let (count, stride) = (bits.count_ones() as usize, if LANES == 1 { 4 } else { 2 });
    if count + EDGE_SLACK > edges.len() {
        return Err(Status::Full);
    }
    let mut written = 0;
    loop {
        for edge in &mut edges[written..][..stride] {
            *edge = Edge { parent: base.parent, command: base.command + bits.trailing_zeros() };
            bits &= bits.wrapping_sub(1);
        }
        written += stride;
        if bits == 0 {
            return Ok(count);
        }
    }
}
