//! What each examination means, on nets small enough to answer by hand.

use super::{countdown, instance, switches, xml};
use crate::inputs::spellings::gzip;
use crate::support::{Sandbox, looping, net};

const SOME_P: &str = "integer-le(1 tokens-count(p))";

#[test]
fn a_state_space_counts_loops_and_parallel_edges_and_sums_beyond_32_bits() {
    let (p, q): (&[_], &[_]) = (&[("p", 1)], &[("q", 1)]);
    let sandbox =
        instance(&[("p", 1), ("q", 0), ("x", 4_000_000_000), ("y", 4_000_000_000)], &[(p, q), (p, q), (q, q)]);
    let run = sandbox.sit("StateSpace", &[], "").answers("2 3 4000000000 8000000001");
    let names = Vec::from_iter(run.stdout.lines().map(|line| line.split(' ').nth(1).unwrap()));
    assert_eq!(names, ["STATES", "TRANSITIONS", "MAX_TOKEN_IN_PLACE", "MAX_TOKEN_PER_MARKING"]);
    sandbox.sit("UpperBounds", &["place-bound(x y q)"], "").answers("8000000001");
}

#[test]
fn global_properties_are_answered_under_the_name_of_their_examination() {
    let (p, q, r): (&[_], &[_], &[_]) = (&[("p", 1)], &[("q", 1)], &[("r", 1)]);
    let nets = [
        (countdown(), "TRUE FALSE TRUE FALSE FALSE"),
        (instance(&[("p", 1), ("q", 0)], &[(p, q), (q, p)]), "FALSE TRUE FALSE TRUE TRUE"),
        // No deadlock and no dead transition, but `t0` fires only once.
        (instance(&[("p", 1), ("q", 0)], &[(p, q), (q, q)]), "FALSE TRUE FALSE TRUE FALSE"),
        // `r` is read, and so stable.
        (instance(&[("p", 1), ("r", 2)], &[(p, &[]), (r, r)]), "FALSE FALSE TRUE TRUE FALSE"),
    ];
    for (sandbox, answers) in nets {
        sandbox.write("GenericPropertiesVerdict.xml", "<verdict reference='DEADLOCK' value='false'/>");
        let names = ["ReachabilityDeadlock", "OneSafe", "StableMarking", "QuasiLiveness", "Liveness"];
        for (name, answer) in names.into_iter().zip(answers.split(' ')) {
            sandbox.sit(name, &[], "").answers(answer).prints(&format!("FORMULA {name} {answer} "));
        }
    }
}

#[test]
fn check_names_the_stable_places() {
    countdown().run("check model.pnml --stable-marking").exits(0).prints("never changes in place `r`");
    Sandbox::new().run("check models/instance --stable-marking").exits(1);
}

#[test]
fn a_bound_is_the_greatest_sum_and_not_the_sum_of_the_greatest() {
    let formulas = ["place-bound(p)", "place-bound(q)", "place-bound(p q)", "place-bound(r)"];
    for examination in ["UpperBounds", "ReachabilityComputeBounds"] {
        countdown().sit(examination, &formulas, "").answers("3 3 3 0");
    }
}

#[test]
fn the_bounds_of_one_condition_may_be_reached_in_different_markings() {
    let formulas = [
        "conjunction(integer-le(3 place-bound(p)) integer-le(3 place-bound(q)))",
        "integer-le(place-bound(q) place-bound(r))",
        "disjunction(integer-le(place-bound(p q) 2) negation(integer-le(place-bound(r) 0)))",
        "integer-eq(integer-sum(place-bound(p) place-bound(q)) 6)",
    ];
    countdown().sit("ReachabilityBounds", &formulas, "").answers("TRUE FALSE FALSE TRUE");
    let formulas = ["integer-le(1 place-bound(b0))", "integer-le(place-bound(b0) 1)"];
    switches().sit("ReachabilityBounds", &formulas, "--max-states 500 --only search").answers("TRUE CANNOT_COMPUTE");
}

#[test]
fn one_enabled_transition_of_a_list_is_enough() {
    let formulas = [
        "exists-path(finally(is-fireable(t1 t0)))",
        "exists-path(finally(is-fireable(t1)))",
        "all-paths(globally(is-fireable(t0 t1)))",
        "all-paths(globally(negation(is-fireable(t1))))",
    ];
    for examination in ["ReachabilityFireability", "ReachabilityFireabilitySimple"] {
        countdown().sit(examination, &formulas, "").answers("TRUE FALSE FALSE TRUE");
    }
}

#[test]
fn an_id_comes_before_a_name() {
    let places = "<place id='p-1.x'><name><text>G</text></name><initialMarking><text>5</text></initialMarking></place>
                  <place id='G'><name><text>p-1.x</text></name></place>";
    let sandbox = Sandbox::with("model.pnml", net(&[], &[], places));
    sandbox.sit("UpperBounds", &["place-bound(p-1.x)", "place-bound(G)"], "").answers("5 0");
}

/// Its only marking is dead, and has a token in `p`.
fn dead() -> Sandbox {
    instance(&[("p", 1), ("q", 0)], &[(&[("q", 1)], &[])])
}

#[test]
fn in_ctl_a_dead_marking_has_no_successor() {
    let unary = [
        ("next", "FALSE TRUE FALSE TRUE"),
        ("finally", "TRUE TRUE FALSE FALSE"),
        ("globally", "TRUE TRUE FALSE FALSE"),
    ];
    let unary = unary.map(|(name, answers)| (format!("{name}(#)"), answers));
    let until = ("until(before(true()) reach(#))".to_owned(), "TRUE TRUE FALSE FALSE");
    for (path, answers) in unary.into_iter().chain([until]) {
        let paths = [SOME_P, "is-fireable(t0)"].map(|atom| path.replace('#', atom));
        let formulas = paths.map(|path| [format!("exists-path({path})"), format!("all-paths({path})")]);
        dead()
            .sit("CTLCardinality", &Vec::from_iter(formulas.as_flattened().iter().map(|it| &it[..])), "")
            .answers(answers);
    }
    let ends = "negation(all-paths(globally(exists-path(next(true())))))";
    let finite_path_counts = "exists-path(globally(integer-le(tokens-count(r) 0)))";
    countdown().sit("CTLFireabilitySimple", &[ends, finite_path_counts], "").answers("TRUE TRUE");
}

#[test]
fn in_ltl_a_dead_marking_repeats_with_or_without_the_shared_graph() {
    for flags in ["", "--disable sharing"] {
        let formulas = [&format!("all-paths(next({SOME_P}))")[..], "all-paths(next(is-fireable(t0)))"];
        dead().sit("LTLFireabilitySimple", &formulas, flags).answers("TRUE FALSE");
        let formulas = [
            "all-paths(finally(globally(negation(is-fireable(t0 t1)))))",
            "all-paths(next(next(next(next(integer-le(3 tokens-count(q)))))))",
            &format!("all-paths(next(next(next(next({SOME_P})))))"),
            "all-paths(until(before(integer-le(0 tokens-count(p))) reach(is-fireable(t1))))",
        ];
        countdown().sit("LTLCardinality", &formulas, flags).answers("TRUE TRUE FALSE FALSE");
    }
}

#[test]
fn ltl_assumes_no_fairness() {
    let (p, q): (&[_], &[_]) = (&[("p", 1)], &[("q", 1)]);
    let sandbox = instance(&[("p", 1), ("q", 0)], &[(p, p), (p, q)]);
    sandbox.sit("LTLFireability", &["all-paths(finally(negation(is-fireable(t1))))"], "").answers("FALSE");
}

#[test]
fn the_deadlock_of_2015_has_a_file() {
    countdown().sit("ReachabilityDeadlock", &["exists-path(finally(deadlock()))"], "").prints("FORMULA f0 TRUE ");
}

#[test]
fn an_unbounded_net_has_infinite_figures_and_the_answers_that_a_path_shows() {
    let sandbox = instance(&[("p", 1), ("q", 0)], &[(&[("p", 1)], &[("p", 1), ("q", 2)])]);
    let sit = |examination, formulas: &[&str]| sandbox.sit(examination, formulas, "--max-states 1000");
    sit("StateSpace", &[]).answers("+inf +inf +inf +inf");
    sit("UpperBounds", &["place-bound(p q)"]).answers("+inf").prints("PUMP");
    sit("OneSafe", &[]).answers("FALSE");
    sit("QuasiLiveness", &[]).answers("TRUE");
    sit("ReachabilityCardinality", &["all-paths(globally(integer-le(tokens-count(q) 5000000000)))"]).answers("FALSE");
    sit("ReachabilityBounds", &["integer-le(place-bound(q) 5000000000)"]).answers("FALSE");
}

#[test]
fn dve_has_a_state_space_and_deadlocks_and_nothing_else() {
    let sandbox = Sandbox::new();
    sandbox.sit("StateSpace", &[], "models/hanoi.dve").answers("2187 6558 -1 -1");
    sandbox.sit("ReachabilityDeadlock", &[], "models/hanoi.dve").answers("FALSE");
    sandbox.sit("ReachabilityDeadlock", &[], "models/mutex_flag_first.dve").answers("TRUE");
    sandbox.sit("OneSafe", &[], "models/hanoi.dve").answers("DO_NOT_COMPETE");
    sandbox.write("faulty.dve", looping("byte x;", &["effect x = x + 1;"]));
    for examination in ["StateSpace", "ReachabilityDeadlock"] {
        sandbox.sit(examination, &[], "faulty.dve").answers("CANNOT_COMPUTE").says("a fault is reachable");
    }
}

#[test]
fn what_a_limit_or_a_lossy_store_leaves_open_is_not_answered() {
    switches().sit("StateSpace", &[], "--memory 40M").answers("CANNOT_COMPUTE").says("memory");
    countdown().sit("StateSpace", &[], "--store bitstate --memory 40M").answers("CANNOT_COMPUTE");
    countdown().sit("StableMarking", &[], "--store hash").answers("CANNOT_COMPUTE").says("lossy");
    countdown().sit("OneSafe", &[], "--time-limit 0").answers("CANNOT_COMPUTE").says("time");
}

#[test]
fn a_formula_that_is_unreadable_or_too_hard_costs_the_others_nothing() {
    let formulas = [
        "all-paths(globally(finally(is-fireable(t0 t1))))",
        "all-paths(finally(is-fireable(t999)))",
        "all-paths(next(is-fireable(t0 t1)))",
        "all-paths(sometimes(true()))",
        "all-paths(until(before(is-fireable(t0)) reach(is-fireable(t2))))",
    ];
    let run = switches().sit("LTLFireability", &formulas, "--max-states 20000 --only search");
    run.answers("CANNOT_COMPUTE CANNOT_COMPUTE TRUE CANNOT_COMPUTE TRUE").says("line 3: unknown transition `t999`");
}

#[test]
fn the_formulas_before_a_break_in_the_file_are_answered() {
    let (sandbox, whole) = (countdown(), xml(&["place-bound(p)", "place-bound(q)"]));
    sandbox.write("UpperBounds.xml", &whole[..whole.len() - 40]);
    sandbox.sit("UpperBounds", &[], "").answers("3").says("line 3: bad XML");
}

#[test]
fn an_id_cannot_forge_an_answer() {
    let sandbox = countdown();
    sandbox.write("UpperBounds.xml", xml(&["place-bound(p)"]).replace("f0", "a 7 TECHNIQUES X\nFORMULA b"));
    sandbox.sit("UpperBounds", &[], "").answers("3");
}

#[test]
fn an_instance_is_a_folder_an_archive_or_a_model_beside_its_formulas() {
    let mut archive = tar::Builder::new(Vec::new());
    archive.append_dir_all("Sweets", crate::support::repository("models/instance")).unwrap();
    let sandbox = Sandbox::with("Sweets.tgz", gzip(&archive.into_inner().unwrap()));
    for path in ["Sweets.tgz", "models/instance", "models/instance/model.pnml"] {
        sandbox.sit("UpperBounds", &[], path).answers("2 1");
        let run = sandbox.run(&format!("mcc {path} --examination CTLCardinality")).exits(2);
        run.says("there is no CTLCardinality.xml").answers("CANNOT_COMPUTE");
    }
    sandbox.run("mcc absent --examination OneSafe").exits(2).says("no such file").answers("CANNOT_COMPUTE");
    sandbox.run("mcc Sweets.tgz --examination UpperBound").refuses("UpperBounds");
}
