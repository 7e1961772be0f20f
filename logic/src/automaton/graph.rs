//! Automata while they are built and shrunk: generalised Büchi acceptance, with the marks on the arcs.

use std::hash::Hash;

use foldhash::HashMap;

use super::bdd::{Bdd, Bdds};
use super::scc::Sccs;
use crate::{Refusal, limits};

/// Acceptance sets, a bit each.
pub type Marks = u64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Arc {
    pub to: usize,
    pub marks: Marks,
    pub label: Bdd,
}

/// State 0 is initial. A run accepts if it meets each of `sets` infinitely often.
#[derive(Clone, Debug)]
pub struct Graph {
    pub arcs: Vec<Vec<Arc>>,
    pub sets: Marks,
    /// Whether all the arcs that leave one state have the same marks, and have to keep them so.
    pub state_based: bool,
}

/// Gives things numbers in the order of their arrival.
pub struct Numbering<T> {
    things: Vec<T>,
    numbers: HashMap<T, usize>,
}

impl<T> Default for Numbering<T> {
    fn default() -> Self {
        Self { things: Vec::new(), numbers: HashMap::default() }
    }
}

impl<T: Copy + Eq + Hash> Numbering<T> {
    pub fn number(&mut self, thing: T) -> usize {
        *self.numbers.entry(thing).or_insert_with(|| {
            self.things.push(thing);
            self.things.len() - 1
        })
    }

    /// The number of a state, unless there are too many.
    pub fn state(&mut self, thing: T) -> Result<usize, Refusal> {
        Some(self.number(thing)).filter(|&number| number < limits::STATES).ok_or(Refusal::States)
    }

    pub fn get(&self, number: usize) -> Option<T> {
        self.things.get(number).copied()
    }

    pub fn find(&self, thing: T) -> Option<usize> {
        self.numbers.get(&thing).copied()
    }

    /// Every number, as an acceptance set.
    pub fn bits(&self) -> Marks {
        (0..self.len()).fold(0, |sets, set| sets | 1 << set)
    }

    pub fn len(&self) -> usize {
        self.things.len()
    }
}

/// Each of `marks` on its own.
pub fn each_set(marks: Marks) -> impl DoubleEndedIterator<Item = Marks> {
    (0..Marks::BITS).map(|set| 1 << set).filter(move |set| marks & set != 0)
}

impl Graph {
    /// The numbers of states and of arcs.
    pub fn size(&self) -> (usize, usize) {
        (self.arcs.len(), self.arcs.iter().map(Vec::len).sum())
    }

    pub fn sccs(&self) -> Sccs {
        Sccs::new(self.arcs.len(), |state| self.arcs[state].iter().map(|arc| arc.to))
    }

    /// The arcs from `state` that stay in its component.
    pub fn inner<'g>(&'g self, sccs: &'g Sccs, state: usize) -> impl Iterator<Item = &'g Arc> {
        self.arcs[state].iter().filter(move |arc| sccs.of[arc.to] == sccs.of[state])
    }

    /// Whether each component has an accepting cycle.
    pub fn accepting(&self, sccs: &Sccs) -> Vec<bool> {
        let marks = |members: &[usize]| {
            members.iter().flat_map(|&state| self.inner(sccs, state)).fold(0, |all, arc| all | arc.marks)
        };
        sccs.members.iter().zip(&sccs.cyclic).map(|(members, &cyclic)| cyclic && marks(members) == self.sets).collect()
    }

    /// Leaves only what an accepting run can use, starting from `initial`, and joins parallel arcs of equal marks.
    pub fn trim(&mut self, initial: usize, bdds: &mut Bdds) -> Result<(), Refusal> {
        bdds.budget.spend(4 * self.size().1)?;
        self.arcs.iter_mut().for_each(|arcs| arcs.retain(|arc| arc.label != Bdd::FALSE));
        let sccs = self.sccs();
        let mut useful = self.accepting(&sccs);
        for (scc, members) in sccs.members.iter().enumerate() {
            useful[scc] |= members.iter().flat_map(|&state| &self.arcs[state]).any(|arc| useful[sccs.of[arc.to]]);
        }
        let (mut kept, mut trimmed) = (Numbering::default(), Vec::new());
        kept.number(initial);
        while let Some(state) = kept.get(trimmed.len()) {
            let arcs = self.arcs[state].iter().filter(|arc| useful[sccs.of[arc.to]]);
            trimmed.push(joined(arcs.map(|arc| Arc { to: kept.number(arc.to), ..*arc }).collect(), bdds)?);
        }
        self.arcs = trimmed;
        Ok(())
    }

    /// Sets the marks that cannot change which runs accept, so that more states look alike.
    ///
    /// An arc on no cycle gets `transient`. A component without an accepting cycle loses its marks, and in another a
    /// set that every cycle meets goes on every arc.
    pub fn normalise(&mut self, transient: Marks, bdds: &mut Bdds) -> Result<(), Refusal> {
        let sccs = self.sccs();
        let mut unavoidable = vec![self.sets; sccs.members.len()];
        for set in each_set(self.sets) {
            bdds.budget.spend(self.size().1)?;
            let unmarked =
                |state: usize| self.arcs[state].iter().filter(move |arc| arc.marks & set == 0).map(|arc| arc.to);
            let avoiding = Sccs::new(self.arcs.len(), unmarked);
            for state in (0..self.arcs.len()).filter(|&state| avoiding.cyclic[avoiding.of[state]]) {
                unavoidable[sccs.of[state]] &= !set;
            }
        }
        let accepting = self.accepting(&sccs);
        for (arcs, &scc) in self.arcs.iter_mut().zip(&sccs.of) {
            for arc in arcs {
                let on_cycle = if self.state_based { sccs.cyclic[scc] } else { sccs.of[arc.to] == scc };
                arc.marks = match (on_cycle, accepting[scc]) {
                    (false, _) => transient,
                    (true, false) => 0,
                    (true, true) => arc.marks | unavoidable[scc],
                };
            }
        }
        self.trim(0, bdds)
    }

    /// Replaces each state on no cycle by another that reads the same letters into the same states. A run passes it
    /// once at most, so its marks do not matter.
    pub fn skip_transient_twins(&mut self, bdds: &mut Bdds) -> Result<(), Refusal> {
        let sccs = self.sccs();
        let (recurring, transient): (Vec<usize>, Vec<_>) =
            sccs.members.iter().flatten().partition(|&&state| sccs.cyclic[sccs.of[state]]);
        let (mut twin, mut seen) = (Vec::from_iter(0..self.arcs.len()), HashMap::default());
        for state in recurring.into_iter().chain(transient) {
            let unmarked = self.arcs[state].iter().map(|arc| Arc { to: twin[arc.to], marks: 0, ..*arc }).collect();
            let first = *seen.entry(joined(unmarked, bdds)?).or_insert(state);
            if !sccs.cyclic[sccs.of[state]] {
                twin[state] = first;
            }
        }
        self.arcs.iter_mut().flatten().for_each(|arc| arc.to = twin[arc.to]);
        self.trim(twin[0], bdds)
    }
}

/// `arcs` in order, with one for each target and marks.
pub fn joined(mut arcs: Vec<Arc>, bdds: &mut Bdds) -> Result<Vec<Arc>, Refusal> {
    arcs.sort_unstable();
    let join = |parallel: &[Arc]| {
        let label = parallel.iter().try_fold(Bdd::FALSE, |any, arc| bdds.or(any, arc.label))?;
        Ok(Arc { label, ..parallel[0] })
    };
    arcs.chunk_by(|a, b| (a.to, a.marks) == (b.to, b.marks)).map(join).collect()
}
