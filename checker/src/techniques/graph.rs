//! Claims about the state graph. Several LTL formulas are its guests: they have searches of their own, but one graph may
//! settle them all sooner.

use spelunk_explicit::branching::{self, Answer, Basis, Question};
use spelunk_explicit::{Error, Finding, Stop};
use spelunk_logic::Temporal;
use spelunk_logic::ctl::Ctl;
use spelunk_trace::{FaultReport, Trace};

use crate::job::Job;
use crate::method::{Agenda, Answers, Item, Method, Traces};
use crate::scheduler::{Ending, Pace};
use crate::{Doubt, Family, Outcome, Property, Technique};

pub const METHOD: Method = Method {
    technique: Technique::SEARCH,
    answers: Answers::Claims(choose),
    requires: &[],
    traces: Traces::Shortest,
    pace: Pace::Search,
    run,
};

/// A state of a large graph has a key, a row and a few edges.
const LEAST_BYTES_PER_STATE: f64 = 32.0;

const GRAPH: Technique = Technique::new("graph", Family::Explicit, "Compute on the whole state graph");
const STRUCTURE: Technique = Technique::new("structure", Family::Topological, "Look at the arcs of a net");

fn choose(agenda: &Agenda<'_>) -> Vec<usize> {
    if agenda.bytes_per_state < LEAST_BYTES_PER_STATE {
        return Vec::new();
    }
    let is_host = |item: &Item<'_>| {
        matches!(item.property, Property::Ctl(_) | Property::Live | Property::Reversible | Property::Sound)
    };
    let is_guest =
        |item: &Item<'_>| agenda.shares_graph && matches!(item.property, Property::Ltl(_)) && item.outcome.is_open();
    let all = agenda.those(|item| is_host(item) || is_guest(item));
    if all.len() > 1 { all } else { agenda.those(is_host) }
}

fn run(job: &Job<'_>) -> Result<Ending, Error> {
    let claims = job.desk.claims();
    let questions = Vec::from_iter(claims.iter().map(|&claim| question(&job.request.claims[claim].property)));
    let mut listener = |number: usize, basis, finding| {
        let technique = match basis {
            Basis::Graph => GRAPH,
            Basis::Pump => Technique::PUMP,
            Basis::Structure => STRUCTURE,
        };
        job.record(outcome(job, &questions[number], finding).map(|outcome| (claims[number], outcome.by(technique))));
    };
    branching::decide(job.model, &questions, job.request.traces > 0, &job.context, &mut listener)?;
    Ok(Ending::Done)
}

/// The outcome of one formula.
pub(super) fn decide(job: &Job<'_>, formula: &Temporal<Ctl>) -> Result<Option<Outcome>, Error> {
    let (questions, mut found) = ([Question::Ctl(formula.clone())], None);
    let mut listener = |_, _, finding| found = outcome(job, &questions[0], finding);
    branching::decide(job.model, &questions, job.request.traces > 0, &job.context, &mut listener)?;
    Ok(found)
}

/// Whatever stops a guest is for its own search to report.
fn outcome(job: &Job<'_>, question: &Question, finding: Finding<Answer>) -> Option<Outcome> {
    let is_guest = matches!(question, Question::Ltl(_));
    Some(match finding {
        Finding::Done(Answer { holds, path, culprits, unbounded }) => {
            let traces = path.iter().map(|path| Trace::of(job.model, path)).collect();
            Outcome { traces, lacks_trace: is_guest && !holds, culprits, unbounded, ..holds.into() }
        }
        Finding::Stopped(_) if is_guest => return None,
        Finding::Stopped(Stop::Fault(FaultReport { fault, trace, .. })) if has_atom(question, &fault.label) => {
            Outcome {
                lacks_trace: trace.is_none(),
                traces: Vec::from_iter(trace),
                ..Doubt::Undefined(fault.kind).into()
            }
        }
        Finding::Stopped(stop) => stop.into(),
    })
}

fn question(property: &Property) -> Question {
    match property {
        Property::Ctl(formula) => Question::Ctl(formula.clone()),
        Property::Ltl(formula) => Question::Ltl(formula.clone()),
        Property::Live => Question::Live,
        Property::Reversible => Question::Reversible,
        Property::Sound => Question::Sound,
        other => unreachable!("`{}` is no question about the graph", other.kind()),
    }
}

fn has_atom(question: &Question, text: &str) -> bool {
    matches!(question, Question::Ctl(formula) if formula.atoms.iter().any(|atom| atom.text == text))
}
