//! TAPAAL's components: all active nets of a file are one system, joined by shared nodes. Other ids are local.

use std::borrow::Cow;

use foldhash::HashMap;
use spelunk_petri::{Net, PlaceId, TransitionId};

use crate::Error;
use crate::dialect::{Field, Owner};
use crate::document::Parser;
use crate::graph::NodeKind;
use crate::xml::Element;

#[derive(Default)]
pub(crate) struct Components {
    /// The current one is the last.
    names: Vec<String>,
    shared: HashMap<String, NodeKind>,
    /// The values of constants, by their names.
    constants: HashMap<String, String>,
    /// The local nodes, each with the number of its component.
    places: Vec<(PlaceId, usize)>,
    transitions: Vec<(TransitionId, usize)>,
}

impl Components {
    pub fn exist(&self) -> bool {
        !self.names.is_empty()
    }

    pub fn enter(&mut self, name: &str) {
        self.names.push(name.chars().take(MOST_NAME_CHARACTERS).collect());
    }

    pub fn is_shared(&self, id: &str, kind: NodeKind) -> bool {
        self.shared.get(id) == Some(&kind)
    }

    /// What `id` is called throughout the file, when the current component uses it.
    pub fn key<'i>(&self, id: &'i str) -> Cow<'i, str> {
        match self.names.last() {
            Some(component) if !self.shared.contains_key(id) => format!("{component}.{id}").into(),
            _ => id.into(),
        }
    }

    /// The value of the constant `text`, or else the text itself.
    pub fn resolve<'t>(&'t self, text: &'t str) -> &'t str {
        self.constants.get(text).map_or(text, String::as_str)
    }

    pub fn add_place(&mut self, place: PlaceId, key: &str) {
        self.places.extend(self.owner(key).map(|owner| (place, owner)));
    }

    pub fn add_transition(&mut self, transition: TransitionId, key: &str) {
        self.transitions.extend(self.owner(key).map(|owner| (transition, owner)));
    }

    fn owner(&self, key: &str) -> Option<usize> {
        self.names.len().checked_sub(1).filter(|_| !self.shared.contains_key(key))
    }

    /// Where there are several components, calls each local node `component.id`, as TAPAAL's queries do.
    pub fn qualify(&self, net: &mut Net) {
        let qualify = |owner: usize, id: &mut String, name: &mut Option<String>| {
            let local = std::mem::replace(id, format!("{}.{id}", self.names[owner]));
            name.get_or_insert(local);
        };
        if self.names.len() > 1 {
            for &(place, owner) in &self.places {
                let place = &mut net.places[place];
                qualify(owner, &mut place.id, &mut place.name);
            }
            for &(transition, owner) in &self.transitions {
                let transition = &mut net.transitions[transition];
                qualify(owner, &mut transition.id, &mut transition.name);
            }
        }
    }
}

/// A component's name is copied into each of its ids.
const MOST_NAME_CHARACTERS: usize = 200;

impl Parser<'_> {
    /// A shared place has its tokens here. A shared transition only exists if a component uses it.
    pub fn shared(&mut self, element: &Element, kind: NodeKind) -> Result<(), Error> {
        let fields = self.fields(element, if kind == NodeKind::Place { Owner::Place } else { Owner::Transition })?;
        let name = fields.required(Field::Name, "name", element)?;
        self.components.shared.insert(name.to_owned(), kind);
        match kind {
            NodeKind::Place => self.new_place(name, name, &fields, element.line),
            NodeKind::Transition if self.coloured.forget() => Err(element.unsupported()),
            NodeKind::Transition => Ok(()),
        }
    }

    /// PIPE's counterpart of a constant.
    pub fn definition(&mut self, element: &Element) -> Result<(), Error> {
        if let (Some(name), Some(value)) = (element.attribute("name")?, element.attribute("expression")?) {
            self.components.constants.insert(name.into(), value.trim().into());
        }
        self.xml.skip()
    }

    pub fn constant(&mut self, element: &Element) -> Result<(), Error> {
        let fields = self.fields(element, Owner::Setting)?;
        let name = fields.required(Field::Name, "name", element)?;
        self.components.constants.insert(name.into(), fields.required(Field::Value, "value", element)?.into());
        Ok(())
    }
}
