//! Which trace of a run is drawn, and under what heading.

use spelunk::Report;

use super::text;
use crate::cli::draft::Draft;
use crate::cli::{Failed, chart, explain};

pub fn save(draft: Draft, report: &Report) -> Result<(), Failed> {
    let of_claims = |holds: Option<bool>| {
        let results = report.results.iter().filter(move |outcome| outcome.holds() == holds);
        results.filter_map(|outcome| Some((text::headline(outcome), outcome.trace.as_ref()?)))
    };
    let faults = report.faults().into_iter();
    let of_faults =
        faults.filter_map(|met| Some((explain::fault_site(&met.fault, &report.source), met.trace.as_ref()?)));
    let mut traces = of_claims(Some(false)).chain(of_faults).chain(of_claims(None)).chain(of_claims(Some(true)));
    let Some((heading, trace)) = traces.next() else {
        draft.abandon("no verdict has a trace");
        return Ok(());
    };
    draft.finish(chart::draw(&Vec::from_iter(heading.lines().map(String::from)), trace).as_bytes())
}
