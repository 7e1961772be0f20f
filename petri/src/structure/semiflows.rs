//! Farkas's algorithm, with the test for minimal supports of Martínez and Silva (1982).

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use spelunk_base::{GaveUp, Meter};
use spelunk_ir::{Id, IdVec};
use spelunk_solver::gcd;

use super::{Listing, MOST_LISTED, Semiflow};

/// Sorted, and without zeros.
type Sparse = Vec<(usize, i64)>;

/// A combination of nodes, and what it makes of the columns that are still to be cleared.
struct Ray {
    nodes: Sparse,
    rest: Sparse,
}

/// The minimal combinations that clear the columns so far.
#[derive(Default)]
struct Rays {
    rays: Vec<Option<Ray>>,
    /// For each column, the rays that are positive there, and those that are negative.
    columns: Vec<[BTreeSet<usize>; 2]>,
    /// Each ray is under the one of its nodes that had the fewest, since any of them will find it.
    by_node: Vec<BTreeSet<usize>>,
    /// Each column by the rays that clearing it may add. An entry may be out of date.
    queue: BinaryHeap<Reverse<(isize, usize)>>,
}

/// The minimal combinations of `rows` that are zero, with no negative factor.
pub(super) fn minimal<I: Id + Ord>(rows: IdVec<I, Option<Sparse>>, meter: &Meter<'_>) -> Listing<Semiflow<I>> {
    let width = rows.iter().flatten().flatten().map(|&(column, _)| column + 1).max().unwrap_or(0);
    let mut rays = Rays {
        columns: vec![Default::default(); width],
        by_node: vec![BTreeSet::new(); rows.len()],
        ..Rays::default()
    };
    for (id, rest) in rows.entries().filter_map(|(id, row)| Some((id, row.clone()?))) {
        rays.insert(Ray { nodes: vec![(id.index(), 1)], rest });
    }
    let is_cleared = rays.clear_all(meter).is_ok();
    // A ray that has nothing left is never taken out, so it is minimal even if the work was cut short.
    let done = rays.rays.into_iter().flatten().filter(|ray| ray.rest.is_empty());
    let mut found = Vec::from_iter(
        done.map(|ray| Vec::from_iter(ray.nodes.into_iter().map(|(node, weight)| (I::new(node), weight)))),
    );
    found.sort_unstable();
    let is_complete = is_cleared && found.len() <= MOST_LISTED;
    found.truncate(MOST_LISTED);
    Listing { found, is_complete }
}

/// `terms` with those of one key added up, unless that overflows.
pub(super) fn collected<K: Copy + Ord>(mut terms: Vec<(K, i64)>) -> Option<Vec<(K, i64)>> {
    terms.sort_by_key(|&(key, _)| key);
    let total =
        |same: &[(K, i64)]| Some((same[0].0, same.iter().try_fold(0i64, |sum, (_, term)| sum.checked_add(*term))?));
    terms.chunk_by(|one, other| one.0 == other.0).map(total).filter(|term| !matches!(term, Some((_, 0)))).collect()
}

impl Rays {
    fn growth(&self, column: usize) -> isize {
        let [positive, negative] = self.columns[column].each_ref().map(|rays| rays.len() as isize);
        positive * negative - positive - negative
    }

    fn insert(&mut self, ray: Ray) {
        for &(column, value) in &ray.rest {
            self.columns[column][usize::from(value < 0)].insert(self.rays.len());
        }
        let (node, _) = *ray.nodes.iter().min_by_key(|(node, _)| self.by_node[*node].len()).expect("a ray has a node");
        self.by_node[node].insert(self.rays.len());
        self.rays.push(Some(ray));
    }

    fn remove(&mut self, id: usize) {
        let Ray { nodes, rest } = self.rays[id].take().expect("it is listed");
        rest.into_iter().for_each(|(column, value)| _ = self.columns[column][usize::from(value < 0)].remove(&id));
        nodes.into_iter().for_each(|(node, _)| _ = self.by_node[node].remove(&id));
    }

    fn ray(&self, id: usize) -> &Ray {
        self.rays[id].as_ref().expect("it is listed")
    }

    fn clear_all(&mut self, meter: &Meter<'_>) -> Result<(), GaveUp> {
        self.queue = (0..self.columns.len()).map(|column| Reverse((self.growth(column), column))).collect();
        while let Some(Reverse((growth, column))) = self.queue.pop() {
            meter.spend(20)?;
            if self.growth(column) > growth {
                self.queue.push(Reverse((self.growth(column), column)));
            } else {
                self.clear(column, meter)?;
            }
        }
        Ok(())
    }

    fn clear(&mut self, column: usize, meter: &Meter<'_>) -> Result<(), GaveUp> {
        let ([positive, negative], mut new) = (self.columns[column].clone(), Vec::new());
        for pair in positive.iter().flat_map(|&one| negative.iter().map(move |&other| [one, other])) {
            if self.are_adjacent(pair, meter)? {
                new.push(combine(pair.map(|id| self.ray(id)), column).ok_or(GaveUp)?);
            }
        }
        positive.into_iter().chain(negative).for_each(|id| self.remove(id));
        new.into_iter().for_each(|ray| self.insert(ray));
        Ok(())
    }

    /// Whether no other ray lies within their nodes.
    fn are_adjacent(&self, pair: [usize; 2], meter: &Meter<'_>) -> Result<bool, GaveUp> {
        let mut nodes = Vec::from_iter(pair.iter().flat_map(|&id| &self.ray(id).nodes).map(|&(node, _)| node));
        meter.spend(50 + 10 * (nodes.len() + pair.iter().map(|&id| self.ray(id).rest.len()).sum::<usize>()))?;
        nodes.sort();
        nodes.dedup();
        let mut others = nodes.iter().flat_map(|&node| &self.by_node[node]).filter(|id| !pair.contains(id));
        let is_within = |&(node, _): &(usize, i64)| {
            meter.charge(2);
            nodes.binary_search(&node).is_ok()
        };
        Ok(!others.any(|&id| self.ray(id).nodes.iter().all(is_within)))
    }
}

/// The least combination of the two that is zero at `column`, unless that overflows.
fn combine([one, other]: [&Ray; 2], column: usize) -> Option<Ray> {
    let factor = |ray: &Ray| ray.rest.iter().find(|&&(own, _)| own == column)?.1.checked_abs();
    let (of_one, of_other) = (factor(other)?, factor(one)?);
    let sum = |one: &Sparse, other: &Sparse| {
        let terms = one.iter().map(|term| (term, of_one)).chain(other.iter().map(|term| (term, of_other)));
        collected(terms.map(|(&(key, value), factor)| Some((key, value.checked_mul(factor)?))).collect::<Option<_>>()?)
    };
    let mut ray = Ray { nodes: sum(&one.nodes, &other.nodes)?, rest: sum(&one.rest, &other.rest)? };
    let divisor = ray.nodes.iter().fold(0, |divisor, &(_, weight)| gcd(divisor, weight));
    ray.nodes.iter_mut().chain(&mut ray.rest).for_each(|(_, value)| *value /= divisor);
    Some(ray)
}
