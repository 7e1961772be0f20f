//! Whether a product has an accepting cycle, by the better of two reductions.
//!
//! The *guided* one follows Jensen, Srba, Ulrik and Virenfeldt (VMCAI 2022). While the automaton can only wait where it
//! is, the set is directed at the guards that let it move on, and keeps the guard of the waiting true. In an accepting
//! location, waiting for ever is enough, so there the set has a key. Neither needs a cycle proviso.
//!
//! The *stuttering* one is Valmari's, with sticky commands as the cycle proviso. It does not look at the automaton's
//! location, since a reduction that does may lose runs (Siegel, CAV 2019). Only this one relies on the lack of next.

use std::sync::Arc;

use spelunk_ir::{Automaton, Expr, Model};
use spelunk_runtime::cycle;
use spelunk_runtime::search::Ending;
use spelunk_runtime::stubborn::{Commands, Condition, Plan, Strategy};

use super::analysis::{Analysis, Movers};
use super::atoms::join;
use super::reduction::{Bench, Reduction};
use super::sticky::sticky;
use super::{TOO_MANY, TRIALS, reach, unless_aside};
use crate::ltl::{self, Cycle};
use crate::{Context, Error, Finding, Stop};

/// Like [`ltl::find_lasso`] without fairness, for a property that can tell a state from its repetition only if it
/// `has_next`. It may step aside. [`Cycle::None`] always proves that no step of the model faults.
pub fn find_lasso(product: &Arc<Model>, has_next: bool, context: &Context) -> Result<Option<Finding<Cycle>>, Error> {
    find_lasso_by(if has_next { &[guided] } else { &[guided, stuttering] }, product, context)
}

/// A way to reduce a product, given the guard of each edge of its automaton.
pub(super) type Method = fn(&Reduction<'_>, &Automaton, &[Condition]) -> Option<Strategy>;

pub(super) fn find_lasso_by(
    methods: &[Method],
    product: &Arc<Model>,
    context: &Context,
) -> Result<Option<Finding<Cycle>>, Error> {
    let property = product.property.as_ref().expect("the caller has added a property");
    if !product.is_only_watched() {
        return Ok(None);
    }
    let plain = Arc::new(Model { property: None, ..Model::clone(product) });
    let prepare = || {
        let mut analysis = Analysis::new(&plain)?;
        let guards = property.edges.iter().map(|edge| analysis.question(&Expr::And(edge.guard.clone())));
        let guards = guards.collect::<Option<Vec<_>>>()?;
        Some((Reduction::new(analysis, &context.settings)?, guards))
    };
    let Some((reduction, guards)) = prepare() else { return Ok(None) };
    let strategies = Vec::from_iter(methods.iter().filter_map(|method| method(&reduction, property, &guards)));
    let finding = match ltl::outline(product, property) {
        Ok(Some(automaton)) => {
            unless_aside(reduction.run(product, context, |bench| decide(bench, &automaton, &strategies))?)
        }
        Ok(None) => Some(Finding::Done(Cycle::None { is_faultless: false })),
        Err(cutoff) => Some(Finding::Stopped(Stop::Cutoff(cutoff))),
    };
    let proof = Finding::Done(Cycle::None { is_faultless: true });
    if !matches!(finding, Some(Finding::Done(Cycle::None { .. }))) {
        return Ok(finding);
    } else if reduction.analysis.risky.is_empty() {
        return Ok(Some(proof));
    }
    Ok(reach(&plain, &Expr::Const(0), context)?.map(|faults| match faults {
        Finding::Done(_) => proof,
        Finding::Stopped(stop) => Finding::Stopped(stop),
    }))
}

/// Gives each strategy its trials, and goes on with the one that took the fewest steps.
fn decide(bench: &Bench<'_>, automaton: &cycle::Automaton, strategies: &[Strategy]) -> Result<Option<Cycle>, Ending> {
    let search = |strategy, max_states| {
        let system = bench.reduced(strategy);
        let mut search = ltl::cycle_search(bench.engine, &system, automaton);
        search.max_states = max_states;
        (ltl::conclude(bench.engine, &search, false), system.share_taken())
    };
    let (limit, mut hopefuls) =
        (bench.engine.context.settings.max_states.unwrap_or(u64::MAX), Vec::from_iter(strategies));
    for (states, most) in TRIALS {
        let mut passed = Vec::new();
        for strategy in hopefuls {
            match search(strategy, limit.min(states)) {
                (Err(TOO_MANY), share) if limit > states => passed.extend((share <= most).then_some((share, strategy))),
                (outcome, _) => return outcome.map(Some),
            }
        }
        passed.sort_by(|a, b| a.0.total_cmp(&b.0));
        hopefuls = passed.into_iter().map(|(_, strategy)| strategy).collect();
    }
    hopefuls.first().map(|strategy| search(strategy, limit).0).transpose()
}

pub(super) fn guided(reduction: &Reduction<'_>, property: &Automaton, guards: &[Condition]) -> Option<Strategy> {
    let locations = property.edges.iter().map(|edge| edge.from as usize + 1).max().unwrap_or(0);
    let mut sorted = vec![[Vec::new(), Vec::new()]; locations];
    for (edge, guard) in property.edges.iter().zip(guards) {
        sorted[edge.from as usize][usize::from(edge.from != edge.to)].push(guard.clone());
    }
    let plan = |([waits, moves], location): ([Vec<Condition>; 2], u32)| {
        let (waiting, goal) = (join(waits, false).atoms(), join(moves, false));
        let [waits, moves] = [&waiting, &goal.atoms()].map(|atoms| Movers::of(atoms, &reduction.movers));
        // A step that may end the waiting has the same outcome at the front, if nothing that it overtakes helps the
        // waiting. That outcome must then be more waiting: the automaton may not move on any earlier than it did.
        let harmless = Commands::union([&waits.lower], [&moves.raise]);
        let sees_deadlock = asks_deadlock(reduction, &waiting) || asks_deadlock(reduction, &goal.atoms());
        let barred = Commands::union([&waits.lower], (!sees_deadlock).then_some(&harmless));
        let needs_key = property.accepting.contains(&location);
        Plan { goal, needs_key, no_keys: waits.lower, barred, triggers: harmless, implied: waits.raise }
    };
    let plan_of_edge = property.edges.iter().map(|edge| edge.from as usize).collect();
    Some(Strategy { plans: sorted.into_iter().zip(0..).map(plan).collect(), plan_of_edge, ..Strategy::default() })
}

/// Any step may lead to a deadlock, so with that among the atoms all would be visible.
pub(super) fn stuttering(reduction: &Reduction<'_>, _: &Automaton, guards: &[Condition]) -> Option<Strategy> {
    let atoms = Vec::from_iter(guards.iter().flat_map(Condition::atoms));
    if asks_deadlock(reduction, &atoms) {
        return None;
    }
    let Movers { raise, lower } = Movers::of(&atoms, &reduction.movers);
    let visible = Commands::union([&raise, &lower], []);
    let triggers = Commands::union([&visible, &sticky(&reduction.analysis, &visible)], []);
    let plan = Plan { needs_key: true, no_keys: visible.clone(), triggers, implied: visible, ..Plan::default() };
    Some(Strategy { plans: vec![plan], plan_of_edge: vec![0; guards.len()], ..Strategy::default() })
}

fn asks_deadlock(reduction: &Reduction<'_>, atoms: &[usize]) -> bool {
    atoms.iter().any(|&atom| reduction.analysis.atoms.all[atom].asks_deadlock())
}
