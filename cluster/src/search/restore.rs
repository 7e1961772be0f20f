//! Filling the stores from an archive. Each rank reads a part of it, and sends every state to its present owner.

use spelunk_runtime::batch::{Edge, NO_COMMAND};
use spelunk_runtime::search::{Archive, Ending, Load, Origin};
use spelunk_runtime::{Control, Cutoff, Stopwatch};

use super::member::{Job, Member};
use super::post::Post;
use super::shelf::Shelf;
use super::vote::Vote;
use super::wave::Wave;

/// Brings `wave` to where the earlier search was.
pub fn restore(
    member: &mut Member<'_>,
    wave: &mut Wave<'_>,
    shelf: &mut Shelf<'_>,
    archive: &dyn Archive,
    origin: &Origin,
) -> Result<(), Cutoff> {
    if member.index == 0 {
        wave.counts = origin.counts;
    }
    let Some(&first) = origin.depths.first() else { return Ok(()) };
    (wave.counts.states, wave.depth) = (0, first);
    let (words, control) = (member.search.system.shape().words(), &member.search.control);
    for depth in [None].into_iter().chain(origin.depths.iter().copied().map(Some)) {
        let (load, edges) = (Load::default(), Vec::new());
        let mut job = Reading { wave, shelf, archive, control, depth, words, load, edges, has_rest: true };
        while Vote::tally(&member.epoch(&mut job)?).has_rest {
            member.agree(job.outcome())?;
        }
        member.agree(job.outcome())?;
        if depth == Some(first) {
            wave.queue.turn_over();
        }
    }
    Ok(())
}

struct Reading<'r, 'w, 's> {
    wave: &'r mut Wave<'w>,
    shelf: &'r mut Shelf<'s>,
    archive: &'r dyn Archive,
    control: &'r Control,
    depth: Option<u64>,
    words: usize,
    load: Load,
    edges: Vec<Edge>,
    has_rest: bool,
}

impl Reading<'_, '_, '_> {
    fn outcome(&self) -> Result<(), Cutoff> {
        if let Some(Ending::Cutoff(cutoff)) = self.wave.halt { Err(cutoff) } else { self.control.check() }
    }
}

impl Job for Reading<'_, '_, '_> {
    fn produce(&mut self, post: &mut Post, _: &mut Stopwatch) -> bool {
        let read = if self.has_rest { self.archive.read(self.depth, &mut self.load) } else { Ok(false) };
        self.has_rest = read.map_err(|cutoff| self.wave.halt = Some(cutoff.into())) == Ok(true);
        if self.has_rest {
            let commands = self.load.via.iter().copied().chain(std::iter::repeat(NO_COMMAND));
            self.edges.clear();
            self.edges
                .extend(commands.take(self.load.states.len() / self.words).map(|command| Edge { parent: 0, command }));
            post.route(&self.load.states, &self.edges, false);
        }
        self.has_rest
    }

    fn consume(&mut self, states: &[u64], edges: &[Edge], clock: &mut Stopwatch) {
        self.wave.admit(self.shelf, states, edges, self.depth.is_some(), clock);
    }

    fn vote(&mut self) -> Vec<u64> {
        Vote { has_rest: self.has_rest, ..Vote::default() }.encode()
    }
}
