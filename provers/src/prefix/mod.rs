//! A complete finite prefix of a safe net's unfolding (McMillan, CAV 1992).
//!
//! It is an acyclic net with a condition for each occurrence of a token. Every reachable marking is that of a set of its events
//! that has their causes, no conflict and no cut-off, which is a question for SAT.

mod net;
mod unfolder;

use std::fmt;

use spelunk_base::{GaveUp, Meter};
use spelunk_ir::{CommandId, Expr, IdVec, Model, define_id};
use spelunk_solver::sat::{Bit, Sat};

pub use self::net::Side;
pub use self::unfolder::Unfolder;
use crate::circuit::{Layout, Word};
use crate::{Answer, Prover};

define_id! {
    /// A condition of a prefix.
    pub ConditionId
}
define_id! {
    /// An event of a prefix. Its causes come before it.
    pub EventId
}

/// An acyclic net.
#[derive(Clone, Debug, Default)]
pub struct Prefix {
    /// Its places.
    pub conditions: IdVec<ConditionId, Condition>,
    /// Its transitions.
    pub events: IdVec<EventId, Event>,
}

/// One occurrence of a token.
#[derive(Clone, Debug)]
pub struct Condition {
    /// Where it lies.
    pub side: Side,
    /// What has put it there, unless it is initial.
    pub producer: Option<EventId>,
}

/// One occurrence of a transition.
#[derive(Clone, Debug)]
pub struct Event {
    /// The transition.
    pub command: CommandId,
    /// What it takes.
    pub inputs: Vec<ConditionId>,
    /// Whether fewer or earlier events give the same marking, so that nothing follows it.
    pub is_cutoff: bool,
}

/// Why a model has no prefix.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Obstacle {
    /// It is no place/transition net.
    NoNet,
    /// It has reset arcs or priorities.
    Arcs,
    /// A place can get a second token.
    Unsafe,
    /// It takes too much memory, or the caller has cancelled.
    TooLarge,
}

impl fmt::Display for Obstacle {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::NoNet => "a prefix needs a place/transition net, or a coloured one that is unfolded",
            Self::Arcs => "a prefix needs a net without reset arcs and priorities",
            Self::Unsafe => "a prefix needs a safe net, and here a place can get a second token",
            Self::TooLarge => "the prefix takes more than a gibibyte",
        })
    }
}

/// Builds a prefix, and then decides goals on it.
pub struct PrefixProver<'a> {
    layout: Layout<'a>,
    meter: &'a Meter<'a>,
    stage: Stage<'a>,
}

enum Stage<'a> {
    Building(Box<Unfolder<'a>>),
    Complete(Box<Configurations<'a>>),
    Failed,
}

/// A formula whose solutions are the reachable markings.
struct Configurations<'a> {
    sat: Sat<'a>,
    /// Each event's transition, and whether it occurs.
    events: IdVec<EventId, (CommandId, Bit)>,
    marking: Vec<Word>,
}

impl<'a> PrefixProver<'a> {
    /// There is none if the net shows an obstacle from the start.
    pub fn new(model: &'a Model, meter: &'a Meter<'a>) -> Option<Self> {
        let stage = Stage::Building(Unfolder::new(model, meter).ok()?.into());
        Some(Self { layout: Layout::new(model)?, meter, stage })
    }
}

impl Prover for PrefixProver<'_> {
    fn decide(&mut self, goal: &Expr) -> Result<Answer, GaveUp> {
        if let Stage::Building(unfolder) = &mut self.stage {
            let encode = |prefix| Stage::Complete(Configurations::new(&prefix, self.layout.model, self.meter).into());
            self.stage = unfolder.complete()?.map_or(Stage::Failed, encode);
        }
        let Stage::Complete(configurations) = &mut self.stage else { return Ok(Answer::Hopeless) };
        let Configurations { sat, events, marking } = &mut **configurations;
        let truth = self.layout.truth(sat, marking, goal);
        Ok(if sat.has_failed() {
            Answer::Hopeless
        } else if sat.solve(&[truth.holds, !truth.faults])? {
            Answer::Reached(
                events.iter().filter(|(_, occurs)| sat.holds(*occurs)).map(|&(command, _)| command).collect(),
            )
        } else if sat.solve(&[truth.faults])? {
            Answer::Hopeless
        } else {
            Answer::Unreachable
        })
    }
}

impl<'a> Configurations<'a> {
    fn new(prefix: &Prefix, model: &Model, meter: &'a Meter<'a>) -> Self {
        let (mut sat, mut events) = (Sat::new(meter), IdVec::<EventId, (CommandId, Bit)>::default());
        let mut takers: IdVec<ConditionId, Vec<Bit>> = prefix.conditions.iter().map(|_| Vec::new()).collect();
        for event in prefix.events.iter() {
            let occurs = if event.is_cutoff { Bit::FALSE } else { sat.fresh() };
            for &input in event.inputs.iter().filter(|_| !event.is_cutoff) {
                prefix.conditions[input].producer.into_iter().for_each(|cause| sat.require([!occurs, events[cause].1]));
                takers[input].push(occurs);
            }
            events.push((event.command, occurs));
        }
        let mut tokens: IdVec<_, Vec<Bit>> = model.variables.iter().map(|_| Vec::new()).collect();
        for (Condition { side, producer }, takers) in prefix.conditions.iter().zip(takers.iter()) {
            sat.at_most_one(takers);
            if !side.is_complement {
                let is_given = producer.map_or(Bit::TRUE, |producer| events[producer].1);
                tokens[side.place].push(sat.all(takers.iter().map(|&taker| !taker).chain([is_given])));
            }
        }
        let marking = tokens.iter().map(|conditions| Word::of_truth(sat.any(conditions.iter().copied()))).collect();
        Self { sat, events, marking }
    }
}
