//! A model seen as a net, and a marking that knows its enabled transitions.

use std::rc::Rc;
use std::sync::Arc;

use spelunk_ir::analyses::NetView;
use spelunk_ir::{Change, CommandId, Firing, IdVec, Model, VarId};

use super::step::Step;
use crate::enabled::Enabled;

pub(super) struct Net<'m> {
    pub model: &'m Model,
    pub firings: Arc<IdVec<CommandId, Firing>>,
    pub initial: IdVec<VarId, i64>,
    /// Whether something adds to the place, and no bound is proved for it.
    pub may_grow: IdVec<VarId, bool>,
    /// The step of each transition that always does the same.
    plain: IdVec<CommandId, Option<Rc<Step>>>,
    /// What a token in each place adds to the hash of a marking.
    keys: IdVec<VarId, u64>,
}

impl<'m> Net<'m> {
    pub fn of(model: &'m Model) -> Option<Self> {
        let NetView { initial, firings } = model.analyses().net()?;
        let mut may_grow: IdVec<VarId, bool> = vec![false; model.variables.len()].into();
        firings
            .iter()
            .flat_map(|firing| &firing.transfer.changes)
            .for_each(|arc| may_grow[arc.variable] |= arc.adds > 0);
        model.facts.bounds.iter().for_each(|&(place, _)| may_grow[place] = false);
        let mut rng = fastrand::Rng::with_seed(0);
        let keys = model.variables.iter().map(|_| rng.u64(..)).collect();
        let plain = |(transition, firing): (_, &Firing)| {
            let step = || Step { transition, arcs: firing.transfer.changes.clone(), capped: Vec::new() }.into();
            firing.as_transfer().is_some().then(step)
        };
        Some(Self { model, plain: firings.entries().map(plain).collect(), firings, initial, may_grow, keys })
    }

    /// What `transition` needs and adds, apart from its clauses and resets.
    pub fn arcs(&self, transition: CommandId) -> &[Change] {
        &self.firings[transition].transfer.changes
    }

    /// The work that the clauses of `transition` take.
    pub fn tests(&self, transition: CommandId) -> usize {
        self.firings[transition].clauses.iter().map(|clause| 1 + clause.0.len()).sum()
    }

    /// The number of places, transitions and arcs.
    pub fn size(&self) -> usize {
        self.initial.len() + self.firings.ids().map(|id| 1 + self.arcs(id).len() + self.tests(id)).sum::<usize>()
    }

    /// What `transition` does in a marking, if it is enabled and overfills no place.
    pub fn step(&self, transition: CommandId, tokens: &IdVec<VarId, i64>) -> Option<Rc<Step>> {
        let firing = &self.firings[transition];
        let special = || Step::new(transition, firing, tokens, &self.may_grow).into();
        (firing.is_enabled(tokens) && firing.fits(tokens))
            .then(|| self.plain[transition].clone().unwrap_or_else(special))
    }

    /// What `step` adds to the hash of a marking, which is linear in the tokens.
    pub fn hash(&self, step: &Step) -> u64 {
        step.arcs.iter().fold(0, |hash, arc| hash.wrapping_add(self.keys[arc.variable].wrapping_mul(arc.adds as u64)))
    }
}

/// For each place, the transitions that need tokens in it, by ascending need.
pub(super) struct Takers(IdVec<VarId, Vec<(i64, CommandId)>>);

impl Takers {
    pub fn new(net: &Net) -> Self {
        let mut takers: IdVec<VarId, Vec<_>> = vec![Vec::new(); net.initial.len()].into();
        for transition in net.firings.ids() {
            let arcs = net.arcs(transition);
            arcs.iter().filter(|arc| arc.needs > 0).for_each(|arc| takers[arc.variable].push((arc.needs, transition)));
        }
        takers.iter_mut().for_each(|takers| takers.sort_unstable());
        Self(takers)
    }

    /// The takers that `place` satisfies with `high` tokens and not with `low`.
    fn between(&self, place: VarId, low: i64, high: i64) -> &[(i64, CommandId)] {
        let takers = &self.0[place];
        &takers[takers.partition_point(|taker| taker.0 <= low)..takers.partition_point(|taker| taker.0 <= high)]
    }
}

#[derive(Clone)]
pub(super) struct Marking {
    pub tokens: IdVec<VarId, i64>,
    /// A clause may still disable one of these.
    pub enabled: Enabled<CommandId>,
}

impl Marking {
    pub fn initial(net: &Net) -> Self {
        let lacks =
            |transition| net.arcs(transition).iter().filter(|arc| net.initial[arc.variable] < arc.needs).count() as u32;
        Self { tokens: net.initial.clone(), enabled: Enabled::new(net.firings.ids().map(lacks).collect()) }
    }

    /// Adds tokens to `place`, or takes them. Gives the work done.
    pub fn add(&mut self, place: VarId, amount: i64, takers: &Takers) -> usize {
        let before = self.tokens[place];
        self.tokens[place] += amount;
        let affected = takers.between(place, before + amount.min(0), before + amount.max(0));
        for &(_, transition) in affected {
            if amount > 0 {
                self.enabled.supply(transition);
            } else {
                self.enabled.deprive(transition);
            }
        }
        2 + affected.len()
    }
}
