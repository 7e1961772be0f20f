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
const REVIEWS: [u64; 2] = [25_000, 180_000];
/// With so many words to a group, a better grouping is not looked for.
const GOOD_GROUP: f64 = 3.0;
/// Where a word could have half a slot, groups of these mean sizes are worth changing to, and worth keeping.
const GROUP_TO_BEAT_NARROW: f64 = 2.4;
const GROUP_TO_KEEP: f64 = 1.6;
/// A new grouping must have groups that are larger by this factor, to repay the change.
const LEAST_GAIN: f64 = 1.15;
/// A new table has room for this many times the slots that it is expected to start with.
const HEADROOM: f64 = 1.5;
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
    fields: Vec<Vec<u32>>,
    /// The best grouping that the last review found, whether or not it was good enough.
    candidate: Grouping,
    /// The growths of its earlier forms, and the changes between them.
    growths: u64,
    resources: Resources,
}

impl WordSet {
    /// A set for words below `2^bits`, which may turn into the bit array `dense`.
    pub fn new(bits: u32, dense: Option<Dense>, resources: &Resources) -> Result<Self, OutOfMemory> {
        let form = Form::Sparse(WordTable::new(bits, Grouping::default(), 0, resources)?);
        let reviews = if resources.tuning.grouping { &REVIEWS[..] } else { &[] };
        Ok(Self {
            form,
            bits,
            dense,
            reviews,
            fields: Vec::new(),
            candidate: Grouping::default(),
            growths: 0,
            resources: resources.clone(),
        })
    }

    /// The same for words that are like random ones, and so form no groups.
    pub fn of_fingerprints(bits: u32, dense: Option<Dense>, resources: &Resources) -> Result<Self, OutOfMemory> {
        Ok(Self { reviews: &[], ..Self::new(bits, dense, resources)? })
    }

    /// A set that is the bit array `dense` from the start.
    pub fn of_bits(dense: Dense, resources: &Resources) -> Result<Self, OutOfMemory> {
        Ok(Self {
            form: Form::Dense(BitArray::new(dense, resources)?),
            ..Self::of_fingerprints(64, Some(dense), resources)?
        })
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
        debug_assert!(words.iter().all(|word| word.leading_zeros() >= 64 - self.bits), "a word is too long");
        self.form.insert(words, (self.resources.lookahead(), company), scratch, fresh, clock)
    }

    /// Names lists of bits, of which the first few may make a good grouping together although none does alone.
    pub fn suggest(&mut self, fields: Vec<Vec<u32>>) {
        self.fields = fields;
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
        if let Some(dense) = self.dense.filter(|dense| dense.beats(old.table.bytes())) {
            let array = BitArray::new(dense, &self.resources)?;
            return array.touch(crew).map(|()| Some(Form::Dense(array)));
        }
        let Some((grouping, size)) = self.better_grouping()? else { return Ok(None) };
        let groups = (HEADROOM * self.len() as f64 / size) as u64;
        Ok(Some(Form::Sparse(WordTable::new(self.bits, grouping, groups, &self.resources)?)))
    }

    /// A grouping that would serve better, with the words that are expected in a slot.
    fn better_grouping(&mut self) -> Result<Option<(Grouping, f64)>, OutOfMemory> {
        let Form::Sparse(old) = &self.form else { return Ok(None) };
        let (is_full, grouped) = (old.table.is_full(), old.grouping.bits());
        let (bytes, size) = (old.table.bytes() << u32::from(is_full), old.len() as f64 / old.table.len().max(1) as f64);
        let fits = |grouped: u32| WordTable::least_bytes(self.bits, grouped) <= bytes.max(FREE_BYTES);
        let most = (0..=grouping::MOST_BITS as u32).rfind(|&grouped| fits(grouped)).unwrap_or(0);
        let due = if is_full { self.reviews.partition_point(|&words| words <= old.len()) } else { 0 };
        self.reviews = &self.reviews[due..];
        // A slot of its own takes half a word if the table is large enough, which a small one may soon be.
        let is_narrow =
            self.resources.tuning.quotient && self.bits <= Table::narrow_key_bits(bytes.max(8 * FREE_BYTES));

        Ok(if grouped > most {
            Some((old.grouping.shortened(most), size))
        } else if due > 0 && size < GOOD_GROUP {
            let better;
            (self.candidate, better) = Grouping::choose(&self.all_words()?, most as usize, &self.fields);
            (better >= LEAST_GAIN * size && (!is_narrow || better >= GROUP_TO_BEAT_NARROW))
                .then_some((self.candidate, better))
        } else if grouped == 0 && !is_narrow && self.candidate.bits().min(most) > 0 {
            // Slots take a whole word in any case, so even poor groups are a gain.
            Some((self.candidate.shortened(self.candidate.bits().min(most)), HEADROOM))
        } else if is_full && grouped > 0 && is_narrow && size < GROUP_TO_KEEP {
            // Two narrow slots take the room of one.
            Some((Grouping::default(), 2.0))
        } else {
            None
        })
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
