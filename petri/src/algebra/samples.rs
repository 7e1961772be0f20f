//! Markings that are known to be reachable, each with a way to it. A formula is evaluated on all of them at once.

use fastrand::Rng;
use spelunk_ir::{CommandId, Id, IdVec, VarId, define_id};

use super::bits;
use super::formula::{Atom, Formula};
use super::meter::{GaveUp, Meter};
use super::net::{Marking, Structure, fire, is_enabled, moved};
use super::solver::Junction;

/// The most samples, and the most of their tokens and steps, beyond which only witnesses are added.
const MAX_SAMPLES: usize = 8192;
const MAX_SIZE: usize = 1 << 22;
/// The first walks do about this much work for each place, transition and arc.
const WALK_WORK: usize = 300;

define_id! {
    /// A reachable marking.
    pub SampleId
}

impl SampleId {
    pub const INITIAL: Self = Self(0);
}

pub struct Samples {
    initial: Marking,
    /// For each place, the samples in which it differs from the initial marking, with its tokens.
    columns: IdVec<VarId, Vec<(SampleId, i64)>>,
    /// An earlier sample, and the steps from there.
    ways: IdVec<SampleId, (SampleId, Vec<CommandId>)>,
    size: usize,
}

impl Samples {
    /// The initial marking, and those on some short random walks that enable a new transition or set a record.
    pub fn gather(net: &Structure, rng: &mut Rng, meter: &mut Meter) -> Result<Self, GaveUp> {
        let mut samples = Self {
            initial: net.initial.clone(),
            columns: net.initial.iter().map(|_| Vec::new()).collect(),
            ways: vec![(SampleId::INITIAL, Vec::new())].into(),
            size: 0,
        };
        let mut records = Records { enabled: vec![false; net.firings.len()].into(), peaks: net.initial.clone() };
        let mut left = WALK_WORK * net.size.min(100_000);
        while left > 0 && samples.ways.len() < MAX_SAMPLES / 8 && samples.size < MAX_SIZE / 8 {
            let work = samples.walk(net, &mut records, left.min(WALK_WORK * net.size / 16), rng, meter)?;
            left = left.saturating_sub(work);
        }
        Ok(samples)
    }

    /// Walks on from some sample, and returns the work done.
    fn walk(
        &mut self,
        net: &Structure,
        records: &mut Records,
        limit: usize,
        rng: &mut Rng,
        meter: &mut Meter,
    ) -> Result<usize, GaveUp> {
        let mut last = SampleId::new(rng.usize(..self.ways.len()));
        let (mut marking, mut steps, mut work) = (self.marking(last), Vec::new(), 3 * net.size + 10);
        // It has every enabled transition, and some that no longer are.
        let mut open = Vec::from_iter(net.firings.ids().filter(|&id| is_enabled(&net.firings[id], &marking)));
        let mut is_open: IdVec<CommandId, bool> = vec![false; net.firings.len()].into();
        open.iter().for_each(|&id| is_open[id] = true);
        meter.pass(work)?;
        while work < limit && !open.is_empty() {
            let index = rng.usize(..open.len());
            let (firing, before) = (&net.firings[open[index]], work);
            if !is_enabled(firing, &marking) || !fire(firing, &mut marking) {
                is_open[open.swap_remove(index)] = false;
                continue;
            }
            steps.push(open[index]);
            let mut is_new = false;
            for place in moved(firing) {
                if marking[place] > records.peaks[place] * 3 / 2 {
                    (records.peaks[place], is_new) = (marking[place], true);
                }
                work += 10 + 8 * net.testers[place].len();
                for &id in &net.testers[place] {
                    if !is_open[id] && is_enabled(&net.firings[id], &marking) {
                        is_open[id] = true;
                        is_new |= !std::mem::replace(&mut records.enabled[id], true);
                        open.push(id);
                    }
                }
            }
            if is_new {
                last = self.add(last, std::mem::take(&mut steps), &marking);
                work += marking.len() / 4;
            }
            work += 20;
            meter.pass(work - before)?;
        }
        if !steps.is_empty() {
            self.add(last, steps, &marking);
        }
        Ok(work)
    }

    pub fn is_full(&self) -> bool {
        self.ways.len() >= MAX_SAMPLES || self.size >= MAX_SIZE
    }

    /// Adds the `marking` that `steps` lead to `from` an earlier sample.
    pub fn add(&mut self, from: SampleId, steps: Vec<CommandId>, marking: &Marking) -> SampleId {
        self.size += steps.len() / 4;
        let sample = self.ways.push((from, steps));
        for (place, &tokens) in marking.entries().filter(|&(place, &tokens)| tokens != self.initial[place]) {
            self.columns[place].push((sample, tokens));
            self.size += 1;
        }
        sample
    }

    pub fn last(&self) -> SampleId {
        SampleId::new(self.ways.len() - 1)
    }

    pub fn marking(&self, sample: SampleId) -> Marking {
        let tokens = |(place, column): (VarId, &Vec<(SampleId, i64)>)| {
            column.binary_search_by_key(&sample, |entry| entry.0).map_or(self.initial[place], |index| column[index].1)
        };
        self.columns.entries().map(tokens).collect()
    }

    /// The steps from the initial marking to `sample`.
    pub fn path(&self, sample: SampleId) -> Vec<CommandId> {
        let earlier = |&sample: &SampleId| (sample != SampleId::INITIAL).then(|| self.ways[sample].0);
        let line = Vec::from_iter(std::iter::successors(Some(sample), earlier));
        line.into_iter().rev().flat_map(|sample| &self.ways[sample].1).copied().collect()
    }

    /// The first sample that satisfies `formula`.
    pub fn find(&self, formula: &Formula, meter: &mut Meter) -> Result<Option<SampleId>, GaveUp> {
        Ok(bits::ones(&self.satisfying(formula, meter)?).next().map(SampleId::new))
    }

    /// The set of all samples.
    pub fn all(&self) -> Vec<u64> {
        bits::below(self.ways.len())
    }

    fn satisfying(&self, formula: &Formula, meter: &mut Meter) -> Result<Vec<u64>, GaveUp> {
        let mut found = self.all();
        match formula {
            Formula::Atom(atom) => return self.satisfying_atom(atom, meter),
            Formula::Gate(Junction::All, parts) => {
                for part in parts {
                    bits::intersect(&mut found, &self.satisfying(part, meter)?);
                    if found.iter().all(|&word| word == 0) {
                        break;
                    }
                }
            }
            Formula::Gate(Junction::Any, parts) => {
                found.fill(0);
                for part in parts {
                    found.iter_mut().zip(self.satisfying(part, meter)?).for_each(|(word, other)| *word |= other);
                }
            }
        }
        Ok(found)
    }

    /// The set of the samples that satisfy `atom`.
    pub fn satisfying_atom(&self, atom: &Atom, meter: &mut Meter) -> Result<Vec<u64>, GaveUp> {
        let mut found = self.all();
        meter
            .spend(100 + found.len() + atom.sum.iter().map(|term| 5 + 2 * self.columns[term.0].len()).sum::<usize>())?;
        let start: i64 = atom.sum.iter().map(|&(place, coefficient)| coefficient * self.initial[place]).sum();
        if start < atom.least {
            found.fill(0);
        }
        let mut note = |sample: usize, value: i64| bits::assign(&mut found, sample, value >= atom.least);
        if let [(place, coefficient)] = atom.sum[..] {
            self.columns[place].iter().for_each(|&(sample, tokens)| note(sample.index(), coefficient * tokens));
        } else {
            let mut values = vec![start; self.ways.len()];
            for &(place, coefficient) in &atom.sum {
                for &(sample, tokens) in &self.columns[place] {
                    values[sample.index()] += coefficient * (tokens - self.initial[place]);
                }
            }
            values.into_iter().enumerate().for_each(|(sample, value)| note(sample, value));
            meter.spend(2 * self.ways.len())?;
        }
        Ok(found)
    }
}

/// What the walks have seen.
struct Records {
    enabled: IdVec<CommandId, bool>,
    peaks: Marking,
}
