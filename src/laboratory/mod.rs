//! What the program's laboratory and the module for Python need of the crates below. It is no part of what is promised.

mod overview;
mod pictures;
pub mod split;

use std::io;
use std::path::Path;
use std::sync::Arc;

pub use spelunk_dve::description::Description;
use spelunk_ir::Role;
use spelunk_lab::formulas::{self, Formulas};
use spelunk_lab::stats::Stats;
use spelunk_lab::suite::Input;
pub use spelunk_load::is_pnml;
pub use spelunk_runtime::Control;

pub use self::overview::overview;
use crate::{Diagnostic, Error, Examination, Exploration, Model, Run};

/// The numbers of places and transitions, or of processes and commands.
pub fn sizes(model: &Model) -> Vec<(&'static str, usize)> {
    let model = model.ir();
    match model.is_net() {
        true => vec![("places", model.places().len()), ("transitions", model.transitions().len())],
        false => vec![("processes", model.processes.len()), ("commands", model.commands.len())],
    }
}

/// `model` drawn, as HTML that can stand in any page.
pub fn picture(model: &Model) -> String {
    let (drawings, legend) = pictures::of(&model.loaded);
    spelunk_lab::page::fragment(&drawings, &legend)
}

/// Whether `model` has a property process.
pub fn has_property(model: &Model) -> bool {
    model.ir().property.is_some()
}

/// Whether `model` states properties of its own.
pub fn has_specifications(model: &Model) -> bool {
    !model.ir().specifications.is_empty()
}

/// The BEEM description at `path`, if it is one.
pub fn description(path: &Path) -> Option<Description> {
    Description::read(&overview::head(path, spelunk_dve::limits::DESCRIPTION_BYTES + 1)?).ok()
}

/// Random formulas of `examination` about `model`.
pub fn formulas<'a>(
    model: &'a Model,
    name: &str,
    examination: Examination,
    settings: &formulas::Settings,
) -> Result<Formulas<'a>, String> {
    Formulas::generate(model.ir(), name, examination, settings).map_err(|error| error.to_string())
}

/// `model` as other tools read it.
pub fn input(model: &Model) -> Result<Input, String> {
    let mut text = Vec::new();
    match (&model.loaded.instance, &model.loaded.net) {
        (Some(dve), _) => {
            // A sweep over a misspelt parameter would measure one instance many times.
            dve.warnings().into_iter().next().map_or(Ok(()), Err)?;
            spelunk_dve::export::dve(dve, &model.loaded.model, &mut text)
                .map(|()| Input::Dve(text))
                .map_err(|error| error.to_string())
        }
        (None, Some(net)) => {
            spelunk_pnml::write(net, &mut text).map(|()| Input::Net(text)).map_err(|error| error.to_string())
        }
        (None, None) if matches!(model.loaded.format, spelunk_load::Format::Net { .. }) => {
            Err("it has no unfolding to a place/transition net, which tools need".into())
        }
        (None, None) => Err("it is a compiled library, and tools need a model's source".into()),
    }
}

/// The structure of a state space, unless the exploration was stopped.
pub fn stats(run: &Run, model: &Model) -> Result<(Exploration, Option<Stats>), Error> {
    let search = |model: &Model| run.drive(Some(model), |context| spelunk_lab::stats::stats(model.ir(), context));
    let (found, stats) = run.widening(model, search, |(found, _)| &mut found.stopped)?;
    Ok((Exploration::new(found, model.source().clone(), run), stats))
}

/// Whether `model` has the shape that soundness is about.
pub fn is_workflow_net(model: &Model) -> bool {
    model.is_net() && spelunk_explicit::branching::is_workflow_net(model.ir())
}

/// Does `work` on a stack that is deep enough for any model.
pub fn supervise<R: Send>(run: &Run, work: impl FnOnce() -> R + Send) -> Result<R, Error> {
    run.supervise(|| Ok(work()))
}

/// A finding in the file of a suite.
pub fn diagnostic(finding: &spelunk_ir::Diagnostic, text: &str, path: &Path) -> Diagnostic {
    Diagnostic::in_file(finding, &Arc::from(text), Some(path))
}

/// The error for a file that is not to be read.
pub fn io_error(path: &Path, source: io::Error) -> Error {
    Error::Io { path: path.into(), source }
}

/// Whether `name` is that of a value of an enumeration.
pub fn is_enumerated(model: &Model, name: &str) -> bool {
    model.ir().typing.types.iter().any(|ty| ty.names.iter().any(|own| own == name))
}

/// The names under which a state has the locations of its processes.
pub fn process_names(model: &Model) -> Vec<&str> {
    let variables = model.ir().variables.iter();
    variables.filter(|variable| matches!(variable.role, Role::Location(_))).map(|variable| &*variable.name).collect()
}
