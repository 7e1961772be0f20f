//! Builds a prefix in the total order of Esparza, Römer and Vogler (TACAS 1996): by size, Parikh vector and Foata form.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use foldhash::{HashMap, HashSet};
use spelunk_base::{GaveUp, Meter};
use spelunk_ir::{Id, IdVec, Model};

use super::net::{PlaceId, PlainNet, TransitionId};
use super::{Condition, ConditionId, Event, EventId, Obstacle, Prefix};

/// The most ids that it keeps, which take a gibibyte.
const MOST_IDS: usize = 1 << 28;

/// An event that could be added. They are ordered as their local configurations are.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Extension {
    size: usize,
    /// The transitions of the configuration, sorted.
    parikh: Vec<TransitionId>,
    /// The same, each after its level.
    foata: Vec<(u32, TransitionId)>,
    transition: TransitionId,
    inputs: Vec<ConditionId>,
}

/// A prefix that may not be complete yet.
pub struct Unfolder<'a> {
    net: PlainNet,
    meter: &'a Meter<'a>,
    prefix: Prefix,
    places: IdVec<ConditionId, PlaceId>,
    /// For each event its level and its transition.
    labels: IdVec<EventId, (u32, TransitionId)>,
    /// For each condition those that are concurrent with it, sorted. Those after a cut-off are left out.
    concurrent: IdVec<ConditionId, Vec<ConditionId>>,
    extensions: BinaryHeap<Reverse<Extension>>,
    /// The markings of local configurations, each as the places in which it differs from the initial one.
    markings: HashSet<Vec<PlaceId>>,
    ids: usize,
}

impl<'a> Unfolder<'a> {
    /// One with the initial conditions.
    pub fn new(model: &Model, meter: &'a Meter<'a>) -> Result<Self, Obstacle> {
        let (prefix, places, labels, concurrent, extensions) = Default::default();
        let (net, markings) = (PlainNet::of(model)?, HashSet::from_iter([Vec::new()]));
        let mut unfolder = Self { net, meter, prefix, places, labels, concurrent, extensions, markings, ids: 0 };
        let outputs = unfolder.add_conditions(None, &unfolder.net.initial.clone());
        unfolder.open(&outputs, &[]).map(|()| unfolder)
    }

    /// Goes on until the prefix is complete, or the meter is spent. After an obstacle it is of no further use.
    pub fn complete(&mut self) -> Result<Result<Prefix, Obstacle>, GaveUp> {
        loop {
            self.meter.spend(1)?;
            let Some(Reverse(extension)) = self.extensions.pop() else {
                return Ok(Ok(std::mem::take(&mut self.prefix)));
            };
            if let Err(obstacle) = self.add_event(extension) {
                return Ok(Err(obstacle));
            }
        }
    }

    fn add_event(&mut self, Extension { size, parikh, foata, transition, inputs }: Extension) -> Result<(), Obstacle> {
        self.ids -= 3 * size;
        let (own, beside) = (&self.net.transitions[transition], self.beside(&inputs));
        let (command, places) = (own.command, own.outputs.clone());
        if own.is_alarm || beside.iter().any(|&condition| places.contains(&self.places[condition])) {
            return Err(Obstacle::Unsafe);
        }
        let marking = self.marking(&parikh);
        self.keep(marking.len())?;
        let is_cutoff = !self.markings.insert(marking);
        let event = self.labels.push(foata[size - 1]);
        let outputs = self.add_conditions(Some(event), &places);
        self.prefix.events.push(Event { command, inputs, is_cutoff });
        if is_cutoff { Ok(()) } else { self.open(&outputs, &beside) }
    }

    fn keep(&mut self, ids: usize) -> Result<(), Obstacle> {
        self.ids += ids;
        self.meter.charge(ids);
        if self.ids > MOST_IDS || self.meter.is_cancelled() { Err(Obstacle::TooLarge) } else { Ok(()) }
    }

    fn add_conditions(&mut self, producer: Option<EventId>, places: &[PlaceId]) -> Vec<ConditionId> {
        let add = |&place: &PlaceId| {
            self.prefix.conditions.push(Condition { side: self.net.places[place], producer });
            self.concurrent.push(Vec::new());
            self.places.push(place)
        };
        places.iter().map(add).collect()
    }

    /// The conditions that are concurrent with all of `inputs`.
    fn beside(&self, inputs: &[ConditionId]) -> Vec<ConditionId> {
        let fewest = inputs.iter().map(|&input| &self.concurrent[input]).min_by_key(|others| others.len());
        let mut beside = fewest.cloned().unwrap_or_default();
        self.meter.charge(4 * beside.len() * inputs.len());
        inputs.iter().for_each(|&input| beside.retain(|&other| self.are_concurrent(input, other)));
        beside
    }

    fn are_concurrent(&self, one: ConditionId, other: ConditionId) -> bool {
        self.concurrent[one].binary_search(&other).is_ok()
    }

    /// In a safe net, a place has changed if it has had an odd number of arcs.
    fn marking(&self, transitions: &[TransitionId]) -> Vec<PlaceId> {
        let arcs = transitions
            .iter()
            .map(|&id| &self.net.transitions[id])
            .flat_map(|own| own.inputs.iter().chain(&own.outputs));
        let mut places = Vec::from_iter(arcs.copied());
        self.meter.charge(4 * places.len());
        places.sort_unstable();
        places.chunk_by(PlaceId::eq).filter(|same| same.len() % 2 == 1).map(|same| same[0]).collect()
    }

    /// Lets events take the `outputs` of the latest one, which are concurrent with those `beside` it.
    fn open(&mut self, outputs: &[ConditionId], beside: &[ConditionId]) -> Result<(), Obstacle> {
        self.keep(outputs.len() * (2 * beside.len() + outputs.len()))?;
        beside.iter().for_each(|&other| self.concurrent[other].extend(outputs));
        for &output in outputs {
            self.concurrent[output] = beside.iter().chain(outputs).copied().filter(|&other| other != output).collect();
        }
        let mut takers =
            Vec::from_iter(outputs.iter().flat_map(|&output| &self.net.takers[self.places[output]]).copied());
        takers.sort_unstable();
        takers.dedup();
        let mut by_place = HashMap::<PlaceId, Vec<ConditionId>>::default();
        beside
            .iter()
            .chain(outputs)
            .for_each(|&condition| by_place.entry(self.places[condition]).or_default().push(condition));
        for transition in takers {
            let candidates =
                self.net.transitions[transition].inputs.iter().map(|place| by_place.get(place).map(Vec::as_slice));
            if let Some(candidates) = candidates.collect() {
                self.combine(transition, candidates)?;
            }
        }
        Ok(())
    }

    /// Adds an extension for each way to take concurrent conditions, one from each list of `candidates`.
    fn combine(&mut self, transition: TransitionId, mut candidates: Vec<&[ConditionId]>) -> Result<(), Obstacle> {
        candidates.sort_by_key(|conditions| conditions.len());
        let (mut chosen, mut untried) = (Vec::new(), vec![candidates[0].iter()]);
        while let Some(rest) = untried.last_mut() {
            self.meter.charge(4 * (1 + chosen.len()));
            self.keep(0)?;
            match rest.next() {
                None => _ = (untried.pop(), chosen.pop()),
                Some(&next) if chosen.iter().any(|&other| !self.are_concurrent(other, next)) => {}
                Some(&next) if chosen.len() + 1 == candidates.len() => {
                    self.offer(transition, [&chosen[..], &[next]].concat())?
                }
                Some(&next) => {
                    chosen.push(next);
                    untried.push(candidates[chosen.len()].iter());
                }
            }
        }
        Ok(())
    }

    fn offer(&mut self, transition: TransitionId, inputs: Vec<ConditionId>) -> Result<(), Obstacle> {
        let producer = |condition: &ConditionId| self.prefix.conditions[*condition].producer;
        let (mut open, mut seen, mut foata) =
            (Vec::from_iter(inputs.iter().filter_map(producer)), HashSet::default(), Vec::new());
        while let Some(event) = open.pop() {
            if seen.insert(event.index()) {
                foata.push(self.labels[event]);
                open.extend(self.prefix.events[event].inputs.iter().filter_map(producer));
            }
        }
        foata.sort_unstable();
        foata.push((foata.last().map_or(0, |(level, _)| level + 1), transition));
        let mut parikh = Vec::from_iter(foata.iter().map(|&(_, transition)| transition));
        parikh.sort_unstable();
        self.meter.charge(16 * foata.len());
        self.keep(3 * foata.len())?;
        self.extensions.push(Reverse(Extension { size: foata.len(), parikh, foata, transition, inputs }));
        Ok(())
    }
}
