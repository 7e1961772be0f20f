//! CTL on an unbounded net, as far as the markings along one of its [`Samples`] decide it.
//!
//! Each subformula gets one of three values in each marking. Other successors are not looked at, so a sample can
//! show that a path exists, and only a marking's own tokens or a deadlock that none does.

use spelunk_ir::semantics::Semantics;
use spelunk_ir::{Expr, IdVec, Model};
use spelunk_logic::ctl::{Node, NodeId, TRUE, Term, Until};
use spelunk_runtime::Control;

use super::Answer;
use super::fixpoints::Claim;
use super::samples::Samples;
use spelunk_trace::Path;

/// A truth value, and how many steps of the path it rests on.
#[derive(Clone, Copy)]
struct Shown {
    value: bool,
    steps: usize,
}

/// `None` is unknown.
type Value = Option<Shown>;
type Values = IdVec<NodeId, Value>;

/// Of the paths that decide `claim`, the answer has the one that does so soonest.
pub(super) fn decide(claim: &Claim<'_>, model: &Model, samples: &Samples, control: &Control) -> Option<Answer> {
    let semantics = Semantics::new(model);
    let verdicts = samples.paths().filter_map(|path| Some((along(path, claim, &semantics, control)?, path)));
    let (Shown { value, steps }, path) = verdicts.min_by_key(|(shown, _)| shown.steps)?;
    let path = Path { steps: path.steps[..steps].to_vec(), loop_from: None };
    Some(Answer { holds: value, path: Some(path), ..Answer::YES })
}

fn along(path: &Path, claim: &Claim<'_>, semantics: &Semantics<'_>, control: &Control) -> Value {
    let initial = semantics.initial();
    let states = Vec::from_iter([&initial].into_iter().chain(path.steps.iter().map(|step| &step.target)));
    let ends_in_deadlock = semantics.evaluate(&Expr::Deadlock, states[path.steps.len()]) == Ok(1);
    let needed = claim.formula.below(claim.root);
    let mut next: Values = vec![None; claim.formula.nodes.len()].into();
    for (steps, state) in states.into_iter().enumerate().rev() {
        control.check().ok()?;
        let is_deadlock = ends_in_deadlock && steps == path.steps.len();
        let known = |value| Some(Shown { value, steps });
        let some_successor = |term| if is_deadlock { known(false) } else { exists(value(&next, term)) };
        let mut here: Values = vec![None; next.len()].into();
        here[TRUE.node] = known(true);
        for &node in &needed {
            let of = |term| value(&here, term);
            here[node] = match claim.formula.nodes[node] {
                Node::Atom(atom) => known(semantics.evaluate(&claim.atoms[atom].expr, state).ok()? != 0),
                Node::And(ref operands) => operands.iter().copied().map(of).reduce(and).flatten(),
                Node::Next(operand) => some_successor(operand),
                Node::Until(Until { through, is_weak: true, .. }) if is_deadlock => of(through),
                Node::Until(Until { through, goal, .. }) => or(of(goal), and(of(through), some_successor(node.into()))),
            };
        }
        next = here;
    }
    value(&next, claim.root)
}

fn value(values: &Values, term: Term) -> Value {
    if term.holds { values[term.node] } else { not(values[term.node]) }
}

/// Whether some successor is in a set, given whether the next one on the path is.
fn exists(next: Value) -> Value {
    next.filter(|shown| shown.value)
}

fn not(operand: Value) -> Value {
    operand.map(|shown| Shown { value: !shown.value, ..shown })
}

fn and(left: Value, right: Value) -> Value {
    let refutation = left.into_iter().chain(right).filter(|shown| !shown.value).min_by_key(|shown| shown.steps);
    refutation.or_else(|| Some(Shown { value: true, steps: left?.steps.max(right?.steps) }))
}

fn or(left: Value, right: Value) -> Value {
    not(and(not(left), not(right)))
}

#[cfg(test)]
mod tests {
    use spelunk_logic::Scope;
    use spelunk_logic::random::{self, Kripke};

    use super::*;
    use crate::branching::probes::Probes;

    #[test]
    fn what_a_path_decides_is_the_verdict_of_the_whole_graph() {
        let mut decided = 0;
        for seed in 0..200 {
            let model = Model { property: None, ..spelunk_ir::random::net(seed) };
            let (semantics, mut path) = (Semantics::new(&model), Path { steps: Vec::new(), loop_from: None });
            for turn in 0..12 {
                let here = path.steps.last().map_or_else(|| semantics.initial(), |step| step.target.clone());
                path.steps.extend(semantics.successors(&here).unwrap().into_iter().cycle().nth(turn));
            }
            for text in (0..8).map(|offset| random::ctl(&model, 8 * seed + offset, 3)) {
                let formula = Scope::new(&model).ctl(&text).unwrap().value;
                let Ok(graph) = Kripke::new(&model, &formula.atoms, 200) else { break };
                let claim = Claim::new(&formula, &mut Probes::default());
                let Some(shown) = along(&path, &claim, &semantics, &Control::default()) else { continue };
                assert_eq!(shown.value, graph.satisfies_ctl(&formula.formula), "seed {seed}: {text}");
                decided += usize::from(shown.steps > 0);
            }
        }
        spelunk_ir::floor!(decided > 30, "{decided}");
    }
}
