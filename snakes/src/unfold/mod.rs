//! Unfolds a net whose places have no finite types, as far as its searches need.
//!
//! Two methods take turns. The [`closure`] ends at once if the expressions allow only finitely many colours. The [`discovery`]
//! ends if there are few markings. If neither does, the unfolding has a *horizon*: it faults in the markings that need more.
//! A search that ends there has the unfolder go on, with a larger budget, and starts over.

mod assertions;
mod cases;
mod closure;
mod discovery;
mod ground;
mod legend;
mod lower;
mod modes;

use std::sync::Arc;

use spelunk_ir::semantics::FaultKind;
use spelunk_ir::{Assertion, Expr, Model, Source};
use spelunk_petri::algebra::{Prover, Refutation};

use self::assertions::{Claim, by_cases, by_table};
use self::discovery::Discovery;
use self::ground::{Ground, Step};
pub use self::legend::{Legend, Mode};
use self::lower::Lowering;
use self::modes::{Modes, Tokens};
use crate::net::Net;
use crate::python::{Interpreter, Machine};

const HORIZON: &str =
    "this marking needs a value that has not been unfolded; `explore`, `count` and `check` go on past such markings";

/// The work of the first turn of each method, and of its last before there is a horizon, which takes some hundredths of a second.
const FIRST_TURN: u64 = 1 << 14;
const FIRST_BUDGET: u64 = 1 << 20;
/// The factor by which turns and budgets grow.
const GROWTH: u64 = 4;
/// What a row in the table of an assertion costs in work, with the copies that the techniques make of its expression.
const ROW_WORK: u64 = 64;
/// The effort for a proof that the horizon is out of reach.
const PROOF_EFFORT: u64 = 100;
const MOST_CELLS: usize = 1 << 21;
const MOST_NODES: usize = 1 << 23;

/// Whether `fault` only says that the unfolding has to be [widened](Unfolder::widen).
pub fn is_horizon(fault: &FaultKind) -> bool {
    matches!(fault, FaultKind::Failed(message) if message == HORIZON)
}

/// Why there is no unfolding.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unfinished {
    /// The caller has said not to go on.
    #[error("unfolding was cut short")]
    Stopped,
    /// There are too many colours or modes. This place has the most.
    #[error(
        "the net has more than {MOST_CELLS} colours or {MOST_NODES} bindings; `{0}` has the most colours, and may have no end of them"
    )]
    TooLarge(String),
}

/// A model for a net.
#[derive(Clone, Debug)]
pub struct Unfolding {
    /// The model.
    pub model: Arc<Model>,
    /// The place/transition net that it was lowered from, if it is one.
    pub net: Option<Arc<spelunk_petri::Net>>,
}

impl Unfolding {
    /// Whether there may be markings for which it has to be [widened](Unfolder::widen).
    pub fn has_horizon(&self) -> bool {
        self.model.tables.iter().any(|table| table.name == HORIZON)
    }
}

/// A net, and all that has been found out about it.
#[derive(Debug)]
pub struct Unfolder {
    name: String,
    modes: Modes,
    discovery: Discovery,
    legend: Legend,
    budget: u64,
}

/// The work at which a method has to end, and whether it may go on at all.
#[derive(Clone, Copy)]
struct Budget<'a> {
    end: u64,
    go_on: &'a dyn Fn() -> bool,
    polled: &'a std::cell::Cell<u64>,
}

impl Budget<'_> {
    fn lasts(self, modes: &Modes) -> Result<bool, Unfinished> {
        if modes.work / 1024 != self.polled.replace(modes.work / 1024) && !(self.go_on)() {
            return Err(Unfinished::Stopped);
        } else if modes.cells.len() > MOST_CELLS || modes.nodes.len() > MOST_NODES {
            let mut colours = vec![0; modes.net.places.len()];
            modes.cells.iter().for_each(|(place, _)| colours[place.0 as usize] += 1);
            let fullest = modes.net.places.iter().zip(colours).max_by_key(|&(_, colours)| colours);
            return Err(Unfinished::TooLarge(fullest.map(|(place, _)| place.name.clone()).unwrap_or_default()));
        }
        Ok(modes.work < self.end)
    }
}

impl Unfolder {
    /// For `net`, which comes from the file `name` and has no [flaw](crate::net::Transition::flaw).
    pub fn new(name: &str, net: Net, interpreter: Option<Arc<dyn Interpreter>>) -> Self {
        let machine = Machine::new(net.division, interpreter);
        let modes = Modes::new(net.into(), machine);
        let discovery = Discovery::new(&modes);
        Self { name: name.into(), modes, discovery, legend: Legend::default(), budget: FIRST_BUDGET }
    }

    /// The net.
    pub fn net(&self) -> &Arc<Net> {
        &self.modes.net
    }

    /// What the names of its unfoldings stand for.
    pub fn legend(&self) -> &Legend {
        &self.legend
    }

    /// Has the next unfolding go further, and past a reachable marking: the place, the colour and the tokens of each of its cells.
    pub fn widen<'a>(&mut self, marking: Option<impl Iterator<Item = (&'a str, &'a str, u64)>>) {
        self.budget = self.budget.saturating_mul(GROWTH);
        let cells = marking.and_then(|marking| {
            marking.map(|(place, colour, tokens)| Some((self.legend.cell(place, colour)?, tokens))).collect()
        });
        if let Some::<Tokens>(mut cells) = cells {
            cells.sort_unstable();
            self.discovery.turn_to(&cells);
        }
    }

    /// The best unfolding within its budget. `go_on` is polled.
    pub fn unfold(&mut self, go_on: &dyn Fn() -> bool) -> Result<Unfolding, Unfinished> {
        let (ground, claims) = self.ground_with_claims(go_on)?;
        let (steps, fired): (Vec<&Step>, Vec<&Step>) =
            (ground.steps.iter().collect(), ground.steps.iter().filter(|step| step.fires()).collect());
        let mut lowering = Lowering::new(&ground, &self.modes, &mut self.legend);
        let trouble =
            Vec::from_iter(steps.iter().filter(|step| !step.fires()).map(|step| lowering.conjunction(&step.tests)));
        let is_safe = |(model, _): &(Model, _)| {
            let refute = |mut prover: Prover<'_>| prover.refute(&Expr::Or(trouble.clone()), PROOF_EFFORT, go_on);
            trouble.is_empty() || matches!(Prover::new(model).map(refute), Some(Refutation::Proved(_)))
        };
        let (mut model, net) =
            match fired.iter().all(|step| step.is_plain()).then(|| lowering.net(&fired)).filter(is_safe) {
                Some((model, net)) => (model, Some(Arc::new(spelunk_petri::Net { name: self.name.clone(), ..net }))),
                None => (lowering.commands(&steps), None),
            };
        let Net { assertions, lines, parameters, .. } = &*self.modes.net;
        for (assertion, claim) in assertions.iter().zip(claims) {
            let label = Vec::from_iter(assertion.condition.source().split_whitespace()).join(" ");
            let condition = lowering.claim(&claim, &mut model);
            model.assertions.push(Assertion { label, line: assertion.line, condition });
        }
        model.source = Source { name: self.name.clone(), lines: lines.clone(), parameters: parameters.clone() };
        debug_assert_eq!(spelunk_ir::verify(&model), Ok(()));
        Ok(Unfolding { model: model.into(), net })
    }

    /// A whole closure that is no place/transition net only serves if the discovery does not end, whose net is more often one.
    fn ground(&mut self, go_on: &dyn Fn() -> bool) -> Result<Ground, Unfinished> {
        let (modes, discovery, polled) = (&mut self.modes, &mut self.discovery, &0.into());
        let budget = |modes: &Modes, work: u64| Budget { end: modes.work.saturating_add(work), go_on, polled };
        let (mut turn, mut is_closed) = (if self.budget == FIRST_BUDGET { FIRST_TURN } else { self.budget }, false);
        while turn <= self.budget && !discovery.is_exhausted() {
            if !is_closed {
                // It starts over each time, and so gets less.
                let share = budget(modes, FIRST_TURN.max(turn / GROWTH));
                let ground;
                (ground, is_closed) = closure::close(modes, discovery, share, None)?;
                if is_closed && ground.is_plain() {
                    return Ok(ground);
                }
            }
            discovery.run(modes, budget(modes, turn))?;
            turn *= GROWTH;
        }
        if discovery.is_exhausted() {
            return Ok(discovery.ground(modes));
        }
        let spare = (GROWTH * self.budget / FIRST_BUDGET) as usize;
        Ok(closure::close(modes, discovery, budget(modes, GROWTH * self.budget), Some(spare))?.0)
    }

    /// A table needs the discovery, even where the closure ends without it.
    fn ground_with_claims(&mut self, go_on: &dyn Fn() -> bool) -> Result<(Ground, Vec<Claim>), Unfinished> {
        let (ground, net) = (self.ground(go_on)?, self.modes.net.clone());
        if let Some(claims) = net.assertions.iter().map(|own| by_cases(own, &ground, &mut self.modes)).collect() {
            return Ok((ground, claims));
        }
        let budget = Budget { end: self.modes.work.saturating_add(self.budget), go_on, polled: &0.into() };
        self.discovery.run(&mut self.modes, budget)?;
        let ground = self.ground(go_on)?;
        let most_rows = (self.budget / ROW_WORK) as usize;
        let claim = |own| {
            by_cases(own, &ground, &mut self.modes)
                .unwrap_or_else(|| by_table(own, &ground, &mut self.modes, &self.discovery, most_rows))
        };
        let claims = net.assertions.iter().map(claim).collect();
        Ok((ground, claims))
    }
}

#[cfg(test)]
mod tests;
