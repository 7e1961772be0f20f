//! Markings that are known to be reachable, each with a way to it. A formula is evaluated on all of them at once.

use spelunk_base::bits;
use spelunk_base::{GaveUp, Meter};
use spelunk_ir::{CommandId, Id, IdVec, VarId, define_id};
use spelunk_solver::Junction;

use super::formula::{Atom, Formula};
use super::net::Marking;

/// The most samples, and the most of their tokens and steps, beyond which only witnesses are added.
const MAX_SAMPLES: usize = 8192;
const MAX_SIZE: usize = 1 << 22;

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
    pub fn new(initial: &Marking) -> Self {
        let (columns, ways) = (initial.iter().map(|_| Vec::new()).collect(), vec![(SampleId::INITIAL, Vec::new())]);
        Self { initial: initial.clone(), columns, ways: ways.into(), size: 0 }
    }

    /// Whether the room that is left should be kept for samples that are known to be of use.
    pub fn is_crowded(&self) -> bool {
        self.ways.len() >= MAX_SAMPLES / 2 || self.size >= MAX_SIZE / 2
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
    pub fn find(&self, formula: &Formula, meter: &Meter) -> Result<Option<SampleId>, GaveUp> {
        Ok(bits::ones(&self.satisfying(formula, meter)?).next().map(SampleId::new))
    }

    /// The set of all samples.
    pub fn all(&self) -> Vec<u64> {
        bits::below(self.ways.len())
    }

    fn satisfying(&self, formula: &Formula, meter: &Meter) -> Result<Vec<u64>, GaveUp> {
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
    pub fn satisfying_atom(&self, atom: &Atom, meter: &Meter) -> Result<Vec<u64>, GaveUp> {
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
