//! What is known about a model. Each analysis runs when it is first asked for, and is then kept with the model.
//!
//! A model is plain data that anyone may change, and a stale result would be a wrong verdict. So results are filed under
//! a fingerprint of the model, which [`Model::analyses`] takes anew, and the model stays borrowed while they are in use.

mod linear;
mod summary;

use std::borrow::Cow;
use std::hash::BuildHasher;
use std::sync::{Arc, OnceLock};

use self::linear::Bounds;
pub use self::linear::Linear;
pub use self::summary::{Purpose, Read, Summary, Test, Update, Write};
use crate::ranges::{Ranges, Risk};
use crate::{Cache, CommandId, Expr, Firing, IdVec, Model, Tokens, Transfer};

/// The analyses of one verified model.
#[derive(Clone, Copy)]
pub struct Analyses<'m> {
    model: &'m Model,
    results: &'m Results,
}

/// A model whose variables are all plain places and whose commands are all firings. Clones share the firings.
#[derive(Clone, Debug)]
pub struct NetView {
    /// The initial marking.
    pub initial: Tokens,
    /// The transitions.
    pub firings: Arc<IdVec<CommandId, Firing>>,
}

#[derive(Default)]
struct Results {
    fingerprint: u64,
    firings: OnceLock<Firings>,
    ranges: OnceLock<Ranges>,
    risks: OnceLock<IdVec<CommandId, Risk>>,
    /// A firing is its own summary, and a second copy would triple the memory that a large net takes here.
    summaries: OnceLock<IdVec<CommandId, Option<Summary>>>,
    /// The results for the model after it was changed.
    later: Cache,
}

struct Firings {
    /// A command that is no firing has an empty one.
    all: Arc<IdVec<CommandId, Firing>>,
    is_firing: IdVec<CommandId, bool>,
}

impl Model {
    /// Its analyses. This takes one pass over the model, so call it outside of loops.
    pub fn analyses(&self) -> Analyses<'_> {
        let Self { variables, tables, processes, commands, property, facts, .. } = self;
        let analysed = (variables, tables, processes, commands, property, facts);
        let fingerprint = foldhash::quality::FixedState::default().hash_one(analysed);
        let mut cache = &self.cache;
        loop {
            let results = cache.get_or_init(|| Results { fingerprint, ..Results::default() });
            if results.fingerprint == fingerprint {
                return Analyses { model: self, results };
            }
            cache = &results.later;
        }
    }
}

impl<'m> Analyses<'m> {
    /// The command as a transition of a net, if it is one and all its counters are places.
    pub fn firing(self, command: CommandId) -> Option<&'m Firing> {
        let Firings { all, is_firing } = self.firings();
        is_firing[command].then(|| &all[command])
    }

    /// The model as a place/transition net, if it is one.
    pub fn net(self) -> Option<NetView> {
        let places = &self.model.variables;
        let is_plain = self.model.is_net() && places.iter().all(|place| !place.is_array) && self.has_only_firings();
        is_plain.then(|| NetView {
            initial: places.iter().map(|place| place.initial[0]).collect(),
            firings: self.firings().all.clone(),
        })
    }

    /// What values the variables can take.
    pub fn ranges(self) -> &'m Ranges {
        self.results.ranges.get_or_init(|| Ranges::of(self.model))
    }

    /// Where each command may fault. A net has no faults: the limit on tokens ends a search, and is no fact about it.
    pub fn risks(self) -> &'m IdVec<CommandId, Risk> {
        self.results.risks.get_or_init(|| {
            if self.has_only_firings() {
                vec![Risk::None; self.model.commands.len()].into()
            } else {
                self.ranges().risks(self.model)
            }
        })
    }

    /// What `command` reads and changes in reachable states: its row of the dependency matrix.
    pub fn summary(self, command: CommandId) -> Cow<'m, Summary> {
        if let Some(firing) = self.firing(command) {
            return Cow::Owned(Summary::of_firing(firing));
        }
        let summarise = |(id, command)| self.firing(id).is_none().then(|| Summary::within(self.bounds(), command));
        let summaries = self.results.summaries.get_or_init(|| self.model.commands.entries().map(summarise).collect());
        Cow::Borrowed(summaries[command].as_ref().expect("it is no firing"))
    }

    /// The sum of `exprs`, each times its factor, if that is linear and cannot wrap in a reachable state.
    pub fn linear(self, exprs: &[(&Expr, i64)]) -> Option<Linear> {
        self.bounds().linear(exprs)
    }

    fn bounds(self) -> Bounds<'m> {
        Bounds { model: self.model, ranges: Some(self.ranges()) }
    }

    fn has_only_firings(self) -> bool {
        !self.firings().is_firing.contains(&false)
    }

    fn firings(self) -> &'m Firings {
        self.results.firings.get_or_init(|| {
            let (mut all, mut is_firing) = (IdVec::<CommandId, _>::default(), IdVec::<CommandId, _>::default());
            for command in self.model.commands.iter() {
                let firing = Firing::on_places(self.model, command);
                is_firing.push(firing.is_some());
                all.push(firing.unwrap_or_else(|| Transfer { changes: Vec::new() }.into()));
            }
            Firings { all: all.into(), is_firing }
        })
    }
}
