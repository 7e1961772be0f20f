//! The grammar of a document down to its nodes: nets, pages, and what stands beside them.

use std::collections::BTreeSet;
use std::io::BufRead;

use spelunk_petri::Net;

use crate::coloured::Labels;
use crate::components::Components;
use crate::dialect::{Clue, Field, Owner, Part, Quirk, Recogniser};
use crate::error::{excerpt, printable};
use crate::extras::Extras;
use crate::fields::Fields;
use crate::graph::Graph;
use crate::nupn::Nupn;
use crate::subprocesses::Subprocesses;
use crate::token_classes::TokenClasses;
use crate::tool_specific::Cases;
use crate::xml::{Element, Xml, syntax};
use crate::{Error, ErrorKind, Reading, Warning};

pub(crate) fn read(input: &mut dyn BufRead) -> Result<Reading, Error> {
    let (graph, coloured, components, subprocesses, classes, extras, cases, notes) = Default::default();
    let (xml, recogniser) = (Xml::new(input), Recogniser::new());
    let mut parser = Parser {
        xml,
        recogniser,
        name: None,
        graph,
        coloured,
        nupn: None,
        components,
        subprocesses,
        classes,
        extras,
        cases,
        notes,
    };
    parser.document()?;
    parser.finish()
}

pub(crate) struct Parser<'r> {
    pub xml: Xml<'r>,
    pub recogniser: Recogniser,
    /// The name of the first net, once that has been read.
    name: Option<String>,
    pub graph: Graph,
    pub coloured: Labels,
    pub nupn: Option<Nupn>,
    pub components: Components,
    pub subprocesses: Subprocesses,
    pub classes: TokenClasses,
    pub extras: Extras,
    pub cases: Cases,
    pub notes: Notes,
}

/// What the reader has to say. It says each thing once.
#[derive(Default)]
pub(crate) struct Notes {
    warnings: Vec<Warning>,
    ignored: BTreeSet<String>,
}

impl Notes {
    pub fn warn(&mut self, line: u32, message: &str) {
        if self.warnings.iter().all(|warning| warning.message != message) {
            self.warnings.push(Warning { line, message: message.into() });
        }
    }

    pub fn ignore(&mut self, kind: &str) {
        if !self.ignored.contains(kind) {
            self.ignored.insert(kind.into());
        }
    }
}

impl Parser<'_> {
    fn document(&mut self) -> Result<(), Error> {
        let root = self.xml.child()?.ok_or(ErrorKind::Empty)?;
        if root.name() != "pnml" {
            return Err(ErrorKind::NotPnml(printable(root.name())).at(root.line));
        }
        self.top_level()?;
        if let Some(extra) = self.xml.child()? {
            return Err(syntax("an element follows the end of <pnml>").at(extra.line));
        }
        self.recogniser.notice(Clue::Comment, self.xml.banner());
        self.name.as_ref().map(drop).ok_or_else(|| ErrorKind::Missing("<net>".into()).at(root.line))
    }

    /// The content of the root, or of a module.
    fn top_level(&mut self) -> Result<(), Error> {
        while let Some((child, part)) = self.next_part(Owner::Root, &mut Fields::default())? {
            match part {
                Part::Net => self.net(&child)?,
                Part::Module if self.name.is_none() => self.top_level()?,
                Part::Module => self.further_net(&child)?,
                Part::Shared(kind) if self.name.is_none() => self.shared(&child, kind)?,
                Part::Constant => self.constant(&child)?,
                Part::Features => self.fields(&child, Owner::Setting).map(drop)?,
                Part::FinalMarkings => self.final_markings()?,
                _ => return Err(child.unsupported()),
            }
        }
        Ok(())
    }

    /// The declared type only hints at the editor. Tools get it wrong, so the content decides what kind of net it is.
    fn net(&mut self, element: &Element) -> Result<(), Error> {
        let mut fields = self.attributes(element, Owner::Net)?;
        let id = fields.text(Field::Id).unwrap_or_default().to_owned();
        match fields.flag(Field::IsActive)? {
            Some(false) => return self.skip("inactive components"),
            Some(true) if self.name.is_none() || self.components.exist() => self.components.enter(&id),
            _ if self.name.is_some() => return self.further_net(element),
            _ => {}
        }
        self.recogniser.notice(Clue::NetId, &id);
        self.recogniser.notice(Clue::NetType, fields.text(Field::Type).unwrap_or_default());
        if let Some(Quirk::Foreign(reason)) = self.recogniser.dialect().quirk {
            let found = format!("a net from {}", self.recogniser.dialect().name);
            return Err(ErrorKind::Unsupported { found, reason }.at(element.line));
        }
        self.objects(&mut fields, None)?;
        self.name.get_or_insert_with(|| fields.text(Field::Name).unwrap_or(&id).to_owned());
        Ok(())
    }

    fn further_net(&mut self, element: &Element) -> Result<(), Error> {
        self.notes.warn(element.line, "the file holds several nets; only the first is read");
        self.skip("further nets")
    }

    /// The content of a net, or of a `page` with this id.
    fn objects(&mut self, fields: &mut Fields<'_>, page: Option<&str>) -> Result<(), Error> {
        while let Some((child, part)) = self.next_part(Owner::Net, fields)? {
            let blame = |error| child.blame(error);
            match (part, page) {
                (Part::Place, _) => self.place(&child).map_err(blame)?,
                (Part::Transition, _) => self.transition(&child).map_err(blame)?,
                (Part::Arc(kind), _) => self.arc(&child, kind).map_err(blame)?,
                (Part::Reference(kind), _) => self.reference(&child, kind).map_err(blame)?,
                (Part::Page, _) => {
                    let mut fields = self.attributes(&child, Owner::Net)?;
                    self.objects(&mut fields, Some(&child.attribute("id")?.unwrap_or_default()))?;
                }
                (Part::Net, Some(transition)) => {
                    let mut fields = self.attributes(&child, Owner::Net)?;
                    self.subprocesses.enter(transition, child.line);
                    self.objects(&mut fields, None)?;
                    self.subprocesses.leave();
                }
                (Part::TokenClass, _) => {
                    if fields.get(Field::Type).is_none() {
                        self.recogniser.notice(Clue::TokenInBareNet, "");
                    }
                    self.token_class(&child).map_err(blame)?;
                }
                (Part::Definition, _) => self.definition(&child)?,
                (Part::FinalMarkings, _) => self.final_markings()?,
                (Part::Priorities, _) => self.priorities()?,
                _ => return Err(child.unsupported()),
            }
        }
        Ok(())
    }

    fn finish(self) -> Result<Reading, Error> {
        self.cases.check()?;
        let Self { graph, coloured, components, subprocesses, mut classes, extras, mut notes, .. } = self;
        let dialect = self.recogniser.dialect();
        let (mut net, nodes) = graph.link(&mut classes)?;
        net.name = self.name.unwrap_or_default();
        match self.nupn.map(|nupn| nupn.link(&nodes)) {
            Some(Ok(units)) => net.units = units,
            Some(Err(warning)) => notes.warnings.push(warning),
            None => {}
        }
        let is_rearranged = classes.are_several() || subprocesses.exist();
        extras.link(&mut net, &nodes)?;
        components.qualify(&mut net);
        classes.split(&mut net, dialect.quirk == Some(Quirk::InhibitsAtOne))?;
        subprocesses.substitute(&mut net, &nodes)?;
        if nodes.are_renamed || is_rearranged {
            check_ids(&net)?;
        }
        net.normalise().map_err(|flaw| match flaw.culprit(&net) {
            Some((tag, id, line)) => ErrorKind::Flaw(flaw).at(line).within(tag, id),
            None => ErrorKind::Flaw(flaw).into(),
        })?;
        if coloured.exist() {
            check_colourable(&net, is_rearranged)?;
        }
        let net = coloured.colour(net, &nodes)?;
        let ignored = notes.ignored.into_iter().collect();
        Ok(Reading { net, dialect: dialect.name, warnings: notes.warnings, ignored })
    }
}

/// The ids of the file are distinct, but one that was changed may have met another.
fn check_ids(net: &Net) -> Result<(), Error> {
    let places = net.places.iter().map(|place| (("place", &place.id), place.line));
    let transitions = net.transitions.iter().map(|transition| (("transition", &transition.id), transition.line));
    let mut lines = foldhash::HashMap::default();
    places.chain(transitions).try_for_each(|((tag, id), line)| match lines.insert((tag, id), line) {
        Some(first_line) => Err(ErrorKind::DuplicateId { first_line }.at(line).within(tag, id)),
        None => Ok(()),
    })
}

/// Refuses what a coloured net has no room for.
fn check_colourable(net: &Net, is_rearranged: bool) -> Result<(), Error> {
    let special = net.transitions.iter().find(|it| it.has_special_arcs());
    let limited = net.places.iter().find(|place| place.capacity.is_some());
    let (found, line) = match (special, limited) {
        (Some(it), _) => (format!("the inhibitor, reset or read arc of {:?}", excerpt(&it.id)), Some(it.line)),
        (_, Some(place)) => (format!("the capacity of {:?}", excerpt(&place.id)), Some(place.line)),
        _ if !net.priorities.is_empty() => ("a priority".into(), None),
        _ if !net.finals.is_empty() => ("a final marking".into(), None),
        _ if is_rearranged => ("a subprocess or a class of tokens".into(), None),
        _ => return Ok(()),
    };
    Err(Error { line, ..ErrorKind::Unsupported { found, reason: "only nets without colours may have one" }.into() })
}
