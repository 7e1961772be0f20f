//! Short random walks, which gather samples: the markings that enable a new transition or set a record.

use fastrand::Rng;
use spelunk_base::{GaveUp, Meter};
use spelunk_ir::{CommandId, IdVec};

use super::net::{Marking, Structure, fire, moved};
use super::samples::{SampleId, Samples};

/// A walk does about this much work for each place, transition and arc.
const LENGTH: usize = 20;

/// What the walks have seen.
pub struct Walker {
    was_enabled: IdVec<CommandId, bool>,
    firings: IdVec<CommandId, u32>,
    peaks: Marking,
    rng: Rng,
}

impl Walker {
    pub fn new(net: &Structure) -> Self {
        let (was_enabled, firings) = (vec![false; net.firings.len()].into(), vec![0; net.firings.len()].into());
        Self { was_enabled, firings, peaks: net.initial.clone(), rng: Rng::with_seed(0) }
    }

    /// Walks on from `last`, preferring transitions that have fired seldom. Samples are at most `spacing`
    /// steps apart.
    pub fn walk(
        &mut self,
        net: &Structure,
        samples: &mut Samples,
        mut last: SampleId,
        spacing: usize,
        meter: &Meter,
    ) -> Result<(), GaveUp> {
        let (mut marking, mut steps, mut left) = (samples.marking(last), Vec::new(), LENGTH * net.size);
        // It has every enabled transition, and some that no longer are.
        let mut open = Vec::from_iter(net.firings.ids().filter(|&id| net.firings[id].is_enabled(&marking)));
        let mut is_open: IdVec<CommandId, bool> = vec![false; net.firings.len()].into();
        open.iter().for_each(|&id| is_open[id] = true);
        meter.spend(net.size + 4 * marking.len())?;
        while left > 0 && !open.is_empty() && !samples.is_crowded() {
            let choices = [(); 2].map(|()| self.rng.usize(..open.len()));
            let index = choices[usize::from(self.firings[open[choices[1]]] < self.firings[open[choices[0]]])];
            let firing = &net.firings[open[index]];
            if !firing.is_enabled(&marking) || !fire(firing, &mut marking) {
                is_open[open.swap_remove(index)] = false;
                continue;
            }
            steps.push(open[index]);
            self.firings[open[index]] = self.firings[open[index]].saturating_add(1);
            let (mut is_new, mut work) = (false, 20);
            for place in moved(firing) {
                if marking[place] > self.peaks[place] * 3 / 2 {
                    (self.peaks[place], is_new) = (marking[place], true);
                }
                work += 5 + 3 * net.testers[place].len();
                for &id in &net.testers[place] {
                    if !is_open[id] && net.firings[id].is_enabled(&marking) {
                        is_open[id] = true;
                        is_new |= !std::mem::replace(&mut self.was_enabled[id], true);
                        open.push(id);
                    }
                }
            }
            left = left.saturating_sub(work);
            if is_new || steps.len() >= spacing {
                last = samples.add(last, std::mem::take(&mut steps), &marking);
                work += marking.len();
            }
            meter.spend(work)?;
        }
        if !steps.is_empty() {
            samples.add(last, steps, &marking);
        }
        Ok(())
    }
}
