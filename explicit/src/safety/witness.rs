//! The second search: shortest paths to all the goals that are met, and to the nearest fault.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use spelunk_ir::semantics::Semantics;
use spelunk_runtime::executor;
use spelunk_runtime::search::{Ending, Hop, Order, Visit};
use spelunk_runtime::{Control, Cutoff};
use spelunk_trace::Trace;

use super::probes::Asker;
use super::{Aim, Attempt, End, Findings, Hit, Sighting, is_affordable};
use crate::Stop;
use crate::engine::Halt;

/// What the search for paths gets after the time is up or the run was interrupted. Most take less.
const GRACE: Duration = Duration::from_millis(150);

/// What a depth-first search has met may lie where no breadth-first one gets. After so many states, paths are sought
/// depth first too.
const SHALLOW: u64 = 1 << 20;

/// Picks the states that paths are wanted to.
#[derive(Clone)]
struct Picker<'a> {
    attempt: &'a Attempt<'a>,
    asker: Asker<'a>,
    /// For each goal, how many more paths are wanted, and how many states were picked.
    wanted: Vec<usize>,
    picked: Vec<usize>,
    /// For each goal that is a bound, its value once that is certain.
    peaks: Vec<Option<i64>>,
    /// How many goals want a first path, and how many paths are wanted in all.
    unmet: usize,
    missing: usize,
    /// The goal of each pick, and for the first pick of a goal what it settles.
    picks: Vec<(usize, Option<Hit>)>,
    states: u64,
    until_fault: bool,
}

impl Attempt<'_> {
    /// Gives paths to the hits among `findings`. If a fault comes first, only the hits before it stand.
    pub(super) fn find_paths(&self, findings: &mut Findings) -> Result<(), Halt> {
        let mut picker = Picker::new(self, findings);
        if picker.missing == 0 && !picker.until_fault {
            return Ok(());
        }
        let (ending, routes) = self.routes(&mut picker);
        let fault = match &ending {
            Ending::Fault(culprit) | Ending::Outgrown(culprit) => Some((self.engine.fault(culprit)?, culprit)),
            _ => None,
        };
        // There is a route for each pick, and then one to the fault.
        let mut traces = routes.iter().map(|hops| self.trace(hops));
        for (goal, hit) in picker.picks {
            let sighting = &mut findings.sightings[goal];
            sighting.hit = hit.or(sighting.hit.take());
            sighting.traces.extend(traces.next().flatten());
        }
        if let Some((fault, culprit)) = fault.filter(|(fault, _)| !fault.is_limit()) {
            let trace = traces.next().flatten();
            for goal in (0..findings.sightings.len()).filter(|&goal| picker.picked[goal] == 0) {
                findings.sightings[goal] = self.at_fault(goal, culprit, trace.as_ref());
            }
            findings.end = End::Stopped(Stop::at(fault, trace));
        } else if ending == Ending::Satisfied && matches!(findings.end, End::Stopped(Stop::Fault(_))) {
            findings.end = End::Satisfied;
        }
        Ok(())
    }

    /// Searches breadth first and then, for what a depth-first search has met beyond the reach of that, depth first.
    fn routes(&self, picker: &mut Picker<'_>) -> (Ending, Vec<Vec<Hop>>) {
        let context = self.engine.context;
        let control = match context.control.check() {
            Ok(()) => context.control.clone(),
            Err(_) => Control::until(Some(Instant::now() + GRACE)),
        };
        let may_dive = context.settings.order == Order::DepthFirst && !self.survey.shortest && self.pump.is_none();
        let max_states = if may_dive { SHALLOW } else { u64::MAX };
        let (ending, mut routes) = self.engine.routes(control.clone(), Order::BreadthFirst, max_states, picker);
        let is_too_deep = matches!(ending, Ending::Cutoff(Cutoff::States | Cutoff::Memory));
        let is_intact = routes.len() == picker.picks.len();
        if !(may_dive && is_too_deep && is_intact && (picker.unmet > 0 || picker.until_fault)) {
            return (ending, routes);
        }
        picker.keep_to_unmet();
        let (ending, deep) = self.engine.routes(control, Order::DepthFirst, u64::MAX, picker);
        routes.extend(deep);
        (ending, routes)
    }

    /// No search visits the state in which a step faults, but it is reachable, and may meet a goal.
    fn at_fault(&self, goal: usize, culprit: &[u64], trace: Option<&Trace>) -> Sighting {
        let hit = self.survey.goals[goal].hit(&Semantics::new(self.engine.model), self.engine.layout.unpack(culprit));
        // A fault here may be the model's own, which asking for a deadlock has run into.
        let hit = hit.filter(|hit| matches!(hit, Hit::State(_) | Hit::Met));
        Sighting { traces: Vec::from_iter(trace.filter(|_| hit.is_some()).cloned()), hit, ..Sighting::default() }
    }

    fn trace(&self, hops: &[Hop]) -> Option<Trace> {
        is_affordable(hops.len(), self.engine.model, &self.engine.context.settings).then(|| self.engine.trace(hops))
    }
}

impl<'a> Picker<'a> {
    fn new(attempt: &'a Attempt<'a>, findings: &Findings) -> Self {
        let (survey, has_fault) = (attempt.survey, matches!(findings.end, End::Stopped(Stop::Fault(_))));
        let shows_peaks = findings.end == End::Exhausted && survey.paths > 0;
        let goals = || survey.goals.iter().zip(&findings.sightings);
        let wanted = goals().map(|(goal, sighting)| match (goal.aim, &sighting.hit) {
            (Aim::Greatest, None) if shows_peaks => 1,
            (Aim::Existence | Aim::InPassing, _) | (_, Some(Hit::Unbounded)) => 0,
            (_, hit) if !has_fault && (hit.is_none() || survey.paths == 0) => 0,
            _ => survey.paths.max(1),
        });
        let wanted: Vec<usize> = wanted.collect();
        let mut asker = Asker::new(attempt.probes, attempt.engine.system());
        (0..wanted.len()).filter(|&goal| wanted[goal] == 0).for_each(|goal| asker.close(goal));
        let asks_more =
            survey.whole || survey.patience > 0 || survey.goals.iter().any(|goal| goal.aim == Aim::Existence);
        Self {
            attempt,
            asker,
            picked: vec![0; wanted.len()],
            peaks: goals()
                .map(|(_, sighting)| {
                    (shows_peaks && sighting.hit.is_none()).then(|| sighting.greatest.unwrap_or(i64::MIN))
                })
                .collect(),
            unmet: wanted.iter().filter(|&&paths| paths > 0).count(),
            missing: wanted.iter().sum(),
            wanted,
            picks: Vec::new(),
            states: 0,
            until_fault: has_fault && asks_more,
        }
    }

    /// Prepares for another search, which would meet again the states that were picked.
    fn keep_to_unmet(&mut self) {
        for goal in (0..self.wanted.len()).filter(|&goal| self.picked[goal] > 0) {
            self.missing -= std::mem::take(&mut self.wanted[goal]);
            self.asker.close(goal);
        }
    }
}

impl<'a> executor::Picker<'a> for Picker<'a> {
    fn fork(&self) -> Box<dyn executor::Picker<'a> + 'a> {
        Box::new(self.clone())
    }

    fn hear_of(&mut self, states: u64) {
        self.states = states;
    }

    fn pick(&mut self, visit: &Visit<'_>, positions: &mut Vec<usize>) -> ControlFlow<()> {
        let Attempt { engine, probes, survey, .. } = self.attempt;
        let meets = |goal: usize, value| match survey.goals[goal].aim {
            Aim::Greatest => self.peaks[goal] == Some(value),
            _ => value != 0,
        };
        let answers = self
            .asker
            .ask(visit)
            .iter()
            .map(|answer| (answer.state as usize, probes.goal_of(answer), answer.fault, answer.value));
        let mut hits: Vec<(usize, usize, bool)> = answers
            .filter(|&(_, goal, fault, value)| fault != 0 || meets(goal, value))
            .map(|(position, goal, fault, _)| (position, goal, fault != 0))
            .collect();
        hits.sort_unstable();
        hits.dedup();
        for (position, goal, faults) in hits {
            let is_first = self.picked[goal] == 0;
            if self.wanted[goal] == 0 || faults && !is_first {
                continue;
            }
            let state = || engine.layout.unpack(&visit.states[position * engine.layout.words()..]);
            let hit = is_first.then(|| survey.goals[goal].hit(&Semantics::new(engine.model), state())).flatten();
            let served = if faults { self.wanted[goal] } else { 1 };
            (self.wanted[goal], self.missing) = (self.wanted[goal] - served, self.missing - served);
            (self.picked[goal], self.unmet) = (self.picked[goal] + 1, self.unmet - usize::from(is_first));
            if self.wanted[goal] == 0 {
                self.asker.close(goal);
            }
            self.picks.push((goal, hit));
            positions.push(position);
        }
        self.states += visit.via.len() as u64;
        let has_enough = self.missing == 0 || self.unmet == 0 && self.states > self.attempt.max_states();
        if has_enough && !self.until_fault { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }
}
