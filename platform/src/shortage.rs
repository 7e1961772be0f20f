//! What happens when the system refuses memory, a thread or file descriptors.
//!
//! Rust aborts when an allocation fails, and most code cannot ask first. So a program that has [prepared](prepare) holds
//! a reserve. At the first refusal the reserve is given up and the shortage is recorded, which all work takes as a
//! reason to stop. A thread that still cannot go on never returns: it calls the program's last resort, while another
//! reports the results so far. In a program that has not prepared, nothing is recorded.

#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::fs::File;
use std::io;
use std::sync::{Mutex, OnceLock};

use memmap2::MmapMut;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use crate::machine;

/// Enough to wind a search up and to print its result. It is never touched, so it takes only address space.
const RESERVE_BYTES: usize = 16 << 20;

static RESERVE: Mutex<Option<MmapMut>> = Mutex::new(None);
static LAST_RESORT: OnceLock<fn(Shortage) -> !> = OnceLock::new();
static FIRST: OnceLock<Shortage> = OnceLock::new();

/// What the system has refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shortage {
    /// Memory, or address space.
    Memory,
    /// Another thread.
    Threads,
    /// More open files and sockets.
    Descriptors,
}

/// Has shortages recorded from now on. `last_resort` must not allocate.
pub fn prepare(last_resort: fn(Shortage) -> !) {
    machine::spare_address_space();
    if let (Ok(()), Ok(mut reserve)) = (LAST_RESORT.set(last_resort), RESERVE.lock()) {
        *reserve = MmapMut::map_anon(RESERVE_BYTES).ok();
    }
}

/// The first shortage of this process, if there has been one.
#[inline]
pub fn first() -> Option<Shortage> {
    FIRST.get().copied()
}

fn record(shortage: Shortage) {
    if LAST_RESORT.get().is_some() {
        FIRST.get_or_init(|| shortage);
        if let Ok(mut reserve) = RESERVE.lock() {
            *reserve = None;
        }
    }
}

/// Records why a thread could not be started.
pub fn record_refused_thread() -> Shortage {
    // The error is the same for too many threads and for no room for a stack.
    let has_room = MmapMut::map_anon(machine::deep_stack_bytes()).is_ok();
    let shortage = if has_room { Shortage::Threads } else { Shortage::Memory };
    record(shortage);
    shortage
}

/// The handle of a thread without which the caller cannot go on.
///
/// # Panics
/// If the thread was refused, and the program has not [prepared](prepare).
pub fn needed<Handle>(spawned: io::Result<Handle>) -> Handle {
    spawned.unwrap_or_else(|error| match LAST_RESORT.get() {
        Some(last_resort) => last_resort(record_refused_thread()),
        None => panic!("the system refuses a thread: {error}"),
    })
}

/// Whether `count` more files can be open at once. The soft limit is raised if that helps, and a refusal is recorded.
pub fn secure_descriptors(count: usize) -> bool {
    // Opening them also accounts for those that the process has inherited.
    let fit = || (0..count).map(|_| File::open("/dev/null")).collect::<io::Result<Vec<_>>>().is_ok();
    let limit = getrlimit(Resource::Nofile);
    let raised = limit.current.map(|soft| soft.saturating_add(count as u64).min(limit.maximum.unwrap_or(u64::MAX)));
    let is_secured = fit() || setrlimit(Resource::Nofile, Rlimit { current: raised, ..limit }).is_ok() && fit();
    if !is_secured {
        record(Shortage::Descriptors);
    }
    is_secured
}

/// The system's allocator, with a refusal treated as a shortage.
#[derive(Debug)]
pub struct Allocator;

#[inline(always)]
fn insist(allocate: impl Fn() -> *mut u8) -> *mut u8 {
    let block = allocate();
    if block.is_null() { try_again(&allocate) } else { block }
}

#[cold]
fn try_again(allocate: &dyn Fn() -> *mut u8) -> *mut u8 {
    record(Shortage::Memory);
    let block = allocate();
    match LAST_RESORT.get() {
        Some(last_resort) if block.is_null() => last_resort(Shortage::Memory),
        _ => block,
    }
}

// SAFETY: each call goes to `System` as it came. It is only repeated after a failure, which changes nothing.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's contract is that of `System`.
        insist(|| unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        insist(|| unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, bytes: usize) -> *mut u8 {
        // SAFETY: as above, and a failure leaves `block` as it was.
        insist(|| unsafe { System.realloc(block, layout, bytes) })
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(block, layout) }
    }
}
