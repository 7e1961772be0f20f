//! A model seen as a net, and a marking that knows its enabled transitions.

use crate::{Change, CommandId, IdVec, MAX_TOKENS, Model, Role, Transfer, VarId};

pub(super) struct Net<'m> {
    pub model: &'m Model,
    pub arcs: IdVec<CommandId, Vec<Change>>,
    pub initial: IdVec<VarId, i64>,
    /// Whether something adds to the place, and no bound is proved for it.
    pub may_grow: IdVec<VarId, bool>,
    /// What each transition adds to the hash of a marking, which is linear in the tokens.
    pub hash_steps: IdVec<CommandId, u64>,
}

impl<'m> Net<'m> {
    pub fn of(model: &'m Model) -> Option<Self> {
        if model.property.is_some()
            || model.variables.iter().any(|variable| variable.role != Role::Tokens || variable.is_array)
        {
            return None;
        }
        let arcs: IdVec<_, _> =
            model.commands.iter().map(|it| Some(Transfer::of(it)?.changes)).collect::<Option<_>>()?;
        let mut may_grow: IdVec<VarId, bool> = vec![false; model.variables.len()].into();
        arcs.iter().flatten().for_each(|arc| may_grow[arc.variable] |= arc.adds > 0);
        model.facts.bounds.iter().for_each(|&(place, _)| may_grow[place] = false);
        let mut rng = fastrand::Rng::with_seed(0);
        let keys: IdVec<VarId, u64> = model.variables.iter().map(|_| rng.u64(..)).collect();
        let add = |hash: u64, arc: &Change| hash.wrapping_add(keys[arc.variable].wrapping_mul(arc.adds as u64));
        let hash_steps = arcs.iter().map(|arcs| arcs.iter().fold(0, add)).collect();
        let initial = model.variables.iter().map(|variable| variable.initial[0]).collect();
        Some(Self { model, arcs, initial, may_grow, hash_steps })
    }

    /// The number of places, transitions and arcs.
    pub fn size(&self) -> usize {
        self.initial.len() + self.arcs.iter().map(|arcs| 1 + arcs.len()).sum::<usize>()
    }

    /// Whether `transition` is enabled and overfills no place.
    pub fn can_fire(&self, transition: CommandId, tokens: &IdVec<VarId, i64>) -> bool {
        let fits = |arc: &Change| arc.needs <= tokens[arc.variable] && arc.adds <= MAX_TOKENS - tokens[arc.variable];
        self.arcs[transition].iter().all(fits)
    }

    /// Fires `transition` once if `times` is 1, and takes that back if it is -1.
    pub fn fire(&self, transition: CommandId, times: i64, tokens: &mut IdVec<VarId, i64>) {
        self.arcs[transition].iter().for_each(|arc| tokens[arc.variable] += times * arc.adds);
    }
}

/// For each place, the transitions that need tokens in it, by ascending need.
pub(super) struct Takers(IdVec<VarId, Vec<(i64, CommandId)>>);

impl Takers {
    pub fn new(net: &Net) -> Self {
        let mut takers: IdVec<VarId, Vec<_>> = vec![Vec::new(); net.initial.len()].into();
        for (transition, arcs) in net.arcs.entries() {
            arcs.iter().filter(|arc| arc.needs > 0).for_each(|arc| takers[arc.variable].push((arc.needs, transition)));
        }
        takers.iter_mut().for_each(|takers| takers.sort_unstable());
        Self(takers)
    }

    /// The takers that `place` satisfies with `high` tokens and not with `low`.
    fn between(&self, place: VarId, low: i64, high: i64) -> &[(i64, CommandId)] {
        let takers = &self.0[place];
        &takers[takers.partition_point(|it| it.0 <= low)..takers.partition_point(|it| it.0 <= high)]
    }
}

#[derive(Clone)]
pub(super) struct Marking {
    pub tokens: IdVec<VarId, i64>,
    /// In no particular order.
    pub enabled: Vec<CommandId>,
    /// For each transition, the number of places that lack tokens for it.
    lacking: IdVec<CommandId, u32>,
    /// For each enabled transition, its position in `enabled`.
    positions: IdVec<CommandId, u32>,
}

impl Marking {
    pub fn initial(net: &Net) -> Self {
        let lacks = |arcs: &Vec<Change>| arcs.iter().filter(|arc| net.initial[arc.variable] < arc.needs).count() as u32;
        let (lacking, positions) = (net.arcs.iter().map(lacks).collect(), vec![0; net.arcs.len()].into());
        let mut marking = Self { tokens: net.initial.clone(), enabled: Vec::new(), lacking, positions };
        net.arcs.ids().for_each(|transition| marking.enable_if_ready(transition));
        marking
    }

    /// Adds tokens to `place`, or takes them. Gives the work done.
    pub fn add(&mut self, place: VarId, amount: i64, takers: &Takers) -> usize {
        let before = self.tokens[place];
        self.tokens[place] += amount;
        let affected = takers.between(place, before + amount.min(0), before + amount.max(0));
        for &(_, transition) in affected {
            if amount > 0 {
                self.lacking[transition] -= 1;
                self.enable_if_ready(transition);
            } else {
                self.disable_if_ready(transition);
                self.lacking[transition] += 1;
            }
        }
        2 + affected.len()
    }

    fn enable_if_ready(&mut self, transition: CommandId) {
        if self.lacking[transition] == 0 {
            self.positions[transition] = self.enabled.len() as u32;
            self.enabled.push(transition);
        }
    }

    fn disable_if_ready(&mut self, transition: CommandId) {
        if self.lacking[transition] == 0 {
            let position = self.positions[transition];
            self.positions[self.enabled[self.enabled.len() - 1]] = position;
            self.enabled.swap_remove(position as usize);
        }
    }
}
