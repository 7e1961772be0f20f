//! The notations for nets.

use std::collections::HashSet;
use std::io::{self, Write};

use spelunk_load::Loaded;
use spelunk_petri::{ArcKind, Net};

use super::dot::quoted;
use super::refusal;
use crate::{Diagnostic, Run};

pub fn pnml(loaded: &Loaded, run: &Run, out: &mut dyn Write) -> io::Result<()> {
    let net = net(loaded)?;
    spelunk_pnml::write(net, out)?;
    let features = [
        ("special arcs", net.transitions.iter().any(|transition| transition.has_special_arcs())),
        ("capacities", net.places.iter().any(|place| place.capacity.is_some())),
        ("priorities", !net.priorities.is_empty()),
        ("final markings", !net.finals.is_empty()),
    ];
    let beyond =
        Vec::from_iter(features.into_iter().filter_map(|(name, is_used)| is_used.then_some(name))).join(" or ");
    if !beyond.is_empty() {
        run.say(Diagnostic::warning(format!(
            "standard PNML has no {beyond}; they are written, but other tools may pass over them"
        )));
    }
    Ok(())
}

pub fn tina(loaded: &Loaded, run: &Run, out: &mut dyn Write) -> io::Result<()> {
    let net = net(loaded)?;
    spelunk_notations::tina::write(net, out)?;
    if !net.finals.is_empty() {
        run.say(Diagnostic::warning(
            "the .net format has no final markings, so they are left out; `check --final` can name them",
        ));
    }
    Ok(())
}

/// Nodes are called by their numbers, so that a net's own text stands only in labels.
pub fn picture(loaded: &Loaded, out: &mut dyn Write) -> io::Result<()> {
    let net = net(loaded)?;
    writeln!(out, "digraph {} {{\n  rankdir=LR;\n  node [shape=circle];", quoted(&net.name))?;
    let finals: HashSet<_> = net.finals.iter().flatten().map(|&(place, _)| place).collect();
    for (id, place) in net.places.entries() {
        let capacity = place.capacity.map(|capacity| format!(" (at most {capacity})")).unwrap_or_default();
        let name = quoted(&format!("{}{capacity}", place.name.as_ref().unwrap_or(&place.id)));
        let tokens = if place.initial == 0 { String::new() } else { place.initial.to_string() };
        let ring = if finals.contains(&id) { ", peripheries=2" } else { "" };
        writeln!(out, r#"  p{} [xlabel={name}, label="{tokens}"{ring}];"#, id.0)?;
    }
    writeln!(out, "  node [shape=box];")?;
    for (id, transition) in net.transitions.entries() {
        writeln!(out, "  t{} [label={}];", id.0, quoted(transition.name.as_ref().unwrap_or(&transition.id)))?;
        for (kind, arc) in transition.arcs() {
            let (place, transition) = (format!("p{}", arc.place.0), format!("t{}", id.0));
            let (from, to) = if kind == ArcKind::Output { (transition, place) } else { (place, transition) };
            let weight = if arc.weight == 1 { String::new() } else { format!(", label={}", arc.weight) };
            writeln!(out, "  {from} -> {to} [arrowhead={}{weight}];", arrowhead(kind))?;
        }
    }
    writeln!(out, "  node [shape=point];\n  edge [style=dashed, constraint=false];")?;
    for (rule, priority) in net.priorities.iter().enumerate() {
        priority.higher.iter().try_for_each(|higher| writeln!(out, "  t{} -> r{rule} [arrowhead=none];", higher.0))?;
        priority.lower.iter().try_for_each(|lower| writeln!(out, "  r{rule} -> t{};", lower.0))?;
    }
    writeln!(out, "}}")
}

fn arrowhead(kind: ArcKind) -> &'static str {
    match kind {
        ArcKind::Input | ArcKind::Output => "normal",
        ArcKind::Read => "dot",
        ArcKind::Inhibitor => "odot",
        ArcKind::Reset => "normalnormal",
    }
}

/// The place/transition net that was read.
fn net(loaded: &Loaded) -> io::Result<&Net> {
    let refuse = || match &loaded.coloured {
        Some(_) => refusal("a coloured net is exported as its unfolding, and this one stays folded"),
        None if loaded.growing.is_some() => {
            refusal("a net of SNAKES is exported as its unfolding, and this one has no plain one")
        }
        None => refusal("this notation is for Petri nets, and needs the net's own file"),
    };
    loaded.net.as_deref().ok_or_else(refuse)
}
