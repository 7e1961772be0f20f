//! Reads `.ndr`, the drawings of Tina's editor `nd`, after the manual page `ndr_format`.
//!
//! Each line is a letter and its fields. Names, numbers and comments are those of [`.net`](crate::tina).

use spelunk_ir::Diagnostic;
use spelunk_petri::{Arc, ArcKind};

use crate::nodes::Nodes;
use crate::text::{self, Name};
use crate::tina::scanner::Scanner;
use crate::{Parsed, Reading};

/// The sides of a node on which a text can be drawn.
const ANCHORS: [&str; 9] = ["n", "ne", "e", "se", "s", "sw", "w", "nw", "c"];
/// No line has more, so a longer one is refused before it is stored.
const MOST_FIELDS: usize = 12;

/// Whether a text that starts like this is a drawing: its first line puts a node or a note at some position.
pub fn recognises(start: &str) -> bool {
    match line(&mut Scanner::new(start)).as_deref() {
        Ok([letter, x, y, _, ..]) => matches!(&*letter.text, "p" | "t" | "n") && check_coordinates([x, y]).is_ok(),
        _ => false,
    }
}

/// Reads a drawing. Time intervals other than `0 w` and stopwatch arcs are refused.
pub fn read(text: &str) -> Result<Reading, Diagnostic> {
    text::check_size(text)?;
    let (mut input, mut drawing) = (Scanner::new(text), Drawing::default());
    while !input.is_at_end() {
        drawing.declaration(&line(&mut input)?)?;
    }
    if !drawing.is_named {
        let error = input.expected("the line `h NAME`");
        return Err(error.with_help("`nd` writes it last, so the file may have been cut short"));
    }
    let ignored = ["graphics"].into_iter().chain(drawing.has_notes.then_some("notes")).map(String::from).collect();
    Ok(Reading { net: drawing.nodes.finish()?, ignored, warnings: Vec::new() })
}

fn line<'t>(input: &mut Scanner<'t>) -> Parsed<Vec<Name<'t>>> {
    let mut fields = vec![input.field()?];
    while !input.is_at_end() && !input.starts_line() {
        let field = input.field()?;
        if fields.len() == MOST_FIELDS {
            return Err(field.error("expected the end of the line"));
        }
        fields.push(field);
    }
    Ok(fields)
}

#[derive(Default)]
struct Drawing<'t> {
    nodes: Nodes<'t>,
    is_named: bool,
    has_notes: bool,
}

impl<'t> Drawing<'t> {
    fn declaration(&mut self, line: &[Name<'t>]) -> Parsed<()> {
        match &*line[0].text {
            "p" => self.place(line)?,
            "t" => self.transition(line)?,
            "e" => self.edge(line)?,
            "n" => self.has_notes = true,
            "h" if self.is_named => return Err(line[0].error("the net already has a name")),
            "h" => {
                self.nodes.net.name = line.get(1).map(|name| name.text.to_string()).unwrap_or_default();
                self.is_named = true;
            }
            _ => return Err(line[0].error("expected a line that starts with `p`, `t`, `e`, `n` or `h`")),
        }
        Ok(())
    }

    fn place(&mut self, line: &[Name<'t>]) -> Parsed<()> {
        let malformed = || malformed(line, "p X Y NAME TOKENS ANCHOR");
        let [_, x, y, name, tokens, rest @ ..] = line else { return Err(malformed()) };
        check_coordinates([x, y])?;
        let label = match rest {
            [anchor] if is_anchor(anchor) => None,
            [anchor, label, _] if is_anchor(anchor) => label.as_label(&name.text),
            _ => return Err(malformed()),
        };
        if self.nodes.transition(&name.text).is_some() {
            return Err(name.error("a transition has this name, and edges could not tell the two apart"));
        }
        let id = self.nodes.add_place(name.clone())?;
        let place = &mut self.nodes.net.places[id];
        (place.name, place.initial) = (label, text::count(&tokens.text, tokens.span.clone(), 0)?);
        Ok(())
    }

    fn transition(&mut self, line: &[Name<'t>]) -> Parsed<()> {
        let malformed = || malformed(line, "t X Y NAME 0 w ANCHOR");
        let [_, x, y, name, rest @ ..] = line else { return Err(malformed()) };
        check_coordinates([x, y])?;
        // Where there is a label, the name has an anchor of its own.
        let (earliest, latest, label) = match &rest[usize::from(rest.first().is_some_and(is_anchor))..] {
            [earliest, latest, anchor] if is_anchor(anchor) => (earliest, latest, None),
            [earliest, latest, anchor, label, _] if is_anchor(anchor) => (earliest, latest, label.as_label(&name.text)),
            _ => return Err(malformed()),
        };
        if earliest.text != "0" || latest.text != "w" {
            let message = "a time interval is not supported: nets have no time here";
            let error = Diagnostic::error(earliest.span.start..latest.span.end, message);
            return Err(error.with_help("only the interval `0 w` restricts nothing"));
        }
        if self.nodes.place(&name.text).is_some() {
            return Err(name.error("a place has this name, and edges could not tell the two apart"));
        }
        let id = self.nodes.add_transition(name.clone())?;
        self.nodes.net.transitions[id].name = label;
        Ok(())
    }

    /// An edge between two transitions gives the first priority over the second.
    fn edge(&mut self, line: &[Name<'t>]) -> Parsed<()> {
        // A curved edge has an angle and a radius after each end.
        let ([_, from, to, inscription, _] | [_, from, _, _, to, _, _, inscription, _]) = line else {
            return Err(malformed(line, "e FROM TO WEIGHT ANCHOR"));
        };
        let node = |name: &Name| (self.nodes.place(&name.text), self.nodes.transition(&name.text));
        let (place, transition, direction) = match (node(from), node(to)) {
            ((None, None), _) => return Err(from.error("no place or transition has this name")),
            (_, (None, None)) => return Err(to.error("no place or transition has this name")),
            ((Some(place), _), (_, Some(transition))) => (place, transition, ArcKind::Input),
            ((_, Some(transition)), (Some(place), _)) => (place, transition, ArcKind::Output),
            ((Some(_), _), _) => return Err(to.error("an edge cannot join two places")),
            _ => {
                self.nodes.rank([vec![from.clone()], vec![to.clone()]]);
                return Ok(());
            }
        };
        let (kind, weight) = arc(inscription, direction)?;
        if weight > 0 {
            self.nodes.net.transitions[transition].add(kind, Arc { place, weight });
        }
        Ok(())
    }
}

/// The kind and the weight of an arc. One without a sign is an input or an output, by its `direction`.
fn arc(inscription: &Name, direction: ArcKind) -> Parsed<(ArcKind, i64)> {
    if inscription.text.starts_with('!') {
        return Err(inscription.error("a stopwatch arc is not supported: nets have no time here"));
    }
    if inscription.text.starts_with('?') && direction == ArcKind::Output {
        return Err(inscription.error("a read or inhibitor arc leads from a place to a transition"));
    }
    let signs = [("?-", ArcKind::Inhibitor), ("?", ArcKind::Read)];
    let signed = signs.into_iter().find_map(|(sign, kind)| Some((kind, inscription.text.strip_prefix(sign)?)));
    let (kind, digits) = signed.unwrap_or((direction, &inscription.text));
    let least = if kind == ArcKind::Inhibitor { 1 } else { 0 };
    Ok((kind, text::count(digits, inscription.span.clone(), least)?))
}

fn is_anchor(field: &Name) -> bool {
    ANCHORS.contains(&&*field.text)
}

fn check_coordinates(fields: [&Name; 2]) -> Parsed<()> {
    match fields.into_iter().find(|field| field.text.parse::<f64>().is_err()) {
        Some(field) => Err(field.error("expected a coordinate")),
        None => Ok(()),
    }
}

fn malformed(line: &[Name], form: &str) -> Diagnostic {
    let span = line[0].span.start..line[line.len() - 1].span.end;
    Diagnostic::error(span, format!("expected a line of the form `{form}`"))
}
