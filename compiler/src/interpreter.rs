//! The back end that needs no rustc: the kernel on a program's tables, with all routines as bytecode.

use std::sync::Arc;

use spelunk_platform::cpu;
use spelunk_runtime::batch::{Batch, Expansion, Query, Successors};
use spelunk_runtime::{Shape, System};

use crate::Program;
use crate::kernel::{self, Tables, Trouble, vm};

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

    fn interpreted(&self) -> Interpreted<'_> {
        Interpreted(self.0.tables(&self.0.bytecode))
    }
}

impl System for Interpreter {
    fn shape(&self) -> &Shape {
        &self.0.shape
    }

    fn successors(&self, batch: Batch<'_>, mut out: Successors<'_>, scratch: &mut [u64]) -> Expansion {
        let program = &self.interpreted();
        let selected =
            specialised!(program.0.sieve.lanes, [1, 2, 4], kernel::select(program, batch, &mut out, scratch));
        specialised!(program.0.words, [1, 2, 3, 4], kernel::build(program, selected, batch.states, &mut out, scratch))
    }

    fn evaluate(&self, states: &[u64], queries: &mut [Query], scratch: &mut [u64]) {
        cpu::accelerated(
            #[inline(always)]
            || kernel::evaluate(&self.interpreted(), states, queries, scratch),
        );
    }
}
