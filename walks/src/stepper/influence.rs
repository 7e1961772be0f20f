//! Which commands can move which conditions, and what therefore may still change.
//!
//! That is the *horizon* of a state: a least fixpoint that starts from the enabled commands and ignores that a step also
//! takes something away.

use spelunk_base::Lists;
use spelunk_ir::{CommandId, Id, IdVec};

use super::circuit::{Gate, GateId};
use super::{Guide, Literal, Stepper};

pub(crate) struct Influence {
    /// For a literal that is no conjunction, the commands that bring it nearer; and for each command those literals.
    pub(super) movers: Lists<Literal, CommandId>,
    pub(super) moved: Lists<CommandId, Literal>,
    /// For each gate, how many more of its operands must be able to change before it is.
    lacks: IdVec<GateId, i64>,
    changing: Vec<GateId>,
}

impl Stepper<'_> {
    /// The literals that `literal` is made of and that are no conjunctions, each with the sign that helps it.
    pub(super) fn leaves(&self, literal: Literal, leaves: &mut Vec<Literal>) {
        match &self.wiring.circuit.gates[literal.gate] {
            Gate::And(operands) => operands.iter().for_each(|&operand| self.leaves(operand.is(literal.holds), leaves)),
            _ => leaves.push(literal),
        }
    }
}

impl Influence {
    pub fn new(stepper: &Stepper<'_>, guide: &mut Guide) -> Self {
        let (gates, commands) = (&stepper.wiring.circuit.gates, &stepper.model().commands);
        let mut pairs = Vec::new();
        for literal in (0..2 * gates.len()).map(Literal::new) {
            pairs.extend(guide.movers.of(stepper, literal).iter().map(|&command| (literal, command)));
        }
        Self {
            movers: Lists::group(2 * gates.len(), pairs.iter().copied()),
            moved: Lists::group(commands.len(), pairs.iter().map(|&(literal, command)| (command, literal))),
            lacks: vec![0; gates.len()].into(),
            changing: Vec::new(),
        }
    }

    /// The commands that may make `literal` false, some of them several times.
    pub fn threats(&self, stepper: &Stepper<'_>, literal: Literal) -> impl Iterator<Item = CommandId> {
        let mut leaves = Vec::new();
        stepper.leaves(!literal, &mut leaves);
        leaves.into_iter().flat_map(|leaf| &self.movers[leaf]).copied()
    }

    /// Finds the horizon of the present state, for [`Influence::may_change`].
    pub fn survey(&mut self, stepper: &mut Stepper<'_>) {
        let Self { lacks, changing, moved, .. } = self;
        let (wiring, mut work) = (&stepper.wiring, lacks.len());
        for ((lack, gate), &level) in lacks.iter_mut().zip(wiring.circuit.gates.iter()).zip(stepper.now.levels.iter()) {
            *lack = if matches!(gate, Gate::And(_)) { (-level).max(1) } else { 1 };
        }
        let mut loosen = |gate: GateId, changing: &mut Vec<GateId>| {
            work += 3;
            lacks[gate] -= 1;
            changing.extend((lacks[gate] == 0).then_some(gate));
        };
        let helps = |command| {
            moved[command].iter().filter(|&&literal| !stepper.holds(literal)).map(|literal: &Literal| literal.gate)
        };
        stepper.enabled().iter().flat_map(|&command| helps(command)).for_each(|gate| loosen(gate, changing));
        while let Some(gate) = changing.pop() {
            let held = stepper.holds(gate.into());
            if let Some(command) = wiring.circuit.command_of(gate).filter(|_| !held) {
                helps(command).for_each(|gate| loosen(gate, changing));
            }
            let counts = |parent: &&Literal| parent.holds != held || stepper.holds(parent.gate.into());
            wiring.parents[gate].iter().filter(counts).for_each(|parent| loosen(parent.gate, changing));
        }
        stepper.charge(2 * work);
    }

    /// If not, `literal` has one value in all states that can be reached from that of the last survey.
    pub fn may_change(&self, literal: Literal) -> bool {
        self.lacks[literal.gate] <= 0
    }
}
