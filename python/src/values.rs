//! Python's values as JSON, and the package's evaluator as an [`Interpreter`].

use std::sync::Arc;

use pyo3::prelude::*;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::json;
use spelunk::snakes::python::{Class, Division, Foreign, Interpreter, Name, Value};

/// A [`Value`] as `_values.py` writes and reads it.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Wire {
    None(()),
    Dot(()),
    Bool(bool),
    Int(i64),
    Str(String),
    Symbol(String),
    Tuple(Vec<Wire>),
    List(Vec<Wire>),
    Set(Vec<Wire>),
    Multiset(Vec<Wire>),
    Dict(Vec<(Wire, Wire)>),
    Class(String),
    Foreign { id: usize, first_equal: usize, repr: String, equal: Option<Box<Wire>>, is_hashable: bool },
}

impl From<Wire> for Value {
    fn from(wire: Wire) -> Self {
        let all = |items: Vec<Wire>| Vec::from_iter(items.into_iter().map(Self::from));
        match wire {
            Wire::None(()) => Self::None,
            Wire::Dot(()) => Self::Dot,
            Wire::Bool(truth) => Self::Bool(truth),
            Wire::Int(number) => Self::Int(number),
            Wire::Str(text) => Self::Str(text.into()),
            Wire::Symbol(name) => Self::Symbol(name.into()),
            Wire::Tuple(items) => Self::tuple(all(items)),
            Wire::List(items) => Self::List(all(items).into()),
            Wire::Set(items) => Self::set(all(items)),
            Wire::Multiset(items) => Self::multiset(all(items)),
            Wire::Dict(entries) => {
                Self::Dict(entries.into_iter().map(|(key, value)| (key.into(), value.into())).collect())
            }
            Wire::Class(name) => Self::Class(Class::named(&name).expect("both sides have the same classes")),
            Wire::Foreign { id, first_equal, repr, equal, is_hashable } => Self::Foreign(
                Foreign { id, first_equal, repr, equal: equal.map(|equal| (*equal).into()), is_hashable }.into(),
            ),
        }
    }
}

impl From<&Value> for Wire {
    fn from(value: &Value) -> Self {
        let all = |items: &Arc<[Value]>| items.iter().map(Self::from).collect();
        match value {
            Value::None => Self::None(()),
            Value::Dot => Self::Dot(()),
            Value::Bool(truth) => Self::Bool(*truth),
            Value::Int(number) => Self::Int(*number),
            Value::Str(text) => Self::Str(text.to_string()),
            Value::Symbol(name) => Self::Symbol(name.to_string()),
            Value::Tuple(items) => Self::Tuple(all(items)),
            Value::List(items) => Self::List(all(items)),
            Value::Set(items) => Self::Set(all(items)),
            Value::Multiset(items) => Self::Multiset(all(items)),
            Value::Dict(entries) => Self::Dict(entries.iter().map(|(key, value)| (key.into(), value.into())).collect()),
            Value::Class(class) => Self::Class(class.name().into()),
            // Python knows the rest.
            Value::Foreign(foreign) => {
                Self::Foreign { id: foreign.id, first_equal: 0, repr: String::new(), equal: None, is_hashable: true }
            }
        }
    }
}

/// Names with their values.
pub fn named(names: &[(Name, Value)]) -> Vec<(&str, Wire)> {
    names.iter().map(|(name, value)| (&**name, value.into())).collect()
}

/// An `Evaluator` of the package.
#[derive(Debug)]
pub struct Evaluator(pub Py<PyAny>);

impl Evaluator {
    fn ask<T: DeserializeOwned>(&self, method: &str, request: &str) -> Result<T, String> {
        let answer = Python::attach(|py| {
            self.0
                .call_method1(py, method, (request,))
                .and_then(|answer| answer.extract::<String>(py))
                .map_err(|error| error.to_string())
        });
        serde_json::from_str(&answer?).map_err(|error| format!("ValueError: {error}"))
    }
}

impl Interpreter for Evaluator {
    fn evaluate(&self, source: &str, names: &[(Name, Value)], division: Division) -> Result<Value, String> {
        let request = json!([source, named(names), division == Division::Floor]);
        self.ask::<Wire>("evaluate", &request.to_string()).map(Value::from)
    }

    fn import(&self, statement: &str) -> Result<Vec<(Name, Value)>, String> {
        let names: Vec<(String, Wire)> = self.ask("run_import", statement)?;
        Ok(names.into_iter().map(|(name, value)| (name.into(), value.into())).collect())
    }
}
