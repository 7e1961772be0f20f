//! A model on a layout, as the kernel's tables and the routines that they refer to.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use spelunk_ir::semantics::Semantics;
use spelunk_ir::{Automaton, Command, Expr, Model, Role};
use spelunk_runtime::Shape;

use crate::Tuning;
use crate::bytecode::{Bytecode, MOST_REGISTERS};
use crate::kernel::{NONE, Tables};
use crate::layout::{Layout, Storage};
use crate::packed::{Action, Lowering, Routine, Term, Update};
use crate::select::{Guard, IndexTables, SieveTables};

/// For wider states, a row of masks would be mostly empty.
const MOST_WORDS_FOR_MOVES: usize = 8;
/// For more commands times words, the rows would not stay in the cache.
const MOST_MOVE_WORDS: usize = 1 << 15;

/// A model is beyond the sizes that instructions can address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the model is too large: a state may have 2^23 - 1 words, and an effect 65,000 temporaries")]
pub struct TooLarge;

/// What both back ends run.
#[derive(Debug)]
pub struct Program {
    pub(crate) shape: Shape,
    pub(crate) routines: IndexSet<Routine, FxBuildHasher>,
    pub(crate) bytecode: Bytecode,
    /// How many registers hold binders.
    pub(crate) binders: usize,
    constants: Vec<u64>,
    sieve: SieveTables,
    index: IndexTables,
    shared: u32,
    guards: Vec<u32>,
    first_levels: Vec<u32>,
    levels: Vec<u32>,
    effects: Vec<u32>,
    moves: Vec<u64>,
    tops: Vec<u64>,
    location: Vec<u32>,
    first_edges: Vec<u32>,
    edges: Vec<u32>,
    ends: Vec<u32>,
    probes: Vec<u32>,
}

impl Program {
    /// The program for `model` on `layout`, which can also evaluate `probes`. The layout must have been told of those.
    pub fn new(model: &Model, layout: &Layout, probes: &[Expr], tuning: Tuning) -> Result<Self, TooLarge> {
        let initial = layout.pack(&Semantics::new(model).initial()).expect("guesses have room for the initial state");
        let mut lowering = Lowering::new(model, layout);
        let edges: Vec<Command> = model
            .property
            .iter()
            .flat_map(|automaton| automaton.edges.iter().map(|edge| automaton.command(edge)))
            .collect();
        let live = model.commands.iter().zip(&layout.dead).map(|(command, dead)| (!dead).then(|| command.levels().0));
        // An edge is only tried at its own location, which is its first conjunct.
        let guards = live.chain(edges.iter().map(|edge| Some(&edge.guard[1..])));
        let mut guards: Vec<Guard> = guards.map(|guard| lowering.guard(guard?)).collect();
        let analyses = model.analyses();
        let commands = model.commands.entries().map(|(id, command)| (command, analyses.firing(id)));
        let effects: Vec<_> = (commands.chain(edges.iter().map(|edge| (edge, None))).zip(&guards))
            .map(|((command, firing), guard)| guard.as_ref().map_or(Vec::new(), |_| lowering.effect(command, firing)))
            .collect();
        let levels: Vec<_> = model.commands.iter().map(|command| lowering.levels(command)).collect();
        let probes: Vec<Term> = probes.iter().map(|probe| lowering.value(probe).term).collect();

        let mut program = Self::empty(Shape::new(initial, layout.bits(), model.commands.len()), lowering.constants());
        program.binders = lowering.binders;
        program.add_levels(levels);
        let is_net = model.variables.iter().any(|variable| variable.role == Role::Tokens);
        program.add_selection(&mut guards[..model.commands.len()], is_net, tuning);
        if let Some(property) = &model.property {
            program.add_property(property, layout, &guards[model.commands.len()..]);
        }
        let guards = guards.into_iter().map(|guard| guard.filter(|conjuncts| !conjuncts.is_empty()).map(Term::And));
        program.guards = guards.map(|guard| guard.map_or(NONE, |term| program.routine(Routine::Value(term)))).collect();
        program.add_effects(effects, tuning);
        program.probes = probes.into_iter().map(|probe| program.routine(Routine::Value(probe))).collect();

        program.bytecode = Bytecode::new(program.binders, program.routines.iter().map(Some));
        program.shape.middle = layout.middle();
        program.shape.scratch_words =
            program.bytecode.registers + program.index.scratch_words() + program.sieve.view(NONE).scratch_words();
        let addressable = program.bytecode.registers <= MOST_REGISTERS && layout.words() < 1 << 23;
        if addressable { Ok(program) } else { Err(TooLarge) }
    }

    fn empty(shape: Shape, constants: Vec<u64>) -> Self {
        Self {
            shape,
            routines: IndexSet::default(),
            bytecode: Bytecode::default(),
            constants,
            sieve: SieveTables::default(),
            index: IndexTables::default(),
            shared: NONE,
            guards: Vec::new(),
            binders: 0,
            first_levels: Vec::new(),
            levels: Vec::new(),
            effects: Vec::new(),
            moves: Vec::new(),
            tops: Vec::new(),
            location: Vec::new(),
            first_edges: Vec::new(),
            edges: Vec::new(),
            ends: Vec::new(),
            probes: Vec::new(),
        }
    }

    /// Its sizes and its initial state.
    pub fn shape(&self) -> &Shape {
        &self.shape
    }

    /// Whether the sieve finds the enabled commands, rather than the index.
    pub fn has_sieve(&self) -> bool {
        self.sieve.view(NONE).lanes > 0
    }

    /// The size of the larger tables.
    pub(crate) fn table_bytes(&self) -> usize {
        let Tables { sieve, index, moves, code, .. } = self.tables(&self.bytecode);
        let words = [sieve.rows, index.scans, moves, code.instructions, code.constants].map(size_of_val);
        words.into_iter().chain([index.nodes, index.branches, index.children].map(size_of_val)).sum()
    }

    /// Equal routines get one number.
    fn routine(&mut self, routine: Routine) -> u32 {
        self.routines.insert_full(routine).0 as u32
    }

    fn add_levels(&mut self, levels: Vec<Vec<(u32, Term)>>) {
        if levels.iter().all(Vec::is_empty) {
            return;
        }
        self.first_levels.push(0);
        for of_command in levels {
            for (binder, seek) in of_command {
                let routine = self.routine(Routine::Value(seek));
                self.levels.extend([binder, routine]);
            }
            self.first_levels.push(self.levels.len() as u32 / 2);
        }
    }

    fn add_selection(&mut self, guards: &mut [Guard], is_net: bool, tuning: Tuning) {
        // A sieve has one bit for a command, however many steps that makes.
        let sieve = (tuning.sieve && self.levels.is_empty())
            .then(|| SieveTables::new(guards, self.shape.words(), &self.constants, is_net));
        match sieve.flatten() {
            Some(sieve) => self.sieve = sieve,
            None => self.index = IndexTables::new(guards, &self.shape.initial, tuning.index),
        }
        self.shared = self.sieve.shared.take().map_or(NONE, |word| self.routine(Routine::Value(word)));
    }

    fn add_property(&mut self, property: &Automaton, layout: &Layout, guards: &[Guard]) {
        let Storage::Numbers(numbers, _) = &layout.variables[property.location] else { unreachable!("it is no place") };
        let (field, range) = (numbers[0].field, numbers[0].range);
        self.location = vec![field.word, field.shift.into(), field.top() as u32];
        let from = |edge: u32| i64::from(property.edges[edge as usize].from);
        self.edges = (0..guards.len() as u32).filter(|&edge| guards[edge as usize].is_some()).collect();
        self.edges.sort_by_key(|&edge| from(edge));
        let first_at = |location| self.edges.partition_point(|&edge| from(edge) < location) as u32;
        if property.edges.iter().all(|edge| edge.effect.is_empty()) {
            // An edge to a location outside the range is never taken.
            let end = |to: u32| (i64::from(to) - range.min) as u32 & field.top() as u32;
            self.ends = property.edges.iter().map(|edge| end(edge.to)).collect();
        }
        self.first_edges = (range.min..=range.max + 1).map(first_at).collect();
    }

    fn add_effects(&mut self, effects: Vec<Vec<Action>>, tuning: Tuning) {
        let words = self.shape.words();
        let tabled = tuning.moves && words <= MOST_WORDS_FOR_MOVES && words * effects.len() <= MOST_MOVE_WORDS;
        if tabled {
            let idle = [vec![u64::MAX; words], vec![0; 3 * words]].concat();
            (self.moves, self.tops) = (idle.repeat(effects.len()), vec![0; words]);
        }
        for (command, effect) in effects.into_iter().enumerate() {
            let routine = match tabled && is_move(&effect) {
                true => self.add_move(command, &effect),
                false => self.routine(Routine::Effect(effect)),
            };
            self.effects.push(routine);
        }
        if !self.effects.contains(&NONE) {
            self.moves.clear();
        }
        if self.effects.iter().all(|&routine| routine == NONE) {
            self.effects.clear();
        }
        let only_sets = |row: &[u64]| row[2 * words..].iter().all(|&mask| mask == 0);
        if self.moves.chunks(4 * words).all(only_sets) && self.tops.iter().all(|&top| top == 0) {
            self.moves = self.moves.chunks(4 * words).flat_map(|row| &row[..2 * words]).copied().collect();
            self.tops.clear();
        }
    }

    /// Fills in the row of `command`, and returns what stands for it among the effects.
    fn add_move(&mut self, command: usize, effect: &[Action]) -> u32 {
        let words = self.shape.words();
        let row = &mut self.moves[4 * words * command..][..4 * words];
        for action in effect {
            let &Action::Update(field, update) = action else { unreachable!("a move has only updates") };
            let [keep, add, subtract, zero] = [0, 1, 2, 3].map(|mask| mask * words + field.word as usize);
            match update {
                Update::Set(value) => {
                    (row[keep], row[add]) = (row[keep] & !field.mask(), row[add] | value << field.shift)
                }
                Update::Occupy(code) => {
                    (row[zero], row[add]) = (row[zero] | field.mask(), row[add] | code << field.shift)
                }
                Update::Add(amount @ ..0) => row[subtract] |= amount.unsigned_abs() << field.shift,
                Update::Add(amount) => {
                    row[add] |= (amount as u64) << field.shift;
                    self.tops[field.word as usize] |= 1 << (field.shift + field.bits - 1);
                }
            }
        }
        NONE
    }

    /// The tables, with `bytecode` for the routines that are not compiled.
    pub(crate) fn tables<'a>(&'a self, bytecode: &'a Bytecode) -> Tables<'a> {
        Tables {
            words: self.shape.words(),
            commands: self.shape.commands,
            sieve: self.sieve.view(self.shared),
            index: self.index.view(),
            guards: &self.guards,
            first_levels: &self.first_levels,
            levels: &self.levels,
            effects: &self.effects,
            moves: &self.moves,
            tops: &self.tops,
            location: &self.location,
            first_edges: &self.first_edges,
            edges: &self.edges,
            ends: &self.ends,
            probes: &self.probes,
            code: crate::kernel::vm::Code { registers: self.bytecode.registers, ..bytecode.code(&self.constants) },
        }
    }
}

/// Whether an effect only updates fields, each once, so that it can change them all at the same time.
fn is_move(effect: &[Action]) -> bool {
    let mut touched = [0u64; MOST_WORDS_FOR_MOVES];
    effect.iter().all(|action| match action {
        Action::Update(field, _) => {
            let touched = &mut touched[field.word as usize];
            std::mem::replace(touched, *touched | field.mask()) & field.mask() == 0
        }
        _ => false,
    })
}
