//! Tests of the DVE front end, judged by the reference semantics.

mod damage;
mod editing;
mod expectations;
mod expressions;
mod formatting;
mod judges;
mod limits;
mod lints;
mod messages;
mod questions;
mod shape;
mod templates;
mod typed;

use std::ops::Range;
use std::path::{Path, PathBuf};

use spelunk_dve::{Options, Reading};
use spelunk_ir::Model;

fn read_with(text: &str, options: &Options) -> Reading {
    let reading = spelunk_dve::read("test.dve", text, options);
    reading.model.iter().for_each(|model| spelunk_ir::verify(model).unwrap());
    assert!(reading.diagnostics.iter().all(|diagnostic| text.get(diagnostic.span.clone()).is_some()));
    reading
}

fn read(text: &str) -> Reading {
    read_with(text, &Options::default())
}

fn model(text: &str) -> Model {
    let reading = read(text);
    reading.model.unwrap_or_else(|| panic!("{:?}", reading.diagnostics))
}

/// A model whose one process `P` has one transition, from `a` to `b`.
fn one_step(globals: &str, body: &str) -> String {
    format!("{globals}\nprocess P {{ state a, b; init a; trans a -> b {{ {body} }}; }}\nsystem async;")
}

fn path(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(relative)
}

/// The name and the text of each DVE file in `folder`.
fn files(folder: &str) -> Vec<(String, String)> {
    let paths = std::fs::read_dir(path(folder)).unwrap().map(|entry| entry.unwrap().path());
    let models = paths.filter(|path| path.extension().is_some_and(|extension| extension == "dve"));
    let files: Vec<_> = models.map(|it| (it.display().to_string(), std::fs::read_to_string(it).unwrap())).collect();
    assert!(!files.is_empty());
    files
}

/// The example models, and those that show a corner of the language.
fn examples() -> Vec<(String, String)> {
    let mut examples = [files("../models"), files("tests/models")].concat();
    examples.sort();
    examples
}

/// Where the tokens and comments of a model without errors are. It is found apart from the lexer, to judge that too.
fn tokens(text: &str) -> Vec<Range<usize>> {
    let (mut spans, mut at) = (Vec::new(), 0);
    let is_letter = |it: char| it.is_ascii_alphanumeric() || "_$#".contains(it);
    loop {
        let rest = text[at..].trim_start_matches([' ', '\t', '\r', '\n', '\\', '\u{feff}']);
        let length = match rest.as_bytes() {
            [] => return spans,
            [b'/', b'/', ..] => rest.find('\n').unwrap_or(rest.len()),
            [b'/', b'*', ..] => {
                let hidden = |&end: &usize| rest[2..end].rsplit('\n').next().unwrap().contains("//");
                rest[2..].match_indices("*/").map(|(end, _)| end + 2).find(|end| !hidden(end)).unwrap() + 2
            }
            [b'-', b'>', ..] | [b'.', b'.', ..] | [b'=' | b'!' | b'<' | b'>', b'=', ..] => 2,
            [first @ (b'&' | b'|' | b'<' | b'>'), second, ..] if first == second => 2,
            _ => rest.find(|it| !is_letter(it)).unwrap_or(rest.len()).max(1),
        };
        at = text.len() - rest.len() + length;
        spans.push(at - length..at);
    }
}
