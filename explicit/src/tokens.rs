//! The most tokens in one place and in one marking.
//!
//! A state can only have more than its parent if the step into it added some. So each state is asked only about what
//! its step raises, and not at all about places whose bound has been seen.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};

use spelunk_compiler::Layout;
use spelunk_ir::analyses::{Summary, Update};
use spelunk_ir::{Expr, Id, MAX_TOKENS, Model, VarId};
use spelunk_runtime::System;
use spelunk_runtime::batch::Query;
use spelunk_runtime::search::{Observer, Visit, Watcher};

use crate::notes::{Memo, Notes};

const TOTAL: u32 = 0;

/// The most tokens in the states that were expanded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TokenMaxima {
    /// In any one place.
    pub in_place: i64,
    /// In all places together.
    pub per_marking: i64,
}

/// What to ask after one command.
#[derive(Clone, Default)]
struct Raises {
    total: bool,
    /// The most that any of `places` can hold.
    bound: i64,
    /// The probes of the places that it adds to.
    places: Vec<u32>,
}

pub(crate) struct TokenMeter {
    /// The sum of all places, then each place that can hold more than the fullest does at first.
    pub probes: Vec<Expr>,
    raises: Vec<Raises>,
    in_place: AtomicI64,
    per_marking: AtomicI64,
}

impl TokenMeter {
    /// A meter for `model`, if it is a net.
    pub fn new(model: &Model, layout: &Layout) -> Option<Self> {
        let initial = model.is_net().then(|| model.variables.iter().flat_map(|place| &place.initial).copied())?;
        let fullest = initial.clone().max().unwrap_or(0);
        let mut probes = vec![Expr::Sum(model.variables.ids().flat_map(|place| model.elements(place)).collect())];
        let mut probes_of = vec![0..0; model.variables.len()];
        for place in model.variables.ids().filter(|&place| layout.range(place).max > fullest) {
            let first = probes.len() as u32;
            probes.extend(model.elements(place));
            probes_of[place.index()] = first..probes.len() as u32;
        }
        let raises_of = |(total, raised): (bool, Vec<VarId>)| Raises {
            total,
            bound: raised.iter().map(|&place| layout.range(place).max).max().unwrap_or(0),
            places: raised.iter().flat_map(|place| probes_of[place.index()].clone()).collect(),
        };
        let analyses = model.analyses();
        let raises = model.commands.ids().map(|command| raises_of(may_raise(&analyses.summary(command)))).collect();
        Some(Self { probes, raises, in_place: fullest.into(), per_marking: initial.sum::<i64>().into() })
    }

    pub fn maxima(&self) -> TokenMaxima {
        TokenMaxima { in_place: self.in_place.load(Relaxed), per_marking: self.per_marking.load(Relaxed) }
    }

    /// The observer that keeps the maxima up to date.
    pub fn on<'a>(&'a self, system: &'a dyn System) -> impl Observer + 'a {
        Metering { meter: self, system }
    }
}

impl Memo for Option<TokenMeter> {
    fn notes(&self) -> Notes {
        let maxima = self.iter().map(TokenMeter::maxima);
        Notes { greatest: maxima.flat_map(|most| [most.in_place, most.per_marking]).collect(), ..Notes::default() }
    }

    fn learn(&self, notes: &Notes) {
        for (most, &seen) in self.iter().flat_map(|maxima| [&maxima.in_place, &maxima.per_marking]).zip(&notes.greatest)
        {
            most.fetch_max(seen, Relaxed);
        }
    }
}

/// Whether a command may raise the total, and the places that it may add to.
fn may_raise(summary: &Summary) -> (bool, Vec<VarId>) {
    let (mut total, mut raised) = (0i64, Vec::new());
    for write in &summary.writes {
        // No place has fewer than no tokens, so setting one adds at most the new value.
        let gain = match write.update {
            Update::Add(most) | Update::Set(most) => most,
            Update::Maybe(_) => MAX_TOKENS,
        };
        total = total.saturating_add(gain);
        if gain > 0 && raised.last() != Some(&write.cell.variable) {
            raised.push(write.cell.variable);
        }
    }
    let is_exact = summary.writes.iter().all(|write| !matches!(write.update, Update::Maybe(_)));
    (total > 0 || !is_exact, raised)
}

struct Metering<'a> {
    meter: &'a TokenMeter,
    system: &'a dyn System,
}

impl Observer for Metering<'_> {
    fn watcher(&self) -> Box<dyn Watcher + '_> {
        let Self { meter, system } = *self;
        Box::new(Reader { meter, system, queries: Vec::new(), scratch: vec![0; system.shape().scratch_words] })
    }
}

struct Reader<'a> {
    meter: &'a TokenMeter,
    system: &'a dyn System,
    queries: Vec<Query>,
    scratch: Vec<u64>,
}

impl Watcher for Reader<'_> {
    fn expanded(&mut self, visit: &Visit<'_>) -> ControlFlow<()> {
        let (seen, mut totals) = (self.meter.maxima(), 0);
        self.queries.resize(visit.via.len(), Query::default());
        for (state, &via) in (0..).zip(visit.via) {
            let Some(raises) = self.meter.raises.get(via as usize) else { continue };
            self.queries[totals] = Query { state, probe: TOTAL, ..Query::default() };
            totals += usize::from(raises.total);
            if raises.bound > seen.in_place {
                self.queries.extend(raises.places.iter().map(|&probe| Query { state, probe, ..Query::default() }));
            }
        }
        self.queries.drain(totals..visit.via.len());
        self.system.evaluate(visit.states, &mut self.queries, &mut self.scratch);
        let (totals, places) = self.queries.split_at(totals);
        for (answers, seen, most) in
            [(totals, seen.per_marking, &self.meter.per_marking), (places, seen.in_place, &self.meter.in_place)]
        {
            if let Some(value) = answers.iter().map(|query| query.value).max().filter(|&value| value > seen) {
                most.fetch_max(value, Relaxed);
            }
        }
        ControlFlow::Continue(())
    }
}
