//! An exploration that measures itself: time by phase, and counts by command.

use std::fs::File;
use std::ops::ControlFlow;
use std::sync::{Arc, Mutex, PoisonError};

use spelunk_compiler::{Program, Tallier, Tally};
use spelunk_ir::{CommandId, IdVec, Model};
use spelunk_runtime::search::{Ending, Insertion, Observer, Visit, Watcher};

use crate::dump::Dump;
use crate::engine::Engine;
use crate::explore::explore_with;
use crate::{Backend, Context, Error, Exploration, Monitor, Stop};

/// In the timed search, commands are counted in one of so many states. A prime keeps clear of the model's own rhythms.
const SAMPLE_STRIDE: usize = 1021;
/// Up to this many states, counting them all in a second search takes no time that anyone would notice.
const SMALL: u64 = 300_000;

/// What a profile is to include.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct ProfileOptions<'a> {
    /// Count commands in every state, in a second search, however large the state space is.
    pub count_all: bool,
    /// Where to write the stream of inserted states.
    pub dump: Option<&'a File>,
}

/// Where an exploration's time went. The times by phase are in the exploration's status.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Profile {
    /// The timed exploration.
    pub exploration: Exploration,
    /// What each command did.
    pub commands: IdVec<CommandId, CommandProfile>,
    /// Whether `tried` and `fired` are estimates from a sample of the states.
    pub estimated: bool,
    /// Edges that were counted without building their target or probing the store.
    pub skipped: u64,
}

impl From<Exploration> for Profile {
    /// The profile of a run in which nothing was counted.
    fn from(exploration: Exploration) -> Self {
        Self { exploration, commands: Vec::new().into(), estimated: true, skipped: 0 }
    }
}

/// What one command did. With a property process, a step counts once, with however many edges it is paired.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct CommandProfile {
    /// States in which the sieve or the index let it through.
    pub tried: u64,
    /// States in which it was enabled.
    pub fired: u64,
    /// States that it was the first to reach. Always exact, but it depends on the order of the search.
    pub new: u64,
}

/// Explores as [`explore`](crate::explore) does, and measures it.
pub fn profile(model: &Arc<Model>, context: &Context, what: ProfileOptions<'_>) -> Result<Profile, Error> {
    if what.dump.is_some() {
        context.require_freedom("a dump")?;
    } else if context.settings.checkpoints.is_some() {
        context.require_freedom("a profile")?;
    }
    context.begin(model, || format!("profile {}", what.count_all))?;
    let mut profile = counted(model, context, SAMPLE_STRIDE, what.dump)?;
    let timed = &profile.exploration;
    if matches!(timed.stopped, None | Some(Stop::Lossy)) && (what.count_all || timed.counts.states <= SMALL) {
        let aside =
            Context { monitor: Monitor::default(), ..context.with(|settings| settings.backend = Backend::Interpret) };
        let exact = counted(model, &aside, 1, None)?;
        // A limit, or a lossy store that mistakes other states this time, makes it a different search.
        let extent = |found: &Exploration| (found.stopped.clone(), found.counts.states, found.counts.transitions);
        if extent(&exact.exploration) == extent(timed) {
            let pairs = profile.commands.iter_mut().zip(exact.commands.iter());
            pairs.for_each(|(counts, exact)| (counts.tried, counts.fired) = (exact.tried, exact.fired));
            profile.estimated = false;
        }
    }
    if profile.estimated && model.property.is_none() {
        // A sample can miss a rare command, but one that led somewhere has fired.
        profile.commands.iter_mut().for_each(|counts| {
            (counts.fired, counts.tried) = (counts.fired.max(counts.new), counts.tried.max(counts.new))
        });
    }
    Ok(profile)
}

fn counted(model: &Arc<Model>, context: &Context, stride: usize, dump: Option<&File>) -> Result<Profile, Error> {
    let (mut commands, mut skipped) = (vec![CommandProfile::default(); model.commands.len()], 0);
    let exploration = explore_with(model, context, |sweeper, observers| {
        let engine = sweeper.engine;
        let census = Census { program: &engine.program, stride, sheets: Mutex::default() };
        let dump = dump.map(|file| Dump::new(file, engine.program.shape())).transpose().map_err(Error::Dump)?;
        let own = [Some(&census as &dyn Observer), dump.as_ref().map(|dump| dump as &dyn Observer)];
        let mut search = engine.search();
        search.timed = true;
        let (mut ending, statistics) =
            sweeper.sweep(&search, &Vec::from_iter(observers.iter().copied().chain(own.into_iter().flatten())))?;
        dump.map_or(Ok(()), Dump::finish).map_err(Error::Dump)?;
        (commands, skipped) = census.totals(engine, &mut ending);
        Ok((ending, statistics))
    })?;
    Ok(Profile { exploration, commands: commands.into(), estimated: true, skipped })
}

struct Census<'a> {
    program: &'a Program,
    stride: usize,
    /// The sheets that no thread is using. They outlast pauses, which are many.
    sheets: Mutex<Vec<Sheet>>,
}

#[derive(Default)]
struct Sheet {
    tallies: Vec<Tally>,
    new: Vec<u64>,
    skipped: u64,
    /// States to pass over before the next that is counted.
    gap: usize,
}

impl Census<'_> {
    /// The counts of each command, and the skipped edges, on all processes. If those of the others do not arrive, the
    /// search no longer counts as complete.
    fn totals(self, engine: &Engine<'_>, ending: &mut Ending) -> (Vec<CommandProfile>, u64) {
        let mut totals = vec![0; 1 + 3 * self.program.shape().commands];
        for sheet in self.sheets.into_inner().unwrap_or_else(PoisonError::into_inner) {
            let counts = sheet.tallies.iter().zip(sheet.new).flat_map(|(tally, new)| [tally.tried, tally.enabled, new]);
            totals.iter_mut().zip([sheet.skipped].into_iter().chain(counts)).for_each(|(total, count)| *total += count);
        }
        if let (Err(cutoff), Ending::Exhausted) = (engine.context.executor.sum(&engine.search(), &mut totals), &ending)
        {
            *ending = cutoff.into();
        }
        let commands =
            totals[1..].as_chunks().0.iter().map(|&[tried, fired, new]| CommandProfile { tried, fired, new });
        (commands.collect(), totals[0])
    }
}

impl Observer for Census<'_> {
    fn watcher(&self) -> Box<dyn Watcher + '_> {
        let commands = self.program.shape().commands;
        let blank = || Sheet {
            tallies: vec![Tally::default(); commands],
            new: vec![0; commands],
            skipped: 0,
            gap: self.stride / 2,
        };
        let sheet = self.sheets.lock().unwrap_or_else(PoisonError::into_inner).pop().unwrap_or_else(blank);
        Box::new(Counter { census: self, tallier: Tallier::new(self.program), sheet })
    }
}

struct Counter<'a> {
    census: &'a Census<'a>,
    tallier: Tallier<'a>,
    sheet: Sheet,
}

impl Watcher for Counter<'_> {
    fn inserted(&mut self, insertion: &Insertion<'_>) -> ControlFlow<()> {
        for &position in insertion.fresh {
            if let Some(new) = self.sheet.new.get_mut(insertion.edges[position as usize].command as usize) {
                *new += 1;
            }
        }
        ControlFlow::Continue(())
    }

    fn expanded(&mut self, visit: &Visit<'_>) -> ControlFlow<()> {
        let (words, stride, sheet) = (self.census.program.shape().words(), self.census.stride, &mut self.sheet);
        while sheet.gap < visit.via.len() {
            self.tallier.count(&visit.states[sheet.gap * words..][..words], stride as u64, &mut sheet.tallies);
            sheet.gap += stride;
        }
        sheet.gap -= visit.via.len();
        sheet.skipped += visit.degrees.iter().map(|&degree| u64::from(degree)).sum::<u64>() - visit.edges.len() as u64;
        ControlFlow::Continue(())
    }
}

impl Drop for Counter<'_> {
    fn drop(&mut self) {
        self.census.sheets.lock().unwrap_or_else(PoisonError::into_inner).push(std::mem::take(&mut self.sheet));
    }
}
