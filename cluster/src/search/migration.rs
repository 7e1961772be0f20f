//! Moving all states to their owners under a new partition, between two levels.
//!
//! Each worker fills a new store and a new queue beside its old ones. Only when all have had room, and the new stores
//! have exactly as many states as the old, are those given up. So a move that fails leaves the search as it was.

use std::ops::Range;

use spelunk_runtime::batch::{Edge, NO_COMMAND};
use spelunk_runtime::{Cutoff, Stopwatch};

use super::member::{Job, Member};
use super::post::Post;
use super::queue::Queue;
use super::shelf::{Reader, Shelf};
use super::vote::Vote;
use super::wave::{Keeper, Wave};

/// States are sent in batches of about so many words.
const BATCH_WORDS: usize = 2048;

/// Moves the states of `shelf` by the partition that `member` has now, into `new_shelf`. Returns whether that worked.
pub fn migrate<'m>(
    member: &mut Member<'m>,
    wave: &mut Wave<'_>,
    shelf: &mut Shelf<'m>,
    new_shelf: Result<Shelf<'m>, Cutoff>,
) -> Result<bool, Cutoff> {
    let all_have_one = member.gather(vec![new_shelf.is_ok().into()])?.iter().all(|has_one| has_one[0] != 0);
    let Some(new_shelf) = new_shelf.ok().filter(|_| all_have_one) else { return Ok(false) };
    let queue = Queue::new(new_shelf.handle_words(), wave.queue.keeps_levels(), &member.search.budget);
    let mut home = Home { shelf: new_shelf, queue, states: 0, fresh: Vec::new(), trouble: None };
    shelf.read(|reader| send_all(member, wave, reader, &mut home))?;

    let all = member.gather(vec![wave.counts.states, home.states, home.trouble.is_some().into()])?;
    let [before, after, troubles] = [0, 1, 2].map(|column| all.iter().map(|worker| worker[column]).sum::<u64>());
    let has_worked = troubles == 0 && before == after;
    debug_assert!(has_worked || troubles > 0, "{before} states have become {after}");
    if has_worked {
        (*shelf, wave.queue, wave.counts.states) = (home.shelf, home.queue, home.states);
    }
    Ok(has_worked)
}

/// The queue goes first, because a store tells a handle only when the state is new.
fn send_all(member: &mut Member<'_>, wave: &Wave<'_>, reader: Reader<'_>, home: &mut Home<'_>) -> Result<(), Cutoff> {
    let (old, words, control) = (&wave.queue, member.search.system.shape().words(), &member.search.control);
    let source = Source::Queue(0..0);
    let mut job = Moving { reader, old, home, source, words, states: Vec::new(), edges: Vec::new(), has_rest: true };
    let sources = match old.keeps_levels() {
        true => Vec::from_iter((0..=wave.depth).map(|depth| Source::Queue(old.level(depth)))),
        false => vec![Source::Queue(old.rest()), Source::Store { part: 0, handles: Vec::new() }],
    };
    for source in sources {
        (job.source, job.has_rest) = (source, true);
        let is_level = matches!(job.source, Source::Queue(_));
        if is_level {
            // The level before, if there is one, has been expanded.
            job.home.queue.pop(job.home.queue.rest().len());
        }
        loop {
            job.home.trouble = job.home.trouble.or(control.check().err());
            let sum = Vote::tally(&member.epoch(&mut job)?);
            if sum.halt.is_some() {
                return Ok(());
            } else if !sum.has_rest {
                break;
            }
        }
        if is_level {
            job.home.queue.turn_over();
        }
    }
    Ok(())
}

/// Where states arrive.
struct Home<'m> {
    shelf: Shelf<'m>,
    queue: Queue,
    states: u64,
    fresh: Vec<u32>,
    trouble: Option<Cutoff>,
}

/// What is left to send.
enum Source {
    Queue(Range<usize>),
    /// The next part of the store, and the rest of the one before.
    Store {
        part: usize,
        handles: Vec<u64>,
    },
}

struct Moving<'a, 'r, 'm> {
    reader: Reader<'r>,
    old: &'a Queue,
    home: &'a mut Home<'m>,
    source: Source,
    words: usize,
    states: Vec<u64>,
    edges: Vec<Edge>,
    has_rest: bool,
}

impl Moving<'_, '_, '_> {
    /// Sets the states and the edges to the next batch, unless there is none.
    fn load(&mut self) -> bool {
        let (most, edge) = (BATCH_WORDS.div_ceil(self.words), |command| Edge { parent: 0, command });
        self.edges.clear();
        match &mut self.source {
            Source::Queue(positions) if Range::is_empty(positions) => return false,
            Source::Queue(positions) => {
                let (handles, via) = self.old.first(positions.clone(), most);
                positions.start += via.len();
                self.edges.extend(via.iter().copied().map(edge));
                self.states.resize(via.len() * self.words, 0);
                self.reader.fetch(handles, &mut self.states);
            }
            Source::Store { part, handles } => {
                while handles.is_empty() {
                    if !self.reader.store.handles(*part, handles) {
                        return false;
                    }
                    *part += 1;
                }
                let handle_words = self.reader.store.handle_words();
                let start = handles.len().saturating_sub(most * handle_words);
                self.edges.resize((handles.len() - start) / handle_words, edge(NO_COMMAND));
                self.states.resize(self.edges.len() * self.words, 0);
                self.reader.fetch(&handles[start..], &mut self.states);
                handles.truncate(start);
            }
        }
        true
    }
}

impl Job for Moving<'_, '_, '_> {
    fn produce(&mut self, post: &mut Post, _: &mut Stopwatch) -> bool {
        self.has_rest = self.has_rest && self.home.trouble.is_none() && self.load();
        if self.has_rest {
            post.route(&self.states, &self.edges, false);
        }
        self.has_rest
    }

    fn consume(&mut self, states: &[u64], edges: &[Edge], clock: &mut Stopwatch) {
        let Home { shelf, queue, states: count, fresh, trouble } = &mut *self.home;
        if trouble.is_none() {
            fresh.clear();
            let edges = matches!(self.source, Source::Queue(_)).then_some(edges);
            *trouble = shelf.admit(states, edges, queue, fresh, clock).err();
            *count += fresh.len() as u64;
        }
    }

    fn vote(&mut self) -> Vec<u64> {
        Vote { has_rest: self.has_rest, halt: self.home.trouble.map(Into::into), ..Vote::default() }.encode()
    }
}
