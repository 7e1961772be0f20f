//! Which trace of a run is drawn, and under what heading.

use spelunk_checker::Trace;

use super::{Checked, text};
use crate::cli::{chart, explain, messages};

/// A run without a trace gets a picture too, so that none of an earlier run is taken for its own.
pub fn draw(checked: &Checked) -> String {
    let of_claims = |holds: Option<bool>| {
        let results = checked.results().filter(move |(_, outcome)| outcome.holds() == holds);
        results.filter_map(|(claim, outcome)| Some((text::headline(claim, outcome), outcome.traces.first()?)))
    };
    let faults = checked.faults().into_iter();
    let of_faults = faults.filter_map(|it| Some((explain::fault_site(&it.fault, &checked.model), it.trace.as_ref()?)));
    let mut traces = of_claims(Some(false)).chain(of_faults).chain(of_claims(None)).chain(of_claims(Some(true)));
    let (heading, trace): (String, Option<&Trace>) = match traces.next() {
        Some((heading, trace)) => (heading, Some(trace)),
        None => {
            messages::note("no verdict has a trace, so the chart is empty");
            ("No verdict has a trace.".into(), None)
        }
    };
    chart::draw(&Vec::from_iter(heading.lines().map(String::from)), trace)
}
