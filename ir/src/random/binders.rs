//! Random programs whose commands have binders: arrays that are mostly zero, and guards that may fault.

use super::Dice;
use crate::sort::{Domain, Sort};
use crate::{
    Automaton, BinaryOp, Binders, Command, CommandId, Edge, Expr, Id, Model, Range, Role, Stmt, Target, TempId, VarId,
    Variable,
};

/// A verified model. Its first two arrays change, its third does not, and it may have a property that asks for bindings.
pub fn program_with_binders(seed: u64) -> Model {
    let (mut dice, mut model) = (Dice::new(seed), Model::default());
    // The larger size takes an array past one word.
    let side = dice.pick(&[2, 3, 7]);
    for name in ["a", "b", "c"] {
        let range = Range::new(dice.pick(&[0, 0, 0, -1]), dice.pick(&[2, 4, 9]));
        let initial = (0..side * side).map(|_| dice.one_in(side).into()).collect();
        model.variables.push(Variable { name: name.into(), role: Role::Data, range, is_array: true, initial });
    }
    model.commands = (0..dice.count(1, 4)).map(|number| command(&mut dice, number, side)).collect();
    if dice.one_in(3) {
        let (role, range) = (Role::Location(vec!["off".into(), "on".into()]), Range::new(0, 1));
        let location =
            model.variables.push(Variable { name: "p".into(), role, range, is_array: false, initial: vec![0] });
        let mut edge = |(from, to)| {
            let guard = Vec::from_iter(
                dice.one_in(2).then(|| model.commands[CommandId::new(dice.below(model.commands.len()))].enabled()),
            );
            Edge { from, to, line: 0, guard, effect: Vec::new() }
        };
        let edges = [(0, 0), (0, 1), (1, 0)].map(&mut edge).into();
        model.property = Some(Automaton { name: "p".into(), location, accepting: vec![1], edges });
    }
    model
}

fn command(dice: &mut Dice, number: usize, side: u32) -> Command {
    let count = dice.count(0, 3);
    let sorts = (0..count).map(|_| Sort::Range { start: 1, size: dice.pick(&[side, side, side, 1, 2]) }).collect();
    let binders = Binders { names: (0..count).map(|binder| format!("x{binder}")).collect(), domain: Domain { sorts } };
    let (mut guard, mut effect) = (Vec::new(), Vec::new());
    for _ in 0..dice.count(1, 3) {
        let (variable, at) = (VarId(dice.below(3) as u32), index(dice, count, side));
        let held = Expr::Element(variable, at.clone().into());
        guard.push(Expr::binary(BinaryOp::Ge, held, Expr::Const(dice.pick(&[1, 1, 1, 1, 2, 0]))));
        if dice.one_in(3) {
            let op = dice.pick(&[BinaryOp::Ne, BinaryOp::Le, BinaryOp::Ne, BinaryOp::Le, BinaryOp::Div]);
            guard.push(Expr::binary(op, digit(dice, count, side), digit(dice, count, side)));
        }
        if variable.0 < 2 && effect.is_empty() {
            effect = vec![add(variable, at, -1), add(VarId(dice.below(2) as u32), index(dice, count, side), 1)];
        }
    }
    Command { label: format!("t{number}"), binders, guard, effect, ..Command::default() }
}

fn add(variable: VarId, index: Expr, amount: i64) -> Stmt {
    let sum = Expr::binary(BinaryOp::Add, Expr::Element(variable, index.clone().into()), Expr::Const(amount));
    Stmt::Assign(Target { variable, index: Some(index) }, sum)
}

fn index(dice: &mut Dice, binders: usize, side: u32) -> Expr {
    let row = Expr::binary(BinaryOp::Mul, digit(dice, binders, side), Expr::Const(side.into()));
    let offset = dice.one_in(12).then(|| Expr::Const(dice.pick(&[-1, 1])));
    Expr::Sum([row, digit(dice, binders, side)].into_iter().chain(offset).collect())
}

fn digit(dice: &mut Dice, binders: usize, side: u32) -> Expr {
    if binders == 0 || dice.one_in(5) {
        return Expr::Const(dice.within(Range::below(side)));
    }
    Expr::Temp(TempId(dice.below(binders) as u32))
}
