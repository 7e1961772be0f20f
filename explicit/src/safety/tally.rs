//! What the threads of the first search have seen between them.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicI64, AtomicU64, AtomicUsize};
use std::sync::{Mutex, OnceLock};
use std::time::Instant;

use spelunk_ir::semantics::{Semantics, State};
use spelunk_runtime::search::{Observer, Visit, Watcher};

use super::probes::Asker;
use super::{Aim, Attempt, Findings, Hit};
use crate::notes::{Memo, Notes};

/// The states that a search takes in any case, where one witness is enough. So a small model gets all its verdicts.
const SMALL_MODEL: u64 = 200_000;

pub(super) struct Tally<'a> {
    attempt: &'a Attempt<'a>,
    /// Hears of the first witness of each goal.
    tell: &'a (dyn Fn(usize, &Hit) + Sync),
    hits: Vec<OnceLock<Hit>>,
    /// For each goal that has no value in some state, such a state.
    undefined: Mutex<BTreeMap<usize, State>>,
    greatest: Vec<AtomicI64>,
    /// The goals that the search is still for.
    open: AtomicUsize,
    /// A command that is skipped in a state is enabled in its parent too. So each that is ever enabled is among the
    /// successors that are built.
    fired: Vec<AtomicBool>,
    unfired: AtomicUsize,
    transition_of: Vec<u32>,
    /// Expanded states, counted as long as their number may matter.
    states: AtomicU64,
    started: Instant,
    /// The microseconds before the deadline that are left to the search for paths.
    reserve: AtomicU64,
}

impl<'a> Tally<'a> {
    pub fn new(attempt: &'a Attempt<'a>, known: &Findings, tell: &'a (dyn Fn(usize, &Hit) + Sync)) -> Self {
        let goals = attempt.survey.goals.iter().zip(&known.sightings);
        Self {
            attempt,
            tell,
            hits: known
                .sightings
                .iter()
                .map(|sighting| sighting.hit.clone().map_or_else(OnceLock::new, OnceLock::from))
                .collect(),
            undefined: Mutex::default(),
            greatest: known.sightings.iter().map(|sighting| sighting.greatest.unwrap_or(i64::MIN).into()).collect(),
            open: goals.filter(|(goal, sighting)| goal.aim != Aim::InPassing && sighting.hit.is_none()).count().into(),
            fired: known.fired.iter().map(|&fired| fired.into()).collect(),
            unfired: known.fired.iter().filter(|&&fired| !fired).count().into(),
            transition_of: attempt.engine.model.transition_of_each_command(),
            states: 0.into(),
            started: Instant::now(),
            reserve: 0.into(),
        }
    }

    pub fn is_satisfied(&self) -> bool {
        let Attempt { survey, pump, .. } = self.attempt;
        if survey.until_witness && self.states.load(Relaxed) >= SMALL_MODEL && self.has_witness() {
            return true;
        }
        self.open.load(Relaxed) == 0
            && (!survey.whole || pump.is_some())
            && (self.unfired.load(Relaxed) == 0 || self.states.load(Relaxed) >= survey.patience)
    }

    fn has_witness(&self) -> bool {
        self.hits.iter().any(|hit| matches!(hit.get(), Some(Hit::State(_))))
    }

    pub fn report(self, findings: &mut Findings) {
        for ((sighting, hit), greatest) in findings.sightings.iter_mut().zip(self.hits).zip(self.greatest) {
            sighting.hit = hit.into_inner();
            sighting.greatest = Some(greatest.into_inner()).filter(|&value| value > i64::MIN);
        }
        findings.fired = self.fired.into_iter().map(AtomicBool::into_inner).collect();
    }

    fn note_hit(&self, number: usize, state: &[u64], faults: bool) {
        let Attempt { engine, survey, .. } = self.attempt;
        let goal = &survey.goals[number];
        if faults {
            self.undefined.lock().expect("no panic").entry(number).or_insert_with(|| engine.layout.unpack(state));
        }
        self.settle(number, || {
            if goal.aim != Aim::Witness && !faults {
                return Hit::Met;
            }
            if let (Aim::Witness, 1.., Some(deadline)) = (goal.aim, survey.paths, engine.context.control.deadline()) {
                // At worst the levels are so narrow that one thread searches for the paths.
                let alone = self.started.elapsed() * (engine.threads as u32 + 1);
                let reserve = alone.min(deadline.saturating_duration_since(Instant::now()));
                self.reserve.fetch_max(reserve.as_micros() as u64, Relaxed);
            }
            let hit = goal.hit(&Semantics::new(engine.model), engine.layout.unpack(state));
            hit.inspect(|hit| (self.tell)(number, hit)).expect("back ends evaluate as the reference does")
        });
    }

    /// Gives a goal its first hit.
    fn settle(&self, number: usize, hit: impl FnOnce() -> Hit) {
        self.hits[number].get_or_init(|| {
            self.open.fetch_sub((self.attempt.survey.goals[number].aim != Aim::InPassing).into(), Relaxed);
            hit()
        });
    }

    #[inline]
    fn note_firing(&self, fired: &AtomicBool) {
        if !fired.load(Relaxed) && !fired.swap(true, Relaxed) {
            self.unfired.fetch_sub(1, Relaxed);
        }
    }

    fn note_firings(&self, visit: &Visit<'_>) {
        for edge in visit.edges {
            self.note_firing(&self.fired[self.transition_of[edge.command as usize] as usize]);
        }
    }

    fn count_states(&self, visit: &Visit<'_>) {
        let patience = if self.unfired.load(Relaxed) > 0 { self.attempt.survey.patience } else { 0 };
        if self.states.load(Relaxed) < patience.max(SMALL_MODEL) {
            self.states.fetch_add(visit.via.len() as u64, Relaxed);
        }
    }

    fn is_time_for_paths(&self) -> bool {
        let reserve = u128::from(self.reserve.load(Relaxed));
        let is_near = |deadline: Instant| deadline.saturating_duration_since(Instant::now()).as_micros() < reserve;
        reserve > 0 && self.attempt.engine.context.control.deadline().is_some_and(is_near)
    }
}

impl Memo for Tally<'_> {
    fn notes(&self) -> Notes {
        let hits = || self.hits.iter().enumerate().filter_map(|(goal, hit)| Some((goal, hit.get()?)));
        let mut shown = self.undefined.lock().expect("no panic").clone();
        shown
            .extend(hits().filter_map(
                |(goal, hit)| if let Hit::State(state) = hit { Some((goal, state.clone())) } else { None },
            ));
        Notes {
            greatest: self.greatest.iter().map(|greatest| greatest.load(Relaxed)).collect(),
            met: hits().filter(|(_, hit)| matches!(hit, Hit::Met)).map(|(goal, _)| goal).collect(),
            shown: shown.into_iter().map(|(goal, state)| (goal, state.0)).collect(),
            fired: (0..self.fired.len()).filter(|&transition| self.fired[transition].load(Relaxed)).collect(),
            expanded: self.states.load(Relaxed),
        }
    }

    fn learn(&self, notes: &Notes) {
        let (semantics, goals) = (Semantics::new(self.attempt.engine.model), &self.attempt.survey.goals);
        for (number, state) in notes.shown.iter().map(|(number, state)| (*number, State(state.clone()))) {
            let Some(hit) = goals.get(number).and_then(|goal| goal.hit(&semantics, state.clone())) else { continue };
            if matches!(hit, Hit::Fault(_)) {
                self.undefined.lock().expect("no panic").entry(number).or_insert(state);
            }
            self.settle(number, || {
                (self.tell)(number, &hit);
                hit
            });
        }
        notes.met.iter().filter(|&&goal| goal < goals.len()).for_each(|&goal| self.settle(goal, || Hit::Met));
        for (greatest, &seen) in self.greatest.iter().zip(&notes.greatest) {
            greatest.fetch_max(seen, Relaxed);
        }
        notes.fired.iter().filter_map(|&command| self.fired.get(command)).for_each(|fired| self.note_firing(fired));
        self.states.fetch_max(notes.expanded, Relaxed);
    }

    fn has_enough(&self) -> bool {
        self.is_satisfied() || self.is_time_for_paths()
    }
}

impl Observer for Tally<'_> {
    fn watcher(&self) -> Box<dyn Watcher + '_> {
        Box::new(Teller { tally: self, asker: Asker::new(self.attempt.probes, self.attempt.engine.system()) })
    }
}

struct Teller<'a> {
    tally: &'a Tally<'a>,
    asker: Asker<'a>,
}

impl Watcher for Teller<'_> {
    fn expanded(&mut self, visit: &Visit<'_>) -> ControlFlow<()> {
        let (tally, mut settled) = (self.tally, Vec::new());
        let Attempt { engine, probes, survey, .. } = tally.attempt;
        let words = engine.layout.words();
        for query in self.asker.ask(visit) {
            let goal = probes.goal_of(query);
            if query.fault == 0 && survey.goals[goal].aim == Aim::Greatest {
                if query.value > tally.greatest[goal].load(Relaxed) {
                    tally.greatest[goal].fetch_max(query.value, Relaxed);
                }
            } else if query.fault != 0 || query.value != 0 {
                tally.note_hit(goal, &visit.states[query.state as usize * words..][..words], query.fault != 0);
                settled.push(goal);
            }
        }
        settled.into_iter().for_each(|goal| self.asker.close(goal));
        if tally.unfired.load(Relaxed) > 0 {
            tally.note_firings(visit);
        }
        tally.count_states(visit);
        if tally.has_enough() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }
}
