//! Decision diagrams: one job counts, and another has one diagram for all claims that it can decide.

pub mod checking;
pub mod counting;

use spelunk_explicit::{Optimisation, Stop};
use spelunk_petri::scout::{Pump, scout};
use spelunk_runtime::Cutoff;
use spelunk_runtime::store::{Resources, Tuning};
use spelunk_symbolic::{Limits, Progress};

use crate::job::{Finding, Job};
use crate::method::Item;
use crate::{Doubt, Family, Technique};

const DIAGRAMS: Technique =
    Technique::new("diagrams", Family::Symbolic, "Keep all reachable states in a decision diagram, by saturation");

/// Saturation never ends on an unbounded net.
fn may_be_bounded(item: &Item<'_>) -> bool {
    !matches!(item.outcome.doubt(), Some(Doubt::Stopped(Stop::Unbounded(_))))
}

fn pump(job: &Job<'_>) -> Option<Pump> {
    scout(job.model, 1)?.pump
}

/// Runs `work` within the limits of `job`. A limit of its own becomes the reason why its claims are open.
fn with_limits(job: &Job<'_>, work: impl FnOnce(&Limits<'_>) -> Result<(), Cutoff>) {
    let (context, mut tuning) = (&job.context, Tuning::default());
    let (threads, max_states) = (context.settings.threads, context.settings.max_states);
    tuning.huge_pages = context.settings.uses(Optimisation::HugePages);
    let resources = Resources { budget: context.pool.budget(threads, 0), tuning };
    let report = |progress| match progress {
        Progress::Nodes(nodes) => context.monitor.show_nodes(nodes),
        Progress::States(states) => job.desk.tell(Finding::AtLeast(states)),
    };
    if let Err(cutoff) = work(&Limits { control: &context.control, resources, threads, max_states, report: &report })
        && context.control.peek().is_ok()
    {
        job.record(job.desk.claims().into_iter().map(|claim| (claim, Stop::Cutoff(cutoff).into())));
    }
}
