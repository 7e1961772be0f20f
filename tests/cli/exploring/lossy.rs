//! The size of a lossy store, and its hash functions.

use spelunk::store::Kind;
use spelunk::{Model, Options};

use crate::support::{Sandbox, looping};

/// 2^18 states.
fn counters() -> String {
    let steps =
        ["guard x < 63; effect x = x + 1;", "guard y < 63; effect y = y + 1;", "guard z < 63; effect z = z + 1;"];
    looping("byte x, y, z;", &steps)
}

#[test]
fn a_larger_store_and_more_hash_functions_miss_less() {
    let sandbox = Sandbox::with("m.dve", counters());
    let missed = |flags: &str| {
        let line = format!("explore m.dve --backend interpret --threads 1 --disable skipping --json {flags}");
        sandbox.run(&line).exits(3).json()["expected_missed"].as_f64().unwrap()
    };
    let small = missed("--store bitstate --store-size 1M --hashes 1");
    assert!(small > missed("--store bitstate --store-size 1M --hashes 4"));
    assert!(small > missed("--store bitstate --store-size 4M --hashes 1"));
    assert!(missed("--store hash --store-size 1M") > missed("--store hash --store-size 64M"));
}

#[test]
fn they_are_refused_where_they_do_not_apply() {
    let sandbox = Sandbox::with("m.dve", counters());
    for command in ["explore", "check", "profile"] {
        for (flags, message) in [
            ("--store-size 4M", "can be given a size, and the store is `auto`"),
            ("--store hash --hashes 3", "only the store `bitstate` has a number of hash functions"),
            ("--store bitstate --hashes 11", "1..=10"),
            ("--store bitstate --store-size 1G --memory 100M", "1024 MiB does not fit the memory limit of 100 MiB"),
        ] {
            sandbox.run(&format!("{command} m.dve {flags}")).refuses(message);
        }
    }
    let (model, bitstate) = (Model::from_dve(&counters()).unwrap(), Options::new().store(Kind::Bitstate));
    let refusal = |options: Options| model.explore(&options).unwrap_err().to_string();
    assert!(refusal(bitstate.clone().hashes(0)).contains("from 1 to 10"));
    assert!(refusal(bitstate.store_size(0)).contains("more than 0"));
}

#[test]
fn a_row_with_another_store_drops_what_that_does_not_have() {
    let line =
        "profile models/peterson.dve --backend interpret --store bitstate --store-size 2M --hashes 2 --repeats 1";
    let report = Sandbox::new().run(&format!("{line} --json")).exits(3).json();
    assert!(report["compare"]["rows"].as_array().unwrap().iter().all(|row| row["states"] == 20), "{report}");
    assert!(report["flags"].as_str().unwrap().ends_with("--store-size 2097152 --hashes 2"));
}
