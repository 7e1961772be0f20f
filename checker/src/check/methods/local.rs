//! CTL on the fly, and the search for a marking in which a transition is dead for good.

use spelunk_ir::CommandId;

use crate::check::schedule::{Method, Scope};
use crate::check::turn::Turn;
use crate::check::{Outcome, Property};
use crate::finding::Finding;
use crate::local::{self, Limits};
use crate::trace::Run;
use crate::{Error, Technique, wording};

pub const METHOD: Method = Method::new(
    Technique::Local,
    Scope::Parts { applies: |_, it| matches!(it, Property::Ctl(_) | Property::Live), run },
);

fn run(turn: &Turn<'_, '_>, property: &Property) -> Result<Option<Outcome>, Error> {
    let (model, options) = (turn.session.plain, &turn.options);
    let (budget, max_states) = (&options.pool().budget(1, 0), options.max_states.unwrap_or(u64::MAX));
    let limits = Limits { control: &options.control, budget, max_states, seed: options.seed };
    let outcome = match property {
        Property::Ctl(formula) => {
            let verdict = local::decide(model, formula, &limits).and_then(Finding::done);
            verdict.map(|verdict| shown(turn, property, verdict.holds.into(), verdict.steps))
        }
        _ => local::refute_liveness(model, &limits).and_then(Finding::done).map(|(steps, transition)| {
            let dead = wording::group("transition", [model.transitions()[transition].name].into_iter());
            let outcome = Outcome { culprits: vec![format!("{dead} can become dead for good")], ..false.into() };
            shown(turn, property, outcome, Some((steps, None)))
        }),
    };
    Ok(outcome.map(|outcome| outcome.by(Technique::Local)))
}

fn shown(
    turn: &Turn<'_, '_>,
    property: &Property,
    outcome: Outcome,
    path: Option<(Vec<CommandId>, Option<usize>)>,
) -> Outcome {
    match path.filter(|_| turn.session.request.traces > 0) {
        Some((steps, loop_from)) => turn.vouch(property, outcome, &Run::new(steps, loop_from)),
        None => outcome,
    }
}
