//! Makes one place of several. To lift a run, the tokens have to be told apart again.

use std::fmt::Debug;

use foldhash::HashMap;
use spelunk_ir::{Change, CommandId, IdVec, MAX_TOKENS, VarId};

use super::graph::Graph;
use super::history::{Layer, Run, repeat};

/// What makes up for tokens being in another place of their group than a step needs them.
pub(super) trait Repair: Debug + Send + Sync + 'static {
    /// Fires `step`, or something to the same end. Gives `None` if the run gets too long.
    fn take(&self, step: CommandId, replay: &mut Replay) -> Option<()>;
}

/// A run in the making, with its effect on the places that were merged.
pub(super) struct Replay<'l> {
    arcs: &'l HashMap<CommandId, Vec<Change>>,
    pub tokens: HashMap<VarId, i64>,
    steps: Vec<CommandId>,
}

impl<'l> Replay<'l> {
    pub fn arcs(&self, transition: CommandId) -> &'l [Change] {
        self.arcs.get(&transition).map_or(&[], Vec::as_slice)
    }

    pub fn fire(&mut self, transition: CommandId) -> Option<()> {
        self.arcs(transition).iter().for_each(|arc| *self.tokens.entry(arc.variable).or_default() += arc.adds);
        repeat(&mut self.steps, transition, 1)
    }
}

#[derive(Debug)]
struct Merger<R> {
    initial: HashMap<VarId, i64>,
    arcs: HashMap<CommandId, Vec<Change>>,
    repair: R,
}

/// Whether the places of `group` can be merged without passing the limit on markings and weights.
pub(super) fn fits(net: &Graph, group: &[VarId]) -> bool {
    let heaviest = |&place: &VarId| {
        net.around(place).map(|(_, arc)| arc.needs.max(arc.adds)).fold(net.places[place].initial, i64::max)
    };
    group.iter().map(heaviest).sum::<i64>() <= MAX_TOKENS
}

/// Merges the hidden places of each group into its first.
pub(super) fn merge(net: &mut Graph, groups: &[Vec<VarId>], repair: impl Repair) {
    if groups.is_empty() {
        return;
    }
    let mut layer = Merger { initial: HashMap::default(), arcs: HashMap::default(), repair };
    let mut heads: IdVec<VarId, VarId> = net.places.ids().collect();
    let mut affected = Vec::new();
    for group in groups {
        for &place in group {
            heads[place] = group[0];
            layer.initial.insert(place, net.places[place].initial);
            net.around(place).for_each(|(transition, arc)| layer.arcs.entry(transition).or_default().push(arc));
        }
        for &place in &group[1..] {
            affected.extend(net.around(place).map(|(transition, _)| transition));
            net.places[group[0]].initial += net.places[place].initial;
            net.places[group[0]].bound = net.places[group[0]].bound.saturating_add(net.places[place].bound);
        }
    }
    net.history.cover(layer);
    affected.sort_unstable();
    affected.dedup();
    for transition in affected {
        net.rewrite(transition, |firing| redirect(&mut firing.transfer.changes, &heads));
    }
    groups.iter().flat_map(|group| &group[1..]).for_each(|&place| net.remove_place(place));
}

fn redirect(arcs: &mut Vec<Change>, heads: &IdVec<VarId, VarId>) {
    arcs.iter_mut().for_each(|arc| arc.variable = heads[arc.variable]);
    arcs.sort_unstable_by_key(|arc| arc.variable);
    arcs.dedup_by(|later, first| {
        let same = later.variable == first.variable;
        if same {
            first.needs += later.needs;
            first.adds += later.adds;
        }
        same
    });
}

impl<R: Repair> Layer for Merger<R> {
    /// One turn of the cycle may leave the tokens of a group in other places, so it is unrolled until they are back.
    /// The marking to return to moves on at powers of two, as in Brent's method.
    fn undo(&self, run: Run) -> Option<Run> {
        let mut replay = Replay { arcs: &self.arcs, tokens: self.initial.clone(), steps: Vec::new() };
        let play = |steps: &[CommandId], replay: &mut Replay| {
            steps.iter().try_for_each(|&step| self.repair.take(step, replay))
        };
        play(&run.stem, &mut replay)?;
        let mut turns = 1;
        loop {
            let (start, tokens) = (replay.steps.len(), replay.tokens.clone());
            for _ in 0..turns {
                play(&run.cycle, &mut replay)?;
                if tokens.iter().all(|(place, &held)| replay.tokens[place] >= held) {
                    let cycle = replay.steps.split_off(start);
                    return Some(Run { stem: replay.steps, cycle });
                }
            }
            turns *= 2;
        }
    }
}
