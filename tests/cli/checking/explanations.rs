//! What `check` says beside its verdicts, and what of that `replay` holds against an edited model.

use serde_json::json;

use crate::support::{Run, Sandbox, looping, net};

const WATCHED: &str = "byte x;
process P { state a, b; init a; trans a -> b { effect x = 1; }, b -> a { effect x = 0; }, b -> b {}; }
process Q { state a, b; init a; trans a -> b {}; }
process L { byte n[2]; state q, bad; init q; accept bad;
            trans q -> q {}, q -> bad { guard x; effect n[1] = 1; }, bad -> bad { guard x; }; }
system async property L;";

fn check(model: &str, flags: &str) -> Run {
    Sandbox::with("model", model).run(&format!("check model --backend interpret {flags}"))
}

/// Replays on `edited` what `check` has saved of `model`.
fn replay(model: &str, flags: &str, edited: &str) -> Run {
    let sandbox = Sandbox::with("model", model);
    sandbox.write("edited", edited);
    sandbox.run(&format!("check model --backend interpret --trace saved {flags}"));
    sandbox.run("replay edited saved")
}

#[test]
fn a_property_process_that_is_left_out_is_neither_shown_nor_asked_about() {
    let run = check(WATCHED, "--reach x --json").exits(0);
    assert_eq!(run.json()["results"][0]["trace"]["initial"], json!({"x": 0, "P": "a", "Q": "a"}));
    for flags in ["--reach L.bad", "--bound 'L->n[1]'", "--define z=L.bad --ltl 'G !z'", "--ctl 'AG L.q'"] {
        check(WATCHED, flags).refuses("cannot ask about `L`");
    }
}

#[test]
fn the_lasso_of_a_property_process_shows_it_and_has_to_stay_accepting() {
    check(WATCHED, "").exits(1).prints("L = bad, L->n[1] = 1").prints("starves Q").prints("`--fair`");
    replay(WATCHED, "", WATCHED).exits(0).prints("with a loop from step 3");
    replay(WATCHED, "", &WATCHED.replace("accept bad", "accept q")).exits(1).prints("no accepting location");
    replay(WATCHED, "", &WATCHED.replace(" property L", "")).exits(1).prints("does not have");
}

#[test]
fn a_flag_is_advised_only_where_it_would_help() {
    let run = check(WATCHED, "--ctl 'AF Q.b'").exits(1).prints("starves Q");
    assert!(!run.stdout.contains("--fair"), "{run}");
    check("process P { state a, b; init a; trans a -> b {}; } system async;", "").exits(1).prints("`--final`");
    assert!(!check(&looping("byte x;", &["guard x;"]), "").exits(1).stdout.contains("--final"));
}

#[test]
fn a_name_that_a_keyword_hides_gets_a_warning() {
    let model = looping("byte deadlock = 1;", &[""]);
    check(&model, "--reach '(deadlock)'").exits(1).says("`deadlock` is read as the keyword");
    assert_eq!(check(&model, "--reach '\"deadlock\"'").exits(0).stderr, "");
}

#[test]
fn a_synchronous_deadlock_blames_no_channel() {
    let model = "byte x; channel c;
        process P { state a, b; init a; trans a -> b { sync c!; effect x = 1; }, b -> a { sync c!; }; }
        process Q { state a, b; init a; trans a -> b {}, b -> a { guard x == 0; }; } system sync;";
    let run = check(model, "").exits(1).prints("waits for the processes that move together with it");
    assert!(!run.prints("`x == 0` is false").stdout.contains("c!"));
}

#[test]
fn a_committed_process_is_not_told_to_wait_for_itself() {
    let model = "channel c; process A { state a; init a; commit a; trans a -> a { sync c!; }; }
                 process B { state b; init b; trans b -> b { sync c?; }; } system async;";
    let run = check(model, "").exits(1).prints("a -> a  its partner on c would have to be committed too");
    run.prints("b -> b  only committed processes may move: A");
}

#[test]
fn a_trace_no_longer_fits_once_its_fault_or_its_failed_assertion_is_gone() {
    let faulty = looping("byte x, a[2];", &["guard x < 3; effect a[x] = 0, x = x + 1;"]);
    replay(&faulty, "", &faulty).exits(0).prints("2 steps to a fault");
    replay(&faulty, "", &faulty.replace("a[2]", "a[3]")).exits(1).prints("no step faults here");
    let strict =
        "byte x; process P { state s; init s; assert s: x < 1; trans s -> s { effect x = 1; }; } system async;";
    replay(strict, "", strict).exits(0);
    replay(strict, "", &strict.replace("x < 1", "x < 2")).exits(1).prints("all assertions hold here");
}

#[test]
fn a_bound_has_a_witness() {
    let model = looping("byte x;", &["guard x < 5; effect x = x + 1;"]);
    check(&model, "--bound 'x * (6 - x)'").exits(0).prints("9        bound").prints("Witness, 3 steps");
}

#[test]
fn what_only_a_depth_first_search_reaches_gets_a_trace_too() {
    let counters = ["a", "b", "c", "d", "e"].map(|it| format!("guard {it} < 200; effect {it} = {it} + 1;"));
    let model = looping("byte a, b, c, d, e;", &counters.each_ref().map(String::as_str));
    let run = replay(&model, "--order dfs --threads 1 --deadlock-free --reach a==2", &model).exits(0);
    run.prints("1,000 steps to a deadlock").prints("fits, 2 steps");
}

#[test]
fn a_net_that_is_safe_because_it_is_dead_gets_a_warning() {
    let model = net(&[("p", 0)], &[(&[("p", 1)], &[("p", 2)])], "");
    for flags in ["--safe", "--bounded", "--bound p", "--reversible"] {
        check(&model, flags).exits(0).says("no reachable marking enables transition `t0`");
    }
}

#[test]
fn a_library_is_simulated_like_its_source() {
    let sandbox = Sandbox::new();
    sandbox.run("compile models/alternating_bit.dve -o m.so").exits(0);
    let run = |model| sandbox.run(&format!("simulate {model} --steps 30 --seed 1 --watch frames.length")).exits(0);
    assert_eq!(run("m.so").stdout, run("models/alternating_bit.dve").stdout);
}
