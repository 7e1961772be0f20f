//! Verdicts and lassos against a naive check over the reference semantics.

use std::collections::{BTreeSet, HashMap, HashSet};

use spelunk_ir::random::{self, Halt};
use spelunk_ir::semantics::{State, Step};
use spelunk_ir::{BinaryOp, Edge, Expr, Fairness, Range, Role, Strength, VarId, Variable};
use spelunk_runtime::Control;

use super::*;
use crate::{Backend, Settings};

fn context(threads: usize) -> Context {
    Context::new(Settings {
        backend: Backend::Interpret,
        threads,
        memory: usize::MAX / 2,
        cache: None,
        ..Settings::default()
    })
}

fn run(model: &Arc<Model>, fair: bool, shortest: bool, context: &Context) -> Finding<Cycle> {
    find_lasso(model, fair, shortest, context).unwrap()
}

/// The lengths of the stem and of the cycle, or `None` if the property holds.
fn lengths(finding: &Finding<Cycle>) -> Option<(usize, usize)> {
    match finding {
        Finding::Done(Cycle::None { .. }) => None,
        Finding::Done(Cycle::Found(Some(Path { steps, loop_from: Some(stem) }))) => Some((*stem, steps.len() - stem)),
        other => panic!("neither a proof nor a lasso: {other:?}"),
    }
}

/// Parties with numbers from here on are strong.
const STRONG: u32 = 2000;

/// The whole product on the reference semantics.
struct Product {
    /// For each state, the parties that each step moves, and its target.
    steps: Vec<Vec<(BTreeSet<u32>, usize)>>,
    accepting: Vec<bool>,
}

impl Product {
    fn of(model: &Model, fair: bool, most_states: usize) -> Result<Self, Halt> {
        let (semantics, property) = (Semantics::new(model), model.property.as_ref().unwrap());
        let states = semantics.explore(most_states)?.states;
        let numbers: HashMap<_, _> = states.iter().zip(0..).collect();
        let moved = |state: &State, step: &Step| {
            let Some(id) = step.command else { return BTreeSet::new() };
            let mut parties = match (fair, model.processes.is_empty()) {
                (false, _) => BTreeSet::new(),
                (true, true) => BTreeSet::from([model.transition_of_each_command()[id.0 as usize]]),
                (true, false) => model.commands[id].processes.iter().map(|process| process.0).collect(),
            };
            let actions = (0..).zip(&model.fairness).filter(|(_, it)| it.commands.contains(&id));
            let taken = actions.filter(|_| semantics.fire(&model.commands[id], state).unwrap() != *state);
            parties
                .extend(taken.map(|(nth, it)| nth + if it.strength == Strength::Strong { STRONG } else { STRONG / 2 }));
            parties
        };
        let steps = |state| {
            semantics
                .successors(state)
                .unwrap()
                .iter()
                .map(|step| (moved(state, step), numbers[&step.target]))
                .collect()
        };
        let accepts = |state| property.accepting.contains(&(semantics.values(state, property.location)[0] as u32));
        Ok(Self { steps: states.iter().map(steps).collect(), accepting: states.iter().map(accepts).collect() })
    }

    fn enabled(&self, state: usize) -> BTreeSet<u32> {
        self.steps[state].iter().flat_map(|(moved, _)| moved).copied().collect()
    }

    /// The fewest steps from `start` to each state that it reaches.
    fn distances(&self, start: usize) -> HashMap<usize, usize> {
        let (mut distances, mut queue) = (HashMap::from([(start, 0)]), std::collections::VecDeque::from([start]));
        while let Some(state) = queue.pop_front() {
            let distance = distances[&state] + 1;
            for &(_, target) in &self.steps[state] {
                distances.entry(target).or_insert_with(|| (queue.push_back(target), distance).1);
            }
        }
        distances
    }

    /// Tries each set of strong parties as those that a cycle never enables.
    fn has_lasso(&self) -> bool {
        let strong =
            BTreeSet::from_iter((0..self.steps.len()).flat_map(|state| self.enabled(state).split_off(&STRONG)));
        (0..1u32 << strong.len()).any(|set| {
            let shunned =
                BTreeSet::from_iter(strong.iter().zip(0..).filter(|(_, bit)| set >> bit & 1 == 1).map(|(it, _)| *it));
            let steps =
                |state| if self.enabled(state).is_disjoint(&shunned) { self.steps[state].clone() } else { Vec::new() };
            Self { steps: (0..self.steps.len()).map(steps).collect(), accepting: self.accepting.clone() }
                .has_fair_component()
        })
    }

    fn has_fair_component(&self) -> bool {
        let reach: Vec<_> = (0..self.steps.len()).map(|state| self.distances(state)).collect();
        (0..self.steps.len()).filter(|&state| self.accepting[state]).any(|knot| {
            let inside = |state: &usize| reach[knot].contains_key(state) && reach[*state].contains_key(&knot);
            let members = || (0..self.steps.len()).filter(inside);
            let steps = || members().flat_map(|state| &self.steps[state]).filter(|(_, target)| inside(target));
            let is_served = |party| {
                steps().any(|(moved, _)| moved.contains(party))
                    || *party < STRONG && members().any(|member| !self.enabled(member).contains(party))
            };
            let parties = BTreeSet::from_iter(members().flat_map(|member| self.enabled(member)));
            steps().next().is_some() && parties.iter().all(is_served)
        })
    }

    /// Whether there is a lasso of fewer than `length` steps.
    fn has_lasso_below(&self, length: usize) -> bool {
        self.distances(0).into_iter().any(|(knot, stem)| {
            let weak = &self.enabled(knot) - &self.enabled(knot).split_off(&STRONG);
            let mut ends = HashSet::from([(knot, false, weak, BTreeSet::new())]);
            (stem + 1..length).any(|_| {
                let go_on = |(state, accepts, owed, served): (usize, bool, BTreeSet<u32>, BTreeSet<u32>)| {
                    self.steps[state].iter().map(move |(moved, target)| {
                        let served = &served | &moved.clone().split_off(&STRONG);
                        let mut owed = &(&owed | &self.enabled(state).split_off(&STRONG)) - &(moved | &served);
                        owed.retain(|party| *party >= STRONG || self.enabled(*target).contains(party));
                        (*target, accepts || self.accepting[*target], owed, served)
                    })
                };
                ends = ends.drain().flat_map(go_on).collect();
                ends.iter().any(|(state, accepts, owed, _)| (*state, *accepts) == (knot, true) && owed.is_empty())
            })
        })
    }
}

/// A random program or net, with a random automaton that reads its scalars.
fn random_product(seed: u64) -> Arc<Model> {
    let mut dice = fastrand::Rng::with_seed(seed);
    let mut model = if seed.is_multiple_of(2) { random::program(seed) } else { random::net(seed) };
    if model.property.is_none() {
        let scalars: Vec<VarId> =
            model.variables.entries().filter(|entry| !entry.1.is_array).map(|entry| entry.0).collect();
        let count = dice.u32(1..5);
        let edge = |index: u32| {
            let (variable, op) = (scalars[dice.usize(..scalars.len())], [BinaryOp::Eq, BinaryOp::Ne][dice.usize(..2)]);
            let guard = match dice.u8(..8) {
                0 => vec![Expr::Deadlock],
                1 | 2 => Vec::new(),
                _ => vec![Expr::with_constant(op, variable, model.variables[variable].initial[0])],
            };
            Edge { from: index % count, to: dice.u32(..count), line: 0, guard, effect: Vec::new() }
        };
        let edges = (0..2 * count).map(edge).collect();
        let (role, range) =
            (Role::Location((0..count).map(|index| format!("q{index}")).collect()), Range::new(0, (count - 1).into()));
        let location =
            model.variables.push(Variable { name: "N".into(), role, range, is_array: false, initial: vec![0] });
        model.property = Some(Automaton { name: "N".into(), location, accepting: vec![dice.u32(..count)], edges });
    }
    Arc::new(model)
}

#[test]
fn random_products_get_the_naive_verdict_and_the_same_lasso_on_any_number_of_threads() {
    let mut verdicts = HashMap::<_, usize>::new();
    // As in a folded net, these have several steps for one command.
    let folded = (200..320).map(|seed| (seed, Arc::new(random::program_with_binders(seed))));
    let folded = folded.filter(|(_, model)| model.property.is_some());
    for (seed, model) in (0..200).map(|seed| (seed, random_product(seed))).chain(folded) {
        let verdict = [false, true].map(|fair| {
            let product = Product::of(&model, fair, 250).ok()?;
            let finding = run(&model, fair, false, &context(1));
            assert_eq!(lengths(&finding).is_some(), product.has_lasso(), "seed {seed}");
            assert!(
                [4, 32].iter().all(|&threads| run(&model, fair, false, &context(threads)) == finding),
                "seed {seed}"
            );
            if let Some((stem, cycle)) = lengths(&run(&model, fair, true, &context(1))) {
                assert!(!product.has_lasso_below(stem + cycle), "seed {seed}");
            }
            Some(product.has_lasso())
        });
        *verdicts.entry(verdict).or_default() += 1;
    }
    for verdict in [[false, false], [true, false], [true, true]] {
        spelunk_ir::floor!(verdicts[&verdict.map(Some)] >= 2, "{verdicts:?}");
    }
}

/// The same with an automaton that may stay at its start, where it does not accept, and that never returns there.
fn random_product_with_a_head(seed: u64) -> Arc<Model> {
    let mut model = Model::clone(&random_product(seed));
    let property = model.property.as_mut().unwrap();
    property.edges.retain(|edge| edge.to != 0 || edge.from == 0);
    property.edges.push(Edge { from: 0, to: 0, line: 0, guard: Vec::new(), effect: Vec::new() });
    property.accepting.retain(|&location| location != 0);
    model.into()
}

#[test]
fn skipping_and_the_try_at_a_proof_miss_no_state_of_a_product() {
    let (mut skips, mut proofs) = (0, 0);
    for (seed, model) in
        (0..400).flat_map(|seed| [random_product(seed), random_product_with_a_head(seed)].map(|model| (seed, model)))
    {
        let Ok(space) = Semantics::new(&model).explore(2000) else { continue };
        let (expected, context) = ((space.states.len() as u64, space.transitions), context(1 + seed as usize % 3));
        let counts = crate::explore(&model, &context).unwrap().counts;
        assert_eq!((counts.states, counts.transitions), expected, "seed {seed}");
        let Ok(Some(automaton)) = outline(&model, model.property.as_ref().unwrap()) else { continue };
        let finding = Driver::new(&model, &context).widening(|driver| {
            let engine = driver.engine(driver.layout(&[]), &[])?;
            let mut search = cycle_search(&engine, engine.system(), &automaton);
            (search.prove_from, skips) = (0, skips + usize::from(!search.skip_sets.is_empty()));
            conclude(&engine, &search, false).map_err(|ending| engine.halt(ending))
        });
        let (counts, found) = (context.monitor.status().search.counts, lengths(&finding.unwrap()));
        assert!(found.is_some() || (counts.states, counts.transitions) == expected, "seed {seed}");
        assert_eq!(found, lengths(&run(&model, false, false, &context)), "seed {seed}");
        proofs += usize::from(found.is_none());
    }
    spelunk_ir::floor!(skips > 30 && proofs > 30, "{skips} {proofs}");
}

#[test]
fn a_search_only_vouches_for_a_model_without_faults() {
    let mut vouched = 0;
    for (seed, model) in (0..600).map(|seed| (seed, random_product(seed))) {
        let context = context(1).with(|settings| settings.max_states = Some(2000));
        if run(&model, false, false, &context) == Finding::Done(Cycle::None { is_faultless: true }) {
            assert!(
                Semantics::new(&Model { property: None, ..Model::clone(&model) }).explore(2000).is_ok(),
                "seed {seed}"
            );
            vouched += 1;
        }
    }
    spelunk_ir::floor!(vouched > 10, "{vouched}");
    // The automaton gets stuck at 2. Only where the model is stuck there too has every step been taken.
    let vouches = |most: u8| {
        let model = product(
            &format!("data x: 0..3 = 0 command \"t\" {{ when x < {most}; x = x + 1; }}"),
            "edge 0 to 1 {} edge 1 to 1 { when x < 2; }",
        );
        run(&model, false, false, &context(1)) == Finding::Done(Cycle::None { is_faultless: true })
    };
    assert_eq!([2, 4].map(vouches), [true, false]);
}

/// A random walk on a few nodes, with a command for each edge and so with many cycles, and some fair actions.
fn random_fair_product(seed: u64, strengths: [Strength; 2]) -> Arc<Model> {
    let mut dice = fastrand::Rng::with_seed(seed);
    let (nodes, count) = (dice.u32(2..6), dice.u32(4..12));
    let command = |nth: u32| format!("command \"c\" {{ when x == {}; x = {}; }} ", nth % nodes, dice.u32(..nodes));
    let commands: String = (0..count).map(command).collect();
    let mut model =
        Model::clone(&product(&format!("data x: 0..9 = 0 {commands}"), &stays(&format!("x != {}", dice.u32(..nodes)))));
    let action = |nth: usize| {
        let commands = (0..count).filter(|_| dice.u8(..4) == 0).map(spelunk_ir::CommandId).collect();
        Fairness { name: nth.to_string(), strength: strengths[nth % 2], commands }
    };
    model.fairness = (0..4).map(action).collect();
    model.into()
}

#[test]
fn fair_actions_get_the_naive_verdict_and_the_shortest_lasso() {
    use Strength::{Strong, Weak};
    let mut verdicts = HashMap::<_, usize>::new();
    for seed in 0..300 {
        let verdict = [[Weak, Weak], [Weak, Strong], [Strong, Strong]].map(|strengths| {
            let (model, fair) = (random_fair_product(seed, strengths), seed.is_multiple_of(5));
            let product = Product::of(&model, fair, 250).unwrap();
            assert_eq!(lengths(&run(&model, fair, false, &context(1))).is_some(), product.has_lasso(), "seed {seed}");
            if let Some((stem, cycle)) = lengths(&run(&model, fair, true, &context(2))) {
                assert!(!product.has_lasso_below(stem + cycle), "seed {seed}");
            }
            product.has_lasso()
        });
        *verdicts.entry(verdict).or_default() += 1;
    }
    assert!([[true; 3], [true, true, false], [true, false, false], [false; 3]].iter().all(|it| verdicts[it] >= 2));
}

/// `body` in the IR's text form, with an automaton of `edges` whose location 1 accepts.
fn product(body: &str, edges: &str) -> Arc<Model> {
    let property = format!("property N at N accepting [1] {{ {edges} }}");
    Arc::new(format!("spelunk-ir 1 location N: [q0, q1, q2, q3] = 0 {body} {property} end").parse().unwrap())
}

/// The edges for runs on which `condition` holds from some point on.
fn stays(condition: &str) -> String {
    format!("edge 0 to 0 {{}} edge 0 to 1 {{ when {condition}; }} edge 1 to 1 {{ when {condition}; }}")
}

fn transition(from: &str, to: &str) -> String {
    format!("command \"{from} to {to}\" {{ when {from} >= 1; {from} = {from} + -1; {to} = {to} + 1; }} ")
}

/// `count` tokens, each of which goes back and forth between `a<n>` and `b<n>`.
fn swings(count: usize) -> String {
    let places = (0..count).map(|n| format!("place a{n} = 1 place b{n} = 0 "));
    let both = |n| transition(&format!("a{n}"), &format!("b{n}")) + &transition(&format!("b{n}"), &format!("a{n}"));
    places.chain((0..count).map(both)).collect()
}

fn shortest_lengths(model: &Arc<Model>, fair: bool) -> Option<(usize, usize)> {
    lengths(&run(model, fair, true, &context(4)))
}

#[test]
fn a_cycle_through_two_conditions_is_found() {
    let edges = "edge 0 to 0 {} edge 0 to 2 { when a0 != 1; } edge 2 to 2 {} edge 2 to 1 { when b0 != 1; } \
                 edge 1 to 0 {} edge 1 to 2 { when a0 != 1; }";
    assert_eq!(shortest_lengths(&product(&swings(1), edges), false), Some((0, 4)));
}

#[test]
fn an_empty_automaton_is_answered_without_a_search() {
    let endless = "place p = 0 command \"t\" { p = p + 1; }";
    for edges in ["", "edge 0 to 0 {} edge 0 to 1 {}", "edge 0 to 0 {} edge 1 to 1 {}"] {
        let context = context(4);
        assert_eq!(lengths(&find_lasso(&product(endless, edges), true, true, &context).unwrap()), None);
        assert_eq!(context.monitor.status().search.counts.states, 0);
    }
}

#[test]
fn no_thread_count_loses_the_violation_of_a_free_bit() {
    let bit = "data x: 0..1 = 0 command \"clear\" { x = 0; } command \"set\" { x = 1; }";
    let edges = "edge 0 to 0 {} edge 0 to 2 { when x; } edge 2 to 2 {} edge 2 to 3 { when not(x); } \
                 edge 3 to 3 {} edge 3 to 1 { when x; } edge 1 to 1 {}";
    for threads in [1, 2, 4, 32] {
        assert_eq!(lengths(&run(&product(bit, edges), false, false, &context(threads))), Some((4, 1)));
    }
}

const TWO_PROCESSES: &str = "data n: 0..2 = 0 location P: [go, end] = 0 location Q: [go, end] = 0 \
                             process P at P process Q at Q ";

#[test]
fn a_deadlock_that_repeats_is_fair() {
    let commands =
        "command \"one\" by [P] { when P == 0; P = 1; n = 1; } command \"two\" by [Q] { when Q == 0; Q = 1; n = 2; }";
    let model = product(&format!("{TWO_PROCESSES} {commands}"), &stays("n != 1"));
    assert_eq!([false, true].map(|fair| shortest_lengths(&model, fair)), [Some((3, 1)); 2]);
}

#[test]
fn fairness_is_between_processes_and_a_rendezvous_moves_both() {
    let holds_if_fair = |idlers: &str, guard: &str| {
        let commands = format!(
            "command \"idle\" by [{idlers}] {{ n = 1 - n; }} command \"end\" by [Q] {{ when {guard}; Q = 1; }}"
        );
        let model = product(&format!("{TWO_PROCESSES} {commands}"), &stays("Q == 0"));
        assert!(shortest_lengths(&model, false).is_some());
        shortest_lengths(&model, true).is_none()
    };
    assert!(holds_if_fair("P", "1"));
    assert!(!holds_if_fair("P, Q", "1"));
    assert!(!holds_if_fair("P", "n == 1"));
}

#[test]
fn fairness_scales_to_hundreds_of_transitions() {
    let idlers: String = (0..300).map(|n| format!("command \"idle {n}\" {{ when c >= 0; }} ")).collect();
    let body = format!("place c = 1 place d = 0 {idlers} {}", transition("c", "d"));
    assert_eq!(lengths(&run(&product(&body, &stays("d == 0")), true, false, &context(4))), None);

    let (model, context) = (product(&body, &stays("d == 1")), context(4));
    assert_eq!(lengths(&find_lasso(&model, true, true, &context).unwrap()), Some((2, 300)));
    assert!(context.monitor.take_notes()[0].contains("may not be the shortest"));
}

#[test]
fn a_large_product_gives_one_lasso_on_any_number_of_threads_and_either_back_end() {
    let model = product(&swings(14), &stays("sum(b0, b1, b2, b3, b4, b5, b6, b7, b8, b9, b10, b11) == 12"));
    let finding = run(&model, false, false, &context(1));
    assert_eq!(lengths(&finding), Some((13, 2)));
    for context in [context(4), context(32), context(2).with(|settings| settings.backend = Backend::Native)] {
        assert_eq!(run(&model, false, false, &context), finding);
        assert_eq!(lengths(&run(&model, true, false, &context)), None);
    }
}

#[test]
fn an_unbounded_net_is_searched_until_a_lasso_or_a_limit() {
    let body = format!("place p = 0 {} command \"pump\" {{ p = p + 1; }}", swings(1));
    assert_eq!(lengths(&run(&product(&body, &stays("p >= 300")), false, false, &context(4))), Some((301, 2)));

    let (model, control) = (product(&body, &stays("a0 == 1")), Control::default());
    control.interrupt();
    let memory = spelunk_platform::machine::resident_bytes() as usize + (24 << 20);
    for (cutoff, context) in [
        (Cutoff::States, context(4).with(|settings| settings.max_states = Some(5000))),
        (Cutoff::Memory, Context::new(Settings { memory, ..context(4).settings })),
        (Cutoff::Time, Context { control: Control::until(Some(std::time::Instant::now())), ..context(4) }),
        (Cutoff::Interrupt, Context { control, ..context(4) }),
    ] {
        assert_eq!(run(&model, false, false, &context), Finding::Stopped(Stop::Cutoff(cutoff)));
    }
}

#[test]
fn a_fault_is_reported_with_the_way_to_it() {
    let model = product("data x: 0..5 = 0 command \"up\" { x = x + 1; }", &stays("x == 0"));
    let Finding::Stopped(Stop::Fault(report)) = run(&model, false, false, &context(4)) else { panic!("no fault") };
    assert_eq!((&report.fault.label[..], report.trace.unwrap().steps.len()), ("up", 5));
}
