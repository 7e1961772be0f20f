//! Whether a permutation of the places maps a net to itself.

use std::collections::HashMap;

use crate::{Clause, Firing, Id, Model, Threshold, VarId};

/// A net whose commands are all firings on single places.
pub(super) struct Net {
    /// What a place has in common with each that it can be mapped to: its tokens, the coloured place that it is of, and its limit.
    pub places: Vec<(i64, usize, i64)>,
    pub commands: Vec<Arcs>,
    /// For each command there is, the first that is equal and how many are.
    equals: HashMap<Arcs, (u32, u32)>,
    /// The commands that mention each place.
    pub neighbours: Vec<Vec<u32>>,
}

/// All that a command does, in an order that does not depend on how it was written.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Arcs {
    /// The coloured transition that it is of.
    pub kind: u32,
    /// Each place with what is needed and added there.
    pub changes: Vec<(VarId, i64, i64)>,
    pub resets: Vec<VarId>,
    pub clauses: Vec<Clause>,
}

impl Net {
    pub fn new(model: &Model) -> Option<Self> {
        let mut places = model
            .variables
            .iter()
            .map(|it| (!it.is_array).then(|| (it.initial[0], 0, it.range.max)))
            .collect::<Option<Vec<_>>>()?;
        for (kind, place) in model.colouring.iter().flat_map(|colouring| &colouring.places).enumerate() {
            place.parts.iter().for_each(|(_, part)| places[part.index()].1 = kind);
        }
        let kinds =
            model.transition_of_each_command().into_iter().map(|kind| if model.colouring.is_some() { kind } else { 0 });
        let arcs = |(command, kind): (&crate::Command, u32)| {
            let Firing { transfer, clauses, resets } = Firing::of(command).filter(|_| command.binders.is_empty())?;
            let changes = transfer.changes.iter().map(|change| (change.variable, change.needs, change.adds)).collect();
            Some(Arcs { kind, changes, resets, clauses }.under(|place| place))
        };
        let commands: Vec<Arcs> = model.commands.iter().zip(kinds).map(arcs).collect::<Option<_>>()?;
        let (mut equals, mut neighbours) = (HashMap::new(), vec![Vec::new(); places.len()]);
        for (number, arcs) in (0..).zip(&commands) {
            equals.entry(arcs.clone()).or_insert((number, 0)).1 += 1;
            arcs.places().for_each(|place| neighbours[place.index()].push(number));
        }
        Some(Self { places, commands, equals, neighbours })
    }

    /// Whether moving each place to its `image` keeps the initial marking, and the commands with all their arcs.
    pub fn is_kept_by(&self, image: &[u32]) -> bool {
        let mut moved = (0..image.len()).filter(|&place| image[place] as usize != place);
        let count = |arcs: &Arcs| self.equals.get(arcs).map(|&(_, count)| count);
        let has_image = |&command: &u32| {
            let arcs = &self.commands[command as usize];
            count(&arcs.under(|place| VarId(image[place.index()]))) == count(arcs)
        };
        moved.clone().all(|place| self.places[image[place] as usize] == self.places[place])
            && moved.all(|place| self.neighbours[place].iter().all(has_image))
    }

    /// For each command, the first that it is mapped to by a permutation that keeps the net.
    pub fn commands_under(&self, image: &[u32]) -> Vec<u32> {
        self.commands.iter().map(|arcs| self.equals[&arcs.under(|place| VarId(image[place.index()]))].0).collect()
    }
}

impl Arcs {
    pub fn places(&self) -> impl Iterator<Item = VarId> {
        let tested = self.clauses.iter().flat_map(|clause| &clause.0).map(|test| test.variable());
        self.changes.iter().map(|change| change.0).chain(self.resets.iter().copied()).chain(tested)
    }

    fn under(&self, image: impl Fn(VarId) -> VarId) -> Self {
        let test = |test: &Threshold| match *test {
            Threshold::Below(place, tokens) => Threshold::Below(image(place), tokens),
            Threshold::AtLeast(place, tokens) => Threshold::AtLeast(image(place), tokens),
        };
        Self {
            kind: self.kind,
            changes: sorted(self.changes.iter().map(|&(place, needs, adds)| (image(place), needs, adds))),
            resets: sorted(self.resets.iter().map(|&place| image(place))),
            clauses: sorted(self.clauses.iter().map(|clause| Clause(sorted(clause.0.iter().map(test))))),
        }
    }
}

fn sorted<T: Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut items = Vec::from_iter(items);
    items.sort_unstable();
    items
}
