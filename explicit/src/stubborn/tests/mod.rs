//! Each reduced search against the reference semantics.

mod models;

use std::collections::BTreeMap;
use std::sync::Arc;

use spelunk_ir::random::Halt;
use spelunk_ir::semantics::Semantics;
use spelunk_ir::{Expr, Model};
use spelunk_logic::{Budget, Scope, random};
use spelunk_runtime::{Control, Cutoff};

use self::models::{model, parse};
use super::lasso::{Method, find_lasso_by, guided, stuttering};
use super::*;
use crate::ltl::Cycle;
use crate::{Backend, Context, Settings, Stop};
use spelunk_trace::Path;

fn context(threads: usize) -> Context {
    Context::new(Settings {
        threads,
        backend: Backend::Interpret,
        cache: None,
        memory: usize::MAX / 2,
        ..Settings::default()
    })
}

fn goal(model: &Model, text: &str) -> Expr {
    Scope::new(model).state(text).unwrap().value
}

fn product(model: &Model, formula: &str) -> Arc<Model> {
    let formula = Scope::new(model).ltl(formula).unwrap().value;
    Arc::new(formula.violations(Budget::new(&|| false)).unwrap().attach(model.clone(), &formula.atoms).unwrap())
}

fn states(context: &Context) -> u64 {
    context.monitor.status().search.counts.states
}

fn assert_reaches(model: &Model, path: &Path, goal: &Expr) {
    let semantics = Semantics::new(model);
    let last = path.steps.iter().fold(semantics.initial(), |state, step| {
        assert!(semantics.successors(&state).unwrap().contains(step));
        step.target.clone()
    });
    assert_ne!(semantics.evaluate(goal, &last), Ok(0));
}

/// Counts the kinds of cases that a random test has met.
#[derive(Debug, Default)]
struct Census(BTreeMap<&'static str, usize>);

impl Census {
    fn count(&mut self, kind: &'static str, is_met: bool) {
        *self.0.entry(kind).or_default() += usize::from(is_met);
    }

    fn assert_each(&self, least: usize) {
        spelunk_ir::floor!(self.0.values().all(|&count| count >= least), "{self:?}");
    }
}

#[test]
fn every_deadlock_and_some_fault_is_kept() {
    let mut census = Census::default();
    for (seed, model) in (0..800).map(|seed| (seed, model(seed))) {
        let whole = match Semantics::new(&model).explore(600) {
            Err(Halt::TooManyStates) => continue,
            whole => whole.ok(),
        };
        let reduced = explore_reduced(&model, &context(1 + seed as usize % 3)).unwrap();
        census.count("faulty", whole.is_none());
        let Some(whole) = whole else {
            assert!(matches!(reduced.stopped, Some(Stop::Fault(_))), "seed {seed}");
            continue;
        };
        assert_eq!((reduced.stopped, reduced.counts.deadlocks), (None, whole.deadlocks), "seed {seed}");
        let is_smaller = reduced.counts.states < whole.states.len() as u64;
        census.count(if model.is_net() { "smaller net" } else { "smaller program" }, is_smaller && whole.deadlocks > 0);
    }
    census.assert_each(20);
}

#[test]
fn a_goal_is_reached_exactly_if_some_state_satisfies_it() {
    let mut census = Census::default();
    for (seed, model) in (0..400).map(|seed| (seed, model(seed))) {
        let semantics = Semantics::new(&model);
        let whole = match semantics.explore(400) {
            Err(Halt::TooManyStates) => continue,
            whole => whole.ok(),
        };
        let [a, b, c, d] = [0, 1, 2, 3].map(|offset| random::state(&model, 4 * seed + offset));
        let data =
            Vec::from_iter(model.variables.iter().filter(|variable| !variable.is_array && variable.range.max > 1));
        let sum = |offset| {
            data.iter().cycle().nth(seed as usize % 7 + offset).map_or("1".into(), |variable| quoted(&variable.name))
        };
        let sums = format!("{} + 2 * {} == {} + 3", sum(0), sum(1), sum(2));
        for text in [format!("{a} && {b}"), format!("{b} && !{c} && {d}"), format!("deadlock && {c}"), sums] {
            let Ok(goal) = Scope::new(&model).state(&text).map(|parsed| parsed.value) else { continue };
            let context = context(1);
            let Some(finding) = reach(&model, &goal, &context).unwrap() else { continue };
            match (finding, &whole) {
                (Finding::Done(Some(path)), _) => {
                    assert_reaches(&model, &path, &goal);
                    census.count("witness", path.steps.len() > 1);
                }
                (Finding::Done(None), Some(whole)) => {
                    assert!(
                        whole.states.iter().all(|state| semantics.evaluate(&goal, state) == Ok(0)),
                        "seed {seed}: {text}"
                    );
                    census.count("smaller proof", (2..whole.states.len() as u64).contains(&states(&context)));
                }
                (Finding::Stopped(Stop::Fault(_)), None) => census.count("fault", true),
                (finding, _) => panic!("seed {seed}: {finding:?} for {text}"),
            }
        }
    }
    census.assert_each(20);
}

fn quoted(name: &str) -> String {
    format!("\"{name}\"")
}

#[test]
fn each_reduction_keeps_an_accepting_cycle() {
    let mut census = Census::default();
    for (seed, model) in (0..240).map(|seed| (seed, model(seed))) {
        let is_faulty = match Semantics::new(&model).explore(150) {
            Err(Halt::TooManyStates) => continue,
            whole => whole.is_err(),
        };
        let [a, b] = [0, 1].map(|offset| random::ltl(&model, 2 * seed + offset, 0));
        let patterns =
            [format!("G ({a} -> F {b})"), format!("F G {a} || G F {b}"), format!("F {a}"), format!("{a} U {b}")];
        for text in patterns.into_iter().chain([random::ltl(&model, seed, 5)]) {
            let product = product(&model, &text);
            let expected = random::has_accepting_cycle(&product, 10_000).ok();
            let methods: [(Method, _); 2] = [(guided, "guided"), (stuttering, "stuttering")];
            for (method, name) in methods.into_iter().take(if text.contains("(X ") { 1 } else { 2 }) {
                let context = context(1);
                match find_lasso_by(&[method], &product, &context).unwrap() {
                    // The search has replayed it.
                    Some(Finding::Done(Cycle::Found(path))) => census.count("lasso", path.is_some()),
                    Some(Finding::Done(Cycle::None { .. })) => {
                        assert!(expected == Some(false) && !is_faulty, "seed {seed}, {name}: {text}");
                        let whole = Semantics::new(&product).explore(10_000).unwrap().states.len();
                        census.count(name, (2..whole as u64).contains(&states(&context)));
                    }
                    Some(Finding::Stopped(stop)) => assert!(is_faulty && matches!(stop, Stop::Fault(_)), "seed {seed}"),
                    // The guard of a command may fault as an atom.
                    None if text.contains("deadlock") || text.contains("fireable") => {}
                    None => assert!(states(&context) > TRIALS[0].0, "seed {seed}, {name}: {text}"),
                }
            }
        }
    }
    census.assert_each(20);
}

/// `count` tokens, each of which goes from `a<n>` to `b<n>` and, if `returns`, back.
fn tokens(count: usize, returns: bool, more: &str) -> Arc<Model> {
    let places = String::from_iter((0..count).map(|n| format!("place a{n} = 1 place b{n} = 0 ")));
    let arcs = (0..count).flat_map(|n| [('a', 'b', n), ('b', 'a', n)].into_iter().take(1 + usize::from(returns)));
    let transition = |(from, to, n): (char, char, usize)| {
        format!("command \"{from}{n}\" {{ when {from}{n} >= 1; {from}{n} = {from}{n} + -1; {to}{n} = {to}{n} + 1; }} ")
    };
    Arc::new(parse(&format!("{places} {more} {}", String::from_iter(arcs.map(transition)))))
}

#[test]
fn independent_steps_are_taken_in_one_order() {
    let (model, context) = (tokens(200, false, ""), context(2));
    let counts = explore_reduced(&model, &context).unwrap().counts;
    assert_eq!((counts.states, counts.transitions, counts.deadlocks), (201, 200, 1));
    assert_eq!(reach(&model, &goal(&model, "deadlock && a7 == 1"), &context).unwrap(), Some(Finding::Done(None)));
    let proof = find_lasso(&product(&model, "F G b3 == 1"), false, &context).unwrap();
    assert_eq!(proof, Some(Finding::Done(Cycle::None { is_faultless: true })));
}

#[test]
fn a_transition_is_not_ignored_for_ever() {
    let model = tokens(40, true, "place c = 1 place d = 0 command \"t\" { when c >= 1; c = c + -1; d = d + 1; }");
    for method in [guided, stuttering] {
        let finding = find_lasso_by(&[method], &product(&model, "G d == 0"), &context(1)).unwrap();
        assert!(matches!(finding, Some(Finding::Done(Cycle::Found(Some(_))))), "{finding:?}");
    }
}

#[test]
fn a_fault_beside_a_cycle_is_not_hidden() {
    let model = tokens(3, true, "data n: 0..3 = 0 command \"count\" { n = n + 1; }");
    let context = context(1);
    for goal in [Expr::Deadlock, Expr::Const(0)] {
        assert!(matches!(reach(&model, &goal, &context).unwrap(), Some(Finding::Stopped(Stop::Fault(_)))));
    }
}

#[test]
fn a_place_that_is_nearly_full_stops_the_search_and_proves_nothing() {
    let model = tokens(1, true, "place p = 1099511627772 command \"fill\" { p = p + 1; }");
    let goal = Scope::new(&model).state("p > 1099511627780").unwrap().value;
    let finding = reach(&model, &goal, &context(1)).unwrap();
    assert_eq!(finding, Some(Finding::Stopped(Stop::Cutoff(Cutoff::Tokens))));
}

/// Counters that go round, so that the first `count` of them have 8^count states.
fn wheels(count: usize, commands: &str) -> Arc<Model> {
    let wheels = String::from_iter((0..count).map(|n| format!("data w{n}: 0..7 = 0 ")));
    let turns = String::from_iter((0..count).map(|n| format!("command \"w{n}\" {{ w{n} = (w{n} + 1) % 8; }} ")));
    Arc::new(parse(&format!("{wheels} {turns} {commands}")))
}

#[test]
fn a_search_past_its_trial_has_one_result_on_any_number_of_threads_and_keeps_its_limits() {
    let model = wheels(9, "");
    let run = |text: &str, context: Context| reach(&model, &goal(&model, text), &context).unwrap();
    let (never, once) = ("w0 * w1 * w2 * w3 * w4 == 11", "w0 * w1 * w2 * w3 * w4 == 16807");
    let Some(Finding::Done(Some(path))) = run(once, context(1)) else { panic!("no witness") };
    assert_reaches(&model, &path, &goal(&model, once));
    assert_eq!(run(once, context(4)), Some(Finding::Done(Some(path))));
    for context in [context(1), context(4), context(2).with(|settings| settings.backend = Backend::Native)] {
        assert_eq!(run(never, context), Some(Finding::Done(None)));
    }

    let control = Control::default();
    control.interrupt();
    for (cutoff, context) in [
        (Cutoff::States, context(4).with(|settings| settings.max_states = Some(25_000))),
        (Cutoff::Memory, Context::new(Settings { memory: 1 << 20, ..context(1).settings })),
        (Cutoff::Interrupt, Context { control, ..context(1) }),
    ] {
        assert_eq!(run(never, context), Some(Finding::Stopped(Stop::Cutoff(cutoff))));
    }
}

#[test]
fn it_steps_aside_where_it_does_not_apply_or_prunes_nothing() {
    let context = context(1);
    let aside = |model: &Arc<Model>, goal: &Expr| reach(model, goal, &context).unwrap().is_none();
    let model = wheels(7, "");
    assert!(aside(&model, &goal(&model, "w0 * w1 * w2 * w3 * w4 * w5 * w6 == 11")));
    assert!(states(&context) < 2 * TRIALS[0].0);
    assert!(aside(&model, &goal(&model, "7 / w0 == 9")));

    let folded = (0..).map(spelunk_ir::random::program_with_binders);
    let folded = folded
        .filter(|model| model.property.is_none())
        .find(|model| model.commands.iter().any(|command| !command.binders.is_empty()));
    assert!(aside(&Arc::new(folded.unwrap()), &Expr::Deadlock));
}
