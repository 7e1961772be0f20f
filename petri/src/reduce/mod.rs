//! Structural reductions: a smaller net that gives the same answer to one question.
//!
//! After Berthelot (1986), Bønneland, Dyhr, Jensen, Johannsen and Srba (2019) and Thierry-Mieg (2020). Unlike there, a
//! firing sequence of the smaller net can be lifted to the net that it came from. The [`rules`] rewrite a [`Graph`],
//! whose [`History`] knows the way back.

mod emit;
mod graph;
mod history;
mod merge;
mod rules;
mod sums;
#[cfg(test)]
mod tests;
mod tokens;

use spelunk_base::Meter;
use spelunk_ir::analyses::NetView;
use spelunk_ir::{CommandId, Expr, IdVec, Model};

use self::graph::Graph;
use self::history::{History, Run};
use self::rules::Entry;
use self::sums::Sums;

/// The work between two calls of `go_on`. A step is about one visit to an arc.
const STEPS_PER_QUESTION: u64 = 1 << 15;

/// The kind of question that has the same answer before and after a reduction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Preserved {
    /// Which values the observed expressions have together in reachable states.
    Reachability,
    /// Whether a deadlock is reachable, and which values the observed expressions have in deadlocks.
    Deadlock,
    /// LTL without next, where a deadlock repeats for ever.
    Stuttering,
    /// CTL without next, over maximal paths.
    Branching,
    /// All of LTL and CTL.
    Next,
    /// Whether every transition is live.
    Liveness,
}

/// A smaller model, and the question in its terms.
#[derive(Clone, Debug)]
pub struct Reduced {
    /// The model. It may have no variable and no command, and it has no assertions, final states or colouring.
    pub model: Model,
    /// What stands for each of the observed expressions.
    pub observed: Vec<Expr>,
    /// What each command is in the history.
    commands: IdVec<CommandId, CommandId>,
    history: History,
    /// The original net, if it may have steps left where the reduced one is stuck.
    unfinished: Option<NetView>,
}

/// A smaller net in which questions of the kind `preserved` about `observed` have the same answers as in `model`.
///
/// Gives `None` if nothing shrinks, or once `go_on` says no. That is asked about every millisecond. Places count as
/// unlimited, so one that would overflow may be left out.
///
/// A model that is not a net of [firings](spelunk_ir::Firing) is only [sliced](spelunk_ir::slice), and only for
/// [`Preserved::Reachability`] and [`Preserved::Deadlock`]. Each step then lifts to one step under the same binding.
pub fn reduce(model: &Model, observed: &[Expr], preserved: Preserved, go_on: &dyn Fn() -> bool) -> Option<Reduced> {
    let meter = Meter::polling(u64::MAX, STEPS_PER_QUESTION, go_on);
    let reduced = match model.analyses().net() {
        Some(net) => reduce_by(&rules::STAGES, |shrinks, _| shrinks, model, net, observed, preserved, &meter),
        None => meter.ask().then(|| slice(model, observed, preserved))?,
    };
    reduced.filter(|_| meter.ask())
}

fn slice(model: &Model, observed: &[Expr], preserved: Preserved) -> Option<Reduced> {
    let also = match preserved {
        Preserved::Reachability => None,
        Preserved::Deadlock => Some(Expr::Deadlock),
        _ => return None,
    };
    let mut slice = spelunk_ir::slice(model, &[observed, also.as_slice()].concat())?;
    slice.observed.truncate(observed.len());
    let history = History::new(model.commands.len());
    Some(Reduced { model: slice.model, observed: slice.observed, commands: slice.commands, history, unfinished: None })
}

/// `is_wanted` hears whether the net has shrunk, and whether it has changed at all.
fn reduce_by(
    stages: &[&[Entry]],
    is_wanted: fn(bool, bool) -> bool,
    model: &Model,
    original: NetView,
    observed: &[Expr],
    preserved: Preserved,
    meter: &Meter,
) -> Option<Reduced> {
    let preserved = required(model, observed, preserved)?;
    let may_lag = matches!(preserved, Preserved::Deadlock | Preserved::Stuttering | Preserved::Branching);
    let mut net = Graph::new(model, original.firings.to_vec(), meter);
    let unfinished = may_lag.then_some(original);
    let sums = Sums::observe(&mut net, observed);
    let has_changed = rules::apply(stages, &mut net, preserved);
    sums.restore(&mut net);

    let shrinks = net.places().count() + net.transition_count() < model.variables.len() + model.commands.len();
    if !is_wanted(shrinks, has_changed) || !meter.ask() {
        return None;
    }
    let (reduced, observed, commands) = emit::model(&net, model);
    Some(Reduced { model: reduced, observed, commands, history: net.history, unfinished })
}

/// What the rules have to preserve, unless the question is none for them.
fn required(model: &Model, observed: &[Expr], preserved: Preserved) -> Option<Preserved> {
    let (mut asks_deadlock, mut is_plain) = (false, true);
    for expr in observed {
        is_plain &= !expr.may_fault(&|_| 0);
        expr.walk(&mut |expr| asks_deadlock |= *expr == Expr::Deadlock);
    }
    // A coloured transition can be live without any of its commands being so.
    let has_bindings = model
        .colouring
        .iter()
        .flat_map(|colouring| &colouring.transitions)
        .any(|transition| transition.commands.len() != 1);
    is_plain.then_some(match preserved {
        Preserved::Liveness if has_bindings => return None,
        Preserved::Liveness | Preserved::Deadlock => preserved,
        // Any step may change whether the net is stuck, so none is invisible.
        _ if asks_deadlock => Preserved::Next,
        _ => preserved,
    })
}

impl Reduced {
    /// The run of the original model that shows what `steps` of the reduced one show, or `None` if it has millions of
    /// steps. With `loop_from`, the steps from that position on repeat for ever, and the result says the same of its own.
    ///
    /// Except under [`Preserved::Reachability`] and [`Preserved::Liveness`], a run into a deadlock becomes one into a
    /// deadlock. Except under the former and [`Preserved::Deadlock`], a loop becomes one that returns to its first
    /// marking or, only in an unbounded net, one that ends with more tokens and can be repeated all the same.
    pub fn lift(&self, steps: &[CommandId], loop_from: Option<usize>) -> Option<(Vec<CommandId>, Option<usize>)> {
        let (stem, cycle) = steps.split_at(loop_from.unwrap_or(steps.len()));
        let [stem, cycle] = [stem, cycle].map(|part| part.iter().map(|&step| self.commands[step]).collect());
        let Run { mut stem, cycle } = self.history.undo(Run { stem, cycle })?;
        if let Some(original) = self.unfinished.as_ref().filter(|_| cycle.is_empty() && self.is_stuck_after(steps)) {
            tokens::finish(original, &mut stem)?;
        }
        let loop_from = loop_from.map(|_| stem.len());
        stem.extend(cycle);
        Some((stem, loop_from))
    }

    fn is_stuck_after(&self, steps: &[CommandId]) -> bool {
        tokens::is_stuck_after(&self.model.analyses().net().expect("it was made from firings"), steps)
    }
}
