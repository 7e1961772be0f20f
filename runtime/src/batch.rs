//! What goes into a successor function and what comes out. Compiled libraries contain a copy of this file.

/// In place of a command: the step into the initial state, or one in which the property moves alone.
pub const NO_COMMAND: u32 = u32::MAX;

/// How many entries after the last edge a successor function may scribble on, to avoid branches.
pub const EDGE_SLACK: usize = 8;

/// States to expand.
#[derive(Clone, Copy, Debug)]
pub struct Batch<'a> {
    /// The states, one after the other.
    pub states: &'a [u64],
    /// For each state, its row of `skip_sets`. A row past the end skips nothing.
    pub skip_rows: &'a [u32],
    /// Sets of commands that are counted but not fired: rows of one bit per command, padded to whole words.
    pub skip_sets: &'a [u64],
}

/// Where a successor came from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct Edge {
    /// The position of the source state in its batch.
    pub parent: u32,
    /// The command that fired, or [`NO_COMMAND`].
    pub command: u32,
}

/// Room for successors. `targets`, `edges` and `bindings` have room for the same number.
#[derive(Debug)]
pub struct Successors<'a> {
    /// The successor states, ordered by parent.
    pub targets: &'a mut [u64],
    /// Where each came from.
    pub edges: &'a mut [Edge],
    /// In a product, the property's edge that each took. Otherwise left alone.
    pub bindings: &'a mut [u32],
    /// For each expanded state, the number of its steps, skipped ones included.
    pub degrees: &'a mut [u32],
}

/// How far a successor function got.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct Expansion {
    /// Why it returned.
    pub status: Status,
    /// How many states it expanded. After a fault or an overflow, the position of the state that caused it.
    pub states: u32,
    /// How many successors it wrote. None count after a fault or an overflow.
    pub edges: u32,
}

/// Why a successor function returned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum Status {
    /// The whole batch is done.
    Done = 0,
    /// The successors of the next state do not fit. If that is the first, some of them may have been written.
    Full = 1,
    /// The model has a run-time fault.
    Fault = 2,
    /// A value does not fit the width that was guessed for it.
    Outgrown = 3,
}

/// A request for the value of one of the model's probes in one state of a batch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct Query {
    /// The position of the state.
    pub state: u32,
    /// The probe.
    pub probe: u32,
    /// Not zero when the model has no step in the state.
    pub deadlock: u32,
    /// Set by the answer: not zero when the probe faults, and then `value` means nothing.
    pub fault: u32,
    /// Set by the answer.
    pub value: i64,
}
