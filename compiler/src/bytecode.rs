//! From routines to the instructions of the kernel's register machine.

use spelunk_ir::{BinaryOp, IntType, UnaryOp};

use crate::kernel::vm::{Code, op};
use crate::kernel::{NONE, Trouble};
use crate::layout::{Field, Grid};
use crate::packed::{Action, Routine, Term, Update};

/// Operands have 16 bits for a register.
pub(crate) const MOST_REGISTERS: usize = 1 << 16;

/// Assembled routines. Binders have the lowest registers and temporaries the next. Terms use those above as a stack.
#[derive(Debug, Default)]
pub(crate) struct Bytecode {
    instructions: Vec<u64>,
    entries: Vec<u32>,
    pub registers: usize,
    binders: usize,
    /// The first register that the routine in hand has not given to a temporary.
    free: usize,
}

impl Bytecode {
    /// Assembles routines in order. `None` keeps the number of one that is compiled instead.
    pub fn new<'a>(binders: usize, routines: impl Iterator<Item = Option<&'a Routine>>) -> Self {
        let mut code = Self { registers: binders + 1, binders, ..Self::default() };
        for routine in routines {
            code.entries.push(routine.map_or(NONE, |_| code.here() as u32));
            code.free = binders;
            match routine {
                Some(Routine::Value(term)) => code.returned(term),
                Some(Routine::Effect(actions)) => {
                    code.block(actions);
                    code.emit(op::RETURN, 0, 0, op::IMMEDIATE, 0);
                }
                None => {}
            }
        }
        code
    }

    pub fn code<'a>(&'a self, constants: &'a [u64]) -> Code<'a> {
        Code { instructions: &self.instructions, entries: &self.entries, constants, registers: self.registers }
    }

    fn here(&self) -> usize {
        self.instructions.len() / 2
    }

    fn emit(&mut self, operation: u8, d: usize, a: usize, b: usize, immediate: u64) {
        let head = u64::from(operation) | (d as u64) << 8 | (a as u64) << 24 | (b as u64) << 40;
        self.instructions.extend([head, immediate]);
    }

    fn on_field(&mut self, operation: u8, d: usize, field: Field, immediate: u64) {
        self.emit(
            operation,
            d,
            usize::from(field.shift) | usize::from(field.bits) << 8,
            field.word as usize,
            immediate,
        );
    }

    fn on_grid(&mut self, operation: u8, d: usize, grid: Grid, index: usize) {
        self.emit(operation, d, index, grid.first.word as usize, grid.shape());
    }

    /// Emits a jump, and returns what [`Bytecode::land`] needs to give it a target.
    fn jump(&mut self, operation: u8, condition: usize) -> usize {
        self.emit(operation, 0, condition, 0, 0);
        self.instructions.len() - 1
    }

    fn land(&mut self, jump: usize) {
        self.instructions[jump] = self.here() as u64;
    }

    fn returned(&mut self, term: &Term) {
        let d = self.free;
        let Term::And(conjuncts) = term else {
            self.term(term, d);
            return self.emit(op::RETURN, 0, 0, d, 0);
        };
        for conjunct in conjuncts {
            if let Term::Within(field, low, high) = *conjunct {
                self.on_field(op::REQUIRE, 0, field, u64::from(low) | u64::from(high - low) << 32);
            } else {
                self.term(conjunct, d);
                self.emit(op::RETURN_UNLESS, 0, d, 0, 0);
            }
        }
        self.emit(op::RETURN, 0, 0, op::IMMEDIATE, 1);
    }

    /// Leaves the value in register `d`, and uses only registers from there up.
    fn term(&mut self, term: &Term, d: usize) {
        self.registers = self.registers.max(d + 1);
        match term {
            Term::Const(value) => self.emit(op::COPY, d, 0, op::IMMEDIATE, *value as u64),
            Term::Field(field) => self.on_field(op::FIELD, d, *field, 0),
            Term::Within(field, low, high) => {
                self.on_field(op::WITHIN, d, *field, u64::from(*low) | u64::from(high - low) << 32)
            }
            Term::Count(word, mask) => self.emit(op::COUNT, d, 0, *word as usize, *mask),
            Term::Temp(temp) => self.emit(op::COPY, d, 0, self.binders + *temp as usize, 0),
            Term::Bound(binder) => self.emit(op::COPY, d, 0, *binder as usize, 0),
            Term::Seek(binder, size, operands) => self.seek(*binder as usize, *size, operands, d),
            Term::Deadlock => self.emit(op::DEADLOCK, d, 0, 0, 0),
            Term::Binary(operator, left, right) => self.binary(*operator, left, right, d),
            Term::And(operands) => self.junction(operands, (op::AND, op::JUMP_UNLESS), d),
            Term::Or(operands) => self.junction(operands, (op::OR, op::JUMP_IF), d),
            Term::Sum(operands) => self.chain(op::ADD, operands, d),
            Term::Element(_, operand)
            | Term::Occupied(_, operand)
            | Term::Lookup(_, operand)
            | Term::Unary(_, operand)
            | Term::Checked(operand, ..)
            | Term::NonZero(operand) => {
                self.term(operand, d);
                self.on_operand(term, d);
            }
        }
    }

    /// Finishes a term whose one operand is in register `d`.
    fn on_operand(&mut self, term: &Term, d: usize) {
        let mut with_constant = |operation, constant: i64| self.emit(operation, d, d, op::IMMEDIATE, constant as u64);
        match *term {
            Term::Unary(UnaryOp::Negate, _) => with_constant(op::MUL, -1),
            Term::Unary(UnaryOp::Complement, _) => with_constant(op::XOR, -1),
            Term::Unary(UnaryOp::Not, _) => with_constant(op::EQ, 0),
            Term::Unary(UnaryOp::Wrap(IntType::U8), _) => with_constant(op::U8, 0),
            Term::Unary(UnaryOp::Wrap(IntType::I16), _) => with_constant(op::I16, 0),
            Term::Unary(UnaryOp::Wrap(IntType::I32), _) => with_constant(op::I32, 0),
            Term::Lookup(offset, _) => with_constant(op::LOOKUP, offset.into()),
            Term::NonZero(_) => with_constant(op::NON_ZERO, 0),
            Term::Element(grid, _) => self.on_grid(op::ELEMENT, d, grid, d),
            Term::Occupied(grid, _) => self.on_grid(op::OCCUPIED, d, grid, d),
            Term::Checked(_, range, trouble) => {
                self.emit(op::CHECK, usize::from(trouble == Trouble::Outgrown), d, 0, 0);
                self.instructions.extend([range.min as u64, range.max as u64]);
            }
            _ => unreachable!("only terms with one operand come here"),
        }
    }

    fn seek(&mut self, binder: usize, size: u32, [from, jump, test]: &[Term; 3], d: usize) {
        let move_to = |code: &mut Self| {
            code.emit(op::COPY, binder, 0, d, 0);
            code.emit(op::LT, d, d, op::IMMEDIATE, size.into());
            code.jump(op::JUMP_UNLESS, d)
        };
        self.term(from, d);
        let again = self.here();
        let mut exits = vec![move_to(self)];
        if *jump != Term::Bound(binder as u32) {
            self.term(jump, d);
            exits.push(move_to(self));
        }
        self.term(test, d);
        exits.push(self.jump(op::JUMP_IF, d));
        self.emit(op::ADD, d, binder, op::IMMEDIATE, 1);
        self.emit(op::JUMP, 0, 0, 0, again as u64);
        exits.into_iter().for_each(|exit| self.land(exit));
        self.emit(op::NE, d, d, op::IMMEDIATE, 0);
    }

    fn binary(&mut self, operator: BinaryOp, left: &Term, right: &Term, d: usize) {
        if let (BinaryOp::Add, &Term::Field(field), &Term::Const(offset)) = (operator, left, right) {
            return self.on_field(op::FIELD, d, field, offset as u64);
        }
        self.term(left, d);
        if let Term::Const(constant) = *right {
            return self.emit(operation(operator), d, d, op::IMMEDIATE, constant as u64);
        }
        self.term(right, d + 1);
        self.emit(operation(operator), d, d, d + 1, 0);
    }

    fn chain(&mut self, operation: u8, operands: &[Term], d: usize) {
        self.term(&operands[0], d);
        for operand in &operands[1..] {
            if let (op::ADD, Some((field, factor))) = (operation, multiple_of_field(operand)) {
                self.on_field(op::ACCUMULATE, d, field, factor as u64);
            } else {
                self.term(operand, d + 1);
                self.emit(operation, d, d, d + 1, 0);
            }
        }
    }

    /// Simple operands are all evaluated, since a jump that is hard to predict costs more than they do.
    fn junction(&mut self, operands: &[Term], (operation, jump): (u8, u8), d: usize) {
        if operands.len() <= 3 && operands.iter().all(|operand| matches!(operand, Term::Within(..))) {
            return self.chain(operation, operands, d);
        }
        let mut jumps = Vec::new();
        for (nth, operand) in operands.iter().enumerate() {
            self.term(operand, d);
            jumps.extend((nth + 1 < operands.len()).then(|| self.jump(jump, d)));
        }
        jumps.into_iter().for_each(|jump| self.land(jump));
        self.emit(op::NE, d, d, op::IMMEDIATE, 0);
    }

    fn block(&mut self, actions: &[Action]) {
        actions.iter().for_each(|action| self.action(action));
    }

    fn action(&mut self, action: &Action) {
        let d = self.free;
        match action {
            Action::Update(field, Update::Set(value)) => self.on_field(op::SET, 0, *field, *value),
            Action::Update(field, Update::Add(amount)) => self.on_field(op::BUMP, 0, *field, *amount as u64),
            Action::Update(field, Update::Occupy(code)) => self.on_field(op::OCCUPY, 0, *field, *code),
            Action::Store(field, value) => {
                self.term(value, d);
                self.on_field(op::STORE, d, *field, 0);
            }
            Action::StoreElement(grid, index, value) => {
                self.term(index, d);
                self.term(value, d + 1);
                self.on_grid(op::STORE_ELEMENT, d + 1, *grid, d);
            }
            Action::Discard(term) => self.term(term, d),
            Action::Let(temp, value) => {
                // Temporaries are numbered in the order of their definitions, so no live one is higher.
                self.term(value, self.binders + *temp as usize);
                self.free = self.binders + *temp as usize + 1;
            }
            Action::If(condition, then, otherwise) => {
                self.term(condition, d);
                let to_otherwise = self.jump(op::JUMP_UNLESS, d);
                self.block(then);
                let to_end = self.jump(op::JUMP, 0);
                self.land(to_otherwise);
                self.block(otherwise);
                self.land(to_end);
            }
            Action::Fail(trouble) => self.emit(op::FAIL, usize::from(*trouble == Trouble::Outgrown), 0, 0, 0),
        }
    }
}

fn multiple_of_field(term: &Term) -> Option<(Field, i64)> {
    match term {
        Term::Field(field) => Some((*field, 1)),
        Term::Binary(BinaryOp::Mul, left, right) => match (&**left, &**right) {
            (&Term::Field(field), &Term::Const(factor)) => Some((field, factor)),
            _ => None,
        },
        _ => None,
    }
}

fn operation(operator: BinaryOp) -> u8 {
    match operator {
        BinaryOp::Add => op::ADD,
        BinaryOp::Sub => op::SUB,
        BinaryOp::Mul => op::MUL,
        BinaryOp::Div => op::DIV,
        BinaryOp::Rem => op::REM,
        BinaryOp::Shl => op::SHL,
        BinaryOp::Shr => op::SHR,
        BinaryOp::BitAnd => op::AND,
        BinaryOp::BitOr => op::OR,
        BinaryOp::BitXor => op::XOR,
        BinaryOp::Eq => op::EQ,
        BinaryOp::Ne => op::NE,
        BinaryOp::Lt => op::LT,
        BinaryOp::Le => op::LE,
        BinaryOp::Gt => op::GT,
        BinaryOp::Ge => op::GE,
    }
}
