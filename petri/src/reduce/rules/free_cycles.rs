//! Hidden places between which single tokens move freely, each to each, act as one.
//!
//! The moves become transitions that read the merged place, so the net can still idle there for ever.

use std::collections::VecDeque;
use std::collections::hash_map::Entry;

use foldhash::HashMap;
use spelunk_ir::{Change, CommandId, IdVec, VarId};

use super::{ALL_BUT_NEXT, Action, Rule};
use crate::reduce::Preserved;
use crate::reduce::graph::Graph;
use crate::reduce::merge::{Repair, Replay, fits, merge};

pub(super) struct FreeCycles;

impl Rule for FreeCycles {
    const PRESERVES: &'static [Preserved] = ALL_BUT_NEXT;
    const ACTION: Action = Action::Global(fuse);
}

/// For each place, its free moves in one direction and the places at their other ends.
type Moves = IdVec<VarId, Vec<(CommandId, VarId)>>;

/// The moves into each merged place from within its group.
#[derive(Debug)]
struct Routes(HashMap<VarId, Vec<(CommandId, VarId)>>);

fn fuse(net: &mut Graph) {
    let (mut out, mut into): (Moves, Moves) = (net.per_place(Vec::new()), net.per_place(Vec::new()));
    for (id, firing) in net.transitions() {
        if let [Change { variable: from, needs: 1, adds: -1 }, Change { variable: to, needs: 0, adds: 1 }]
        | [Change { variable: to, needs: 0, adds: 1 }, Change { variable: from, needs: 1, adds: -1 }] =
            firing.transfer.changes[..]
            && net.is_silent(id)
        {
            out[from].push((id, to));
            into[to].push((id, from));
        }
    }
    let mut groups = components(&out, &into);
    groups.retain(|group| fits(net, group));
    let mut routes = HashMap::default();
    for group in &groups {
        for &place in group {
            into[place].retain(|(_, from)| group.binary_search(from).is_ok());
            routes.insert(place, std::mem::take(&mut into[place]));
        }
    }
    merge(net, &groups, Routes(routes));
}

/// The strongly connected components with several places, each in ascending order, by Kosaraju's two searches.
fn components(out: &Moves, into: &Moves) -> Vec<Vec<VarId>> {
    let (mut is_seen, mut finished): (IdVec<VarId, bool>, _) = (vec![false; out.len()].into(), Vec::new());
    let mut path = Vec::new();
    for root in out.ids().filter(|&root| !out[root].is_empty()) {
        path.extend((!std::mem::replace(&mut is_seen[root], true)).then(|| (root, out[root].iter())));
        while let Some((place, moves)) = path.last_mut() {
            if let Some(&(_, next)) = moves.find(|(_, next)| !is_seen[*next]) {
                is_seen[next] = true;
                path.push((next, out[next].iter()));
            } else {
                finished.push(*place);
                path.pop();
            }
        }
    }
    let mut groups = Vec::new();
    for &root in finished.iter().rev() {
        let (mut group, mut next) = (Vec::from_iter(std::mem::take(&mut is_seen[root]).then_some(root)), 0);
        while let Some(&place) = group.get(next) {
            group.extend(into[place].iter().map(|&(_, from)| from).filter(|&from| std::mem::take(&mut is_seen[from])));
            next += 1;
        }
        group.sort_unstable();
        groups.extend((group.len() > 1).then_some(group));
    }
    groups
}

impl Routes {
    /// Brings the nearest token that `step` can spare to `goal`.
    fn fetch(&self, goal: VarId, step: CommandId, replay: &mut Replay) -> Option<()> {
        let needs = |place| replay.arcs(step).iter().find(|arc| arc.variable == place).map_or(0, |arc| arc.needs);
        let (mut onward, mut queue) = (HashMap::from_iter([(goal, None)]), VecDeque::from([goal]));
        let mut at = loop {
            let place = queue.pop_front().expect("the group holds what the step needs");
            if replay.tokens[&place] > needs(place) {
                break place;
            }
            for &(transition, from) in &self.0[&place] {
                if let Entry::Vacant(entry) = onward.entry(from) {
                    entry.insert(Some((transition, place)));
                    queue.push_back(from);
                }
            }
        };
        while let Some((transition, next)) = onward[&at] {
            replay.fire(transition)?;
            at = next;
        }
        Some(())
    }
}

impl Repair for Routes {
    fn take(&self, step: CommandId, replay: &mut Replay) -> Option<()> {
        for arc in replay.arcs(step) {
            while replay.tokens[&arc.variable] < arc.needs {
                self.fetch(arc.variable, step, replay)?;
            }
        }
        replay.fire(step)
    }
}
