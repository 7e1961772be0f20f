//! From the IR's expressions to terms.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use spelunk_ir::{BinaryOp, Expr, Model, Range, TempId, VarId};

use super::{Term, Value};
use crate::kernel::Trouble;
use crate::layout::{Layout, Storage};

/// Lowers the expressions and effects of one model onto one layout.
pub(crate) struct Lowering<'a> {
    pub(super) model: &'a Model,
    pub(super) layout: &'a Layout,
    /// Tables of constants, each with its offset among all of them.
    constants: IndexMap<Vec<i64>, u32, FxBuildHasher>,
    /// The binders and the temporaries of the code in hand.
    pub(super) temps: FxHashMap<TempId, Value>,
    /// How many registers the binders of all code so far need.
    pub binders: usize,
    derived: FxHashMap<VarId, Value>,
}

impl<'a> Lowering<'a> {
    pub fn new(model: &'a Model, layout: &'a Layout) -> Self {
        Self {
            model,
            layout,
            constants: IndexMap::default(),
            temps: FxHashMap::default(),
            binders: 0,
            derived: FxHashMap::default(),
        }
    }

    /// The constants that [`Term::Lookup`] reads.
    pub fn constants(&self) -> Vec<u64> {
        self.constants.keys().flatten().map(|&constant| constant as u64).collect()
    }

    /// The conjuncts of a guard that are not always true, or `None` if it never holds and never fails.
    pub fn guard(&mut self, guard: &[Expr]) -> Option<Vec<Term>> {
        let all = Value::junction(false, guard.iter().map(|conjunct| self.value(conjunct)));
        match (all.truth(), all.term) {
            (Some(truth), _) => truth.then(Vec::new),
            (None, Term::And(conjuncts)) => Some(conjuncts),
            (None, conjunct) => Some(vec![conjunct]),
        }
    }

    pub fn value(&mut self, expr: &Expr) -> Value {
        match expr {
            Expr::Const(value) => Value::constant(*value),
            Expr::Var(variable) => self.scalar(*variable),
            Expr::Element(array, index) => self.element(*array, index),
            Expr::Lookup(table, index) => {
                let values = &self.model.tables[*table].values;
                let index = self.index(index, values.len());
                self.lookup(values, index)
            }
            Expr::Temp(temp) => self.temps[temp].clone(),
            &Expr::Total(array) => self.value(&self.model.sum_of(array)),
            Expr::Exists(binder, size, operand) => self.exists(*binder, *size, operand),
            Expr::Deadlock => Value::new(Term::Deadlock, Range::new(0, 1), false),
            Expr::Unary(op, operand) => Value::unary(*op, self.value(operand)),
            Expr::Binary(op, left, right) => Value::binary(*op, self.value(left), self.value(right)),
            Expr::And(operands) => Value::junction(false, operands.iter().map(|operand| self.value(operand))),
            Expr::Or(operands) => Value::junction(true, operands.iter().map(|operand| self.value(operand))),
            Expr::Sum(operands) => self.sum(operands),
        }
    }

    pub(super) fn scalar(&mut self, variable: VarId) -> Value {
        match &self.layout.variables[variable] {
            Storage::Numbers(numbers, _) => Value::number(Term::Field(numbers[0].field), numbers[0], false),
            Storage::Member(member) => Value::within(member.field, member.code, member.code),
            Storage::Derived(_, range) => {
                if !self.derived.contains_key(&variable) {
                    let sum = self.linear([(variable, 0)].into_iter());
                    let narrowed = Value::new(sum.term, sum.range.meet(*range).unwrap_or(*range), false);
                    self.derived.insert(variable, narrowed);
                }
                self.derived[&variable].clone()
            }
        }
    }

    pub(super) fn index(&mut self, index: &Expr, length: usize) -> Value {
        self.value(index).checked(Range::new(0, length as i64 - 1), Trouble::Fault)
    }

    fn element(&mut self, array: VarId, index: &Expr) -> Value {
        let Storage::Numbers(numbers, grid) = &self.layout.variables[array] else {
            unreachable!("facts are about scalars")
        };
        let index = self.index(index, numbers.len());
        match (index.as_constant().map(|index| numbers[index as usize]), grid) {
            (Some(number), _) => Value::number(Term::Field(number.field), number, false),
            (None, Some(grid)) => Value::number(Term::Element(*grid, index.term.into()), numbers[0], index.can_fail),
            // Without a grid the array never changes, or the index is a constant that faults.
            (None, None) => self.lookup(&numbers.iter().map(|number| number.range.min).collect::<Vec<_>>(), index),
        }
    }

    /// The entry of `table` at an index that is in range.
    pub(super) fn lookup(&mut self, table: &[i64], index: Value) -> Value {
        let reached = table[index.range.min as usize..=index.range.max as usize].iter().copied().map(Range::single);
        let range = reached.reduce(Range::join).expect("a range is never empty");
        let end = self.constants.last().map_or(0, |(table, offset)| offset + table.len() as u32);
        let offset =
            self.constants.get(table).copied().unwrap_or_else(|| *self.constants.entry(table.to_vec()).or_insert(end));
        Value::new(Term::Lookup(offset, index.term.into()), range, index.can_fail)
    }

    fn sum(&mut self, operands: &[Expr]) -> Value {
        let model = self.model;
        let cell = |operand: &Expr| match operand {
            Expr::Var(variable) => Some((*variable, 0)),
            Expr::Element(array, index) => {
                let Expr::Const(index) = **index else { return None };
                Some((
                    *array,
                    usize::try_from(index).ok().filter(|&element| element < model.variables[*array].initial.len())?,
                ))
            }
            _ => None,
        };
        let mut parts = vec![self.linear(operands.iter().filter_map(cell))];
        parts.extend(operands.iter().filter(|operand| cell(operand).is_none()).map(|operand| self.value(operand)));
        Value::sum(parts)
    }

    pub(super) fn scaled(value: Value, factor: i64) -> Value {
        Value::binary(BinaryOp::Mul, value, Value::constant(factor))
    }
}
