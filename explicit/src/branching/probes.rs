//! The expressions that a search is compiled to evaluate.

use std::collections::HashMap;

use spelunk_ir::{Expr, IdVec};
use spelunk_logic::{AtomId, Atoms};
use spelunk_runtime::graph::StateSet;

use super::space::Space;
use crate::Stop;

/// Expressions by number. Equal ones share theirs.
#[derive(Default)]
pub(super) struct Probes {
    pub exprs: Vec<Expr>,
    numbers: HashMap<Expr, u32>,
}

/// The atoms of a formula, each with its probe.
pub(super) struct ProbedAtoms<'q> {
    atoms: &'q Atoms,
    probes: Vec<u32>,
}

impl Probes {
    pub fn of_atoms<'q>(&mut self, atoms: &'q Atoms) -> ProbedAtoms<'q> {
        ProbedAtoms { atoms, probes: atoms.iter().map(|atom| self.number(atom.expr.clone())).collect() }
    }

    pub fn number(&mut self, expr: Expr) -> u32 {
        *self.numbers.entry(expr).or_insert_with_key(|expr| {
            self.exprs.push(expr.clone());
            self.exprs.len() as u32 - 1
        })
    }
}

impl ProbedAtoms<'_> {
    /// Where each holds. An atom that faults in any reachable state leaves its formula without a value.
    pub fn label(&self, space: &Space<'_>) -> Result<IdVec<AtomId, StateSet>, Box<Stop>> {
        let mut sets = IdVec::default();
        for (atom, &probe) in self.atoms.iter().zip(&self.probes) {
            let labelling = space.graph.label(probe).map_err(Stop::Cutoff)?;
            if !labelling.faults.is_empty() {
                return Err(Stop::Fault(space.explain_fault(atom, &labelling.faults)).into());
            }
            sets.push(labelling.holds);
        }
        Ok(sets)
    }
}
