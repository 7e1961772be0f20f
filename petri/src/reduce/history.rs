//! The way back from a run of the reduced net to one of the original.
//!
//! Most rules only add transitions that stand for sequences of older ones. The few that need more say so in a layer,
//! which turns a run of the net just after them into one of the net just before.

use std::fmt::Debug;
use std::mem;
use std::sync::Arc;

use spelunk_ir::{CommandId, Id};

/// The most steps in a lifted run.
pub(super) const MOST_STEPS: usize = 1 << 23;

/// Two older transitions, each with the number of times that it fires.
pub(super) type Recipe = [(CommandId, i64); 2];

/// Some steps, and then others that repeat for ever, if there are any.
pub(super) struct Run {
    pub stem: Vec<CommandId>,
    pub cycle: Vec<CommandId>,
}

pub(super) trait Layer: Debug + Send + Sync {
    /// Gives `None` if the run gets too long.
    fn undo(&self, run: Run) -> Option<Run>;
}

/// The time from the start, or from one layer, to the next layer.
#[derive(Clone, Debug)]
struct Era {
    layer: Option<Arc<dyn Layer>>,
    /// The transitions that there had been when it began.
    older: usize,
    /// The steps by which the initial marking moved on.
    prelude: Vec<(CommandId, i64)>,
}

#[derive(Clone, Debug)]
pub(super) struct History {
    /// For each transition after the original ones, its recipe and the first original that it fires.
    recipes: Vec<(Recipe, CommandId)>,
    eras: Vec<Era>,
}

impl History {
    pub fn new(originals: usize) -> Self {
        Self { recipes: Vec::new(), eras: vec![Era { layer: None, older: originals, prelude: Vec::new() }] }
    }

    pub fn record(&mut self, recipe: Recipe) {
        self.recipes.push((recipe, self.namesake(recipe[0].0)));
    }

    pub fn begin_with(&mut self, transition: CommandId, times: i64) {
        self.eras.last_mut().expect("there is a first era").prelude.push((transition, times));
    }

    /// Adds a layer that speaks of the transitions so far.
    pub fn cover(&mut self, layer: impl Layer + 'static) {
        let older = self.eras[0].older + self.recipes.len();
        self.eras.push(Era { layer: Some(Arc::new(layer)), older, prelude: Vec::new() });
    }

    /// An original transition that is part of `transition`.
    pub fn namesake(&self, transition: CommandId) -> CommandId {
        transition.index().checked_sub(self.eras[0].older).map_or(transition, |made| self.recipes[made].1)
    }

    pub fn undo(&self, mut run: Run) -> Option<Run> {
        for era in self.eras.iter().rev() {
            let once = |steps: Vec<CommandId>| steps.into_iter().map(|step| (step, 1));
            run.stem = self.expand(era.prelude.iter().copied().chain(once(mem::take(&mut run.stem))), era.older)?;
            run.cycle = self.expand(once(mem::take(&mut run.cycle)), era.older)?;
            if let Some(layer) = &era.layer {
                run = layer.undo(run)?;
            }
        }
        Some(run)
    }

    /// `steps` in terms of the first `older` transitions.
    fn expand(&self, steps: impl Iterator<Item = (CommandId, i64)>, older: usize) -> Option<Vec<CommandId>> {
        let (mut expanded, mut pending) = (Vec::new(), Vec::new());
        for step in steps {
            pending.push(step);
            while let Some((transition, times)) = pending.pop() {
                if transition.index() < older {
                    repeat(&mut expanded, transition, times)?;
                } else if times > 0 {
                    let ([first, second], _) = self.recipes[transition.index() - self.eras[0].older];
                    pending.extend([(transition, times - 1), second, first]);
                }
            }
        }
        Some(expanded)
    }
}

/// Appends `transition` that many `times`, unless the run gets too long.
pub(super) fn repeat(steps: &mut Vec<CommandId>, transition: CommandId, times: i64) -> Option<()> {
    let length = steps.len().checked_add(usize::try_from(times).ok()?).filter(|&length| length <= MOST_STEPS)?;
    steps.resize(length, transition);
    Some(())
}
