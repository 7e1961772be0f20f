//! Expressions whose value is shown as a walk goes on.

use serde_json::{Value, json};
use spelunk::trace::{Expression, Walk};

use crate::cli::output::printable;
use crate::cli::{Failed, messages};

pub struct Watch {
    text: String,
    expression: Expression,
}

impl Watch {
    pub fn parse(text: &str, walk: &Walk<'_>) -> Result<Self, Failed> {
        let expression = walk.expression(text).map_err(messages::failure)?;
        expression.warnings().iter().for_each(messages::show);
        Ok(Self { text: text.into(), expression })
    }

    pub fn line(&self, walk: &Walk<'_>) -> String {
        let value = walk
            .evaluate(&self.expression)
            .map_or_else(|fault| format!("undefined: {fault}"), |value| value.to_string());
        printable(&format!("{} is {value}", self.text)) + "\n"
    }

    pub fn json(&self, walk: &Walk<'_>) -> (String, Value) {
        (self.text.clone(), json!(walk.evaluate(&self.expression).ok()))
    }
}
