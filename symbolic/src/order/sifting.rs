//! Local search on the total span: each group in turn slides along the arrangement, and stays where that is least.

use spelunk_base::{IdVec, Meter};

use super::graph::{Arrangement, Graph, GroupId, LinkId, positions};

/// How far a group slides in each direction.
const REACH: usize = 48;

struct Sifter<'g> {
    graph: &'g Graph,
    arrangement: Arrangement,
    positions: IdVec<GroupId, usize>,
    spans: IdVec<LinkId, (usize, usize)>,
    meter: Meter<'static>,
}

/// An arrangement that is no worse, within so many visits to memberships.
pub(super) fn sift(graph: &Graph, arrangement: Arrangement, work: usize) -> Arrangement {
    let (positions, spans, meter) = (positions(&arrangement), graph.spans(&arrangement), Meter::new(work as u64));
    let mut sifter = Sifter { graph, arrangement, positions, spans, meter };
    while graph.groups.ids().map(|group| sifter.settle(group)).sum::<i64>() < 0 {}
    sifter.arrangement
}

impl Sifter<'_> {
    /// Moves `group` to its best position, and returns how the total span has changed.
    fn settle(&mut self, group: GroupId) -> i64 {
        if self.meter.is_spent() {
            return 0;
        }
        let (start, mut change) = (self.positions[group], 0);
        let (mut best, mut least) = (start, 0);
        for end in [start.saturating_sub(REACH), (start + REACH).min(self.arrangement.len() - 1)] {
            while self.positions[group] != end {
                change += self.step(group, end);
                if change < least {
                    (best, least) = (self.positions[group], change);
                }
            }
        }
        while self.positions[group] != best {
            self.step(group, best);
        }
        least
    }

    fn step(&mut self, group: GroupId, towards: usize) -> i64 {
        let position = self.positions[group];
        self.swap(if towards < position { position - 1 } else { position })
    }

    /// Swaps the groups at `low` and above it. A link that has both keeps its span.
    fn swap(&mut self, low: usize) -> i64 {
        let (rising, sinking) = (self.arrangement[low], self.arrangement[low + 1]);
        let (mut ones, mut others, mut change) = (&self.graph.links[rising], &self.graph.links[sinking], 0);
        self.meter.charge(2 + ones.len() + others.len());
        loop {
            match (ones.first(), others.first()) {
                (None, None) => break,
                (one, other) if one == other => (ones, others) = (&ones[1..], &others[1..]),
                (Some(&one), other) if other.is_none_or(|&other| one < other) => {
                    change += self.shift(one, low, low + 1);
                    ones = &ones[1..];
                }
                _ => {
                    change += self.shift(others[0], low + 1, low);
                    others = &others[1..];
                }
            }
        }
        self.arrangement.swap(low, low + 1);
        (self.positions[rising], self.positions[sinking]) = (low + 1, low);
        change
    }

    fn shift(&mut self, link: LinkId, from: usize, to: usize) -> i64 {
        let (low, high) = self.spans[link];
        let [new_low, new_high] = [low, high].map(|end| if end == from { to } else { end });
        self.spans[link] = (new_low, new_high);
        self.graph.weights[link] * ((new_high - new_low) as i64 - (high - low) as i64)
    }
}
