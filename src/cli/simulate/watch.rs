//! Expressions whose value is shown as a walk goes on.

use serde_json::{Value, json};
use spelunk_checker::trace::Walk;
use spelunk_ir::semantics::FaultKind;
use spelunk_ir::{Expr, Model};
use spelunk_logic::Scope;

use crate::cli::output::printable;
use crate::cli::{Failed, messages};

pub struct Watch {
    text: String,
    expr: Expr,
}

impl Watch {
    /// Reads `text` as the right side of a definition, so that `X` and `G` may be variables in it.
    pub fn parse(text: &str, model: &Model) -> Result<Self, Failed> {
        let report = |diagnostic: &_| messages::diagnostic("expression", text, diagnostic);
        let parsed = Scope::new(model).definition(text).inspect_err(report).map_err(|_| Failed)?;
        parsed.warnings.iter().for_each(report);
        Ok(Self { text: text.into(), expr: parsed.value })
    }

    pub fn line(&self, walk: &Walk<'_>) -> String {
        let value = self.value(walk).map_or_else(|fault| format!("undefined: {fault}"), |value| value.to_string());
        printable(&format!("{} is {value}", self.text)) + "\n"
    }

    pub fn json(&self, walk: &Walk<'_>) -> (String, Value) {
        (self.text.clone(), json!(self.value(walk).ok()))
    }

    fn value(&self, walk: &Walk<'_>) -> Result<i64, FaultKind> {
        walk.semantics().evaluate(&self.expr, walk.state())
    }
}
