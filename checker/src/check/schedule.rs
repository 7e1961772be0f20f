//! Which methods there are, which jobs they make of the open claims, and how much time each deserves.

use std::time::Duration;

use spelunk_runtime::Cutoff;

use super::board::PartId;
use super::ledger::Ledger;
use super::methods::*;
use super::relay::{Demand, Ending, Habits, Team};
use super::turn::Turn;
use super::{Outcome, Property, Session};
use crate::{Error, Monitor, Options, Technique};

/// The cheap ones first. A weight counts for each claim or part that the method works on, and a delay is in milliseconds.
const METHODS: &[Method] = &[
    states::TRACES.weight(2).wide(),
    states::METHOD.weight(2).wide().set_up(4),
    graph::METHOD.weight(2).wide().set_up(4),
    rewriting::METHOD.weight(64),
    walk::METHOD.weight(3).endless(),
    guided_walk::METHOD.weight(3).endless(),
    best_first::METHOD.weight(2).endless().after(30),
    lasso::METHOD.weight(6).endless(),
    state_equation::METHOD.weight(4).endless().after(30),
    structure::METHOD.weight(3).endless().after(100),
    realisation::METHOD.weight(1).endless().after(200),
    skeleton::METHOD.weight(2).wide().nesting().after(100),
    reductions::METHOD.weight(10).wide().nesting().after(200),
    local::METHOD.weight(10).endless().after(100),
    stubborn::METHOD.weight(4).wide().set_up(8).after(300),
    runs::METHOD.weight(3).wide().set_up(8).after(400),
];

/// A search that serves all claims at once deserves time for itself too, as if it had so many more.
const SHARED_SEARCH: u32 = 6;
/// Few techniques apply to a model that is no net, and they seldom win. There the plain search has so many times its weight.
const PLAIN_FAVOUR: u32 = 16;
/// The plain search goes first for about so many commands tried, which is enough for a small model. A count, unlike a
/// time, gives such a model the same traces on every run.
const HEAD_START: u64 = 1 << 27;

/// A session on a smaller model has a fraction of the time, so its head start and its delays are so much shorter.
const HASTE: u32 = 16;

/// The tables of the other techniques are not counted piece by piece, so with less memory only the plain search runs.
const LEAST_MEMORY: usize = 128 << 20;

/// The techniques that `options` allow. Whoever chooses a lossy store wants to see what that search gives.
pub(super) fn usable(options: &Options) -> Vec<Technique> {
    let is_plain = options.memory < LEAST_MEMORY || options.store.may_lose();
    options.techniques.iter().copied().filter(|technique| !is_plain || technique.is_plain()).collect()
}

/// A way to work on claims.
#[derive(Clone, Copy)]
pub(super) struct Method {
    /// The switch that turns it off.
    technique: Technique,
    scope: Scope,
    weight: u32,
    /// The microseconds that it takes to get going, for each unit of the model's size.
    set_up: u32,
    /// It works on a model of its own, and so goes on when a smaller model has taken its part over.
    is_nesting: bool,
    habits: Habits,
}

#[derive(Clone, Copy)]
pub(super) enum Scope {
    /// One job works on all the unfinished claims that it takes.
    Claims { takes: fn(&Ledger<'_>, usize) -> bool, run: fn(&Turn<'_, '_>) -> Result<Ending, Error> },
    /// Each part to which it applies has a job, which may step aside without an outcome.
    Parts {
        applies: fn(&Session<'_>, &Property) -> bool,
        run: fn(&Turn<'_, '_>, &Property) -> Result<Option<Outcome>, Error>,
    },
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Job {
    method: usize,
    pub part: Option<PartId>,
}

impl Method {
    pub const fn new(technique: Technique, scope: Scope) -> Self {
        Self {
            technique,
            scope,
            weight: 1,
            set_up: 0,
            is_nesting: false,
            habits: Habits { delay: Duration::ZERO, is_wide: false, is_endless: false },
        }
    }

    const fn weight(self, weight: u32) -> Self {
        Self { weight, ..self }
    }

    const fn after(self, milliseconds: u64) -> Self {
        Self { habits: Habits { delay: Duration::from_millis(milliseconds), ..self.habits }, ..self }
    }

    const fn set_up(self, set_up: u32) -> Self {
        Self { set_up, ..self }
    }

    const fn nesting(self) -> Self {
        Self { is_nesting: true, ..self }
    }

    const fn wide(self) -> Self {
        Self { habits: Habits { is_wide: true, ..self.habits }, ..self }
    }

    const fn endless(self) -> Self {
        Self { habits: Habits { is_endless: true, ..self.habits }, ..self }
    }
}

impl Job {
    pub fn technique(self) -> Technique {
        METHODS[self.method].technique
    }

    pub fn claims(self, ledger: &Ledger<'_>) -> Vec<usize> {
        let is_meant = |&claim: &usize| match (METHODS[self.method].scope, self.part) {
            (Scope::Claims { takes, .. }, _) => takes(ledger, claim),
            (_, part) => part.is_some_and(|part| ledger.board.parts(claim).contains(&part)),
        };
        ledger.unfinished().filter(is_meant).collect()
    }
}

impl Team for Session<'_> {
    type Job = Job;

    fn demands(&self) -> Vec<Demand<Job>> {
        let ledger = self.ledger();
        let mut parts = Vec::from_iter(ledger.unfinished().flat_map(|claim| ledger.board.parts(claim).iter().copied()));
        parts.sort_unstable();
        parts.dedup();
        let is_on =
            |technique| !Technique::SWITCHES.contains(&technique) || self.options.techniques.contains(&technique);
        let mut demands = Vec::new();
        for (number, method) in METHODS.iter().enumerate().filter(|(_, method)| is_on(method.technique)) {
            let job = |part| Job { method: number, part };
            match method.scope {
                Scope::Claims { .. } => {
                    let parts =
                        |claim| if method.technique.is_plain() { 1 } else { ledger.board.parts(claim).len().max(1) };
                    let count = job(None).claims(&ledger).into_iter().map(parts).sum::<usize>() as u32;
                    demands.extend((count > 0).then(|| self.demand(job(None), count)));
                }
                Scope::Parts { applies, .. } => {
                    let is_left = |part| method.is_nesting || !ledger.delegated.contains(part);
                    let own = parts.iter().filter(|&part| is_left(part) && applies(self, ledger.board.property(*part)));
                    demands.extend(own.map(|&part| self.demand(job(Some(part)), 1)));
                }
            }
        }
        demands
    }

    fn run(&self, job: Job, options: Options, monitor: &Monitor) -> Result<Ending, Error> {
        let turn = Turn::new(self, job, options, monitor);
        let (ending, lacks_memory) = match (METHODS[job.method].scope, job.part) {
            (Scope::Parts { run, .. }, Some(part)) => {
                let property = self.ledger().board.property(part).clone();
                let outcome = run(&turn, &property)?;
                let lacks_memory = outcome.as_ref().is_some_and(|outcome| outcome.cutoff() == Some(Cutoff::Memory));
                outcome.into_iter().for_each(|outcome| turn.settle(part, outcome));
                (Ending::Done, lacks_memory)
            }
            (Scope::Claims { run, .. }, _) => {
                let (ending, ledger) = (run(&turn)?, self.ledger());
                let lacks_memory = |claim: usize| ledger.report.outcomes[claim].cutoff() == Some(Cutoff::Memory);
                (ending, job.technique().is_plain() && job.claims(&ledger).into_iter().any(lacks_memory))
            }
            (Scope::Parts { .. }, None) => unreachable!("such a job has a part"),
        };
        Ok(if lacks_memory && self.options.pool().is_crowded() { Ending::Crowded } else { ending })
    }
}

impl Session<'_> {
    fn demand(&self, job: Job, claims: u32) -> Demand<Job> {
        let Method { technique, weight, set_up, mut habits, .. } = METHODS[job.method];
        let set_up = Duration::from_micros(self.size * u64::from(set_up));
        habits.delay /= if self.is_nested { HASTE } else { 1 };
        if !technique.is_plain() {
            return Demand { job, weight: weight * claims, head_start: 0, set_up, habits };
        }
        let weight = weight * (claims + if job.part.is_none() && !self.is_nested { SHARED_SEARCH } else { 0 });
        let favour = if self.is_net { 1 } else { PLAIN_FAVOUR };
        habits.delay *= u32::from(self.is_net);
        let opens = job.part.is_none() || self.request.traces > 0;
        let head_start = if opens { self.head_start() } else { 0 };
        Demand { job, weight: weight * favour, head_start, set_up, habits }
    }

    fn head_start(&self) -> u64 {
        let work =
            HEAD_START * if self.request.traces > 0 { 8 } else { 1 } / if self.is_nested { HASTE.into() } else { 1 };
        1 + work / (128 + self.plain.commands.len() + self.plain.variables.len()) as u64
    }
}
