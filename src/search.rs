//! A model's successor function, for a search of your own.
//!
//! A state is a fixed number of 64-bit words, and equal states have equal words. States are expanded in batches, and a
//! few hundred at a time are fastest.
//!
//! ```
#![doc = include_str!("../examples/own_search.rs")]
//! ```

use std::fmt;

use spelunk_explicit::{Compilation, Context};
use spelunk_ir::CommandId;
use spelunk_runtime::System;
pub use spelunk_runtime::batch::Edge;
use spelunk_runtime::batch::{Batch, NO_COMMAND, Status};
use spelunk_runtime::memory::Budget;

use crate::run::on_deep_stack;
use crate::trace::Values;
use crate::{Diagnostic, Error, Fault, Model, Options};

/// A model on one layout of its states, with the successor function for that. Threads may share it.
pub struct Compiled {
    model: Model,
    options: Options,
    compilation: Compilation,
    system: Box<dyn System>,
    warnings: Vec<Diagnostic>,
}

/// One thread's buffers for successors.
pub struct Expander<'a> {
    compiled: &'a Compiled,
    buffers: spelunk_runtime::Expander<'a>,
    skip_rows: Vec<u32>,
}

/// The successors of the first states of a batch.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Successors<'a> {
    /// For each state that was expanded, the number of its steps.
    pub degrees: &'a [u32],
    /// The target of each step, one after the other, in the order of their sources.
    pub targets: &'a [u64],
    /// Where each of those came from.
    pub edges: &'a [Edge],
}

/// Why a batch has no successors.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Halt {
    /// A step faults.
    #[error("{fault}")]
    #[non_exhaustive]
    Fault {
        /// The source of the step.
        state: Vec<u64>,
        /// What goes wrong.
        fault: Box<Fault>,
    },
    /// A step gives a place of a net more tokens than the layout has room for. The search has to start
    /// over on a [wider](Compiled::widened) one.
    #[error("a place has outgrown the width that was guessed for it")]
    #[non_exhaustive]
    Outgrown {
        /// The source of the step.
        state: Vec<u64>,
    },
}

impl Model {
    /// Packs the model's states and compiles its successor function, on the [back end](Options::backend) of `options`.
    pub fn compile(&self, options: &Options) -> Result<Compiled, Error> {
        Compiled::new(self, options, |context| Compilation::new(self.ir(), context))
    }
}

impl Compiled {
    fn new(
        model: &Model,
        options: &Options,
        lay_out: impl FnOnce(&Context) -> Result<Compilation, spelunk_explicit::Error> + Send,
    ) -> Result<Self, Error> {
        let run = options.start();
        let compiled = run.drive(Some(model), |context| {
            let compilation = lay_out(context)?;
            Ok((Box::new(compilation.system()?), compilation))
        });
        let (system, compilation) = compiled.map_err(|error| run.cutoff().map_or(error, Error::Cutoff))?;
        Ok(Self { model: model.clone(), options: options.clone(), compilation, system, warnings: run.take_messages() })
    }

    /// The same model, with room for the successors of a state that has [outgrown](Halt::Outgrown) this layout. Widths
    /// at least double, and on an unbounded net there is no end to that.
    ///
    /// # Panics
    /// If all successors of `state` fit.
    pub fn widened(&self, state: &[u64]) -> Result<Self, Error> {
        Self::new(&self.model, &self.options, |context| self.compilation.widened(state, context))
    }

    /// What the user should be told, such as why there is no native code.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// The initial state. Every state has as many words.
    pub fn initial(&self) -> &[u64] {
        &self.system.shape().initial
    }

    /// The bits of a state that are in use. The others are zero.
    pub fn bits(&self) -> usize {
        self.system.shape().bits
    }

    /// What a state stands for, in the model's names. This is slow.
    pub fn values(&self, state: &[u64]) -> Values {
        self.compilation.values(state)
    }

    /// How traces name the step of an edge. There is no name where a property process moves alone.
    pub fn label(&self, edge: Edge) -> Option<&str> {
        (edge.command != NO_COMMAND).then(|| &*self.model.ir().commands[CommandId(edge.command)].label)
    }

    /// Buffers for one thread.
    pub fn expander(&self) -> Expander<'_> {
        let buffers = spelunk_runtime::Expander::new(&*self.system, &Budget::new(usize::MAX));
        Expander { compiled: self, buffers, skip_rows: Vec::new() }
    }
}

impl Expander<'_> {
    /// Expands as many of `states` as the buffers take, and at least the first. They must be reachable states of this
    /// layout, since compiled code leaves out the checks that those cannot fail.
    ///
    /// # Panics
    /// If `states` does not consist of whole states.
    pub fn expand(&mut self, states: &[u64]) -> Result<Successors<'_>, Halt> {
        const MOST_STATES: usize = 1024;
        let words = self.compiled.initial().len();
        assert!(states.len().is_multiple_of(words), "a state has {words} words");
        self.skip_rows.resize(MOST_STATES.min(states.len() / words), NO_COMMAND);
        let batch =
            Batch { states: &states[..self.skip_rows.len() * words], skip_rows: &self.skip_rows, skip_sets: &[] };
        let expansion = self.buffers.expand(batch).expect("its budget has no end");
        if matches!(expansion.status, Status::Fault | Status::Outgrown) {
            let state = states[expansion.states as usize * words..][..words].to_vec();
            let fault = || self.compiled.compilation.fault(&state);
            return Err(match on_deep_stack(fault).unwrap_or_else(|_| fault()) {
                Some(fault) => Halt::Fault { state, fault: fault.into() },
                None => Halt::Outgrown { state },
            });
        }
        Ok(Successors { degrees: self.buffers.degrees(), targets: self.buffers.targets(), edges: self.buffers.edges() })
    }
}

impl fmt::Debug for Compiled {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Compiled").field("shape", self.system.shape()).finish_non_exhaustive()
    }
}

impl fmt::Debug for Expander<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Expander").field("compiled", self.compiled).finish_non_exhaustive()
    }
}
