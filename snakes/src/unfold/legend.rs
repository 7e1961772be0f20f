//! What the colours and the steps of an unfolding are called. A name never changes, whatever is found later.

use foldhash::HashMap;

use super::modes::{Modes, NodeId};
use crate::python::lexer::is_word_part;
use crate::python::{Cell, Name, Value};

/// The values behind the names in formulas and traces.
#[derive(Debug, Default)]
pub struct Legend {
    names: HashMap<Cell, String>,
    /// By the names of the place and of the colour.
    colours: HashMap<(String, String), (Cell, Value)>,
    modes: HashMap<String, Mode>,
}

/// A transition with values for its variables, but for those of flushes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Mode {
    /// The name of the transition.
    pub transition: String,
    /// The variables and their values.
    pub binding: Vec<(Name, Value)>,
}

impl Legend {
    /// The token that `colour` stands for in `place`.
    pub fn token(&self, place: &str, colour: &str) -> Option<&Value> {
        self.colours.get(&(place.into(), colour.into())).map(|(_, value)| value)
    }

    /// The mode of the steps with this `label`.
    pub fn mode(&self, label: &str) -> Option<&Mode> {
        self.modes.get(label)
    }

    pub(super) fn cell(&self, place: &str, colour: &str) -> Option<Cell> {
        self.colours.get(&(place.into(), colour.into())).map(|&(cell, _)| cell)
    }

    pub(super) fn name(&mut self, cell: Cell, modes: &Modes) -> &str {
        let (place, value) = &modes.cells[cell];
        self.names.entry(cell).or_insert_with(|| {
            let numbered = (2..).map(|nth| format!("{value}#{nth}"));
            let mut keys = [brief(value), value.to_string()]
                .into_iter()
                .chain(numbered)
                .map(|name| (modes.net.places[*place].name.clone(), name));
            let key = keys.find(|key| !self.colours.contains_key(key)).expect("the numbers do not end");
            self.colours.insert(key.clone(), (cell, value.clone()));
            key.1
        })
    }

    pub(super) fn label(&mut self, leaf: NodeId, modes: &Modes) -> String {
        let (transition, binding) = (modes.transition(leaf).name.clone(), modes.nodes[leaf].variables.clone());
        let values = Vec::from_iter(binding.iter().map(|(name, value)| format!("{name}={value}"))).join(", ");
        let mut label = if values.is_empty() { transition.clone() } else { format!("{transition}({values})") };
        let mode = Mode { transition, binding };
        while *self.modes.entry(label.clone()).or_insert_with(|| mode.clone()) != mode {
            label.push('\'');
        }
        label
    }
}

/// As the colours of other nets are written: a word has no quotes, and a tuple only commas.
fn brief(value: &Value) -> String {
    let is_word = |text: &str| {
        let is_taken = matches!(text, "True" | "False" | "None" | "dot");
        text.starts_with(|first: char| !first.is_numeric()) && text.chars().all(is_word_part) && !is_taken
    };
    let part = |item: &Value| {
        if matches!(item, Value::Tuple(parts) if parts.len() > 1) { format!("({})", brief(item)) } else { brief(item) }
    };
    match value {
        Value::Str(text) if is_word(text) => text.to_string(),
        Value::Tuple(items) if items.len() > 1 => Vec::from_iter(items.iter().map(part)).join(","),
        _ => value.to_string(),
    }
}
