//! Looks for an order in which transitions can fire as often as a solution of the state equation says.
//!
//! Each attempt fires by priority until it is stuck. Then whoever took the tokens that are missing has to wait longer in
//! the next attempt: the "squeaky wheel" of Joslin and Clements (JAIR 1999).

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use fastrand::Rng;
use foldhash::HashMap;
use spelunk_base::{GaveUp, Meter};
use spelunk_ir::{CommandId, Firing, Threshold, VarId};

use super::net::{ClassId, Marking, Structure, changes, fire, moved, needs};

/// The span of the priorities that an attempt starts with.
const SPAN: u64 = 1 << 32;

/// How far an attempt got.
pub struct Attempt {
    pub steps: Vec<CommandId>,
    pub marking: Marking,
    /// The classes with firings left, and how many.
    pub left: Vec<(ClassId, u64)>,
}

struct Task {
    class: ClassId,
    count: u64,
    /// The priority of its first firing, where lower goes first, and how much later each further one comes.
    start: u64,
    stride: u64,
}

pub struct Timetable<'n> {
    net: &'n Structure,
    tasks: Vec<Task>,
}

/// A test that keeps `firing` from being enabled.
pub fn obstacle(firing: &Firing, marking: &Marking) -> Option<Threshold> {
    let is_false = |test: &Threshold| !test.holds(marking[test.variable()]);
    let clauses = firing.clauses.iter().filter(|clause| clause.0.iter().all(is_false));
    let needed = needs(firing).map(|change| Threshold::AtLeast(change.variable, change.needs));
    needed.chain(clauses.filter_map(|clause| clause.0.first().copied())).find(is_false)
}

impl<'n> Timetable<'n> {
    /// The firings of a class are spread evenly over the run, or come in one burst.
    pub fn new(net: &'n Structure, counts: &[(ClassId, u64)], rng: &mut Rng) -> Self {
        let span = if rng.u8(..3) == 0 { 0 } else { SPAN };
        let task = |&(class, count): &(ClassId, u64)| {
            let stride = span / count;
            Task { class, count, start: rng.u64(..if stride > 0 { stride } else { SPAN }), stride }
        };
        Self { net, tasks: counts.iter().map(task).collect() }
    }

    pub fn attempt(&mut self, rng: &mut Rng, meter: &Meter) -> Result<Attempt, GaveUp> {
        let (net, tasks) = (self.net, &self.tasks);
        let (mut marking, mut steps) = (net.initial.clone(), Vec::new());
        let mut left = Vec::from_iter(tasks.iter().map(|task| task.count));
        let due = |index: usize, left: &[u64]| {
            let Task { count, start, stride, .. } = tasks[index];
            Reverse((start + (count - left[index]) * stride, index))
        };
        let mut ready = BinaryHeap::from_iter((0..tasks.len()).map(|index| due(index, &left)));
        let mut is_asleep = vec![false; tasks.len()];
        let (mut sleepers, mut takers) = (HashMap::<VarId, Vec<usize>>::default(), HashMap::default());
        meter.spend(marking.len() + 20 * tasks.len())?;
        while let Some(Reverse((_, index))) = ready.pop() {
            let members = &net.classes[tasks[index].class];
            meter.spend(60 + 20 * members.len() + 10 * net.effect(tasks[index].class).transfer.changes.len())?;
            let Some(&id) = members.iter().find(|&&id| net.firings[id].is_enabled(&marking)) else {
                is_asleep[index] = true;
                for test in members.iter().filter_map(|&id| obstacle(&net.firings[id], &marking)) {
                    sleepers.entry(test.variable()).or_default().push(index);
                }
                continue;
            };
            if !fire(&net.firings[id], &mut marking) {
                break;
            }
            steps.push(id);
            left[index] -= 1;
            ready.extend((left[index] > 0).then(|| due(index, &left)));
            takers.extend(changes(&net.firings[id]).filter(|arc| arc.adds < 0).map(|arc| (arc.variable, index)));
            for sleeper in moved(&net.firings[id]).filter_map(|place| sleepers.remove(&place)).flatten() {
                ready.extend(std::mem::take(&mut is_asleep[sleeper]).then(|| due(sleeper, &left)));
            }
        }
        let stuck = Vec::from_iter((0..tasks.len()).filter(|&index| left[index] > 0));
        let left = stuck.iter().map(|&index| (tasks[index].class, left[index])).collect();
        for index in stuck {
            let members = &net.classes[self.tasks[index].class];
            let lacking = obstacle(&net.firings[members[rng.usize(..members.len())]], &marking);
            if let Some(taker) = lacking.and_then(|test| takers.remove(&test.variable())) {
                self.tasks[taker].start += rng.u64(..2 * SPAN);
            }
        }
        Ok(Attempt { steps, marking, left })
    }
}
