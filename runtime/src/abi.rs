//! The C ABI of a compiled library. Compiled libraries contain a copy of this file.
//!
//! A library exports `spelunk_manifest`, `spelunk_shape`, `spelunk_successors` and `spelunk_evaluate`. The manifest is
//! text, so that a loader can read it from the file without running anything, whatever the version.

use super::batch::{Edge, Expansion, Query};

/// The version of everything in this file and in `batch`.
pub const VERSION: u32 = 1;

/// `spelunk_shape`: the sizes that a caller needs.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct RawShape {
    /// Words in a state.
    pub words: u32,
    /// Bits in use in those words.
    pub bits: u32,
    /// The bit at which a state divides best into two halves.
    pub middle: u32,
    /// The number of commands.
    pub commands: u32,
    /// Words of scratch memory that a call needs.
    pub scratch_words: u32,
    /// The initial state.
    pub initial: *const u64,
}

// SAFETY: `initial` points to constant data.
#[allow(unsafe_code)]
unsafe impl Sync for RawShape {}

/// The arguments of `spelunk_successors`: a `Batch` and `Successors`, as pointers. None may be null.
#[derive(Debug)]
#[repr(C)]
pub struct RawBatch {
    /// `count` states.
    pub states: *const u64,
    /// `count` row numbers.
    pub skip_rows: *const u32,
    /// Room for `count` degrees.
    pub degrees: *mut u32,
    /// The number of states.
    pub count: usize,
    /// `skip_words` words.
    pub skip_sets: *const u64,
    /// The size of all skip sets together.
    pub skip_words: usize,
    /// Room for `capacity` states.
    pub targets: *mut u64,
    /// Room for `capacity` edges.
    pub edges: *mut Edge,
    /// Room for `capacity` bindings.
    pub bindings: *mut u32,
    /// The room for successors.
    pub capacity: usize,
    /// `scratch_words` words.
    pub scratch: *mut u64,
}

/// `spelunk_successors`.
pub type SuccessorsFn = unsafe extern "C" fn(batch: &RawBatch) -> Expansion;

/// `spelunk_evaluate`: answers `query_count` queries about `count` states.
pub type EvaluateFn =
    unsafe extern "C" fn(states: *const u64, count: usize, queries: *mut Query, query_count: usize, scratch: *mut u64);
