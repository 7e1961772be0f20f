//! The incidence matrix, without the transitions that can never fire and without repeated columns.

use std::hash::{Hash, Hasher};

use foldhash::{HashSet, HashSetExt};
use spelunk_base::Lists;
use spelunk_ir::{Id, Transfer, define_id};
use spelunk_solver::sparse::Row;

use super::{PerPlace, place_of};
use crate::PlaceId;

define_id! {
    /// A change of the marking that one or more transitions make.
    pub(super) EffectId
}

/// The transitions that test each place, with the tokens that they need.
pub(super) type Readers = Lists<PlaceId, (usize, i64)>;

pub(super) struct Incidence<'n> {
    pub initial: &'n PerPlace<i64>,
    /// The nonzero entries by column.
    pub effects: Lists<EffectId, (PlaceId, i64)>,
    /// The same entries by row.
    pub changes: Lists<PlaceId, (EffectId, i64)>,
    pub readers: &'n Readers,
}

impl<'n> Incidence<'n> {
    pub fn new(
        initial: &'n PerPlace<i64>,
        transfers: &[Transfer],
        readers: &'n Readers,
        markable: &PerPlace<bool>,
    ) -> Self {
        let live = transfers.iter().filter(|transfer| inputs(transfer).all(|(place, _)| markable[place]));
        let mut seen = HashSet::with_capacity(transfers.len());
        let distinct: Vec<&Transfer> = live.filter(|&transfer| seen.insert(Effect(transfer))).collect();

        let by_column = distinct
            .iter()
            .enumerate()
            .flat_map(|(index, transfer)| Effect(transfer).changes().map(move |change| (EffectId::new(index), change)));
        let by_row = by_column.clone().map(|(effect, (place, adds))| (place, (effect, adds)));
        Self {
            initial,
            effects: Lists::group(distinct.len(), by_column),
            changes: Lists::group(initial.len(), by_row),
            readers,
        }
    }

    /// The equation of `set`, which is in ascending order, if it always holds exactly one token.
    pub fn one_token_equation(&self, set: &[PlaceId]) -> Option<Row> {
        let mut changes: Vec<_> = set.iter().flat_map(|&place| &self.changes[place]).collect();
        changes.sort_by_key(|(effect, _)| effect);
        let conserved =
            changes.chunk_by(|a, b| a.0 == b.0).all(|same| same.iter().map(|(_, adds)| adds).sum::<i64>() == 0);
        let tokens: i64 = set.iter().map(|&place| self.initial[place]).sum();
        (conserved && tokens == 1).then(|| Row::sum(set, 1))
    }

    pub fn is_constant(&self, place: PlaceId) -> bool {
        self.changes[place].is_empty()
    }
}

/// A transfer, compared by what it changes and not by what it only tests.
#[derive(Clone, Copy, Eq)]
struct Effect<'t>(&'t Transfer);

impl Effect<'_> {
    fn changes(self) -> impl Iterator<Item = (PlaceId, i64)> + Clone {
        self.0.changes.iter().filter(|change| change.adds != 0).map(|change| (place_of(change.variable), change.adds))
    }
}

impl PartialEq for Effect<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.changes().eq(other.changes())
    }
}

impl Hash for Effect<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.changes().for_each(|change| change.hash(state));
    }
}

fn inputs(transfer: &Transfer) -> impl Iterator<Item = (PlaceId, i64)> + Clone {
    transfer.changes.iter().filter(|change| change.needs > 0).map(|change| (place_of(change.variable), change.needs))
}

pub(super) fn readers(places: usize, transfers: &[Transfer]) -> Readers {
    let tests = |(index, transfer)| inputs(transfer).map(move |(place, needs)| (place, (index, needs)));
    Lists::group(places, transfers.iter().enumerate().flat_map(tests))
}

/// The places that tokens could reach if no transition used any up. The rest is the greatest empty siphon.
pub(super) fn markable(initial: &PerPlace<i64>, transfers: &[Transfer], readers: &Readers) -> PerPlace<bool> {
    let mut markable: PerPlace<bool> = initial.iter().map(|&tokens| tokens > 0).collect();
    let empty_inputs = |transfer| inputs(transfer).filter(|&(place, _)| !markable[place]).count();
    let mut missing: Vec<usize> = transfers.iter().map(empty_inputs).collect();
    let mut ready: Vec<usize> = (0..transfers.len()).filter(|&index| missing[index] == 0).collect();
    while let Some(index) = ready.pop() {
        let places = transfers[index].changes.iter().map(|change| place_of(change.variable));
        for place in places.filter(|&place| !std::mem::replace(&mut markable[place], true)) {
            for &(reader, _) in &readers[place] {
                missing[reader] -= 1;
                if missing[reader] == 0 {
                    ready.push(reader);
                }
            }
        }
    }
    markable
}
