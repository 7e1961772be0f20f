//! The frames of PDR. Frame `k` covers the states that `k` steps reach, and is kept as the cubes that it rules out.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use spelunk_base::{GaveUp, Meter};
use spelunk_ir::{CommandId, Expr};
use spelunk_solver::sat::Bit;

use super::relation::{Cube, Literal, Relation};
use crate::circuit::Layout;

/// Each question leaves a spent variable. The solver is made anew when it has grown by its own size, and by so many.
const SPENT_VARIABLES: usize = 4000;

pub struct Frames<'a> {
    meter: &'a Meter<'a>,
    relation: Relation<'a>,
    size_when_new: usize,
    /// Each has the cubes that no later one rules out. Frame 0 is the initial state.
    frames: Vec<Frame>,
    /// No reachable state is in one of these, and no step enters them from outside.
    pub lasting: Vec<Cube>,
    /// How many lemmas each predicate has been in.
    uses: Vec<u32>,
}

struct Frame {
    /// It implies those of the later frames.
    switch: Bit,
    cubes: Vec<Cube>,
}

/// States that are bad, or from which a command leads into an earlier obligation.
struct Obligation {
    cube: Cube,
    onward: Option<(CommandId, usize)>,
}

/// What comes of asking whether a step enters a cube.
enum Entry {
    From(Cube, Option<CommandId>),
    /// Nor does one enter this wider cube, which leaves the initial state out.
    Never(Cube),
}

impl<'a> Frames<'a> {
    pub fn new(layout: &Layout<'_>, meter: &'a Meter<'a>) -> Self {
        let relation = Relation::new(layout, meter);
        let (size_when_new, uses) = (relation.sat.size(), vec![0; relation.initial().len()]);
        let mut frames = Self { meter, relation, size_when_new, frames: Vec::new(), lasting: Vec::new(), uses };
        (0..2).for_each(|_| frames.add_frame());
        frames
    }

    pub fn has_failed(&self) -> bool {
        self.relation.sat.has_failed()
    }

    /// A run to a [bad](Relation::bad) state, unless the lasting cubes come to rule those out.
    pub fn search(&mut self, layout: &Layout<'_>, goal: &Expr) -> Result<Option<Vec<CommandId>>, GaveUp> {
        self.seed(layout.model.facts.units.len())?;
        let mut bad = self.relation.bad(layout, goal);
        while self.relation.sat.solve(&[bad])? {
            while self.relation.sat.solve(&[self.frames[self.top()].switch, bad])? {
                let cube = self.relation.lift(self.relation.solution(), &[!bad])?;
                if let Some(run) = self.block(cube)? {
                    return Ok(Some(run));
                } else if self.relation.sat.size() > 2 * self.size_when_new + SPENT_VARIABLES {
                    self.renew(layout);
                    bad = self.relation.bad(layout, goal);
                }
            }
            self.propagate()?;
        }
        Ok(None)
    }

    fn top(&self) -> usize {
        self.frames.len() - 1
    }

    /// That a unit never has two tokens is only believed, so it starts as a lemma like any other.
    fn seed(&mut self, units: usize) -> Result<(), GaveUp> {
        for predicate in 0..units {
            let cube = vec![Literal { predicate, holds: true }];
            let is_new = self.uses[predicate] == 0 && !self.relation.has_initial(&cube);
            if is_new && matches!(self.entry(&cube, 1)?, Entry::Never(_)) {
                self.add(cube, 1);
            }
            self.uses[predicate] = self.uses[predicate].max(1);
        }
        Ok(())
    }

    fn add_frame(&mut self) {
        let switch = self.relation.sat.fresh();
        match self.frames.last() {
            Some(last) => self.relation.sat.require([!last.switch, switch]),
            None => self.relation.initial().into_iter().for_each(|literal| {
                self.relation.exclude(&[Literal { holds: !literal.holds, ..literal }], switch);
            }),
        }
        self.frames.push(Frame { switch, cubes: Vec::new() });
    }

    fn renew(&mut self, layout: &Layout<'_>) {
        self.relation = Relation::new(layout, self.meter);
        self.lasting.iter().for_each(|cube| self.relation.exclude(cube, Bit::TRUE));
        for (level, Frame { cubes, .. }) in std::mem::take(&mut self.frames).into_iter().enumerate() {
            self.add_frame();
            cubes.iter().for_each(|cube| self.relation.exclude(cube, self.frames[level].switch));
            self.frames[level].cubes = cubes;
        }
    }

    fn add(&mut self, cube: Cube, level: usize) {
        for frame in &mut self.frames[..=level] {
            self.meter.charge(frame.cubes.len());
            frame.cubes.retain(|old| !covers(&cube, old));
        }
        self.relation.exclude(&cube, self.frames[level].switch);
        self.frames[level].cubes.push(cube);
    }

    /// Whether a step from the frame before `level`, and from outside `cube`, enters that. It leaves the initial state out.
    fn entry(&mut self, cube: &[Literal], level: usize) -> Result<Entry, GaveUp> {
        let relation = &mut self.relation;
        let outside = relation.sat.fresh();
        relation.exclude(cube, outside);
        let inside = cube.iter().map(|&literal| relation.next(literal));
        let assumptions = Vec::from_iter([self.frames[level - 1].switch, outside].into_iter().chain(inside));
        let entry = relation.sat.solve(&assumptions).map(|is_entered| {
            if is_entered {
                return Entry::From(relation.solution(), relation.fired());
            }
            let mut core =
                Cube::from_iter(cube.iter().copied().filter(|&own| relation.sat.has_failed_for(relation.next(own))));
            if relation.has_initial(&core) {
                core.extend(cube.iter().find(|&&literal| !relation.has_initial(&[literal])));
                core.sort_unstable();
            }
            Entry::Never(core)
        });
        relation.sat.require([!outside]);
        entry
    }

    /// Rules `cube` out of the last frame, or finds a run into it.
    fn block(&mut self, cube: Cube) -> Result<Option<Vec<CommandId>>, GaveUp> {
        let (mut obligations, mut queue) =
            (vec![Obligation { cube, onward: None }], BinaryHeap::from([(Reverse(self.top()), 0)]));
        while let Some((Reverse(level), id)) = queue.pop() {
            let cube = &obligations[id].cube;
            if self.relation.has_initial(cube) {
                let steps = std::iter::successors(obligations[id].onward, |&(_, next)| obligations[next].onward);
                return Ok(Some(steps.map(|(command, _)| command).collect()));
            } else if self.frames[level..].iter().flat_map(|frame| &frame.cubes).any(|old| covers(old, cube)) {
                continue;
            }
            match self.entry(cube, level)? {
                Entry::From(state, command) => {
                    let command = command.expect("the state changes");
                    let cube = self.relation.predecessors(state, command, cube)?;
                    queue.extend([(Reverse(level), id), (Reverse(level - 1), obligations.len())]);
                    obligations.push(Obligation { cube, onward: Some((command, id)) });
                }
                // Asking again one frame on finds runs that are longer than there are frames.
                Entry::Never(core) => {
                    let later = self.learn(core, level)? + 1;
                    queue.extend((later <= self.top()).then_some((Reverse(later), id)));
                }
            }
        }
        Ok(None)
    }

    /// Widens `cube` while it stays unentered, and rules it out as far on as it can. Returns that frame.
    fn learn(&mut self, mut cube: Cube, mut level: usize) -> Result<usize, GaveUp> {
        let mut literals = cube.clone();
        literals.sort_by_key(|literal| self.uses[literal.predicate]);
        for literal in literals {
            let wider = Cube::from_iter(cube.iter().copied().filter(|&other| other != literal));
            if wider.len() < cube.len()
                && !self.relation.has_initial(&wider)
                && let Entry::Never(core) = self.entry(&wider, level)?
            {
                cube = core;
            }
        }
        while level < self.top()
            && let Entry::Never(core) = self.entry(&cube, level + 1)?
        {
            (cube, level) = (core, level + 1);
        }
        cube.iter().for_each(|literal| self.uses[literal.predicate] += 1);
        self.add(cube, level);
        Ok(level)
    }

    /// Moves lemmas on where they still hold. If that leaves a frame equal to the next, it is an invariant.
    fn propagate(&mut self) -> Result<(), GaveUp> {
        self.add_frame();
        for level in 1..self.top() {
            for cube in self.frames[level].cubes.clone() {
                let inside = cube.iter().map(|&literal| self.relation.next(literal));
                let assumptions = Vec::from_iter([self.frames[level].switch].into_iter().chain(inside));
                if !self.relation.sat.solve(&assumptions)? {
                    self.add(cube, level + 1);
                }
            }
            if self.frames[level].cubes.is_empty() {
                self.relation.sat.require([self.frames[level + 1].switch]);
                self.lasting.extend(self.frames.drain(level + 1..).flat_map(|frame| frame.cubes));
                break;
            }
        }
        Ok(())
    }
}

/// Whether `wide` has all states of `narrow`.
fn covers(wide: &[Literal], narrow: &[Literal]) -> bool {
    wide.len() <= narrow.len() && wide.iter().all(|literal| narrow.binary_search(literal).is_ok())
}
