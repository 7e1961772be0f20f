//! An open text, and its diagnostics.

use serde_json::{Value, json};
use spelunk_dve::{Instance, Options, Setting};
use spelunk_ir::{Diagnostic, Severity};

use crate::positions::{Encoding, Lines};

pub struct Document {
    pub uri: String,
    pub version: Option<i64>,
    pub text: String,
}

impl Document {
    pub fn is_template(&self) -> bool {
        Instance::is_template(&self.uri, &self.text)
    }

    /// The parameters of `textDocument/publishDiagnostics`.
    pub fn diagnostics(&self, encoding: Encoding, settings: &[Setting]) -> Value {
        let found = match Instance::new(&self.uri, &self.text, settings) {
            Ok(instance) => instance.lint(&Options::default()),
            Err(error) => vec![error],
        };
        let lines = Lines::new(&self.text, encoding);
        let diagnostics: Vec<_> = found.iter().map(|it| self.diagnostic(it, &lines)).collect();
        json!({ "uri": self.uri, "version": self.version, "diagnostics": diagnostics })
    }

    fn diagnostic(&self, diagnostic: &Diagnostic, lines: &Lines) -> Value {
        let help = diagnostic.help.as_ref().map_or(String::new(), |help| format!("\nhelp: {help}"));
        let related = diagnostic.labels.iter().map(
            |(span, label)| json!({ "location": { "uri": self.uri, "range": lines.range(span) }, "message": label }),
        );
        json!({
            "range": lines.range(&diagnostic.span),
            "severity": if diagnostic.severity == Severity::Error { 1 } else { 2 },
            "source": "spelunk",
            "message": format!("{}{help}", diagnostic.message),
            "relatedInformation": Value::from_iter(related),
        })
    }
}
