//! Two threads in a table, under loom. Growth needs no test here, since it takes `&mut self`.
//!
//! Lines are read by the portable scan, as loom cannot see a vector load.

use std::sync::Arc;

use super::bit_array::Dense;
use super::table::{Payload, Table, Tally};
use super::word_set::WordSet;
use super::word_table::Scratch;
use super::{Company, IndexedSet, Resources, StateId, Tuning};
use crate::memory::Budget;
use crate::{Control, Crew, Stopwatch};

fn resources() -> Resources {
    Resources { budget: Budget::new(1 << 20), tuning: Tuning { huge_pages: false, ..Tuning::default() } }
}

/// Runs `work` on each of `inputs` side by side. Gives `shared` back, with the results.
fn race<Shared: 'static, Input: 'static, Output: 'static>(
    shared: Shared,
    [own, other]: [Input; 2],
    work: fn(&Shared, Input) -> Output,
) -> (Arc<Shared>, [Output; 2]) {
    let shared = Arc::new(shared);
    let theirs = shared.clone();
    let thread = loom::thread::spawn(move || work(&theirs, other));
    let outputs = [work(&shared, own), thread.join().unwrap()];
    (shared, outputs)
}

/// Whether `key` or `marks` were new. As in a batch, it tries the spot first.
fn add<const NARROW: bool>(table: &Table, key: u64, marks: u64) -> bool {
    let (lines, tally) = (table.lines::<NARROW>(), &mut Tally::default());
    let (home, slot) = lines.address(key, marks);
    let mut spot = [home];
    lines.locate(&mut spot, &[slot], 0, |_, _, _| {});
    let placed = lines.put(spot[0], slot, Company::Others, tally);
    placed.unwrap_or_else(|| lines.insert(spot[0], slot, Company::Others, tally).unwrap())
}

/// The keys that were new.
fn insert<const NARROW: bool>(table: &Table, mut keys: Vec<u64>) -> Vec<u64> {
    keys.retain(|&key| add::<NARROW>(table, key, 0));
    keys
}

/// Races for the last `room` slots of a line and the first of the next. Even keys all have the same home.
fn check_keys<const NARROW: bool>(room: u64) {
    loom::model(move || {
        let (key_bits, slots) = if NARROW { (16, 16) } else { (48, 8) };
        let table = Table::new(key_bits, Payload::None, 0, &resources()).unwrap();
        let earlier = insert::<NARROW>(&table, (0..slots - room).map(|index| 100 + 2 * index).collect());
        let (table, fresh) = race(table, [vec![2, 6], vec![4, 6]], insert::<NARROW>);
        let (mut fresh, mut stored) = (fresh.concat(), Vec::from_iter(table.entries(0).map(|(key, _)| key)));
        fresh.sort();
        stored.sort();
        assert_eq!(fresh, [2, 4, 6]);
        assert_eq!(stored, [fresh, earlier].concat());
    });
}

#[test]
fn a_key_is_new_for_one_thread_and_gets_one_wide_slot() {
    (1..=3).for_each(check_keys::<false>);
}

#[test]
fn a_key_is_new_for_one_thread_and_spares_the_other_half_of_its_word() {
    (1..=3).for_each(check_keys::<true>);
}

#[test]
fn a_mark_is_new_for_one_thread_and_none_is_lost() {
    loom::model(|| {
        let table = Table::new(16, Payload::Marks(32), 0, &resources()).unwrap();
        let (table, [one, other]) =
            race(table, [[1, 4], [2, 4]], |table, marks| marks.map(|mark| add::<false>(table, 6, mark)));
        assert!(one[0] && other[0] && one[1] != other[1]);
        assert!(table.entries(0).eq([(6, 7)]));
    });
}

#[test]
fn a_bit_is_new_for_one_thread() {
    loom::model(|| {
        let mut set = WordSet::new(6, Some(Dense::Bitmap { bits: 6 }), &resources()).unwrap();
        set.grow(None, Crew::new(1, &Control::default())).unwrap();
        assert!(set.dense().is_some());
        let (_, fresh) = race(set, [[1, 3], [2, 3]], |set, words| {
            let mut fresh = Vec::new();
            set.insert(&words, Company::Others, &mut Scratch::default(), &mut fresh, &mut Stopwatch::default())
                .unwrap();
            fresh
        });
        assert!(fresh == [vec![0, 1], vec![0]] || fresh == [vec![0], vec![0, 1]], "{fresh:?}");
    });
}

type Record = [u64; 2];

fn record_of(set: &IndexedSet, id: StateId) -> Record {
    let mut record = [0; 2];
    set.get(id, &mut record);
    record
}

/// The id of `record` and whether it is new. The record must be readable at once, whichever thread wrote it.
fn intern(set: &IndexedSet, record: Record) -> (StateId, bool) {
    let (mut access, mut ids, mut fresh) = (set.access(), Vec::new(), Vec::new());
    access.intern(&record, &mut ids, &mut fresh, &mut Stopwatch::default()).unwrap();
    access.leave();
    assert_eq!(record_of(set, ids[0]), record);
    (ids[0], !fresh.is_empty())
}

#[test]
fn a_record_is_whole_before_its_id_is_seen() {
    loom::model(|| {
        let (_, [one, other]) = race(IndexedSet::new(2, &resources()).unwrap(), [[1, 2]; 2], intern);
        assert_eq!(one.0, other.0);
        assert_ne!(one.1, other.1);
    });
}

/// The loser of a race has written its record in vain, under an id that it then gives back.
#[test]
fn an_id_that_was_given_back_holds_the_record_of_its_next_owner() {
    let mut model = loom::model::Builder::new();
    // All schedules would take too long. `LOOM_MAX_PREEMPTIONS` allows more.
    model.preemption_bound.get_or_insert(3);
    model.check(|| {
        let records = [vec![[1, 2], [3, 4]], vec![[1, 2]]];
        let (set, ids) = race(IndexedSet::new(2, &resources()).unwrap(), records.clone(), |set, records| {
            records.into_iter().map(|record| intern(set, record).0).collect::<Vec<_>>()
        });
        assert_eq!(Vec::from_iter(ids.concat().into_iter().map(|id| record_of(&set, id))), records.concat());
    });
}

#[test]
fn records_with_one_hash_get_an_id_each() {
    loom::model(|| {
        let (_, outcomes) =
            race(Table::new(48, Payload::Id, 0, &resources()).unwrap(), [[1, 3], [2, 3]], |table, ids| {
                let (lines, tally) = (table.lines::<false>(), &mut Tally::default());
                ids.map(|id| {
                    lines
                        .find_or_add(
                            lines.address(7, 0),
                            (Company::Others, &mut *tally),
                            |found| found == id,
                            || Ok(id),
                        )
                        .unwrap()
                })
            });
        let [[first, shared], [second, also_shared]] = outcomes;
        assert_eq!([first, second], [(1, true), (2, true)]);
        assert_eq!([shared, also_shared], [(3, shared.1), (3, !shared.1)]);
    });
}
