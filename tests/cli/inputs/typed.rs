//! Typed DVE from the outside: the examples, formulas in its terms, and its traces.

use serde_json::json;

use crate::support::{Run, Sandbox};

fn check(sandbox: &Sandbox, arguments: &str) -> Run {
    sandbox.run(&format!("check {arguments} --backend interpret"))
}

#[test]
fn parameters_decide_the_verdicts_on_the_examples() {
    let sandbox = Sandbox::new();
    check(&sandbox, "models/ring_election.dve -DN=5 -DSLOTS=1").exits(0).prints("holds    ltl decided");
    check(&sandbox, "models/go_back_n.dve -D WINDOW=3").exits(0).prints("holds    ctl progress");
    check(&sandbox, "models/go_back_n.dve -D NUMBERS=2").exits(1).prints("FAILS    invariant in_order");
    check(&sandbox, "models/queens.dve -D N=6 --invariant true").exits(0).prints("Player.Place(");
    check(&sandbox, "models/queens.dve -D N=3 --invariant true").exits(1).prints("FAILS    reach solved");
    check(&sandbox, "models/paxos.dve").exits(0).prints("holds    invariant agreement");
    check(&sandbox, "models/paxos.dve -D QUORUM=1").exits(1).prints("FAILS    invariant agreement");
    check(&sandbox, "models/treiber_stack.dve --invariant true").exits(0);
    check(&sandbox, "models/treiber_stack.dve -D HAZARDS=0").exits(1).prints("FAILS    invariant top_is_stacked");
}

#[test]
fn only_steps_that_change_something_satisfy_a_fair_action() {
    let sandbox = Sandbox::new();
    check(&sandbox, "models/two_phase_commit.dve --invariant true").exits(0).prints("holds    ltl termination");
    let model = std::fs::read_to_string(crate::support::repository("models/two_phase_commit.dve")).unwrap();
    sandbox.write("unfair.dve", model.replace("fair Abort:", "Abort:").replace("fair Prepare:", "Prepare:"));
    check(&sandbox, "unfair.dve --invariant true").exits(1).prints("which `fair` would rule out: ");
}

#[test]
fn an_action_that_is_only_enabled_now_and_then_takes_strong_fairness() {
    let model = |fairness| {
        format!(
            "bool open, through;
            process Door {{ state s; init s; trans fair Swing: s -> s {{ effect open = not open; }}; }}
            process Guest {{ state s; init s; trans {fairness} Enter: s -> s {{ guard open; effect through = true; }}; }}
            ltl gets_in: F through; system async;"
        )
    };
    let run =
        |fairness, flags| check(&Sandbox::with("m.dve", model(fairness)), &format!("m.dve --invariant true {flags}"));
    run("fair", "--fair")
        .exits(1)
        .prints("Enabled again and again and never taken, which `strong fair` would rule out: Guest.Enter.");
    let starved = json!([{"action": "Guest.Enter", "always_enabled": false}]);
    assert_eq!(run("fair", "--json").json()["results"][1]["trace"]["starved_actions"], starved);
    run("strong fair", "").exits(0);
}

const POST: &str = "
type Id = 1..2;
type Kind = enum { Ping, Pong };
type Letter = record { Kind kind; optional Id from; };
channel {Letter} box[Id][1];
Letter last[Id];
optional Id busy;
function other(i: Id): Id = 3 - i;
process P[i: Id] {
    bool sent[Kind];
    state awake, asleep;
    init awake;
    final asleep;
    trans
        Write(k: Kind): awake -> awake { guard not sent[k]; sync box[other(i)]!Letter { k, i }; effect sent[k] = true, busy = i; },
        Read: awake -> asleep { sync box[i]?last[i]; };
}
system async;";

#[test]
fn formulas_speak_in_the_terms_of_the_model() {
    let sandbox = Sandbox::with("post.dve", POST);
    let verdicts = [
        ("--invariant 'forall i in Id: last[i].from == none or last[i].from == other(i)'", true),
        ("--invariant 'forall i, j in Id: i != j imply (P[i].asleep -> P[j]->sent[last[i].kind])'", true),
        ("--invariant 'busy != none -> (exists k in Kind: P[busy]->sent[k])'", true),
        ("--invariant '(count i in 1..2: full(box[i])) == len(box[1]) + box[2].length'", true),
        ("--invariant 'forall i in Id: empty(box[i])'", false),
        ("--ltl 'forall i in Id: G (P[i].asleep -> G P[i].asleep)'", true),
        ("--ltl 'forall i in Id: F P[i].asleep'", false),
        ("--ctl 'forall i in Id: EF (last[i].kind == Pong)'", true),
        ("--define 'said(i, k) = P[i]->sent[k]' --define 'all = forall k in Kind: said(1, k)' --reach all", true),
    ];
    for (question, holds) in verdicts {
        check(&sandbox, &format!("post.dve {question}")).exits(if holds { 0 } else { 1 });
    }
}

#[test]
fn a_formula_that_does_not_fit_the_types_is_refused() {
    let sandbox = Sandbox::with("post.dve", POST);
    let refusals = [
        ("last[3].kind == Ping", "this index is 1 to 2, and cannot be 3"),
        ("last[1].knd == Ping", "did you mean `last[].kind`"),
        ("P[1]->sent", "did you mean `P[]->sent[]`"),
        ("P[1].sent", "did you mean `P[]->sent[]`"),
        ("P[1].sleeping", "has no location `sleeping`"),
        ("forall i in Ids: true", "did you mean `Id`"),
        ("forall i in 0..busy: true", "must be constant"),
        ("other(1, 2)", "takes 1 argument, not 2"),
        ("last[1].kind == 1", "cannot be compared with `1`"),
        ("busy == Pong", "did you mean `Ping` or `Pong`?"),
        ("last[1] == last[2]", "is a whole array or record"),
        ("last[1] == Letter { Ping, 1 }", "only the model's own functions"),
        ("1 == none", "can be compared with `none`"),
        ("forall i, j, k in 0..9999: i + j + k", "passes the limit"),
    ];
    refusals
        .iter()
        .for_each(|(formula, cause)| _ = check(&sandbox, &format!("post.dve --invariant '{formula}'")).refuses(cause));
}

#[test]
fn an_empty_range_gets_one_warning_unless_it_depends_on_a_variable() {
    let sandbox = Sandbox::with("post.dve", POST);
    for (question, warnings) in [
        ("--invariant 'forall j in Id: forall i in 3..1: false'", 1),
        ("--ltl 'forall i in 3..1: F false'", 1),
        ("--invariant 'forall i in 1..2: forall j in i + 1..2: i < j'", 0),
    ] {
        let run = check(&sandbox, &format!("post.dve {question}")).exits(0);
        assert_eq!(run.stderr.matches("is empty, so").count(), warnings, "{run}");
    }
}

#[test]
fn an_entry_of_a_file_may_span_lines() {
    let sandbox = Sandbox::with("post.dve", POST);
    let file = "define sleeps(i) =\n  P[i].asleep\ninvariant a: forall i in Id: # each\n  sleeps(i) ->\n\n  last[i].from != none\n  reach b: oops\n";
    sandbox.write("p.properties", file);
    check(&sandbox, "post.dve --properties p.properties").refuses("p.properties:7:12");
    sandbox.write("p.properties", file.replace("oops", "sleeps(2)"));
    check(&sandbox, "post.dve --properties p.properties").exits(0).prints("holds    reach b");
}

#[test]
fn traces_name_transitions_and_values_and_replay() {
    let sandbox = Sandbox::with("post.dve", POST);
    let question = "post.dve --reach 'last[2].kind == Pong' --trace t.json";
    check(&sandbox, question).exits(0).prints("box[2]!{Pong,1}").prints("last[2].kind = Pong");
    let first = json!({"label": "P[1].Write(Pong) (box[2]!)", "message": [1, 1], "message_text": "{Pong,1}",
        "changes": {"box[2]": ["{Pong,1}"], "busy": 1, "P[1]->sent[Pong]": true}});
    let report = check(&sandbox, &format!("{question} --json")).json();
    let trace = &report["results"][0]["trace"];
    assert_eq!(
        (&trace["initial"]["busy"], &trace["steps"][0]["movers"][0]["action"]),
        (&json!("none"), &json!("Write(Pong)"))
    );
    first.as_object().unwrap().iter().for_each(|(field, value)| assert_eq!(trace["steps"][0][field], *value));
    sandbox.run("replay post.dve t.json").exits(0).prints("fits");
}

#[test]
fn watches_and_the_layout_have_the_names_of_the_model() {
    let sandbox = Sandbox::with("post.dve", POST);
    let watches = "--watch busy --watch 'last[other(1)].kind' --watch 'P[1]->sent' --watch 'last[2]' --watch 'box[1]'";
    sandbox
        .run(&format!("simulate post.dve --steps 0 {watches}"))
        .exits(0)
        .prints("busy is none")
        .prints("last[other(1)].kind is Ping")
        .prints("P[1]->sent is {[Ping] = false, [Pong] = false}")
        .prints("last[2] is {kind = Ping, from = none}")
        .prints("box[1] is []");
    sandbox.run("info post.dve --layout").exits(0).prints("P[2]->sent[Pong]").prints("last[2].from");
}
