//! A net that is cheap to rewrite.
//!
//! Ids are never reused: a transition that changes is removed and added anew, except that it may lose an arc. Each
//! place counts its arcs by kind, so that most rules refuse it without looking at any.

use std::collections::VecDeque;
use std::mem;

use spelunk_base::Meter;
use spelunk_ir::{Change, CommandId, Expr, Firing, IdVec, MAX_TOKENS, Model, Transfer, VarId};

use super::history::{History, Recipe};

/// The bound of a place that has no proved one.
pub(super) const UNBOUNDED: i64 = i64::MAX;

const FEW_ARCS: i32 = 16;

#[derive(Clone, Default)]
pub(super) struct Place {
    pub initial: i64,
    /// No reachable marking has more.
    pub bound: i64,
    pub is_observed: bool,
    /// Whether it has been searched for a cover since the last change around it.
    pub is_searched: bool,
    /// Whether some of its givers have been agglomerated without it. Doing that again could go round a cycle for ever.
    pub is_bypassed: bool,
    /// How many transitions add to it, subtract from it, need tokens in it and reset it, and how many tests it has.
    pub givers: i32,
    pub takers: i32,
    pub needers: i32,
    pub resetters: i32,
    pub testers: i32,
    is_gone: bool,
    is_queued: bool,
    /// The transitions that have an arc with it, and some that used to.
    linked: Vec<CommandId>,
    /// The transitions that test or reset it, and some that used to.
    special: Vec<CommandId>,
}

impl Place {
    /// Whether more tokens in it never forbid a step, and stay until they are taken.
    pub fn is_ordinary(&self) -> bool {
        self.testers == 0 && self.resetters == 0
    }

    /// Whether its tokens matter only by being needed.
    pub fn is_hidden(&self) -> bool {
        self.is_ordinary() && !self.is_observed
    }

    pub fn never_falls(&self) -> bool {
        self.takers == 0 && self.resetters == 0
    }
}

struct Transition {
    firing: Firing,
    is_gone: bool,
    is_changed: bool,
}

pub(super) struct Graph<'m> {
    pub places: IdVec<VarId, Place>,
    transitions: IdVec<CommandId, Transition>,
    observed: Vec<Expr>,
    pub history: History,
    pub meter: &'m Meter<'m>,
    /// Goes up with every change.
    pub version: usize,
    /// The transitions and the arcs, now and at the start.
    size: (usize, usize),
    first_size: (usize, usize),
    /// The transitions whose places are yet to join the queue.
    changed: Vec<CommandId>,
    /// The places with few arcs, and the others. Rewriting around the first is cheap, and often spares the second.
    queues: [VecDeque<VarId>; 2],
}

/// What `firing` does with `place`, which may be nothing.
pub(super) fn arc(firing: &Firing, place: VarId) -> Change {
    let arcs = &firing.transfer.changes;
    let found = arcs.binary_search_by_key(&place, |arc| arc.variable);
    found.map_or(Change { variable: place, needs: 0, adds: 0 }, |position| arcs[position])
}

/// The places in the clauses of `firing`, with repeats.
pub(super) fn tested(firing: &Firing) -> impl Iterator<Item = VarId> {
    firing.clauses.iter().flat_map(|clause| &clause.0).map(|test| test.variable())
}

pub(super) fn is_void(arc: &Change) -> bool {
    arc.needs == 0 && arc.adds == 0
}

impl<'m> Graph<'m> {
    pub fn new(model: &'m Model, firings: Vec<Firing>, meter: &'m Meter<'m>) -> Self {
        let place = |variable: &spelunk_ir::Variable| Place {
            initial: variable.initial[0],
            bound: UNBOUNDED,
            ..Place::default()
        };
        let mut net = Self {
            places: model.variables.iter().map(place).collect(),
            transitions: Vec::with_capacity(firings.len()).into(),
            observed: Vec::new(),
            history: History::new(firings.len()),
            meter,
            version: 0,
            size: (0, 0),
            first_size: (0, 0),
            changed: Vec::new(),
            queues: Default::default(),
        };
        model.facts.bounds.iter().for_each(|&(place, bound)| net.places[place].bound = bound);
        firings.into_iter().for_each(|firing| _ = net.link(firing));
        net.first_size = net.size;
        net
    }

    pub fn places(&self) -> impl Iterator<Item = VarId> {
        self.meter.charge(self.places.len() / 4);
        self.places.entries().filter(|(_, place)| !place.is_gone).map(|(id, _)| id)
    }

    pub fn has(&self, place: VarId) -> bool {
        !self.places[place].is_gone
    }

    pub fn transitions(&self) -> impl Iterator<Item = (CommandId, &Firing)> {
        self.meter.charge(self.transitions.len() / 8);
        self.transitions.entries().filter(|(_, transition)| !transition.is_gone).map(|(id, _)| (id, self.firing(id)))
    }

    pub fn transition_count(&self) -> usize {
        self.size.0
    }

    /// A table with an entry for each transition that there ever was.
    pub fn per_transition<T: Clone>(&self, value: T) -> IdVec<CommandId, T> {
        vec![value; self.transitions.len()].into()
    }

    pub fn per_place<T: Clone>(&self, value: T) -> IdVec<VarId, T> {
        vec![value; self.places.len()].into()
    }

    pub fn firing(&self, transition: CommandId) -> &Firing {
        let firing = &self.transitions[transition].firing;
        self.meter.charge(1 + firing.transfer.changes.len());
        firing
    }

    pub fn arcs(&self, transition: CommandId) -> &[Change] {
        &self.firing(transition).transfer.changes
    }

    pub fn arc(&self, transition: CommandId, place: VarId) -> Change {
        self.meter.charge(2);
        arc(&self.transitions[transition].firing, place)
    }

    /// The transitions that need or move tokens of `place`.
    pub fn around(&self, place: VarId) -> impl Iterator<Item = (CommandId, Change)> {
        let present = self.places[place].linked.iter().filter(|&&id| !self.transitions[id].is_gone);
        present.map(move |&id| (id, self.arc(id, place))).filter(|(_, arc)| !is_void(arc))
    }

    pub fn givers(&self, place: VarId) -> impl Iterator<Item = (CommandId, Change)> {
        self.around(place).filter(|(_, arc)| arc.adds > 0)
    }

    pub fn needers(&self, place: VarId) -> impl Iterator<Item = (CommandId, Change)> {
        self.around(place).filter(|(_, arc)| arc.needs > 0)
    }

    /// The transitions that test or reset `place`.
    pub fn specially_around(&self, place: VarId) -> impl Iterator<Item = CommandId> {
        self.places[place].special.iter().copied().filter(|&id| !self.transitions[id].is_gone)
    }

    /// Whether `transition` has only ordinary arcs, and changes only hidden places.
    pub fn is_silent(&self, transition: CommandId) -> bool {
        let Firing { transfer, clauses, resets } = self.firing(transition);
        let is_quiet = |arc: &Change| {
            let place = &self.places[arc.variable];
            place.is_ordinary() && (arc.adds == 0 || !place.is_observed)
        };
        clauses.is_empty() && resets.is_empty() && transfer.changes.iter().all(is_quiet)
    }

    /// Whether a silent `transition` neither disables another nor is disabled by one.
    pub fn is_persistent(&self, transition: CommandId) -> bool {
        self.arcs(transition).iter().filter(|arc| arc.needs > 0).all(|arc| {
            let place = &self.places[arc.variable];
            if arc.adds < 0 { place.needers == 1 } else { place.never_falls() }
        })
    }

    pub fn observed(&self) -> &[Expr] {
        &self.observed
    }

    pub fn observe(&mut self, observed: Vec<Expr>) {
        self.places.iter_mut().for_each(|place| place.is_observed = false);
        for expr in &observed {
            expr.walk(&mut |expr| {
                if let &Expr::Var(place) = expr {
                    self.places[place].is_observed = true;
                }
            });
        }
        self.observed = observed;
        self.version += 1;
    }

    /// Whether that many more transitions and arcs leave the net with no more transitions than it had at the start,
    /// and no more than twice the arcs.
    pub fn has_room(&self, transitions: isize, arcs: isize) -> bool {
        self.size.0.saturating_add_signed(transitions) <= self.first_size.0
            && self.size.1.saturating_add_signed(arcs) <= 2 * self.first_size.1
    }

    /// Adds a place with `arcs`, whose `variable` does not count.
    pub fn add_place(&mut self, initial: i64, bound: i64, arcs: impl Iterator<Item = (CommandId, Change)>) -> VarId {
        let place = self.places.push(Place { initial, bound, ..Place::default() });
        for (transition, arc) in arcs {
            let arc = Change { variable: place, ..arc };
            self.transitions[transition].firing.transfer.changes.push(arc);
            self.places[place].linked.push(transition);
            self.count_arc(arc, 1);
        }
        place
    }

    /// Removes a place that no transition tests or resets, with its arcs.
    pub fn remove_place(&mut self, place: VarId) {
        debug_assert!(self.places[place].is_ordinary());
        for transition in mem::take(&mut self.places[place].linked) {
            self.remove_arc(transition, place);
        }
        self.places[place].is_gone = true;
        self.version += 1;
    }

    pub fn remove_arc(&mut self, transition: CommandId, place: VarId) {
        let Transition { firing, is_gone: false, .. } = &mut self.transitions[transition] else { return };
        let arcs = &mut firing.transfer.changes;
        if let Ok(position) = arcs.binary_search_by_key(&place, |arc| arc.variable) {
            self.meter.charge(2 + arcs.len() / 16);
            let arc = arcs.remove(position);
            self.count_arc(arc, -1);
            self.touch(place);
            self.note_change(transition);
        }
    }

    pub fn add(&mut self, firing: Firing, recipe: Recipe) {
        self.history.record(recipe);
        let transition = self.link(firing);
        self.note_change(transition);
    }

    pub fn remove(&mut self, transition: CommandId) -> Firing {
        let nothing = Transfer { changes: Vec::new() }.into();
        let firing = mem::replace(&mut self.transitions[transition].firing, nothing);
        debug_assert!(!self.transitions[transition].is_gone);
        self.transitions[transition].is_gone = true;
        self.count(&firing, -1);
        let places = firing.transfer.changes.iter().map(|arc| arc.variable).chain(tested(&firing));
        places.chain(firing.resets.iter().copied()).for_each(|place| self.touch(place));
        self.version += 1;
        firing
    }

    pub fn rewrite(&mut self, transition: CommandId, change: impl FnOnce(&mut Firing)) {
        let mut firing = self.remove(transition);
        change(&mut firing);
        self.add(firing, [(transition, 1), (transition, 0)]);
    }

    pub fn retain(&mut self, keeps: impl Fn(CommandId, &Firing) -> bool) {
        let doomed = Vec::from_iter(self.transitions().filter(|&(id, firing)| !keeps(id, firing)).map(|(id, _)| id));
        doomed.into_iter().for_each(|transition| _ = self.remove(transition));
    }

    /// Moves the initial marking on by firing a silent `transition` that many `times`, unless a place would overflow.
    pub fn fire_initially(&mut self, transition: CommandId, times: i64) -> Option<()> {
        let after = |arc: &Change| {
            let tokens = arc.adds.checked_mul(times)?.checked_add(self.places[arc.variable].initial)?;
            (tokens <= MAX_TOKENS).then_some((arc.variable, tokens))
        };
        for (place, tokens) in self.arcs(transition).iter().map(after).collect::<Option<Vec<_>>>()? {
            self.places[place].initial = tokens;
        }
        self.history.begin_with(transition, times);
        self.note_change(transition);
        Some(())
    }

    pub fn enqueue_all(&mut self) {
        self.meter.charge(self.places.len() / 4);
        self.places.ids().for_each(|place| self.enqueue(place));
    }

    /// A place around which something has changed since it was last given out.
    pub fn dequeue(&mut self) -> Option<VarId> {
        if self.queues[0].is_empty() {
            for transition in mem::take(&mut self.changed) {
                self.transitions[transition].is_changed = false;
                for position in 0..self.arcs(transition).len() {
                    self.touch(self.transitions[transition].firing.transfer.changes[position].variable);
                }
            }
        }
        let id = self.queues.iter_mut().find_map(VecDeque::pop_front)?;
        let place = &mut self.places[id];
        place.is_queued = false;
        if place.linked.len() > 2 * (place.givers + place.needers) as usize {
            self.meter.charge(place.linked.len());
            place.linked.retain(|&transition| !is_void(&arc(&self.transitions[transition].firing, id)));
        }
        self.meter.charge(2);
        Some(id)
    }

    fn touch(&mut self, place: VarId) {
        self.places[place].is_searched = false;
        self.enqueue(place);
    }

    fn enqueue(&mut self, id: VarId) {
        let place = &mut self.places[id];
        if !place.is_gone && !mem::replace(&mut place.is_queued, true) {
            self.queues[usize::from(place.givers + place.needers > FEW_ARCS)].push_back(id);
        }
    }

    fn note_change(&mut self, transition: CommandId) {
        self.version += 1;
        if !mem::replace(&mut self.transitions[transition].is_changed, true) {
            self.changed.push(transition);
        }
    }

    fn link(&mut self, mut firing: Firing) -> CommandId {
        let id = CommandId(self.transitions.len() as u32);
        firing.transfer.changes.retain(|arc| !is_void(arc));
        firing.clauses.sort_unstable();
        firing.clauses.dedup();
        firing.transfer.changes.iter().for_each(|arc| self.places[arc.variable].linked.push(id));
        for place in tested(&firing).chain(firing.resets.iter().copied()) {
            let special = &mut self.places[place].special;
            special.extend((special.last() != Some(&id)).then_some(id));
        }
        self.count(&firing, 1);
        self.transitions.push(Transition { firing, is_gone: false, is_changed: false })
    }

    fn count(&mut self, firing: &Firing, sign: i32) {
        self.meter.charge(8 + 2 * (firing.transfer.changes.len() + firing.clauses.len()));
        self.size.0 = self.size.0.wrapping_add_signed(sign as isize);
        firing.transfer.changes.iter().for_each(|&arc| self.count_arc(arc, sign));
        tested(firing).for_each(|place| self.places[place].testers += sign);
        firing.resets.iter().for_each(|&place| self.places[place].resetters += sign);
    }

    fn count_arc(&mut self, arc: Change, sign: i32) {
        let place = &mut self.places[arc.variable];
        place.givers += sign * i32::from(arc.adds > 0);
        place.takers += sign * i32::from(arc.adds < 0);
        place.needers += sign * i32::from(arc.needs > 0);
        self.size.1 = self.size.1.wrapping_add_signed(sign as isize);
    }
}
