//! Reads DVE, the modelling language of DiVinE and of the BEEM benchmarks, into the IR.
//!
//! There are three passes. `syntax` builds a tree with spans, `check` finds what each name means and reports every
//! mistake, and `lower` turns processes, channels and commit into guarded commands. This crate knows neither nets nor
//! how states are stored.
//!
//! [`lint()`], [`format()`] and the [`editor`] queries stand on the first two passes.
//!
//! ```
//! let text = "process Lamp { state off, on; init off; trans off -> on {}; } system async;";
//! let reading = spelunk_dve::read("lamp.dve", text, &spelunk_dve::Options::default());
//! assert_eq!(reading.model.unwrap().commands.first().unwrap().label, "Lamp: off -> on");
//! ```

#![forbid(unsafe_code)]

mod check;
pub mod description;
pub mod editor;
pub mod export;
mod format;
pub mod limits;
mod lint;
mod lower;
mod question;
mod report;
mod symbols;
mod syntax;
mod template;
mod translate;
mod types;

use spelunk_ir::{Diagnostic, Expr, Model};

use crate::lint::Provenance;
use crate::lower::Lines;
use crate::report::Report;
pub use crate::template::{Instance, Parameter, Setting};

/// The choices that a model's text leaves open.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// What storing a value outside its variable's type does.
    pub overflow: Overflow,
}

/// What storing a value outside its variable's type does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Overflow {
    /// It is a run-time fault.
    #[default]
    Error,
    /// The value is cut to 8 or 16 bits, as in C.
    Wrap,
}

/// What came of reading a text.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Reading {
    /// Present exactly when no diagnostic is an error.
    pub model: Option<Model>,
    /// Errors and warnings, in the order of the text.
    pub diagnostics: Vec<Diagnostic>,
}

impl Options {
    /// These options, with another treatment of overflow.
    #[must_use]
    pub fn with_overflow(mut self, overflow: Overflow) -> Self {
        self.overflow = overflow;
        self
    }
}

/// Reads the DVE model in `text`. `name` is how run-time messages will call the file.
pub fn read(name: &str, text: &str, options: &Options) -> Reading {
    read_citing(name, text, Lines::new(text), options)
}

fn read_citing(name: &str, text: &str, lines: Lines, options: &Options) -> Reading {
    let mut report = Report::default();
    let model = run_passes(name, text, lines, options, &mut report);
    Reading { model, diagnostics: report.finish() }
}

/// What [`read`] would say about `text` and, if that is no error, warnings about what can never happen in the model.
///
/// ```
/// let text = "byte x; process P { state a; init a; } system async;";
/// assert_eq!(spelunk_dve::lint(text, &Default::default())[0].message, "the variable `x` is never used");
/// ```
pub fn lint(text: &str, options: &Options) -> Vec<Diagnostic> {
    lint::diagnostics(text, options, Provenance::Written)
}

/// `text` in the standard layout, or its diagnostics if one of them is an error.
///
/// ```
/// let formatted = spelunk_dve::format("process P{state a;init a;}system async;").unwrap();
/// assert_eq!(formatted, "process P {\n    state a;\n    init a;\n}\n\nsystem async;\n");
/// ```
pub fn format(text: &str) -> Result<String, Vec<Diagnostic>> {
    let mut report = Report::default();
    let file = syntax::parse(text, &mut report);
    check::check(&file, &mut report);
    if report.has_errors() { Err(report.finish()) } else { Ok(format::format(&file)) }
}

/// Reads one DVE expression in the global scope of `model`, which may have come out of a compiled library.
///
/// The expression is present exactly when no diagnostic is an error.
pub fn read_expression(text: &str, model: &Model) -> (Option<Expr>, Vec<Diagnostic>) {
    let mut report = Report::default();
    let expr = question::read(text, model, &mut report);
    (expr, report.finish())
}

fn run_passes(name: &str, text: &str, lines: Lines, options: &Options, report: &mut Report) -> Option<Model> {
    let file = syntax::parse(text, report);
    let symbols = check::check(&file, report);
    if report.has_errors() {
        return None;
    }
    lower::lower(name, &file, &symbols, lines, options).map_err(|error| report.add(error)).ok()
}
