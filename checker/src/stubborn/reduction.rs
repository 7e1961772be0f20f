//! Running searches on a reduced model, on wider and wider layouts until one holds.

use std::sync::Arc;

use spelunk_compiler::Layout;
use spelunk_ir::{Expr, Model};
use spelunk_runtime::search::{Ending, Search};
use spelunk_runtime::stubborn::{Plan, Reduced, Rules, Strategy, Test};

use super::analysis::{Analysis, Movers};
use super::atoms::Atom;
use super::{rules, sticky};
use crate::driver::{Driver, Engine};
use crate::finding::Finding;
use crate::{Backend, Error, Monitor, Optimisation, Options, Stop, Unbounded};

/// A model with all that its reductions need to know, whatever the layout.
pub(super) struct Reduction<'m> {
    pub analysis: Analysis<'m>,
    /// Those of each atom.
    pub movers: Vec<Movers>,
    rules: Rules,
}

/// A reduction on one layout.
pub(super) struct Bench<'a> {
    pub engine: &'a Engine<'a>,
    /// The proof that the model has no end of states, if one is known.
    pub unbounded: Option<Unbounded>,
    rules: &'a Rules,
    tests: &'a [Test],
}

impl<'m> Reduction<'m> {
    /// The analysis must have had all its questions. There is none if the tables would cost too much.
    pub fn new(analysis: Analysis<'m>, options: &Options) -> Option<Self> {
        const MOST_BYTES: usize = 256 << 20;
        let movers = analysis.movers()?;
        let rules = rules::rules(&analysis, &movers, MOST_BYTES.min(options.memory / 8))?;
        Some(Self { analysis, movers, rules })
    }

    /// The strategy that follows `plan` in a model without a property, and hides no fault.
    pub fn strategy(&self, plan: Plan) -> Strategy {
        let risky = self.analysis.risky.clone();
        let sticky = if risky.is_empty() { risky.clone() } else { sticky::sticky(&self.analysis, &Default::default()) };
        Strategy { plans: vec![plan], plan_of_edge: Vec::new(), risky, sticky }
    }

    /// Has `search` run on `model`, which is the analysed one or its product, until no width is outgrown.
    pub fn run<T>(
        &self,
        model: &Arc<Model>,
        options: &Options,
        monitor: &Monitor,
        mut search: impl FnMut(&Bench<'_>) -> Result<T, Ending>,
    ) -> Result<Finding<T>, Error> {
        let options = &self.adapted(options);
        let mut driver = Driver::new(model, options, monitor);
        let opaque = self.analysis.atoms.all.iter().filter(|atom| matches!(atom, Atom::Opaque(_)));
        let opaque = Vec::from_iter(opaque.map(|atom| atom.expr(self.analysis.cells())));
        loop {
            let layout = driver.layout(&opaque);
            let (tests, probes) = self.tests(&layout);
            let engine = match driver.engine(layout, &probes)? {
                Ok(engine) => engine,
                Err(cutoff) => return Ok(Finding::Stopped(Stop::Cutoff(cutoff))),
            };
            let unbounded = driver.pump.as_ref().map(|pump| Unbounded::new(model, pump));
            let bench = Bench { engine: &engine, unbounded, rules: &self.rules, tests: &tests };
            return Ok(Finding::Stopped(match search(&bench) {
                Ok(found) => return Ok(Finding::Done(found)),
                // The plain search for a pump might never get as far as the reduced one has.
                Err(Ending::Outgrown(culprit)) if driver.make_room(&engine.layout, &culprit).is_some() => continue,
                Err(Ending::Outgrown(culprit) | Ending::Fault(culprit)) => engine.explain_fault(&culprit),
                Err(Ending::Cutoff(cutoff)) => Stop::Cutoff(cutoff),
                Err(ending) => unreachable!("a search that ends with {ending:?} has a result"),
            }));
        }
    }

    /// Skipping is unsound here. A net runs on tables anyway, so rustc would only compete with the search.
    fn adapted(&self, options: &Options) -> Options {
        let mut options = options.clone();
        options.disabled.push(Optimisation::Skipping);
        if options.backend == Backend::Auto && self.analysis.cells().model.is_net() {
            options.backend = Backend::Interpret;
        }
        options
    }

    /// The test of each atom, and the probes that those refer to.
    fn tests(&self, layout: &Layout) -> (Vec<Test>, Vec<Expr>) {
        let (cells, mut probes) = (self.analysis.cells(), Vec::new());
        let test = |atom: &Atom| {
            if let Atom::Within { cell, values, inside } = *atom
                && let (variable, element) = cells.element(cell)
                && let Some(test) = layout.test(variable, element, values, inside)
            {
                return Test::Field(test);
            }
            probes.push(atom.expr(cells));
            Test::Probe(probes.len() as u32 - 1)
        };
        (self.analysis.atoms.all.iter().map(test).collect(), probes)
    }
}

impl<'a> Bench<'a> {
    pub fn reduced(&self, strategy: &'a Strategy) -> Reduced<'a> {
        Reduced::new(self.engine.system(), self.rules, self.tests, strategy)
    }

    /// A search of `system` as the options have it.
    pub fn search<'s>(&'s self, system: &'s Reduced<'s>) -> Search<'s> {
        let mut search = self.engine.search();
        search.system = system;
        search
    }
}
