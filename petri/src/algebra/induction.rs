//! Searches backwards from a goal for a set of markings that has it, lacks the initial one, and cannot be entered.
//!
//! The set is a union of cubes, and the relaxation decides whether a marking outside it can step into it. Each cube is
//! first widened as far as no sample lies in it, after Conchon et al., *Invariants for Finite Instances and Beyond*
//! (FMCAD 2013). If a wide cube turns out to be reachable, that gives a new sample, and the search starts again.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use spelunk_base::bits;
use spelunk_base::{GaveUp, Meter};
use spelunk_ir::{CommandId, IdVec, define_id};
use spelunk_solver::{Junction, Lit};

use super::Reasoner;
use super::formula::{Atom, Formula};
use super::net::{changes, fire, leaves};
use super::relaxation::{Rigour, count, encode, is_met, tokens};
use super::samples::SampleId;

/// The steps between the samples that are taken beyond a cube that was too wide.
const SPACING: usize = 20;

define_id! {
    /// A cube of the set.
    CubeId
}

/// Markings to be covered: the goal, or those from which a transition leads into a cube.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Duty {
    markings: Formula,
    step: Option<(CommandId, CubeId)>,
}

/// Each cube, with the duty that it was made for.
type Cubes = IdVec<CubeId, (Formula, Duty)>;

impl Reasoner {
    /// Whether no step can end in `goal`, which the initial marking does not satisfy. This settles large goals, which
    /// would take too many cubes: a net cannot stop, say, if each transition enables another.
    pub(super) fn is_never_entered(&mut self, goal: &Formula, meter: &Meter) -> Result<bool, GaveUp> {
        let (goals, mut atoms) = (self.relaxation.assume(goal, meter)?, BTreeSet::new());
        goal.for_each_atom(&mut |atom| atoms.extend([atom]));
        meter.spend(50 * goal.size())?;
        for transition in self.entrances(atoms, meter)? {
            let (firing, mut goals) = (&self.net.firings[transition], goals.clone());
            goals.extend(leaves(firing).map(|(place, least)| tokens(place).at_least(least)));
            goals.extend(changes(firing).filter(|change| change.adds < 0).filter_map(|change| {
                let most = self.relaxation.solver.trail().most(tokens(change.variable).plus())?;
                Some(tokens(change.variable).at_most(most + change.adds))
            }));
            goals.push(count(&self.net, self.net.class_of[transition]).at_least(1));
            if self.relaxation.satisfy(&self.net, &goals, Rigour::Rough, meter)? {
                return Ok(false);
            }
        }
        Ok(!goal.holds(&self.net.initial))
    }

    /// Whether it has shown `goal` unreachable. If not, the goal is reachable or there is no room for more samples.
    pub(super) fn induct(&mut self, goal: &Formula, meter: &Meter) -> Result<bool, GaveUp> {
        while !self.samples.is_full() && self.samples.find(goal, meter)?.is_none() {
            let switch = self.relaxation.solver.add_switch();
            let cubes = self.cover(goal, switch, meter)?;
            self.relaxation.solver.retire(switch);
            if let Some(cubes) = cubes {
                cubes.iter().for_each(|(cube, _)| self.relaxation.learn(&self.net, &cube.negated(), true));
                return Ok(true);
            }
            self.wander(SPACING, meter)?;
        }
        Ok(false)
    }

    /// The cubes of such a set, or else new samples. While `switch` is assumed, solutions lie outside the cubes so far.
    fn cover(&mut self, goal: &Formula, switch: Lit, meter: &Meter) -> Result<Option<Cubes>, GaveUp> {
        let mut cubes = Cubes::default();
        let mut duties = BinaryHeap::from([Reverse((0, Duty { markings: goal.clone(), step: None }))]);
        while let Some(Reverse((depth, duty))) = duties.pop() {
            let mut goals = self.relaxation.assume(&duty.markings, meter)?;
            goals.insert(0, switch);
            if !self.relaxation.satisfy(&self.net, &goals, Rigour::Rough, meter)? {
                continue;
            }
            let mut atoms = Vec::new();
            duty.markings.implicant(&|atom| is_met(&self.relaxation.solver, atom), &mut atoms);
            let atoms = self.widen(atoms, meter)?;
            let cube = Formula::join(Junction::All, atoms.iter().cloned().map(Formula::from));
            if cube.holds(&self.net.initial) {
                return Err(GaveUp);
            }
            let outside =
                atoms.iter().map(|atom| Ok(!encode(&mut self.relaxation.solver, &atom.clone().into(), meter)?));
            let lemma = outside.chain([Ok(!switch)]).collect::<Result<_, _>>()?;
            self.relaxation.solver.add_lemma(lemma);
            let id = cubes.push((cube, duty.clone()));
            duties.push(Reverse((depth, duty)));
            for transition in self.entrances(&atoms, meter)? {
                let firing = &self.net.firings[transition];
                let before = atoms.iter().map(|atom| atom.before(firing).map(Formula::from).ok_or(GaveUp));
                let parts = before.chain([Ok(Formula::guard(firing, true))]).collect::<Result<Vec<_>, _>>()?;
                let duty = Duty { markings: Formula::join(Junction::All, parts), step: Some((transition, id)) };
                meter.spend(100 + 40 * duty.markings.size())?;
                if let Some(sample) = self.samples.find(&duty.markings, meter)? {
                    return self.replay(sample, &duty, &cubes, meter).map(|()| None);
                }
                duties.push(Reverse((depth + 1, duty)));
            }
        }
        Ok(Some(cubes))
    }

    /// The transitions that can make one of the `atoms` true.
    fn entrances<'a>(
        &self,
        atoms: impl IntoIterator<Item = &'a Atom>,
        meter: &Meter,
    ) -> Result<BTreeSet<CommandId>, GaveUp> {
        let mut found = BTreeSet::new();
        for atom in atoms {
            for &(place, _) in &atom.sum {
                let movers = &self.net.movers[place];
                meter.spend(20 * movers.len())?;
                let live = movers.iter().filter(|&&id| !self.relaxation.knowledge.is_dead[id]);
                found.extend(live.filter(|&&id| atom.may_rise(&self.net.firings[id])));
            }
        }
        Ok(found)
    }

    /// As few of the `atoms` as no sample satisfies together.
    fn widen(&self, mut atoms: Vec<Atom>, meter: &Meter) -> Result<Vec<Atom>, GaveUp> {
        // Those that would be hardest to keep track of are dropped first.
        atoms.sort_by_cached_key(|atom| (Reverse(atom.sum.len()), atom.sum[0].1 > 0, atom.clone()));
        let sets = atoms.iter().map(|atom| self.samples.satisfying_atom(atom, meter)).collect::<Result<Vec<_>, _>>()?;
        let mut later = vec![self.samples.all()];
        for set in sets.iter().rev() {
            let mut common = set.clone();
            bits::intersect(&mut common, &later[later.len() - 1]);
            later.push(common);
        }
        let (mut kept, mut earlier) = (Vec::new(), self.samples.all());
        for ((atom, set), later) in atoms.into_iter().zip(sets).zip(later.into_iter().rev().skip(1)) {
            if earlier.iter().zip(later).any(|(earlier, later)| earlier & later != 0) {
                bits::intersect(&mut earlier, &set);
                kept.push(atom);
            }
        }
        Ok(kept)
    }

    /// Steps from `sample`, which lies in `duty`, into its cube, and on towards the goal as far as that works.
    fn replay(&mut self, mut sample: SampleId, duty: &Duty, cubes: &Cubes, meter: &Meter) -> Result<(), GaveUp> {
        let (mut marking, mut duty) = (self.samples.marking(sample), duty);
        while let Some((transition, cube)) = duty.step.filter(|_| duty.markings.holds(&marking)) {
            fire(&self.net.firings[transition], &mut marking).then_some(()).ok_or(GaveUp)?;
            sample = self.samples.add(sample, vec![transition], &marking);
            duty = &cubes[cube].1;
            meter.spend(2 * marking.len())?;
        }
        Ok(())
    }
}
