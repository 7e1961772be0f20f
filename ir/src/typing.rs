//! What the numbers of a model stand for, where its source has types.
//!
//! It never changes the state graph. Traces name values by it, formulas find elements by it, and the symmetry of a
//! model is read off it.

use std::borrow::Cow;
use std::collections::BTreeMap;

use crate::{BinaryOp, ChannelId, Expr, IdVec, Model, Range, TableId, TypeId, VarId};

/// What stands for an index in the [path](Family::path) of a family.
pub const HOLE: &str = "[]";

/// The types of a model, and what has them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Typing {
    /// The sets of values.
    pub types: IdVec<TypeId, Type>,
    /// No variable is in two of them. One that is in none holds numbers, and its indices count from 0.
    pub families: Vec<Family>,
    /// The tables that are looked up only for the fault. Each lists consecutive values, and is named after their use.
    pub checks: BTreeMap<TableId, Check>,
    /// The type of each value in the messages of a channel.
    pub messages: BTreeMap<ChannelId, Vec<TypeId>>,
    /// What formulas may call.
    pub functions: Vec<Function>,
}

/// A set of values. Where one may be absent, the number below the least stands for that.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Type {
    /// Its name in the source, or nothing.
    pub name: String,
    /// The numbers that stand for its values.
    pub values: Range,
    /// The name of each value, unless they are written as numbers.
    pub names: Vec<String>,
    /// Whether permuting its values, wherever they are stored and wherever they are indices, maps steps to steps and
    /// leaves the initial state as it is. The front end has to prove that.
    pub is_symmetric: bool,
}

/// An array of any number of dimensions, whose cells may be spread over several variables.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Family {
    /// The name of a cell, with a [`HOLE`] for each index, as in `down[].command`.
    pub path: String,
    /// Its dimensions.
    pub indices: Vec<Index>,
    /// What a cell holds.
    pub value: TypeId,
    /// They are equally long, and their elements in a row are the cells, with the last index running fastest.
    pub variables: Vec<VarId>,
}

/// A dimension of a family, or a parameter of a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Index {
    /// Its values.
    pub ty: TypeId,
    /// The [check](Typing::checks) that lists them.
    pub check: TableId,
}

/// Why a table is looked up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Check {
    /// A number has to be among the entries.
    Range,
    /// An optional value has to be present.
    Presence,
    /// Nothing: the name of the table says what has gone wrong.
    Failure,
}

/// An expression with parameters, which are its temporaries from 0 on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Function {
    /// Its name in the source.
    pub name: String,
    /// Its parameters.
    pub parameters: Vec<Index>,
    /// What it gives.
    pub result: TypeId,
    /// Its value.
    pub body: Expr,
}

impl Check {
    /// Why `value` fails it, where that is used as `what` and has to be in `range`.
    pub fn failure(self, value: i64, range: Range, what: &str) -> String {
        match self {
            Self::Range => format!("{value} cannot be {what}, which is {} to {}", range.min, range.max),
            Self::Presence => format!("`none` cannot be {what}"),
            Self::Failure => what.into(),
        }
    }

    pub(crate) const KEYWORDS: [(Self, &str); 3] =
        [(Self::Range, "range"), (Self::Presence, "presence"), (Self::Failure, "failure")];
}

impl Type {
    /// How many values it has.
    pub fn size(&self) -> usize {
        (self.values.max - self.values.min + 1) as usize
    }

    /// The number that stands for the absence of a value.
    pub fn none(&self) -> i64 {
        self.values.min - 1
    }

    /// The name of `value`, unless it is written as a number.
    pub fn name_of(&self, value: i64) -> Option<&str> {
        let position = usize::try_from(value - self.values.min).ok();
        position.map_or(Some("none"), |position| self.names.get(position).map(String::as_str))
    }

    /// How `value` is written.
    pub fn spell(&self, value: i64) -> Cow<'_, str> {
        self.name_of(value).map_or_else(|| value.to_string().into(), Cow::Borrowed)
    }
}

impl Typing {
    /// The indices of the cell of `family` at `position`, each counted from 0.
    pub fn coordinates(&self, family: &Family, mut position: usize) -> Vec<usize> {
        let mut coordinates = vec![0; family.indices.len()];
        for (coordinate, index) in coordinates.iter_mut().zip(&family.indices).rev() {
            let size = self.types[index.ty].size();
            (*coordinate, position) = (position % size, position / size);
        }
        coordinates
    }

    /// The name of the cell of `family` at `position`.
    pub fn cell_name(&self, family: &Family, position: usize) -> String {
        let mut pieces = family.path.split(HOLE);
        let mut name = pieces.next().unwrap_or_default().to_owned();
        for ((coordinate, index), piece) in self.coordinates(family, position).iter().zip(&family.indices).zip(pieces) {
            let ty = &self.types[index.ty];
            name += &format!("[{}]{piece}", ty.spell(ty.values.min + *coordinate as i64));
        }
        name
    }
}

impl Model {
    /// For each variable that is in a family, that and the position of the variable's first element in it.
    pub fn memberships(&self) -> IdVec<VarId, Option<(&Family, usize)>> {
        let mut memberships: IdVec<VarId, _> = vec![None; self.variables.len()].into();
        for family in &self.typing.families {
            for (nth, &id) in family.variables.iter().enumerate() {
                memberships[id] = Some((family, nth * self.variables[id].initial.len()));
            }
        }
        memberships
    }

    /// The name of one element of a variable as its author writes it. To name many, start from the
    /// [memberships](Self::memberships).
    pub fn cell_name(&self, variable: VarId, element: usize) -> String {
        match self.memberships()[variable] {
            Some((family, first)) => self.typing.cell_name(family, first + element),
            None => self.variables[variable].element_name(element),
        }
    }

    /// `value`, with a fault unless it is among the entries of the [check](Typing::checks) `table`.
    pub fn checked(&self, value: Expr, table: TableId) -> Expr {
        let entries = &self.tables[table].values;
        let allowed = Range::new(entries[0], entries[entries.len() - 1]);
        if allowed.covers(self.declared_range(&value)) {
            return value;
        }
        Expr::Lookup(table, Expr::offset(value, -allowed.min).into())
    }

    /// What `read` makes of the cell of `family` at `indices`. An index outside its type is a fault.
    pub fn read_cell(&self, family: &Family, indices: Vec<Expr>, read: impl Fn(Expr) -> Expr) -> Expr {
        let (mut member, mut element, mut members) = (Expr::Const(0), Expr::Const(0), 1);
        for (value, index) in indices.into_iter().zip(&family.indices) {
            let ty = &self.typing.types[index.ty];
            let coordinate = Expr::offset(self.checked(value, index.check), -ty.values.min);
            // The leading indices choose the variable.
            let position = if members < family.variables.len() { &mut member } else { &mut element };
            *position = Expr::position(position.clone(), ty.size(), coordinate);
            members *= ty.size();
        }
        let cell = |&id: &VarId| match self.variables[id].is_array {
            true => read(Expr::Element(id, element.clone().into())),
            false => read(Expr::Var(id)),
        };
        match (&member, &family.variables[..]) {
            (&Expr::Const(member), variables) => cell(&variables[member as usize]),
            (_, variables) => {
                let is_chosen = |nth| Expr::folded_binary(BinaryOp::Eq, member.clone(), Expr::Const(nth));
                Expr::Sum((0..).zip(variables).map(|(nth, id)| self.when(&is_chosen(nth), &cell(id))).collect())
            }
        }
    }
}
