//! Slips that the format turns into another net, since any word on an arc is a place and line ends mean nothing.

use std::collections::BTreeMap;

use spelunk_ir::Diagnostic;
use spelunk_petri::{Net, PlaceId, TransitionId};

use crate::text::Name;

/// A generated file with one habit need not fill the screen.
const MOST_WARNINGS: usize = 10;

#[derive(Default)]
pub(crate) struct Slips<'t> {
    /// Places with an odd name that have been named only once so far.
    strays: BTreeMap<PlaceId, Name<'t>>,
    labels: Vec<(TransitionId, Name<'t>)>,
}

impl<'t> Slips<'t> {
    /// Notes that an arc is the first to name `place`.
    pub fn introduce(&mut self, place: PlaceId, name: &Name<'t>) {
        if name.is_number() || name.starts_line {
            self.strays.insert(place, name.clone());
        }
    }

    /// Notes that `place` is named again.
    pub fn confirm(&mut self, place: PlaceId) {
        self.strays.remove(&place);
    }

    pub fn label(&mut self, transition: TransitionId, label: Name<'t>) {
        self.labels.push((transition, label));
    }

    pub fn warnings(&self, net: &Net, is_place: impl Fn(&str) -> bool) -> Vec<Diagnostic> {
        let strays = self.strays.values().map(|name| {
            let help =
                if name.is_number() { "a weight is written `p*2`" } else { "a declaration starts with `pl` or `tr`" };
            Diagnostic::warning(name.span.clone(), "this is read as a place, which nothing else names").with_help(help)
        });
        let lost =
            self.labels.iter().filter(|(id, label)| net.transitions[*id].inputs.is_empty() && is_place(&label.text));
        let lost = lost.map(|(_, label)| {
            Diagnostic::warning(label.span.clone(), "this is read as a label, and the transition has no input")
                .with_help("leave out the `:` to take from the place")
        });
        strays.chain(lost).take(MOST_WARNINGS).collect()
    }
}
