//! The effect of a step of `system sync`, in which each process sees the source state and its own assignments only.
//!
//! The effects run one after another. Where a later process reads what an earlier one wrote, the write is undone once
//! its process has finished, and done again at the very end. That is exact for arrays too, whatever their indices.

use std::collections::HashMap;

use spelunk_ir::{Expr, Model, Stmt, Target, VarId};

use super::straight::Temps;

/// One effect that does all of `effects` at once. They have no branches.
pub fn merge(effects: Vec<Vec<Stmt>>, temps: &mut Temps, model: &Model) -> Vec<Stmt> {
    if let Some(variable) = written_by_two(&effects) {
        return vec![Stmt::Fail(format!(
            "two processes assign `{}` in one synchronous step",
            model.variables[variable].name
        ))];
    }
    let last_reader = last_readers(&effects);
    let mut merged = Merged { statements: Vec::new(), undo: Vec::new(), redo: Vec::new(), temps };
    for (process, effect) in effects.into_iter().enumerate() {
        for statement in effect {
            match statement {
                Stmt::Assign(target, value) if last_reader.get(&target.variable) > Some(&process) => {
                    merged.assign_privately(target, value);
                }
                unseen => merged.statements.push(unseen),
            }
        }
        merged.statements.extend(merged.undo.drain(..).rev());
    }
    merged.statements.append(&mut merged.redo);
    merged.statements
}

struct Merged<'t> {
    statements: Vec<Stmt>,
    undo: Vec<Stmt>,
    redo: Vec<Stmt>,
    temps: &'t mut Temps,
}

impl Merged<'_> {
    fn assign_privately(&mut self, target: Target, value: Expr) {
        let target = Target { index: target.index.map(|index| self.remember(index)), ..target };
        let old = self.remember(match &target.index {
            Some(index) => Expr::Element(target.variable, Box::new(index.clone())),
            None => Expr::Var(target.variable),
        });
        let assignment = Stmt::Assign(target.clone(), self.remember(value));
        self.statements.push(assignment.clone());
        self.undo.push(Stmt::Assign(target, old));
        self.redo.push(assignment);
    }

    fn remember(&mut self, value: Expr) -> Expr {
        self.temps.remember(value, &mut self.statements)
    }
}

/// Each statement with the number of its process.
fn numbered(effects: &[Vec<Stmt>]) -> impl Iterator<Item = (usize, &Stmt)> {
    effects.iter().enumerate().flat_map(|(process, effect)| effect.iter().map(move |statement| (process, statement)))
}

/// As in DiVinE, an array counts as one variable.
fn written_by_two(effects: &[Vec<Stmt>]) -> Option<VarId> {
    let mut writers = HashMap::new();
    numbered(effects).find_map(|(process, statement)| {
        let Stmt::Assign(Target { variable, .. }, _) = statement else { return None };
        (*writers.entry(*variable).or_insert(process) != process).then_some(*variable)
    })
}

fn last_readers(effects: &[Vec<Stmt>]) -> HashMap<VarId, usize> {
    let mut readers = HashMap::new();
    for (process, statement) in numbered(effects) {
        for expr in statement.expressions() {
            expr.walk(&mut |part| {
                if let Expr::Var(variable) | Expr::Element(variable, _) = part {
                    readers.insert(*variable, process);
                }
            });
        }
    }
    readers
}
