//! Traps and siphons, as one notion: sets of places that hold an *answer* of each transition that they *provoke*.
//!
//! A trap is provoked by a transition that may empty one of its places, which answers with a place that it leaves marked.
//! A siphon is provoked by a transition that adds to it, which answers with a place where it needs more than there is at
//! first. The searches here only suggest sets: a constraint is built from [`Closure::leaks`], and is true of any set.

use spelunk_base::Lists;
use spelunk_ir::{CommandId, Firing, IdVec, VarId};

use super::net::{Marking, Structure, changes, leaves, moved, needs};

/// A larger set is not worth the quadratic work of making it minimal.
const MINIMISED_SIZE: usize = 100;

/// Which transitions count.
pub type Active<'a> = &'a dyn Fn(CommandId) -> bool;

/// Arcs, by either end.
struct Arcs {
    places: Lists<CommandId, VarId>,
    transitions: Lists<VarId, CommandId>,
}

impl Arcs {
    fn new<'n, I: Iterator<Item = VarId>>(net: &'n Structure, places: impl Fn(&'n Firing) -> I) -> Self {
        let arcs =
            Vec::from_iter(net.firings.entries().flat_map(|(id, firing)| places(firing).map(move |place| (id, place))));
        Self {
            places: Lists::group(net.firings.len(), arcs.iter().copied()),
            transitions: Lists::group(net.initial.len(), arcs.iter().map(|&(id, place)| (place, id))),
        }
    }
}

pub struct Closure {
    provocations: Arcs,
    answers: Arcs,
    /// The set in hand, and how many answers each transition has in it. Both are empty between calls.
    is_inside: IdVec<VarId, bool>,
    answered: IdVec<CommandId, u32>,
    /// The work done since somebody took it.
    pub work: usize,
}

impl Closure {
    pub fn traps(net: &Structure) -> Self {
        let emptied = |firing| moved(firing).filter(move |&place| !is_left(firing, place));
        Self::new(Arcs::new(net, emptied), Arcs::new(net, |firing| leaves(firing).map(|arc| arc.0)))
    }

    /// The siphons of runs that start from `marking`.
    pub fn siphons(net: &Structure, marking: &Marking) -> Self {
        let fed = |firing| changes(firing).filter(|arc| arc.adds > 0).map(|arc| arc.variable);
        let lacking = |firing| needs(firing).filter(|arc| arc.needs > marking[arc.variable]).map(|arc| arc.variable);
        Self::new(Arcs::new(net, fed), Arcs::new(net, lacking))
    }

    fn new(provocations: Arcs, answers: Arcs) -> Self {
        let (is_inside, answered) = (vec![false; answers.transitions.count()], vec![0; answers.places.count()]);
        Self { provocations, answers, is_inside: is_inside.into(), answered: answered.into(), work: 0 }
    }

    pub fn answers(&self, transition: CommandId) -> &[VarId] {
        &self.answers.places[transition]
    }

    fn put(&mut self, place: VarId, inside: bool) {
        if std::mem::replace(&mut self.is_inside[place], inside) != inside {
            self.work += 5 + 2 * self.answers.transitions[place].len() + self.provocations.transitions[place].len();
            for &transition in &self.answers.transitions[place] {
                self.answered[transition] = self.answered[transition].wrapping_add_signed(if inside { 1 } else { -1 });
            }
        }
    }

    fn put_all(&mut self, places: &[VarId], inside: bool) {
        places.iter().for_each(|&place| self.put(place, inside));
    }

    fn unanswered(&self, places: &[VarId], active: Active) -> Vec<CommandId> {
        let provoked = places.iter().flat_map(|&place| &self.provocations.transitions[place]).copied();
        provoked.filter(|&transition| self.answered[transition] == 0 && active(transition)).collect()
    }

    /// The `active` transitions that `places` provoke and do not answer.
    pub fn leaks(&mut self, places: &[VarId], active: Active) -> Vec<CommandId> {
        self.put_all(places, true);
        let leaks = self.unanswered(places, active);
        self.put_all(places, false);
        leaks
    }

    /// The largest closed set among `places`.
    pub fn largest(&mut self, mut places: Vec<VarId>, active: Active) -> Vec<VarId> {
        self.put_all(&places, true);
        let mut open = self.unanswered(&places, active);
        while let Some(transition) = open.pop() {
            for index in 0..self.provocations.places[transition].len() {
                let place = self.provocations.places[transition][index];
                self.work += 3;
                if self.is_inside[place] {
                    self.put(place, false);
                    let helped = self.answers.transitions[place].iter();
                    open.extend(helped.filter(|&&other| self.answered[other] == 0 && active(other)));
                }
            }
        }
        places.retain(|&place| self.is_inside[place]);
        self.put_all(&places, false);
        places
    }

    /// A small closed set with the `seeds`, out of a closed set that has them and is sorted.
    pub fn around(&mut self, seeds: &[VarId], within: &[VarId], active: Active) -> Vec<VarId> {
        let (mut places, mut next) = (seeds.to_vec(), 0);
        self.put_all(seeds, true);
        while let Some(&place) = places.get(next) {
            next += 1;
            for transition in self.unanswered(&[place], active) {
                self.work += 20 * self.answers(transition).len();
                let choices = self.answers(transition).iter().filter(|place| within.binary_search(place).is_ok());
                let cheapest = choices.min_by_key(|&&place| self.provocations.transitions[place].len());
                if let Some(&answer) = cheapest.filter(|_| self.answered[transition] == 0) {
                    self.put(answer, true);
                    places.push(answer);
                }
            }
        }
        self.put_all(&places, false);
        places.sort_unstable();
        places.dedup();
        for spare in places.clone().into_iter().filter(|place| !seeds.contains(place)) {
            if places.len() <= MINIMISED_SIZE && places.contains(&spare) {
                let smaller = self.largest(places.iter().copied().filter(|&place| place != spare).collect(), active);
                if seeds.iter().all(|seed| smaller.contains(seed)) {
                    places = smaller;
                }
            }
        }
        places
    }
}

fn is_left(firing: &Firing, place: VarId) -> bool {
    let changes = &firing.transfer.changes;
    changes
        .binary_search_by_key(&place, |change| change.variable)
        .is_ok_and(|index| changes[index].adds + if firing.empties(place) { 0 } else { changes[index].needs } > 0)
}
