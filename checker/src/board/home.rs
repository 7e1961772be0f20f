//! Soundness and reversibility. Each says that some markings can always be reached, and is refuted sooner by single states.

use spelunk_explicit::branching::soundness_conditions;
use spelunk_ir::{BinaryOp, Expr, Model, UnaryOp};

use super::goals::{Condition, Goals};
use super::term::{Paths, Term};
use crate::{Property, Request, subjects};

#[derive(Clone)]
pub(super) struct Home {
    /// That home can be reached from every reachable marking.
    pub term: Term,
    /// What it means that this fails.
    pub lost: &'static str,
    /// A deadlock away from home.
    pub stuck: Condition,
    /// For soundness: that a case has ended with tokens to spare.
    pub improper: Condition,
    /// For soundness: that each transition is enabled.
    pub transitions: Vec<(usize, Condition)>,
}

pub(super) const IMPROPER: &str = "no proper completion: a case can end while there are other tokens";

impl Home {
    pub fn new(property: &Property, model: &Model, request: &Request, goals: &mut Goals<'_>) -> Option<Self> {
        let mut plan = Self {
            term: Term::constant(true),
            lost: "",
            stuck: Condition::constant(false),
            improper: Condition::constant(false),
            transitions: Vec::new(),
        };
        let home = if *property == Property::Sound {
            let [completed, improper] = soundness_conditions(model)?;
            let transitions = subjects::distinct_conditions(&Property::QuasiLive, model, request).into_iter();
            plan.transitions =
                transitions.map(|(position, guard)| Some((position, goals.atom(&guard)?))).collect::<Option<_>>()?;
            (plan.improper, plan.lost) =
                (goals.atom(&improper)?, "no option to complete: a case can get to where it never ends");
            completed
        } else {
            let initial = model.analyses().net()?.initial;
            plan.lost = "there is no way back to the start from some reachable marking";
            Expr::And(
                initial.entries().map(|(place, &tokens)| Expr::with_constant(BinaryOp::Eq, place, tokens)).collect(),
            )
        };
        // If the start is no deadlock, every deadlock is away from it. Any other claim about deadlocks then shares this goal.
        let deadlock = goals.condition(&Expr::Deadlock);
        plan.stuck = match *property == Property::Reversible && !goals.initially(deadlock) {
            true => deadlock,
            false => goals.atom(&Expr::And(vec![Expr::Deadlock, Expr::unary(UnaryOp::Not, home.clone())]))?,
        };
        let can_return = Term::finally(Paths::Some, Term::State(goals.atom(&home)?));
        Some(Self { term: !Term::finally(Paths::Some, !can_return), ..plan })
    }
}
