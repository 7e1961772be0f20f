//! `spelunk.h`: C calls our libraries, and we call models in C. The C compiler is the one that rustc links with.

use serde_json::json;
use spelunk_runtime::abi::{RawBatch, RawShape, VERSION};
use spelunk_runtime::batch::{EDGE_SLACK, Edge, Expansion, NO_COMMAND, Query, Status};

use crate::support::{Run, Sandbox, repository};

/// Programs have been built against it, so it never changes.
const RELEASED: &str = include_str!("../../fixtures/spelunk.v1.h");

#[track_caller]
pub fn cc(sandbox: &Sandbox, arguments: &[&str]) {
    Run::of(sandbox.program("cc").args(["-std=c99", "-Wall", "-Wextra", "-Werror", "-I."]).args(arguments)).exits(0);
}

fn with_header() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("spelunk.h", sandbox.run("header").exits(0).stdout);
    sandbox
}

/// A model with states of two words, whose function has this `body`.
fn model(body: &str) -> Sandbox {
    let head = "#include <spelunk.h>\nstatic const uint64_t initial[2] = {0, 7};";
    let function = format!("static int next(const uint64_t *state, SpelunkSteps *steps) {{ {body} }}");
    Sandbox::with("m.c", format!("{head}\n{function}\nSPELUNK_MODEL(next, initial, 2);\n"))
}

#[test]
fn the_header_keeps_every_line_of_code_that_it_was_released_with() {
    let code = |text: &str| {
        let text = String::from_iter(text.split("/*").map(|part| part.split_once("*/").map_or(part, |it| it.1)));
        Vec::from_iter(text.lines().map(str::trim).filter(|line| !line.is_empty()).map(String::from))
    };
    let mut present = code(spelunk_runtime::C_HEADER).into_iter();
    for line in code(RELEASED) {
        assert!(present.any(|own| own == line), "`{line}` is gone");
    }
}

#[test]
fn the_header_has_the_layout_that_rust_has() {
    macro_rules! facts {
        ($($c:literal $rust:ident { $($field:ident)* })*) => {vec![$(
            format!("sizeof({}) == {}", $c, size_of::<$rust>()),
            $(format!("offsetof({}, {}) == {}", $c, stringify!($field), std::mem::offset_of!($rust, $field)),)*
        )*]};
    }
    let mut facts = facts! {
        "SpelunkShape" RawShape { words bits middle commands scratch_words initial }
        "SpelunkEdge" Edge { parent command }
        "SpelunkBatch" RawBatch { states skip_rows degrees count skip_sets skip_words targets edges bindings capacity scratch }
        "SpelunkExpansion" Expansion { status states edges }
        "SpelunkQuery" Query { state probe deadlock fault value }
    };
    let statuses = [Status::Done, Status::Full, Status::Fault, Status::Outgrown];
    facts.extend(statuses.map(|it| format!("SPELUNK_{} == {}", format!("{it:?}").to_uppercase(), it as u32)));
    facts.push(format!(
        "SPELUNK_ABI_VERSION == {VERSION} && SPELUNK_NO_COMMAND == {NO_COMMAND} && SPELUNK_EDGE_SLACK == {EDGE_SLACK}"
    ));
    let sandbox = with_header();
    let assertions = String::from_iter(facts.iter().map(|fact| format!("_Static_assert({fact}, \"\");\n")));
    sandbox.write("facts.c", format!("#include <spelunk.h>\n{assertions}"));
    cc(&sandbox, &["-c", "facts.c"]);
}

#[test]
fn a_c_program_counts_the_states_of_a_library() {
    let sandbox = Sandbox::with("spelunk.h", RELEASED);
    cc(&sandbox, &[repository("examples/count.c").to_str().unwrap(), "-ldl", "-o", "count"]);
    let count = || Run::of(sandbox.program("./count").arg("./m.so")).exits(0);
    for (example, counts) in
        [("hanoi.dve", "2187 states, 6558 transitions, 0 d"), ("conveyor.pnml", "10626 states, 44275 t")]
    {
        sandbox.run(&format!("compile models/{example} -o m.so")).exits(0);
        count().prints(counts);
    }
    cc(&sandbox, &["-shared", "-fPIC", "models/pancakes.c", "-o", "m.so"]);
    count().prints("40320 states, 282240 transitions");
    sandbox.run("explore m.so --json").exits(0).reports(json!({"states": 40320, "transitions": 282_240}));
}

#[test]
fn a_model_in_c_is_explored_in_any_store_and_order() {
    let sandbox = Sandbox::new();
    for flags in ["--threads 1", "--threads 3 --store compact", "--order dfs --store exact"] {
        let run = sandbox.run(&format!("explore models/pancakes.c -D N=7 --json {flags}")).exits(0);
        run.reports(json!({"states": 5040, "transitions": 6 * 5040, "complete": true, "backend": "native"}));
    }
    sandbox.run("explore models/pancakes.c --json --max-states 9").exits(3).reports(json!({"stopped": "states"}));
    sandbox.run("explore models/pancakes.c --json --store hash").exits(3).reports(json!({"stopped": "lossy"}));
}

#[test]
fn a_state_may_have_more_steps_than_any_buffer() {
    let sandbox = model("for (int it = 1; !state[0] && it <= 50000; it++) spelunk_step(steps, 0)[0] = it; return 0;");
    let run = sandbox.run("explore m.c --json").exits(0);
    run.reports(json!({"states": 50_001, "transitions": 50_000, "deadlocks": 50_000}));
}

#[test]
fn a_fault_comes_with_a_shortest_way_to_it() {
    let sandbox = model("spelunk_step(steps, 0)[0] += 1; spelunk_step(steps, 1)[0] += 5; return state[0] == 11;");
    sandbox.run("explore m.c").exits(1).prints("at m.c, in").prints("after 3 steps").prints("state[0] = 11");
}

#[test]
fn what_cannot_be_done_with_it_is_refused() {
    let sandbox = model("return oops;");
    sandbox.run("explore m.c").refuses("the C compiler failed").says("oops");
    Run::of(sandbox.command("explore m.c").env("CC", "absent")).refuses("name it in CC");
    sandbox.run("check m.c").refuses("only the command `spelunk explore` takes it");
    sandbox.run("explore m.c --reduce").refuses("cannot be reduced");
    sandbox.run("explore m.c --checkpoint saved").refuses("not possible with checkpoints");
    sandbox.write("empty.c", "int nothing;");
    sandbox.run("explore empty.c").refuses("SPELUNK_MODEL");
}
