//! Commands that only test and move counters, as the transitions of a net do.

use std::collections::BTreeMap;

use crate::{BinaryOp, Command, Expr, Stmt, Target, VarId};

/// A command whose conjuncts are all `v >= c`, and whose statements are all `v = v + c`, each for another scalar.
///
/// It never takes more than its guard asks for. So it is monotone: what fires in a state fires in every greater one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Transfer {
    /// One entry for each variable that the command mentions, in the order of their ids.
    pub changes: Vec<Change>,
}

/// What a [`Transfer`] does with one variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Change {
    /// The counter.
    pub variable: VarId,
    /// The least value that enables the command; not negative.
    pub needs: i64,
    /// What the command adds; at least `-needs`.
    pub adds: i64,
}

impl Transfer {
    /// Reads `command` as a transfer, if it is one.
    pub fn of(command: &Command) -> Option<Self> {
        if !command.binders.is_empty() {
            return None;
        }
        let mut changes: BTreeMap<VarId, (i64, Option<i64>)> = BTreeMap::new();
        for conjunct in &command.guard {
            let (BinaryOp::Ge, variable, least) = conjunct.as_with_constant()? else { return None };
            let (needs, _) = changes.entry(variable).or_default();
            *needs = least.max(*needs);
        }
        for statement in &command.effect {
            let Stmt::Assign(Target { variable, index: None }, value) = statement else { return None };
            let (BinaryOp::Add, operand, amount) = value.as_with_constant()? else { return None };
            let (needs, adds) = changes.entry(*variable).or_default();
            if operand != *variable || amount < -*needs || adds.replace(amount).is_some() {
                return None;
            }
        }
        let change =
            |(variable, (needs, adds)): (_, (_, Option<_>))| Change { variable, needs, adds: adds.unwrap_or(0) };
        Some(Self { changes: changes.into_iter().map(change).collect() })
    }

    /// The guard that [`Transfer::of`] reads back.
    pub fn guard(&self) -> Vec<Expr> {
        let tested = self.changes.iter().filter(|change| change.needs > 0);
        tested.map(|change| Expr::with_constant(BinaryOp::Ge, change.variable, change.needs)).collect()
    }

    /// The effect that [`Transfer::of`] reads back. It takes before it gives, so a unit never holds two tokens on the way.
    pub fn effect(&self) -> Vec<Stmt> {
        let with_sign = |sign| self.changes.iter().filter(move |change| change.adds.signum() == sign);
        let add = |change: &Change| Expr::with_constant(BinaryOp::Add, change.variable, change.adds);
        with_sign(-1).chain(with_sign(1)).map(|change| Stmt::assign(change.variable, add(change))).collect()
    }
}
