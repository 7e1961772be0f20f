//! A marking from which a transition is dead for good.
//!
//! Walks look for one that is beyond the horizon, for all transitions at once. Then `EF AG !fireable(t)` is tried for a
//! transition that the walks have seldom taken.

use std::rc::Rc;

use spelunk_ir::{CommandId, Expr, Model, Transition};
use spelunk_logic::ctl::{Ctl, CtlOp, NormalForm, Quantifier, TRUE};
use spelunk_logic::{Atom, Atoms};
use spelunk_runtime::Cutoff;

use super::prover::{Halt, LEAST, Prover, Work};
use super::style::Style;
use super::{Limits, finding, is_faultless};
use crate::stepper::Literal;

/// A path, and the position in [`Model::transitions`] of one that cannot fire after it.
pub type Death = (Vec<CommandId>, usize);

/// Runs until it finds a death or reaches a limit. Steps aside if it cannot search the model, or if the net is live.
pub fn refute_liveness(model: &Model, limits: &Limits<'_>) -> Option<Result<Death, Cutoff>> {
    is_faultless(model).then(|| finding(refute(model, limits))).flatten()
}

fn refute(model: &Model, limits: &Limits<'_>) -> Result<Death, Halt> {
    let transitions = model.transitions();
    let mut walker = Prover::new(model, &Atoms::default(), Rc::new(NormalForm::default()), limits, 0)?;
    let mut suspects = Vec::from_iter(0..transitions.len());
    // Each suspect needs a prover of its own, so a turn is at least worth building one.
    let mut turn = 100 * LEAST + 1000 * model.commands.len() as Work;
    while !suspects.is_empty() {
        if let Some(death) = walker.dive(&transitions, turn)? {
            return Ok(death);
        }
        let uses = |&index: &usize| transitions[index].commands().map(|id| u64::from(walker.uses[id])).sum::<u64>();
        suspects.sort_by_cached_key(uses);
        let rare = walker.rng.usize(..suspects.len());
        let rare = walker.rng.usize(..=rare) >> walker.rng.u32(..4);
        match examine(model, &transitions[suspects[rare]], limits, turn, &mut walker.stored)? {
            Some(Some(path)) => return Ok((path, suspects[rare])),
            Some(None) => _ = suspects.swap_remove(rare),
            None => turn += turn / 4,
        }
    }
    Err(Halt::Unfit)
}

/// The path to the death of `transition`, or that there is none.
fn examine(
    model: &Model,
    transition: &Transition<'_>,
    limits: &Limits<'_>,
    turn: Work,
    stored: &mut u64,
) -> Result<Option<Option<Vec<CommandId>>>, Halt> {
    let (mut atoms, mut formula) = (Atoms::default(), NormalForm::default());
    let expr = Expr::Or(transition.commands().map(|id| Expr::And(model.commands[id].guard.clone())).collect());
    let fires = Ctl::Atom(atoms.push(Atom { text: String::new(), expr }));
    let dead = !formula.add(&CtlOp::Finally(Quantifier::Exists, fires).into());
    let dies = formula.finally(dead);
    let mut prover = Prover::new(model, &atoms, Rc::new(formula), limits, turn)?;
    prover.stored = *stored;
    let value = match prover.attempt(dies, turn)? {
        None => prover.attempt(!dies, turn / 2)?.map(|value| !value),
        value => value,
    };
    *stored = prover.stored;
    Ok(match value {
        Some(true) => prover.show(dies)?.map(|trail| Some(trail.0)),
        value => value.map(|_| None),
    })
}

impl Prover<'_> {
    /// Walks of many styles and lengths, which look at the horizon now and then.
    fn dive(&mut self, transitions: &[Transition<'_>], turn: Work) -> Result<Option<Death>, Halt> {
        let end = self.work() + turn;
        while self.work() < end {
            let style = Style::random(&mut self.rng, turn);
            let stop = self.work() + style.patience;
            loop {
                let is_last = self.work() >= stop || self.stepper.enabled().is_empty();
                if is_last || self.work() >= self.next_survey {
                    self.survey();
                    let is_dead = |command| {
                        !self.stepper.is_enabled(command) && !self.influence.may_change(Literal::enabled(command))
                    };
                    if let Some(dead) = transitions.iter().position(|transition| transition.commands().all(is_dead)) {
                        return Ok(Some((self.stepper.path().to_vec(), dead)));
                    } else if is_last {
                        break;
                    }
                }
                let step = self.choose(TRUE, &style)?;
                self.fire(step)?;
            }
            self.rewind(0);
        }
        Ok(None)
    }
}
