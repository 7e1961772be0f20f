//! Temporaries, and effects without branches for where only assignments will do.

use spelunk_ir::{BinaryOp, Expr, Id, Model, Stmt, Target, TempId, UnaryOp};

/// The temporaries of one effect.
#[derive(Default)]
pub struct Temps(usize);

impl Temps {
    /// Those that `effect` leaves free.
    pub fn after(effect: &[Stmt]) -> Self {
        let mut taken = 0;
        let mut note = |statement: &Stmt| {
            if let Stmt::Let(temp, _) = statement {
                taken = taken.max(temp.index() + 1);
            }
        };
        effect.iter().for_each(|statement| statement.walk(&mut note));
        Self(taken)
    }

    pub fn count(&self) -> usize {
        self.0
    }

    /// An expression that keeps the value that `value` has at the end of `effect`.
    pub fn remember(&mut self, value: Expr, effect: &mut Vec<Stmt>) -> Expr {
        if let Expr::Const(_) = value {
            return value;
        }
        let temp = TempId::new(self.0);
        self.0 += 1;
        effect.push(Stmt::Let(temp, value));
        Expr::Temp(temp)
    }
}

/// `effect` as assignments and temporaries alone. One in a branch that is not taken leaves its target as it is.
pub fn straighten(effect: Vec<Stmt>, temps: &mut Temps, model: &Model) -> Vec<Stmt> {
    let mut straight = Straight { model, temps, effect: Vec::new() };
    straight.block(effect, None);
    straight.effect
}

struct Straight<'a> {
    model: &'a Model,
    temps: &'a mut Temps,
    effect: Vec<Stmt>,
}

impl Straight<'_> {
    /// The block is run where `taken` is 1.
    fn block(&mut self, block: Vec<Stmt>, taken: Option<&Expr>) {
        for statement in block {
            let statement = match (statement, taken) {
                (Stmt::If(condition, then, otherwise), _) => {
                    self.branches(condition, [then, otherwise], taken);
                    continue;
                }
                (statement, None) => statement,
                (Stmt::Let(temp, value), Some(taken)) => Stmt::Let(temp, self.model.when(taken, &value)),
                (Stmt::Assign(target, value), Some(taken)) => self.assignment(target, value, taken),
                (Stmt::Fail(_), Some(taken)) => {
                    let fault = Expr::binary(BinaryOp::Div, Expr::Const(1), Expr::unary(UnaryOp::Not, taken.clone()));
                    self.temps.remember(fault, &mut self.effect);
                    continue;
                }
            };
            self.effect.push(statement);
        }
    }

    fn branches(&mut self, condition: Expr, [then, otherwise]: [Vec<Stmt>; 2], taken: Option<&Expr>) {
        let within = |condition| Expr::both(taken.cloned().unwrap_or(Expr::Const(1)), condition);
        let holds = self.temps.remember(within(condition), &mut self.effect);
        self.block(then, Some(&holds));
        if !otherwise.is_empty() {
            let fails = self.temps.remember(within(Expr::folded_unary(UnaryOp::Not, holds)), &mut self.effect);
            self.block(otherwise, Some(&fails));
        }
    }

    fn assignment(&self, Target { variable, index }: Target, value: Expr, taken: &Expr) -> Stmt {
        let is_safe = |index: &Expr| !self.model.may_fault(&Expr::Element(variable, index.clone().into()));
        let index = index.map(|index| if is_safe(&index) { index } else { self.model.when(taken, &index) });
        let old = index.clone().map_or(Expr::Var(variable), |index| Expr::Element(variable, index.into()));
        Stmt::Assign(Target { variable, index }, self.model.choice(taken.clone(), value, old))
    }
}
