//! `check`: its verdicts, and what it says beside them.

pub mod check;
mod explanations;
mod faults;
mod pitfalls;
mod techniques;
mod verdicts;
