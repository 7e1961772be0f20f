//! What is to be checked.

use pyo3::PyResult;
use serde::Deserialize;
use spelunk::{Property, Request};

use crate::error::mistake;

const NAMED: [(&str, Property<'static>); 8] = [
    ("deadlock-free", Property::DeadlockFree),
    ("bounded", Property::Bounded),
    ("safe", Property::Safe),
    ("stable-marking", Property::StableMarking),
    ("quasi-live", Property::QuasiLive),
    ("live", Property::Live),
    ("reversible", Property::Reversible),
    ("sound", Property::Sound),
];

#[derive(Deserialize)]
pub struct Question {
    /// Each kind as its flag spells it, with its formula if it has one.
    properties: Vec<(String, Option<String>)>,
    definitions: Vec<String>,
    traces: usize,
}

impl Question {
    pub fn request(&self) -> PyResult<Request<'_>> {
        let properties = self.properties.iter().map(|(kind, formula)| property(kind, formula.as_deref()));
        let request = Request::new(properties.collect::<PyResult<Vec<_>>>()?)
            .traces(self.traces)
            .warn_of_vacuity(self.traces > 0);
        Ok(self.definitions.iter().fold(request, |request, definition| request.define(definition)))
    }
}

fn property<'a>(kind: &str, formula: Option<&'a str>) -> PyResult<Property<'a>> {
    Ok(match (kind, formula) {
        ("reach", Some(formula)) => Property::Reach(formula),
        ("invariant", Some(formula)) => Property::Invariant(formula),
        ("bound", Some(formula)) => Property::Bound(formula),
        ("bounds", Some(_)) => Property::PlaceBounds,
        ("ltl", Some(formula)) => Property::Ltl(formula),
        ("ctl", Some(formula)) => Property::Ctl(formula),
        _ => NAMED.iter().find(|(name, _)| *name == kind).map(|&(_, property)| property).ok_or_else(|| {
            let names = NAMED.map(|(name, _)| name).join(", ");
            mistake(format!(
                "`{kind}` is none of {names}; a formula is given by keyword, as in `ltl=`, \
                 and `check()` decides the model's own properties"
            ))
        })?,
    })
}
