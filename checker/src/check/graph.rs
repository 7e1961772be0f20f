//! Claims about the state graph, and the LTL formulas that can be decided on it too.

use spelunk_runtime::Cutoff;

use super::job::Job;
use super::{Doubt, Outcome, Property, Session};
use crate::branching::{self, Question, Terms};
use crate::finding::Finding;
use crate::{Error, FaultReport, Options, Stop, Trace};

impl Session<'_> {
    /// A guest stays in the job only if it has lacked time. Whatever else stops it is for its own job to report.
    pub(super) fn decide_graph(&mut self, job: &mut Job, turn: &Options) -> Result<(), Error> {
        let claims = [job.claims.clone(), std::mem::take(&mut job.guests)].concat();
        let questions = Vec::from_iter(claims.iter().map(|&claim| question(&self.request.claims[claim].property)));
        let (model, terms) = (self.plain.clone(), Terms { paths: self.request.traces > 0, overtime: self.control });
        branching::decide(&model, &questions, terms, turn, self.monitor, &mut |number, technique, finding| {
            let (question, is_guest) = (&questions[number], number >= job.claims.len());
            let outcome = match finding {
                Finding::Done(answer) => {
                    let traces = answer.path.iter().map(|path| Trace::of(&model, path)).collect();
                    let lacks_trace = is_guest && !answer.holds;
                    Outcome { traces, lacks_trace, culprits: answer.culprits, ..answer.holds.into() }
                }
                Finding::Stopped(stop) if is_guest => {
                    return job.guests.extend((stop == Stop::Cutoff(Cutoff::Time)).then_some(claims[number]));
                }
                Finding::Stopped(Stop::Fault(FaultReport { fault, trace })) if has_atom(question, &fault.label) => {
                    let traces = Vec::from_iter(trace);
                    Outcome { lacks_trace: traces.is_empty(), traces, ..Doubt::Undefined(fault.kind).into() }
                }
                Finding::Stopped(stop) => stop.into(),
            };
            self.record([(claims[number], outcome.by(technique))]);
        })
    }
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
