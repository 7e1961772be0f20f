//! Every analysis against the reference semantics, on models small enough to search.

mod access;
mod analyses;
mod binders;
mod commutation;
mod interval;
mod random;
mod ranges;
mod slice;
mod text;
mod verify;

use std::collections::HashSet;

use spelunk_ir::Model;
use spelunk_ir::semantics::{Semantics, State};

/// The model with these declarations.
fn parse(declarations: &str) -> Model {
    format!("spelunk-ir 1 {declarations} end").parse().unwrap()
}

/// Up to `limit` reachable states. Unlike `explore`, it carries on past states that have a fault.
fn reachable(semantics: &Semantics, limit: usize) -> Vec<State> {
    let mut states = vec![semantics.initial()];
    let mut seen: HashSet<State> = states.iter().cloned().collect();
    let mut next = 0;
    while next < states.len() && states.len() < limit {
        let targets = semantics.successors(&states[next]).into_iter().flatten().map(|step| step.target);
        states.extend(targets.filter(|target| seen.insert(target.clone())));
        next += 1;
    }
    states
}
