//! `spelunk lint`: the errors in DVE files, and what can never happen in them.

use std::path::{Path, PathBuf};

use clap::Args;
use serde_json::{Value, json};
use spelunk::Diagnostic;
use spelunk::dve::{self, Setting};

use super::flags::{self, OverflowFlag};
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
    let (name, how) = (sources::name(path), flags::parameters(&arguments.settings).overflow(arguments.overflow.into()));
    for diagnostic in dve::lint(&name, sources::open(path)?, &how).map_err(messages::failure)? {
        if diagnostic.is_error() {
            findings.errors += 1;
        } else {
            findings.warnings += 1;
        }
        match arguments.json.then(|| to_json(&name, &diagnostic)).flatten() {
            Some(json) => findings.json.push(json),
            None => messages::show(&diagnostic),
        }
    }
    Ok(())
}

/// There is none for a remark that has no place in the text.
fn to_json(file: &str, diagnostic: &Diagnostic) -> Option<Value> {
    let ((line, column), (end_line, end_column)) = (diagnostic.position?, diagnostic.excerpt.as_ref()?.end()?);
    Some(json!({
        "file": file,
        "line": line,
        "column": column,
        "end_line": end_line,
        "end_column": end_column,
        "severity": if diagnostic.is_error() { "error" } else { "warning" },
        "message": diagnostic.message,
        "help": diagnostic.help,
    }))
}
