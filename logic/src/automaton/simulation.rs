//! Shrinking by direct simulation, forward and backward, after Somenzi and Bloem (CAV 2000).
//!
//! A state simulates another if it can answer each of its arcs, for every letter, with at least its marks and into a
//! state that simulates its target. States that simulate each other are merged, and an arc loses the letters on which
//! its own state has a better one. The work is quadratic, so a large automaton is left as it is.

use super::bdd::{Bdd, Bdds};
use super::graph::{Arc, Graph};
use crate::Refusal;

/// The most pairs of arcs or states that the search for one relation compares.
const COMPARISONS: usize = 3_000_000;

/// `relation[p][q]` says that `q` simulates `p`.
type Relation = Vec<Vec<bool>>;

impl Graph {
    /// Applies every reduction until none helps.
    pub fn shrink(&mut self, bdds: &mut Bdds) -> Result<(), Refusal> {
        self.trim(0, bdds)?;
        loop {
            let before = self.size();
            for transient in [self.sets, 0] {
                self.normalise(transient, bdds)?;
                self.simulate_forward(bdds)?;
                self.skip_transient_twins(bdds)?;
            }
            if self.size() >= before {
                self.simulate_backward(bdds)?;
            }
            if self.size() >= before {
                return self.normalise(0, bdds);
            }
        }
    }

    fn simulate_forward(&mut self, bdds: &mut Bdds) -> Result<(), Refusal> {
        let Some(relation) = greatest_simulation(&self.arcs, |_, _| true, bdds)? else { return Ok(()) };
        let class = classes(&relation);
        for arcs in &mut self.arcs {
            let all: Vec<_> = arcs.iter().map(|arc| Arc { to: class[arc.to], ..*arc }).collect();
            for (arc, own) in arcs.iter_mut().zip(&all) {
                let better =
                    all.iter().filter(|rival| answers(rival, own, &relation) && !answers(own, rival, &relation));
                *arc = Arc { label: unanswered(own.label, better, bdds)?, ..*own };
            }
        }
        self.trim(0, bdds)
    }

    fn simulate_backward(&mut self, bdds: &mut Bdds) -> Result<(), Refusal> {
        let mut reversed = vec![Vec::new(); self.arcs.len()];
        for (from, arcs) in self.arcs.iter().enumerate() {
            arcs.iter().for_each(|arc| reversed[arc.to].push(Arc { to: from, ..*arc }));
        }
        let marks = |state: usize| self.arcs[state].first().filter(|_| self.state_based).map_or(0, |arc| arc.marks);
        let may_simulate = |p, q| (p != 0 || q == 0) && marks(p) & !marks(q) == 0;
        let Some(relation) = greatest_simulation(&reversed, may_simulate, bdds)? else { return Ok(()) };
        let class = classes(&relation);
        let mut merged = vec![Vec::new(); self.arcs.len()];
        for (from, arcs) in self.arcs.iter().enumerate() {
            merged[class[from]].extend(arcs.iter().map(|arc| Arc { to: class[arc.to], ..*arc }));
        }
        self.arcs = merged;
        self.trim(0, bdds)
    }
}

/// For each state, the first that is equivalent to it.
fn classes(relation: &Relation) -> Vec<usize> {
    (0..relation.len()).map(|p| (0..p).find(|&q| relation[p][q] && relation[q][p]).unwrap_or(p)).collect()
}

fn answers(answer: &Arc, arc: &Arc, relation: &Relation) -> bool {
    arc.marks & !answer.marks == 0 && relation[arc.to][answer.to]
}

fn unanswered<'a>(label: Bdd, mut answers: impl Iterator<Item = &'a Arc>, bdds: &mut Bdds) -> Result<Bdd, Refusal> {
    answers.try_fold(label, |left, answer| bdds.without(left, answer.label))
}

/// `None` if it takes too long to find.
fn greatest_simulation(
    arcs: &[Vec<Arc>],
    may_simulate: impl Fn(usize, usize) -> bool,
    bdds: &mut Bdds,
) -> Result<Option<Relation>, Refusal> {
    let states = arcs.len();
    if states.pow(2) + arcs.iter().map(|outgoing| outgoing.len().pow(2)).sum::<usize>() > COMPARISONS / 4 {
        return Ok(None);
    }
    let mut relation: Relation = (0..states).map(|p| (0..states).map(|q| may_simulate(p, q)).collect()).collect();
    let (mut comparisons, mut changed) = (0, true);
    while std::mem::take(&mut changed) {
        comparisons += states.pow(2) / 8;
        // Later states tend to be successors, whose rows the earlier ones read.
        for (p, q) in (0..states).rev().flat_map(|p| (0..states).map(move |q| (p, q))) {
            for arc in arcs[p].iter().filter(|_| p != q) {
                if !relation[p][q] {
                    break;
                }
                comparisons += 1 + arcs[q].len();
                if comparisons > COMPARISONS {
                    return Ok(None);
                }
                let candidates = arcs[q].iter().filter(|answer| answers(answer, arc, &relation));
                if unanswered(arc.label, candidates, bdds)? != Bdd::FALSE {
                    (relation[p][q], changed) = (false, true);
                }
            }
        }
    }
    bdds.budget.spend(comparisons / 8)?;
    Ok(Some(relation))
}
