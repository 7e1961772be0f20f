//! Every store against a plain set, with far more threads than cores.

use std::collections::HashSet;
use std::sync::Mutex;

use super::*;
use crate::batch::{Batch, Expansion, Query, Successors};
use crate::search::{Progress, Search};
use crate::{Control, System};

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
        let (shape, resources) = (Shape::new(vec![0; words], bits, 0), resources(1 << 30));
        let stores = [Kind::Exact, Kind::Hash].map(|kind| kind.create(&shape, &resources));
        for mut store in stores.into_iter().chain([Structure::Halves.create(&shape, &resources)]).map(Result::unwrap) {
            let handles = fill(&mut *store, &states, words, 24).unwrap();
            assert!(fetch_all(&*store, &handles, words) == distinct, "{} with {bits} bits", store.statistics().name);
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
    let mut store = Structure::Halves.create(&Shape::new(vec![0; 2], 128, 0), &resources(1 << 30)).unwrap();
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

/// States that a model might have: fields that take few values each, some of which vary freely. Many come twice in a row.
fn modelled_states(words: usize, field_bits: usize, values: u64, count: usize) -> Vec<u64> {
    let (mut random, fields) = (fastrand::Rng::with_seed(values), 64 * words / field_bits);
    let (mut state, mut states) = (vec![0u64; words], Vec::new());
    while states.len() < count * words {
        let (field, value) =
            (random.usize(..fields).min(random.usize(..fields)), hashes::hash(&[random.u64(..values)]));
        let (word, shift, mask) = (field * field_bits / 64, field * field_bits % 64, u64::MAX >> (64 - field_bits));
        state[word] = state[word] & !(mask << shift) | (value & mask & !7) << shift;
        (0..random.usize(1..9)).for_each(|_| {
            state[0] = state[0] & !7 | random.u64(..8);
            states.extend(&state);
        });
    }
    states
}

/// Inserts `states` on one thread, and checks that exactly the first copy of each is fresh.
fn check_in_order(store: &mut dyn Store, states: &[u64], words: usize) {
    let (mut seen, mut batches, mut handles) = (HashSet::new(), states.chunks(words * 300).peekable(), Vec::new());
    let mut positions = Vec::new();
    while batches.peek().is_some() {
        let mut access = store.sole_access();
        while let Some(&batch) = batches.peek() {
            // Any state may stand as a parent. The latest ones are most alike.
            let (mut fresh, parents) = (Fresh::default(), &handles[handles.len().saturating_sub(3)..]);
            access.fetch(parents, &mut vec![0; parents.len() * words]);
            let edges = (0..batch.len() / words).filter_map(|nth| nth.checked_rem(parents.len()));
            let edges = Vec::from_iter(edges.map(|parent| Edge { parent: parent as u32, command: 0 }));
            let outcome = access.insert(batch, &edges, &mut fresh, &mut Stopwatch::default());
            assert!(fresh.positions.is_sorted());
            handles.extend(fresh.handles);
            positions.extend(fresh.positions);
            if outcome.is_err() {
                break;
            }
            let firsts = (0..).zip(batch.chunks(words)).filter(|&(_, state)| seen.insert(state));
            positions.sort_unstable();
            assert!(positions.drain(..).eq(firsts.map(|(position, _)| position)));
            batches.next();
        }
        drop(access);
        store.grow(Crew::new(1, &Control::default())).unwrap();
    }
    let (mut distinct, mut listed) = (Vec::from_iter(seen), Vec::new());
    distinct.sort();
    assert!((0..).take_while(|&part| store.handles(part, &mut listed)).count() > 0);
    assert!(fetch_all(store, &handles, words) == distinct && fetch_all(store, &listed, words) == distinct);
}

#[test]
fn every_structure_is_a_set_alone_and_in_company() {
    use Structure::*;
    let cases = [
        (Plain, 1, 16, 40),
        (Plain, 3, 32, 9),
        (Windows, 1, 16, 900),
        (Windows, 2, 16, 11),
        (Windows, 3, 32, 7),
        (Windows, 4, 64, 8),
        (Parts(2), 5, 32, 7),
        (Parts(4), 13, 64, 3),
        (Halves, 1, 16, 300),
        (Halves, 23, 64, 2),
    ];
    for (structure, words, field_bits, values) in cases {
        let states = modelled_states(words, field_bits, values, if words < 4 { 200_000 } else { 50_000 });
        let create = || structure.create(&Shape::new(vec![0; words], 64 * words, 0), &resources(1 << 30)).unwrap();
        let (mut alone, mut shared) = (create(), create());
        check_in_order(&mut *alone, &states, words);
        let handles = fill(&mut *shared, &states, words, 3).unwrap();
        assert_eq!(handles.len() as u64, alone.statistics().states, "{structure:?} of {words}");
        assert_eq!(HashSet::<_>::from_iter(fetch_all(&*shared, &handles, words)).len(), handles.len());
    }
}

#[test]
fn a_set_regroups_as_its_words_get_longer_and_lonelier_and_loses_none() {
    let (mut set, control) = (word_set::WordSet::new(30, None, &resources(1 << 30)).unwrap(), Control::default());
    let (mut plain, mut structures) = (HashSet::new(), Vec::new());
    for (bits, group, batches) in [(30, 8, 100), (52, 8, 50), (64, 8, 50), (64, 1, 250)] {
        set.grow(Some(bits), Crew::new(2, &control)).unwrap();
        for batch in 0..batches {
            let word = |nth: u64| {
                hashes::hash(&[batch, nth / group, bits.into()]) >> (64 - bits) & !0x700 | (nth % group) << 8
            };
            let (words, mut fresh, mut scratch) = (Vec::from_iter((0..1024).map(word)), Vec::new(), Default::default());
            while set.insert(&words, Company::Alone, &mut scratch, &mut fresh, &mut Stopwatch::default()).is_err() {
                set.grow(None, Crew::new(2, &control)).unwrap();
            }
            assert_eq!(fresh.len(), words.iter().filter(|&&word| plain.insert(word)).count());
        }
        structures.push(set.statistics().structure);
        assert!(set.statistics().allocated_bytes <= (2 << 20).max(20 * plain.len()));
    }
    let mut listed = Vec::new();
    assert!((0..).take_while(|&part| set.words(part, &mut listed)).count() > 1);
    assert!(listed.len() == plain.len() && HashSet::from_iter(listed) == plain);
    assert_eq!(structures[..3], ["table of groups"; 3]);
}

/// Inserts `states` in the store `auto`, and changes over as a search does.
fn adapt(states: &[u64], shape: Shape, bytes: usize) -> (Box<dyn Store>, Vec<u64>) {
    let (resources, progress, system) = (resources(bytes), Progress::default(), Shaped(shape.clone()));
    let search = Search::new(&system, &resources.budget, &progress);
    let (mut store, mut handles) = (Kind::Auto.create(&shape, &resources).unwrap(), Vec::new());
    for batch in states.chunks(500 * shape.words()) {
        loop {
            let mut fresh = Fresh::default();
            let outcome = store.sole_access().insert(batch, &[], &mut fresh, &mut Stopwatch::default());
            handles.extend(fresh.handles);
            let Err(Full) = outcome else { break };
            search.make_room(&mut store, &mut [&mut handles]).unwrap();
        }
    }
    (store, handles)
}

#[test]
fn states_that_do_not_compress_fit_wherever_they_do_as_they_are() {
    for words in [2, 5, 12] {
        let states = Vec::from_iter((0..150_000 * words as u64).map(|index| hashes::hash(&[index])));
        let (store, handles) = adapt(&states, Shape::new(vec![0; words], 64 * words, 0), 8 * states.len() + (9 << 20));
        assert_eq!((store.statistics().name, handles.len()), ("exact", 150_000), "{words} words");
    }
}

#[test]
fn a_search_changes_to_fewer_parts_when_its_keys_outgrow_a_word() {
    for words in [2, 4, 9, 30] {
        let (states, shape) = (modelled_states(words, 16, 1000, 60_000), Shape::new(vec![0; words], 64 * words, 0));
        let (store, handles) = adapt(&states, shape, 1 << 30);
        let mut distinct = Vec::from_iter(HashSet::<_>::from_iter(states.chunks(words)));
        distinct.sort();
        assert!(fetch_all(&*store, &handles, words) == distinct, "{words} words");
        assert_eq!(store.statistics().structure, "tree");
    }
}

/// A system of which only the shape matters.
struct Shaped(Shape);

impl System for Shaped {
    fn shape(&self) -> &Shape {
        &self.0
    }

    fn successors(&self, _: Batch<'_>, _: Successors<'_>, _: &mut [u64]) -> Expansion {
        unreachable!("no state is expanded")
    }

    fn evaluate(&self, _: &[u64], _: &mut [Query], _: &mut [u64]) {}
}
