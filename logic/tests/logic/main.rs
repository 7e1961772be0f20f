//! The tests of `spelunk-logic`, through its public interface.

mod automata;
mod hoa;
mod judges;
mod manual;
mod names;
mod properties;
mod syntax;
mod verdicts;

use spelunk_ir::{Diagnostic, Model};
use spelunk_logic::{Buchi, Budget, ltl, parse_ltl};
use spelunk_petri::{Arc, Net, Place, PlaceId, Transition};

fn dve(text: &str) -> Model {
    let reading = spelunk_dve::read("test.dve", text, &Default::default());
    reading.model.unwrap_or_else(|| panic!("{:?}", reading.diagnostics))
}

/// A model with a name of every kind.
fn program() -> Model {
    dve("const int N = 3; const byte T[2] = {7, 8}; byte a = 1, b, c = 2, p0, i = 5, X = 4, A[3] = {4, 5, 6};
         process P { const byte K = 9; byte v = 6, G = 1, w[2] = {0, 3}; state idle, cs; init idle; trans idle -> cs {}; }
         process F { state on; init on; }
         system async;")
}

/// Places are `id=tokens` or `id/name=tokens`, and transitions `id:from>to` or `id/name:from>to`.
fn net(description: &str) -> Model {
    let named =
        |text: &str| text.split_once('/').map_or((text.into(), None), |(id, name)| (id.into(), Some(name.into())));
    let mut net = Net::default();
    for item in description.split(' ') {
        if let Some((place, tokens)) = item.split_once('=') {
            let (id, name) = named(place);
            net.places.push(Place { id, name, initial: tokens.parse().unwrap(), ..Place::default() });
        } else {
            let (transition, arcs) = item.split_once(':').unwrap();
            let ((id, name), (from, to)) = (named(transition), arcs.split_once('>').unwrap());
            let place = |id| PlaceId(net.places.iter().position(|place| place.id == id).unwrap() as u32);
            let [inputs, outputs] = [from, to].map(|id| vec![Arc { place: place(id), weight: 1 }]);
            net.transitions.push(Transition { id, name, inputs, outputs, ..Transition::default() });
        }
    }
    spelunk_petri::lower(&net)
}

fn translate(text: &str) -> Buchi {
    ltl::translate(&parse_ltl(text).unwrap().0, Budget::default()).unwrap()
}

/// The text that a diagnostic points at, its message and its help.
fn describe(text: &str, diagnostic: &Diagnostic) -> String {
    let help = diagnostic.help.as_ref().map_or(String::new(), |help| format!(" ({help})"));
    format!("{}: {}{help}", &text[diagnostic.span.clone()], diagnostic.message)
}
