//! The prover against the reference semantics, and on nets that need one technique each.

use std::cell::Cell;
use std::collections::HashMap;

use fastrand::Rng;
use spelunk_ir::semantics::{Semantics, State};
use spelunk_ir::{
    BinaryOp, ColouredTransition, Colouring, CommandId, Expr, Facts, Id, Model, Transition, UnaryOp, VarId,
};
use spelunk_petri::algebra::{Argument, Liveness, Prover, Refutation, Settings};
use spelunk_petri::{PlaceId, lower, random};

use crate::Builder;

const EFFORT: u64 = 20;
const MAX_STATES: usize = 600;

/// A model with its reachable states, or with some of them.
struct Case {
    model: Model,
    states: Vec<State>,
    /// The steps between them, by their numbers.
    steps: Vec<(usize, CommandId, usize)>,
    is_complete: bool,
}

impl Case {
    fn new(seed: u64) -> Self {
        let mut model = match seed % 4 {
            0 => spelunk_ir::random::net(seed),
            1 => lower(&tangle(seed).0),
            _ => lower(&random::net(seed)),
        };
        if seed.is_multiple_of(3) {
            model.facts = Facts::default();
        }
        Self::of(model)
    }

    fn of(model: Model) -> Self {
        let semantics = Semantics::new(&model);
        let (mut states, mut numbers) = (vec![semantics.initial()], HashMap::from([(semantics.initial(), 0)]));
        let (mut steps, mut next) = (Vec::new(), 0);
        while next < states.len() && states.len() < MAX_STATES {
            for step in semantics.successors(&states[next]).unwrap() {
                let target = numbers.entry(step.target).or_insert_with_key(|target| {
                    states.push(target.clone());
                    states.len() - 1
                });
                steps.push((next, step.command.unwrap(), *target));
            }
            next += 1;
        }
        Self { is_complete: next == states.len(), states, steps, model }
    }

    fn is_live(&self) -> bool {
        self.model.transitions().iter().all(|transition| self.stays_alive(transition))
    }

    fn stays_alive(&self, transition: &Transition<'_>) -> bool {
        let mut leads_to_it = vec![false; self.states.len()];
        let mut spread = |&(from, command, to): &(usize, CommandId, usize)| {
            (transition.has(command) || leads_to_it[to]) && !std::mem::replace(&mut leads_to_it[from], true)
        };
        while self.steps.iter().rev().filter(|step| spread(step)).count() > 0 {}
        !leads_to_it.contains(&false)
    }

    fn greatest(&self, value: &Expr) -> i64 {
        let semantics = Semantics::new(&self.model);
        self.states.iter().map(|state| semantics.evaluate(value, state).unwrap()).max().unwrap()
    }

    fn sum(&self, rng: &mut Rng) -> Expr {
        let term = |rng: &mut Rng| {
            let place = Expr::Var(VarId::new(rng.usize(..self.model.variables.len())));
            Expr::binary(BinaryOp::Mul, Expr::Const([1, 1, 1, 1, 2, 3, -1][rng.usize(..7)]), place)
        };
        Expr::Sum((0..rng.usize(1..4)).map(|_| term(rng)).collect())
    }

    fn goal(&self, rng: &mut Rng, depth: u32) -> Expr {
        use BinaryOp::{Eq, Ge, Gt, Le, Lt, Ne};
        let several = |rng: &mut Rng| (0..rng.usize(2..4)).map(|_| self.goal(rng, depth - 1)).collect();
        match rng.u8(if depth == 0 { 0..12 } else { 8..26 }) {
            0..3 => Expr::And(rng.choice(&*self.model.commands).unwrap().guard.clone()),
            3 => Expr::binary(Le, self.sum(rng), self.sum(rng)),
            4 => Expr::binary(Gt, Expr::binary(BinaryOp::Rem, self.sum(rng), Expr::Const(2)), Expr::Const(0)),
            5..11 => Expr::binary([Eq, Ge, Gt, Le, Lt, Ne][rng.usize(..6)], self.sum(rng), Expr::Const(rng.i64(0..4))),
            11 => Expr::Deadlock,
            12..14 => Expr::unary(UnaryOp::Not, self.goal(rng, depth - 1)),
            14 => Expr::binary([Eq, Ne][rng.usize(..2)], self.goal(rng, depth - 1), self.goal(rng, depth - 1)),
            15..17 => Expr::Or(several(rng)),
            _ => Expr::And(several(rng)),
        }
    }
}

/// A net with arcs at random, so that it has few invariants and many solutions that are no runs.
fn tangle(seed: u64) -> Builder {
    let (mut rng, mut net) = (Rng::with_seed(seed), Builder::default());
    let places = Vec::from_iter((0..rng.usize(4..10)).map(|_| net.place([0, 0, 1, 1, 2][rng.usize(..5)])));
    for _ in 0..rng.usize(4..14) {
        let (arcs, loss) = (rng.usize(1..4), usize::from(rng.u8(..8) == 0));
        let [inputs, outputs] =
            [arcs, arcs - loss].map(|n| Vec::from_iter((0..n).map(|_| *rng.choice(&places).unwrap())));
        net.step(&inputs, &outputs);
    }
    net
}

/// An ordinary net whose transitions share all their inputs or none, but for some that need one more place.
fn clusters(seed: u64) -> Model {
    let (mut rng, mut net) = (Rng::with_seed(seed), Builder::default());
    let mut places = Vec::from_iter((0..rng.usize(2..7)).map(|_| net.place(rng.i64(0..2))));
    for inputs in places.clone().chunks(rng.usize(1..3)) {
        for _ in 0..[1, 1, 2][rng.usize(..3)] {
            let extra = rng.choice(&places).filter(|place| !inputs.contains(place) && rng.u8(..6) == 0);
            let inputs = Vec::from_iter(inputs.iter().chain(extra).copied());
            rng.shuffle(&mut places);
            net.step(&inputs, &places[..inputs.len()]);
        }
    }
    lower(&net.0)
}

/// `model` with each two commands as the bindings of one coloured transition.
fn paired(model: Model) -> Model {
    let end = model.commands.len() as u32;
    let pair =
        |first: u32| ColouredTransition { name: format!("c{first}"), alias: None, commands: first..end.min(first + 2) };
    let transitions = (0..end).step_by(2).map(pair).collect();
    Model { colouring: Some(Colouring { places: Vec::new(), transitions }), ..model }
}

fn settings(state_equation: bool, traps: bool, induction: bool) -> Settings {
    let mut settings = Settings::default();
    (settings.state_equation, settings.traps, settings.induction) = (state_equation, traps, induction);
    settings
}

fn prover(model: &Model, settings: Settings) -> Prover<'_> {
    let mut prover = Prover::new(model).unwrap();
    prover.settings = settings;
    prover
}

fn assert_reaches(model: &Model, steps: &[CommandId], goal: &Expr) {
    let semantics = Semantics::new(model);
    let end = steps.iter().fold(semantics.initial(), |state, &step| {
        assert_eq!(semantics.enabled(&model.commands[step], &state), Ok(true));
        semantics.fire(&model.commands[step], &state).unwrap()
    });
    assert_eq!(semantics.evaluate(goal, &end), Ok(1));
}

fn marked(places: &[PlaceId], least: i64) -> Expr {
    Expr::And(places.iter().map(|place| Expr::with_constant(BinaryOp::Ge, VarId(place.0), least)).collect())
}

#[test]
fn refutes_most_unreachable_goals_and_realises_most_others() {
    let (mut unreachable, mut proved, mut reachable, mut realised) = (0, 0, 0, 0);
    for seed in 0..400 {
        let (case, rng) = (Case::new(seed), &mut Rng::with_seed(seed));
        let is_default = seed % 5 < 3;
        let chosen = if is_default { Settings::default() } else { settings(rng.bool(), rng.bool(), rng.bool()) };
        let mut prover = prover(&case.model, chosen);
        for _ in 0..16 {
            let goal = case.goal(rng, 2);
            let (is_seen, counts) = (case.greatest(&goal) == 1, u32::from(is_default && case.is_complete));
            let is_proved = matches!(prover.refute(&goal, EFFORT, &|| true), Refutation::Proved(_));
            let steps = prover.realise(&goal, 2, &|| true);
            assert!(!(is_proved && (is_seen || steps.is_some())), "seed {seed}: {goal:?}");
            steps.iter().for_each(|steps| assert_reaches(&case.model, steps, &goal));
            if is_seen {
                (reachable, realised) = (reachable + counts, realised + counts * u32::from(steps.is_some()));
            } else if case.is_complete {
                (unreachable, proved) = (unreachable + counts, proved + counts * u32::from(is_proved));
            }
        }
    }
    spelunk_ir::floor!(unreachable > 1000 && proved * 100 > unreachable * 90, "{proved} of {unreachable}");
    spelunk_ir::floor!(reachable > 1000 && realised * 100 > reachable * 90, "{realised} of {reachable}");
}

#[test]
fn bounds_are_true_and_mostly_exact() {
    let (mut asked, mut exact) = (0, 0);
    for seed in 0..200 {
        let (case, rng) = (Case::new(seed), &mut Rng::with_seed(seed));
        let mut prover = prover(&case.model, Settings::default());
        for _ in 0..6 {
            let value = Expr::binary(BinaryOp::Add, case.sum(rng), Expr::Const(rng.i64(-3..3)));
            let greatest = case.greatest(&value);
            let bound = prover.upper_bound(&value, greatest - rng.i64(0..3), EFFORT, &|| true);
            assert!(bound.is_none_or(|bound| bound >= greatest), "seed {seed}: {value:?}");
            asked += u32::from(case.is_complete);
            exact += u32::from(case.is_complete && bound == Some(greatest));
        }
    }
    spelunk_ir::floor!(asked > 500 && exact * 100 > asked * 90, "{exact} of {asked}");
}

#[test]
fn liveness_is_judged_rightly_and_mostly() {
    let (mut asked, mut judged) = ([0; 2], [0; 2]);
    for seed in 0..2000 {
        let case = match seed % 10 {
            0 => Case::new(seed / 10),
            1 | 2 => Case::of(paired(clusters(seed))),
            _ => Case::of(clusters(seed)),
        };
        if case.is_complete {
            let verdict = prover(&case.model, Settings::default()).structurally_live(EFFORT, &|| true);
            let is_live = case.is_live();
            assert_ne!(verdict.as_ref().map(|verdict| *verdict == Liveness::Live), Some(!is_live), "seed {seed}");
            if let Some(Liveness::Dies(culprit)) = verdict {
                assert!(!case.stays_alive(&case.model.transitions()[culprit]), "seed {seed}");
            }
            asked[usize::from(is_live)] += 1;
            judged[usize::from(is_live)] += u32::from(verdict.is_some());
        }
    }
    spelunk_ir::floor!(
        asked[1] > 100 && judged[0] * 10 > asked[0] * 9 && judged[1] * 2 > asked[1],
        "{judged:?} of {asked:?}"
    );
}

#[test]
fn a_net_is_bounded_unless_some_firings_only_add() {
    for (gives, is_bounded) in [(1, true), (2, true), (3, false)] {
        let mut net = Builder::default();
        let [small, large] = [net.place(0), net.place(7)];
        net.step(&[small, small], &[large]);
        net.step(&[large], &vec![small; gives]);
        let model = Model { facts: Facts::default(), ..lower(&net.0) };
        assert_eq!(prover(&model, Settings::default()).is_structurally_bounded(EFFORT, &|| true), is_bounded);
    }
}

#[test]
fn a_question_that_is_broken_off_leaves_the_prover_sound() {
    let mut net = Builder::default();
    let rings = Vec::from_iter((0..40).map(|_| net.ring(30, 1)));
    let model = lower(&net.0);
    let mut prover = prover(&model, Settings::default());
    let far = marked(&Vec::from_iter(rings.iter().map(|ring| ring[29])), 1);
    assert_eq!(prover.refute(&far, 1000, &|| false), Refutation::GaveUp);
    for patience in 1..40 {
        let calls = Cell::new(0);
        let answer = prover.refute(&far, 1000, &|| calls.replace(calls.get() + 1) < patience);
        assert!(calls.get() <= patience + 1 && !matches!(answer, Refutation::Proved(_)));
    }
    assert_reaches(&model, &prover.realise(&far, 1000, &|| true).unwrap(), &far);
    assert!(matches!(prover.refute(&Expr::Deadlock, 1000, &|| true), Refutation::Proved(_)));
}

#[test]
fn parity_needs_the_state_equation_over_the_integers() {
    let mut net = Builder::default();
    let place = net.place(1);
    net.step(&[], &[place, place]);
    net.step(&[place, place], &[]);
    let (model, goal) = (lower(&net.0), Expr::with_constant(BinaryOp::Eq, VarId(0), 1000));
    let answer = |chosen| prover(&model, chosen).refute(&goal, EFFORT, &|| true);
    assert_eq!(answer(Settings::default()), Refutation::Proved(Argument::StateEquation));
    assert_eq!(answer(settings(false, true, false)), Refutation::Hopeless);
}

#[test]
fn a_marked_trap_rules_out_a_deadlock() {
    let mut net = Builder::default();
    let [left, right] = [net.place(5), net.place(5)];
    net.step(&[left, right], &[left]);
    net.step(&[left], &[right]);
    net.step(&[right], &[left]);
    let model = lower(&net.0);
    let answer = |chosen| prover(&model, chosen).refute(&Expr::Deadlock, EFFORT, &|| true);
    assert_eq!(answer(Settings::default()), Refutation::Proved(Argument::Traps));
    assert_eq!(answer(settings(true, false, false)), Refutation::Hopeless);
}

#[test]
fn a_threshold_that_is_only_read_needs_induction() {
    let mut net = Builder::default();
    let place = net.place(9);
    net.step(&[place; 4], &[place; 3]);
    let (model, goal) = (lower(&net.0), Expr::with_constant(BinaryOp::Lt, VarId(0), 3));
    let answer = |chosen| prover(&model, chosen).refute(&goal, EFFORT, &|| true);
    assert_eq!(answer(Settings::default()), Refutation::Proved(Argument::Induction));
    assert_eq!(answer(settings(true, true, false)), Refutation::Hopeless);
}

#[test]
fn realises_counts_in_the_thousands_with_a_borrowed_token() {
    let mut net = Builder::default();
    let (line, key) = (net.places(3, 5000), net.ring(3, 1));
    net.step(&[line[0], key[2]], &[line[1], key[2]]);
    net.step(&[line[1], key[1]], &[line[2], key[1]]);
    let (model, goal) = (lower(&net.0), Expr::And(vec![marked(&line[2..], 5000), marked(&key[..1], 1)]));
    let steps = prover(&model, Settings::default()).realise(&goal, 1000, &|| true).unwrap();
    assert_reaches(&model, &steps, &goal);
}

#[test]
fn a_sum_that_can_wrap_is_not_read_as_linear() {
    let mut net = Builder::default();
    let line = net.places(2, 1 << 30);
    net.step(&line[..1], &line[1..]);
    let huge = Expr::binary(BinaryOp::Mul, Expr::Const(1 << 33), Expr::Var(VarId(1)));
    let goal = Expr::binary(BinaryOp::Lt, huge, Expr::Const(0));
    assert_eq!(prover(&lower(&net.0), Settings::default()).refute(&goal, EFFORT, &|| true), Refutation::Hopeless);
}

#[test]
fn a_program_has_no_prover() {
    assert!(Prover::new(&spelunk_ir::random::program(0)).is_none());
}
