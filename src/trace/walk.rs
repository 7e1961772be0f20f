//! Stepping through a model.

use std::borrow::Cow;

use spelunk_logic::Scope;

use super::{Choice, Deadlock, Trace, TraceStep, Value, Values};
use crate::{Diagnostic, Error, Fault, FaultKind, Model};

/// A path from the initial state, which can be made longer and shorter.
#[derive(Debug)]
pub struct Walk<'m>(pub(super) spelunk_trace::Walk<'m>);

/// An expression or a state formula, as one [walk](Walk::expression) has read it.
#[derive(Clone, Debug)]
pub struct Expression {
    value: spelunk_ir::Expr,
    ty: Option<spelunk_ir::typing::Type>,
    warnings: Vec<Diagnostic>,
}

impl Expression {
    /// Reasons why it may not be what its author meant.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }
}

impl Model {
    /// The walk of no steps. A property process does not run along.
    pub fn walk(&self) -> Walk<'_> {
        Walk(spelunk_trace::Walk::new(self.without_property()))
    }

    /// The same from the state with these `values`, if the model has one.
    pub fn walk_from(&self, values: &Values) -> Option<Walk<'_>> {
        spelunk_trace::Walk::starting_at(self.without_property(), values).map(Walk)
    }
}

impl Walk<'_> {
    /// The state at its end.
    pub fn values(&self) -> Values {
        self.0.values()
    }

    /// How many steps it has.
    pub fn depth(&self) -> usize {
        self.0.depth()
    }

    /// The steps that are enabled, or whose guard faults.
    pub fn choices(&self) -> Vec<Choice> {
        self.0.choices()
    }

    /// The label that a trace gives the step.
    pub fn label(&self, choice: Choice) -> Cow<'_, str> {
        self.0.label(choice)
    }

    /// One of the present [choices](Self::choices) as a trace would show it, without taking it.
    pub fn preview(&self, choice: Choice) -> Result<TraceStep, Fault> {
        self.0.preview(choice)
    }

    /// Takes one of the present [choices](Self::choices). A step that faults is not taken.
    pub fn take(&mut self, choice: Choice) -> Result<(), Fault> {
        self.0.take(choice)
    }

    /// Takes the last step back, if there is one, and returns the choice that takes it again.
    pub fn undo(&mut self) -> Option<Choice> {
        self.0.undo()
    }

    /// Why no command is enabled, if none is.
    pub fn deadlock(&self) -> Option<Deadlock> {
        self.0.deadlock()
    }

    /// The label and the line of each assertion that is false at its end, or has no value there.
    pub fn failed_assertions(&self) -> impl Iterator<Item = (&str, u32)> {
        self.0.failed_assertions().map(|assertion| (&*assertion.label, assertion.line))
    }

    /// The last `count` steps.
    pub fn last_steps(&self, count: usize) -> Vec<TraceStep> {
        self.0.last_steps(count)
    }

    /// The walk so far.
    pub fn trace(&self) -> Trace {
        self.0.trace()
    }

    /// Reads `text` as the right side of a definition, so that `X` and `G` may be variables in it.
    pub fn expression(&self, text: &str) -> Result<Expression, Error> {
        let whole = text.into();
        let locate = |finding: &_| Diagnostic::in_text(finding, &whole, "expression");
        let scope = Scope::new(self.0.semantics().model());
        let parsed = scope.definition(text, &[]).map_err(|error| Error::of_properties(vec![locate(&error)]))?;
        let warnings = parsed.warnings.iter().map(locate).collect();
        Ok(Expression { value: parsed.value, ty: scope.type_of(text).cloned(), warnings })
    }

    /// The value at its end of an expression that it has read.
    pub fn evaluate(&self, expression: &Expression) -> Result<i64, FaultKind> {
        self.0.semantics().evaluate(&expression.value, self.0.state())
    }

    /// The same as a trace would show it, where the expression has a type whose values have names.
    pub fn value(&self, expression: &Expression) -> Result<Value, FaultKind> {
        let number = self.evaluate(expression)?;
        Ok(expression.ty.as_ref().map_or(Value::Number(number), |ty| Value::of_type(ty, number)))
    }
}
