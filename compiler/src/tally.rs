//! How often each command is tried and enabled. Counting that would slow the kernel down, so a profile repeats the
//! selection for some states here.

use spelunk_runtime::batch::{Batch, EDGE_SLACK, Edge, NO_COMMAND, Successors};

use crate::Program;
use crate::interpreter::Interpreted;
use crate::kernel::{self, NONE, Tables, Trouble, bindings, index, sieve};

/// The counts of one command.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Tally {
    /// States in which the sieve or the index let it through.
    pub tried: u64,
    /// States in which its whole guard held, under some binding.
    pub enabled: u64,
}

/// Counts for one thread.
pub struct Tallier<'a> {
    credulous: Credulous<'a>,
    truthful: Interpreted<'a>,
    edges: Vec<Edge>,
    scratch: Vec<u64>,
}

/// A program in which every guard routine holds, so that it lists all the commands that are tried.
struct Credulous<'a>(Interpreted<'a>);

impl kernel::Program for Credulous<'_> {
    fn tables(&self) -> &Tables<'_> {
        &self.0.0
    }

    fn value(&self, routine: u32, state: &[u64], deadlock: bool, registers: &mut [u64]) -> Result<i64, Trouble> {
        if routine == self.tables().sieve.shared { self.truly(routine, state, deadlock, registers) } else { Ok(1) }
    }

    fn effect(&self, _: u32, _: &mut [u64], _: &mut [u64]) -> Result<(), Trouble> {
        unreachable!("selection runs no effect")
    }
}

impl Credulous<'_> {
    #[inline(never)]
    fn truly(&self, routine: u32, state: &[u64], deadlock: bool, registers: &mut [u64]) -> Result<i64, Trouble> {
        kernel::Program::value(&self.0, routine, state, deadlock, registers)
    }
}

impl<'a> Tallier<'a> {
    /// A tallier for `program`.
    pub fn new(program: &'a Program) -> Self {
        let tables = program.tables(&program.bytecode);
        Self {
            credulous: Credulous(Interpreted(Tables { first_levels: &[], ..tables })),
            truthful: Interpreted(tables),
            edges: vec![Edge::default(); program.shape.commands + EDGE_SLACK],
            scratch: vec![0; program.shape.scratch_words],
        }
    }

    /// Counts a state `weight` times in `tallies`, which has an entry for each command.
    pub fn count(&mut self, state: &[u64], weight: u64, tallies: &mut [Tally]) {
        let Self { credulous, truthful, edges, scratch } = self;
        let (batch, tables) = (Batch { states: state, skip_rows: &[NO_COMMAND], skip_sets: &[] }, &credulous.0.0);
        let out = &mut Successors { targets: &mut [], edges, bindings: &mut [], degrees: &mut [0] };
        let listed = match tables.sieve.lanes {
            0 => index::list(credulous, batch, out, scratch),
            1 => sieve::list::<1>(credulous, batch, out, scratch),
            2 => sieve::list::<2>(credulous, batch, out, scratch),
            _ => sieve::list::<4>(credulous, batch, out, scratch),
        };
        for edge in &edges[..listed.edges as usize] {
            let (guard, tally) = (tables.guards[edge.command as usize], &mut tallies[edge.command as usize]);
            let holds = guard == NONE || credulous.truly(guard, state, false, scratch).is_ok_and(|value| value != 0);
            let holds = holds && bindings::advance(truthful, edge.command, true, state, scratch) == Ok(true);
            (tally.tried, tally.enabled) = (tally.tried + weight, tally.enabled + weight * u64::from(holds));
        }
    }
}
