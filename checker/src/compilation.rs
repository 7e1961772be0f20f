//! A model that is compiled to be handed over: as a library, as source, or as a successor function.

use std::sync::Arc;

use spelunk_compiler::native::{self, BuildError, Source, package};
use spelunk_compiler::{Guesses, Layout, Program};
use spelunk_ir::Model;
use spelunk_ir::semantics::{Fault, Semantics};
use spelunk_runtime::System;
use spelunk_runtime::library::Manifest;

use crate::backend::Switch;
use crate::driver::Driver;
use crate::tokens::TokenMeter;
use crate::trace::{Slots, Values};
use crate::{Error, Monitor, Optimisation, Options};

/// A model as an exploration would compile it.
#[derive(Debug)]
pub struct Compilation {
    model: Arc<Model>,
    options: Options,
    guesses: Guesses,
    layout: Layout,
    program: Arc<Program>,
}

impl Compilation {
    /// Analyses and lays out a verified model.
    pub fn new(model: &Arc<Model>, options: &Options, monitor: &Monitor) -> Result<Self, Error> {
        Self::of(Driver::new(model, options, monitor))
    }

    fn of(driver: Driver<'_>) -> Result<Self, Error> {
        let (model, options, layout) = (driver.model.clone(), driver.options.clone(), driver.layout(&[]));
        let probes = TokenMeter::new(&model, &layout).map(|meter| meter.probes).unwrap_or_default();
        let program = driver.program(&layout, &probes)?.into();
        Ok(Self { model, options, guesses: driver.guesses, layout, program })
    }

    /// The same with room for the successors of `culprit`, for which its system has reported an overflow.
    pub fn widened(&self, culprit: &[u64], options: &Options, monitor: &Monitor) -> Result<Self, Error> {
        let mut driver = Driver::new(&self.model, options, monitor);
        driver.guesses.clone_from(&self.guesses);
        driver.make_room(&self.layout, culprit);
        Self::of(driver)
    }

    /// Its successor function, on the back end of its options.
    pub fn system(&self, monitor: &Monitor) -> Result<impl System + use<>, Error> {
        Switch::new(&self.program, &self.model, &self.options, monitor, &mut self.options.pool().spare())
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
        let built = native::build(source, &self.manifest(source), &|| self.options.control.check().is_err())?;
        Ok(package::sealed(&std::fs::read(built.path()).map_err(BuildError::Io)?)?)
    }

    fn manifest(&self, source: &Source) -> Manifest {
        let disabled = Optimisation::ALL.iter().filter(|&&it| !self.options.uses(it)).map(|it| it.name());
        package::manifest(source, &Vec::from_iter(disabled), &self.layout, &self.model)
    }
}
