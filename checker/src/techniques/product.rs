//! Claims about all runs, each as the product of the model and an automaton for its violations.

use std::sync::Arc;

use spelunk_explicit::ltl::{self, Cycle};
use spelunk_explicit::safety::{self, Aim, End, Findings, Goal, Hit, Survey};
use spelunk_explicit::{Error, Finding, Stage, Stop, Unbounded};
use spelunk_ir::{Expr, Model};
use spelunk_logic::ltl::Ltl;
use spelunk_logic::{Atoms, Buchi, Budget, Refusal, Temporal, limits};
use spelunk_petri::scout::scout;
use spelunk_runtime::Cutoff;
use spelunk_runtime::store::Kind;
use spelunk_trace::{FaultReport, Path, Trace};

use super::states::shown;
use crate::job::{self, Job};
use crate::method::{Answers, Method, Traces};
use crate::scheduler::{Ending, Pace};
use crate::{Doubt, Family, Outcome, Property, Technique};

pub const METHOD: Method = Method {
    technique: Technique::SEARCH,
    answers: Answers::Parts(Property::is_about_runs),
    requires: &[],
    traces: Traces::Shortest,
    pace: Pace::Search,
    run,
};

const PRODUCT: Technique = Technique::new(
    "product",
    Family::Explicit,
    "Search for a cycle, in a product with an automaton that is built on the fly",
);

/// What another technique may spend on an automaton. One that takes more is built only here.
pub(super) const EASY: u64 = limits::WORK / 32;
/// The effort with which a net is scouted for a pump.
const SCOUTING: u32 = 3;

fn run(job: &Job<'_>) -> Result<Ending, Error> {
    job.context.monitor.enter(Stage::Compiling);
    let outcome = match (violations(job, limits::WORK), job.context.control.check()) {
        (Ok(None), _) => search(job, job.product, None)?,
        (Ok(Some(Temporal { formula, atoms })), _) => match formula.attach(Model::clone(job.model), &atoms) {
            Ok(product) => search(job, &product.into(), Some(&atoms))?,
            Err(refusal) => Doubt::Refused(refusal).into(),
        },
        (Err(Refusal::Cancelled), Err(cutoff)) => Stop::Cutoff(cutoff).into(),
        (Err(refusal), _) => Doubt::Refused(refusal).into(),
    };
    job.settle(outcome.by(PRODUCT));
    Ok(Ending::Done)
}

/// The automaton for the runs that violate the job's part, unless that is the model's own.
pub(super) fn violations(job: &Job<'_>, work: u64) -> Result<Option<Temporal<Buchi>>, Refusal> {
    match &*job.desk.part() {
        Property::Ltl(claim) => violations_of(job, claim, work).map(Some),
        Property::Automaton(automaton) => automaton.clone().map(Some),
        _ => Ok(None),
    }
}

pub(super) fn violations_of(job: &Job<'_>, claim: &Temporal<Ltl>, work: u64) -> Result<Temporal<Buchi>, Refusal> {
    let formula = claim.violations(Budget::new(&|| !job.goes_on()).with_work(work))?;
    Ok(Temporal { formula, atoms: claim.atoms.clone() })
}

/// That a lasso refutes the claim, with its trace in the names of `model`.
pub(super) fn refuted(job: &Job<'_>, model: &Model, lasso: Option<Path>) -> Outcome {
    let traces = lasso.iter().take(job.request.traces).map(|path| Trace::of(model, path)).collect();
    Outcome { traces, lacks_trace: lasso.is_none(), ..false.into() }
}

/// An automaton that comes with `atoms` is no part of the model, and traces do not show it.
pub(super) fn search(job: &Job<'_>, product: &Arc<Model>, atoms: Option<&Atoms>) -> Result<Outcome, Error> {
    let finding = if product.property.is_some() {
        find_lasso(job, product)?
    } else {
        Finding::Done(Cycle::None { is_faultless: false })
    };
    Ok(match (finding, atoms) {
        (Finding::Done(Cycle::Found(lasso)), Some(_)) => refuted(job, job.model, lasso),
        (Finding::Done(Cycle::Found(lasso)), None) => refuted(job, product, lasso),
        (Finding::Done(Cycle::None { is_faultless }), _) if is_faultless || job.desk.is_faultless() => {
            job.desk.tell(job::Finding::Faultless);
            true.into()
        }
        (Finding::Done(Cycle::None { .. }), _) => match look_for_fault(job, None)?.end {
            End::Stopped(stop) => stop.into(),
            End::Exhausted | End::Satisfied => true.into(),
        },
        (Finding::Stopped(Stop::Fault(fault)), Some(atoms)) => blame(job, fault, product, atoms)?,
        (Finding::Stopped(stop), _) => stop.into(),
    })
}

/// The product of an unbounded net may be finite or have a lasso nearby, but is not searched for long.
fn find_lasso(job: &Job<'_>, product: &Arc<Model>) -> Result<Finding<Cycle>, Error> {
    let pump = scout(job.model, SCOUTING).and_then(|sighting| sighting.pump);
    let max_states = safety::state_limit(job.model, pump.is_some(), &job.context);
    let context = job.context.with(|settings| settings.max_states = max_states);
    Ok(match (ltl::find_lasso(product, job.request.fair, job.request.shortest, &context)?, pump) {
        (Finding::Stopped(Stop::Cutoff(Cutoff::States | Cutoff::Memory)), Some(pump)) => {
            Finding::Stopped(Stop::Unbounded(Unbounded::new(job.model, &pump)))
        }
        (finding, _) => finding,
    })
}

/// Finds a fault of the product again without the automaton, as the model's own or as that of an atom.
fn blame(job: &Job<'_>, met: FaultReport, product: &Model, atoms: &Atoms) -> Result<Outcome, Error> {
    let in_atom = product.property.as_ref().is_some_and(|automaton| automaton.name == met.fault.label);
    let all_atoms = in_atom.then(|| Expr::Sum(atoms.iter().map(|atom| atom.expr.clone()).collect()));
    let Findings { sightings, end, .. } = look_for_fault(job, all_atoms)?;
    Ok(match (sightings.first().map(|sighting| (sighting, &sighting.hit)), end) {
        (Some((sighting, Some(Hit::Fault(fault)))), _) => shown(Doubt::Undefined(fault.clone()).into(), sighting),
        (_, End::Stopped(stop @ Stop::Fault(_))) => stop.into(),
        _ if in_atom => Outcome { lacks_trace: true, ..Doubt::Undefined(met.fault.kind).into() },
        _ => Stop::Fault(FaultReport::new(met.fault, None)).into(),
    })
}

/// Searches the model alone, until a step faults or `expr` does.
fn look_for_fault(job: &Job<'_>, expr: Option<Expr>) -> Result<Findings, Error> {
    let (whole, goals) = (expr.is_none(), Vec::from_iter(expr.map(|expr| Goal { expr, aim: Aim::Greatest })));
    let lossless = job.context.with(|settings| settings.store = Kind::Auto);
    job.survey(Survey { goals, whole, paths: 1, ..Survey::default() }, &lossless, |_| {})
}
