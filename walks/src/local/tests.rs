//! Random models and formulas against the naive checker, and nets that are too large for it.

use std::rc::Rc;

use spelunk_ir::semantics::Semantics;
use spelunk_ir::{Change, Command, Transfer, random};
use spelunk_logic::ctl::{CtlOp, GlobalFacts, Quantifier};
use spelunk_logic::random::Kripke;
use spelunk_logic::{Atoms, Scope};
use spelunk_runtime::Control;
use spelunk_runtime::memory::Budget;

use super::algebra::Algebra;
use super::prover::{LEAST, Prover};
use super::*;

fn within<T>(max_states: u64, seed: u64, run: impl FnOnce(&Limits<'_>) -> T) -> T {
    run(&Limits { control: &Control::default(), budget: &Budget::new(1 << 30), max_states, seed })
}

fn models(count: u64) -> impl Iterator<Item = (u64, Model, Kripke)> {
    let special = |seed| spelunk_petri::lower(&spelunk_petri::random::net(seed));
    (0..count).filter_map(move |seed| {
        let model =
            Model { property: None, ..[random::net, special, random::net, random::program][seed as usize % 4](seed) };
        let kripke = Kripke::new(&model, &Atoms::default(), 300).ok()?;
        Some((seed, model, kripke))
    })
}

/// The numbers of the states on a path, which must replay.
fn visited(model: &Model, kripke: &Kripke, steps: &[CommandId]) -> Vec<usize> {
    let (semantics, mut states) = (Semantics::new(model), vec![0]);
    for &step in steps {
        let (command, source) = (&model.commands[step], states[states.len() - 1]);
        assert_eq!(semantics.enabled(command, &kripke.states[source]), Ok(true));
        let target = semantics.fire(command, &kripke.states[source]).unwrap();
        states.extend(kripke.successors[source].iter().find(|&&next| kripke.states[next] == target));
    }
    states
}

/// Whether a path with these `states` shows the value of the outermost operator, if that is a claim about one path.
fn shows(kripke: &Kripke, formula: &Ctl, value: bool, states: &[usize], is_lasso: bool) -> bool {
    let operator = match formula {
        Ctl::Not(operand) => return shows(kripke, operand, !value, states, is_lasso),
        Ctl::Temporal(operator) => &**operator,
        _ => return true,
    };
    let (CtlOp::Next(paths, f) | CtlOp::Finally(paths, f) | CtlOp::Globally(paths, f) | CtlOp::Until(paths, _, f)) =
        operator;
    let (f, is_maximal) = (kripke.ctl_states(f), is_lasso || kripke.successors[states[states.len() - 1]].is_empty());
    let always = is_maximal && states.iter().all(|&state| f[state] == value);
    match (operator, value) {
        _ if (*paths == Quantifier::Exists) != value => true,
        (CtlOp::Next(..), _) => states.len() > 1 && f[states[1]] == value,
        (CtlOp::Finally(..), true) | (CtlOp::Globally(..), false) => states.iter().any(|&state| f[state] == value),
        (CtlOp::Finally(..) | CtlOp::Globally(..), _) => always,
        (CtlOp::Until(_, before, _), _) => {
            let before = kripke.ctl_states(before);
            states.iter().find(|&&state| f[state] || !before[state]).map_or(always && !value, |&end| f[end] == value)
        }
    }
}

#[test]
fn random_verdicts_are_those_of_the_naive_checker() {
    let (mut verdicts, mut paths, mut lassos) = ([0; 2], 0, 0);
    for (seed, model, mut kripke) in models(300) {
        let semantics = Semantics::new(&model);
        for number in 0..16 {
            let text = spelunk_logic::random::ctl(&model, 16 * seed + number, 1 + number as usize / 2);
            let question = Scope::new(&model).ctl(&text).unwrap().value;
            let Some(finding) = within(u64::MAX, seed, |limits| decide(&model, &question, limits)) else {
                assert!(!model.is_net(), "seed {seed}: {text}");
                continue;
            };
            let Ok(Decision { holds, steps }) = finding else { panic!("seed {seed}: {text}") };
            let letter =
                |state| question.atoms.iter().map(|atom| semantics.evaluate(&atom.expr, state) != Ok(0)).collect();
            kripke.letters = kripke.states.iter().map(letter).collect();
            assert_eq!(holds, kripke.satisfies_ctl(&question.formula), "seed {seed}: {text}");
            verdicts[usize::from(holds)] += 1;
            let Some((steps, knot)) = steps else { continue };
            let states = visited(&model, &kripke, &steps);
            assert!(knot.is_none_or(|knot| knot < steps.len() && states[knot] == states[steps.len()]));
            assert!(shows(&kripke, &question.formula, holds, &states, knot.is_some()), "seed {seed}: {text} {steps:?}");
            paths += usize::from(!steps.is_empty());
            lassos += usize::from(knot.is_some());
        }
    }
    spelunk_ir::floor!(
        verdicts.iter().all(|&count| count > 500) && paths > 150 && lassos > 15,
        "{verdicts:?} {paths} {lassos}"
    );
}

/// The root is often decided early, so here every subformula is asked in many states, with one memory.
#[test]
fn every_attempt_is_right_in_every_state() {
    for (seed, model, mut kripke) in models(200).filter(|case| is_faultless(&case.1)) {
        let semantics = Semantics::new(&model);
        for number in 0..6 {
            let text = spelunk_logic::random::ctl(&model, 6 * seed + number, 1 + number as usize);
            let Temporal { formula: ctl, atoms } = Scope::new(&model).ctl(&text).unwrap().value;
            let letter = |state| atoms.iter().map(|atom| semantics.evaluate(&atom.expr, state) != Ok(0)).collect();
            kripke.letters = kripke.states.iter().map(letter).collect();
            let (expected, mut formula) = (kripke.ctl_states(&ctl), NormalForm::default());
            let root = formula.add(&ctl);
            within(u64::MAX, seed, |limits| {
                let mut prover = Prover::new(&model, &atoms, Rc::new(formula), limits, 0).unwrap();
                for _ in 0..30 {
                    let state = visited(&model, &kripke, prover.stepper.path()).pop().unwrap();
                    let (wanted, end) = (prover.rng.bool(), prover.work() + (LEAST << prover.rng.u32(..10)));
                    let value = prover.prove(root.is(wanted), end).unwrap();
                    assert!(value.is_none_or(|value| (value == wanted) == expected[state]), "seed {seed}: {text}");
                    match prover.rng.choice(prover.stepper.enabled().to_vec()).filter(|_| prover.rng.u8(..8) > 0) {
                        Some(step) => prover.fire(step).unwrap(),
                        None => prover.forget(number % 2 == 0),
                    }
                }
            });
        }
    }
}

/// Takes away the transitions that lead back to an earlier place, or adds the inverse of each.
fn reshaped(mut model: Model, is_reversible: bool) -> Model {
    let transfers = Vec::from_iter(model.commands.iter().filter_map(Transfer::of));
    let inverse = |Transfer { changes }: &Transfer| Transfer {
        changes: changes
            .iter()
            .map(|change| Change { needs: change.needs + change.adds, adds: -change.adds, ..*change })
            .collect(),
    };
    let descends = |transfer: &&Transfer| {
        transfer.changes.iter().find(|change| change.adds != 0).is_some_and(|change| change.adds < 0)
    };
    let transfers = match is_reversible {
        true => transfers.iter().flat_map(|transfer| [transfer.clone(), inverse(transfer)]).collect(),
        false => Vec::from_iter(transfers.iter().filter(descends).cloned()),
    };
    let command = |(number, transfer): (usize, &Transfer)| Command {
        label: format!("t{number}"),
        guard: transfer.guard(),
        effect: transfer.effect(),
        ..Command::default()
    };
    (model.commands, model.facts, model.aliases) =
        (transfers.iter().enumerate().map(command).collect(), Default::default(), Vec::new());
    model
}

#[test]
fn what_the_structure_shows_keeps_the_verdict() {
    let (mut constants, mut strong, mut reversible) = (0, 0, 0);
    for (seed, model, _) in models(240).filter(|case| case.1.is_net() && case.1.commands.len() < 40) {
        let model = if seed % 3 == 0 { model } else { reshaped(model, seed % 3 == 1) };
        for number in 0..6 {
            let text = spelunk_logic::random::ctl(&model, 6 * seed + number, 1 + number as usize);
            let Temporal { formula: ctl, atoms } = Scope::new(&model).ctl(&text).unwrap().value;
            let (Ok(kripke), mut formula) = (Kripke::new(&model, &atoms, 300), NormalForm::default()) else { break };
            let root = formula.add(&ctl);
            let mut findings =
                GlobalFacts { is_reversible: structure::is_reversible(&model), ..GlobalFacts::default() };
            Algebra::new(&model, &atoms).unwrap().examine(&formula, root, 5, &Control::default(), &mut findings);
            constants += findings.constants.keys().filter(|&&node| !formula.is_plain(node.into())).count();
            (strong, reversible) = (strong + findings.strong.len(), reversible + usize::from(findings.is_reversible));
            let (formula, root) = formula.rewritten(root, &findings);
            let verdict = within(u64::MAX, seed, |limits| Inquiry::new(&model, &atoms, limits).decide(formula, root));
            assert_eq!(verdict.unwrap().holds, kripke.satisfies_ctl(&ctl), "seed {seed}: {text}");
        }
    }
    spelunk_ir::floor!(constants > 50 && strong > 5 && reversible > 50, "{constants} {strong} {reversible}");
}

#[test]
fn a_death_is_found_in_each_net_that_is_not_live() {
    let mut verdicts = [0; 2];
    for (seed, model, kripke) in models(200).filter(|case| case.1.is_net()) {
        let semantics = Semantics::new(&model);
        let can_fire = |transition: &spelunk_ir::Transition<'_>| {
            let fires =
                |state| transition.commands().any(|id| semantics.enabled(&model.commands[id], state) == Ok(true));
            let mut labelled = kripke.clone();
            labelled.letters = kripke.states.iter().map(|state| vec![fires(state)].into()).collect();
            labelled.ctl_states(&CtlOp::Finally(Quantifier::Exists, Ctl::Atom(spelunk_logic::AtomId(0))).into())
        };
        if model.commands.len() > 40 {
            continue;
        }
        let finding = within(u64::MAX, seed, |limits| refute_liveness(&model, limits));
        verdicts[usize::from(finding.is_none())] += 1;
        match finding {
            None => assert!(
                model.transitions().iter().all(|transition| !can_fire(transition).contains(&false)),
                "seed {seed}"
            ),
            Some(Ok((steps, dead))) => {
                let end = visited(&model, &kripke, &steps).pop().unwrap();
                assert!(!can_fire(&model.transitions()[dead])[end], "seed {seed}");
            }
            Some(Err(stop)) => panic!("seed {seed}: {stop:?}"),
        }
    }
    spelunk_ir::floor!(verdicts.iter().all(|&count| count > 3), "{verdicts:?}");
}
