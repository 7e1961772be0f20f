//! Witnesses and lower bounds from walks on a coloured net that is kept folded.

use spelunk_base::{GaveUp, Meter};
use spelunk_explicit::Error;
use spelunk_ir::{Expr, Model};
use spelunk_walks::FoldedWalk;

use super::hunts;
use crate::facts::{Fact, Lead, Need};
use crate::job::{Finding, Job};
use crate::method::{Answers, Method, Requirement};
use crate::scheduler::Ending;

pub const METHOD: Method = Method {
    answers: Answers::Goals(Need::Witness),
    requires: &[Requirement::Race, Requirement::Folded, Requirement::NoFault],
    run,
    ..hunts::WALK
};

const POLL: u64 = 1 << 13;
/// What a state of `--max-states` is worth in work.
const WORK_PER_STATE: u64 = 100;

fn run(job: &Job<'_>) -> Result<Ending, Error> {
    let work = job.context.settings.max_states.map_or(u64::MAX, |states| states.saturating_mul(WORK_PER_STATE));
    let (meter, mut walk) =
        (Meter::polling(work, POLL, || job.goes_on()), FoldedWalk::new(job.model, job.context.settings.seed));
    loop {
        let (version, mut leads) = (job.desk.version(), job.desk.leads());
        leads.retain(|lead| lead.need >= Need::Witness);
        if leads.is_empty() {
            return Ok(Ending::Idle);
        } else if hunt(job, &mut walk, &leads, version, &meter).is_err() {
            return Ok(Ending::Done);
        }
    }
}

/// Walks until the leads change. They are looked at about as much as the walk works, and at each end of it.
fn hunt(
    job: &Job<'_>,
    walk: &mut FoldedWalk<'_>,
    leads: &[Lead],
    version: u64,
    meter: &Meter<'_>,
) -> Result<(), GaveUp> {
    let (costs, mut has_news) = (Vec::from_iter(leads.iter().map(|lead| cost(job.model, &lead.expr))), false);
    while !has_news && job.desk.version() == version {
        let due = meter.spent().saturating_add(costs.iter().sum::<usize>() / 2);
        let mut goes_on = walk.step(meter)?;
        while goes_on && meter.spent() < due {
            goes_on = walk.step(meter)?;
        }
        for (lead, &cost) in leads.iter().zip(&costs) {
            meter.spend(cost)?;
            has_news |= observe(job, walk, lead);
        }
        if !goes_on {
            walk.restart(meter);
        }
    }
    Ok(())
}

/// Says whether the walk has met `lead`.
fn observe(job: &Job<'_>, walk: &FoldedWalk<'_>, lead: &Lead) -> bool {
    let value = walk.value(&lead.expr).map(|value| if lead.is_value { value } else { (value != 0).into() });
    let Some(value) = value.filter(|&value| value >= lead.threshold()) else { return false };
    // A replay keeps every state of a run.
    match if lead.wants_trace && !job.model.is_vast() {
        job.confirm(lead, walk.run.clone())
    } else {
        Some(Fact::at_least(lead.goal, value, None))
    } {
        Some(fact) if lead.is_open() || fact.trace.is_some() => job.post(vec![fact], job.technique),
        _ => job.desk.tell(Finding::Hopeless(lead.goal)),
    }
    true
}

/// A guess at the work of evaluating `expr`. Most values of a binder fail at their first test.
fn cost(model: &Model, expr: &Expr) -> usize {
    let own = match *expr {
        Expr::Exists(_, size, _) => size as usize,
        Expr::Total(array) => model.variables[array].initial.len() / 16,
        _ => 1,
    };
    own + expr.operands().map(|operand| cost(model, operand)).sum::<usize>()
}
