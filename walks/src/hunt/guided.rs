//! Walks towards one goal at a time: by the commands that lead there, by the steps that come nearest, or by both.

use spelunk_ir::CommandId;

use super::Hunt;
use crate::stepper::Literal;

/// The manner of one walk.
struct Gait {
    /// How many helpful commands are candidates, and how many by the walk's bias.
    helpful: usize,
    biased: usize,
    /// Whether the candidate is taken that comes nearest, rather than any.
    is_greedy: bool,
    /// One step in so many goes by the bias alone, and changes the order in which conjuncts are pursued.
    lapse: u32,
}

pub(super) fn episode(hunt: &mut Hunt<'_>, length: usize) {
    let Some(target) = hunt.next_target() else { return };
    let dice = &mut hunt.chooser.dice;
    let kinds = [
        (1, 0, false),
        (1, 0, false),
        (3, 0, false),
        (16, 0, false),
        (4, 0, true),
        (16, 0, true),
        (3, 3, true),
        (0, 8, true),
    ];
    let (helpful, biased, is_greedy) = kinds[dice.usize(..kinds.len())];
    let (gait, mut candidates) = (Gait { helpful, biased, is_greedy, lapse: 1 << dice.u32(2..14) }, Vec::new());
    for _ in 0..length {
        let Some(goal) = hunt.pursued(target) else { return };
        if !gait.choose(hunt, target, goal, &mut candidates).is_some_and(|command| hunt.step(command)) {
            return;
        }
    }
}

impl Gait {
    fn choose(
        &self,
        hunt: &mut Hunt<'_>,
        target: usize,
        goal: Literal,
        candidates: &mut Vec<CommandId>,
    ) -> Option<CommandId> {
        if hunt.chooser.dice.u32(..self.lapse) == 0 {
            hunt.guide.preference = hunt.chooser.dice.u64(..);
            return hunt.chooser.pick(&mut hunt.stepper);
        }
        hunt.guide.helpful(&mut hunt.stepper, goal, self.helpful, candidates);
        if candidates.is_empty() && self.helpful > 0 {
            return None;
        }
        candidates.extend((0..self.biased).filter_map(|_| hunt.chooser.pick(&mut hunt.stepper)));
        if !self.is_greedy || candidates.len() < 2 {
            return hunt.chooser.among(candidates, &mut hunt.stepper);
        }
        hunt.chooser.dice.shuffle(candidates);
        candidates.iter().take(16).copied().min_by_key(|&command| distance_after(hunt, command, target))
    }
}

/// Goals that the step meets are noted, although it is taken back.
fn distance_after(hunt: &mut Hunt<'_>, command: CommandId, target: usize) -> i128 {
    if !hunt.step(command) {
        return i128::MAX;
    }
    let distance = hunt.distance(target);
    hunt.stepper.undo();
    distance
}
