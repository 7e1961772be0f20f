//! One JSON object, with a line for each state.

use std::io::{self, Write};

use spelunk_explicit::Node;
use spelunk_ir::Model;

use super::Format;

const VERSION: u32 = 1;

pub const FORMAT: Format = Format { start, state, end: "\n]}\n", most: [u64::MAX; 2] };

fn start(_: &Model, first: &Node<'_>, out: &mut dyn Write) -> io::Result<()> {
    let (states, transitions) = (first.counts().states, first.counts().transitions);
    write!(out, r#"{{"format":"spelunk-graph","version":{VERSION},"#)?;
    write!(out, r#""states":{states},"transitions":{transitions},"initial":0,"nodes":["#)
}

fn state(_: &Model, node: &Node<'_>, out: &mut dyn Write) -> io::Result<()> {
    let comma = |is_first: bool| if is_first { "" } else { "," };
    write!(out, "{}\n{{\"id\":{},\"values\":", comma(node.number() == 0), node.number())?;
    serde_json::to_writer(&mut *out, &node.values())?;
    write!(out, r#","steps":["#)?;
    for (position, (label, target)) in node.steps().enumerate() {
        write!(out, r#"{}{{"label":"#, comma(position == 0))?;
        serde_json::to_writer(&mut *out, &label)?;
        write!(out, r#","to":{target}}}"#)?;
    }
    write!(out, "]}}")
}
