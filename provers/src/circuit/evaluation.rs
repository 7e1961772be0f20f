//! Expressions and commands as circuits, as the reference semantics has them.

use std::collections::BTreeMap;

use foldhash::HashMap;
use spelunk_ir::{BinaryOp, Command, Expr, Range, Role, Stmt, Target, TempId};
use spelunk_solver::sat::{Bit, Sat};

use super::{Layout, Word};

/// The work on one goal or one command, in one state.
pub struct Evaluation<'e, 'a> {
    sat: &'e mut Sat<'a>,
    layout: &'e Layout<'e>,
    state: &'e [Word],
    /// The cells that the guard so far has narrowed.
    known: HashMap<usize, Word>,
    pub written: BTreeMap<usize, Word>,
    temps: HashMap<TempId, Word>,
    /// What has to hold for evaluation to get here.
    path: Vec<Bit>,
    /// After one of these, no value means anything.
    pub faults: Vec<Bit>,
}

impl<'e, 'a> Evaluation<'e, 'a> {
    pub fn new(sat: &'e mut Sat<'a>, layout: &'e Layout<'e>, state: &'e [Word]) -> Self {
        let (known, written, temps, path, faults) = Default::default();
        Self { sat, layout, state, known, written, temps, path, faults }
    }

    /// Returns whether it is enabled. What is written only means something if it is.
    pub fn command(&mut self, command: &Command) -> Bit {
        for conjunct in &command.guard {
            let holds = self.truth(conjunct);
            self.path.push(holds);
            let (variable, range) = match conjunct.as_with_constant() {
                Some((BinaryOp::Ge, variable, least)) => (variable, Range::new(least, i64::MAX)),
                Some((BinaryOp::Eq, variable, value)) => (variable, Range::single(value)),
                _ => continue,
            };
            let cell = self.layout.cells(variable).start;
            self.known.insert(cell, self.read(cell).narrowed(range));
        }
        let enabled = self.sat.all(self.path.drain(..));
        if enabled != Bit::FALSE {
            self.path.push(enabled);
            self.run(&command.effect);
        }
        enabled
    }

    pub fn truth(&mut self, expr: &Expr) -> Bit {
        self.value(expr).is_true(self.sat)
    }

    fn read(&self, cell: usize) -> &Word {
        self.written.get(&cell).or_else(|| self.known.get(&cell)).unwrap_or(&self.state[cell])
    }

    fn fault_if(&mut self, condition: Bit) {
        if condition != Bit::FALSE {
            self.faults.push(self.sat.all(self.path.iter().copied().chain([condition])));
        }
    }

    fn run(&mut self, block: &[Stmt]) {
        for statement in block {
            match statement {
                Stmt::Assign(target, value) => self.assign(target, value),
                Stmt::Let(temp, value) => {
                    let value = self.value(value);
                    self.temps.insert(*temp, value);
                }
                Stmt::If(condition, then, otherwise) => self.branch(condition, [then, otherwise]),
                Stmt::Fail(_) => self.fault_if(Bit::TRUE),
            }
        }
    }

    fn branch(&mut self, condition: &Expr, [then, otherwise]: [&[Stmt]; 2]) {
        let condition = self.truth(condition);
        let [then, otherwise] = [(condition, then), (!condition, otherwise)].map(|(taken, block)| {
            let before = self.written.clone();
            self.path.push(taken);
            self.run(block);
            self.path.pop();
            std::mem::replace(&mut self.written, before)
        });
        for &cell in then.keys().chain(otherwise.keys().filter(|cell| !then.contains_key(cell))) {
            let [then, otherwise] = [&then, &otherwise].map(|side| side.get(&cell).unwrap_or(self.read(cell)).clone());
            self.written.insert(cell, Word::choose(self.sat, condition, &then, &otherwise));
        }
    }

    fn assign(&mut self, target: &Target, value: &Expr) {
        let (variable, cells) = (&self.layout.model.variables[target.variable], self.layout.cells(target.variable));
        let elements = self.select(target.index.as_ref().unwrap_or(&Expr::Const(0)), cells.len());
        // The limit on tokens is no fault of the model. A layout has less room, and so shows it.
        let range = if variable.role == Role::Tokens { Range::new(0, i64::MAX) } else { variable.range };
        let value = self.value(value);
        let outside = value.leaves(self.sat, range);
        self.fault_if(outside);
        for (element, is_chosen) in elements {
            let old = self.read(cells.start + element).clone();
            self.written.insert(cells.start + element, Word::choose(self.sat, is_chosen, &value.narrowed(range), &old));
        }
    }

    /// The elements that `index` may name, each with the condition for that.
    fn select(&mut self, index: &Expr, length: usize) -> Vec<(usize, Bit)> {
        let (index, inside) = (self.value(index), Range::new(0, length as i64 - 1));
        let outside = index.leaves(self.sat, inside);
        self.fault_if(outside);
        let index = index.narrowed(inside);
        let elements = index.range.min..=index.range.max;
        elements.map(|element| (element as usize, index.equals(self.sat, &Word::constant(element)))).collect()
    }

    fn entry(&mut self, index: &Expr, length: usize, entry: impl Fn(&Self, usize) -> Word) -> Word {
        let elements = self.select(index, length);
        elements[1..].iter().fold(entry(self, elements[0].0), |others, &(element, is_chosen)| {
            let own = entry(self, element);
            Word::choose(self.sat, is_chosen, &own, &others)
        })
    }

    pub fn value(&mut self, expr: &Expr) -> Word {
        let model = self.layout.model;
        match expr {
            _ if self.sat.has_failed() => Word::constant(0),
            Expr::Const(value) => Word::constant(*value),
            Expr::Var(variable) => self.read(self.layout.cells(*variable).start).clone(),
            Expr::Element(array, index) => {
                let cells = self.layout.cells(*array);
                self.entry(index, cells.len(), |this, element| this.read(cells.start + element).clone())
            }
            Expr::Lookup(table, index) => {
                let values = &model.tables[*table].values;
                self.entry(index, values.len(), |_, element| Word::constant(values[element]))
            }
            &Expr::Total(array) => self.value(&model.sum_of(array)),
            Expr::Temp(temp) => self.temps[temp].clone(),
            Expr::Deadlock => {
                let guards = Vec::from_iter(model.commands.iter().map(|command| self.junction(&command.guard, true)));
                Word::of_truth(!self.sat.any(guards))
            }
            Expr::Exists(temp, size, operand) => Word::of_truth(self.chain(*size as usize, false, |this, value| {
                this.temps.insert(*temp, Word::constant(value as i64));
                this.truth(operand)
            })),
            Expr::Unary(op, operand) => self.value(operand).unary(self.sat, *op),
            Expr::Binary(op, left, right) => {
                let (left, right) = (self.value(left), self.value(right));
                if matches!(op, BinaryOp::Div | BinaryOp::Rem) {
                    let is_zero = !right.is_true(self.sat);
                    self.fault_if(is_zero);
                }
                left.binary(self.sat, *op, &right)
            }
            Expr::And(operands) => Word::of_truth(self.junction(operands, true)),
            Expr::Or(operands) => Word::of_truth(self.junction(operands, false)),
            Expr::Sum(operands) => self.sum(operands),
        }
    }

    /// As a balanced tree, whose words stay narrow.
    fn sum(&mut self, operands: &[Expr]) -> Word {
        match operands {
            [] => Word::constant(0),
            [only] => self.value(only),
            _ => {
                let (left, right) = operands.split_at(operands.len() / 2);
                let (left, right) = (self.sum(left), self.sum(right));
                left.binary(self.sat, BinaryOp::Add, &right)
            }
        }
    }

    fn junction(&mut self, operands: &[Expr], is_all: bool) -> Bit {
        self.chain(operands.len(), is_all, |this, position| this.truth(&operands[position]))
    }

    /// Whether all of so many operands hold, or any. Each is only evaluated if those before it have not decided that.
    fn chain(&mut self, length: usize, is_all: bool, mut operand: impl FnMut(&mut Self, usize) -> Bit) -> Bit {
        let start = self.path.len();
        for position in 0..length {
            let goes_on = operand(self, position).under(is_all);
            self.path.extend((goes_on != Bit::TRUE).then_some(goes_on));
            if goes_on == Bit::FALSE || self.sat.has_failed() {
                break;
            }
        }
        self.sat.all(self.path.drain(start..)).under(is_all)
    }
}
