//! A guessed width, or a claim of the file, may cost time and never an answer.

use serde_json::json;

use crate::support::{Run, Sandbox, Tokens, net};

/// More steps than are looked at before widths are guessed.
pub const DELAY: u64 = 150_000;

/// A net in which `last` is marked only after [`DELAY`] steps. A dead transition keeps invariants from bounding it.
pub fn late(last: &[Tokens<'_>], more: &str) -> Sandbox {
    let places = [("fuel", DELAY), ("spent", 0), ("a", 0), ("b", 0), ("c", 0)];
    let transitions: [(&[_], &[_]); 3] = [
        (&[("fuel", 1)], &[("spent", 1)]),
        (&[("spent", DELAY)], last),
        (&[("c", 1)], &[("a", 1), ("b", 1), ("c", 1)]),
    ];
    Sandbox::with("m.pnml", net(&places, &transitions, more))
}

fn explore(sandbox: &Sandbox, flags: &str) -> Run {
    sandbox.run(&format!("explore m.pnml --json --threads 1 {flags}"))
}

#[test]
fn a_place_that_fills_late_is_widened() {
    for flags in ["--backend native", "--backend interpret --store compact --threads 2"] {
        let run = explore(&late(&[("a", 1 << 20)], ""), flags).exits(0);
        assert_ne!(run.json()["widenings"], 0, "{run}");
        run.reports(json!({"states": DELAY + 2, "transitions": DELAY + 1, "max_token_in_place": 1 << 20}));
    }
}

#[test]
fn a_unit_that_is_wrongly_called_safe_is_given_up() {
    let units = "<toolspecific tool='nupn' version='1.1'><size places='5' transitions='3' arcs='9'/>\
                 <structure units='1' root='u' safe='true'><unit id='u'><places>a b</places><subunits/></unit>\
                 </structure></toolspecific>";
    for flags in ["--backend native", "--backend interpret"] {
        let run = explore(&late(&[("a", 1), ("b", 1)], units), flags);
        run.exits(0).reports(json!({"states": DELAY + 2, "deadlocks": 1}));
    }
}

#[test]
fn a_pump_that_starts_late_is_found() {
    explore(&late(&[("c", 1)], ""), "--time-limit 2m").exits(3).reports(json!({"stopped": "unbounded"}));
}

#[test]
fn token_counts_cross_the_widths_of_machine_integers() {
    let sandbox = Sandbox::new();
    for (edge, backend) in
        [8, 16, 31, 32].map(|bits| (1 << bits) - 1).into_iter().flat_map(|it| [(it, "native"), (it, "interpret")])
    {
        // The heap goes from one below the edge to one above it, and can be emptied only from there.
        let transitions: [(&[_], &[_]); 2] = [(&[("fuel", 1)], &[("heap", 1)]), (&[("heap", edge + 1)], &[])];
        sandbox.write("m.pnml", net(&[("fuel", 2), ("heap", edge - 1)], &transitions, ""));
        let expected = json!({"states": 4, "max_token_in_place": edge + 1, "max_token_per_marking": edge + 1});
        explore(&sandbox, &format!("--backend {backend}")).exits(0).reports(expected);
    }
}
