//! The two ways in which the scout moves, and what it notes on the way.

use std::collections::HashSet;
use std::rc::Rc;

use spelunk_ir::{CommandId, IdVec, VarId};

use super::net::{Marking, Net, Takers};
use super::slice::{Goal, Slicer};
use super::step::Step;
use super::{Observations, Pump};

const FIRST_WALK_LENGTH: usize = 32;

/// Keeps the memory of a path, and of the depth-first search, to some megabytes at any effort.
const MAX_STEPS: usize = 1 << 20;

/// The work of choosing and making a step, beside that on its arcs.
const STEP_WORK: usize = 8;

/// How a walk chooses among a few enabled transitions that it draws.
#[derive(Clone, Copy)]
enum Strategy {
    /// Any.
    Uniform,
    /// The one that adds most tokens.
    Greedy,
    /// The one that has fired least, which gets past rare choices.
    LeastFired,
    /// By priorities drawn for this walk, so that one part of the net outruns another.
    ByPriority(u64),
}

pub(super) struct Search<'n> {
    net: &'n Net<'n>,
    takers: Takers,
    slicer: Slicer<'n>,
    rng: fastrand::Rng,
    initial: Marking,
    marking: Marking,
    /// The firing sequence that has led to `marking`.
    path: Vec<Rc<Step>>,
    firings: IdVec<CommandId, u32>,
    most: IdVec<VarId, i64>,
    units: Units,
    /// Visits to arcs so far, without those of the slicer.
    work: usize,
}

impl<'n> Search<'n> {
    pub fn new(net: &'n Net, seed: u64) -> Self {
        let initial = Marking::initial(net);
        Self {
            net,
            takers: Takers::new(net),
            slicer: Slicer::new(net),
            rng: fastrand::Rng::with_seed(seed),
            marking: initial.clone(),
            initial,
            path: Vec::new(),
            firings: vec![0; net.firings.len()].into(),
            most: net.initial.clone(),
            units: Units::new(net),
            work: 0,
        }
    }

    pub fn into_observations(self, pump: Option<Pump>) -> Observations {
        let broken_units = (0..self.units.broken.len()).filter(|&unit| self.units.broken[unit]).collect();
        Observations { most: self.most, broken_units, pump }
    }

    /// Random walks from the initial marking. Whenever one is cut off, the next may be longer.
    pub fn walk(&mut self, work: usize) -> Option<Pump> {
        let (limit, mut length) = (self.spent().saturating_add(work), FIRST_WALK_LENGTH);
        loop {
            for strategy in
                [Strategy::LeastFired, Strategy::Greedy, Strategy::ByPriority(self.rng.u64(..)), Strategy::Uniform]
            {
                self.restart();
                while self.path.len() < length && self.spent() < limit {
                    let Some(step) = self.choose(strategy) else { break };
                    if let Some(pump) = self.advance(step) {
                        return Some(pump);
                    }
                }
                if self.spent() >= limit {
                    return None;
                }
                if self.path.len() == length {
                    length = MAX_STEPS.min(length + length / 4);
                }
            }
        }
    }

    /// Visits no marking twice, and so finds its way through choices that a walk would have to guess in a row.
    pub fn depth_first(&mut self, work: usize) -> Option<Pump> {
        let limit = self.spent().saturating_add(work);
        self.restart();
        let (mut hash, mut seen) = (0u64, HashSet::from([0]));
        // Transitions yet to be tried, each with the length of the path that enables it.
        let mut pending: Vec<_> = self.marking.enabled.members().iter().map(|&transition| (0, transition)).collect();
        while self.spent() < limit && seen.len() + pending.len() < MAX_STEPS {
            let (depth, transition) = pending.pop()?;
            for last in self.path.split_off(depth).iter().rev() {
                self.shift(last, -1);
                hash = hash.wrapping_sub(self.net.hash(last));
            }
            self.work += STEP_WORK;
            let Some(step) = self.attempt(transition) else { continue };
            let next = hash.wrapping_add(self.net.hash(&step));
            if seen.insert(next) {
                if let Some(pump) = self.advance(step) {
                    return Some(pump);
                }
                hash = next;
                pending.extend(self.marking.enabled.members().iter().map(|&transition| (depth + 1, transition)));
                self.work += self.marking.enabled.members().len();
            }
        }
        None
    }

    fn spent(&self) -> usize {
        self.work + self.slicer.work
    }

    fn restart(&mut self) {
        self.marking.clone_from(&self.initial);
        self.units.tokens.clone_from(&self.units.initial);
        self.path.clear();
        self.work += 4 * STEP_WORK + (self.net.initial.len() + self.net.firings.len()) / 8;
    }

    fn attempt(&mut self, transition: CommandId) -> Option<Rc<Step>> {
        self.work += self.net.tests(transition);
        self.net.step(transition, &self.marking.tokens)
    }

    /// `None` where no transition can fire. If the favourite cannot, the next one that can is taken.
    fn choose(&mut self, strategy: Strategy) -> Option<Rc<Step>> {
        let enabled = self.marking.enabled.members();
        let draws = if matches!(strategy, Strategy::Uniform) || enabled.len() < 2 { enabled.len().min(1) } else { 4 };
        let appeal = |&transition: &CommandId| match strategy {
            Strategy::Uniform => 0,
            Strategy::Greedy => self.net.arcs(transition).iter().map(|arc| arc.adds.signum()).sum(),
            Strategy::LeastFired => -i64::from(self.firings[transition]),
            Strategy::ByPriority(salt) => fastrand::Rng::with_seed(salt ^ u64::from(transition.0)).i64(..),
        };
        let drawn = (0..draws).map(|_| self.rng.u32(..enabled.len() as u32) as usize);
        let favourite = drawn.max_by_key(|&position| appeal(&enabled[position]))?;
        (favourite..enabled.len())
            .chain(0..favourite)
            .find_map(|position| self.attempt(self.marking.enabled.members()[position]))
    }

    fn shift(&mut self, step: &Step, times: i64) {
        self.work += STEP_WORK;
        for arc in &step.arcs {
            self.work += self.marking.add(arc.variable, times * arc.adds, &self.takers);
            self.units.add(arc.variable, times * arc.adds);
        }
    }

    /// Takes `step`, notes what it fills, and may look for a pump that ends with it.
    fn advance(&mut self, step: Rc<Step>) -> Option<Pump> {
        self.shift(&step, 1);
        self.path.push(step.clone());
        self.firings[step.transition] = self.firings[step.transition].saturating_add(1);
        let mut suspect = None;
        for place in step.arcs.iter().filter(|arc| arc.adds > 0).map(|arc| arc.variable) {
            let tokens = self.marking.tokens[place];
            if self.net.may_grow[place] && tokens > self.net.initial[place].max(1) {
                suspect = suspect.max(Some((tokens > self.most[place], tokens, place)));
            }
            self.most[place] = self.most[place].max(tokens);
            self.units.inspect(place);
        }
        // A slice may cost the whole path, so slices get a share of the work, and a larger one at a new record.
        let (is_record, _, place) = suspect?;
        if self.slicer.work > if is_record { self.work } else { self.work / 4 } {
            return None;
        }
        let (path, tokens) = (&self.path, &self.marking.tokens);
        let mut goals = [Goal::Grow(place), Goal::Cover].into_iter();
        goals.find_map(|goal| Pump::ending(self.net, &mut self.slicer, path, tokens, goal))
    }
}

/// Counts the tokens in each unit.
struct Units {
    of_place: IdVec<VarId, Option<usize>>,
    initial: Vec<i64>,
    tokens: Vec<i64>,
    broken: Vec<bool>,
}

impl Units {
    fn new(net: &Net) -> Self {
        let units = &net.model.facts.units;
        let mut of_place: IdVec<VarId, _> = vec![None; net.initial.len()].into();
        for (unit, places) in units.iter().enumerate() {
            places.iter().for_each(|&place| of_place[place] = Some(unit));
        }
        let initial: Vec<i64> = units.iter().map(|unit| unit.iter().map(|&place| net.initial[place]).sum()).collect();
        let broken = initial.iter().map(|&tokens| tokens > 1).collect();
        Self { of_place, tokens: initial.clone(), initial, broken }
    }

    fn add(&mut self, place: VarId, amount: i64) {
        self.of_place[place].into_iter().for_each(|unit| self.tokens[unit] += amount);
    }

    fn inspect(&mut self, place: VarId) {
        self.of_place[place].into_iter().for_each(|unit| self.broken[unit] |= self.tokens[unit] > 1);
    }
}
