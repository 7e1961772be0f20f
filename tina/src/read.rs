//! The declarations. Each adds to the net, and a node exists from where it is first named.

use std::borrow::Cow;
use std::ops::Range;

use foldhash::HashMap;
use spelunk_ir::{Diagnostic, IdVec};
use spelunk_petri::{
    Arc, ArcKind, Flaw, MAX_PLACES, MAX_TRANSITIONS, Net, Place, PlaceId, Priority, Transition, TransitionId,
};

use crate::MAX_BYTES;
use crate::scanner::{Name, Parsed, Scanner};
use crate::slips::Slips;

/// A net, and what the reader has to say about its text.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Reading {
    /// The net.
    pub net: Net,
    /// The kinds of content that were skipped.
    pub ignored: Vec<String>,
    /// Names that are probably slips, although the format allows them.
    pub warnings: Vec<Diagnostic>,
}

/// Reads a net. Time intervals other than `[0,w[` and stopwatch arcs are refused.
pub fn read(text: &str) -> Result<Reading, Diagnostic> {
    if text.len() > MAX_BYTES {
        return Err(Diagnostic::error(0..0, format!("the file exceeds the limit of {MAX_BYTES} bytes")));
    }
    let (mut input, mut builder) = (Scanner::new(text), Builder::default());
    builder.declaration(&mut input)?;
    while !input.is_at_end() {
        builder.declaration(&mut input)?;
    }
    builder.finish()
}

#[derive(Default)]
struct Builder<'t> {
    net: Net,
    places: HashMap<Cow<'t, str>, PlaceId>,
    transitions: HashMap<Cow<'t, str>, TransitionId>,
    /// Where each transition is first named.
    spans: IdVec<TransitionId, Range<usize>>,
    /// These may name nodes that come later. A misspelt name must not become a transition that is always enabled.
    priorities: Vec<[Vec<Name<'t>>; 2]>,
    labels: Vec<[Name<'t>; 2]>,
    has_notes: bool,
    slips: Slips<'t>,
}

impl<'t> Builder<'t> {
    fn declaration(&mut self, input: &mut Scanner<'t>) -> Parsed<()> {
        match input.keyword() {
            Some("net") => self.net.name = name(input, "the name of the net")?.text.into_owned(),
            Some("pl") => self.declare_place(input)?,
            Some("tr") => self.declare_transition(input)?,
            Some("pr") => self.priorities.push(priority(input)?),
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
        let place = &mut self.net.places[id];
        if input.eat(":") {
            place.name = label(&name(input, "a label")?, &place.id);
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
            self.net.transitions[transition].add(kind, Arc { place: id, weight });
        }
        Ok(())
    }

    fn declare_transition(&mut self, input: &mut Scanner<'t>) -> Parsed<()> {
        let id = self.transition(name(input, "the name of a transition")?)?;
        let transition = &mut self.net.transitions[id];
        if input.eat(":") {
            let text = name(input, "a label")?;
            transition.name = label(&text, &transition.id);
            self.slips.label(id, text);
        }
        let start = input.position();
        if input.is_at(&['[', ']']) && !["[", "0", ",", "w", "["].iter().all(|sign| input.eat(sign)) {
            let error = Diagnostic::error(start..start + 1, "a time interval is not supported: nets have no time here");
            return Err(error.with_help("only the interval [0,w[ restricts nothing"));
        }
        for (place, kind, weight) in arcs(input, [ArcKind::Input, ArcKind::Output])? {
            let place = self.place_on_arc(place)?;
            self.net.transitions[id].add(kind, Arc { place, weight });
        }
        Ok(())
    }

    fn place_on_arc(&mut self, name: Name<'t>) -> Parsed<PlaceId> {
        let is_new = !self.places.contains_key(&name.text);
        let place = self.place(name.clone())?;
        if is_new {
            self.slips.introduce(place, &name);
        }
        Ok(place)
    }

    fn place(&mut self, name: Name<'t>) -> Parsed<PlaceId> {
        if let Some(&known) = self.places.get(&name.text) {
            self.slips.confirm(known);
            return Ok(known);
        }
        let place = Place { id: new_id(&name, self.places.len(), MAX_PLACES)?, line: name.line, ..Place::default() };
        Ok(*self.places.entry(name.text).or_insert(self.net.places.push(place)))
    }

    fn transition(&mut self, name: Name<'t>) -> Parsed<TransitionId> {
        if let Some(&known) = self.transitions.get(&name.text) {
            return Ok(known);
        }
        let id = new_id(&name, self.transitions.len(), MAX_TRANSITIONS)?;
        self.net.transitions.push(Transition { id, line: name.line, ..Transition::default() });
        Ok(*self.transitions.entry(name.text).or_insert(self.spans.push(name.span)))
    }

    fn finish(self) -> Parsed<Reading> {
        let Self { mut net, places, transitions, spans, priorities, labels, has_notes, slips } = self;
        let unknown = |name: &Name, kind| Diagnostic::error(name.span.clone(), format!("no {kind} has this name"));
        for [node, text] in &labels {
            match (transitions.get(&node.text), places.get(&node.text)) {
                (Some(&transition), _) => net.transitions[transition].name = label(text, &node.text),
                (None, Some(&place)) => net.places[place].name = label(text, &node.text),
                (None, None) => return Err(unknown(node, "place or transition")),
            }
        }
        let find = |name: &Name| transitions.get(&*name.text).copied().ok_or_else(|| unknown(name, "transition"));
        for sides in &priorities {
            let [higher, lower] = sides.each_ref().map(|side| side.iter().map(find).collect::<Parsed<_>>());
            net.priorities.push(Priority { higher: higher?, lower: lower? });
        }
        let mut ranked = priorities.iter().flatten().flatten();
        net.normalise().map_err(|flaw| {
            let span = match flaw {
                Flaw::TooHeavy(transition, _) => Some(&spans[transition]),
                Flaw::PriorityCycle(transition) => ranked.find(|it| find(it) == Ok(transition)).map(|it| &it.span),
                _ => ranked.next().map(|name| &name.span),
            };
            Diagnostic::error(span.cloned().unwrap_or_default(), flaw.to_string())
        })?;
        let warnings = slips.warnings(&net, |name| places.contains_key(name));
        Ok(Reading { net, ignored: has_notes.then(|| "notes".into()).into_iter().collect(), warnings })
    }
}

fn name<'t>(input: &mut Scanner<'t>, what: &str) -> Parsed<Name<'t>> {
    input.name()?.ok_or_else(|| input.expected(what))
}

fn label(label: &Name, id: &str) -> Option<String> {
    (!label.text.is_empty() && label.text != id).then(|| label.text.to_string())
}

/// The id of a node that comes after `count` others of its kind.
fn new_id(name: &Name, count: usize, most: usize) -> Parsed<String> {
    let refuse = |message: String| Err(Diagnostic::error(name.span.clone(), message));
    match &*name.text {
        "" => refuse("a name cannot be empty".into()),
        _ if count == most => refuse(format!("the net exceeds the limit of {most} nodes of this kind")),
        id => Ok(id.to_owned()),
    }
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
        Some((_, kind)) => Ok((node, kind, input.count(1)?)),
        None => Ok((node, side, 1)),
    }
}
