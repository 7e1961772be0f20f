//! Every store against a plain set, with far more threads than cores.

use std::collections::HashSet;
use std::sync::Mutex;

use super::*;
use crate::Control;

fn resources(bytes: usize) -> Resources {
    Resources { budget: Budget::new(bytes), tuning: Tuning::default() }
}

/// States of `bits` bits with many repeats, whose words also repeat on their own.
fn random_states(bits: usize, count: usize) -> Vec<u64> {
    let (words, mut random) = (bits.div_ceil(64), fastrand::Rng::with_seed(bits as u64));
    let mut states = Vec::new();
    for _ in 0..count {
        let seed = random.u64(..count as u64 / 2);
        let word = |index: usize| hashes::hash(&[seed >> (index % 5 * 3), index as u64]);
        states.extend((0..words).map(|index| word(index) >> (64 * (index + 1)).saturating_sub(bits)));
    }
    states
}

/// Has every thread insert all of `states`, each from another start, and returns the handles of the fresh ones.
fn fill(store: &mut dyn Store, states: &[u64], words: usize, threads: usize) -> Result<Vec<u64>, Cutoff> {
    let batches: Vec<&[u64]> = states.chunks(words * 200).collect();
    let (handles, control) = (Mutex::new(Vec::new()), Control::default());
    let mut done = vec![0; threads];
    while done.iter().any(|&done| done < batches.len()) {
        let full = Crew::each(done.iter_mut().enumerate(), |(thread, done)| {
            let (mut access, mut fresh, mut outcome) = (store.access(), Fresh::default(), Ok(()));
            while *done < batches.len() && outcome.is_ok() {
                fresh.clear();
                let batch = batches[(*done + thread / 2 * 7) % batches.len()];
                outcome = access.insert(batch, &[], &mut fresh, &mut Stopwatch::default());
                handles.lock().unwrap().extend_from_slice(&fresh.handles);
                *done += usize::from(outcome.is_ok());
            }
            outcome.is_err()
        });
        if full.contains(&true) {
            store.grow(Crew::new(threads, &control))?;
        }
    }
    Ok(handles.into_inner().unwrap())
}

fn fetch_all(store: &dyn Store, handles: &[u64], words: usize) -> Vec<Vec<u64>> {
    let mut states = vec![0; handles.len() / store.handle_words() * words];
    store.access().fetch(handles, &mut states);
    let mut states: Vec<_> = states.chunks(words).map(<[u64]>::to_vec).collect();
    states.sort();
    states
}

#[test]
fn each_state_is_fresh_for_exactly_one_thread_and_comes_back_whole() {
    for (bits, count) in
        [(1, 10), (20, 150_000), (41, 150_000), (64, 80_000), (100, 80_000), (170, 50_000), (1400, 9000)]
    {
        let (words, states) = (usize::div_ceil(bits, 64), random_states(bits, count));
        let mut distinct: Vec<_> = states.chunks(words).collect::<HashSet<_>>().into_iter().collect();
        distinct.sort();
        for kind in [Kind::Exact, Kind::Compact, Kind::Hash] {
            let mut store = kind.create(&Shape::new(vec![0; words], bits, 0), &resources(1 << 30)).unwrap();
            let handles = fill(&mut *store, &states, words, 24).unwrap();
            assert!(fetch_all(&*store, &handles, words) == distinct, "{kind:?} with {bits} bits");
        }
    }
}

#[test]
fn an_exact_store_lists_its_states() {
    for bits in [55, 100] {
        let (words, states) = (usize::div_ceil(bits, 64), random_states(bits, 60_000));
        let mut store = Kind::Exact.create(&Shape::new(vec![0; words], bits, 0), &resources(1 << 30)).unwrap();
        let inserted = fill(&mut *store, &states, words, 2).unwrap();
        let mut listed = Vec::new();
        assert!((0..).take_while(|&part| store.handles(part, &mut listed)).count() > 1);
        assert!(fetch_all(&*store, &listed, words) == fetch_all(&*store, &inserted, words));
    }
}

#[test]
fn a_tree_keeps_its_roots_when_its_ids_outgrow_their_slots() {
    // Nothing compresses here, so ids grow as fast as roots do.
    let states: Vec<u64> = (0..2_400_000).map(|index| hashes::hash(&[index])).collect();
    let mut store = Kind::Compact.create(&Shape::new(vec![0; 2], 128, 0), &resources(1 << 30)).unwrap();
    assert_eq!(fill(&mut *store, &states, 2, 2).unwrap().len(), states.len() / 2);
}

#[test]
fn a_store_stays_within_its_budget() {
    for kind in [Kind::Exact, Kind::Compact, Kind::Hash] {
        let states: Vec<u64> = (0..1_000_000).map(|index| hashes::hash(&[index])).collect();
        let mut store = kind.create(&Shape::new(vec![0; 2], 128, 0), &resources(1 << 20)).unwrap();
        assert_eq!(fill(&mut *store, &states, 2, 3), Err(Cutoff::Memory));
        assert!(store.statistics().allocated_bytes <= 1 << 20);
    }
}

#[test]
fn a_bloom_filter_misses_about_as_many_states_as_it_says() {
    let states: Vec<u64> = (0..600_000).collect();
    let mut store = Kind::Bitstate.create(&Shape::new(vec![0], 64, 0), &resources(1 << 20)).unwrap();
    let missed = (states.len() - fill(&mut *store, &states, 1, 1).unwrap().len()) as f64;
    let expected = store.statistics().expected_missed.unwrap();
    assert!(missed > 1000.0 && (0.7..1.3).contains(&(expected / missed)), "{expected} for {missed}");
}

#[test]
fn bitstate_is_only_called_so_once_it_is_a_bloom_filter() {
    for (count, name, structure) in [(10, "hash", "table of 8-byte slots"), (600_000, "bitstate", "Bloom filter")] {
        let mut store = Kind::Bitstate.create(&Shape::new(vec![0], 64, 0), &resources(1 << 20)).unwrap();
        fill(&mut *store, &Vec::from_iter(0..count), 1, 1).unwrap();
        assert_eq!((store.statistics().name, store.statistics().structure), (name, structure));
    }
}
