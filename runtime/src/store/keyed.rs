//! A store that keeps one word for each state: the state itself, or its key under a [`Code`]. That word is its handle.

use super::bit_array::Dense;
use super::code::{Code, Coder};
use super::recent::Recent;
use super::word_set::WordSet;
use super::word_table::Scratch;
use super::{Access, Company, Fresh, Full, Resources, Statistics, Store, Tuning};
use crate::batch::Edge;
use crate::memory::OutOfMemory;
use crate::{Crew, Cutoff, Shape, Stopwatch};

pub(super) struct Keyed {
    code: Option<Box<dyn Code>>,
    keys: WordSet,
    words: usize,
    filters: bool,
}

impl Keyed {
    /// For states of one word.
    pub fn plain(shape: &Shape, resources: &Resources) -> Result<Self, OutOfMemory> {
        let bits = shape.bits as u32;
        let bitmap =
            (resources.tuning.bitmap && shape.bits <= Tuning::MOST_BITMAP_BITS).then_some(Dense::Bitmap { bits });
        Ok(Self {
            code: None,
            keys: WordSet::new(bits, bitmap, resources)?,
            words: 1,
            filters: resources.tuning.recent,
        })
    }

    pub fn coded(code: impl Code + 'static, shape: &Shape, resources: &Resources) -> Result<Self, OutOfMemory> {
        Ok(Self {
            code: Some(Box::new(code)),
            keys: WordSet::new(0, None, resources)?,
            words: shape.words(),
            filters: resources.tuning.recent,
        })
    }

    fn access_in(&self, company: Company) -> Box<dyn Access + '_> {
        let coder = self.code.as_ref().map(|code| code.coder(company));
        // A bitmap answers as quickly as the filter would.
        let filters = self.filters && self.words <= Tuning::MOST_RECENT_WORDS && self.keys.dense().is_none();
        let recent = filters.then(|| Recent::new(self.words));
        Box::new(KeyedAccess { set: &self.keys, coder, recent, company, keys: Vec::new(), scratch: Scratch::default() })
    }
}

impl Store for Keyed {
    fn handle_words(&self) -> usize {
        1
    }

    fn access(&self) -> Box<dyn Access + '_> {
        self.access_in(Company::Others)
    }

    fn sole_access(&mut self) -> Box<dyn Access + '_> {
        self.access_in(Company::Alone)
    }

    fn grow(&mut self, crew: Crew<'_>) -> Result<(), Cutoff> {
        let bits = self.code.as_ref().map(|code| code.key_bits());
        if let Some(code) = &mut self.code {
            code.grow(crew)?;
            self.keys.suggest(code.fields());
        }
        self.keys.grow(bits, crew)
    }

    fn statistics(&self) -> Statistics {
        let keys = Statistics { name: "exact", states: self.keys.len(), ..self.keys.statistics() };
        let Some(code) = &self.code else { return keys };
        let (key_bits, code) = (code.key_bits(), code.statistics());
        Statistics { name: "compact", structure: code.structure, key_bits, ..keys.with(&code) }
    }

    fn handles(&self, part: usize, handles: &mut Vec<u64>) -> bool {
        self.keys.words(part, handles)
    }
}

struct KeyedAccess<'a> {
    set: &'a WordSet,
    coder: Option<Box<dyn Coder + Send + 'a>>,
    recent: Option<Recent>,
    company: Company,
    keys: Vec<u64>,
    scratch: Scratch,
}

impl Access for KeyedAccess<'_> {
    fn fetch(&mut self, handles: &[u64], states: &mut [u64]) {
        match &mut self.coder {
            Some(coder) => coder.decode(handles, states),
            None => states.copy_from_slice(handles),
        }
    }

    fn insert(&mut self, states: &[u64], edges: &[Edge], fresh: &mut Fresh, clock: &mut Stopwatch) -> Result<(), Full> {
        let filtered = self.recent.as_mut().and_then(|recent| recent.filter(states));
        let (unknown, start) = (filtered.map_or(states, |(states, _)| states), fresh.positions.len());
        let parents = &mut |parents: &mut Vec<u32>| match filtered.filter(|_| !edges.is_empty()) {
            Some((_, positions)) => parents.extend(positions.iter().map(|&position| edges[position as usize].parent)),
            None => parents.extend(edges.iter().map(|edge| edge.parent)),
        };
        let keys = match &mut self.coder {
            Some(coder) => coder.encode(unknown, parents, &mut self.keys).map(|()| &self.keys[..]),
            None => Ok(unknown),
        };
        let outcome = keys.and_then(|keys| {
            let outcome = self.set.insert(keys, self.company, &mut self.scratch, &mut fresh.positions, clock);
            fresh.pick_handles(keys, 1);
            outcome
        });
        if let Some((_, positions)) = filtered {
            fresh.positions[start..].iter_mut().for_each(|position| *position = positions[*position as usize]);
        }
        match outcome {
            Ok(()) => self.recent.iter_mut().for_each(|recent| recent.inserted(states)),
            // It now has states that the store does not.
            Err(Full) => self.recent = None,
        }
        outcome
    }
}
