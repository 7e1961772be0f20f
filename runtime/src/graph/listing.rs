//! A state graph as a stream, for which only the states are kept.
//!
//! One thread expands the states in the order in which it finds them, and takes the steps of each in the order of their
//! commands. So the numbers of the states depend on the model alone, and the set of states is its own queue.

use std::ops::ControlFlow;

use crate::batch::{Batch, NO_COMMAND, Status};
use crate::search::Ending;
use crate::store::{IndexedSet, Resources, StateId};
use crate::{Control, Crew, Cutoff, Expander, Stopwatch, System};

/// The most states that are expanded at once, and the most words that they take.
const BATCH_STATES: usize = 128;
const BATCH_WORDS: usize = 4096;

/// A state with its steps.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Entry<'a> {
    /// Its number. The initial state has 0, and the others follow without gaps.
    pub number: StateId,
    /// Its packed words.
    pub state: &'a [u64],
    /// The command of each step, or [`NO_COMMAND`].
    pub commands: &'a [u32],
    /// The number of the state after each step.
    pub targets: &'a [StateId],
}

/// Shows `visit` each reachable state of `system`, by rising number, until it has seen enough.
pub fn list(
    system: &dyn System,
    resources: &Resources,
    control: &Control,
    visit: impl FnMut(Entry<'_>) -> ControlFlow<()>,
) -> Ending {
    try_list(system, resources, control, visit).unwrap_or_else(Ending::Cutoff)
}

fn try_list(
    system: &dyn System,
    resources: &Resources,
    control: &Control,
    mut visit: impl FnMut(Entry<'_>) -> ControlFlow<()>,
) -> Result<Ending, Cutoff> {
    let words = system.shape().words();
    let mut numbering = Numbering { set: IndexedSet::new(words, resources)?, found: 0, numbers: Vec::new(), control };
    numbering.number(&system.shape().initial)?;
    let (mut expander, mut states, mut next) = (Expander::new(system, &resources.budget), Vec::new(), 0);
    while next < numbering.found {
        control.check()?;
        let count = ((numbering.found - next) as usize).min((BATCH_WORDS / words).clamp(1, BATCH_STATES));
        states.resize(count * words, 0);
        numbering.set.get_all(next..next + count as StateId, &mut states);
        let skip_rows = &[NO_COMMAND; BATCH_STATES][..count];
        let expansion = expander.expand(Batch { states: &states, skip_rows, skip_sets: &[] })?;
        let culprit = || states[expansion.states as usize * words..][..words].to_vec();
        match expansion.status {
            Status::Fault => return Ok(Ending::Fault(culprit())),
            Status::Outgrown => return Ok(Ending::Outgrown(culprit())),
            Status::Done | Status::Full => {}
        }
        let mut steps = Vec::from_iter(expander.edges().iter().zip(expander.targets().chunks_exact(words)));
        steps.sort_by_key(|(edge, _)| (edge.parent, edge.command));
        numbering.number(&Vec::from_iter(steps.iter().flat_map(|step| step.1).copied()))?;
        let (commands, mut end) = (Vec::from_iter(steps.iter().map(|step| step.0.command)), 0);
        for (state, &degree) in states.chunks_exact(words).zip(expander.degrees()) {
            let own = end..end + degree as usize;
            let (commands, targets) = (&commands[own.clone()], &numbering.numbers[own.clone()]);
            if visit(Entry { number: next, state, commands, targets }).is_break() {
                return Ok(Ending::Satisfied);
            }
            (end, next) = (own.end, next + 1);
        }
    }
    Ok(Ending::Exhausted)
}

struct Numbering<'a> {
    set: IndexedSet,
    found: StateId,
    /// Those of the states that were last numbered.
    numbers: Vec<StateId>,
    control: &'a Control,
}

impl Numbering<'_> {
    fn number(&mut self, states: &[u64]) -> Result<(), Cutoff> {
        loop {
            let (mut access, mut fresh) = (self.set.access(), Vec::new());
            let outcome = access.intern(states, &mut self.numbers, &mut fresh, &mut Stopwatch::default());
            access.leave();
            self.found += fresh.len() as StateId;
            match outcome {
                Ok(()) => return Ok(()),
                Err(_) => self.set.grow(Crew::new(1, self.control))?,
            }
        }
    }
}
