//! Growing a set of commands until it is stubborn in one state.
//!
//! An enabled member brings in its conflicts, and a disabled one the enablers of a false part of its guard: the
//! scapegoat. Enabled members go first, so that scapegoats are picked when most is known about what they would add.

use spelunk_platform::cpu;

use super::commands::ones;
use super::worklist::Worklist;
use super::{Atom, Commands, Condition, Remedy};

/// What a scapegoat costs for each enabled command that it adds, where a disabled one costs 1.
const ENABLED_COST: u64 = 1 << 16;
/// What it costs if it adds a command that is to be avoided.
const AVOIDED_COST: u64 = 1 << 32;

/// How the commands bear on each other, and which atoms are false in the present state.
pub trait Situation<'a> {
    /// True exactly where `command` is enabled.
    fn guard(&mut self, command: usize) -> &'a Condition;

    /// Hands over the commands that a set needs if it has `command`, which is enabled.
    fn conflicts(&mut self, command: usize, add: impl FnMut(&Commands));

    /// The atom of this `number` if it is false, with the value that picks one of its exits.
    fn false_atom(&mut self, number: usize) -> Option<(&'a Atom, usize)>;
}

/// The set that is being grown for a state.
pub struct Closure<'a, S> {
    /// The model and the state.
    pub situation: S,
    pub(super) set: Set<'a>,
    /// Whether the way to a deadlock has been picked as a scapegoat.
    pub(super) wants_key: bool,
}

/// Each field has a bit for each command.
pub(super) struct Set<'a> {
    pub enabled: &'a mut [u64],
    pub members: &'a mut [u64],
    /// How many members are enabled.
    pub size: u32,
    /// Enabled commands with which a set is given up.
    pub avoided: &'a mut [u64],
    has_avoided: bool,
    /// The enabled and the disabled members that have not had their turn.
    ready: Worklist<'a>,
    waiting: Worklist<'a>,
}

/// The words of scratch memory that a [`Closure`] takes.
pub fn scratch_words(commands: usize) -> usize {
    5 * commands.div_ceil(64) + 2 * commands
}

impl Set<'_> {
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
}

impl<'a, S: Situation<'a>> Closure<'a, S> {
    /// For a model with so many `commands`, in [enough](scratch_words) scratch memory.
    pub fn new(situation: S, commands: usize, mut scratch: &'a mut [u64]) -> Self {
        let words = commands.div_ceil(64);
        let mut take = |words| scratch.split_off_mut(..words).expect("the caller brings enough");
        let set = Set {
            enabled: take(words),
            members: take(words),
            size: 0,
            avoided: take(words),
            has_avoided: false,
            ready: Worklist::new(take(words), take(commands)),
            waiting: Worklist::new(take(words), take(commands)),
        };
        Self { situation, set, wants_key: false }
    }

    /// Turns to a state, and returns how many commands are `enabled` there.
    #[inline(always)]
    pub fn start(&mut self, enabled: impl Iterator<Item = usize>) -> u32 {
        self.set.enabled.fill(0);
        self.set.avoided.fill(0);
        enabled.for_each(|command| self.set.enabled[command / 64] |= 1 << (command % 64));
        self.set.enabled.iter().map(|word| word.count_ones()).sum()
    }

    /// In this state, a set is to have none of `commands` that is enabled.
    #[inline(always)]
    pub fn avoid(&mut self, commands: &Commands) {
        commands.words().for_each(|(word, bits)| self.set.avoided[word] |= bits & self.set.enabled[word]);
    }

    /// Begins a set.
    #[inline(always)]
    pub fn empty(&mut self) {
        self.set.members.fill(0);
        self.wants_key = false;
        self.set.resume(0);
    }

    /// Makes `command` a member.
    #[inline(always)]
    pub fn insert(&mut self, command: usize) {
        self.set.add_word(command / 64, 1 << (command % 64));
    }

    /// The members that are enabled, in rising order.
    pub fn taken(&self) -> impl Iterator<Item = usize> {
        let words = self.set.members.iter().zip(&*self.set.enabled).enumerate();
        words.flat_map(|(word, (members, enabled))| ones(members & enabled).map(move |bit| 64 * word + bit))
    }

    /// Gives each member its turn. Returns `false` once `limit` members are enabled, or one is to be avoided.
    #[inline(always)]
    pub fn close(&mut self, limit: u32) -> bool {
        while self.set.size < limit && !self.set.has_avoided {
            if let Some(command) = self.set.ready.take() {
                self.situation.conflicts(
                    command,
                    #[inline(always)]
                    |conflicts| self.set.add(conflicts),
                );
            } else if let Some(command) = self.set.waiting.take() {
                let guard = self.situation.guard(command);
                let is_false = self.keep_false(guard);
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
            self.set.members[word] |= bits;
            self.set.waiting.remove(word, bits);
        }
        self.set.add(&remedy.enablers);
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
        let (atom, value) = self.situation.false_atom(number)?;
        let key_cost = if atom.asks_deadlock && !self.wants_key { ENABLED_COST } else { 0 };
        let cost = self.set.cost(&atom.remedy.enablers) + key_cost;
        Some(match atom.exits.get(value).map(|exit| (self.set.cost(&exit.enablers), exit)) {
            Some((less, exit)) if less <= cost => (less, Scapegoat::Atom(exit, false)),
            _ => (cost, Scapegoat::Atom(&atom.remedy, atom.asks_deadlock)),
        })
    }
}

/// A false part of a condition.
#[derive(Clone, Copy)]
enum Scapegoat<'a> {
    /// The remedy for an atom, and whether that asks for a deadlock.
    Atom(&'a Remedy, bool),
    Nested(&'a Condition),
}
