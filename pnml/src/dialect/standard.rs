//! ISO/IEC 15909-2, and the spellings that several editors have added alike.

use super::Form::{Attribute, Element};
use super::Meaning::{Field as Gives, Ignored, Part as Is};
use super::Owner::{Arc, Net, Place, Reference, Root, Setting, Transition};
use super::{Dialect, Field, Owner, PLAIN, Part, Word};
use crate::graph::{ArcType, NodeKind};

const ANY: &[Owner] = &[Arc, Place, Transition, Reference, Net, Root, Setting];

pub(super) const STANDARD: Dialect = Dialect {
    name: "standard",
    words: &[
        Word(Attribute, ANY, &["id"], Gives(Field::Id)),
        Word(Attribute, &[Arc], &["source"], Gives(Field::Source)),
        Word(Attribute, &[Arc], &["target"], Gives(Field::Target)),
        Word(Element, &[Net], &["arc"], Is(Part::Arc(ArcType::Ordinary))),
        Word(Element, ANY, &["name"], Gives(Field::Name)),
        Word(Element, ANY, &["graphics"], Ignored("graphics")),
        Word(Element, &[Arc], &["inscription"], Gives(Field::Weight)),
        Word(Element, &[Net], &["place"], Is(Part::Place)),
        Word(Element, &[Net], &["transition"], Is(Part::Transition)),
        Word(Element, &[Place], &["initialMarking"], Gives(Field::Marking)),
        Word(Element, ANY, &["toolspecific"], Is(Part::ToolSpecific)),
        Word(Element, &[Root, Net], &["net"], Is(Part::Net)),
        Word(Element, &[Net], &["page"], Is(Part::Page)),
        Word(Element, &[Net], &["referencePlace"], Is(Part::Reference(NodeKind::Place))),
        Word(Element, &[Net], &["referenceTransition"], Is(Part::Reference(NodeKind::Transition))),
        Word(Attribute, &[Reference], &["ref"], Gives(Field::Target)),
        Word(Attribute, &[Net, Arc], &["type"], Gives(Field::Type)),
        Word(Element, &[Root, Net], &["declaration"], Is(Part::Declaration)),
        Word(Element, &[Place], &["type", "hlinitialMarking"], Is(Part::HighLevel)),
        Word(Element, &[Transition], &["condition"], Is(Part::HighLevel)),
        Word(Element, &[Arc], &["hlinscription"], Is(Part::HighLevel)),
        // Beyond the standard.
        Word(Element, &[Arc], &["type", "arctype"], Gives(Field::Type)),
        Word(Element, &[Place], &["capacity"], Gives(Field::Capacity)),
        Word(Element, &[Root, Net], &["finalmarkings"], Is(Part::FinalMarkings)),
        Word(Attribute, &[Place, Transition, Setting], &["name"], Gives(Field::Name)),
        Word(Element, ANY, &["documentation", "description"], Ignored("notes")),
        Word(Element, &[Net], &["labels"], Ignored("notes")),
        Word(Element, &[Arc], &["arcpath"], Ignored("graphics")),
    ],
    arc_types: &[
        ("normal", ArcType::Ordinary),
        ("inhibitor", ArcType::Inhibitor),
        ("reset", ArcType::Reset),
        ("read", ArcType::Read),
    ],
    ..PLAIN
};
