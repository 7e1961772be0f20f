//! The C ABI of a compiled library, on top of its kernel. This file is only ever compiled as part of one.

use core::slice::{from_raw_parts, from_raw_parts_mut};

use crate::abi::{RawBatch, RawShape};
use crate::batch::{Batch, Expansion, Query, Successors};
use crate::{Model, SHAPE, TABLES, kernel};

const WORDS: usize = SHAPE.words as usize;

#[unsafe(no_mangle)]
static spelunk_shape: RawShape = SHAPE;

#[unsafe(no_mangle)]
unsafe extern "C" fn spelunk_successors(raw: &RawBatch) -> Expansion {
    // SAFETY: the caller promises the lengths that `RawBatch` states.
    let (batch, mut out, scratch) = unsafe {
        let batch = Batch {
            states: from_raw_parts(raw.states, raw.count * WORDS),
            skip_rows: from_raw_parts(raw.skip_rows, raw.count),
            skip_sets: from_raw_parts(raw.skip_sets, raw.skip_words),
        };
        let out = Successors {
            targets: from_raw_parts_mut(raw.targets, raw.capacity * WORDS),
            edges: from_raw_parts_mut(raw.edges, raw.capacity),
            bindings: from_raw_parts_mut(raw.bindings, raw.capacity),
            degrees: from_raw_parts_mut(raw.degrees, raw.count),
        };
        (batch, out, from_raw_parts_mut(raw.scratch, SHAPE.scratch_words as usize))
    };
    let selected = kernel::select::<{ TABLES.sieve.lanes }>(&Model, batch, &mut out, scratch);
    kernel::firing::build::<WORDS>(&Model, selected, batch.states, &mut out, scratch)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn spelunk_evaluate(states: *const u64, count: usize, queries: *mut Query, length: usize, scratch: *mut u64) {
    // SAFETY: the caller promises the lengths that `EvaluateFn` states.
    unsafe {
        let scratch = from_raw_parts_mut(scratch, SHAPE.scratch_words as usize);
        kernel::evaluate(&Model, from_raw_parts(states, count * WORDS), from_raw_parts_mut(queries, length), scratch);
    }
}

#[link(name = "c")]
unsafe extern "C" {
    safe fn abort() -> !;
}

/// Only a bug in spelunk, or a caller that breaks the ABI, gets here. Nothing unwinds across the boundary.
#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    abort()
}

/// The precompiled `core` refers to this, though nothing calls it.
#[unsafe(no_mangle)]
extern "C" fn rust_eh_personality() {}
