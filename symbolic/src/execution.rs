//! Symbolic execution: from expressions and statements to [terms](crate::term) about the state before a step.

use std::collections::BTreeMap;

use foldhash::HashMap;
use spelunk_ir::{BinaryOp, Expr, IntType, Model, Range, Stmt, Target, TempId, VarId};

use crate::cells::{CellId, Cells};
use crate::levels::Levels;
use crate::term::{Connective, FALSE, Shape, TRUE, TermId, Terms};

/// A computed index or the condition of a branch, by whose values a command can be split.
#[derive(Clone, Copy)]
pub(crate) struct Case {
    pub term: TermId,
    pub values: Range,
    /// Whether every step evaluates it, so that any other value is a fault.
    pub is_certain: bool,
}

/// One run through some code, in all states at once.
pub(crate) struct Execution<'a> {
    model: &'a Model,
    cells: &'a Cells,
    levels: &'a Levels,
    pub terms: &'a mut Terms,
    /// The value of [`Expr::Deadlock`].
    pub deadlock: TermId,
    pub temps: HashMap<TempId, TermId>,
    /// The cells that have been assigned so far.
    written: BTreeMap<CellId, TermId>,
    /// Terms whose values are taken as given.
    pub assumed: &'a [(TermId, i64)],
    /// The first that was met.
    pub open_case: Option<Case>,
    /// Whether the code that is being run is reached in every step.
    is_certain: bool,
    /// Whether to look for faults.
    pub is_wary: bool,
    /// The conditions under which the code that is being run is reached.
    path: Vec<TermId>,
    faults: Vec<TermId>,
}

impl<'a> Execution<'a> {
    pub fn new(model: &'a Model, cells: &'a Cells, levels: &'a Levels, terms: &'a mut Terms) -> Self {
        let (temps, written, path, faults) = Default::default();
        let (deadlock, assumed, open_case, is_wary) = (FALSE, &[], None, true);
        let is_certain = true;
        Self {
            model,
            cells,
            levels,
            terms,
            deadlock,
            temps,
            written,
            assumed,
            open_case,
            is_certain,
            is_wary,
            path,
            faults,
        }
    }

    /// Where the code so far has faulted.
    pub fn fault(&mut self) -> TermId {
        self.terms.chain(Connective::Or, self.faults.iter().copied())
    }

    /// Evaluates a guard, and goes on only where it holds.
    pub fn require(&mut self, guard: &[Expr]) -> TermId {
        let condition = self.connect(Connective::And, guard.len(), |this, position| this.value(&guard[position]));
        self.path.push(condition);
        condition
    }

    /// Goes on everywhere, whatever the guards so far have said.
    pub fn lift_guards(&mut self) {
        self.path.clear();
    }

    pub fn restrict(&mut self, condition: TermId) {
        self.path.push(condition);
    }

    /// What has been assigned so far, as a conjunction.
    pub fn writes(&mut self) -> TermId {
        let write = |(&cell, &value)| self.terms.write(cell, self.levels.of_cell(cell), value);
        let writes = Vec::from_iter(self.written.iter().map(write));
        self.terms.chain(Connective::And, writes)
    }

    pub fn value(&mut self, expr: &Expr) -> TermId {
        match expr {
            &Expr::Const(value) => self.terms.constant(value),
            &Expr::Var(variable) => self.read(self.cells.at(variable, 0)),
            &Expr::Element(array, ref index) => {
                let (index, inside) = self.index(index, self.length(array));
                self.select(index, inside, &|this, element| this.read(this.cells.at(array, element)))
            }
            Expr::Lookup(table, index) => {
                let entries = &self.model.tables[*table].values;
                let (index, inside) = self.index(index, entries.len());
                self.select(index, inside, &|this, entry| this.terms.constant(entries[entry]))
            }
            &Expr::Total(array) => self.value(&self.model.sum_of(array)),
            Expr::Temp(temp) => self.temps[temp],
            Expr::Deadlock => self.deadlock,
            Expr::Exists(temp, size, operand) => self.short_circuit(Connective::Or, *size as usize, |this, value| {
                this.temps.insert(*temp, this.terms.constant(value as i64));
                this.value(operand)
            }),
            Expr::Unary(op, operand) => {
                let operand = self.value(operand);
                self.terms.unary(*op, operand)
            }
            Expr::Binary(op, left, right) => {
                let (left, right) = (self.value(left), self.value(right));
                if matches!(op, BinaryOp::Div | BinaryOp::Rem) {
                    let is_zero = self.terms.not(right);
                    self.fault_if(is_zero);
                }
                self.terms.binary(*op, left, right)
            }
            Expr::And(operands) => {
                self.short_circuit(Connective::And, operands.len(), |this, at| this.value(&operands[at]))
            }
            Expr::Or(operands) => {
                self.short_circuit(Connective::Or, operands.len(), |this, at| this.value(&operands[at]))
            }
            Expr::Sum(operands) => {
                let operands = Vec::from_iter(operands.iter().map(|operand| self.value(operand)));
                self.terms.chain(Connective::Sum, operands)
            }
        }
    }

    pub fn run(&mut self, block: &[Stmt]) {
        for statement in block {
            match statement {
                Stmt::Assign(target, value) => self.assign(target, value),
                Stmt::Let(temp, value) => {
                    let value = self.value(value);
                    self.temps.insert(*temp, value);
                }
                Stmt::If(condition, then, otherwise) => self.branch(condition, then, otherwise),
                Stmt::Fail(_) => self.fault_if(TRUE),
            }
        }
    }

    fn short_circuit(
        &mut self,
        connective: Connective,
        count: usize,
        operand: impl FnMut(&mut Self, usize) -> TermId,
    ) -> TermId {
        self.perhaps(|this| this.connect(connective, count, operand))
    }

    /// Runs code that some steps may not get to.
    fn perhaps<R>(&mut self, code: impl FnOnce(&mut Self) -> R) -> R {
        let was_certain = std::mem::replace(&mut self.is_certain, false);
        let result = code(self);
        self.is_certain = was_certain;
        result
    }

    /// An operand is reached only where those before it have left the value open.
    fn connect(
        &mut self,
        connective: Connective,
        count: usize,
        mut operand: impl FnMut(&mut Self, usize) -> TermId,
    ) -> TermId {
        let (depth, mut operands) = (self.path.len(), Vec::new());
        for position in 0..count {
            let value = operand(self, position);
            operands.push(self.terms.truth(value));
            if operands[position] == if connective == Connective::And { FALSE } else { TRUE } {
                break;
            }
            if self.is_wary {
                self.path.push(if connective == Connective::And { value } else { self.terms.not(value) });
            }
        }
        self.path.truncate(depth);
        self.terms.chain(connective, operands)
    }

    fn length(&self, variable: VarId) -> usize {
        self.model.variables[variable].initial.len()
    }

    fn read(&mut self, cell: CellId) -> TermId {
        let before = || self.terms.cell(cell, self.levels.of_cell(cell), self.cells.all[cell].range);
        let value = self.written.get(&cell).copied().unwrap_or_else(before);
        self.known(value)
    }

    fn known(&mut self, term: TermId) -> TermId {
        let assumption = self.assumed.iter().find(|&&(assumed, _)| assumed == term);
        assumption.map_or(term, |&(_, value)| self.terms.constant(value))
    }

    /// An index into so many elements, and those that it may choose. Where it is outside, any choice will do.
    fn index(&mut self, index: &Expr, length: usize) -> (TermId, Range) {
        let (index, all) = (self.value(index), Range::new(0, length as i64 - 1));
        let index = self.known(index);
        self.fault_outside(index, all);
        let inside = self.terms.range(index).meet(all).unwrap_or(Range::single(0));
        if inside.as_single().is_none() && self.open_case.is_none() {
            let (term, values) = self.innermost(index, inside);
            // An assumption about a compound operand does not settle the index, and must not be made again and again.
            if self.assumed.iter().all(|&(assumed, _)| assumed != term) {
                self.open_case = Some(Case { term, values, is_certain: self.is_certain });
            }
        }
        (index, inside)
    }

    /// What `term` is a multiple or an offset of, and the values of that for which it lies in `range`. A split by `x`
    /// settles `a[x - 1]` and `a[6 * x]` at once, where one by each index would have a case for every pair of elements.
    fn innermost(&self, term: TermId, range: Range) -> (TermId, Range) {
        let small = |constant| self.terms.as_constant(constant).filter(|value| value.unsigned_abs() < 1 << 16);
        let (operand, min, max) = match self.terms.shape(term) {
            Shape::Chain(Connective::Sum, first, rest) if let Some(offset) = small(first) => {
                (rest, range.min - offset, range.max - offset)
            }
            Shape::Binary(BinaryOp::Mul, left, right) if let Some(factor @ 1..) = small(left).or(small(right)) => {
                let operand = if small(left).is_some() { right } else { left };
                (operand, -(-range.min).div_euclid(factor), range.max.div_euclid(factor))
            }
            _ => return (term, range),
        };
        // Only a small operand is sure not to wrap around.
        let is_exact = min <= max && IntType::I32.range().covers(self.terms.range(operand));
        if is_exact { self.innermost(operand, Range::new(min, max)) } else { (term, range) }
    }

    /// A balanced tree of choices, so that a long array does not make a deep term.
    fn select(&mut self, index: TermId, among: Range, element: &impl Fn(&mut Self, usize) -> TermId) -> TermId {
        if let Some(only) = among.as_single() {
            return element(self, only as usize);
        }
        let middle = among.min.midpoint(among.max);
        let is_low = self.terms.with_constant(BinaryOp::Le, index, middle);
        let low = self.select(index, Range::new(among.min, middle), element);
        let high = self.select(index, Range::new(middle + 1, among.max), element);
        self.terms.choice(is_low, low, high)
    }

    fn assign(&mut self, &Target { variable, ref index }: &Target, value: &Expr) {
        let scalar = (FALSE, Range::single(0));
        let (index, inside) = index.as_ref().map_or(scalar, |index| self.index(index, self.length(variable)));
        let value = self.value(value);
        self.fault_outside(value, self.model.variables[variable].range);
        if let Some(element) = inside.as_single() {
            self.written.insert(self.cells.at(variable, element as usize), value);
            return;
        }
        for element in inside.min..=inside.max {
            let cell = self.cells.at(variable, element as usize);
            let (is_chosen, before) = (self.terms.with_constant(BinaryOp::Eq, index, element), self.read(cell));
            self.written.insert(cell, self.terms.choice(is_chosen, value, before));
        }
    }

    fn branch(&mut self, condition: &Expr, then: &[Stmt], otherwise: &[Stmt]) {
        let condition = self.value(condition);
        let condition = self.terms.truth(condition);
        match self.known(condition) {
            TRUE => return self.run(then),
            FALSE => return self.run(otherwise),
            _ => self.open_case.get_or_insert(Case { term: condition, values: Range::new(0, 1), is_certain: true }),
        };
        let negated = self.terms.not(condition);
        let (one, other) = (self.run_where(condition, then), self.run_where(negated, otherwise));
        let mut merged = BTreeMap::new();
        for &cell in one.keys().chain(other.keys()) {
            let [then, otherwise] =
                [&one, &other].map(|own| own.get(&cell).copied().unwrap_or_else(|| self.read(cell)));
            merged.insert(cell, self.terms.choice(condition, then, otherwise));
        }
        self.written = merged;
    }

    /// What is assigned after `block`, which leaves no other trace than its faults.
    fn run_where(&mut self, condition: TermId, block: &[Stmt]) -> BTreeMap<CellId, TermId> {
        let before = self.written.clone();
        self.path.push(condition);
        self.perhaps(|this| this.run(block));
        self.path.pop();
        std::mem::replace(&mut self.written, before)
    }

    fn fault_outside(&mut self, value: TermId, range: Range) {
        if self.is_wary && !range.covers(self.terms.range(value)) {
            let beyond = [(BinaryOp::Lt, range.min), (BinaryOp::Gt, range.max)];
            let beyond = beyond.map(|(op, end)| self.terms.with_constant(op, value, end));
            let is_outside = self.terms.chain(Connective::Or, beyond);
            self.fault_if(is_outside);
        }
    }

    fn fault_if(&mut self, condition: TermId) {
        if self.is_wary && condition != FALSE {
            self.faults.push(self.terms.chain(Connective::And, self.path.iter().copied().chain([condition])));
        }
    }
}
