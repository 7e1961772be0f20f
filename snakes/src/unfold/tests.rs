//! The closure, with its cases for flushes, against the discovery, which only ever sees whole markings.

use std::collections::{BTreeSet, HashSet};

use spelunk_ir::semantics::{Semantics, State};

use super::*;
use crate::abcd;

const MOST_STATES: usize = 400;

fn random_model(rng: &mut fastrand::Rng) -> String {
    const INPUTS: [&str; 6] = [
        "a-(x), b>>(v)",
        "a?(x), b>>(v)",
        "b-(x), a>>(v)",
        "a-(x), a-(y), b>>(v)",
        "b?(x), b>>(v)",
        "c-(x, x), a>>(v)",
    ];
    const OUTPUTS: [&str; 9] = [
        "a<<(v)",
        "b<<(v)",
        "b+(x)",
        "a+((x + 1) % 3)",
        "b+(len(v))",
        "a<<([(k + x) % 3 for k in v])",
        "c+(x, len(v) % 2)",
        "b<<(k for k in v if k != x)",
        "a+(sum(v) % 3)",
    ];
    const GUARDS: [&str; 8] =
        ["True", "True", "x in v", "len(v) < 3", "not v or x", "v(1) != 1", "all(k <= x for k in v)", "x + 1 not in v"];
    let mut pick = |texts: &[&'static str]| texts[rng.usize(..texts.len())];
    let actions =
        [(); 3].map(|()| format!("[{}, {}, {} if {}]", pick(&INPUTS), pick(&OUTPUTS), pick(&OUTPUTS), pick(&GUARDS)));
    let buffers =
        "buffer a : enum(0, 1, 2) = 0, 1, 1\nbuffer b : enum(0, 1, 2) = 2\nbuffer c : object = [(0, 0), (0, 1)]";
    format!("{buffers}\n({}) * [False]", actions.join(" + "))
}

type Marking = BTreeSet<(String, i64)>;
type Edge = (Marking, String, Marking);

/// The edges from the markings that are not at the horizon, and those markings. There are none if they are too many.
fn graph(model: &Model) -> Option<(BTreeSet<Edge>, BTreeSet<Marking>)> {
    let marking = |state: &State| {
        let tokens = model.variables.iter().map(|place| place.name.clone()).zip(state.0.iter().copied());
        Marking::from_iter(tokens.filter(|&(_, tokens)| tokens != 0))
    };
    let (semantics, mut edges, mut expanded) = (Semantics::new(model), BTreeSet::new(), BTreeSet::new());
    let (mut seen, mut waiting) = (HashSet::from([semantics.initial()]), vec![semantics.initial()]);
    while let Some(source) = waiting.pop() {
        let Ok(steps) = semantics.successors(&source).inspect_err(|fault| assert!(is_horizon(&fault.kind), "{fault}"))
        else {
            continue;
        };
        expanded.insert(marking(&source));
        for step in steps {
            assert!(edges.insert((
                marking(&source),
                model.commands[step.command?].label.clone(),
                marking(&step.target)
            )));
            waiting.extend(seen.insert(step.target.clone()).then_some(step.target));
        }
        (seen.len() <= MOST_STATES).then_some(())?;
    }
    Some((edges, expanded))
}

fn lowered(ground: &Ground, modes: &Modes) -> Model {
    let mut legend = Legend::default();
    let mut lowering = Lowering::new(ground, modes, &mut legend);
    if ground.steps.is_empty() { lowering.net(&[]).0 } else { lowering.commands(&Vec::from_iter(&ground.steps)) }
}

#[test]
fn within_its_horizon_the_closure_has_the_steps_of_the_net() {
    let (polled, mut compared) = (&0.into(), 0);
    for seed in 0..150 {
        let text = random_model(&mut fastrand::Rng::with_seed(seed));
        let Unfolder { mut modes, mut discovery, .. } =
            Unfolder::new("m", abcd::read(&text, &[], None).unwrap().net, None);
        let budget = |modes: &Modes| Budget { end: modes.work + (1 << 16), go_on: &|| true, polled };
        let (first, spare) = (budget(&modes), Some(1 + seed as usize % 4));
        let closed = lowered(&closure::close(&mut modes, &discovery, first, spare).unwrap().0, &modes);
        let second = budget(&modes);
        discovery.run(&mut modes, second).unwrap();
        if !discovery.is_exhausted() {
            continue;
        }
        let discovered = lowered(&discovery.ground(&mut modes), &modes);
        let Some(((mut exact, _), (edges, expanded))) = graph(&discovered).zip(graph(&closed)) else { continue };
        exact.retain(|(source, ..)| expanded.contains(source));
        assert_eq!(edges, exact, "{text}");
        compared += edges.len();
    }
    assert!(compared > 300, "{compared}");
}

#[test]
fn the_table_of_an_assertion_about_an_infinite_buffer_keeps_to_the_budget() {
    let text = "buffer n : int = 0, 0\n[n-(x), n+(x + 1)] * [False]\nassert max(n) + sum(n) < 20";
    let mut unfolder = Unfolder::new("m", abcd::read(text, &[], None).unwrap().net, None);
    let Claim::Table { rows, is_whole, .. } = &unfolder.ground_with_claims(&|| true).unwrap().1[0] else { panic!() };
    assert_eq!((rows.len() as u64, is_whole), (FIRST_BUDGET / ROW_WORK, &false));
    assert!(rows.iter().any(|(_, truth)| *truth == Ok(false)));
}
