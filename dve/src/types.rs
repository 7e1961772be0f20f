//! The types of DVE, and how a value of each is laid out.
//!
//! A variable is cut into *columns*, one for each way through its records to a scalar. The arrays on that way are the
//! dimensions of the column. So `Message down[Node]` is the two arrays `down.command` and `down.data`, and each gets
//! just the bits that its own type needs.

use std::rc::Rc;

use spelunk_ir::typing::HOLE;
use spelunk_ir::{IntType, Range, define_id};

define_id! {
    /// The values of an enumeration or of a symmetric type.
    pub SetId
}
define_id! {
    /// A record type.
    pub RecordId
}

#[derive(Clone, Debug)]
pub enum Type {
    Scalar(Scalar),
    /// The index and the element.
    Array(Scalar, Rc<Type>),
    Record(Rc<Record>),
    /// That of `none`.
    Absent,
    /// That of a formula with a temporal operator.
    Temporal,
    /// It follows an error, and fits anywhere.
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Scalar {
    pub sort: Sort,
    /// Its values, without `none`. Only the domain of a parameter may be empty.
    pub range: Range,
    pub is_optional: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sort {
    /// `byte` or `int`, which start at 0 and may wrap.
    Machine(IntType),
    Range,
    Bool,
    Enum(SetId),
    Symmetric(SetId),
}

#[derive(Debug)]
pub struct Record {
    pub id: RecordId,
    pub name: String,
    pub fields: Vec<Field>,
    cells: usize,
    columns: usize,
    longest_path: usize,
}

#[derive(Debug)]
pub struct Field {
    pub name: String,
    pub ty: Type,
    /// The first of its columns among those of the record.
    pub column: usize,
}

#[derive(Clone, Debug)]
pub struct Column {
    /// The way to it, as in `[].command`.
    pub path: String,
    pub indices: Vec<Scalar>,
    pub scalar: Scalar,
    /// Where its cells are among those of all columns in a row.
    pub cells: std::ops::Range<usize>,
}

impl Scalar {
    pub const BOOL: Self = Self::new(Sort::Bool, Range::new(0, 1));
    /// What arithmetic gives.
    pub const NUMBER: Self = Self::new(Sort::Range, Range::new(i32::MIN as i64, i32::MAX as i64));

    pub const fn new(sort: Sort, range: Range) -> Self {
        Self { sort, range, is_optional: false }
    }

    pub fn machine(ty: IntType) -> Self {
        Self::new(Sort::Machine(ty), ty.range())
    }

    /// The indices of an array of `size` elements.
    pub fn below(size: usize) -> Self {
        Self::new(Sort::Range, Range::new(0, size as i64 - 1))
    }

    pub fn optional(self) -> Self {
        Self { is_optional: true, ..self }
    }

    /// The number that stands for `none`.
    pub fn none(self) -> i64 {
        self.range.min - 1
    }

    /// The numbers that stand for its values and, if it is optional, for `none`.
    pub fn stored(self) -> Range {
        Range::new(if self.is_optional { self.none() } else { self.range.min }, self.range.max)
    }

    pub fn size(self) -> usize {
        (self.stored().max - self.stored().min + 1).max(0) as usize
    }

    /// What a variable starts at.
    pub fn first(self) -> i64 {
        if matches!(self.sort, Sort::Machine(_)) && !self.is_optional { 0 } else { self.stored().min }
    }

    /// The set that its values are from, unless they are numbers.
    pub fn set(self) -> Option<SetId> {
        if let Sort::Enum(set) | Sort::Symmetric(set) = self.sort { Some(set) } else { None }
    }

    pub fn is_symmetric(self) -> bool {
        matches!(self.sort, Sort::Symmetric(_))
    }
}

/// How many ways there are to take one value from each of `domains`.
pub fn combinations(domains: &[Scalar]) -> usize {
    domains.iter().fold(1, |product, domain| product.saturating_mul(domain.size()))
}

/// The values of one of the [`combinations`], where the last domain runs fastest.
pub fn combination(domains: &[Scalar], mut number: usize) -> Vec<i64> {
    let mut values = vec![0; domains.len()];
    for (value, domain) in values.iter_mut().zip(domains).rev() {
        (*value, number) = (domain.stored().min + (number % domain.size()) as i64, number / domain.size());
    }
    values
}

impl Record {
    pub fn new(id: RecordId, name: String, members: Vec<(String, Type)>) -> Self {
        let mut record = Self { id, name, fields: Vec::new(), cells: 0, columns: 0, longest_path: 0 };
        for (name, ty) in members {
            let column = record.columns;
            record.cells = record.cells.saturating_add(ty.cells());
            record.columns = record.columns.saturating_add(ty.column_count());
            record.longest_path = record.longest_path.max(1 + name.len() + ty.longest_path());
            record.fields.push(Field { name, ty, column });
        }
        record
    }
}

impl Type {
    pub const BOOL: Self = Self::Scalar(Scalar::BOOL);
    pub const NUMBER: Self = Self::Scalar(Scalar::NUMBER);

    pub fn as_scalar(&self) -> Option<Scalar> {
        if let Self::Scalar(scalar) = self { Some(*scalar) } else { None }
    }

    /// How many scalars a value has.
    pub fn cells(&self) -> usize {
        match self {
            Self::Array(index, element) => index.size().saturating_mul(element.cells()),
            Self::Record(record) => record.cells,
            _ => 1,
        }
    }

    /// The most characters in the path of one of its columns. That also bounds how deep it nests.
    pub fn longest_path(&self) -> usize {
        match self {
            Self::Array(_, element) => HOLE.len() + element.longest_path(),
            Self::Record(record) => record.longest_path,
            _ => 0,
        }
    }

    fn column_count(&self) -> usize {
        match self {
            Self::Array(_, element) => element.column_count(),
            Self::Record(record) => record.columns,
            _ => 1,
        }
    }

    pub fn columns(&self) -> Vec<Column> {
        let mut columns = Vec::new();
        self.add_columns(String::new(), &[], &mut columns);
        columns
    }

    fn add_columns(&self, path: String, indices: &[Scalar], columns: &mut Vec<Column>) {
        match self {
            Self::Array(index, element) => element.add_columns(path + HOLE, &[indices, &[*index]].concat(), columns),
            Self::Record(record) => {
                record.fields.iter().for_each(|it| it.ty.add_columns(format!("{path}.{}", it.name), indices, columns));
            }
            _ => {
                let (start, scalar) = (columns.last().map_or(0, |last| last.cells.end), self.as_scalar());
                let cells = start..start + combinations(indices);
                columns.push(Column {
                    path,
                    indices: indices.to_vec(),
                    scalar: scalar.unwrap_or(Scalar::NUMBER),
                    cells,
                });
            }
        }
    }

    /// The column of each scalar of a value, in the order in which they are written.
    pub fn column_of_each_cell(&self) -> Vec<usize> {
        match self {
            Self::Array(index, element) => element.column_of_each_cell().repeat(index.size()),
            Self::Record(record) => {
                let of_field =
                    |field: &Field| Vec::from_iter(field.ty.column_of_each_cell().iter().map(|it| field.column + it));
                record.fields.iter().flat_map(of_field).collect()
            }
            _ => vec![0],
        }
    }
}
