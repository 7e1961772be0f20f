//! What spelunk finds out about one instance.

use std::time::Duration;

use spelunk::{Cutoff, Error, Model, Outcome, Property, Request, Run, Stop, laboratory};
use spelunk_lab::portal::{Findings, Gap, Verdict};
use spelunk_lab::stats::Stats;

use super::sources::Source;
use crate::cli::messages;

/// For the verdicts of one instance. On an unbounded net, the search for some would never end.
const TIME_TO_CHECK: Duration = Duration::from_secs(2);

pub fn of(source: &Source, model: &Result<Model, Error>, run: &Run) -> Findings {
    let model = match model {
        Ok(model) => model,
        Err(error) => return Findings { stats: Err(Gap::Unreadable(messages::cause(error))), ..Findings::default() },
    };
    let stats = measure(source, model, run);
    let is_decidable = matches!(stats, Ok(_) | Err(Gap::Unbounded(_)));
    let verdicts = if is_decidable { verdicts(model, run) } else { None };
    Findings { sizes: laboratory::sizes(model), stats, verdicts: verdicts.unwrap_or_default() }
}

fn measure(source: &Source, model: &Model, run: &Run) -> Result<Stats, Gap> {
    let limit = run.options().get_max_states().unwrap_or(u64::MAX);
    if source.states.is_some_and(|states| states.is_finite() && states > limit as f64) {
        return Err(Gap::Large(limit));
    }
    let measured = laboratory::stats(run, model);
    let (exploration, stats) = measured.map_err(|error| match error {
        Error::Cutoff(_) => Gap::Skipped,
        _ => Gap::Unreadable(error.to_string()),
    })?;
    stats.ok_or_else(|| match exploration.stopped {
        Some(Stop::Cutoff(Cutoff::States)) => Gap::Large(limit),
        Some(Stop::Unbounded(proof)) => Gap::Unbounded(proof.place),
        Some(Stop::Fault(report)) => Gap::Faulty(report.fault.to_string()),
        _ => Gap::Skipped,
    })
}

fn verdicts(model: &Model, run: &Run) -> Option<Vec<Verdict>> {
    let run = run.part(&run.options().clone().time_limit(TIME_TO_CHECK));
    let prepare = |own: Option<Property<'static>>| {
        let request = Request::new(standard_properties(model).chain(own)).traces(0).warn_of_vacuity(false);
        run.prepare(model, &if model.has_final_markings() { request.finals("false") } else { request })
    };
    // A mistake in the description leaves the other verdicts.
    let claims = prepare(Some(Property::Described)).map_err(messages::failure).or_else(|_| prepare(None)).ok()?;
    claims.warnings().iter().for_each(messages::show);
    let mut verdicts: Vec<Verdict> = Vec::new();
    for outcome in &run.check(&claims, |_| {}).ok()?.results {
        let (name, text) = wording(outcome, model);
        match verdicts.last_mut().filter(|last| last.name == name) {
            Some(all) if all.holds == Some(true) || outcome.holds() == Some(false) => all.holds = outcome.holds(),
            Some(_) => {}
            None => verdicts.push(Verdict { name, claim: text, holds: outcome.holds() }),
        }
    }
    Some(verdicts)
}

fn standard_properties(model: &Model) -> impl Iterator<Item = Property<'static>> {
    let of_nets = [Property::Bounded, Property::Safe, Property::QuasiLive, Property::Live, Property::Reversible];
    let properties = [Property::DeadlockFree].into_iter().chain(of_nets.into_iter().filter(|_| model.is_net()));
    let sound = laboratory::is_workflow_net(model).then_some(Property::Sound);
    properties.chain(sound).chain(laboratory::has_property(model).then_some(Property::Process))
}

/// The name of a claim, and what it says. All assertions have the same, and so become one verdict.
fn wording(outcome: &Outcome, model: &Model) -> (String, String) {
    let meaning = match outcome.kind {
        "assertion" => return ("assertions".into(), "Every assertion holds.".into()),
        "deadlock-free" => "Every reachable state has a step.",
        "property" => "The property process accepts no run.",
        "bounded" => "No place grows without end.",
        "safe" => "No place ever has two tokens.",
        "quasi-live" => "Every transition can fire.",
        "live" => "Every transition can always fire again.",
        "reversible" => "The initial marking can always be reached again.",
        "sound" => "It is a sound workflow net.",
        kind => {
            let words = laboratory::comment(model, &outcome.name);
            let formula = outcome.formula.as_deref().unwrap_or_default();
            let text = words.map_or(formula.into(), |words| format!("{words} ({formula})"));
            let lead = if kind == "reach" { "This can happen: " } else { "" };
            return (format!("{kind} {}", outcome.name), format!("{lead}{text}"));
        }
    };
    (outcome.name.clone(), meaning.into())
}
