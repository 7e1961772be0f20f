//! An exploration that measures itself.

use std::fs::File;

use serde_json::{Value, json};
use spelunk_runtime::probe::bare_probe_nanos;

use crate::{Cutoff, Error, Exploration, Model, Optimisation, Options, Run, WallTime};

/// What a profile is to include.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct ProfileOptions<'a> {
    /// Whether commands are counted in a second search, however large the state space is.
    pub exact_counts: bool,
    /// Where to write the stream of inserted states.
    pub dump: Option<&'a File>,
}

/// Where the time of an exploration went.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Profile {
    /// The timed exploration, with its [phases](Exploration::phases).
    pub exploration: Exploration,
    /// What each command did, in the order of the model.
    pub commands: Vec<CommandProfile>,
    /// Whether `tried` and `fired` are estimates from a sample of the states.
    pub estimated: bool,
    /// The edges that were counted without building their target or probing the store.
    pub skipped: u64,
    /// The time of the search and its serial part, if it ran in one process.
    pub wall: Option<WallTime>,
}

/// What one command did.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CommandProfile {
    /// What traces call it.
    pub label: String,
    /// Its source line, or 0.
    pub line: u32,
    /// The states in which its guard was looked at.
    pub tried: u64,
    /// The states in which it was enabled.
    pub fired: u64,
    /// The states that it was the first to reach.
    pub new: u64,
}

impl Profile {
    /// As [`Exploration::cut_short`].
    pub fn cut_short(run: &Run, cutoff: Cutoff) -> Self {
        let exploration = Exploration { phases: Some(run.progress().phases), ..Exploration::cut_short(run, cutoff) };
        Self { exploration, commands: Vec::new(), estimated: true, skipped: 0, wall: None }
    }

    /// The object of its exploration, with `commands` and `commands_estimated`.
    pub fn to_json(&self) -> Value {
        let commands = self.commands.iter().map(|CommandProfile { label, line, tried, fired, new }| {
            json!({"label": label, "line": (*line > 0).then_some(line), "tried": tried, "fired": fired, "new": new})
        });
        let mut json = self.exploration.to_json();
        (json["commands_estimated"], json["commands"]) = (self.estimated.into(), commands.collect());
        json
    }
}

impl Model {
    /// As [`Model::explore`], and measures the time of each [`Phase`](crate::Phase).
    pub fn profile(&self, options: &Options) -> Result<Exploration, Error> {
        let run = options.start();
        let profile = run.profile(self, ProfileOptions::default())?;
        Ok(Exploration { warnings: run.take_messages(), ..profile.exploration })
    }
}

impl Run {
    /// As [`Model::profile`], with counts for each command.
    pub fn profile(&self, model: &Model, what: ProfileOptions<'_>) -> Result<Profile, Error> {
        // A dump is to have one search in it, so the unfolding has to be whole before that starts.
        if model.loaded.has_horizon {
            self.explore(model)?;
        }
        let model = &model.latest();
        let mut wanted = spelunk_explicit::ProfileOptions::default();
        (wanted.count_all, wanted.dump) = (what.exact_counts, what.dump);
        let found = self.drive(Some(model), |context| spelunk_explicit::profile(model.ir(), context, wanted))?;
        let commands = model.ir().commands.iter().zip(found.commands.iter()).map(|(command, counts)| CommandProfile {
            label: command.label.clone(),
            line: command.line,
            tried: counts.tried,
            fired: counts.fired,
            new: counts.new,
        });
        let (phases, wall) = (Some(found.exploration.status.search.times), found.exploration.status.search.wall);
        let exploration = Exploration { phases, ..Exploration::new(found.exploration, model.source().clone(), self) };
        Ok(Profile {
            exploration,
            commands: commands.collect(),
            estimated: found.estimated,
            skipped: found.skipped,
            wall,
        })
    }

    /// The nanoseconds that one thread of this machine takes to read a random, prefetched cache line in a table of `bytes`.
    /// That is the limit for a probe in a store of this size. The table counts against the memory limit.
    pub fn bare_probe_nanos(&self, bytes: usize) -> Result<f64, Error> {
        let huge_pages = self.options().uses(Optimisation::HugePages);
        let nanos = self.drive(None, |context| {
            Ok(bare_probe_nanos(bytes, huge_pages, &context.pool.budget(1, 0), &context.control))
        })?;
        Ok(nanos?)
    }
}
