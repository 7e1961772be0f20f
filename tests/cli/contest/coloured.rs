//! Examinations are about the coloured nodes, not about those of the unfolding.

use crate::inputs::coloured::{FORMS, arc, net, one, place, successor, variable};
use crate::support::Sandbox;

/// Checks `ReachabilityDeadlock`, `OneSafe`, `StableMarking`, `QuasiLiveness` and `Liveness`, and then `StateSpace`.
fn check(nodes: &[String], properties: &str, figures: &str) {
    let sandbox = Sandbox::with("model.pnml", net(&["a", "b", "c"], nodes));
    for form in FORMS {
        let names = ["ReachabilityDeadlock", "OneSafe", "StableMarking", "QuasiLiveness", "Liveness"];
        names
            .into_iter()
            .zip(properties.split(' '))
            .for_each(|(name, it)| _ = sandbox.sit(name, &[], form).answers(it));
        sandbox.sit("StateSpace", &[], form).answers(figures);
    }
}

fn step(name: &str, from: &str, to: &str, gives: &str) -> String {
    format!("<transition id='{name}'/>{}{}", arc(from, name, &variable()), arc(name, to, gives))
}

#[test]
fn a_place_is_stable_if_only_its_colours_change() {
    check(&[place("P", &one(0)), step("t", "P", "P", &successor())], "FALSE TRUE TRUE TRUE TRUE", "3 3 1 1");
}

#[test]
fn a_transition_is_live_if_one_binding_is() {
    check(&[place("P", &one(0)), step("t", "P", "P", &variable())], "FALSE TRUE TRUE TRUE TRUE", "1 1 1 1");
}

#[test]
fn a_transition_that_unfolds_to_nothing_is_dead_and_a_place_that_does_is_stable() {
    let nodes = [
        [place("P", &one(0)), place("Q", ""), place("Empty", "")],
        [step("t", "P", "Q", &variable()), step("u", "Q", "P", &variable()), step("v", "Empty", "P", &variable())],
    ];
    check(nodes.as_flattened(), "FALSE TRUE TRUE FALSE FALSE", "2 2 1 1");
}

#[test]
fn a_constant_place_with_a_token_of_each_colour_counts_and_is_not_safe() {
    let nodes = [place("P", "<all><usersort declaration='S'/></all>"), step("t", "P", "P", &variable())];
    check(&nodes, "FALSE FALSE TRUE TRUE TRUE", "1 3 1 3");
}

#[test]
fn an_atom_sums_the_colours_and_asks_for_any_binding() {
    let sandbox = Sandbox::new();
    sandbox.write("model.pnml", sandbox.read("models/coloured-philosophers.pnml"));
    for form in FORMS {
        sandbox.sit("UpperBounds", &["place-bound(Eat)", "place-bound(Wait)"], form).answers("2 5");
        let formulas = [
            "exists-path(finally(conjunction(is-fireable(put_down) is-fireable(take_right))))",
            "all-paths(globally(integer-le(tokens-count(Wait) 4)))",
        ];
        sandbox.sit("ReachabilityFireability", &formulas, form).answers("TRUE FALSE");
    }
}

#[test]
fn each_answer_says_how_many_threads_ran_and_whether_the_net_was_unfolded() {
    for (arguments, words) in [
        ("conveyor.pnml --threads 1", "SEARCH SEQUENTIAL_PROCESSING\n"),
        ("coloured-philosophers.pnml --threads 2", "SEARCH UNFOLDING_TO_PT PARALLEL_PROCESSING\n"),
        ("coloured-philosophers.pnml --threads 2 --disable unfolding", "SEARCH PARALLEL_PROCESSING\n"),
    ] {
        for examination in ["StateSpace", "ReachabilityDeadlock"] {
            Sandbox::new().sit(examination, &[], &format!("models/{arguments} --only search")).prints(words);
        }
    }
}
