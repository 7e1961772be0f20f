//! The successor function of a run: interpreted, compiled, or first one and then the other.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use spelunk_compiler::native::{self, BuildError, Source};
use spelunk_compiler::{Interpreter, Program};
use spelunk_ir::Model;
use spelunk_runtime::batch::{Batch, Expansion, Query, Successors};
use spelunk_runtime::library::{Library, Manifest};
use spelunk_runtime::{Shape, System};

use crate::{Backend, Error, Monitor, Options, deep_thread};

/// A search that ends within this time is not worth generating code for, even to find it in the cache.
const BEFORE_CACHE: Duration = Duration::from_millis(3);
/// Nor is one that ends within this time worth starting rustc for.
const BEFORE_RUSTC: Duration = Duration::from_millis(50);

/// Both back ends have one layout, so a search can go from one to the other between any two batches.
pub(crate) struct Switch {
    interpreter: Interpreter,
    shared: Arc<Shared>,
    compiling: Option<JoinHandle<()>>,
}

#[derive(Default)]
struct Shared {
    library: OnceLock<Library>,
    unwanted: AtomicBool,
}

/// All that getting a library takes.
struct Job {
    program: Arc<Program>,
    model: Arc<Model>,
    options: Options,
    monitor: Monitor,
    shared: Arc<Shared>,
    started: Instant,
}

impl Switch {
    /// `spare_bytes` is the memory that compiling beside the search may take; it is lowered by what it will take.
    pub fn new(
        program: &Arc<Program>,
        model: &Arc<Model>,
        options: &Options,
        monitor: &Monitor,
        spare_bytes: &mut usize,
    ) -> Result<Self, Error> {
        let mut switch =
            Self { interpreter: Interpreter::new(program.clone()), shared: Arc::default(), compiling: None };
        let (program, model, shared) = (program.clone(), model.clone(), switch.shared.clone());
        let job =
            Job { program, model, options: options.clone(), monitor: monitor.clone(), shared, started: Instant::now() };
        monitor.update(|status| status.native = false);
        let bytes = Source::peak_bytes(&job.program);
        match options.backend {
            Backend::Native => match job.run(Duration::ZERO) {
                // A library has run so far, and only the wider layout has no code.
                Err(error @ Error::Build(BuildError::NoRustc(..) | BuildError::OldRustc(_)))
                    if monitor.status().widenings > 0 =>
                {
                    job.explain(&error)
                }
                outcome => outcome?,
            },
            Backend::Auto if options.precompiled.is_some() && job.load_precompiled(&job.source()) => {}
            Backend::Auto if Source::is_worthwhile(&job.program) && bytes <= *spare_bytes / 4 => {
                *spare_bytes -= bytes;
                switch.compiling = deep_thread().spawn(move || job.run_beside_search()).ok();
            }
            _ => {}
        }
        Ok(switch)
    }

    fn current(&self) -> &dyn System {
        self.shared.library.get().map_or(&self.interpreter, |library| library)
    }
}

impl Drop for Switch {
    fn drop(&mut self) {
        self.shared.unwanted.store(true, Relaxed);
        if let Some(thread) = self.compiling.take() {
            thread.thread().unpark();
            // It has reported a panic of its own, and the interpreter has done without it.
            let _ = thread.join();
        }
    }
}

impl System for Switch {
    fn shape(&self) -> &Shape {
        self.interpreter.shape()
    }

    fn successors(&self, batch: Batch<'_>, out: Successors<'_>, scratch: &mut [u64]) -> Expansion {
        self.current().successors(batch, out, scratch)
    }

    fn evaluate(&self, states: &[u64], queries: &mut [Query], scratch: &mut [u64]) {
        self.current().evaluate(states, queries, scratch);
    }
}

impl Job {
    fn run_beside_search(self) {
        match self.wait_until(BEFORE_CACHE).map_err(Error::from).and_then(|()| self.run(BEFORE_RUSTC)) {
            Ok(()) | Err(Error::Build(BuildError::Cancelled)) => {}
            Err(error) => self.explain(&error),
        }
    }

    fn explain(&self, error: &Error) {
        self.monitor.note(format!("interpreting, which is slower, because {error}"));
    }

    fn run(&self, before_rustc: Duration) -> Result<(), Error> {
        let (source, cache) = (self.source(), self.options.cache.as_ref());
        if self.load_precompiled(&source)
            || cache.and_then(|it| it.find(&source)).is_some_and(|it| self.load(&it).is_ok())
        {
            return Ok(());
        }
        self.wait_until(before_rustc)?;
        let built = native::build(&source, &Manifest::for_host(String::new()), &|| self.is_cancelled())?;
        // Either folder may be on a file system from which no code can be run.
        let kept = cache.and_then(|cache| cache.keep(&source, &built).ok());
        if kept.is_some_and(|path| self.load(&path).is_ok()) { Ok(()) } else { self.load(&built.path()) }
    }

    fn source(&self) -> Source {
        Source::new(&self.program, &self.model)
    }

    fn load_precompiled(&self, source: &Source) -> bool {
        let matching =
            self.options.precompiled.as_ref().filter(|library| library.fingerprint == Some(source.fingerprint()));
        matching.is_some_and(|library| self.load(&library.path).is_ok())
    }

    fn load(&self, path: &std::path::Path) -> Result<(), Error> {
        let library = Library::load(path)?;
        assert_eq!(
            library.shape(),
            self.program.shape(),
            "a library has the shape of the program that it was made from"
        );
        self.shared.library.get_or_init(|| library);
        self.monitor.update(|status| status.native = true);
        Ok(())
    }

    fn is_cancelled(&self) -> bool {
        self.shared.unwanted.load(Relaxed) || self.options.control.peek().is_err()
    }

    /// A search with a small share of the time needs longer to reach an age, and many such would each start rustc.
    fn wait_until(&self, age: Duration) -> Result<(), BuildError> {
        let age = age.saturating_mul(self.options.crowd.saturating_pow(2));
        while let Some(rest) = age.checked_sub(self.started.elapsed()).filter(|_| !self.is_cancelled()) {
            thread::park_timeout(rest);
        }
        if self.is_cancelled() { Err(BuildError::Cancelled) } else { Ok(()) }
    }
}
