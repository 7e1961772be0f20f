//! Levels skip bindings. Trying every binding is the judge.

use spelunk_ir::semantics::Semantics;
use spelunk_ir::{Command, Expr, Model, Stmt, TempId, random, verify};

/// The guard of `command` with its binders at `values`, as the effect of a command that fails where the guard is false.
fn probe(command: &Command, values: &[u32]) -> Command {
    let set = (0..).zip(values).map(|(binder, &value)| Stmt::Let(TempId(binder), Expr::Const(value.into())));
    let test = Stmt::If(Expr::And(command.guard.clone()), Vec::new(), vec![Stmt::Fail("false".into())]);
    Command { effect: set.chain([test]).collect(), ..Command::default() }
}

#[test]
fn levels_find_the_bindings_that_trying_all_finds() {
    let mut found = 0;
    for seed in 0..300 {
        let model = random::program_with_binders(seed);
        let semantics = Semantics::new(&model);
        let state = semantics.initial();
        for command in model.commands.iter() {
            let domain = &command.binders.domain;
            let all = Vec::from_iter((0..domain.size()).map(|number| Vec::from_iter(domain.values(number))));
            let results = Vec::from_iter(all.iter().map(|values| semantics.fire(&probe(command, values), &state)));
            let faults = results.iter().any(|result| result.as_ref().is_err_and(|fault| fault.to_string() != "false"));
            let Ok(bindings) = semantics.bindings(command, &state).collect::<Result<Vec<_>, _>>() else {
                assert!(faults, "seed {seed}");
                continue;
            };
            let mut bindings =
                Vec::from_iter(bindings.iter().map(|&binding| Vec::from_iter(command.binders.values(binding))));
            bindings.sort();
            let expected =
                all.iter().zip(&results).filter(|(_, result)| result.is_ok()).map(|(values, _)| values.clone());
            assert_eq!((&bindings, faults), (&expected.collect(), false), "seed {seed}");
            assert_eq!(semantics.evaluate(&command.enabled(), &state), Ok((!bindings.is_empty()).into()));
            found += bindings.len();
        }
    }
    spelunk_ir::floor!(found > 200);
}

#[test]
fn binders_survive_the_text_form() {
    for model in (0..100).map(random::program_with_binders) {
        assert_eq!(verify(&model), Ok(()));
        assert_eq!(model.to_string().parse::<Model>(), Ok(model));
    }
}

#[test]
fn the_fixture_of_a_coloured_net_is_read_and_printed() {
    let text = include_str!("../fixtures/coloured.v1.ir");
    let model: Model = text.parse().unwrap();
    assert_eq!(model.to_string(), text);
    let (semantics, command) = (Semantics::new(&model), model.commands.first().unwrap());
    let state = semantics.initial();
    let labels =
        Vec::from_iter(semantics.bindings(command, &state).map(|binding| command.label_under(binding.unwrap())));
    assert_eq!(labels, ["paint(c=red, n=1)", "paint(c=red, n=2)"]);
    assert_eq!(semantics.evaluate(&model.places()[0].tokens, &state), Ok(2));
}

#[test]
fn the_nodes_of_a_coloured_net_must_cover_it() {
    let text = include_str!("../fixtures/coloured.v1.ir");
    for (old, new, complaint) in [
        ("= [0: Pots]", "= [1: Pots]", "in the order of its colours"),
        ("= [0: Pots]", "= []", "part of one multiset"),
        ("= 0 to 1", "= 0 to 2", "divide up the commands"),
        ("sort 2 from 1", "sort 0 from 1", "at least one value"),
        ("for [c, n]", "for [c]", "one name and one sort"),
        ("when Pots[$0] >= 1", "when exists($5 < 2, 1)", "may ask for a deadlock or a binding"),
    ] {
        let error = text.replace(old, new).parse::<Model>().unwrap_err();
        assert!(error.message.contains(complaint), "{new}: {error}");
    }
}
