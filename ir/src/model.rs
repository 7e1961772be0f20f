//! A model as plain data.

use std::collections::{BTreeMap, BTreeSet};

use crate::access::Access;
use crate::specification::Specification;
use crate::typing::Typing;
use crate::{Binders, Cache, Colouring, CommandId, Expr, IdVec, MoveId, Outline, ProcessId, Stmt, TableId, VarId};

/// The most tokens that spelunk can count in one place. The sum over millions of places still fits a value.
///
/// It is no fact about a net. A search stops where it is passed, and no proof may rest on it.
pub const MAX_TOKENS: i64 = (1 << 40) - 1;

/// Variables, and the commands that change them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Model {
    /// Where the model came from.
    pub source: Source,
    /// The state.
    pub variables: IdVec<VarId, Variable>,
    /// Arrays that never change.
    pub tables: IdVec<TableId, Table>,
    /// The sequential parts of the model, if it has any. The property is not one of them.
    pub processes: IdVec<ProcessId, Process>,
    /// What the processes are made of, for explanations.
    pub outline: Outline,
    /// In each state, every enabled command is one step.
    pub commands: IdVec<CommandId, Command>,
    /// Only the runs that meet all of these count for a claim about runs. They do not change the state graph.
    pub fairness: Vec<Fairness>,
    /// Claims about every reachable state. They do not change the state graph.
    pub assertions: Vec<Assertion>,
    /// The named properties that the source states.
    pub specifications: Vec<Specification>,
    /// The states in which a stop is intended, if the source declares any. They do not change the state graph.
    pub finals: Option<Expr>,
    /// An automaton that runs in lockstep with the commands.
    pub property: Option<Automaton>,
    /// The variables that the property process declares, in ascending order. They stay when it is left out.
    pub property_locals: Vec<VarId>,
    /// What the front end knows beyond the commands. It shapes the packing, and never the state graph.
    pub facts: Facts,
    /// Further names that questions about the model may use. They do not change the state graph.
    pub aliases: Vec<Alias>,
    /// Present if the model is a coloured net.
    pub colouring: Option<Colouring>,
    /// What its numbers stand for, if its source has types.
    pub typing: Typing,
    /// What [`Model::analyses`] has found so far.
    pub cache: Cache,
}

/// A name from the source that no variable, table or command has as its own, such as a constant's or a place's.
/// One that is listed twice is ambiguous.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Alias {
    /// The name as a formula spells it.
    pub name: String,
    /// What it stands for.
    pub meaning: Meaning,
}

/// What an [`Alias`] stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    /// A number.
    Constant(i64),
    /// A scalar or an array.
    Variable(VarId),
    /// A command.
    Command(CommandId),
}

/// Enough of a model's file to quote it in a message.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Source {
    /// The file's name.
    pub name: String,
    /// The text of lines that the model refers to, by number from 1. Lines not worth quoting are absent.
    pub lines: BTreeMap<u32, String>,
    /// The values, each on one line, that the file's parameters were given. They tell where the model comes from and
    /// mean nothing in it, so its text form leaves them out.
    pub parameters: BTreeMap<String, String>,
}

impl Source {
    /// The parameters as in `BUG=1, N=3`, if there are any.
    pub fn spell_parameters(&self) -> Option<String> {
        let settings = Vec::from_iter(self.parameters.iter().map(|(name, value)| format!("{name}={value}")));
        (!settings.is_empty()).then(|| settings.join(", "))
    }
}

/// The integers from `min` to `max`, both included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Range {
    /// The least value.
    pub min: i64,
    /// The greatest value.
    pub max: i64,
}

/// A scalar or an array in the state.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Variable {
    /// The name as a formula spells it, such as `turn`, `P->i` or a place's id. Unique in the model.
    pub name: String,
    /// What the values stand for.
    pub role: Role,
    /// The values that may be stored.
    pub range: Range,
    /// Whether it is read by [`Expr::Element`] rather than [`Expr::Var`].
    pub is_array: bool,
    /// The initial value of each element. A scalar has one.
    pub initial: Vec<i64>,
}

/// What a variable's values stand for.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    /// Plain numbers.
    Data,
    /// The locations of a process or of the property, with their names. The range is exactly these.
    Location(Vec<String>),
    /// The tokens in a place, or in a coloured place those of some colours. The range is `0..=MAX_TOKENS`, so a back end
    /// has to find or guess a tighter one.
    Tokens,
}

/// An array that never changes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Table {
    /// The name in the source.
    pub name: String,
    /// The entries; at least one.
    pub values: Vec<i64>,
}

/// A sequential part of a model.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Process {
    /// The name in the source.
    pub name: String,
    /// A scalar with [`Role::Location`].
    pub location: VarId,
}

/// A guarded command.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Command {
    /// How a trace names the step.
    pub label: String,
    /// The source line, from 1, or 0 for none.
    pub line: u32,
    /// The processes that take part.
    pub processes: Vec<ProcessId>,
    /// The move that each of them makes, in the same order, or none if the [outline](Outline) does not say.
    pub moves: Vec<MoveId>,
    /// Its parameters. Each binding under which the guard holds is one step.
    pub binders: Binders,
    /// Conjuncts, evaluated in order up to the first false one. A fault in one is a fault of the command.
    pub guard: Vec<Expr>,
    /// What the step does.
    pub effect: Vec<Stmt>,
}

/// An assumption that an action is not put off for ever.
///
/// As in TLA+, only steps that change the state count, both for whether it is enabled and for whether it is taken.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fairness {
    /// What the action is called.
    pub name: String,
    /// When it has to be taken.
    pub strength: Strength,
    /// A step of any of these takes it.
    pub commands: Vec<CommandId>,
}

/// When a fair run has to take an action again and again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Strength {
    /// If it is enabled all the time from some point on.
    Weak,
    /// If it is enabled again and again.
    Strong,
}

/// A claim about every reachable state.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Assertion {
    /// How a result names the claim.
    pub label: String,
    /// The source line, from 1, or 0 for none.
    pub line: u32,
    /// True in every state, if the claim holds.
    pub condition: Expr,
}

/// A Büchi automaton that accepts the runs that violate a property.
///
/// Each step of the model is paired with each edge that is enabled in the step's source state. Where the model has no
/// step, the automaton moves alone.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Automaton {
    /// The name in the source.
    pub name: String,
    /// A scalar with [`Role::Location`], which only taking an edge changes.
    pub location: VarId,
    /// The accepting locations.
    pub accepting: Vec<u32>,
    /// The edges.
    pub edges: Vec<Edge>,
}

/// An edge of an [`Automaton`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Edge {
    /// The location that it leaves.
    pub from: u32,
    /// The location that it enters.
    pub to: u32,
    /// The source line, from 1, or 0 for none.
    pub line: u32,
    /// Conjuncts, as in [`Command::guard`].
    pub guard: Vec<Expr>,
    /// Runs after the model's step and the change of location. It writes no variable that a command writes.
    pub effect: Vec<Stmt>,
}

/// Knowledge about the reachable states of a model whose commands are all [firings](crate::Firing).
/// Every variable named here has [`Role::Tokens`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Facts {
    /// Proved upper bounds.
    pub bounds: Vec<(VarId, i64)>,
    /// Proved equations, each of which takes one variable out of the state.
    pub dependencies: Vec<Dependency>,
    /// Disjoint sets of variables, none of them dependent, that are believed to hold at most one token between them.
    /// Back ends check the belief at every step, so it need not be proved.
    pub units: Vec<Vec<VarId>>,
}

/// `variable = constant + Σ coefficient · term` in every reachable state.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Dependency {
    /// The dependent variable.
    pub variable: VarId,
    /// The constant.
    pub constant: i64,
    /// Coefficients and variables, none of them dependent.
    pub terms: Vec<(i64, VarId)>,
}

impl Model {
    /// Whether it is a net: every variable is a place, there are no processes, and no command just fails.
    pub fn is_net(&self) -> bool {
        self.processes.is_empty()
            && self.variables.iter().all(|variable| variable.role == Role::Tokens)
            && !self.commands.iter().any(|command| matches!(command.effect[..], [Stmt::Fail(_)]))
    }

    /// The scalars and the elements of arrays.
    pub fn cell_count(&self) -> usize {
        self.variables.iter().map(|variable| variable.initial.len()).sum()
    }

    /// Whether it is a folded net with so many cells that no work may go into each: its states are not packed or copied.
    pub fn is_vast(&self) -> bool {
        self.colouring.is_some() && self.cell_count() > 1 << 22
    }

    /// The sum of all elements of `array`, spelt out.
    pub fn sum_of(&self, array: VarId) -> Expr {
        Expr::Sum(self.elements(array).collect())
    }

    /// The assertions, and then the invariants among the specifications as if they were assertions too.
    pub fn invariants(&self) -> impl Iterator<Item = Assertion> {
        let stated = self.specifications.iter().filter_map(|it| {
            Some(Assertion {
                label: format!("invariant {}", it.name),
                line: it.line,
                condition: it.invariant()?.clone(),
            })
        });
        self.assertions.iter().cloned().chain(stated)
    }

    /// The location and the locals of the property process, in ascending order. They stay when it is left out.
    pub fn property_variables(&self) -> Vec<VarId> {
        let Some(location) = self.property_location() else { return Vec::new() };
        let mut variables = [&[location], &*self.property_locals].concat();
        variables.sort_unstable();
        variables
    }

    /// Whether the property, if there is one, has no memory but its location, and nothing reads that.
    pub fn is_only_watched(&self) -> bool {
        self.property.as_ref().is_none_or(|property| {
            let guards = property.edges.iter().flat_map(|edge| &edge.guard).map(Access::of_expr);
            let mut reads = self.commands.iter().map(Access::of).chain(guards).flat_map(|access| access.reads);
            property.edges.iter().all(|edge| edge.effect.is_empty())
                && reads.all(|cell| cell.variable != property.location)
        })
    }

    /// The first location that belongs to no process of the system.
    pub(crate) fn property_location(&self) -> Option<VarId> {
        let of_system = BTreeSet::from_iter(self.processes.iter().map(|process| process.location));
        self.variables.ids().find(|id| matches!(self.variables[*id].role, Role::Location(_)) && !of_system.contains(id))
    }
}

impl Range {
    /// The integers from `min` to `max`.
    pub const fn new(min: i64, max: i64) -> Self {
        Self { min, max }
    }

    /// The first `count` natural numbers, of which there is at least one.
    pub fn below(count: u32) -> Self {
        Self::new(0, i64::from(count) - 1)
    }

    /// Whether `value` is one of them.
    pub fn contains(self, value: i64) -> bool {
        self.min <= value && value <= self.max
    }
}

impl Table {
    /// The entry at `index`, if there is one.
    pub fn entry(&self, index: i64) -> Option<i64> {
        self.values.get(usize::try_from(index).ok()?).copied()
    }

    /// The least range that holds all entries.
    pub fn range(&self) -> Range {
        self.values.iter().map(|&value| Range::single(value)).reduce(Range::join).unwrap_or(Range::single(0))
    }
}

impl Automaton {
    /// The edge as a command of its own: it tests and sets the location, beside what the edge says.
    pub fn command(&self, edge: &Edge) -> Command {
        let here = Expr::with_constant(crate::BinaryOp::Eq, self.location, edge.from.into());
        let go = Stmt::assign(self.location, Expr::Const(edge.to.into()));
        Command {
            label: self.name.clone(),
            line: edge.line,
            guard: [here].into_iter().chain(edge.guard.iter().cloned()).collect(),
            effect: [go].into_iter().chain(edge.effect.iter().cloned()).collect(),
            ..Command::default()
        }
    }
}

impl Variable {
    /// The name of one element: `a[2]` in an array, and the plain name for a scalar.
    pub fn element_name(&self, element: usize) -> String {
        if self.is_array { format!("{}[{element}]", self.name) } else { self.name.clone() }
    }
}
