//! A safe net with nothing but input and output arcs, and the same steps as a model.
//!
//! A place that inhibits gets a complement. One that is read gets a copy for each reader, so that readers stay concurrent
//! (Vogler, Semenov and Yakovlev, CONCUR 1998). An event then stands for an event of the net with one of its histories.

use std::collections::BTreeSet;

use spelunk_ir::{CommandId, Firing, Id, IdVec, Model, Threshold, VarId, define_id};

use super::Obstacle;

/// The copies of one place make no more arcs. Beyond that, its readers take turns.
const MOST_COPIED_ARCS: usize = 1 << 12;

define_id! {
    /// A copy of a place, or of its complement.
    pub PlaceId
}
define_id! {
    /// A transition of the plain net.
    pub TransitionId
}

/// A place of the model, or its complement.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Side {
    /// The place.
    pub place: VarId,
    /// Whether a token here means that the place has none.
    pub is_complement: bool,
}

#[derive(Debug, Default)]
pub struct PlainNet {
    pub places: IdVec<PlaceId, Side>,
    pub initial: Vec<PlaceId>,
    pub transitions: IdVec<TransitionId, Transition>,
    pub takers: IdVec<PlaceId, Vec<TransitionId>>,
}

#[derive(Debug)]
pub struct Transition {
    pub command: CommandId,
    /// If so, it is enabled just where the command would put a second token somewhere.
    pub is_alarm: bool,
    pub inputs: Vec<PlaceId>,
    pub outputs: Vec<PlaceId>,
}

/// A transition before places are copied.
#[derive(Clone, Default)]
struct Arcs {
    is_alarm: bool,
    takes: BTreeSet<Side>,
    gives: BTreeSet<Side>,
    reads: BTreeSet<Side>,
}

impl Side {
    fn of(place: VarId) -> Self {
        Self { place, is_complement: false }
    }

    fn other(self) -> Self {
        Self { is_complement: !self.is_complement, ..self }
    }

    fn index(self) -> usize {
        2 * self.place.index() + usize::from(self.is_complement)
    }
}

impl PlainNet {
    pub fn of(model: &Model) -> Result<Self, Obstacle> {
        let view = model.analyses().net().ok_or(Obstacle::NoNet)?;
        if view.initial.iter().any(|&tokens| tokens > 1) {
            return Err(Obstacle::Unsafe);
        }
        let inhibiting = BTreeSet::from_iter(view.firings.iter().flat_map(Firing::ceilings).map(|(place, _)| place));
        let mut all = Vec::new();
        for (command, firing) in view.firings.entries() {
            all.extend(
                Arcs::of(firing)?
                    .into_iter()
                    .flat_map(|arcs| arcs.complemented(&inhibiting))
                    .map(|arcs| (command, arcs)),
            );
        }
        let mut uses = vec![(0, 0); 2 * view.initial.len()];
        for (_, arcs) in &all {
            arcs.reads.iter().for_each(|side| uses[side.index()].0 += 1);
            arcs.takes.iter().chain(&arcs.gives).for_each(|side| uses[side.index()].1 += 1);
        }
        let (mut net, mut copies) = (Self::default(), Vec::new());
        for side in view.initial.ids().flat_map(|place| [Side::of(place), Side::of(place).other()]) {
            let (readers, others): (usize, usize) = uses[side.index()];
            let count = if readers * others > MOST_COPIED_ARCS { 1 } else { readers.max(1) };
            let count = if side.is_complement && !inhibiting.contains(&side.place) { 0 } else { count };
            copies.push(Vec::from_iter((0..count).map(|_| net.places.push(side))));
            net.initial
                .extend(copies[side.index()].iter().filter(|_| (view.initial[side.place] == 1) != side.is_complement));
        }
        net.takers = net.places.iter().map(|_| Vec::new()).collect();
        all.into_iter().try_for_each(|(command, arcs)| net.add(command, &arcs, &mut copies)).map(|()| net)
    }

    fn add(&mut self, command: CommandId, arcs: &Arcs, copies: &mut [Vec<PlaceId>]) -> Result<(), Obstacle> {
        let own = |side: &Side| {
            let copies = &mut copies[side.index()];
            copies.rotate_left(1);
            copies[0]
        };
        let read = Vec::from_iter(arcs.reads.iter().map(own));
        let [inputs, outputs] = [&arcs.takes, &arcs.gives]
            .map(|sides| Vec::from_iter(sides.iter().flat_map(|side| &copies[side.index()]).chain(&read).copied()));
        // Without an input it can fire twice.
        if inputs.is_empty() && (arcs.is_alarm || !outputs.is_empty()) {
            return Err(Obstacle::Unsafe);
        }
        inputs.iter().for_each(|&place| self.takers[place].push(TransitionId::new(self.transitions.len())));
        self.transitions.push(Transition { command, is_alarm: arcs.is_alarm, inputs, outputs });
        Ok(())
    }
}

impl Arcs {
    /// There are none if it never fires in a safe marking.
    fn of(firing: &Firing) -> Result<Option<Self>, Obstacle> {
        let mut arcs = Self::default();
        for change in &firing.transfer.changes {
            let (side, left) = (Side::of(change.variable), change.needs + change.adds);
            arcs.is_alarm |= left > 1;
            match (change.needs, left) {
                (0, 0) => false,
                (0, _) => arcs.gives.insert(side),
                (1, 0) => arcs.takes.insert(side),
                (1, _) => arcs.reads.insert(side),
                _ => return Ok(None),
            };
        }
        for clause in &firing.clauses {
            match clause.0[..] {
                [Threshold::Below(_, ..=0)] => return Ok(None),
                [Threshold::Below(place, 1)] => drop(arcs.reads.insert(Side::of(place).other())),
                [Threshold::Below(..)] => {}
                _ => return Err(Obstacle::Arcs),
            }
        }
        if firing.resets.is_empty() { Ok(Some(arcs)) } else { Err(Obstacle::Arcs) }
    }

    /// Itself with arcs for the complements. A missing complement would only hold back a second token, so that gets an alarm.
    fn complemented(mut self, inhibiting: &BTreeSet<VarId>) -> Vec<Self> {
        let needs = |arcs: &Self, side| arcs.takes.contains(&side) || arcs.reads.contains(&side);
        if self.reads.iter().any(|&side| needs(&self, side.other())) {
            return Vec::new();
        }
        let (plain, mut all) = (self.clone(), Vec::new());
        let complemented = |sides: &BTreeSet<Side>| {
            Vec::from_iter(sides.iter().copied().filter(|side| inhibiting.contains(&side.place)))
        };
        self.gives.extend(complemented(&plain.takes).into_iter().map(Side::other));
        for side in complemented(&plain.gives) {
            self.takes.insert(side.other());
            if !self.reads.remove(&side.other()) {
                let mut alarm = Self { is_alarm: true, gives: BTreeSet::new(), ..plain.clone() };
                alarm.takes.insert(side);
                all.push(alarm);
            }
        }
        all.push(self);
        all
    }
}
