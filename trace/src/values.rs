//! The values of a state as its author thinks of them: numbers, named locations, queues and multisets.

use std::collections::HashMap;
use std::fmt;

use indexmap::IndexMap;
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use spelunk_ir::semantics::State;
use spelunk_ir::sort::{Colour, Domain};
use spelunk_ir::typing::Type;
use spelunk_ir::{ChannelId, ColouredPlace, Id, IdVec, Model, Role, TypeId, VarId, define_id};

use super::Name;

/// The value of a scalar, an element, a process, a channel or a coloured place.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged, expecting = "expected a whole number, a truth value, a name, a list of messages or a multiset")]
#[non_exhaustive]
pub enum Value {
    /// A number, or a count of tokens.
    Number(i64),
    /// Where a process is.
    Location(Name),
    /// The messages in a channel, oldest first.
    Channel(Vec<Vec<i64>>),
    /// The tokens in a coloured place.
    Multiset(Multiset),
    /// A `bool`.
    Truth(bool),
    /// A name of an enumeration, or `none`. Read from JSON, it is a [location](Self::Location).
    Named(Name),
    /// The messages in a channel whose values have names, oldest first and each as it is written. There is at least one.
    Messages(Vec<Name>),
}

/// The colours that have tokens, and how many. The components of a colour have commas between them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Multiset(Box<IndexMap<String, i64>>);

impl Multiset {
    /// Each colour with its tokens.
    pub fn iter(&self) -> impl Iterator<Item = (&str, i64)> {
        self.0.iter().map(|(colour, &count)| (&**colour, count))
    }
}

impl FromIterator<(String, i64)> for Multiset {
    fn from_iter<I: IntoIterator<Item = (String, i64)>>(tokens: I) -> Self {
        Self(Box::new(tokens.into_iter().collect()))
    }
}

/// Names with their values, in the order of the model. In JSON they are an object.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Values(#[doc(hidden)] pub Vec<(Name, Value)>);

impl Value {
    /// Whether it is zero, or holds nothing.
    #[doc(hidden)]
    pub fn is_blank(&self) -> bool {
        match self {
            Self::Number(number) => *number == 0,
            Self::Truth(truth) => !truth,
            Self::Location(_) | Self::Named(_) | Self::Messages(_) => false,
            Self::Channel(messages) => messages.is_empty(),
            Self::Multiset(tokens) => tokens.0.is_empty(),
        }
    }

    /// A message as it is written: one value alone, and several in braces.
    #[doc(hidden)]
    pub fn message(values: &[i64]) -> String {
        braced(values.iter().map(i64::to_string).collect())
    }

    /// Whether it is what was `saved`, which does not tell one kind of name from another.
    pub(super) fn is(&self, saved: &Self) -> bool {
        matches!((self, saved), (Self::Named(name), Self::Location(saved)) if name == saved) || self == saved
    }

    /// What `value` stands for in `ty`.
    #[doc(hidden)]
    pub fn of_type(ty: &Type, value: i64) -> Self {
        match ty.name_of(value) {
            None => Self::Number(value),
            Some(name) => name.parse().map_or_else(|_| Self::Named(name.into()), Self::Truth),
        }
    }
}

fn braced(values: Vec<String>) -> String {
    if values.len() > 1 { format!("{{{}}}", values.join(",")) } else { values.concat() }
}

/// A message as it is written, if one of its values has a name.
pub(super) fn spell_message<'t>(types: impl Iterator<Item = &'t Type> + Clone, values: &[i64]) -> Option<String> {
    let typed = types.zip(values);
    let has_name = typed.clone().any(|(ty, &value)| ty.name_of(value).is_some());
    has_name.then(|| braced(typed.map(|(ty, &value)| ty.spell(value).into_owned()).collect()))
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Truth(truth) => truth.fmt(f),
            Self::Location(name) | Self::Named(name) => name.fmt(f),
            Self::Messages(all) => write!(f, "[{}]", all.join(", ")),
            Self::Multiset(tokens) => {
                let entry = |(colour, count): (&str, i64)| {
                    let times = if count == 1 { String::new() } else { format!("{count}*") };
                    if colour.contains(',') { format!("{times}({colour})") } else { format!("{times}{colour}") }
                };
                write!(f, "{{{}}}", Vec::from_iter(tokens.iter().map(entry)).join(", "))
            }
            Self::Channel(all) => {
                write!(f, "[{}]", Vec::from_iter(all.iter().map(|fields| Self::message(fields))).join(", "))
            }
        }
    }
}

impl Values {
    /// Each name with its value.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.0.iter().map(|(name, value)| (&**name, value))
    }

    /// The value of `name`.
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.0.iter().find(|(own, _)| **own == *name).map(|(_, value)| value)
    }
}

impl Serialize for Values {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, value)| (name, value)))
    }
}

impl<'de> Deserialize<'de> for Values {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Entries;
        impl<'de> Visitor<'de> for Entries {
            type Value = Values;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("an object of names and values")
            }

            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Values, A::Error> {
                std::iter::from_fn(|| map.next_entry().transpose()).collect::<Result<_, _>>().map(Values)
            }
        }
        deserializer.deserialize_map(Entries)
    }
}

define_id! {
    /// Something that has one name and one [`Value`].
    pub(crate) SlotId
}

/// How the cells of a state make up its values.
#[derive(Debug)]
pub struct Slots {
    slots: IdVec<SlotId, (Name, Shape)>,
    of_cell: Vec<SlotId>,
    starts: IdVec<VarId, usize>,
    /// The variables of a property process that is left out.
    idle: Vec<VarId>,
    types: IdVec<TypeId, Type>,
}

/// The cells of one slot.
#[derive(Debug)]
enum Shape {
    Number(usize),
    Typed(usize, TypeId),
    Location(usize, Vec<Name>),
    /// Without types, its messages are numbers.
    Queue {
        length: usize,
        fields: Vec<usize>,
        types: Vec<TypeId>,
    },
    Multiset(Domain, Vec<(Colour, usize)>),
}

impl Slots {
    /// Those of a verified model.
    pub fn new(model: &Model) -> Self {
        let start = |next: &mut usize, length| Some(std::mem::replace(next, *next + length));
        let starts = model.variables.iter().map(|variable| variable.initial.len()).scan(0, start).collect();
        let idle = if model.property.is_none() { model.property_variables() } else { Vec::new() };
        let mut this =
            Self { slots: IdVec::default(), of_cell: Vec::new(), starts, idle, types: model.typing.types.clone() };
        let mut queues: HashMap<VarId, ChannelId> = HashMap::new();
        for (id, queue) in
            model.outline.channels.entries().filter_map(|(id, channel)| Some((id, channel.queue.as_ref()?)))
        {
            queues.extend([&queue.length].into_iter().chain(&queue.fields).map(|&part| (part, id)));
        }
        let mut multisets = HashMap::new();
        for place in model.colouring.iter().flat_map(|colouring| &colouring.places) {
            let slot = this.add_multiset(model, place);
            multisets.extend(place.parts.iter().map(|&(_, part)| (part, slot)));
        }
        let (mut declared, memberships) = (HashMap::new(), model.memberships());
        for (id, variable) in model.variables.entries() {
            for element in 0..variable.initial.len() {
                let cell = this.of_cell.len();
                let slot = match (queues.get(&id), &variable.role) {
                    (Some(&channel), _) => *declared.entry(channel).or_insert_with(|| this.add_queue(model, channel)),
                    (None, _) if multisets.contains_key(&id) => multisets[&id],
                    (None, Role::Location(names)) => {
                        let names = names.iter().map(|name| name[..].into()).collect();
                        this.slots.push((variable.name[..].into(), Shape::Location(cell, names)))
                    }
                    (None, _) if let Some((family, first)) = memberships[id] => this.slots.push((
                        model.typing.cell_name(family, first + element).into(),
                        Shape::Typed(cell, family.value),
                    )),
                    (None, _) => this.slots.push((variable.element_name(element).into(), Shape::Number(cell))),
                };
                this.of_cell.push(slot);
            }
        }
        this
    }

    fn add_queue(&mut self, model: &Model, id: ChannelId) -> SlotId {
        let (channel, types) =
            (&model.outline.channels[id], model.typing.messages.get(&id).cloned().unwrap_or_default());
        let queue = channel.queue.as_ref().expect("the channel has a variable");
        let fields = queue.fields.iter().map(|&field| self.starts[field]).collect();
        self.slots.push((channel.name[..].into(), Shape::Queue { length: self.starts[queue.length], fields, types }))
    }

    fn add_multiset(&mut self, model: &Model, place: &ColouredPlace) -> SlotId {
        let cells = |&(first, part): &(Colour, VarId)| {
            (first..).zip(self.starts[part]..).take(model.variables[part].initial.len())
        };
        let cells = place.parts.iter().flat_map(cells).collect();
        self.slots.push((place.name[..].into(), Shape::Multiset(place.domain.clone(), cells)))
    }

    pub(crate) fn ids(&self) -> impl Iterator<Item = SlotId> + use<> {
        self.slots.ids()
    }

    pub(crate) fn of_element(&self, variable: VarId, element: usize) -> SlotId {
        self.of_cell[self.starts[variable] + element]
    }

    /// The slots that `cells` are part of, each once and in order.
    pub(crate) fn of_cells(&self, cells: impl Iterator<Item = usize>) -> Vec<SlotId> {
        let mut slots: Vec<SlotId> = cells.map(|cell| self.of_cell[cell]).collect();
        slots.sort_unstable();
        slots.dedup();
        slots
    }

    pub(crate) fn name(&self, slot: SlotId) -> &Name {
        &self.slots[slot].0
    }

    pub(crate) fn value(&self, slot: SlotId, State(cells): &State) -> Value {
        match &self.slots[slot].1 {
            Shape::Number(cell) => Value::Number(cells[*cell]),
            Shape::Typed(cell, ty) => Value::of_type(&self.types[*ty], cells[*cell]),
            Shape::Location(cell, names) => Value::Location(names[cells[*cell] as usize].clone()),
            Shape::Multiset(dot, counters) if dot.sorts.is_empty() => {
                Value::Number(counters.iter().map(|&(_, cell)| cells[cell]).sum())
            }
            Shape::Multiset(domain, counters) => {
                let marked = counters.iter().filter(|&&(_, cell)| cells[cell] > 0);
                Value::Multiset(marked.map(|&(colour, cell)| (domain.name(colour), cells[cell])).collect())
            }
            Shape::Queue { length, fields, types } => {
                let message = |place| fields.iter().map(|field| cells[field + place]).collect();
                self.queue((0..cells[*length] as usize).map(message).collect(), types)
            }
        }
    }

    fn queue(&self, messages: Vec<Vec<i64>>, types: &[TypeId]) -> Value {
        let spelt = |message: &Vec<i64>| spell_message(types.iter().map(|&ty| &self.types[ty]), message);
        if !messages.iter().any(|message| spelt(message).is_some()) {
            return Value::Channel(messages);
        }
        Value::Messages(messages.iter().map(|it| spelt(it).unwrap_or_else(|| Value::message(it)).into()).collect())
    }

    /// All the values of `state` by name, without what takes no part in the run.
    pub fn all_values(&self, state: &State) -> Values {
        let end = |variable: VarId| self.starts.get(variable.index() + 1).copied().unwrap_or(self.of_cell.len());
        let idle = self.of_cells(self.idle.iter().flat_map(|&variable| self.starts[variable]..end(variable)));
        self.values(self.ids().filter(|slot| idle.binary_search(slot).is_err()), state)
    }

    /// `base` with `values` in it, unless one of those is no value of its slot.
    pub(crate) fn state_of(&self, values: &Values, State(mut cells): State) -> Option<State> {
        let shapes: HashMap<&str, &Shape> = self.slots.iter().map(|(name, shape)| (&**name, shape)).collect();
        for (name, value) in values.iter() {
            match (shapes.get(name)?, value) {
                (&&Shape::Number(cell), &Value::Number(number)) => cells[cell] = number,
                (&&Shape::Typed(cell, ty), _) => cells[cell] = number_of(&self.types[ty], &value.to_string())?,
                (Shape::Location(cell, names), Value::Location(name)) => {
                    cells[*cell] = names.iter().position(|own| own == name)? as i64
                }
                (Shape::Multiset(domain, counters), _) => put_tokens(domain, counters, value, &mut cells)?,
                (Shape::Queue { length, fields, types }, _) => {
                    let messages = self.messages(value, types)?;
                    cells[*length] = messages.len() as i64;
                    for (position, message) in messages.iter().enumerate() {
                        fields.iter().zip(message).try_for_each(|(field, &number)| {
                            cells.get_mut(field + position).map(|cell| *cell = number)
                        })?;
                    }
                }
                _ => return None,
            }
        }
        Some(State(cells))
    }

    fn messages(&self, queue: &Value, types: &[TypeId]) -> Option<Vec<Vec<i64>>> {
        let message = |text: &Name| {
            text.trim_matches(['{', '}'])
                .split(',')
                .zip(types)
                .map(|(part, &ty)| number_of(&self.types[ty], part))
                .collect()
        };
        match queue {
            Value::Channel(messages) => Some(messages.clone()),
            Value::Messages(messages) => messages.iter().map(message).collect(),
            _ => None,
        }
    }

    pub(crate) fn values(&self, slots: impl IntoIterator<Item = SlotId>, state: &State) -> Values {
        Values(slots.into_iter().map(|slot| (self.name(slot).clone(), self.value(slot, state))).collect())
    }
}

fn number_of(ty: &Type, text: &str) -> Option<i64> {
    let named = || ty.names.iter().position(|name| name == text).map(|position| ty.values.min + position as i64);
    text.parse().ok().or_else(named).or((text == "none").then(|| ty.values.min - 1))
}

/// A place without colours takes a number, or a multiset of one colour.
fn put_tokens(domain: &Domain, counters: &[(Colour, usize)], value: &Value, cells: &mut [i64]) -> Option<()> {
    let tokens = match value {
        &Value::Number(number) => vec![("dot", number)],
        Value::Multiset(tokens) => tokens.iter().collect(),
        _ => return None,
    };
    let name = |colour| if domain.sorts.is_empty() { "dot".into() } else { domain.name(colour) };
    let by_name: HashMap<String, usize> = counters.iter().map(|&(colour, cell)| (name(colour), cell)).collect();
    counters.iter().for_each(|&(_, cell)| cells[cell] = 0);
    tokens
        .into_iter()
        .filter(|&(_, count)| count != 0)
        .try_for_each(|(colour, count)| by_name.get(colour).map(|&cell| cells[cell] = count))
}

/// The name of a location of the process or the property whose variable is `variable`.
pub(super) fn location_name(model: &Model, variable: VarId, location: u32) -> Name {
    let Role::Location(names) = &model.variables[variable].role else { unreachable!("the model is verified") };
    names[location as usize][..].into()
}
