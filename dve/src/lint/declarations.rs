//! Variables that are unused.

use spelunk_ir::{Diagnostic, IdVec};

use crate::report::Report;
use crate::symbols::{Symbol, Symbols, VariableId};
use crate::syntax::ast::{File, Variable};

pub fn lint(file: &File, symbols: &Symbols, report: &mut Report) {
    let mut mentions: IdVec<VariableId, u32> = vec![0; symbols.variables.len()].into();
    for meaning in symbols.meanings.iter() {
        if let Some(Symbol::Variable(id)) = *meaning {
            mentions[id] += 1;
        }
    }
    for Variable { name, .. } in file.globals().chain(file.locals()) {
        let id = symbols.variable(name);
        if mentions[id] == 1 && !symbols.variables[id].constant {
            report.add(Diagnostic::warning(name.span.clone(), format!("the variable `{}` is never used", name.text)));
        }
    }
}
