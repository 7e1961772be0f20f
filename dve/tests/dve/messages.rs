//! Each case of `messages.txt` is a model, in which `«` and `»` enclose the spans, then its diagnostics after `=> `.
//!
//! A model without a `system` line or an `END` is the body of a transition, among a few declarations.
//! `SNAPSHOTS=overwrite` writes the present answers into the file.

use spelunk_ir::{Diagnostic, Severity};

use crate::{one_step, read};

const DECLARATIONS: &str = "const byte N = 2; byte x, count, v[N]; channel c; channel {byte, int} pair[1];
    process Other { byte mine; state idle; init idle; }";

fn describe(diagnostic: &Diagnostic) -> String {
    let severity = if diagnostic.severity == Severity::Error { "error" } else { "warning" };
    let help = diagnostic.help.as_ref().map_or(String::new(), |help| format!(" ({help})"));
    format!("\n=> {severity}: {}{help}", diagnostic.message)
}

/// `marked` with the spans and the diagnostics that reading it gives.
fn answer(marked: &str) -> String {
    let written = marked.replace(['«', '»'], "");
    let whole = written.contains("system") || written.contains("END");
    let text = if whole { written.replace("END", "") } else { one_step(DECLARATIONS, &written) };
    let offset = if whole { 0 } else { text.rfind(&written).unwrap() };
    let diagnostics = read(&text).diagnostics;
    let mut answer = written;
    for Diagnostic { span, .. } in diagnostics.iter().rev() {
        answer.insert(span.end - offset, '»');
        answer.insert(span.start - offset, '«');
    }
    answer + &diagnostics.iter().map(describe).collect::<String>()
}

#[test]
fn each_mistake_gets_its_place_and_its_cause() {
    let snapshot = snapbox::file!["messages.txt": Text];
    let cases = snapshot.render().unwrap().replace('\r', "");
    let answers: Vec<_> =
        cases.trim_end().split("\n\n").map(|case| answer(case.split("\n=> ").next().unwrap())).collect();
    snapbox::assert_data_eq!(answers.join("\n\n") + "\n", snapshot.raw());
}
