//! A net that is being read, with its nodes by name.

use std::borrow::Cow;
use std::ops::Range;

use foldhash::HashMap;
use spelunk_ir::{Diagnostic, IdVec};
use spelunk_petri::{Flaw, MAX_PLACES, MAX_TRANSITIONS, Net, Place, PlaceId, Priority, Transition, TransitionId};

use crate::Parsed;
use crate::text::Name;

#[derive(Default)]
pub(crate) struct Nodes<'t> {
    pub net: Net,
    places: HashMap<Cow<'t, str>, PlaceId>,
    transitions: HashMap<Cow<'t, str>, TransitionId>,
    /// Where each transition is first named.
    spans: IdVec<TransitionId, Range<usize>>,
    /// The higher and the lower transitions of each rule. They may name nodes that come later.
    priorities: Vec<[Vec<Name<'t>>; 2]>,
}

impl<'t> Nodes<'t> {
    pub fn place(&self, name: &str) -> Option<PlaceId> {
        self.places.get(name).copied()
    }

    pub fn transition(&self, name: &str) -> Option<TransitionId> {
        self.transitions.get(name).copied()
    }

    pub fn add_place(&mut self, name: Name<'t>) -> Parsed<PlaceId> {
        if let Some(known) = self.place(&name.text) {
            return Err(name.error(format!("this place is already declared on line {}", self.net.places[known].line)));
        }
        let place = Place { id: new_id(&name, self.places.len(), MAX_PLACES)?, line: name.line, ..Place::default() };
        Ok(*self.places.entry(name.text).or_insert(self.net.places.push(place)))
    }

    pub fn add_transition(&mut self, name: Name<'t>) -> Parsed<TransitionId> {
        if let Some(known) = self.transition(&name.text) {
            let line = self.net.transitions[known].line;
            return Err(name.error(format!("this transition is already declared on line {line}")));
        }
        let id = new_id(&name, self.transitions.len(), MAX_TRANSITIONS)?;
        self.net.transitions.push(Transition { id, line: name.line, ..Transition::default() });
        Ok(*self.transitions.entry(name.text).or_insert(self.spans.push(name.span)))
    }

    /// Gives the transitions of the first side priority over those of the second.
    pub fn rank(&mut self, sides: [Vec<Name<'t>>; 2]) {
        self.priorities.push(sides);
    }

    /// Links the priorities, merges parallel arcs and checks the net as a whole.
    pub fn finish(&mut self) -> Parsed<Net> {
        let mut net = std::mem::take(&mut self.net);
        // A misspelt name must not become a transition that is always enabled.
        let find = |name: &Name| self.transition(&name.text).ok_or_else(|| name.error("no transition has this name"));
        for sides in &self.priorities {
            let [higher, lower] = sides.each_ref().map(|side| side.iter().map(find).collect::<Parsed<_>>());
            net.priorities.push(Priority { higher: higher?, lower: lower? });
        }
        net.normalise().map_err(|flaw| Diagnostic::error(self.span_of(&flaw), flaw.to_string()))?;
        Ok(net)
    }

    fn span_of(&self, flaw: &Flaw) -> Range<usize> {
        let mut ranked = self.priorities.iter().flatten().flatten();
        let culprit = match *flaw {
            Flaw::TooHeavy(transition, _) => return self.spans[transition].clone(),
            Flaw::PriorityCycle(transition) => ranked.find(|name| self.transition(&name.text) == Some(transition)),
            _ => ranked.next(),
        };
        culprit.map(|name| name.span.clone()).unwrap_or_default()
    }
}

/// The id of a node that comes after `count` others of its kind.
fn new_id(name: &Name, count: usize, most: usize) -> Parsed<String> {
    match &*name.text {
        "" => Err(name.error("a name cannot be empty")),
        // Two names could differ in nothing but bytes that were lost in decoding.
        id if id.contains(char::REPLACEMENT_CHARACTER) => {
            Err(name.error("this is not UTF-8").with_help("save the file as UTF-8"))
        }
        _ if count == most => Err(name.error(format!("the net exceeds the limit of {most} nodes of this kind"))),
        id => Ok(id.to_owned()),
    }
}
