//! A complete prefix of a net's unfolding, for Graphviz.

use std::io::{self, Write};

use spelunk_base::Meter;
use spelunk_ir::Model;
use spelunk_provers::prefix::{Prefix, Unfolder};

use super::dot::quoted;
use crate::{Diagnostic, Error, Run};

const POLL: u64 = 1 << 16;

pub fn build(model: &Model, run: &Run) -> Result<Prefix, Error> {
    let meter = Meter::polling(u64::MAX, POLL, || run.control.check().is_ok());
    let prefix = Unfolder::new(model, &meter).map(|mut unfolder| unfolder.complete());
    run.control.check()?;
    prefix.and_then(|prefix| prefix.expect("only a limit of the run stops it")).map_err(Error::unsupported)
}

/// Cut-offs are dashed, and the complement of a place has `not` before its name.
pub fn picture(prefix: &Prefix, model: &Model, run: &Run, out: &mut dyn Write) -> io::Result<()> {
    let cutoffs = prefix.events.iter().filter(|event| event.is_cutoff).count();
    let sizes = format!(
        "conditions: {}, events: {}, cut-offs among them: {cutoffs}",
        prefix.conditions.len(),
        prefix.events.len()
    );
    run.say(Diagnostic::note(&sizes));
    writeln!(out, "digraph prefix {{\n  label={};", quoted(&sizes))?;
    for (id, condition) in prefix.conditions.entries() {
        let name = format!(
            "{}{}",
            if condition.side.is_complement { "not " } else { "" },
            model.variables[condition.side.place].name
        );
        writeln!(out, "  c{} [label={}];", id.0, quoted(&name))?;
    }
    for (id, event) in prefix.events.entries() {
        let style = if event.is_cutoff { ", style=dashed" } else { "" };
        writeln!(out, "  e{} [shape=box, label={}{style}];", id.0, quoted(&model.commands[event.command].label))?;
        event.inputs.iter().try_for_each(|input| writeln!(out, "  c{} -> e{};", input.0, id.0))?;
    }
    for (id, condition) in prefix.conditions.entries() {
        condition.producer.iter().try_for_each(|producer| writeln!(out, "  e{} -> c{};", producer.0, id.0))?;
    }
    writeln!(out, "}}")
}
