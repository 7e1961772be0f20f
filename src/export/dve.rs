//! The notations for DVE models.

use std::io::{self, Write};

use spelunk_dve::Instance;
use spelunk_dve::export::{self, Diagram, Promela};
use spelunk_load::Loaded;

use super::dot::quoted;
use super::refusal;

pub fn dve(loaded: &Loaded, out: &mut dyn Write) -> io::Result<()> {
    export::dve(instance(loaded)?, &loaded.model, out)
}

/// Each process as an automaton, in a box of its own.
pub fn picture(loaded: &Loaded, out: &mut dyn Write) -> io::Result<()> {
    let diagrams = export::diagrams(instance(loaded)?);
    writeln!(out, "digraph processes {{\n  edge [fontsize=10];")?;
    diagrams.iter().enumerate().try_for_each(|(p, diagram)| cluster(p, diagram, out))?;
    writeln!(out, "}}")
}

/// Nodes are named by number, so that the model's own text only appears in labels.
fn cluster(p: usize, diagram: &Diagram, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "  subgraph cluster_{p} {{\n    label={};", quoted(&diagram.title))?;
    for (number, location) in diagram.locations.iter().enumerate() {
        let ring = if location.is_accepting { ", peripheries=2" } else { "" };
        let fill = if location.is_committed { ", style=filled" } else { "" };
        writeln!(out, "    p{p}_{number} [label={}{ring}{fill}];", quoted(&location.name))?;
    }
    writeln!(out, "    p{p} [shape=point];\n    p{p} -> p{p}_{};", diagram.initial)?;
    for (from, to, clauses) in &diagram.edges {
        writeln!(out, "    p{p}_{from} -> p{p}_{to} [label={}];", quoted(clauses))?;
    }
    writeln!(out, "  }}")
}

pub fn promela(loaded: &Loaded, out: &mut dyn Write) -> io::Result<()> {
    instance(loaded)?;
    Promela::new(&loaded.model).map_err(refusal)?.write(out)
}

fn instance(loaded: &Loaded) -> io::Result<&Instance> {
    let refuse = || refusal("this notation is for DVE models, and needs the model's own file");
    loaded.instance.as_deref().ok_or_else(refuse)
}
