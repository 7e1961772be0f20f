//! Nodes of a net in sentences.

use std::fmt::Display;

use spelunk_ir::{CommandId, Model, VarId};

/// Of a longer list, only so many names are given.
const MOST_NAMES: usize = 20;

/// Such as "transitions `a`, `b` and `c`".
pub fn transitions(model: &Model, ids: &[CommandId]) -> String {
    group("transition", ids.iter().map(|&id| &model.commands[id].label))
}

/// The same for the [transitions](Model::transitions) that are not `wanted`, if there are any.
pub fn transitions_without(model: &Model, wanted: &[bool]) -> Option<String> {
    let names = Vec::from_iter(
        model.transitions().iter().zip(wanted).filter(|(_, is)| !**is).map(|(transition, _)| transition.name),
    );
    (!names.is_empty()).then(|| group("transition", names.into_iter()))
}

/// Such as "place `p`".
pub fn places(model: &Model, ids: &[VarId]) -> String {
    group("place", ids.iter().map(|&id| &model.variables[id].name))
}

/// Such as "`a`, `b`, `a`".
pub fn sequence(model: &Model, ids: &[CommandId]) -> String {
    quoted(ids.iter().map(|&id| &model.commands[id].label)).join(", ")
}

/// Such as "places `p` and `q`".
pub fn group(noun: &str, names: impl ExactSizeIterator<Item: Display>) -> String {
    match &quoted(names)[..] {
        [] => format!("no {noun}"),
        [only] => format!("{noun} {only}"),
        [rest @ .., last] => format!("{noun}s {} and {last}", rest.join(", ")),
    }
}

fn quoted(names: impl ExactSizeIterator<Item: Display>) -> Vec<String> {
    let rest = (names.len() > MOST_NAMES).then(|| format!("{} more", names.len() - MOST_NAMES));
    names.take(MOST_NAMES).map(|name| format!("`{name}`")).chain(rest).collect()
}
