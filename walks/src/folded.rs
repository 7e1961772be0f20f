//! Random walks on a coloured net that is kept folded. Each step looks for one binding, and changes the marking in place.

use fastrand::Rng;
use spelunk_base::{GaveUp, Meter};
use spelunk_ir::semantics::{Semantics, State};
use spelunk_ir::{CommandId, Expr, Model};
use spelunk_trace::Run;

/// The steps of the first walk. Later ones have up to 2^`MOST_DOUBLINGS` times as many.
const FIRST_LENGTH: usize = 64;
const MOST_DOUBLINGS: u32 = 14;

/// One walk after another. It is on the reference semantics, so what it meets needs no replay.
pub struct FoldedWalk<'m> {
    semantics: Semantics<'m>,
    state: State,
    /// The steps of the present walk.
    pub run: Run,
    rng: Rng,
    /// The commands, with those first that this walk prefers.
    order: Vec<CommandId>,
    /// In one of so many steps, the preferences change.
    patience: u32,
    walks: u32,
}

impl<'m> FoldedWalk<'m> {
    /// One that is at the initial marking.
    pub fn new(model: &'m Model, seed: u64) -> Self {
        let (semantics, order) = (Semantics::new(model), model.commands.ids().collect());
        Self {
            state: semantics.initial(),
            semantics,
            run: Run::default(),
            rng: Rng::with_seed(seed),
            order,
            patience: 1,
            walks: 1,
        }
    }

    /// The value of `expr` in the present marking, unless it faults.
    pub fn value(&self, expr: &Expr) -> Option<i64> {
        self.semantics.evaluate(expr, &self.state).ok()
    }

    /// Takes a step, or says that this walk is at its end and has to [restart](Self::restart).
    pub fn step(&mut self, meter: &Meter<'_>) -> Result<bool, GaveUp> {
        if self.run.steps.len() >= FIRST_LENGTH << (2 * self.walks.trailing_zeros()).min(MOST_DOUBLINGS) {
            return Ok(false);
        } else if self.rng.u32(..self.patience) == 0 {
            self.rng.shuffle(&mut self.order);
        }
        for &id in &self.order {
            let command = &self.semantics.model().commands[id];
            let first = &mut |size: u32| meter.spend(size as usize).ok().map(|()| self.rng.u32(..size));
            let binding = self.semantics.some_binding(command, &self.state, first).map_err(|_| GaveUp)?;
            meter.spend(1 + command.guard.len() + command.effect.len())?;
            if let Some(binding) = binding {
                self.semantics.advance(command, binding, &mut self.state).map_err(|_| GaveUp)?;
                self.run.steps.push(id);
                self.run.bindings.push(binding);
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Goes back to the initial marking. A walk that keeps its preferences for long fills or empties places.
    pub fn restart(&mut self, meter: &Meter<'_>) {
        meter.charge(self.state.0.len() / 16);
        (self.state, self.run, self.walks) = (self.semantics.initial(), Run::default(), self.walks.wrapping_add(1));
        self.patience = 1 << (4 * self.rng.u32(..4));
        self.rng.shuffle(&mut self.order);
    }
}
