//! Each process as an automaton with labels, ready to be drawn.

use std::collections::{HashMap, HashSet};

use crate::Instance;
use crate::report::Report;
use crate::syntax::ast::{File, Name, Process, Transition};
use crate::syntax::lexer::Lexer;
use crate::syntax::token::Kind;

/// A label's line is broken at the first blank after this many characters.
const WIDTH: usize = 48;
/// A longer label is cut off: nobody would read it, and Graphviz has a limit.
const LABEL_BYTES: usize = 2000;

/// A process as it was written. Locations are referred to by their position.
#[derive(Debug)]
#[non_exhaustive]
pub struct Diagram {
    /// `process` or `property`, and the name.
    pub title: String,
    /// In the order of their declaration.
    pub locations: Vec<Location>,
    /// Where it starts.
    pub initial: usize,
    /// The source, the target and the clauses of each transition.
    pub edges: Vec<(usize, usize, String)>,
}

/// A location with its marks.
#[derive(Debug)]
#[non_exhaustive]
pub struct Location {
    /// Its name.
    pub name: String,
    /// Whether `accept` lists it.
    pub is_accepting: bool,
    /// Whether `commit` lists it.
    pub is_committed: bool,
}

/// The processes of `instance`, which has been read without errors.
pub fn diagrams(instance: &Instance) -> Vec<Diagram> {
    let file = crate::syntax::parse(instance.text(), &mut Report::default());
    file.processes().map(|process| diagram(process, &file)).collect()
}

fn diagram(process: &Process, file: &File) -> Diagram {
    let is_property = file.system.property.as_ref().is_some_and(|name| name.text == process.name.text);
    let positions: HashMap<_, _> = process.locations.iter().map(|name| name.text).zip(0..).collect();
    let position = |name: &Name| positions.get(name.text).copied().unwrap_or(0);
    let [accepting, committed] =
        [&process.accepting, &process.committed].map(|names| HashSet::<_>::from_iter(names.iter().map(|it| it.text)));
    let location = |&Name { text, .. }| Location {
        name: text.into(),
        is_accepting: accepting.contains(text),
        is_committed: committed.contains(text),
    };
    let edges = process.transitions.iter().scan(0, |from, transition| {
        *from = transition.from.as_ref().map_or(*from, position);
        Some((
            *from,
            position(&transition.to),
            heading(transition, file) + &clauses(&file.text[transition.span.clone()]),
        ))
    });
    Diagram {
        title: format!("{} {}", if is_property { "property" } else { "process" }, process.name.text),
        locations: process.locations.iter().map(location).collect(),
        initial: position(&process.initial),
        edges: edges.collect(),
    }
}

/// The name of a transition with its parameters, on a line of its own.
fn heading(transition: &Transition, file: &File) -> String {
    let Some(name) = &transition.name else { return String::new() };
    let end = transition.parameters.last().map_or(name.span.end, |last| last.ty.span.end);
    let words = Vec::from_iter(file.text[name.span.start..end].split_whitespace());
    format!("{}{}\n", words.join(" "), if transition.parameters.is_empty() { "" } else { ")" })
}

/// The clauses of a transition as they were written, each on a line and without comments.
fn clauses(transition: &str) -> String {
    let tokens = Lexer::new(transition).filter(|token| token.kind != Kind::Comment);
    let mut body: Vec<_> = tokens.skip_while(|token| !Kind::CLAUSES.contains(&token.kind)).collect();
    // The closing brace.
    body.pop();
    let (mut label, mut line_start, mut end) = (String::new(), 0, 0);
    for token in body.into_iter().filter(|token| &transition[token.span()] != ";") {
        if label.len() > LABEL_BYTES {
            return label + " ...";
        }
        let has_gap = token.start > std::mem::replace(&mut end, token.end);
        let breaks = Kind::CLAUSES.contains(&token.kind) || (has_gap && label.len() - line_start > WIDTH);
        if breaks && !label.is_empty() {
            label += "\n";
            line_start = label.len();
        } else if has_gap && !label.is_empty() {
            label += " ";
        }
        label += &transition[token.span()];
    }
    label
}
