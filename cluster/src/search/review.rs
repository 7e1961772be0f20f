//! Looking over a search between two levels, and moving its states if the [`Plan`] says so.

use spelunk_runtime::Cutoff;
use spelunk_runtime::executor::Sweep;

use super::locality::Sample;
use super::member::Member;
use super::migration::migrate;
use super::partition::{Basis, Partition};
use super::plan::{Plan, Sharing, Spread, Survey};
use super::shelf::Shelf;
use super::wave::{Keeper, Wave};

/// A sample has about so many states, or fewer if they have more than eight words.
const SAMPLE: usize = 2048;

pub struct Reviewer<'a> {
    sweep: &'a Sweep<'a>,
    plan: Plan,
    /// A move that has failed is not tried again.
    has_failed: bool,
}

impl<'a> Reviewer<'a> {
    pub fn new(sweep: &'a Sweep<'a>) -> Self {
        Self { sweep, plan: Plan::new(), has_failed: false }
    }

    /// An empty shelf for the partition that `member` has now. A bitmap cannot list its states, so a store that is likely
    /// to be left does not become one. But the states of a checkpoint may need it.
    pub fn shelf<'m>(&self, member: &Member<'m>, sharing: Sharing) -> Result<Shelf<'m>, Cutoff> {
        let mut tuning = self.sweep.task.tuning;
        tuning.bitmap &= match sharing {
            Sharing::Provisional => self.sweep.archive.is_some_and(|archive| archive.origin().is_some()),
            Sharing::Gathered => false,
            Sharing::Local | Sharing::Even => true,
        };
        Shelf::new(member, self.sweep.store, tuning)
    }

    /// Called on all workers at the start of a level, with the `states` of all.
    pub fn review<'m>(
        &mut self,
        member: &mut Member<'m>,
        wave: &mut Wave<'_>,
        shelf: &mut Shelf<'m>,
        states: u64,
    ) -> Result<(), Cutoff> {
        if !self.plan.is_due(states, wave.depth) {
            return Ok(());
        }
        let (survey, can_move) = survey(member, wave, shelf)?;
        if let Some(sharing) = self.plan.review(&survey).filter(|_| can_move && !self.has_failed) {
            let (sharing, partition) = partition(member, wave, shelf, sharing, survey.level.total)?;
            let earlier = member.post.repartition(partition);
            let new_shelf = self.shelf(member, sharing);
            if migrate(member, wave, shelf, new_shelf)? {
                self.plan.moved_to(sharing);
            } else {
                member.post.repartition(earlier);
                self.has_failed = true;
            }
        }
        wave.runs_to = if self.plan.sharing == Sharing::Gathered { self.plan.due_at() } else { 0 };
        Ok(())
    }
}

/// Also returns whether all workers are able to move their states.
fn survey(member: &mut Member<'_>, wave: &Wave<'_>, shelf: &Shelf<'_>) -> Result<(Survey, bool), Cutoff> {
    let room = member.search.budget.limit() / member.threads / 8;
    let is_tight = shelf.bytes() + wave.queue.bytes() > room;
    let can_move = wave.halt.is_none() && shelf.lists_states();
    let own = [wave.counts.states, wave.queue.rest().len() as u64, room as u64, is_tight.into(), can_move.into()];
    let all = member.gather(own.into())?;
    let column = |column: usize| all.iter().map(move |worker| worker[column]);
    let (states, level) = (Spread::of(column(0)), Spread::of(column(1)));
    // At worst a state takes its words, a slot in a table that has just doubled, and a place in the queue.
    let bytes = states.total.saturating_mul(8 * member.search.system.shape().words() as u64 + 32);
    let (fits_one, is_tight) = (bytes < all[0][2] / 2, column(3).any(|flag| flag != 0));
    Ok((Survey { depth: wave.depth, states, level, is_tight, fits_one }, column(4).all(|flag| flag != 0)))
}

/// The partition for `sharing`, or else for the sharing that has to do instead. The level has `width` states.
fn partition(
    member: &mut Member<'_>,
    wave: &Wave<'_>,
    shelf: &mut Shelf<'_>,
    sharing: Sharing,
    width: u64,
) -> Result<(Sharing, Partition), Cutoff> {
    let (shape, workers) = (member.search.system.shape(), member.workers);
    let basis = if sharing == Sharing::Local { learn(member, wave, shelf, width)? } else { None };
    Ok(match (sharing, basis) {
        (Sharing::Gathered, _) => (sharing, Partition::new(shape, 1, Basis::whole(shape))),
        (_, Some(basis)) => (sharing, Partition::new(shape, workers, basis)),
        (_, None) => (Sharing::Even, Partition::new(shape, workers, Basis::whole(shape))),
    })
}

/// The first worker chooses for all, since machines may round differently.
fn learn(member: &mut Member<'_>, wave: &Wave<'_>, shelf: &mut Shelf<'_>, width: u64) -> Result<Option<Basis>, Cutoff> {
    let shape = member.search.system.shape();
    let (words, rest) = (shape.words(), wave.queue.rest());
    let stride = (width as usize).div_ceil((SAMPLE * 8 / words).clamp(1, SAMPLE)).max(1);
    let (mut own, mut state) = (vec![0], vec![0; words]);
    for position in rest.clone().skip(member.index % stride).step_by(stride) {
        let (handle, via) = wave.queue.first(position..rest.end, 1);
        shelf.fetch(handle, &mut state);
        own.extend(state.iter().copied().chain([via[0].into()]));
    }
    let (all, mut choice) = (member.gather(own)?, vec![0]);
    if member.index == 0 {
        let records = || all.iter().flat_map(|worker| worker[1..].chunks(words + 1));
        let states = records().flat_map(|record| &record[..words]).copied().collect();
        let via = Vec::from_iter(records().map(|record| record[words] as u32));
        if let Some(basis) = Sample::new(member.search, states, &via).basis(shape, member.workers) {
            choice = [&[basis.pivot.into(), basis.seed], &basis.mask[..]].concat();
        }
    }
    Ok(match &member.gather(choice)?[0][..] {
        [pivot, seed, mask @ ..] => Some(Basis { mask: mask.into(), pivot: *pivot as u32, seed: *seed }),
        _ => None,
    })
}
