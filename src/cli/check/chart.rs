//! Which trace of a run is drawn, and under what heading.

use super::{Checked, text};
use crate::cli::draft::Draft;
use crate::cli::{Failed, chart, explain};

pub fn save(draft: Draft, checked: &Checked) -> Result<(), Failed> {
    let of_claims = |holds: Option<bool>| {
        let results = checked.results().filter(move |(_, outcome)| outcome.holds() == holds);
        results.filter_map(|(claim, outcome)| Some((text::headline(claim, outcome), outcome.traces.first()?)))
    };
    let faults = checked.faults().into_iter();
    let of_faults = faults.filter_map(|it| Some((explain::fault_site(&it.fault, &checked.model), it.trace.as_ref()?)));
    let mut traces = of_claims(Some(false)).chain(of_faults).chain(of_claims(None)).chain(of_claims(Some(true)));
    let Some((heading, trace)) = traces.next() else {
        draft.abandon("no verdict has a trace");
        return Ok(());
    };
    draft.finish(chart::draw(&Vec::from_iter(heading.lines().map(String::from)), trace).as_bytes())
}
