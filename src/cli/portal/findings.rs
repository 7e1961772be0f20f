//! What spelunk finds out about one instance.

use spelunk::{Cutoff, Doubt, Error, Figure, Model, Run, Stop, laboratory};
use spelunk_lab::portal::{Findings, Gap};
use spelunk_lab::stats::Stats;

use super::sources::Source;
use super::verdicts;
use crate::cli::messages;

/// All that a search within the limit on states shows.
pub fn of(source: &Source, model: &Result<Model, Error>, run: &Run) -> Findings {
    let model = match model {
        Ok(model) => model,
        Err(error) => return Findings { stats: Err(Gap::Unreadable(messages::cause(error))), ..Findings::default() },
    };
    let (sizes, stats, has_finals) =
        (laboratory::sizes(model), measure(source, model, run), model.has_final_markings());
    let mut findings = Findings { sizes, stats, has_finals, ..Findings::default() };
    if matches!(findings.stats, Ok(_) | Err(Gap::Unbounded(_))) {
        verdicts::add(&mut findings, source, model, run);
    }
    findings
}

/// Adds to the `findings` of a large instance what the techniques show that need not visit every state.
pub fn extend(findings: &mut Findings, source: &Source, model: &Model, run: &Run) {
    let run = run.part(&run.options().clone().max_states(u64::MAX));
    if source.states.is_none()
        && let Ok(count) = verdicts::brief(&run).count(model, |_| {})
    {
        findings.counts =
            [Figure::States, Figure::Transitions].map(|figure| count.get(figure).map(ToString::to_string));
        if let Some(Doubt::Stopped(stop @ (Stop::Unbounded(_) | Stop::Fault(_)))) = count.stopped {
            findings.stats = Err(gap(stop, 0));
        }
    }
    if !matches!(findings.stats, Err(Gap::Faulty(_))) {
        verdicts::add(findings, source, model, &run);
    }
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
    stats.ok_or_else(|| exploration.stopped.map_or(Gap::Skipped, |stop| gap(stop, limit)))
}

fn gap(stop: Stop, limit: u64) -> Gap {
    match stop {
        Stop::Cutoff(Cutoff::States) => Gap::Large(limit),
        Stop::Unbounded(proof) => Gap::Unbounded(proof.place),
        Stop::Fault(report) => Gap::Faulty(report.fault.to_string()),
        _ => Gap::Skipped,
    }
}
