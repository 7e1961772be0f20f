//! Each case of `messages.txt` and `lints.txt` is a model, in which `«` and `»` enclose the spans, then its diagnostics after `=> `.
//!
//! A model without a `system` line or an `END` is the body of a transition, among a few declarations.
//! `SNAPSHOTS=overwrite` writes the present answers into the file.

use snapbox::Data;
use spelunk_ir::{Diagnostic, Severity};

use crate::{one_step, read};

const DECLARATIONS: &str = "const byte N = 2; byte x, count, v[N]; channel c; channel {byte, int} pair[1];
    process Other { byte mine; state idle; init idle; }";

fn describe(diagnostic: &Diagnostic) -> String {
    let severity = if diagnostic.severity == Severity::Error { "error" } else { "warning" };
    let help = diagnostic.help.as_ref().map_or(String::new(), |help| format!(" ({help})"));
    format!("\n=> {severity}: {}{help}", diagnostic.message)
}

/// `marked` with the spans and the diagnostics that it gets.
fn answer(marked: &str, declarations: &str, diagnose: fn(&str) -> Vec<Diagnostic>) -> String {
    let written = marked.replace(['«', '»'], "");
    let whole = written.contains("system") || written.contains("END");
    let text = if whole { written.replace("END", "") } else { one_step(declarations, &written) };
    let offset = if whole { 0 } else { text.rfind(&written).unwrap() };
    let diagnostics = diagnose(&text);
    let mut marks = Vec::from_iter(diagnostics.iter().flat_map(|it| [(it.span.start, '«'), (it.span.end, '»')]));
    marks.sort_by_key(|&(place, _)| place);
    let mut answer = written;
    marks.into_iter().rev().for_each(|(place, mark)| answer.insert(place - offset, mark));
    answer + &diagnostics.iter().map(describe).collect::<String>()
}

fn check(snapshot: Data, declarations: &str, diagnose: fn(&str) -> Vec<Diagnostic>) {
    let cases = snapshot.render().unwrap().replace('\r', "");
    let models = cases.trim_end().split("\n\n").map(|case| case.split("\n=> ").next().unwrap());
    let answers: Vec<_> = models.map(|marked| answer(marked, declarations, diagnose)).collect();
    snapbox::assert_data_eq!(answers.join("\n\n") + "\n", snapshot.raw());
}

#[test]
fn each_mistake_gets_its_place_and_its_cause() {
    check(snapbox::file!["messages.txt": Text], DECLARATIONS, |text| read(text).diagnostics);
}

#[test]
fn each_lint_gets_its_place_and_its_cause() {
    let declarations = "const byte N = 2; byte x, count, v[N], zero;
        process Other { state a; init a; trans a -> a { effect x = zero, count = 1, v[0] = 1; }; }";
    let diagnose = |text: &str| spelunk_dve::lint(text, &Default::default());
    check(snapbox::file!["lints.txt": Text], declarations, diagnose);
}
