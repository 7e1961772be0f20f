//! The successor function of a run: interpreted, compiled, or first one and then the other.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use spelunk_compiler::native::{self, BuildError, Source};
use spelunk_compiler::{Interpreter, Program};
use spelunk_ir::Model;
use spelunk_platform::machine::deep_thread;
use spelunk_runtime::batch::{Batch, Expansion, Query, Successors};
use spelunk_runtime::library::{Library, Manifest};
use spelunk_runtime::{Shape, System};

use crate::{Backend, Context, Error};

/// A search that ends within this time is not worth generating code for, even to find it in the cache.
const BEFORE_CACHE: Duration = Duration::from_millis(3);

/// Both back ends have one layout, so a search can go from one to the other between any two batches.
pub(crate) struct Switch {
    interpreter: Interpreter,
    shared: Arc<Shared>,
    compiling: Option<JoinHandle<()>>,
    started: Instant,
}

#[derive(Default)]
struct Shared {
    library: OnceLock<Library>,
    is_building: AtomicBool,
    unwanted: AtomicBool,
}

/// All that getting a library takes.
struct Job {
    program: Arc<Program>,
    model: Arc<Model>,
    context: Context,
    shared: Arc<Shared>,
    started: Instant,
}

impl Switch {
    /// `spare_bytes` is the memory that compiling beside the search may take; it is lowered by what it will take.
    pub fn new(
        program: &Arc<Program>,
        model: &Arc<Model>,
        context: &Context,
        spare_bytes: &mut usize,
    ) -> Result<Self, Error> {
        let mut switch = Self {
            interpreter: Interpreter::new(program.clone()),
            shared: Arc::default(),
            compiling: None,
            started: Instant::now(),
        };
        let (program, model, shared) = (program.clone(), model.clone(), switch.shared.clone());
        let job = Job { program, model, context: context.clone(), shared, started: switch.started };
        let Context { settings, monitor, .. } = context;
        monitor.update(|status| status.native = false);
        let bytes = Source::peak_bytes(&job.program);
        match settings.backend {
            Backend::Native => match job.run(Duration::ZERO) {
                // A library has run so far, and only the wider layout has no code.
                Err(error @ Error::Build(BuildError::NoRustc(..) | BuildError::OldRustc(_)))
                    if monitor.status().widenings > 0 =>
                {
                    job.explain(&error)
                }
                outcome => outcome?,
            },
            Backend::Auto if settings.precompiled.is_some() && job.load_precompiled(&job.source()) => {}
            Backend::Auto if Source::is_worthwhile(&job.program) && bytes <= *spare_bytes / 4 => {
                *spare_bytes -= bytes;
                switch.compiling = deep_thread().spawn(move || job.run_beside_search()).ok();
            }
            _ => {}
        }
        Ok(switch)
    }

    /// Gives rustc up to four times as long as the search took, to finish what it has begun. Otherwise each run of
    /// this length would pay for a part of the same library, and none would get it.
    pub fn finish_building(&self) {
        let (patience, is_busy) =
            (5 * self.started.elapsed(), || self.compiling.iter().any(|thread| !thread.is_finished()));
        while self.shared.is_building.load(Relaxed) && is_busy() && self.started.elapsed() < patience {
            thread::sleep(Duration::from_millis(2));
        }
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
    /// The best guess at how long a search will go on is how long it has run. So rustc starts when that is three quarters of what it
    /// will take itself: its code also repays later runs, from the cache. A search with a small share of the time needs
    /// longer to get there, and many such would each generate code.
    fn run_beside_search(self) {
        let crowd = self.context.crowd;
        let before_rustc = (Source::build_time(&self.program) * 3 / 4).saturating_mul(crowd);
        let waited = self.wait_until(BEFORE_CACHE.saturating_mul(crowd.saturating_pow(2)));
        match waited.map_err(Error::from).and_then(|()| self.run(before_rustc)) {
            Ok(()) | Err(Error::Build(BuildError::Cancelled)) => {}
            Err(error) => self.explain(&error),
        }
    }

    fn explain(&self, error: &Error) {
        self.context.monitor.note(format!("interpreting, which is slower, because {error}"));
    }

    fn run(&self, before_rustc: Duration) -> Result<(), Error> {
        let (source, cache) = (self.source(), self.context.settings.cache.as_ref());
        if self.load_precompiled(&source)
            || cache.and_then(|cache| cache.find(&source)).is_some_and(|path| self.load(&path).is_ok())
        {
            return Ok(());
        }
        self.wait_until(before_rustc)?;
        self.shared.is_building.store(cache.is_some(), Relaxed);
        let built = native::build(&source, &Manifest::for_host(String::new()), &|| self.is_cancelled())?;
        // Either folder may be on a file system from which no code can be run.
        let kept = cache.and_then(|cache| cache.keep(&source, &built).ok());
        if kept.is_some_and(|path| self.load(&path).is_ok()) { Ok(()) } else { self.load(&built.path()) }
    }

    fn source(&self) -> Source {
        Source::new(&self.program, &self.model)
    }

    fn load_precompiled(&self, source: &Source) -> bool {
        let matching = self
            .context
            .settings
            .precompiled
            .as_ref()
            .filter(|library| library.fingerprint == Some(source.fingerprint()));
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
        self.context.monitor.update(|status| status.native = true);
        Ok(())
    }

    fn is_cancelled(&self) -> bool {
        self.shared.unwanted.load(Relaxed) || self.context.control.peek().is_err()
    }

    fn wait_until(&self, age: Duration) -> Result<(), BuildError> {
        while let Some(rest) = age.checked_sub(self.started.elapsed()).filter(|_| !self.is_cancelled()) {
            thread::park_timeout(rest);
        }
        if self.is_cancelled() { Err(BuildError::Cancelled) } else { Ok(()) }
    }
}

#[cfg(test)]
mod tests {
    use std::ops::ControlFlow;

    use spelunk_ir::random::{self, MAX_STATES};
    use spelunk_ir::semantics::Semantics;
    use spelunk_runtime::search::{Observer, Visit, Watcher};

    use super::*;
    use crate::Settings;
    use crate::explore::explore_with;

    /// Holds the search up once it has so many states, until compiled code has taken over.
    #[derive(Clone, Copy)]
    struct Halfway<'a>(&'a Context, &'a std::sync::atomic::AtomicU64, u64);

    impl Observer for Halfway<'_> {
        fn watcher(&self) -> Box<dyn Watcher + '_> {
            Box::new(*self)
        }
    }

    impl Watcher for Halfway<'_> {
        fn expanded(&mut self, visit: &Visit<'_>) -> ControlFlow<()> {
            let Self(context, expanded, half) = *self;
            let is_halfway = expanded.fetch_add(visit.via.len() as u64, Relaxed) + visit.via.len() as u64 >= half;
            while is_halfway && !context.monitor.status().native {
                assert_eq!(context.monitor.take_notes(), [""; 0]);
                thread::sleep(Duration::from_millis(5));
            }
            ControlFlow::Continue(())
        }
    }

    #[test]
    fn a_search_that_changes_its_back_end_halfway_has_the_counts_of_the_reference() {
        let models = (0..).map(|seed| (seed, if seed % 2 == 0 { random::net(seed) } else { random::program(seed) }));
        let spaces =
            models.filter_map(|(seed, model)| Some((seed, Semantics::new(&model).explore(MAX_STATES).ok()?, model)));
        for (seed, space, model) in spaces.filter(|(_, space, _)| space.states.len() >= 100).take(4) {
            // Without a sieve, a small net has nothing that is worth compiling.
            let settings = Settings { disabled: Vec::new(), ..Settings::random(seed, Backend::Auto) };
            let (context, expanded) = (Context::new(settings), 0.into());
            let halfway = Halfway(&context, &expanded, space.states.len() as u64 / 3);
            let found = explore_with(&model.into(), &context, |sweeper, _| {
                assert!(Source::is_worthwhile(&sweeper.engine.program));
                sweeper.sweep(&sweeper.engine.search(), &[&halfway])
            });
            let found = found.unwrap();
            let counts = (found.counts.states, found.counts.transitions, found.counts.deadlocks);
            assert_eq!(counts, (space.states.len() as u64, space.transitions, space.deadlocks), "seed {seed}");
            assert!(found.status.native && found.stopped.is_none(), "seed {seed}");
        }
    }
}
