//! Both back ends against the reference semantics, state by state, on seeded random models.

use std::sync::Arc;

use spelunk_compiler::native::{self, Source};
use spelunk_compiler::{Guesses, Interpreter, Layout, Program, Tallier, Tally, Tuning};
use spelunk_ir::access::Access;
use spelunk_ir::semantics::{Semantics, State};
use spelunk_ir::{Command, Expr, Model, VarId, random};
use spelunk_runtime::batch::{Batch, NO_COMMAND, Query, Status};
use spelunk_runtime::library::{Library, Manifest};
use spelunk_runtime::memory::Budget;
use spelunk_runtime::{Expander, System};

const STATES_PER_MODEL: usize = 150;

struct Case {
    model: Model,
    probes: Vec<Expr>,
    layout: Layout,
    program: Arc<Program>,
}

impl Case {
    /// Seeds take turns at programs, nets and binders, and at switching optimisations off.
    fn new(seed: u64) -> Self {
        let model = [random::program, random::program, random::net, random::program_with_binders, random::program]
            [seed as usize % 5](seed);
        let mut tuning = Tuning::default();
        match seed % 11 {
            0 => tuning.packing = false,
            1 => tuning.ranges = false,
            2 => tuning.invariants = false,
            3 => tuning.units = false,
            4 => tuning.moves = false,
            5 => (tuning.sieve, tuning.index) = (false, false),
            6 => tuning.sieve = false,
            7 => (tuning.sieve, tuning.packing) = (false, seed.is_multiple_of(2)),
            _ => {}
        }
        let scalars = (0..model.variables.len() as u32)
            .map(VarId)
            .filter(|&variable| !model.variables[variable].is_array)
            .map(Expr::Var);
        let mut probes =
            vec![Expr::Sum(scalars.clone().collect()), Expr::Sum(scalars.step_by(2).collect()), Expr::Deadlock];
        probes.extend(model.commands.iter().take(4).flat_map(|command| command.levels().0.last().cloned()));
        probes.extend(model.commands.iter().take(4).map(Command::enabled));
        let accesses: Vec<Access> = probes.iter().map(Access::of_expr).collect();
        let mut guesses = Guesses::new(&model);
        if seed.is_multiple_of(2) && model.is_net() {
            learn_from_a_walk(&model, &mut guesses);
        }
        let layout = Layout::new(&model, &accesses, &guesses, tuning);
        let program = Arc::new(Program::new(&model, &layout, &probes, tuning).unwrap());
        Self { model, probes, layout, program }
    }

    /// The first reachable states that fit the layout, in breadth-first order.
    fn states(&self) -> Vec<State> {
        let semantics = Semantics::new(&self.model);
        let mut states = vec![semantics.initial()];
        for next in 0..STATES_PER_MODEL {
            let Some(state) = states.get(next) else { break };
            for step in semantics.successors(state).unwrap_or_default() {
                if states.len() < STATES_PER_MODEL
                    && !states.contains(&step.target)
                    && self.layout.pack(&step.target).is_ok()
                {
                    states.push(step.target);
                }
            }
        }
        states
    }

    /// Returns how the states ended.
    fn check(&self, system: &dyn System, seed: u64) -> Vec<Status> {
        let semantics = Semantics::new(&self.model);
        let mut expander = Expander::new(system, &Budget::new(usize::MAX));
        let check_state = |state: &State| {
            let packed = self.layout.pack(state).unwrap();
            assert_eq!(&self.layout.unpack(&packed), state, "seed {seed}");
            self.check_probes(system, &semantics, state, seed);
            let status =
                expander.expand(Batch { states: &packed, skip_rows: &[NO_COMMAND], skip_sets: &[] }).unwrap().status;
            let Ok(steps) = semantics.successors(state) else {
                assert_eq!(status, Status::Fault, "seed {seed}");
                return status;
            };
            let pack = |step: &spelunk_ir::semantics::Step| {
                self.layout
                    .pack(&step.target)
                    .map(|target| (step.command.map_or(NO_COMMAND, |command| command.0), target))
            };
            let Ok(mut expected) = steps.iter().map(pack).collect::<Result<Vec<_>, _>>() else {
                assert_eq!(status, Status::Outgrown, "seed {seed}");
                return status;
            };
            assert_eq!((status, expander.degrees()), (Status::Done, &[steps.len() as u32][..]), "seed {seed}");
            let targets = expander.targets().chunks(packed.len()).map(<[u64]>::to_vec);
            let mut found: Vec<_> = expander.edges().iter().map(|edge| edge.command).zip(targets).collect();
            found.sort();
            expected.sort();
            assert_eq!(found, expected, "seed {seed}");
            status
        };
        let states = self.states();
        let statuses: Vec<Status> = states.iter().map(check_state).collect();
        self.check_together(system, &states, &statuses, seed);
        statuses
    }

    /// Many states at once take other ways through a back end than one does.
    fn check_together(&self, system: &dyn System, states: &[State], statuses: &[Status], seed: u64) {
        let pack = |state| self.layout.pack(state).unwrap();
        let with = |wanted: bool| states.iter().zip(statuses).filter(move |pair| (*pair.1 == Status::Done) == wanted);
        let (good, words) = (Vec::from_iter(with(true).flat_map(|pair| pack(pair.0))), system.shape().words());
        let expand = |mut states: &[u64]| {
            let (mut expander, mut steps) = (Expander::new(system, &Budget::new(usize::MAX)), Vec::new());
            while !states.is_empty() {
                let skip_rows = &vec![NO_COMMAND; states.len() / words];
                let expansion = expander.expand(Batch { states, skip_rows, skip_sets: &[] }).unwrap();
                if matches!(expansion.status, Status::Fault | Status::Outgrown) {
                    return Err(states[expansion.states as usize * words..][..words].to_vec());
                }
                steps.extend_from_slice(expander.targets());
                states = &states[expansion.states as usize * words..];
            }
            Ok(steps)
        };
        let singly = Vec::from_iter(good.chunks(words).flat_map(|state| expand(state).unwrap()));
        assert_eq!(expand(&good), Ok(singly), "seed {seed}");
        for bad in with(false).take(3).map(|pair| pack(pair.0)) {
            assert_eq!(expand(&[&good[..], &bad, &bad, &bad, &good].concat()), Err(bad), "seed {seed}");
        }

        let mut scratch = vec![0; system.shape().scratch_words];
        for probe in 0..self.probes.len() as u32 {
            let query = |state| Query { state, probe, deadlock: state % 2, ..Query::default() };
            let mut together = Vec::from_iter((0..(good.len() / words) as u32).map(query));
            let mut singly = together.clone();
            system.evaluate(&good, &mut together, &mut scratch);
            singly.chunks_mut(1).for_each(|query| system.evaluate(&good, query, &mut scratch));
            assert_eq!(together, singly, "seed {seed}");
        }
    }

    fn check_probes(&self, system: &dyn System, semantics: &Semantics<'_>, state: &State, seed: u64) {
        let Ok(deadlock) = semantics.evaluate(&Expr::Deadlock, state) else { return };
        let query = |probe| Query { probe, deadlock: deadlock as u32, ..Query::default() };
        let mut queries: Vec<Query> = (0..self.probes.len() as u32).map(query).collect();
        system.evaluate(&self.layout.pack(state).unwrap(), &mut queries, &mut vec![0; system.shape().scratch_words]);
        for (query, probe) in queries.iter().zip(&self.probes) {
            assert_eq!((query.fault == 0).then_some(query.value), semantics.evaluate(probe, state).ok(), "seed {seed}");
        }
    }
}

/// Makes room for the markings along one run of a net.
fn learn_from_a_walk(model: &Model, guesses: &mut Guesses) {
    let (semantics, units) = (Semantics::new(model), &model.facts.units);
    let mut state = semantics.initial();
    for turn in 0..100 {
        let is_broken = |&unit: &usize| units[unit].iter().map(|place| state.0[place.0 as usize]).sum::<i64>() > 1;
        guesses.learn(&state.0, &Vec::from_iter((0..units.len()).filter(is_broken)));
        let steps = semantics.successors(&state).unwrap_or_default();
        let Some(step) = steps.get(turn % steps.len().max(1)) else { return };
        state = step.target.clone();
    }
}

#[test]
fn the_interpreter_has_the_successors_of_the_reference_semantics() {
    let check = |seed| {
        let case = Case::new(seed);
        case.check(&Interpreter::new(case.program.clone()), seed)
    };
    let statuses: Vec<Status> = (0..1500).flat_map(check).collect();
    spelunk_ir::floor!([Status::Done, Status::Fault, Status::Outgrown].iter().all(|status| statuses.contains(status)));
}

#[test]
fn compiled_code_has_the_successors_of_the_reference_semantics() {
    for seed in 0..33 {
        let case = Case::new(seed);
        // A small budget mixes compiled routines with bytecode.
        let source = match seed % 4 {
            0 => Source::within(150, &case.program, &case.model),
            _ => Source::new(&case.program, &case.model),
        };
        let manifest = Manifest::for_host(" body \"é\"\n".into());

        let built = native::build(&source, &manifest, &|| false).unwrap_or_else(|error| panic!("seed {seed}: {error}"));
        assert_eq!(Manifest::read(&std::fs::read(built.path()).unwrap()).unwrap(), manifest);
        let library = Library::load(&built.path()).unwrap();
        assert_eq!(library.shape(), case.program.shape());
        assert!(!case.check(&library, seed).is_empty());
    }
}

#[test]
fn compiled_code_reads_no_element_after_a_division_that_a_guard_avoids() {
    let text = r#"spelunk-ir 1
source "quotient"
data y: 0..3 = 0
data z: 0..1 = 0
table t@0 = [1, 0, 1, 0, 1, 1, 0, 0, 1]
command "count" line 1 {
  when y < 3;
  y = y + 1;
}
command "flip" line 2 {
  when or(y == 0, t@0[(10 / y) - 2] == z);
  z = 1 - z;
}
end
"#;
    let (model, tuning) = (text.parse::<Model>().unwrap(), Tuning::default());
    let layout = Layout::new(&model, &[], &Guesses::new(&model), tuning);
    let program = Arc::new(Program::new(&model, &layout, &[], tuning).unwrap());
    let built = native::build(&Source::new(&program, &model), &Manifest::for_host(String::new()), &|| false).unwrap();
    let case = Case { model, probes: Vec::new(), layout, program };
    assert_eq!(case.check(&Library::load(&built.path()).unwrap(), 0), [Status::Done; 8]);
}

#[test]
fn tallies_count_the_enabled_commands() {
    for case in (0..200).map(Case::new) {
        let (semantics, mut tallier) = (Semantics::new(&case.model), Tallier::new(&case.program));
        for state in case.states().iter().take(20).filter(|state| semantics.successors(state).is_ok()) {
            let mut tallies = vec![Tally::default(); case.model.commands.len()];
            tallier.count(&case.layout.pack(state).unwrap(), 1, &mut tallies);
            for (tally, command) in tallies.iter().zip(case.model.commands.iter()) {
                assert_eq!(tally.enabled, u64::from(semantics.enabled(command, state).unwrap()));
                assert!(tally.tried >= tally.enabled);
            }
        }
    }
}

#[test]
fn every_shape_can_be_loaded_also_when_padding_comes_before_its_middle() {
    let shapes = Vec::from_iter((0..1500).map(|seed| Case::new(seed).program.shape().clone()));
    assert!(shapes.iter().all(|shape| shape.is_sound()));
    assert!(shapes.iter().any(|shape| shape.middle > shape.bits));
}
