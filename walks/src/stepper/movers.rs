//! The commands that may bring a literal nearer, worked out when they are first asked for.

use spelunk_base::Lists;
use spelunk_ir::{CommandId, IdVec};

use super::circuit::{CellId, Gate, GateId};
use super::{Literal, Stepper};

pub(super) struct Movers {
    /// For each cell, the commands that write it, with what they add if that is always the same.
    writers: Lists<CellId, (CommandId, Option<i64>)>,
    /// For each gate, where those that may make it false start in `found`, where those that may make it true do, and their end.
    bounds: IdVec<GateId, Option<[u32; 3]>>,
    found: Vec<CommandId>,
    effects: Vec<(CommandId, Option<i128>)>,
}

impl Movers {
    pub fn new(stepper: &Stepper<'_>) -> Self {
        let (wiring, mut writers) = (&stepper.wiring, Vec::new());
        for id in stepper.model().commands.ids() {
            match wiring.additions(id) {
                Some(additions) => writers.extend(additions.iter().map(|&(cell, by)| (CellId(cell), (id, Some(by))))),
                None => {
                    let summary = wiring.analyses.summary(id);
                    let cells = summary.writes.iter().flat_map(|write| wiring.circuit.cells(write.cell));
                    writers.extend(cells.map(|cell| (CellId(cell), (id, None))));
                }
            }
        }
        let (writers, bounds) =
            (Lists::group(wiring.ranges.len(), writers.iter().copied()), vec![None; wiring.circuit.gates.len()]);
        Self { writers, bounds: bounds.into(), found: Vec::new(), effects: Vec::new() }
    }

    /// A conjunction has none of its own.
    pub fn of(&mut self, stepper: &Stepper<'_>, literal: Literal) -> &[CommandId] {
        let bounds = self.bounds[literal.gate].unwrap_or_else(|| self.find(stepper, literal.gate));
        let side = usize::from(literal.holds);
        &self.found[bounds[side] as usize..bounds[side + 1] as usize]
    }

    fn find(&mut self, stepper: &Stepper<'_>, gate: GateId) -> [u32; 3] {
        let Self { writers, bounds, found, effects } = self;
        let circuit = &stepper.wiring.circuit;
        effects.clear();
        let mut add = |cell, factor: Option<i64>| {
            let effect = |amount: Option<i64>| Some(i128::from(factor?) * i128::from(amount?));
            effects.extend(writers[CellId(cell)].iter().map(|&(command, amount)| (command, effect(amount))));
        };
        match &circuit.gates[gate] {
            Gate::AtLeast(terms, _) => terms.iter().for_each(|&(cell, factor)| add(cell, Some(factor))),
            Gate::Opaque(expr) => circuit.cells_of(expr).into_iter().for_each(|cell| add(cell, None)),
            Gate::And(_) => {}
        }
        effects.sort_by_key(|&(command, _)| command);
        let start = found.len() as u32;
        let [middle, end] = [-1, 1].map(|sign| {
            let moves = |own: &&[(CommandId, Option<i128>)]| {
                own.iter().map(|&(_, effect)| effect).sum::<Option<i128>>().is_none_or(|sum| sum.signum() == sign)
            };
            found.extend(effects.chunk_by(|one, other| one.0 == other.0).filter(moves).map(|own| own[0].0));
            found.len() as u32
        });
        *bounds[gate].insert([start, middle, end])
    }
}
