//! The interface of DiVinE 2's `.dve2C` files, on top of a library's kernel. This file is only ever compiled as part of one.
//!
//! Names and signatures are those that Spot's `spins_interface.cc` and LTSmin's `dve-pins.c` look up. A group there is a
//! command. Each has one guard, which is the probe of the same number. Pointers are trusted to be as those tools give them.

use core::ffi::{CStr, c_char, c_int, c_void};
use core::ptr::null;

use crate::batch::{Batch, EDGE_SLACK, Edge, Expansion, NO_COMMAND, Query, Status, Successors};
use crate::{INTERFACE, Model, SHAPE, SLOTS, TABLES, kernel};

const WORDS: usize = SHAPE.words as usize;
const COMMANDS: usize = SHAPE.commands as usize;
const SCRATCH: usize = SHAPE.scratch_words as usize;
/// The value of a guard that faults.
const MAYBE: c_int = 2;

pub struct Interface {
    /// The name of each slot.
    pub names: &'static [&'static CStr],
    /// The name of each type, and of its values if they have any.
    pub types: &'static [(&'static CStr, &'static [&'static CStr])],
    pub slot_types: &'static [u32],
    /// For each slot the word, the shift and the width of its field, and what is added to that.
    pub fields: &'static [u32],
    /// Command `c` has list `2c` for the slots that it touches, and `2c + 1` for those that it writes. This says where each
    /// list starts in `spans`, which has the first slot and the end of each run of slots.
    pub first_spans: &'static [u32],
    pub spans: &'static [u32],
}

#[repr(C)]
struct TransitionInfo {
    labels: *const c_int,
    group: c_int,
    por_proviso: c_int,
}

type Vector = [c_int; SLOTS];
type State = [u64; WORDS];
/// Spot's callback does not take the last argument, and ignores it.
type Callback = extern "C" fn(context: *mut c_void, info: &mut TransitionInfo, target: &mut Vector, copied: *const c_int);

#[link(name = "c")]
unsafe extern "C" {
    safe fn calloc(count: usize, size: usize) -> *mut c_void;
    fn write(file: c_int, bytes: *const u8, count: usize) -> isize;
    safe fn exit(status: c_int) -> !;
}

/// The interface has no way to report trouble, and going on would give wrong answers.
fn fail(message: &str) -> ! {
    // SAFETY: the pointer has that length.
    unsafe { write(2, message.as_ptr(), message.len()) };
    exit(1)
}

fn require(expansion: Expansion) -> Expansion {
    match expansion.status {
        Status::Done => expansion,
        Status::Outgrown => fail("error: a place of the model has more tokens than an int holds\n"),
        _ => fail("error: the model has a run-time fault, which `spelunk explore` explains\n"),
    }
}

fn fields() -> impl Iterator<Item = (usize, u32, u64, u32)> {
    INTERFACE.fields.chunks_exact(4).map(|field| (field[0] as usize, field[1], (1 << field[2]) - 1, field[3]))
}

fn initial() -> State {
    // SAFETY: a shape points to a state.
    unsafe { *SHAPE.initial.cast() }
}

/// What has no slot stays as it is initially.
fn pack(vector: &Vector) -> State {
    let mut state = initial();
    for (&value, (word, shift, mask, least)) in vector.iter().zip(fields()) {
        state[word] = state[word] & !(mask << shift) | (u64::from((value as u32).wrapping_sub(least)) & mask) << shift;
    }
    state
}

fn unpack(state: &State) -> Vector {
    let mut vector = [0; SLOTS];
    for (value, (word, shift, mask, least)) in vector.iter_mut().zip(fields()) {
        *value = ((state[word] >> shift & mask) as u32).wrapping_add(least) as c_int;
    }
    vector
}

fn guard(command: c_int, state: &State, scratch: &mut [u64]) -> c_int {
    let mut query = [Query { probe: command as u32, ..Query::default() }];
    kernel::evaluate(&Model, state, &mut query, scratch);
    if query[0].fault != 0 { MAYBE } else { (query[0].value != 0).into() }
}

fn fire(command: u32, state: &State, callback: Callback, context: *mut c_void, scratch: &mut [u64]) {
    let (mut target, edges) = ([0; WORDS], &mut [Edge { parent: 0, command }]);
    let mut out = Successors { targets: &mut target, edges, bindings: &mut [0], degrees: &mut [1] };
    let selected = Expansion { status: Status::Done, states: 1, edges: 1 };
    require(kernel::firing::build::<WORDS>(&Model, selected, state, &mut out, scratch));
    let mut info = TransitionInfo { labels: null(), group: command as c_int, por_proviso: 0 };
    callback(context, &mut info, &mut unpack(&target), null());
}

/// Zeros that are never freed. A loader asks for each row of a matrix once, and may keep it.
fn row<T>(length: usize) -> &'static mut [T] {
    let start = calloc(length.max(1), size_of::<T>());
    if start.is_null() {
        fail("error: out of memory\n");
    }
    // SAFETY: the memory is new and that long, and zero is a value of the numbers and pointers that it is used for.
    unsafe { core::slice::from_raw_parts_mut(start.cast(), length) }
}

fn slots_of(list: c_int) -> *const c_int {
    let (row, [start, end]) = (row(SLOTS), [list, list + 1].map(|position| INTERFACE.first_spans[position as usize] as usize));
    INTERFACE.spans[start..end].chunks_exact(2).for_each(|span| row[span[0] as usize..span[1] as usize].fill(1));
    row.as_ptr()
}

/// As a row about guards or groups, it rules nothing out.
static ONES: [c_int; COMMANDS] = [1; COMMANDS];

macro_rules! export {
    ($(fn $name:ident($($argument:tt: $type:ty),*) $(-> $result:ty)? $body:block)*) => {
        $(#[unsafe(no_mangle)] extern "C" fn $name($($argument: $type),*) $(-> $result)? $body)*
    };
}

export! {
    fn get_initial_state(to: &mut Vector) {
        *to = unpack(&initial());
    }

    fn get_successors(_: *mut c_void, source: &Vector, callback: Callback, context: *mut c_void) -> c_int {
        let (state, scratch, edges) = (pack(source), &mut [0; SCRATCH], &mut [Edge::default(); COMMANDS + 2 * EDGE_SLACK]);
        let batch = Batch { states: &state, skip_rows: &[NO_COMMAND], skip_sets: &[] };
        let mut out = Successors { targets: &mut [], edges, bindings: &mut [], degrees: &mut [0] };
        let count = require(kernel::select::<{ TABLES.sieve.lanes }>(&Model, batch, &mut out, scratch)).edges;
        edges[..count as usize].iter().for_each(|edge| fire(edge.command, &state, callback, context, scratch));
        count as c_int
    }

    fn get_successor(_: *mut c_void, group: c_int, source: &Vector, callback: Callback, context: *mut c_void) -> c_int {
        let (state, scratch) = (pack(source), &mut [0; SCRATCH]);
        match guard(group, &state, scratch) {
            0 => return 0,
            MAYBE => drop(require(Expansion { status: Status::Fault, states: 0, edges: 0 })),
            _ => fire(group as u32, &state, callback, context, scratch),
        }
        1
    }

    fn get_action(model: *mut c_void, group: c_int, source: &Vector, callback: Callback, context: *mut c_void) -> c_int {
        get_successor(model, group, source, callback, context)
    }

    fn get_guard(_: *mut c_void, number: c_int, source: &Vector) -> c_int {
        guard(number, &pack(source), &mut [0; SCRATCH])
    }

    fn get_guard_all(_: *mut c_void, source: &Vector, values: *mut c_int) {
        let (state, scratch) = (pack(source), &mut [0; SCRATCH]);
        // SAFETY: the caller has room for every guard.
        (0..COMMANDS).for_each(|command| unsafe { *values.add(command) = guard(command as c_int, &state, scratch) });
    }

    fn get_guards(group: c_int) -> *const c_int {
        let count_and_guard = row(2);
        count_and_guard.copy_from_slice(&[1, group]);
        count_and_guard.as_ptr()
    }

    fn get_all_guards() -> *const *const c_int {
        let all = row(COMMANDS);
        all.iter_mut().zip(0..).for_each(|(guards, group)| *guards = get_guards(group));
        all.as_ptr()
    }

    fn get_state_variable_type_value(number: c_int, value: c_int) -> *const c_char {
        let values = INTERFACE.types.get(number as usize).map_or(&[][..], |slot_type| slot_type.1);
        values.get(value as usize).map_or(null(), |name| name.as_ptr())
    }

    fn have_property() -> c_int { 0 }
    fn get_state_variable_count() -> c_int { SLOTS as c_int }
    fn get_state_variable_name(slot: c_int) -> *const c_char { INTERFACE.names.get(slot as usize).map_or(null(), |name| name.as_ptr()) }
    fn get_state_variable_type(slot: c_int) -> c_int { INTERFACE.slot_types.get(slot as usize).map_or(-1, |&number| number as c_int) }
    fn get_state_variable_type_count() -> c_int { INTERFACE.types.len() as c_int }
    fn get_state_variable_type_name(number: c_int) -> *const c_char { INTERFACE.types.get(number as usize).map_or(null(), |slot_type| slot_type.0.as_ptr()) }
    fn get_state_variable_type_value_count(number: c_int) -> c_int { INTERFACE.types.get(number as usize).map_or(-1, |slot_type| slot_type.1.len() as c_int) }
    fn get_transition_count() -> c_int { COMMANDS as c_int }
    fn get_transition_read_dependencies(group: c_int) -> *const c_int { slots_of(2 * group) }
    fn get_transition_actions_read_dependencies(group: c_int) -> *const c_int { slots_of(2 * group) }
    fn get_transition_write_dependencies(group: c_int) -> *const c_int { slots_of(2 * group + 1) }
    fn get_transition_may_write_dependencies(group: c_int) -> *const c_int { slots_of(2 * group + 1) }
    fn get_transition_must_write_dependencies(group: c_int) -> *const c_int { slots_of(2 * group + 1) }
    fn get_guard_count() -> c_int { COMMANDS as c_int }
    fn get_guard_matrix(number: c_int) -> *const c_int { slots_of(2 * number) }
    fn get_guard_may_be_coenabled_matrix(_: c_int) -> *const c_int { ONES.as_ptr() }
    fn get_guard_nes_matrix(_: c_int) -> *const c_int { ONES.as_ptr() }
    fn get_guard_nds_matrix(_: c_int) -> *const c_int { ONES.as_ptr() }
    fn get_dna_matrix(_: c_int) -> *const c_int { ONES.as_ptr() }
}
