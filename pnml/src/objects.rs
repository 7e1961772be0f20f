//! Places, transitions, arcs and references.

use spelunk_petri::{Place, Transition};

use crate::dialect::{self, Field, Owner, Quirk};
use crate::document::Parser;
use crate::error::excerpt;
use crate::extras::Level;
use crate::fields::{Fields, Value};
use crate::graph::{ArcType, Inscription, NodeKind};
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
        for (class, tokens) in fields.get(Field::Marking).map(|it| self.amounts(it, 0)).transpose()?.unwrap_or_default()
        {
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
        self.extras.rank(transition, level(&fields)?);
        if let Some(rate) = fields.get(Field::Rate) {
            self.notes.ignore("rates");
            if !rate.text.parse().is_ok_and(|rate: f64| rate > 0.0) {
                self.notes.warn(rate.line, "rates are ignored, so a transition fires even where its rate is zero");
            }
        }
        self.components.add_transition(transition, &key);
        self.subprocesses.add_transition();
        self.coloured.end_transition(transition);
        Ok(())
    }

    /// `kind` is what the name of the element says.
    pub fn arc(&mut self, element: &Element, kind: ArcType) -> Result<(), Error> {
        let fields = self.fields(element, Owner::Arc)?;
        let kind = fields.get(Field::Type).map_or(Ok(kind), |spelt| arc_type(spelt, kind))?;
        let ignores_weight = kind == ArcType::Reset
            || kind == ArcType::Inhibitor && self.recogniser.dialect().quirk == Some(Quirk::InhibitsAtOne);
        let amounts = match fields.get(Field::Weight).filter(|_| !ignores_weight) {
            Some(weight) => self.amounts(weight, 1)?,
            None if ignores_weight => vec![(Default::default(), 1)],
            None => vec![(self.classes.unnamed(), 1)],
        };
        if self.coloured.has_term() && amounts.iter().any(|&(_, weight)| weight != 1) {
            self.notes.warn(element.line, "where an arc has an <hlinscription>, its <inscription> is ignored");
        }
        let source = fields.required(Field::Source, "source", element)?;
        let target = fields.required(Field::Target, "target", element)?;
        let stops = [source].into_iter().chain(fields.text(Field::Through)).chain([target]);
        let stops = stops.chain((kind == ArcType::Both).then_some(source));
        let stops: Vec<_> = stops.map(|id| self.components.key(id)).collect();
        let id = fields.text(Field::Id).unwrap_or_default();
        for ends in stops.windows(2).map(|ends| [&*ends[0], &*ends[1]]) {
            for &(class, weight) in &amounts {
                let inscription = Inscription { kind, class, weight: self.coloured.end_arc(id, ends, weight) };
                self.graph.add_arc(id, ends, inscription, element.line).map_err(|kind| kind.at(element.line))?;
            }
        }
        Ok(())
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
    if value.is_pipe && matches!(&*value.text, "" | "0") { Ok(None) } else { value.count(1).map(Some) }
}

fn level(fields: &Fields<'_>) -> Result<Level, Error> {
    let priority = match fields.get(Field::Priority) {
        Some(value) if !value.is_pipe => {
            return Err(value.refuse("editors differ on whether a high <priority> goes first"));
        }
        Some(value) => value.count(0)?,
        None => 1,
    };
    let is_timed = fields.flag(Field::IsTimed)?.unwrap_or_default();
    Ok(if is_timed { Level::Timed } else { Level::Immediate { priority } })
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
