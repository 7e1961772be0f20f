//! The translator, against direct evaluation on lassos.

use std::cell::Cell;

use spelunk_logic::random::{self, Lasso};
use spelunk_logic::{Budget, Refusal, ltl, parse_ltl};

use crate::{net, translate};

#[test]
fn an_automaton_accepts_the_lassos_that_satisfy_its_formula() {
    let model = net("a=1 b=1 c=1");
    for seed in 0..4000 {
        let text = random::ltl(&model, seed, 2 + seed as usize % 11);
        let (formula, atoms) = parse_ltl(&text).unwrap();
        let automaton = ltl::translate(&formula, Budget::default()).unwrap();
        for word in (0..25).map(|number| Lasso::random(atoms.len(), seed * 25 + number)) {
            assert_eq!(word.is_accepted_by(&automaton), word.satisfies(&formula), "{text} on {word:?}");
        }
    }
}

#[test]
fn familiar_formulas_get_their_least_automata() {
    for (text, states) in [
        ("true", 1),
        ("G a && F !a", 1),
        ("G a", 1),
        ("a U b", 2),
        ("X X a", 4),
        ("FG a", 2),
        ("FG (a && GF b && G a)", 3),
        ("GF a", 2),
        ("GXF a", 2),
        ("G (a -> F b)", 2),
        ("!G (a -> F b)", 2),
        ("GF a && GF b && GF c", 4),
    ] {
        let automaton = translate(text);
        assert_eq!(automaton.states().len(), states, "{text}");
        assert_eq!(automaton.is_empty(), text == "G a && F !a");
    }
}

#[test]
fn rules_that_pull_in_opposite_ways_come_to_rest() {
    for text in ["FG (a && F c && (G b || FG a))", "FG (GF c && a && G (b W FG a))", "FXG !((GF c <-> FX b) || GF a)"] {
        let (formula, automaton) = (parse_ltl(text).unwrap().0, translate(text));
        for word in (0..300).map(|seed| Lasso::random(3, seed)) {
            assert_eq!(word.is_accepted_by(&automaton), word.satisfies(&formula), "{text} on {word:?}");
        }
    }
}

#[test]
fn labels_are_irredundant() {
    let automaton = translate("G (a && b || !a && c || b && c || a && b && d)");
    assert_eq!(Vec::from_iter(automaton.states().first().unwrap().edges[0].label.iter().map(Vec::len)), [2, 2]);
}

fn conjunction(count: usize, conjunct: impl Fn(usize) -> String) -> String {
    Vec::from_iter((0..count).map(conjunct)).join(" && ")
}

#[test]
fn many_assumptions_of_fairness_stay_small() {
    let assumptions = conjunction(12, |number| format!("GF p{number}"));
    assert_eq!(translate(&format!("!({assumptions} -> GF q)")).states().len(), 14);
}

#[test]
fn the_deepest_formulas_fit_on_the_stack() {
    assert_eq!(translate(&format!("{}a", "X ".repeat(128))).states().len(), 130);
    assert_eq!(translate(&conjunction(990, |number| format!("G p{number}")).replace("&& G", "&&")).states().len(), 2);
}

#[test]
fn a_formula_past_a_limit_is_refused() {
    let refusal = |text: String, budget| ltl::translate(&parse_ltl(&text).unwrap().0, budget).unwrap_err();
    let eventualities = || conjunction(30, |number| format!("F p{number}"));
    assert_eq!(refusal(eventualities(), Budget::default().with_work(100_000)), Refusal::Work);
    assert_eq!(refusal(conjunction(1001, |number| format!("p{number}")), Budget::default()), Refusal::Symbols);
    assert_eq!(refusal(format!("G (a -> {}b)", "X ".repeat(20)), Budget::default()), Refusal::States);
    let goals = Vec::from_iter((0..65).map(|count| format!("a U (b && {}c)", "X ".repeat(count)))).join(" || ");
    assert_eq!(refusal(goals, Budget::default()), Refusal::AcceptanceSets);

    let polls = Cell::new(0);
    assert_eq!(refusal(eventualities(), Budget::new(&|| polls.replace(polls.get() + 1) == 3)), Refusal::Cancelled);
}
