//! Writes a net as text.

use std::fmt::{Display, Write as _, from_fn};
use std::io::{self, Write};

use spelunk_petri::{ArcKind, Net, Transition, TransitionId};

use super::scanner::{KEYWORDS, is_word};

/// Writes `net`, without its final markings and units, for which the format has no words and which change no behaviour.
///
/// A reset arc, a capacity or a name that would not be read back is an error of the kind
/// [`io::ErrorKind::InvalidData`], and then nothing is written.
pub fn write(net: &Net, out: &mut dyn Write) -> io::Result<()> {
    if let Some(obstacle) = obstacle(net) {
        return Err(io::Error::new(io::ErrorKind::InvalidData, format!("the .net format cannot express {obstacle}")));
    }
    writeln!(out, "net {}\n", name(&net.name))?;
    for place in net.places.iter() {
        write!(out, "pl {}", node(&place.id, place.name.as_deref()))?;
        if place.initial > 0 { writeln!(out, " ({})", place.initial) } else { writeln!(out) }?;
    }
    writeln!(out)?;
    for it in net.transitions.iter() {
        writeln!(out, "tr {}{} ->{}", node(&it.id, it.name.as_deref()), arcs(net, it, false), arcs(net, it, true))?;
    }
    let list = |side: &[TransitionId]| side.iter().map(|&it| format!(" {}", name(&net.transitions[it].id))).collect();
    for priority in net.priorities.iter().filter(|it| !it.higher.is_empty() && !it.lower.is_empty()) {
        let [higher, lower]: [String; 2] = [list(&priority.higher), list(&priority.lower)];
        writeln!(out, "pr{higher} >{lower}")?;
    }
    Ok(())
}

fn obstacle(net: &Net) -> Option<String> {
    let capacity = net.places.iter().find(|place| place.capacity.is_some());
    let reset = net.transitions.iter().find(|transition| !transition.resets.is_empty());
    let name = net.texts().find(|text| text.contains(['\r', char::REPLACEMENT_CHARACTER]));
    (capacity.map(|place| format!("the capacity of the place {:?}", place.id)))
        .or(reset.map(|transition| format!("the reset arc of the transition {:?}", transition.id)))
        .or(name.map(|name| format!("the name {name:?}")))
}

fn arcs(net: &Net, transition: &Transition, outputs: bool) -> impl Display {
    from_fn(move |f| {
        transition.arcs().filter(|(kind, _)| (*kind == ArcKind::Output) == outputs).try_for_each(|(kind, arc)| {
            write!(f, " {}", name(&net.places[arc.place].id))?;
            match (kind, arc.weight) {
                (ArcKind::Read, weight) => write!(f, "?{weight}"),
                (ArcKind::Inhibitor, weight) => write!(f, "?-{weight}"),
                (_, 1) => Ok(()),
                (_, weight) => write!(f, "*{weight}"),
            }
        })
    })
}

fn node(id: &str, label: Option<&str>) -> impl Display {
    from_fn(move |f| {
        name(id).fmt(f)?;
        label.iter().try_for_each(|label| write!(f, " : {}", name(label)))
    })
}

/// Tina itself takes only ASCII outside braces.
fn name(text: &str) -> impl Display {
    from_fn(move |f| {
        if !text.is_empty() && text.is_ascii() && text.chars().all(is_word) && !KEYWORDS.contains(&text) {
            return f.write_str(text);
        }
        f.write_char('{')?;
        for character in text.chars() {
            write!(f, "{}{character}", if matches!(character, '{' | '}' | '\\') { "\\" } else { "" })?;
        }
        f.write_char('}')
    })
}
