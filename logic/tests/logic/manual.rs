//! The examples of `docs/reference/properties.md`.

use spelunk_ir::semantics::Semantics;
use spelunk_logic::properties::{self, Property};
use spelunk_logic::random::Kripke;
use spelunk_logic::{Atoms, Budget, Scope, hoa};

use crate::dve;

const MANUAL: &str = include_str!("../../../docs/reference/properties.md");
const MODEL: &str = include_str!("../../../models/peterson.dve");

fn block(language: &str) -> &'static str {
    MANUAL.split_once(&format!("```{language}")).unwrap().1.split_once("```").unwrap().0.trim()
}

#[test]
fn formulas_are_read_as_shown() {
    let model = dve(MODEL);
    let table = MANUAL.split_once("| written | read |").unwrap().1.lines().skip(2).take_while(|row| !row.is_empty());
    let rows: Vec<Vec<_>> = table.map(|row| row.split('`').collect()).collect();
    assert!(rows.len() > 2);
    for (number, row) in rows.iter().enumerate() {
        let parsed = Scope::new(&model).ltl(row[1]).unwrap();
        assert_eq!(
            (parsed.to_string(), !parsed.warnings.is_empty()),
            (row[3].replace('\\', ""), number + 2 >= rows.len())
        );
    }
}

#[test]
fn the_file_has_the_answers_in_its_comments() {
    let (model, text) = (dve(MODEL), block("properties"));
    let (mut scope, file) = (Scope::new(&model), properties::read(text).unwrap());
    for definition in &file.definitions {
        scope.define(definition.name, spelunk_dve::read_expression(&definition.text, &model).0.unwrap());
    }
    let graph = |atoms: &Atoms| Kripke::new(&model, atoms, 100).unwrap();
    let (plain, semantics) = (graph(&Atoms::default()), Semantics::new(&model));
    let values = |expr| Vec::from_iter(plain.states.iter().map(|state| semantics.evaluate(&expr, state).unwrap()));
    let verdict = |holds| if holds { "holds" } else { "fails" }.to_owned();
    for (kind, entry) in &file.properties {
        let answer = match scope.property(*kind, &entry.text).unwrap().value {
            Property::DeadlockFree => verdict(!plain.successors.iter().any(Vec::is_empty)),
            Property::Reach(goal) => verdict(values(goal).iter().any(|&value| value != 0)),
            Property::Invariant(claim) => verdict(!values(claim).contains(&0)),
            Property::Bound(expr) => values(expr).iter().max().unwrap().to_string(),
            Property::Bounds(_) => unreachable!("only XML has these"),
            Property::Ltl(claim) => verdict(graph(&claim.atoms).satisfies_ltl(&claim.formula)),
            Property::Ctl(claim) => verdict(graph(&claim.atoms).satisfies_ctl(&claim.formula)),
        };
        assert_eq!(text[entry.start..].lines().next().unwrap().split_once("# ").unwrap().1, answer, "{}", entry.name);
    }
}

#[test]
fn the_automaton_is_the_one_that_is_built() {
    let model = dve(MODEL);
    let scope = Scope::new(&model);
    let claim = scope.ltl("G (P0.wait -> F P0.critical)").unwrap().value;
    let automaton = claim.violations(Budget::default()).unwrap();
    let written = hoa::write(&automaton, &claim.atoms.iter().map(|atom| atom.text.clone()).collect());
    assert_eq!(Vec::from_iter(written.lines()), Vec::from_iter(block("hoa").lines()));
    assert_eq!(hoa::read(block("hoa"), &scope, Budget::default()).unwrap().0.formula.states().len(), 2);
}
