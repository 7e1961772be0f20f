//! Paths through a model, in its own names. They serialise to what `spelunk check --json` prints.

mod file;
mod walk;

pub use spelunk_trace::file::{Entry, Failure, Saved};
pub use spelunk_trace::{
    Blocked, Choice, Deadlock, Misfit, Mover, Multiset, Name, Obstacle, Spot, StarvedAction, Trace, TraceStep, Value,
    Values, Waiting,
};

pub use self::file::{load, write};
pub use self::walk::{Expression, Walk};
