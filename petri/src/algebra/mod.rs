//! Answers about the reachable markings of a net that come from its structure, without visiting them.
//!
//! ```
//! use spelunk_ir::{BinaryOp, Expr, VarId};
//! use spelunk_petri::algebra::{Prover, Refutation};
//!
//! let model = spelunk_petri::lower(&spelunk_petri::random::net(1));
//! let mut prover = Prover::new(&model).expect("it is a net");
//! let crowded = Expr::with_constant(BinaryOp::Gt, VarId(0), 1000);
//! assert!(matches!(prover.refute(&crowded, 10, &|| true), Refutation::Proved(_)));
//! ```

mod bound;
mod closure;
pub(crate) mod formula;
mod induction;
mod liveness;
mod net;
mod order;
mod pairs;
mod realise;
mod reasoner;
mod refine;
mod relaxation;
mod samples;
mod walk;

use spelunk_base::{GaveUp, Meter};
use spelunk_ir::semantics::{Semantics, State};
use spelunk_ir::{CommandId, Expr, Model};

use self::formula::{Atom, Formula};
pub use self::liveness::Liveness;
use self::reasoner::Reasoner;

/// The steps of work in an effort of 1.
const EFFORT: u64 = 350_000;

/// What came of trying to show a goal unreachable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refutation {
    /// No reachable marking satisfies it.
    Proved(Argument),
    /// More effort will not help. That does not show that it is reachable, although it mostly is.
    Hopeless,
    /// The effort was spent, or `go_on` said no.
    GaveUp,
}

/// The strongest technique that a proof called on. What earlier proofs left behind counts as invariants.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Argument {
    /// Bounds, place invariants and places that exclude each other.
    Invariants,
    /// The state equation, over the integers.
    StateEquation,
    /// Traps and siphons.
    Traps,
    /// A set of markings that has the goal and cannot be entered.
    Induction,
}

/// The techniques that a [`Prover`] may use. All are on by default.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Settings {
    /// [`Argument::StateEquation`], and runs that are guided by it.
    pub state_equation: bool,
    /// [`Argument::Traps`].
    pub traps: bool,
    /// [`Argument::Induction`], and runs that are found backwards.
    pub induction: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self { state_equation: true, traps: true, induction: true }
    }
}

/// Answers many questions about one net, and keeps what it learns.
///
/// `effort` is a budget of work, where 1 is about a millisecond. The same calls always get the same answers. `go_on` is
/// called about four times for each unit of effort, and ends the call by returning `false`. The first call also reads
/// the net and walks it a little, which takes linear time and is not charged to its effort.
pub struct Prover<'m> {
    /// After a change, the prover starts afresh.
    pub settings: Settings,
    model: &'m Model,
    reasoner: Option<Reasoner>,
    /// Set when a command has turned out to be no firing, or to have numbers too large for the solver.
    is_no_net: bool,
}

impl<'m> Prover<'m> {
    /// A prover for `model`, if it has the shape of a net without binders. Should a command turn out to be no
    /// [`Firing`](spelunk_ir::Firing), every question is hopeless.
    pub fn new(model: &'m Model) -> Option<Self> {
        let is_plain = model.is_net()
            && model.variables.iter().all(|place| !place.is_array)
            && model.commands.iter().all(|command| command.binders.is_empty());
        let settings = Settings::default();
        is_plain.then_some(Self { settings, model, reasoner: None, is_no_net: false })
    }

    /// Tries to show that no reachable marking satisfies `goal`. Its parts that are not linear may have any value.
    pub fn refute(&mut self, goal: &Expr, effort: u64, go_on: &dyn Fn() -> bool) -> Refutation {
        let result = self.ask(effort, go_on, |reasoner, meter| {
            let goal = Formula::of(goal, true, &reasoner.net, meter)?;
            reasoner.refute(&goal, meter)
        });
        result.map_or(Refutation::GaveUp, |proof| proof.map_or(Refutation::Hopeless, Refutation::Proved))
    }

    /// The least upper bound on a linear `value` that it can prove. `at_least` is known to be reached.
    pub fn upper_bound(&mut self, value: &Expr, at_least: i64, effort: u64, go_on: &dyn Fn() -> bool) -> Option<i64> {
        let (sum, constant) = formula::linear(value)?;
        let reached = at_least.saturating_sub(constant).clamp(-1 << 58, 1 << 58);
        let result = self.ask(effort, go_on, |reasoner, meter| {
            let mut best = reasoner.bounds.get(&sum).copied();
            let _ = reasoner.tighten(&sum, reached, &mut best, meter);
            if let Some(most) = best.filter(|&most| reasoner.bounds.insert(sum.clone(), most) != Some(most)) {
                reasoner.relaxation.learn(
                    &reasoner.net,
                    &Atom { sum: sum.clone(), least: most + 1 }.under(false).into(),
                    true,
                );
            }
            Ok(best)
        });
        result.ok()??.checked_add(constant)
    }

    /// A firing sequence from the initial marking to one that satisfies `goal`. Each call tries other ways.
    pub fn realise(&mut self, goal: &Expr, effort: u64, go_on: &dyn Fn() -> bool) -> Option<Vec<CommandId>> {
        let model = self.model;
        let result = self.ask(effort, go_on, |reasoner, meter| {
            let formula = Formula::of(goal, true, &reasoner.net, meter)?;
            let sample = reasoner.realise(&formula, meter)?;
            // The formula may say less than the goal.
            let is_goal = |&sample: &_| {
                let state = State(reasoner.samples.marking(sample).to_vec());
                Semantics::new(model).evaluate(goal, &state).is_ok_and(|value| value != 0)
            };
            Ok(sample.filter(is_goal).map(|sample| reasoner.samples.path(sample)))
        });
        result.ok()?
    }

    /// Whether from every reachable marking each transition can fire again, if the structure shows it. A coloured
    /// transition may do so under any binding.
    pub fn structurally_live(&mut self, effort: u64, go_on: &dyn Fn() -> bool) -> Option<Liveness> {
        self.ask(effort, go_on, Reasoner::liveness).ok()?
    }

    /// Whether the structure shows that the net is bounded. `false` proves nothing.
    pub fn is_structurally_bounded(&mut self, effort: u64, go_on: &dyn Fn() -> bool) -> bool {
        matches!(self.ask(effort, go_on, |reasoner, meter| reasoner.is_bounded(meter).map(Some)), Ok(Some(true)))
    }

    /// The largest trap without a token, which may have no places, if the net is extended free-choice.
    pub fn empty_trap_if_free_choice(
        &mut self,
        effort: u64,
        go_on: &dyn Fn() -> bool,
    ) -> Option<Vec<spelunk_ir::VarId>> {
        self.ask(effort, go_on, |reasoner, meter| reasoner.empty_trap(meter)).ok()?
    }

    fn ask<T>(
        &mut self,
        effort: u64,
        go_on: &dyn Fn() -> bool,
        question: impl FnOnce(&mut Reasoner, &Meter) -> Result<Option<T>, GaveUp>,
    ) -> Result<Option<T>, GaveUp> {
        let meter = &Meter::polling(effort.saturating_mul(EFFORT), EFFORT / 4, go_on);
        if !self.is_no_net
            && self.reasoner.as_ref().is_none_or(|reasoner| reasoner.relaxation.knowledge.settings != self.settings)
        {
            self.reasoner = Reasoner::new(self.model, self.settings, meter)?;
            self.is_no_net = self.reasoner.is_none();
        }
        let Some(reasoner) = &mut self.reasoner else { return Ok(None) };
        question(reasoner, meter)
    }
}
