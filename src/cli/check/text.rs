//! The report for people: a line for each claim, with what shows its verdict below it.

use spelunk::trace::Trace;
use spelunk::{Outcome, Report, Verdict, reason};

use crate::cli::explain;
use crate::cli::output::{counted, printable};

/// All of it but the results that `is_shown` already.
pub fn report(report: &Report, is_shown: impl Fn(usize) -> bool) -> String {
    let rest = report.results.iter().enumerate().filter(|(number, _)| !is_shown(*number));
    let text = String::from_iter(rest.map(|(_, outcome)| result(outcome)));
    let faults = report.faults().into_iter().map(|fault| explain::fault(fault, &report.source));
    let paragraphs = [text].into_iter().filter(|text| !text.is_empty()).chain(faults).chain(summary(&report.results));
    Vec::from_iter(paragraphs.map(|paragraph| format!("{}\n", paragraph.trim_end()))).join("\n")
}

pub fn result(outcome: &Outcome) -> String {
    let details = details(outcome);
    let gap = if details.is_empty() { "" } else { "\n" };
    format!("{}\n{details}{gap}", printable(&headline(outcome)))
}

/// Such as `invariant x < 3`, or with a name `invariant small: x < 3`.
pub fn title(outcome: &Outcome) -> String {
    match (outcome.kind, &outcome.name, &outcome.formula) {
        (kind, name, None) if kind == name => kind.into(),
        (kind, name, Some(formula)) if kind == name => format!("{kind} {formula}"),
        ("assertion", label, None) => label.clone(),
        (kind, name, None) => format!("{kind} {name}"),
        (kind, name, Some(formula)) => format!("{kind} {name}: {formula}"),
    }
}

pub fn headline(outcome: &Outcome) -> String {
    let verdict = match (&outcome.verdict, outcome.at_least) {
        (Verdict::Holds, Some(greatest)) => greatest.to_string(),
        (Verdict::Holds, None) => "holds".into(),
        (Verdict::Fails, _) => "FAILS".into(),
        (Verdict::Unknown(_), _) => "unknown".into(),
    };
    format!("{verdict:7}  {}", title(outcome))
}

fn details(outcome: &Outcome) -> String {
    let mut clauses = Vec::from_iter(outcome.doubt().map(reason));
    clauses.extend(outcome.doubt().and(outcome.at_least).map(|greatest| format!("it is at least {greatest}")));
    clauses.extend(outcome.culprits.iter().cloned());
    clauses.extend(credit(outcome));
    clauses.extend(outcome.lacks_trace.then(|| "the limits did not allow finding a trace".into()));
    let pump = outcome.unbounded.iter().map(explain::unbounded).collect::<String>();
    let lines = clauses.iter().map(|clause| sentence(clause)).chain(pump.lines().map(String::from));
    let traces = outcome.traces().enumerate().map(|(number, trace)| {
        let advice = advice(outcome.kind, trace)
            .filter(|_| outcome.holds() == Some(false))
            .map(|advice| format!("  {advice}\n"))
            .unwrap_or_default();
        format!("\n  {}:\n{}{advice}", caption(outcome, number, trace), explain::trace(trace))
    });
    lines.map(|line| format!("  {}\n", printable(&line))).chain(traces).collect()
}

/// The techniques behind a verdict, unless it is the plain search's.
fn credit(outcome: &Outcome) -> Option<String> {
    let technique = outcome.technique.filter(|_| !outcome.is_plain)?.name();
    Some(match Vec::from_iter(outcome.aids.iter().map(|aid| aid.name())).join(", ") {
        aids if aids.is_empty() => format!("decided by {technique}"),
        aids => format!("decided by {technique}, with the help of {aids}"),
    })
}

/// How to read a counterexample, or the flag for those to whom it is none.
fn advice(kind: &str, trace: &Trace) -> Option<&'static str> {
    match kind {
        "ltl" | "hoa" if trace.loop_from.is_none() => Some("Every run that begins like this is a counterexample."),
        "ltl" | "hoa" | "property" => (!trace.starved.is_empty()).then_some("`--fair` rules out such runs."),
        "deadlock-free" => {
            let processes = &trace.deadlock.as_ref()?.processes;
            let have_ended = !processes.is_empty() && processes.iter().all(|process| process.transitions.is_empty());
            have_ended.then_some("If all processes are meant to end, `--final` names the states in which they may.")
        }
        _ => None,
    }
}

fn caption(outcome: &Outcome, number: usize, trace: &Trace) -> String {
    let what = match outcome.verdict {
        Verdict::Holds => "Witness",
        Verdict::Fails => "Counterexample",
        Verdict::Unknown(_) => "The way there",
    };
    let count = outcome.traces().count();
    let which = if count > 1 { format!(" {} of {count}", number + 1) } else { "".into() };
    format!("{what}{which}, {}", counted(trace.steps.len(), "step"))
}

fn sentence(clause: &str) -> String {
    let mut letters = clause.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).chain(['.']).collect()
}

/// A count of the verdicts, where they are mixed and may have scrolled away.
fn summary(outcomes: &[Outcome]) -> Option<String> {
    let count = |verdict| outcomes.iter().filter(|outcome| outcome.holds() == verdict).count();
    let parts = [(Some(true), "holds", "hold"), (Some(false), "fails", "fail"), (None, "is unknown", "are unknown")];
    let parts = parts.into_iter().filter_map(|(verdict, one, many)| match count(verdict) {
        0 => None,
        1 => Some(format!("1 {one}")),
        count => Some(format!("{count} {many}")),
    });
    let is_worthwhile = outcomes.len() > 1 && count(Some(true)) < outcomes.len();
    is_worthwhile.then(|| format!("Of {} properties, {}.", outcomes.len(), Vec::from_iter(parts).join(", ")))
}
