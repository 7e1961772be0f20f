//! Drawing, replaying and stepping through traces.

mod chart;
mod replay;
mod simulate;
