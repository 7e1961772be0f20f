//! The expressions that a search is compiled to evaluate.

use std::collections::HashMap;

use spelunk_ir::Expr;

/// Expressions by number. Equal ones share theirs.
#[derive(Default)]
pub(super) struct Probes {
    pub exprs: Vec<Expr>,
    numbers: HashMap<Expr, u32>,
}

impl Probes {
    pub fn number(&mut self, expr: Expr) -> u32 {
        *self.numbers.entry(expr).or_insert_with_key(|expr| {
            self.exprs.push(expr.clone());
            self.exprs.len() as u32 - 1
        })
    }
}
