//! Checks everything that the rest of the project assumes of a [`Model`].

mod colouring;
mod outline;
mod typing;

use std::collections::{HashMap, HashSet};

use self::colouring::{verify_colouring, verify_domain};

use crate::{
    Automaton, Command, CommandId, Dependency, Expr, Facts, Firing, Id, IdVec, MAX_TOKENS, Meaning, Model, ProcessId,
    Range, Role, Stmt, TableId, TempId, VarId, Variable,
};

/// How deep an expression may nest, and how deep blocks may. A leaf has depth 1, and so has an effect without `If`.
pub const MAX_DEPTH: usize = 512;

/// The first broken rule of a model.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{site}: {flaw}")]
#[non_exhaustive]
pub struct VerifyError {
    /// The part that breaks the rule.
    pub site: Site,
    /// The rule.
    pub flaw: Flaw,
}

/// A part of a model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum Site {
    #[error("variable {}", .0.index())]
    Variable(VarId),
    #[error("table {}", .0.index())]
    Table(TableId),
    #[error("process {}", .0.index())]
    Process(ProcessId),
    #[error("channel {}", .0.index())]
    Channel(crate::ChannelId),
    #[error("move {}", .0.index())]
    Move(crate::MoveId),
    #[error("committed location {0}")]
    Committed(usize),
    #[error("command {}", .0.index())]
    Command(CommandId),
    #[error("assertion {0}")]
    Assertion(usize),
    #[error("the final states")]
    Finals,
    #[error("the property")]
    Property,
    #[error("edge {0} of the property")]
    Edge(usize),
    #[error("bound {0}")]
    Bound(usize),
    #[error("dependency {0}")]
    Dependency(usize),
    #[error("unit {0}")]
    Unit(usize),
    #[error("alias {0}")]
    Alias(usize),
    #[error("multiset {0}")]
    ColouredPlace(usize),
    #[error("transition {0}")]
    ColouredTransition(usize),
    #[error("type {}", .0.index())]
    Type(crate::TypeId),
    #[error("the check of table {}", .0.index())]
    Check(TableId),
    #[error("family {0}")]
    Family(usize),
    #[error("the messages of channel {}", .0.index())]
    Message(crate::ChannelId),
    #[error("function {0}")]
    Function(usize),
    #[error("specification {0}")]
    Specification(usize),
    #[error("fairness {0}")]
    Fairness(usize),
}

/// What is wrong with a part of a model.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum Flaw {
    #[error("there is no variable {}", .0.index())]
    UnknownVariable(VarId),
    #[error("there is no table {}", .0.index())]
    UnknownTable(TableId),
    #[error("there is no process {}", .0.index())]
    UnknownProcess(ProcessId),
    #[error("there is no command {}", .0.index())]
    UnknownCommand(CommandId),
    #[error("there is no location {0}")]
    UnknownLocation(u32),
    #[error("there is no channel {}", .0.index())]
    UnknownChannel(crate::ChannelId),
    #[error("a queue needs a scalar that counts from 0, and arrays as long as its greatest value")]
    BadQueue,
    #[error("a command lists no moves, or one of each of its processes in their order")]
    ForeignMoves,
    #[error("the name {0:?} is used twice")]
    DuplicateName(String),
    #[error("process {} is listed twice", .0.index())]
    DuplicateProcess(ProcessId),
    #[error("a scalar has one value, and an array or a table at least one")]
    BadLength,
    #[error("the initial value {0} is out of range")]
    BadInitial(i64),
    #[error("locations and tokens need exactly their range, and locations a scalar")]
    BadRole,
    #[error("variable {} is an array and needs an index", .0.index())]
    MissingIndex(VarId),
    #[error("variable {} is a scalar and takes no index", .0.index())]
    NeedlessIndex(VarId),
    #[error("temporary {} is not in scope", .0.index())]
    UnsetTemp(TempId),
    #[error("temporary {} is set twice", .0.index())]
    ResetTemp(TempId),
    #[error("only assertions and the guards of the property may ask for a deadlock or a binding")]
    MisplacedQuestion,
    #[error("nested more than {MAX_DEPTH} deep")]
    TooDeep,
    #[error("variable {} does not hold locations", .0.index())]
    NotLocation(VarId),
    #[error("variable {} is already the location of a process", .0.index())]
    SharedLocation(VarId),
    #[error("only taking an edge may change the location of the property")]
    WritesPropertyLocation,
    #[error("variable {} is written by both a command and the property", .0.index())]
    SharedWrite(VarId),
    #[error("a model with facts may have only the firings of a net")]
    NotFiring,
    #[error("variable {} does not hold tokens", .0.index())]
    NotTokens(VarId),
    #[error("variable {} is dependent", .0.index())]
    Dependent(VarId),
    #[error("variable {} is already in a unit", .0.index())]
    OverlappingUnits(VarId),
    #[error("it is false in the initial state")]
    FalseInitially,
    #[error("a sort has at least one value, and a product of sorts fewer than 2^63")]
    BadDomain,
    #[error("each binder has one name and one sort")]
    BadBinders,
    #[error("each counter of a coloured net is part of one multiset, in the order of its colours")]
    BadParts,
    #[error("the transitions must divide up the commands in their order")]
    BadTransitions,
    #[error("there is no type {}", .0.index())]
    UnknownType(crate::TypeId),
    #[error("a type has at least one value, all of 32 bits, and a name for each or for none")]
    BadType,
    #[error("a check lists consecutive values, which for an index are those of its type")]
    BadCheck,
    #[error("a family has a hole for each index, and variables of its own that are alike and hold exactly its cells")]
    BadFamily,
    #[error("a message has one type for each of its values")]
    BadMessage,
    #[error("an operator has the wrong number of operands, or belongs to another kind of property")]
    BadOperator,
}

/// Checks `model`, in time near linear in its size. Of facts it checks the form and the initial state, not the proof.
pub fn verify(model: &Model) -> Result<(), VerifyError> {
    verify_declarations(model)?;
    let mut code = CodeChecker::new(model);
    code.outline()?;
    for (id, command) in model.commands.entries() {
        at(Site::Command(id), code.command(command))?;
    }
    for (index, assertion) in model.assertions.iter().enumerate() {
        at(Site::Assertion(index), code.guard(std::slice::from_ref(&assertion.condition), true))?;
    }
    at(Site::Finals, code.guard(model.finals.as_slice(), false))?;
    code.typing()?;
    for (index, fairness) in model.fairness.iter().enumerate() {
        at(
            Site::Fairness(index),
            fairness.commands.iter().try_for_each(|&id| verify_meaning(model, Meaning::Command(id))),
        )?;
    }
    if let Some(automaton) = &model.property {
        code.property(automaton)?;
    }
    for (index, alias) in model.aliases.iter().enumerate() {
        at(Site::Alias(index), verify_meaning(model, alias.meaning))?;
    }
    verify_colouring(model)?;
    verify_facts(model)
}

fn verify_meaning(model: &Model, meaning: Meaning) -> Result<(), Flaw> {
    match meaning {
        Meaning::Constant(_) => Ok(()),
        Meaning::Variable(id) => variable(model, id).map(drop),
        Meaning::Command(id) => require(id.index() < model.commands.len(), Flaw::UnknownCommand(id)),
    }
}

fn at<T>(site: Site, result: Result<T, Flaw>) -> Result<T, VerifyError> {
    result.map_err(|flaw| VerifyError { site, flaw })
}

fn require(holds: bool, flaw: Flaw) -> Result<(), Flaw> {
    if holds { Ok(()) } else { Err(flaw) }
}

fn variable(model: &Model, id: VarId) -> Result<&Variable, Flaw> {
    model.variables.get(id.index()).ok_or(Flaw::UnknownVariable(id))
}

fn claim<'m>(taken: &mut HashSet<&'m str>, name: &'m str) -> Result<(), Flaw> {
    if taken.insert(name) { Ok(()) } else { Err(Flaw::DuplicateName(name.to_owned())) }
}

fn verify_declarations(model: &Model) -> Result<(), VerifyError> {
    let mut names = HashSet::with_capacity(model.variables.len());
    for (id, variable) in model.variables.entries() {
        at(Site::Variable(id), claim(&mut names, &variable.name).and_then(|()| verify_variable(variable)))?;
    }
    for (id, table) in model.tables.entries() {
        at(Site::Table(id), require(!table.values.is_empty(), Flaw::BadLength))?;
    }
    let mut locations = HashSet::new();
    let mut claim_location = |id| {
        require(matches!(variable(model, id)?.role, Role::Location(_)), Flaw::NotLocation(id))?;
        require(locations.insert(id), Flaw::SharedLocation(id))
    };
    let mut names = HashSet::new();
    for (id, process) in model.processes.entries() {
        at(Site::Process(id), claim(&mut names, &process.name).and_then(|()| claim_location(process.location)))?;
    }
    at(Site::Property, model.property.iter().try_for_each(|automaton| claim_location(automaton.location)))
}

fn verify_variable(variable: &Variable) -> Result<(), Flaw> {
    let length = variable.initial.len();
    require(length == 1 || (variable.is_array && length > 0), Flaw::BadLength)?;
    for &value in &variable.initial {
        require(variable.range.contains(value), Flaw::BadInitial(value))?;
    }
    let max = match &variable.role {
        Role::Data => return Ok(()),
        Role::Tokens => MAX_TOKENS,
        Role::Location(locations) => {
            let mut names = HashSet::new();
            locations.iter().try_for_each(|name| claim(&mut names, name))?;
            locations.len() as i64 - 1
        }
    };
    require(
        (!variable.is_array || variable.role == Role::Tokens) && variable.range == Range::new(0, max),
        Flaw::BadRole,
    )
}

/// Checks guards and effects, those of the commands before those of the property.
struct CodeChecker<'m> {
    model: &'m Model,
    written_by_commands: IdVec<VarId, bool>,
    in_property: bool,
    /// The temporaries that the current effect has set so far, and whether each is still in scope.
    temps: HashMap<TempId, bool>,
}

impl<'m> CodeChecker<'m> {
    fn new(model: &'m Model) -> Self {
        let written_by_commands = vec![false; model.variables.len()].into();
        Self { model, written_by_commands, in_property: false, temps: HashMap::new() }
    }

    fn command(&mut self, command: &Command) -> Result<(), Flaw> {
        let mut listed = HashSet::new();
        for &process in &command.processes {
            require(process.index() < self.model.processes.len(), Flaw::UnknownProcess(process))?;
            require(listed.insert(process), Flaw::DuplicateProcess(process))?;
        }
        self.moves_of(command)?;
        require(command.binders.names.len() == command.binders.domain.sorts.len(), Flaw::BadBinders)?;
        verify_domain(&command.binders.domain)?;
        self.temps.extend(command.binders.temps().map(|(binder, _)| (binder, true)));
        self.guard(&command.guard, false)?;
        self.effect(&command.effect)
    }

    fn property(mut self, automaton: &Automaton) -> Result<(), VerifyError> {
        self.in_property = true;
        let locations = self.model.variables[automaton.location].range;
        let known = |&location: &u32| require(locations.contains(location.into()), Flaw::UnknownLocation(location));
        at(Site::Property, automaton.accepting.iter().try_for_each(known))?;
        for (index, edge) in automaton.edges.iter().enumerate() {
            at(Site::Edge(index), [edge.from, edge.to].iter().try_for_each(known))?;
            at(Site::Edge(index), self.guard(&edge.guard, true).and_then(|()| self.effect(&edge.effect)))?;
        }
        Ok(())
    }

    fn guard(&mut self, conjuncts: &[Expr], is_question: bool) -> Result<(), Flaw> {
        conjuncts.iter().try_for_each(|conjunct| self.expr(conjunct, 1, is_question))
    }

    fn effect(&mut self, effect: &[Stmt]) -> Result<(), Flaw> {
        self.block(effect, 1)?;
        self.temps = HashMap::new();
        Ok(())
    }

    fn block(&mut self, block: &[Stmt], depth: usize) -> Result<(), Flaw> {
        require(depth <= MAX_DEPTH, Flaw::TooDeep)?;
        for statement in block {
            statement.expressions().try_for_each(|expr| self.expr(expr, 1, false))?;
            match statement {
                Stmt::Assign(target, _) => self.write(target.variable, target.index.is_some())?,
                Stmt::Let(temp, _) => require(self.temps.insert(*temp, true).is_none(), Flaw::ResetTemp(*temp))?,
                Stmt::If(_, then, otherwise) => {
                    self.block(then, depth + 1)?;
                    self.block(otherwise, depth + 1)?;
                }
                Stmt::Fail(_) => {}
            }
        }
        for statement in block {
            if let Stmt::Let(temp, _) = statement {
                self.temps.insert(*temp, false);
            }
        }
        Ok(())
    }

    fn write(&mut self, id: VarId, is_indexed: bool) -> Result<(), Flaw> {
        self.mention(id, is_indexed)?;
        require(
            self.model.property.as_ref().is_none_or(|automaton| automaton.location != id),
            Flaw::WritesPropertyLocation,
        )?;
        if self.in_property {
            return require(!self.written_by_commands[id], Flaw::SharedWrite(id));
        }
        self.written_by_commands[id] = true;
        Ok(())
    }

    fn mention(&self, id: VarId, is_indexed: bool) -> Result<(), Flaw> {
        let flaw = if is_indexed { Flaw::NeedlessIndex(id) } else { Flaw::MissingIndex(id) };
        require(variable(self.model, id)?.is_array == is_indexed, flaw)
    }

    fn expr(&mut self, expr: &Expr, depth: usize, is_question: bool) -> Result<(), Flaw> {
        require(depth <= MAX_DEPTH, Flaw::TooDeep)?;
        match *expr {
            Expr::Var(id) => self.mention(id, false)?,
            Expr::Element(id, _) => self.mention(id, true)?,
            Expr::Lookup(id, _) => require(id.index() < self.model.tables.len(), Flaw::UnknownTable(id))?,
            Expr::Temp(id) => require(self.temps.get(&id) == Some(&true), Flaw::UnsetTemp(id))?,
            Expr::Total(_) => return Err(Flaw::MisplacedQuestion),
            Expr::Deadlock => require(is_question, Flaw::MisplacedQuestion)?,
            Expr::Exists(temp, _, ref operand) => {
                require(is_question, Flaw::MisplacedQuestion)?;
                require(self.temps.insert(temp, true).is_none(), Flaw::ResetTemp(temp))?;
                self.expr(operand, depth + 1, is_question)?;
                self.temps.remove(&temp);
                return Ok(());
            }
            _ => {}
        }
        expr.operands().try_for_each(|operand| self.expr(operand, depth + 1, is_question))
    }
}

fn verify_facts(model: &Model) -> Result<(), VerifyError> {
    let facts = &model.facts;
    if *facts == Facts::default() {
        return Ok(());
    }
    for (id, command) in model.commands.entries() {
        at(Site::Command(id), require(Firing::of(command).is_some(), Flaw::NotFiring))?;
    }
    for (index, &(place, bound)) in facts.bounds.iter().enumerate() {
        at(Site::Bound(index), tokens(model, place).and_then(|held| require(held <= bound, Flaw::FalseInitially)))?;
    }
    let mut dependent = HashSet::new();
    for (index, &Dependency { variable, .. }) in facts.dependencies.iter().enumerate() {
        at(Site::Dependency(index), require(dependent.insert(variable), Flaw::Dependent(variable)))?;
    }
    let independent = |place| require(!dependent.contains(&place), Flaw::Dependent(place)).and(tokens(model, place));
    for (index, dependency) in facts.dependencies.iter().enumerate() {
        let add = |sum: i128, &(coefficient, term): &(i64, VarId)| {
            Ok(sum.wrapping_add(i128::from(coefficient) * i128::from(independent(term)?)))
        };
        let sum = dependency.terms.iter().try_fold(dependency.constant.into(), add);
        let equal = |sum| require(sum == i128::from(tokens(model, dependency.variable)?), Flaw::FalseInitially);
        at(Site::Dependency(index), sum.and_then(equal))?;
    }
    let mut in_unit = HashSet::new();
    for (index, unit) in facts.units.iter().enumerate() {
        for &place in unit {
            at(Site::Unit(index), independent(place))?;
            at(Site::Unit(index), require(in_unit.insert(place), Flaw::OverlappingUnits(place)))?;
        }
    }
    Ok(())
}

/// The initial tokens of a variable that has to be a place.
fn tokens(model: &Model, id: VarId) -> Result<i64, Flaw> {
    let place = variable(model, id)?;
    require(place.role == Role::Tokens && !place.is_array, Flaw::NotTokens(id)).map(|()| place.initial[0])
}
