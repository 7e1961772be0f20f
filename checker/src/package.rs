//! Libraries that stand alone: made by `compile`, and explored without the model's file and without rustc.
//!
//! The body of such a library's manifest has the lines `code FINGERPRINT`, `disabled NAME...` and `layout`; then a line
//! for each variable; then the line `ir`, and the model in the IR's text form. The IR is what counts. The library's code
//! is used when this version would generate the same, and otherwise the model is compiled or interpreted anew.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use spelunk_compiler::native::{self, BuildError, Source};
use spelunk_compiler::{Guesses, Layout, Program};
use spelunk_ir::Model;
use spelunk_ir::semantics::{Fault, Semantics};
use spelunk_runtime::System;
use spelunk_runtime::library::{LibraryError, Manifest};
use xxhash_rust::xxh3::xxh3_128;

use crate::backend::Switch;
use crate::driver::Driver;
use crate::tokens::TokenMeter;
use crate::trace::{Slots, Values};
use crate::{Error, Monitor, Optimisation, Options};

const SEAL: &[u8] = b"\nspelunk-seal ";
/// The hex digits of both checksums.
const SUMS: usize = 64;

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
        let library = std::fs::read(built.path()).map_err(BuildError::Io)?;
        let seal = seal(&library, &Manifest::read(&library)?.body).concat();
        Ok([&library, SEAL, seal.as_bytes()].concat())
    }

    fn manifest(&self, source: &Source) -> Manifest {
        let disabled = Optimisation::ALL.iter().filter(|&&it| !self.options.uses(it)).flat_map(|it| [" ", it.name()]);
        let (code, disabled, layout) =
            (source.fingerprint(), String::from_iter(disabled), self.layout.describe(&self.model));
        Manifest::for_host(format!("code {code:032x}\ndisabled{disabled}\nlayout\n{layout}ir\n{}", self.model))
    }
}

/// The checksums of a library's model and of its whole file, which follow [`SEAL`] at the end of that file.
fn seal(library: &[u8], body: &str) -> [String; 2] {
    [body.as_bytes(), library].map(|bytes| format!("{:032x}", xxh3_128(bytes)))
}

/// Whether the code of `file` is as it was written. One without a seal was built from emitted source, and is trusted.
fn has_sound_code(file: &[u8], body: &str) -> Result<bool, LibraryError> {
    let mut starts = file.len().saturating_sub(SEAL.len() + SUMS)..file.len();
    let Some(start) = starts.find(|&start| file[start..].starts_with(SEAL)) else { return Ok(true) };
    let ([of_body, of_file], sums) = (seal(&file[..start], body), &file[start + SEAL.len()..]);
    if sums.len() < SUMS || !sums.starts_with(of_body.as_bytes()) {
        return Err(LibraryError::Damaged("its model does not match its checksum".into()));
    }
    Ok(sums.ends_with(of_file.as_bytes()))
}

/// A library from which a model was read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Precompiled {
    pub(crate) path: PathBuf,
    /// Of its code, unless that is damaged.
    pub(crate) fingerprint: Option<u128>,
    pub(crate) disabled: Vec<Optimisation>,
}

impl Precompiled {
    /// Reads the library at `path`, whose content is `bytes`, without running any of it.
    pub fn read(path: &Path, bytes: &[u8]) -> Result<(Model, Self), LibraryError> {
        let body = Manifest::read(bytes)?.body;
        let damaged = |what: &str| LibraryError::Damaged(what.into());
        let (head, ir) =
            body.split_once("\nir\n").ok_or_else(|| damaged("it carries no model; make one with `compile`"))?;
        let field = |name: &str| head.lines().find_map(|line| line.strip_prefix(name)).unwrap_or_default();
        let fingerprint = u128::from_str_radix(field("code "), 16).map_err(|_| damaged("it has no fingerprint"))?;
        let fingerprint = has_sound_code(bytes, &body)?.then_some(fingerprint);
        let disabled = field("disabled").split_whitespace().filter_map(Optimisation::named).collect();
        let model = ir.parse().map_err(|error| damaged(&format!("its model is unreadable: {error}")))?;
        Ok((model, Self { path: path.into(), fingerprint, disabled }))
    }
}
