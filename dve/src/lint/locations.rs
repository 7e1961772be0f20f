//! Locations to which no transitions lead from the initial one, whatever their guards say.

use spelunk_ir::Diagnostic;

use crate::report::Report;
use crate::symbols::Symbols;
use crate::syntax::ast::Process;

pub fn lint(process: &Process, symbols: &Symbols, report: &mut Report) {
    let number = |name| symbols.location(name) as usize;
    let mut targets = vec![Vec::new(); process.locations.len()];
    process.sourced().for_each(|(from, transition)| targets[number(from)].push(number(&transition.to)));
    let (mut reached, mut pending) = (vec![false; targets.len()], vec![number(&process.initial)]);
    while let Some(location) = pending.pop() {
        reached[location] = true;
        pending.append(&mut targets[location]);
    }
    for (name, _) in process.locations.iter().zip(reached).filter(|(_, reached)| !reached) {
        let warning = Diagnostic::warning(name.span.clone(), format!("the location `{}` is unreachable", name.text));
        report.add(warning.with_help(format!("no transitions lead there from `{}`", process.initial.text)));
    }
}
