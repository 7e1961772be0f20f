//! One state that moves forth and back, with its enabled commands and its conditions kept up to date.
//!
//! The compiled successor function is best at all the successors of many states. A search for one witness wants a
//! single successor of a single state, and values of any size. So here a step costs only the conditions that read what
//! it changes. Each gate has a *level*, which is not negative exactly while the gate holds: a sum less its threshold,
//! or minus the number of false operands.

mod chooser;
mod circuit;
mod guidance;
mod influence;
mod movers;
mod shorten;
mod stubborn;

use spelunk_base::Lists;
use spelunk_ir::analyses::Analyses;
use spelunk_ir::semantics::{Semantics, State};
use spelunk_ir::{CommandId, Id, IdVec, Model, Range};

pub(crate) use self::chooser::Chooser;
use self::circuit::{Cell, CellId, Gate, GateId};
pub(crate) use self::circuit::{Circuit, Literal};
pub(crate) use self::guidance::{Guide, rank};
pub(crate) use self::influence::Influence;
pub use self::shorten::shorten;
pub(crate) use self::stubborn::{Seed, StubbornSets};

pub(crate) struct Stepper<'m> {
    wiring: Wiring<'m>,
    now: Position,
    start: Position,
    /// The steps so far, and where the changes of each that is no addition start in `changes`.
    path: Vec<CommandId>,
    marks: Vec<usize>,
    changes: Vec<(Cell, i64)>,
    /// The watched gates that have flipped since they were last taken.
    flipped: Vec<GateId>,
    /// Gates visited so far, as a measure of time that is the same on every run.
    work: u64,
}

/// What never changes.
struct Wiring<'m> {
    circuit: Circuit<'m>,
    analyses: Analyses<'m>,
    semantics: Semantics<'m>,
    /// For each cell, the sums that it is in, with its factor; and the opaque gates that read it.
    sums: Lists<CellId, (GateId, i64)>,
    opaque: Lists<CellId, GateId>,
    /// The conjunctions that each gate is in, each with the value that it needs there.
    parents: Lists<GateId, Literal>,
    is_watched: IdVec<GateId, bool>,
    /// What each command adds to cells, and whether that is all that it does.
    additions: Lists<CommandId, (Cell, i64)>,
    only_adds: IdVec<CommandId, bool>,
    ranges: Vec<Range>,
    keys: Vec<u64>,
}

#[derive(Clone)]
struct Position {
    state: State,
    levels: IdVec<GateId, i64>,
    /// Those that were enabled last tend to be at the end.
    enabled: Vec<CommandId>,
    /// Where each enabled command is in that list.
    places: IdVec<CommandId, u32>,
    fingerprint: u64,
}

impl<'m> Wiring<'m> {
    fn new(circuit: Circuit<'m>) -> Self {
        let model = circuit.model;
        let ranges =
            Vec::from_iter(model.variables.iter().flat_map(|variable| variable.initial.iter().map(|_| variable.range)));
        let (mut sums, mut opaque, mut parents) = (Vec::new(), Vec::new(), Vec::new());
        for (id, gate) in circuit.gates.entries() {
            match gate {
                Gate::AtLeast(terms, _) => {
                    sums.extend(terms.iter().map(|&(cell, factor)| (CellId(cell), (id, factor))))
                }
                Gate::And(operands) => {
                    parents.extend(operands.iter().map(|operand| (operand.gate, Literal { gate: id, ..*operand })))
                }
                Gate::Opaque(expr) => opaque.extend(circuit.cells_of(expr).into_iter().map(|cell| (CellId(cell), id))),
            }
        }
        let (analyses, starts) = (model.analyses(), &circuit.starts);
        let transfer = |command| Some(&analyses.firing(command).filter(|firing| firing.resets.is_empty())?.transfer);
        let additions = model.commands.ids().flat_map(|command| {
            let changes = transfer(command).into_iter().flat_map(|transfer| &transfer.changes);
            changes
                .filter(|change| change.adds != 0)
                .map(move |change| (command, (starts[change.variable], change.adds)))
        });
        let mut rng = fastrand::Rng::with_seed(0);
        Self {
            semantics: Semantics::new(model),
            sums: Lists::group(ranges.len(), sums.iter().copied()),
            opaque: Lists::group(ranges.len(), opaque.iter().copied()),
            parents: Lists::group(circuit.gates.len(), parents.iter().copied()),
            is_watched: vec![false; circuit.gates.len()].into(),
            additions: Lists::group(model.commands.len(), Vec::from_iter(additions).iter().copied()),
            only_adds: model.commands.ids().map(|command| transfer(command).is_some()).collect(),
            keys: ranges.iter().map(|_| rng.u64(..) | 1).collect(),
            circuit,
            analyses,
            ranges,
        }
    }

    fn additions(&self, command: CommandId) -> Option<&[(Cell, i64)]> {
        self.only_adds[command].then(|| &self.additions[command])
    }

    fn initial(&self) -> Position {
        let (state, commands) = (self.semantics.initial(), self.circuit.model.commands.len());
        let mut levels: IdVec<GateId, i64> = vec![0; self.circuit.gates.len()].into();
        let mut is_done: IdVec<GateId, bool> = vec![false; levels.len()].into();
        self.circuit.gates.ids().for_each(|gate| self.settle(gate, &state, &mut levels, &mut is_done));
        let enabled =
            Vec::from_iter((0..commands).filter(|&index| levels[GateId::new(index)] >= 0).map(CommandId::new));
        let mut places: IdVec<CommandId, u32> = vec![0; commands].into();
        enabled.iter().zip(0..).for_each(|(&command, place)| places[command] = place);
        Position { state, levels, enabled, places, fingerprint: 0 }
    }

    fn settle(&self, gate: GateId, state: &State, levels: &mut IdVec<GateId, i64>, is_done: &mut IdVec<GateId, bool>) {
        if std::mem::replace(&mut is_done[gate], true) {
            return;
        }
        levels[gate] = match &self.circuit.gates[gate] {
            Gate::AtLeast(terms, least) => {
                terms.iter().map(|&(cell, by)| by * state.0[cell as usize]).sum::<i64>() - least
            }
            Gate::Opaque(_) => self.opaque_level(gate, state),
            Gate::And(operands) => {
                operands.iter().for_each(|operand| self.settle(operand.gate, state, levels, is_done));
                -(operands.iter().filter(|operand| (levels[operand.gate] >= 0) != operand.holds).count() as i64)
            }
        };
    }

    fn opaque_level(&self, gate: GateId, state: &State) -> i64 {
        let Gate::Opaque(expr) = &self.circuit.gates[gate] else { unreachable!("only opaque gates are asked") };
        i64::from(self.semantics.evaluate(expr, state).is_ok_and(|value| value != 0)) - 1
    }
}

/// Carries changes through the circuit.
struct Ripple<'a> {
    wiring: &'a Wiring<'a>,
    now: &'a mut Position,
    flipped: &'a mut Vec<GateId>,
    work: &'a mut u64,
}

impl Ripple<'_> {
    /// Adds `sign` times the `changes`.
    fn apply(&mut self, changes: &[(Cell, i64)], sign: i64) {
        let wiring = self.wiring;
        for &(cell, amount) in changes {
            let (sums, cell, amount) = (&wiring.sums[CellId(cell)], cell as usize, amount.wrapping_mul(sign));
            self.now.state.0[cell] = self.now.state.0[cell].wrapping_add(amount);
            self.now.fingerprint = self.now.fingerprint.wrapping_add(wiring.keys[cell].wrapping_mul(amount as u64));
            sums.iter().for_each(|&(gate, factor)| self.shift(gate, factor * amount));
            *self.work += 2 + sums.len() as u64;
        }
        for &gate in changes.iter().flat_map(|&(cell, _)| &wiring.opaque[CellId(cell)]) {
            self.shift(gate, wiring.opaque_level(gate, &self.now.state) - self.now.levels[gate]);
            *self.work += 20;
        }
    }

    #[inline]
    fn shift(&mut self, gate: GateId, amount: i64) {
        let old = self.now.levels[gate];
        self.now.levels[gate] = old + amount;
        if old ^ (old + amount) < 0 {
            self.flip(gate, old < 0);
        }
    }

    fn flip(&mut self, gate: GateId, holds: bool) {
        let (wiring, Position { enabled, places, .. }) = (self.wiring, &mut *self.now);
        match wiring.circuit.command_of(gate) {
            Some(command) if holds => {
                places[command] = enabled.len() as u32;
                enabled.push(command);
            }
            Some(command) => {
                let place = places[command];
                places[enabled[enabled.len() - 1]] = place;
                enabled.swap_remove(place as usize);
            }
            None => {}
        }
        if wiring.is_watched[gate] {
            self.flipped.push(gate);
        }
        *self.work += 2 + wiring.parents[gate].len() as u64;
        wiring.parents[gate]
            .iter()
            .for_each(|parent| self.shift(parent.gate, if parent.holds == holds { 1 } else { -1 }));
    }
}

impl<'m> Stepper<'m> {
    /// Starts in the initial state. The model's property, if it has one, stays where it is.
    pub fn new(circuit: Circuit<'m>) -> Self {
        let wiring = Wiring::new(circuit);
        let (start, (path, marks, changes, flipped)) = (wiring.initial(), Default::default());
        Self { now: start.clone(), start, wiring, path, marks, changes, flipped, work: 0 }
    }

    pub fn model(&self) -> &'m Model {
        self.wiring.circuit.model
    }

    pub fn state(&self) -> &State {
        &self.now.state
    }

    pub fn path(&self) -> &[CommandId] {
        &self.path
    }

    pub fn enabled(&self) -> &[CommandId] {
        &self.now.enabled
    }

    pub fn holds(&self, literal: Literal) -> bool {
        (self.now.levels[literal.gate] >= 0) == literal.holds
    }

    pub fn is_enabled(&self, command: CommandId) -> bool {
        self.holds(Literal::enabled(command))
    }

    /// What `command` adds to cells, if it always adds the same.
    pub fn additions(&self, command: CommandId) -> Option<&[(Cell, i64)]> {
        self.wiring.additions(command)
    }

    /// Equal states have equal fingerprints, and others almost never.
    pub fn fingerprint(&self) -> u64 {
        self.now.fingerprint
    }

    /// The fingerprint after `command`, if that is known without firing it.
    pub fn fingerprint_after(&self, command: CommandId) -> Option<u64> {
        let add = |sum: u64, &(cell, amount): &(Cell, i64)| {
            sum.wrapping_add(self.wiring.keys[cell as usize].wrapping_mul(amount as u64))
        };
        Some(self.wiring.additions(command)?.iter().fold(self.now.fingerprint, add))
    }

    pub fn work(&self) -> u64 {
        self.work
    }

    /// Counts work that was done beside the stepper.
    pub fn charge(&mut self, work: usize) {
        self.work += work as u64;
    }

    /// Takes an enabled command. Returns `false`, and stays, if its effect faults.
    pub fn fire(&mut self, command: CommandId) -> bool {
        debug_assert!(self.is_enabled(command));
        let Self { wiring, now, flipped, work, changes, .. } = self;
        let changes = match wiring.additions(command) {
            Some(additions) => {
                let fits = |&(cell, amount): &(Cell, i64)| {
                    wiring.ranges[cell as usize].contains(now.state.0[cell as usize].saturating_add(amount))
                };
                if !additions.iter().all(fits) {
                    return false;
                }
                additions
            }
            None => {
                *work += 50 + now.state.0.len() as u64;
                let Ok(target) = wiring.semantics.fire(&wiring.circuit.model.commands[command], &now.state) else {
                    return false;
                };
                let (mark, differences) =
                    (changes.len(), target.0.iter().zip(&now.state.0).map(|(new, old)| new.wrapping_sub(*old)));
                changes.extend((0..).zip(differences).filter(|&(_, amount)| amount != 0));
                self.marks.push(mark);
                &changes[mark..]
            }
        };
        Ripple { wiring, now, flipped, work }.apply(changes, 1);
        self.path.push(command);
        self.work += 8;
        true
    }

    /// Takes back the last step, of which there must be one.
    pub fn undo(&mut self) {
        let Self { wiring, now, flipped, work, changes, .. } = self;
        let mut ripple = Ripple { wiring, now, flipped, work };
        match wiring.additions(self.path.pop().expect("there is a step to take back")) {
            Some(additions) => ripple.apply(additions, -1),
            None => {
                let mark = self.marks.pop().expect("each such step has a mark");
                ripple.apply(&changes[mark..], -1);
                changes.truncate(mark);
            }
        }
    }

    /// Goes back to the initial state.
    pub fn restart(&mut self) {
        let Self { now, start, .. } = self;
        now.state.0.copy_from_slice(&start.state.0);
        now.levels.copy_from_slice(&start.levels);
        now.places.copy_from_slice(&start.places);
        now.enabled.clone_from(&start.enabled);
        now.fingerprint = start.fingerprint;
        self.work += 20 + (now.levels.len() + now.state.0.len()) as u64 / 8;
        self.path.clear();
        self.marks.clear();
        self.changes.clear();
        self.flipped.clear();
    }

    /// Has [`Stepper::take_flipped`] report a gate, or no longer.
    pub fn watch(&mut self, literal: Literal, is_watched: bool) {
        self.wiring.is_watched[literal.gate] = is_watched;
    }

    /// The present value of a watched gate that may have changed.
    pub fn take_flipped(&mut self) -> Option<Literal> {
        self.flipped.pop().map(|gate| Literal { gate, holds: self.now.levels[gate] >= 0 })
    }

    /// Moves the threshold of a [meter](Circuit::meter) that holds to just above its present value, and
    /// returns by how much.
    pub fn raise(&mut self, meter: Literal) -> i64 {
        let excess = self.now.levels[meter.gate] + 1;
        self.now.levels[meter.gate] -= excess;
        self.start.levels[meter.gate] -= excess;
        excess
    }
}

#[cfg(test)]
mod tests;
