//! Claims about all runs, each as the product of the model and an automaton for its violations.

use std::sync::Arc;

use spelunk_ir::scout::scout;
use spelunk_ir::{Expr, Model};
use spelunk_logic::{Atoms, Budget, Refusal};
use spelunk_runtime::Cutoff;
use spelunk_runtime::store::Kind;

use super::states::shown;
use super::{Doubt, Outcome, Property, Session, Technique};
use crate::finding::Finding;
use crate::ltl::{self, Cycle};
use crate::safety::{self, Aim, End, Findings, Goal, Hit, Survey};
use crate::{Error, FaultReport, Options, Stage, Stop, Trace, Unbounded};

/// The effort with which a net is scouted for a pump.
const SCOUTING: u32 = 3;

impl Session<'_> {
    pub(super) fn decide_runs(&mut self, claim: usize, options: &Options) -> Result<(), Error> {
        self.monitor.update(|status| status.stage = Stage::Compiling);
        let (request, model) = (self.request, || Model::clone(&self.plain));
        let (product, atoms) = match &request.claims[claim].property {
            Property::Ltl(it) => {
                let automaton = it.violations(Budget::new(&|| options.control.check().is_err()));
                (automaton.and_then(|automaton| automaton.attach(model(), &it.atoms)).map(Arc::new), Some(&it.atoms))
            }
            Property::Automaton(Ok(it)) => (it.formula.attach(model(), &it.atoms).map(Arc::new), Some(&it.atoms)),
            Property::Automaton(Err(refusal)) => (Err(*refusal), None),
            _ => (Ok(self.model.clone()), None),
        };
        let outcome = match (product, options.control.check()) {
            (Ok(product), _) => self.search(&product, atoms, options)?,
            (Err(Refusal::Cancelled), Err(cutoff)) => Stop::Cutoff(cutoff).into(),
            (Err(refusal), _) => Doubt::Refused(refusal).into(),
        };
        self.record([(claim, outcome.by(Technique::Product))]);
        Ok(())
    }

    /// An automaton that comes with `atoms` is no part of the model, and traces do not show it.
    fn search(&mut self, product: &Arc<Model>, atoms: Option<&Atoms>, options: &Options) -> Result<Outcome, Error> {
        let finding = match product.property {
            Some(_) => self.find_lasso(product, options)?,
            None => Finding::Done(Cycle::None),
        };
        Ok(match (finding, atoms) {
            (Finding::Done(Cycle::Found(path)), _) => {
                let shown = if atoms.is_some() { &self.plain } else { self.model };
                let traces = path.iter().take(self.request.traces).map(|path| Trace::of(shown, path)).collect();
                Outcome { traces, lacks_trace: path.is_none(), ..false.into() }
            }
            (Finding::Done(Cycle::None), _) if self.is_faultless || visits_every_state(product) => {
                self.is_faultless = true;
                true.into()
            }
            (Finding::Done(Cycle::None), _) => match self.look_for_fault(None, options)?.end {
                End::Stopped(stop) => stop.into(),
                End::Exhausted | End::Satisfied => true.into(),
            },
            (Finding::Stopped(Stop::Fault(fault)), Some(atoms)) => self.blame(fault, product, atoms, options)?,
            (Finding::Stopped(stop), _) => stop.into(),
        })
    }

    /// The product of an unbounded net may be finite or have a lasso nearby, but is not searched for long.
    fn find_lasso(&self, product: &Arc<Model>, options: &Options) -> Result<Finding<Cycle>, Error> {
        let pump = scout(&self.plain, SCOUTING).and_then(|sighting| sighting.pump);
        let max_states = options.max_states.or(pump.as_ref().map(|_| safety::glance(&self.plain)));
        let options = Options { max_states, ..options.clone() };
        Ok(match (ltl::find_lasso(product, self.request.fair, self.request.shortest, &options, self.monitor)?, pump) {
            (Finding::Stopped(Stop::Cutoff(Cutoff::States | Cutoff::Memory)), Some(pump)) => {
                Finding::Stopped(Stop::Unbounded(Unbounded::new(&self.plain, &pump)))
            }
            (finding, _) => finding,
        })
    }

    /// Finds a fault of the product again without the automaton, as the model's own or as that of an atom.
    fn blame(&mut self, met: FaultReport, product: &Model, atoms: &Atoms, options: &Options) -> Result<Outcome, Error> {
        let in_atom = product.property.as_ref().is_some_and(|automaton| automaton.name == met.fault.label);
        let all_atoms = in_atom.then(|| Expr::Sum(atoms.iter().map(|atom| atom.expr.clone()).collect()));
        let Findings { sightings, end, .. } = self.look_for_fault(all_atoms, options)?;
        Ok(match (sightings.first().map(|it| (it, &it.hit)), end) {
            (Some((sighting, Some(Hit::Fault(fault)))), _) => {
                shown(Doubt::Undefined(fault.clone()).into(), sighting, &self.plain)
            }
            (_, End::Stopped(stop @ Stop::Fault(_))) => stop.into(),
            _ if in_atom => Outcome { lacks_trace: true, ..Doubt::Undefined(met.fault.kind).into() },
            _ => Stop::Fault(FaultReport { trace: None, ..met }).into(),
        })
    }

    /// Searches the model alone, until a step faults or `expr` does.
    fn look_for_fault(&mut self, expr: Option<Expr>, options: &Options) -> Result<Findings, Error> {
        let (whole, goals) = (expr.is_none(), Vec::from_iter(expr.map(|expr| Goal { expr, aim: Aim::Greatest })));
        let lossless = Options { store: Kind::Auto, ..options.clone() };
        self.survey(Survey { goals, whole, paths: 1, ..Survey::default() }, &lossless, |_, _| {})
    }
}

/// Whether a search of the product that finds no cycle has taken every step of the model, and so met any fault.
fn visits_every_state(product: &Model) -> bool {
    product.property.as_ref().is_some_and(|automaton| {
        let start = product.variables[automaton.location].initial[0] as u32;
        automaton.edges.iter().any(|edge| edge.from == start && edge.to == start && edge.guard.is_empty())
            && automaton.edges.iter().all(|edge| edge.effect.is_empty())
            && matches!(ltl::outline(product, automaton), Ok(Some(_)))
    })
}
