//! What spelunk finds out about one instance.

use std::time::{Duration, Instant};

use spelunk_checker::{Claim, Monitor, Options, Property, Request, Stop};
use spelunk_ir::Model;
use spelunk_lab::portal::{Findings, Gap, Verdict};
use spelunk_lab::stats::{Stats, stats};
use spelunk_load::{LoadError, Loaded};
use spelunk_runtime::Cutoff;

use super::sources::Source;
use crate::cli::{check, messages};

/// For the verdicts of one instance. On an unbounded net, the search for some would never end.
const TIME_TO_CHECK: Duration = Duration::from_secs(2);

pub fn of(source: &Source, loaded: &Result<Loaded, LoadError>, options: &Options) -> Findings {
    let loaded = match loaded {
        Ok(loaded) => loaded,
        Err(error) => return Findings { stats: Err(Gap::Unreadable(messages::cause(error))), ..Findings::default() },
    };
    let stats = measure(source, loaded, options);
    let is_decidable = matches!(stats, Ok(_) | Err(Gap::Unbounded(_)));
    let verdicts = if is_decidable { verdicts(source, loaded, options) } else { None };
    Findings { sizes: sizes(&loaded.model), stats, verdicts: verdicts.unwrap_or_default() }
}

fn sizes(model: &Model) -> Vec<(&'static str, usize)> {
    match model.is_net() {
        true => vec![("places", model.places().len()), ("transitions", model.transitions().len())],
        false => vec![("processes", model.processes.len()), ("commands", model.commands.len())],
    }
}

fn measure(source: &Source, loaded: &Loaded, options: &Options) -> Result<Stats, Gap> {
    let limit = options.max_states.unwrap_or(u64::MAX);
    if source.states.is_some_and(|states| states.is_finite() && states > limit as f64) {
        return Err(Gap::Large(limit));
    }
    let measured = stats(&loaded.model, options, &Monitor::default());
    let (exploration, stats) = measured.map_err(|error| Gap::Unreadable(error.to_string()))?;
    stats.ok_or_else(|| match exploration.stopped {
        Some(Stop::Cutoff(Cutoff::States)) => Gap::Large(limit),
        Some(Stop::Unbounded(proof)) => Gap::Unbounded(proof.place),
        Some(Stop::Fault(report)) => Gap::Faulty(report.fault.to_string()),
        _ => Gap::Skipped,
    })
}

fn verdicts(source: &Source, loaded: &Loaded, options: &Options) -> Option<Vec<Verdict>> {
    let (model, mut options) = (&loaded.model, options.clone());
    options.control = options.control.sooner(Instant::now() + TIME_TO_CHECK);
    let described = source.described_in.as_deref().zip(loaded.described.as_deref());
    let own = described.and_then(|(path, described)| check::claims_of(model, path, described, &options.control).ok());
    let mut request = Request::new(model, standard_claims(model).chain(own.into_iter().flatten()).collect());
    (request.traces, request.warnings) = (0, false);
    let report = spelunk_checker::check(model, &request, &options, &Monitor::default(), |_, _| {}).ok()?;
    let mut verdicts: Vec<Verdict> = Vec::new();
    for (claim, outcome) in request.claims.iter().zip(&report.outcomes) {
        let (name, text) = wording(claim, loaded);
        match verdicts.last_mut().filter(|last| last.name == name) {
            Some(all) if all.holds == Some(true) || outcome.holds() == Some(false) => all.holds = outcome.holds(),
            Some(_) => {}
            None => verdicts.push(Verdict { name, claim: text, holds: outcome.holds() }),
        }
    }
    Some(verdicts)
}

fn standard_claims(model: &Model) -> impl Iterator<Item = Claim> {
    let of_nets = [Property::Bounded, Property::Safe, Property::QuasiLive, Property::Live, Property::Reversible];
    let properties = [Property::DeadlockFree].into_iter().chain(of_nets.into_iter().filter(|_| model.is_net()));
    let sound = (model.is_net() && spelunk_checker::is_workflow_net(model)).then_some(Property::Sound);
    properties.chain(sound).chain(model.property.as_ref().map(|_| Property::Process)).map(Claim::from)
}

/// The name of a claim, and what it says. All assertions have the same, and so become one verdict.
fn wording(claim: &Claim, loaded: &Loaded) -> (String, String) {
    let meaning = match &claim.property {
        Property::Assertion(_) => return ("assertions".into(), "Every assertion holds.".into()),
        Property::DeadlockFree => "Every reachable state has a step.",
        Property::Process => "The property process accepts no run.",
        Property::Bounded => "No place grows without end.",
        Property::Safe => "No place ever has two tokens.",
        Property::QuasiLive => "Every transition can fire.",
        Property::Live => "Every transition can always fire again.",
        Property::Reversible => "The initial marking can always be reached again.",
        Property::Sound => "It is a sound workflow net.",
        property => {
            let mut described = loaded.described.iter().flat_map(|it| &it.description.properties);
            let words = described.find(|it| it.id == claim.name).and_then(|it| it.comment.as_deref());
            let formula = claim.formula.as_deref().unwrap_or_default();
            let text = words.map_or(formula.into(), |words| format!("{words} ({formula})"));
            let lead = if matches!(property, Property::Reach(_)) { "This can happen: " } else { "" };
            return (format!("{} {}", property.kind(), claim.name), format!("{lead}{text}"));
        }
    };
    (claim.name.clone(), meaning.into())
}
