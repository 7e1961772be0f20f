//! Which techniques there are, and how much of the cores, the time and the memory each of their jobs deserves.
//!
//! The [scheduler](crate::scheduler) only carries out these demands.

use std::time::{Duration, Instant};

use spelunk_explicit::Context;
use spelunk_ir::Model;

use crate::method::{Answers, Method, Requirement};
use crate::scheduler::{Demand, Pace};
use crate::techniques::*;
use crate::{Request, Technique};

/// Of equals, the earlier goes first. A weight counts for each claim or part that the method works on, and a delay is in
/// milliseconds.
pub(crate) const PORTFOLIO: &[Entry] = &[
    Entry::new(&states::TRACES, 2).favoured(),
    Entry::new(&states::METHOD, 2).favoured().set_up(4),
    Entry::new(&graph::METHOD, 2).favoured().set_up(4),
    Entry::new(&enumeration::METHOD, 48).favoured().fading(),
    Entry::new(&rewriting::METHOD, 64),
    Entry::new(&hunts::WALK, 4),
    Entry::new(&hunts::BEST_FIRST, 4),
    Entry::new(&folded::METHOD, 8),
    Entry::new(&lasso::METHOD, 8),
    Entry::new(&state_equation::METHOD, 7).after(30),
    Entry::new(&structure::METHOD, 3).after(100),
    Entry::new(&reductions::METHOD, 10).set_up(1).after(200),
    Entry::new(&skeleton::METHOD, 2).after(100),
    Entry::new(&stubborn::METHOD, 3).set_up(8).after(300),
    Entry::new(&local::METHOD, 16).after(100),
    Entry::new(&product::METHOD, 3).favoured().set_up(8).after(400),
    Entry::new(&diagrams::counting::METHOD, 6).favoured().without_head_start(),
    Entry::new(&diagrams::checking::METHOD, 6).set_up(4).after(200),
    Entry::new(&theory::CONDENSED, 64),
    Entry::new(&theory::METHOD, 12).after(100),
    Entry::new(&sat::PREFIX, 4).set_up(8),
    Entry::new(&sat::BMC, 4).set_up(8),
    Entry::new(&sat::PDR, 4).set_up(8),
    Entry::new(&symmetry::STATES, 4).on_nets(2).favoured().without_head_start().set_up(8).after(200),
    Entry::new(&symmetry::FORMULAS, 6).on_nets(2).favoured().without_head_start().set_up(8).after(400),
    Entry::new(&symmetry::COUNT, 6).favoured().without_head_start().set_up(8).after(200),
];

/// These run only when they are asked for. On the contest's nets they have answered nothing that the others leave open.
pub const ON_REQUEST: [Technique; 3] = [sat::PREFIX.technique, sat::BMC.technique, sat::PDR.technique];

/// A favoured search that serves all claims at once deserves time for itself too, as if it had so many more.
const SHARED_SEARCH: u32 = 6;
/// Few techniques apply to a model that is no net, and they seldom win. There a favoured one has so many times its weight.
const FAVOUR_BEYOND_NETS: u32 = 16;
/// A favoured search goes first for about so many commands tried, which is enough for a small model. A count, unlike a
/// time, gives such a model the same traces on every run.
const HEAD_START: u64 = 1 << 27;
/// Where traces are wanted, it is so many times as long.
const HEAD_START_FOR_TRACES: u64 = 8;
/// Without traces, a search that takes longer than this to get going has no head start.
const LONGEST_SET_UP: Duration = Duration::from_secs(2);
/// A session on a stand-in has a fraction of the time, so its head start and its delays are so much shorter.
const HASTE: u32 = 16;
/// In a race, a favoured search leaves one in so many cores to the others, which then need not wait for it.
const CORES_PER_SPARED: usize = 8;

/// After a breakthrough, a technique has so many times its weight.
const PROMISE: u32 = 8;
/// A method that fades keeps only one in so many parts of its weight after this time. Enumeration has four fifths of
/// the time at first, so that counting a model which it can finish in ten seconds takes little longer than exploring it.
const FADING: (u32, Duration) = (48, Duration::from_secs(14));

/// With less memory there is no race.
const LEAST_MEMORY: usize = 128 << 20;
/// In a race, searches leave this part of the memory free, up to so many bytes, for what is only measured.
const HEADROOM: (usize, usize) = (8, 256 << 20);
/// What a job may take before it first looks at its control: a fixed part, and a part for each unit of the model's size.
const BYTES_TO_START: (usize, usize) = (1 << 20, 400);

/// A method, and its share.
#[derive(Clone, Copy)]
pub(crate) struct Entry {
    pub method: &'static Method,
    weight: u32,
    weight_on_nets: u32,
    delay: Duration,
    /// The microseconds that it takes to get going, for each unit of the model's size.
    set_up: u32,
    /// Whether it gets more weight and most of the cores.
    is_favoured: bool,
    has_head_start: bool,
    fades: bool,
}

impl Entry {
    pub const fn new(method: &'static Method, weight: u32) -> Self {
        Self {
            method,
            weight,
            weight_on_nets: weight,
            delay: Duration::ZERO,
            set_up: 0,
            is_favoured: false,
            has_head_start: false,
            fades: false,
        }
    }

    const fn on_nets(self, weight_on_nets: u32) -> Self {
        Self { weight_on_nets, ..self }
    }

    const fn after(self, milliseconds: u64) -> Self {
        Self { delay: Duration::from_millis(milliseconds), ..self }
    }

    const fn set_up(self, set_up: u32) -> Self {
        Self { set_up, ..self }
    }

    const fn favoured(self) -> Self {
        Self { is_favoured: true, has_head_start: true, ..self }
    }

    const fn without_head_start(self) -> Self {
        Self { has_head_start: false, ..self }
    }

    const fn fading(self) -> Self {
        Self { fades: true, ..self }
    }
}

/// The techniques that can be switched off.
pub fn switches() -> Vec<Technique> {
    let mut switches = Vec::new();
    for technique in PORTFOLIO.iter().map(|entry| entry.method.technique) {
        let switch = if technique == Technique::INITIAL_STATE { Technique::REWRITING } else { technique };
        if !switches.contains(&switch) {
            switches.push(switch);
            switches.extend(Some(state_equation::INDUCTION).filter(|refinement| refinement.refines(switch)));
        }
    }
    switches
}

/// The policy for one session.
pub(crate) struct Policy {
    /// The methods that are switched on, and whose requirements the model and the run meet.
    pub entries: Vec<Entry>,
    /// Whether the run rules out a race.
    pub forbids_race: bool,
    is_net: bool,
    is_stand_in: bool,
    wants_traces: bool,
    cores: usize,
    /// The variables, conjuncts and statements of the model.
    size: usize,
    /// About what a state costs the plain search.
    state_cost: u64,
    started: Instant,
}

/// A job that is of use now.
pub(crate) struct Opening<J> {
    pub job: J,
    /// The position of its method among the [entries](Policy::entries).
    pub entry: usize,
    /// The claims or parts that it works on.
    pub questions: u32,
    /// Whether its technique has had a breakthrough.
    pub is_promising: bool,
}

impl Policy {
    pub fn new(portfolio: &[Entry], model: &Model, is_stand_in: bool, request: &Request, context: &Context) -> Self {
        let settings = &context.settings;
        let is_net = model.is_net();
        let has_binders = model.commands.iter().any(|command| !command.binders.is_empty());
        let is_folded = is_net && (has_binders || model.variables.iter().any(|place| place.is_array));
        let forbids_race =
            context.restriction().is_some() || settings.store.may_lose() || settings.memory < LEAST_MEMORY;
        let is_met = |requirement: &Requirement| match requirement {
            Requirement::Net => is_net,
            Requirement::Folded => is_folded,
            Requirement::Unfolded => !is_folded,
            Requirement::Original => !is_stand_in,
            Requirement::Race => !forbids_race,
            Requirement::NoFairness | Requirement::NoFault => true,
        };
        let is_on = |technique| !request.disabled.contains(&technique);
        let mut entries = portfolio.to_vec();
        entries.retain(|entry| is_on(entry.method.technique) && entry.method.requires.iter().all(is_met));
        // Claims are taken apart for the sake of the other techniques, or to be rewritten.
        let is_opener = |entry: &Entry| entry.method.technique == Technique::INITIAL_STATE;
        if model.is_vast() {
            entries.retain(|entry| is_opener(entry) || entry.method.needs(Requirement::Folded));
        }
        if !is_on(Technique::REWRITING) && entries.iter().all(|entry| entry.is_favoured || is_opener(entry)) {
            entries.retain(|entry| !is_opener(entry));
        }
        let parts = model.commands.iter().map(|command| command.guard.len() + command.effect.len());
        Self {
            entries,
            forbids_race,
            is_net,
            is_stand_in,
            wants_traces: request.traces > 0,
            cores: settings.threads.max(1),
            size: model.variables.len() + parts.sum::<usize>(),
            state_cost: (128 + model.commands.len() + model.variables.len()) as u64,
            started: Instant::now(),
        }
    }

    /// The bytes of `memory` that searches leave free.
    pub fn headroom(&self, memory: usize) -> usize {
        if self.is_race() { (memory / HEADROOM.0).min(HEADROOM.1) } else { 0 }
    }

    pub fn demands<J: Copy>(&self, openings: &[Opening<J>]) -> Vec<Demand<J>> {
        let (mut total_weight, mut jobs) = (0, vec![0; self.entries.len()]);
        for opening in openings {
            total_weight += self.weight(opening);
            jobs[opening.entry] += 1;
        }
        let demand = |opening: &Opening<J>| {
            let (entry, weight) = (&self.entries[opening.entry], self.weight(opening));
            Demand {
                job: opening.job,
                weight,
                pace: entry.method.pace,
                cores: self.cores(entry, weight, total_weight, jobs[opening.entry]),
                head_start: self.head_start(entry),
                delay: self.delay(entry),
                set_up: self.set_up(entry),
                bytes: BYTES_TO_START.0 + BYTES_TO_START.1 * self.size,
            }
        };
        openings.iter().map(demand).collect()
    }

    fn is_race(&self) -> bool {
        self.entries.iter().any(|entry| entry.method.needs(Requirement::Race))
    }

    fn weight<J>(&self, opening: &Opening<J>) -> u32 {
        let entry = &self.entries[opening.entry];
        let own = if self.is_net { entry.weight_on_nets } else { entry.weight };
        if !entry.is_favoured {
            return own * opening.questions * if opening.is_promising { PROMISE } else { 1 };
        }
        let is_shared = !matches!(entry.method.answers, Answers::Parts(_)) && !self.is_stand_in;
        let questions = opening.questions + if is_shared { SHARED_SEARCH } else { 0 };
        let weight = own * questions * if self.is_net { 1 } else { FAVOUR_BEYOND_NETS };
        if entry.fades && self.started.elapsed() > FADING.1 { weight.div_ceil(FADING.0) } else { weight }
    }

    /// A job keeps its cores to its end. The jobs of a favoured method divide most of them, and any other search gets
    /// its share.
    fn cores(&self, entry: &Entry, weight: u32, total_weight: u32, jobs: usize) -> usize {
        let share = match (entry.method.pace, entry.is_favoured) {
            (Pace::Endless | Pace::Unbroken, _) => 1,
            (Pace::Search, true) if !self.is_race() => self.cores,
            (Pace::Search, true) => (self.cores - self.cores / CORES_PER_SPARED) / jobs,
            (Pace::Search, false) => self.cores * weight as usize / total_weight as usize,
        };
        share.max(1)
    }

    fn head_start(&self, entry: &Entry) -> u64 {
        let is_for_one_part = matches!(entry.method.answers, Answers::Parts(_));
        let is_late = self.is_race() && self.set_up(entry) > LONGEST_SET_UP;
        if !entry.has_head_start || (is_for_one_part || is_late) && !self.wants_traces {
            return 0;
        }
        let work = if self.wants_traces { HEAD_START * HEAD_START_FOR_TRACES } else { HEAD_START };
        1 + work / u64::from(self.haste()) / self.state_cost
    }

    fn set_up(&self, entry: &Entry) -> Duration {
        Duration::from_micros(self.size as u64 * u64::from(entry.set_up))
    }

    fn delay(&self, entry: &Entry) -> Duration {
        if entry.is_favoured && !self.is_net { Duration::ZERO } else { entry.delay / self.haste() }
    }

    fn haste(&self) -> u32 {
        if self.is_stand_in { HASTE } else { 1 }
    }
}
