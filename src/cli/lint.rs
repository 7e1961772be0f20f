//! `spelunk lint`: the errors in DVE files, and what can never happen in them.

use std::path::{Path, PathBuf};

use clap::Args;
use serde_json::{Value, json};
use spelunk_dve::Options;
use spelunk_dve::{Instance, Setting};
use spelunk_ir::{Diagnostic, Severity};

use super::flags::OverflowFlag;
use super::{Exit, Failed, messages, output, sources};

#[derive(Args)]
pub struct Arguments {
    /// DVE files or templates; - is stdin
    #[arg(value_name = "FILE", required = true)]
    paths: Vec<PathBuf>,
    /// Set a parameter of a template, or a global const of a DVE file; may be repeated
    #[arg(short = 'D', value_name = "NAME=VALUE")]
    settings: Vec<Setting>,
    /// What an out-of-range value does
    #[arg(long, value_name = "WHAT", default_value = "error")]
    overflow: OverflowFlag,
    /// Exit with status 1 if there is a warning
    #[arg(long)]
    deny_warnings: bool,
    /// Print one JSON object, in place of the messages
    #[arg(long)]
    json: bool,
}

#[derive(Default)]
struct Findings {
    errors: usize,
    warnings: usize,
    json: Vec<Value>,
}

pub fn run(arguments: Arguments) -> Result<Exit, Failed> {
    let mut findings = Findings::default();
    for path in &arguments.paths {
        if lint(path, &arguments, &mut findings).is_err() {
            findings.errors += 1;
        }
    }
    let Findings { errors, warnings, json } = findings;
    if arguments.json {
        output::print_json(&json!({ "errors": errors, "warnings": warnings, "diagnostics": json }))?;
    }
    Ok(match (errors, warnings) {
        (1.., _) => Exit::BadInput,
        (_, 1..) if arguments.deny_warnings => Exit::Violated,
        _ => Exit::Finished,
    })
}

fn lint(path: &Path, arguments: &Arguments, findings: &mut Findings) -> Result<(), Failed> {
    let (name, bytes) = (sources::name(path), sources::read(path)?);
    let text = encoding_rs::UTF_8.decode(&bytes).0;
    let diagnostics = match Instance::new(&name, &text, &arguments.settings) {
        Ok(instance) => {
            for unused in instance.warnings() {
                findings.warnings += 1;
                messages::warning(format!("{name}: {unused}"));
            }
            instance.lint(&Options::default().with_overflow(arguments.overflow.into()))
        }
        Err(error) => vec![error],
    };
    for diagnostic in &diagnostics {
        match diagnostic.severity {
            Severity::Error => findings.errors += 1,
            Severity::Warning => findings.warnings += 1,
        }
        if arguments.json {
            findings.json.push(to_json(&name, &text, diagnostic));
        } else {
            messages::diagnostic(&name, &text, diagnostic);
        }
    }
    Ok(())
}

fn to_json(file: &str, text: &str, diagnostic: &Diagnostic) -> Value {
    let (line, column) = sources::place_after(&text[..diagnostic.span.start]);
    let (end_line, end_column) = sources::place_after(&text[..diagnostic.span.end]);
    json!({
        "file": file,
        "line": line,
        "column": column,
        "end_line": end_line,
        "end_column": end_column,
        "severity": if diagnostic.severity == Severity::Error { "error" } else { "warning" },
        "message": diagnostic.message,
        "help": diagnostic.help,
    })
}
