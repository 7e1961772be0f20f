//! One thin adapter for each technique. It declares a [`Method`](crate::method::Method), and turns the questions of a
//! [`Job`](crate::job::Job) into calls of a crate below.

pub mod diagrams;
pub mod enumeration;
mod escalation;
pub mod folded;
pub mod graph;
pub mod hunts;
pub mod lasso;
pub mod local;
pub mod product;
pub mod reductions;
pub mod rewriting;
pub mod sat;
pub mod skeleton;
pub mod state_equation;
pub mod states;
pub mod structure;
pub mod stubborn;
pub mod symmetry;
pub mod theory;
