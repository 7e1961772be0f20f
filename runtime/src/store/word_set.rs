//! A set of single words that takes the form in which it is smallest: a table of words, a table of groups, or a bit array.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use super::bit_array::{BitArray, Dense};
use super::grouping::{self, Grouping};
use super::table::Table;
use super::word_table::{Scratch, WordTable};
use super::{Company, Full, Resources, Statistics};
use crate::memory::{Array, OutOfMemory};
use crate::{Crew, Cutoff, Phase, Stopwatch};

/// A grouping is chosen at the first growth past each of these sizes. Later, the choice would cost more than it gains.
const REVIEWS: [u64; 2] = [50_000, 400_000];
/// With so many words to a group, a better grouping is not looked for.
const GOOD_GROUP: f64 = 3.0;
/// A table may be this large just so that its slots have room for their marks.
const FREE_BYTES: usize = 2 << 20;

#[derive(Debug)]
#[allow(clippy::large_enum_variant, reason = "a store has one, which seldom moves")]
enum Form {
    Sparse(WordTable),
    Dense(BitArray),
}

#[derive(Debug)]
pub(super) struct WordSet {
    form: Form,
    bits: u32,
    dense: Option<Dense>,
    reviews: &'static [u64],
    /// The growths of its earlier forms, and the changes between them.
    growths: u64,
    resources: Resources,
}

impl WordSet {
    /// A set for words below `2^bits`, which may turn into the bit array `dense`.
    pub fn new(bits: u32, dense: Option<Dense>, resources: &Resources) -> Result<Self, OutOfMemory> {
        let form = Form::Sparse(WordTable::new(bits, Grouping::default(), 0, resources)?);
        let reviews = if resources.tuning.grouping { &REVIEWS[..] } else { &[] };
        Ok(Self { form, bits, dense, reviews, growths: 0, resources: resources.clone() })
    }

    /// The same for words that are like random ones, and so form no groups.
    pub fn of_fingerprints(bits: u32, dense: Option<Dense>, resources: &Resources) -> Result<Self, OutOfMemory> {
        Ok(Self { reviews: &[], ..Self::new(bits, dense, resources)? })
    }

    pub fn len(&self) -> u64 {
        match &self.form {
            Form::Sparse(table) => table.len(),
            Form::Dense(array) => array.len(),
        }
    }

    /// The bit array, if it has become one.
    pub fn dense(&self) -> Option<Dense> {
        if let Form::Dense(array) = &self.form { Some(array.dense) } else { None }
    }

    /// Inserts `words`, and appends the positions of the new ones to `fresh`.
    pub fn insert(
        &self,
        words: &[u64],
        company: Company,
        scratch: &mut Scratch,
        fresh: &mut Vec<u32>,
        clock: &mut Stopwatch,
    ) -> Result<(), Full> {
        self.form.insert(words, (self.resources.lookahead(), company), scratch, fresh, clock)
    }

    /// Grows until it is no longer full and takes words below `2^bits`.
    pub fn grow(&mut self, bits: Option<u32>, crew: Crew<'_>) -> Result<(), Cutoff> {
        self.bits = self.bits.max(bits.unwrap_or(0));
        match self.better_form(crew).and_then(|form| form.map(|form| self.change_to(form, crew)).transpose()) {
            Ok(_) | Err(Cutoff::Memory) => self.form.grow(self.bits, crew),
            Err(cutoff) => Err(cutoff),
        }
    }

    /// An empty form that would serve better.
    fn better_form(&mut self, crew: Crew<'_>) -> Result<Option<Form>, Cutoff> {
        let Form::Sparse(old) = &self.form else { return Ok(None) };
        let (is_full, bytes) = (old.table.is_full(), old.table.bytes());
        if let Some(dense) = self.dense.filter(|dense| dense.beats(bytes)) {
            return Ok(Some(Form::Dense(BitArray::new(dense, &self.resources, crew)?)));
        }
        let fits =
            |grouped: u32| WordTable::least_bytes(self.bits, grouped) <= FREE_BYTES.max(bytes << u32::from(is_full));
        let most = (0..=grouping::MOST_BITS as u32).rfind(|&grouped| fits(grouped)).unwrap_or(0);
        let (grouped, size) = (old.grouping.bits(), old.len() as f64 / old.table.len().max(1) as f64);
        let due = if is_full { self.reviews.partition_point(|&words| words <= old.len()) } else { 0 };
        self.reviews = &self.reviews[due..];

        // A slot of its own takes half a word if the table is large enough, which it soon may be.
        let is_narrow = self.resources.tuning.quotient && self.bits <= Table::narrow_key_bits(8 * bytes);
        let least_size: f64 = if is_narrow { 2.4 } else { 1.05 };
        let (grouping, size) = if grouped > most {
            (old.grouping.shortened(most), size)
        } else if due > 0 && size < GOOD_GROUP {
            let (grouping, better) = Grouping::choose(&self.all_words()?, most as usize);
            if better < least_size.max(1.15 * size) {
                return Ok(None);
            }
            (grouping, better)
        } else if is_full && grouped > 0 && is_narrow && size < 1.6 {
            (Grouping::default(), 2.0)
        } else {
            return Ok(None);
        };
        let groups = (1.5 * old.len() as f64 / size) as u64;
        Ok(Some(Form::Sparse(WordTable::new(self.bits, grouping, groups, &self.resources)?)))
    }

    fn all_words(&self) -> Result<Array<u64>, OutOfMemory> {
        let (mut all, mut words) = (Array::zeros(0, &self.resources)?, Vec::new());
        for part in 0.. {
            if !self.words(part, &mut words) {
                break;
            }
            all.extend(words.drain(..))?;
        }
        Ok(all)
    }

    fn change_to(&mut self, mut form: Form, crew: Crew<'_>) -> Result<(), Cutoff> {
        let Form::Sparse(old) = &self.form else { unreachable!("a bit array stays one") };
        while !form.take_all(old, self.resources.lookahead(), crew)? {
            form.grow(self.bits, crew)?;
        }
        let earlier = self.statistics();
        match &form {
            Form::Sparse(new) => new.table.counters.inherit(&earlier),
            Form::Dense(new) => new.counters.inherit(&earlier),
        }
        (self.form, self.growths) = (form, earlier.growths + 1);
        Ok(())
    }

    /// Appends the words of part number `part`, unless there is no such part or the set is a bit array.
    pub fn words(&self, part: usize, words: &mut Vec<u64>) -> bool {
        match &self.form {
            Form::Sparse(table) if part < table.table.segments() => table.words(part, words),
            _ => return false,
        }
        true
    }

    pub fn statistics(&self) -> Statistics {
        let own = match &self.form {
            Form::Sparse(table) => table.statistics(),
            Form::Dense(array) => array.statistics(),
        };
        Statistics { growths: self.growths + own.growths, ..own }
    }
}

impl Form {
    fn insert(
        &self,
        words: &[u64],
        (ahead, company): (usize, Company),
        scratch: &mut Scratch,
        fresh: &mut Vec<u32>,
        clock: &mut Stopwatch,
    ) -> Result<(), Full> {
        match self {
            Self::Sparse(table) => table.insert(words, (ahead, company), scratch, fresh, clock),
            Self::Dense(array) => {
                clock.lap(Phase::Hashing);
                array.insert(words, ahead, company, fresh);
                Ok(())
            }
        }
    }

    fn grow(&mut self, bits: u32, crew: Crew<'_>) -> Result<(), Cutoff> {
        if let Self::Sparse(table) = self { table.grow(bits, crew) } else { Ok(()) }
    }

    /// Inserts the words of `old`, and returns whether there was room for all.
    fn take_all(&self, old: &WordTable, ahead: usize, crew: Crew<'_>) -> Result<bool, Cutoff> {
        let has_room = AtomicBool::new(true);
        crew.share(0..old.table.segments(), |segment, (words, fresh, scratch): &mut (Vec<u64>, Vec<u32>, Scratch)| {
            words.clear();
            old.words(segment, words);
            let all_fit = words.chunks(1024).all(|batch| {
                fresh.clear();
                self.insert(batch, (ahead, Company::Others), scratch, fresh, &mut Stopwatch::default()).is_ok()
            });
            has_room.fetch_and(all_fit, Relaxed);
        })?;
        Ok(has_room.into_inner())
    }
}
