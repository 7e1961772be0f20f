//! Runs that are held to a caller's limits, and that Python can follow and interrupt.

use std::ops::ControlFlow;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use pyo3::exceptions::PyKeyboardInterrupt;
use pyo3::prelude::*;
use serde::Deserialize;
use spelunk::{Backend, Options, Progress, Run};

use crate::error::{mistake, parse};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Limits {
    time_limit: Option<f64>,
    memory: Option<usize>,
    max_states: Option<u64>,
    threads: Option<usize>,
    backend: Option<String>,
    seed: u64,
    fair: bool,
    shortest: bool,
    reduce: bool,
    symmetry: bool,
}

impl Limits {
    fn options(self) -> PyResult<Options> {
        let backend = match self.backend.as_deref() {
            None | Some("auto") => Backend::Auto,
            Some("native") => Backend::Native,
            Some("interpret") => Backend::Interpret,
            Some(other) => {
                return Err(mistake(format!("the backend is `auto`, `native` or `interpret`, not `{other}`")));
            }
        };
        let time_limit = self.time_limit.map(Duration::try_from_secs_f64).transpose().map_err(mistake)?;
        let options = Options::new().backend(backend).seed(self.seed).fair(self.fair).shortest(self.shortest);
        let options = options.reduce(self.reduce).symmetry(self.symmetry);
        let options = time_limit.into_iter().fold(options, Options::time_limit);
        let options = self.memory.into_iter().fold(options, Options::memory);
        let options = self.threads.into_iter().fold(options, Options::threads);
        Ok(self.max_states.into_iter().fold(options, Options::max_states))
    }
}

/// Does `work` without Python's lock, as the package's `call` says. That has the `limits` as JSON, is told how far the work
/// has got by `show`, and gets warnings by `warn`. Ctrl-C cancels the work, which then returns what it has.
pub fn run<R: Send>(call: &Bound<'_, PyAny>, work: impl FnOnce(&Run) -> PyResult<R> + Send) -> PyResult<R> {
    let (py, raised) = (call.py(), Arc::new(OnceLock::new()));
    let options = parse::<Limits>(&call.getattr("limits")?.extract::<String>()?)?.options()?;
    let run = options.on_progress(listener(call.clone().unbind(), raised.clone())).start();
    let result = py.detach(|| work(&run));
    if let Some(error) = raised.get().filter(|error| !error.is_instance_of::<PyKeyboardInterrupt>(py)) {
        return Err(error.clone_ref(py));
    }
    for message in run.take_messages() {
        call.call_method1("warn", (message.to_string(),))?;
    }
    result
}

fn listener(call: Py<PyAny>, raised: Arc<OnceLock<PyErr>>) -> impl Fn(&Progress) -> ControlFlow<()> + Send + Sync {
    move |progress| {
        let figures = (progress.counts.states, progress.nodes, progress.elapsed.as_secs_f64(), progress.resident_bytes);
        match Python::attach(|py| py.check_signals().and_then(|()| call.call_method1(py, "show", figures).map(drop))) {
            Ok(()) => ControlFlow::Continue(()),
            Err(error) => {
                raised.get_or_init(|| error);
                ControlFlow::Break(())
            }
        }
    }
}
