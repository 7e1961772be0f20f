//! The back end that needs no rustc: the kernel on a program's tables, with all routines as bytecode.

use std::cell::RefCell;
use std::sync::Arc;

use spelunk_platform::cpu;
use spelunk_runtime::batch::{Batch, Edge, Expansion, Query, Successors};
use spelunk_runtime::{Shape, System};

use crate::Program;
use crate::kernel::{self, Program as _, Tables, Trouble, firing, vm};
use crate::lanes::{LANES, Machine};

/// Runs a [`Program`] as it is.
#[derive(Clone, Debug)]
pub struct Interpreter(Arc<Program>);

pub(crate) struct Interpreted<'a>(pub Tables<'a>);

impl kernel::Program for Interpreted<'_> {
    #[inline(always)]
    fn tables(&self) -> &Tables<'_> {
        &self.0
    }

    #[inline(always)]
    fn value(&self, routine: u32, state: &[u64], deadlock: bool, registers: &mut [u64]) -> Result<i64, Trouble> {
        run(&self.0.code, routine, state, deadlock, registers)
    }

    #[inline(always)]
    fn effect(&self, routine: u32, state: &mut [u64], registers: &mut [u64]) -> Result<(), Trouble> {
        run(&self.0.code, routine, state, false, registers).map(drop)
    }
}

/// Fewer states than this are quicker to run one by one.
const FEW_LANES: usize = 3;

/// The same, with a routine run on many states at once where it can be.
struct Vectored<'a> {
    plain: Interpreted<'a>,
    /// It is set up at its first use, which a call for one state never gets to.
    machine: RefCell<Option<Box<Machine>>>,
    suits: bool,
}

impl Vectored<'_> {
    /// Runs a routine on the states at up to [`LANES`] `positions`, unless that takes the plain machine.
    #[inline(never)]
    fn run(&self, routine: u32, states: &[u64], positions: &[usize; LANES]) -> Option<[i64; LANES]> {
        let (mut machine, Tables { words, code, .. }) = (self.machine.borrow_mut(), &self.plain.0);
        let machine = machine.get_or_insert_default();
        cpu::accelerated(
            #[inline(always)]
            || {
                machine.load(states, *words, positions);
                machine.run(code, routine)
            },
        )
    }

    /// Whether it has run one effect on all the `chosen` targets.
    #[inline(always)]
    fn fire(&self, routine: u32, chosen: &[u32], targets: &mut [u64]) -> bool {
        if !self.suits || chosen.len() < FEW_LANES {
            return false;
        }
        // Spare lanes repeat the last state.
        let positions = std::array::from_fn(|lane| chosen[lane.min(chosen.len() - 1)] as usize);
        let has_run = self.run(routine, targets, &positions).is_some();
        if let Some(machine) = self.machine.borrow().as_ref().filter(|_| has_run) {
            machine.store(targets, self.plain.0.words, &positions);
        }
        has_run
    }

    /// Whether it has answered all `queries`, which are for one probe.
    #[inline(always)]
    fn answer(&self, states: &[u64], queries: &mut [Query]) -> bool {
        if !self.suits || queries.len() < FEW_LANES {
            return false;
        }
        let positions = std::array::from_fn(|lane| queries[lane.min(queries.len() - 1)].state as usize);
        let Some(values) = self.run(self.plain.0.probes[queries[0].probe as usize], states, &positions) else {
            return false;
        };
        queries.iter_mut().zip(values).for_each(|(query, value)| (query.value, query.fault) = (value, 0));
        true
    }
}

impl kernel::Program for Vectored<'_> {
    #[inline(always)]
    fn tables(&self) -> &Tables<'_> {
        &self.plain.0
    }

    #[inline(always)]
    fn value(&self, routine: u32, state: &[u64], deadlock: bool, registers: &mut [u64]) -> Result<i64, Trouble> {
        self.plain.value(routine, state, deadlock, registers)
    }

    #[inline(always)]
    fn effect(&self, routine: u32, state: &mut [u64], registers: &mut [u64]) -> Result<(), Trouble> {
        self.plain.effect(routine, state, registers)
    }

    #[inline(always)]
    fn values(
        &self,
        routine: u32,
        states: &[u64],
        mut positions: u64,
        registers: &mut [u64],
        mut found: impl FnMut(usize, i64),
    ) -> Result<(), Expansion> {
        while self.suits && positions.count_ones() as usize >= FEW_LANES {
            let (mut rest, last) = (positions, positions.ilog2());
            let lanes = std::array::from_fn(|_| {
                let position = rest.trailing_zeros().min(last);
                rest &= rest.wrapping_sub(1);
                position as usize
            });
            let Some(values) = self.run(routine, states, &lanes) else { break };
            let pairs = lanes.into_iter().zip(values).take(positions.count_ones() as usize);
            pairs.for_each(|(position, value)| found(position, value));
            positions = rest;
        }
        kernel::each_value(self, routine, states, positions, registers, found)
    }

    #[inline(always)]
    fn effects(
        &self,
        chosen: &[u32],
        edges: &[Edge],
        targets: &mut [u64],
        registers: &mut [u64],
    ) -> Result<(), Expansion> {
        let routine = |position: &u32| self.plain.0.effects[edges[*position as usize].command as usize];
        for run in chosen.chunk_by(|one, next| routine(one) == routine(next)).flat_map(|run| run.chunks(LANES)) {
            if !self.fire(routine(&run[0]), run, targets) {
                kernel::each_effect(self, run, edges, targets, registers)?;
            }
        }
        Ok(())
    }
}

/// One copy of the machine serves all the versions of the kernel.
#[inline(never)]
fn run(
    code: &vm::Code<'_>,
    routine: u32,
    state: impl vm::Words,
    deadlock: bool,
    registers: &mut [u64],
) -> Result<i64, Trouble> {
    vm::run(code, routine, state, deadlock, registers)
}

/// Calls the version of a kernel function that is compiled for `$size`, or for size 0, as a function of its own.
macro_rules! specialised {
    ($size:expr, [$($known:literal),*], $module:ident::$function:ident$arguments:tt) => {
        match $size {
            $($known => cpu::accelerated(#[inline(always)] || $module::$function::<$known>$arguments),)*
            _ => cpu::accelerated(#[inline(always)] || $module::$function::<0>$arguments),
        }
    };
}

impl Interpreter {
    /// An interpreter for `program`.
    pub fn new(program: Arc<Program>) -> Self {
        Self(program)
    }

    fn vectored(&self) -> Vectored<'_> {
        let tables = self.0.tables(&self.0.bytecode);
        let suits = Machine::suits(&tables.code, tables.words);
        Vectored { plain: Interpreted(tables), machine: RefCell::default(), suits }
    }
}

impl System for Interpreter {
    fn shape(&self) -> &Shape {
        &self.0.shape
    }

    fn successors(&self, batch: Batch<'_>, mut out: Successors<'_>, scratch: &mut [u64]) -> Expansion {
        let program = &self.vectored();
        let selected =
            specialised!(program.tables().sieve.lanes, [1, 2, 4], kernel::select(program, batch, &mut out, scratch));
        specialised!(
            program.tables().words,
            [1, 2, 3, 4],
            firing::build(program, selected, batch.states, &mut out, scratch)
        )
    }

    fn evaluate(&self, states: &[u64], queries: &mut [Query], scratch: &mut [u64]) {
        let program = &self.vectored();
        for run in queries.chunk_by_mut(|one, next| one.probe == next.probe).flat_map(|run| run.chunks_mut(LANES)) {
            if !program.answer(states, run) {
                kernel::evaluate(program, states, run, scratch);
            }
        }
    }
}
