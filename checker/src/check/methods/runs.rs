//! Claims about all runs, each as the product of the model and an automaton for its violations.

use std::sync::Arc;

use spelunk_ir::scout::scout;
use spelunk_ir::{Expr, Model};
use spelunk_logic::{Atoms, Buchi, Budget, Refusal, Temporal, limits};
use spelunk_runtime::Cutoff;
use spelunk_runtime::store::Kind;

use super::states::shown;
use crate::check::schedule::{Method, Scope};
use crate::check::turn::Turn;
use crate::check::{Doubt, Outcome, Property, Session};
use crate::finding::Finding;
use crate::ltl::{self, Cycle};
use crate::safety::{self, Aim, End, Findings, Goal, Hit, Survey};
use crate::{Error, FaultReport, Options, Stage, Stop, Technique, Trace, Unbounded};

pub const METHOD: Method = Method::new(Technique::Search, Scope::Parts { applies, run });

/// What another technique may spend on an automaton. One that takes more is built only here.
pub(super) const EASY: u64 = limits::WORK / 32;
/// The effort with which a net is scouted for a pump.
const SCOUTING: u32 = 3;

fn applies(_: &Session<'_>, property: &Property) -> bool {
    matches!(property, Property::Ltl(_) | Property::Automaton(_) | Property::Process)
}

fn run(turn: &Turn<'_, '_>, property: &Property) -> Result<Option<Outcome>, Error> {
    turn.monitor.update(|status| status.stage = Stage::Compiling);
    let outcome = match (turn.violations(property, limits::WORK), turn.options.control.check()) {
        (Ok(None), _) => turn.search(turn.session.model, None)?,
        (Ok(Some(it)), _) => match it.formula.attach(Model::clone(turn.session.plain), &it.atoms) {
            Ok(product) => turn.search(&product.into(), Some(&it.atoms))?,
            Err(refusal) => Doubt::Refused(refusal).into(),
        },
        (Err(Refusal::Cancelled), Err(cutoff)) => Stop::Cutoff(cutoff).into(),
        (Err(refusal), _) => Doubt::Refused(refusal).into(),
    };
    Ok(Some(outcome.by(Technique::Product)))
}

impl Turn<'_, '_> {
    /// The automaton for the runs that violate `property`, unless that is the model's own.
    pub(super) fn violations(&self, property: &Property, work: u64) -> Result<Option<Temporal<Buchi>>, Refusal> {
        match property {
            Property::Ltl(it) => {
                let formula = it.violations(Budget::new(&|| self.options.control.check().is_err()).with_work(work))?;
                Ok(Some(Temporal { formula, atoms: it.atoms.clone() }))
            }
            Property::Automaton(automaton) => automaton.clone().map(Some),
            _ => Ok(None),
        }
    }

    /// An automaton that comes with `atoms` is no part of the model, and traces do not show it.
    fn search(&self, product: &Arc<Model>, atoms: Option<&Atoms>) -> Result<Outcome, Error> {
        let finding = match product.property {
            Some(_) => self.find_lasso(product)?,
            None => Finding::Done(Cycle::None),
        };
        Ok(match (finding, atoms) {
            (Finding::Done(Cycle::Found(path)), _) => {
                let shown = if atoms.is_some() { self.session.plain } else { self.session.model };
                let traces = path.iter().take(self.session.request.traces).map(|path| Trace::of(shown, path)).collect();
                Outcome { traces, lacks_trace: path.is_none(), ..false.into() }
            }
            (Finding::Done(Cycle::None), _) if self.session.ledger().is_faultless || visits_every_state(product) => {
                self.session.ledger().is_faultless = true;
                true.into()
            }
            (Finding::Done(Cycle::None), _) => match self.look_for_fault(None)?.end {
                End::Stopped(stop) => stop.into(),
                End::Exhausted | End::Satisfied => true.into(),
            },
            (Finding::Stopped(Stop::Fault(fault)), Some(atoms)) => self.blame(fault, product, atoms)?,
            (Finding::Stopped(stop), _) => stop.into(),
        })
    }

    /// The product of an unbounded net may be finite or have a lasso nearby, but is not searched for long.
    fn find_lasso(&self, product: &Arc<Model>) -> Result<Finding<Cycle>, Error> {
        let pump = scout(self.session.plain, SCOUTING).and_then(|sighting| sighting.pump);
        let max_states = safety::state_limit(self.session.plain, pump.is_some(), &self.options);
        let options = Options { max_states, ..self.options.clone() };
        Ok(
            match (
                ltl::find_lasso(
                    product,
                    self.session.request.fair,
                    self.session.request.shortest,
                    &options,
                    self.monitor,
                )?,
                pump,
            ) {
                (Finding::Stopped(Stop::Cutoff(Cutoff::States | Cutoff::Memory)), Some(pump)) => {
                    Finding::Stopped(Stop::Unbounded(Unbounded::new(self.session.plain, &pump)))
                }
                (finding, _) => finding,
            },
        )
    }

    /// Finds a fault of the product again without the automaton, as the model's own or as that of an atom.
    fn blame(&self, met: FaultReport, product: &Model, atoms: &Atoms) -> Result<Outcome, Error> {
        let in_atom = product.property.as_ref().is_some_and(|automaton| automaton.name == met.fault.label);
        let all_atoms = in_atom.then(|| Expr::Sum(atoms.iter().map(|atom| atom.expr.clone()).collect()));
        let Findings { sightings, end, .. } = self.look_for_fault(all_atoms)?;
        Ok(match (sightings.first().map(|it| (it, &it.hit)), end) {
            (Some((sighting, Some(Hit::Fault(fault)))), _) => shown(Doubt::Undefined(fault.clone()).into(), sighting),
            (_, End::Stopped(stop @ Stop::Fault(_))) => stop.into(),
            _ if in_atom => Outcome { lacks_trace: true, ..Doubt::Undefined(met.fault.kind).into() },
            _ => Stop::Fault(FaultReport { trace: None, ..met }).into(),
        })
    }

    /// Searches the model alone, until a step faults or `expr` does.
    fn look_for_fault(&self, expr: Option<Expr>) -> Result<Findings, Error> {
        let (whole, goals) = (expr.is_none(), Vec::from_iter(expr.map(|expr| Goal { expr, aim: Aim::Greatest })));
        let lossless = Options { store: Kind::Auto, ..self.options.clone() };
        self.session.survey(Survey { goals, whole, paths: 1, ..Survey::default() }, &lossless, self.monitor, |_| {})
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
