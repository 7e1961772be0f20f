//! Property-directed reachability (Bradley, VMCAI 2011; Eén, Mishchenko and Brayton, FMCAD 2011).
//!
//! The frames say nothing of a goal, so all goals share them. An invariant only counts once another solver has checked it.

mod frames;
mod relation;

use spelunk_base::{GaveUp, Meter};
use spelunk_ir::{Expr, Model};
use spelunk_solver::sat::Bit;

use self::frames::Frames;
use self::relation::{Cube, Relation};
use crate::circuit::Layout;
use crate::{Answer, Prover};

/// Finds inductive invariants, witnesses and faults.
pub struct Pdr<'a> {
    layout: Layout<'a>,
    meter: &'a Meter<'a>,
    frames: Frames<'a>,
    audit: Option<Audit<'a>>,
}

/// The check of invariants, which knows nothing of frames.
struct Audit<'a> {
    relation: Relation<'a>,
    /// So many of the cubes have passed.
    passed: usize,
}

impl<'a> Pdr<'a> {
    /// There is none for a model with binders.
    pub fn new(model: &'a Model, meter: &'a Meter<'a>) -> Option<Self> {
        let layout = Layout::new(model)?;
        Some(Self { frames: Frames::new(&layout, meter), layout, meter, audit: None })
    }
}

impl Prover for Pdr<'_> {
    fn decide(&mut self, goal: &Expr) -> Result<Answer, GaveUp> {
        while !self.frames.has_failed() {
            let Some(run) = self.frames.search(&self.layout, goal)? else {
                let audit = self
                    .audit
                    .get_or_insert_with(|| Audit { relation: Relation::new(&self.layout, self.meter), passed: 0 });
                let is_proof = audit.is_proof(&self.frames.lasting, &self.layout, goal)?;
                return Ok(if is_proof { Answer::Unreachable } else { Answer::Inconsistent });
            };
            match self.layout.judge(run, goal) {
                Some(answer) => return Ok(answer),
                None => (self.frames, self.audit) = (Frames::new(&self.layout, self.meter), None),
            }
        }
        Ok(Answer::Hopeless)
    }
}

impl Audit<'_> {
    /// Whether the states outside `cubes` have the initial one, cannot be left, and have no bad one.
    fn is_proof(&mut self, cubes: &[Cube], layout: &Layout<'_>, goal: &Expr) -> Result<bool, GaveUp> {
        let relation = &mut self.relation;
        cubes[self.passed..].iter().for_each(|cube| relation.exclude(cube, Bit::TRUE));
        for cube in &cubes[self.passed..] {
            let inside = Vec::from_iter(cube.iter().map(|&literal| relation.next(literal)));
            if relation.has_initial(cube) || relation.sat.solve(&inside)? {
                return Ok(false);
            }
            self.passed += 1;
        }
        let bad = relation.bad(layout, goal);
        Ok(!relation.sat.solve(&[bad])?)
    }
}
