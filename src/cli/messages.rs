//! Errors, warnings and notes, on stderr.

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use anstream::AutoStream;
use spelunk_ir::{Diagnostic, Severity};
use spelunk_load::{LoadError, Remark};

use super::Failed;
use super::sources::place_after;
use super::stream::Stream;

pub fn error(message: impl Display) -> Failed {
    print(Group::with_title(Level::ERROR.primary_title(message.to_string())));
    Failed
}

pub fn warning(message: impl Display) {
    print(Group::with_title(Level::WARNING.primary_title(message.to_string())));
}

pub fn note(message: impl Display) {
    print(Group::with_title(Level::NOTE.primary_title(message.to_string())));
}

pub fn load_error(path: &Path, cause: &LoadError) -> Failed {
    match cause {
        LoadError::Dve(remarks) => remarks.iter().for_each(|it| remark(path, it)),
        LoadError::Template { path, cause } => return load_error(path, cause),
        LoadError::Notation(cause) => remark(path, cause),
        LoadError::Io(cause) if cause.kind() == ErrorKind::NotFound => {
            return error(format!("{}: no such file", path.display()));
        }
        _ => return error(format!("{}: {cause}", path.display())),
    }
    Failed
}

/// The first error of a model, in one line. It names no path, since it may be published.
pub fn cause(error: &LoadError) -> String {
    let located = |remark: &Remark| match remark {
        Remark::At { diagnostic, text } if diagnostic.severity == Severity::Error => {
            Some(format!("line {}: {diagnostic}", place_after(text.get(..diagnostic.span.start)?).0))
        }
        _ => None,
    };
    let first = match error {
        LoadError::Template { cause: inner, .. } => Some(cause(inner)),
        LoadError::Io(error) if error.kind() == ErrorKind::NotFound => Some("its file is not there".into()),
        LoadError::Dve(remarks) => remarks.iter().find_map(located),
        LoadError::Notation(remark) => located(remark),
        _ => None,
    };
    first.unwrap_or_else(|| error.to_string())
}

pub fn remark(path: &Path, remark: &Remark) {
    match remark {
        Remark::At { diagnostic, text } => self::diagnostic(&path.to_string_lossy(), text, diagnostic),
        Remark::Within { path, remark } => self::remark(path, remark),
        _ => warning(format!("{}: {remark}", path.display())),
    }
}

/// Shows the finding below the line of `text` that it is about.
pub fn diagnostic(origin: &str, text: &str, diagnostic: &Diagnostic) {
    let level = if diagnostic.severity == Severity::Error { Level::ERROR } else { Level::WARNING };
    let (own, others): (Vec<_>, Vec<_>) = diagnostic.labels.iter().partition(|(span, _)| *span == diagnostic.span);
    let primary = AnnotationKind::Primary.span(diagnostic.span.clone()).label(own.first().map(|(_, label)| label));
    let context = others.iter().map(|(span, label)| AnnotationKind::Context.span(span.clone()).label(label));
    let snippet = Snippet::source(text).path(origin).annotation(primary).annotations(context);
    let help = diagnostic.help.iter().map(|help| Level::HELP.message(help));
    print(level.primary_title(&diagnostic.message).element(snippet).elements(help));
}

fn print(group: Group<'_>) {
    let mut text = AutoStream::new(Vec::new(), AutoStream::choice(&io::stderr()));
    let rendered = writeln!(text, "{}", Renderer::styled().render(&[group]));
    // With stderr gone there is nobody left to tell.
    let _ = rendered.and_then(|()| Stream(io::stderr().lock()).write_all(&text.into_inner()));
}
