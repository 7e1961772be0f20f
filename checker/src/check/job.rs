//! Which claims are decided together, and by what.

use super::{Property, Request};
use crate::{Optimisation, Options};

/// Claims, by their numbers, that share one search.
#[derive(Clone, Debug)]
pub(super) struct Job {
    pub method: Method,
    pub claims: Vec<usize>,
    /// Claims that have jobs of their own, but that this one may settle sooner.
    pub guests: Vec<usize>,
}

/// In the order in which they take turns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Method {
    States,
    Graph,
    Runs,
}

impl Method {
    fn of(property: &Property) -> Self {
        use Property::*;
        match property {
            DeadlockFree | Reach(_) | Invariant(_) | Assertion(_) | Bound(_) | Bounds(_) => Self::States,
            Bounded | Safe | QuasiLive | StableMarking => Self::States,
            Ctl(_) | Live | Reversible | Sound => Self::Graph,
            Ltl(_) | Automaton(_) | Process => Self::Runs,
        }
    }
}

impl Job {
    /// Some of the jobs may be empty.
    pub fn all(request: &Request, options: &Options) -> Vec<Self> {
        let select = |is_meant: &dyn Fn(&Property) -> bool| {
            Vec::from_iter((0..request.claims.len()).filter(|&claim| is_meant(&request.claims[claim].property)))
        };
        let of = |method| select(&|property| Method::of(property) == method);
        // The graph does not know who moves on its edges, which fairness asks.
        let shares = options.uses(Optimisation::Sharing) && !request.fair;
        let linear = select(&|property| shares && matches!(property, Property::Ltl(_)));
        let shared = [(Method::States, Vec::new()), (Method::Graph, linear)];
        let shared = shared.map(|(method, guests)| Self { method, claims: of(method), guests });
        let alone = |claim| Self { method: Method::Runs, claims: vec![claim], guests: Vec::new() };
        shared.into_iter().chain(of(Method::Runs).into_iter().map(alone)).collect()
    }
}
