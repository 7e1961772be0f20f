//! Values, with Python's equality: `1` and `True` are one.

use std::cmp::Ordering;
use std::fmt::{self, Write};
use std::hash::{Hash, Hasher};
use std::sync::Arc;

/// The name of a variable or a constant.
pub type Name = Arc<str>;

/// No value that is kept nests deeper, so that comparing and printing may recurse.
const MOST_DEPTH: usize = 200;

/// A value of Python. Its order is none of Python's, and only serves to sort.
#[derive(Clone, Debug)]
pub enum Value {
    /// `None`.
    None,
    /// The plain token.
    Dot,
    /// `True` or `False`.
    Bool(bool),
    /// An integer of up to 64 bits.
    Int(i64),
    /// A string.
    Str(Arc<str>),
    /// A constant that only equals itself.
    Symbol(Name),
    /// A tuple.
    Tuple(Arc<[Value]>),
    /// A list, or what an iterator would give.
    List(Arc<[Value]>),
    /// A set, sorted.
    Set(Arc<[Value]>),
    /// A `MultiSet` of SNAKES, sorted and with repeats.
    Multiset(Arc<[Value]>),
    /// A dictionary, in the order of its keys' insertion.
    Dict(Arc<[(Value, Value)]>),
    /// A built-in class.
    Class(Class),
    /// Any other object.
    Foreign(Arc<Foreign>),
}

/// The built-in classes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs, reason = "named as in Python")]
pub enum Class {
    Object,
    Int,
    Bool,
    Float,
    Str,
    Tuple,
    List,
    Set,
    Frozenset,
    Dict,
    BlackToken,
    MultiSet,
}

/// An object that only an [`Interpreter`](super::Interpreter) can work with.
#[derive(Debug)]
pub struct Foreign {
    /// The interpreter's number for it.
    pub id: usize,
    /// That of the first object that it equals.
    pub first_equal: usize,
    /// What `repr` makes of it.
    pub repr: String,
    /// The other value that it equals, as `1.0` does `1` and a named tuple a plain one.
    pub equal: Option<Value>,
    /// Whether it can be a token. If not, it only equals itself.
    pub is_hashable: bool,
}

impl Class {
    const NAMES: [(Self, &str); 12] = [
        (Self::Object, "object"),
        (Self::Int, "int"),
        (Self::Bool, "bool"),
        (Self::Float, "float"),
        (Self::Str, "str"),
        (Self::Tuple, "tuple"),
        (Self::List, "list"),
        (Self::Set, "set"),
        (Self::Frozenset, "frozenset"),
        (Self::Dict, "dict"),
        (Self::BlackToken, "BlackToken"),
        (Self::MultiSet, "MultiSet"),
    ];

    /// The class of this name.
    pub fn named(name: &str) -> Option<Self> {
        Self::NAMES.iter().find(|(_, own)| *own == name).map(|&(class, _)| class)
    }

    /// Its name.
    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize].1
    }
}

impl Value {
    /// The tuple of `items`.
    pub fn tuple(items: impl IntoIterator<Item = Self>) -> Self {
        Self::Tuple(items.into_iter().collect())
    }

    /// The multiset of `items`.
    pub fn multiset(mut items: Vec<Self>) -> Self {
        items.sort();
        Self::Multiset(items.into())
    }

    /// The set of `items`.
    pub fn set(mut items: Vec<Self>) -> Self {
        items.sort();
        items.dedup();
        Self::Set(items.into())
    }

    /// Itself, or what it equals if it is foreign.
    pub(crate) fn plain(&self) -> &Self {
        if let Self::Foreign(foreign) = self { foreign.equal.as_ref().unwrap_or(self) } else { self }
    }

    pub(super) fn as_int(&self) -> Option<i64> {
        match *self {
            Self::Int(number) => Some(number),
            Self::Bool(truth) => Some(truth.into()),
            _ => None,
        }
    }

    fn parts(&self) -> Box<dyn Iterator<Item = &Self> + '_> {
        match self.plain() {
            Self::Tuple(items) | Self::List(items) | Self::Set(items) | Self::Multiset(items) => Box::new(items.iter()),
            Self::Dict(entries) => Box::new(entries.iter().flat_map(|(key, value)| [key, value])),
            _ => Box::new(std::iter::empty()),
        }
    }

    /// Whether nothing tells it from an equal value.
    pub(super) fn is_alike(&self, equal: &Self) -> bool {
        match (self, equal) {
            (Self::Foreign(one), Self::Foreign(other)) => one.id == other.id,
            _ if std::mem::discriminant(self) != std::mem::discriminant(equal) => false,
            _ => self.parts().zip(equal.parts()).all(|(one, other)| one == other && one.is_alike(other)),
        }
    }

    /// Whether it has no more than `parts` parts and characters, and does not nest too deep.
    pub(crate) fn fits(&self, mut parts: usize) -> bool {
        fn visit(value: &Value, depth: usize, left: &mut usize) -> bool {
            let own = if let Value::Str(text) = value { text.len() } else { 0 };
            left.checked_sub(1 + own).map(|rest| *left = rest).is_some()
                && depth < MOST_DEPTH
                && value.parts().all(|part| visit(part, depth + 1, left))
        }
        visit(self, 0, &mut parts)
    }

    /// The name of the class that keeps it from being a token or a key, if one does.
    pub(crate) fn unhashable(&self) -> Option<&'static str> {
        match self {
            Self::List(_) | Self::Dict(_) => Some(self.class_name()),
            Self::Foreign(foreign) if !foreign.is_hashable => Some(self.class_name()),
            Self::Tuple(items) => items.iter().find_map(Self::unhashable),
            _ => None,
        }
    }

    pub(super) fn class_name(&self) -> &'static str {
        match self {
            Self::None => "NoneType",
            Self::Dot => "BlackToken",
            Self::Bool(_) => "bool",
            Self::Int(_) => "int",
            Self::Str(_) => "str",
            Self::Symbol(_) => "Symbol",
            Self::Tuple(_) => "tuple",
            Self::List(_) => "list",
            Self::Set(_) => "set",
            Self::Multiset(_) => "MultiSet",
            Self::Dict(_) => "dict",
            Self::Class(_) => "type",
            Self::Foreign(_) => "object",
        }
    }

    fn kind(&self) -> &'static str {
        if let Self::Bool(_) = self { "int" } else { self.class_name() }
    }
}

impl Ord for Value {
    fn cmp(&self, other: &Self) -> Ordering {
        use Value::*;
        match (self.plain(), other.plain()) {
            (one, other) if let Some((one, other)) = one.as_int().zip(other.as_int()) => one.cmp(&other),
            (Str(one), Str(other)) | (Symbol(one), Symbol(other)) => one.cmp(other),
            (Tuple(one), Tuple(other))
            | (List(one), List(other))
            | (Set(one), Set(other))
            | (Multiset(one), Multiset(other)) => one.cmp(other),
            (Dict(one), Dict(other)) => sorted(one).cmp(&sorted(other)),
            (Class(one), Class(other)) => one.cmp(other),
            (Foreign(one), Foreign(other)) => one.first_equal.cmp(&other.first_equal),
            (one, other) => one.kind().cmp(other.kind()),
        }
    }
}

fn sorted(entries: &[(Value, Value)]) -> Vec<&(Value, Value)> {
    let mut entries = Vec::from_iter(entries);
    entries.sort();
    entries
}

impl PartialOrd for Value {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Value {}

impl Hash for Value {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self.plain() {
            number @ (Self::Int(_) | Self::Bool(_)) => number.as_int().hash(state),
            Self::Str(text) | Self::Symbol(text) => text.hash(state),
            Self::Tuple(items) | Self::List(items) | Self::Set(items) | Self::Multiset(items) => items.hash(state),
            Self::Foreign(foreign) => foreign.first_equal.hash(state),
            other => other.kind().hash(state),
        }
    }
}

/// As `repr` has it.
impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let list = |items: &[Self]| Vec::from_iter(items.iter().map(Self::to_string)).join(", ");
        match self {
            Self::None => out.write_str("None"),
            Self::Dot => out.write_str("dot"),
            Self::Bool(truth) => out.write_str(if *truth { "True" } else { "False" }),
            Self::Int(number) => number.fmt(out),
            Self::Str(text) => write_string(text, out),
            Self::Symbol(name) => out.write_str(name),
            Self::Tuple(items) if items.len() == 1 => write!(out, "({},)", items[0]),
            Self::Tuple(items) => write!(out, "({})", list(items)),
            Self::List(items) => write!(out, "[{}]", list(items)),
            Self::Set(items) if items.is_empty() => out.write_str("set()"),
            Self::Set(items) => write!(out, "{{{}}}", list(items)),
            Self::Multiset(items) => write!(out, "MultiSet([{}])", list(items)),
            Self::Dict(entries) => {
                write!(
                    out,
                    "{{{}}}",
                    Vec::from_iter(entries.iter().map(|(key, value)| format!("{key}: {value}"))).join(", ")
                )
            }
            Self::Class(class) => out.write_str(class.name()),
            Self::Foreign(foreign) => out.write_str(&foreign.repr),
        }
    }
}

fn write_string(text: &str, out: &mut fmt::Formatter<'_>) -> fmt::Result {
    let quote = if text.contains('\'') && !text.contains('"') { '"' } else { '\'' };
    out.write_char(quote)?;
    for character in text.chars() {
        match character {
            '\n' | '\r' | '\t' | '\\' => write!(out, "{}", character.escape_default())?,
            _ if character == quote => write!(out, "\\{quote}")?,
            _ if character.is_control() => write!(out, "\\x{:02x}", u32::from(character))?,
            _ => out.write_char(character)?,
        }
    }
    out.write_char(quote)
}
