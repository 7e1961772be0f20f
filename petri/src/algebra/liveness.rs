//! Liveness and boundedness, as far as the structure decides them.

use std::collections::BTreeSet;

use spelunk_base::{GaveUp, Meter};
use spelunk_ir::{CommandId, Firing, Id, IdVec, VarId};
use spelunk_solver::{Lit, Solver, Terms, Var};

use super::Reasoner;
use super::closure::Closure;
use super::formula::Formula;
use super::net::{ClassId, Marking, Structure, changes, leaves, needs};
use super::relaxation::{Rigour, count, tokens};
use super::samples::SampleId;

/// How many of the latest samples are searched for a transition that has died.
const AUTOPSIES: usize = 8;

/// The classes of ordinary nets for which siphons decide liveness, each within the next.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Shape {
    /// Live unless a siphon is empty at first (Commoner, Holt, Even and Pnueli 1971).
    MarkedGraph,
    /// Live exactly when each siphon has a marked trap (Commoner and Hack).
    ExtendedFreeChoice,
    /// Live unless a siphon can be emptied (Desel and Esparza, *Free Choice Petri Nets*, chapter 10).
    AsymmetricChoice,
    Other,
}

/// Whether a net is live, and why not.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Liveness {
    /// Each transition can always fire again.
    Live,
    /// The one at this position of [`Model::transitions`](spelunk_ir::Model::transitions) can become dead for good.
    Dies(usize),
    /// The net is free-choice, and these places are a siphon in which no trap is marked at first.
    UnguardedSiphon(Vec<VarId>),
}

/// Places that never gain a token, and the position of a transition that lacks tokens in one of them.
struct Famine {
    places: Vec<VarId>,
    transition: usize,
}

impl Reasoner {
    /// Whether each transition can always fire again, if that can be shown.
    pub(super) fn liveness(&mut self, meter: &Meter) -> Result<Option<Liveness>, GaveUp> {
        self.close_pairs(meter);
        let latest = (0..=self.samples.last().index()).rev().take(AUTOPSIES).map(SampleId::new);
        for sample in latest.chain([SampleId::INITIAL]) {
            if let Some(famine) = starved(&self.net, &self.samples.marking(sample), meter)? {
                return Ok(Some(Liveness::Dies(famine.transition)));
            }
        }
        let is_dead = |group: &Vec<CommandId>| group.iter().all(|&id| self.relaxation.knowledge.is_dead[id]);
        if let Some(dead) = self.net.groups.iter().position(is_dead) {
            return Ok(Some(Liveness::Dies(dead)));
        }
        let shape = shape(&self.net, meter)?;
        if shape == Shape::MarkedGraph && self.net.is_uncoloured() {
            return Ok(Some(Liveness::Live));
        }
        if matches!(meter.share(2, |meter| self.can_repeat(Some(&self.net.groups), meter)), Ok(false)) {
            return self.unrepeatable(meter).map(|transition| Some(Liveness::Dies(transition)));
        }
        self.question(1, meter, |reasoner, meter| reasoner.judge_siphons(shape, meter)).map(|(verdict, _)| verdict)
    }

    /// A transition that fires finitely often in every run, given that not all can be repeated together. Repetitions add
    /// up, so if those of one half can be repeated, those of the other cannot.
    fn unrepeatable(&self, meter: &Meter) -> Result<usize, GaveUp> {
        let mut suspects = 0..self.net.groups.len();
        while suspects.len() > 1 {
            let middle = suspects.start.midpoint(suspects.end);
            let is_innocent = self.can_repeat(Some(&self.net.groups[suspects.start..middle]), meter)?;
            suspects = if is_innocent { middle..suspects.end } else { suspects.start..middle };
        }
        Ok(suspects.start)
    }

    /// The largest trap without a token, if the net is free-choice. Places that no transition touches do not count.
    pub(super) fn empty_trap(&self, meter: &Meter) -> Result<Option<Vec<VarId>>, GaveUp> {
        let is_touched = BTreeSet::from_iter(
            self.net.firings.iter().flat_map(|firing| &firing.transfer.changes).map(|change| change.variable),
        );
        let empty = is_touched.into_iter().filter(|&place| self.net.initial[place] == 0).collect();
        let is_free_choice = shape(&self.net, meter)? <= Shape::ExtendedFreeChoice;
        Ok(is_free_choice.then(|| Closure::traps(&self.net).largest(empty, &|_| true)))
    }

    pub(super) fn is_bounded(&mut self, meter: &Meter) -> Result<bool, GaveUp> {
        Ok(self.net.initial.ids().all(|place| self.has_bound(place)) || !self.can_repeat(None, meter)?)
    }

    fn has_bound(&self, place: VarId) -> bool {
        self.relaxation.solver.trail().most(tokens(place).plus()).is_some()
    }

    /// Whether some firings may together lower no place, and either have all of the `wanted` transitions or else raise a place.
    ///
    /// By Dickson's lemma, a live net has firings of the first kind, and an unbounded net of the second.
    fn can_repeat(&self, wanted: Option<&[Vec<CommandId>]>, meter: &Meter) -> Result<bool, GaveUp> {
        let (net, mut solver) = (&self.net, Solver::new(0));
        let mut rows: IdVec<VarId, Terms> = net.initial.iter().map(|_| Vec::new()).collect();
        let mut may_grow: IdVec<VarId, bool> = net.initial.ids().map(|place| !self.has_bound(place)).collect();
        let mut most: IdVec<ClassId, Option<i64>> = net.classes.entries().map(|_| Some(0)).collect();
        let alive = net.class_of.entries().filter(|&(id, _)| !self.relaxation.knowledge.is_dead[id]);
        alive.for_each(|(_, &class)| most[class] = None);
        let counts: IdVec<ClassId, Var> = most.iter().map(|&most| solver.add_unknown(1.0, Some(0), most)).collect();
        for (class, &firings) in counts.entries() {
            changes(net.effect(class)).for_each(|change| rows[change.variable].push((firings, change.adds)));
            // What a reset takes is missing from the sum.
            net.effect(class).resets.iter().for_each(|&place| may_grow[place] = true);
            meter.spend(50 + 10 * net.effect(class).transfer.changes.len())?;
        }
        let mut growth = Terms::new();
        for (place, row) in rows.entries() {
            let gain = solver.add_unknown(0.0, Some(0), (!may_grow[place]).then_some(0));
            solver.define(gain, 0, row);
            growth.extend((!self.has_bound(place)).then_some((gain, 1)));
            meter.spend(50 + 20 * row.len())?;
        }
        let firings = |group: &Vec<CommandId>| {
            BTreeSet::from_iter(group.iter().map(|&id| (counts[net.class_of[id]], 1))).into_iter().collect()
        };
        let sums = wanted.map_or(vec![growth], |groups| groups.iter().map(firings).collect());
        let goals = Vec::from_iter(sums.into_iter().map(|sum| solver.at_least(sum, 1)));
        solver.satisfy(&goals, 0, meter, &mut |_, _| Ok(false))
    }

    /// Looks for a solution in which a siphon is empty, after Chu and Xie (1997), and for a run to it.
    fn judge_siphons(&mut self, shape: Shape, meter: &Meter) -> Result<Option<Liveness>, GaveUp> {
        let mut goals = vec![self.empty_siphon(meter)?];
        while self.relaxation.satisfy(&self.net, &goals, Rigour::Run, meter)? {
            let solver = &self.relaxation.solver;
            let marking =
                Marking::from_iter(self.net.initial.ids().map(|place| solver.value(tokens(place)).round() as i64));
            if shape <= Shape::ExtendedFreeChoice
                && self.net.is_uncoloured()
                && let Some(siphon) = self.unguarded_siphon(&marking, meter)?
            {
                return Ok(Some(Liveness::UnguardedSiphon(siphon)));
            }
            let attempt = self.follow(&Formula::FALSE, 3, meter)?;
            if let Some(famine) = starved(&self.net, &attempt.marking, meter)? {
                return Ok(Some(Liveness::Dies(famine.transition)));
            }
            let fired = self.rng.choice(&attempt.left).map(|&(class, _)| count(&self.net, class));
            let Some(fired) = fired else { return Ok(None) };
            goals.push(fired.at_most(self.relaxation.solver.value(fired).round() as i64 - 1));
        }
        Ok((goals.len() == 1 && shape <= Shape::AsymmetricChoice).then_some(Liveness::Live))
    }

    /// A literal that implies that a siphon is empty, and that some transition needs one of its places.
    fn empty_siphon(&mut self, meter: &Meter) -> Result<Lit, GaveUp> {
        let (net, solver) = (&self.net, &mut self.relaxation.solver);
        let inside: IdVec<VarId, Lit> = net.initial.iter().map(|_| solver.add_switch()).collect();
        let exists = solver.add_switch();
        let mut needed = vec![!exists];
        for (place, &is_inside) in inside.entries() {
            solver.add_lemma(vec![!is_inside, tokens(place).at_most(0)]);
        }
        for firing in net.firings.iter() {
            let inputs = needs(firing).map(|change| inside[change.variable]);
            for output in changes(firing).filter(|change| change.adds > 0 && change.needs == 0) {
                solver.add_lemma(inputs.clone().chain([!inside[output.variable]]).collect());
            }
            needed.extend(inputs);
            solver.charge(meter)?;
        }
        needed.sort_unstable();
        needed.dedup();
        solver.add_lemma(needed);
        Ok(exists)
    }

    /// A siphon that `marking` leaves empty, and that has no trap which is marked at first.
    fn unguarded_siphon(&self, marking: &Marking, meter: &Meter) -> Result<Option<Vec<VarId>>, GaveUp> {
        let Some(Famine { places: mut siphon, .. }) = starved(&self.net, marking, meter)? else { return Ok(None) };
        siphon.retain(|&place| marking[place] == 0);
        let trap = Closure::traps(&self.net).largest(siphon.clone(), &|_| true);
        Ok(trap.iter().all(|&place| self.net.initial[place] == 0).then_some(siphon))
    }
}

/// A transition that starves from `marking` on.
fn starved(net: &Structure, marking: &Marking, meter: &Meter) -> Result<Option<Famine>, GaveUp> {
    meter.spend(20 * net.size)?;
    let mut siphons = Closure::siphons(net, marking);
    let places = siphons.largest(net.initial.ids().collect(), &|_| true);
    let is_starved = |&id: &CommandId| siphons.answers(id).iter().any(|place| places.binary_search(place).is_ok());
    let transition = net.groups.iter().position(|group| group.iter().all(is_starved));
    Ok(transition.map(|transition| Famine { places, transition }))
}

fn shape(net: &Structure, meter: &Meter) -> Result<Shape, GaveUp> {
    let is_ordinary = |firing: &Firing| {
        let weights = needs(firing).map(|change| change.needs).chain(leaves(firing).map(|(_, tokens)| tokens));
        firing.clauses.is_empty() && firing.resets.is_empty() && weights.max() <= Some(1)
    };
    if !net.firings.iter().all(is_ordinary) {
        return Ok(Shape::Other);
    }
    let mut givers: IdVec<VarId, u32> = vec![0; net.initial.len()].into();
    net.firings.iter().flat_map(leaves).for_each(|(place, _)| givers[place] += 1);
    if givers.entries().all(|(place, &givers)| givers == 1 && net.testers[place].len() == 1) {
        return Ok(Shape::MarkedGraph);
    }
    let mut shape = Shape::ExtendedFreeChoice;
    for firing in net.firings.iter() {
        let mut takers = Vec::from_iter(needs(firing).map(|change| &net.testers[change.variable]));
        takers.sort_by_key(|takers| takers.len());
        for pair in takers.windows(2) {
            meter.spend(10 * pair[0].len())?;
            if !pair[0].iter().all(|taker| pair[1].binary_search(taker).is_ok()) {
                return Ok(Shape::Other);
            } else if pair[0].len() < pair[1].len() {
                shape = Shape::AsymmetricChoice;
            }
        }
    }
    Ok(shape)
}
