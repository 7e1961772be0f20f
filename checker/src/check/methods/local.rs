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
            local::decide(model, formula, &limits).and_then(Finding::done).map(|it| shown(turn, it.holds, it.steps))
        }
        _ => local::refute_liveness(model, &limits).and_then(Finding::done).map(|(steps, transition)| {
            let dead = wording::group("transition", [model.transitions()[transition].name].into_iter());
            Outcome {
                culprits: vec![format!("{dead} can become dead for good")],
                ..shown(turn, false, Some((steps, None)))
            }
        }),
    };
    Ok(outcome.map(|outcome| outcome.by(Technique::Local)))
}

fn shown(turn: &Turn<'_, '_>, holds: bool, path: Option<(Vec<CommandId>, Option<usize>)>) -> Outcome {
    let wanted = path.filter(|_| turn.session.request.traces > 0);
    let trace = wanted.map(|(steps, loop_from)| turn.trace(&Run { steps, loop_from }));
    Outcome { lacks_trace: trace == Some(None), traces: Vec::from_iter(trace.flatten()), ..holds.into() }
}
