//! The token game, for taking a lifted run on into a deadlock.

use spelunk_ir::{CommandId, Firing, IdVec, Model, VarId};

use super::history::repeat;

type Tokens = IdVec<VarId, i64>;

#[derive(Clone, Debug)]
pub(super) struct Game {
    initial: Tokens,
    firings: IdVec<CommandId, Firing>,
}

impl Game {
    pub fn new(model: &Model, firings: Vec<Firing>) -> Self {
        Self { initial: model.variables.iter().map(|place| place.initial[0]).collect(), firings: firings.into() }
    }

    pub fn is_stuck_after(&self, steps: &[CommandId]) -> bool {
        let tokens = self.after(steps);
        !self.firings.iter().any(|firing| is_enabled(firing, &tokens))
    }

    /// Extends `steps` until nothing is enabled. Where a reduced net is stuck, the original has only finitely many
    /// invisible steps left, so any choice will do.
    pub fn finish(&self, steps: &mut Vec<CommandId>) -> Option<()> {
        let mut tokens = self.after(steps);
        loop {
            let before = steps.len();
            for (transition, firing) in self.firings.entries() {
                while is_enabled(firing, &tokens) {
                    fire(firing, &mut tokens);
                    repeat(steps, transition, 1)?;
                }
            }
            if steps.len() == before {
                return Some(());
            }
        }
    }

    fn after(&self, steps: &[CommandId]) -> Tokens {
        let mut tokens = self.initial.clone();
        steps.iter().for_each(|&step| fire(&self.firings[step], &mut tokens));
        tokens
    }
}

fn is_enabled(firing: &Firing, tokens: &Tokens) -> bool {
    firing.transfer.changes.iter().all(|arc| tokens[arc.variable] >= arc.needs)
        && firing.clauses.iter().all(|clause| clause.0.iter().any(|test| test.holds(tokens[test.variable()])))
}

fn fire(firing: &Firing, tokens: &mut Tokens) {
    firing.resets.iter().for_each(|&place| tokens[place] = 0);
    firing.transfer.changes.iter().for_each(|arc| tokens[arc.variable] = tokens[arc.variable].saturating_add(arc.adds));
}
