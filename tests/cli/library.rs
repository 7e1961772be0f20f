//! The crate `spelunk`, beyond the examples in its documentation.

use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use serde_json::json;
use spelunk::build::{Builder, Expr};
use spelunk::search::Halt;
use spelunk::store::{Access, Crew, Edge, Fresh, Full, Kind, Statistics, Stopwatch, Store};
use spelunk::trace::Value;
use spelunk::{
    Backend, Cutoff, Doubt, Error, FaultKind, LoadOptions, Model, Options, Outcome, Property, Report, Request, Stop,
    Verdict,
};

use crate::exploring::widening::{DELAY, late};
use crate::support::{Sandbox, looping, repository};

fn example(name: &str) -> Model {
    Model::load(repository("models").join(name)).unwrap()
}

fn interpreted() -> Options {
    Options::new().backend(Backend::Interpret).threads(2)
}

/// It has 2^40 states.
fn vast() -> Model {
    let mut builder = Builder::new("switches");
    let switches = builder.array("on", 0..=1, &[0; 40]);
    (0..40).for_each(|it| builder.command("flip", true, [switches.at(it).set(!switches.at(it))]));
    builder.build().unwrap()
}

#[test]
fn each_kind_of_bad_input_has_its_error() {
    assert!(matches!(Model::load("absent.dve"), Err(Error::Io { path, .. }) if path.ends_with("absent.dve")));
    let Err(Error::Model(remarks)) = Model::from_dve(&looping("byte count;", &["guard cuont;"])) else { panic!() };
    assert!(remarks[0].position == Some((3, 16)) && remarks[0].help.as_ref().unwrap().contains("count"), "{remarks:?}");
    let check = |property| example("peterson.dve").check(&[property], &interpreted()).unwrap_err();
    assert!(
        matches!(check(Property::Ltl("G nobody")), Error::Formula { diagnostic, .. } if diagnostic.position == Some((1, 3)))
    );
    assert!(matches!(check(Property::Live), Error::Unsupported { .. }));
    let sandbox = Sandbox::with("file", "");
    let options = interpreted().checkpoints(sandbox.path("file"), Duration::MAX);
    assert!(matches!(example("peterson.dve").explore(&options), Err(Error::Checkpoint { .. })));
}

#[test]
fn a_builder_names_its_mistakes() {
    let mistake = |make: fn(&mut Builder, Expr)| {
        let mut builder = Builder::new("m");
        let x = builder.variable("x", 0..=3, 0);
        make(&mut builder, x);
        builder.build().unwrap_err().to_string()
    };
    assert!(mistake(|builder, x| builder.command("odd", true, [(x + 1).set(0)])).starts_with("command `odd`: only"));
    assert!(mistake(|builder, _| drop(builder.variable("y", 0..=3, 4))).starts_with("variable `y`"));
    assert!(mistake(|builder, _| drop(builder.variable("x", 0..=3, 0))).contains("twice"));
    let stranger = |builder: &mut Builder, x: Expr| {
        builder.command("mixed", true, [x.set(&x + Builder::new("other").variable("z", 0..=3, 0))])
    };
    assert!(mistake(stranger).contains("another builder"));
}

#[test]
fn a_built_model_has_its_operators_assertions_and_faults() {
    let mut builder = Builder::new("m");
    let x = builder.variable("x", 0..=9, 0);
    builder.command("up", x.ne(7).and(x.ge(0).or(false)), [x.set((&x * 6 + 7) / 2 - &x * 2 - 2 + &x * 2 % 2)]);
    builder.assertion("long sum", (0..5000).fold(Expr::from(0), |sum, _| sum + &x).le(35_000));
    let report =
        builder.clone().build().unwrap().check(&[Property::DeadlockFree, Property::Bound("x")], &interpreted());
    let [deadlock, bound, assertion] = &report.unwrap().results[..] else { panic!() };
    assert_eq!(deadlock.trace.as_ref().unwrap().steps.len(), 7);
    assert_eq!((bound.bound, &assertion.verdict), (Some(7), &Verdict::Holds));

    builder.command("leap", x.eq(7), [x.set(10)]);
    let Some(Stop::Fault(report)) = builder.build().unwrap().explore(&interpreted()).unwrap().stopped else { panic!() };
    assert!(matches!(report.fault.kind, FaultKind::OutOfRange { value: 10, .. }) && report.fault.label == "leap");
}

#[test]
fn limits_and_cancelling_leave_verdicts_unknown_and_options_usable() {
    let cancelled = interpreted().on_progress(|_| ControlFlow::Break(()));
    for (options, cutoff) in [
        (cancelled, Cutoff::Interrupt),
        (interpreted().time_limit(Duration::from_millis(50)), Cutoff::Time),
        (interpreted().max_states(100), Cutoff::States),
    ] {
        assert_eq!(vast().explore(&options).unwrap().stopped, Some(Stop::Cutoff(cutoff)));
    }
    let hurried = Options::new().backend(Backend::Native).time_limit(Duration::ZERO);
    assert!(matches!(vast().compile(&hurried), Err(Error::Cutoff(Cutoff::Time))));
    let options = interpreted().on_progress(|_| ControlFlow::Break(()));
    let report =
        vast().check(&[Property::Ctl("AG EF (on[0] + on[39] == 2 && AX AX AG EF on[20] == 1)")], &options).unwrap();
    assert_eq!(report.results[0].verdict, Verdict::Unknown(Doubt::Stopped(Stop::Cutoff(Cutoff::Interrupt)).into()));
    assert!(!report.all_hold());
}

#[test]
fn reading_keeps_to_the_limits_of_its_run() {
    let load = |options: Options, name| options.start().load(repository("models").join(name), &LoadOptions::new());
    for name in ["peterson.dve", "conveyor.pnml", "filter_lock.xml"] {
        assert!(matches!(load(interpreted().time_limit(Duration::ZERO), name), Err(Error::Cutoff(Cutoff::Time))));
    }
    let sandbox = Sandbox::with("m.net", String::from_iter((0..50_000).map(|at| format!("tr t{at} p{at} -> q{at}\n"))));
    let loaded = interpreted().memory(1 << 20).start().load(sandbox.path("m.net"), &LoadOptions::new());
    assert!(matches!(loaded, Err(Error::Cutoff(Cutoff::Memory))));
}

#[test]
fn a_run_reads_files_of_properties_and_hands_over_verdicts_as_they_come() {
    let (run, model) = (interpreted().start(), example("mutex_look_first.dve"));
    let sandbox = Sandbox::with("both.txt", "reach collision: both\n");
    let file = sandbox.path("both.txt");
    let request =
        Request::new([Property::DeadlockFree, Property::File(&file)]).define("both = P0.critical && P1.critical");
    let mut decided = Vec::new();
    let count = |report: &Report| decided.push(report.results.iter().filter_map(Outcome::holds).count());
    let report = run.check(&run.prepare(&model, &request).unwrap(), count).unwrap();
    assert!(decided.is_sorted() && decided[0] == 0 && decided.len() > 2, "{decided:?}");
    assert!(report.all_hold() && report.results[1].name == "collision" && report.results[1].technique.is_some());

    let mistakes = run.prepare(&model, &Request::new([Property::Reach("nobody"), Property::Ltl("G nothing")]));
    assert_eq!(mistakes.unwrap_err().diagnostics().len(), 2);
}

#[test]
fn options_reach_the_reader_and_the_search() {
    let path = repository("models/readers-writers.pnml");
    let states = |how| Model::load_with(&path, &how).unwrap().explore(&interpreted()).unwrap().counts.states;
    assert_eq!([LoadOptions::new(), LoadOptions::new().initial("idle", 0)].map(states), [6, 1]);

    let (sandbox, model) = (Sandbox::new(), example("hanoi.dve"));
    let saved = interpreted().checkpoints(sandbox.path("saved"), Duration::MAX);
    assert!(!model.explore(&saved.clone().max_states(1000)).unwrap().is_complete());
    assert!(sandbox.path("saved/manifest").exists() && model.explore(&saved).unwrap().counts.states == 2187);

    let toggles = "process A { state a; init a; trans a -> a {}; } process B { state a, b; init a; trans a -> b {}; }";
    let model = Model::from_dve(&format!("{toggles} system async;")).unwrap();
    let holds = |fair| model.check(&[Property::Ltl("F B.b")], &interpreted().fair(fair)).unwrap().all_hold();
    assert_eq!([false, true].map(holds), [false, true]);
}

#[test]
fn an_own_search_hears_of_faults_and_of_narrow_widths() {
    let follow = |compiled: &spelunk::search::Compiled| {
        let (mut expander, mut state, mut steps) = (compiled.expander(), compiled.initial().to_vec(), 0);
        loop {
            match expander.expand(&state)?.targets {
                [] => return Ok((steps, compiled.values(&state))),
                target => (state, steps) = (target.to_vec(), steps + 1),
            }
        }
    };
    let faulty =
        Model::from_dve(&looping("byte x = 250;", &["effect x = x + 1;"])).unwrap().compile(&interpreted()).unwrap();
    let Err(Halt::Fault { state, .. }) = follow(&faulty) else { panic!() };
    assert_eq!(faulty.values(&state).get("x"), Some(&Value::Number(255)));

    let mut compiled =
        Model::load(late(&[("a", 1 << 20)], "").path("m.pnml")).unwrap().compile(&interpreted()).unwrap();
    let narrow = compiled.bits();
    while let Err(Halt::Outgrown { state, .. }) = follow(&compiled) {
        compiled = compiled.widened(&state).unwrap();
    }
    let (steps, last) = follow(&compiled).unwrap();
    assert!(compiled.bits() > narrow);
    assert_eq!((steps, last.get("a")), (DELAY + 1, Some(&Value::Number(1 << 20))));
}

#[test]
fn a_description_brings_its_properties_and_propositions() {
    let model = example("filter_lock.xml");
    let report = model.check(&[], &interpreted()).unwrap();
    let program = Sandbox::new().run("check models/filter_lock.xml --json").exits(1).json();
    for (result, expected) in report.results.iter().zip(program["results"].as_array().unwrap()) {
        assert_eq!(
            (&expected["name"], &expected["holds"]),
            (&json!(result.name), &json!(result.verdict == Verdict::Holds))
        );
    }
    let formula = report.results[0].formula.as_deref().unwrap();
    assert!(report.results.len() > 1 && model.check(&[Property::Reach(formula)], &interpreted()).is_ok());
}

/// It takes every state for new, and makes a mistake in insertion number `n`.
struct Careless {
    insertions: AtomicUsize,
    n: usize,
    forgets_handles: bool,
}

impl Store for Careless {
    fn handle_words(&self) -> usize {
        1
    }

    fn access(&self) -> Box<dyn Access + '_> {
        Box::new(self)
    }

    fn grow(&mut self, _: Crew<'_>) -> Result<(), Cutoff> {
        Ok(())
    }

    fn statistics(&self) -> Statistics {
        Statistics::default()
    }
}

impl Access for &Careless {
    fn fetch(&mut self, handles: &[u64], states: &mut [u64]) {
        states.copy_from_slice(handles);
    }

    fn insert(&mut self, states: &[u64], _: &[Edge], fresh: &mut Fresh, _: &mut Stopwatch) -> Result<(), Full> {
        fresh.positions.extend(0..states.len() as u32);
        if self.insertions.fetch_add(1, Relaxed) != self.n {
            fresh.handles.extend(states);
        } else {
            assert!(self.forgets_handles, "the store has a bug");
        }
        Ok(())
    }
}

#[test]
fn a_mistake_in_an_own_store_is_a_panic_and_neither_a_hang_nor_a_count() {
    for (n, forgets_handles) in [(0, true), (2, true), (2, false)] {
        let kind = Kind::own(move |_, _| Ok(Box::new(Careless { insertions: 0.into(), n, forgets_handles })));
        let explore = || example("hanoi.dve").explore(&interpreted().store(kind));
        assert!(catch_unwind(AssertUnwindSafe(explore)).is_err());
    }
}
