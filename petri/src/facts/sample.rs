//! Some reachable markings, from random walks. They prove nothing to be an invariant, but refute most false leads.

use fastrand::Rng;
use spelunk_base::Meter;
use spelunk_ir::{CommandId, Id, MAX_TOKENS, Transfer};

use super::incidence::Readers;
use super::{PerPlace, place_of};
use crate::PlaceId;
use crate::enabled::Enabled;

const WORDS: usize = 8;
const SNAPSHOTS: usize = 64 * WORDS;
const STEPS_PER_SNAPSHOT: usize = 4;

/// A set of snapshots.
#[derive(Clone, Copy, Default)]
pub(super) struct Snapshots([u64; WORDS]);

impl Snapshots {
    pub fn meets(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).fold(0, |common, (ours, theirs)| common | ours & theirs) != 0
    }

    /// Adds the snapshots of `other` that are absent, and removes those that are present.
    pub fn toggle(&mut self, other: &Self) {
        self.0.iter_mut().zip(&other.0).for_each(|(ours, theirs)| *ours ^= theirs);
    }

    fn starting_at(first: usize) -> Self {
        Self(std::array::from_fn(|word| u64::MAX.unbounded_shl(first.saturating_sub(64 * word) as u32)))
    }
}

pub(super) struct Sample {
    /// The snapshots in which the place has a token. The first snapshot is the initial marking.
    pub marked: PerPlace<Snapshots>,
    /// The most tokens seen in the place.
    pub peak: PerPlace<i64>,
}

impl Sample {
    pub fn take(initial: &PerPlace<i64>, transfers: &[Transfer], readers: &Readers, meter: Meter<'static>) -> Self {
        let mut walk = Walk::new(initial, transfers, readers, meter);
        let (mut rng, mut trail) = (Rng::with_seed(0), Vec::new());
        for snapshot in 1..SNAPSHOTS {
            walk.future = Snapshots::starting_at(snapshot);
            if walk.enabled.members().is_empty() {
                trail.drain(..).rev().for_each(|transition| walk.fire(transition, -1));
            }
            for _ in 0..STEPS_PER_SNAPSHOT {
                let Some(&transition) = rng.choice(walk.enabled.members()).filter(|_| !walk.meter.is_spent()) else {
                    break;
                };
                walk.fire(transition, 1);
                trail.push(transition);
            }
        }
        walk.sample
    }

    /// Whether no snapshot has two tokens in `places`.
    pub fn allows_unit(&self, places: &[PlaceId]) -> bool {
        let mut occupied = Snapshots::default();
        places.iter().all(|&place| {
            let fits = self.peak[place] <= 1 && !occupied.meets(&self.marked[place]);
            occupied.toggle(&self.marked[place]);
            fits
        })
    }
}

/// A marking, with its enabled transitions kept up to date.
struct Walk<'n> {
    transfers: &'n [Transfer],
    readers: &'n Readers,
    marking: PerPlace<i64>,
    enabled: Enabled<CommandId>,
    /// The snapshots still to be taken. Each shows the current marking, until that changes.
    future: Snapshots,
    sample: Sample,
    meter: Meter<'static>,
}

// A walk is too short to overflow a count.
const _: () = assert!(MAX_TOKENS.checked_mul((SNAPSHOTS * STEPS_PER_SNAPSHOT) as i64).is_some());

impl<'n> Walk<'n> {
    fn new(initial: &PerPlace<i64>, transfers: &'n [Transfer], readers: &'n Readers, meter: Meter<'static>) -> Self {
        let future = Snapshots::starting_at(0);
        let marked = initial.iter().map(|&tokens| if tokens > 0 { future } else { Snapshots::default() }).collect();
        let lacks = |transfer: &Transfer| {
            transfer.changes.iter().filter(|change| initial[place_of(change.variable)] < change.needs).count() as u32
        };
        let enabled = Enabled::new(transfers.iter().map(lacks).collect());
        let sample = Sample { marked, peak: initial.clone() };
        Self { transfers, readers, marking: initial.clone(), enabled, future, sample, meter }
    }

    /// Fires forwards if `direction` is 1, and backwards if it is -1.
    fn fire(&mut self, transition: CommandId, direction: i64) {
        let changes = &self.transfers[transition.index()].changes;
        self.meter.charge(changes.len());
        for change in changes.iter().filter(|change| change.adds != 0) {
            self.add(place_of(change.variable), direction * change.adds);
        }
    }

    fn add(&mut self, place: PlaceId, tokens: i64) {
        let (old, new) = (self.marking[place], self.marking[place] + tokens);
        self.marking[place] = new;
        self.sample.peak[place] = self.sample.peak[place].max(new);
        if (old > 0) != (new > 0) {
            self.sample.marked[place].toggle(&self.future);
        }
        self.meter.charge(self.readers[place].len());
        for &(reader, needs) in &self.readers[place] {
            match (old >= needs, new >= needs) {
                (false, true) => self.enabled.supply(CommandId::new(reader)),
                (true, false) => self.enabled.deprive(CommandId::new(reader)),
                _ => {}
            }
        }
    }
}
