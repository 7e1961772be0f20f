//! Writes a net as PNML.

use std::borrow::Cow;
use std::collections::HashSet;
use std::fmt::{self, Display, Write as _};
use std::io::{self, Write};

use spelunk_ir::IdVec;
use spelunk_petri::{ArcKind, Net, PlaceId, Priority, TransitionId, UnitId};

use crate::error::excerpt;
use crate::tool_specific::OWN_VERSION;

/// Writes `net` as PNML in UTF-8, from which [`read`](crate::read) gets the same net.
///
/// What the standard cannot say is written as elements beyond it, so that a strict reader refuses the file rather than
/// misread it. An id that XML does not allow is replaced, and kept as the node's name. A name that XML cannot hold at all
/// is an error of the kind [`io::ErrorKind::InvalidData`], and then nothing is written.
pub fn write(net: &Net, out: &mut dyn Write) -> io::Result<()> {
    if let Some(text) = net.texts().find(|text| !text.chars().all(is_xml)) {
        let cause = format!("XML cannot hold the control character in {:?}", excerpt(text));
        return Err(io::Error::new(io::ErrorKind::InvalidData, cause));
    }
    Writer { net, ids: &Ids::new(net), arcs: 0, out }.document()
}

struct Writer<'a> {
    net: &'a Net,
    ids: &'a Ids<'a>,
    arcs: usize,
    out: &'a mut dyn Write,
}

impl Writer<'_> {
    fn document(mut self) -> io::Result<()> {
        let (net, prefix) = (self.net, &self.ids.prefix);
        writeln!(self.out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
        writeln!(self.out, r#"<pnml xmlns="http://www.pnml.org/version-2009/grammar/pnml">"#)?;
        writeln!(self.out, r#"  <net id="{prefix}net" type="http://www.pnml.org/version-2009/grammar/ptnet">"#)?;
        writeln!(self.out, "    {}", Label("name", Escaped(&net.name)))?;
        writeln!(self.out, r#"    <page id="{prefix}page">"#)?;
        net.places.ids().try_for_each(|place| self.place(place))?;
        net.transitions.ids().try_for_each(|transition| self.transition(transition))?;
        net.transitions.ids().try_for_each(|transition| self.arcs(transition))?;
        self.units()?;
        writeln!(self.out, "    </page>")?;
        self.section("priorities", "rule", &net.priorities, Self::rule)?;
        self.section("finalmarkings", "marking", &net.finals, |it, marking| it.marking(marking))?;
        writeln!(self.out, "  </net>\n</pnml>")
    }

    fn open_node(&mut self, tag: &str, written_id: &str, id: &str, name: Option<&str>) -> io::Result<()> {
        write!(self.out, r#"      <{tag} id="{written_id}">{}"#, Label("name", Escaped(name.unwrap_or(id))))?;
        if written_id != id {
            let section = format_args!(r#"<toolspecific tool="spelunk" version="{OWN_VERSION}">"#);
            write!(self.out, r#"{section}<original id="{}"/></toolspecific>"#, Escaped(id))?;
        }
        Ok(())
    }

    fn place(&mut self, id: PlaceId) -> io::Result<()> {
        let place = &self.net.places[id];
        self.open_node("place", &self.ids.places[id], &place.id, place.name.as_deref())?;
        let marking = (place.initial > 0).then_some(Label("initialMarking", place.initial));
        let capacity = place.capacity.map(|capacity| Label("capacity", capacity));
        marking.into_iter().chain(capacity).try_for_each(|label| write!(self.out, "{label}"))?;
        writeln!(self.out, "</place>")
    }

    fn transition(&mut self, id: TransitionId) -> io::Result<()> {
        let transition = &self.net.transitions[id];
        self.open_node("transition", &self.ids.transitions[id], &transition.id, transition.name.as_deref())?;
        writeln!(self.out, "</transition>")
    }

    fn arcs(&mut self, id: TransitionId) -> io::Result<()> {
        for (kind, arc) in self.net.transitions[id].arcs() {
            let (place, transition) = (&self.ids.places[arc.place], &self.ids.transitions[id]);
            let (source, target) = if kind == ArcKind::Output { (transition, place) } else { (place, transition) };
            self.arcs += 1;
            write!(
                self.out,
                r#"      <arc id="{}a{}" source="{source}" target="{target}">"#,
                self.ids.prefix, self.arcs
            )?;
            if arc.weight > 1 {
                write!(self.out, "{}", Label("inscription", arc.weight))?;
            }
            // Each in the spelling that most other tools know.
            let mark = match kind {
                ArcKind::Input | ArcKind::Output => "",
                ArcKind::Read => r#"<type value="test"/>"#,
                ArcKind::Inhibitor => r#"<type value="inhibitor"/>"#,
                ArcKind::Reset => "<arctype><text>reset</text></arctype>",
            };
            writeln!(self.out, "{mark}</arc>")?;
        }
        Ok(())
    }

    fn units(&mut self) -> io::Result<()> {
        let Self { net, ids, .. } = *self;
        let inner: HashSet<UnitId> = net.units.iter().flat_map(|unit| &unit.subunits).copied().collect();
        let Some(root) = net.units.ids().find(|unit| !inner.contains(unit)) else { return Ok(()) };
        let (places, transitions, prefix) = (net.places.len(), net.transitions.len(), &ids.prefix);
        let name = |unit: &UnitId| format!("{prefix}u{}", unit.0);
        writeln!(self.out, r#"      <toolspecific tool="nupn" version="1.1">"#)?;
        writeln!(self.out, r#"        <size places="{places}" transitions="{transitions}" arcs="{}"/>"#, self.arcs)?;
        writeln!(self.out, r#"        <structure units="{}" root="{}" safe="true">"#, net.units.len(), name(&root))?;
        for (id, unit) in net.units.entries() {
            let places = Vec::from_iter(unit.places.iter().map(|&place| &*ids.places[place])).join(" ");
            let subunits = Vec::from_iter(unit.subunits.iter().map(name)).join(" ");
            let members = format_args!("<places>{places}</places><subunits>{subunits}</subunits>");
            writeln!(self.out, r#"          <unit id="{}">{members}</unit>"#, name(&id))?;
        }
        writeln!(self.out, "        </structure>\n      </toolspecific>")
    }

    /// An element `outer` with an element `inner` for each of `items`, if there are any.
    fn section<T>(
        &mut self,
        outer: &str,
        inner: &str,
        items: &[T],
        content: impl Fn(&mut Self, &T) -> io::Result<()>,
    ) -> io::Result<()> {
        if items.is_empty() {
            return Ok(());
        }
        writeln!(self.out, "    <{outer}>")?;
        for item in items {
            write!(self.out, "      <{inner}>")?;
            content(self, item)?;
            writeln!(self.out, "</{inner}>")?;
        }
        writeln!(self.out, "    </{outer}>")
    }

    fn rule(&mut self, Priority { higher, lower }: &Priority) -> io::Result<()> {
        let mut members = higher.iter().map(|it| ("higher", it)).chain(lower.iter().map(|it| ("lower", it)));
        members
            .try_for_each(|(side, &member)| write!(self.out, r#"<{side} idref="{}"/>"#, self.ids.transitions[member]))
    }

    fn marking(&mut self, marking: &[(PlaceId, i64)]) -> io::Result<()> {
        marking.iter().try_for_each(|&(place, tokens)| {
            write!(self.out, r#"<place idref="{}"><text>{tokens}</text></place>"#, self.ids.places[place])
        })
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
