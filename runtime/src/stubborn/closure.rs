//! Growing a set of commands until it is stubborn in one state.
//!
//! An enabled member brings in its conflicts, and a disabled one the enablers of a false part of its guard: the
//! scapegoat. Enabled members go first, so that scapegoats are picked when most is known about what they would add.

use spelunk_platform::cpu;

use super::worklist::Worklist;
use super::{Commands, Condition, Plan, Reduced, Remedy, Test};
use crate::batch::Query;

/// What a scapegoat costs for each enabled command that it adds, where a disabled one costs 1.
const ENABLED_COST: u64 = 1 << 16;
/// What it costs if it adds a command that is to be avoided.
const AVOIDED_COST: u64 = 1 << 32;

/// A state, and the set that is being grown for it.
pub(super) struct Closure<'a> {
    reduced: &'a Reduced<'a>,
    state: &'a [u64],
    is_deadlock: bool,
    pub enabled: &'a mut [u64],
    pub members: &'a mut [u64],
    /// How many members are enabled.
    pub size: u32,
    /// Enabled commands with which a set is given up.
    pub avoided: &'a mut [u64],
    has_avoided: bool,
    /// Whether the way to a deadlock has been picked as a scapegoat.
    pub wants_key: bool,
    /// The enabled and the disabled members that have not had their turn.
    ready: Worklist<'a>,
    waiting: Worklist<'a>,
    /// For each probe, one bit for whether it has been asked in this state, and one for the answer.
    asked: &'a mut [u64],
    answers: &'a mut [u64],
    registers: &'a mut [u64],
}

impl<'a> Closure<'a> {
    /// The words of scratch memory that it takes, beside those of the system.
    pub fn scratch_words(commands: usize, probes: usize) -> usize {
        5 * commands.div_ceil(64) + 2 * commands + 2 * probes.div_ceil(64)
    }

    pub fn new(reduced: &'a Reduced<'a>, mut scratch: &'a mut [u64]) -> Self {
        let commands = reduced.rules.commands.len();
        let (words, probe_words) = (commands.div_ceil(64), reduced.probes.div_ceil(64));
        let mut take = |words| scratch.split_off_mut(..words).expect("the shape asks for enough");
        Self {
            reduced,
            state: &[],
            is_deadlock: false,
            enabled: take(words),
            members: take(words),
            size: 0,
            avoided: take(words),
            has_avoided: false,
            wants_key: false,
            ready: Worklist::new(take(words), take(commands)),
            waiting: Worklist::new(take(words), take(commands)),
            asked: take(probe_words),
            answers: take(probe_words),
            registers: scratch,
        }
    }

    /// Turns to `state`, and returns how many commands are enabled.
    #[inline(always)]
    pub fn start(&mut self, state: &'a [u64], enabled: impl Iterator<Item = usize>, plan: &Plan) -> u32 {
        for bits in [&mut self.enabled, &mut self.avoided, &mut self.asked] {
            bits.fill(0);
        }
        enabled.for_each(|command| self.enabled[command / 64] |= 1 << (command % 64));
        plan.barred.words().for_each(|(word, bits)| self.avoided[word] = bits & self.enabled[word]);
        let count = self.enabled.iter().map(|word| word.count_ones()).sum();
        (self.state, self.is_deadlock) = (state, count == 0);
        count
    }

    #[inline(always)]
    pub fn empty(&mut self) {
        self.members.fill(0);
        self.wants_key = false;
        self.resume(0);
    }

    /// Takes the members, of which `size` are enabled, to have had their turn.
    #[inline(always)]
    pub fn resume(&mut self, size: u32) {
        (self.size, self.has_avoided) = (size, false);
        self.ready.clear();
        self.waiting.clear();
    }

    #[inline(always)]
    pub fn add_word(&mut self, word: usize, bits: u64) {
        let new = bits & !self.members[word];
        if new != 0 {
            let enabled = new & self.enabled[word];
            self.members[word] |= new;
            self.size += enabled.count_ones();
            self.has_avoided |= new & self.avoided[word] != 0;
            self.ready.add(word, enabled);
            self.waiting.add(word, new ^ enabled);
        }
    }

    #[inline(always)]
    pub fn add(&mut self, commands: &Commands) {
        for (word, bits) in commands.words() {
            self.add_word(word, bits);
        }
    }

    #[inline(always)]
    pub fn add_threats(&mut self, key: usize) {
        self.add(&self.reduced.rules.commands[key].threats);
    }

    /// Gives each member its turn. Returns `false` once `limit` members are enabled, or one is to be avoided.
    #[inline(always)]
    pub fn close(&mut self, plan: &Plan, limit: u32) -> bool {
        let rules = &self.reduced.rules.commands;
        while self.size < limit && !self.has_avoided {
            if let Some(command) = self.ready.take() {
                self.add(&rules[command].conflicts);
                if plan.triggers.contains(command) {
                    self.add(&plan.implied);
                }
            } else if let Some(command) = self.waiting.take() {
                let is_false = self.keep_false(&rules[command].guard);
                assert!(is_false, "the guard of a disabled command is false");
            } else {
                return true;
            }
        }
        false
    }

    /// Adds commands without which `condition` stays false. If it is true, the set is of no use afterwards.
    #[inline(always)]
    pub fn keep_false(&mut self, condition: &'a Condition) -> bool {
        let parts = match condition {
            Condition::All(parts) => parts,
            Condition::Any(parts) => return self.keep_all_false(parts),
            Condition::Atom(_) => std::slice::from_ref(condition),
        };
        match self.cheapest(parts) {
            Some((_, Scapegoat::Atom(remedy, asks_deadlock))) => self.apply(remedy, asks_deadlock),
            Some((_, Scapegoat::Nested(nested))) => return self.keep_all_false(std::slice::from_ref(nested)),
            None => return false,
        }
        true
    }

    fn keep_all_false(&mut self, parts: &'a [Condition]) -> bool {
        cpu::accelerated(
            #[inline(always)]
            || {
                for part in parts {
                    if !self.keep_false(part) {
                        return false;
                    }
                }
                true
            },
        )
    }

    #[inline(always)]
    fn apply(&mut self, remedy: &Remedy, asks_deadlock: bool) {
        self.wants_key |= asks_deadlock;
        // These need no scapegoat of their own, and as members they cost no other scapegoat anything.
        for (word, bits) in remedy.blocked.words() {
            self.members[word] |= bits;
            self.waiting.remove(word, bits);
        }
        self.add(&remedy.enablers);
    }

    /// Of the `parts` that are false, the one that seems to add least, with its cost.
    #[inline(always)]
    fn cheapest(&mut self, parts: &'a [Condition]) -> Option<(u64, Scapegoat<'a>)> {
        let mut best: Option<(u64, Scapegoat<'a>)> = None;
        for part in parts {
            let offer = match part {
                Condition::Atom(atom) => self.offer(*atom),
                nested => self.nested_cost(nested).map(|cost| (cost, Scapegoat::Nested(nested))),
            };
            match offer {
                Some((0, _)) => return offer,
                Some((cost, _)) if best.is_none_or(|(least, _)| cost < least) => best = offer,
                _ => {}
            }
        }
        best
    }

    fn nested_cost(&mut self, condition: &'a Condition) -> Option<u64> {
        let parts = if let Condition::Any(parts) = condition { parts } else { std::slice::from_ref(condition) };
        parts.iter().try_fold(0u64, |sum, part| {
            let choices = if let Condition::All(choices) = part { choices } else { std::slice::from_ref(part) };
            Some(sum.saturating_add(self.cheapest(choices)?.0))
        })
    }

    #[inline(always)]
    fn offer(&mut self, number: usize) -> Option<(u64, Scapegoat<'a>)> {
        let reduced = self.reduced;
        let value = match &reduced.tests[number] {
            Test::Field(test) => Some(test.value(self.state)).filter(|&value| !test.accepts(value))?,
            Test::Probe(probe) => (!self.ask(*probe)).then_some(-1)?,
        };
        let atom = &reduced.rules.atoms[number];
        let key_cost = if atom.asks_deadlock && !self.wants_key { ENABLED_COST } else { 0 };
        let cost = self.cost(&atom.remedy.enablers) + key_cost;
        Some(match atom.exits.get(value as usize).map(|exit| (self.cost(&exit.enablers), exit)) {
            Some((less, exit)) if less <= cost => (less, Scapegoat::Atom(exit, false)),
            _ => (cost, Scapegoat::Atom(&atom.remedy, atom.asks_deadlock)),
        })
    }

    #[inline(always)]
    fn cost(&self, commands: &Commands) -> u64 {
        let mut cost = 0;
        for (word, bits) in commands.words() {
            let new = bits & !self.members[word];
            cost += u64::from(new.count_ones())
                + u64::from((new & self.enabled[word]).count_ones()) * ENABLED_COST
                + u64::from(new & self.avoided[word] != 0) * AVOIDED_COST;
        }
        cost
    }

    fn ask(&mut self, probe: u32) -> bool {
        let (word, bit) = (probe as usize / 64, 1 << (probe % 64));
        if self.asked[word] & bit == 0 {
            let mut query = [Query { probe, deadlock: self.is_deadlock.into(), ..Query::default() }];
            self.reduced.system.evaluate(self.state, &mut query, self.registers);
            let is_true = query[0].value != 0 || query[0].fault != 0;
            self.asked[word] |= bit;
            self.answers[word] = self.answers[word] & !bit | if is_true { bit } else { 0 };
        }
        self.answers[word] & bit != 0
    }
}

/// A false part of a condition.
#[derive(Clone, Copy)]
enum Scapegoat<'a> {
    /// The remedy for an atom, and whether that asks for a deadlock.
    Atom(&'a Remedy, bool),
    Nested(&'a Condition),
}
