//! What the program's laboratory needs of the crates below. It is no part of what is promised.

use std::io;
use std::path::Path;
use std::sync::Arc;

use spelunk_lab::stats::Stats;
use spelunk_load::Loaded;

use crate::{Diagnostic, Error, Exploration, Model, Run};

/// All that the reader has made of a file.
pub fn loaded(model: &Model) -> &Loaded {
    &model.loaded
}

/// The structure of a state space, unless the exploration was stopped.
pub fn stats(run: &Run, model: &Model) -> Result<(Exploration, Option<Stats>), Error> {
    let (found, stats) =
        run.call_checker(Some(model), |options, monitor| spelunk_lab::stats::stats(model.ir(), options, monitor))?;
    Ok((Exploration::new(found, model.source().clone(), run), stats))
}

/// Whether `model` has the shape that soundness is about.
pub fn is_workflow_net(model: &Model) -> bool {
    model.is_net() && spelunk_checker::is_workflow_net(model.ir())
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
