//! `--processes` gives the answers of one process.

use super::*;

#[test]
fn the_states_and_their_memory_are_split() {
    let sandbox = grid(6);
    let alone = sandbox.run(&format!("{EXPLORE} --threads 1")).json()["store_bytes"].as_u64().unwrap();
    let run = sandbox.run(&format!("{EXPLORE} --processes 2 --threads 1")).exits(0).reports(counts(6));
    assert!(run.stderr.is_empty(), "{run}");
    let report = run.json();
    for rank in [&report["ranks"][0], &report["ranks"][1]] {
        assert!((400_000..600_000).contains(&rank["states"].as_u64().unwrap()), "{run}");
        assert!(rank["store_bytes"].as_u64().unwrap() <= alone / 10 * 6, "{alone}: {run}");
    }
}

#[test]
fn limits_and_lossy_stores_claim_nothing() {
    let sandbox = grid(12);
    for (flags, cause) in [("--max-states 1000", "states"), ("--time-limit 300ms", "time"), ("--memory 40M", "memory")]
    {
        let run = sandbox.run(&format!("{EXPLORE} --processes 2 {flags}")).exits(3);
        run.reports(json!({"stopped": cause, "complete": false, "lost_rank": null}));
    }
    grid(3).run(&format!("{EXPLORE} --processes 2 --store hash")).exits(3).reports(json!({"stopped": "lossy"}));
}

/// The heap fills in just one of 21^4 markings, which the look ahead does not get to see.
#[test]
fn a_guessed_width_is_widened_on_all_ranks() {
    let pair = |it| format!("pl a{it} (20)\ntr up{it} a{it} -> b{it}\ntr down{it} b{it} -> a{it}\n");
    let rest = "tr fill a0*3 b0*17 a1*18 b1*2 a2*7 b2*13 a3*16 b3*4 -> heap*1001\ntr dead never -> never heap\n";
    let sandbox = Sandbox::with("m.net", String::from_iter((0..4).map(pair)) + rest);
    let run = sandbox.run("explore m.net --json --processes 3 --backend interpret").exits(0);
    assert_ne!(run.json()["widenings"], 0, "{run}");
    run.reports(json!({"states": 21_u64.pow(4) + 1, "deadlocks": 1, "max_token_in_place": 1001}));
}

#[test]
fn traces_and_lassos_are_put_together_and_replay() {
    let sandbox = grid(4);
    let claims = "--deadlock-free --ltl 'F x[0] == 9' --ltl 'G F x[1] < 9'";
    let run = sandbox.run(&format!("check grid.dve {claims} --json --processes 3 --threads 2 --trace t.json")).exits(1);
    let results = &run.json()["results"];
    assert_eq!(json!([0, 1, 2].map(|it| &results[it]["holds"])), json!([false, true, false]), "{run}");
    assert_eq!(results[0]["trace"]["steps"].as_array().unwrap().len(), 36, "{run}");
    sandbox.run("replay grid.dve t.json").exits(0);
}

#[test]
fn a_profile_shows_the_traffic_and_counts_all_ranks() {
    let (sandbox, line) = (grid(4), "profile grid.dve --processes 2 --backend interpret");
    sandbox.run(line).exits(0).prints("exchanging").prints("bytes an edge");
    let run = sandbox.run(&format!("{line} --json")).exits(0).reports(counts(4));
    let (report, figure) = (run.json(), |name: &str| run.json()["cluster"][name].as_f64().unwrap());
    assert!((0.0..1.0).contains(&figure("communication")) && (1.0..1.1).contains(&figure("balance")), "{run}");
    assert!(figure("sent_bytes") > 8.0 * 4000.0 && report["commands"][0]["fired"] == 9000, "{run}");
}

#[test]
fn what_is_not_possible_says_so_before_it_starts() {
    let sandbox = grid(12);
    for (flags, how) in [("--processes 2", "on several processes"), ("--checkpoint saved", "with checkpoints")] {
        for line in [
            "explore --order dfs",
            "explore --reduce",
            "check --ctl 'EF true'",
            "check --only walk",
            "check --ltl 'F true' --fair",
        ] {
            sandbox.run(&format!("{line} grid.dve {flags}")).refuses(&format!("is not possible {how}"));
        }
    }
    sandbox.run("check grid.dve --ltl 'F true' --checkpoint saved").refuses("checking ltl is not possible");
    sandbox.run("profile grid.dve --compare --processes 2").refuses("not possible");
    sandbox.run("explore absent.dve --processes 3").refuses("no such file");
    assert!(!sandbox.path("saved").exists());
}

#[test]
fn too_few_file_descriptors_are_a_result_and_no_peer_s_fault() {
    let (sandbox, line) = (grid(3), format!("{EXPLORE} --processes 10 --threads 1"));
    for limit in [16, 40, 64, 100] {
        let run = Run::of(&mut sandbox.limited(&format!("-n {limit}"), &line)).exits(3).says("ulimit -n");
        assert!(!run.stderr.contains("rank"), "{run}");
        run.reports(json!({"stopped": "descriptors", "complete": false}));
    }
    for limits in ["-n 125", "-S -n 16"] {
        Run::of(&mut sandbox.limited(limits, &line)).exits(0).reports(counts(3));
    }
}
