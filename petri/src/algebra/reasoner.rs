//! A net with all that is known about it, and the order in which the techniques are tried on a goal.

use fastrand::Rng;
use foldhash::HashMap;
use spelunk_base::{GaveUp, Meter};
use spelunk_ir::{Id, Model};

use super::formula::{Formula, Sum};
use super::net::Structure;
use super::relaxation::{Relaxation, Rigour};
use super::samples::{SampleId, Samples};
use super::walk::Walker;
use super::{Argument, Settings};

/// The first walks get this much work for each place, transition and arc, up to a limit.
const FIRST_WALKS: usize = 200;
const MAX_FIRST_WALKS: usize = 10_000_000;
/// A turn of less work than this for each place, transition, arc and term would only set things up.
const LEAST_TURN: usize = 300;

pub struct Reasoner {
    pub net: Structure,
    pub relaxation: Relaxation,
    pub samples: Samples,
    pub bounds: HashMap<Sum, i64>,
    pub rng: Rng,
    walker: Walker,
    proofs: HashMap<Formula, Argument>,
}

/// What the relaxation says of a goal.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Finding {
    Impossible(Argument),
    Reached,
    Possible,
}

/// The techniques that have run to their end on a goal, and failed.
#[derive(Default)]
struct Progress {
    is_possible: bool,
    is_entered: bool,
}

impl Reasoner {
    /// `None` if some command of `model` is no firing, or has numbers too large for the solver.
    pub fn new(model: &Model, settings: Settings, meter: &Meter) -> Result<Option<Self>, GaveUp> {
        let Some(net) = Structure::read(model, meter)? else { return Ok(None) };
        let relaxation = Relaxation::new(&net, &model.facts, settings, meter)?;
        let (mut samples, mut walker, mut rng) = (Samples::new(&net.initial), Walker::new(&net), Rng::with_seed(1));
        meter.grant((FIRST_WALKS * net.size).min(MAX_FIRST_WALKS), |meter| {
            let mut from = SampleId::INITIAL;
            while meter.spend(1).and_then(|()| walker.walk(&net, &mut samples, from, usize::MAX, meter)).is_ok() {
                from = SampleId::new(rng.usize(..=samples.last().index()));
            }
        })?;
        Ok(Some(Self { net, relaxation, samples, bounds: HashMap::default(), rng, walker, proofs: HashMap::default() }))
    }

    /// Runs `job` as one question to the solver, on one of so many `parts` of the effort.
    pub fn question<T>(
        &mut self,
        parts: u64,
        meter: &Meter,
        job: impl FnOnce(&mut Self, &Meter) -> Result<T, GaveUp>,
    ) -> Result<(T, Argument), GaveUp> {
        let result = meter.spend(1).and_then(|()| meter.share(parts, |meter| job(self, meter)));
        let argument = self.relaxation.end_question();
        result.map(|value| (value, argument))
    }

    /// Spends up to half the effort on the concurrency relation, and says whether that has just completed it.
    pub fn close_pairs(&mut self, meter: &Meter) -> bool {
        self.relaxation.awaits_pairs() && meter.share(2, |meter| self.relaxation.close_pairs(&self.net, meter)).is_ok()
    }

    /// Walks on from the latest sample. It was hard to find, so what lies beyond it is likely to be new.
    pub fn wander(&mut self, spacing: usize, meter: &Meter) -> Result<(), GaveUp> {
        let from = self.samples.last();
        self.walker.walk(&self.net, &mut self.samples, from, spacing, meter)
    }

    /// How `goal` is shown to be unreachable, or `None` if that is hopeless.
    pub fn refute(&mut self, goal: &Formula, meter: &Meter) -> Result<Option<Argument>, GaveUp> {
        meter.spend(5 * goal.size())?;
        if let Some(&argument) = self.proofs.get(goal) {
            return Ok(Some(argument));
        }
        if self.samples.find(goal, meter)?.is_some() {
            return Ok(None);
        }
        let proof = self.prove(goal, meter)?;
        if let Some(argument) = proof {
            self.proofs.insert(goal.clone(), argument);
            self.relaxation.learn(&self.net, &goal.negated(), argument > Argument::Invariants);
        }
        Ok(proof)
    }

    /// Nothing tells which technique will succeed, so all take turns on growing shares of the effort.
    fn prove(&mut self, goal: &Formula, meter: &Meter) -> Result<Option<Argument>, GaveUp> {
        let mut progress = Progress::default();
        for parts in [256, 64, 16, 4] {
            if meter.affords(parts, LEAST_TURN * (self.net.size + goal.size()))
                && let Ok(proof) = meter.share(parts, |meter| self.take_turns(goal, &mut progress, meter))
            {
                return Ok(proof);
            }
        }
        self.take_turns(goal, &mut progress, meter)
    }

    fn take_turns(
        &mut self,
        goal: &Formula,
        progress: &mut Progress,
        meter: &Meter,
    ) -> Result<Option<Argument>, GaveUp> {
        let induction = self.relaxation.knowledge.settings.induction;
        // An easy goal need not wait for the pairs.
        loop {
            if !progress.is_possible {
                let parts = if induction || self.relaxation.awaits_pairs() { 2 } else { 1 };
                match self.examine(goal, parts, meter) {
                    Ok(Finding::Impossible(argument)) => return Ok(Some(argument)),
                    Ok(Finding::Reached) => return Ok(None),
                    finding => progress.is_possible = finding.is_ok(),
                }
            }
            if !self.close_pairs(meter) {
                break;
            }
            *progress = Progress::default();
        }
        if self.relaxation.awaits_pairs() {
            return Err(GaveUp);
        }
        if induction && !progress.is_entered {
            match self.question(2, meter, |reasoner, meter| reasoner.is_never_entered(goal, meter)) {
                Ok((true, _)) => return Ok(Some(Argument::Induction)),
                result => progress.is_entered = result.is_ok(),
            }
        }
        if induction && self.question(1, meter, |reasoner, meter| reasoner.induct(goal, meter))?.0 {
            return Ok(Some(Argument::Induction));
        }
        if progress.is_possible || self.samples.find(goal, meter)?.is_some() { Ok(None) } else { Err(GaveUp) }
    }

    fn examine(&mut self, goal: &Formula, parts: u64, meter: &Meter) -> Result<Finding, GaveUp> {
        let (attempt, argument) = self.question(parts, meter, |reasoner, meter| {
            let goals = reasoner.relaxation.assume(goal, meter)?;
            let is_possible = reasoner.relaxation.satisfy(&reasoner.net, &goals, Rigour::Run, meter)?;
            Ok(is_possible.then(|| reasoner.follow(goal, 3, meter)))
        })?;
        let Some(attempt) = attempt else { return Ok(Finding::Impossible(argument)) };
        let Some(run) = attempt.ok().filter(|run| goal.holds(&run.marking)) else { return Ok(Finding::Possible) };
        if !self.samples.is_full() {
            self.samples.add(SampleId::INITIAL, run.steps, &run.marking);
            let _ = self.wander(usize::MAX, meter);
        }
        Ok(Finding::Reached)
    }

    /// A sample that satisfies `goal`.
    pub fn realise(&mut self, goal: &Formula, meter: &Meter) -> Result<Option<SampleId>, GaveUp> {
        let known = self.samples.find(goal, meter)?;
        if known.is_some() || self.proofs.contains_key(goal) || !self.relaxation.knowledge.settings.state_equation {
            return Ok(known);
        }
        let (is_found, _) = self.question(1, meter, |reasoner, meter| reasoner.pursue(goal, meter))?;
        Ok(is_found.then(|| self.samples.last()))
    }
}
