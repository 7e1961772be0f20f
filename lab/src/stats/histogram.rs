//! Counts by value, in little room.

use std::collections::BTreeMap;

use serde::Serialize;

const MOST_BINS: usize = 1024;

/// Counts of natural numbers, in at most 1,024 bins of equal width.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Histogram {
    /// The least power of two that will do. Bin `i` starts at `i * width`.
    pub width: u64,
    /// The count of each bin, up to the last that has any.
    pub counts: Vec<u64>,
}

/// Exact counts of values whose sum is bounded by the size of the graph, so that few of them differ.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Tally(BTreeMap<u64, u64>);

impl Default for Histogram {
    fn default() -> Self {
        Self { width: 1, counts: Vec::new() }
    }
}

impl Histogram {
    #[inline]
    pub(super) fn add(&mut self, value: u64, count: u64) {
        while value >= self.width * MOST_BINS as u64 {
            self.counts = self.counts.chunks(2).map(|pair| pair.iter().sum()).collect();
            self.width *= 2;
        }
        let bin = (value >> self.width.trailing_zeros()) as usize;
        if bin >= self.counts.len() {
            self.counts.resize(bin + 1, 0);
        }
        self.counts[bin] += count;
    }

    /// The start of each bin, with the mean count of its values.
    pub(super) fn points(&self) -> Vec<(f64, f64)> {
        let width = self.width as f64;
        self.counts.iter().enumerate().map(|(bin, &count)| (bin as f64 * width, count as f64 / width)).collect()
    }
}

impl Tally {
    pub(super) fn add(&mut self, value: u64) {
        *self.0.entry(value).or_default() += 1;
    }

    /// How often `value` occurs.
    pub fn of(&self, value: u64) -> u64 {
        self.0.get(&value).copied().unwrap_or(0)
    }

    /// Each value that occurs with its count, in rising order.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (u64, u64)> {
        self.0.iter().map(|(&value, &count)| (value, count))
    }

    pub(super) fn greatest(&self) -> u64 {
        self.iter().next_back().map_or(0, |(value, _)| value)
    }

    pub(super) fn histogram(&self) -> Histogram {
        let mut histogram = Histogram::default();
        self.iter().for_each(|(value, count)| histogram.add(value, count));
        histogram
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bins_widen_and_lose_nothing() {
        let mut histogram = Histogram::default();
        (0..4097).for_each(|value| histogram.add(value, 1));
        assert_eq!((histogram.width, histogram.counts), (8, [vec![8; 512], vec![1]].concat()));
    }
}
