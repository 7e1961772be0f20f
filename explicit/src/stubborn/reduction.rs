//! Running searches on a reduced model, on wider and wider layouts until one holds.

use std::sync::Arc;

use spelunk_compiler::Layout;
use spelunk_ir::{Expr, Model};
use spelunk_runtime::search::{Ending, Search};
use spelunk_runtime::stubborn::{Plan, Reduced, Rules, Strategy, Test};

use super::analysis::{Analysis, Movers};
use super::atoms::Atom;
use super::{rules, sticky};
use crate::driver::Driver;
use crate::engine::{Engine, Manner};
use crate::{Backend, Context, Error, Finding, Settings, Unbounded};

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
    pub fn new(analysis: Analysis<'m>, settings: &Settings) -> Option<Self> {
        const MOST_BYTES: usize = 256 << 20;
        let movers = analysis.movers()?;
        let rules = rules::rules(&analysis, &movers, MOST_BYTES.min(settings.memory / 8))?;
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
        context: &Context,
        mut search: impl FnMut(&Bench<'_>) -> Result<T, Ending>,
    ) -> Result<Finding<T>, Error> {
        // A net runs on tables anyway, so rustc would only compete with the search.
        let interprets = context.settings.backend == Backend::Auto && self.analysis.cells().model.is_net();
        let context =
            &if interprets { context.with(|settings| settings.backend = Backend::Interpret) } else { context.clone() };
        let mut driver = Driver { manner: Manner::Reduced, ..Driver::new(model, context) };
        let opaque = self.analysis.atoms.all.iter().filter(|atom| matches!(atom, Atom::Opaque(_)));
        let opaque = Vec::from_iter(opaque.map(|atom| atom.expr(self.analysis.cells())));
        driver.widening(|driver| {
            let layout = driver.layout(&opaque);
            let (tests, probes) = self.tests(&layout);
            let engine = driver.engine(layout, &probes)?;
            let bench = Bench { engine: &engine, unbounded: driver.unbounded(), rules: &self.rules, tests: &tests };
            search(&bench).map_err(|ending| engine.halt(ending))
        })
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

    /// A search of `system` as the settings have it.
    pub fn search<'s>(&'s self, system: &'s Reduced<'s>) -> Search<'s> {
        let mut search = self.engine.search();
        search.system = system;
        search
    }
}
