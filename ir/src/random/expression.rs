//! Random expressions, which are free of faults unless asked otherwise.

use super::{BINARY_OPS, Dice, UNARY_OPS};
use crate::{BinaryOp, Expr, IdVec, IntType, Model, Range, TableId, TempId, UnaryOp, VarId};

const COMPARISONS: [BinaryOp; 6] = [BinaryOp::Eq, BinaryOp::Ne, BinaryOp::Lt, BinaryOp::Le, BinaryOp::Gt, BinaryOp::Ge];

/// The few values `base + stride · k`, for k below `count`, that a variable keeps to within its declared range.
#[derive(Clone, Copy)]
pub(super) struct Domain {
    pub base: i64,
    pub stride: i64,
    pub count: i64,
}

impl Domain {
    pub fn below(count: usize) -> Self {
        Self { base: 0, stride: 1, count: count as i64 }
    }

    pub fn range(self) -> Range {
        Range::new(self.base, self.base + self.stride * (self.count - 1))
    }

    pub fn pick(self, dice: &mut Dice) -> i64 {
        self.base + self.stride * dice.within(Range::new(0, self.count - 1))
    }
}

/// A program under construction.
pub(super) struct Draft {
    pub dice: Dice,
    pub model: Model,
    pub domains: IdVec<VarId, Domain>,
    /// The temporaries in scope.
    pub temps: Vec<TempId>,
    /// Whether to leave out a safeguard now and then.
    pub is_careless: bool,
}

pub(super) fn with(op: BinaryOp, left: Expr, right: i64) -> Expr {
    Expr::binary(op, left, Expr::Const(right))
}

impl Draft {
    pub fn slips(&mut self) -> bool {
        self.is_careless && self.dice.one_in(12)
    }

    pub fn expr(&mut self, depth: usize) -> Expr {
        let Some(inner) = depth.checked_sub(1) else { return self.leaf() };
        match self.dice.below(12) {
            0 | 1 => self.leaf(),
            2 => Expr::unary(self.dice.pick(&UNARY_OPS), self.expr(inner)),
            3 => self.condition(inner),
            4 => Expr::Sum((0..self.dice.below(4)).map(|_| self.expr(inner)).collect()),
            5 if !self.model.tables.is_empty() => {
                let table = TableId(self.dice.below(self.model.tables.len()) as u32);
                Expr::Lookup(table, Box::new(self.index(self.model.tables[table].values.len())))
            }
            _ => {
                let (op, left, right) = (self.dice.pick(&BINARY_OPS), self.expr(inner), self.expr(inner));
                let is_guarded = matches!(op, BinaryOp::Div | BinaryOp::Rem) && !self.slips();
                Expr::binary(op, left, if is_guarded { with(BinaryOp::BitOr, right, 1) } else { right })
            }
        }
    }

    pub fn condition(&mut self, depth: usize) -> Expr {
        let (variable, op) = (self.variable(), self.dice.pick(&COMPARISONS));
        let value = self.domains[variable].pick(&mut self.dice);
        let inner = depth.saturating_sub(1);
        match self.dice.below(if depth == 0 { 4 } else { 11 }) {
            0..=2 => with(op, self.read(variable), value),
            3 => Expr::binary(op, self.leaf(), self.read(variable)),
            4 => Expr::unary(UnaryOp::Not, self.condition(inner)),
            5 => Expr::And((0..self.dice.below(4)).map(|_| self.condition(inner)).collect()),
            6 => Expr::Or((0..self.dice.below(4)).map(|_| self.condition(inner)).collect()),
            7 => {
                let moved =
                    Expr::binary(self.dice.pick(&[BinaryOp::Add, BinaryOp::Sub]), self.read(variable), self.leaf());
                with(op, Expr::unary(UnaryOp::Wrap(self.dice.pick(&[IntType::U8, IntType::I32])), moved), value)
            }
            8 => self.checked_read(),
            9 => Expr::binary(op, self.expr(inner), self.expr(inner)),
            _ => self.expr(depth),
        }
    }

    /// Any expression, folded into `domain`.
    pub fn value_in(&mut self, domain: Domain, depth: usize) -> Expr {
        let mut value = self.expr(depth);
        if self.slips() {
            return value;
        }
        value = match self.dice.below(3) {
            0 => with(BinaryOp::BitAnd, value, domain.count - 1),
            1 => with(BinaryOp::Rem, Expr::unary(UnaryOp::Wrap(IntType::U8), value), domain.count),
            _ => with(
                BinaryOp::Rem,
                with(BinaryOp::Add, with(BinaryOp::Rem, value, domain.count), domain.count),
                domain.count,
            ),
        };
        for (op, operand, neutral) in [(BinaryOp::Mul, domain.stride, 1), (BinaryOp::Add, domain.base, 0)] {
            if operand != neutral {
                value = with(op, value, operand);
            }
        }
        value
    }

    /// The index that an access to `variable` needs, if any.
    pub fn index_for(&mut self, variable: VarId) -> Option<Expr> {
        let variable = &self.model.variables[variable];
        variable.is_array.then_some(variable.initial.len()).map(|length| self.index(length))
    }

    fn index(&mut self, length: usize) -> Expr {
        let (scalar, domain) = (self.variable(), Domain::below(length));
        if self.slips() {
            Expr::Const(self.dice.pick(&[-1, length as i64]))
        } else if !self.model.variables[scalar].is_array && domain.range().covers(self.domains[scalar].range()) {
            Expr::Var(scalar)
        } else if self.dice.one_in(3) {
            self.value_in(domain, 0)
        } else {
            Expr::Const(domain.pick(&mut self.dice))
        }
    }

    /// An access that only the short circuit keeps from faulting.
    fn checked_read(&mut self) -> Expr {
        let (array, index) = (self.variable(), self.leaf());
        let variable = &self.model.variables[array];
        if !variable.is_array {
            return Expr::Or(vec![
                with(BinaryOp::Eq, index.clone(), 0),
                Expr::binary(BinaryOp::Div, Expr::Var(array), index),
            ]);
        }
        let inside = [(BinaryOp::Ge, 0), (BinaryOp::Lt, variable.initial.len() as i64)];
        let tests = inside.map(|(op, end)| with(op, index.clone(), end));
        Expr::And(tests.into_iter().chain([Expr::Element(array, Box::new(index))]).collect())
    }

    fn variable(&mut self) -> VarId {
        VarId(self.dice.below(self.model.variables.len()) as u32)
    }

    fn read(&mut self, variable: VarId) -> Expr {
        self.index_for(variable).map_or(Expr::Var(variable), |index| Expr::Element(variable, Box::new(index)))
    }

    fn leaf(&mut self) -> Expr {
        match self.dice.below(16) {
            0 => Expr::Const(self.dice.pick(&[255, 256, -32768, 1 << 31, i64::MAX, i64::MIN, 63, 64])),
            1..=3 => Expr::Const(self.dice.within(Range::new(-2, 5))),
            4..=9 if !self.temps.is_empty() => Expr::Temp(self.dice.pick(&self.temps)),
            _ => {
                let variable = self.variable();
                self.read(variable)
            }
        }
    }
}
