//! Which trace of a run is drawn, and under what heading.

use std::path::Path;

use spelunk::trace::Trace;
use spelunk::{Outcome, Report, laboratory};

use super::text;
use crate::cli::draft::Draft;
use crate::cli::{Failed, chart, claim, explain};

/// A trace, with what it shows.
struct Subject<'r> {
    heading: String,
    about: Vec<String>,
    trace: &'r Trace,
}

/// `report` is about the model at `path`.
pub fn save(draft: Draft, report: &Report, path: &Path) -> Result<(), Failed> {
    let of_claims = |holds: Option<bool>| {
        let results = report.results.iter().filter(move |outcome| outcome.holds() == holds);
        results.filter_map(|outcome| of_claim(outcome, path))
    };
    let of_faults = report.faults().into_iter().filter_map(|met| {
        let (heading, about) =
            (explain::fault_site(&met.fault, &report.source), vec!["The run below leads to the fault.".into()]);
        Some(Subject { heading, about, trace: met.trace.as_ref()? })
    });
    let mut subjects = of_claims(Some(false)).chain(of_faults).chain(of_claims(None)).chain(of_claims(Some(true)));
    let Some(Subject { heading, mut about, trace }) = subjects.next() else {
        draft.abandon("no verdict has a trace");
        return Ok(());
    };
    let parameters = report.source.spell_parameters().map(|spelt| format!(" with {spelt}")).unwrap_or_default();
    about.insert(0, format!("Model: {}{parameters}", report.source.name()));
    draft.finish(chart::draw(&Vec::from_iter(heading.lines().map(String::from)), &about, trace).as_bytes())
}

fn of_claim<'r>(outcome: &'r Outcome, path: &Path) -> Option<Subject<'r>> {
    let trace = outcome.trace.as_ref()?;
    let mut about = vec![format!("Claim: {}", claim::meaning(outcome.kind))];
    about.extend(laboratory::description(path).as_ref().and_then(|description| claim::comment(description, outcome)));
    about.push(match outcome.holds() {
        Some(false) => "The run below is a counterexample.".into(),
        Some(true) => "The run below is a witness.".into(),
        None => "The run below leads to where the claim cannot be decided.".into(),
    });
    Some(Subject { heading: text::headline(outcome), about, trace })
}
