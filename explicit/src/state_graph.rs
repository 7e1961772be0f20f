//! A model's state graph: whole in memory, or as a stream in the model's own names.
//!
//! Before a stream comes an exploration on all threads. It meets any fault, outgrown width or limit on states before a single
//! state has been shown, and gives the size of the graph, with which some formats start.

use std::borrow::Cow;
use std::ops::ControlFlow;
use std::sync::Arc;

use spelunk_ir::semantics::{Semantics, State};
use spelunk_ir::{CommandId, Model};
use spelunk_runtime::Cutoff;
use spelunk_runtime::batch::NO_COMMAND;
use spelunk_runtime::graph::{self, Entry, Graph};
use spelunk_runtime::search::{Counts, Ending};
use spelunk_runtime::store::StateId;
use spelunk_trace::{Slots, Values};

use crate::engine::Engine;
use crate::explore::explore_with;
use crate::{Context, Error, Exploration, Stop};

/// A state of a graph, with its steps.
pub struct Node<'a> {
    entry: Entry<'a>,
    counts: &'a Counts,
    engine: &'a Engine<'a>,
    semantics: &'a Semantics<'a>,
    slots: &'a Slots,
}

impl Node<'_> {
    /// The size of the whole graph.
    pub fn counts(&self) -> &Counts {
        self.counts
    }

    /// Its number. The initial state has 0, and the others follow without gaps.
    pub fn number(&self) -> StateId {
        self.entry.number
    }

    /// Its values, as a trace has them.
    pub fn values(&self) -> Values {
        self.slots.all_values(&self.state())
    }

    /// The label of each step, as a trace has it, and the number of its target.
    pub fn steps(&self) -> impl Iterator<Item = (Cow<'_, str>, StateId)> {
        let model = self.engine.model;
        // The bindings of the command of the last step that had any, and how many steps of it there have been.
        let (mut last, mut bindings, mut taken) = (NO_COMMAND, Vec::new(), 0);
        let label = move |&id: &u32| {
            let command = match &model.property {
                Some(property) if id == NO_COMMAND => return Cow::Borrowed(&property.name[..]),
                _ => &model.commands[CommandId(id)],
            };
            if command.binders.is_empty() {
                return Cow::Borrowed(&command.label[..]);
            } else if id != last {
                (last, bindings, taken) = (id, self.semantics.bindings(command, &self.state()).flatten().collect(), 0);
            }
            taken += 1;
            // Back ends take the bindings in the order of the reference semantics, once for each edge of a property.
            command.label_under(bindings[(taken - 1) % bindings.len()])
        };
        self.entry.commands.iter().map(label).zip(self.entry.targets.iter().copied())
    }

    fn state(&self) -> State {
        self.engine.layout.unpack(self.entry.state)
    }
}

/// Shows `visit` each state that [`explore`](crate::explore) counts, by rising number, until it has seen enough.
/// Returns what else ended that early, if anything. Only time, memory or an interrupt can do so after the first state.
///
/// States are numbered breadth first, and steps are in the order of the model. Neither depends on the settings.
pub fn state_graph(
    model: &Arc<Model>,
    context: &Context,
    mut visit: impl FnMut(&Node<'_>) -> ControlFlow<()>,
) -> Result<Option<Stop>, Error> {
    context.require_freedom("listing a state graph")?;
    let context = &context.with(|settings| settings.store = settings.store.or_lossless().clone());
    let exploration =
        explore_with(model, context, |sweeper, _| match sweeper.sweep(&sweeper.engine.search(), &[])? {
            (Ending::Exhausted, store) => {
                let (engine, counts) = (sweeper.engine, &context.monitor.status().search.counts);
                let (semantics, slots) = (&Semantics::new(model), &Slots::new(model));
                let show = |entry: Entry<'_>| visit(&Node { entry, counts, engine, semantics, slots });
                Ok((graph::list(engine.system(), &engine.resources(), &context.control, show), store))
            }
            cut_short => Ok(cut_short),
        })?;
    Ok(exploration.stopped)
}

/// Builds the graph of the states that [`explore`](crate::explore) counts, with all its edges, and hands it to `examine`.
/// There is a result exactly if the exploration was not stopped. That has no store and no maxima of tokens.
pub fn examine_graph<T>(
    model: &Arc<Model>,
    context: &Context,
    examine: impl Fn(&Graph<'_>) -> Result<T, Cutoff>,
) -> Result<(Exploration, Option<T>), Error> {
    context.require_freedom("building a state graph")?;
    let mut result = None;
    let exploration = explore_with(model, context, |sweeper, _| {
        let engine = sweeper.engine;
        let examined = Graph::build(&engine.search(), &engine.resources()).and_then(|graph| Ok(examine(&graph)?));
        let outcome = examined.map(|value| result = Some(value));
        Ok((outcome.err().unwrap_or(Ending::Exhausted), None))
    })?;
    Ok((Exploration { tokens: None, ..exploration }, result))
}
