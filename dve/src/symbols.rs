//! What the names of a file mean: the result of checking, and what lowering needs beside the tree.

use std::borrow::Cow;

use spelunk_ir::{IdVec, IntType, define_id};

use crate::syntax::ast::{Name, NameId, Reference, Selector};
use crate::types::{Column, RecordId, Scalar, SetId, Sort, Type, combination};

define_id! {
    /// A variable, an array or a constant.
    pub VariableId
}
define_id! {
    /// A channel, or an array of them.
    pub ChannelId
}
define_id! {
    /// A process, or an array of them, in the order of the text. Unlike the IR's processes, these include the property.
    pub ProcessId
}
define_id! {
    /// A `type`.
    pub TypeId
}
define_id! {
    /// A function, in the order of the text.
    pub FunctionId
}
define_id! {
    /// A parameter, or the variable of a quantifier or a loop.
    pub BinderId
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Symbol {
    Variable(VariableId),
    Channel(ChannelId),
    Process(ProcessId),
    /// The number of a location within its process.
    Location(u32),
    Type(TypeId),
    /// A name of an enumeration, by its position.
    Enumerator(SetId, u32),
    Field(RecordId, u32),
    Function(FunctionId),
    Binder(BinderId),
    /// The name of a transition or of a property, by where it first stands.
    Label(NameId),
    Builtin(Builtin),
}

/// What a name means unless the model declares it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Builtin {
    Bool,
    None,
    Deadlock,
    Len,
    Empty,
    Full,
}

#[derive(Debug)]
pub struct Variable {
    pub ty: Type,
    pub columns: Vec<Column>,
    pub constant: bool,
    /// Whether plain DVE could declare it. Such an array without an index is its first element.
    pub is_plain: bool,
    /// Whether its declaration gives it a value.
    pub initialised: bool,
    /// The cells of all its columns, and that for each process of an array.
    pub initial: Vec<i64>,
    /// The process of a local.
    pub owner: Option<ProcessId>,
}

#[derive(Debug)]
pub struct Channel {
    /// Empty for an untyped channel.
    pub types: Vec<Type>,
    /// Empty unless it is an array.
    pub indices: Vec<Scalar>,
    /// 0 for a rendezvous.
    pub capacity: usize,
    /// How many values a message has. The first use of an untyped channel decides.
    pub width: Option<usize>,
}

#[derive(Debug, Default)]
pub struct Process {
    /// Empty unless it is an array.
    pub parameters: Vec<BinderId>,
    pub indices: Vec<Scalar>,
}

#[derive(Debug)]
pub struct Function {
    pub parameters: Vec<BinderId>,
    pub result: Type,
}

/// An enumeration, or a symmetric type, whose values have no names.
#[derive(Debug)]
pub struct Set {
    /// Empty if it has no `type` of its own.
    pub name: String,
    pub names: Vec<String>,
}

#[derive(Debug, Default)]
pub struct Symbols {
    pub variables: IdVec<VariableId, Variable>,
    pub channels: IdVec<ChannelId, Channel>,
    pub processes: IdVec<ProcessId, Process>,
    pub types: IdVec<TypeId, (String, Type)>,
    pub sets: IdVec<SetId, Set>,
    pub records: IdVec<RecordId, Type>,
    pub functions: IdVec<FunctionId, Function>,
    pub binders: IdVec<BinderId, Type>,
    /// What each occurrence of a name declares or refers to. In a file without errors, none is missing.
    pub meanings: IdVec<NameId, Option<Symbol>>,
    pub property: Option<ProcessId>,
}

impl Builtin {
    pub fn of_word(word: &str) -> Option<Self> {
        Some(match word {
            "bool" => Self::Bool,
            "none" => Self::None,
            "deadlock" => Self::Deadlock,
            "len" => Self::Len,
            "empty" => Self::Empty,
            "full" => Self::Full,
            _ => return None,
        })
    }
}

/// These panic on a name that has not been checked to be of the kind asked for.
impl Symbols {
    pub fn variable(&self, name: &Name) -> VariableId {
        let Some(Symbol::Variable(id)) = self.meanings[name.id] else { unreachable!("{name:?} is no variable") };
        id
    }

    pub fn channel(&self, name: &Name) -> ChannelId {
        let Some(Symbol::Channel(id)) = self.meanings[name.id] else { unreachable!("{name:?} is no channel") };
        id
    }

    pub fn process(&self, name: &Name) -> ProcessId {
        let Some(Symbol::Process(id)) = self.meanings[name.id] else { unreachable!("{name:?} is no process") };
        id
    }

    pub fn location(&self, name: &Name) -> u32 {
        let Some(Symbol::Location(number)) = self.meanings[name.id] else { unreachable!("{name:?} is no location") };
        number
    }

    pub fn binder(&self, name: &Name) -> BinderId {
        let Some(Symbol::Binder(id)) = self.meanings[name.id] else { unreachable!("{name:?} is no parameter") };
        id
    }

    /// What each of `binders` runs over.
    pub fn domains(&self, binders: &[BinderId]) -> Vec<Scalar> {
        binders.iter().map(|&id| self.binders[id].as_scalar().expect("only scalars are run over")).collect()
    }
}

impl Symbols {
    /// The variable that `reference` reads or is a part of, with its name there.
    pub fn subject<'t>(&self, reference: &Reference<'t>) -> Option<(Name<'t>, VariableId)> {
        reference.names().find_map(|name| match self.meanings[name.id] {
            Some(Symbol::Variable(id)) => Some((name, id)),
            _ => None,
        })
    }

    /// The type of a reference without errors. `visit` gets each of its indices, with the values that it may have.
    pub fn follow<'t>(&self, reference: &Reference<'t>, mut visit: impl FnMut(&Selector<'t>, Scalar)) -> Type {
        let mut selectors = reference.selectors.clone();
        let mut ty = self.type_of(&reference.name);
        if let Some(Symbol::Process(id)) = self.meanings[reference.name.id] {
            self.processes[id].indices.iter().zip(&mut selectors).for_each(|(&index, it)| visit(&it, index));
        }
        for selector in selectors {
            ty = match (&selector, ty) {
                (Selector::Dot(name) | Selector::Arrow(name), _) => self.type_of(name),
                (Selector::Index(_), Type::Array(index, element)) => {
                    visit(&selector, index);
                    Type::clone(&element)
                }
                _ => Type::Unknown,
            };
        }
        match ty {
            Type::Array(_, element) if self.subject(reference).is_some_and(|(_, id)| self.variables[id].is_plain) => {
                Type::clone(&element)
            }
            ty => ty,
        }
    }

    /// The type of the value that `name` stands for.
    pub fn type_of(&self, name: &Name) -> Type {
        self.meanings[name.id].map_or(Type::Unknown, |symbol| self.type_of_symbol(symbol))
    }

    pub fn type_of_symbol(&self, symbol: Symbol) -> Type {
        match symbol {
            Symbol::Variable(id) => self.variables[id].ty.clone(),
            Symbol::Binder(id) => self.binders[id].clone(),
            Symbol::Enumerator(set, _) => {
                Type::Scalar(Scalar { sort: Sort::Enum(set), ..Scalar::below(self.sets[set].names.len()) })
            }
            Symbol::Field(id, position) if let Type::Record(record) = &self.records[id] => {
                record.fields[position as usize].ty.clone()
            }
            Symbol::Location(_) | Symbol::Builtin(Builtin::Deadlock) => Type::BOOL,
            Symbol::Builtin(Builtin::None) => Type::Absent,
            _ => Type::Unknown,
        }
    }

    /// A type as it would be written.
    pub fn spell(&self, ty: &Type) -> String {
        match ty {
            Type::Scalar(scalar) => self.spell_scalar(*scalar),
            Type::Array(..) => self.declaration(ty, "").replace(" [", "["),
            Type::Record(record) if record.name.is_empty() => "record".to_owned(),
            Type::Record(record) => record.name.clone(),
            Type::Absent => "none".to_owned(),
            Type::Temporal | Type::Unknown => "?".to_owned(),
        }
    }

    /// `name` with its type, as in `bool seen[Node]`.
    pub fn declaration(&self, mut ty: &Type, name: &str) -> String {
        let mut sizes = String::new();
        while let Type::Array(index, element) = ty {
            let is_size = index.sort == Sort::Range && index.range.min == 0;
            sizes += &format!("[{}]", if is_size { index.size().to_string() } else { self.spell_scalar(*index) });
            ty = element;
        }
        format!("{} {name}{sizes}", self.spell(ty))
    }

    fn spell_scalar(&self, scalar: Scalar) -> String {
        let name = match scalar.sort {
            Sort::Machine(IntType::U8) => "byte".to_owned(),
            Sort::Machine(_) => "int".to_owned(),
            Sort::Bool => "bool".to_owned(),
            Sort::Range => format!("{}..{}", scalar.range.min, scalar.range.max),
            Sort::Enum(set) if self.sets[set].name.is_empty() => "enum".to_owned(),
            Sort::Enum(set) | Sort::Symmetric(set) => self.sets[set].name.clone(),
        };
        if scalar.is_optional { format!("optional {name}") } else { name }
    }

    /// A scalar type as messages name it, with its range.
    pub fn type_name(&self, scalar: Scalar) -> String {
        let (name, range) = (self.spell_scalar(scalar), scalar.range);
        match scalar.sort {
            Sort::Range => format!("`{name}`"),
            _ if name.starts_with(['i', 'o']) => format!("an `{name}`, which holds {} to {}", range.min, range.max),
            _ => format!("a `{name}`, which holds {} to {}", range.min, range.max),
        }
    }

    /// A value of `scalar` as it would be written.
    pub fn spell_value(&self, scalar: Scalar, value: i64) -> Cow<'_, str> {
        match scalar.sort {
            _ if scalar.is_optional && value == scalar.none() => "none".into(),
            Sort::Bool => (value != 0).to_string().into(),
            Sort::Enum(set) if let Some(name) = self.sets[set].names.get(value as usize) => name.into(),
            _ => value.to_string().into(),
        }
    }

    /// One of the [combinations](combination) of `domains` as it would be written.
    pub fn spell_combination(&self, domains: &[Scalar], number: usize) -> Vec<Cow<'_, str>> {
        domains
            .iter()
            .zip(combination(domains, number))
            .map(|(&domain, value)| self.spell_value(domain, value))
            .collect()
    }

    /// The name of one process or channel of an array, as in `Client[2]`.
    pub fn member_name(&self, name: &str, indices: &[Scalar], number: usize) -> String {
        self.spell_combination(indices, number).iter().fold(name.to_owned(), |name, index| format!("{name}[{index}]"))
    }
}
