//! Stubborn sets for the state of a stepper. The runtime's closure grows them, on tables that are read off the circuit.
//!
//! The conflicts of a command stay in parts, one for each literal that it moves, so the tables grow only with the circuit.

use std::cell::OnceCell;

use spelunk_base::Lists;
use spelunk_ir::{CommandId, Id, IdVec};
use spelunk_runtime::stubborn::{Atom, Closure, Commands, Condition, Remedy, Situation, scratch_words};

use super::circuit::Gate;
use super::{Influence, Literal, Stepper};

pub(crate) struct StubbornSets {
    tables: Tables,
    scratch: Vec<u64>,
}

struct Tables {
    /// Most are never needed, so each is made when it is.
    atoms: IdVec<Literal, OnceCell<Box<Atom>>>,
    conditions: IdVec<Literal, OnceCell<Box<Condition>>>,
    needer_sets: IdVec<Literal, OnceCell<Commands>>,
    /// For each guard, the literals that it is made of, each with the sign that helps it; and the reverse.
    needs: Lists<CommandId, Literal>,
    needers: Lists<Literal, CommandId>,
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
    pub fn new(stepper: &Stepper<'_>) -> Option<Self> {
        (!stepper.wiring.only_adds.contains(&false)).then_some(())?;
        let (literals, commands) = (2 * stepper.wiring.circuit.gates.len(), &stepper.model().commands);
        let (mut pairs, mut leaves) = (Vec::new(), Vec::new());
        for command in commands.ids() {
            stepper.leaves(Literal::enabled(command), &mut leaves);
            pairs.extend(leaves.drain(..).map(|literal| (command, literal)));
        }
        let tables = Tables {
            atoms: (0..literals).map(|_| OnceCell::new()).collect(),
            conditions: (0..literals).map(|_| OnceCell::new()).collect(),
            needer_sets: (0..literals).map(|_| OnceCell::new()).collect(),
            needs: Lists::group(commands.len(), pairs.iter().copied()),
            needers: Lists::group(literals, pairs.iter().map(|&(command, literal)| (literal, command))),
        };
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
        let (commands, enabled) = (self.tables.needs.count(), stepper.enabled());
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
        self.conditions[literal].get_or_init(|| condition(stepper, literal).into())
    }

    fn atom(&self, influence: &Influence, literal: Literal) -> &Atom {
        let remedy = || Remedy { enablers: set(&influence.movers[literal]), ..Remedy::default() };
        self.atoms[literal].get_or_init(|| Atom { remedy: remedy(), ..Atom::default() }.into())
    }

    fn needers(&self, literal: Literal) -> &Commands {
        self.needer_sets[literal].get_or_init(|| set(&self.needers[literal]))
    }
}

fn set(commands: &[CommandId]) -> Commands {
    commands.iter().map(|command| command.index()).collect()
}

fn condition(stepper: &Stepper<'_>, literal: Literal) -> Condition {
    let Gate::And(operands) = &stepper.wiring.circuit.gates[literal.gate] else {
        return Condition::Atom(literal.index());
    };
    let parts = operands.iter().map(|operand| condition(stepper, operand.is(literal.holds))).collect();
    if literal.holds { Condition::All(parts) } else { Condition::Any(parts) }
}

impl<'a> Situation<'a> for Present<'a> {
    fn guard(&mut self, command: usize) -> &'a Condition {
        self.work += 12;
        self.tables.condition(self.stepper, Literal::enabled(CommandId::new(command)))
    }

    fn conflicts(&mut self, command: usize, mut add: impl FnMut(&Commands)) {
        let (tables, influence, command) = (self.tables, self.influence, CommandId::new(command));
        let disabled = influence.moved[command].iter().map(|&literal| tables.needers(!literal));
        let needs = if let Seed::Command(_) = self.seed { &tables.needs[command][..] } else { &[] };
        for commands in disabled.chain(needs.iter().map(|&literal| &tables.atom(influence, !literal).remedy.enablers)) {
            self.work += 2 + commands.bytes() / 8;
            add(commands);
        }
    }

    fn false_atom(&mut self, number: usize) -> Option<(&'a Atom, usize)> {
        let literal = Literal::new(number);
        self.work += 1;
        let atom = (!self.stepper.holds(literal)).then(|| self.tables.atom(self.influence, literal))?;
        self.work += 2 + atom.remedy.enablers.bytes() / 8;
        Some((atom, 0))
    }
}
