//! A buffered channel as a length and one array for each field of its messages.
//!
//! The oldest message is at index 0 and free slots hold 0, so equal queues are equal states.

use spelunk_ir::{BinaryOp, Expr, Model, Queue, Range, Role, Stmt, Target, VarId, Variable};

use crate::symbols::Channel;

pub struct Buffer {
    length: VarId,
    fields: Vec<VarId>,
    capacity: i64,
}

impl Buffer {
    /// Adds `c.length`, and `c` or, for tuples, `c.0`, `c.1` and so on.
    pub fn declare(name: &str, channel: &Channel, model: &mut Model) -> Self {
        let mut add = |name, range, is_array, elements| {
            model.variables.push(Variable { name, role: Role::Data, range, is_array, initial: vec![0; elements] })
        };
        let capacity = channel.capacity as i64;
        let length = add(format!("{name}.length"), Range::new(0, capacity), false, 1);
        let field = |number| if channel.types.len() == 1 { name.to_owned() } else { format!("{name}.{number}") };
        let types = channel.types.iter().enumerate();
        let fields = types.map(|(number, ty)| add(field(number), ty.range(), true, channel.capacity)).collect();
        Self { length, fields, capacity }
    }

    pub fn queue(&self) -> Queue {
        Queue { length: self.length, fields: self.fields.clone() }
    }

    pub fn has_room(&self) -> Expr {
        Expr::with_constant(BinaryOp::Lt, self.length, self.capacity)
    }

    pub fn has_message(&self) -> Expr {
        Expr::with_constant(BinaryOp::Gt, self.length, 0)
    }

    pub fn append(&self, message: Vec<Expr>, effect: &mut Vec<Stmt>) {
        let slot = if self.capacity == 1 { Expr::Const(0) } else { Expr::Var(self.length) };
        effect.extend(self.fields.iter().zip(message).map(|(&field, value)| set(field, slot.clone(), value)));
        effect.push(Stmt::assign(self.length, Expr::with_constant(BinaryOp::Add, self.length, 1)));
    }

    /// The fields of the oldest message.
    pub fn oldest(&self) -> impl Iterator<Item = Expr> {
        self.fields.iter().map(|&field| get(field, 0))
    }

    pub fn remove_oldest(&self, effect: &mut Vec<Stmt>) {
        for &field in &self.fields {
            effect.extend((1..self.capacity).map(|slot| set(field, Expr::Const(slot - 1), get(field, slot))));
            effect.push(set(field, Expr::Const(self.capacity - 1), Expr::Const(0)));
        }
        effect.push(Stmt::assign(self.length, Expr::with_constant(BinaryOp::Sub, self.length, 1)));
    }
}

fn get(field: VarId, slot: i64) -> Expr {
    Expr::Element(field, Box::new(Expr::Const(slot)))
}

fn set(field: VarId, slot: Expr, value: Expr) -> Stmt {
    Stmt::Assign(Target { variable: field, index: Some(slot) }, value)
}
