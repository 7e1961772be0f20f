//! Each rule alone and all together against the reference semantics.
//!
//! The state graphs are compared by the equivalence of each kind of question, which covers all its formulas at once.

mod nets;
mod space;

use fastrand::Rng;
use spelunk_ir::semantics::{Semantics, State};
use spelunk_ir::{CommandId, Expr, Model};

use self::space::{Label, Space, label};
use super::Preserved::{self, Branching, Deadlock, Liveness, Next, Reachability, Stuttering};
use super::rules::{Entry, STAGES};
use super::{Meter, Reduced, reduce, reduce_by};

const KINDS: [Preserved; 6] = [Reachability, Deadlock, Stuttering, Branching, Next, Liveness];
const SEEDS: u64 = 600;

struct Case {
    seed: u64,
    model: Model,
    observed: Vec<Expr>,
    space: Space,
}

impl Case {
    fn new(seed: u64) -> Self {
        let (model, observed) = nets::case(seed);
        Self { seed, space: Space::of(&model, &observed), model, observed }
    }

    /// Says whether the rules changed the net.
    fn check(&self, name: &str, stages: &[&[Entry]], preserved: Preserved) -> bool {
        let (meter, net) = (Meter::new(u64::MAX), self.model.analyses().net().unwrap());
        let reduced = reduce_by(stages, |_, changed| changed, &self.model, net, &self.observed, preserved, &meter);
        let Some(reduced) = reduced else { return false };
        let space = Space::of(&reduced.model, &reduced.observed);
        let fault = self.compare(&space, preserved).and_then(|()| self.check_runs(&reduced, &space, preserved));
        if let Err(fault) = fault.and_then(|()| check_facts(&reduced.model, &space)) {
            let (Self { seed, model, observed, .. }, Reduced { model: smaller, observed: rewritten, .. }) =
                (self, &reduced);
            panic!("{name}, {preserved:?}, seed {seed}: {fault}\n{model}\n{observed:?}\n{smaller}\n{rewritten:?}");
        }
        true
    }

    /// Where a graph is incomplete, the lifted runs still show that the reduced net invents nothing.
    fn compare(&self, reduced: &Space, preserved: Preserved) -> Result<(), &'static str> {
        let original = &self.space;
        let agrees = match preserved {
            _ if !reduced.is_complete() => true,
            Reachability => original.reachable().is_subset(&reduced.reachable()),
            Deadlock => original.deadlocks().is_subset(&reduced.deadlocks()),
            _ if !original.is_complete() => true,
            Stuttering => original.has_same_runs(reduced),
            Branching => original.is_bisimilar(reduced, true),
            Next => original.is_bisimilar(reduced, false),
            Liveness => original.is_live() == reduced.is_live(),
        };
        require(agrees, "the answers differ")
    }

    fn check_runs(&self, reduced: &Reduced, space: &Space, preserved: Preserved) -> Result<(), &'static str> {
        let is_dead = |state: usize| space.steps.get(state).is_some_and(Vec::is_empty);
        let mut seen = std::collections::BTreeSet::new();
        for state in (0..space.labels.len()).filter(|&state| seen.insert((&space.labels[state], is_dead(state)))) {
            self.check_run(reduced, preserved, &space.paths[state], None)?;
        }
        let mut rng = Rng::with_seed(self.seed);
        for (steps, loop_from) in (0..3).map(|_| walk(space, &mut rng)) {
            self.check_run(
                reduced,
                preserved,
                &steps,
                loop_from.filter(|_| !matches!(preserved, Reachability | Deadlock)),
            )?;
        }
        Ok(())
    }

    fn check_run(
        &self,
        reduced: &Reduced,
        preserved: Preserved,
        steps: &[CommandId],
        loop_from: Option<usize>,
    ) -> Result<(), &'static str> {
        let (lifted, lifted_from) = reduced.lift(steps, loop_from).ok_or("a short run has no lift")?;
        let short = Replay::of(&reduced.model, &reduced.observed, steps)?;
        let long = Replay::of(&self.model, &self.observed, &lifted)?;
        require(loop_from.is_some() == lifted_from.is_some(), "a loop appears or vanishes")?;
        let (mut expected, keeps_stops) = (short.labels.clone(), !matches!(preserved, Reachability | Liveness));
        if let (Some(from), Some(lifted_from)) = (loop_from, lifted_from) {
            let (start, end) = (&long.states[lifted_from].0, &long.states[lifted.len()].0);
            let grows = !self.space.is_complete() && start.iter().zip(end).all(|(before, after)| before <= after);
            require(lifted_from < lifted.len() && (start == end || grows), "the loop does not close")?;
            // The loop may have been unrolled.
            expected.extend(short.labels[from + 1..].iter().cycle().take(lifted.len() * steps.len()).cloned());
        }
        require(!(keeps_stops && short.is_stuck) || long.is_stuck, "the deadlock is not real")?;
        let mut found = long.labels;
        match preserved {
            Liveness => return Ok(()),
            Deadlock => return require(!short.is_stuck || found.last() == expected.last(), "it stops elsewhere"),
            Next => {}
            _ => [&mut found, &mut expected].into_iter().for_each(Vec::dedup),
        }
        require(
            if loop_from.is_some() { expected.starts_with(&found) } else { expected == found },
            "it shows other values",
        )
    }
}

fn require(holds: bool, fault: &'static str) -> Result<(), &'static str> {
    holds.then_some(()).ok_or(fault)
}

struct Replay {
    states: Vec<State>,
    labels: Vec<Label>,
    is_stuck: bool,
}

impl Replay {
    fn of(model: &Model, observed: &[Expr], steps: &[CommandId]) -> Result<Self, &'static str> {
        let semantics = Semantics::new(model);
        let mut states = vec![semantics.initial()];
        for (position, &step) in steps.iter().enumerate() {
            require(semantics.enabled(&model.commands[step], &states[position]) == Ok(true), "a step is disabled")?;
            states.push(semantics.fire(&model.commands[step], &states[position]).expect("it cannot fault"));
        }
        let labels = states.iter().map(|state| label(&semantics, observed, state)).collect();
        Ok(Self { labels, is_stuck: semantics.evaluate(&Expr::Deadlock, &states[steps.len()]) == Ok(1), states })
    }
}

/// A random run, until it stops or meets itself.
fn walk(space: &Space, rng: &mut Rng) -> (Vec<CommandId>, Option<usize>) {
    let (mut steps, mut states) = (Vec::new(), vec![0]);
    while let Some(&(step, target)) = space.steps.get(states[steps.len()]).and_then(|steps| rng.choice(steps)) {
        steps.push(step);
        if let Some(loop_from) = states.iter().position(|&state| state == target) {
            return (steps, Some(loop_from));
        }
        states.push(target);
    }
    (steps, None)
}

fn check_facts(model: &Model, space: &Space) -> Result<(), &'static str> {
    require(spelunk_ir::verify(model).is_ok(), "it does not verify")?;
    let holds = |tokens: &Vec<i64>| model.facts.bounds.iter().all(|&(place, bound)| tokens[place.0 as usize] <= bound);
    require(space.markings.iter().map(|state| &state.0).all(holds), "a bound is wrong")
}

#[test]
fn each_rule_keeps_what_it_claims() {
    let rules = STAGES.iter().copied().flatten();
    let mut uses = Vec::from_iter(rules.flat_map(|rule| rule.preserves.iter().map(move |&kind| (rule, kind, 0))));
    for case in (0..SEEDS).map(Case::new) {
        for (rule, preserved, count) in &mut uses {
            *count += usize::from(case.check((rule.name)(), &[&[**rule]], *preserved));
        }
    }
    let rare =
        uses.iter().filter(|tally| tally.2 < 5).map(|(rule, preserved, count)| ((rule.name)(), preserved, count));
    let rare = Vec::from_iter(rare);
    spelunk_ir::floor!(rare.is_empty(), "too few nets exercise these: {rare:?}");
}

#[test]
fn all_rules_together_keep_each_kind_of_answer() {
    let mut uses = [0; KINDS.len()];
    for case in (0..SEEDS).map(Case::new) {
        for (preserved, count) in KINDS.into_iter().zip(&mut uses) {
            *count += u64::from(case.check("all rules", &STAGES, preserved));
        }
    }
    spelunk_ir::floor!(uses.iter().all(|&count| count > SEEDS / 3), "{uses:?}");
}

#[test]
fn a_refusal_stops_it() {
    let reducible =
        (0..SEEDS).map(nets::case).find(|(model, observed)| reduce(model, observed, Reachability, &|| true).is_some());
    let (model, observed) = reducible.expect("some net shrinks");
    assert!(reduce(&model, &observed, Reachability, &|| false).is_none());
}

#[test]
fn other_models_are_sliced() {
    let mut sliced = 0;
    for seed in 0..300 {
        let model = Model { property: None, ..spelunk_ir::random::program(seed) };
        let observed = Vec::from_iter(model.elements(spelunk_ir::VarId(0)));
        if Semantics::new(&model).explore(spelunk_ir::random::MAX_STATES).is_ok() {
            let case = Case { seed, space: Space::of(&model, &observed), model, observed };
            for preserved in [Reachability, Deadlock] {
                let Some(reduced) = reduce(&case.model, &case.observed, preserved, &|| true) else { continue };
                let space = Space::of(&reduced.model, &reduced.observed);
                assert_eq!(case.compare(&space, preserved), Ok(()), "seed {seed}");
                assert_eq!(case.check_runs(&reduced, &space, preserved), Ok(()), "seed {seed}");
                sliced += 1;
            }
        }
    }
    spelunk_ir::floor!(sliced > 10, "{sliced}");
}
