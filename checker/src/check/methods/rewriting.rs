//! Takes the claims apart on the board, from which the other techniques then get their work.

use crate::check::Ending;
use crate::check::schedule::{Method, Scope};
use crate::check::turn::Turn;
use crate::{Error, Technique};

/// With rewriting switched off, this still finds the goal that a claim is.
pub const METHOD: Method = Method::new(Technique::InitialState, Scope::Claims { takes: |_, _| true, run });

fn run(turn: &Turn<'_, '_>) -> Result<Ending, Error> {
    let techniques = &turn.options.techniques;
    let has_readers = techniques.iter().any(|technique| !technique.is_plain());
    for claim in turn.claims().into_iter().take_while(|_| has_readers && turn.goes_on()) {
        let outcome = turn.session.ledger().board.open(claim, techniques.contains(&Technique::Rewriting));
        turn.record(outcome.map(|outcome| (claim, outcome)));
    }
    Ok(Ending::Done)
}
