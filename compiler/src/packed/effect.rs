//! From the IR's statements to actions.

use std::collections::BTreeMap;

use spelunk_ir::{BinaryOp, Change, Command, Expr, Firing, Stmt, Target, VarId};

use super::{Action, Lowering, Term, Update, Value};
use crate::kernel::Trouble;
use crate::layout::{Field, Member, Number, Storage};

impl Lowering<'_> {
    /// The effect of `command`, for states in which it is enabled. It comes with its `firing`, if it is one.
    pub fn effect(&mut self, command: &Command, firing: Option<&Firing>) -> Vec<Action> {
        match firing {
            Some(firing) => self.firing(firing),
            None => {
                self.enter(command);
                self.block(&command.effect)
            }
        }
    }

    /// Only firings write places that are in units or derived, so only here need those be written.
    fn firing(&mut self, firing: &Firing) -> Vec<Action> {
        let mut actions: Vec<_> = firing.resets.iter().filter_map(|&place| self.reset(place, firing)).collect();
        let mut units: BTreeMap<Field, Vec<(Member, i64)>> = BTreeMap::new();
        for &change in firing.transfer.changes.iter().filter(|change| change.adds != 0) {
            match &self.layout.variables[change.variable] {
                Storage::Numbers(..) if firing.empties(change.variable) => {}
                Storage::Numbers(numbers, _) => actions.extend(self.counter(change, numbers[0])),
                Storage::Member(member) => units.entry(member.field).or_default().push((*member, change.adds)),
                Storage::Derived(..) => {}
            }
        }
        for (field, changes) in units {
            let takes = changes.iter().any(|&(_, adds)| adds < 0);
            let gives: Vec<_> = changes.iter().filter(|&&(_, adds)| adds > 0).collect();
            actions.push(match gives[..] {
                [] => Action::Update(field, Update::Set(0)),
                [(member, 1)] if takes => Action::Update(field, Update::Set(member.code.into())),
                [(member, 1)] => Action::Update(field, Update::Occupy(member.code.into())),
                _ => Action::Fail(Trouble::Outgrown),
            });
        }
        actions
    }

    /// Empties a member of a unit, and gives a counter its value after `firing`.
    fn reset(&mut self, place: VarId, firing: &Firing) -> Option<Action> {
        match self.layout.variables[place] {
            Storage::Numbers(..) => {
                let changes = &firing.transfer.changes;
                let given = changes
                    .binary_search_by_key(&place, |change| change.variable)
                    .map_or(0, |position| changes[position].adds);
                self.assign(&Target { variable: place, index: None }, &Expr::Const(given))
            }
            Storage::Member(Member { field, .. }) => {
                Some(Action::If(self.scalar(place).term, vec![Action::Update(field, Update::Set(0))], Vec::new()))
            }
            Storage::Derived(..) => None,
        }
    }

    fn counter(&mut self, change: Change, number: Number) -> Option<Action> {
        let declared = self.model.variables[change.variable].range;
        let beyond_limit =
            change.adds > 0 && !number.guessed && number.range.max.saturating_add(change.adds) > declared.max;
        if beyond_limit || change.adds.unsigned_abs() > number.field.top() || declared.min > 0 {
            let sum = Expr::with_constant(BinaryOp::Add, change.variable, change.adds);
            return self.assign(&Target { variable: change.variable, index: None }, &sum);
        }
        Some(Action::Update(number.field, Update::Add(change.adds)))
    }

    fn block(&mut self, statements: &[Stmt]) -> Vec<Action> {
        statements.iter().filter_map(|statement| self.statement(statement)).collect()
    }

    fn statement(&mut self, statement: &Stmt) -> Option<Action> {
        match statement {
            Stmt::Assign(target, value) => self.assign(target, value),
            Stmt::Let(temp, value) => {
                let (value, number) = (self.value(value), self.temps.len() as u32);
                self.temps.insert(*temp, Value::new(Term::Temp(number), value.range, false));
                Some(Action::Let(number, value.term))
            }
            Stmt::If(condition, then, otherwise) => {
                Some(Action::If(self.value(condition).term, self.block(then), self.block(otherwise)))
            }
            Stmt::Fail(_) => Some(Action::Fail(Trouble::Fault)),
        }
    }

    fn assign(&mut self, target: &Target, value: &Expr) -> Option<Action> {
        let Storage::Numbers(numbers, grid) = &self.layout.variables[target.variable] else {
            unreachable!("facts are only accepted for models of firings")
        };
        let index = target.index.as_ref().map_or(Value::constant(0), |index| self.index(index, numbers.len()));
        let number = numbers[index.as_constant().unwrap_or(0) as usize];
        let mut value = self.value(value).checked(self.model.variables[target.variable].range, Trouble::Fault);
        if number.guessed {
            value = value.checked(number.range, Trouble::Outgrown);
        }
        let raw = Value::binary(BinaryOp::Sub, value, Value::constant(number.range.min));
        match (index.as_constant(), grid) {
            (Some(_), _) if number.field.bits > 0 => Some(match raw.as_constant() {
                Some(raw) => Action::Update(number.field, Update::Set(raw as u64 & number.field.top())),
                None => Action::Store(number.field, raw.term),
            }),
            (None, Some(grid)) => Some(Action::StoreElement(*grid, index.term, raw.term)),
            // The target never changes, so at most a check is left.
            _ => Some(Value::binary(BinaryOp::BitOr, index, raw))
                .filter(|value| value.can_fail)
                .map(|value| Action::Discard(value.term)),
        }
    }
}
