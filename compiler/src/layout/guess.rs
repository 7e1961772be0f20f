//! Widths for places that have no proved bound. A guess may cost time, never an answer: every step checks it.

use spelunk_ir::{Id, IdVec, MAX_TOKENS, Model, VarId};

use super::bits_for;

/// After this many widenings, places are no longer widened one by one.
const PATIENCE: u32 = 2;

/// What a [`Layout`](super::Layout) assumes without proof.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Guesses {
    /// The width of each variable, in case it is a place.
    pub(super) bits: IdVec<VarId, u8>,
    /// Which of the model's units are still believed.
    pub(super) units: Vec<bool>,
    widenings: u32,
}

impl Guesses {
    /// The least that the initial state allows.
    pub fn new(model: &Model) -> Self {
        let bits = model
            .variables
            .iter()
            .map(|variable| width_for(variable.initial.iter().copied().fold(0, i64::max)))
            .collect();
        let tokens = |unit: &Vec<VarId>| unit.iter().map(|&place| model.variables[place].initial[0]).sum::<i64>();
        Self { bits, units: model.facts.units.iter().map(|unit| tokens(unit) <= 1).collect(), widenings: 0 }
    }

    /// So many bits for each place, and no units.
    pub(crate) fn uniform(model: &Model, bits: u8) -> Self {
        Self {
            bits: vec![bits; model.variables.len()].into(),
            units: vec![false; model.facts.units.len()],
            widenings: 0,
        }
    }

    /// Makes room for what some walks have seen: the `most` tokens in each place, and the units that had two.
    pub fn learn(&mut self, most: &[i64], broken_units: &[usize]) {
        self.bits.iter_mut().zip(most).for_each(|(bits, &most)| *bits = width_for(most).max(*bits));
        broken_units.iter().for_each(|&unit| self.units[unit] = false);
    }

    /// Dissolves the units of `misfits` and doubles the widths of the others.
    pub fn widen(&mut self, model: &Model, misfits: &[VarId]) {
        let mut too_narrow = vec![false; self.bits.len()];
        misfits.iter().for_each(|misfit| too_narrow[misfit.index()] = true);
        self.widenings += 1;
        let impatient = self.widenings > PATIENCE;
        let mut is_member = vec![false; self.bits.len()];
        for (unit, believed) in model.facts.units.iter().zip(&mut self.units).filter(|(_, believed)| **believed) {
            *believed = !unit.iter().any(|place| too_narrow[place.index()]);
            unit.iter().for_each(|place| is_member[place.index()] = true);
        }
        if impatient && misfits.iter().any(|misfit| is_member[misfit.index()]) {
            self.units.fill(false);
        }
        let widest = misfits
            .iter()
            .filter(|misfit| !is_member[misfit.index()])
            .map(|&misfit| self.bits[misfit])
            .max()
            .unwrap_or(0);
        for (index, bits) in self.bits.iter_mut().enumerate() {
            if too_narrow[index] && !is_member[index] || impatient && *bits <= widest {
                *bits = (2 * *bits).min(bits_for(MAX_TOKENS as u64));
            }
        }
    }

    /// Makes room for the states of an earlier search, which had widened so often. In them no variable exceeds its
    /// `most`, and the `units` hold.
    pub fn inherit(&mut self, model: &Model, most: &[i64], units: &[Vec<VarId>], widenings: u32) {
        let width = |most: i64| bits_for(most.clamp(1, MAX_TOKENS) as u64);
        self.bits.iter_mut().zip(most).for_each(|(bits, &most)| *bits = width(most).max(*bits));
        let units = std::collections::HashSet::<_>::from_iter(units);
        self.units.iter_mut().zip(&model.facts.units).for_each(|(believed, unit)| *believed &= units.contains(unit));
        self.widenings = widenings;
    }

    /// The units that are still believed.
    pub fn units<'m>(&self, model: &'m Model) -> impl Iterator<Item = &'m Vec<VarId>> {
        model.facts.units.iter().zip(&self.units).filter(|(_, believed)| **believed).map(|(unit, _)| unit)
    }

    /// How often they have been widened.
    pub fn widenings(&self) -> u32 {
        self.widenings
    }
}

/// A place that was seen with several tokens probably has somewhat more at times.
fn width_for(most: i64) -> u8 {
    let most = most.clamp(1, MAX_TOKENS);
    bits_for((most + most / 2).min(MAX_TOKENS) as u64)
}
