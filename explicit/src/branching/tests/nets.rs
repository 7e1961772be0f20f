//! Live, reversible and sound.

use std::collections::BTreeSet;

use fastrand::Rng;
use spelunk_ir::CommandId;
use spelunk_ir::random;

use super::*;
use spelunk_trace::wording;

/// Enough for the small nets here, and few enough for a search from every state.
const MOST_STATES: usize = 400;

#[track_caller]
fn check(text: &str, question: Question, expected: &str, culprits: &[&str]) {
    let model = net(text);
    let answer = &answers(&model, &[question])[0];
    assert_eq!(summary(&model, answer), expected);
    assert_eq!(answer.culprits, culprits);
}

#[test]
fn transitions_that_can_die_are_named() {
    check("a=1; t: a -> b; u: b -> a", Question::Live, "true", &[]);
    let culprits =
        ["transitions `t` and `v` can become dead for good", "transition `t` cannot fire again after the trace"];
    check("a=1 x=1; t: a -> a; u: x -> x; v: a -> b", Question::Live, "false [v]", &culprits);
    let culprits = ["transition `t` can become dead for good", "transition `t` never fires at all"];
    check("a=1; t: b -> a; u: a -> a", Question::Live, "false []", &culprits);
}

#[test]
fn a_live_net_need_not_be_reversible() {
    let text = "a=2; t: a -> b; u: b b -> a b";
    check(text, Question::Live, "true", &[]);
    check(
        text,
        Question::Reversible,
        "false [t]",
        &["there is no way back to the start from 2 of the 3 reachable markings"],
    );
}

#[test]
fn an_unbounded_net_is_not_known_to_be_live_or_reversible() {
    let findings = findings(&net("; t: -> p; u: p ->"), &[Question::Live, Question::Reversible]);
    assert!(findings.iter().all(|finding| matches!(finding, Finding::Stopped(Stop::Unbounded(_)))));
}

#[test]
fn what_is_no_workflow_net_is_told_why() {
    for (text, flaws) in [
        ("i=1; t: i -> a; u: a -> i o", &["it has no source, since every place has an incoming arc"][..]),
        ("i=1; t: i -> a b", &["it needs a single sink, but places `a` and `b` have no outgoing arc"]),
        ("i=1; t: i -> o; u: -> o", &["no path leads from place `i` to transition `u`"]),
        (
            "i=1; t: i -> o a; u: a -> a",
            &["no path leads from place `a` to place `o`", "no path leads from transition `u` to place `o`"],
        ),
        ("i=2; t: i -> o", &["it must start with just one token, in place `i`, but has more in place `i`"]),
    ] {
        let culprits: Vec<_> = flaws.iter().map(|flaw| format!("no workflow net: {flaw}")).collect();
        check(text, Question::Sound, "false", &Vec::from_iter(culprits.iter().map(String::as_str)));
    }
}

#[test]
fn each_failing_condition_of_soundness_is_named() {
    let stuck = "no option to complete: a case can get to where no token will ever reach place `o`";
    let improper = "no proper completion: a token can reach place `o` while there are others, in place `b`";
    let dead = "dead transitions: no case fires transition `v`";
    check("i=1; t: i -> a b; u: a b -> o", Question::Sound, "true", &[]);
    check("i=1; t: i -> a; u: i -> b; v: a b -> o", Question::Sound, "false []", &[stuck, dead]);
    check("i=1; t: i -> a b; u: a -> o; v: b -> o", Question::Sound, "false [t u]", &[improper]);
    check("i=1; t: i -> a; u: a -> o; v: a a -> o", Question::Sound, "false", &[dead]);
    let pumped = "unbounded, so a case cannot always complete properly";
    check("i=1; t: i -> a; u: a -> a b; v: a b -> o", Question::Sound, "false [t u]", &[pumped]);
}

#[test]
fn a_net_without_tokens_starts_with_one_in_its_source() {
    check("; t: i -> a b; u: a b -> o", Question::Sound, "true", &[]);
    let culprits = [
        "no proper completion: a token can reach place `o` while there are others, in place `b`",
        "it goes wrong after `t`, `u`; to get a trace, give place `i` one token in the file, which has none",
    ];
    check("; t: i -> a b; u: a -> o; v: b -> o", Question::Sound, "false", &culprits);
}

#[test]
fn the_example_workflows_are_as_the_manual_says() {
    let manual = include_str!("../../../../docs/reference/properties.md");
    for (file, holds) in [("insurance-claim.pnml", true), ("hasty-shipping.pnml", false)] {
        let path = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../models").join(file);
        let net = spelunk_pnml::read_path(&path).unwrap().net.plain().unwrap();
        let model = spelunk_petri::lower(&net);
        let answer = &answers(&model, &[Question::Sound])[0];
        assert_eq!(answer.holds, holds);
        assert!(manual.contains(file) && answer.culprits.iter().all(|culprit| manual.contains(culprit)), "{answer:?}");
    }
}

/// For each state, the states that it reaches and the commands that those enable.
fn futures(model: &Model, kripke: &Kripke) -> Vec<(BTreeSet<usize>, BTreeSet<CommandId>)> {
    let semantics = Semantics::new(model);
    let steps: Vec<_> = kripke.states.iter().map(|state| semantics.successors(state).unwrap()).collect();
    let future = |start: usize| {
        let (mut seen, mut open) = (BTreeSet::from([start]), vec![start]);
        while let Some(state) = open.pop() {
            open.extend(kripke.successors[state].iter().filter(|&&next| seen.insert(next)));
        }
        let commands = seen.iter().flat_map(|&state| &steps[state]).filter_map(|step| step.command).collect();
        (seen, commands)
    };
    (0..steps.len()).map(future).collect()
}

/// Checks that `answer` has a shortest path to a `bad` state if there is one, and else holds.
#[track_caller]
fn check_against(model: &Model, kripke: &Kripke, answer: &Answer, bad: impl Fn(usize) -> bool) {
    assert_eq!(answer.path.as_ref().map(|path| path.steps.len()), distance(kripke, &bad));
    assert_eq!(answer.holds, answer.path.is_none());
    assert!(answer.path.iter().all(|path| bad(visited(model, kripke, path)[path.steps.len()])));
}

#[test]
fn random_nets_are_live_and_reversible_as_defined() {
    let mut kinds = BTreeSet::new();
    for model in (0..200).map(random::net) {
        let Ok(kripke) = Kripke::new(&model, &Default::default(), MOST_STATES) else { continue };
        let (futures, answers) = (futures(&model, &kripke), answers(&model, &[Question::Live, Question::Reversible]));
        let is_dead = |command, state: usize| !futures[state].1.contains(&command);
        let mortal: Vec<_> =
            model.commands.ids().filter(|&command| (0..futures.len()).any(|state| is_dead(command, state))).collect();
        check_against(&model, &kripke, &answers[0], |state| {
            mortal.first().is_some_and(|&command| is_dead(command, state))
        });
        assert!(mortal.is_empty() || answers[0].culprits[0].starts_with(&wording::transitions(&model, &mortal)));
        check_against(&model, &kripke, &answers[1], |state| !futures[state].0.contains(&0));
        kinds.insert((answers[0].holds, answers[1].holds));
    }
    spelunk_ir::floor!(kinds.len() >= 3, "{kinds:?}");
}

/// A chain from the source `p0` to the sink, which makes it a workflow net, and some more arcs and transitions.
fn random_workflow(seed: u64) -> Model {
    let mut rng = Rng::with_seed(seed);
    let sink = rng.u32(2..6);
    let transition = |number: u32| {
        let (from, to) = if number < sink { (number, number + 1) } else { (rng.u32(..sink), rng.u32(1..=sink)) };
        let [more_in, more_out] = [0..sink, 1..sink + 1]
            .map(|places| if rng.u32(..6) == 0 { format!("p{}", rng.u32(places)) } else { String::new() });
        format!("; t{number}: p{from} {more_in} -> p{to} {more_out}")
    };
    let transitions: String = (0..sink + seed as u32 % 4).map(transition).collect();
    net(&format!("p0=1 p{sink}=0{transitions}"))
}

#[test]
fn random_workflow_nets_are_sound_as_defined() {
    let mut first_words = BTreeSet::new();
    for model in (0..150).map(random_workflow) {
        let answer = &answers(&model, &[Question::Sound])[0];
        first_words.insert(answer.culprits.first().map(|culprit| culprit[..9].to_owned()));
        let Ok(kripke) = Kripke::new(&model, &Default::default(), MOST_STATES) else {
            assert!(!answer.holds && answer.culprits[0].starts_with("unbounded"), "{answer:?}");
            continue;
        };
        let futures = futures(&model, &kripke);
        let is_over = |state: usize| kripke.states[state].0[1] > 0;
        let is_final = |state: usize| is_over(state) && kripke.states[state].0.iter().sum::<i64>() == 1;
        let can_reach =
            |state: usize, goal: &dyn Fn(usize) -> bool| futures[state].0.iter().any(|&future| goal(future));
        let completes =
            (0..futures.len()).all(|state| can_reach(state, &is_final) && is_over(state) == is_final(state));
        assert_eq!(answer.holds, completes && futures[0].1.len() == model.commands.len());
        if can_reach(0, &|state| !can_reach(state, &is_over)) {
            check_against(&model, &kripke, answer, |state| !can_reach(state, &is_over));
        } else if !completes {
            check_against(&model, &kripke, answer, |state| is_over(state) && !is_final(state));
        }
    }
    assert_eq!(first_words.len(), 5, "{first_words:?}");
}

#[test]
fn a_deadlock_or_a_marking_near_the_start_settles_questions_about_an_unbounded_net() {
    let text = "a=1; make: a -> a p; use: p p -> q; stop: a -> d";
    check(text, Question::Live, "false [stop]", &["every transition can become dead for good"]);
    check(text, Question::Reversible, "false [stop]", &["there is no way back to the start from a deadlock"]);
    let model = net(text);
    for (formula, expected) in [
        ("EF q == 1", "true [make make use]"),
        ("AG EF a == 1", "false [stop]"),
        ("AF p > 0", "false [stop]"),
        ("EF AX false", "true [stop]"),
    ] {
        assert_eq!(summary(&model, &answers(&model, &[ctl(&model, formula)])[0]), expected, "{formula}");
    }
    for formula in ["AG a + d == 1", "AG EF d == 1", "EG a == 1"] {
        assert!(matches!(findings(&model, &[ctl(&model, formula)])[0], Finding::Stopped(_)), "{formula}");
    }
}
