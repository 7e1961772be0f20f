//! Finds large sets of places that hold at most one token: state-machine components, which may also lose their token.
//!
//! A set is *closed* if it starts with at most one token and every effect that feeds it also drains it. Closing a set
//! is a search with unit propagation and backtracking: each effect that feeds it must contribute one of the places that
//! it drains. A closed set then grows along the effects that carry its token away.

use std::collections::BTreeSet;

use fastrand::Rng;
use spelunk_base::Meter;
use spelunk_ir::IdVec;

use super::PerPlace;
use super::budget::keep_for_polish;
use super::incidence::{EffectId, Incidence};
use super::sample::{Sample, Snapshots};
use crate::PlaceId;

/// How often the net is covered with sets. Each round makes other choices, and so gives the encoding more to pick from.
const ROUNDS: usize = 6;
/// The dead ends after which one attempt to close a set is abandoned.
const PATIENCE: usize = 40;

/// Distinct closed sets, each in ascending order. They may overlap.
pub(super) fn find(matrix: &Incidence, sample: &Sample, meter: Meter<'static>) -> Vec<Vec<PlaceId>> {
    let mut search = Search::new(matrix, sample, meter);
    let mut seeds: Vec<PlaceId> = matrix.initial.ids().collect();
    let mut sets = BTreeSet::new();
    for _ in 0..ROUNDS {
        let known = sets.len();
        search.covered.fill(false);
        search.rng.shuffle(&mut seeds);
        for &seed in &seeds {
            if !search.meter.is_spent() && !search.covered[seed] && search.admits(seed) {
                sets.extend(search.grow(seed));
            }
        }
        if sets.len() == known {
            break;
        }
        keep_for_polish(&search.meter);
    }
    sets.into_iter().collect()
}

struct Search<'n> {
    matrix: &'n Incidence<'n>,
    sample: &'n Sample,
    /// The set, in the order of joining.
    members: Vec<PlaceId>,
    /// The snapshots in which the set has a token.
    occupied: Snapshots,
    /// What each effect adds to the set.
    gain: IdVec<EffectId, i64>,
    /// The number of reasons why a place cannot join.
    objections: PerPlace<u32>,
    /// The effects that feed the set, to be drained.
    fed: Agenda,
    /// Those of them that leave a choice of place, which wait until nothing is forced.
    undecided: Agenda,
    /// The places in a set of this round, which other sets avoid if they can.
    covered: PerPlace<bool>,
    rng: Rng,
    meter: Meter<'static>,
}

/// A queue that can be wound back.
#[derive(Default)]
struct Agenda {
    effects: Vec<EffectId>,
    next: usize,
}

/// A point to which the search can return.
#[derive(Clone, Copy, Default)]
struct Checkpoint {
    members: usize,
    fed: (usize, usize),
    undecided: (usize, usize),
}

enum Closure {
    Found,
    Impossible,
    Abandoned,
}

impl<'n> Search<'n> {
    fn new(matrix: &'n Incidence, sample: &'n Sample, meter: Meter<'static>) -> Self {
        let is_unfit = |place| {
            matrix.is_constant(place)
                || sample.peak[place] > 1
                || matrix.changes[place].iter().any(|&(_, adds)| adds > 1)
        };
        Self {
            matrix,
            sample,
            members: Vec::new(),
            occupied: Snapshots::default(),
            gain: vec![0; matrix.effects.count()].into(),
            objections: matrix.initial.ids().map(|place| is_unfit(place).into()).collect(),
            fed: Agenda::default(),
            undecided: Agenda::default(),
            covered: vec![false; matrix.initial.len()].into(),
            rng: Rng::with_seed(0),
            meter,
        }
    }

    /// A closed set around `seed`, as large as it will get.
    fn grow(&mut self, seed: PlaceId) -> Option<Vec<PlaceId>> {
        match self.close(vec![seed]) {
            Closure::Found => {}
            Closure::Abandoned => return None,
            Closure::Impossible => {
                self.objections[seed] += 1;
                return None;
            }
        }
        let mut next = 0;
        while let Some(&member) = self.members.get(next).filter(|_| !self.meter.is_spent()) {
            for &(effect, _) in &self.matrix.changes[member] {
                if self.gain[effect] < 0 {
                    let outputs = self.candidates(effect, 1);
                    self.close(outputs);
                }
            }
            next += 1;
        }
        let mut set = self.members.clone();
        self.restore(Checkpoint::default());
        set.sort_unstable();
        set.iter().for_each(|&place| self.covered[place] = true);
        Some(set)
    }

    /// Adds one of `candidates` and whatever closes the set again, or leaves the set as it was.
    fn close(&mut self, candidates: Vec<PlaceId>) -> Closure {
        let start = self.checkpoint();
        let (mut choices, mut dead_ends) = (vec![(start, candidates)], 0);
        while let Some((checkpoint, candidates)) = choices.last_mut() {
            if dead_ends > PATIENCE || self.meter.is_spent() {
                self.restore(start);
                return Closure::Abandoned;
            }
            self.restore(*checkpoint);
            let Some(place) = candidates.pop() else {
                choices.pop();
                continue;
            };
            self.join(place);
            match self.propagate() {
                None => return Closure::Found,
                Some(candidates) if candidates.is_empty() => dead_ends += 1,
                Some(candidates) => choices.push((self.checkpoint(), candidates)),
            }
        }
        Closure::Impossible
    }

    /// Adds every place that is forced. Returns the next choice, which is empty at a dead end, or `None` once closed.
    fn propagate(&mut self) -> Option<Vec<PlaceId>> {
        while let Some(effect) = self.fed.next_with_gain(&self.gain) {
            match *self.candidates(effect, -1) {
                [] => return Some(Vec::new()),
                [forced] => self.join(forced),
                _ => self.undecided.effects.push(effect),
            }
        }
        self.undecided.next_with_gain(&self.gain).map(|effect| self.candidates(effect, -1))
    }

    /// The places that could join, among those that `effect` changes in the direction `sign`. The best comes last.
    fn candidates(&mut self, effect: EffectId, sign: i64) -> Vec<PlaceId> {
        let changes = &self.matrix.effects[effect];
        self.meter.charge(4 + changes.len());
        let fitting = changes.iter().filter(|&&(place, adds)| adds.signum() == sign && self.admits(place));
        let mut places: Vec<PlaceId> = fitting.map(|&(place, _)| place).collect();
        self.rng.shuffle(&mut places);
        places.sort_by_key(|&place| !self.covered[place]);
        places
    }

    fn admits(&self, place: PlaceId) -> bool {
        self.objections[place] == 0 && !self.occupied.meets(&self.sample.marked[place])
    }

    fn join(&mut self, place: PlaceId) {
        self.members.push(place);
        self.count(place, 1);
        let feeding = self.matrix.changes[place].iter().filter(|&&(effect, adds)| adds > 0 && self.gain[effect] > 0);
        self.fed.effects.extend(feeding.map(|&(effect, _)| effect));
    }

    /// Counts a member in (1) or out (-1). Places that one effect feeds, or drains, would hold two tokens if it fired,
    /// so they object to one another. That includes the member itself.
    fn count(&mut self, member: PlaceId, direction: i32) {
        self.occupied.toggle(&self.sample.marked[member]);
        for &(effect, adds) in &self.matrix.changes[member] {
            self.gain[effect] += i64::from(direction) * adds;
            let changes = &self.matrix.effects[effect];
            self.meter.charge(changes.len());
            for &(place, _) in changes.iter().filter(|(_, other)| other.signum() == adds.signum()) {
                self.objections[place] = self.objections[place].wrapping_add_signed(direction);
            }
        }
    }

    fn checkpoint(&self) -> Checkpoint {
        Checkpoint { members: self.members.len(), fed: self.fed.position(), undecided: self.undecided.position() }
    }

    fn restore(&mut self, checkpoint: Checkpoint) {
        for member in self.members.split_off(checkpoint.members) {
            self.count(member, -1);
        }
        self.fed.wind_back(checkpoint.fed);
        self.undecided.wind_back(checkpoint.undecided);
    }
}

impl Agenda {
    fn next_with_gain(&mut self, gain: &IdVec<EffectId, i64>) -> Option<EffectId> {
        self.effects[self.next..].iter().copied().inspect(|_| self.next += 1).find(|&effect| gain[effect] > 0)
    }

    fn position(&self) -> (usize, usize) {
        (self.effects.len(), self.next)
    }

    fn wind_back(&mut self, (length, next): (usize, usize)) {
        self.effects.truncate(length);
        self.next = next;
    }
}
