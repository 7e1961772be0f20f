//! How many tokens a command needs in each coloured place and adds to it, whatever their colours.

use std::collections::{BTreeMap, BTreeSet};

use spelunk_ir::semantics::{Semantics, State};
use spelunk_ir::{BinaryOp, Change, Command, Expr, Firing, Id, IdVec, MAX_TOKENS, Model, Stmt, VarId};

use super::{cell, need};

/// How many operators may be evaluated for one net, to see whether amounts depend on bindings.
const WORK: u64 = 300_000;

/// What one command does to one coloured place.
#[derive(Default)]
struct Tally<'c> {
    needs: i64,
    adds: i64,
    /// The amounts that a folded command takes and then gives.
    taken: Vec<&'c Expr>,
    given: Vec<&'c Expr>,
}

pub(super) struct Counter<'o> {
    /// The number of the coloured place that each variable is part of.
    owners: &'o IdVec<VarId, VarId>,
    work: u64,
}

impl<'o> Counter<'o> {
    pub fn new(owners: &'o IdVec<VarId, VarId>) -> Self {
        Self { owners, work: WORK }
    }

    /// The arcs of `command` in the order of their places, and the places for which it has no fixed arc. Gives `None`
    /// unless it is a transition, folded or not.
    pub fn of(&mut self, command: &Command, firing: Option<&Firing>) -> Option<(Vec<Change>, Vec<VarId>)> {
        let (mut arcs, mut varying) = (Vec::new(), Vec::new());
        for (variable, tally) in self.unfolded(firing).or_else(|| self.folded(command))? {
            let moved = self.total(command, &tally.taken).zip(self.total(command, &tally.given));
            let arc = moved.map(|(taken, given)| (tally.needs.max(taken), tally.adds.saturating_add(given - taken)));
            match arc.filter(|&(needs, adds)| needs.max(adds) <= MAX_TOKENS) {
                Some((needs, adds)) => arcs.push(Change { variable, needs, adds }),
                None => varying.push(variable),
            }
        }
        Some((arcs, varying))
    }

    fn unfolded<'c>(&self, firing: Option<&Firing>) -> Option<BTreeMap<VarId, Tally<'c>>> {
        let mut tallies: BTreeMap<VarId, Tally> = BTreeMap::new();
        for change in &firing?.as_transfer()?.changes {
            let Tally { needs, adds, .. } = tallies.entry(self.owners[change.variable]).or_default();
            (*needs, *adds) = (needs.saturating_add(change.needs), adds.saturating_add(change.adds));
        }
        Some(tallies)
    }

    fn folded<'c>(&self, command: &'c Command) -> Option<BTreeMap<VarId, Tally<'c>>> {
        let mut tallies: BTreeMap<VarId, Tally> = BTreeMap::new();
        for (variable, _, least) in command.guard.iter().filter_map(need) {
            let tally = tallies.entry(self.owners[variable]).or_default();
            tally.needs = tally.needs.max(least);
        }
        for statement in &command.effect {
            let Stmt::Assign(target, Expr::Binary(sign, held, amount)) = statement else { return None };
            let tally = tallies.entry(self.owners[target.variable]).or_default();
            let is_own = cell(held)?.0 == target.variable && held.operands().next() == target.index.as_ref();
            match sign {
                BinaryOp::Sub if is_own && tally.given.is_empty() => tally.taken.push(amount),
                BinaryOp::Add if is_own => tally.given.push(amount),
                _ => return None,
            }
        }
        Some(tallies)
    }

    /// The sum of `amounts`, if it is the same under all bindings, as that of `all - x` is.
    fn total(&mut self, command: &Command, amounts: &[&Expr]) -> Option<i64> {
        let (mut binders, mut size, mut is_closed) = (BTreeSet::new(), 0u64, true);
        for amount in amounts {
            amount.walk(&mut |expr| {
                size += 1;
                binders.extend(if let Expr::Temp(binder) = *expr { Some(binder) } else { None });
                is_closed &= !matches!(expr, Expr::Var(_) | Expr::Element(..) | Expr::Lookup(..));
            });
        }
        let binders = Vec::from_iter(command.binders.temps().filter(|(binder, _)| binders.contains(binder)));
        let bindings = binders.iter().fold(1u64, |product, &(_, size)| product.saturating_mul(size.into()));
        self.work = self.work.checked_sub(size.saturating_mul(bindings - 1)).filter(|_| is_closed)?;

        let (nothing, mut values) = (Model::default(), vec![0; command.binders.names.len()]);
        let semantics = Semantics::new(&nothing);
        let mut totals = (0..bindings).map(|mut binding| {
            for &(binder, size) in &binders {
                (values[binder.index()], binding) = ((binding % u64::from(size)) as i64, binding / u64::from(size));
            }
            let value = |amount: &Expr| semantics.evaluate(&bound(amount, &values), &State(Vec::new())).ok();
            amounts.iter().try_fold(0i64, |sum, amount| sum.checked_add(value(amount).filter(|&tokens| tokens >= 0)?))
        });
        let first = totals.next()?;
        first.filter(|_| totals.all(|total| total == first))
    }
}

fn bound(expr: &Expr, values: &[i64]) -> Expr {
    if let Expr::Temp(binder) = expr {
        Expr::Const(values[binder.index()])
    } else {
        expr.map_operands(|operand| bound(operand, values))
    }
}
