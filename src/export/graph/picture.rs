//! A picture, in Graphviz's DOT: a box for each state, and an arrow for each step.

use std::io::{self, Write};

use spelunk_explicit::Node;
use spelunk_ir::Model;

use super::Format;
use crate::export::dot::quoted;

pub const FORMAT: Format = Format { start, state, end: "}\n", most: [10_000, 100_000] };

fn start(_: &Model, _: &Node<'_>, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "digraph states {{\n  node [shape=box];")
}

fn state(model: &Model, node: &Node<'_>, out: &mut dyn Write) -> io::Result<()> {
    let (number, is_net) = (node.number(), model.processes.is_empty());
    let shown = node.values().0.into_iter().filter(|(_, value)| !is_net || !value.is_blank());
    let lines = Vec::from_iter(shown.map(|(name, value)| format!("{name} = {value}")));
    let initial = if number == 0 { ", peripheries=2" } else { "" };
    let deadlock = if node.steps().next().is_none() { ", style=filled" } else { "" };
    writeln!(out, "  {number} [label={}{initial}{deadlock}];", quoted(&lines.join("\n")))?;
    node.steps().try_for_each(|(label, target)| writeln!(out, "  {number} -> {target} [label={}];", quoted(&label)))
}
