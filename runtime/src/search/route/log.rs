//! How each state was found, in eight bytes a state however many there are.
//!
//! States are numbered from 0, which is the initial one and has no entry. The log is cut into segments, and an entry
//! gives its parent's number as a distance from the base of its segment.

use crate::memory::{Budget, Lease, OutOfMemory};

/// The entries in a segment that is filled one by one. A list of an eighth as many is worth a segment of its own.
const SEGMENT: usize = 1 << 12;

/// How a state was found.
#[derive(Clone, Copy, Debug)]
pub(super) struct Entry {
    /// The parent's number, less a base.
    pub parent: u32,
    /// The position of the step among those that were built from the parent.
    pub step: u32,
}

struct Segment {
    /// The number of the state that its first entry is for.
    first: u64,
    base: u64,
    entries: Vec<Entry>,
}

pub(super) struct Log {
    segments: Vec<Segment>,
    states: u64,
    lease: Lease,
}

impl Log {
    pub fn new(budget: &Budget) -> Self {
        Self { segments: Vec::new(), states: 1, lease: budget.lease() }
    }

    /// The states so far, which is the number of the next.
    pub fn states(&self) -> u64 {
        self.states
    }

    pub fn push(&mut self, parent: u64, step: u32) -> Result<(), OutOfMemory> {
        let base = parent >> 32 << 32;
        if !self.segments.last().is_some_and(|last| last.base == base && last.entries.len() < last.entries.capacity()) {
            self.add_segment(base, Vec::with_capacity(SEGMENT))?;
        }
        self.segments.last_mut().expect("there is one with room").entries.push(Entry { parent: parent as u32, step });
        self.states += 1;
        Ok(())
    }

    /// Takes all of `entries`, whose parents count from `base`. Many are not copied, since other threads wait meanwhile.
    pub fn append(&mut self, base: u64, entries: &mut Vec<Entry>) -> Result<(), OutOfMemory> {
        if entries.len() < SEGMENT / 8 {
            return entries.drain(..).try_for_each(|entry| self.push(base + u64::from(entry.parent), entry.step));
        }
        self.add_segment(base, std::mem::take(entries))
    }

    fn add_segment(&mut self, base: u64, entries: Vec<Entry>) -> Result<(), OutOfMemory> {
        let mut bytes = self.lease.bytes() + entries.capacity() * size_of::<Entry>() + 2 * size_of::<Segment>();
        if let Some(last) = self.segments.last_mut() {
            bytes -= (last.entries.capacity() - last.entries.len()) * size_of::<Entry>();
            last.entries.shrink_to_fit();
        }
        self.lease.resize(bytes)?;
        let first = self.states;
        self.states += entries.len() as u64;
        self.segments.push(Segment { first, base, entries });
        Ok(())
    }

    /// The number of the parent of `state`, and the step from there.
    fn origin(&self, state: u64) -> (u64, u32) {
        let segment = &self.segments[self.segments.partition_point(|segment| segment.first <= state) - 1];
        let entry = segment.entries[(state - segment.first) as usize];
        (segment.base + u64::from(entry.parent), entry.step)
    }

    /// The steps from the initial state to the one with the number `state`.
    pub fn steps_to(&self, mut state: u64) -> Vec<u32> {
        let mut steps = Vec::new();
        while state > 0 {
            let (parent, step) = self.origin(state);
            steps.push(step);
            state = parent;
        }
        steps.reverse();
        steps
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_agrees_with_a_plain_list_on_both_sides_of_32_bits() {
        let (mut dice, start) = (fastrand::Rng::with_seed(1), (1 << 32) - 30_000);
        let (mut log, mut plain) = (Log { states: start, ..Log::new(&Budget::new(1 << 30)) }, Vec::new());
        while plain.len() < 100_000 {
            let (base, count) = (log.states() - dice.u64(300..20_000), dice.choice([0, 1, 7, 500, 3000]).unwrap());
            let mut entries = Vec::from_iter((0..count).map(|_| Entry { parent: dice.u32(..300), step: dice.u32(..) }));
            plain.extend(entries.iter().map(|entry| (base + u64::from(entry.parent), entry.step)));
            log.append(base, &mut entries).unwrap();
        }
        assert!((start..log.states()).map(|state| log.origin(state)).eq(plain));
    }
}
