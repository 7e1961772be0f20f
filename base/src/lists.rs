//! Many short lists in one allocation: the compressed rows of a sparse matrix.

use std::ops::Index;

use crate::{Id, IdVec};

/// A list of `T` for each id.
pub struct Lists<I, T> {
    spans: IdVec<I, (u32, u32)>,
    items: Vec<T>,
}

impl<I: Id, T: Copy> Lists<I, T> {
    /// `count` lists, each with the `entries` that bear its id, in their order.
    pub fn group(count: usize, entries: impl Iterator<Item = (I, T)> + Clone) -> Self {
        let mut spans: IdVec<I, (u32, u32)> = vec![(0, 0); count].into();
        entries.clone().for_each(|(id, _)| spans[id].1 += 1);
        let mut total = 0;
        for span in spans.iter_mut() {
            (*span, total) = ((total, total), total + span.1);
        }
        let mut items = entries.clone().next().map_or_else(Vec::new, |(_, filler)| vec![filler; total as usize]);
        entries.for_each(|(id, item)| {
            items[spans[id].1 as usize] = item;
            spans[id].1 += 1;
        });
        Self { spans, items }
    }

    /// The number of lists.
    pub fn count(&self) -> usize {
        self.spans.len()
    }

    /// Every list with its id, in order.
    pub fn entries(&self) -> impl Iterator<Item = (I, &[T])> + Clone {
        (0..self.count()).map(I::new).map(|id| (id, &self[id]))
    }
}

impl<I: Id, T> Index<I> for Lists<I, T> {
    type Output = [T];

    fn index(&self, id: I) -> &[T] {
        let (start, end) = self.spans[id];
        &self.items[start as usize..end as usize]
    }
}
