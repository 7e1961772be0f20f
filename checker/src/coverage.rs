//! What searches have seen on their way: which premises have held, and which transitions have fired.

use spelunk_explicit::safety::{Aim, End, Findings, Goal, Sighting};
use spelunk_ir::Model;
use spelunk_logic::Atom;

use crate::Request;

pub(crate) struct Coverage {
    /// For the premises of all claims in order, whether each has held.
    held: Vec<bool>,
    pub fired: Vec<bool>,
    /// Whether what has not been seen never happens.
    pub is_complete: bool,
}

/// Each with the number of its claim.
fn premises(request: &Request) -> impl Iterator<Item = (usize, &Atom)> {
    let claims = request.claims.iter().enumerate();
    claims.flat_map(|(number, claim)| claim.premises.iter().map(move |premise| (number, premise)))
}

impl Coverage {
    pub fn new(model: &Model, request: &Request) -> Self {
        let (held, fired) = (vec![false; premises(request).count()], vec![false; model.transitions().len()]);
        Self { held, fired, is_complete: false }
    }

    /// A goal for each premise. It is worth searching for if it has not held, and its claim `matters`.
    pub fn goals(&self, request: &Request, matters: impl Fn(usize) -> bool) -> Vec<Goal> {
        let goal = |((claim, premise), &held): ((_, &Atom), &bool)| Goal {
            expr: premise.expr.clone(),
            aim: if !held && matters(claim) { Aim::Existence } else { Aim::InPassing },
        };
        premises(request).zip(&self.held).map(goal).collect()
    }

    /// `sightings` are those of [`Coverage::goals`].
    pub fn learn(&mut self, sightings: &[Sighting], findings: &Findings) {
        self.held.iter_mut().zip(sightings).for_each(|(held, sighting)| *held |= sighting.hit.is_some());
        self.fired.iter_mut().zip(&findings.fired).for_each(|(fired, now)| *fired |= now);
        self.is_complete |= findings.end == End::Exhausted;
    }

    pub fn knows_firings(&self) -> bool {
        self.is_complete || !self.fired.contains(&false)
    }

    /// The premises that have not held, each with the number of its claim.
    pub fn idle_premises<'r>(&self, request: &'r Request) -> impl Iterator<Item = (usize, &'r Atom)> {
        premises(request).zip(&self.held).filter(|(_, held)| !**held).map(|(premise, _)| premise)
    }
}
