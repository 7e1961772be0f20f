//! An automaton as the property of a model.

use spelunk_ir::{self as ir, Expr, Model, Range, Role, Variable};

use super::{Buchi, Literal};
use crate::{Atoms, Refusal, limits};

impl Buchi {
    /// `model` with this automaton as its property, in place of any that it had. `atoms` says what the labels mean.
    ///
    /// The location is a new last variable, so every id keeps its meaning. The product reads a run's first state on its
    /// first step and repeats a deadlock for ever, so it has an accepting cycle exactly if the automaton accepts a run.
    pub fn attach(&self, mut model: Model, atoms: &Atoms) -> Result<Model, Refusal> {
        let edges = || self.states.entries().flat_map(|(from, state)| state.edges.iter().map(move |edge| (from, edge)));
        let sizes: ir::IdVec<_, _> = atoms.iter().map(|atom| atom.expr.size()).collect();
        let literals = edges().flat_map(|(_, edge)| edge.label.iter().flatten());
        if literals.map(|literal| sizes[literal.atom]).sum::<usize>() > limits::EXPANDED_NODES {
            return Err(Refusal::Guards);
        }
        let mut name = "property".to_owned();
        while model.variables.iter().any(|variable| variable.name == name) {
            name.push('_');
        }
        let location = model.variables.push(Variable {
            name: name.clone(),
            role: Role::Location(self.states.ids().map(|state| format!("q{}", state.0)).collect()),
            range: Range::new(0, self.states.len() as i64 - 1),
            is_array: false,
            initial: vec![0],
        });
        let accepting = self.states.entries().filter(|(_, state)| state.accepting).map(|(id, _)| id.0).collect();
        let edges = edges()
            .map(|(from, edge)| ir::Edge {
                from: from.0,
                to: edge.to.0,
                line: 0,
                guard: guard(&edge.label, atoms),
                effect: Vec::new(),
            })
            .collect();
        model.property = Some(ir::Automaton { name, location, accepting, edges });
        Ok(model)
    }
}

/// One guard for all the cubes, since an edge for each would repeat steps where they overlap.
fn guard(label: &[Vec<Literal>], atoms: &Atoms) -> Vec<Expr> {
    let literal = |literal: &Literal| atoms[literal.atom].expr.clone().signed(literal.holds);
    match label {
        [cube] => cube.iter().map(literal).collect(),
        cubes => vec![Expr::Or(cubes.iter().map(|cube| Expr::And(cube.iter().map(literal).collect())).collect())],
    }
}
