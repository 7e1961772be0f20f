//! A search that goes on from the state which is nearest to a goal, and of equals from the newest.
//!
//! Some episodes put [novel](super::novelty) states before all others.
//! It proves nothing, so it knows states by their fingerprints, and keeps of each just the step that led there.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use foldhash::HashSet;
use spelunk_ir::CommandId;

use super::Hunt;
use super::novelty::Novelty;
use crate::stepper::Literal;

#[derive(Clone, Copy)]
struct Node {
    parent: u32,
    depth: u32,
    command: CommandId,
}

struct Search {
    nodes: Vec<Node>,
    seen: HashSet<u64>,
    queue: BinaryHeap<(Reverse<(u8, i128)>, u32)>,
    novelty: Option<Novelty>,
    /// The node at which the stepper is.
    here: u32,
    /// How many helpful commands a state is left by. With none, it is left by all that are enabled.
    helpful: usize,
    /// What a step adds to the distance, in sixteenths.
    toll: u32,
}

pub(super) fn episode(hunt: &mut Hunt<'_>, length: usize) {
    let Some(target) = hunt.next_target() else { return };
    let (helpful, toll) =
        ([0, 0, 4, usize::MAX][hunt.chooser.dice.usize(..4)], [0, 0, 1][hunt.chooser.dice.usize(..3)]);
    let nodes = vec![Node { parent: 0, depth: 0, command: CommandId(0) }];
    let (seen, queue) = (HashSet::from_iter([hunt.stepper.fingerprint()]), [(Reverse((0, 0)), 0)].into());
    let width = [0, 0, 1, 2][hunt.chooser.dice.usize(..4)];
    let novelty = (width > 0).then(|| Novelty::new(width, 8 * length));
    let (mut search, mut commands) = (Search { nodes, seen, queue, novelty, here: 0, helpful, toll }, Vec::new());
    while let Some((_, node)) = search.queue.pop().filter(|_| search.nodes.len() < 8 * length) {
        let Some(goal) = hunt.pursued(target) else { return };
        search.go_to(node, hunt, &mut commands);
        search.expand(hunt, target, goal, &mut commands);
    }
}

impl Search {
    fn go_to(&mut self, node: u32, hunt: &mut Hunt<'_>, descent: &mut Vec<CommandId>) {
        let (mut from, mut to) = (std::mem::replace(&mut self.here, node), node);
        descent.clear();
        while from != to {
            let (up, down) = (self.nodes[from as usize], self.nodes[to as usize]);
            if up.depth >= down.depth {
                hunt.stepper.undo();
                from = up.parent;
            } else {
                descent.push(down.command);
                to = down.parent;
            }
        }
        descent.iter().rev().for_each(|&command| _ = hunt.stepper.fire(command));
    }

    fn expand(&mut self, hunt: &mut Hunt<'_>, target: usize, goal: Literal, commands: &mut Vec<CommandId>) {
        match self.helpful {
            0 => hunt.stepper.enabled().clone_into(commands),
            wanted => hunt.guide.helpful(&mut hunt.stepper, goal, wanted, commands),
        }
        hunt.chooser.dice.shuffle(commands);
        hunt.stepper.charge(16 * commands.len());
        let depth = self.nodes[self.here as usize].depth + 1;
        self.novelty.iter_mut().for_each(|novelty| novelty.leave(&mut hunt.stepper));
        for &command in &*commands {
            let is_known = hunt.stepper.fingerprint_after(command).is_some_and(|print| self.seen.contains(&print));
            if is_known || !hunt.step(command) {
                continue;
            }
            if self.seen.insert(hunt.stepper.fingerprint()) {
                let distance = hunt.distance(target);
                let novelty =
                    self.novelty.as_mut().map_or(0, |novelty| novelty.of(&mut hunt.stepper, command, distance));
                let cost = match self.novelty {
                    Some(_) => (distance << 32) + i128::from(depth),
                    None => 16 * distance + i128::from(self.toll * depth),
                };
                self.queue.push((Reverse((novelty, cost)), self.nodes.len() as u32));
                self.nodes.push(Node { parent: self.here, depth, command });
            }
            hunt.stepper.undo();
        }
    }
}
