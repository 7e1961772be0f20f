//! Warnings about declarations and names that mean other than they read. Unlike lints, every command gives them.

use foldhash::HashMap;
use spelunk_ir::Diagnostic;

use crate::report::Report;
use crate::symbols::Symbols;
use crate::syntax::ast::{File, Initialiser, Name, Process, Variable};

/// Looks at the declarations of a file without errors.
pub fn check(file: &File, symbols: &Symbols, report: &mut Report) {
    let globals: HashMap<_, _> = file.globals().map(|global| (global.name.text, &global.name)).collect();
    let hiding = file.locals().filter_map(|local| Some(hides(&local.name, globals.get(local.name.text)?)));
    let initialisers = file.globals().chain(file.locals()).filter_map(|variable| initialiser(variable, symbols));
    let accepting = file.processes().filter_map(|process| idle_acceptance(process, symbols));
    hiding.chain(initialisers).chain(accepting).chain(endless(file, symbols)).for_each(|warning| report.add(warning));
}

/// The warning for an array that is named without an index.
pub fn bare_array(array: &Name) -> Diagnostic {
    let message = format!("the array `{}` has no index here, so it means only its first element", array.text);
    Diagnostic::warning(array.span.clone(), message).with_help(format!("write `{}[0]` if that is meant", array.text))
}

fn hides(local: &Name, global: &Name) -> Diagnostic {
    let message = format!("the local `{0}` hides the global `{0}`", local.text);
    let mut warning = Diagnostic::warning(local.span.clone(), message);
    warning.labels.push((global.span.clone(), "the global".to_owned()));
    warning.with_help("this process cannot reach the global; rename one of them")
}

fn initialiser(variable: &Variable, symbols: &Symbols) -> Option<Diagnostic> {
    let declared = Some(&symbols.variables[symbols.variable(&variable.name)]).filter(|it| it.is_plain)?;
    let (name, initial) = (variable.name.text, &declared.initial[..declared.ty.cells()]);
    match variable.initialiser.as_ref()? {
        Initialiser::List(values, _) => {
            let span = values.get(initial.len())?.span().start..values.last()?.span().end;
            let message = format!("`{name}` has room for {} of these {} values", initial.len(), values.len());
            Some(Diagnostic::warning(span, message).with_help("the rest are dropped"))
        }
        Initialiser::Value(value) if initial.len() > 1 && initial[0] != 0 => {
            let message = format!("only the first element of `{name}` starts with this value");
            Some(
                Diagnostic::warning(value.span.clone(), message).with_help("the rest are 0; list the values in braces"),
            )
        }
        Initialiser::Value(_) => None,
    }
}

/// An automaton that the last line does not name runs as one more process, and nothing is checked against it.
fn idle_acceptance(process: &Process, symbols: &Symbols) -> Option<Diagnostic> {
    let location = process.accepting.first().filter(|_| symbols.property != Some(symbols.process(&process.name)))?;
    let name = process.name.text;
    let message = format!("`accept` has no effect, since `{name}` is not the property process");
    let help = format!("it runs like any other process, unless the model ends in `property {name};`");
    Some(Diagnostic::warning(location.span.clone(), message).with_help(help))
}

/// A stop is intended only where every process is at a final location.
fn endless(file: &File, symbols: &Symbols) -> Option<Diagnostic> {
    let system = || file.processes().filter(|process| symbols.property != Some(symbols.process(&process.name)));
    let (location, name) =
        (system().find_map(|it| it.finals.first())?, &system().find(|it| it.finals.is_empty())?.name);
    let message = format!("`final` has no effect, since `{}` has no final location", name.text);
    let warning = Diagnostic::warning(location.span.clone(), message);
    Some(warning.with_help("a stop is intended only where every process is at one"))
}
