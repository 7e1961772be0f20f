//! Expressions whose value is shown as a walk goes on.

use serde_json::json;
use spelunk::trace::{Expression, Value, Walk};

use crate::cli::output::printable;
use crate::cli::{Failed, messages};

pub struct Watch {
    text: String,
    subject: Subject,
}

enum Subject {
    Expression(Expression),
    /// What no expression has for its value: a process or a queue, by its name in a trace.
    Named(String),
    /// An array or a record, by how the names of its values start.
    Whole(String),
}

impl Watch {
    pub fn parse(text: &str, walk: &Walk<'_>) -> Result<Self, Failed> {
        let name = String::from_iter(text.split_whitespace());
        let subject = match walk.expression(text) {
            Ok(expression) => {
                expression.warnings().iter().for_each(messages::show);
                Subject::Expression(expression)
            }
            Err(_) if walk.values().get(&name).is_some() => Subject::Named(name),
            Err(_) if !parts(&name, walk).is_empty() => Subject::Whole(name),
            Err(error) => return Err(messages::failure(error)),
        };
        Ok(Self { text: text.into(), subject })
    }

    pub fn line(&self, walk: &Walk<'_>) -> String {
        let value = match &self.subject {
            Subject::Expression(expression) => {
                walk.value(expression).map_or_else(|fault| format!("undefined: {fault}"), |value| value.to_string())
            }
            Subject::Named(name) => walk.values().get(name).map(Value::to_string).unwrap_or_default(),
            Subject::Whole(name) => {
                let parts = parts(name, walk).into_iter().map(|(part, value)| format!("{part} = {value}"));
                format!("{{{}}}", Vec::from_iter(parts).join(", "))
            }
        };
        printable(&format!("{} is {value}", self.text)) + "\n"
    }

    pub fn json(&self, walk: &Walk<'_>) -> (String, serde_json::Value) {
        let value = match &self.subject {
            Subject::Expression(expression) => json!(walk.value(expression).ok()),
            Subject::Named(name) => json!(walk.values().get(name)),
            Subject::Whole(name) => parts(name, walk).into_iter().map(|(part, value)| (part, json!(value))).collect(),
        };
        (self.text.clone(), value)
    }
}

/// The elements and fields of `whole`, each with the rest of its name.
fn parts(whole: &str, walk: &Walk<'_>) -> Vec<(String, Value)> {
    let part = |(name, value): (&str, &Value)| {
        let rest = name.strip_prefix(whole).filter(|rest| rest.starts_with(['[', '.']))?;
        Some((rest.trim_start_matches('.').to_owned(), value.clone()))
    };
    walk.values().iter().filter_map(part).collect()
}
