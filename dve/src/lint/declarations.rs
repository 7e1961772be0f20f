//! Variables that are unused, hide a global, or get more initial values than they hold.

use foldhash::HashMap;
use spelunk_ir::{Diagnostic, IdVec};

use crate::report::Report;
use crate::symbols::{Symbol, Symbols, VariableId};
use crate::syntax::ast::{File, Initialiser, Item, Variable};

pub fn lint(file: &File, symbols: &Symbols, report: &mut Report) {
    let mut mentions: IdVec<VariableId, u32> = vec![0; symbols.variables.len()].into();
    for meaning in symbols.meanings.iter() {
        if let Some(Symbol::Variable(id)) = *meaning {
            mentions[id] += 1;
        }
    }
    let globals = file.items.iter().flat_map(|item| match item {
        Item::Variables(declaration) => &declaration.variables[..],
        _ => &[],
    });
    let locals = file.processes().flat_map(|process| &process.locals).flat_map(|it| &it.variables);
    let global_names: HashMap<_, _> = globals.clone().map(|global| (global.name.text, &global.name)).collect();
    for variable @ Variable { name, .. } in globals.chain(locals) {
        let id = symbols.variable(name);
        let (declared, warning) = (&symbols.variables[id], |message| Diagnostic::warning(name.span.clone(), message));
        if let (Some(_), Some(global)) = (declared.owner, global_names.get(name.text)) {
            let mut warning = warning(format!("the local `{0}` hides the global `{0}`", name.text));
            warning.labels.push((global.span.clone(), "the global".to_owned()));
            report.add(warning.with_help("this process cannot reach the global; rename one of them"));
        } else if mentions[id] == 1 && !declared.constant {
            report.add(warning(format!("the variable `{}` is never used", name.text)));
        }
        surplus(variable, declared.initial.len()).into_iter().for_each(|warning| report.add(warning));
    }
}

fn surplus(variable: &Variable, length: usize) -> Option<Diagnostic> {
    let Some(Initialiser::List(values, _)) = &variable.initialiser else { return None };
    let span = values.get(length)?.span.start..values.last()?.span.end;
    let message = format!("`{}` has room for {length} of these {} values", variable.name.text, values.len());
    Some(Diagnostic::warning(span, message).with_help("the rest are dropped"))
}
