//! Verdicts on models: the product and the normal form against the naive checkers, and all of them against known answers.

use spelunk_ir::{IdVec, Model, verify};
use spelunk_logic::ctl::{Node, NodeId, NormalForm, Term, Until};
use spelunk_logic::random::{self, Kripke, has_accepting_cycle};
use spelunk_logic::{Atoms, Budget, Scope};

use crate::{dve, net};

const MAX_STATES: usize = 150;

fn ltl_holds(model: &Model, text: &str) -> bool {
    let claim = Scope::new(model).ltl(text).unwrap().value;
    let automaton = claim.violations(Budget::default()).unwrap();
    let product = automaton.attach(model.clone(), &claim.atoms).unwrap();
    verify(&product).unwrap();
    let system = Model { property: None, ..model.clone() };
    let holds = Kripke::new(&system, &claim.atoms, MAX_STATES).unwrap().satisfies_ltl(&claim.formula);
    assert_eq!(has_accepting_cycle(&product, usize::MAX), Ok(!holds), "{text} on {model}");
    holds
}

fn ctl_holds(model: &Model, text: &str) -> bool {
    let claim = Scope::new(model).ctl(text).unwrap().value;
    let graph = Kripke::new(model, &claim.atoms, MAX_STATES).unwrap();
    for mut formula in [NormalForm::default(), NormalForm::keeping_paths()] {
        let root = formula.add(&claim.formula);
        let states = Vec::from_iter(label(&formula, &graph)[root.node].iter().map(|&value| value == root.holds));
        assert_eq!(states, graph.ctl_states(&claim.formula), "{text} on {model}");
    }
    graph.satisfies_ctl(&claim.formula)
}

/// Computes where each node holds, as its documentation says.
fn label(formula: &NormalForm, graph: &Kripke) -> IdVec<NodeId, Vec<bool>> {
    let mut sets: IdVec<NodeId, Vec<bool>> = IdVec::default();
    for node in formula.nodes.iter() {
        let holds = |term: Term, state: usize| sets[term.node][state] == term.holds;
        let contains = |z: &[bool], state: usize| match *node {
            Node::Atom(atom) => graph.letters[state][atom],
            Node::And(ref operands) => operands.iter().all(|&operand| holds(operand, state)),
            Node::Next(operand) => graph.successors[state].iter().any(|&next| holds(operand, next)),
            Node::Until(Until { through, goal, is_weak }) => {
                let successors = &graph.successors[state];
                let goes_on = is_weak && successors.is_empty() || successors.iter().any(|&next| z[next]);
                holds(goal, state) || holds(through, state) && goes_on
            }
        };
        let mut z = vec![matches!(node, Node::Until(Until { is_weak: true, .. })); graph.states.len()];
        while let Some(state) = (0..z.len()).find(|&state| contains(&z, state) != z[state]) {
            z[state] ^= true;
        }
        sets.push(z);
    }
    sets
}

#[test]
fn random_formulas_on_random_models() {
    let mut outcomes = [[0; 2]; 2];
    for seed in 0..500 {
        let model = if seed % 2 == 0 { spelunk_ir::random::net(seed) } else { spelunk_ir::random::program(seed) };
        let model = Model { property: None, ..model };
        if Kripke::new(&model, &Atoms::default(), MAX_STATES).is_ok() {
            for seed in seed * 4..seed * 4 + 4 {
                outcomes[0][usize::from(ltl_holds(&model, &random::ltl(&model, seed, 1 + seed as usize % 7)))] += 1;
                outcomes[1][usize::from(ctl_holds(&model, &random::ctl(&model, seed, 1 + seed as usize % 7)))] += 1;
            }
        }
    }
    spelunk_ir::floor!(outcomes.as_flattened().iter().all(|&count| count > 200), "{outcomes:?}");
}

#[test]
fn known_answers_of_ltl() {
    let (cycle, two) = ("a=1 b=0 c=1 d=0 t1:a>b t2:b>a t3:c>d", "a=1 b=0 c=1 d=0 t1:a>b t2:c>d");
    for (model, text, holds) in [
        (cycle, "G d==0", false),
        (cycle, "F d==1", false),
        (cycle, "FG a==1 or FG b==1", false),
        (cycle, "GF a==1 and GF b==1", true),
        (cycle, "G (a==0 or a!=0)", true),
        (two, "X b==1", false),
        (two, "X b==0", false),
        (two, "a==1 and XXXX deadlock and FG !fireable(t1, t2)", true),
        ("p=1", "X p==1", true),
        ("p=1", "F p==0", false),
    ] {
        assert_eq!(ltl_holds(&net(model), text), holds, "{text}");
    }
}

#[test]
fn known_answers_of_ctl() {
    let model = net("p=1 q=0 z=5 t:p>q");
    for (text, holds) in [
        ("AX !(p==1)", true),
        ("EX p==1", false),
        ("AG q==0", false),
        ("AG z==5", true),
        ("EX EX true", false),
        ("AX AX false", true),
        ("EG z==5", true),
        ("AF p==2", false),
        ("A[p U q]", true),
        ("A[true U false]", false),
    ] {
        assert_eq!(ctl_holds(&model, text), holds, "{text}");
    }
}

#[test]
fn a_formula_replaces_the_property_process() {
    let model = dve("byte x; process P { state s; init s; trans s -> s { effect x = 1 - x; }; }
                     process Never { state q; init q; accept q; trans q -> q { guard x == 0; }; }
                     system async property Never;");
    assert!(ltl_holds(&model, "GF x && G Never.q"));
    assert!(!ltl_holds(&model, "FG x"));
    assert!(!ltl_holds(&net("property=1 q=0 t:property>q"), "G property"));
}
