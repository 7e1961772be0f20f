//! Random models in the manner of DVE.

use super::expression::{Domain, Draft, with};
use super::{Dice, Halt, MAX_STATES};
use crate::semantics::Semantics;
use crate::{
    Assertion, Automaton, BinaryOp, Command, CommandId, Edge, Expr, IdVec, IntType, Model, Process, ProcessId, Range,
    Role, Stmt, Table, Target, TempId, UnaryOp, VarId, Variable,
};

const MIN_STATES: usize = 20;

/// Processes that share scalars, arrays and tables, meet in pairs, and use every kind of expression and statement.
///
/// About one in eight can reach a fault; the others have 20 to [`MAX_STATES`] states. About one in four has a
/// property, and one in five has states of several words.
pub fn program(seed: u64) -> Model {
    let mut dice = Dice::new(seed);
    let shape = Shape { is_careless: dice.one_in(8), has_property: dice.one_in(4), is_wide: dice.one_in(5) };
    loop {
        let model = Builder::new(Dice(dice.0.fork()), shape).build();
        match Semantics::new(&model).explore(MAX_STATES) {
            Ok(space) if space.states.len() >= MIN_STATES && !shape.is_careless => return model,
            Err(Halt::Fault(_)) if shape.is_careless => return model,
            _ => {}
        }
    }
}

#[derive(Clone, Copy)]
struct Shape {
    is_careless: bool,
    has_property: bool,
    is_wide: bool,
}

struct Builder {
    draft: Draft,
    shape: Shape,
    globals: Vec<VarId>,
    locals: IdVec<ProcessId, Vec<VarId>>,
    /// How many temporaries the current effect has set.
    temps_set: u32,
}

impl Builder {
    fn new(dice: Dice, shape: Shape) -> Self {
        let (model, domains, temps) = Default::default();
        let draft = Draft { dice, model, domains, temps, is_careless: shape.is_careless };
        Self { draft, shape, globals: Vec::new(), locals: IdVec::default(), temps_set: 0 }
    }

    fn dice(&mut self) -> &mut Dice {
        &mut self.draft.dice
    }

    fn build(mut self) -> Model {
        self.globals = (0..self.dice().count(1, 3)).map(|index| self.data(format!("g{index}"))).collect();
        for index in 0..self.dice().below(3) {
            let values = (0..self.dice().count(1, 6)).map(|_| self.dice().within(Range::new(-3, 9))).collect();
            self.draft.model.tables.push(Table { name: format!("table{index}"), values });
        }
        for index in 0..self.dice().count(1, 3) {
            let name = format!("P{index}");
            let location = self.location(&name);
            let locals = (0..self.dice().below(3)).map(|local| self.data(format!("{name}->v{local}"))).collect();
            self.locals.push(locals);
            self.draft.model.processes.push(Process { name, location });
        }
        let ballast = if self.shape.is_wide { self.ballast() } else { Vec::new() };
        let observer = self.shape.has_property.then(|| (self.location("Never"), self.data("Never->seen".into())));
        self.draft.model.processes.ids().for_each(|process| self.commands(process));
        for statements in ballast {
            let command = CommandId(self.draft.dice.below(self.draft.model.commands.len()) as u32);
            self.draft.model.commands[command].effect.extend(statements);
        }
        self.draft.model.property_locals.extend(observer.map(|(_, own)| own));
        self.draft.model.property = observer.map(|(location, own)| self.property(location, own));
        if self.dice().one_in(4) {
            let condition = self.question();
            self.draft.model.assertions.push(Assertion { label: "claim".into(), line: 1, condition });
        }
        self.draft.model.source.name = "random program".into();
        self.draft.model
    }

    fn declare(&mut self, name: String, role: Role, range: Range, length: Option<usize>, domain: Domain) -> VarId {
        let initial = (0..length.unwrap_or(1)).map(|_| domain.pick(self.dice())).collect();
        self.draft.domains.push(domain);
        self.draft.model.variables.push(Variable { name, role, range, is_array: length.is_some(), initial })
    }

    fn location(&mut self, name: &str) -> VarId {
        let count = self.dice().count(1, 5);
        let (names, domain) = ((0..count).map(|index| format!("s{index}")).collect(), Domain::below(count));
        self.declare(name.to_owned(), Role::Location(names), domain.range(), None, domain)
    }

    fn data(&mut self, name: String) -> VarId {
        let dice = self.dice();
        let (base, stride) = dice.pick(&[(0, 1), (0, 1), (0, 1), (0, 1), (-2, 1), (3, 1), (0, 51), (-30000, 12000)]);
        let domain = Domain { base, stride, count: dice.pick(&[2, 2, 3, 3, 4, 6]) };
        let types = [domain.range(), IntType::U8.range(), IntType::I16.range(), IntType::I32.range()];
        let range = dice.pick(&types).join(domain.range());
        let length = dice.one_in(3).then(|| dice.count(1, 4));
        self.declare(name, Role::Data, range, length, domain)
    }

    /// Variables that take many bits and few states, with the blocks that write them.
    fn ballast(&mut self) -> Vec<Vec<Stmt>> {
        let mut blocks = vec![Vec::new(); 2];
        for index in 0..self.dice().count(3, 5) {
            let base = self.dice().pick(&[-30000, -30000, -(1 << 30), -(1 << 40)]);
            let (domain, length) = (Domain { base, stride: -2 * base, count: 2 }, self.dice().count(1, 4));
            let variable = self.declare(format!("wide{index}"), Role::Data, domain.range(), Some(length), domain);
            for element in 0..length as i64 {
                let index = Expr::Const(element);
                let flipped = Expr::unary(UnaryOp::Negate, Expr::Element(variable, Box::new(index.clone())));
                blocks[self.draft.dice.below(2)].push(Stmt::Assign(Target { variable, index: Some(index) }, flipped));
            }
        }
        blocks
    }

    /// A cycle through the locations of `process`, and some more edges.
    fn commands(&mut self, process: ProcessId) {
        let locations = self.draft.domains[self.draft.model.processes[process].location];
        for index in 0..locations.count + self.dice().pick(&[1, 2, 4]) {
            let to = if index < locations.count { (index + 1) % locations.count } else { locations.pick(self.dice()) };
            let line = self.draft.model.commands.len() as u32 + 1;
            let mut command = Command { label: format!("step {line}"), line, ..Command::default() };
            self.temps_set = 0;
            self.join(&mut command, process, index % locations.count, to);
            let partner = ProcessId(self.draft.dice.below(self.locals.len()) as u32);
            if partner != process && self.dice().one_in(4) {
                let locations = self.draft.domains[self.draft.model.processes[partner].location];
                let (from, to) = (locations.pick(self.dice()), locations.pick(self.dice()));
                self.join(&mut command, partner, from, to);
            }
            self.draft.model.commands.push(command);
        }
    }

    /// Adds the part that `process` plays in `command`.
    fn join(&mut self, command: &mut Command, process: ProcessId, from: i64, to: i64) {
        let location = self.draft.model.processes[process].location;
        let writable = [&self.globals[..], &self.locals[process], &self.locals[process]].concat();
        let (test, go) = (Expr::with_constant(BinaryOp::Eq, location, from), Stmt::assign(location, Expr::Const(to)));
        let mut guard: Vec<Expr> = (0..self.dice().pick(&[0, 0, 1, 1, 2])).map(|_| self.draft.condition(2)).collect();
        let mut effect = self.block(&writable, 2);
        if self.dice().one_in(3) {
            let (room, step) = self.count(&writable);
            guard.push(room);
            effect.insert(0, step);
        }
        match self.dice().below(16) {
            0 => guard.push(test),
            1 => {}
            _ => guard.insert(0, test),
        }
        match self.dice().below(16) {
            0 => effect.push(Stmt::If(self.draft.condition(1), vec![go], Vec::new())),
            1..=7 => effect.push(go),
            _ => effect.insert(0, go),
        }
        command.processes.push(process);
        command.guard.extend(guard);
        command.effect.extend(effect);
    }

    /// A test that a counter has room, and its step up or down.
    fn count(&mut self, writable: &[VarId]) -> (Expr, Stmt) {
        let variable = self.dice().pick(writable);
        let (domain, index) = (self.draft.domains[variable], self.draft.index_for(variable));
        let current = index.clone().map_or(Expr::Var(variable), |index| Expr::Element(variable, Box::new(index)));
        let Range { min, max } = domain.range();
        let (test, end, step) = self.dice().pick(&[
            (BinaryOp::Lt, max, BinaryOp::Add),
            (BinaryOp::Ne, max, BinaryOp::Add),
            (BinaryOp::Gt, min, BinaryOp::Sub),
        ]);
        (with(test, current.clone(), end), Stmt::Assign(Target { variable, index }, with(step, current, domain.stride)))
    }

    fn block(&mut self, writable: &[VarId], depth: usize) -> Vec<Stmt> {
        let in_scope = self.draft.temps.len();
        let block = (0..self.dice().count(0, depth + 1)).map(|_| self.statement(writable, depth)).collect();
        self.draft.temps.truncate(in_scope);
        block
    }

    fn statement(&mut self, writable: &[VarId], depth: usize) -> Stmt {
        let variable = self.dice().pick(writable);
        let domain = self.draft.domains[variable];
        let value = match self.dice().below(10) {
            _ if depth < 2 && self.draft.slips() => return Stmt::Fail("gave up".into()),
            0 if depth > 0 => {
                let condition = self.draft.condition(2);
                return Stmt::If(condition, self.block(writable, depth - 1), self.block(writable, depth - 1));
            }
            1 => {
                let (room, step) = self.count(writable);
                return Stmt::If(room, vec![step], Vec::new());
            }
            2 => {
                let (temp, value) = (TempId(self.temps_set), self.draft.expr(2));
                self.temps_set += 1;
                self.draft.temps.push(temp);
                return Stmt::Let(temp, value);
            }
            3..=5 => Expr::Const(domain.pick(self.dice())),
            _ => self.draft.value_in(domain, 2),
        };
        Stmt::Assign(Target { variable, index: self.draft.index_for(variable) }, value)
    }

    /// A condition that may ask for a deadlock.
    fn question(&mut self) -> Expr {
        match self.dice().below(6) {
            0 => Expr::unary(UnaryOp::Not, Expr::Deadlock),
            1 => Expr::Or(vec![Expr::Deadlock, self.draft.condition(1)]),
            _ => self.draft.condition(2),
        }
    }

    fn property(&mut self, location: VarId, own: VarId) -> Automaton {
        let count = self.draft.domains[location].count as u32;
        let accepting = (0..count).filter(|_| self.dice().one_in(2)).collect();
        let edge = |index| {
            self.temps_set = 0;
            let guard = if self.dice().one_in(2) { vec![self.question()] } else { Vec::new() };
            let effect = if self.dice().one_in(3) { self.block(&[own], 1) } else { Vec::new() };
            Edge { from: index % count, to: self.dice().below(count as usize) as u32, line: 100 + index, guard, effect }
        };
        Automaton { name: "Never".into(), location, accepting, edges: (0..2 * count).map(edge).collect() }
    }
}
