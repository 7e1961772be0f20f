//! Stubborn sets for the state of a stepper. The runtime's closure grows them, on tables that are read off the circuit.
//!
//! The conflicts of a command stay in parts, one for each literal that it moves, so the tables grow only with the circuit.

use std::cell::OnceCell;

use spelunk_ir::{CommandId, Id, IdVec};
use spelunk_runtime::stubborn::{Atom, Closure, Commands, Condition, Remedy, Situation, scratch_words};

use super::circuit::{Gate, GateId};
use super::influence::ByLiteral;
use super::{Influence, Literal, Stepper};

pub(crate) struct StubbornSets {
    tables: Tables,
    scratch: Vec<u64>,
}

struct Tables {
    atoms: ByLiteral<Atom>,
    conditions: ByLiteral<OnceCell<Condition>>,
    /// For each guard, the literals that it is made of, each with the sign that helps it; and the reverse.
    needs: IdVec<CommandId, Vec<Literal>>,
    needers: ByLiteral<Commands>,
}

/// What a stubborn set starts from.
#[derive(Clone, Copy)]
pub(crate) enum Seed<'a> {
    /// False conditions, none of which can then come true without a member.
    Goals(&'a [Literal]),
    /// An enabled command. Then no enabled member can be disabled from outside.
    Command(CommandId),
}

struct Present<'a> {
    tables: &'a Tables,
    influence: &'a Influence,
    stepper: &'a Stepper<'a>,
    seed: Seed<'a>,
    work: usize,
}

impl StubbornSets {
    /// There are none unless all commands commute, as long as one does not disable the other.
    pub fn new(stepper: &Stepper<'_>, influence: &Influence) -> Option<Self> {
        stepper.wiring.additions.iter().all(Option::is_some).then_some(())?;
        let (gates, commands) = (stepper.wiring.circuit.gates.len(), &stepper.model().commands);
        let mut needs: IdVec<CommandId, _> = vec![Vec::new(); commands.len()].into();
        let mut needers = ByLiteral::<Vec<_>>::new(gates);
        for command in commands.ids() {
            stepper.leaves(Literal::enabled(command), &mut needs[command]);
            needs[command].iter().for_each(|&literal| needers.at(literal).push(command));
        }
        let set = |commands: &Vec<CommandId>| Commands::from_iter(commands.iter().map(|command| command.index()));
        let atom =
            |movers: &_| Atom { remedy: Remedy { enablers: set(movers), ..Remedy::default() }, ..Atom::default() };
        let (atoms, conditions) = (influence.movers.map(atom), ByLiteral::new(gates));
        let tables = Tables { atoms, conditions, needs, needers: needers.map(set) };
        Some(Self { tables, scratch: vec![0; scratch_words(commands.len())] })
    }

    /// The enabled members of a stubborn set, if they are fewer than `limit` and none of them is `unwanted`.
    pub fn find(
        &mut self,
        (stepper, influence): (&mut Stepper<'_>, &Influence),
        seed: Seed<'_>,
        limit: usize,
        unwanted: &[&Commands],
    ) -> Option<Vec<CommandId>> {
        let (commands, enabled) = (self.tables.needs.len(), stepper.enabled());
        let work = 10 + enabled.len() + commands / 64 + unwanted.iter().map(|set| set.bytes() / 16).sum::<usize>();
        let present = Present { tables: &self.tables, influence, stepper, seed, work };
        let mut closure = Closure::new(present, commands, &mut self.scratch);
        closure.start(enabled.iter().map(|command| command.index()));
        unwanted.iter().for_each(|commands| closure.avoid(commands));
        closure.empty();
        match seed {
            Seed::Command(command) => closure.insert(command.index()),
            Seed::Goals(goals) => {
                for &goal in goals {
                    let is_false = closure.keep_false(self.tables.condition(stepper, goal));
                    assert!(is_false, "the search ends where a goal holds");
                }
            }
        }
        let set = closure.close(limit as u32).then(|| closure.taken().map(CommandId::new).collect());
        let work = closure.situation.work;
        stepper.charge(work);
        set
    }
}

impl Tables {
    fn condition(&self, stepper: &Stepper<'_>, literal: Literal) -> &Condition {
        self.conditions.of(literal).get_or_init(|| condition(stepper, literal))
    }
}

/// The atom of a literal has twice the number of its gate, and one more if it is no negation.
fn condition(stepper: &Stepper<'_>, literal: Literal) -> Condition {
    let Gate::And(operands) = &stepper.wiring.circuit.gates[literal.gate] else {
        return Condition::Atom(2 * literal.gate.index() + usize::from(literal.holds));
    };
    let parts = operands.iter().map(|operand| condition(stepper, operand.is(literal.holds))).collect();
    if literal.holds { Condition::All(parts) } else { Condition::Any(parts) }
}

impl<'a> Situation<'a> for Present<'a> {
    fn guard(&mut self, command: usize) -> &'a Condition {
        self.work += 4;
        self.tables.condition(self.stepper, Literal::enabled(CommandId::new(command)))
    }

    fn conflicts(&mut self, command: usize, mut add: impl FnMut(&Commands)) {
        let (tables, command) = (self.tables, CommandId::new(command));
        let disabled = self.influence.moved[command].iter().map(|&literal| tables.needers.of(!literal));
        let needs = if let Seed::Command(_) = self.seed { &tables.needs[command][..] } else { &[] };
        for commands in disabled.chain(needs.iter().map(|&literal| &tables.atoms.of(!literal).remedy.enablers)) {
            self.work += 2 + commands.bytes() / 8;
            add(commands);
        }
    }

    fn false_atom(&mut self, number: usize) -> Option<(&'a Atom, usize)> {
        let literal = Literal { gate: GateId::new(number / 2), holds: number % 2 == 1 };
        self.work += 1;
        let atom = (!self.stepper.holds(literal)).then(|| self.tables.atoms.of(literal))?;
        self.work += 2 + atom.remedy.enablers.bytes() / 8;
        Some((atom, 0))
    }
}
