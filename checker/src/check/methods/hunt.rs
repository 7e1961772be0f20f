//! What the hunts for witnesses share: a stepper that watches all goals at once, and episodes that start afresh.

use foldhash::HashMap;
use spelunk_ir::CommandId;

use crate::check::Ending;
use crate::check::board::{Fact, Lead, Need};
use crate::check::ledger::Ledger;
use crate::check::turn::Turn;
use crate::safety::pump_raising;
use crate::stepper::{Chooser, Circuit, Guide, Literal, Stepper};
use crate::trace::Run;
use crate::{Error, Technique};

/// The work between two looks at the control, which is some tenths of a millisecond.
pub(super) const POLL: u64 = 1 << 16;

pub(super) struct Hunt<'h, 'a> {
    pub turn: &'h Turn<'h, 'a>,
    pub stepper: Stepper<'a>,
    pub guide: Guide,
    pub chooser: Chooser,
    technique: Technique,
    quarry: Vec<Quarry>,
    /// The positions in `quarry` that each literal stands for.
    watchers: HashMap<Literal, Vec<usize>>,
    facts: Vec<Fact>,
    /// The position of the goal that was last pursued.
    target: usize,
    version: u64,
    next_poll: u64,
    has_faulted: bool,
    state: State,
}

struct Quarry {
    lead: Lead,
    literal: Literal,
    /// For a meter, the value at which it holds. It goes up each time.
    threshold: Option<i64>,
    is_open: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Hunting,
    /// The goals have changed so much that a new circuit pays.
    Stale,
    Stopped,
}

/// Whether `claim` has a goal of at least this `need` for `technique`.
pub(super) fn has_quarry(ledger: &Ledger<'_>, claim: usize, technique: Technique, need: Need) -> bool {
    ledger.board.needs(claim, technique).any(|(_, own)| own >= need)
}

/// Calls `episode` in the initial state, with the most steps that it should take, again and again.
pub(super) fn run(
    turn: &Turn<'_, '_>,
    technique: Technique,
    episode: fn(&mut Hunt<'_, '_>, usize),
) -> Result<Ending, Error> {
    let mut chooser = Chooser::new(turn.session.plain, turn.dice(), &turn.options);
    loop {
        let (leads, version) = turn.leads();
        if leads.is_empty() {
            return Ok(Ending::Idle);
        }
        let Some(mut hunt) = Hunt::new(turn, technique, leads, version, chooser) else { return Ok(Ending::Done) };
        while hunt.state == State::Hunting {
            hunt.stepper.restart();
            match hunt.chooser.begin_episode() {
                Some(length) => episode(&mut hunt, length),
                None => hunt.state = State::Stopped,
            }
            hunt.goes_on();
        }
        turn.post(hunt.facts, technique);
        if hunt.state == State::Stopped {
            return Ok(Ending::Done);
        }
        chooser = hunt.chooser;
    }
}

impl<'h, 'a> Hunt<'h, 'a> {
    fn new(
        turn: &'h Turn<'h, 'a>,
        technique: Technique,
        leads: Vec<Lead>,
        version: u64,
        chooser: Chooser,
    ) -> Option<Self> {
        let mut circuit = Circuit::new(turn.session.plain)?;
        let quarry = Vec::from_iter(leads.into_iter().map(|lead| {
            let is_gauged = lead.is_value && lead.is_open() && turn.session.is_net;
            let meter = is_gauged.then(|| circuit.meter(&lead.expr, lead.threshold())).flatten();
            let literal = meter.unwrap_or_else(|| {
                if lead.is_value { circuit.literal(&lead.condition()) } else { circuit.literal(&lead.expr) }
            });
            Quarry { literal, threshold: meter.map(|_| lead.threshold()), is_open: true, lead }
        }));
        let (mut stepper, mut watchers) = (Stepper::new(circuit), HashMap::<_, Vec<_>>::default());
        for (position, quarry) in quarry.iter().enumerate() {
            stepper.watch(quarry.literal, true);
            watchers.entry(quarry.literal).or_default().push(position);
        }
        let (guide, facts, state) = (Guide::new(&stepper), Vec::new(), State::Hunting);
        let mut hunt = Self {
            turn,
            stepper,
            guide,
            chooser,
            technique,
            quarry,
            watchers,
            facts,
            target: 0,
            version,
            next_poll: 0,
            has_faulted: false,
            state,
        };
        (0..hunt.quarry.len()).for_each(|position| hunt.catch(position));
        Some(hunt)
    }

    /// The next goal in turn whose witness would decide something.
    pub fn next_target(&mut self) -> Option<usize> {
        let mut positions = (self.target + 1..self.quarry.len()).chain(0..=self.target);
        let next = positions.find(|&it| self.quarry[it].is_open && self.quarry[it].lead.need >= Need::Witness);
        self.next_poll = if next.is_none() { 0 } else { self.next_poll };
        self.guide.preference = self.chooser.dice.u64(..);
        next.inspect(|&position| self.target = position)
    }

    /// The literal of a target, while it is to be pursued.
    pub fn pursued(&mut self, target: usize) -> Option<Literal> {
        (self.goes_on() && self.quarry[target].is_open).then_some(self.quarry[target].literal)
    }

    /// How far a target is. It stays comparable when a meter is raised.
    pub fn distance(&mut self, target: usize) -> i128 {
        let Quarry { literal, threshold, .. } = self.quarry[target];
        i128::from(self.guide.distance(&mut self.stepper, literal)) - i128::from(threshold.unwrap_or(0))
    }

    /// Fires an enabled command, unless it faults, and notes the goals that it meets.
    pub fn step(&mut self, command: CommandId) -> bool {
        let has_fired = self.stepper.fire(command);
        self.chooser.count(command);
        if !has_fired && !std::mem::replace(&mut self.has_faulted, true) {
            self.turn.report_fault(&Run::finite(self.stepper.path().to_vec()));
        }
        while let Some(literal) = self.stepper.take_flipped() {
            for index in 0..self.watchers.get(&literal).map_or(0, Vec::len) {
                self.catch(self.watchers[&literal][index]);
            }
        }
        has_fired
    }

    pub fn goes_on(&mut self) -> bool {
        if self.stepper.work() >= self.next_poll && self.state == State::Hunting {
            self.next_poll = self.stepper.work() + POLL.max(16 * self.quarry.len() as u64);
            self.turn.post(std::mem::take(&mut self.facts), self.technique);
            self.state = if self.turn.goes_on() { self.refresh() } else { State::Stopped };
        }
        self.state == State::Hunting
    }

    /// The stepper is trusted where nothing can fault. Whenever a value has doubled, its path is searched for a pump.
    fn catch(&mut self, position: usize) {
        let Quarry { lead, literal, threshold, is_open } = &mut self.quarry[position];
        if !*is_open || !self.stepper.holds(*literal) {
            return;
        }
        if let Some(threshold) = threshold {
            let before = *threshold;
            *threshold += self.stepper.raise(*literal);
            let may_pump =
                lead.known.max == i64::MAX && before.leading_zeros() != threshold.leading_zeros() && before > 3;
            let pump = may_pump.then(|| pump_raising(self.stepper.model(), self.stepper.path(), &lead.expr)).flatten();
            let seen = Fact::at_least(lead.goal, *threshold - 1, None);
            return self.facts.push(pump.map_or(seen, |pump| Fact::endless(lead.goal, Some(pump))));
        }
        let is_trusted =
            !lead.is_value && !lead.wants_trace && self.turn.session.is_net && !self.turn.may_fault(&lead.expr);
        let confirm = || self.turn.confirm(lead, Run::finite(self.stepper.path().to_vec()));
        match if is_trusted { Some(Fact::at_least(lead.goal, 1, None)) } else { confirm() } {
            Some(fact) => self.facts.push(fact),
            None => self.turn.give_up(lead.goal),
        }
        self.version = u64::MAX;
        self.close(position);
    }

    fn close(&mut self, position: usize) {
        let literal = self.quarry[position].literal;
        self.quarry[position].is_open = false;
        let mut sharers = [literal, !literal].into_iter().filter_map(|it| self.watchers.get(&it)).flatten();
        self.stepper.watch(literal, sharers.any(|&other| self.quarry[other].is_open));
    }

    /// Follows the changes on the board.
    fn refresh(&mut self) -> State {
        if self.version == self.turn.version() {
            return State::Hunting;
        }
        let (leads, version) = self.turn.leads();
        let mut leads = HashMap::from_iter(leads.into_iter().map(|lead| (lead.goal, lead)));
        let (count, is_idle) = (leads.len(), leads.values().all(|lead| lead.need < Need::Witness));
        for position in 0..self.quarry.len() {
            let quarry = &mut self.quarry[position];
            let is_same = quarry.is_open
                && leads.get(&quarry.lead.goal).is_some_and(|it| it.wants_trace == quarry.lead.wants_trace);
            match is_same.then(|| leads.remove(&quarry.lead.goal)).flatten() {
                Some(lead) => quarry.lead = lead,
                None if quarry.is_open => self.close(position),
                None => {}
            }
        }
        self.version = version;
        let misses = leads.values().any(|lead| is_idle || lead.need >= Need::Witness) || 4 * leads.len() > count;
        if misses || 4 * count <= self.quarry.len() { State::Stale } else { State::Hunting }
    }
}
