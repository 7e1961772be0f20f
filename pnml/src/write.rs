//! Writes a net as PNML.

use std::borrow::Cow;
use std::collections::HashSet;
use std::fmt::{self, Display, Write as _};
use std::io::{self, Write};

use spelunk_ir::IdVec;
use spelunk_petri::{Net, PlaceId, TransitionId};

use crate::error::excerpt;

/// Writes `net` as standard PNML in UTF-8.
///
/// An id that XML does not allow is replaced, and kept as the node's name. A name that XML cannot hold at all is an
/// error of the kind [`io::ErrorKind::InvalidData`], and then nothing is written.
pub fn write(net: &Net, out: &mut dyn Write) -> io::Result<()> {
    let places = net.places.iter().flat_map(|place| place.name.iter().chain([&place.id]));
    let transitions = net.transitions.iter().flat_map(|transition| transition.name.iter().chain([&transition.id]));
    if let Some(text) = places.chain(transitions).chain([&net.name]).find(|text| !text.chars().all(is_xml)) {
        let cause = format!("XML cannot hold the control character in {:?}", excerpt(text));
        return Err(io::Error::new(io::ErrorKind::InvalidData, cause));
    }
    Writer { net, ids: Ids::new(net), arcs: 0, out }.document()
}

struct Writer<'a> {
    net: &'a Net,
    ids: Ids<'a>,
    arcs: usize,
    out: &'a mut dyn Write,
}

impl Writer<'_> {
    fn document(mut self) -> io::Result<()> {
        let prefix = self.ids.prefix.clone();
        writeln!(self.out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
        writeln!(self.out, r#"<pnml xmlns="http://www.pnml.org/version-2009/grammar/pnml">"#)?;
        writeln!(self.out, r#"  <net id="{prefix}net" type="http://www.pnml.org/version-2009/grammar/ptnet">"#)?;
        writeln!(self.out, "    {}", Label("name", Escaped(&self.net.name)))?;
        writeln!(self.out, r#"    <page id="{prefix}page">"#)?;
        self.net.places.ids().try_for_each(|place| self.place(place))?;
        self.net.transitions.ids().try_for_each(|transition| self.transition(transition))?;
        self.net.transitions.ids().try_for_each(|transition| self.arcs(transition))?;
        writeln!(self.out, "    </page>\n  </net>\n</pnml>")
    }

    fn place(&mut self, id: PlaceId) -> io::Result<()> {
        let place = &self.net.places[id];
        write!(self.out, r#"      <place id="{}">"#, self.ids.places[id])?;
        write!(self.out, "{}", Label("name", Escaped(place.name.as_ref().unwrap_or(&place.id))))?;
        if place.initial > 0 {
            write!(self.out, "{}", Label("initialMarking", place.initial))?;
        }
        writeln!(self.out, "</place>")
    }

    fn transition(&mut self, id: TransitionId) -> io::Result<()> {
        let transition = &self.net.transitions[id];
        write!(self.out, r#"      <transition id="{}">"#, self.ids.transitions[id])?;
        write!(self.out, "{}", Label("name", Escaped(transition.name.as_ref().unwrap_or(&transition.id))))?;
        writeln!(self.out, "</transition>")
    }

    fn arcs(&mut self, id: TransitionId) -> io::Result<()> {
        let (transition, here) = (&self.net.transitions[id], &self.ids.transitions[id]);
        let inputs = transition.inputs.iter().map(|arc| (&self.ids.places[arc.place], here, arc.weight));
        let outputs = transition.outputs.iter().map(|arc| (here, &self.ids.places[arc.place], arc.weight));
        for (source, target, weight) in inputs.chain(outputs) {
            self.arcs += 1;
            write!(
                self.out,
                r#"      <arc id="{}a{}" source="{source}" target="{target}""#,
                self.ids.prefix, self.arcs
            )?;
            match weight {
                1 => writeln!(self.out, "/>")?,
                _ => writeln!(self.out, ">{}</arc>", Label("inscription", weight))?,
            }
        }
        Ok(())
    }
}

/// A distinct, valid XML id for each node: its own wherever that is one.
struct Ids<'n> {
    places: IdVec<PlaceId, Cow<'n, str>>,
    transitions: IdVec<TransitionId, Cow<'n, str>>,
    /// Starts every id that is made up, and none that is kept.
    prefix: String,
}

impl<'n> Ids<'n> {
    fn new(net: &'n Net) -> Self {
        let own = net.places.iter().map(|place| &place.id).chain(net.transitions.iter().map(|it| &it.id));
        let numbers: HashSet<&str> = own.filter_map(|id| Some(id.strip_prefix('_')?.split_once('_')?.0)).collect();
        let free = (0..=numbers.len()).find(|number| !numbers.contains(&*number.to_string()));
        let prefix = format!("_{}_", free.expect("there are more candidates than numbers"));
        let mut taken = HashSet::new();
        let mut choose = |id: &'n str, kind: char, number: u32| match is_plain_id(id) && taken.insert(id) {
            true => Cow::Borrowed(id),
            false => Cow::Owned(format!("{prefix}{kind}{number}")),
        };
        let places = net.places.entries().map(|(number, place)| choose(&place.id, 'p', number.0)).collect();
        let transitions = net.transitions.entries().map(|(number, it)| choose(&it.id, 't', number.0)).collect();
        Self { places, transitions, prefix }
    }
}

/// The editions of XML differ on letters beyond ASCII, so those do not count.
fn is_plain_id(id: &str) -> bool {
    id.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte))
}

fn is_xml(character: char) -> bool {
    matches!(character, '\t' | '\n' | '\r' | ' '..='\u{fffd}' | '\u{10000}'..)
}

/// An element with a `<text>`.
struct Label<T>(&'static str, T);

impl<T: Display> Display for Label<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "<{0}><text>{1}</text></{0}>", self.0, self.1)
    }
}

/// Text that stays as it is in an element or an attribute. Parsers would normalise bare tabs and line ends.
struct Escaped<'t>(&'t str);

impl Display for Escaped<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        quick_xml::escape::escape(self.0).chars().try_for_each(|character| match character {
            '\t' | '\n' | '\r' => write!(f, "&#{};", u32::from(character)),
            _ => f.write_char(character),
        })
    }
}
