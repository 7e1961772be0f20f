//! A model that is compiled to be handed over: as a library, as source, or as a successor function.

use std::sync::Arc;

use spelunk_compiler::native::{self, BuildError, Source, package};
use spelunk_compiler::{Guesses, Layout, Program};
use spelunk_ir::Model;
use spelunk_ir::semantics::{Fault, Semantics};
use spelunk_runtime::System;
use spelunk_runtime::library::Manifest;
use spelunk_trace::{Slots, Values};

use crate::backend::Switch;
use crate::driver::Driver;
use crate::engine::Overflow;
use crate::tokens::TokenMeter;
use crate::{Context, Error, Optimisation};

/// A model as an exploration would compile it.
#[derive(Debug)]
pub struct Compilation {
    model: Arc<Model>,
    context: Context,
    guesses: Guesses,
    layout: Layout,
    program: Arc<Program>,
}

impl Compilation {
    /// Analyses and lays out a verified model.
    pub fn new(model: &Arc<Model>, context: &Context) -> Result<Self, Error> {
        Self::of(Driver::new(model, context))
    }

    fn of(driver: Driver<'_>) -> Result<Self, Error> {
        let (model, context, layout) = (driver.model.clone(), driver.context.clone(), driver.layout(&[]));
        let probes = TokenMeter::new(&model, &layout).map(|meter| meter.probes).unwrap_or_default();
        let program = driver.program(&layout, &probes)?.into();
        Ok(Self { model, context, guesses: driver.guesses, layout, program })
    }

    /// The same with room for the successors of `culprit`, for which its system has reported an overflow.
    pub fn widened(&self, culprit: &[u64], context: &Context) -> Result<Self, Error> {
        let mut driver = Driver::new(&self.model, context);
        driver.guesses.clone_from(&self.guesses);
        if let Ok(steps) = Semantics::new(&self.model).successors(&self.layout.unpack(culprit)) {
            driver.widen(&Overflow::of(&self.layout, &steps));
        }
        Self::of(driver)
    }

    /// Its successor function, on the back end of its settings.
    pub fn system(&self) -> Result<impl System + use<>, Error> {
        Switch::new(&self.program, &self.model, &self.context, &mut self.context.pool.spare())
    }

    /// The fault of a step from `state`, if there is one.
    pub fn fault(&self, state: &[u64]) -> Option<Fault> {
        Semantics::new(&self.model).successors(&self.layout.unpack(state)).err()
    }

    /// What a packed state stands for.
    pub fn values(&self, state: &[u64]) -> Values {
        Slots::new(&self.model).all_values(&self.layout.unpack(state))
    }

    /// Where each variable lives.
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// The Rust source of the library, laid out for reading. It asks for no particular processor.
    pub fn rust(&self) -> String {
        let source = Source::new(&self.program, &self.model);
        source.readable(&self.manifest(&source).portable())
    }

    /// Has rustc build the library, and returns the content of its file.
    pub fn library(&self) -> Result<Vec<u8>, Error> {
        self.build(&Source::new(&self.program, &self.model))
    }

    /// The same for a library that also has the interface of DiVinE 2's `.dve2C` files. That leaves out a property process.
    pub fn dve2c(&self) -> Result<Vec<u8>, Error> {
        self.build(&Source::dve2c(&self.model)?)
    }

    fn build(&self, source: &Source) -> Result<Vec<u8>, Error> {
        let built = native::build(source, &self.manifest(source), &|| self.context.control.check().is_err())?;
        Ok(package::sealed(&std::fs::read(built.path()).map_err(BuildError::Io)?)?)
    }

    fn manifest(&self, source: &Source) -> Manifest {
        let disabled = Optimisation::ALL
            .iter()
            .filter(|&&optimisation| !self.context.settings.uses(optimisation))
            .map(|optimisation| optimisation.name());
        package::manifest(source, &Vec::from_iter(disabled), &self.layout, &self.model)
    }
}
