//! A buffered channel as a length and one array for each field of its messages.
//!
//! The oldest message is at index 0 and free slots hold one fixed value, so equal queues are equal states.

use spelunk_ir::{BinaryOp, Expr, Model, Queue, Range, Role, Stmt, Target, VarId, Variable};

use crate::symbols::Channel;
use crate::types::Column;

#[derive(Clone)]
pub struct Buffer {
    pub length: VarId,
    /// Each with what its free slots hold.
    pub fields: Vec<(VarId, i64)>,
    capacity: i64,
}

/// One scalar of a message.
pub struct Field {
    /// Which value of the message it is a part of.
    pub position: usize,
    pub column: Column,
    /// That column's number among those of all values.
    pub number: usize,
}

/// In the order in which they are written. No symmetric value may mark a free slot, so `none` does.
pub fn fields(channel: &Channel) -> Vec<Field> {
    let (mut fields, mut earlier) = (Vec::new(), 0);
    for (position, ty) in channel.types.iter().enumerate() {
        let mut columns = ty.columns();
        columns.iter_mut().for_each(|column| column.scalar.is_optional |= column.scalar.is_symmetric());
        let field = |nth: usize| Field { position, column: columns[nth].clone(), number: earlier + nth };
        fields.extend(ty.column_of_each_cell().into_iter().map(field));
        earlier += columns.len();
    }
    fields
}

impl Buffer {
    /// Adds `c.length`, and `c` or, for tuples, `c.0`, `c.1` and so on.
    pub fn declare(name: &str, channel: &Channel, model: &mut Model) -> Self {
        let mut add = |name, range, is_array, initial| {
            model.variables.push(Variable { name, role: Role::Data, range, is_array, initial })
        };
        let (capacity, fields) = (channel.capacity as i64, fields(channel));
        let length = add(format!("{name}.length"), Range::new(0, capacity), false, vec![0]);
        let field = |(number, field): (usize, &Field)| {
            let (name, scalar) =
                (if fields.len() == 1 { name.to_owned() } else { format!("{name}.{number}") }, field.column.scalar);
            (add(name, scalar.stored(), true, vec![scalar.first(); channel.capacity]), scalar.first())
        };
        Self { length, fields: fields.iter().enumerate().map(field).collect(), capacity }
    }

    pub fn queue(&self) -> Queue {
        Queue { length: self.length, fields: self.fields.iter().map(|&(field, _)| field).collect() }
    }

    pub fn has_room(&self) -> Expr {
        Expr::with_constant(BinaryOp::Lt, self.length, self.capacity)
    }

    pub fn has_message(&self) -> Expr {
        Expr::with_constant(BinaryOp::Gt, self.length, 0)
    }

    pub fn append(&self, message: Vec<Expr>, effect: &mut Vec<Stmt>) {
        let slot = if self.capacity == 1 { Expr::Const(0) } else { Expr::Var(self.length) };
        effect.extend(self.fields.iter().zip(message).map(|(&(field, _), value)| set(field, slot.clone(), value)));
        effect.push(Stmt::assign(self.length, Expr::with_constant(BinaryOp::Add, self.length, 1)));
    }

    /// The fields of the oldest message.
    pub fn oldest(&self) -> impl Iterator<Item = Expr> {
        self.fields.iter().map(|&(field, _)| get(field, 0))
    }

    pub fn remove_oldest(&self, effect: &mut Vec<Stmt>) {
        for &(field, free) in &self.fields {
            effect.extend((1..self.capacity).map(|slot| set(field, Expr::Const(slot - 1), get(field, slot))));
            effect.push(set(field, Expr::Const(self.capacity - 1), Expr::Const(free)));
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
