//! Witnesses and proofs from a SAT solver: on an unrolling, by an inductive invariant, or on a prefix.

use spelunk_base::Meter;
use spelunk_explicit::Error;
use spelunk_ir::Model;
use spelunk_provers::prefix::PrefixProver;
use spelunk_provers::{Answer, Bmc, Pdr, Prover};
use spelunk_trace::Run;

use super::escalation::{Attempt, escalate};
use crate::facts::{Fact, Need};
use crate::job::{Finding, Job};
use crate::method::{Answers, Method, Requirement, Traces};
use crate::scheduler::{Ending, Pace};
use crate::{Family, Technique};

pub const BMC: Method = Method {
    technique: Technique::new("bmc", Family::Algebraic, "Unroll the model, and have a SAT solver find a run to a goal"),
    answers: Answers::Goals(Need::Witness),
    requires: &[Requirement::Race, Requirement::Unfolded],
    traces: Traces::Any,
    pace: Pace::Endless,
    run: |job| run(job, Need::Witness, |model, meter| Some(Box::new(Bmc::new(model, meter)?))),
};

pub const PDR: Method = Method {
    technique: Technique::new(
        "pdr",
        Family::Algebraic,
        "Learn an inductive invariant from a SAT solver, clause by clause",
    ),
    answers: Answers::Goals(Need::Verdict),
    run: |job| run(job, Need::Verdict, |model, meter| Some(Box::new(Pdr::new(model, meter)?))),
    ..BMC
};

pub const PREFIX: Method = Method {
    technique: Technique::new(
        "prefix",
        Family::Unfolding,
        "Build a complete prefix of a safe net's unfolding, and ask a SAT solver",
    ),
    answers: Answers::Goals(Need::Proof),
    requires: &[Requirement::Race, Requirement::Net, Requirement::Unfolded],
    run: |job| run(job, Need::Proof, |model, meter| Some(Box::new(PrefixProver::new(model, meter)?))),
    ..BMC
};

/// The steps of the meter for one unit of effort, and between two looks at the control.
const STEPS_PER_EFFORT: u64 = 30_000;
const POLL: u64 = 10_000;

type Maker = for<'a> fn(&'a Model, &'a Meter<'a>) -> Option<Box<dyn Prover + 'a>>;

/// Goals with less than the `least` need are not worth its while.
fn run(job: &Job<'_>, least: Need, make: Maker) -> Result<Ending, Error> {
    let meter = Meter::polling(u64::MAX, POLL, || job.goes_on());
    let Some(mut prover) = make(job.model, &meter) else { return Ok(Ending::Done) };
    Ok(escalate(job, |lead, effort| {
        meter.set_left(effort.saturating_mul(STEPS_PER_EFFORT));
        let Ok(answer) = (if lead.need < least { Ok(Answer::Hopeless) } else { prover.decide(&lead.condition()) })
        else {
            return Attempt::Spent;
        };
        let fact = match answer {
            // What a cancelled prover has built may be cut short.
            _ if meter.is_cancelled() => return Attempt::Spent,
            Answer::Reached(steps) => job.confirm(lead, Run::finite(steps)),
            Answer::Unreachable => {
                job.desk.tell(Finding::Faultless);
                Some(Fact::at_most(lead.goal, lead.threshold() - 1))
            }
            Answer::Fault(steps) => {
                job.report_fault(&Run::finite(steps));
                return Attempt::Spent;
            }
            Answer::Hopeless => None,
            Answer::Inconsistent => {
                job.desk.tell(Finding::Refuted);
                None
            }
        };
        fact.map_or(Attempt::Hopeless, |fact| Attempt::Found(fact, job.technique))
    }))
}
