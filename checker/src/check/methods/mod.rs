//! One file for each line of the [schedule](super::schedule), and what several of them share.

pub mod best_first;
pub mod graph;
pub mod guided_walk;
pub mod lasso;
pub mod local;
pub mod realisation;
pub mod reductions;
pub mod rewriting;
pub mod runs;
pub mod skeleton;
pub mod state_equation;
pub mod states;
pub mod structure;
pub mod stubborn;
pub mod walk;

mod escalation;
mod hunt;
mod stand_in;
