//! From a model to an [`Engine`], and again with more room whenever a guessed width is outgrown.
//!
//! A search starts over after a widening. Widths at least double, and most are outgrown in the first levels.

use std::sync::Arc;

use spelunk_compiler::{Guesses, Layout, Program};
use spelunk_ir::access::Access;
use spelunk_ir::{Expr, Model, Role};
use spelunk_petri::scout::{Pump, pump_on, scout};

use crate::engine::{Engine, Halt, Manner, Overflow};
use crate::symmetry::symmetric_layout;
use crate::{Context, Error, Finding, Stage, Stop, Unbounded};

pub(crate) struct Driver<'a> {
    pub model: &'a Arc<Model>,
    pub context: &'a Context,
    pub guesses: Guesses,
    /// A proof that the model is unbounded, once one is known.
    pub pump: Option<Pump>,
    pub manner: Manner,
}

impl<'a> Driver<'a> {
    pub fn new(model: &'a Arc<Model>, context: &'a Context) -> Self {
        context.monitor.enter(Stage::Compiling);
        let mut driver = Self { model, context, guesses: Guesses::new(model), pump: None, manner: Manner::Plain };
        driver.look_around(1);
        driver
    }

    /// Makes `attempt` on wider and wider layouts, until one holds.
    pub fn widening<T>(&mut self, mut attempt: impl FnMut(&Self) -> Result<T, Halt>) -> Result<Finding<T>, Error> {
        loop {
            match attempt(self) {
                Ok(answer) => return Ok(Finding::Done(answer)),
                Err(Halt::Stopped(stop)) => return Ok(Finding::Stopped(*stop)),
                Err(Halt::Failed(error)) => return Err(error),
                Err(Halt::Outgrown(overflow)) => self.widen(&overflow),
            }
        }
    }

    /// Halts an attempt that needs an end to the states, if there is known to be none.
    pub fn require_bounded(&self) -> Result<(), Halt> {
        self.unbounded().map_or(Ok(()), |proof| Err(Stop::Unbounded(proof).into()))
    }

    pub fn unbounded(&self) -> Option<Unbounded> {
        self.pump.as_ref().map(|pump| Unbounded::new(self.model, pump))
    }

    /// The layout under the present guesses, on which `probes` can be evaluated.
    pub fn layout(&self, probes: &[Expr]) -> Layout {
        self.context.monitor.enter(Stage::Compiling);
        let probed: Vec<Access> = probes.iter().map(Access::of_expr).collect();
        let tuning = self.context.settings.compiler_tuning();
        let layout = match &self.context.group {
            Some(group) => symmetric_layout(self.model, &probed, &self.guesses, tuning, group),
            None => Layout::new(self.model, &probed, &self.guesses, tuning),
        };
        self.context.monitor.update(|status| status.state_bits = layout.bits());
        layout
    }

    pub fn program(&self, layout: &Layout, probes: &[Expr]) -> Result<Program, Error> {
        Ok(Program::new(self.model, layout, probes, self.context.settings.compiler_tuning())?)
    }

    pub fn engine<'e>(&'e self, layout: Layout, probes: &'e [Expr]) -> Result<Engine<'e>, Halt> {
        self.context.control.peek()?;
        let program = self.program(&layout, probes)?;
        let mut engine = Engine::new(self.model, self.context, layout, program, probes, self.manner)?;
        // The plain search for a pump might never get as far as a reduced one has.
        engine.seeks_pump = self.pump.is_none() && self.model.property.is_none() && self.manner == Manner::Plain;
        Ok(engine)
    }

    /// Makes room for what did not fit, and looks for a pump.
    pub fn widen(&mut self, overflow: &Overflow) {
        self.guesses.widen(self.model, &overflow.misfits);
        let widenings = self.guesses.widenings();
        self.context.monitor.update(|status| status.widenings = widenings);
        self.look_around((1 + widenings).min(5));
        if self.pump.is_none() && !overflow.path.is_empty() {
            self.pump = pump_on(self.model, &overflow.path);
        }
    }

    fn look_around(&mut self, effort: u32) {
        let net = net_under_property(self.model);
        if let Some(sighting) = scout(net.as_ref().unwrap_or(self.model), effort) {
            self.guesses.learn(&sighting.most, &sighting.broken_units);
            // The property may block a pump, so the product can be finite all the same.
            self.pump = self.pump.take().or(sighting.pump.filter(|_| net.is_none()));
        }
    }
}

/// Of the product of a net, the net, with an isolated place where the property's location was.
fn net_under_property(model: &Model) -> Option<Model> {
    let location = model.property.as_ref().filter(|_| model.processes.is_empty())?.location;
    let mut net = Model { property: None, ..model.clone() };
    net.variables[location].role = Role::Tokens;
    Some(net)
}
