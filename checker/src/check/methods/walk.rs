//! Random walks, each with a bias and a length of its own, which watch for all goals at once.

use super::hunt::{self, Hunt};
use crate::Technique::Walk;
use crate::check::board::Need;
use crate::check::schedule::{Method, Scope};

pub const METHOD: Method = Method::new(
    Walk,
    Scope::Claims {
        takes: |ledger, claim| hunt::has_quarry(ledger, claim, Walk, Need::Proof),
        run: |turn| hunt::run(turn, Walk, episode),
    },
);

fn episode(hunt: &mut Hunt<'_, '_>, length: usize) {
    for _ in 0..length {
        let Some(command) = hunt.chooser.pick(&mut hunt.stepper) else { return };
        if !hunt.step(command) || !hunt.goes_on() {
            return;
        }
    }
}
