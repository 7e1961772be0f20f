//! Random dives into the product of the model and an automaton, for a run that violates a claim.
//!
//! A dive is a depth-first search that tries only a few steps from each state. It wanders first, then heads for an
//! accepting location, and keeps to one order of the commands so that it soon meets its own path again.

use foldhash::HashMap;
use spelunk_ir::{CommandId, Expr, IdVec, Model};
use spelunk_logic::automaton::{Edge, StateId};
use spelunk_logic::{Atoms, Buchi};
use spelunk_trace::Run;

use crate::Limits;
use crate::limits::POLL;
use crate::stepper::{Chooser, Circuit, Guide, Literal, Stepper};

/// The steps that are tried from a state, beside the one that is liked best.
const ALTERNATIVES: usize = 3;
/// The work that goes into finding a lasso shorter than the first.
const SHORTENING: u64 = 1 << 25;

/// A run of `model` that `automaton` accepts, whose `atoms` cannot fault. On a net it may have no loop, if every run that
/// begins with it is accepted. If it `shortens`, some work goes into finding a shorter one.
pub fn dive(model: &Model, automaton: &Buchi, atoms: &Atoms, shortens: bool, limits: &Limits<'_>) -> Option<Run> {
    if !model.is_net() && atoms.iter().any(|atom| asks_guards(&atom.expr)) {
        return None;
    }
    let mut diver = Diver::new(model, automaton, atoms, limits)?;
    let mut best = diver.search(u64::MAX)?;
    let until = diver.stepper.work() + if shortens { SHORTENING } else { 0 };
    while let Some(shorter) = best.steps.len().checked_sub(1).and_then(|most| diver.search_within(most, until)) {
        best = shorter;
    }
    Some(best)
}

/// The stepper gives a guard that faults some value, where the formula would have none.
fn asks_guards(expr: &Expr) -> bool {
    *expr == Expr::Deadlock || expr.operands().any(asks_guards)
}

/// A location of the automaton.
struct Location {
    is_accepting: bool,
    /// Whether every run from here is accepted. Only in a net is there sure to be one, which meets no fault.
    is_final: bool,
    /// Those that lead soonest to an accepting location on a cycle come first.
    edges: Vec<(Literal, StateId)>,
}

/// A step of the product. Without a command, a deadlock repeats.
type Move = (Option<CommandId>, StateId);

struct Frame {
    key: u64,
    /// Where its moves start among the untried ones.
    moves: usize,
    /// The greatest depth of an accepting location up to here.
    accepted_at: Option<usize>,
    /// The steps of the model that lead here.
    steps: usize,
}

struct Diver<'a> {
    limits: &'a Limits<'a>,
    stepper: Stepper<'a>,
    guide: Guide,
    chooser: Chooser,
    locations: IdVec<StateId, Location>,
    stack: Vec<Frame>,
    untried: Vec<Move>,
    /// The depth of each state of this dive that is still on the stack.
    seen: HashMap<u64, Option<usize>>,
    candidates: Vec<CommandId>,
    most_steps: usize,
    next_poll: u64,
}

/// The manner of one dive.
#[derive(Clone, Copy)]
struct Course {
    /// The depth up to which the automaton stays back if it can.
    wander: usize,
    is_guided: bool,
    settles_down: bool,
}

impl<'a> Diver<'a> {
    fn new(model: &'a Model, automaton: &Buchi, atoms: &Atoms, limits: &'a Limits<'a>) -> Option<Self> {
        let mut circuit = Circuit::new(model).filter(|_| !automaton.is_empty())?;
        let (distances, takes_prefix) = (distances(automaton), model.is_net());
        let locations = automaton.states().entries().map(|(id, state)| {
            let mut edges =
                Vec::from_iter(state.edges.iter().map(|edge| (circuit.literal(&label(edge, atoms)), edge.to)));
            edges.sort_by_key(|&(_, to)| distances[to]);
            let stays = state.edges.iter().any(|edge| edge.to == id && edge.label.iter().any(Vec::is_empty));
            Location { is_accepting: state.accepting, is_final: takes_prefix && state.accepting && stays, edges }
        });
        let (locations, stepper) = (locations.collect(), Stepper::new(circuit));
        let (guide, chooser) = (Guide::new(&stepper), Chooser::new(model, limits));
        let (stack, untried, seen, candidates) = Default::default();
        Some(Self {
            limits,
            stepper,
            guide,
            chooser,
            locations,
            stack,
            untried,
            seen,
            candidates,
            most_steps: usize::MAX,
            next_poll: 0,
        })
    }

    fn search_within(&mut self, most_steps: usize, until: u64) -> Option<Run> {
        self.most_steps = most_steps;
        self.search(until)
    }

    /// A lasso, or a path to a final location, that is found before the stepper has done so much work.
    fn search(&mut self, until: u64) -> Option<Run> {
        while self.stepper.work() < until && self.limits.goes_on() {
            let length = self.chooser.begin_episode()?;
            let dice = &mut self.chooser.dice;
            let wander = dice.usize(..=(length / 2).min(self.most_steps)) >> dice.u32(..8).saturating_sub(3).pow(2);
            let course = Course { wander, is_guided: dice.bool(), settles_down: dice.u8(..4) > 0 };
            self.guide.preference = dice.u64(..);
            if let Some(run) = self.dive(course, 2 * length) {
                return Some(run);
            }
        }
        None
    }

    fn dive(&mut self, course: Course, length: usize) -> Option<Run> {
        self.stepper.restart();
        (self.stack, self.untried, self.seen) = Default::default();
        let mut location = StateId(0);
        for _ in 0..length {
            if self.locations[location].is_final {
                return Some(Run::finite(self.stepper.path().to_vec()));
            }
            match self.seen.get(&key(self.stepper.fingerprint(), location)) {
                Some(&Some(depth)) if self.is_accepted_since(depth) => {
                    return Some(Run::new(self.stepper.path().to_vec(), Some(self.stack[depth].steps)));
                }
                Some(_) => {}
                None => self.enter(location, course),
            }
            location = self.advance()?;
        }
        None
    }

    fn is_accepted_since(&self, depth: usize) -> bool {
        self.stack.last().is_some_and(|top| top.accepted_at >= Some(depth))
    }

    /// Takes the next untried move, going back as far as that needs.
    fn advance(&mut self) -> Option<StateId> {
        if self.stepper.work() >= self.next_poll {
            self.next_poll = self.stepper.work() + POLL;
            self.limits.goes_on().then_some(())?;
        }
        loop {
            let &Frame { key, moves, steps, .. } = self.stack.last()?;
            (steps..self.stepper.path().len()).for_each(|_| self.stepper.undo());
            match (self.untried.len() > moves).then(|| self.untried.pop()).flatten() {
                Some((None, location)) => return Some(location),
                Some((Some(command), location)) if steps < self.most_steps && self.stepper.fire(command) => {
                    self.chooser.count(command);
                    return Some(location);
                }
                Some(_) => {}
                None => _ = (self.stack.pop(), self.seen.insert(key, None)),
            }
        }
    }

    fn enter(&mut self, location: StateId, course: Course) {
        let (depth, key) = (self.stack.len(), key(self.stepper.fingerprint(), location));
        let accepted_at = self.locations[location]
            .is_accepting
            .then_some(depth)
            .or(self.stack.last().and_then(|frame| frame.accepted_at));
        self.stack.push(Frame { key, moves: self.untried.len(), accepted_at, steps: self.stepper.path().len() });
        self.seen.insert(key, Some(depth));
        if depth == course.wander {
            if course.settles_down { self.chooser.settle_down() } else { self.chooser.change_bias() }
        }
        let edges = self.locations[location].edges.iter();
        let mut targets = Vec::from_iter(edges.filter(|&&(label, _)| self.stepper.holds(label)).map(|&(_, to)| to));
        if depth >= course.wander {
            targets.reverse();
        }
        self.stepper.charge(40);
        if !targets.is_empty() {
            let commands = self.commands(location, course.is_guided && depth >= course.wander);
            self.untried.extend(targets.iter().flat_map(|&to| commands.iter().map(move |&command| (command, to))));
            let closing = self.closing_move(&targets);
            self.untried.extend(closing);
        }
    }

    /// Those to try, the best last.
    fn commands(&mut self, location: StateId, is_guided: bool) -> Vec<Option<CommandId>> {
        let Self { stepper, guide, chooser, candidates, .. } = self;
        let mut commands = Vec::from_iter((0..ALTERNATIVES).map(|_| chooser.dice.choice(stepper.enabled()).copied()));
        commands.push(chooser.pick(stepper));
        let (best, _) = self.locations[location].edges[0];
        if is_guided && !stepper.holds(best) {
            guide.helpful(stepper, best, 2, candidates);
            commands.extend(chooser.among(candidates, stepper).map(Some));
        }
        commands.dedup();
        commands
    }

    /// A move back to the stack that closes an accepting cycle.
    fn closing_move(&mut self, targets: &[StateId]) -> Option<Move> {
        self.stack.last()?.accepted_at?;
        let newest = self.stepper.enabled().iter().rev().take(32);
        let mut moves = newest.flat_map(|&command| targets.iter().map(move |&to| (command, to)));
        let closing = moves.find(|&(command, to)| {
            let depth = self.stepper.fingerprint_after(command).and_then(|print| *self.seen.get(&key(print, to))?);
            depth.is_some_and(|depth| self.is_accepted_since(depth))
        });
        self.stepper.charge(6 * self.stepper.enabled().len().min(32));
        closing.map(|(command, to)| (Some(command), to))
    }
}

/// Equal fingerprints with different locations never share a key. A lasso is replayed, which shows that they were equal.
fn key(fingerprint: u64, location: StateId) -> u64 {
    fingerprint ^ u64::from(location.0).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

fn label(edge: &Edge, atoms: &Atoms) -> Expr {
    let literal = |literal: &spelunk_logic::automaton::Literal| atoms[literal.atom].expr.clone().signed(literal.holds);
    Expr::Or(edge.label.iter().map(|cube| Expr::And(cube.iter().map(literal).collect())).collect())
}

/// The edges from each location to an accepting one. One that has no loop of its own counts as a step away.
fn distances(automaton: &Buchi) -> IdVec<StateId, usize> {
    let states = automaton.states();
    let own = |(id, state): (StateId, &spelunk_logic::automaton::State)| match state.accepting {
        true => usize::from(state.edges.iter().all(|edge| edge.to != id)),
        false => states.len() + 1,
    };
    let mut distances: IdVec<StateId, usize> = states.entries().map(own).collect();
    loop {
        let mut edges = states.entries().flat_map(|(id, state)| state.edges.iter().map(move |edge| (id, edge.to)));
        let mut has_changed = false;
        while let Some((from, to)) = edges.find(|&(from, to)| distances[to] + 1 < distances[from]) {
            (distances[from], has_changed) = (distances[to] + 1, true);
        }
        if !has_changed {
            return distances;
        }
    }
}
