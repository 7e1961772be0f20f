//! How the program ends when a thread cannot go on for want of memory or of another thread.

use std::io::{self, Write};
use std::time::Duration;

use spelunk::Cutoff;
use spelunk_platform::shortage::{self, Allocator, Shortage};

use super::Exit;
use super::stream::Stream;

/// How long the watchdog gets to print the results so far, and to end the process in the usual way.
const PATIENCE: Duration = Duration::from_secs(3);

#[global_allocator]
static ALLOCATOR: Allocator = Allocator;

pub fn prepare() {
    shortage::prepare(give_up);
}

/// The command may have no watchdog, or that may wait for a lock which this thread holds.
fn give_up(shortage: Shortage) -> ! {
    std::thread::sleep(PATIENCE);
    let _ = writeln!(Stream(io::stderr()), "error: no answer: {}", Cutoff::from(shortage));
    signal_hook::low_level::exit(Exit::NoAnswer as i32)
}
