//! The lasso with the fewest steps in a graph, as far as a fixed amount of work can tell.
//!
//! Each state is tried as the entry of the loop, nearest first, by a breadth-first search over pairs of a state and the
//! debts that are still open. That is quadratic, and with fairness exponential in the parties; hence the limit.

use std::collections::HashSet;

use super::accepting::AcceptingSccs;
use super::fairness::{Ledger, Parties};
use super::lasso::Trail;
use super::strong::Turns;
use crate::Cutoff;
use crate::graph::{Arc, Edges, INITIAL, Walker};
use crate::store::StateId;

/// The steps that are followed at most.
const WORK: usize = 1 << 22;
/// In a set of debts, the visit to an accepting state. The lower bits are the weak parties that are enabled at the entry.
const ACCEPTANCE: u64 = 1 << 63;
/// What a [`Node`] and its entry in a hash table can take, just after both have doubled.
const NODE_BYTES: usize = 224;

/// Replaces `best` by shorter lassos. Returns whether the graph is known to have none that is shorter still.
pub(super) fn improve(
    graph: &Edges,
    fairness: Option<&Parties>,
    sccs: AcceptingSccs<'_>,
    best: &mut Trail,
) -> Result<bool, Cutoff> {
    let mut walker = Walker::new(graph)?;
    walker.search(INITIAL, |_| true, |_| false)?;
    let parties = fairness.unwrap_or(Parties::NONE);
    let mut rounds =
        Rounds { graph, sccs, ledger: Ledger::new(parties), turns: Turns::new(parties), work: 0, exact: true };
    for &entry in walker.seen.iter() {
        if rounds.sccs.of(entry).is_some() {
            let stem = walker.way_to(entry);
            if stem.len() + 1 >= best.positions.len() || !rounds.spend(stem.len()) {
                break;
            }
            if let Some(cycle) = rounds.shortest(entry, best.positions.len() - stem.len() - 1)? {
                best.positions = stem.iter().map(|arc| arc.position).chain(cycle).collect();
                best.loop_from = stem.len();
            }
            // A cycle through this state is best entered here, so later entries can do without it.
            rounds.sccs.remove(entry);
        }
    }
    Ok(rounds.exact)
}

struct Rounds<'a> {
    graph: &'a Edges,
    sccs: AcceptingSccs<'a>,
    ledger: Ledger<'a>,
    turns: Turns<'a>,
    work: usize,
    /// Whether no cycle has been left out.
    exact: bool,
}

#[derive(Clone, Copy)]
struct Node {
    state: StateId,
    debts: u64,
    /// The strong parties that have been enabled on the way, and those that have moved.
    strong: [u64; 2],
    length: u32,
    parent: u32,
    position: u32,
}

impl Rounds<'_> {
    fn spend(&mut self, work: usize) -> bool {
        self.work += work;
        self.exact &= self.work <= WORK;
        self.work <= WORK
    }

    /// The positions of the steps of a shortest fair accepting cycle through `entry`, if it has at most `most`.
    fn shortest(&mut self, entry: StateId, most: usize) -> Result<Option<Vec<u32>>, Cutoff> {
        let (graph, parties) = (self.graph, self.ledger.enabled(self.graph.commands(entry)));
        if parties.len() > ACCEPTANCE.ilog2() as usize || self.turns.parties() > u64::BITS as usize {
            self.exact = false;
            return Ok(None);
        }
        let debts = ACCEPTANCE | ((1 << parties.len()) - 1);
        let mut nodes = vec![Node { state: entry, debts, strong: [0; 2], length: 0, parent: 0, position: 0 }];
        let (mut seen, mut lease, mut next) = (HashSet::new(), graph.means.resources.budget.lease(), 0);
        while let Some(&node) = nodes.get(next).filter(|node| (node.length as usize) < most) {
            graph.means.control.check()?;
            if !self.spend(graph.targets(node.state).len()) {
                break;
            }
            lease.resize(nodes.len() * NODE_BYTES)?;
            let inside = |arc: &Arc| self.sccs.of(arc.target) == self.sccs.of(entry);
            let (commands, [enabled, moved]) = (graph.commands(node.state), node.strong);
            let enabled = enabled | self.turns.bits(commands);
            for arc in Arc::all_from(graph, node.state).filter(inside) {
                let taken = commands.get(arc.position as usize..=arc.position as usize).unwrap_or_default();
                let strong = [enabled, moved | self.turns.bits(taken)];
                self.ledger.note_step(graph, arc);
                let waiting =
                    parties.iter().rfold(0, |set, &party| set << 1 | u64::from(self.ledger.passed_over(party)));
                let debts = node.debts & (waiting | if graph.row(arc.target).is_accepting() { 0 } else { ACCEPTANCE });
                let (length, parent) = (node.length + 1, next as u32);
                if seen.insert((arc.target, debts, strong)) {
                    nodes.push(Node { state: arc.target, debts, strong, length, parent, position: arc.position });
                }
                if (arc.target, debts) == (entry, 0) && strong[0] == strong[1] {
                    return Ok(Some(way_to_last(&nodes)));
                }
            }
            next += 1;
        }
        Ok(None)
    }
}

fn way_to_last(nodes: &[Node]) -> Vec<u32> {
    let back = std::iter::successors(nodes.last(), |node| nodes.get(node.parent as usize));
    let mut way: Vec<u32> = back.take_while(|node| node.length > 0).map(|node| node.position).collect();
    way.reverse();
    way
}
