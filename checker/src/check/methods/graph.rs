//! Claims about the state graph. Several LTL formulas are its guests: they have searches of their own, but one graph may
//! settle them all sooner.

use crate::branching::{self, Question};
use crate::check::ledger::Ledger;
use crate::check::schedule::{Method, Scope};
use crate::check::turn::Turn;
use crate::check::{Doubt, Ending, Outcome, Property};
use crate::finding::Finding;
use crate::{Error, FaultReport, Stop, Technique, Trace};

pub const METHOD: Method = Method::new(Technique::Search, Scope::Claims { takes, run });

fn takes(ledger: &Ledger<'_>, claim: usize) -> bool {
    let is_host = |claim| {
        matches!(ledger.property(claim), Property::Ctl(_) | Property::Live | Property::Reversible | Property::Sound)
    };
    let is_guest =
        |claim| ledger.shares_graph && matches!(ledger.property(claim), Property::Ltl(_)) && ledger.is_open(claim);
    is_host(claim)
        || is_guest(claim) && ledger.unfinished().any(|other| other != claim && (is_host(other) || is_guest(other)))
}

/// Whatever stops a guest is for its own search to report.
fn run(turn: &Turn<'_, '_>) -> Result<Ending, Error> {
    let (model, request, claims) = (turn.session.plain, turn.session.request, turn.claims());
    let questions = Vec::from_iter(claims.iter().map(|&claim| question(&request.claims[claim].property)));
    branching::decide(
        model,
        &questions,
        request.traces > 0,
        &turn.options,
        turn.monitor,
        &mut |number, technique, finding| {
            let (question, is_guest) = (&questions[number], matches!(questions[number], Question::Ltl(_)));
            let outcome = match finding {
                Finding::Done(answer) => {
                    let traces = answer.path.iter().map(|path| Trace::of(model, path)).collect();
                    let lacks_trace = is_guest && !answer.holds;
                    Outcome {
                        traces,
                        lacks_trace,
                        culprits: answer.culprits,
                        unbounded: answer.unbounded,
                        ..answer.holds.into()
                    }
                }
                Finding::Stopped(_) if is_guest => return,
                Finding::Stopped(Stop::Fault(FaultReport { fault, trace })) if has_atom(question, &fault.label) => {
                    let traces = Vec::from_iter(trace);
                    Outcome { lacks_trace: traces.is_empty(), traces, ..Doubt::Undefined(fault.kind).into() }
                }
                Finding::Stopped(stop) => stop.into(),
            };
            turn.record([(claims[number], outcome.by(technique))]);
        },
    )?;
    Ok(Ending::Done)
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
