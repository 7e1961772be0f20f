//! Random walks on a coloured net that is kept folded. Each step looks for one binding, and changes the marking in place.

mod marking;

use fastrand::Rng;
use spelunk_base::{GaveUp, Meter};
use spelunk_ir::semantics::Semantics;
use spelunk_ir::{Binding, CommandId, Expr, IdVec, Level, Model, TempId};
use spelunk_trace::Run;

use self::marking::{Marking, Need};

/// The steps of the first walk. Later ones have up to 2^`MOST_DOUBLINGS` times as many.
const FIRST_LENGTH: usize = 64;
const MOST_DOUBLINGS: u32 = 14;

/// One walk after another. It is on the reference semantics, so what it meets needs no replay.
pub struct FoldedWalk<'m> {
    semantics: Semantics<'m>,
    marking: Marking,
    needs: IdVec<CommandId, Vec<Need>>,
    /// The steps of the present walk.
    pub run: Run,
    rng: Rng,
    /// The commands, with those first that this walk prefers.
    order: Vec<CommandId>,
    /// In one of so many steps, the preferences change.
    patience: u32,
    walks: u32,
    is_stuck: bool,
}

impl<'m> FoldedWalk<'m> {
    /// One that is at the initial marking.
    pub fn new(model: &'m Model, seed: u64) -> Self {
        let (semantics, order) = (Semantics::new(model), model.commands.ids().collect());
        Self {
            marking: Marking::initial(&semantics),
            needs: model.commands.iter().map(Need::all).collect(),
            semantics,
            run: Run::default(),
            rng: Rng::with_seed(seed),
            order,
            patience: 1,
            walks: 1,
            is_stuck: false,
        }
    }

    /// The value of `expr` in the present marking, unless it faults. The reference semantics tries every binding to
    /// know a deadlock, so it is asked only when the walk has found none.
    pub fn value(&self, expr: &Expr) -> Option<i64> {
        (self.is_stuck || *expr != Expr::Deadlock).then(|| self.semantics.evaluate(expr, &self.marking.state).ok())?
    }

    /// Takes a step, or says that this walk is at its end and has to [restart](Self::restart).
    pub fn step(&mut self, meter: &Meter<'_>) -> Result<bool, GaveUp> {
        if self.run.steps.len() >= FIRST_LENGTH << (2 * self.walks.trailing_zeros()).min(MOST_DOUBLINGS) {
            return Ok(false);
        } else if self.rng.u32(..self.patience) == 0 {
            self.rng.shuffle(&mut self.order);
        }
        for position in 0..self.order.len() {
            let id = self.order[position];
            if let Some(binding) = self.binding(id, meter)? {
                self.marking.fire(&self.semantics, &self.semantics.model().commands[id], binding).ok_or(GaveUp)?;
                self.run.steps.push(id);
                self.run.bindings.push(binding);
                return Ok(true);
            }
        }
        self.is_stuck = true;
        Ok(false)
    }

    /// One under which the command is enabled. The values of each binder are tried in a circle, from a random one on.
    fn binding(&mut self, id: CommandId, meter: &Meter<'_>) -> Result<Option<Binding>, GaveUp> {
        let Self { semantics, marking, needs, rng, .. } = self;
        let (command, needs) = (&semantics.model().commands[id], &needs[id]);
        meter.spend(1 + needs.len())?;
        if needs.iter().any(|need| marking.width(need.place) == 0) {
            return Ok(None);
        }
        let pick = &mut |level: &Level<'_>, bound: &dyn Fn(TempId) -> Option<i64>| {
            let widths =
                needs.iter().filter(|need| need.binds(level.binder)).map(|need| (marking.width(need.place), need));
            let (work, mut values) = match widths.min_by_key(|&(width, _)| width) {
                Some((width, need)) if width < level.size as usize => {
                    (width, marking.values(need, level.binder, bound))
                }
                _ => (level.size as usize, Vec::from_iter(0..level.size)),
            };
            let first = rng.usize(..values.len().max(1));
            values.rotate_left(first);
            meter.spend(work).map_or(Vec::new(), |()| values)
        };
        let binding = semantics.some_binding(command, &marking.state, pick).map_err(|_| GaveUp)?;
        meter.spend(command.guard.len() + command.effect.len()).map(|()| binding)
    }

    /// Goes back to the initial marking. A walk that keeps its preferences for long fills or empties places.
    pub fn restart(&mut self, meter: &Meter<'_>) {
        meter.charge(self.marking.reset(&self.semantics));
        (self.run, self.walks, self.is_stuck) = (Run::default(), self.walks.wrapping_add(1), false);
        self.patience = 1 << (4 * self.rng.u32(..4));
        self.rng.shuffle(&mut self.order);
    }
}

#[cfg(test)]
mod tests {
    use spelunk_petri::coloured::{fold, random};

    use super::*;

    #[test]
    fn a_walk_finds_a_binding_exactly_where_the_reference_semantics_has_one() {
        let (meter, mut steps) = (Meter::polling(u64::MAX, 1 << 20, || true), 0);
        for seed in 0..60 {
            let model = fold(&random::net(seed)).unwrap();
            let mut walk = FoldedWalk::new(&model, seed);
            for _ in 0..2 {
                assert_eq!(walk.marking.state, walk.semantics.initial(), "seed {seed}");
                while walk.run.steps.len() < 12 {
                    for (id, command) in model.commands.entries() {
                        let is_enabled = walk.semantics.enabled(command, &walk.marking.state).unwrap();
                        assert_eq!(walk.binding(id, &meter).unwrap().is_some(), is_enabled, "seed {seed}");
                    }
                    if !walk.step(&meter).unwrap() {
                        break;
                    }
                    steps += 1;
                }
                walk.restart(&meter);
            }
        }
        spelunk_ir::floor!(steps > 200, "{steps}");
    }
}
