//! Models that hold their own expectation, in lines of the form `// key: value`.
//!
//! | key | value |
//! |---|---|
//! | `expect` | the counts of the state space |
//! | `ends` | values in the only deadlock, as `name=1,2` |
//! | `fault` | the message of a reachable fault; without it there is none |
//! | `violates` | the label of an assertion or an invariant that fails; all others hold |
//! | `warnings` | how many there are; without it, none |
//! | `overflow` | `wrap` |

use std::collections::HashSet;

use spelunk_dve::{Options, Overflow};
use spelunk_ir::semantics::{Fault, Semantics, State};

use crate::{files, model, path, read, read_with};

/// The reference semantics is too slow for more.
const MOST_STATES: usize = 50_000;

pub struct Space {
    pub states: HashSet<State>,
    pub transitions: usize,
    pub deadlocks: Vec<State>,
}

pub fn explore(semantics: &Semantics) -> Result<Space, Fault> {
    let mut open = vec![semantics.initial()];
    let mut space = Space { states: open.iter().cloned().collect(), transitions: 0, deadlocks: Vec::new() };
    while let Some(state) = open.pop() {
        let steps = semantics.successors(&state)?;
        space.transitions += steps.len();
        space.deadlocks.extend(steps.is_empty().then_some(state));
        open.extend(steps.into_iter().map(|step| step.target).filter(|target| space.states.insert(target.clone())));
    }
    Ok(space)
}

pub fn stated<'t>(text: &'t str, key: &str) -> Option<&'t str> {
    text.lines().find_map(|line| line.strip_prefix("// ")?.strip_prefix(key)?.strip_prefix(": "))
}

fn check(name: &str, text: &str) {
    assert!(["expect", "ends", "fault"].iter().any(|key| stated(text, key).is_some()), "{name} expects nothing");
    let overflow = if stated(text, "overflow") == Some("wrap") { Overflow::Wrap } else { Overflow::Error };
    let reading = read_with(text, &Options::default().with_overflow(overflow));
    let warnings = stated(text, "warnings").map_or(0, |count| count.parse().unwrap());
    assert_eq!(reading.diagnostics.len(), warnings, "{name}: {:?}", reading.diagnostics);
    let model = reading.model.unwrap();
    let states = stated(text, "expect").map_or(0, |counts| counts.split(['=', ' ']).nth(1).unwrap().parse().unwrap());
    if MOST_STATES < states {
        return;
    }
    let semantics = Semantics::new(&model);
    let outcome = explore(&semantics);
    assert_eq!(outcome.as_ref().err().map(Fault::to_string).as_deref(), stated(text, "fault"), "{name}");
    if let Ok(space) = outcome {
        check_space(name, text, &semantics, &space);
    }
}

fn check_space(name: &str, text: &str, semantics: &Semantics, Space { states, transitions, deadlocks }: &Space) {
    if let Some(counts) = stated(text, "expect") {
        let found = format!("states={} transitions={transitions} deadlocks={}", states.len(), deadlocks.len());
        assert_eq!(found, counts, "{name}");
    }
    for equation in stated(text, "ends").into_iter().flat_map(str::split_whitespace) {
        let [end] = deadlocks.as_slice() else { panic!("{name} has {} deadlocks", deadlocks.len()) };
        let (variable, _) = equation.split_once('=').unwrap();
        let (id, _) = semantics.model().variables.entries().find(|(_, it)| it.name == variable).unwrap();
        let values: Vec<_> = semantics.values(end, id).iter().map(i64::to_string).collect();
        assert_eq!(format!("{variable}={}", values.join(",")), equation, "{name}");
    }
    let fails = |condition| states.iter().any(|state| semantics.evaluate(condition, state).unwrap() == 0);
    let invariants = Vec::from_iter(semantics.model().invariants());
    let violated = invariants.iter().filter(|it| fails(&it.condition)).map(|it| it.label.as_str());
    assert_eq!(Vec::from_iter(violated), Vec::from_iter(stated(text, "violates")), "{name}");
}

#[test]
fn corners_of_the_language() {
    files("tests/models").iter().for_each(|(name, text)| check(name, text));
}

#[test]
fn example_models() {
    files("../models").iter().for_each(|(name, text)| check(name, text));
}

#[test]
fn examples_in_the_manual() {
    for page in ["../docs/reference/dve.md", "../docs/reference/typed-dve.md"] {
        let manual = std::fs::read_to_string(path(page)).unwrap().replace('\r', "");
        let blocks = manual.split("```dve").skip(1).map(|rest| rest.split("```").next().unwrap());
        let examples: Vec<_> = blocks.map(|block| block.split_once('\n').unwrap().1).collect();
        assert!(!examples.is_empty());
        examples.iter().for_each(|example| check(example, example));
    }
}

#[test]
fn the_philosophers_formula_holds_at_smaller_tables() {
    let text = std::fs::read_to_string(path("../models/philosophers.dve")).unwrap();
    let formula = |n: usize| {
        let third = 3usize.pow(n as u32 - 1);
        format!("states={} transitions={} deadlocks=1", 3 * third - 1, 2 * n * third - n)
    };
    let philosophers: Vec<_> = text.split("process ").skip(1).collect();
    assert_eq!(stated(&text, "expect").unwrap(), formula(philosophers.len()));
    for n in 2..=7 {
        let seated = philosophers[..n].join("process ").replace(&format!("fork[{n}]"), "fork[0]");
        check("philosophers", &format!("// expect: {}\nbyte fork[{n}]; process {seated} system async;", formula(n)));
    }
}

#[test]
fn line_ends_and_a_byte_order_mark_change_nothing() {
    for (name, text) in files("tests/models") {
        let text = text.replace('\r', "");
        for saved in [text.replace('\n', "\r\n"), text.replace('\n', "\r"), format!("\u{feff}{text}")] {
            assert_eq!(model(&saved), model(&text), "{name}");
        }
    }
}

#[test]
fn a_model_without_one_of_its_characters_is_read_or_refused_with_a_reason() {
    for (name, text) in files("tests/models") {
        for (at, character) in text.char_indices().skip(text.find('\n').unwrap()) {
            let reading = read(&[&text[..at], &text[at + character.len_utf8()..]].concat());
            let refused = reading.diagnostics.iter().any(|it| it.severity == spelunk_ir::Severity::Error);
            assert_eq!(reading.model.is_none(), refused, "{name} without byte {at}");
        }
    }
}
