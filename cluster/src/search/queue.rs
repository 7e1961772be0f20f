//! One worker's states in the order in which it got them, level after level.

use std::collections::VecDeque;
use std::ops::Range;

use spelunk_runtime::memory::{Budget, Lease, OutOfMemory};

const CHUNK_WORDS: usize = 4096;

#[derive(Default)]
struct Chunk {
    handles: Vec<u64>,
    via: Vec<u32>,
}

/// Handles, each with the command that led to its state. A position counts all that were ever added.
pub struct Queue {
    handle_words: usize,
    entries: usize,
    chunks: VecDeque<Chunk>,
    /// The chunks that have been used up, and those of them that wait to be filled again.
    dropped: usize,
    spare: Vec<Chunk>,
    /// The position of the next state to expand, the level that has it, and the end of all.
    pub head: usize,
    level: Range<usize>,
    tail: usize,
    /// Where each level starts, if expanded states are kept for the paths through them.
    starts: Option<Vec<usize>>,
    lease: Lease,
}

impl Queue {
    pub fn new(handle_words: usize, keeps_levels: bool, budget: &Budget) -> Self {
        Self {
            handle_words,
            entries: (CHUNK_WORDS / handle_words).max(1),
            chunks: VecDeque::new(),
            dropped: 0,
            spare: Vec::new(),
            head: 0,
            level: 0..0,
            tail: 0,
            starts: keeps_levels.then(Vec::new),
            lease: budget.lease(),
        }
    }

    /// The most that it has taken.
    pub fn bytes(&self) -> usize {
        self.lease.bytes()
    }

    pub fn keeps_levels(&self) -> bool {
        self.starts.is_some()
    }

    /// Adds to the next level.
    pub fn push(
        &mut self,
        mut handles: &[u64],
        mut via: impl ExactSizeIterator<Item = u32>,
    ) -> Result<(), OutOfMemory> {
        while via.len() > 0 {
            if self.tail.is_multiple_of(self.entries) {
                let chunk = self.spare.pop().map_or_else(|| self.new_chunk(), Ok)?;
                self.chunks.push_back(chunk);
            }
            let chunk = self.chunks.back_mut().expect("the last has room");
            let count = via.len().min(self.entries - chunk.via.len());
            let (now, later) = handles.split_at(count * self.handle_words);
            chunk.handles.extend_from_slice(now);
            chunk.via.extend(via.by_ref().take(count));
            (self.tail, handles) = (self.tail + count, later);
        }
        Ok(())
    }

    fn new_chunk(&mut self) -> Result<Chunk, OutOfMemory> {
        self.lease.resize(self.lease.bytes() + self.entries * (8 * self.handle_words + 4) + 4 * size_of::<Chunk>())?;
        Ok(Chunk {
            handles: Vec::with_capacity(self.entries * self.handle_words),
            via: Vec::with_capacity(self.entries),
        })
    }

    /// The first entries of `positions`: at least one if there is any, and at most `most`.
    pub fn first(&self, positions: Range<usize>, most: usize) -> (&[u64], &[u32]) {
        let (chunk, start) =
            (&self.chunks[positions.start / self.entries - self.dropped], positions.start % self.entries);
        let count = positions.len().min(most).min(self.entries - start);
        (&chunk.handles[start * self.handle_words..][..count * self.handle_words], &chunk.via[start..][..count])
    }

    /// All entries of `positions`, in runs.
    pub fn runs(&self, mut positions: Range<usize>) -> impl Iterator<Item = (&[u64], &[u32])> {
        std::iter::from_fn(move || {
            let run = (!positions.is_empty()).then(|| self.first(positions.clone(), usize::MAX))?;
            positions.start += run.1.len();
            Some(run)
        })
    }

    /// What is left of this level.
    pub fn rest(&self) -> Range<usize> {
        self.head..self.level.end
    }

    /// What there is so far of the next level.
    pub fn next(&self) -> Range<usize> {
        self.level.end..self.tail
    }

    /// Where this level starts.
    pub fn level_start(&self) -> usize {
        self.level.start
    }

    /// Takes `count` states off the rest.
    pub fn pop(&mut self, count: usize) {
        self.head += count;
        while self.starts.is_none() && self.head / self.entries > self.dropped {
            let mut chunk = self.chunks.pop_front().expect("the head has passed it");
            chunk.handles.clear();
            chunk.via.clear();
            self.spare.push(chunk);
            self.dropped += 1;
        }
    }

    /// Makes the next level this one.
    pub fn turn_over(&mut self) {
        self.level = self.next();
        self.starts.iter_mut().for_each(|starts| starts.push(self.level.start));
    }

    /// The positions of a kept level.
    pub fn level(&self, depth: u64) -> Range<usize> {
        let starts = self.starts.as_ref().expect("levels are kept");
        starts[depth as usize]..starts.get(depth as usize + 1).copied().unwrap_or(self.level.end)
    }

    /// The depth of a kept position.
    pub fn depth_at(&self, position: usize) -> u64 {
        self.starts.as_ref().expect("levels are kept").partition_point(|&start| start <= position) as u64 - 1
    }

    /// All handles that it holds, for a store that changes them.
    pub fn handles(&mut self) -> Vec<&mut Vec<u64>> {
        self.chunks.iter_mut().map(|chunk| &mut chunk.handles).collect()
    }
}
