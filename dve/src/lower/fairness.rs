//! The actions that are declared fair, and the commands that take each.

use foldhash::HashMap;
use spelunk_ir::{CommandId, Fairness, Id};

use super::Lowerer;
use super::moves::Move;
use super::plan::Step;

impl Lowerer<'_> {
    /// There is one for each process of an array and each combination of parameters. Transitions that have one name and
    /// are equally fair make one action.
    pub(super) fn fairness(&self, moves: &[Move], steps: &[Step]) -> Vec<Fairness> {
        let (mut actions, mut numbers) = (Vec::<Fairness>::new(), HashMap::default());
        for (command, step) in (0..).map(CommandId).zip(steps) {
            for it in step.moves().iter().map(|id| &moves[id.index()]) {
                let Some(strength) = it.transition.fairness else { continue };
                let (name, unnamed) =
                    (self.move_name(it), it.transition.name.is_none().then_some(it.transition.span.start));
                let number = *numbers.entry((name.clone(), unnamed, strength)).or_insert(actions.len());
                if number == actions.len() {
                    actions.push(Fairness { name, strength, commands: Vec::new() });
                }
                actions[number].commands.push(command);
            }
        }
        actions
    }
}
