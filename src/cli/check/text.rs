//! The report for people: a line for each claim, with what shows its verdict below it.

use spelunk_checker::{Claim, Doubt, Outcome, Property, Stop, Trace, Verdict};

use super::Checked;
use crate::cli::explain;
use crate::cli::output::{counted, printable};

/// All of it but the results that `is_shown` already.
pub fn report(checked: &Checked, is_shown: impl Fn(usize) -> bool) -> String {
    let rest = checked.results().enumerate().filter(|(number, _)| !is_shown(*number));
    let text = String::from_iter(rest.map(|(_, (claim, outcome))| result(claim, outcome)));
    let faults = checked.faults().into_iter().map(|fault| explain::fault(fault, &checked.model));
    let paragraphs =
        [text].into_iter().filter(|text| !text.is_empty()).chain(faults).chain(summary(&checked.report.outcomes));
    Vec::from_iter(paragraphs.map(|paragraph| format!("{}\n", paragraph.trim_end()))).join("\n")
}

pub fn result(claim: &Claim, outcome: &Outcome) -> String {
    let details = details(claim, outcome);
    let gap = if details.is_empty() { "" } else { "\n" };
    format!("{}\n{details}{gap}", printable(&headline(claim, outcome)))
}

/// Such as `invariant x < 3`, or with a name `invariant small: x < 3`.
pub fn title(claim: &Claim) -> String {
    match (claim.property.kind(), &claim.name, &claim.formula) {
        (kind, name, None) if kind == name => kind.into(),
        (kind, name, Some(formula)) if kind == name => format!("{kind} {formula}"),
        ("assertion", label, None) => label.clone(),
        (kind, name, None) => format!("{kind} {name}"),
        (kind, name, Some(formula)) => format!("{kind} {name}: {formula}"),
    }
}

pub fn headline(claim: &Claim, outcome: &Outcome) -> String {
    let verdict = match (&outcome.verdict, outcome.greatest) {
        (Verdict::Holds, Some(greatest)) => greatest.to_string(),
        (Verdict::Holds, None) => "holds".into(),
        (Verdict::Fails, _) => "FAILS".into(),
        (Verdict::Unknown(_), _) => "unknown".into(),
    };
    format!("{verdict:7}  {}", title(claim))
}

/// Why there is no verdict, as a clause.
pub fn reason(doubt: &Doubt) -> String {
    match doubt {
        Doubt::Stopped(Stop::Cutoff(cutoff)) => cutoff.to_string(),
        Doubt::Stopped(Stop::Fault(report)) => format!("a fault is reachable: {}", report.fault),
        Doubt::Stopped(Stop::Unbounded(proof)) => {
            format!("place `{}` grows without end, and the markings that were seen do not settle it", proof.place)
        }
        Doubt::Undefined(fault) => format!("the formula has no value in a reachable state: {fault}"),
        Doubt::Refused(refusal) => refusal.to_string(),
        Doubt::Undecided => "none of the techniques that are switched on has settled it".into(),
        Doubt::Skipped => "the run has ended at the first violation; name the properties to have each decided".into(),
        Doubt::Inconsistent(what) => {
            format!("{what}. This is a bug in spelunk: please report it, with the model and the command")
        }
        _ => "the store is lossy, and may have missed a state that settles it".into(),
    }
}

fn details(claim: &Claim, outcome: &Outcome) -> String {
    let mut clauses = Vec::from_iter(outcome.doubt().map(reason));
    clauses.extend(outcome.doubt().and(outcome.greatest).map(|greatest| format!("it is at least {greatest}")));
    clauses.extend(outcome.culprits.iter().cloned());
    clauses.extend(credit(outcome));
    clauses.extend(outcome.lacks_trace.then(|| "the limits did not allow finding a trace".into()));
    let pump = outcome.unbounded.iter().map(explain::unbounded).collect::<String>();
    let lines = clauses.iter().map(|clause| sentence(clause)).chain(pump.lines().map(String::from));
    let traces = outcome.traces.iter().enumerate().map(|(number, trace)| {
        let advice = advice(&claim.property, trace)
            .filter(|_| outcome.holds() == Some(false))
            .map(|advice| format!("  {advice}\n"))
            .unwrap_or_default();
        format!("\n  {}:\n{}{advice}", caption(outcome, number, trace), explain::trace(trace))
    });
    lines.map(|line| format!("  {}\n", printable(&line))).chain(traces).collect()
}

/// The techniques behind a verdict, unless it is the plain search's.
fn credit(outcome: &Outcome) -> Option<String> {
    let technique = outcome.technique.filter(|technique| !technique.is_plain())?.name();
    Some(match Vec::from_iter(outcome.aids.iter().map(|aid| aid.name())).join(", ") {
        aids if aids.is_empty() => format!("decided by {technique}"),
        aids => format!("decided by {technique}, with the help of {aids}"),
    })
}

/// How to read a counterexample, or the flag for those to whom it is none.
fn advice(property: &Property, trace: &Trace) -> Option<&'static str> {
    match property {
        Property::Ltl(_) | Property::Automaton(_) if trace.loop_from.is_none() => {
            Some("Every run that begins like this is a counterexample.")
        }
        Property::Ltl(_) | Property::Automaton(_) | Property::Process => {
            (!trace.starved.is_empty()).then_some("`--fair` rules out such runs.")
        }
        Property::DeadlockFree => {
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
    let which =
        if outcome.traces.len() > 1 { format!(" {} of {}", number + 1, outcome.traces.len()) } else { "".into() };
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
