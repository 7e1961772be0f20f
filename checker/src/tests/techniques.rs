//! Each technique alone, and all but the plain search together, against the plain search.

use std::sync::OnceLock;

use spelunk_logic::ltl::Ltl;
use spelunk_petri::coloured;

use super::*;
use crate::policy::Entry;

pub struct Case {
    pub seed: u64,
    pub model: Arc<Model>,
    pub request: Request,
    pub expected: Vec<Outcome>,
    pub is_faulty: bool,
}

/// Nets with every kind of arc, programs, and coloured nets. Some programs fault, and some nets are unbounded.
pub fn cases() -> &'static [Case] {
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
    let of_nets = [Property::Live, Property::Bounded, Property::Reversible];
    claims.extend(of_nets.into_iter().filter(|_| model.is_net()).map(Claim::from));
    let request = Request { traces: (seed / 10 % 2) as usize, warnings: false, ..Request::new(&model, claims) };
    let expected = plain_outcomes(&model, &request);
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

impl Case {
    /// Holds the `outcomes` of other techniques against those of the plain search.
    pub fn judge(&self, outcomes: &[Outcome]) {
        let Self { seed, model, request, expected, is_faulty } = self;
        for ((claim, outcome), expected) in request.claims.iter().zip(outcomes).zip(expected) {
            let (Some(holds), property) = (outcome.holds(), &claim.property) else { continue };
            let context = format!("seed {seed}: {:?} {:?} by {:?}", property.kind(), claim.formula, outcome.technique);
            if expected.holds().is_some() {
                assert_eq!((Some(holds), outcome.greatest), (expected.holds(), expected.greatest), "{context}");
            }
            let is_proof = holds != matches!(property, Property::Reach(_))
                && !matches!(property, Property::Ctl(_) | Property::Bound(_));
            assert!(!(*is_faulty && is_proof), "{context}");
            assert!(outcome.traces.iter().all(|trace| shows(model, property, outcome, &Run::of(trace))), "{context}");
            assert!(outcome.traces.len() <= request.traces, "{context}");
        }
    }

    /// The same with only one in so many claims.
    pub fn with_every(&self, step: usize) -> Self {
        let request =
            Request { claims: self.request.claims.iter().step_by(step).cloned().collect(), ..self.request.clone() };
        Self {
            expected: self.expected.iter().step_by(step).cloned().collect(),
            model: self.model.clone(),
            request,
            ..*self
        }
    }

    /// The same with only fair runs.
    pub fn fair(&self) -> Self {
        let request = Request { fair: true, ..self.request.clone() };
        Self { expected: plain_outcomes(&self.model, &request), model: self.model.clone(), request, ..*self }
    }
}

fn plain_outcomes(model: &Arc<Model>, request: &Request) -> Vec<Outcome> {
    run_with(model, request, &["search"], Settings { max_states: Some(3000), threads: 1, ..interpreted() }).outcomes
}

/// Returns how many verdicts the first of `techniques` has had a part in.
fn agree(techniques: &[&str]) -> usize {
    // A solver spends all its effort on each goal that it cannot settle, so those get fewer cases.
    let has_solver = crate::ON_REQUEST.iter().any(|technique| techniques.contains(&technique.name()));
    let mut verdicts = 0;
    for case in cases().iter().step_by(if has_solver { 6 } else { 1 }) {
        let settings =
            Settings { max_states: Some(1000), threads: 1 + case.seed as usize % 2, seed: case.seed, ..interpreted() };
        let outcomes = run_with(&case.model, &case.request, techniques, settings).outcomes;
        case.judge(&outcomes);
        for outcome in outcomes.iter().filter(|outcome| outcome.holds().is_some()) {
            let credits = Vec::from_iter(outcome.technique.iter().chain(&outcome.aids).map(|credit| credit.name()));
            assert!(credits.iter().all(|name| techniques.contains(name) || *name == "initial-state"), "{credits:?}");
            verdicts += usize::from(credits.contains(&techniques[0]));
        }
    }
    verdicts
}

pub fn shows(model: &Model, property: &Property, outcome: &Outcome, run: &Run) -> bool {
    let walk = run.replay(model).unwrap();
    let value = |expr| walk.semantics().evaluate(expr, walk.state()).unwrap();
    match property {
        Property::Reach(goal) => value(goal) != 0,
        Property::Invariant(condition) | Property::Assertion(condition) => value(condition) == 0,
        Property::DeadlockFree => value(&Expr::Deadlock) == 1,
        Property::Bound(expr) => Some(value(expr)) == outcome.greatest,
        Property::Safe => walk.state().0.iter().any(|&tokens| tokens > 1),
        Property::Ltl(ltl) => (0..4)
            .filter_map(|seed| closed(model, run, seed))
            .all(|lasso| !satisfies(model, &lasso, &ltl.formula, &ltl.atoms)),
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
        .for_each(|&command| states.push(semantics.fire(&model.commands[command], &states[states.len() - 1]).unwrap()));
    let loop_from = lasso.loop_from.unwrap();
    states.truncate(lasso.steps.len().max(loop_from + 1));
    let successors = (1..states.len()).chain([loop_from]).map(|next| vec![next]).collect();
    Kripke::of(&semantics, atoms, states, successors).satisfies_ltl(formula)
}

macro_rules! alone {
    ($($test:ident: $($name:literal)and+, at least $least:literal;)*) => {$(
        #[test]
        fn $test() {
            let verdicts = agree(&[$($name),+]);
            spelunk_ir::floor!(verdicts >= $least, "{verdicts}");
        }
    )*};
}

alone! {
    rewriting: "rewriting", at least 100;
    walk: "walk", at least 100;
    best_first: "best-first", at least 100;
    lasso: "lasso", at least 30;
    state_equation: "state-equation", at least 100;
    induction: "state-equation" and "induction" and "rewriting", at least 100;
    reductions: "reductions", at least 100;
    stubborn: "stubborn", at least 100;
    local: "local", at least 100;
    diagrams: "diagrams", at least 100;
    bmc: "bmc", at least 20;
    pdr: "pdr", at least 20;
}

#[test]
fn all_but_the_plain_search() {
    let others = switches().into_iter().skip(1).filter(|switch| !crate::ON_REQUEST.contains(switch));
    let verdicts = agree(&Vec::from_iter(others.map(Technique::name)));
    spelunk_ir::floor!(verdicts > 50, "{verdicts}");
}

/// Returns how many verdicts on folded nets `method` has given.
fn agree_on_folded_nets(method: &'static crate::method::Method) -> usize {
    use crate::techniques::{rewriting, states};
    let portfolio = [&rewriting::METHOD, method, &states::METHOD].map(|method| Entry::new(method, 1));
    let mut verdicts = 0;
    for seed in 0..40 {
        let model = Arc::new(coloured::fold(&coloured::random::net(seed)).unwrap());
        let request = Request { traces: seed as usize % 2, ..Request::for_verdicts(coloured_claims(&model)) };
        let context = Context::new(Settings { max_states: Some(1000), threads: 1, ..interpreted() });
        let alone = only(&[method.technique.name()], &request);
        let outcomes = check_by(&portfolio, &model, &alone, &context, |_, _| {}).unwrap().outcomes;
        verdicts += outcomes.iter().filter(|outcome| outcome.technique == Some(method.technique)).count();
        Case { seed, expected: plain_outcomes(&model, &request), model, request, is_faulty: false }.judge(&outcomes);
    }
    verdicts
}

#[test]
fn the_skeleton_bounds_the_goals_of_folded_nets() {
    let verdicts = agree_on_folded_nets(&crate::techniques::skeleton::METHOD);
    spelunk_ir::floor!(verdicts > 20, "{verdicts}");
}

#[test]
fn walks_meet_the_goals_of_folded_nets() {
    let verdicts = agree_on_folded_nets(&crate::techniques::folded::METHOD);
    spelunk_ir::floor!(verdicts > 20, "{verdicts}");
}

#[test]
fn rewriting_makes_use_of_a_transition_that_is_always_enabled() {
    use spelunk_petri::{Arc as Edge, ArcKind, Transition};
    let mut verdicts = [0, 0];
    for seed in 0..60 {
        // One that sets a place to a constant keeps a net bounded, and so within reach of the plain search.
        let (mut net, mut idler) = (spelunk_petri::random::net(seed), Transition::default());
        let place = net.places.ids().nth(seed as usize % net.places.len()).unwrap();
        [ArcKind::Reset, ArcKind::Output].into_iter().for_each(|kind| idler.add(kind, Edge { place, weight: 1 }));
        net.transitions.push(Transition { id: "idle".into(), ..idler });
        let model = Arc::new(spelunk_petri::lower(&net));
        let texts = (0..24).map(|number| formulas::ctl(&model, 24 * seed + number, 1 + number as usize % 4));
        let claims = texts.map(|text| Scope::new(&model).property(Kind::Ctl, &text).unwrap().into());
        let request = Request::for_verdicts(claims.collect());
        let outcomes = run_with(&model, &request, &["rewriting"], interpreted()).outcomes;
        outcomes.iter().filter_map(Outcome::holds).for_each(|holds| verdicts[usize::from(holds)] += 1);
        Case { seed, expected: plain_outcomes(&model, &request), model, request, is_faulty: false }.judge(&outcomes);
    }
    spelunk_ir::floor!(verdicts[0] > 200 && verdicts[1] > 200, "{verdicts:?}");
}

#[test]
fn the_guards_of_folded_nets_are_known_not_to_fault() {
    let mut cleared = 0;
    for seed in 0..200 {
        let model = coloured::fold(&coloured::random::net(seed)).unwrap();
        let (semantics, guards) = (Semantics::new(&model), model.commands.iter().map(|command| command.enabled()));
        for guard in guards.filter(|guard| model.may_fault(guard) && !subjects::may_fault(guard, &model)) {
            let states = semantics.explore(50).map_or(vec![semantics.initial()], |space| space.states);
            assert!(states.iter().all(|state| semantics.evaluate(&guard, state).is_ok()), "seed {seed}");
            cleared += 1;
        }
    }
    spelunk_ir::floor!(cleared > 50, "{cleared}");
}

#[test]
fn a_walk_through_a_guard_that_faults_reports_the_fault() {
    let text = r#"spelunk-ir 1
        source "guard"
        data x: 0..255 = 0
        data y: 0..255 = 0
        command "step" line 1 { when not(i32(1 / x) == 1); y = 1; }
        end"#;
    let model = Arc::new(text.parse::<Model>().unwrap());
    let is_untouched = Expr::with_constant(BinaryOp::Eq, spelunk_ir::VarId(1), 0);
    let request = Request::for_verdicts(vec![Property::Invariant(is_untouched).into()]);
    let report = run_with(&model, &request, &["walk"], Settings { max_states: Some(10_000), ..interpreted() });
    assert!(matches!(report.outcomes[0].doubt(), Some(Doubt::Stopped(Stop::Fault(_)))), "{report:?}");
}
