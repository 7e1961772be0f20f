//! The reader, through its public interface.

mod coloured;
mod containers;
mod dialects;
mod examples;
mod reading;
mod refusals;
mod writing;

use spelunk_petri::coloured::{Limits, unfold};
use spelunk_petri::{AnyNet, Net};
use spelunk_pnml::{Reading, read};

/// A place with three tokens, and a transition that takes two. The arc is on line 4 of its document.
const SMALL: &str = r#"<place id="p"><initialMarking><text>3</text></initialMarking></place>
<transition id="t"/>
<arc id="a" source="p" target="t"><inscription><text>2</text></inscription></arc>"#;

/// A document in which `objects` start on line 2.
fn document(objects: &str) -> String {
    format!("<pnml><net id=\"n\"><page id=\"g\">\n{objects}\n</page></net></pnml>")
}

fn accepted(objects: &str) -> Reading {
    read(document(objects).as_bytes()).unwrap()
}

fn unfolded(net: AnyNet) -> Net {
    match net {
        AnyNet::Plain(net) => net,
        AnyNet::Coloured(net) => unfold(&net, &Limits::default()).unwrap().net,
    }
}

#[track_caller]
fn assert_refused(bytes: impl AsRef<[u8]>, start: &str) {
    let message = read(bytes.as_ref()).unwrap_err().to_string();
    assert!(message.starts_with(start), "expected: {start}\n   found: {message}");
}
