//! `check`: its verdicts, and what it says beside them.

mod analysis;
pub mod check;
mod explanations;
mod faults;
mod pitfalls;
mod techniques;
mod verdicts;
