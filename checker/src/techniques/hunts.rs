//! Witnesses and lower bounds from walks, which watch for all goals at once.

use foldhash::HashMap;
use spelunk_explicit::Error;
use spelunk_explicit::safety::pump_raising;
use spelunk_ir::CommandId;
use spelunk_trace::Run;
use spelunk_walks::hunt::{self, Aim, Client, Goal, Tactic};

use crate::facts::{Fact, Lead, Need};
use crate::job::{Finding, Job};
use crate::method::{Answers, Method, Requirement, Traces};
use crate::scheduler::{Ending, Pace};
use crate::{Family, Technique};

pub const WALK: Method = Method {
    technique: Technique::new("walk", Family::Explicit, "Take random walks, with restarts and several biases"),
    answers: Answers::Goals(Need::Proof),
    requires: &[Requirement::Race],
    traces: Traces::Any,
    pace: Pace::Endless,
    run: |job| run(job, Tactic::Random),
};

pub const BEST_FIRST: Method = Method {
    technique: Technique::new("best-first", Family::Explicit, "Search first the states that are nearest to a goal"),
    answers: Answers::Goals(Need::Witness),
    run: |job| run(job, Tactic::BestFirst),
    ..WALK
};

fn run(job: &Job<'_>, tactic: Tactic) -> Result<Ending, Error> {
    let mut judge =
        Judge { job, is_net: job.model.is_net(), leads: HashMap::default(), facts: Vec::new(), version: None };
    let has_no_goals = job.with_limits(|limits| hunt::hunt(job.model, tactic, limits, &mut judge));
    Ok(if has_no_goals { Ending::Idle } else { Ending::Done })
}

/// Turns the paths of a hunt into facts.
struct Judge<'a> {
    job: &'a Job<'a>,
    is_net: bool,
    leads: HashMap<u32, Lead>,
    facts: Vec<Fact>,
    /// That of the goals which the hunt has, unless it has met one since.
    version: Option<u64>,
}

impl Client for Judge<'_> {
    fn goals(&mut self) -> Vec<Goal> {
        self.version = Some(self.job.desk.version());
        let leads = self.job.desk.leads();
        let goal = |lead: &Lead| {
            let aim = match (lead.is_value, lead.is_open() && self.is_net) {
                (false, _) => Aim::Holds,
                (true, false) => Aim::Reaches(lead.threshold()),
                (true, true) => Aim::Rises(lead.threshold()),
            };
            Goal { id: lead.goal.0, expr: lead.expr.clone(), aim, is_decisive: lead.need >= Need::Witness }
        };
        let goals = leads.iter().map(goal).collect();
        self.leads.extend(leads.into_iter().map(|lead| (lead.goal.0, lead)));
        goals
    }

    fn has_news(&mut self) -> bool {
        self.job.post(std::mem::take(&mut self.facts), self.job.technique);
        self.version != Some(self.job.desk.version())
    }

    /// The stepper is trusted where nothing can fault.
    fn met(&mut self, goal: u32, path: &[CommandId]) {
        let lead = &self.leads[&goal];
        let is_trusted = !lead.is_value && !lead.wants_trace && self.is_net && !self.job.may_fault(&lead.expr);
        let fact = if is_trusted {
            Some(Fact::at_least(lead.goal, 1, None))
        } else {
            self.job.confirm(lead, Run::finite(path.to_vec()))
        };
        match fact {
            Some(fact) => self.facts.push(fact),
            None => self.job.desk.tell(Finding::Hopeless(lead.goal)),
        }
        self.version = None;
    }

    /// Whenever a value has doubled, its path is searched for a pump.
    fn raised(&mut self, goal: u32, sought: i64, value: i64, path: &[CommandId]) {
        let lead = &self.leads[&goal];
        let may_pump =
            lead.known.max == i64::MAX && sought > 3 && sought.leading_zeros() != (value + 1).leading_zeros();
        self.facts.push(match may_pump.then(|| pump_raising(self.job.model, path, &lead.expr)).flatten() {
            Some(pump) => Fact::endless(lead.goal, Some(pump)),
            None => Fact::at_least(lead.goal, value, None),
        });
    }

    fn faulted(&mut self, path: &[CommandId]) {
        self.job.report_fault(&Run::finite(path.to_vec()));
    }
}
