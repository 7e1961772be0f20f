//! The reference semantics: slow, obvious, and the judge of every back end.

use crate::{
    Binding, Command, CommandId, Expr, Id, IdVec, Level, MAX_TOKENS, Model, Range, Role, Stmt, Target, TempId, VarId,
};

/// The value of every element of every variable.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct State(pub Vec<i64>);

/// One edge of the state graph.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Step {
    /// The command that fires, or `None` where the property moves alone.
    pub command: Option<CommandId>,
    /// The state after it.
    pub target: State,
}

/// Why an expression has no value, or a statement no result.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum FaultKind {
    #[error("{value} does not fit in `{name}`, which holds {min} to {max}")]
    #[non_exhaustive]
    OutOfRange { name: String, value: i64, min: i64, max: i64 },
    #[error("index {index} is outside `{name}`, which has indices 0 to {}", length - 1)]
    #[non_exhaustive]
    BadIndex { name: String, index: i64, length: usize },
    #[error("division by zero")]
    DivisionByZero,
    #[error("{0}")]
    Failed(String),
    /// This is a limit of spelunk, and says nothing about the net.
    #[error("`{name}` would get more than the {MAX_TOKENS} tokens that spelunk can count")]
    #[non_exhaustive]
    TooManyTokens { name: String },
}

/// A step that cannot be taken or refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{kind}")]
#[non_exhaustive]
pub struct Fault {
    /// What went wrong.
    pub kind: FaultKind,
    /// The label of the command, or the name of the property.
    pub label: String,
    /// The source line, from 1, or 0 for none.
    pub line: u32,
}

impl Fault {
    /// A fault in something that is no command, such as a formula with the text `label`.
    #[doc(hidden)]
    pub fn new(kind: FaultKind, label: impl Into<String>, line: u32) -> Self {
        Self { kind, label: label.into(), line }
    }

    /// Whether the step is one of the model, and only spelunk cannot take it.
    pub fn is_limit(&self) -> bool {
        matches!(self.kind, FaultKind::TooManyTokens { .. })
    }
}

/// Runs a verified model.
#[derive(Debug)]
pub struct Semantics<'m> {
    model: &'m Model,
    starts: IdVec<VarId, usize>,
    property: Vec<Command>,
}

type Temps = foldhash::HashMap<TempId, i64>;

/// Gives the values to try for the binder of a level. It is told those of the binders further out.
pub type Picker<'a> = dyn FnMut(&Level<'_>, &dyn Fn(TempId) -> Option<i64>) -> Vec<u32> + 'a;

impl<'m> Semantics<'m> {
    /// The semantics of `model`.
    pub fn new(model: &'m Model) -> Self {
        let start = |next: &mut usize, length| Some(std::mem::replace(next, *next + length));
        let starts = model.variables.iter().map(|variable| variable.initial.len()).scan(0, start).collect();
        let property = model
            .property
            .iter()
            .flat_map(|automaton| automaton.edges.iter().map(|edge| automaton.command(edge)))
            .collect();
        Self { model, starts, property }
    }

    /// The model that it runs.
    pub fn model(&self) -> &'m Model {
        self.model
    }

    /// The initial state. Zeros are not written, so the empty parts of a [vast](Model::is_vast) one take no memory.
    pub fn initial(&self) -> State {
        let mut values = vec![0; self.model.cell_count()];
        for (variable, &start) in self.model.variables.iter().zip(self.starts.iter()) {
            let marked = variable.initial.iter().zip(&mut values[start..]).filter(|(value, _)| **value != 0);
            marked.for_each(|(value, cell)| *cell = *value);
        }
        State(values)
    }

    /// Sets an element of a variable, or a scalar as element 0.
    pub fn set(&self, state: &mut State, variable: VarId, element: usize, value: i64) {
        state.0[self.starts[variable] + element] = value;
    }

    /// The values of a variable's elements.
    pub fn values<'s>(&self, state: &'s State, variable: VarId) -> &'s [i64] {
        &state.0[self.starts[variable]..][..self.model.variables[variable].initial.len()]
    }

    /// Every step from `state`, in the product with the property if there is one.
    pub fn successors(&self, state: &State) -> Result<Vec<Step>, Fault> {
        let mut commands = Vec::new();
        for (id, command) in self.model.commands.entries() {
            for binding in self.bindings(command, state) {
                commands.push(Some((id, binding?)));
            }
        }
        let step = |command: Option<(CommandId, Binding)>| match command {
            Some((id, binding)) => {
                Ok(Step { command: Some(id), target: self.fire_under(&self.model.commands[id], binding, state)? })
            }
            None => Ok(Step { command: None, target: state.clone() }),
        };
        if self.model.property.is_none() {
            return commands.into_iter().map(step).collect();
        }
        if commands.is_empty() {
            commands.push(None);
        }
        let mut product = Vec::new();
        for edge in &self.property {
            if self.enabled(edge, state)? {
                for &command in &commands {
                    let Step { command, target } = step(command)?;
                    product.push(Step { command, target: self.fire(edge, &target)? });
                }
            }
        }
        Ok(product)
    }

    /// Whether the guard of `command` holds under some binding.
    pub fn enabled(&self, command: &Command, state: &State) -> Result<bool, Fault> {
        Ok(self.bindings(command, state).next().transpose()?.is_some())
    }

    /// The bindings under which the guard of `command` holds or faults.
    pub fn bindings(&self, command: &Command, state: &State) -> impl Iterator<Item = Result<Binding, Fault>> {
        let (free, levels) = command.levels();
        let mut next = Some(Temps::from_iter(command.binders.temps().map(|(binder, _)| (binder, 0))));
        std::iter::from_fn(move || {
            loop {
                let temps = next.take()?;
                let parts = [free].into_iter().chain(levels.iter().map(|level| level.conjuncts));
                let verdicts = parts.map(|conjuncts| self.all(conjuncts, state, &temps));
                let (depth, verdict) =
                    verdicts.enumerate().find(|(_, verdict)| *verdict != Ok(true)).unwrap_or((levels.len(), Ok(true)));
                let binding = command.binders.binding(command.binders.temps().map(|(binder, _)| temps[&binder] as u32));
                // The levels further in had no say, so all their values would fare alike.
                next = following(&levels[..depth], temps);
                if verdict != Ok(false) {
                    return Some(verdict.map(|_| binding).map_err(|kind| fault(command, binding, kind)));
                }
            }
        })
    }

    /// One binding under which the guard of `command` holds, if there is any among the values that `pick` gives.
    pub fn some_binding(
        &self,
        command: &Command,
        state: &State,
        pick: &mut Picker<'_>,
    ) -> Result<Option<Binding>, FaultKind> {
        let ((free, levels), mut temps) = (command.levels(), Temps::default());
        let is_enabled = self.all(free, state, &temps)? && self.bind(&levels, state, &mut temps, pick)?;
        Ok(is_enabled
            .then(|| command.binders.binding(command.binders.temps().map(|(binder, _)| temps[&binder] as u32))))
    }

    fn bind(
        &self,
        levels: &[Level<'_>],
        state: &State,
        temps: &mut Temps,
        pick: &mut Picker<'_>,
    ) -> Result<bool, FaultKind> {
        let Some((level, inner)) = levels.split_first() else { return Ok(true) };
        let values = pick(level, &|binder| temps.get(&binder).copied());
        let is_bound = any(values.into_iter().map(|value| {
            temps.insert(level.binder, value.into());
            Ok(self.all(level.conjuncts, state, temps)? && self.bind(inner, state, temps, pick)?)
        }))?;
        if !is_bound {
            temps.remove(&level.binder);
        }
        Ok(is_bound)
    }

    /// The state after the effect of a command without binders, whatever its guard says.
    pub fn fire(&self, command: &Command, state: &State) -> Result<State, Fault> {
        assert!(command.binders.is_empty(), "a command with binders fires under a binding");
        self.fire_under(command, Binding::default(), state)
    }

    /// The state after the effect of `command` under `binding`, whatever its guard says.
    pub fn fire_under(&self, command: &Command, binding: Binding, state: &State) -> Result<State, Fault> {
        let mut target = state.clone();
        self.advance(command, binding, &mut target).map(|()| target)
    }

    /// The same in place. After a fault, `state` means nothing.
    pub fn advance(&self, command: &Command, binding: Binding, state: &mut State) -> Result<(), Fault> {
        self.run(&command.effect, state, &mut bound(command, binding)).map_err(|kind| fault(command, binding, kind))
    }

    /// The value of an expression in the guard or the effect of `command`, under `binding`.
    pub fn evaluate_under(
        &self,
        expr: &Expr,
        command: &Command,
        binding: Binding,
        state: &State,
    ) -> Result<i64, FaultKind> {
        self.value(expr, state, &bound(command, binding))
    }

    /// The value of an expression without temporaries.
    pub fn evaluate(&self, expr: &Expr, state: &State) -> Result<i64, FaultKind> {
        self.value(expr, state, &Temps::default())
    }

    fn run(&self, block: &[Stmt], state: &mut State, temps: &mut Temps) -> Result<(), FaultKind> {
        for statement in block {
            match statement {
                Stmt::Assign(target, value) => self.assign(target, value, state, temps)?,
                Stmt::Let(temp, value) => {
                    let value = self.value(value, state, temps)?;
                    temps.insert(*temp, value);
                }
                Stmt::If(condition, then, otherwise) => {
                    let taken = if self.value(condition, state, temps)? != 0 { then } else { otherwise };
                    self.run(taken, state, temps)?;
                }
                Stmt::Fail(message) => return Err(FaultKind::Failed(message.clone())),
            }
        }
        Ok(())
    }

    fn assign(&self, target: &Target, value: &Expr, state: &mut State, temps: &Temps) -> Result<(), FaultKind> {
        let variable = &self.model.variables[target.variable];
        let index = target.index.as_ref().map_or(Ok(0), |index| self.value(index, state, temps))?;
        let element = checked_index(&variable.name, variable.initial.len(), index)?;
        let value = self.value(value, state, temps)?;
        if variable.role == Role::Tokens && value > MAX_TOKENS {
            return Err(FaultKind::TooManyTokens { name: variable.element_name(element) });
        }
        if !variable.range.contains(value) {
            let Range { min, max } = variable.range;
            return Err(FaultKind::OutOfRange {
                name: self.model.cell_name(target.variable, element),
                value,
                min,
                max,
            });
        }
        state.0[self.starts[target.variable] + element] = value;
        Ok(())
    }

    fn value(&self, expr: &Expr, state: &State, temps: &Temps) -> Result<i64, FaultKind> {
        let of = |operand| self.value(operand, state, temps);
        let entry = |name, values: &[i64], index| Ok(values[checked_index(name, values.len(), of(index)?)?]);
        match expr {
            Expr::Const(value) => Ok(*value),
            Expr::Var(variable) => Ok(self.values(state, *variable)[0]),
            Expr::Element(array, index) => entry(&self.model.variables[*array].name, self.values(state, *array), index),
            Expr::Lookup(table, index) if let Some(&check) = self.model.typing.checks.get(table) => {
                let (table, index) = (&self.model.tables[*table], of(index)?);
                let failure = || check.failure(index.wrapping_add(table.values[0]), table.range(), &table.name);
                table.entry(index).ok_or_else(|| FaultKind::Failed(failure()))
            }
            Expr::Lookup(table, index) => {
                let table = &self.model.tables[*table];
                entry(&table.name, &table.values, index)
            }
            Expr::Temp(temp) => Ok(*temps.get(temp).unwrap_or_else(|| panic!("temporary {} is unset", temp.index()))),
            Expr::Total(array) => Ok(self.values(state, *array).iter().copied().fold(0, i64::wrapping_add)),
            Expr::Deadlock => self.is_deadlock(state).map(i64::from),
            Expr::Exists(temp, size, operand) => {
                let mut temps = temps.clone();
                any((0..*size).map(|value| {
                    temps.insert(*temp, value.into());
                    Ok(self.value(operand, state, &temps)? != 0)
                }))
                .map(i64::from)
            }
            Expr::Unary(op, operand) => Ok(op.apply(of(operand)?)),
            Expr::Binary(op, left, right) => op.apply(of(left)?, of(right)?).ok_or(FaultKind::DivisionByZero),
            Expr::And(operands) => self.all(operands, state, temps).map(i64::from),
            Expr::Or(operands) => any(operands.iter().map(|operand| Ok(of(operand)? != 0))).map(i64::from),
            Expr::Sum(operands) => operands.iter().try_fold(0i64, |sum, operand| Ok(sum.wrapping_add(of(operand)?))),
        }
    }

    fn all(&self, conjuncts: &[Expr], state: &State, temps: &Temps) -> Result<bool, FaultKind> {
        Ok(!any(conjuncts.iter().map(|conjunct| Ok(self.value(conjunct, state, temps)? == 0)))?)
    }

    fn is_deadlock(&self, state: &State) -> Result<bool, FaultKind> {
        Ok(!any(self.model.commands.iter().map(|command| self.enabled(command, state).map_err(|fault| fault.kind)))?)
    }
}

/// Stops at the first result that is true or a fault.
fn any(mut results: impl Iterator<Item = Result<bool, FaultKind>>) -> Result<bool, FaultKind> {
    results.find(|result| *result != Ok(false)).unwrap_or(Ok(false))
}

fn bound(command: &Command, binding: Binding) -> Temps {
    let values = command.binders.temps().zip(command.binders.values(binding));
    values.map(|((temp, _), value)| (temp, value.into())).collect()
}

fn checked_index(name: &str, length: usize, index: i64) -> Result<usize, FaultKind> {
    let inside = usize::try_from(index).ok().filter(|&index| index < length);
    inside.ok_or_else(|| FaultKind::BadIndex { name: name.to_owned(), index, length })
}

/// The next values of the binders of `levels`, counted as an odometer does.
fn following(levels: &[Level<'_>], mut temps: Temps) -> Option<Temps> {
    for level in levels.iter().rev() {
        let value = (temps[&level.binder] + 1) % i64::from(level.size);
        temps.insert(level.binder, value);
        if value > 0 {
            return Some(temps);
        }
    }
    None
}

fn fault(command: &Command, binding: Binding, kind: FaultKind) -> Fault {
    Fault { kind, label: command.label_under(binding).into_owned(), line: command.line }
}
