//! The `<toolspecific tool="nupn">` section: Garavel's nested units.
//!
//! Units are a hint for packing and change no behaviour. So a section that does not fit its net, as after an edit in a
//! tool that only copies it, earns a warning rather than an error.

use std::collections::HashMap;

use spelunk_ir::{Id, IdVec};
use spelunk_petri::{Unit, UnitId};

use crate::error::excerpt;
use crate::graph::Nodes;
use crate::xml::{Element, Xml};
use crate::{Error, Warning};

/// The units that the file calls safe, with their members still as text.
pub(crate) struct Nupn(Vec<LooseUnit>);

#[derive(Default)]
struct LooseUnit {
    id: String,
    line: u32,
    places: String,
    subunits: String,
}

impl Nupn {
    pub fn read(xml: &mut Xml) -> Result<Self, Error> {
        let mut units = Vec::new();
        while let Some(section) = xml.child()? {
            if section.name() != "structure" || !matches!(section.attribute("safe")?.as_deref(), Some("true" | "1")) {
                xml.skip()?;
                continue;
            }
            while let Some(unit) = xml.child()? {
                units.push(LooseUnit::read(xml, &unit)?);
            }
        }
        Ok(Self(units))
    }

    pub fn link(self, nodes: &Nodes) -> Result<IdVec<UnitId, Unit>, Warning> {
        let ids: HashMap<&str, UnitId> =
            self.0.iter().enumerate().map(|(i, unit)| (&*unit.id, UnitId::new(i))).collect();
        let link = |unit: &LooseUnit| {
            let places = unit.members(&unit.places, |id| nodes.place(id))?;
            Ok(Unit { places, subunits: unit.members(&unit.subunits, |id| ids.get(id).copied())? })
        };
        self.0.iter().map(link).collect()
    }
}

impl LooseUnit {
    fn read(xml: &mut Xml, element: &Element) -> Result<Self, Error> {
        let id = element.attribute("id")?.unwrap_or_default().into_owned();
        let mut unit = Self { id, line: element.line, ..Self::default() };
        while let Some(child) = xml.child()? {
            match child.name() {
                "places" => unit.places = xml.text()?,
                "subunits" => unit.subunits = xml.text()?,
                _ => xml.skip()?,
            }
        }
        Ok(unit)
    }

    fn members<T>(&self, list: &str, find: impl Fn(&str) -> Option<T>) -> Result<Vec<T>, Warning> {
        let unknown = |id| Warning {
            line: self.line,
            message: format!("the NUPN units are ignored: one of them lists {:?}, which does not exist", excerpt(id)),
        };
        list.split_ascii_whitespace().map(|id| find(id).ok_or_else(|| unknown(id))).collect()
    }
}
