//! The declarations. Each adds to the net, and a node exists from where it is first named.

use spelunk_ir::Diagnostic;
use spelunk_petri::{Arc, ArcKind, PlaceId, TransitionId};

use super::scanner::Scanner;
use super::slips::Slips;
use crate::nodes::Nodes;
use crate::text::{self, Name};
use crate::{Parsed, Reading};

/// Reads a net. Time intervals other than `[0,w[` and stopwatch arcs are refused.
pub fn read(text: &str) -> Result<Reading, Diagnostic> {
    text::check_size(text)?;
    let (mut input, mut builder) = (Scanner::new(text), Builder::default());
    builder.declaration(&mut input)?;
    while !input.is_at_end() {
        builder.declaration(&mut input)?;
    }
    builder.finish()
}

#[derive(Default)]
struct Builder<'t> {
    nodes: Nodes<'t>,
    /// These may name nodes that come later.
    labels: Vec<[Name<'t>; 2]>,
    has_notes: bool,
    slips: Slips<'t>,
}

impl<'t> Builder<'t> {
    fn declaration(&mut self, input: &mut Scanner<'t>) -> Parsed<()> {
        match input.keyword() {
            Some("net") => self.nodes.net.name = name(input, "the name of the net")?.text.into_owned(),
            Some("pl") => self.declare_place(input)?,
            Some("tr") => self.declare_transition(input)?,
            Some("pr") => self.nodes.rank(priority(input)?),
            Some("lb") => self.labels.push([name(input, "a place or a transition")?, name(input, "a label")?]),
            Some(_) => {
                name(input, "the name of the note")?;
                input.count(0)?;
                self.has_notes = name(input, "the text of the note").map(|_| true)?;
            }
            None => return Err(input.expected("a declaration: `pl`, `tr`, `pr`, `lb`, `nt` or `net`")),
        }
        Ok(())
    }

    fn declare_place(&mut self, input: &mut Scanner<'t>) -> Parsed<()> {
        let id = self.place(name(input, "the name of a place")?)?;
        let place = &mut self.nodes.net.places[id];
        if input.eat(":") {
            place.name = name(input, "a label")?.as_label(&place.id);
        }
        let start = input.position();
        if input.eat("(") {
            let tokens = input.count(0)?;
            input.expect(")")?;
            if std::mem::replace(&mut place.initial, tokens) != 0 {
                return Err(Diagnostic::error(input.since(start), "the place already has a marking"));
            }
        }
        for (transition, kind, weight) in arcs(input, [ArcKind::Output, ArcKind::Input])? {
            let transition = self.transition(transition)?;
            self.nodes.net.transitions[transition].add(kind, Arc { place: id, weight });
        }
        Ok(())
    }

    fn declare_transition(&mut self, input: &mut Scanner<'t>) -> Parsed<()> {
        let id = self.transition(name(input, "the name of a transition")?)?;
        let transition = &mut self.nodes.net.transitions[id];
        if input.eat(":") {
            let text = name(input, "a label")?;
            transition.name = text.as_label(&transition.id);
            self.slips.label(id, text);
        }
        let start = input.position();
        if input.is_at(&['[', ']']) && !["[", "0", ",", "w", "["].iter().all(|sign| input.eat(sign)) {
            let error = Diagnostic::error(start..start + 1, "a time interval is not supported: nets have no time here");
            return Err(error.with_help("only the interval [0,w[ restricts nothing"));
        }
        for (place, kind, weight) in arcs(input, [ArcKind::Input, ArcKind::Output])? {
            let place = self.place_on_arc(place)?;
            self.nodes.net.transitions[id].add(kind, Arc { place, weight });
        }
        Ok(())
    }

    fn place_on_arc(&mut self, name: Name<'t>) -> Parsed<PlaceId> {
        let is_new = self.nodes.place(&name.text).is_none();
        let place = self.place(name.clone())?;
        if is_new {
            self.slips.introduce(place, &name);
        }
        Ok(place)
    }

    fn place(&mut self, name: Name<'t>) -> Parsed<PlaceId> {
        let Some(known) = self.nodes.place(&name.text) else { return self.nodes.add_place(name) };
        self.slips.confirm(known);
        Ok(known)
    }

    fn transition(&mut self, name: Name<'t>) -> Parsed<TransitionId> {
        self.nodes.transition(&name.text).map_or_else(|| self.nodes.add_transition(name), Ok)
    }

    fn finish(self) -> Parsed<Reading> {
        let Self { mut nodes, labels, has_notes, slips } = self;
        for [node, label] in &labels {
            match (nodes.transition(&node.text), nodes.place(&node.text)) {
                (Some(transition), _) => nodes.net.transitions[transition].name = label.as_label(&node.text),
                (None, Some(place)) => nodes.net.places[place].name = label.as_label(&node.text),
                (None, None) => return Err(node.error("no place or transition has this name")),
            }
        }
        let net = nodes.finish()?;
        let warnings = slips.warnings(&net, |name| nodes.place(name).is_some());
        Ok(Reading { net, ignored: has_notes.then(|| "notes".into()).into_iter().collect(), warnings })
    }
}

fn name<'t>(input: &mut Scanner<'t>, what: &str) -> Parsed<Name<'t>> {
    input.name()?.ok_or_else(|| input.expected(what))
}

/// The higher transitions and the lower ones.
fn priority<'t>(input: &mut Scanner<'t>) -> Parsed<[Vec<Name<'t>>; 2]> {
    let side = |input: &mut Scanner<'t>| {
        let mut names = vec![name(input, "a transition")?];
        while let Some(name) = input.name()? {
            names.push(name);
        }
        Ok(names)
    };
    let left = side(input)?;
    if input.eat(">") {
        Ok([left, side(input)?])
    } else if input.eat("<") {
        Ok([side(input)?, left])
    } else {
        Err(input.expected("`>` or `<`"))
    }
}

/// `before -> after`, or nothing. An unmarked arc has the kind of its side.
fn arcs<'t>(input: &mut Scanner<'t>, [before, after]: [ArcKind; 2]) -> Parsed<Vec<(Name<'t>, ArcKind, i64)>> {
    let mut arcs = Vec::new();
    while let Some(node) = input.name()? {
        arcs.push(arc(input, node, before)?);
    }
    if arcs.is_empty() && !input.is_at(&['-']) {
        return Ok(arcs);
    }
    let advice = match arcs.last() {
        _ if input.is_at(&[',']) => Some("only blanks stand between names"),
        Some((name, ..)) if name.is_number() => Some("tokens are written `pl p (2)`, and weights `p*2`"),
        _ => None,
    };
    input.expect("->").map_err(|error| advice.into_iter().fold(error, Diagnostic::with_help))?;
    while let Some(node) = input.name()? {
        arcs.push(arc(input, node, after)?);
    }
    Ok(arcs)
}

fn arc<'t>(input: &mut Scanner<'t>, node: Name<'t>, side: ArcKind) -> Parsed<(Name<'t>, ArcKind, i64)> {
    let refuse = |at: usize, message| Err(Diagnostic::error(at..at + 1, message));
    if input.is_at(&['!']) {
        return refuse(input.position(), "a stopwatch arc is not supported: nets have no time here");
    }
    if input.is_at(&['?']) && side == ArcKind::Output {
        return refuse(input.position(), "a read or inhibitor arc leads from a place to a transition");
    }
    let signs = [("*", side), ("?-", ArcKind::Inhibitor), ("?", ArcKind::Read)];
    match signs.into_iter().find(|(sign, _)| input.eat(sign)) {
        Some((_, kind)) if crate::text::number(&node.text).is_some() => {
            let advised = |error: Diagnostic| error.with_help("a weight follows the name, as in `p*2`");
            Ok((node, kind, input.count(1).map_err(advised)?))
        }
        Some((_, kind)) => Ok((node, kind, input.count(1)?)),
        None => Ok((node, side, 1)),
    }
}
