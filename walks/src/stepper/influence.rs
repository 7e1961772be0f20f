//! Which commands can move which conditions, and two things that follow from that in a given state.
//!
//! The *horizon* is what may still change: a least fixpoint that starts from the enabled commands and ignores that a
//! step also takes something away. A *stubborn set* (Valmari, 1989) has commands whose enabled members can be moved to
//! the front of any path on which they are the first of the set.

use spelunk_ir::{CommandId, IdVec};

use super::circuit::{Gate, GateId};
use super::{Guide, Literal, Stepper};

/// A value for each literal.
struct ByLiteral<T>(IdVec<GateId, [T; 2]>);

pub(crate) struct Influence {
    /// For a literal that is no conjunction, the commands that bring it nearer; and for each command those literals.
    movers: ByLiteral<Vec<CommandId>>,
    moved: IdVec<CommandId, Vec<Literal>>,
    /// For each guard, the literals that it is made of, each with the sign that helps it; and the reverse.
    needs: IdVec<CommandId, Vec<Literal>>,
    needers: ByLiteral<Vec<CommandId>>,
    /// Whether all commands commute, unless one disables the other.
    commutes: bool,
    /// For each gate, how many more of its operands must be able to change before it is.
    lacks: IdVec<GateId, i64>,
    changing: Vec<GateId>,
    set: Closure,
}

/// A stubborn set under construction. What belongs to it has the present stamp.
struct Closure {
    stamp: u64,
    members: IdVec<CommandId, u64>,
    barred: ByLiteral<u64>,
    spared: ByLiteral<u64>,
    /// The members that have yet to be looked at, and all the enabled ones.
    disabled: Vec<CommandId>,
    enabled: Vec<CommandId>,
    work: usize,
}

/// What a stubborn set starts from.
#[derive(Clone, Copy)]
pub(crate) enum Seed<'a> {
    /// False conditions, none of which can then come true without a member.
    Goals(&'a [Literal]),
    /// An enabled command. Then no enabled member can be disabled from outside.
    Command(CommandId),
}

impl<T: Clone + Default> ByLiteral<T> {
    fn new(gates: usize) -> Self {
        Self(vec![Default::default(); gates].into())
    }

    fn of(&self, literal: Literal) -> &T {
        &self.0[literal.gate][usize::from(literal.holds)]
    }

    fn at(&mut self, literal: Literal) -> &mut T {
        &mut self.0[literal.gate][usize::from(literal.holds)]
    }
}

impl Stepper<'_> {
    /// The literals that `literal` is made of and that are no conjunctions, each with the sign that helps it.
    fn leaves(&self, literal: Literal, leaves: &mut Vec<Literal>) {
        match &self.wiring.circuit.gates[literal.gate] {
            Gate::And(operands) => operands.iter().for_each(|&operand| self.leaves(operand.is(literal.holds), leaves)),
            _ => leaves.push(literal),
        }
    }
}

impl Influence {
    pub fn new(stepper: &Stepper<'_>, guide: &mut Guide) -> Self {
        let (gates, commands) = (&stepper.wiring.circuit.gates, &stepper.model().commands);
        let (mut movers, mut needers) = (ByLiteral::new(gates.len()), ByLiteral::<Vec<_>>::new(gates.len()));
        let mut moved: IdVec<CommandId, _> = vec![Vec::new(); commands.len()].into();
        let mut needs = moved.clone();
        for literal in gates.ids().flat_map(|gate| [false, true].map(|holds| Literal { gate, holds })) {
            *movers.at(literal) = guide.movers(stepper, literal).to_vec();
            movers.of(literal).iter().for_each(|&command| moved[command].push(literal));
        }
        for command in commands.ids() {
            stepper.leaves(Literal::enabled(command), &mut needs[command]);
            needs[command].iter().for_each(|&literal| needers.at(literal).push(command));
        }
        let set = Closure {
            stamp: 0,
            members: vec![0; commands.len()].into(),
            barred: ByLiteral::new(gates.len()),
            spared: ByLiteral::new(gates.len()),
            disabled: Vec::new(),
            enabled: Vec::new(),
            work: 0,
        };
        let (commutes, lacks) = (stepper.wiring.additions.iter().all(Option::is_some), vec![0; gates.len()].into());
        Self { movers, moved, needs, needers, commutes, lacks, changing: Vec::new(), set }
    }

    /// Sets the flag of each command that may make `literal` false.
    pub fn flag_threats(&self, stepper: &Stepper<'_>, literal: Literal, flags: &mut IdVec<CommandId, bool>) {
        let mut leaves = Vec::new();
        stepper.leaves(!literal, &mut leaves);
        leaves.into_iter().flat_map(|leaf| self.movers.of(leaf)).for_each(|&command| flags[command] = true);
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

    pub fn has_stubborn_sets(&self) -> bool {
        self.commutes
    }

    /// The enabled members of a stubborn set, if they are fewer than `limit` and none of them is `unwanted`.
    pub fn stubborn(
        &mut self,
        stepper: &mut Stepper<'_>,
        seed: Seed<'_>,
        limit: usize,
        unwanted: impl Fn(CommandId) -> bool,
    ) -> Option<&[CommandId]> {
        debug_assert!(self.commutes);
        let Self { set, movers, moved, needs, needers, .. } = self;
        (set.stamp, set.work) = (set.stamp + 1, 10);
        set.enabled.clear();
        set.disabled.clear();
        match seed {
            Seed::Goals(goals) => goals.iter().for_each(|&goal| set.bar(stepper, movers, goal)),
            Seed::Command(command) => set.add(stepper, &[command]),
        }
        let mut done = 0;
        let is_found = loop {
            if set.enabled.len() >= limit {
                break false;
            } else if let Some(&command) = set.enabled.get(done) {
                if unwanted(command) {
                    break false;
                }
                done += 1;
                moved[command].iter().for_each(|&literal| set.spare(stepper, needers, !literal));
                if let Seed::Command(_) = seed {
                    needs[command].iter().for_each(|&literal| set.bar_leaf(stepper, movers, !literal));
                }
            } else if let Some(command) = set.disabled.pop() {
                set.bar(stepper, movers, Literal::enabled(command));
            } else {
                break true;
            }
        };
        stepper.charge(set.work);
        is_found.then_some(&set.enabled)
    }
}

impl Closure {
    fn add(&mut self, stepper: &Stepper<'_>, commands: &[CommandId]) {
        self.work += 2 + 2 * commands.len();
        for &command in commands {
            if std::mem::replace(&mut self.members[command], self.stamp) != self.stamp {
                if stepper.is_enabled(command) { &mut self.enabled } else { &mut self.disabled }.push(command);
            }
        }
    }

    /// Adds the commands that need `literal`, which a member may take from them.
    fn spare(&mut self, stepper: &Stepper<'_>, needers: &ByLiteral<Vec<CommandId>>, literal: Literal) {
        if std::mem::replace(self.spared.at(literal), self.stamp) != self.stamp {
            self.add(stepper, needers.of(literal));
        }
    }

    fn bar_leaf(&mut self, stepper: &Stepper<'_>, movers: &ByLiteral<Vec<CommandId>>, literal: Literal) {
        if std::mem::replace(self.barred.at(literal), self.stamp) != self.stamp {
            self.add(stepper, movers.of(literal));
        }
    }

    /// Sees to it that `literal`, which is false, stays so until a member fires.
    fn bar(&mut self, stepper: &Stepper<'_>, movers: &ByLiteral<Vec<CommandId>>, literal: Literal) {
        let Gate::And(operands) = &stepper.wiring.circuit.gates[literal.gate] else {
            return self.bar_leaf(stepper, movers, literal);
        };
        self.work += 4 + 2 * operands.len();
        if std::mem::replace(self.barred.at(literal), self.stamp) == self.stamp {
            return;
        } else if !literal.holds {
            return operands.iter().for_each(|&operand| self.bar(stepper, movers, !operand));
        }
        let missing = || operands.iter().copied().filter(|&operand| !stepper.holds(operand));
        let scapegoat = match stepper.now.levels[literal.gate] {
            -1 => missing().next(),
            _ if missing().any(|operand| *self.barred.of(operand) == self.stamp) => None,
            _ => missing().min_by_key(|&operand| self.price(stepper, movers, operand)),
        };
        scapegoat.into_iter().for_each(|operand| self.bar(stepper, movers, operand));
    }

    /// Roughly what barring `literal` would add. Enabled commands weigh most.
    fn price(&mut self, stepper: &Stepper<'_>, movers: &ByLiteral<Vec<CommandId>>, literal: Literal) -> usize {
        const ENABLED: usize = 16;
        if let Gate::And(operands) = &stepper.wiring.circuit.gates[literal.gate] {
            return ENABLED * operands.len();
        }
        let (seen, unseen) = movers.of(literal).split_at(movers.of(literal).len().min(16));
        self.work += 2 + 2 * seen.len();
        let new = seen.iter().filter(|&&command| self.members[command] != self.stamp);
        new.map(|&command| if stepper.is_enabled(command) { ENABLED } else { 1 }).sum::<usize>() + unseen.len()
    }
}
