//! Goals, CTL and the properties of a net's graph, on one diagram of the reachable states.

use foldhash::HashSet;
use spelunk_explicit::Error;
use spelunk_explicit::branching::soundness_conditions;
use spelunk_ir::Range;
use spelunk_runtime::Cutoff;
use spelunk_symbolic::{Space, States, explore};
use spelunk_trace::wording;

use super::{DIAGRAMS, may_be_bounded, pump, with_limits};
use crate::facts::{Fact, GoalId, Lead, Need};
use crate::job::{Finding, Job};
use crate::method::{Answers, Item, Method, Requirement, Traces};
use crate::scheduler::{Ending, Pace};
use crate::{Outcome, Property, subjects};

pub const METHOD: Method = Method {
    technique: DIAGRAMS,
    answers: Answers::Claims(|agenda| agenda.those(|item| suits(item) && may_be_bounded(item))),
    requires: &[Requirement::Race, Requirement::Unfolded],
    traces: Traces::Any,
    pace: Pace::Search,
    run,
};

/// The work that each question gets at first, and the factor from one round to the next.
const FIRST_EFFORT: u64 = 1 << 20;
const GROWTH: u64 = 4;

/// A goal comes up twice if its path is wanted after its verdict.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Task {
    Verdict(GoalId),
    Path(GoalId),
    Claim(usize),
}

/// The job, once it has its diagram.
struct Examiner<'j> {
    job: &'j Job<'j>,
    /// If not, only witnesses count.
    is_faultless: bool,
    done: HashSet<Task>,
}

fn suits(item: &Item<'_>) -> bool {
    !item.property.is_about_runs() && *item.property != Property::Count
}

fn run(job: &Job<'_>) -> Result<Ending, Error> {
    if pump(job).is_none() {
        with_limits(job, |limits| explore(job.model, limits, |space| examine(job, space)));
    }
    Ok(Ending::Done)
}

fn examine(job: &Job<'_>, space: &mut Space<'_>) -> Result<(), Cutoff> {
    job.desk.tell(Finding::Breakthrough);
    let faulty = space.faulty()?;
    if faulty.is_empty() {
        job.desk.tell(Finding::Faultless);
    } else {
        job.report_fault(&space.run_to(&faulty)?);
    }
    let (mut examiner, mut effort) =
        (Examiner { job, is_faultless: faulty.is_empty(), done: HashSet::default() }, FIRST_EFFORT);
    while examiner.goals(space, effort)? + examiner.claims(space, effort)? > 0 {
        effort = effort.saturating_mul(GROWTH);
    }
    Ok(())
}

impl Examiner<'_> {
    /// Gives each goal that decides something so much `effort`, and returns how many there were.
    fn goals(&mut self, space: &mut Space<'_>, effort: u64) -> Result<usize, Cutoff> {
        let task = |lead: &Lead| if lead.is_open() { Task::Verdict(lead.goal) } else { Task::Path(lead.goal) };
        let (mut leads, mut facts) = (self.job.desk.leads(), Vec::new());
        leads.retain(|lead| lead.need > Need::Proof && !self.done.contains(&task(lead)));
        for lead in leads.iter().filter(|lead| !lead.is_open() || self.job.desk.is_open(lead.goal)) {
            if let Some(fact) = space.within(effort, |space| self.fact(space, lead))? {
                facts.extend(fact);
                self.done.insert(task(lead));
            }
            // Reviewing the claims takes the longer the more goals they have.
            if 64 * facts.len() >= leads.len() {
                self.job.post(std::mem::take(&mut facts), DIAGRAMS);
            }
        }
        self.job.post(facts, DIAGRAMS);
        Ok(leads.len())
    }

    fn fact(&self, space: &mut Space<'_>, lead: &Lead) -> Result<Option<Fact>, Cutoff> {
        if !lead.is_open() {
            let targets = if lead.wants_trace { space.satisfying(&lead.condition())? } else { None };
            let run =
                targets.filter(|targets| !targets.is_empty()).map(|targets| space.run_to(&targets)).transpose()?;
            return Ok(run.and_then(|run| self.job.confirm(lead, run)));
        }
        let greatest =
            if lead.is_value { space.greatest(&lead.expr)? } else { space.reaches(&lead.expr)?.map(i64::from) };
        Ok(greatest.map(|greatest| {
            let within = Range::new(greatest, if self.is_faultless { greatest } else { i64::MAX });
            Fact { goal: lead.goal, within, trace: None, growth: None }
        }))
    }

    /// The same for the claims about the whole graph.
    fn claims(&mut self, space: &mut Space<'_>, effort: u64) -> Result<usize, Cutoff> {
        let mut claims = self.job.desk.claims();
        claims.retain(|&claim| self.is_faultless && !self.done.contains(&Task::Claim(claim)));
        for &claim in &claims {
            let is_wanted = self.job.desk.claims().contains(&claim);
            if is_wanted && space.within(effort, |space| self.decide(space, claim))?.is_some() {
                self.done.insert(Task::Claim(claim));
            }
        }
        Ok(claims.len())
    }

    /// A verdict is recorded before its trace is sought, which may take much longer.
    fn decide(&self, space: &mut Space<'_>, claim: usize) -> Result<(), Cutoff> {
        let (job, property) = (self.job, &self.job.request.claims[claim].property);
        let record = |outcome: Outcome| job.record([(claim, outcome.by(DIAGRAMS))]);
        let flaws = match property {
            Property::Ctl(ctl) => {
                let Some(holds) = space.satisfies(ctl)? else { return Ok(()) };
                let outcome = Outcome { lacks_trace: ctl.formula.is_about_one_path(holds), ..holds.into() };
                record(outcome.clone());
                if outcome.lacks_trace && job.request.takes_any_trace() {
                    space
                        .witness(ctl, holds)?
                        .iter()
                        .for_each(|run| record(job.vouch_for(property, outcome.clone(), run)));
                }
                return Ok(());
            }
            Property::Bounded => Vec::new(),
            Property::Live => self.liveness(space)?,
            Property::Reversible => reversibility(space)?,
            Property::Sound if let Some(flaws) = self.soundness(space)? => flaws,
            _ => return Ok(()),
        };
        let (culprits, states): (Vec<_>, Vec<_>) = flaws.into_iter().map(|flaw| (flaw.sentence, flaw.states)).unzip();
        let targets = states.into_iter().flatten().next();
        let outcome = Outcome { lacks_trace: targets.is_some(), ..culprits.is_empty().into() };
        let outcome = Outcome { culprits, ..outcome };
        record(outcome.clone());
        if let Some(targets) = targets.filter(|_| job.request.takes_any_trace()) {
            record(job.vouch_for(property, outcome, &space.run_to(&targets)?));
        }
        Ok(())
    }

    fn liveness(&self, space: &mut Space<'_>) -> Result<Vec<Flaw>, Cutoff> {
        Ok(Vec::from_iter(space.mortal_transition()?.map(|(position, states)| {
            let dead = wording::group("transition", [self.job.model.transitions()[position].name].into_iter());
            Flaw { sentence: format!("{dead} can become dead for good"), states: Some(states) }
        })))
    }

    /// Nothing, unless the net is a workflow net with its token.
    fn soundness(&self, space: &mut Space<'_>) -> Result<Option<Vec<Flaw>>, Cutoff> {
        let model = self.job.model;
        let Some([completed, improper]) = soundness_conditions(model) else { return Ok(None) };
        let (Some(completed), Some(improper)) = (space.satisfying(&completed)?, space.satisfying(&improper)?) else {
            return Ok(None);
        };
        let conditions = [
            ("no option to complete: a case can get to where it never ends", space.cut_off_from(&completed)?),
            ("no proper completion: a case can end while there are other tokens", improper),
        ];
        let broken = conditions.into_iter().filter(|(_, states)| !states.is_empty());
        let mut flaws =
            Vec::from_iter(broken.map(|(sentence, states)| Flaw { sentence: sentence.into(), states: Some(states) }));
        let guards = subjects::conditions(&Property::QuasiLive, model);
        let fires =
            guards.iter().map(|guard| Ok(space.reaches(guard)? == Some(true))).collect::<Result<Vec<_>, Cutoff>>()?;
        let dead = wording::transitions_without(model, &fires);
        flaws.extend(
            dead.map(|dead| Flaw { sentence: format!("dead transitions: no case fires {dead}"), states: None }),
        );
        Ok(Some(flaws))
    }
}

/// Why a property of a net fails, and the states where that shows.
struct Flaw {
    sentence: String,
    states: Option<States>,
}

fn reversibility(space: &mut Space<'_>) -> Result<Vec<Flaw>, Cutoff> {
    let initial = space.initial()?;
    let lost = space.cut_off_from(&initial)?;
    if lost.is_empty() {
        return Ok(Vec::new());
    }
    let markings = format!("{} of the {} reachable markings", space.count(&lost)?, space.count(&space.all())?);
    Ok(vec![Flaw { sentence: format!("there is no way back to the start from {markings}"), states: Some(lost) }])
}
