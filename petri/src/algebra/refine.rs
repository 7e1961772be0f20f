//! Finds constraints that every run satisfies and the solver's point does not.
//!
//! Traps are after Esparza and Melzer (FMSD 2000). Traps and siphons of just the transitions that fire are the conditions
//! of continuous reachability, after Fraca and Haddad (Petri Nets 2013); they also cover what a transition only reads.

use std::collections::BTreeSet;

use foldhash::HashSet;
use spelunk_base::bits;
use spelunk_base::{GaveUp, Meter};
use spelunk_ir::{CommandId, Id, VarId};
use spelunk_solver::{Junction, Solver, TOLERANCE, Terms};

use super::Argument;
use super::closure::Closure;
use super::formula::{Atom, Formula, Sum};
use super::net::{ClassId, Structure};
use super::relaxation::{Knowledge, Rigour, count, encode, is_met, terms, tokens};

/// The most constraints of one kind that are added before the point moves.
const BATCH: usize = 16;

pub struct Refiner {
    traps: Closure,
    siphons: Closure,
    /// The numbers of the invariants that the solver has for this question.
    enforced: HashSet<usize>,
}

/// The point, with all that it is judged by.
pub struct Candidate<'a> {
    pub net: &'a Structure,
    pub knowledge: &'a mut Knowledge,
    pub solver: &'a mut Solver,
}

impl Refiner {
    pub fn new(net: &Structure, meter: &Meter) -> Result<Self, GaveUp> {
        let traps = Closure::traps(net);
        meter.pass(30 * net.size)?;
        Ok(Self { traps, siphons: Closure::siphons(net, &net.initial), enforced: HashSet::default() })
    }

    pub fn end_question(&mut self) {
        self.enforced.clear();
    }

    /// Rules out the point if it can, and says whether it did.
    pub fn refine(&mut self, candidate: &mut Candidate, rigour: Rigour, meter: &Meter) -> Result<bool, GaveUp> {
        let with_cuts = rigour != Rigour::Rough;
        Ok(separate_exclusions(candidate, meter)?
            || self.enforce_invariants(candidate, with_cuts, meter)?
            || with_cuts && self.discover(candidate, rigour, meter)?)
    }

    fn discover(&mut self, candidate: &mut Candidate, rigour: Rigour, meter: &Meter) -> Result<bool, GaveUp> {
        let settings = candidate.knowledge.settings;
        let by_counts = rigour == Rigour::Run && settings.state_equation;
        let found = settings.traps
            && (self.fill_traps(candidate, meter)?
                || by_counts
                    && (justify(candidate, &mut self.siphons, false, meter)?
                        || justify(candidate, &mut self.traps, true, meter)?));
        if found {
            candidate.knowledge.used(Argument::Traps);
        }
        Ok(found)
    }

    fn enforce_invariants(
        &mut self,
        candidate: &mut Candidate,
        with_cuts: bool,
        meter: &Meter,
    ) -> Result<bool, GaveUp> {
        let before = self.enforced.len();
        let invariants = candidate.knowledge.invariants.iter().enumerate();
        meter.spend(invariants.len())?;
        for (index, invariant) in
            invariants.filter(|(_, invariant)| with_cuts || matches!(invariant, Formula::Gate(..)))
        {
            meter.spend(5 + 2 * invariant.size())?;
            if invariant.is_true(&|atom| is_met(candidate.solver, atom)) || self.enforced.contains(&index) {
                continue;
            }
            if let Formula::Atom(atom) = invariant {
                candidate.solver.add_cut(&terms(&atom.sum), atom.least);
            } else {
                let cases = invariant.parts(Junction::Any).iter().map(|part| encode(candidate.solver, part, meter));
                let clause = cases.collect::<Result<_, _>>()?;
                candidate.solver.add_lemma(clause);
            }
            self.enforced.insert(index);
            if self.enforced.len() >= before + BATCH {
                break;
            }
        }
        Ok(self.enforced.len() > before)
    }

    /// A trap that is marked at first stays marked.
    fn fill_traps(&mut self, candidate: &mut Candidate, meter: &Meter) -> Result<bool, GaveUp> {
        let (empty, mut found) = (candidate.empty_places(), Vec::<Vec<VarId>>::new());
        let is_live = |id| !candidate.knowledge.is_dead[id];
        let largest = self.traps.largest(empty, &is_live);
        for &seed in largest.iter().filter(|&&place| candidate.net.initial[place] > 0) {
            if found.len() < BATCH && found.iter().all(|trap| trap.binary_search(&seed).is_err()) {
                let trap = self.traps.around(&[seed], &largest, &is_live);
                if self.traps.leaks(&trap, &is_live).is_empty() {
                    found.push(trap);
                }
                meter.spend(std::mem::take(&mut self.traps.work))?;
            }
        }
        meter.spend(std::mem::take(&mut self.traps.work) + 3 * candidate.net.initial.len())?;
        for trap in found.iter() {
            candidate.knowledge.remember(&Atom { sum: weighted(trap, 1), least: 1 }.into());
        }
        Ok(!found.is_empty() && self.enforce_invariants(candidate, true, meter)?)
    }
}

impl Candidate<'_> {
    fn empty_places(&self) -> Vec<VarId> {
        self.net.initial.ids().filter(|&place| self.solver.value(tokens(place)) < TOLERANCE).collect()
    }

    fn live_members(&self, class: ClassId) -> impl Iterator<Item = CommandId> {
        self.net.classes[class].iter().copied().filter(|&id| !self.knowledge.is_dead[id])
    }

    /// For each live member of `class`, one of its answers in `places`, if all have one.
    fn answers(&self, closure: &Closure, class: ClassId, places: &[VarId]) -> Option<Vec<VarId>> {
        let answer = |id| closure.answers(id).iter().copied().find(|place| places.binary_search(place).is_ok());
        self.live_members(class).map(answer).collect()
    }
}

fn weighted(places: &[VarId], weight: i64) -> Sum {
    places.iter().map(|&place| (place, weight)).collect()
}

/// Of places that exclude each other, one at most is marked.
fn separate_exclusions(candidate: &mut Candidate, meter: &Meter) -> Result<bool, GaveUp> {
    let Candidate { net, solver, .. } = candidate;
    let value = |solver: &Solver, place: usize| solver.value(tokens(VarId::new(place)));
    let places = solver.exclusions().size();
    let (mut marked, mut safe, mut found) = (bits::below(places), bits::below(places), 0);
    for place in net.initial.ids().take(places) {
        bits::assign(&mut marked, place.index(), value(solver, place.index()) > 100.0 * TOLERANCE);
        bits::assign(&mut safe, place.index(), solver.trail().is_fact(tokens(place).at_most(1)));
    }
    meter.spend(4 * places)?;
    for place in Vec::from_iter(bits::ones(&marked)) {
        meter.spend(10 + marked.len())?;
        let mut rivals = marked.clone();
        bits::intersect(&mut rivals, solver.exclusions().row(place));
        let Some(rival) = bits::ones(&rivals).next().filter(|_| bits::contains(&marked, place)) else { continue };
        let clique = clique(solver, place, &marked, safe.clone());
        meter.spend(4 * clique.len() * marked.len())?;
        if clique.iter().map(|place| value(solver, place.index())).sum::<f64>() > 1.01 && clique.len() > 1 {
            solver.add_cut(&terms(&weighted(&clique, -1)), -1);
            clique.iter().for_each(|place| bits::assign(&mut marked, place.index(), false));
        } else {
            solver.add_lemma([place, rival].map(|place| tokens(VarId::new(place)).at_most(0)).into());
        }
        bits::assign(&mut marked, place, false);
        found += 1;
        if found >= BATCH {
            break;
        }
    }
    Ok(found > 0)
}

/// As many of the `candidates` as exclude each other, starting with `first` and preferring the `marked`.
fn clique(solver: &Solver, first: usize, marked: &[u64], mut candidates: Vec<u64>) -> Vec<VarId> {
    let (mut clique, mut next) = (Vec::new(), Some(first).filter(|&first| bits::contains(&candidates, first)));
    while let Some(place) = next {
        clique.push(VarId::new(place));
        bits::intersect(&mut candidates, solver.exclusions().row(place));
        let mut preferred = candidates.clone();
        bits::intersect(&mut preferred, marked);
        next = bits::ones(&preferred).chain(bits::ones(&candidates)).next();
    }
    clique
}

/// If a transition fires that has an answer in a set, then so does one that the set provokes and does not answer: before
/// it, to feed a siphon, or after it, to empty a trap. A trap may stay marked instead.
fn justify(candidate: &mut Candidate, closure: &mut Closure, is_trap: bool, meter: &Meter) -> Result<bool, GaveUp> {
    let net = candidate.net;
    let fires = Vec::from_iter(
        net.classes.entries().map(|class| candidate.solver.value(count(net, class.0)) > 100.0 * TOLERANCE),
    );
    let is_dead = candidate.knowledge.is_dead.clone();
    let is_active = |id: CommandId| !is_dead[id] && fires[net.class_of[id].index()];
    let places = if is_trap { candidate.empty_places() } else { net.initial.ids().collect() };
    let largest = closure.largest(places, &is_active);
    let mut open = Vec::from_iter((0..fires.len()).filter(|&class| fires[class]).map(ClassId::new));
    open.retain(|&class| candidate.answers(closure, class, &largest).is_some());
    meter.spend(std::mem::take(&mut closure.work) + 3 * net.size)?;
    let found = !open.is_empty();
    for _ in 0..BATCH {
        let Some(seeds) = open.last().and_then(|&class| candidate.answers(closure, class, &largest)) else { break };
        let set = closure.around(&seeds, &largest, &is_active);
        let leaks = BTreeSet::from_iter(closure.leaks(&set, &|id| !is_dead[id]).iter().map(|&id| net.class_of[id]));
        let mut ways: Terms = if is_trap { terms(&weighted(&set, 1)) } else { Vec::new() };
        ways.extend(leaks.into_iter().map(|class| (count(net, class), 1)));
        meter.spend(std::mem::take(&mut closure.work) + 30 * open.len())?;
        let held = Vec::from_iter(open.extract_if(.., |&mut class| candidate.answers(closure, class, &set).is_some()));
        if is_trap && set.iter().any(|&place| net.initial[place] > 0) {
            candidate.solver.add_cut(&ways, 1);
        } else {
            let justified = candidate.solver.at_least(ways, 1);
            held.into_iter()
                .for_each(|class| candidate.solver.add_lemma(vec![count(net, class).at_most(0), justified]));
        }
    }
    Ok(found)
}
