//! What was read, and how its states are packed.

mod coloured;
mod description;
mod net;

use serde_json::{Value, json};
use spelunk_dve::Parameter;
use spelunk_explicit::{Compilation, symmetry};
use spelunk_ir::symmetry::Group;
use spelunk_ir::{Model, Role};
use spelunk_load::{Format, Loaded};

use crate::{Error, Run};

/// What a [description](Run::describe) has beyond the usual.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Details {
    /// Where each variable lives in a packed state.
    pub layout: bool,
    /// A basis of the place invariants of a net, and its [structure](Run::structure).
    pub invariants: bool,
}

impl Run {
    /// What `spelunk info --json` prints about `model`.
    pub fn describe(&self, model: &crate::Model, details: Details) -> Result<Value, Error> {
        let mut facts = self.supervise(|| Ok(structure(&model.loaded)))?;
        if details.invariants {
            facts.push(("invariants", self.supervise(|| net::invariants(model.loaded.net.as_deref(), self))?));
            facts.extend(self.structure(model)?.to_json());
        }
        if model.ir().is_vast() {
            return Ok(Value::from_iter(facts));
        }
        facts.extend(self.supervise(|| Ok(symmetries(model.ir(), self)))?);
        self.control.check()?;
        let compilation = self.drive(Some(model), |context| Compilation::new(model.ir(), context))?;
        let layout = compilation.layout();
        facts.extend([("state_bits", json!(layout.bits())), ("state_words", json!(layout.words()))]);
        facts.extend(details.layout.then(|| ("layout", Value::from_iter(layout.describe(model.ir()).lines()))));
        Ok(Value::from_iter(facts))
    }
}

/// Nothing, if no symmetry is found. The order is a string, since it may have any number of digits.
fn symmetries(model: &Model, run: &Run) -> Vec<(&'static str, Value)> {
    let Some(group) = symmetry::group(model, &[], &run.control) else { return Vec::new() };
    let parts = match &group {
        Group::Interchange(group) => {
            group.classes.iter().map(|class| format!("{} {}", class.points.len(), class.name)).collect()
        }
        Group::Chain(_) => {
            let orbits = group.cell_orbits();
            let count = (0..).zip(&orbits).filter(|&(cell, &least)| cell == least).count();
            vec![format!("{} places, within {count} orbits", orbits.len())]
        }
    };
    vec![("symmetries", json!(symmetry::order(&group).to_string())), ("permuted", json!(parts))]
}

fn structure(loaded: &Loaded) -> Vec<(&'static str, Value)> {
    let model = &loaded.model;
    let mut facts = vec![("model", json!(model.source.name))];
    match &loaded.format {
        Format::Net { dialect, arcs, ignored } => {
            facts.extend([("dialect", json!(dialect)), ("ignored", json!(ignored))]);
            facts.extend(loaded.growing.as_ref().map(|_| ("parameters", parameters(loaded))));
            facts.extend(sizes(model).into_iter().chain([("arcs", json!(arcs))]));
            match &loaded.coloured {
                Some(folded) => facts.extend(coloured::structure(folded, loaded)),
                None => facts.extend(loaded.net.iter().flat_map(|plain| net::structure(plain, model))),
            }
        }
        other => {
            facts.push(("dialect", json!(if *other == Format::Dve { "DVE" } else { "compiled library" })));
            facts.push(("parameters", parameters(loaded)));
            facts.extend(loaded.described.iter().flat_map(|described| description::facts(&described.description)));
            facts.extend(sizes(model));
        }
    }
    facts
}

/// A library knows the values that it was compiled with, but not the defaults.
fn parameters(loaded: &Loaded) -> Value {
    let compiled = |(name, value)| json!({"name": name, "default": null, "value": value});
    match &loaded.instance {
        Some(instance) => instance.parameters().iter().map(parameter).collect(),
        None => loaded.model.source.parameters.iter().map(compiled).collect(),
    }
}

fn parameter(Parameter { name, default, value, .. }: &Parameter) -> Value {
    json!({"name": name, "default": default, "value": value})
}

fn sizes(model: &Model) -> Vec<(&'static str, Value)> {
    if model.is_net() || model.colouring.is_some() {
        let tokens: i64 = model.variables.iter().flat_map(|place| &place.initial).sum();
        return vec![
            ("places", json!(model.places().len())),
            ("transitions", json!(model.transitions().len())),
            ("tokens", json!(tokens)),
        ];
    }
    vec![
        ("processes", json!(model.processes.len())),
        ("variables", json!(model.variables.iter().filter(|variable| variable.role == Role::Data).count())),
        ("commands", json!(model.commands.len())),
        ("assertions", json!(model.assertions.len())),
        ("property", json!(model.property.as_ref().map(|property| &property.name))),
    ]
}
