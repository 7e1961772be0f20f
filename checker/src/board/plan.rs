//! How the verdict on a claim follows from goals and smaller formulas.

use spelunk_ir::{Expr, Model};
use spelunk_logic::{Formula, Temporal};

use super::goals::{Condition, Goals};
use super::home::Home;
use super::maxima::Maxima;
use super::term::{Operator, Term};
use crate::facts::GoalId;
use crate::subjects;
use crate::{Property, Request};

#[derive(Clone)]
pub(super) enum Plan {
    /// The claim is not taken apart.
    Whole,
    /// The claim is that this condition is reachable, or that it is not.
    Reach(Condition, bool),
    Ctl(Term),
    Ltl(Term),
    /// The claim is about the greatest values of these goals.
    Greatest(Vec<GoalId>),
    /// The claim is about whether a condition is reachable for some place or transition, or for each. Those that are
    /// known not to decide it are left out, and so are all but one of an orbit.
    Subjects(Vec<(usize, Condition)>),
    /// The claim is a count, of which goals can give two figures.
    Maxima(Maxima),
    /// The claim is that of soundness or of reversibility.
    Home(Home),
}

impl Plan {
    /// Only where nothing can fault are conditions taken apart and formulas rewritten. For a fault anywhere takes a
    /// claim about all runs away, however the formula reads.
    pub fn new(
        property: &Property,
        model: &Model,
        request: &Request,
        goals: &mut Goals<'_>,
        rewrites: bool,
    ) -> Option<Self> {
        let is_safe = |expr: &Expr| rewrites && !subjects::may_fault(expr, model);
        let mut condition = |expr: &Expr| if is_safe(expr) { Some(goals.condition(expr)) } else { goals.atom(expr) };
        Some(match property {
            Property::DeadlockFree => Self::Reach(condition(&subjects::unintended_stop(request))?, false),
            // Whether a witness or a state without a value is nearer, only the plain search can say.
            Property::Reach(goal) if subjects::may_fault(goal, model) => return None,
            Property::Reach(goal) => Self::Reach(condition(goal)?, true),
            Property::Invariant(formula) | Property::Assertion(formula) => Self::Reach(!condition(formula)?, false),
            Property::Ctl(formula) if formula.atoms.iter().all(|atom| is_safe(&atom.expr)) && rewrites => {
                Self::Ctl(term(formula, goals)?)
            }
            Property::Ltl(formula) if formula.atoms.iter().all(|atom| is_safe(&atom.expr)) && rewrites => {
                Self::Ltl(term(formula, goals)?)
            }
            Property::Ctl(formula) => {
                let atoms = formula.atoms.iter().map(|atom| goals.atom(&atom.expr)).collect::<Option<_>>()?;
                let term = Term::new(&formula.formula, &atoms)?;
                // A witness counts on a model with faults only if the claim is one of reachability.
                let witnessed = term.as_reach().filter(|_| {
                    model.is_net() && formula.atoms.iter().all(|atom| !subjects::may_fault(&atom.expr, model))
                });
                let (reach, holds) =
                    witnessed.map(|goal| (goal, true)).or((!term).as_reach().map(|goal| (goal, false)))?;
                reach.as_constant().is_none().then_some(Self::Reach(reach, holds))?
            }
            Property::Bound(value) => Self::Greatest(vec![goals.value(value)?]),
            Property::Bounds(bounds) => {
                Self::Greatest(bounds.values().iter().map(|value| goals.value(value)).collect::<Option<_>>()?)
            }
            Property::Count => Self::Maxima(Maxima::new(model, goals)?),
            Property::Sound | Property::Reversible if rewrites => {
                Self::Home(Home::new(property, model, request, goals)?)
            }
            Property::Live if model.transitions().is_empty() => Self::Whole,
            Property::Safe | Property::QuasiLive | Property::StableMarking | Property::Live => {
                let conditions = subjects::distinct_conditions(property, model, request).into_iter();
                Self::Subjects(
                    conditions
                        .map(|(subject, condition)| Some((subject, goals.atom(&condition)?)))
                        .collect::<Option<_>>()?,
                )
            }
            _ => Self::Whole,
        })
    }
}

fn term<T: Operator>(formula: &Temporal<Formula<T>>, goals: &mut Goals<'_>) -> Option<Term> {
    Term::new(&formula.formula, &formula.atoms.iter().map(|atom| goals.condition(&atom.expr)).collect())
}
