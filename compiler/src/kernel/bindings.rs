//! The bindings of a command, by backtracking over its levels. Binder `i` has its value in register `i`.
//!
//! A level's routine moves its binder on to the next value at which the level's conjuncts hold. No binding is stored:
//! selection counts them, and building finds them again in the same order.

use super::{Program, Trouble};

/// Moves to the first binding under which `command` is enabled, or to the next. Returns whether there is one.
#[inline(always)]
pub fn advance(
    program: &impl Program,
    command: u32,
    first: bool,
    state: &[u64],
    registers: &mut [u64],
) -> Result<bool, Trouble> {
    let tables = program.tables();
    match tables.first_levels.get(command as usize..) {
        Some(&[start, end, ..]) if start < end => {
            backtrack(program, &tables.levels.as_chunks().0[start as usize..end as usize], first, state, registers)
        }
        _ => Ok(first),
    }
}

#[inline(never)]
fn backtrack(
    program: &impl Program,
    levels: &[[u32; 2]],
    first: bool,
    state: &[u64],
    registers: &mut [u64],
) -> Result<bool, Trouble> {
    let (mut depth, mut entering) = (if first { 0 } else { levels.len() - 1 }, first);
    while let Some(&[binder, routine]) = levels.get(depth) {
        let value = &mut registers[binder as usize];
        *value = if entering { 0 } else { *value + 1 };
        entering = program.value(routine, state, false, registers)? != 0;
        depth = if entering { depth + 1 } else { depth.wrapping_sub(1) };
    }
    Ok(entering)
}
