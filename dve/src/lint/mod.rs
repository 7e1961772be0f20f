//! Warnings about a model without errors, found without exploring it.
//!
//! Each states a fact, never a guess. Habits of correct models get none: a variable that only a property will read, a
//! constant that completes an enumeration, a transition that a parameter switches off.

mod channels;
mod declarations;
mod locations;
mod transitions;
mod values;

use spelunk_ir::{Diagnostic, IdVec};

use crate::report::Report;
use crate::symbols::{Symbols, VariableId};
use crate::syntax::ast::File;
use crate::{Options, check, lower, syntax};

/// Where a text comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Provenance {
    Written,
    /// Any number in it may have been a parameter.
    Template,
}

/// All errors and warnings about `text`. The commands of plain DVE are counted against their limits, but not built.
pub fn diagnostics(text: &str, options: &Options, provenance: Provenance) -> Vec<Diagnostic> {
    let mut report = Report::default();
    let file = syntax::parse(text, &mut report);
    let symbols = check::check(&file, &mut report);
    if !report.has_errors() {
        match lower::check_limits(&file, &symbols, options) {
            Ok(()) => lint(&file, &symbols, options, provenance, &mut report),
            Err(error) => report.add(error),
        }
    }
    report.finish()
}

fn lint(file: &File, symbols: &Symbols, options: &Options, provenance: Provenance, report: &mut Report) {
    declarations::lint(file, symbols, report);
    if !file.system.synchronous {
        channels::lint(file, symbols, report);
    }
    file.processes().for_each(|process| locations::lint(process, symbols, report));
    let values = values::Values::new(symbols, assigned(file, symbols));
    transitions::Lint { symbols, values, overflow: options.overflow, provenance, report }.run(file);
}

fn assigned(file: &File, symbols: &Symbols) -> IdVec<VariableId, bool> {
    let mut assigned = IdVec::from(vec![false; symbols.variables.len()]);
    for target in file.processes().flat_map(|process| &process.transitions).flat_map(|it| it.targets()) {
        assigned[symbols.variable(&target.name)] = true;
    }
    assigned
}
