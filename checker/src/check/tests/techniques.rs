//! Each technique alone, and all but the plain search together, against the plain search.

use std::sync::OnceLock;

use spelunk_logic::ltl::Ltl;
use spelunk_petri::coloured;

use super::*;
use crate::Technique::*;
use crate::trace::Run;

struct Case {
    seed: u64,
    model: Arc<Model>,
    request: Request,
    expected: Vec<Outcome>,
    is_faulty: bool,
}

/// Nets with every kind of arc, programs, and coloured nets. Some programs fault, and some nets are unbounded.
fn cases() -> &'static [Case] {
    static CASES: OnceLock<Vec<Case>> = OnceLock::new();
    CASES.get_or_init(|| (0..80).map(case).collect())
}

fn case(seed: u64) -> Case {
    let model = match seed % 5 {
        0 => spelunk_petri::lower(&spelunk_petri::random::net(seed)).into(),
        1 => coloured(seed).into(),
        _ => model(seed),
    };
    let is_coloured = model.colouring.is_some();
    let (mut claims, scope) =
        (if is_coloured { coloured_claims(&model) } else { state_claims(&model, seed) }, Scope::new(&model));
    for seed in (3 * seed..3 * seed + 3).filter(|_| !is_coloured) {
        claims.push(scope.property(Kind::Ctl, &formulas::ctl(&model, seed, 4)).unwrap().into());
        claims.push(scope.property(Kind::Ltl, &formulas::ltl(&model, seed, 4)).unwrap().into());
    }
    claims.extend([Property::Live, Property::Bounded].into_iter().filter(|_| model.is_net()).map(Claim::from));
    let request = Request { traces: (seed / 10 % 2) as usize, warnings: false, ..Request::new(&model, claims) };
    let expected =
        run_with(&model, &request, &Options { max_states: Some(3000), threads: 1, ..only(&[Search]) }).outcomes;
    let is_faulty = matches!(Semantics::new(&model).explore(3000), Err(Halt::Fault(_)));
    Case { seed, model, request, expected, is_faulty }
}

fn coloured(seed: u64) -> Model {
    let net = coloured::random::net(seed);
    coloured::lower(&net, &coloured::unfold(&net, &Default::default()).unwrap())
}

fn coloured_claims(model: &Model) -> Vec<Claim> {
    let counts = || model.places().into_iter().map(|place| place.tokens);
    let crowds = counts().map(|tokens| Property::Reach(Expr::binary(BinaryOp::Gt, tokens, Expr::Const(2))));
    let global = [Property::DeadlockFree, Property::QuasiLive, Property::StableMarking];
    counts().map(Property::Bound).chain(crowds).chain(global).map(Claim::from).collect()
}

/// Returns how many verdicts `credited` has had a part in.
fn agree(techniques: &[Technique], credited: Technique) -> usize {
    let mut verdicts = 0;
    for Case { seed, model, request, expected, is_faulty } in cases() {
        let options =
            Options { max_states: Some(1000), threads: 1 + *seed as usize % 2, seed: *seed, ..only(techniques) };
        let outcomes = run_with(model, request, &options).outcomes;
        for ((claim, outcome), expected) in request.claims.iter().zip(&outcomes).zip(expected) {
            let (Some(holds), property) = (outcome.holds(), &claim.property) else { continue };
            let context = format!("seed {seed}: {:?} {:?} by {:?}", property.kind(), claim.formula, outcome.technique);
            if expected.holds().is_some() {
                assert_eq!((Some(holds), outcome.greatest), (expected.holds(), expected.greatest), "{context}");
            }
            let is_proof = holds != matches!(property, Property::Reach(_))
                && !matches!(property, Property::Ctl(_) | Property::Bound(_));
            assert!(!(*is_faulty && is_proof), "{context}");
            outcome
                .traces
                .iter()
                .for_each(|trace| assert!(shows(model, property, outcome, &Run::of(trace)), "{context}"));
            assert!(outcome.traces.len() <= request.traces, "{context}");
            let is_allowed = |it: &Technique| techniques.contains(it) || *it == InitialState;
            assert!(outcome.technique.iter().chain(&outcome.aids).all(is_allowed), "{context}");
            verdicts += usize::from(outcome.technique == Some(credited) || outcome.aids.contains(&credited));
        }
    }
    verdicts
}

fn shows(model: &Model, property: &Property, outcome: &Outcome, run: &Run) -> bool {
    let walk = run.replay(model).unwrap();
    let value = |expr| walk.semantics().evaluate(expr, walk.state()).unwrap();
    match property {
        Property::Reach(goal) => value(goal) != 0,
        Property::Invariant(condition) | Property::Assertion(condition) => value(condition) == 0,
        Property::DeadlockFree => value(&Expr::Deadlock) == 1,
        Property::Bound(expr) => Some(value(expr)) == outcome.greatest,
        Property::Safe => walk.state().0.iter().any(|&tokens| tokens > 1),
        Property::Ltl(it) => (0..4)
            .filter_map(|seed| closed(model, run, seed))
            .all(|lasso| !satisfies(model, &lasso, &it.formula, &it.atoms)),
        _ => true,
    }
}

/// A lasso that begins with `run`, unless a random continuation finds none.
fn closed(model: &Model, run: &Run, seed: u64) -> Option<Run> {
    let (mut walk, mut steps, mut rng) = (run.replay(model).ok()?, run.steps.clone(), fastrand::Rng::with_seed(seed));
    let mut seen = Vec::new();
    while run.loop_from.is_none() && !seen.contains(walk.state()) {
        seen.push(walk.state().clone());
        let successors = walk.semantics().successors(walk.state()).ok().filter(|_| seen.len() < 100)?;
        let command = rng.choice(successors).and_then(|step| step.command);
        steps.extend(command.filter(|&command| walk.fire(command, Default::default()).is_ok()));
    }
    let repeats = seen.iter().position(|state| state == walk.state()).map(|position| run.steps.len() + position);
    Some(Run::new(steps, run.loop_from.or(repeats)))
}

/// Judges a lasso as a graph in which each state has one successor.
fn satisfies(model: &Model, lasso: &Run, formula: &Ltl, atoms: &Atoms) -> bool {
    let semantics = Semantics::new(model);
    let mut states = vec![semantics.initial()];
    lasso
        .steps
        .iter()
        .for_each(|&it| states.push(semantics.fire(&model.commands[it], &states[states.len() - 1]).unwrap()));
    let loop_from = lasso.loop_from.unwrap();
    states.truncate(lasso.steps.len().max(loop_from + 1));
    let successors = (1..states.len()).chain([loop_from]).map(|next| vec![next]).collect();
    Kripke::of(&semantics, atoms, states, successors).satisfies_ltl(formula)
}

macro_rules! alone {
    ($($name:ident: $credited:ident $(and $other:ident)*, at least $least:literal;)*) => {$(
        #[test]
        fn $name() {
            let verdicts = agree(&[$credited $(, $other)*], $credited);
            assert!(verdicts >= $least, "{verdicts}");
        }
    )*};
}

alone! {
    rewriting: Rewriting, at least 100;
    walk: Walk, at least 100;
    guided_walk: GuidedWalk, at least 100;
    best_first: BestFirst, at least 100;
    lasso: Lasso, at least 30;
    realisation: Realisation, at least 100;
    state_equation: StateEquation, at least 100;
    traps_and_induction: StateEquation and Traps and Induction and Rewriting, at least 100;
    reductions: Reductions, at least 100;
    skeleton: Skeleton, at least 30;
    stubborn: Stubborn, at least 100;
    local: Local, at least 100;
}

#[test]
fn all_but_the_plain_search() {
    assert!(agree(&Technique::SWITCHES[1..], Rewriting) > 50);
}
