//! From several acceptance sets on arcs to one on states, a component at a time, after Babiak et al. (SPIN 2013).
//!
//! A copy of a state counts the sets that a run has met in order, and the copy that has met all of them accepts. A
//! component counts only the sets that it needs. Since a run may enter at any count, only a bottom component of the
//! copies is kept: it has a copy of every state.

use foldhash::HashMap;

use super::bdd::Bdds;
use super::graph::{Arc, Graph, Marks, Numbering, each_set, joined};
use super::scc::Sccs;
use crate::{Refusal, limits};

/// The copies of the states of one component.
struct Copies {
    /// The original of each copy, and whether the copy accepts.
    states: Vec<(usize, bool)>,
    /// The arcs that stay in the component. They lead to copies.
    arcs: Vec<Vec<Arc>>,
}

impl Graph {
    /// A state-based automaton with one set that accepts the same words.
    pub fn degeneralise(&self, bdds: &mut Bdds) -> Result<Self, Refusal> {
        let sccs = self.sccs();
        let (accepting, shifted) = (self.accepting(&sccs), self.with_marks_on_entry(&sccs));
        let (mut arcs, mut entry) = (Vec::new(), vec![0; self.arcs.len()]);
        for (members, accepting) in sccs.members.iter().zip(accepting) {
            let mut candidates = Vec::new();
            for graph in [&shifted, self] {
                let order = if accepting { graph.needed_sets(&sccs, members) } else { Vec::new() };
                candidates.push(graph.copies(&sccs, members[0], &order, bdds)?);
                if order.len() > 1 {
                    candidates.push(graph.copies(&sccs, members[0], &Vec::from_iter(order.into_iter().rev()), bdds)?);
                }
            }
            let copies =
                candidates.into_iter().min_by_key(|candidate| candidate.states.len()).expect("there are at least two");
            let first = arcs.len();
            for (&(state, accepts), inner) in copies.states.iter().zip(copies.arcs) {
                entry[state] = arcs.len();
                let marks = Marks::from(accepting && accepts);
                let inner = inner.into_iter().map(|arc| Arc { to: first + arc.to, marks, ..arc });
                let exits = self.arcs[state].iter().filter(|arc| sccs.of[arc.to] != sccs.of[state]);
                arcs.push(joined(
                    inner.chain(exits.map(|arc| Arc { to: entry[arc.to], marks, ..*arc })).collect(),
                    bdds,
                )?);
            }
            if arcs.len() > limits::STATES {
                return Err(Refusal::States);
            }
        }
        let mut graph = Self { arcs, sets: 1, state_based: true };
        graph.trim(entry[0], bdds)?;
        Ok(graph)
    }

    /// Moves the marks that a cycle cannot leave a state without to the arcs that enter it, where they split no state.
    fn with_marks_on_entry(&self, sccs: &Sccs) -> Self {
        let common = |state| self.inner(sccs, state).fold(self.sets, |common, arc| common & arc.marks);
        let common: Vec<Marks> = (0..self.arcs.len()).map(common).collect();
        let mut shifted = self.clone();
        for (from, arcs) in shifted.arcs.iter_mut().enumerate() {
            arcs.iter_mut().for_each(|arc| arc.marks = arc.marks & !common[from] | common[arc.to]);
        }
        shifted
    }

    /// The sets of an accepting component, without those that every arc has or that another one brings along.
    fn needed_sets(&self, sccs: &Sccs, members: &[usize]) -> Vec<Marks> {
        let marks = || members.iter().flat_map(|&state| self.inner(sccs, state)).map(|arc| arc.marks);
        let along =
            |set: Marks| marks().filter(|marks| marks & set == set).fold(self.sets, |common, marks| common & marks);
        let mut needed = self.sets & !along(0);
        for set in each_set(needed) {
            if needed & set != 0 {
                needed &= !along(set) | set;
            }
        }
        each_set(needed).collect()
    }

    fn copies(&self, sccs: &Sccs, start: usize, order: &[Marks], bdds: &mut Bdds) -> Result<Copies, Refusal> {
        let (mut copies, mut arcs) = (Numbering::default(), Vec::new());
        copies.state((start, order.len()))?;
        while let Some((state, count)) = copies.get(arcs.len()) {
            bdds.budget.spend(self.arcs[state].len())?;
            let count = if count == order.len() { 0 } else { count };
            let copy = |arc: &Arc| {
                let met = order[count..].iter().take_while(|&set| arc.marks & set != 0).count();
                Ok(Arc { to: copies.state((arc.to, count + met))?, marks: 0, label: arc.label })
            };
            arcs.push(joined(self.inner(sccs, state).map(copy).collect::<Result<_, _>>()?, bdds)?);
        }
        let bottom = Sccs::new(arcs.len(), |copy| arcs[copy].iter().map(|arc| arc.to)).members.swap_remove(0);
        let position: HashMap<_, _> = bottom.iter().copied().zip(0..).collect();
        let renumbered = |&copy: &usize| arcs[copy].iter().map(|arc| Arc { to: position[&arc.to], ..*arc }).collect();
        let states =
            bottom.iter().filter_map(|&copy| copies.get(copy)).map(|(state, count)| (state, count == order.len()));
        Ok(Copies { states: states.collect(), arcs: bottom.iter().map(renumbered).collect() })
    }
}
