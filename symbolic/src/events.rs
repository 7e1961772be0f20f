//! The steps of a model as *events*: conjunctions of conditions and [writes](crate::term::Shape::Write).
//!
//! A command is one event for each binding. One with a computed index or a branch is split into its cases, since each
//! case touches fewer levels than the whole. The cases exclude each other, so every step belongs to exactly one event.
//! No event takes a step that faults: the states that have such a step are a condition of their own.

use foldhash::fast::RandomState;
use indexmap::IndexMap;
use spelunk_ir::ranges::Risk;
use spelunk_ir::{BinaryOp, Command, Model, Range, TempId};
use spelunk_runtime::{Control, Cutoff};

use crate::cells::Cells;
use crate::execution::{Case, Execution};
use crate::levels::Levels;
use crate::term::{Connective, FALSE, TRUE, TermId, Terms};

/// A command is split into about so many cases at most.
const MOST_CASES: i64 = 1 << 10;
/// With more events or terms than this, setting up would take longer than any run.
const MOST_EVENTS: usize = 1 << 22;
/// An event is compared with so many others that have its writes, so that the work stays linear.
const MOST_RIVALS: usize = 16;

#[derive(Default)]
pub(crate) struct Events {
    /// Those that add an edge to the state graph.
    pub steps: Vec<TermId>,
    /// For each event, where it is enabled.
    pub guards: Vec<TermId>,
    /// The conditions under which some step faults.
    pub faults: Vec<TermId>,
}

/// A command under one binding, beside an edge of the property. One of the two may be missing.
#[derive(Clone, Copy)]
struct Step<'a> {
    command: Option<&'a Command>,
    binding: &'a [(TempId, i64)],
    edge: Option<&'a Command>,
    is_risky: bool,
}

/// Turns the commands of a model into events, for one order.
pub(crate) struct Translator<'a> {
    pub model: &'a Model,
    pub cells: &'a Cells,
    pub levels: &'a Levels,
    pub terms: &'a mut Terms,
    pub control: &'a Control,
}

impl Events {
    /// Where no event is enabled.
    pub fn deadlock(&self, terms: &mut Terms) -> TermId {
        let is_enabled = terms.chain(Connective::Or, self.guards.iter().copied());
        terms.not(is_enabled)
    }
}

impl Translator<'_> {
    /// The events of the model, in the product with its property if it has one.
    pub fn events(&mut self) -> Result<Events, Cutoff> {
        let mut alone = Events::default();
        self.add_commands(None, FALSE, &mut alone)?;
        let Some(property) = &self.model.property else { return self.without_dominated(alone) };
        let (mut product, deadlock) = (Events::default(), alone.deadlock(self.terms));
        for edge in property.edges.iter().map(|edge| property.command(edge)) {
            let step = Step { command: None, binding: &[], edge: Some(&edge), is_risky: true };
            self.add_cases(step, deadlock, &mut Vec::new(), MOST_CASES, &mut product);
            self.add_commands(Some(&edge), deadlock, &mut product)?;
        }
        self.without_dominated(product)
    }

    /// Of two events with the same writes, one that has all conditions of the other leads nowhere else. It would only tie
    /// more levels together.
    fn without_dominated(&self, mut events: Events) -> Result<Events, Cutoff> {
        let parts = |step| self.terms.operands(Connective::And, step);
        let mut alike = IndexMap::<Vec<TermId>, Vec<TermId>, RandomState>::default();
        for step in std::mem::take(&mut events.steps) {
            alike.entry(parts(step).filter(|&part| self.terms.is_write(part)).collect()).or_default().push(step);
        }
        // The parts of all events are sorted alike.
        let dominates = |lenient, strict| {
            let mut others = parts(strict);
            parts(lenient).all(|part| others.any(|other| other == part))
        };
        for mut steps in alike.into_values() {
            self.control.check()?;
            steps.sort_by_cached_key(|&step| parts(step).count());
            let first = events.steps.len();
            for step in steps {
                if !events.steps[first..].iter().take(MOST_RIVALS).any(|&rival| dominates(rival, step)) {
                    events.steps.push(step);
                }
            }
        }
        Ok(events)
    }

    fn add_commands(&mut self, edge: Option<&Command>, deadlock: TermId, events: &mut Events) -> Result<(), Cutoff> {
        let risks = self.model.analyses().risks();
        for (id, command) in self.model.commands.entries() {
            let is_risky = risks[id] != Risk::None || edge.is_some();
            let mut binding = Vec::from_iter(command.binders.temps().map(|(temp, _)| (temp, 0)));
            loop {
                self.control.check()?;
                if events.steps.len().max(self.terms.len() / 4) > MOST_EVENTS {
                    return Err(Cutoff::Memory);
                }
                let step = Step { command: Some(command), binding: &binding, edge, is_risky };
                self.add_cases(step, deadlock, &mut Vec::new(), MOST_CASES, events);
                if !advance(&mut binding, command) {
                    break;
                }
            }
        }
        Ok(())
    }

    /// Adds the events of `step` for the states in which the `assumed` terms have their values.
    fn add_cases(
        &mut self,
        step: Step<'_>,
        deadlock: TermId,
        assumed: &mut Vec<(TermId, i64)>,
        most_cases: i64,
        events: &mut Events,
    ) {
        let mut execution = Execution::new(self.model, self.cells, self.levels, self.terms);
        (execution.deadlock, execution.assumed) = (deadlock, &assumed[..]);
        let mut guard = execute(step, &mut execution);
        let (fault, writes, open_case) = (execution.fault(), execution.writes(), execution.open_case);
        let equations = assumed.iter().map(|&(term, value)| self.terms.with_constant(BinaryOp::Eq, term, value));
        let mut conditions = Vec::from_iter(equations);
        let split = open_case.filter(|case| guard != FALSE && case.values.max - case.values.min < most_cases);
        if let Some(Case { term, values: Range { min, max }, is_certain }) = split {
            for value in min..=max {
                assumed.push((term, value));
                self.add_cases(step, deadlock, assumed, most_cases / (max - min + 1), events);
                assumed.pop();
            }
            // What is left is an index outside its array. A step is still possible, if it does not get to that index.
            if is_certain {
                guard = FALSE;
            }
            let beyond =
                [(BinaryOp::Lt, min), (BinaryOp::Gt, max)].map(|(op, end)| self.terms.with_constant(op, term, end));
            conditions.push(self.terms.chain(Connective::Or, beyond));
        }
        let (case, is_sound) = (self.terms.chain(Connective::And, conditions), self.terms.not(fault));
        let (guard, fault) = (
            self.terms.chain(Connective::And, [case, guard, is_sound]),
            self.terms.chain(Connective::And, [case, fault]),
        );
        events.faults.extend((fault != FALSE).then_some(fault));
        if guard != FALSE {
            events.guards.push(guard);
            events.steps.push(self.terms.chain(Connective::And, [guard, writes]));
        }
    }
}

/// Runs `step`, and returns its guard. As in the reference semantics, both guards are evaluated in every state.
fn execute(step: Step<'_>, execution: &mut Execution<'_>) -> TermId {
    execution.is_wary = step.is_risky;
    let of_edge = step.edge.map_or(TRUE, |edge| execution.require(&edge.guard));
    execution.lift_guards();
    // Only now, since the guard of the edge may have used the same temporaries.
    for &(binder, value) in step.binding {
        execution.temps.insert(binder, execution.terms.constant(value));
    }
    let own = step.command.map_or(execution.deadlock, |command| execution.require(&command.guard));
    let guard = execution.terms.chain(Connective::And, [of_edge, own]);
    if guard != FALSE {
        execution.restrict(guard);
        step.command.into_iter().chain(step.edge).for_each(|part| execution.run(&part.effect));
    }
    guard
}

/// Moves on to the next binding of `command`, as an odometer does, and returns whether there is one.
fn advance(binding: &mut [(TempId, i64)], command: &Command) -> bool {
    binding.iter_mut().zip(command.binders.temps()).any(|((_, value), (_, size))| {
        *value = (*value + 1) % i64::from(size);
        *value > 0
    })
}
