//! Sets of states as decision diagrams, and what is computed on them: counts, bounds, CTL and paths.
//!
//! | Layer | Modules |
//! |---|---|
//! | Nodes and results | `forest`, `cache`, `frame` |
//! | The model in one order | `cells`, `levels`, `term`, `execution`, `events`, `recurrence`, `relation` |
//! | Operations, all on an `engine` | `sets`, `filter`, `forward`, `backward`, `tally` |
//! | The choice of an order | `order`, `race` |
//! | Questions | `space`, `count`, `equations`, `ctl`, `liveness`, `paths` |
//!
//! This crate knows no input language, and no scheduler.

#![forbid(unsafe_code)]

mod backward;
mod cache;
mod cells;
mod count;
mod ctl;
mod engine;
mod equations;
mod events;
mod execution;
mod filter;
mod forest;
mod forward;
mod frame;
mod levels;
mod liveness;
mod order;
mod paths;
mod race;
mod recurrence;
mod relation;
mod sets;
mod space;
mod tally;
mod term;

use spelunk_runtime::Control;
use spelunk_runtime::store::Resources;

pub use self::count::{Counting, Figure, count};
pub use self::race::explore;
pub use self::space::{Space, States};

/// What the diagrams of one model may use.
pub struct Limits<'a> {
    /// The deadline and the interrupt.
    pub control: &'a Control,
    /// The memory.
    pub resources: Resources,
    /// How many orders may be tried side by side.
    pub threads: usize,
    /// The work ends when it has found more states than this.
    pub max_states: Option<u64>,
    /// Hears how far it has got.
    pub report: &'a (dyn Fn(Progress) + Sync),
}

/// News of work that goes on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Progress {
    /// The order that has the turn has so many nodes.
    Nodes(u64),
    /// At least about so many states are reachable.
    States(f64),
}

#[cfg(test)]
mod tests;
