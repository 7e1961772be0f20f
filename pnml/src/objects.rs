//! Places, transitions, arcs and references.

use spelunk_petri::{Place, Transition};

use crate::dialect::{self, Field, Owner, Quirk};
use crate::document::Parser;
use crate::error::excerpt;
use crate::fields::{Fields, Value};
use crate::graph::{ArcType, Inscription, NodeKind};
use crate::token_classes::ClassId;
use crate::xml::Element;
use crate::{Error, ErrorKind};

impl Parser<'_> {
    pub fn place(&mut self, element: &Element) -> Result<(), Error> {
        let fields = self.fields(element, Owner::Place)?;
        let id = fields.required(Field::Id, "id", element)?;
        let key = self.components.key(id).into_owned();
        match self.graph.nodes().place(&key) {
            Some(_) if self.components.is_shared(id, NodeKind::Place) => _ = self.coloured.forget(),
            Some(known) if self.subprocesses.borrows(known) => {
                if self.coloured.forget() || fields.text(Field::Marking).is_some_and(|tokens| tokens != "0") {
                    self.notes
                        .warn(element.line, "only the outer net gives tokens to a place that a subprocess shares");
                }
            }
            _ => self.new_place(&key, id, &fields, element.line)?,
        }
        Ok(())
    }

    /// Declares the place that arcs call `key`.
    pub fn new_place(&mut self, key: &str, id: &str, fields: &Fields<'_>, line: u32) -> Result<(), Error> {
        let (id, name) = names(id, fields);
        let capacity = fields.get(Field::Capacity).map(capacity).transpose()?.flatten();
        let place = Place { id, name, line, initial: 0, capacity };
        let place = self.graph.add_place(key, place).map_err(|kind| kind.at(line))?;
        for (class, tokens) in fields.get(Field::Marking).map(|it| self.amounts(it)).transpose()?.unwrap_or_default() {
            self.graph.mark(place, class, tokens);
            if tokens > 0 && self.coloured.has_term() {
                self.notes.warn(line, "where a place has an <hlinitialMarking>, its <initialMarking> is ignored");
            }
        }
        if let Some(tokens) = fields.get(Field::FinalMarking) {
            self.extras.end_with(place, tokens.count(0)?);
        }
        self.components.add_place(place, key);
        self.coloured.end_place(place);
        Ok(())
    }

    pub fn transition(&mut self, element: &Element) -> Result<(), Error> {
        let fields = self.fields(element, Owner::Transition)?;
        let (id, line) = (fields.required(Field::Id, "id", element)?, element.line);
        let key = self.components.key(id);
        if self.components.is_shared(id, NodeKind::Transition) && self.graph.nodes().transition(&key).is_some() {
            let found = "a guard on a further copy of a shared transition".into();
            let refusal = ErrorKind::Unsupported { found, reason: "only the first copy may have one" };
            return if self.coloured.forget() { Err(refusal.at(line)) } else { Ok(()) };
        }
        let (id, name) = names(id, &fields);
        let transition = Transition { id, name, line, ..Transition::default() };
        let transition = self.graph.add_transition(&key, transition).map_err(|kind| kind.at(line))?;
        let level = self.level(&fields)?;
        self.extras.rank(transition, level);
        self.extras.note_distribution(fields.get(Field::Distribution).is_some(), line);
        self.components.add_transition(transition, &key);
        self.subprocesses.add_transition();
        self.coloured.end_transition(transition);
        Ok(())
    }

    /// `kind` is what the name of the element says.
    pub fn arc(&mut self, element: &Element, kind: ArcType) -> Result<(), Error> {
        let fields = self.fields(element, Owner::Arc)?;
        let kind = fields.get(Field::Type).map_or(Ok(kind), |spelt| arc_type(spelt, kind))?;
        let (kind, amounts) = self.inscription(kind, fields.get(Field::Weight))?;
        if self.coloured.has_term() && amounts.iter().any(|&(_, weight)| weight != 1) {
            self.notes.warn(element.line, "where an arc has an <hlinscription>, its <inscription> is ignored");
        }
        let source = fields.required(Field::Source, "source", element)?;
        let target = fields.required(Field::Target, "target", element)?;
        let stops = [source].into_iter().chain(fields.text(Field::Through)).chain([target]);
        let stops = stops.chain((kind == ArcType::Both).then_some(source));
        let stops: Vec<_> = stops.map(|id| self.components.key(id)).collect();
        let id = fields.text(Field::Id).unwrap_or_default();
        let legs: Vec<[&str; 2]> = stops.windows(2).map(|ends| [&*ends[0], &*ends[1]]).collect();
        // An arc with a term has the weight 0 in the skeleton.
        let has_term = self.coloured.end_arc(id, &legs);
        for ends in legs {
            for &(class, weight) in &amounts {
                let inscription = Inscription { kind, class, weight: if has_term { 0 } else { weight } };
                self.graph.add_arc(id, ends, inscription, element.line).map_err(|kind| kind.at(element.line))?;
            }
        }
        Ok(())
    }

    /// What an arc of this `kind` and `weight` does, and to how many tokens of each class. There is at least one entry.
    fn inscription(
        &mut self,
        kind: ArcType,
        weight: Option<&Value<'_>>,
    ) -> Result<(ArcType, Vec<(ClassId, i64)>), Error> {
        let whole_place = |kind| Ok((kind, vec![(ClassId::default(), 1)]));
        let inhibits_at_one = self.recogniser.dialect().quirk == Some(Quirk::InhibitsAtOne);
        let weight = match (kind, weight) {
            (ArcType::Reset, _) => return whole_place(kind),
            (ArcType::Inhibitor, _) if inhibits_at_one || weight.is_none() => return whole_place(ArcType::ZeroTest),
            (_, None) => return Ok((kind, vec![(self.classes.unnamed(), 1)])),
            (_, Some(weight)) => weight,
        };
        match (kind, self.amounts(weight)?) {
            (_, amounts) if !amounts.is_empty() => Ok((kind, amounts)),
            // PIPE 4 lists its classes on every arc, but lets nobody set the numbers on this kind.
            (ArcType::Inhibitor, _) if weight.text.contains(',') => whole_place(ArcType::ZeroTest),
            (ArcType::Inhibitor, _) => {
                Err(weight.refuse("editors differ on what an inhibitor arc of the weight 0 does"))
            }
            _ if self.coloured.has_term() => whole_place(kind),
            // It moves nothing, but its ends are still checked.
            _ => Ok((ArcType::Ordinary, vec![(ClassId::default(), 0)])),
        }
    }

    pub fn reference(&mut self, element: &Element, kind: NodeKind) -> Result<(), Error> {
        let fields = self.fields(element, Owner::Reference)?;
        let id = self.components.key(fields.required(Field::Id, "id", element)?);
        let target = self.components.key(fields.required(Field::Target, "ref", element)?);
        self.graph.add_reference(&id, kind, &target, element.line).map_err(|kind| kind.at(element.line))
    }
}

/// The id and the name that a node has in the net.
fn names(id: &str, fields: &Fields<'_>) -> (String, Option<String>) {
    let id = fields.text(Field::OriginalId).unwrap_or(id);
    (id.to_owned(), fields.text(Field::Name).filter(|&name| name != id && name != id.trim()).map(String::from))
}

/// For PIPE a capacity of 0 is none. From any other editor it could mean either, and is refused.
fn capacity(value: &Value<'_>) -> Result<Option<i64>, Error> {
    if value.is_pipe && value.text == "0" { Ok(None) } else { value.count(1).map(Some) }
}

fn arc_type(spelt: &Value<'_>, of_element: ArcType) -> Result<ArcType, Error> {
    let refuse = |reason| {
        Err(ErrorKind::Unsupported { found: format!("the arc type {:?}", excerpt(&spelt.text)), reason }.at(spelt.line))
    };
    match dialect::arc_type(&spelt.text) {
        Some(kind) if [ArcType::Ordinary, kind].contains(&of_element) => Ok(kind),
        Some(_) => refuse("the name of the element says otherwise"),
        None => refuse("only ordinary, inhibitor, reset and read arcs are known"),
    }
}
