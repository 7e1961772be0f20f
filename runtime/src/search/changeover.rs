//! Moving a paused search from one store to another.

use std::sync::Mutex;

use super::Search;
use crate::crew::divisible;
use crate::store::{Access, Fresh, Replacement, Store};
use crate::{Crew, Cutoff, Stopwatch};

/// Copies every state of `old` into the empty `new`. If that is small enough, gives `lists` its handles and returns it.
pub(super) fn attempt(
    search: &Search<'_>,
    old: &dyn Store,
    Replacement { store: mut new, most_bytes }: Replacement,
    lists: &mut [&mut Vec<u64>],
) -> Result<Option<Box<dyn Store>>, Cutoff> {
    assert_eq!(old.handle_words(), new.handle_words(), "the queue's chunks are made for one size of handle");
    match copy(search, old, &mut *new, lists) {
        Ok(handles) if new.statistics().used_bytes <= most_bytes => {
            lists.iter_mut().zip(handles).for_each(|(list, handles)| list.copy_from_slice(&handles));
            Ok(Some(new))
        }
        Ok(_) | Err(Cutoff::Memory) => Ok(None),
        Err(cutoff) => Err(cutoff),
    }
}

/// Returns the new handles of each list. Those go first, because a store tells a handle only when it is fresh.
fn copy(
    search: &Search<'_>,
    old: &dyn Store,
    new: &mut dyn Store,
    lists: &[&mut Vec<u64>],
) -> Result<Vec<Vec<u64>>, Cutoff> {
    let mut lease = search.budget.lease();
    lease.resize(lists.iter().map(|list| 8 * list.len() + 64).sum())?;
    let translated: Vec<_> = lists.iter().map(|list| Mutex::new(Vec::with_capacity(list.len()))).collect();
    let of_list =
        |part: usize, handles: &mut Vec<u64>| lists.get(part).map(|list| handles.extend(list.iter())).is_some();
    pour(search, old, new, of_list, |part, handles| translated[part].lock().expect("no panic").extend(handles))?;
    pour(search, old, new, |part, handles| old.handles(part, handles), |_, _| {})?;
    Ok(translated.into_iter().map(|handles| handles.into_inner().expect("no panic")).collect())
}

/// Inserts the states of all parts that `list` has, on all threads, and tells `keep` the fresh handles of each in order.
fn pour(
    search: &Search<'_>,
    old: &dyn Store,
    new: &mut dyn Store,
    list: impl Fn(usize, &mut Vec<u64>) -> bool + Sync,
    keep: impl Fn(usize, &[u64]) + Sync,
) -> Result<(), Cutoff> {
    let (words, threads) = (search.system.shape().words(), search.threads.max(1));
    let mut next_parts: Vec<usize> = (0..threads).collect();
    loop {
        let pour_parts = |part: &mut usize| {
            let (mut from, mut to, mut handles) = (old.access(), new.access(), Vec::new());
            while list(*part, &mut handles) {
                search.control.check()?;
                let mut batches = handles.chunks(old.handle_words() * (1024 / words).max(1));
                let count = |batch: &[u64]| batch.len() / old.handle_words();
                if !batches.all(|batch| {
                    transfer(&mut *from, &mut *to, batch, count(batch) * words, |fresh| keep(*part, fresh))
                }) {
                    return Ok(false);
                }
                handles.clear();
                *part += threads;
            }
            Ok(true)
        };
        let finished = divisible(|| Crew::each(&mut next_parts, pour_parts));
        if finished.into_iter().collect::<Result<Vec<_>, Cutoff>>()?.into_iter().all(|finished| finished) {
            return Ok(());
        }
        new.grow(search.crew())?;
    }
}

/// Returns whether all went in.
fn transfer(from: &mut dyn Access, to: &mut dyn Access, handles: &[u64], words: usize, keep: impl Fn(&[u64])) -> bool {
    let (mut states, mut fresh) = (vec![0; words], Fresh::default());
    from.fetch(handles, &mut states);
    let outcome = to.insert(&states, &[], &mut fresh, &mut Stopwatch::default());
    keep(&fresh.handles);
    outcome.is_ok()
}
