//! The Model Checking Contest: its formulas, its examinations and its harness.

mod benchkit;
mod coloured;
mod examinations;
mod formulas;

use crate::support::{Run, Sandbox, Tokens, net};

/// XML from a shorthand: `name(...)` is an element, a number a constant, and any other word the id of a place or a
/// transition, or the text of its element. Each formula has a line of its own, from line 2, and the id `f0`, `f1`, ...
fn xml(formulas: &[&str]) -> String {
    let property = |(at, formula)| format!("<property><id>f{at}</id><formula>{}</formula></property>\n", tags(formula));
    let properties: String = formulas.iter().copied().enumerate().map(property).collect();
    format!("<property-set xmlns='http://mcc.lip6.fr/'>\n{properties}</property-set>\n")
}

fn tags(formula: &str) -> String {
    let (mut open, mut text) = (Vec::new(), String::new());
    for piece in formula.split_inclusive(['(', ')', ' ']) {
        let word = piece.trim_end_matches(['(', ')', ' ']);
        text += &match open.last().copied() {
            _ if piece.ends_with('(') => format!("<{word}>"),
            _ if word.is_empty() => String::new(),
            Some("tokens-count" | "place-bound") => format!("<place>{word}</place>"),
            Some("is-fireable") => format!("<transition>{word}</transition>"),
            Some("steps") => word.into(),
            _ if word.starts_with(|first: char| first.is_ascii_digit()) => {
                format!("<integer-constant>{word}</integer-constant>")
            }
            _ => word.into(),
        };
        open.extend(piece.ends_with('(').then_some(word));
        text.extend(open.pop_if(|_| piece.ends_with(')')).map(|name| format!("</{name}>")));
    }
    text
}

/// An instance in the folder of a sandbox.
fn instance(places: &[Tokens<'_>], transitions: &[(&[Tokens<'_>], &[Tokens<'_>])]) -> Sandbox {
    Sandbox::with("model.pnml", net(places, transitions, ""))
}

/// Three tokens go from `p` to `q` by `t0`, and then nothing moves. `t1` is dead.
fn countdown() -> Sandbox {
    instance(&[("p", 3), ("q", 0), ("r", 0)], &[(&[("p", 1)], &[("q", 1)]), (&[("r", 1)], &[("p", 1)])])
}

/// Sixty tokens, each of which goes from `a0` to `b0` and back, and so on: 2^60 markings, and no deadlock.
fn switches() -> Sandbox {
    let names = Vec::from_iter((0..60).map(|at| [format!("a{at}"), format!("b{at}")]));
    let places = Vec::from_iter(names.iter().flat_map(|[a, b]| [(&a[..], 1), (&b[..], 0)]));
    let sides = Vec::from_iter(names.iter().map(|pair| pair.each_ref().map(|name| [(&name[..], 1)])));
    instance(&places, &Vec::from_iter(sides.iter().flat_map(|[a, b]| [(&a[..], &b[..]), (&b[..], &a[..])])))
}

impl Sandbox {
    /// Runs `mcc` in the sandbox, after writing the formulas of the examination if there are any.
    fn sit(&self, examination: &str, formulas: &[&str], flags: &str) -> Run {
        if !formulas.is_empty() {
            self.write(&format!("{examination}.xml"), xml(formulas));
        }
        self.run(&format!("mcc --examination {examination} --backend interpret {flags}")).exits(0)
    }
}

impl Run {
    /// Checks the values on stdout, in the order of their ids, and that each line keeps to the protocol.
    #[track_caller]
    fn answers(self, expected: &str) -> Self {
        let mut lines = Vec::from_iter(self.stdout.lines().map(|line| match Vec::from_iter(line.split(' '))[..] {
            ["FORMULA", id, value, "TECHNIQUES", _, ..] | ["FORMULA", id, value @ "CANNOT_COMPUTE"] => (id, value),
            ["STATE_SPACE", _, value, "TECHNIQUES", _, ..] | [value @ ("CANNOT_COMPUTE" | "DO_NOT_COMPETE")] => {
                ("", value)
            }
            _ => panic!("`{line}` is not in the protocol: {self}"),
        }));
        lines.sort_by_key(|&(id, _)| (id.len(), id));
        assert_eq!(Vec::from_iter(lines.iter().map(|line| line.1)).join(" "), expected, "{self}");
        self
    }
}
